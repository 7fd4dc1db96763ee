"""The connected marks of an ink map."""

from typing import NamedTuple

import cv2
import numpy as np

from ocrmem import limits

SMALLEST_LETTER = 5  # pixels


class Mark(NamedTuple):
    left: int
    top: int
    width: int
    height: int
    area: int
    label: int

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def bottom(self) -> int:
        return self.top + self.height

    @property
    def middle(self) -> float:
        return self.top + self.height / 2

    @property
    def place(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)


def find_marks(mask: np.ndarray) -> tuple[list[Mark], np.ndarray]:
    """The marks, and the label of the mark at each pixel."""
    # With short labels OpenCV uses no threads, whose start costs more than labelling a word.
    kind = cv2.CV_16U if mask.size < 100_000 else cv2.CV_32S
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask, ltype=kind)
    kept = np.arange(1, count)
    if count > 2000:  # grain, which would only slow the later steps
        kept = kept[stats[1:, cv2.CC_STAT_AREA] > 4]
    limits.check(len(kept), limits.MARKS, "separate marks on one page")
    rows = zip(stats[kept].tolist(), kept.tolist(), strict=True)
    return [Mark._make((*row, label)) for row, label in rows], labels


def text_height(marks: list[Mark]) -> int:
    """The height of a typical letter, or 0 if there are only specks."""
    # Weighting by the length of the stroke keeps both specks and blots from deciding.
    sized = sorted(
        (mark.height, min(mark.area, 4 * (mark.width + mark.height)))
        for mark in marks
        if mark.height >= SMALLEST_LETTER
    )
    remaining = 0.55 * sum(weight for _, weight in sized)
    for height, weight in sized:
        if (remaining := remaining - weight) <= 0:
            return height
    return 0


def without_surroundings(marks: list[Mark], labels: np.ndarray) -> list[Mark]:
    """Drop solid shapes at the picture's edge: the table, a finger, the lid of the scanner."""
    rows, columns = labels.shape
    inner = [m for m in marks if m.left and m.top and m.right < columns and m.bottom < rows]
    if len(inner) == len(marks):
        return marks
    pens = [m.area / (m.width + m.height) for m in inner if m.height > 2 * SMALLEST_LETTER]
    if not pens:
        return marks
    block = np.ones((max(int(2.5 * np.median(pens)), 9),) * 2, np.uint8)

    def solid(mark: Mark) -> bool:
        own = (labels[mark.place] == mark.label).view(np.uint8)
        return (
            min(own.shape) > len(block) and cv2.countNonZero(cv2.erode(own, block)) > mark.area / 3
        )

    return sorted(inner + [mark for mark in set(marks).difference(inner) if not solid(mark)])
