"""Measuring and undoing the tilt of a page."""

import cv2
import numpy as np

from ocrmem.layout.lines import letter_sized
from ocrmem.layout.marks import Mark

STEEPEST = 0.22  # a slope of about 12 degrees


def writing_slope(marks: list[Mark], height: int) -> float:
    """The tilt of the lines of writing, or 0 if it is slight or unclear."""
    letters = letter_sized(marks, height)
    middles = [mark.middle for mark in letters]
    if len(letters) < 5 or max(middles) - min(middles) < height:
        return 0.0
    xs, ys = np.array([mark.left + mark.width / 2 for mark in letters]), np.array(middles)
    width = float(np.ptp(xs))
    if width and len(letters) < 16 and np.ptp(ys) < STEEPEST * width + height:  # a word or two
        slope = float(np.polyfit(xs, ys, 1)[0].clip(-STEEPEST, STEEPEST))
        slope *= bool((ys - slope * xs).std() < 0.35 * height)
    else:
        slope = best_slope(xs, ys, height / 2) if len(letters) >= 12 else 0.0
    return slope if abs(slope) > max(0.02, 0.8 * height / (width or 1)) else 0.0


def best_slope(xs: np.ndarray, ys: np.ndarray, thickness: float) -> float:
    """The slope along which the points pile up into rows of this thickness, or 0 if in doubt."""
    xs = xs - xs.mean()
    reach, slope, step = 5 * STEEPEST, 0.0, np.inf
    while step > thickness:
        reach /= 5
        slopes = slope + np.linspace(-reach, reach, 21)
        step = max(thickness, reach / 20 * float(np.ptp(xs)))
        sharpness = _sharpness(xs, ys, slopes, step)
        slope = float(slopes[sharpness == sharpness.max()].mean())
    tilted, level = _sharpness(xs, ys, np.array([slope, 0]), thickness)
    return slope if tilted > 1.15 * level else 0.0


def _sharpness(xs: np.ndarray, ys: np.ndarray, slopes: np.ndarray, step: float) -> np.ndarray:
    rows = (ys - slopes[:, None] * xs) * (2 / step)
    rows = (rows - rows.min()).astype(np.intp)
    size, count = int(rows.max()) + 2, len(slopes)
    piles = np.bincount((rows + size * np.arange(count)[:, None]).ravel(), minlength=count * size)
    return ((piles + np.roll(piles, 1)).reshape(count, size) ** 2).sum(1)


def levelled(ink: np.ndarray, slope: float) -> tuple[np.ndarray, np.ndarray]:
    """The ink turned so that this slope is flat, and the 2 x 3 map back to where it was."""
    cosine, sine = np.array([1, slope]) / np.hypot(1, slope)
    turn = np.array([[cosine, -sine], [sine, cosine]])
    height, width = ink.shape
    corners = np.array([[0, 0], [width, 0], [0, height], [width, height]]) @ turn
    back = np.column_stack([turn, turn @ corners.min(0)])
    size = np.ceil(np.ptp(corners, axis=0)).astype(int).tolist()
    return cv2.warpAffine(ink, back, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP), back
