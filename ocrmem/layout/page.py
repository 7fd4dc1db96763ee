"""From the ink map of a page to its lines, in reading order."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from ocrmem.layout.canvas import Canvas, Phrase
from ocrmem.layout.contrast import inked
from ocrmem.layout.lines import Row, find_rows, letter_sized, row_for
from ocrmem.layout.marks import Mark, text_height


@dataclass
class Layout:
    lines: list[list[Phrase]]
    back: np.ndarray  # the 2 x 3 map from the phrases' coordinates to those of the ink map


def find_lines(ink: np.ndarray) -> Layout:
    left, top, width, height = cv2.boundingRect(inked(ink)) if ink.size > 10**6 else (0, 0, 0, 0)
    left, top = max(left - 2, 0), max(top - 2, 0)
    canvas = Canvas(ink[top : top + height + 4, left : left + width + 4] if width else ink)
    canvas.erase_rules()
    canvas.level_writing()
    lines = [
        [canvas.cut_out(phrase) for phrase in _phrases(sorted(marks), row.height)]
        for row, marks in _rows_with_marks(canvas)
    ]
    back = canvas.back + np.array([[0, 0, left], [0, 0, top]]) if left or top else canvas.back
    return Layout(lines, back)


def _rows_with_marks(canvas: Canvas) -> list[tuple[Row, list[Mark]]]:
    """Each row with its letters, dots, bars and commas."""
    rows = canvas.rows()
    rows = [row for row in rows if not _is_stray(row, canvas, len(rows))]
    members, left_over = [list(row.letters) for row in rows], []
    if rows and (small := set(canvas.marks).difference(*members)):
        speck = 0.4 * canvas.pen_width() ** 2
        for mark in (mark for mark in small if mark.area >= speck):
            if (index := row_for(mark, rows)) is None:
                left_over.append(mark)
            elif _is_writing(mark, rows[index], len(canvas.ink)):
                members[index].append(mark)
    found = list(zip(rows, members, strict=True))
    if len(left_over) > 2:  # a line of much smaller writing than the rest
        smaller = find_rows(letter_sized(left_over, text_height(left_over)))
        found += [(row, row.letters) for row in smaller if _is_close_set(row)]
    return sorted(found, key=lambda pair: pair[0].middle)


def _is_close_set(row: Row) -> bool:
    span, count = row.letters[-1].right - row.letters[0].left, len(row.letters)
    return count > 2 and row.height > 7 and span < 2.5 * count * row.height


def _is_writing(mark: Mark, row: Row, page_height: int) -> bool:
    """Not an underline, nor the tip of a line that the picture's lower edge cut off."""
    below = mark.top > max(letter.bottom for letter in row.around(mark.left))
    return mark.width < 3 * row.height and not (
        below and (mark.bottom == page_height or mark.width > 0.6 * row.height)
    )


def _is_stray(row: Row, canvas: Canvas, rows: int) -> bool:
    """Dust that is alone on its row, or a lone upright line such as a margin."""
    if all(mark.area > 0.6 * max(mark.width, mark.height) ** 2 for mark in row.letters):
        return row.height < 16 or rows > 1
    if rows == 1 or len(row.letters) > 2:
        return False
    return row.height < 0.42 * canvas.height or row.height > max(
        4 * canvas.height, 12 * row.letters[0].width
    )


def _phrases(marks: list[Mark], height: float) -> list[list[Mark]]:
    """Split at gaps that are wide even for this line, so that a caption keeps its own scale."""
    gaps, right = [], marks[0].right
    for mark in marks[1:]:
        gaps.append(mark.left - right)
        right = max(right, mark.right)
    usual = sorted(gaps)[len(gaps) // 2] if len(gaps) > 1 else 0
    wide = max(2.5 * height, min(3 * usual, 6 * height))
    cuts = [0, *(index + 1 for index, gap in enumerate(gaps) if gap > wide), len(marks)]
    return [marks[first:stop] for first, stop in pairwise(cuts)]
