"""An endless supply of labelled strips for the line network."""

import math
import random
from collections import defaultdict
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ocrmem.datasets.emnist import Letters
from ocrmem.inputs.strokes import draw
from ocrmem.language.alphabet import LETTERS, Alphabet
from ocrmem.layout.contrast import inked
from ocrmem.layout.strip import FRAME, MARGIN, make_strip
from ocrmem.training import typesetting
from ocrmem.training.damage import add_clutter, scan
from ocrmem.training.hands import Drawing, Hand

MIX = {"word": 24, "words": 2, "line": 2, "set": 55, "emnist": 14, "print": 2, "scribble": 1}
SCANNED, CLUTTERED = 0.35, 0.14


@dataclass(frozen=True)
class Sample:
    pixels: np.ndarray
    label: str
    cased: bool  # whether the label shows the case that was written
    frames: np.ndarray | None  # where each character is, if known


class Samples:
    def __init__(self, hands: list[Hand], emnist: Letters, alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        self.anyone: dict[str, list[Drawing]] = defaultdict(list)
        for hand in hands:
            for character, glyphs in hand.glyphs.items():
                self.anyone[character] += glyphs
        # Weights flatter than the counts keep a few prolific writers from setting the style.
        self.setters = [h for h in hands for _ in range(min(len(h.glyphs) // 12, 4))] or hands
        self.wordy = [h for h in hands for _ in range(math.isqrt(len(h.words)))]
        self.lines = [line for hand in hands for line in hand.lines]
        self.settable = "".join(
            c for c in alphabet.characters if c.lower() in self.anyone and c.upper() in self.anyone
        )
        self.emnist = {c: emnist.images[emnist.labels == i] for i, c in enumerate(LETTERS)}
        self.fonts = [ImageFont.load_default(size) for size in (30, 44)]
        lettered = any(map(str.isalpha, self.settable))
        have = {"word": self.wordy, "words": self.wordy, "line": self.lines, "set": lettered}
        self.mix = [kind for kind, n in MIX.items() if have.get(kind, True) for _ in range(n)]

    def make(self, rng: random.Random) -> Sample:
        while True:
            kind = rng.choice(self.mix)
            label, ink, centres = self._ink(kind, rng)
            if rng.random() < CLUTTERED:
                add_clutter(ink, centres, rng)
            width = ink.shape[1]
            if rng.random() < (0.6 if kind in ("emnist", "print") else SCANNED):
                ink = scan(ink, rng)
            left, top, wide, tall = cv2.boundingRect(inked(ink))
            if not wide:
                continue
            strip = make_strip(ink[top : top + tall, left : left + wide])
            if centres is not None:
                columns = (centres * ink.shape[1] / width - left) * strip.stretch + MARGIN
                centres = np.rint(columns / FRAME).clip(0, strip.pixels.shape[1] // FRAME - 1)
            return Sample(strip.pixels, label, kind != "emnist", centres)

    def _ink(self, kind: str, rng: random.Random) -> tuple[str, np.ndarray, np.ndarray | None]:
        if kind == "emnist":
            text = typesetting.random_text(rng, LETTERS).lower()
            ink, centres = typesetting.set_pictures(text, lambda c: self._emnist(c, rng), rng)
            if (thinning := rng.choice([1, 2, 3, 3])) > 1:
                ink = cv2.erode(ink, np.ones((thinning, thinning), np.uint8))
            return text, ink[16:-16], centres
        if kind == "print":
            text = typesetting.random_text(rng, self.alphabet.characters)
            return text, self._printed(text, rng), None
        drawing = self._drawing(kind, rng)
        return drawing.label, *_render(drawing, rng)

    def _drawing(self, kind: str, rng: random.Random) -> Drawing:
        if kind == "word":
            return rng.choice(rng.choice(self.wordy).words)
        if kind == "words":
            return typesetting.join_words(rng.choice(self.wordy), rng)
        if kind == "line":
            return rng.choice(self.lines)
        if kind == "scribble":
            return typesetting.scribble(rng)
        own = rng.choice(self.setters).glyphs
        text = typesetting.random_text(rng, self.settable)
        return typesetting.set_strokes(
            text, lambda c: rng.choice(own.get(c) or self.anyone[c]), rng
        )

    def _emnist(self, letter: str, rng: random.Random) -> np.ndarray:
        image = self.emnist[letter][rng.randrange(len(self.emnist[letter]))]
        left, top, width, height = cv2.boundingRect(image)
        return image[top : top + height, left : left + width] if width else image

    def _printed(self, text: str, rng: random.Random) -> np.ndarray:
        font = rng.choice(self.fonts)
        left, top, right, bottom = map(int, font.getbbox(text))
        image = Image.new("L", (right - left + 12, bottom - top + 12))
        bold = rng.choice([0, 0, 1])
        ImageDraw.Draw(image).text((6 - left, 6 - top), text, 255, font, stroke_width=bold)
        return np.array(image)


def _render(drawing: Drawing, rng: random.Random) -> tuple[np.ndarray, np.ndarray | None]:
    """Draw with a random pen after a random bend, slant, skew and stretch."""
    points = drawing.points
    if drawing.centres is not None:
        points = np.concatenate([points, drawing.centres])
    points = points / max(4 * float(points[:, 1].std()), float(np.ptp(points[:, 0])) / 40, 0.05)
    noise = np.random.default_rng(rng.getrandbits(32))
    waves = noise.normal(0, 1, (2, 6)) * [1.5, 1.5, 4, 4, 8, 8]
    sizes = noise.normal(0, 1, (6, 2)) * [[0.05], [0.05], [0.025], [0.025], [0.01], [0.01]]
    points = points + np.sin(points @ waves + noise.uniform(0, 6.3, 6)) @ sizes * rng.uniform(
        0, 1.2
    )
    skew = rng.gauss(0, 0.025) if rng.random() < 0.85 else rng.uniform(-0.19, 0.19)
    slant, stretch = rng.gauss(-0.02, 0.17) - skew, rng.lognormvariate(0, 0.15)
    points = points @ (np.array([[stretch, skew * stretch], [slant, 1]]) * rng.uniform(42, 62))
    pen = rng.choices([1, 2, 3, 5, 7], [3, 9, 6, 1.5, 0.4])[0]
    points += pen + 4 - points.min(0)
    count = len(drawing.points)
    ink = draw(points[:count], drawing.lengths, pen)
    ink = cv2.copyMakeBorder(ink, 0, 4, 0, 4, cv2.BORDER_CONSTANT)
    return ink, None if drawing.centres is None else points[count:, 0]
