"""Patterns that are too long for the word model to see: dates, ordinals, code and brackets.

Each is a mild factor on a reading that the search has found, so clear ink is read as it stands.
"""

import re

_START, _END = r"(?<![^ (])", r"(?=[.,;:)-]{0,2}(?: |$))"
_DAY = r"(?:[0-2]?\d|3[01])"
USUAL = {
    "ordinal": (r"\d*(?:1st|2nd|3rd|\dth)", 30),
    "unit": (r"\d+(?:[.,:]\d+)?(?:[ap]m|[kcm]?[gml]|s|k|x)", 5),
    "date": (rf"{_DAY}/{_DAY}(?:/(?:19|20)?\d\d)?", 6),
}
CODE = {
    "a name that is called or set": (r"[a-z]_[a-z]+ ?[(=]", 12),
    "Python's special names": (r"__[a-z]+__", 10),
}
UNUSUAL = {
    "a dash with a space on one side, in a number": (r"\d -\d|\d- \d", 0.3),
    "a slash or bracket that stands for a digit": (r"\d\d/\d\d\d|\d\d\d/\d|\d[()]\d\d", 0.3),
}
UNOPENED, UNCLOSED = 0.1, 0.3
OPENING_NUMBER = 4  # with no word before it, as in a field. A lone digit is left to the ink
_NUMBER = re.compile(r"[$£€]?\d[.,]?\d[\d., -]*")
_PATTERNS: list[tuple[re.Pattern[str], float]] = [
    (re.compile(_START + pattern + _END), odds) for pattern, odds in USUAL.values()
]
_PATTERNS += [(re.compile(pattern), odds) for pattern, odds in (CODE | UNUSUAL).values()]
_LIST_MARKER = re.compile(r"\w\w?\)")
_TELLING = re.compile(r"[\d()_]")


def format_odds(text: str, before: str, closed_later: bool) -> float:
    """How much likelier the folded text is than the word model thinks."""
    if not _TELLING.search(text):
        return 1.0
    odds = OPENING_NUMBER if not before and _NUMBER.fullmatch(text) else 1.0
    for pattern, factor in _PATTERNS:
        odds *= factor ** len(pattern.findall(text))
    opened = text.count("(") - text.count(")")
    if opened < 0 and "(" not in before and not _LIST_MARKER.fullmatch(text):
        return odds * UNOPENED
    return odds * UNCLOSED if opened > 0 and not closed_later else odds
