"""Setting the word model's strength and the confidence on writers that training did not see."""

import random
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from ocrmem.datasets.scoring import comparable
from ocrmem.inputs.pages import page_image
from ocrmem.language.word_model import Mixture
from ocrmem.reading.components import Components
from ocrmem.reading.guesses import Guess
from ocrmem.reading.model_folder import ModelFolder
from ocrmem.reading.options import Options
from ocrmem.reading.reader import Reader
from ocrmem.reading.sight import SeenPage, SeenRow
from ocrmem.reading.wording import evidence
from ocrmem.training.material.labels import STRUCK
from ocrmem.training.material.supply import Supply
from ocrmem.training.samples import Picture, pictures

MIXTURE = Mixture(
    lexicon=0.9,
    spelling=0.08,
    letters=0.02,
    numbers=0.06,
    codes=0.05,
    flattening=0.8,
    letter_boost=12,
    digit_boost=15,
    mark_boost=60,
    word_boost=7,
    number_run=10,
    strange_in_prose=0.25,
)
# A weight of 1 is Bayes' rule, but the network has learnt some of the language by itself.
WEIGHTS = (0.3, 0.5, 0.75, 0.95)
# Another weight must do clearly better than the usual one: the lines are few, and many of them
# are words in a random order, which the word model cannot help.
USUAL_WEIGHT, HEAD_START = 0.75, 0.03
PLAIN_CONFIDENCE = [0.0, 1.0, 0.0, 0.0, 0.0]  # the decoder's own probability


class Trial(NamedTuple):
    label: str  # folded
    page: SeenPage


def calibrate(folder: ModelFolder, validation: Supply, lines: int) -> float:
    """Returns the share of characters that are misread in real validation lines, without case."""
    settings: dict[str, Any] = folder.settings["line"]
    settings.update(mixture=MIXTURE._asdict(), confidence=PLAIN_CONFIDENCE)

    def reader_with(weight: float) -> Reader:
        settings["weight"] = weight
        return Reader(Components(folder), Options())

    sources = validation.sources
    real = [
        source for name, source in sources.items() if name not in ("glyphs", "fonts", "captioned")
    ]
    made_up = [sources["glyphs"]] if "glyphs" in sources else real
    reader, rng = reader_with(1), random.Random(0)
    trials = _trials(reader, pictures(real or list(sources.values()), rng), lines)

    def error(weight: float) -> float:
        reader = reader_with(weight)
        texts = [" ".join(guess.text for guess in _guesses(reader, trial)) for trial in trials]
        labels = [trial.label for trial in trials]
        return sum(map(Levenshtein.distance, labels, texts)) / sum(map(len, labels))

    errors = {weight: error(weight) for weight in WEIGHTS}
    weight = min(WEIGHTS, key=lambda own: errors[own] * (1 + HEAD_START * (own != USUAL_WEIGHT)))
    reader = reader_with(weight)
    trials += _trials(reader, pictures(made_up, rng), lines // 3) if made_up else []
    judged = [pair for trial in trials for pair in _judged(reader, trial)]
    if judged:
        settings["confidence"] = _logistic(*map(np.array, zip(*judged, strict=True)))
    return errors[weight]


def _trials(reader: Reader, made: Iterator[Picture], count: int) -> list[Trial]:
    alphabet, trials = reader.components.alphabet, []
    for picture in islice(made, count):
        row = SeenRow([reader.sight.line(picture.grey, picture.line)], alphabet)
        page = SeenPage(page_image(picture.grey), picture.grey, 0, [[row]], [])
        kept = " ".join(word for word in picture.label.split() if STRUCK not in word)
        trials.append(Trial(alphabet.spellable(kept), page))
    return trials


def _guesses(reader: Reader, trial: Trial) -> list[Guess]:
    return reader.guesses(trial.page, trial.page.rows[0])


def _judged(reader: Reader, trial: Trial) -> Iterator[tuple[list[float], bool]]:
    """The features of each word that was read, and whether it is right."""
    guesses, wanted = _guesses(reader, trial), comparable(trial.label).split()
    known = evidence(guesses, trial.page.rows[0].frames) if guesses else []
    for guess, own in zip(guesses, known, strict=True):
        if comparable(guess.text):
            yield own.features(), comparable(guess.text) in wanted


def _logistic(features: np.ndarray, right: np.ndarray) -> list[float]:
    """Newton's method, drawn towards the plain confidence so that a few items do no harm."""
    weights, pull = np.zeros(features.shape[1]), 3.0
    for _ in range(30):
        chances = 1 / (1 + np.exp(-(features @ weights).clip(-30, 30)))
        slope = features.T @ (chances - right) + pull * (weights - PLAIN_CONFIDENCE)
        curve = (features.T * chances * (1 - chances)) @ features + pull * np.eye(len(weights))
        weights -= np.linalg.solve(curve, slope)
    return list(weights.round(4).tolist())
