"""Telling a list of `word count` lines from running text, and reading it."""

import re

from ocrmem.errors import InputError

_WORD = r'"?(?P<word>[^\s,;"]*[^\s,;"\d.][^\s,;"]*)"?'
_GROUPED = r"\d{1,3}(?:[ \xa0\u202f]\d{3})+(?!\d)|(?<=[\"\s;])\d{1,3}(?:,\d{3})+(?!\d)"
_COUNT = rf'"?(?P<count>{_GROUPED}|\d+(?:\.\d+)?(?:e[+-]?\d\d?)?)"?'
_BETWEEN, _FURTHER_COLUMNS = r"[\s,;|]+", r"(?:[\s\d.]*|\s*[,;|\t].*)"
_ORDERS = [
    re.compile(first + _BETWEEN + second + _FURTHER_COLUMNS)
    for first, second in ((_WORD, _COUNT), (_COUNT, _WORD))
]
_HEADING = re.compile(r"\b(count|frequency|freq)\b")
SAMPLE = 200  # lines


def listed_counts(text: str) -> dict[str, float] | None:
    """None if the lower-case `text` is not mostly such lines, in either order of columns."""
    lines = [
        (n, line.strip()) for n, line in enumerate(text.splitlines(), 1) if line.strip(" \t,;")
    ]
    fits = [sum(bool(order.fullmatch(line)) for _, line in lines[:SAMPLE]) for order in _ORDERS]
    if 2 * max(fits) < min(len(lines), SAMPLE) or not lines:
        return None
    order, rows, headed = _ORDERS[fits.index(max(fits))], [], False
    for number, line in lines:
        if match := order.fullmatch(line):
            rows.append((number, match["word"], re.sub(r"[\s,]", "", match["count"])))
        elif (rows or headed) and re.search(r"\w", line) and not line.startswith("#"):
            raise InputError(f"line {number} is not one word and its count: {line[:40]}")
        headed |= not rows and bool(re.search("[\t,;| ]", line) and _HEADING.search(line[-12:]))

    pointed = [(number, count) for number, _, count in rows if "." in count]
    if 0 < len(pointed) < len(rows) and all(re.fullmatch(r"\d+\.\d{3}", c) for _, c in pointed):
        raise InputError(
            "line {}: remove the point from {}, or give every count one".format(*pointed[0])
        )
    if rows[-1][1] == "total" and float(rows[-1][2]) == sum(float(row[2]) for row in rows[:-1]):
        rows.pop()
    counts: dict[str, float] = {}
    for _, word, count in rows:
        counts[word] = counts.get(word, 0) + float(count)
    return counts
