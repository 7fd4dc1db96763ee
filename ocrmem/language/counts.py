"""Word counts: the shipped ones, or those of a user's text files and count lists."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from ocrmem.errors import InputError
from ocrmem.files import StrPath, read_text, shipped
from ocrmem.language.alphabet import Alphabet

Counts = dict[str, float]
LONGEST_WORD = 40
_COUNTED = re.compile(r"""["']?([^\s,;"]+?)["']?\s*[\s,;]\s*"?(\d[\d.]*(?:e[+-]?\d+)?)"?[\s,;]*""")


def english_counts() -> Counts:
    return count_words([shipped("data") / "english-counts.txt.gz"], Alphabet())


def count_words(paths: Iterable[StrPath], alphabet: Alphabet) -> Counts:
    """Each file is running text, or `word count` lines after at most two lines of heading."""
    counts: Counts = Counter()  # type: ignore[assignment]
    for path in paths:
        text = alphabet.fold(read_text(path))
        found = split_words(_listed_counts(text) or Counter(text.split()), alphabet)
        if not found:
            raise InputError(f"{path}: no words here")
        for word, count in found.items():
            counts[word] += count
    return dict(counts)


def split_words(tokens: Counts | Counter[str], alphabet: Alphabet, numbers: bool = False) -> Counts:
    """Cut folded tokens at marks, as the word model does.

    Plain numbers are left out unless asked for, so that 2027 is not drawn towards 2007.
    """
    runs = re.compile(r"[^\W_]+").findall
    allowed = set(alphabet.symbols)
    counts: Counts = {}
    for token, count in tokens.items():
        for word in runs(token):
            wanted = count and len(word) <= LONGEST_WORD and (numbers or not word.isdigit())
            if wanted and allowed.issuperset(word):
                counts[word] = counts.get(word, 0) + count
    return counts


def _listed_counts(text: str) -> Counts | None:
    lines = [line.strip() for line in text.splitlines() if line.strip(" \t,;")]
    counts: Counts = {}
    for number, line in enumerate(lines):
        if (match := _COUNTED.fullmatch(line)) and match[2].count(".") <= 1:
            if not math.isfinite(count := float(match[2])):
                return None
            counts[match[1]] = counts.get(match[1], 0) + count
        elif counts or number >= 2:
            return None
    return counts or None
