import gzip
import json

import numpy as np
import pytest

from ocrmem import InputError, limits
from ocrmem.inputs.pages import open_pages, page_image
from ocrmem.inputs.sources import Item
from ocrmem.server.pen_font import write
from tests.helpers import ink_lines

STROKES = write("strokes")


def inkml(body):
    return f'<ink xmlns="http://www.w3.org/2003/InkML">{body}</ink>'.encode()


def test_ink_in_every_form(model):
    timed = [[[*point, 7, 0.5] for point in stroke] for stroke in STROKES]
    document = json.dumps({"who": "x", "strokes": [[], *timed]}, indent=1).encode()
    traces = "".join(f"<trace>{', '.join(f'{x} {y}' for x, y in s)}</trace>" for s in STROKES)
    forms = document, b"\xef\xbb\xbf" + document, gzip.compress(document), inkml(traces), timed
    assert [model.read(form) for form in forms] == [model.read(STROKES)] * 5
    assert model.read(STROKES).text == "strokes"


@pytest.mark.parametrize(("scale", "shift"), [(1e-4, 0), (1, -5000), (3000, 1e9)])
def test_boxes_are_in_the_units_of_the_ink(model, scale, shift):
    moved = [np.array(stroke) * scale + shift for stroke in STROKES]
    (word,) = model.read(moved).words
    points = np.concatenate(moved)
    assert word.text == "strokes"
    assert word.box == pytest.approx([*points.min(0), *points.max(0)], abs=3 * scale, rel=0)


def pages(content):
    return [[stroke.tolist() for stroke in page] for page in open_pages(Item(None, content))]


def trace_format(*channels, name=""):
    listed = "".join(f"<channel name={channel}/>" for channel in channels)
    return f'<traceFormat xml:id="{name}">{listed}</traceFormat>'


def source(across, down):
    stated = (
        f'<channelProperty channel="{axis}" name="resolution" value="{value}" units="1/{unit}"/>'
        for axis, (value, unit) in zip("XY", (across, down), strict=True)
    )
    properties = f"<channelProperties>{''.join(stated)}</channelProperties>"
    return f"<context><inkSource>{XY}{properties}</inkSource></context>"


def transform(*mappings):
    return f"<context><canvasTransform>{''.join(mappings)}</canvasTransform></context>"


def affine(rows):
    return f'<mapping type="affine"><affine>{rows}</affine></mapping>'


