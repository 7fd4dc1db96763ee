import csv
import io
import os
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from PIL import Image

from tests.helpers import picture

NASTY = '=1+1 <b>&"é\x01.png'
ALTO = {"": "http://www.loc.gov/standards/alto/ns-v4#"}


@pytest.fixture
def note(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    picture("two words\nbelow").save(NASTY)
    return NASTY


def test_json_follows_the_contract(cli, note):
    (record,) = cli("read", note, "--format", "json").records
    assert (record["source"], record["text"]) == (note, "two words\nbelow")
    assert list(record["words"][0]) == ["text", "confidence", "box", "alternatives", "glyphs"]
    assert list(record["words"][0]["glyphs"][0]) == ["char", "confidence", "box", "memoryless"]


def test_csv_runs_no_formula(cli, note):
    good, bad = csv.DictReader(io.StringIO(cli("read", note, "@gone.png", "--format", "csv").out))
    assert (good["source"], good["text"]) == ("'" + note, "two words\nbelow")
    assert (bad["source"], bad["error"]) == ("'@gone.png", "no such file or directory")


def test_tsv_levels_and_boxes(cli, model, note):
    rows = list(
        csv.DictReader(io.StringIO(cli("read", note, note, "--format", "tsv").out), delimiter="\t")
    )
    assert "".join(row["level"] for row in rows) == "12345545" * 2
    left, top, right, bottom = model.read(note).words[2].box
    expected = [5, 2, 1, 1, 2, 1, left, top, right - left, bottom - top]
    assert [int(cell) for cell in list(rows[-1].values())[:10]] == expected


@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")
def test_tsv_has_tesseracts_columns(cli, note):
    theirs = subprocess.run(["tesseract", note, "-", "tsv"], capture_output=True, text=True).stdout
    assert cli("read", note, "--format", "tsv").out.splitlines()[0] == theirs.splitlines()[0]


def test_hocr(cli, model, note):
    root = ElementTree.fromstring(cli("read", note, note, "--format", "hocr").out)
    words = root.findall(".//*[@class='ocr_page']/*[@class='ocr_line']/*[@class='ocrx_word']")
    assert [word.text for word in words] == ["two", "words", "below"] * 2
    assert (
        words[0]
        .get("title")
        .startswith("bbox {} {} {} {}; x_wconf ".format(*model.read(note).words[0].box))
    )
    assert root.find(".//*[@class='ocr_page']").get("title").startswith('image "=1+1 <b>&\\"é')
    ids = [element.get("id") for element in root.iter() if element.get("id")]
    assert len(ids) == len(set(ids)) == 12


def test_alto(cli, note):
    root = ElementTree.fromstring(cli("read", note, "--format", "alto").out)
    assert root.findtext("Description/sourceImageInformation/fileName", None, ALTO).startswith(
        "=1+1 <b>&"
    )
    first, second = root.findall("Layout/Page/PrintSpace/TextBlock/TextLine", ALTO)
    assert [child.get("CONTENT") for child in (*first, *second)] == ["two", None, "words", "below"]
    assert 0 <= float(first[0].get("WC")) <= 1


@pytest.mark.parametrize("kind", ["json", "csv", "hocr", "alto"])
def test_a_file_name_that_is_not_utf8(cli, note, kind):
    os.rename(note, name := os.fsdecode(b"caf\xe9.png"))
    done = cli("read", name, "--format", kind)
    assert done.status == 0 and "below" in done.out


def test_overlays_of_files_with_one_name_stay_apart(cli, tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        picture("market").save(tmp_path / folder / "word.png")
    for _ in range(2):  # the second run must not read the first one's pictures
        assert cli("read", tmp_path, "--overlay", tmp_path / "seen").out == "market\nmarket\n"
    pictures = [Image.open(path) for path in (tmp_path / "seen").iterdir()]
    assert len(pictures) == 2
    assert (0, 138, 75) in {colour for _, colour in pictures[0].getcolors(10**6)}
