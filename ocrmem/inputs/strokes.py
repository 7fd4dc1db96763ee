"""Pen strokes: checking them, and drawing them as an ink map."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from ocrmem import limits
from ocrmem.errors import InputError

Strokes = list[np.ndarray]  # each `(points, 2)`, x then y, with y downwards
SUBPIXEL_BITS = 3
LARGEST_COORDINATE = 1e15


def check_strokes(given: Any) -> Strokes:
    """Nested sequences of numbers as strokes. Further numbers in a point are dropped."""
    try:
        if isinstance(given, str | bytes | dict):
            raise TypeError
        limits.check(sum(map(len, given)), limits.POINTS, "points")
        points = np.array([(point[0], point[1]) for stroke in given for point in stroke])
        if points.dtype.kind not in "iuf" or points.ndim > 2:
            raise TypeError
    except InputError:
        raise
    except (TypeError, ValueError, LookupError):
        raise InputError("strokes must be lists of [x, y] points, as numbers") from None
    points = points.astype(np.float64)
    if not (np.abs(points) < LARGEST_COORDINATE).all():
        raise InputError("a coordinate is NaN, infinite or past the limit of 1e15")
    return split_points(points, [len(stroke) for stroke in given if len(stroke)])


def split_points(points: np.ndarray, lengths: Sequence[int]) -> Strokes:
    strokes, start = [], 0
    for length in lengths:
        strokes.append(points[start : start + length])
        start += length
    return strokes


def draw(points: np.ndarray, lengths: Sequence[int], pen: int) -> np.ndarray:
    """An ink map of strokes whose `points` are in pixels, at least `pen` from the top and left."""
    width, height = (points.max(0) + pen + 1).astype(int).tolist()
    limits.check(width * height, limits.PIXELS, "pixels of drawn ink")
    fixed = (points * 2**SUBPIXEL_BITS).astype(np.int32)
    # OpenCV draws nothing for a single point, so a dot becomes a line of no length.
    paths = [path if len(path) > 1 else path[[0, 0]] for path in split_points(fixed, lengths)]
    canvas = np.zeros((height, width), np.uint8)
    return cv2.polylines(canvas, paths, False, (255,), pen, cv2.LINE_8, SUBPIXEL_BITS)
