"""Setting strings from single glyphs."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ocrmem.training.hands import Drawing, Hand

SCRIBBLE = "\ufffd"
TALL, HANGING, OVERHANGING = "bdfhklt", "gpqy", set("TFPfjtry")
ACCENTED = 0.05
FOREIGN_MARKS = "$#%&()+="  # common, and outside the alphabet: they must not be read as digits


@dataclass(frozen=True)
class Style:
    """The proportions of one line, in units of the height of `x`. The baseline is y = 0."""

    ascent: float
    descent: float
    width: float
    gap: float
    space: float
    wobble: float

    @staticmethod
    def pick(rng: random.Random) -> "Style":
        gap = rng.uniform(*rng.choice([(-0.06, 0.25), (0.1, 0.4), (0.15, 0.6), (0.3, 1.9)]))
        space = max(gap, 0.1) * rng.uniform(1.5, 2.6) + rng.uniform(0.45, 1.5)
        ascent, descent = rng.uniform(1.35, 2.3), rng.uniform(0.4, 1.2)
        return Style(ascent, descent, rng.uniform(0.8, 1.25), gap, space, rng.uniform(0.03, 0.13))

    def span(self, character: str, rng: random.Random) -> tuple[float, float]:
        """The top and bottom of a character."""
        high, low = -self.ascent, self.descent
        fixed = {
            ".": (-0.1, 0.0),
            ",": (-0.2, 0.4),
            "'": (high, high + 0.5),
            "-": (-0.75, -0.6),
            ":": (-1.0, -0.1),
            "i": (rng.uniform(-1.9, -1.3), 0.0),
            "j": (-1.5, low),
            "f": (high, rng.choice([0.0, 0.0, low * 0.7])),
            "@": (-1.5, 0.1),
            "+": (-1.2, -0.2),
            "=": (-0.95, -0.45),
        }
        if character in fixed:
            return fixed[character]
        if character in "/()$":
            return high - rng.uniform(0, 0.4), rng.uniform(0, 0.5)
        if character in HANGING:
            lift = rng.choice([0, 0, 0, rng.uniform(0, low)])
            return -1.0 - lift, low - lift
        return (-1.0, 0.0) if character.islower() and character not in TALL else (high, 0.0)

    def advance(self, character: str, rng: random.Random) -> float:
        usual = self.space if character == " " else self.gap
        return usual + rng.gauss(0, 0.06 + 0.17 * abs(usual))


def set_strokes(
    text: Sequence[str], glyph_of: Callable[[str], Drawing], style: Style, rng: random.Random
) -> Drawing:
    """Each element of `text` is a character, or a few letters that `glyph_of` has joined."""
    joining = rng.choice([0, 0, 0, 0, 0.3, 0.8]) if style.gap < 0.5 else 0
    parts: list[np.ndarray] = []
    lengths, centres, x, previous = [], [], 0.0, " "
    for piece in text:
        if piece == " ":
            step = style.advance(" ", rng) - style.gap
            centres.append(x + (step - style.gap) / 2)
            x, previous = x + step, " "
            continue
        glyph = glyph_of(piece)
        points, width = _fitted(glyph, style, rng)
        points[:, 0] += x
        if previous.islower() and piece.islower() and rng.random() < joining:
            ends = parts[-1][-1], points[0]
            if np.abs(ends[1] - ends[0]).max() < 1.2:
                parts.append(np.stack([ends[0], (ends[0] + ends[1]) / 2 + (0.08, 0.1), ends[1]]))
                lengths.append(3)
        if piece in ("E", "e") and rng.random() < ACCENTED:
            middle = np.array([x + width / 2, points[:, 1].min() - rng.uniform(0.25, 0.5)])
            parts.append(middle + np.outer([-1, 1], [rng.uniform(0.1, 0.3), rng.gauss(-0.1, 0.1)]))
            lengths.append(2)
        parts.append(points)
        lengths += glyph.lengths
        centres += [x + width * (i + 0.5) / len(piece) for i in range(len(piece))]
        overhang = 0.25 * width * rng.random() if piece in OVERHANGING else 0
        x, previous = x + width - overhang + style.advance(piece, rng), piece
    middles = np.stack([centres, np.full(len(centres), -0.6)], 1)
    return Drawing("".join(text), np.concatenate(parts), lengths, middles)


def _fitted(glyph: Drawing, style: Style, rng: random.Random) -> tuple[np.ndarray, float]:
    tops, bottoms = zip(*(style.span(character, rng) for character in glyph.label), strict=True)
    (wide, tall), bottom = glyph.points.max(0).tolist(), max(bottoms)
    scale = (bottom - min(tops)) * rng.lognormvariate(0, style.wobble) / max(tall, 0.3)
    widest = 2.3 * len(glyph.label) / max(wide, 0.01)
    across = min(scale * style.width * rng.lognormvariate(0, 0.12), widest)
    if glyph.label in ".-":
        scale = across = rng.uniform(0.03, 0.2) if glyph.label == "." else rng.uniform(0.5, 1.1)
    shear, tilt = rng.gauss(0, 0.07) * scale, rng.gauss(0, 0.06) * across / len(glyph.label)
    points = glyph.points @ np.array([[across, tilt], [shear, scale]], np.float32)
    points[:, 1] += bottom - tall * scale + rng.gauss(0, style.wobble)
    points[:, 0] -= points[:, 0].min()
    return points, float(points[:, 0].max())


def join_words(hand: Hand, rng: random.Random) -> Drawing:
    """Two real words of one writer, a believable space apart."""
    first, second = rng.choices(hand.words, k=2)
    points = []
    for word in (first, second):
        centred = word.points - np.array([0, word.points[:, 1].mean()], np.float32)
        points.append(centred / max(4 * float(centred[:, 1].std()), 0.3))
    width = float(points[0][:, 0].max())
    points[1][:, 0] += width + width / len(first.label) * rng.uniform(0.8, 1.6) + 0.1
    label = f"{first.label} {second.label}"
    return Drawing(label, np.concatenate(points), first.lengths + second.lengths)


def scribble(rng: random.Random) -> Drawing:
    """Loops, zigzags and outlines, so that the network can recognise ink that is not writing."""
    paths = []
    for _ in range(rng.choice([1, 1, 2, 3, 5])):
        t = np.linspace(0, 1, rng.choice([9, 14, 25, 70, 70]))[:, None]
        path = t * [rng.uniform(-3, 6), rng.gauss(0, 0.5)] + [rng.gauss(0, 0.6), rng.gauss(0, 0.3)]
        for _ in range(rng.randint(1, 3)):
            turns = [rng.uniform(12, 70)] * 2 if rng.random() < 0.5 else rng.sample(range(8, 70), 2)
            path = path + rng.uniform(0.3, 1) * np.sin(t * turns + [0, rng.uniform(0, 6.3)])
        paths.append(path.astype(np.float32))
    return Drawing(SCRIBBLE, np.concatenate(paths), [len(path) for path in paths])


def set_pictures(
    text: str, picture_of: Callable[[str], np.ndarray], rng: random.Random
) -> tuple[np.ndarray, np.ndarray]:
    """An ink map from cropped glyph pictures of one height, and the middle of each character."""
    style, unit = Style.pick(rng), 22
    canvas = np.zeros((4 * unit, 8 * unit * len(text)), np.uint8)
    x, centres = 0, []
    for character in text:
        width = 0
        if character != " ":
            picture = picture_of(character)
            scale = 1.6 * unit * rng.lognormvariate(0, style.wobble) / len(picture)
            scale = min(scale, 2.4 * unit / max(picture.shape))
            picture = cv2.resize(picture, None, fx=scale * style.width, fy=scale)
            (height, width), y = picture.shape, rng.randint(-2, 2) + 2 * unit - len(picture) // 2
            place = canvas[y : y + height, x : x + width]
            np.maximum(place, picture, out=place)
        step = max(int(style.advance(character, rng) * unit), -2 if width else 0)
        centres.append(x + (width or step) / 2)
        x = max(x + width + step, 0)
    return canvas[:, : x + 4], np.array(centres)
