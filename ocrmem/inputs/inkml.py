"""W3C InkML: the X and Y channels of its traces."""

import re
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from ocrmem import limits
from ocrmem.errors import InputError

_VALUE = re.compile(
    r"""\s*([!'"]?)\s*(-?\s*(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|#[\da-fA-F]+|[TF*?])"""
)
_POINT = re.compile(rf"(?:(?>{_VALUE.pattern}))+\s*")
_ID = "{http://www.w3.org/XML/1998/namespace}id"
Trace = list[list[float]]


def parse_inkml(content: bytes) -> list[Trace]:
    try:
        root = ElementTree.fromstring(content.lstrip())
    except DefusedXmlException:
        raise InputError("InkML with entities is refused; save it without its DOCTYPE") from None
    except (ParseError, LookupError, ValueError) as error:
        raise InputError(f"not well-formed XML ({error})") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag != "ink":
        raise InputError(f"not InkML: the root element is <{root.tag}>, not <ink>")
    limits.check(
        sum((t.text or "").count(",") + 1 for t in root.iter("trace")), limits.POINTS, "points"
    )
    named = {f"#{e.get(_ID) or e.get('id')}": e for e in root.iter()}
    traces, current = [], next(root.iter("traceFormat"), None)
    pending: list[tuple[Element, Element | None]] = [(child, None) for child in reversed(root)]
    while pending:
        element, inherited = pending.pop()
        own = _format_of(element, named)
        layout = own if own is not None else inherited
        if element.tag in ("context", "traceFormat") and own is not None:
            current = own
        elif element.tag in ("traceGroup", "definitions"):
            drawn = [child for child in reversed(element) if child.tag in ("trace", "traceGroup")]
            pending += [(child, layout) for child in drawn]
        elif element.tag == "trace" and element.get("type") != "penUp":
            traces.append(_trace(element.text or "", layout if layout is not None else current))
    return traces


def _format_of(element: Element, named: dict[str, Element]) -> Element | None:
    for _ in range(8):  # references may form a circle
        holds_one = element.tag in ("context", "inkSource", "traceFormat")
        if holds_one and (found := next(element.iter("traceFormat"), None)) is not None:
            return found
        references = (element.get(key) for key in ("traceFormatRef", "inkSourceRef", "contextRef"))
        targets = [named[reference] for reference in references if reference in named]
        if not targets:
            return None
        element = targets[0]
    return None


def _trace(text: str, layout: Element | None) -> Trace:
    channels = [] if layout is None else list(layout.iter("channel"))
    names = [channel.get("name", "").upper() for channel in channels] or ["X", "Y"]
    if "X" not in names or "Y" not in names:
        raise InputError("the InkML trace format has no X and Y channels")
    points = [point for point in text.split(",") if point.strip()]
    if bad := next((point for point in points if not _POINT.fullmatch(point)), None):
        raise InputError(f"an InkML point is not made of numbers: {bad.strip()[:30]!r}")
    values = [_VALUE.findall(point) for point in points]
    axes = []
    for index in (names.index("X"), names.index("Y")):
        if any(len(point) <= index or point[index][1] in "TF?" for point in values):
            raise InputError("an InkML point lacks its X or Y")
        sign = -1 if channels and channels[index].get("orientation") == "-ve" else 1
        axes.append([sign * value for value in _channel([point[index] for point in values])])
    return [list(point) for point in zip(*axes, strict=True)]


def _channel(values: list[tuple[str, str]]) -> list[float]:
    """From a prefix on, values are explicit (!), or first (') or second (") differences."""
    positions: list[float] = []
    order, position, velocity, number = "!", 0.0, 0.0, 0.0
    for prefix, text in values:
        order = prefix or order
        if text != "*":
            number = int(text[1:], 16) if text[0] == "#" else float("".join(text.split()))
        velocity = {"!": number - position, "'": number, '"': velocity + number}[order]
        position = number if order == "!" else position + velocity
        positions.append(position)
    return positions
