import pytest

from ocrmem import InputError
from ocrmem.datasets.labelled import all_usable, load_labelled


@pytest.mark.parametrize(
    "table",
    [
        "file,label\na.png,007\nb c.png,NA\n",
        "\ufeffFile;Label\r\na.png;007\r\n;\r\nb c.png;NA",
        "My words\n\nlabel\tnote\tfile\n007\tx\ta.png\nNA\t\tb c.png\n",
        '"file", "label"\r"a.png", "007"\r"b c.png", "NA"\r',
    ],
)
def test_tables_as_people_save_them(tmp_path, table):
    (path := tmp_path / "labels.csv").write_bytes(table.encode())
    found = [(item.ink, item.label) for item in load_labelled(path)]
    assert found == [(tmp_path / "a.png", "007"), (tmp_path / "b c.png", "NA")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a.png,one\n", "headed file,label"),
        ("file,label\na.png,one,two\n", ":2: more cells"),
        ('{"strokes": [[[0, 0]]]}\n{}', ':1: no "label"'),
    ],
)
def test_unclear_input_is_named(tmp_path, content, message):
    (path := tmp_path / "labels").write_text(content)
    with pytest.raises(InputError, match=message):
        all_usable(load_labelled(path))
