"""Other views of a doubtful word: alone, at its own scale, and leaning each way."""

from collections.abc import Iterator

import cv2
import numpy as np

from ocrmem.layout.canvas import Phrase
from ocrmem.layout.contrast import inked

SLANTS = (0.2, -0.15)


def slanted_views(phrase: Phrase, left: float, right: float) -> Iterator[Phrase]:
    """Of the phrase's ink between two columns."""
    ink = phrase.ink[:, max(int(left), 0) : max(int(right) + 1, 1)]
    if not ink.size:
        return
    height, width = ink.shape
    for slant in SLANTS:
        lean = np.array([[1, slant, max(-slant * height, 0)], [0, 1, 0]], float)
        view = cv2.warpAffine(ink, lean, (width + int(abs(slant) * height) + 2, height))
        x, y, wide, tall = cv2.boundingRect(inked(view))
        if tall > height / 4:  # a dot or dash alone would be blown up to a letter's size
            yield Phrase(view[y : y + tall, x : x + wide], phrase.left, phrase.top)
