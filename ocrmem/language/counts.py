"""Word counts: the shipped ones, or those of a user's text files and count lists."""

import re
from collections import Counter
from collections.abc import Iterable

from ocrmem.errors import InputError
from ocrmem.files import StrPath, naming, read_text, shipped
from ocrmem.language.alphabet import Alphabet
from ocrmem.language.count_lists import listed_counts

Counts = dict[str, float]
LONGEST_WORD = 40


def english_counts() -> Counts:
    return count_words([shipped("data") / "english-counts.txt.gz"], Alphabet())


def count_words(paths: Iterable[StrPath], alphabet: Alphabet) -> Counts:
    """Each file is running text, or `word count` lines."""
    counts: Counts = Counter()  # type: ignore[assignment]
    for path in paths:
        text = alphabet.fold(read_text(path))
        with naming(path):
            found = split_words(listed_counts(text) or Counter(text.split()), alphabet)
        if not found:
            raise InputError(f"{path}: no words here")
        for word, count in found.items():
            counts[word] += count
    return dict(counts)


def split_words(tokens: Counts | Counter[str], alphabet: Alphabet, numbers: bool = False) -> Counts:
    """Cut folded tokens at marks, as the word model does.

    An ending such as 'll keeps its apostrophe, or it would be a common word that looks like 11.
    Plain numbers are left out unless asked for, so that 2027 is not drawn towards 2007.
    """
    runs = re.compile(r"'(?:s|t|d|m|ll|re|ve)\b|[^\W_]+").findall
    allowed = set(alphabet.symbols)
    counts: Counts = {}
    for token, count in tokens.items():
        for word in runs(token):
            wanted = count and len(word) <= LONGEST_WORD and (numbers or not word.isdigit())
            if wanted and allowed.issuperset(word):
                counts[word] = counts.get(word, 0) + count
    return counts
