"""Setting a line from a writer's glyphs and words. `x` is 1 high and stands on y = 0."""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ocrmem.inputs.strokes import Strokes, split_points
from ocrmem.language.alphabet import UNKNOWN, unaccented
from ocrmem.training.material import shapes
from ocrmem.training.material.hands import HANGING, TALL, Drawing, as_glyph
from ocrmem.training.material.labels import STRUCK

OVERHANGING = "TFPfjtry"
LIGATURES = {"æ": "ae", "œ": "oe", "Æ": "AE", "Œ": "OE"}
FLAT = {".": (0.03, 0.22), "-": (0.5, 1.2), "_": (0.7, 1.9), "~": (0.8, 1.3), "=": (0.7, 1.3)}
Piece = str | Drawing  # a character, or a word as it was written
GlyphOf = Callable[[str], Drawing]


@dataclass(frozen=True)
class Style:
    """The proportions of one line."""

    ascent: float
    descent: float
    width: float
    gap: float
    space: float
    wobble: float
    joining: float  # the chance that the pen stays down between two characters
    continental: bool  # a 1 with an upstroke, a 7 with a bar, and an I with a dot
    haste: float  # from 0 to 1: how far corners are cut, and glyphs strained

    @staticmethod
    def pick(rng: random.Random, spaced: float) -> "Style":
        """`spaced` is the chance of characters as far apart as in the boxes of a form."""
        usual = rng.choice([(-0.05, 0.2), (0.05, 0.35), (0.15, 0.55)])
        gap = rng.uniform(*((0.4, 2.2) if rng.random() < spaced else usual))
        return Style(
            ascent=rng.uniform(1.35, 2.4),
            descent=rng.uniform(0.4, 1.3),
            width=rng.uniform(0.8, 1.25),
            gap=gap,
            space=max(gap, 0.1) * rng.uniform(1.6, 2.6) + rng.uniform(0.6, 1.9),
            wobble=rng.uniform(0.03, 0.14),
            joining=rng.choice([0, 0, 0, 0.3, 0.8]) if gap < 0.5 else 0,
            continental=rng.random() < 0.3,
            haste=rng.choice([0, rng.random()]),
        )

    def span(self, character: str, rng: random.Random) -> tuple[float, float]:
        """The top and bottom of a character."""
        high, low = -self.ascent, self.descent
        if character in "/\\()[]{}|$":
            return high - rng.uniform(0, 0.4), rng.uniform(0, 0.6)
        if character in "'\"`^°":
            return high - 0.1, high + rng.uniform(0.35, 0.7)
        if character in "gpqy":
            lift = rng.choice([0, 0, 0, rng.uniform(0, low)])
            return -1.0 - lift, low - lift
        if character in "345790" and rng.random() < 0.5 * self.haste:
            small_zero = high * rng.uniform(0.55, 0.9), 0.0
            return (
                small_zero
                if character == "0"
                else (high * rng.uniform(0.7, 1.1), low * rng.random())
            )
        middle = rng.uniform(-0.5, high / 2)
        special = {
            ".": (-0.1, rng.gauss(0, 0.1)),
            ",": (-0.2, rng.uniform(0.2, 0.6)),
            ";": (-1.0, 0.45),
            ":": (-1.1, -0.1),
            "_": (0.0, rng.uniform(-0.1, 0.5)),
            "i": (rng.uniform(-1.9, -1.3), 0.0),
            "j": (-1.5, low),
            "f": (high, rng.choice([0.0, 0.0, low * 0.7])),
            "@": (-1.5, 0.1),
            **dict.fromkeys("-~", (middle - 0.1, middle + 0.1)),
            **dict.fromkeys("+*<>", (middle - 0.6, middle + 0.55)),
            "=": (middle - 0.25, middle + 0.25),
        }
        small = character.islower() and character not in TALL + HANGING
        return special.get(character, (-1.0, 0.0) if small else (high, 0.0))

    def advance(self, usual: float, rng: random.Random) -> float:
        return usual + rng.gauss(0, 0.06 + 0.17 * abs(usual))


