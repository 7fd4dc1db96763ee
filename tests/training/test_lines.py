import json
import random
from functools import partial
from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from rapidfuzz.distance import Levenshtein

import ocrmem
from ocrmem.datasets.labelled import Labelled
from ocrmem.language.alphabet import LETTERS, Alphabet
from ocrmem.layout.strips import Geometry
from ocrmem.network import Network
from ocrmem.recognition.frames import find_peaks
from ocrmem.server.pen_font import write
from tests.helpers import picture

torch = pytest.importorskip("torch", reason="needs the train extra")

from ocrmem.training import export, finder, line_model, lines  # noqa: E402
from ocrmem.training.line_network import LineNetwork  # noqa: E402
from ocrmem.training.material import labels  # noqa: E402
from ocrmem.training.material.clutter import clutter  # noqa: E402
from ocrmem.training.material.school_forms import FORMS, school_form  # noqa: E402
from ocrmem.training.material.supply import Source, Supply  # noqa: E402
from ocrmem.training.samples import samples  # noqa: E402


def ink(text, seed=0):
    return Labelled("", text, [np.array(stroke, float) for stroke in write(text, seed)])


@pytest.fixture(scope="module")
def supply():
    rng = random.Random(0)
    texts = [" ".join("".join(rng.choices("aknos", k=3)) for _ in range(2)) for _ in range(150)]
    return Supply([ink(text, seed) for seed, text in enumerate(texts)], [])


def strips(supply, seed, count):
    made = samples(list(supply.sources.values()), Geometry(), random.Random(seed))
    return list(islice((strip for strip in made if not strip.upside_down), count))


def spelt(logits):
    return "".join((Alphabet().characters + "#")[i] for i in logits[find_peaks(logits)].argmax(1))


def test_a_new_network_learns_and_eight_bits_keep_it(supply, tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "BATCH_FRAMES", 512)
    torch.manual_seed(0)
    network, unseen = LineNetwork(Alphabet().classes, size=64), strips(supply, 1, 60)

    def floats():
        with torch.no_grad():
            return [
                spelt(network.eval()(torch.tensor(s.pixels)[None, None] / 255)[1][0].numpy())
                for s in unseen
            ]

    def error(texts, wanted):
        return sum(map(Levenshtein.distance, texts, wanted)) / sum(map(len, wanted))

    truth = [strip.label for strip in unseen]
    assert error(floats(), truth) > 0.8
    sources = list(supply.sources.values())
    lines.train_line_network(network, sources, Geometry(), 350, tmp_path / "lines.pt", 8e-3)
    assert error(floats(), truth) < 0.25

    examples = [strip.pixels[None] for strip in strips(supply, 2, 30)]
    module = line_model.LineExport(network, torch.nn.Identity())
    exact = export.to_onnx(module, examples[0], 2, line_model.OUTPUTS)
    assert b"line_network.py" not in exact
    for file, tolerance in ((exact, 0.001), (export.to_int8(exact, examples), 0.06)):
        run = Network(file)
        assert error([spelt(run(s.pixels[None])[1][0]) for s in unseen], floats()) < tolerance


def test_strips_in_one_row_do_not_see_each_other(supply):
    network = LineNetwork(Alphabet().classes, size=64).eval()
    batch = next(lines.batches(iter(strips(supply, 0, 200))))
    with torch.no_grad():
        together = network(torch.tensor(batch.pixels)[None, None] / 255, torch.tensor(batch.used))[
            1
        ]
        alone = [network(torch.tensor(s.pixels)[None, None] / 255)[1][0] for s in batch.strips]
    assert_allclose(together[0, batch.used > 0], torch.cat(alone), atol=1e-5)


def test_the_finder_learns_where_writing_is(supply, tmp_path, monkeypatch):
    monkeypatch.setattr(finder, "PICTURES", ((6, (64, 128)),))
    network = Network(
        finder.export_finder(finder.train_finder(supply, [], 200, tmp_path / "f.pt"), supply, [])
    )
    page = Image.new("L", (160, 96), 255)
    page.paste(picture("ask on", scale=0.3, pen=2), (10, 4))
    writing = network(finder.finder_input(np.asarray(page))[None])[0][0, 1]
    assert writing[5:8, 8:25].mean() > 0.5 > 0.1 > writing[16:].mean()


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("M^me >de la< rue ><", "Mme \u0336de \u0336la rue \u0336"),
        ("a > b < c, x^2", "a > b < c, x^2"),
        ("l\u2019e\u0301te\u0301 č π", "l'été c \ufffd"),
    ],
)
def test_a_transcribers_marks(label, expected):
    assert labels.spelt(Labelled("", label, None, region=("somewhere",))) == expected


