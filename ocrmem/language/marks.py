"""Where marks stand: how likely each is, and what it likes to follow and to come before.

The numbers are set by hand, as no one corpus holds prose, amounts, addresses and code. They are
mild, so that a clearly written mark is read wherever it stands.
"""

import string

import numpy as np

from ocrmem.language.alphabet import UNKNOWN, Alphabet

# The chance that a word ends in this mark, for each time that it ends in a space.
CHANCES = {".": 0.08, ",": 0.06, "'": 0.03, "-": 0.04, "/": 0.04, ":": 0.03}
CHANCES |= dict.fromkeys('"()', 0.02) | dict.fromkeys("\\^`|~{}" + UNKNOWN, 0.003)
OTHER_CHANCE = 0.01

_LETTER, _DIGIT = string.ascii_lowercase, string.digits
_STOP, _CLOSING, _OPENING, _CURRENCY = ".,;:?!", ")]}", "([{", "$£€"
_OPERATOR = "=+*<>-/%"
# What comes before, what comes after, and how much likelier that is. Later rows win.
NEIGHBOURS = [
    (" ", _STOP + _CLOSING + "°", 0.4),
    (" ", "/", 0.4),  # which by itself is more often I or 1
    (" ", _OPENING + '"#&=+', 2),
    (_STOP + _CLOSING + "%", _LETTER, 0.3),
    (_STOP, _STOP, 0.3),
    (".", ".", 1),
    (_STOP, "\"'" + _CLOSING, 1.5),
    (_CLOSING + '"', _STOP + _CLOSING, 2),
    (_OPENING, _STOP + " ", 0.4),
    (_OPENING, _CLOSING + '"', 2),
    (_LETTER, _CURRENCY + "%°#", 0.2),
    (_CURRENCY + "#", _LETTER, 0.2),
    ("#", _DIGIT, 5),
    (_DIGIT, "%°€", 3),
    (_DIGIT, "'!?", 0.4),
    (_OPERATOR + "!", "=", 3),
]


def step_factors(alphabet: Alphabet) -> np.ndarray:
    """`[previous, next]` over the symbols and the space: a mark's chance times its liking."""
    states = alphabet.symbols + " "
    factors = np.ones((len(states), len(states)))
    for before, after, liking in NEIGHBOURS:
        rows = [state in before for state in states]
        columns = [state in after for state in states]
        factors[np.ix_(rows, columns)] = liking
    marks = alphabet.symbols[alphabet.word_symbols :]
    factors[:, alphabet.word_symbols : -1] *= [CHANCES.get(mark, OTHER_CHANCE) for mark in marks]
    return factors