def set_line(
    pieces: Sequence[Piece], glyph_of: GlyphOf, style: Style, rng: random.Random
) -> Drawing:
    """The pieces in a row. A word after `STRUCK` is crossed out."""
    strokes: Strokes = []
    centres: list[float] = []
    label, x, previous, struck_from = "", 0.0, " ", None
    wide_gap = 0.0
    for piece in [*pieces, " "]:
        if piece == STRUCK:
            struck_from = len(strokes)
            label += STRUCK
        elif piece == " ":
            if struck_from is not None:
                marks, legible = shapes.crossing_out(np.concatenate(strokes[struck_from:]), rng)
                strokes += marks
                label = label if legible else re.sub(f"(?<={STRUCK})\\S+$", "", label)
            step = max(style.advance(style.space, rng) - style.gap, 0.3) + wide_gap
            centres.append(x + (step - style.gap) / 2)
            label, x, previous, struck_from = label + " ", x + step, " ", None
        else:
            text = piece if isinstance(piece, str) else piece.label
            own = _character(piece, glyph_of, style, rng) if text is piece else _word(piece, rng)
            points = np.concatenate(own)
            left, width = points[:, 0].min(), np.ptp(points[:, 0])
            room = rng.uniform(0.15, 0.35) if text in ".,:;" else 0  # or the pen would hide it
            x += max(room - style.gap, 0) if room else -rng.uniform(0, 0.3) * (text == "_")
            own = [stroke + (x - left, 0) for stroke in own]
            if rng.random() < style.joining * _join_share(previous + text):
                strokes += _join(strokes[-1][-1], own[0][0])
            strokes += own
            centres.append(x + width / 2)
            overhang = 0.25 * width * rng.random() if text in OVERHANGING else 0
            x += width - overhang + style.advance(max(style.gap, room or -1), rng)
            if len(text) > 2:  # words with wide letters need wide spaces
                wide_gap = 1.5 * max(width / len(text) - 1.3, 0)
            label, previous = label + text, text
    drawing = Drawing.of(label[:-1], strokes)
    if STRUCK in label or len(centres) != len(label):
        return drawing
    middles = np.column_stack([centres[:-1], np.full(len(label) - 1, -0.6)])
    return Drawing(drawing.label, drawing.points, drawing.lengths, middles)


def _join_share(pair: str) -> float:
    """How often the pen stays down here, against between two small letters."""
    if pair.isdigit():
        return 1 if pair.endswith("0") else 0.4
    return pair.islower() and pair.isalpha()


def _join(start: np.ndarray, end: np.ndarray) -> Strokes:
    sagging = (start + end) / 2 + (0.08, 0.1)
    return [np.stack([start, sagging, end])] if np.abs(end - start).max() < 1.8 else []


def _word(word: Piece, rng: random.Random) -> Strokes:
    assert isinstance(word, Drawing)
    points = word.points * rng.lognormvariate(0, 0.05) + (0, rng.gauss(0, 0.08))
    return split_points(points, word.lengths)


def _character(character: Piece, glyph_of: GlyphOf, style: Style, rng: random.Random) -> Strokes:
    """One character's strokes, at their size and height on the line."""
    assert isinstance(character, str)
    if character in LIGATURES:
        first, second = (_character(c, glyph_of, style, rng) for c in LIGATURES[character])
        shift = np.concatenate(first)[:, 0].max() - np.concatenate(second)[:, 0].min() - 0.15
        return first + [stroke + (shift, 0) for stroke in second]
    if character == UNKNOWN:
        return _fitted(as_glyph("#", shapes.doodle(rng)), style, rng)
    if character in shapes.SIGNS:
        return _fitted(as_glyph(character, shapes.sign(character, rng)), style, rng)
    if character == "°":
        ring = glyph_of("o")
        return _fitted(Drawing("°", ring.points, ring.lengths), style, rng)
    strokes = _fitted(glyph_of(unaccented(character)), style, rng)
    if character in "îïí":  # the accent takes the place of the dot
        stem = max(strokes, key=lambda stroke: np.ptp(stroke[:, 1]))
        strokes = [np.maximum(stem, (-np.inf, -1.1))]
    points = np.concatenate(strokes)
    if style.continental:
        strokes += _flourish(character, points, rng)
    return strokes + shapes.accent(character, points, rng)


