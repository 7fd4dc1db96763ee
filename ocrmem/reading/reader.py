"""From one input to its reading: pages, lines, frames, words."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, pairwise
from typing import Any

import numpy as np

from ocrmem.cores import core_count, on_threads
from ocrmem.errors import InputError
from ocrmem.files import naming
from ocrmem.inputs.pages import PageImage, open_pages, page_image
from ocrmem.inputs.sources import Item, expand
from ocrmem.language.word_lists import word_list
from ocrmem.reading.boxes import baseline_and_polygon, glyph_boxes, span_box
from ocrmem.reading.components import Components
from ocrmem.reading.guesses import Guess, guess_words
from ocrmem.reading.legibility import LIKELY_WRITING, is_imagined
from ocrmem.reading.options import WORD_LISTS, Options
from ocrmem.reading.results import Block, Line, Page, Reading, Word, enclosing
from ocrmem.reading.sight import SeenPage, SeenRow, Sight, Writer, as_one_row
from ocrmem.reading.steering import Steering
from ocrmem.reading.wording import UNSURE, Wording
from ocrmem.recognition.frames import Frames, plain_text


def only_item(given: Any) -> Item:
    items = list(islice(expand([given]), 2))
    if len(items) > 1:
        raise InputError(f"{given}: holds several items; use read_many")
    return items[0]


class Reader:
    """With `one_entry`, a page's writing is one text, to which a pattern or list applies whole."""

    def __init__(
        self,
        components: Components,
        options: Options,
        writer: Writer | None = None,
        one_entry: bool = False,
    ) -> None:
        lists: dict[str, Any] = {name: word_list(getattr(options, name)) for name in WORD_LISTS}
        self.components, self.options = components, replace(options, profile=None, **lists)
        self.writer, self.one_entry = writer, one_entry
        self.steering = Steering(components, self.options, one_entry)
        self.sight = Sight(components, writer)
        self._wording = Wording(components, self.steering)

    def __reduce__(self) -> tuple[Any, ...]:
        """For the workers of a cluster, which have none of our files."""
        return Reader, (self.components, self.options, self.writer, self.one_entry)

    def varied(self, one_entry: bool = False, **changes: Any) -> "Reader":
        """A reader with some options changed."""
        return Reader(self.components, replace(self.options, **changes), self.writer, one_entry)

    def read(self, given: Any) -> Reading:
        """Read a path, a file's bytes, a PIL image, an array or a list of strokes."""
        item = only_item(given)
        with naming(item.source):
            return self(item)

    def __call__(self, item: Item) -> Reading:
        contents, pages = open_pages(item), []
        while some := list(islice(contents, core_count())):
            pages += on_threads(lambda content: self.read_page(page_image(content)), some)
        return _reading(item.source, pages)

    def see(self, item: Item) -> Iterator[SeenPage]:
        for content in open_pages(item):
            yield self.sight.page(page_image(content))

    def read_pages(self, source: str | None, seen: Iterable[SeenPage]) -> Reading:
        return _reading(source, [self._page(page) for page in seen])

    def read_page(self, image: PageImage, upright: bool = False) -> Page:
        """`upright` says that the page need not be turned."""
        return self._page(self.sight.page(image, upright))

    def guesses(self, page: SeenPage, row: SeenRow, before: str = "") -> list[Guess]:
        def look(first: int, stop: int) -> Iterator[Frames]:
            for line, (start, end) in zip(row.lines, pairwise(row.starts), strict=True):
                if start <= first and stop <= end:
                    yield from self.sight.second_looks(page.grey, line, first - start, stop - start)

        insist = page.cropped and row.lines[0].strip.line.sureness > LIKELY_WRITING
        return guess_words(row.frames, self.steering, look, before, insist)

    def read_row(self, page: SeenPage, row: SeenRow, before: str = "") -> Line | None:
        """`before` is the folded text that precedes the row."""
        guesses = self.guesses(page, row, before)
        if not guesses:
            return None
        peaks = [peak for guess in guesses for peak in guess.peaks]
        words = self._wording.words(guesses, row, glyph_boxes(page, row, peaks), before)
        text, box = " ".join([w.text for w in words]), enclosing([w.box for w in words])
        sureness = min([word.confidence for word in words])
        return Line(text, sureness, box, words, *baseline_and_polygon(page, row))

    def _page(self, seen: SeenPage) -> Page:
        seen = as_one_row(seen) if self.one_entry else seen
        blocks, unread = [], [span_box(seen, line.strip) for line in seen.illegible]
        found = on_threads(lambda job: self.read_row(seen, *job), _with_text_before(seen))
        read = iter([None] * len(found) if self._is_imagined(seen, found) else found)
        for rows in seen.blocks:
            lines: list[Line] = []
            for row, line in zip(rows, read, strict=False):
                if line:
                    lines.append(line)
                else:
                    unread += [span_box(seen, own.strip) for own in row.lines if not own.struck]
            if lines:
                text, box = (
                    "\n".join([ln.text for ln in lines]),
                    enclosing([ln.box for ln in lines]),
                )
                blocks.append(Block(text, min([ln.confidence for ln in lines]), box, lines))
        struck = _struck_words(seen)
        sureness = min([part.confidence for part in (*blocks, *struck)], default=1.0)  # type: ignore[attr-defined]
        if unread or (struck and not blocks):  # a drawing can look like a scribbled-out word
            sureness = min(sureness, UNSURE if blocks else 0.0)
        lines = [line for block in blocks for line in block.lines]
        text = "\n".join([block.text for block in blocks])
        return Page(text, sureness, seen.image.bounds, seen.rotation, blocks, lines, struck, unread)

    def _is_imagined(self, seen: SeenPage, lines: list[Line | None]) -> bool:
        if seen.cropped or self.steering.constrained or self.steering.classes is not None:
            return False
        words = [word for line in lines if line for word in line.words]
        return is_imagined([line.strip.line for line in seen.lines], words)


def _reading(source: str | None, pages: list[Page]) -> Reading:
    words = [word for page in pages for line in page.lines for word in line.words]
    text = "\n\n".join([page.text for page in pages if page.text])
    sureness = min([page.confidence for page in pages], default=1.0)
    return Reading(source, text, sureness, words, pages)


def _with_text_before(page: SeenPage) -> list[tuple[SeenRow, str]]:
    """Each row with the plain reading of the one above, so that none need wait for another."""
    rows: list[tuple[SeenRow, str]] = []
    for block in page.blocks:
        above = [plain_text(row.frames.chances, row.alphabet).strip() for row in block[:-1]]
        rows += zip(block, ["", *above], strict=True)
    return rows


def _struck_words(page: SeenPage) -> list[Word]:
    """The confidence of each is the chance that it is crossed out."""
    words = []
    for line in page.lines:
        for text, first, stop, chance in line.struck:
            box = span_box(page, line.strip, *np.array([first, stop]) / len(line.frames.cased))
            words.append(Word(text, round(chance, 4), box, [], []))
    return words