def test_fine_tuning_learns_a_new_hand_and_keeps_the_rest(cli, model, tmp_path):
    """This writer's `s` looks like an `x`."""
    rng, rows = random.Random(0), ["file,label"]
    for number in range(30):
        label = " ".join("".join(rng.choices("ssaeinrt", k=4)) for _ in range(3))
        picture(label.replace("s", "x"), number).save(tmp_path / f"{number}.png")
        rows.append(f"{number}.png,{label}")
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    done = cli(
        "train", "--fine-tune", "--line-steps", 40, "--labels", tmp_path, "--out", tmp_path / "m"
    )
    assert done.status == 0
    own, written = ocrmem.load(tmp_path / "m"), picture("taxer", seed=99)
    assert [one.read(written, context_weight=0).text for one in (model, own)] == ["taxer", "taser"]
    for kept in ("glyphs.onnx", "finder.onnx", "language.npz"):
        assert own.components.folder.files[kept] == model.components.folder.files[kept]
    card = (tmp_path / "m" / "MODEL_CARD.md").read_text()
    assert card.index("--only line") < card.index("--fine-tune --line-steps 40")


def test_keeping_a_share_of_the_old_weights():
    new, old = LineNetwork(5, 16), LineNetwork(5, 16)
    old.stem[1].running_var.fill_(5)
    head = 0.75 * new.head.weight.detach() + 0.25 * old.head.weight.detach()
    line_model.blend(new, old, 0.25)
    assert_allclose(new.head.weight.detach(), head, atol=1e-6)
    assert_allclose(new.stem[1].running_var, 2)


def test_every_kind_of_made_up_line_is_labelled_in_the_alphabet():
    from matplotlib import get_data_path

    characters = [c for c in Alphabet().characters if c.isascii() and c != " "]
    items = [ink(text) for text in (*characters, "word", "two words")]
    everything = Supply(items, [f"{get_data_path()}/fonts/ttf/DejaVuSans.ttf"])
    assert set(everything.sources) == {"words", "lines", "glyphs", "captioned", "fonts"}
    written = set("".join(strip.label for strip in strips(everything, 0, 1200)))
    assert (
        {*LETTERS, *"£€°ßé\ufffd", labels.STRUCK}
        <= written
        <= {*Alphabet().characters, labels.STRUCK}
    )


def test_lines_with_no_writing_teach_the_blank():
    photo = np.random.default_rng(0).integers(0, 256, (200, 300), np.uint8)
    source = Source(partial(clutter, [photo]), 1, scanned=True)
    batch = next(lines.batches(samples([source], Geometry(), random.Random(0))))
    assert {strip.label for strip in batch.strips} == {""} and batch.pixels.max() > 200
    network, alphabet = LineNetwork(Alphabet().classes, size=64), Alphabet()
    loss = lines.LineLoss(network.to(lines.DEVICE), alphabet)
    before = loss(batch, 0).item()
    network.head.bias.data[alphabet.blank] += 20
    assert loss(batch, 0).item() < before / 5


@pytest.mark.parametrize("character", FORMS)
def test_school_forms_are_upright_glyphs(character):
    for choice in np.linspace(0, 0.999, 9):
        wide, tall = school_form(character, choice, random.Random(0)).points.max(0)
        assert max(wide, tall) == pytest.approx(1, abs=0.02) and tall > 0.7 and wide > 0.25


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--fine-tune"], "give the writing to learn from with --labels"),
        (["--only", "lines"], "--only takes glyph, line, finder; got lines"),
        (["--language-only", "--labels", "x"], "--language-only trains no network"),
        (["--keep", "0.5"], "--keep is for --fine-tune"),
        (["--line-steps", "5"], "--line-steps is for the line network"),
        (["--backgrounds", "b"], "--backgrounds is for the finder network"),
    ],
)
def test_options_that_would_do_nothing(cli, arguments, message):
    assert message in cli("train", *arguments).problems[0]


def test_someone_elses_model_json_is_not_overwritten(cli, tmp_path):
    (tmp_path / "model.json").write_text(theirs := json.dumps({"format": "layers-model"}))
    done = cli("train", "--language-only", "--out", tmp_path)
    assert "its model.json is not part of a model" in done.problems[0]
    assert (tmp_path / "model.json").read_text() == theirs
