import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps

from ocrmem import InputError
from ocrmem.layout.line import TextLine
from ocrmem.layout.plain_ink import with_stray_ink
from ocrmem.server.pen_font import write
from scripts.bench.saved_forms import SAVED_FORMS, combed, framed, ruled, skewed
from tests.helpers import picture

NOTE = "please bring the keys\nand your jacket\nto the office at 10"


@pytest.mark.parametrize("degrees", [0, 3, -10, 10])
def test_lines_and_words_in_reading_order(model, degrees):
    reading = model.read(skewed(picture(NOTE), degrees))
    assert reading.text.lower() == NOTE
    assert [word for line in reading.pages[0].lines for word in line.words] == reading.words


def test_a_note_in_ink(model):
    assert model.read(write(NOTE)[::-1]).text.lower() == NOTE


def test_boxes_hold_the_ink_on_a_large_tilted_page(model):
    page = Image.new("L", (1800, 1400), 255)
    page.paste(skewed(picture(NOTE), 8), (700, 500))
    uncovered = page.copy()
    for word in model.read(page).words:
        ImageDraw.Draw(uncovered).rectangle(word.box, 255)
        assert word.box[2] - word.box[0] < 180
    assert (np.asarray(uncovered) < 128).sum() < 0.01 * (np.asarray(page) < 128).sum()


def test_wide_letter_spacing_is_not_a_word_gap(model):
    strokes, x = [], 0
    for letter in "wide words":
        strokes += [np.add(stroke, [x, 0]) for stroke in write(letter)]
        x += 85
    assert model.read(strokes).text.lower() == "wide words"


def test_straight_letters_are_not_ruling(model):
    assert model.read(picture("HELL")).text == "HELL"
    assert model.read(picture("T", scale=3)).text.upper() == "T"


def test_empty_ruling_is_not_writing(model):
    blank = Image.new("L", (300, 72), 255)
    pages = ruled(blank, 100, 30, 2), framed(blank, 0, 2), combed(blank, False, 0)
    assert [model.read(page).text for page in pages] == ["", "", ""]


@pytest.mark.parametrize("text", ["7", "by", "to"])
def test_a_frame_is_not_the_lone_character(model, text):
    word = picture(text, scale=0.35)
    for boxed in (combed(word, False, 0), framed(word, 0, 2)):
        assert model.read(boxed).text.lower() == text


@pytest.mark.parametrize("spacing", [26, 30, 34])
def test_lines_that_touch_are_all_read(model, spacing):
    lines = ["please bring the keys along", "and your light jacket", "to the big office"]
    page = Image.new("L", (760, 160), 255)
    for row, line in enumerate(lines):
        written = picture(line, scale=0.4, pen=2)
        page.paste(0, (5, spacing * row), ImageOps.invert(written.convert("L")))
    assert [
        re.findall("[a-z]+", line.text.lower()) for line in model.read(page).pages[0].lines
    ] == [line.split() for line in lines]


@pytest.mark.parametrize("drawn", [False, True])
def test_a_word_between_close_lines_is_taken_into_its_own(drawn):
    ink = np.zeros((130, 400), np.uint8)
    for y in (30, 62, 94):
        for x in range(20, 380, 25):
            ink[y - 9 : y + 9, x : x + 15] = 1
    starts = {30: 20.0, 62: 145.0, 94: 20.0}
    found = [TextLine(np.array([[x, y], [385, y]]), 30, 25) for y, x in starts.items()]
    assert [line.centre[0, 0] for line in with_stray_ink(found, ink, drawn)] == [20, 20, 20]


def test_a_ruled_page_with_a_margin_on_a_dark_table(model):
    page = ruled(ImageOps.expand(picture(NOTE), 60, 255), 150, 72, 2)
    ImageDraw.Draw(page).line((50, 0, 50, page.height), 120, 2)
    assert model.read(ImageOps.expand(page, 25, 40)).text.lower() == NOTE


def test_an_endless_line_is_refused(model):
    with pytest.raises(InputError, match="line heights"):
        model.read(np.tile(np.asarray(picture("mmmm"))[:, 10:-10], 120))


