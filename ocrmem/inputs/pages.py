"""Any one input as grey pages."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
import numpy as np
from PIL import Image

from ocrmem import limits
from ocrmem.errors import InputError
from ocrmem.files import decode, read_bytes, unpack
from ocrmem.inputs import pictures
from ocrmem.inputs.sources import Item, first_character, is_pdf
from ocrmem.inputs.strokes import Strokes, check_strokes, draw, stroke_bounds

STROKE_HEIGHT = 46  # pixels, for the taller strokes: 14 times the width of the line
PEN = 2  # which OpenCV draws 3.3 pixels wide
MARGIN = 8
LARGEST_DRAWING = 5000  # pixels along the diagonal of a square with the drawing's area
PageContent = np.ndarray | Strokes  # one page: grey pixels, or ink


class PageImage(NamedTuple):
    """Pixel (x, y) of `grey` is the point `origin + (x, y) / scale` of the input."""

    grey: np.ndarray
    bounds: tuple[float, float, float, float]
    origin: tuple[float, float] = (0, 0)
    scale: float = 1
    drawn: bool = False


def open_pages(item: Item) -> Iterator[PageContent]:
    """Each page of an item, as grey pixels or strokes. Pages are decoded one at a time."""
    content = read_bytes(item.source or "") if item.content is None else item.content
    if isinstance(content, InputError):
        raise content
    if isinstance(content, bytes | bytearray):
        yield from _decoded(unpack(bytes(content)))
    elif isinstance(content, Image.Image):
        yield pictures.from_image(content)
    elif isinstance(content, np.ndarray) and not (content.ndim == 3 and content.shape[2] == 2):
        yield pictures.from_array(content)
    else:
        yield record_strokes(content)


def _decoded(content: bytes) -> Iterator[PageContent]:
    limits.check(len(content), limits.FILE_BYTES, "bytes")
    opening = first_character(content)
    if not opening:
        raise InputError("the file is empty")
    if is_pdf(content):
        from ocrmem.inputs.pdf import pdf_pages

        yield from pdf_pages(content)
    elif opening == b"<" or content[2:4] in (b"<\0", b"\0<"):
        yield from _xml_pages(content)
    elif opening in b"{[" or content[:2] in (b"\xff\xfe", b"\xfe\xff"):
        yield record_strokes(parse_json(content))
    else:
        yield from pictures.decode_pages(content)


def _xml_pages(content: bytes) -> list[Strokes]:
    from ocrmem.inputs.inkml import inkml_strokes
    from ocrmem.inputs.markup import parse_xml
    from ocrmem.inputs.xournal import notebook_pages

    limits.check(len(content), limits.INK_BYTES, "bytes of ink")
    root = parse_xml(content)
    if root.tag == "ink":
        return [check_strokes(inkml_strokes(root))]
    if root.tag == "xournal":
        return [check_strokes(page) for page in notebook_pages(root)]
    if root.tag == "svg":
        raise InputError("an SVG drawing cannot be read; save it as PNG or PDF")
    raise InputError(f"not InkML or a Xournal++ notebook: the root element is <{root.tag}>")


def parse_json(content: bytes) -> Any:
    """Any JSON value, or an `InputError` that says where the text goes wrong."""
    limits.check(len(content), limits.INK_BYTES, "bytes of JSON")
    encoded = decode(content).encode()
    try:
        return msgspec.json.decode(encoded)
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None
    except msgspec.DecodeError as error:
        cause, _, place = str(error).removeprefix("JSON is malformed: ").partition(" (byte ")
        byte = int(place.rstrip(")") or len(encoded))
        if encoded[byte:].lstrip(b"-").startswith((b"NaN", b"Infinity")):
            raise InputError("a number is NaN or infinite") from None
        lines = encoded[:byte].split(b"\n")
        where = f", at line {len(lines)}, column {len(lines[-1]) + 1}" if place else ""
        raise InputError(f"not valid JSON ({cause}{where})") from None


def record_strokes(record: Any) -> Strokes:
    """The strokes of a `{"strokes": ...}` object, or of a bare list."""
    if isinstance(record, list) and record and isinstance(record[0], dict):
        raise InputError("this is a JSON list of items; write one on each line, as JSON Lines")
    if isinstance(record, dict):
        keys = {str(key).lower(): key for key in record}
        if "strokes" not in keys:
            raise InputError('the JSON object has no "strokes"')
        record = record[keys["strokes"]]
    return check_strokes(record)


def page_image(page: PageContent) -> PageImage:
    """A page as grey pixels. Strokes are drawn dark on white, at a size that reads well."""
    if isinstance(page, np.ndarray):
        return PageImage(page, (0, 0, page.shape[1], page.shape[0]))
    if not page:
        return PageImage(np.full((1, 1), 255, np.uint8), (0, 0, 0, 0), drawn=True)
    points, lengths = np.concatenate(page), [len(stroke) for stroke in page]
    lows, highs = stroke_bounds(points, lengths)
    sizes = highs - lows
    low, high = points.min(0), points.max(0)
    extent = high - low
    # Taller strokes count for more, so that dots and bars do not set the scale.
    heights = np.sort(np.maximum(sizes[:, 1], sizes[:, 0] / 20))
    tall = heights[heights.cumsum().searchsorted(0.6 * heights.sum())]
    widest = max(extent.max() / 8, float(np.sqrt(extent.prod())))
    size = max(tall, widest * STROKE_HEIGHT / LARGEST_DRAWING)
    scale = STROKE_HEIGHT / (size if size > 1e-100 else STROKE_HEIGHT)
    origin = low - MARGIN / scale
    travel = np.abs(np.diff(points, axis=0)).max(1).sum() * scale
    limits.check(travel, limits.PIXELS, "pixels of pen travel")
    grey = 255 - draw((points - origin) * scale, lengths, PEN, MARGIN)
    origin = origin - 0.5 / scale  # OpenCV counts from the middle of the first pixel
    return PageImage(
        grey, (*low.tolist(), *high.tolist()), tuple(origin.tolist()), float(scale), True
    )
