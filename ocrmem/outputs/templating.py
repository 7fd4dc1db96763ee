"""Jinja templates, which escape every value, and the pictures that reports embed."""

import base64
import io
import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
import orjson

from ocrmem.files import write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")  # colour-blind safe


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ocrmem.outputs"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: _NOT_IN_XML.sub("\ufffd", value) if type(value) is str else value,
    )
    environment.filters["percent"] = lambda share, digits=2: f"{share:.{digits}%}"
    return environment


def write_page(out: Path, name: str, figures: dict[str, Any], **values: Any) -> None:
    """Write `name.html` from its template, and the figures behind it as `name.json`."""
    page = templates().get_template(f"{name}.html").render(values)
    options = orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    write_atomically(out / f"{name}.json", orjson.dumps(figures, option=options))
    write_atomically(out / f"{name}.html", page)
    print(f"Wrote {out / name}.html and {name}.json")


def data_uri(png: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(png).decode()


def panels(count: int, height: float = 3.2, across: int = 4) -> tuple["Figure", list[Any]]:
    from matplotlib.figure import Figure

    columns, rows = min(count, across), -(-count // across)
    figure = Figure((max(12 * columns / across, 6), height * rows), layout="constrained")
    axes = [figure.add_subplot(rows, columns, index + 1) for index in range(count)]
    for axis in axes:
        axis.spines[["top", "right"]].set_visible(False)
        axis.set_prop_cycle(color=COLOURS)
        axis.grid(axis="y", alpha=0.25)
        axis.set_axisbelow(True)
    return figure, axes


def embedded(figure: "Figure") -> str:
    figure.savefig(png := io.BytesIO(), format="png", dpi=120, metadata={"Software": None})
    return data_uri(png.getvalue())
