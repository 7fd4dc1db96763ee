"""Ink on plain paper that the line finder passed over, such as a far minus sign or a lone T."""

import cv2
import numpy as np

from ocrmem.layout import bands
from ocrmem.layout.line import USUAL_PITCH, TextLine
from ocrmem.layout.maps import SMALLEST
from ocrmem.layout.strips import percentile

LEFT_OVER = 0.75  # of its sureness is kept by writing that had no band
SHOWN, BODY = 0.9, 0.5  # line heights off the centre: of a strip, and of its own writing
LONE = 0.95  # the sureness of the only mark in a picture
PLAIN = 0.8  # the share of a picture that is one shade, if it is plain paper
MOST_STRAYS = 3000  # more marks than this are a texture
RULED = 0.9  # the share of its row or column that the side of a box fills
LONGEST_OUTLINE = 13  # of a character, over its size


def plain_ink(grey: np.ndarray) -> np.ndarray | None:
    """A mask of the ink, if the paper is of one shade and so all that differs from it is ink."""
    dark = cv2.absdiff(grey, percentile(grey, 0.5))
    strongest = int(cv2.minMaxLoc(dark)[1])
    if strongest < 40 or percentile(dark, PLAIN) > strongest / 10:
        return None
    return (dark > strongest / 3).view(np.uint8)


def lone_mark(ink: np.ndarray) -> list[TextLine]:
    """A line through all the ink, if that could be one character."""
    ink = _without_frame(ink)
    left, _, width, height = cv2.boundingRect(ink)
    size = max(width, height)
    if size < max(ink.shape) / 5 or height < width / 3:
        return []
    outlines, _ = cv2.findContours(ink, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    if sum(cv2.arcLength(outline, True) for outline in outlines) > LONGEST_OUTLINE * size:
        return []
    rows = np.nonzero(ink)[0]
    ends = np.array([[left, rows.mean()], [left + width, rows.mean()]])
    spread = max(4 * float(rows.std()), 1)
    return [TextLine(ends, spread, min(0.6 * width + 0.3 * spread, spread), LONE)]


def _without_frame(ink: np.ndarray) -> np.ndarray:
    """Without a ruled box that lies around all of it, and without that box's walls."""
    left, top, width, height = cv2.boundingRect(ink)
    inside = ink[top : top + height, left : left + width]
    rows, columns = inside.sum(1) > RULED * width, inside.sum(0) > RULED * height
    if not all(
        ruled[:3].any() and ruled[-3:].any() and ruled.mean() < 0.3 for ruled in (rows, columns)
    ):
        return ink
    rest = ink.copy()
    rest[top + np.flatnonzero(rows)] = rest[:, left + np.flatnonzero(columns)] = 0
    return rest


def erase(mask: np.ndarray, lines: list[TextLine], forward: np.ndarray, reach: float) -> None:
    """Clear this many line heights around each line. `forward` maps the page to the mask."""
    for line in lines:
        shown = line.outline(reach, reach, beyond=0.4)
        cv2.fillPoly(mask, [np.rint(shown @ forward[:, :2].T + forward[:, 2]).astype(np.int32)], 0)


def with_stray_ink(lines: list[TextLine], ink: np.ndarray, drawn: bool) -> list[TextLine]:
    """Lengthen the lines to the marks in their rows. Other marks become doubtful lines.

    In a picture, only marks of a letter's size count, as the rest may be ruling or dust.
    """
    count, labels, boxes, middles = cv2.connectedComponentsWithStats(ink, ltype=cv2.CV_32S)

    def beyond(reach: float) -> np.ndarray:
        outside = ink.copy()
        erase(outside, lines, np.eye(2, 3), reach)
        return np.bincount(labels[outside > 0], minlength=count) > 0.6 * boxes[:, cv2.CC_STAT_AREA]

    sized = _letter_sized(boxes, lines, ink.shape)
    stray = beyond(SHOWN) & (sized | drawn)
    # Between close lines, a word that was passed over is at the edge of its neighbours' strips.
    marks = np.flatnonzero(stray | (beyond(BODY) & sized))
    lines, left_out = list(lines), marks[middles[marks, 0].argsort()].tolist()

    def ends(mark: int) -> np.ndarray:
        (left, _, width, _, _), (_, y) = boxes[mark], middles[mark]
        return np.array([[left, y], [left + width, y]])

    for _ in range(2):  # a line grows from mark to mark: first to the right, and then to the left
        left_out = [
            mark
            for mark in left_out
            if not _taken_in(lines, ends(mark), boxes[mark, 3], far=drawn and stray[mark])
        ][::-1]
    doubtful = []
    for mark in filter(stray.item, left_out):
        size = max(1.25 * boxes[mark, 3], 0.5 * boxes[mark, 2], 4 * SMALLEST * drawn)
        doubtful.append(TextLine(ends(mark), size, 1.3 * USUAL_PITCH * size, sureness=LEFT_OVER))
    return lines + [
        line for line in bands.joined(doubtful) if drawn or line.length > 1.5 * line.height
    ]


def _taken_in(lines: list[TextLine], ends: np.ndarray, height: float, far: bool) -> bool:
    """Lengthen the line in whose row a mark lies, if there is one. `far` allows wider gaps."""
    for index, line in enumerate(lines):
        along, across = line.places(ends)
        gap = max(-along.max(), along.min() - line.length) / line.height
        in_row = np.abs(across).max() < (0.8 if far else 0.4) * line.height
        if in_row and gap < (4 if far else 1.5) and height < 2 * line.height:
            lines[index] = line.part(min(along.min(), 0), max(along.max(), line.length))
            return True
    return False


def _letter_sized(boxes: np.ndarray, lines: list[TextLine], shape: tuple[int, ...]) -> np.ndarray:
    """Like the page's writing, and not cut by the picture's top or bottom."""
    usual = np.median([line.height for line in lines]) if lines else shape[0] / 3
    _, top, width, height, _ = boxes.T
    whole = (top > 0) & (top + height < shape[0])
    sized = whole & (height > 0.4 * usual) & (height < 1.5 * usual) & (width < 6 * usual)
    return sized & (np.count_nonzero(sized) < MOST_STRAYS)
