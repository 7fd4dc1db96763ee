"""The word model: a mixture over whole words, so that names and codes keep a fair chance.

A plain n-gram model charges a strange word for every letter, and so rewrites it. A mixture charges
once, for leaving the lexicon. The word before decides the share of each kind of word, and which of
the lexicon's words are likely.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ocrmem.errors import InputError
from ocrmem.language.alphabet import Alphabet
from ocrmem.language.chain import count_grams
from ocrmem.language.counts import Corpus, Counts
from ocrmem.language.marks import step_factors
from ocrmem.language.pairs import Pairs, Successors
from ocrmem.language.trie import Trie, build_trie

# The kinds of word. PAIRED is a word of the lexicon, as predicted by the one before it.
LISTED, FAVOURED, FOREIGN, PAIRED, SPELT, FOREIGN_SPELT, LETTERS, NUMBER, CODE = range(9)
KINDS = 9
SPELLING_ORDER = 4
ENDING = 0.2  # the chance that a random string stops after each character
FAVOURED_SHARE = 0.5
BROKEN = 0.03  # of hyphens cut a word of the lexicon short, at the end of a line
# How much likelier a foreign word is after one, and after a word of the lexicon.
FOREIGN_RUN, FOREIGN_AFTER_LISTED = 15, 0.15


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
    foreign: float = 0.05  # the share of foreign words, and again of words spelt like them
    pairs: float = 0.9  # how far the word before is trusted, from 0 to under 1
    strange_in_prose: float = 1  # scales the unlisted kinds, after a word that its pair foretold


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
    foreign: Lexicon
    successors: Successors
    spelling: np.ndarray  # [last three letters, next letter or end]
    foreign_spelling: np.ndarray
    uniform: np.ndarray  # [letters or numbers or codes, next symbol]
    shares: np.ndarray  # [the kind of the word before or, last, an unknown one; kind]
    steps: np.ndarray  # [previous symbol, next symbol]: the chances of marks, and the boosts
    broken: np.ndarray  # [symbol]: the chance that it cuts a word short
    word_symbols: int  # the letters and digits, which come first
    apostrophe: int  # its symbol, or -1


@dataclass(frozen=True)
class Language:
    """The parts of the word model that are fitted on a corpus."""

    spelling: np.ndarray
    trie: Trie
    pairs: Pairs
    foreign_spelling: np.ndarray
    foreign: Trie
    capitals: np.ndarray  # int8 [node of `trie`]: the log odds of a capital, and 0 if unknown

    @staticmethod
    def fit(corpus: Corpus, alphabet: Alphabet) -> "Language":
        """A foreign word with a count of 1 teaches spelling, but is not listed."""
        marks = dict.fromkeys(alphabet.symbols[alphabet.word_symbols :], 0.0)
        trie, nodes = build_trie(
            marks | corpus.words, alphabet.symbols
        )  # a pair may start at a mark
        foreign = {word: count for word, count in corpus.foreign.items() if count > 1}
        capitals = np.zeros(len(trie.sizes), np.int8)
        capitals[[nodes[word] for word in corpus.capitals]] = list(corpus.capitals.values())
        return Language(
            _fit_spelling(corpus.words, alphabet),
            trie,
            Pairs.fit(corpus.pairs, nodes, len(trie.sizes)),
            _fit_spelling(corpus.foreign, alphabet),
            build_trie(foreign, alphabet.symbols)[0],
            capitals,
        )

    def arrays(self) -> dict[str, np.ndarray]:
        """What a model folder stores."""
        return {
            "spelling": self.spelling.astype(np.float16),
            **self.trie._asdict(),
            **self.pairs._asdict(),
            "foreign_spelling": self.foreign_spelling.astype(np.float16),
            **{f"foreign_{name}": array for name, array in self.foreign._asdict().items()},
            "capitals": self.capitals,
        }

    @staticmethod
    def from_arrays(arrays: Mapping[str, np.ndarray]) -> "Language":
        """The reverse of `arrays`. A folder of format 1 has no pairs, foreign words or case."""
        trie = Trie(*(arrays[name] for name in Trie._fields))
        spelling = arrays["spelling"].astype(np.float32)
        capitals = arrays.get("capitals", np.zeros(len(trie.sizes), np.int8))
        if "pair_counts" not in arrays:
            no_pairs = Pairs.fit({}, {}, len(trie.sizes))
            return Language(spelling, trie, no_pairs, spelling, build_trie({}, "")[0], capitals)
        return Language(
            spelling,
            trie,
            Pairs(*(arrays[name] for name in Pairs._fields)),
            arrays["foreign_spelling"].astype(np.float32),
            Trie(*(arrays[f"foreign_{name}"] for name in Trie._fields)),
            capitals,
        )

    def respelt(self, old: Alphabet, new: Alphabet) -> "Language":
        """The same language over the symbols of another alphabet with the same letters."""
        if old.symbols[: old.letters] != new.symbols[: new.letters]:
            raise InputError("that model's language has other letters; give a --corpus")
        nowhere = np.iinfo(np.uint8).max  # no search takes an edge with this symbol
        places = [new.symbols.index(s) if s in new.symbols else nowhere for s in old.symbols]
        symbols = np.array(places, np.uint8)
        return replace(
            self,
            trie=self.trie._replace(symbols=symbols[self.trie.symbols]),
            foreign=self.foreign._replace(symbols=symbols[self.foreign.symbols]),
        )

    def word_model(self, alphabet: Alphabet, mixture: Mixture) -> WordModel:
        """The arrays that the search takes, with these shares and boosts."""
        letters, inner, size = alphabet.letters, alphabet.word_symbols, len(alphabet.symbols) + 1
        uniform = np.zeros((3, size))
        for row, (first, stop) in enumerate([(0, letters), (letters, inner)]):
            uniform[row, first:stop] = (1 - ENDING) / max(stop - first, 1)
        uniform[2] = uniform[:2].mean(0)
        uniform[:, inner:] = ENDING
        boosts = np.ones(size)
        boosts[:letters] = mixture.letter_boost
        boosts[letters:inner] = mixture.digit_boost
        boosts[inner:-1] = mixture.mark_boost
        return WordModel(
            Lexicon.of(self.trie, mixture.flattening),
            Lexicon.of(build_trie({}, "")[0], 1),
            Lexicon.of(self.foreign, mixture.flattening),
            Successors.of(self.pairs, mixture.pairs),
            self.spelling,
            self.foreign_spelling,
            uniform,
            _shares(mixture, has_foreign=len(self.foreign.sizes) > 1),
            step_factors(alphabet) * boosts,
            np.array([BROKEN * (symbol == "-") for symbol in alphabet.symbols + " "]),
            inner,
            alphabet.symbols.find("'"),
        )


def favouring(
    model: WordModel, words: Counts, symbols: str, share: float = FAVOURED_SHARE
) -> WordModel:
    """The model with this share of its probability moved to `words`."""
    shares = model.shares * (1 - share)
    shares[:, FAVOURED] = share * model.shares[-1].sum()
    favoured = Lexicon.of(build_trie(words, symbols)[0], 1)
    return model._replace(favoured=favoured, shares=shares)


def _shares(mixture: Mixture, has_foreign: bool) -> np.ndarray:
    """The search gives PAIRED its part of LISTED's share, as that depends on the word before."""
    shares = np.zeros((KINDS + 1, KINDS))
    foreign = [FOREIGN, FOREIGN_SPELT]
    shares[:, LISTED] = mixture.lexicon
    shares[:, SPELT] = mixture.spelling
    shares[:, LETTERS] = mixture.letters
    shares[:, NUMBER] = mixture.numbers
    shares[:, CODE] = mixture.codes
    shares[:, foreign] = mixture.foreign * has_foreign
    shares[NUMBER, NUMBER] *= mixture.number_run
    shares[PAIRED, [SPELT, LETTERS, CODE, *foreign]] *= mixture.strange_in_prose
    shares[np.ix_([LISTED, PAIRED], foreign)] *= FOREIGN_AFTER_LISTED
    shares[FOREIGN, FOREIGN] *= FOREIGN_RUN
    shares[FOREIGN_SPELT, FOREIGN] *= FOREIGN_RUN**0.5
    shares[foreign, FOREIGN_SPELT] *= FOREIGN_RUN**0.5
    return shares * mixture.word_boost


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
