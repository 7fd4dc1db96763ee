"""An ink map with its marks, and the steps that straighten and clean it."""

from dataclasses import dataclass

import cv2
import numpy as np

from ocrmem.layout import rules
from ocrmem.layout.contrast import inked
from ocrmem.layout.lines import Row, bridges, find_rows, letter_sized
from ocrmem.layout.marks import Mark, find_marks, text_height, without_surroundings
from ocrmem.layout.skew import levelled, writing_slope

UNMOVED = np.eye(2, 3)


@dataclass
class Phrase:
    """Part of a line with no great gap in it, cut out with other ink removed."""

    ink: np.ndarray
    left: int
    top: int


class Canvas:
    """`back` maps its coordinates to those it started with. `ruled` is the ink before erasing."""

    def __init__(self, ink: np.ndarray) -> None:
        self.back, self.ruled = UNMOVED, ink
        self.show(ink)

    def show(self, ink: np.ndarray) -> None:
        self.ink, self.mask = ink, inked(ink)
        marks, self.labels = find_marks(self.mask)
        self.marks = without_surroundings(marks, self.labels)
        self.height = text_height(self.marks)

    def level(self, slope: float) -> None:
        ink, self.back = levelled(self.ink, slope)
        self.ruled = ink
        self.show(ink)

    def erase_rules(self) -> None:
        if not (suspects := rules.suspects(self.marks, self.labels)):
            return
        ruled = self
        if slope := rules.ruling_slope(suspects, self.labels):
            ruled = Canvas(self.ink)
            ruled.level(slope)
            suspects = rules.suspects(ruled.marks, ruled.labels)
        if (cleaned := rules.erase_rules(ruled.ink, suspects, ruled.labels)) is not None:
            self.back, self.ruled = ruled.back, ruled.ink
            self.show(cleaned)

    def level_writing(self) -> None:
        if self.back is UNMOVED and (slope := writing_slope(self.marks, self.height)):
            self.level(slope)

    def rows(self) -> list[Row]:
        letters = letter_sized(self.marks, self.height)
        if tall := [mark for mark in letters if mark.height > 1.6 * self.height]:
            usual = [mark for mark in letters if mark.height <= 1.6 * self.height]
            if cuts := bridges(tall, find_rows(usual)):
                ink = self.ink.copy()
                for mark, y in cuts:
                    ink[y, mark.place[1]][self.labels[y, mark.place[1]] == mark.label] = 0
                self.show(ink)
                letters = letter_sized(self.marks, self.height)
        return find_rows(letters)

    def pen_width(self) -> float:
        outline = cv2.norm(self.mask[1:], self.mask[:-1], cv2.NORM_L1) / 255
        return 1.4 * cv2.countNonZero(self.mask) / max(outline, 1)

    def cut_out(self, marks: list[Mark]) -> Phrase:
        left, top = min(mark.left for mark in marks), min(mark.top for mark in marks)
        right, bottom = max(mark.right for mark in marks), max(mark.bottom for mark in marks)
        ink, mask = self.ink[top:bottom, left:right], self.mask[top:bottom, left:right]
        if cv2.countNonZero(mask) > sum(mark.area for mark in marks):
            own = np.isin(self.labels[top:bottom, left:right], [mark.label for mark in marks])
            foreign = cv2.dilate(mask * ~own, np.ones((3, 3), np.uint8))
            ink = cv2.subtract(ink, foreign)
        return Phrase(ink, left, top)
