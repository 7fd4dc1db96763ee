"""Dressing a row's guesses as words, with case, boxes, confidence and alternatives."""

from itertools import pairwise

import numpy as np

from ocrmem.language.alphabet import UNKNOWN
from ocrmem.reading.components import Components
from ocrmem.reading.guesses import Guess
from ocrmem.reading.results import Alternative, Box, Glyph, Word, enclosing
from ocrmem.reading.sight import SeenRow
from ocrmem.reading.steering import Steering
from ocrmem.recognition.casing import styled_like
from ocrmem.recognition.confidence import Evidence, confidence
from ocrmem.recognition.frames import Frames

LONGEST_ENTRY = 8  # words in one entry of a closed list that are given its spelling
UNSURE = 0.3  # the most confidence that is left beside ink which could not be read
EITHER_WAY = 0.9  # writing that is less surely the right way up is unsure


class Wording:
    def __init__(self, components: Components, steering: Steering) -> None:
        self.steering, self.caser = steering, steering.caser
        self.prior = components.line_context.chain.steady
        self.weights = components.folder.settings["line"]["confidence"]

    def words(
        self, guesses: list[Guess], row: SeenRow, boxes: list[Box], before: str
    ) -> list[Word]:
        """`boxes` has one for each character of each guess. The text `before` hints at case."""
        cased, chances = self.steering.within_charset(row.frames)
        peaks = [peak for guess in guesses for peak in guess.peaks]
        spaced = [peak for guess in guesses for peak in (*guess.peaks, 0)][:-1]
        text = self.caser.written(" ".join(guess.text for guess in guesses), cased[spaced], before)
        if self.steering.pattern:
            text = self.steering.pattern.cased(text)
        alone = iter(self._memoryless(text.replace(" ", ""), chances[peaks], cased[peaks]))
        words, places = [], iter(boxes)
        for guess, written, known in zip(
            guesses, text.split(" "), evidence(guesses, row.frames), strict=True
        ):
            glyphs = [
                Glyph(char, round(min(chance, 1), 4), next(places), next(alone))
                for char, chance in zip(written, guess.chances, strict=True)
            ]
            sureness = confidence(known, self.weights) * self._undoubted(guess, row)
            words.append(_word(guess, written, glyphs, sureness))
        if self.steering.spellings:
            _respell(words, self.steering)
        return words

    def _memoryless(self, text: str, chances: np.ndarray, cased: np.ndarray) -> list[str | None]:
        """`bayes` with memory 0, or None where it saw no glyph."""
        alphabet = self.steering.alphabet
        best = "".join(
            alphabet.symbols[s] for s in (chances[:, :-2] * self.prior).argmax(1).tolist()
        )
        seen = (chances.argmax(1) < chances.shape[1] - 2).tolist()
        forms = text if best == text.lower() else self.caser.alone(best, cased)
        return [
            (char if char in alphabet.forms[symbol] else form) if glyph else None
            for char, symbol, form, glyph in zip(text, best, forms, seen, strict=True)
        ]

    def _undoubted(self, guess: Guess, row: SeenRow) -> float:
        """What is left of the confidence after doubts that the decoder knows nothing of."""
        spans = zip(row.lines, pairwise(row.starts), strict=True)
        line = next(line for line, (_, stop) in spans if guess.peaks[0] < stop)
        around = slice(max(guess.peaks[0] - 4, 0), guess.peaks[-1] + 2)
        not_struck = 1 - float(row.frames.cased[around, self.steering.alphabet.skipped].max())
        share = guess.heeded * not_struck * line.upright
        return min(share, UNSURE) if UNKNOWN in guess.text or line.upright < EITHER_WAY else share


def evidence(guesses: list[Guess], frames: Frames) -> list[Evidence]:
    peaks = [peak for guess in guesses for peak in guess.peaks]
    clarity = float(np.log(frames.chances.max(1)).sum()) / len(peaks)
    return [
        Evidence(guess.share + guess.unmarked, guess.fit, len(guess.text), min(clarity, 0))
        for guess in guesses
    ]


def _word(guess: Guess, text: str, glyphs: list[Glyph], sureness: float) -> Word:
    # Alternatives share what the word leaves, and none overtakes it.
    scale = min((1 - sureness) / max(1 - guess.share, 1e-9), sureness / max(guess.share, 1e-4))
    others = [Alternative(styled_like(t, text), round(p * scale, 4)) for t, p in guess.rivals]
    return Word(text, round(sureness, 4), enclosing([g.box for g in glyphs]), others, glyphs)


def _respell(words: list[Word], steering: Steering) -> None:
    """Give words from a closed list as the list spells them, accents and case included."""
    spellings, fold, first = steering.spellings, steering.alphabet.fold, 0
    while first < len(words):
        for stop in range(min(len(words), first + LONGEST_ENTRY), first, -1):
            written = " ".join(word.text for word in words[first:stop])
            if listed := spellings.get(fold(written)):
                _rewrite(words[first:stop], written if written in listed else listed[0])
                break
        first = stop
    for other in (other for word in words for other in word.alternatives):
        other.text = spellings.get(fold(other.text), [other.text])[0]


def _rewrite(words: list[Word], entry: str) -> None:
    for word, text in zip(words, entry.split(" ", len(words) - 1), strict=False):
        word.text = text
        if len(text) == len(word.glyphs):
            for glyph, char in zip(word.glyphs, text, strict=True):
                glyph.char = char
