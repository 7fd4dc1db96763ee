"""Output formats. Each is a head, a piece for each input, and a foot, so that a run can stream."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import orjson

from ocrmem.errors import InputError
from ocrmem.reading.results import Box, Failure, FormReading, Reading, enclosing

Outcome = Reading | Failure | list[FormReading]
TESSERACT_COLUMNS = (
    "level page_num block_num par_num line_num word_num left top width height conf text"
)


@dataclass(frozen=True)
class Format:
    piece: Callable[[Any, int], str]  # from an outcome, and the number of pages before it
    head: str = ""
    foot: str = ""


def choose_format(name: str, field_names: Sequence[str] | None, source: str | None) -> Format:
    """`source` is the input, if there is only one."""
    if name == "json":
        return Format(lambda outcome, _: "".join(map(json_line, _each(outcome))))
    if field_names is not None:
        if name != "csv":
            raise InputError("--fields gives --format csv or json")
        return _form_csv(field_names)
    if name in ("hocr", "alto"):
        return _xml(name, source)
    return {
        "text": Format(lambda outcome, _: getattr(outcome, "text", "") + "\n"),
        "csv": Format(_csv_row, _csv([["source", "text", "confidence", "error"]])),
        "tsv": Format(_tsv_rows, TESSERACT_COLUMNS.replace(" ", "\t") + "\n"),
    }[name]


def _each(outcome: Outcome) -> Sequence[Reading | Failure | FormReading]:
    return outcome if isinstance(outcome, list) else [outcome]


def printable(source: str | None) -> str | None:
    """A file name need not be UTF-8, but our output must."""
    return source and source.encode(errors="backslashreplace").decode()


def json_line(result: Reading | Failure | FormReading) -> str:
    fields = vars(result) | {"source": printable(result.source)}
    return orjson.dumps(fields, option=orjson.OPT_APPEND_NEWLINE).decode()


def _inert(cell: object) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if (
        isinstance(cell, str)
        and re.match(r"\s*[=+\-@]|[\t\r]", cell)
        and not re.fullmatch(r"-[\d.]*", cell)
    ):
        return "'" + cell
    return cell


def _csv(rows: Iterable[Iterable[object]]) -> str:
    csv.writer(text := io.StringIO()).writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _csv_row(outcome: Reading | Failure, _: int) -> str:
    if isinstance(outcome, Failure):
        return _csv([[printable(outcome.source), "", "", outcome.error]])
    return _csv([[printable(outcome.source), outcome.text, outcome.confidence, ""]])


def _form_csv(names: Sequence[str]) -> Format:
    columns = [name + suffix for name in names for suffix in ("", "_confidence", "_review")]

    def row(form: Any) -> list[object]:
        if isinstance(form, Failure):
            return [printable(form.source), "", *[""] * len(columns), "true", form.error]
        cells = [
            c for f in form.fields.values() for c in (f.text, f.confidence, str(f.review).lower())
        ]
        return [printable(form.source), form.page, *cells, str(form.review).lower(), ""]

    head = _csv([["source", "page", *columns, "review", "error"]])
    return Format(lambda outcome, _: _csv(map(row, _each(outcome))), head)


def whole(box: Box) -> tuple[int, int, int, int]:
    """Left, top, width and height, in the whole numbers that OCR formats require."""
    left, top, right, bottom = (max(round(edge), 0) for edge in box)
    return left, top, right - left, bottom - top


def _tsv_rows(outcome: Reading | Failure, pages_before: int) -> str:
    rows: list[tuple[object, ...]] = []
    for number, page in enumerate(getattr(outcome, "pages", []), pages_before + 1):
        rows.append((1, number, 0, 0, 0, 0, *whole(page.box), -1, ""))
        if page.lines:
            block = whole(enclosing([line.box for line in page.lines]))
            rows += [
                (2, number, 1, 0, 0, 0, *block, -1, ""),
                (3, number, 1, 1, 0, 0, *block, -1, ""),
            ]
        for row, line in enumerate(page.lines, 1):
            rows.append((4, number, 1, 1, row, 0, *whole(line.box), -1, ""))
            for place, word in enumerate(line.words, 1):
                found = *whole(word.box), f"{100 * word.confidence:.2f}", _inert(word.text)
                rows.append((5, number, 1, 1, row, place, *found))
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def _xml(name: str, source: str | None) -> Format:
    from ocrmem import __version__
    from ocrmem.outputs.templating import templates

    helpers = {"whole": whole, "enclosing": enclosing, "version": __version__}
    macros: Any = templates().get_template(f"{name}.xml").make_module(helpers)

    def piece(outcome: Reading | Failure, pages_before: int) -> str:
        pages = enumerate(getattr(outcome, "pages", []), pages_before + 1)
        return "".join(macros.page(page, number, outcome.source or "") for number, page in pages)

    return Format(piece, str(macros.head(source)), str(macros.foot()))
