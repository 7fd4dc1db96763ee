"""The scoring sets. Their rendering and their scoring rule come with the data, not from ocrmem."""

import runpy
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from ocrmem.datasets.labelled import load_labelled


@dataclass(frozen=True)
class ScoringSet:
    labels: list[str]
    files: list[Path]
    mode: str
    strokes: list[Any]
    writers: list[str]


class Sets:
    def __init__(self, data: Path, scratch: Path) -> None:
        self.data, self.scratch = data, scratch
        self.get = cache(self._load)

    @cached_property
    def score(self) -> Any:
        return runpy.run_path(str(self.data.parent / "score.py"))["score"]

    def _load(self, name: str) -> ScoringSet:
        if name == "names":
            table, ink = load_labelled(next((self.data / name).glob("*.csv"))), []
        else:
            source = self.data / "ink" / f"{name}-test.jsonl.gz"
            render = runpy.run_path(str(self.data.parent / "render_ink.py"))["render_file"]
            render(source, self.scratch / name)
            table, ink = load_labelled(self.scratch / name / "labels.csv"), load_labelled(source)
        return ScoringSet(
            [item.label for item in table],
            [item.ink for item in table],
            {"names": "field", "words": "word"}.get(name, "line"),
            [item.ink for item in ink],
            [item.writer for item in ink],
        )
