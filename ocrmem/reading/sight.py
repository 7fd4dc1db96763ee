"""The half of reading that no option changes: from a page to the frames of its rows, in order."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, compress
from typing import NamedTuple, Protocol

import cv2
import numpy as np

from ocrmem.cores import on_threads
from ocrmem.inputs.pages import PageImage
from ocrmem.language.alphabet import Alphabet
from ocrmem.layout.blocks import in_blocks, page_angle
from ocrmem.layout.finder import find_lines
from ocrmem.layout.ink_map.strip import ink_page, ink_strip
from ocrmem.layout.line import TextLine
from ocrmem.layout.strips import Strip, grey_strip
from ocrmem.reading.components import Components
from ocrmem.reading.full_stops import with_stops_checked
from ocrmem.reading.legibility import WORTH_NOTICE, is_cropped, is_legible, is_worth_notice
from ocrmem.recognition.confidence import sigmoid
from ocrmem.recognition.frames import Frames, end_to_end, strip_frames
from ocrmem.recognition.struck import Struck, without_struck

SUSPECT = -4.5  # log odds of being upside down, from which a line is also seen the other way up
UPRIGHT_ODDS = 2.5  # log odds that writing is the way up that it was given
VIEWS = ((-0.12, 0.94, 1.14), (0.22, 1.08, 0.85))  # of a second look: slant, height and pitch
AROUND = 0.5  # line heights to each side of the word, in a second look


class Writer(Protocol):
    """What is known of one hand, from a profile."""

    def adapted(self, strip: Strip, frames: Frames) -> Frames: ...


class SeenLine(NamedTuple):
    strip: Strip
    frames: Frames  # without the words that are crossed out
    struck: list[Struck]
    upright: float = 1.0  # the chance that it was seen the right way up


class SeenRow:
    """Lines that stand side by side and are read as one."""

    def __init__(self, lines: list[SeenLine], alphabet: Alphabet) -> None:
        self.lines, self.alphabet = lines, alphabet
        self.frames = end_to_end([line.frames for line in lines], alphabet)
        # The first frame of each line, and the end.
        self.starts = [0, *accumulate(len(line.frames.cased) for line in lines)]


@dataclass(frozen=True)
class SeenPage:
    image: PageImage
    grey: np.ndarray  # the image turned upright and prepared, on which the lines lie
    turns: int  # quarters, anticlockwise
    blocks: list[list[SeenRow]]
    illegible: list[SeenLine]  # they look like writing, but not like any characters

    @property
    def cropped(self) -> bool:
        return is_cropped(self.image)

    @property
    def rotation(self) -> float:
        """Degrees clockwise by which the writing is turned in the image."""
        tilt = np.degrees(page_angle([line.strip.line for line in self.lines]))
        return round(90 * self.turns + float(tilt)) % 360

    @property
    def rows(self) -> list[SeenRow]:
        return [row for block in self.blocks for row in block]

    @property
    def lines(self) -> list[SeenLine]:
        return [line for row in self.rows for line in row.lines]


@dataclass(frozen=True)
class Sight:
    components: Components
    writer: Writer | None = None

    def page(self, image: PageImage, upright: bool = False) -> SeenPage:
        """The page is turned as needed, unless it is known to be `upright`, as pen strokes are."""
        upright = upright or image.drawn
        grey, turns, lines = image.grey, 0, self._find(image.grey, image.drawn)
        writing = sum(line.length / line.height for line in lines)
        if not upright and writing > 1.5 and abs(page_angle(lines)) > np.pi / 4:
            grey, turns = cv2.rotate(grey, cv2.ROTATE_90_COUNTERCLOCKWISE), 1
            lines = self._find(grey)
        if self.components.geometry.preparation == "ink map":
            grey = ink_page(grey)
        prior = np.inf if upright else 0 if turns else UPRIGHT_ODDS
        seen, flipped = self._either_way_up(grey, lines, prior)
        if flipped:
            grey, turns = cv2.rotate(grey, cv2.ROTATE_180), turns + 2
            sureness = min(line.upright for line in seen)
            again = on_threads(partial(self.line, grey), self._find(grey))
            seen = [line._replace(upright=sureness) for line in again]
        alphabet = self.components.alphabet
        cropped = is_cropped(image)
        legible = [_is_kept(line, alphabet, cropped) for line in seen]
        of_line = {id(line.strip.line): line for line in compress(seen, legible)}
        illegible = [
            line
            for line in seen
            if id(line.strip.line) not in of_line
            and (is_worth_notice(line.strip.line, cropped) or (cropped and not of_line))
        ]
        blocks = [
            [SeenRow([of_line[id(line)] for line in row], alphabet) for row in block]
            for block in in_blocks([line.strip.line for line in of_line.values()])
        ]
        return SeenPage(image, grey, turns, blocks, illegible)

    def line(self, grey: np.ndarray, line: TextLine, slant: float = 0) -> SeenLine:
        components = self.components
        cut = grey_strip if components.geometry.preparation == "grey" else ink_strip
        strip = cut(grey, line, components.geometry, slant)
        frames = strip_frames(strip.pixels, components.line_network, components.alphabet)
        if components.geometry.preparation == "grey":
            frames = with_stops_checked(frames, strip, grey, components.alphabet)
        if self.writer:
            frames = self.writer.adapted(strip, frames)
        if components.folder.settings["line"]["skipped"] == "struck":
            return SeenLine(strip, *without_struck(frames, components.alphabet))
        return SeenLine(strip, frames, [])

    def second_looks(
        self, grey: np.ndarray, seen: SeenLine, first: int, stop: int
    ) -> Iterator[Frames]:
        """Other views of the ink in a span of a line's frames."""
        line, frame = seen.strip.line, self.components.geometry.frame
        start, end = seen.strip.along[[frame * first, frame * stop - 1]]
        around = AROUND * line.height
        offset = max(start - around, 0)
        part = line.part(offset, min(end + around, line.length))
        if seen.struck or part.length < 1:
            return
        for slant, size, width in VIEWS:
            other = replace(part, height=size * line.height, pitch=width * line.pitch)
            view = self.line(grey, other, slant)
            along = view.strip.along[::frame] + offset
            yield view.frames.take(slice(*along.searchsorted([start, end])))

    def _find(self, grey: np.ndarray, drawn: bool = False) -> list[TextLine]:
        return find_lines(grey, self.components.finder_network, drawn)

    def _either_way_up(
        self, grey: np.ndarray, lines: list[TextLine], prior: float
    ) -> tuple[list[SeenLine], bool]:
        """The lines as seen, and whether the page is upside down. `prior` is the odds against."""
        seen = on_threads(partial(self.line, grey), lines)
        suspects = [i for i, line in enumerate(seen) if line.frames.upside_down > SUSPECT]
        if not suspects or prior == np.inf:
            return seen, False
        others = on_threads(lambda index: self.line(grey, lines[index].reversed()), suspects)
        odds = np.array([line.frames.upside_down - SUSPECT for line in seen]).clip(-10, 0)
        for index, other in zip(suspects, others, strict=True):
            odds[index] = _wrong_way_up(seen[index].frames) - _wrong_way_up(other.frames)
        # A line that runs across the page, as up a margin, is the right way up by itself.
        level = np.array([abs(line.direction[0]) > 0.7 for line in lines])
        page_odds = float((odds * level) @ [line.sureness for line in lines]) - prior
        for index, other in zip(suspects, others, strict=True):
            if odds[index] > (4 * UPRIGHT_ODDS if level[index] else 0):
                seen[index] = other
        return [line._replace(upright=sigmoid(abs(page_odds))) for line in seen], page_odds > 0


def _wrong_way_up(frames: Frames) -> float:
    """A score whose difference between the two views of a line is the log odds between them."""
    return 0.5 * frames.upside_down - 0.6 * float(np.log(frames.chances.max(1)).sum())


def _is_kept(line: SeenLine, alphabet: Alphabet, cropped: bool) -> bool:
    sureness = line.strip.line.sureness
    if line.struck:
        return sureness > WORTH_NOTICE
    return is_legible(line.frames.chances, sureness, alphabet, cropped)


def as_one_row(page: SeenPage) -> SeenPage:
    """For writing that is one entry, however many lines it takes."""
    rows = page.rows
    return replace(page, blocks=[[SeenRow(page.lines, rows[0].alphabet)]] if rows else [])
