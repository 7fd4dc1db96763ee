"""What a corpus holds: the shipped counts, or those of a user's text files and count lists."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from ocrmem.errors import InputError
from ocrmem.files import StrPath, naming, read_text, shipped
from ocrmem.language.alphabet import Alphabet
from ocrmem.language.capitals import SUREST, Capitals, capital_odds, count_cases
from ocrmem.language.count_lists import listed_counts

Counts = dict[str, float]
PairCounts = dict[tuple[str, str], float]
LONGEST_WORD = 40
OTHERS = "*"  # as the second of a pair: all the words that are not listed after the first
# An ending such as 'll keeps its apostrophe, or it would be a common word that looks like 11.
_WORD = re.compile(r"'(?:s|t|d|m|ll|re|ve)\b|[^\W_]+")
_WORD_OR_MARK = re.compile(_WORD.pattern + r"|\S")


@dataclass
class Corpus:
    """Counts of folded words, and of each word after another word or after a mark."""

    words: Counts
    pairs: PairCounts = field(default_factory=dict)
    foreign: Counts = field(default_factory=dict)  # words and names of neighbouring languages
    text: str = ""  # the part that came as running text, folded
    listed: int = 0  # how many words of text the other part stands for
    capitals: Capitals = field(default_factory=dict)


def english_corpus(alphabet: Alphabet) -> Corpus:
    """The default corpus, from the files that data/README.md describes."""
    pairs: PairCounts = {}
    for line in read_text(shipped("data") / "english-pairs.txt.gz").splitlines():
        first, *cells = line.split()
        for second, count in zip(cells[::2], cells[1::2], strict=True):
            pairs[first, second] = float(count)
    words = english_counts()
    text = alphabet.fold(read_text(shipped("data") / "english-text.txt.gz"))
    capitals = dict.fromkeys(words, -SUREST)
    for line in read_text(shipped("data") / "english-capitals.txt.gz").splitlines():
        odds, *listed = line.split()
        capitals |= dict.fromkeys(listed, int(odds))
    return Corpus(words, pairs, foreign_counts(alphabet), text, _words_behind(words), capitals)


def english_counts() -> Counts:
    """The words of the default corpus."""
    return count_words([shipped("data") / "english-counts.txt.gz"], Alphabet())


def foreign_counts(alphabet: Alphabet) -> Counts:
    """Its French, German and Spanish words."""
    return count_words([shipped("data") / "foreign-counts.txt.gz"], alphabet)


def count_words(paths: Iterable[StrPath], alphabet: Alphabet) -> Counts:
    """The words of `read_corpus`."""
    return read_corpus(paths, alphabet).words


def read_corpus(paths: Iterable[StrPath], alphabet: Alphabet) -> Corpus:
    """Each file is running text, or `word count` lines. Only running text has pairs and case."""
    words: Counts = defaultdict(float)
    pairs: Counter[tuple[str, str]] = Counter()
    texts, words_listed = [], 0
    cases: Counter[tuple[str, bool]] = Counter()
    for path in paths:
        written = read_text(path)
        text = alphabet.fold(written)
        with naming(path):
            listed = listed_counts(text)
        found = split_words(listed or Counter(text.split()), alphabet)
        if not found:
            raise InputError(f"{path}: no words here")
        for word, count in found.items():
            words[word] += count
        if listed:
            words_listed += _words_behind(found)
        else:
            texts.append(text)
            cases += count_cases(written, alphabet)
            for line in text.splitlines():  # the lines of a list do not follow from each other
                pairs.update(pairwise(_WORD_OR_MARK.findall(line)))
    kept = {pair: float(count) for pair, count in pairs.items() if pair[1] in words}
    capitals = {word: capital_odds(cases, word) for word, _ in cases if word in words}
    return Corpus(dict(words), kept, {}, "\n".join(texts), words_listed, capitals)


def _words_behind(counts: Counts) -> int:
    """The length of a text with these counts, which may be shares of one."""
    return round(min(sum(counts.values()) / min(*counts.values(), 1), 10**12))


def split_words(tokens: Counts | Counter[str], alphabet: Alphabet, numbers: bool = False) -> Counts:
    """Cut folded tokens at marks, as the word model does.

    Plain numbers are left out unless asked for, so that 2027 is not drawn towards 2007.
    """
    allowed = set(alphabet.symbols)
    counts: Counts = {}
    for token, count in tokens.items():
        for word in _WORD.findall(token):
            wanted = count and len(word) <= LONGEST_WORD and (numbers or not word.isdigit())
            if wanted and allowed.issuperset(word):
                counts[word] = counts.get(word, 0) + count
    return counts
