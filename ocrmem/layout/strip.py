"""One line of an ink map, straightened and scaled for the line network.

Training and reading both go through `make_strip`, so the network meets the same conventions.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from ocrmem import limits
from ocrmem.layout.contrast import inked

HEIGHT = 32
FRAME = 4  # strip pixels to one frame of the network
INK_HEIGHT = 29
MARGIN = 6
PITCH = 3.0  # strip pixels along the line for each standard deviation of upright stroke
_ROWS = np.arange(HEIGHT, dtype=np.float32)[:, None] - (HEIGHT - 1) / 2


@dataclass(frozen=True)
class Strip:
    """`pixels` is `(32, width)` uint8. Column `x` of the line is column `MARGIN + x * stretch`."""

    pixels: np.ndarray
    stretch: float


def make_strip(ink: np.ndarray) -> Strip:
    """`ink` is cropped to the line, and holds at least one inked pixel."""
    rows, columns = ink.shape
    points = cv2.findNonZero(inked(ink)).reshape(-1, 2)
    xs, ys = points[:, 0], points[:, 1].astype(np.float32)
    centre = _centre_line(xs, ys, columns)
    offsets = ys - centre.take(xs)
    spread = max(float(offsets @ offsets / len(offsets)) ** 0.5, 0.5)
    # A stray mark or a long tail must not shrink the letters.
    top = max(float(offsets.min()) - 0.5, -3 * spread)
    bottom = min(float(offsets.max()) + 0.5, 3 * spread)
    limits.check(columns / max(bottom - top, 8), limits.LINE_LENGTH, "line heights in one line")
    scale = INK_HEIGHT / max(bottom - top, 8)

    # Upright strokes count letters, so narrow and wide hands reach the network at a similar pitch.
    edges = cv2.norm(ink[:, 1:], ink[:, :-1], cv2.NORM_L1) if columns > 1 else 0.0
    uprights = edges / (2 * float(ink.max()) * spread)
    stretch = min(max(PITCH * uprights / columns, 0.55 * scale), 1.6 * scale)
    size = max(round(columns * stretch), 1), max(round(rows * scale), 1)
    scaled = cv2.resize(ink, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)

    stretch, scale = size[0] / columns, size[1] / rows
    width = -(-(size[0] + 2 * MARGIN) // FRAME) * FRAME
    along = np.arange(-MARGIN, width - MARGIN, dtype=np.float32)
    middles = centre.take((along / stretch).astype(np.intp), mode="clip") + (top + bottom + 1) / 2
    pixels = cv2.remap(
        scaled, along[None].repeat(HEIGHT, 0), _ROWS + (middles * scale - 0.5), cv2.INTER_LINEAR
    )
    return Strip(cv2.convertScaleAbs(pixels, alpha=255 / max(int(pixels.max()), 1)), stretch)


def _centre_line(xs: np.ndarray, ys: np.ndarray, columns: int) -> np.ndarray:
    """The height of the middle of the writing in each column."""
    mean_x, mean_y = float(xs.sum()) / len(xs), float(ys.sum()) / len(ys)
    across, down = xs.astype(np.float32) - mean_x, ys - mean_y
    # In a short word, tall and hanging letters look like skew, so the slope is shrunk there.
    slope = float(across @ down) / (float(across @ across) + 5 * float(down @ down) + 1e-6)
    slope = min(max(slope, -0.25), 0.25)
    centre = mean_y + slope * (np.arange(columns, dtype=np.float32) - mean_x)
    down -= slope * across
    reach = int(14 * (float(down @ down) / len(down)) ** 0.5) + 1
    if columns > 2.5 * reach:  # long lines also wander
        sums = np.stack([np.bincount(xs, down, columns), np.bincount(xs, None, columns)])
        for _ in range(2):
            sums = cv2.blur(sums, (reach, 1), borderType=cv2.BORDER_CONSTANT)
        centre += sums[0] / (sums[1] + 0.1 * len(xs) / columns)
    return centre