def _flourish(character: str, points: np.ndarray, rng: random.Random) -> Strokes:
    (left, top), (right, bottom) = points.min(0), points.max(0)
    if character == "1" and len(points) < 6 and right - left < 0.45 * (bottom - top):
        tip, reach = points[points[:, 1].argmin()], rng.uniform(0.35, 0.95) * (bottom - top)
        return [np.array([tip + (-reach * rng.uniform(0.5, 1), reach), tip])]
    if character == "I" and rng.random() < 0.5:
        return [
            np.array([[(left + right) / 2 + rng.gauss(0.05, 0.1), top - rng.uniform(0.25, 0.6)]])
        ]
    if character == "7":
        y = (top + bottom) / 2 + rng.gauss(0.05, 0.1)
        return [np.array([[left + rng.uniform(0, 0.4), y], [right + rng.uniform(0, 0.4), y - 0.1]])]
    return []


def _fitted(glyph: Drawing, style: Style, rng: random.Random) -> Strokes:
    top, bottom = style.span(glyph.label, rng)
    wide, tall = glyph.points.max(0).tolist()
    scale = (bottom - top) * rng.lognormvariate(0, style.wobble) / max(tall, 0.3)
    across = min(scale * style.width * rng.lognormvariate(0, 0.12), 2.4 / max(wide, 0.01))
    if glyph.label in FLAT:
        scale = across = rng.uniform(*FLAT[glyph.label])
    shear, tilt = rng.gauss(0, 0.07) * scale, rng.gauss(0, 0.06) * across
    points = glyph.points @ np.array([[across, tilt], [shear, scale]])
    points[:, 1] += bottom - tall * scale + rng.gauss(0, style.wobble)
    if glyph.label == "-" and rng.random() < 0.2:  # a dash, as after an amount
        points[:, 0] *= rng.uniform(1.5, 4)
    strokes = split_points(points, glyph.lengths)
    return _hasty(strokes, style.haste, rng) if style.haste and glyph.label.isalnum() else strokes


def _hasty(strokes: Strokes, haste: float, rng: random.Random) -> Strokes:
    """With rounder corners, parts out of proportion, and the pen at times left down."""
    if len(strokes) == 2 and min(map(len, strokes)) > 1 and rng.random() < 0.2 * haste:
        strokes = [np.concatenate(strokes)]
    strain = np.array([[rng.gauss(0, 0.1 * haste) for _ in range(2)] for _ in range(2)])
    phases, hurried = (rng.uniform(0, 6.3), rng.uniform(0, 6.3)), []
    for stroke in strokes:
        rounder = stroke + np.sin(2.2 * stroke + phases) @ strain
        rounder[1:-1] += 0.15 * haste * np.diff(stroke, 2, axis=0).clip(-0.6, 0.6)
        hurried.append(rounder)
    return hurried


def ringed(drawing: Drawing, rng: random.Random) -> Drawing:
    """With a ring around it, as the numbers of a list often have."""
    low, high = drawing.points.min(0), drawing.points.max(0)
    radii = np.maximum((high - low) * rng.uniform(0.62, 0.85), rng.uniform(0.9, 1.3))
    angles = np.linspace(0, rng.uniform(5.9, 7), 16) + rng.uniform(0, 6.3)
    ring = (low + high) / 2 + radii * np.column_stack([np.cos(angles), np.sin(angles)])
    return Drawing(drawing.label, np.concatenate([drawing.points, ring]), [*drawing.lengths, 16])
