"""Choosing the form of each folded letter: its case and its accent.

`c`, `o` and `s` show their case only by size, so the word votes. An accent is left to the ink.
"""

import math
import re

import numpy as np

from ocrmem.language.alphabet import Alphabet

MIXED_CASE = 0.004  # the odds of a word such as `McKay` or `iPhone`, for each letter out of style
# The network met more accents than most writing has, and the rare ones as often as the common.
COMMON_ACCENTS, ACCENT_ODDS, RARE_ACCENT_ODDS = "éèàçêäöüñß", 0.5, 0.1
EXPECTED = 2.0  # log odds for a capital that starts a sentence, is `I`, or follows capitals
_SENTENCE_END = re.compile(r"\w\w[.!?][\"')]? [\"'(]?$")
_LETTER_RUN = re.compile(r"[^\W\d_]+(?:'[^\W\d_]{1,2}\b)?")


class Caser:
    def __init__(self, alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        characters = alphabet.characters
        weights = [_accent_odds(c) if c in alphabet.accented else 1 for c in characters]
        # For each case and symbol, how much each of the network's classes counts towards it.
        self.forms = np.zeros((2, len(alphabet.symbols) + 1, alphabet.classes))
        capital = [int(character.isupper()) for character in characters]
        self.forms[capital, alphabet.folded_class[:-2], range(len(characters))] = weights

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
            if run[0] == "i" or _SENTENCE_END.search(f"{before} {text[: run.start()]}"[-8:]):
                first += EXPECTED
            mostly_lower = [first, *(odd - cost for odd in rest)]
            mostly_upper = [odd + cost for odd in odds]
            lower_score = sum(max(odd, 0) for odd in mostly_lower)
            upper_score = sum(max(odd, -cost) for odd in (first, *rest)) - 0.5
            upper_score += EXPECTED * (len(previous) > 1 and previous.isupper())
            chosen = mostly_upper if upper_score > lower_score else mostly_lower
            previous = "".join(forms[i][odd > 0] for i, odd in enumerate(chosen, run.start()))
            return previous

        return _LETTER_RUN.sub(choose, text)


def _accent_odds(character: str) -> float:
    return ACCENT_ODDS if character.lower() in COMMON_ACCENTS else RARE_ACCENT_ODDS


def styled_like(text: str, model: str) -> str:
    if model.isupper() and len(model) > 1:
        return text.upper()
    return text.capitalize() if model[:1].isupper() else text