@given(st.integers(0, 10**6))
def test_any_marks_give_a_reading_inside_the_picture(model, seed):
    rng = np.random.default_rng(seed)
    image = Image.new("L", tuple(rng.integers(1, 300, 2)))
    for _ in range(rng.integers(1, 25)):
        corners = np.sort(rng.integers(-10, 300, (2, 2)), 0).ravel().tolist()
        shape = getattr(ImageDraw.Draw(image), rng.choice(["line", "rectangle", "ellipse"]))
        shape(corners, width=int(rng.integers(1, 5)))
    ink = [rng.normal(0, 10 ** rng.uniform(-2, 2, 2), (rng.integers(1, 9), 2)) for _ in range(3)]
    for reading in (model.read(ImageOps.invert(image)), model.read(ink)):
        left, top, right, bottom = reading.pages[0].box
        for glyph in (glyph for word in reading.words for glyph in word.glyphs):
            assert left - 0.01 <= glyph.box[0] <= glyph.box[2] <= right + 0.01
            assert top - 0.01 <= glyph.box[1] <= glyph.box[3] <= bottom + 0.01


@pytest.mark.parametrize("degrees", [90, 180, 270, 35, 150])
def test_any_way_up(model, degrees):
    page = skewed(picture(NOTE), degrees)
    reading = model.read(page)
    assert reading.text.lower() == NOTE
    assert abs((reading.pages[0].rotation + degrees + 180) % 360 - 180) < 4
    first, upright = reading.words[0].box, picture(NOTE)
    marker = Image.new("L", upright.size, 255)
    ImageDraw.Draw(marker).rectangle(model.read(upright).words[0].box, 0)
    around = np.reshape(ImageOps.invert(skewed(marker, degrees)).getbbox(), (2, 2))
    assert np.allclose(np.reshape(first, (2, 2)).mean(0), around.mean(0), atol=10)
    assert np.ptp(np.reshape(first, (2, 2)), axis=0).prod() > 0.5 * np.ptp(around, axis=0).prod()


def test_writing_of_very_different_sizes(model):
    page = Image.new("L", (2400, 1500), 255)
    page.paste(picture("market", scale=5, pen=20), (100, 50))
    page.paste(picture("open on sunday", scale=0.3, pen=2), (200, 1200))
    assert model.read(page).text.lower() == "market\nopen on sunday"


def test_columns_are_read_one_after_another(model):
    left, right = (
        "please bring the keys\nand your old jacket",
        "we will meet at the\noffice after lunch",
    )
    page = Image.new("L", (1300, 200), 255)
    page.paste(picture(left), (10, 10))
    page.paste(picture(right), (700, 10))
    assert [block.text.lower() for block in model.read(page).pages[0].blocks] == [left, right]


def test_a_far_minus_sign_and_a_tapped_dot_are_kept(model):
    digits = [np.array(stroke, float) for stroke in write("3 14")]
    (left, top), (_, bottom) = np.concatenate(digits).min(0), np.concatenate(digits).max(0)
    size, middle = bottom - top, (top + bottom) / 2
    dot = [[(digits[0][:, 0].max() + digits[1][:, 0].min()) / 2, bottom]]
    minus = [[left - 2.6 * size, middle], [left - 2 * size, middle]]
    assert model.read([minus, dot, *digits]).text.replace(" ", "") == "-3.14"


def test_each_glyphs_box_holds_its_own_letter(model):
    letters = [[np.add(stroke, [70 * i, 0]) for stroke in write(c)] for i, c in enumerate("junes")]
    (word,) = model.read([stroke for letter in letters for stroke in letter], charset="a-z").words
    for glyph, letter in zip(word.glyphs, letters, strict=True):
        points = np.concatenate(letter)
        assert np.allclose(glyph.box, [*points.min(0), *points.max(0)], atol=12)


@pytest.mark.parametrize("text", ["is", "no", "jump", "paradox"])
def test_one_small_word_in_a_large_photo(model, text):
    assert model.read(SAVED_FORMS["12-megapixel photo"](picture(text, pen=2))).text.lower() == text
