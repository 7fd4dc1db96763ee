"""Setting the word model's strength and the confidence on writers that training did not see."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein

from ocrmem.datasets.labelled import Labelled
from ocrmem.evaluation.scoring import comparable
from ocrmem.features.frames import Frames
from ocrmem.language.word_model import Mixture
from ocrmem.model_folder import ModelFolder
from ocrmem.parts import Parts
from ocrmem.reading.confidence import evidence
from ocrmem.reading.guesses import Guess, guess_words
from ocrmem.reading.options import Options
from ocrmem.reading.reader import Reader

MIXTURE = Mixture(
    lexicon=0.88, spelling=0.08, letters=0.01, numbers=0.025, codes=0.005, flattening=0.75
)
WEIGHTS, BONUSES = (0.5, 0.6, 0.7, 0.8), (3.0, 5.0, 8.0, 12.0)
PLAIN_CONFIDENCE = [0.0, 1.0, 0.0, 0.5]  # the decoder's own probability, lowered by a poor fit


def calibrate(folder: ModelFolder, validation: Sequence[Labelled]) -> float:
    """Returns the character error on the validation items."""
    settings: dict[str, Any] = folder.settings["line"]
    settings.update(mixture=list(MIXTURE), weight=0.6, bonus=5.0, confidence=PLAIN_CONFIDENCE)
    reader = Reader(Parts(folder), Options())
    items = [item for item in validation if len(item.label) > 1] or validation
    seen = [[line for page in reader.see(item.item) for line in page.lines] for item in items]
    labels = [comparable(item.label) for item in items]

    def guesses(lines: list[Frames]) -> list[Guess]:
        return [
            guess for line in lines for guess in guess_words(line, line.chances, reader.steering)
        ]

    def error(setting: tuple[float, float]) -> float:
        reader.steering.search = reader.steering.search._replace(
            weight=setting[0], bonus=setting[1]
        )
        texts = (comparable(" ".join(guess.text for guess in guesses(lines))) for lines in seen)
        return sum(map(Levenshtein.distance, labels, texts)) / max(sum(map(len, labels)), 1)

    settings["weight"], settings["bonus"] = best = min(product(WEIGHTS, BONUSES), key=error)
    least = error(best)
    judged = [
        (evidence(guess), comparable(guess.text) in label.split())
        for lines, label in zip(seen, labels, strict=True)
        for guess in guesses(lines)
        if comparable(guess.text)
    ]
    if judged:
        settings["confidence"] = _logistic(*map(np.array, zip(*judged, strict=True)))
    return least


def _logistic(features: np.ndarray, right: np.ndarray) -> list[float]:
    """Newton's method, drawn towards the plain confidence so that a few items do no harm."""
    weights, pull = np.zeros(features.shape[1]), 3.0
    for _ in range(30):
        chances = 1 / (1 + np.exp(-(features @ weights).clip(-30, 30)))
        slope = features.T @ (chances - right) + pull * (weights - PLAIN_CONFIDENCE)
        curve = (features.T * chances * (1 - chances)) @ features + pull * np.eye(len(weights))
        weights -= np.linalg.solve(curve, slope)
    return list(weights.round(4).tolist())
