"""The rival readings of a stretch of frames, and the further evidence that moves their shares."""

import numpy as np

from ocrmem.language.formats import format_odds
from ocrmem.reading.steering import Steering
from ocrmem.recognition.frames import Frames, find_peaks, plain_text
from ocrmem.recognition.search import best_texts

FIRST_VIEW = 1.3  # its weight beside each further view
KEEPING = 0.5  # makes an unlikely blank less likely still, or the word model drops odd glyphs
NEGLIGIBLE = 5e-4  # the share of a reading that is dropped, once there are two

Texts = dict[str, float]  # folded readings, with their shares


def rival_texts(chances: np.ndarray, steering: Steering, before: str) -> Texts:
    """What the search finds in these frames, after the folded text `before`."""
    # With the small addition, some text always fits.
    chances = chances + 1e-9 * steering.constrained
    if steering.search.weight or steering.constrained:
        chances[:, -1] *= np.minimum(2 * chances[:, -1], 1) ** KEEPING
    search = steering.context.words, steering.allowed, steering.search
    codes, shares = best_texts(chances, *search, steering.alphabet.states(before))
    symbols, texts = steering.alphabet.symbols + " ", Texts()
    for row, share in zip(codes.tolist(), shares.tolist(), strict=True):
        if share < NEGLIGIBLE and len(texts) > 1:
            break
        text = "".join([symbols[code] for code in row if code >= 0]).strip()
        texts[text] = texts.get(text, 0.0) + share
    return texts


def likeliest(texts: Texts) -> str:
    return max(texts, key=texts.__getitem__, default="")


def given_next(texts: Texts, alone: Texts, with_next: Texts) -> Texts:
    """Move the shares of `texts` as reading on into the next word moved those of `alone`."""
    later = dict.fromkeys(texts, 0.003)
    for longer, share in with_next.items():
        # `page 7 of` starts with both `page` and `page 7`, but goes on from only one of them.
        starts = [text for text in texts if longer.startswith(text + " ")]
        if starts:
            later[max(starts, key=texts.__getitem__)] += share
    moved = {
        text: share * later[text] / (alone.get(text, 0) + 0.003) for text, share in texts.items()
    }
    total = sum(moved.values())
    return {text: share / total for text, share in moved.items()}


def given_formats(texts: Texts, before: str, later: np.ndarray, steering: Steering) -> Texts:
    """`later` is the rest of the row's frames, which may close a bracket."""
    closed = any("(" in text for text in texts) and ")" in plain_text(later, steering.alphabet)
    return _weighed(texts, [format_odds(text, before, closed) for text in texts], steering)


def given_case(texts: Texts, before: str, frames: Frames, steering: Steering) -> Texts:
    """A capital favours names, and a small letter counts against them."""
    peaks = find_peaks(frames.chances)
    letters = peaks[frames.chances[peaks].argmax(1) < steering.alphabet.letters]
    if not len(letters):
        return texts
    fits = steering.caser.fits(list(texts), frames.cased[letters], before)
    return _weighed(texts, fits, steering)


def _weighed(texts: Texts, factors: list[float], steering: Steering) -> Texts:
    moved = {
        text: share * factor**steering.search.weight
        for (text, share), factor in zip(texts.items(), factors, strict=True)
    }
    scale = sum(texts.values()) / sum(moved.values())
    return {text: share * scale for text, share in moved.items()}


def averaged(views: list[Texts]) -> Texts:
    weights = [FIRST_VIEW, *[1.0] * (len(views) - 1)]
    texts = Texts()
    for view, weight in zip(views, weights, strict=True):
        for text, share in view.items():
            texts[text] = texts.get(text, 0.0) + share * weight / sum(weights)
    return texts
