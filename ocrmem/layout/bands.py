"""From the line finder's maps to lines, in the pixels of the picture that it saw."""

from collections.abc import Iterator

import cv2
import numpy as np

from ocrmem.layout.line import USUAL_PITCH, TextLine
from ocrmem.layout.maps import BEST_HEIGHT, CELL, OVERHANG, Maps

LEVELS = (0.33, 0.55, 0.72)  # where bands are cut; a higher one separates lines that touch
POINT_SPACING = 1.8  # line heights between the points of a centre curve
JOINED_GAP = 1.5  # line heights


def lines_in(
    maps: Maps, weights: np.ndarray, levels: tuple[float, ...] = LEVELS
) -> Iterator[TextLine]:
    """A line for each connected area of `weights`, which is the band or what is left of writing."""
    mask = (weights > levels[0]).view(np.uint8)
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(mask, ltype=cv2.CV_32S)
    for label, (left, top, width, height, _) in enumerate(boxes[1:count].tolist(), 1):
        area = np.s_[top : top + height, left : left + width]
        own = Maps(*(values[area] for values in maps))
        own_weights = weights[area] * (labels[area] == label)
        line, thickness = _line_through(own, own_weights)
        touching = thickness > max(0.2 * line.height, 0.65 * CELL) and len(levels) > 1
        parts = list(lines_in(own, own_weights, levels[1:])) if touching else []
        for part in parts or [line]:
            yield part.moved(np.array([[1.0, 0, left * CELL], [0, 1, top * CELL]]))


def _line_through(maps: Maps, weights: np.ndarray) -> tuple[TextLine, float]:
    """The line, and the standard deviation of the weights about its centre."""
    ys, xs = np.nonzero(weights)
    shares = weights[ys, xs].astype(float) ** 2
    shares /= shares.sum()
    log_height, log_pitch, cosine, sine = (float(values[ys, xs] @ shares) for values in maps[2:])
    height, angle = BEST_HEIGHT * np.exp(log_height), np.arctan2(sine, cosine) / 2
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    along, across = turn @ (np.stack([xs, ys]) * CELL + (CELL - 1) / 2)
    first, last = along.min() - CELL / 2, along.max() + CELL / 2
    pieces = max(round((last - first) / height / POINT_SPACING), 1)
    piece = ((along - first) * (pieces / (last - first))).astype(int)
    totals = np.bincount(piece, shares)
    used = totals > 0
    places, offsets = (np.bincount(piece, shares * v)[used] / totals[used] for v in (along, across))
    thickness = np.sqrt((across - np.interp(along, places, offsets)) ** 2 @ shares)

    trim = min(OVERHANG * height, (last - first - 1) / 2)
    start, stop = first + trim, last - trim
    inner = places[(places > start + 1) & (places < stop - 1)]
    points = np.array([start, *inner, stop])
    centre = np.column_stack([points, np.interp(points, places, offsets)]) @ turn
    pitch = USUAL_PITCH * height * np.exp(log_pitch)
    sureness = float(maps.writing[ys, xs] @ shares)
    return TextLine(centre, float(height), float(pitch), sureness), float(thickness)


def joined(lines: list[TextLine]) -> list[TextLine]:
    """The lines, with those that continue one another made one."""
    if len(lines) < 2:
        return lines
    starts, heights = (
        np.array([ln.centre[0] for ln in lines]),
        np.array([ln.height for ln in lines]),
    )
    directions = np.array([line.direction for line in lines])
    taken: set[int] = set()
    whole = []
    for index in np.argsort((starts * directions).sum(1)).tolist():
        if index in taken:
            continue
        taken.add(index)
        line = lines[index]
        while True:
            gaps, size = starts - line.centre[-1], np.minimum(heights, line.height)
            ahead, aside = gaps @ line.direction / size, np.abs(gaps @ line.down) / size
            fits = (ahead > -1) & (ahead < JOINED_GAP) & (aside < 0.4)
            fits &= (np.abs(np.log(heights / line.height)) < 0.4) & (
                directions @ line.direction > 0.9
            )
            choices = [other for other in np.flatnonzero(fits).tolist() if other not in taken]
            if not choices:
                break
            following = min(choices, key=lambda other: ahead[other] + 3 * aside[other])
            taken.add(following)
            line = _continued(line, lines[following])
        whole.append(line)
    return whole


def _continued(line: TextLine, following: TextLine) -> TextLine:
    beyond = following.centre[(following.centre - line.centre[-1]) @ line.direction > 1]
    sizes = [(part.height, part.pitch, part.sureness) for part in (line, following)]
    means = np.average(sizes, 0, [line.length, following.length])
    return TextLine(np.concatenate([line.centre, beyond]), *means.tolist())
