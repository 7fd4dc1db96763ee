"""Choosing the form of each folded letter: its case and its accent.

`c`, `o` and `s` show their case only by size, so the word votes. An accent is left to the ink.
The lexicon knows which words take a capital. That helps to settle the case of a word, and the case
that the ink shows helps to choose between `Mary` and `many`.
"""

import math
import re
from collections.abc import Callable

import numpy as np

from ocrmem.language.alphabet import Alphabet
from ocrmem.recognition.confidence import sigmoid

MIXED_CASE = 0.004  # the odds of a word such as `McKay` or `iPhone`, for each letter out of style
# The network met more accents than most writing has, and the rare ones as often as the common.
COMMON_ACCENTS, ACCENT_ODDS, RARE_ACCENT_ODDS = "éèàçêäöüñß", 0.5, 0.1
EXPECTED = 2.0  # log odds for a capital that starts a sentence, is `I`, or follows capitals
# The chance of a capital on any word: after a sentence, with no word before it, and elsewhere.
AFTER_SENTENCE, OPENING, STRAY = 0.9, 0.35, 0.03
TRAINED = 0.25  # about the share of the network's training words that had one
TRUST = 0.75  # in the lexicon's and the network's log odds of a capital, beside each other
_SENTENCE_END = re.compile(r"\w\w[.!?][\"')]? [\"'(]?$")
_LETTER_RUN = re.compile(r"[^\W\d_]+(?:'[^\W\d_]{1,2}\b)?")


class Caser:
    """`listed` gives the log odds that a word has a capital within a sentence, or 0 if unknown."""

    def __init__(self, alphabet: Alphabet, listed: Callable[[str], int]) -> None:
        self.alphabet, self.listed = alphabet, listed
        characters = alphabet.characters
        weights = [_accent_odds(c) if c in alphabet.accented else 1 for c in characters]
        # For each case and symbol, how much each of the network's classes counts towards it.
        self.forms = np.zeros((2, len(alphabet.symbols) + 1, alphabet.classes))
        capital = [int(character.isupper()) for character in characters]
        self.forms[capital, alphabet.folded_class[:-2], range(len(characters))] = weights
        self.letter_cases = self.forms[:, : alphabet.letters].sum(1)

    def choices(self, text: str, frames: np.ndarray) -> tuple[list[str], list[float]]:
        """For each symbol: its likeliest small and capital forms, and the capital's log odds."""
        chances = self.forms[:, self.alphabet.states(text)] * (frames + 1e-100)
        small, capital = (chances.sum(2) + 1e-200).tolist()
        forms = [
            self.alphabet.characters[a] + self.alphabet.characters[b]
            for a, b in chances.argmax(2).T.tolist()
        ]
        return forms, [math.log(b / a) for a, b in zip(small, capital, strict=True)]

    def alone(self, text: str, frames: np.ndarray) -> list[str]:
        """Each symbol as its own frame shows it."""
        return [forms[odds > 0] for forms, odds in zip(*self.choices(text, frames), strict=True)]

    def written(self, text: str, frames: np.ndarray, before: str = "") -> str:
        """`frames[i]` holds the cased probabilities at character i of the folded `text`."""
        forms, all_odds = self.choices(text, frames)
        cost, previous = -math.log(MIXED_CASE), ""

        def choose(run: re.Match[str]) -> str:
            nonlocal previous
            first, *rest = odds = all_odds[run.start() : run.end()]
            word, earlier = run[0].split("'")[0], f"{before} {text[: run.start()]}"[-8:]
            liking = 0.0  # for a capital before small letters, and so not for all capitals
            if word == "i" or _SENTENCE_END.search(earlier):
                first += EXPECTED
            elif len(word) > 1 and self.listed(word):
                liking = TRUST * (_logit(self._capital_chance(word, earlier)) - _logit(TRAINED))
            mostly_lower = [first + liking, *(odd - cost for odd in rest)]
            mostly_upper = [odd + cost for odd in odds]
            lower_score = sum(max(odd, 0) for odd in mostly_lower) - max(liking, 0)
            upper_score = sum(max(odd, -cost) for odd in (first, *rest)) - 0.5
            upper_score += EXPECTED * (len(previous) > 1 and previous.isupper())
            chosen = mostly_upper if upper_score > lower_score else mostly_lower
            previous = "".join(forms[i][odd > 0] for i, odd in enumerate(chosen, run.start()))
            return previous

        return _LETTER_RUN.sub(choose, text)

    def fits(self, texts: list[str], frames: np.ndarray, before: str) -> list[float]:
        """How well each rival reading suits the case at `frames`, the peaks of a word's letters."""
        small, capital = self.letter_cases @ frames.T + 1e-9
        odds = TRUST * np.log(capital / small)
        first, rest = sigmoid(odds[0]), sigmoid(odds[1:].sum())

        def fit(text: str) -> float:
            word = _LETTER_RUN.search(text)
            if not word or len(word[0]) == 1:  # a lone letter is as often a symbol or an initial
                return 1.0
            chance = self._capital_chance(word[0].split("'")[0], f"{before} "[-8:])
            as_small = (1 - first) * (1 - chance) / (1 - TRAINED)
            return as_small + first * (rest + (1 - rest) * chance / TRAINED)

        return [fit(text) for text in texts]

    def _capital_chance(self, word: str, earlier: str) -> float:
        if _SENTENCE_END.search(earlier):
            anyway = AFTER_SENTENCE
        else:
            anyway = STRAY if any(map(str.isalpha, earlier)) else OPENING
        return anyway + (1 - anyway) * sigmoid(self.listed(word))


def _logit(chance: float) -> float:
    return math.log(chance / (1 - chance))


def _accent_odds(character: str) -> float:
    return ACCENT_ODDS if character.lower() in COMMON_ACCENTS else RARE_ACCENT_ODDS


def styled_like(text: str, model: str) -> str:
    if model.isupper() and len(model) > 1:
        return text.upper()
    return text.capitalize() if model[:1].isupper() else text
