"""Finding the lines of a grey page, whatever the size of its writing."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from ocrmem import limits
from ocrmem.layout import bands
from ocrmem.layout.line import TextLine
from ocrmem.layout.maps import BEST_HEIGHT, BLOCK, CELL, LARGEST, SMALLEST, Maps, finder_input
from ocrmem.layout.plain_ink import LEFT_OVER, SHOWN, erase, lone_mark, plain_ink, with_stray_ink
from ocrmem.layout.strips import percentile
from ocrmem.network import Network

FIRST_PIXELS, MOST_PIXELS = 500_000, 6_000_000  # in the first look at a page, and in a closer one
SMALL, LARGE = 12.5, 56.0  # line heights in pixels that call for a look at another scale
SMALL_CROWDED = 22.0  # and one that does where the lines touch
CROWD = np.ones((6, 6), np.uint8)  # cells; more than one line of that height fills
ONE_MARK = 1.25  # line heights; the network places anything this short poorly
NEARLY_EMPTY = 0.003  # the share of a picture that is writing
STEP_BACK, LEAST_STEP_IN = 2.5, 1.6
LONG_LINE = 10  # a picture's length over its height, from which a coarse look places it as well


class Look(NamedTuple):
    """The finder's maps of part of a page, and the 2 x 3 map from its pixels to the page's."""

    maps: Maps
    back: np.ndarray

    def cells_of_height(self, least: float, most: float) -> np.ndarray:
        low, high = np.log(least / BEST_HEIGHT), np.log(most / BEST_HEIGHT)
        return (
            (self.maps.writing > 0.5) & (self.maps.log_height > low) & (self.maps.log_height < high)
        )


def find_lines(grey: np.ndarray, network: Network, drawn: bool = False) -> list[TextLine]:
    """Every line, in no order, and running rightwards or upwards whichever way it was written.

    In a `drawn` page all ink is the writer's, so all of it ends up in some line.
    """
    darkest, lightest, _, _ = cv2.minMaxLoc(grey)
    if darkest == lightest:
        return []
    looks = _looks(grey, network)
    lines = bands.joined(_best_of(looks))
    lines = _with_plain_ink(lines, grey, drawn)
    for look in [] if drawn else looks:
        lines += _left_over(look, lines, SMALLEST / 2 if look is looks[0] else SMALL)
    limits.check(len(lines), limits.LINES, "lines on one page")
    lines = bands.joined(lines)  # what was left over can be the end of a word
    for line in lines:
        limits.check(line.length / line.height, limits.LINE_LENGTH, "line heights in one line")
    return lines


def _with_plain_ink(lines: list[TextLine], grey: np.ndarray, drawn: bool) -> list[TextLine]:
    if not drawn and grey.size > 3 * FIRST_PIXELS:
        picture, back = _resized(grey, np.sqrt(2 * FIRST_PIXELS / grey.size))
        smaller = [line.moved(cv2.invertAffineTransform(back)) for line in lines]
        return [line.moved(back) for line in _with_plain_ink(smaller, picture, drawn)]
    ink = (grey < 128).view(np.uint8) if drawn else plain_ink(grey)
    if ink is None:
        return lines
    if sum(line.length / line.height for line in lines) < ONE_MARK:
        lines = lone_mark(ink) or lines
    return with_stray_ink(lines, ink, drawn)


def _looks(grey: np.ndarray, network: Network) -> list[Look]:
    """From the closest to the furthest."""
    scale = min(np.sqrt(FIRST_PIXELS / grey.size), 1)
    if min(grey.shape) < 3 * LARGE:  # a picture this narrow is mostly filled by its writing
        rows = BLOCK if max(grey.shape) > LONG_LINE * min(grey.shape) else LARGE
        scale = min(scale, max(rows / min(grey.shape), 0.5))
    picture, back = _resized(grey, scale)
    looks = [_look(picture, back, network)]
    small, height = _small_writing(looks[0], picture, shrunk=scale < 0.6)
    while min(picture.shape) > LARGE + 1 or (
        min(picture.shape) > LARGE / 2 and looks[-1].maps.band.max() < 0.6
    ):
        picture, step = _resized(picture, 1 / STEP_BACK)
        back = back @ np.vstack([step, [0, 0, 1]])
        looks.append(_look(picture, back, network))

    if np.count_nonzero(small) > 3:
        left, top, wide, tall = np.array(cv2.boundingRect(small.view(np.uint8))) * CELL / scale
        margin = 3 * BEST_HEIGHT / scale
        corner = np.maximum([left - margin, top - margin], 0).astype(int)
        part = grey[corner[1] : int(top + tall + margin), corner[0] : int(left + wide + margin)]
        step_in = max(0.8 * BEST_HEIGHT / height, LEAST_STEP_IN)
        closer = min(scale * step_in, np.sqrt(MOST_PIXELS / part.size), 2.5)
        picture, back = _resized(part, closer)
        back[:, 2] += corner
        looks.insert(0, _look(picture, back, network))
    return looks


def _small_writing(look: Look, picture: np.ndarray, shrunk: bool) -> tuple[np.ndarray, float]:
    """The cells that call for a closer look, and the height of what is in them."""
    crowded = cv2.erode(look.cells_of_height(1, SMALL_CROWDED).view(np.uint8), CROWD, borderValue=0)
    small = look.cells_of_height(1, SMALL) | cv2.dilate(crowded, CROWD).view(bool)
    if shrunk and np.mean(look.maps.writing > 0.5) < NEARLY_EMPTY:
        # A few words in a large picture can shrink to a smudge, so any lone detail counts.
        detail = cv2.absdiff(picture, cv2.medianBlur(picture, 5))
        strong = (detail > 8 + 4 * percentile(detail, 0.9)).astype(np.float32)
        cells = cv2.resize(strong, small.shape[::-1], interpolation=cv2.INTER_AREA) > 0.05
        if cells.mean() < 5 * NEARLY_EMPTY:
            return small | cells, SMALLEST / 2
    heights = look.maps.log_height[small]
    return small, BEST_HEIGHT * float(np.exp(np.percentile(heights, 25))) if heights.size else SMALL


def _resized(grey: np.ndarray, scale: float) -> tuple[np.ndarray, np.ndarray]:
    """The picture at this scale, and the map back."""
    size = np.maximum(np.rint(np.array(grey.shape[::-1]) * scale), 1).astype(int)
    across, down = np.array(grey.shape[::-1]) / size
    while min(np.array(grey.shape[::-1]) / size) >= 2:  # halving is several times faster
        grey = cv2.resize(
            grey, (grey.shape[1] // 2, len(grey) // 2), interpolation=cv2.INTER_LINEAR
        )
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    picture = cv2.resize(grey, size.tolist(), interpolation=method)
    return picture, np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2]])


def _look(picture: np.ndarray, back: np.ndarray, network: Network) -> Look:
    (found,) = network(finder_input(picture)[None])
    rows, columns = (-(-side // CELL) for side in picture.shape)
    return Look(Maps(*found[0, :, :rows, :columns]), back)


def _best_of(looks: list[Look]) -> list[TextLine]:
    """A line that several looks found is taken from the one that saw it best."""
    offers = []
    for number, look in enumerate(looks):
        found = bands.lines_in(look.maps, look.maps.band)
        for line in bands.joined(
            [line for line in found if line.length > 0.02 * line.height + 1 or line.sureness > 0.75]
        ):
            fitness = np.exp(-0.35 * np.log(line.height / BEST_HEIGHT) ** 2) * line.sureness**4
            # From afar a paragraph looks like one short line, and up close a line falls to pieces.
            extent = np.sqrt(line.length / line.height + 1)
            offers.append((fitness * extent, number, line.moved(look.back)))
    kept: list[tuple[int, TextLine]] = []
    for _, number, line in sorted(offers, key=lambda offer: -offer[0]):
        rivals = [other for source, other in kept if source != number or line.length < line.height]
        if _covered_share(line, rivals) < 0.4:
            kept.append((number, line))
    return [line for _, line in kept]


def _covered_share(line: TextLine, others: list[TextLine]) -> float:
    if not others:
        return 0.0
    points = line.points(np.linspace(0, line.length, 12))
    low, high = points.min(0) - line.height, points.max(0) + line.height
    covered = np.zeros(len(points), bool)
    for other in others:
        first, last = other.bounds
        if (first < high).all() and (last > low).all():
            along, across = other.places(points)
            reach = 0.5 * max(line.height, other.height)
            covered |= (np.abs(across) < reach) & (along > -reach) & (along < other.length + reach)
    return float(covered.mean())


def _left_over(look: Look, lines: list[TextLine], least: float) -> list[TextLine]:
    """Doubtful lines through the writing that no band covers."""
    mask = look.cells_of_height(least, LARGEST).view(np.uint8)
    forward = cv2.invertAffineTransform(look.back) / CELL
    erase(mask, lines, forward - [0, 0, (CELL - 1) / 2 / CELL], SHOWN)
    if cv2.countNonZero(mask) < 3:
        return []
    doubtful = []
    for line in bands.lines_in(look.maps, look.maps.writing * mask, levels=(0.5,)):
        placed = replace(line, sureness=LEFT_OVER * line.sureness).moved(look.back)
        # A sliver along the edge of a line belongs to that line.
        if line.length > 0.2 * line.height and _beside_none(placed, lines):
            doubtful.append(placed)
    return doubtful


def _beside_none(line: TextLine, others: list[TextLine]) -> bool:
    wider = [replace(other, height=2.1 * other.height) for other in others]
    return _covered_share(line, wider) < 0.9
