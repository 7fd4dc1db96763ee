"""Made-up sheets of writing, flat and upright, for the line finder."""

import random
from collections.abc import Sequence

import cv2
import numpy as np

from ocrmem.layout.line import TextLine
from ocrmem.training.material import paper, shapes
from ocrmem.training.material.pens import draw_strokes
from ocrmem.training.material.surroundings import on_paper, paste
from ocrmem.training.material.writing import Writing

Sheet = tuple[np.ndarray, list[TextLine]]  # a picture from 0 to 1, and its lines
SPACINGS = (0.7, 0.9, 1.15, 1.3, 1.5, 1.8, 2.2, 3)  # line heights; under 1, the letters interlock
JOINED_GAP = 1.6  # line heights; writing that is closer than this in a row is one line


def some_height(rng: random.Random) -> float:
    usual = rng.lognormvariate(np.log(21), 0.42)
    return float(np.exp(rng.uniform(np.log(4), np.log(170))) if rng.random() < 0.22 else usual)


def lone_line(
    writing: Writing, height: float, others: Sequence[Writing], rng: random.Random
) -> Sheet:
    """One word or line with its surroundings, at least `height` high."""
    if (scale := height / writing.line.height) > 1.15:
        line = writing.line.moved(
            np.array([[scale, 0, (scale - 1) / 2], [0, scale, (scale - 1) / 2]])
        )
        writing = Writing(writing.label, _resized(writing.ink, scale, scale, rng), line)
    writing = writing.framed(1.5, 1.5)
    if rng.random() < 0.35:
        return 1 - writing.ink / np.float32(255), [writing.line]
    return on_paper(writing, others, rng), [writing.line]


def written_sheet(shape: paper.Shape, pool: Sequence[Writing], rng: random.Random) -> Sheet:
    """Rows of writing among bullets, drawings and printed lines."""
    ink, printed = np.zeros((2, *shape), np.uint8)
    height, spacing = some_height(rng), rng.choice(SPACINGS) + rng.random() / 5
    first = y = rng.uniform(-0.5, 1.5) * height + rng.choice([0, 0, rng.uniform(0, shape[0] / 2)])
    ruled, usual_height = rng.random() < 0.45, height
    margin, filled = rng.uniform(-0.6, 0.35) * shape[1], rng.choice([0.3, 0.8, 1, 1])
    lines: list[TextLine] = []
    while y < shape[0] + height / 2:
        if rng.random() < 0.07:
            y += _drawing(ink, rng.uniform(0, shape[1]), y, height * rng.uniform(1, 5), rng)
        elif rng.random() < filled or not lines:
            x = margin + rng.choice([0, 0, rng.uniform(0, 4)]) * height
            lines += _row(ink, printed, x, y, height, pool, rng)
        y += height * spacing / 2
        if not ruled and rng.random() < 0.15:
            height = some_height(rng)
        y += height * spacing / 2
    strength = rng.uniform(0.25, 1) if rng.random() < 0.5 else rng.uniform(0.75, 1)
    if ruled:
        below = usual_height * rng.uniform(0.15, 0.55)
        printed |= paper.ruling(shape, first + below, max(usual_height * spacing, 6), rng)
    picture = 1 - ink * np.float32(strength / 255)
    picture *= 1 - printed * np.float32(min(rng.uniform(0.1, 1.1) * strength, 1) / 255)
    if rng.random() < 0.08:
        picture *= 1 - paper.pattern(shape, usual_height, rng) * strength
    if rng.random() < 0.15:  # the other side of the sheet shows through
        behind = cv2.blur(np.roll(ink[:, ::-1], rng.randrange(20), 0), (3, 3))
        picture *= 1 - behind * np.float32(strength * rng.uniform(0.04, 0.2) / 255)
    for line in lines:
        if rng.random() < 0.04:
            band = np.zeros(shape, np.uint8)
            marked = line.part(
                line.length * rng.uniform(-0.1, 0.5), line.length * rng.uniform(0.6, 1)
            )
            cv2.fillPoly(band, [marked.outline(0.5, 0.5).astype(np.int32)], 1)
            picture *= 1 - band * np.float32(rng.uniform(0.1, 0.45))
    return picture, lines


