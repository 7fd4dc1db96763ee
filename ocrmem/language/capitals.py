"""Which words start with a capital in the middle of a sentence, as `London` and `I` do."""

import math
import re
from collections import Counter

from ocrmem.language.alphabet import Alphabet, plain_marks

Capitals = dict[str, int]  # for a folded word: the log odds of a capital, rounded
SUREST = 5
_WITHIN_SENTENCE = re.compile(r"(?:(?<=[^\W\d_] )|(?<=, ))[^\W\d_]+\b")


def count_cases(text: str, alphabet: Alphabet) -> Counter[tuple[str, bool]]:
    """How often each folded word has a capital within a sentence, and how often it has none."""
    written: Counter[str] = Counter()
    for line in plain_marks(text).splitlines():
        if not line.isupper() and not line.islower():  # or it shows nothing of the words' own case
            written.update(_WITHIN_SENTENCE.findall(line))
    cases: Counter[tuple[str, bool]] = Counter()
    for word, count in written.items():
        cases[alphabet.fold(word), word[0].isupper()] += count
    return cases


def capital_odds(cases: Counter[tuple[str, bool]], word: str, expected: float = 0.5) -> int:
    """`expected` is the chance of a capital before any counting. It weighs as one more use."""
    odds = (cases[word, True] + expected) / (cases[word, False] + 1 - expected)
    return round(min(max(math.log(odds), -SUREST), SUREST))
