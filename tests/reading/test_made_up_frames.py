"""Decoding, on frames that are written out here, so that no test hangs on the shipped weights."""

import numpy as np
import pytest

from ocrmem.inputs.pages import page_image
from ocrmem.layout.line import TextLine
from ocrmem.layout.strips import Strip
from ocrmem.reading.guesses import guess_words
from ocrmem.reading.sight import SeenLine, SeenPage, SeenRow
from ocrmem.recognition.frames import Frames, fold
from ocrmem.recognition.struck import without_struck

STRUCK = "\u0336"
U_OR_V = {"u": 0.3, "v": 0.7}


def seen_line(alphabet, glyphs, y):
    """Each glyph is a character, or the chances of several. It gets one frame in three."""
    cased = np.full((3 * len(glyphs) + 3, alphabet.classes), 1e-9)
    cased[:, alphabet.blank] = 1
    for place, glyph in enumerate(glyphs):
        cased[3 * place + 2, alphabet.blank] = 1e-6
        for character, chance in ({glyph: 1} if isinstance(glyph, str) else glyph).items():
            cased[3 * place + 2, alphabet.encode(character) or alphabet.blank] = chance
    cased /= cased.sum(1, keepdims=True)
    frames, columns = (
        Frames(np.ones((len(cased), 64)), cased, fold(cased, alphabet)),
        4 * len(cased),
    )
    line = TextLine(np.array([[0.0, y], [columns, y]]), 20, 12)
    strip = Strip(np.zeros((32, columns), np.uint8), line, np.arange(columns), np.arange(-16.0, 16))
    return SeenLine(strip, *without_struck(frames, alphabet))


@pytest.fixture
def read(model, monkeypatch):
    monkeypatch.setattr("ocrmem.reading.sight.VIEWS", ())

    def read(*lines, illegible=(), height=200, **options):
        alphabet, grey = model.components.alphabet, np.full((height, 900), 255, np.uint8)
        seen = [seen_line(alphabet, line, 20 + 40 * row) for row, line in enumerate(lines)]
        rows = [SeenRow([line], alphabet) for line in seen]
        lost = [seen_line(alphabet, line, 180) for line in illegible]
        return model.reader(**options).read_pages(
            None, [SeenPage(page_image(grey), grey, 0, [rows], lost)]
        )

    return read


def test_context_settles_a_careless_letter(read):
    careless = ["q", U_OR_V, *"ick"]
    (word,) = read(careless).words
    assert word.text == "quick"
    assert "".join(glyph.memoryless for glyph in word.glyphs) in ("qvick", "quick")
    assert word.alternatives[0].text == "qvick"
    assert read(careless, decoder="bayes", memory=1).text == "quick"
    assert read(careless, context_weight=0).text == "qvick"
    assert read(careless, words=["Qvick"]).text == "qvick"


def test_the_words_around_settle_a_word(read):
    doubtful = ["b", {"a": 0.5, "e": 0.5}, "d"]
    assert read([*"went to ", *doubtful]).text == "went to bed"
    assert read([*"is too ", *doubtful]).text == "is too bad"
    assert read("went to", doubtful).text == "went to\nbed"
    assert read([*doubtful, *" news"]).text == "bad news"
    assert read([*doubtful, *" and breakfast"]).text == "bed and breakfast"


@pytest.mark.parametrize("text", ["2+3=5", "$45.00", "(415) 555-0172", "Große Straße", "Éloïse"])
def test_signs_and_accents_are_kept(read, text):
    reading = read(text)
    assert reading.text == text and reading.confidence > 0.8


@pytest.mark.parametrize(
    ("glyphs", "text"),
    [
        (["1", {"O": 0.8, "0": 0.2}, *"th"], "10th"),
        ([*"12", {"1": 0.7, "/": 0.3}, *"25/91"], "12/25/91"),
        ([*"1423", {")": 0.7, "7": 0.3}], "14237"),
        ([*"(1423", {")": 0.7, "7": 0.3}], "(1423)"),
        (["2", {")": 0.8, "7": 0.2}], "2)"),
        ([*"turn", {"-": 0.5, "_": 0.5}, *"left()"], "turn_left()"),
        ([*"turn", {"-": 0.5, "_": 0.5}, *"off"], "turn-off"),
        ("1423) 4 -5", "1423) 4 -5"),
    ],
)
def test_a_usual_format_settles_a_doubt_but_not_clear_ink(read, glyphs, text):
    assert read(glyphs).text == text


@pytest.mark.parametrize("short", ["7", "4"])
def test_the_next_word_does_not_swallow_a_short_one(read, short):
    doubtful = {short: 0.6, "y": 0.39, "": 0.01}
    glyphs = [*"clause", {" ": 0.9, "": 0.1}, doubtful, *" would be"]
    assert read(glyphs).text == f"clause {short} would be"