def _row(
    ink: np.ndarray,
    printed: np.ndarray,
    x: float,
    y: float,
    height: float,
    pool: Sequence[Writing],
    rng: random.Random,
) -> list[TextLine]:
    lines: list[TextLine] = []
    if rng.random() < 0.15:
        x += _bullet(ink, x, y, height, rng) + height * rng.uniform(0.4, 1.5)
    gap = np.inf
    while x < ink.shape[1]:
        line = _placed(ink, rng.choice(pool), x, y, height * rng.lognormvariate(0, 0.1), rng)
        if rng.random() < 0.1:
            _printed_around(printed, line, rng)
        if gap < JOINED_GAP:  # the band goes on across the gap
            ends = np.array([lines[-1].centre[-1], line.centre[0]])
            lines.append(TextLine(ends, height, line.pitch))
        lines.append(line)
        gap = rng.choice([rng.uniform(0.5, 1.4), rng.uniform(2.2, 5), rng.uniform(5, 40)])
        x = line.centre[-1, 0] + gap * height
        if gap > 4 and rng.random() < 0.15:
            _bullet(ink, line.centre[-1, 0] + height, y, height, rng)
    return lines


def _placed(
    ink: np.ndarray, writing: Writing, x: float, y: float, height: float, rng: random.Random
) -> TextLine:
    down = height / writing.line.height
    across = down * rng.lognormvariate(0, 0.12)
    line = writing.line.moved(np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2]]))
    left, top = int(x - line.centre[0, 0]), int(y - line.centre[:, 1].mean())
    visible = writing.ink[:, : int((ink.shape[1] - left) / across) + 12]
    if min(visible.shape) * min(across, down) >= 1:
        small = _resized(visible, across, down, rng)
        strength = rng.choice([1, 1, 1, 1.5, rng.uniform(0.4, 1)])
        paste(ink, cv2.convertScaleAbs(small, alpha=strength), left, top)
    return line.moved(np.array([[1.0, 0, left], [0, 1, top]]))


def _resized(ink: np.ndarray, across: float, down: float, rng: random.Random) -> np.ndarray:
    """Large writing is mostly as sharp as small writing, and its pen no thicker."""
    method = cv2.INTER_AREA if down < 1 else cv2.INTER_CUBIC
    ink = cv2.resize(ink, None, fx=across, fy=down, interpolation=method)
    if down < 1.15 or rng.random() < 0.25:
        return ink
    edge = rng.uniform(0.3, 0.75) * float(ink.max())
    return cv2.addWeighted(ink, 2 * down, ink, 0, 128 - 2 * down * edge)


def _printed_around(printed: np.ndarray, line: TextLine, rng: random.Random) -> None:
    """An underline, a frame, or a row of boxes that goes on past the writing."""
    (left, y), height = line.centre[0], line.height
    left -= height * rng.uniform(0.1, 0.8)
    right = line.centre[-1, 0] + height * rng.choice([0.3, rng.uniform(1, 12)])
    top, bottom = y - height * rng.uniform(0.5, 0.8), y + height * rng.uniform(0.45, 0.8)
    kind = rng.choice(["underline", "frame", "boxes"])
    paper.rule(printed, (left, bottom), (right, bottom), rng.choice([1, 1, 2]))
    if kind != "underline":
        paper.rule(printed, (left, top), (right, top))
        step = right - left if kind == "frame" else max(line.pitch, 0.8 * height)
        for x in np.arange(left, right + 1, step).tolist():
            paper.rule(printed, (x, top), (x, bottom))


def _bullet(ink: np.ndarray, x: float, y: float, height: float, rng: random.Random) -> float:
    """Returns its width."""
    if rng.random() < 0.3:
        radius = max(int(height * rng.uniform(0.08, 0.2)), 1)
        cv2.circle(
            ink, (int(x) + radius, int(y)), radius, 255, rng.choice([-1, -1, 1]), cv2.LINE_AA
        )
        return 2 * radius
    size = height * rng.uniform(0.6, 1.1)
    return _drawing(ink, x, y - size / 2, size, rng) * 2


def _drawing(ink: np.ndarray, x: float, y: float, size: float, rng: random.Random) -> float:
    """A doodle of at most `size` by twice that. Returns the size."""
    strokes = shapes.doodle(rng)
    points = np.concatenate(strokes)
    scale = size / max(np.ptp(points[:, 1]), np.ptp(points[:, 0]) / 2)
    placed = [(stroke - points.min(0)) * scale + (x, y) for stroke in strokes]
    draw_strokes(ink, placed, rng.choice([1, 1, 2, 2, 3, max(int(size / 12), 1)]))
    return size
