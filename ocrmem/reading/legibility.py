"""Telling writing from shapes that only look like it, by what the finder and the reader saw."""

import numpy as np

from ocrmem.inputs.pages import PageImage
from ocrmem.language.alphabet import UNKNOWN, Alphabet
from ocrmem.layout.line import TextLine
from ocrmem.layout.plain_ink import LONE
from ocrmem.reading.results import Word
from ocrmem.recognition.frames import plain_text

CROP_SIDE = 170  # pixels; a picture that is narrower is a few lines high
LEGIBLE = 1.35  # a line's sureness and clarity together, each from 0 to 1
# The finder's sureness from which:
WORTH_NOTICE = 0.7  # an illegible line is reported
CROPPED_WRITING = 0.76  # any reading is kept, in a cropped picture
LIKELY_WRITING = 0.9  # a cropped picture gets a reading, even if it most likely has no text
SURELY_WRITING = 0.96  # any reading of a few characters is kept
# The confidence that some word, or lone character, must have where the finder is in doubt.
CREDIBLE, CREDIBLE_ALONE = 0.4, 0.85


def is_cropped(image: PageImage) -> bool:
    """Whether it shows little but writing."""
    return image.drawn or min(image.grey.shape) < CROP_SIDE


def is_legible(chances: np.ndarray, sureness: float, alphabet: Alphabet, cropped: bool) -> bool:
    """The less a line looks like writing, the clearer its characters must be."""
    glyphs = plain_text(chances, alphabet).replace(" ", "")
    if sureness > (CROPPED_WRITING if cropped else SURELY_WRITING if len(glyphs) > 3 else 1):
        return True
    if not glyphs:
        return False
    clarity = np.exp(np.log(chances.max(1)).sum() / len(glyphs))
    return bool(sureness + clarity * (1 - glyphs.count(UNKNOWN) / len(glyphs)) > LEGIBLE)


def is_worth_notice(line: TextLine, cropped: bool) -> bool:
    """In a photo, many a small thing looks a little like writing."""
    is_scrap = not cropped and line.length < 3 * line.height
    return line.sureness > (SURELY_WRITING if is_scrap else WORTH_NOTICE)


def is_imagined(lines: list[TextLine], words: list[Word]) -> bool:
    """A photo in which nothing is clearly writing, or clearly a word, holds only shapes."""
    sureness = max([line.sureness for line in lines], default=0)
    alone = CREDIBLE if sureness >= LONE else CREDIBLE_ALONE
    return sureness < SURELY_WRITING and all(
        word.confidence < (CREDIBLE if len(word.text) > 1 else alone) for word in words
    )
