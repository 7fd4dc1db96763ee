"""The chance that a word is right.

The decoder's probability only compares readings with each other. The fit says whether the ink looks
like any of them, which is what marks a scribble, or a word that is missing from a closed list.
"""

import math
from collections.abc import Sequence

from ocrmem.reading.guesses import Guess


def evidence(guess: Guess) -> tuple[float, float, float, float]:
    share = min(max(guess.share, 1e-4), 1 - 1e-4)
    return 1.0, math.log(share / (1 - share)), guess.fit, guess.fit / len(guess.text)


def confidence(guess: Guess, weights: Sequence[float]) -> float:
    """Logistic regression, which `ocrmem train` fits on validation writers."""
    score = sum([weight * value for weight, value in zip(weights, evidence(guess), strict=True)])
    return 1 / (1 + math.exp(-max(score, -50)))
