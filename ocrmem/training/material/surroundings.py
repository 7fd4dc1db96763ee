"""Putting one line of writing on paper, among what usually lies around it."""

import random
from collections.abc import Sequence

import cv2
import numpy as np

from ocrmem.training.material import paper
from ocrmem.training.material.writing import Writing


def on_paper(writing: Writing, neighbours: Sequence[Writing], rng: random.Random) -> np.ndarray:
    """A picture from 0 to 1, of the same size as the writing's ink."""
    shape, height = writing.ink.shape, writing.line.height
    ink = writing.ink.copy()
    for side in (-1, 1):
        if neighbours and rng.random() < 0.3:
            _add_neighbour(ink, writing, rng.choice(neighbours), side, rng)
    strength = rng.uniform(0.3, 1) if rng.random() < 0.5 else rng.uniform(0.75, 1.1)
    dark = ink.astype(np.float32) * (strength / 255)
    if rng.random() < 0.6:  # uneven pressure, or a change of pen
        dark *= 1 - rng.uniform(0.2, 0.7) * paper.clouds(shape, rng.choice([2, 4, 10, 90]), rng)
    elif rng.random() < 0.22:  # a scanner that bleaches the paper also breaks thin strokes
        worn = dark * (0.45 + paper.clouds(shape, rng.uniform(1.5, 5), rng))
        dark = np.maximum(worn - rng.uniform(0.2, 0.45) * float(dark.max()), 0) * np.float32(1.6)
    picture = np.maximum(1 - dark, 0)
    if rng.random() < 0.42:
        layer = rng.choices([_ruling, _boxes, _underline, _dust], [5, 3, 1.5, 1.2])[0](writing, rng)
        picture *= 1 - layer * np.float32(min(strength * rng.uniform(0.15, 1.2), 1) / 255)
    numeric = sum(map(str.isdigit, writing.label)) > len(writing.label) / 2
    if rng.random() < (0.4 if numeric else 0.07):
        picture *= 1 - paper.pattern(shape, height, rng) * min(1.3 * strength, 1.1)
    if rng.random() < 0.1:
        _highlight(picture, writing, rng)
    if neighbours and rng.random() < 0.06:  # the other side of the sheet shows through
        behind = cv2.blur(cv2.resize(rng.choice(neighbours).ink[:, ::-1], shape[::-1]), (3, 3))
        picture *= 1 - behind * np.float32(strength * rng.uniform(0.05, 0.25) / 255)
    if rng.random() < 0.3:
        picture *= paper.lighting(shape, height, rng)
    return picture


def paste(ink: np.ndarray, other: np.ndarray, left: int, top: int) -> None:
    """Add ink to ink, as far as it fits."""
    place = ink[
        max(top, 0) : max(top + len(other), 0), max(left, 0) : max(left + other.shape[1], 0)
    ]
    part = other[max(-top, 0) :, max(-left, 0) :][: len(place), : place.shape[1]]
    np.maximum(place, part, out=place)


def _add_neighbour(
    ink: np.ndarray, writing: Writing, other: Writing, side: int, rng: random.Random
) -> None:
    spacing = (writing.line.height + other.line.height) / 2 * rng.uniform(0.85, 1.7)
    y = writing.line.centre[:, 1].mean() + side * spacing - other.line.centre[:, 1].mean()
    width = other.ink.shape[1]
    for left in range(-rng.randrange(width), ink.shape[1], width):
        paste(ink, other.ink, left, int(y))


def _ruling(writing: Writing, rng: random.Random) -> np.ndarray:
    below = rng.uniform(0.15, 0.55) if rng.random() < 0.88 else rng.uniform(-0.5, 0.5)
    first = writing.line.centre[:, 1].mean() + below * writing.line.height
    return paper.ruling(writing.ink.shape, first, writing.line.height * rng.uniform(1, 2.2), rng)


def _boxes(writing: Writing, rng: random.Random) -> np.ndarray:
    """A frame, with walls or teeth: between characters that stand apart, or across them."""
    layer, line, pen = np.zeros_like(writing.ink), writing.line, rng.choice([1, 1, 2])
    middle, (left, right) = line.centre[:, 1].mean(), line.centre[[0, -1], 0]
    top, bottom = (middle + side * line.height * rng.uniform(0.42, 0.85) for side in (-1, 1))
    left, right = (
        left - line.height * rng.uniform(0.1, 0.6),
        right + line.height * rng.uniform(0.1, 1),
    )
    teeth = rng.random() < 0.35
    walls = [left, right]
    if writing.centres is not None and line.pitch > 0.6 * line.height and rng.random() < 0.85:
        between = (writing.centres[1:, 0] + writing.centres[:-1, 0]) / 2
        walls += [x + rng.gauss(0, 0.08 * line.pitch) for x in between.tolist()]
    elif rng.random() < 0.6:
        walls = np.arange(left, layer.shape[1], line.height * rng.uniform(0.6, 1.5)).tolist()
        right = walls[-1]
    for y in (bottom,) if teeth else (top, bottom):
        paper.rule(layer, (left, y), (right, y), pen)
    reach = bottom - line.height * rng.uniform(0.2, 0.5) if teeth else top
    for x in walls:
        paper.rule(layer, (x, reach), (x, bottom), pen)
    return layer


def _underline(writing: Writing, rng: random.Random) -> np.ndarray:
    layer, line = np.zeros_like(writing.ink), writing.line
    first, last = rng.choice([(0, line.length), (0, line.length * rng.uniform(0.4, 1))])
    for row in range(rng.choice([1, 1, 1, 2])):
        below = line.height * (rng.uniform(0.35, 0.6) + 0.15 * row)
        start, end = line.points(np.array([first, last]), below).tolist()
        paper.rule(layer, start, (end[0], end[1] + rng.gauss(0, 2)), rng.choice([1, 2, 2]))
    return layer


def _dust(writing: Writing, rng: random.Random) -> np.ndarray:
    layer = np.zeros_like(writing.ink)
    for _ in range(rng.randint(1, 2 + layer.shape[1] // 25)):
        x, y = rng.randrange(layer.shape[1]), rng.randrange(len(layer))
        layer[y : y + rng.randint(1, 2), x : x + rng.randint(1, 2)] = rng.randint(90, 255)
    return layer


def _highlight(picture: np.ndarray, writing: Writing, rng: random.Random) -> None:
    """A highlighter's band, or the tinted patches of a picture that was pieced together."""
    line, shade = writing.line, rng.uniform(0.6, 0.96)
    left = line.centre[0, 0] - 4
    while left < picture.shape[1]:
        width = line.height * rng.uniform(1, 8)
        top, bottom = (
            line.centre[0, 1] + side * line.height * rng.uniform(0.2, 0.8) for side in (-1, 1)
        )
        picture[max(int(top), 0) : int(bottom), max(int(left), 0) : int(left + width)] *= shade
        left += width + line.height * rng.uniform(0.3, 6)
