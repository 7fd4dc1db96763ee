"""Labelled ink, sorted into what each writer gave: single glyphs, and whole words and lines."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from ocrmem.datasets.labelled import Labelled
from ocrmem.inputs.strokes import Strokes

VALIDATION_EVERY = 9


@dataclass(frozen=True)
class Drawing:
    """Strokes as one array. `centres` is the middle of each character, where that is known."""

    label: str
    points: np.ndarray
    lengths: list[int]
    centres: np.ndarray | None = None


@dataclass
class Hand:
    """Glyphs fill a unit box from the origin, and words have ink of unit height."""

    glyphs: dict[str, list[Drawing]] = field(default_factory=lambda: defaultdict(list))
    joined: list[Drawing] = field(default_factory=list)  # a few letters in one stroke
    words: list[Drawing] = field(default_factory=list)
    lines: list[Drawing] = field(default_factory=list)


def hold_out(items: Sequence[Labelled]) -> tuple[list[Labelled], list[Labelled]]:
    """Training and validation items. Every ninth writer of whole words is kept for validation."""
    writers = sorted({item.writer for item in items if len(item.label) > 1})
    if len(writers) < VALIDATION_EVERY:
        validation = list(items[::VALIDATION_EVERY])
        return [item for i, item in enumerate(items) if i % VALIDATION_EVERY], validation
    held = set(writers[VALIDATION_EVERY // 2 :: VALIDATION_EVERY])
    return [i for i in items if i.writer not in held], [i for i in items if i.writer in held]


def collect_hands(items: Iterable[Labelled]) -> list[Hand]:
    hands: dict[str, Hand] = defaultdict(Hand)
    for item in items:
        hand, strokes, label = hands[item.writer], item.ink, " ".join(item.label.split())
        assert isinstance(strokes, list)
        if len(label) == 1:
            hand.glyphs[label].append(as_glyph(label, strokes))
            continue
        (hand.lines if " " in label else hand.words).append(_drawing(label, strokes, True))
        for character, indices in zip(label.replace(" ", ""), item.char_strokes, strict=False):
            if indices:
                own = [strokes[index] for index in indices]
                hand.glyphs[character].append(as_glyph(character, own))
    return list(hands.values())


def as_glyph(label: str, strokes: Strokes) -> Drawing:
    return _drawing(label, strokes, by_height=False)


def _drawing(label: str, strokes: Strokes, by_height: bool) -> Drawing:
    points = np.concatenate(strokes)
    origin, extent = points.min(0), np.ptp(points, axis=0)
    size = max(extent[1], extent[0] / 30) if by_height else extent.max()
    scaled = [((stroke - origin) / (size or 1)).astype(np.float32) for stroke in strokes]
    # Fewer points draw faster, and a network that sees 32 pixels cannot tell.
    paths = [cv2.approxPolyDP(stroke, 0.006, False).reshape(-1, 2) for stroke in scaled]
    return Drawing(label, np.concatenate(paths), [len(path) for path in paths])