@pytest.mark.parametrize("gap", [" ", {" ": 0.9, "": 0.1}])
def test_a_word_that_may_have_been_left_out_leaves_doubt(read, gap):
    reading = read([*"going", gap, {"7": 0.1, "": 0.9}, gap, *"to be"])
    assert reading.text == "going to be"
    assert 1 - reading.confidence > 3 * (1 - read("going to be").confidence)


def test_a_rare_accent_needs_clearer_ink_than_a_common_one(read):
    assert read([*"caf", {"é": 0.8, "e": 0.2}]).text == "café"
    assert read([*"stra", {"ï": 0.8, "i": 0.2}, *"ght"]).text == "straight"
    assert read([*"na", {"ï": 0.97, "i": 0.03}, *"ve"]).text == "naïve"


def test_a_word_votes_on_the_case_of_its_letters(read):
    either = {"o": 0.4, "O": 0.6}
    assert read(["w", either, *"rd"]).text == "word"
    assert read([*"W", {"o": 0.6, "O": 0.4}, *"RD"]).text == "WORD"


def test_the_lexicon_settles_a_doubtful_capital_but_not_a_clear_one(read):
    doubtful = [*"we ", {"K": 0.7, "k": 0.3}, *"new on ", {"M": 0.3, "m": 0.7}, *"onday"]
    assert read(doubtful).text == "we knew on Monday"
    assert read(doubtful, context_weight=0).text == "we Knew on monday"
    assert read("we Knew on monday").text == "we Knew on monday"
    assert read([*"so ", {"I": 0.3, "i": 0.7}, *"'ll go"]).text == "so I'll go"


def test_a_capital_tells_a_name_from_a_common_word(read):
    rest = ["a", {"r": 0.6, "n": 0.4}, "y"]
    assert read([*"and m", *rest]).text == "and many"
    assert read([*"and M", *rest]).text == "and Mary"


@pytest.mark.parametrize(("letter", "rival"), ["i1", "xX"])
def test_a_lone_letter_keeps_its_case_and_is_not_taken_for_a_number(read, letter, rival):
    assert read([{letter: 0.7, rival: 0.3}]).text == letter


def test_without_context_the_likeliest_reading_wins(read):
    glyphs = [*"ab", {"": 0.4, "c": 0.37, "e": 0.23}]
    assert read(glyphs, context_weight=0).text == "ab"


def test_an_unknown_mark_shows_and_makes_its_word_unsure(read):
    plain, marked = read("pay 12\ufffd").words
    assert marked.text == "12\ufffd" and marked.confidence < 0.5 < plain.confidence


def test_a_struck_word_is_kept_apart(read):
    reading = read(f"pay {STRUCK}250 350", STRUCK)
    assert reading.text == "pay 350" and reading.confidence > 0.8
    assert [word.text for word in reading.pages[0].struck] == ["250", "\ufffd"]


@pytest.mark.parametrize("chance", [0.4, 0.6])
def test_a_word_that_may_be_struck_leaves_doubt_either_way(read, chance):
    assert read([*"pay ", {STRUCK: chance, " ": 1 - chance}, *"250 350"]).confidence < 0.7


@pytest.mark.parametrize(
    ("written", "options"),
    [
        ("12.50", {"pattern": r"\d+"}),
        ("12.50", {"charset": "0-9"}),
        ("20271", {"pattern": r"\d{4}"}),
        ("202", {"pattern": r"\d{4}"}),
        ("$10", {"only_words": ["£10", "£20"]}),
        ("red cup", {"only_words": ["cup"]}),
    ],
)
def test_obeying_a_constraint_against_the_ink_is_unsure(read, written, options):
    assert read(written, **options).confidence < 0.2


def test_a_constraint_that_only_settles_a_doubt_costs_nothing(read):
    doubtful = ["2", {"O": 0.7, "0": 0.3}, *"27"]
    for options in ({"pattern": r"\d{4}"}, {"charset": "0-9"}):
        reading = read(doubtful, **options)
        assert reading.text == "2027" and reading.confidence > 0.8


def test_writing_that_gave_no_word_lowers_the_confidence(read):
    reading = read("market", illegible=["x"])
    assert reading.words[0].confidence > 0.9 and reading.confidence < 0.5
    assert len(reading.pages[0].unread) == 1
    assert read("market", "").confidence < 0.5


def test_a_picture_of_little_but_writing_gets_its_best_reading(read):
    faint = [{" ": 0.6, "w": 0.4}]
    assert read(faint).text == ""
    reading = read(faint, height=60)
    assert reading.text == "w" and reading.confidence < 0.5


def test_a_second_look_that_misses_the_ink_has_no_vote(model):
    alphabet, steering = model.components.alphabet, model.reader().steering
    doubtful = seen_line(alphabet, [{"3": 0.55, "8": 0.45}, {"5": 0.55, "6": 0.45}], 20).frames
    nothing = seen_line(alphabet, [], 20).frames
    (guess,) = guess_words(doubtful, steering, lambda *_: [nothing, nothing])
    assert guess.text == "35"
