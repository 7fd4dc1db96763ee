"""Rebuild the word counts in data/ from the corpora that data/README.md lists.

Usage: python scripts/count_words.py FOLDER    (FOLDER holds text/train, text/test and words)
"""

import gzip
import re
import sys
from collections import Counter
from pathlib import Path

from ocrmem.files import read_text, shipped, write_atomically
from ocrmem.language.alphabet import Alphabet
from ocrmem.language.counts import Counts, count_words, split_words

TOTAL = 10**9
ALPHABET = Alphabet()


def census(path: Path) -> Counts:
    rows = [line.split() for line in read_text(path).lower().splitlines()]
    return {row[0]: max(float(row[1]), 0.0002) for row in rows}  # most surnames round to zero


def blend(folder: Path) -> Counts:
    words = folder / "words"
    spelling = Counter(ALPHABET.fold(read_text(words / "american-english.txt.gz")).split())
    genres = sorted(folder.glob("text/train/*"))  # equal shares predict a new genre best
    sources = [
        *((0.55 / len(genres), count_words([path], ALPHABET)) for path in genres),
        (0.4, count_words([words / "frequency_dictionary_en_82_765.txt.gz"], ALPHABET)),
        (0.008, dict.fromkeys(split_words(spelling, ALPHABET), 1.0)),
        (0.024, census(words / "census1990_dist.all.last.txt.gz")),
        (0.009, census(words / "census1990_dist.female.first.txt.gz")),
        (0.009, census(words / "census1990_dist.male.first.txt.gz")),
    ]
    blended: Counts = {}
    for share, counts in sources:
        scale = share * TOTAL / sum(counts.values())
        for word, count in counts.items():
            if word.lstrip("'").isalpha() or re.fullmatch(r"\d?\d(st|nd|rd|th)", word):
                blended[word] = blended.get(word, 0) + scale * count
    return {word: float(f"{max(count, 1):.2g}") for word, count in blended.items()}


def held_out(folder: Path) -> Counts:
    text = " ".join(map(read_text, sorted(folder.glob("text/test/*")))).lower()
    return dict(Counter(re.findall(r"(?<![\w'])[a-z]+(?![\w'])", text)))


def save(name: str, counts: Counts) -> None:
    text = "".join(f"{word} {counts[word]:.0f}\n" for word in sorted(counts))
    write_atomically(shipped("data") / name, gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    save("english-counts.txt.gz", blend(Path(sys.argv[1])))
    save("held-out-counts.txt.gz", held_out(Path(sys.argv[1])))
