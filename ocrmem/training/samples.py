"""An endless supply of labelled strips for the line network."""

import math
import random
from collections import defaultdict
from dataclasses import dataclass, replace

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
from ocrmem.training.strings import LENGTHS, Strings

MIX = {
    "word": 17,
    "words": 2,
    "line": 2,
    "set": 46,
    "joined": 8,
    "field": 12,
    "emnist": 11,
    "print": 1,
    "scribble": 1,
}
SCANNED = {"field": 0.9, "emnist": 0.6, "print": 0.6}
USUALLY_SCANNED, CLUTTERED = 0.22, 0.12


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
        self.joiners = [hand for hand in hands for _ in range(math.isqrt(len(hand.joined) // 10))]
        marks = [mark for mark in typesetting.FOREIGN_MARKS if mark in self.anyone]
        known = [c for c in alphabet.characters if {c.lower(), c.upper()} <= self.anyone.keys()]
        self.drawn, self.printed = Strings("".join(known * 3 + marks)), Strings(alphabet.characters)
        self.emnist = {c: emnist.images[emnist.labels == i] for i, c in enumerate(LETTERS)}
        self.fonts = [ImageFont.load_default(size) for size in (30, 44)]
        have = {"word": self.wordy, "words": self.wordy, "line": self.lines}
        have |= dict.fromkeys(("set", "field"), self.drawn.letters)  # type: ignore[arg-type]
        have["joined"] = self.joiners if self.drawn.letters else []
        self.mix = [kind for kind, n in MIX.items() if have.get(kind, True) for _ in range(n)]

    def make(self, rng: random.Random) -> Sample:
        while True:
            kind = rng.choice(self.mix)
            label, ink, centres = self._ink(kind, rng)
            if rng.random() < CLUTTERED:
                add_clutter(ink, centres, rng)
            width = ink.shape[1]
            if rng.random() < SCANNED.get(kind, USUALLY_SCANNED):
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
            text = Strings(LETTERS).line(rng).lower()
            ink, centres = typesetting.set_pictures(text, lambda c: self._emnist(c, rng), rng)
            if (thinning := rng.choice([1, 2, 3, 3])) > 1:
                ink = cv2.erode(ink, np.ones((thinning, thinning), np.uint8))
            return text, ink[16:-16], centres
        if kind == "print":
            text = self.printed.line(rng)
            return text, self._printed(text, rng), None
        drawing = self._drawing(kind, rng)
        ink, places = _render(drawing, rng)
        if kind == "field" and rng.random() < 0.3:
            caption = self.printed.plain(rng.randint(3, 6), rng).upper() + rng.choice(
                ["", ":", " :"]
            )
            return (
                f"{caption} {drawing.label}",
                _captioned(ink, self._printed(caption, rng), rng),
                None,
            )
        return drawing.label, ink, places

    def _drawing(self, kind: str, rng: random.Random) -> Drawing:
        if kind == "word":
            return rng.choice(rng.choice(self.wordy).words)
        if kind == "words":
            return typesetting.join_words(rng.choice(self.wordy), rng)
        if kind == "line":
            return rng.choice(self.lines)
        if kind == "scribble":
            return typesetting.scribble(rng)
        hand = rng.choice(self.joiners if kind == "joined" else self.setters)
        style, text, pieces = typesetting.Style.pick(rng), list(self.drawn.line(rng)), {}
        if kind == "field":  # capitals, one to a box
            text = list(self.drawn.plain(rng.choice(LENGTHS[2:]), rng).upper())
            style = replace(style, gap=rng.uniform(0.25, 1.7))
        elif kind == "joined":
            pieces = {piece.label: piece for piece in rng.choices(hand.joined, k=rng.randint(1, 2))}
            text = [*pieces, *self.drawn.plain(rng.randint(1, 5), rng)]
            rng.shuffle(text)
            style = replace(style, gap=rng.uniform(-0.06, 0.35))

        def glyph_of(piece: str) -> Drawing:
            return pieces.get(piece) or rng.choice(hand.glyphs.get(piece) or self.anyone[piece])

        return typesetting.set_strokes(text, glyph_of, style, rng)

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


def _captioned(ink: np.ndarray, caption: np.ndarray, rng: random.Random) -> np.ndarray:
    height = max(int(len(ink) * rng.uniform(0.45, 0.85)), 2)
    size = max(caption.shape[1] * height // len(caption), 1), height
    above = rng.randint((len(ink) - height) // 3, len(ink) - height)
    border = (above, len(ink) - height - above), (0, int(len(ink) * rng.uniform(0.2, 1.2)))
    return np.hstack([np.pad(cv2.resize(caption, size, interpolation=cv2.INTER_AREA), border), ink])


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
    pen = rng.choices([1, 2, 3, 5, 7], [2, 11, 6, 1.2, 0.3])[0]
    points += pen + 4 - points.min(0)
    count = len(drawing.points)
    ink = draw(points[:count], drawing.lengths, pen)
    ink = cv2.copyMakeBorder(ink, 0, 4, 0, 4, cv2.BORDER_CONSTANT)
    return ink, None if drawing.centres is None else points[count:, 0]
