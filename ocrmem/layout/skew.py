"""Measuring and undoing the tilt of a page."""

import cv2
import numpy as np

STEEPEST = 0.22  # a slope of about 12 degrees


def best_slope(xs: np.ndarray, ys: np.ndarray, thickness: float) -> float:
    """The slope along which the points pile up into rows of about this thickness."""
    xs = xs - xs.mean()
    reach, slope = STEEPEST, 0.0
    while True:
        slopes = slope + np.linspace(-reach, reach, 21)
        step = max(thickness, reach / 10 * float(np.ptp(xs)) / 2)
        rows = (ys - slopes[:, None] * xs) * (2 / step)
        rows = (rows - rows.min()).astype(np.intp)
        size = int(rows.max()) + 2
        piles = np.bincount((rows + size * np.arange(21)[:, None]).ravel(), minlength=21 * size)
        piles = (piles + np.roll(piles, 1)).reshape(21, size)
        sharpness = (piles * piles).sum(1)
        slope = float(slopes[sharpness == sharpness.max()].mean())
        if step == thickness:
            return slope
        reach /= 5


def levelled(ink: np.ndarray, slope: float) -> tuple[np.ndarray, np.ndarray]:
    """The ink turned so that this slope is flat, and the 2 x 3 map back to where it was."""
    cosine, sine = np.array([1, slope]) / np.hypot(1, slope)
    turn = np.array([[cosine, -sine], [sine, cosine]])
    height, width = ink.shape
    corners = np.array([[0, 0], [width, 0], [0, height], [width, height]]) @ turn
    back = np.column_stack([turn, turn @ corners.min(0)])
    size = np.ceil(np.ptp(corners, axis=0)).astype(int).tolist()
    return cv2.warpAffine(ink, back, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP), back
