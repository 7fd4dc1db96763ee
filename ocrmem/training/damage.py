"""What paper, printed forms and scanners do to a line of ink."""

import random

import cv2
import numpy as np

from ocrmem.layout.contrast import ink_map


def add_clutter(ink: np.ndarray, centres: np.ndarray | None, rng: random.Random) -> None:
    """Draw, in place, what layout analysis may leave behind, and the cuts that it may make."""
    height, width = ink.shape
    shade, pen = (rng.randint(90, 255),), rng.randint(1, 3)

    def line(x0: float, y0: float, x1: float, y1: float, colour: tuple[int] = shade) -> None:
        cv2.line(ink, (int(x0), int(y0)), (int(x1), int(y1)), colour, pen)

    kind = rng.randrange(7)
    y = height * rng.choice([rng.uniform(0.65, 0.98), rng.uniform(0.02, 0.98)])
    if kind == 0:  # a rule
        line(0, y, width, y + rng.gauss(0, 2))
    elif kind == 1:  # a rule that was erased, with the strokes that crossed it
        line(0, y, width, y + rng.gauss(0, 2), (0,))
    elif kind == 2:  # a dotted leader
        for dot in range(0, width, rng.randint(7, 16)):
            line(dot, height * 0.88, dot + pen, height * 0.88)
    elif kind == 3 and centres is not None:  # the teeth of a comb
        tooth = rng.uniform(0.72, 0.88)
        line(0, height - 3, width, height - 3)
        for x in (centres[1:] + centres[:-1]) / 2:
            line(x, height * tooth, x, height - 3)
    elif kind == 4:  # the tips of the line above or below, or an accent
        for _ in range(rng.randint(1, 3)):
            x, y = rng.uniform(0, width), rng.choice([0.06, 0.06, 0.94]) * height
            line(x, y - 0.05 * height, x + rng.gauss(0, 7), y + 0.05 * height, (255,))
    else:  # dust
        for _ in range(rng.randint(1, 2 + width // 40)):
            x, y = rng.randrange(width), rng.randrange(height)
            ink[y : y + rng.randint(1, 3), x : x + rng.randint(1, 3)] = shade[0]


def scan(ink: np.ndarray, rng: random.Random) -> np.ndarray:
    """The ink map that reading would recover from a poor scan of `ink`."""
    scale = min(rng.choice([rng.uniform(16, 28), rng.uniform(20, 50)]) / len(ink), 1)
    size = max(round(ink.shape[1] * scale), 2), max(round(len(ink) * scale), 2)
    dark = cv2.resize(ink, size, interpolation=cv2.INTER_AREA).astype(np.float32)
    if rng.random() < 0.5:
        dark = cv2.GaussianBlur(dark, (5, 5), rng.uniform(0.3, 0.45 + len(dark) / 60))
    noise = np.random.default_rng(rng.getrandbits(32))
    if rng.random() < 0.6:  # uneven pressure
        grain = rng.choice([3, 6, 20])
        pressure = noise.random((size[1] // grain + 2, size[0] // grain + 2), np.float32)
        dark *= 1 - rng.uniform(0.2, 0.7) * cv2.resize(pressure, size)
    contrast = rng.uniform(70, 330)
    grey = rng.uniform(225, 265) - dark * (contrast / max(float(dark.max()), 1))
    if rng.random() < 0.4:
        grey += noise.standard_normal(grey.shape, np.float32) * rng.uniform(0, contrast / 30)
    picture = grey.clip(0, 255).astype(np.uint8)
    if rng.random() < 0.08:
        picture = cv2.threshold(picture, 0, 255, cv2.THRESH_OTSU)[1]
    if rng.random() < 0.5:
        _, packed = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, rng.randint(30, 90)])
        picture = np.asarray(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE))
    return ink_map(picture)
