"""Lines written with the strokes of real writers."""

import random
from collections import defaultdict
from itertools import accumulate

import cv2
import numpy as np

from ocrmem.inputs.strokes import split_points
from ocrmem.language.alphabet import UNKNOWN, unaccented
from ocrmem.training.material import shapes
from ocrmem.training.material.hands import Drawing, Hand
from ocrmem.training.material.labels import STRUCK, freshness
from ocrmem.training.material.school_forms import FORMS, school_form
from ocrmem.training.material.strings import CODE, Strings, fill, sentence
from ocrmem.training.material.typesetting import LIGATURES, GlyphOf, Piece, Style, ringed, set_line
from ocrmem.training.material.writing import LINE_HEIGHT, Writing, measure

WORD = "\0"  # holds the place of a real word in a made-up sentence
FINENESS = 2  # strokes are drawn this many times too large, and shrunk


class Pens:
    """Each method gives a new line, or None if this try came to nothing."""

    def __init__(self, hands: list[Hand], strings: Strings) -> None:
        self.strings = strings
        self.anyone: dict[str, list[Drawing]] = defaultdict(list)
        for hand in hands:
            for character, glyphs in hand.glyphs.items():
                self.anyone[character] += glyphs
        self.drawable = {*self.anyone, *shapes.SIGNS, " ", UNKNOWN, STRUCK}
        self.setters = [
            h for h in hands for _ in range(min(len(h.glyphs) // 12 + 1, 4)) if h.glyphs
        ]
        # Weights flatter than the counts keep a few prolific writers from setting the style.
        self.words = [(hand, word) for hand in hands for word in hand.words]
        fresh = freshness([word.label for _, word in self.words])
        shares = (len(hand.words) ** -0.35 for hand, _ in self.words)
        self.word_weights = list(accumulate(a * b for a, b in zip(fresh, shares, strict=True)))
        self.lines = [line for hand in hands for line in hand.lines]
        self.line_weights = list(accumulate(freshness([line.label for line in self.lines])))

    def real_line(self, rng: random.Random) -> Writing | None:
        return render(rng.choices(self.lines, cum_weights=self.line_weights)[0], rng)

    def real_words(self, rng: random.Random) -> Writing | None:
        """A sentence of one writer's words."""
        hand, first = rng.choices(self.words, cum_weights=self.word_weights)[0]
        text = sentence(lambda: WORD, rng.choice([1, 1, 1, 2, 3, 4, 5, 6]), rng)
        if rng.random() < 0.1:
            text = fill(rng.choice(CODE.split()), lambda: WORD, rng)
        words = iter([first, *rng.choices(hand.words, k=text.count(WORD))])
        pieces = [next(words) if character == WORD else character for character in text]
        if rng.random() < 0.02 and self.drawable.issuperset("0123456789"):
            number = list(str(rng.randint(1, 12)))
            marker = set_line(number, self._glyphs_of(hand, rng), Style.pick(rng, spaced=0), rng)
            pieces[:0] = ringed(marker, rng), " "
        return self._set(pieces, hand, Style.pick(rng, spaced=0), rng)

    def glyphs(self, rng: random.Random) -> Writing | None:
        """Made-up text, set from one writer's glyphs as far as they go."""
        text = self.strings.line(rng)
        boxed = len(text) < 16 and (text.upper() == text or text.isalpha())
        style = Style.pick(rng, spaced=0.35 if boxed else 0.08)
        return self._set(list(text), rng.choice(self.setters), style, rng)

    def _set(
        self, pieces: list[Piece], hand: Hand, style: Style, rng: random.Random
    ) -> Writing | None:
        if not all(self._can_draw(piece) for piece in pieces if isinstance(piece, str)):
            return None
        return render(set_line(pieces, self._glyphs_of(hand, rng), style, rng), rng)

    def _glyphs_of(self, hand: Hand, rng: random.Random) -> GlyphOf:
        chosen: dict[str, Drawing] = {}
        schooled = rng.choice([0, 0, 0.25, 0.4, 0.7])  # the share of `FORMS` that this hand uses
        habits: dict[str, float] = defaultdict(rng.random)

        def glyph_of(character: str) -> Drawing:
            if character in FORMS and habits[character] < schooled:
                return school_form(character, habits[character] / schooled, rng)
            if character in hand.glyphs:
                return rng.choice(hand.glyphs[character])
            if character not in chosen or rng.random() < 0.3:  # a writer keeps to one form
                chosen[character] = rng.choice(self.anyone[character])
            return chosen[character]

        return glyph_of

    def _can_draw(self, character: str) -> bool:
        parts = "o" if character == "°" else LIGATURES.get(character) or unaccented(character)
        return character in shapes.SIGNS or self.drawable.issuperset(parts)


def render(drawing: Drawing, rng: random.Random) -> Writing | None:
    """Draw with a random pen, after a random bend, slant and stretch."""
    count, points = len(drawing.points), drawing.points.astype(float)
    if drawing.centres is not None:
        points = np.concatenate([points, drawing.centres])
    ys = points[:, 1]
    ys += rng.uniform(-0.3, 0.5) * np.minimum(ys + 1, 0) + rng.uniform(-0.3, 0.5) * np.maximum(
        ys, 0
    )
    noise = np.random.default_rng(rng.getrandbits(32))
    waves = noise.normal(0, 1, (2, 8)) * [0.15, 0.15, 0.6, 0.6, 1.6, 1.6, 3.2, 3.2]
    sizes = noise.normal(0, 1, (8, 2)) * np.repeat([0.2, 0.11, 0.06, 0.03], 2)[:, None]
    points += np.sin(points @ waves + noise.uniform(0, 6.3, 8)) @ sizes * rng.uniform(0, 1.1)
    lean = -0.45 if drawing.centres is not None and rng.random() < 0.15 else -0.04
    slant, stretch = rng.gauss(lean, 0.2), rng.lognormvariate(-0.03, 0.17)
    scale = FINENESS * LINE_HEIGHT / max(4 * float(drawing.points[:, 1].std()), 1.3)
    points = points @ (np.array([[stretch, 0], [slant, 1]]) * scale)
    pen = int(np.clip(FINENESS * LINE_HEIGHT * rng.lognormvariate(-2.95, 0.42), 1, 11))
    points += pen + 4 - points[:count].min(0)
    columns, rows = ((points[:count].max(0) + pen + 6) // FINENESS).astype(int).tolist()
    if columns * rows > 10**6:
        return None
    ink = np.zeros((FINENESS * rows, FINENESS * columns), np.uint8)
    strokes = split_points(points[:count], drawing.lengths)
    if rng.random() < 0.25 and "." in drawing.label:  # the pen barely touches for a dot
        dots = [np.ptp(stroke, axis=0).max() < 7 for stroke in strokes]
        draw_strokes(ink, [s[:1] for s, dot in zip(strokes, dots, strict=True) if dot], 1)
        strokes = [s for s, dot in zip(strokes, dots, strict=True) if not dot]
    if rng.random() < (0.6 if STRUCK in drawing.label else 0.15):  # some strokes in another pen
        other = int(np.clip(pen * rng.uniform(0.5, 1.5), 1, pen + 3))
        for stroke in strokes:
            draw_strokes(ink, [stroke], rng.choice([pen, other]))
    else:
        draw_strokes(ink, strokes, pen)
    if rng.random() < 0.15:  # a broad nib
        ink = cv2.dilate(
            ink, rng.choice([np.eye(3, dtype=np.uint8)[::-1], np.ones((1, 3), np.uint8)])
        )
    ink = cv2.resize(ink, (columns, rows), interpolation=cv2.INTER_AREA)
    line = measure(ink, len(drawing.label) + 3 * drawing.label.count(STRUCK))
    centres = None if drawing.centres is None else points[count:] / FINENESS
    return Writing(drawing.label, ink, line, centres) if line else None


def draw_strokes(ink: np.ndarray, strokes: list[np.ndarray], pen: int) -> None:
    paths = [(stroke * 4).astype(np.int32) for stroke in strokes]
    dots = [path[[0, 0]] for path in paths if len(path) == 1]
    cv2.polylines(ink, paths, False, 255, pen, cv2.LINE_8, 2)
    cv2.polylines(ink, dots, False, 255, pen + 1, cv2.LINE_8, 2)