XY, TXY = trace_format('"X"', '"Y"'), trace_format('"T"', '"X"', '"Y"', name="f")
UPWARDS = trace_format('"T"', '"Y" orientation="-ve"', '"X"')
HIDDEN = (
    '<definitions><trace>7 7</trace><traceGroup xml:id="g">'
    '<trace xml:id="t">1 1, 2 2, 3 3</trace><trace>4 4, 5 5</trace></traceGroup></definitions>'
)
DOCUMENTS = {
    "the standard's differences": (
        "<trace>1125 18432,'23'43,\"7\"-8,3-5,7 -3</trace>",
        [[[1125, 18432], [1148, 18475], [1178, 18510], [1211, 18540], [1251, 18567]]],
    ),
    "a group's context, and a lifted pen": (
        f'<definitions><context xml:id="c">{UPWARDS}</context></definitions>'
        '<traceGroup contextRef="#c"><trace>9 1 2, 9 3 4</trace>'
        '<trace type="penUp">0 0 0</trace></traceGroup><trace>5 6</trace>',
        [[[2, -1], [4, -3]], [[5, 6]]],
    ),
    "an unused format": (f"<definitions>{TXY}</definitions><trace>1 2</trace>", [[[1, 2]]]),
    "a forgotten format": (f"<definitions>{TXY}</definitions><trace>9 1 2</trace>", [[[1, 2]]]),
    "contexts inherit until the default": (
        f'<definitions>{TXY}</definitions><context traceFormatRef="#f"/><context brushRef="#b"/>'
        '<trace>9 1 2</trace><context contextRef="#DefaultContext"/><trace>3 4</trace>',
        [[[1, 2]], [[3, 4]]],
    ),
    "resolutions": (
        f"{source((100, 'cm'), (50, 'cm'))}<trace>10 10</trace>"
        f"{source((1, 'mm'), (25.4, 'in'))}<trace>3 4</trace>",
        [[[10, 20]], [[30, 40]]],
    ),
    "a canvas": (f"{transform(affine('0 2 1, -1 0 9,'))}<trace>3 4</trace>", [[[9, 6]]]),
    "a canvas and a time": (
        f"{TXY}{transform(affine('0 2 0 1, 0 0 3 0'))}<trace>9 3 4</trace>",
        [[[7, 12]]],
    ),
    "the way back from a canvas": (
        transform('<mapping type="unknown"/>', affine("2 0 0, 0 4 4")) + "<trace>6 8</trace>",
        [[[3, 1]]],
    ),
    "definitions are not drawn": (f"{HIDDEN}<trace>0 0</trace>", [[[0, 0]]]),
    "two views of one trace": (
        f'{HIDDEN}<traceView traceDataRef="#t"/><traceView traceDataRef="t" to="2"/>',
        [[[1, 1], [2, 2], [3, 3]]],
    ),
    "a view of part of a group": (
        f'{HIDDEN}<traceView traceDataRef="#g" from="1:2" to="2:1"/>',
        [[[2, 2], [3, 3]], [[4, 4]]],
    ),
    "a continued trace": (
        '<trace xml:id="a">1 1</trace><trace continuation="end" priorRef="#a">2 2</trace>',
        [[[1, 1]], [[1, 1], [2, 2]]],
    ),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_inkml_as_in_the_standard(name):
    body, expected = DOCUMENTS[name]
    (strokes,) = pages(inkml(body))
    assert [np.round(stroke, 6).tolist() for stroke in strokes] == expected


def test_a_notebook_has_pages_and_only_its_pen_writes():
    first = (
        '<stroke tool="pen" width="1 1 1">0 0 10 0 20 0 30 0 40 0</stroke>'
        '<stroke tool="highlighter">0 1 40 1</stroke>'
        '<stroke tool="eraser" width="8">20 -30 20 30</stroke><stroke>20 0 20 1</stroke>'
    )
    notebook = f"<xournal><page><layer>{first}</layer></page><page><layer/></page></xournal>"
    assert pages(gzip.compress(notebook.encode())) == [
        [[[0, 0], [10, 0]], [[30, 0], [40, 0]], [[20, 0], [20, 1]]],
        [],
    ]


@pytest.mark.parametrize("dot", [[[50, 90]], [[50, 90], [50, 90]], [[50, 90], [50.5, 90.5]]])
def test_a_tap_is_drawn_wider_than_a_line(dot):
    sheet = page_image([np.array([[0.0, 0], [0, 100]]), np.array(dot, float)])
    x, y = ((np.array(dot[0]) - sheet.origin) * sheet.scale).round().astype(int)
    ink = 1 - sheet.grey[y] / 255
    line, tap = ink[: x - 8].sum(), ink[x - 8 :].sum()
    assert line == pytest.approx(100 * sheet.scale / 14, rel=0.15)
    assert 1.4 * line < tap < 2 * line


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_json_lines_keep_their_line_numbers(model, tmp_path, ending):
    first, second = ink_lines(tmp_path / "plain", ["one", "two"]).read_text().splitlines()
    path = tmp_path / "INK.JSONL.GZ"
    path.write_bytes(gzip.compress(ending.join([first, "", "{broken", second]).encode()))
    one, broken, two = model.read_many([path], errors="yield")
    assert [result.source for result in (one, broken, two)] == [f"{path}:{n}" for n in (1, 3, 4)]
    assert (one.text, two.text, broken.error[:14]) == ("one", "two", "not valid JSON")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"strokes": [[[0, NaN]]]}', "NaN"),
        ([[[0, float("inf")]]], "infinite"),
        (b'{"points": []}', 'no "strokes"'),
        (b'{"strokes": [[["1", "2"]]]}', "as numbers"),
        (b'{"strokes": [[1, 2]]}', "as numbers"),
        (b'{"strokes": null}', "as numbers"),
        ('{"strokes": []}'.encode("utf-16"), "UTF-8"),
        ([np.zeros((limits.POINTS + 1, 2))], "points is past the limit"),
        (b'<!DOCTYPE ink [<!ENTITY a "1 2">]><ink><trace>&a;</trace></ink>', "entities"),
        (inkml("<trace>1 two</trace>"), "not made of numbers"),
        (inkml('<traceView xml:id="v" traceDataRef="#v"/>'), "refers to itself"),
        (inkml('<context xml:id="c" contextRef="#c"/>'), "refers to itself"),
        (inkml(transform('<mapping type="mathml"/>') + "<trace>1 2</trace>"), "must be affine"),
        (b"<xournal><page><stroke>1 2 3</stroke></page></xournal>", "x without its y"),
        (b"<svg/>", "save it as PNG"),
        (b"<html/>", "not InkML"),
        (b'{\n"strokes": [,]}', "line 2, column 13"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=range(18),
)
def test_bad_ink_names_the_cause(model, content, message):
    with pytest.raises(InputError, match=message):
        model.read(content)


def test_unpacked_size_is_limited(model, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more"):
        model.read(gzip.compress(bytes(5000)))


def test_drawn_ink_maps_back_to_where_the_pen_was():
    angles, middle = np.linspace(0, 2 * np.pi, 200), np.array([30.0, 70.0])
    image = page_image([middle + 20 * np.column_stack([np.cos(angles), np.sin(angles)])])
    ink = 255.0 - image.grey
    rows, columns = np.indices(ink.shape) + 0.5
    seen = np.array([np.average(columns, weights=ink), np.average(rows, weights=ink)])
    assert seen == pytest.approx((middle - image.origin) * image.scale, abs=0.05)
