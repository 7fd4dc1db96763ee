"""The word model: a mixture over whole words, so that names and codes keep a fair chance.

A plain n-gram model charges a strange word for every letter, and so rewrites it. A mixture charges
once, for leaving the lexicon.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ocrmem.language.alphabet import Alphabet
from ocrmem.language.chain import count_grams
from ocrmem.language.counts import Counts
from ocrmem.language.trie import Trie, build_trie

SPELLING_ORDER = 4
ENDING = 0.2  # the chance that a random string stops after each character
FAVOURED_SHARE = 0.5
COMMON_MARKS = {".": 0.08, ",": 0.06, "'": 0.03, "-": 0.04, "/": 0.04, ":": 0.03}
RARE_MARK = 0.01


class Mixture(NamedTuple):
    """The share of each kind of word, and the power that flattens the lexicon's frequencies.

    The line network's probabilities already hold its own idea of how likely each character is.
    The boosts undo that: a text gains one for each letter, digit, mark and word in it.
    """

    lexicon: float
    spelling: float
    letters: float
    numbers: float = 0
    codes: float = 0
    flattening: float = 1
    letter_boost: float = 1
    digit_boost: float = 1
    mark_boost: float = 1
    word_boost: float = 1
    number_run: float = 1  # how much likelier a number is right after another, as in a date


class Lexicon(NamedTuple):
    """A trie in which the weight of node n's subtree is `below[n + sizes[n]] - below[n]`."""

    symbols: np.ndarray
    sizes: np.ndarray
    below: np.ndarray

    @staticmethod
    def of(trie: Trie, power: float) -> "Lexicon":
        below = np.zeros(len(trie.weights) + 1)
        np.cumsum(trie.weights**power, dtype=np.float64, out=below[1:])
        return Lexicon(trie.symbols, trie.sizes, below)


class WordModel(NamedTuple):
    """Arrays for the search. A word ends at a mark or a space, which is the last symbol."""

    lexicon: Lexicon
    favoured: Lexicon
    spelling: np.ndarray  # [last three letters, next letter or end]
    uniform: np.ndarray  # [letters or numbers or codes, next symbol]
    shares: np.ndarray  # lexicon, favoured, spelling, letters, numbers, codes
    marks: np.ndarray  # [symbol]: the chance of this ending, or 0 for a letter or digit
    boosts: np.ndarray  # [symbol]
    number_run: float


@dataclass(frozen=True)
class Language:
    """All that is fitted on a corpus."""

    bigrams: np.ndarray
    spelling: np.ndarray
    trie: Trie

    @staticmethod
    def fit(counts: Counts, alphabet: Alphabet) -> "Language":
        bigrams = count_grams(counts, alphabet, alphabet.letters, 2)
        return Language(
            bigrams, _fit_spelling(counts, alphabet), build_trie(counts, alphabet.symbols)
        )

    def arrays(self) -> dict[str, np.ndarray]:
        spelling = self.spelling.astype(np.float16)
        return {"bigrams": self.bigrams, "spelling": spelling, **self.trie._asdict()}

    @staticmethod
    def from_arrays(arrays: dict[str, np.ndarray]) -> "Language":
        trie = Trie(*(arrays[name] for name in Trie._fields))
        return Language(arrays["bigrams"], arrays["spelling"].astype(np.float32), trie)

    def word_model(self, alphabet: Alphabet, mixture: Mixture) -> WordModel:
        letters, inner, size = alphabet.letters, alphabet.word_symbols, len(alphabet.symbols) + 1
        uniform = np.zeros((3, size))
        for row, (first, stop) in enumerate([(0, letters), (letters, inner)]):
            uniform[row, first:stop] = (1 - ENDING) / max(stop - first, 1)
        uniform[2] = uniform[:2].mean(0)
        uniform[:, inner:] = ENDING
        marks = [COMMON_MARKS.get(mark, RARE_MARK) for mark in alphabet.symbols[inner:]]
        return WordModel(
            Lexicon.of(self.trie, mixture.flattening),
            Lexicon.of(build_trie({}, ""), 1),
            self.spelling,
            uniform,
            np.array([mixture.lexicon, 0, *mixture[1:5]]) * mixture.word_boost,
            np.array([0] * inner + marks + [1.0]),
            np.repeat([*mixture[6:9], 1.0], [letters, inner - letters, len(marks), 1]),
            float(mixture.number_run),
        )


def favouring(model: WordModel, words: Counts, alphabet: Alphabet) -> WordModel:
    shares = model.shares * (1 - FAVOURED_SHARE)
    shares[1] = FAVOURED_SHARE * model.shares.sum()
    return model._replace(
        favoured=Lexicon.of(build_trie(words, alphabet.symbols), 1), shares=shares
    )


def _fit_spelling(counts: Counts, alphabet: Alphabet) -> np.ndarray:
    """Witten-Bell 4-grams over word types: an unknown word is spelt like rare words, not `the`."""
    grams = count_grams(dict.fromkeys(counts, 1.0), alphabet, alphabet.letters, SPELLING_ORDER)
    size = alphabet.letters + 1
    chances = np.full(size, 1 / size)
    for dropped in reversed(range(SPELLING_ORDER)):
        seen = grams.sum(tuple(range(dropped)))
        backoff = 3.0 * (seen > 0).sum(-1, keepdims=True) + 1
        chances = (seen + backoff * chances) / (seen.sum(-1, keepdims=True) + backoff)
    return chances.reshape(-1, size).clip(1e-4).astype(np.float32)
