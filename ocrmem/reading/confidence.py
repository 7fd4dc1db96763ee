"""The chance that a word is right.

The decoder's probability only compares readings with each other. The fit says whether the ink looks
like any of them, which is what marks a scribble, or a word that is missing from a closed list.
"""

import math
from collections.abc import Sequence

from ocrmem.reading.guesses import Guess

POOR_FIT = -4.0  # log probability for each character; 99% of true labels fit better


def evidence(guess: Guess) -> tuple[float, float]:
    share = min(max(guess.share, 1e-4), 1 - 1e-4)
    return 1.0, math.log(share / (1 - share))


def confidence(guess: Guess, weights: Sequence[float]) -> float:
    """`ocrmem train` fits the weights by logistic regression, on validation writers."""
    score = sum([weight * value for weight, value in zip(weights, evidence(guess), strict=True)])
    return _sigmoid(score) * _sigmoid(2 * (guess.fit / len(guess.text) - POOR_FIT))


def _sigmoid(score: float) -> float:
    return 1 / (1 + math.exp(-max(score, -50)))
