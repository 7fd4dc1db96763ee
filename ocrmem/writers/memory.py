"""A writer's kernel memory: their own glyphs vote on the frames that resemble them."""

from dataclasses import dataclass

import numpy as np

from ocrmem.features.frames import Frames
from ocrmem.files import StrPath
from ocrmem.parts import Parts


@dataclass
class WriterMemory:
    embeddings: np.ndarray
    votes: np.ndarray

    @staticmethod
    def load(profile: StrPath, parts: Parts) -> "WriterMemory | None":
        return None

    def adapted(self, frames: Frames) -> np.ndarray:
        return frames.chances
