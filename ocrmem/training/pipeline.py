"""`ocrmem train`, stage by stage. torch is imported only by the stages that need it."""

import shutil
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ocrmem.datasets.emnist import load_emnist
from ocrmem.datasets.labelled import Labelled, all_usable, load_labelled
from ocrmem.errors import InputError, needs_extra
from ocrmem.language.alphabet import ACCENTED, LINE_CHARACTERS
from ocrmem.progress import say
from ocrmem.reading.model_folder import FINDER, ModelFolder, check_replaceable
from ocrmem.training.card import model_card
from ocrmem.training.language import fit_language, keep_language
from ocrmem.training.plan import Plan

if TYPE_CHECKING:
    from ocrmem.training.material.supply import Supply

FEWEST_ITEMS = 10
NEW_RATE, FINE_TUNING_RATE = 2e-3, 6e-4
SHORT_RUN = 1200  # steps
CLUTTER_SHARE = 0.007  # of the line network's characters; a line with no writing counts as two


def train_model(plan: Plan) -> None:
    """Write the model that the plan asks for. Every part that it does not train is kept."""
    plan.check()
    check_replaceable(plan.out)
    if plan.parts:
        with needs_extra("train", "training a network"):
            import onnxscript  # noqa: F401  (needed only at the end, so checked at the start)
            import torch  # noqa: F401
    base, folder = ModelFolder.open(plan.base), ModelFolder.open(plan.base)
    items = [item for path in plan.labels for item in all_usable(load_labelled(path))]
    if 0 < len(items) < FEWEST_ITEMS:
        raise InputError(f"--labels needs {FEWEST_ITEMS} items, as some are kept for validation")
    if "line" not in plan.parts and not plan.language_only:
        say(f"The line network is kept from {plan.base or 'the shipped model'}.")
    made, run = folder.settings.setdefault("made", {}), {"command": plan.command()}

    if "line" in plan.parts:
        folder.settings |= {"alphabet": LINE_CHARACTERS, "accented": ACCENTED}
    is_shipped_english = made.get("language", {}).get("command", "").count("--corpus") == 0
    new_alphabet = folder.settings["alphabet"] != base.settings["alphabet"]
    if plan.corpus or plan.language_only or (new_alphabet and is_shipped_english):
        fit_language(folder, plan.corpus)
        made["language"] = run
    elif new_alphabet:
        keep_language(folder, base)
    supplies = _supplies(plan, items) if set(plan.parts) - {"glyph"} else None
    if "glyph" in plan.parts:
        made["glyph"] = run | _glyph_stage(plan, folder)
    if supplies and "finder" in plan.parts:
        _finder_stage(plan, folder, supplies[0], _fingerprint(plan, items))
        made["finder"] = run
    if supplies and "line" in plan.parts:
        earlier = made.get("line", {}) if plan.fine_tune else {}
        history = [*earlier.get("after", []), earlier["command"]] if earlier else []
        figures = _line_stage(plan, folder, supplies, _fingerprint(plan, items))
        made["line"] = run | {"after": history} | figures
    folder.save(plan.out, model_card(folder.settings))
    shutil.rmtree(plan.out / ".checkpoints", ignore_errors=True)


def _supplies(plan: Plan, items: list[Labelled]) -> tuple["Supply", "Supply"]:
    """For training, and for validation."""
    from ocrmem.training.material.fonts import font_files
    from ocrmem.training.material.labels import hold_out
    from ocrmem.training.material.supply import Supply

    say("Preparing the lines.")
    fonts, (training, validation) = font_files(plan.fonts), hold_out(items)
    return Supply(training, fonts), Supply(validation, fonts)


def _fingerprint(plan: Plan, items: list[Labelled]) -> bytes:
    """What tells this run's data from another's."""
    sizes = (item.ink.name if isinstance(item.ink, Path) else item.ink[0][0] for item in items)
    return repr([plan.command(), [item.label for item in items], *map(str, sizes)]).encode()


def _glyph_stage(plan: Plan, folder: ModelFolder) -> dict[str, Any]:
    from ocrmem.training.glyph_model import add_glyph_model
    from ocrmem.training.glyphs import train_glyph_network

    training, validation = load_emnist("train", plan.data), load_emnist("validation", plan.data)
    steps = plan.steps("glyph")
    checkpoint = plan.checkpoint("glyphs", steps, training.images.tobytes())
    network = train_glyph_network(training, steps, checkpoint)
    say("Calibrating the glyph network and choosing the kernel's bandwidth.")
    accuracy = add_glyph_model(folder, network, training, validation, plan.quick)
    say(f"Validation glyphs: {accuracy:.2%} right.")
    return {"validation_error": round(1 - accuracy, 4)}


def _finder_stage(plan: Plan, folder: ModelFolder, supply: "Supply", data: bytes) -> None:
    from ocrmem.training.finder import export_finder, train_finder
    from ocrmem.training.material.desks import load_photos

    photos, steps = load_photos(plan.backgrounds), plan.steps("finder")
    network = train_finder(supply, photos, steps, plan.checkpoint("finder", steps, data))
    folder.files[FINDER] = export_finder(network, supply, photos)


def _line_stage(
    plan: Plan, folder: ModelFolder, supplies: tuple["Supply", "Supply"], data: bytes
) -> dict[str, Any]:
    import torch

    from ocrmem.language.alphabet import Alphabet
    from ocrmem.layout.strips import Geometry
    from ocrmem.reading.components import Components
    from ocrmem.training.calibration import calibrate
    from ocrmem.training.line_model import add_line_model, blend, stored_network
    from ocrmem.training.line_network import LineNetwork
    from ocrmem.training.lines import train_line_network
    from ocrmem.training.material.clutter import clutter
    from ocrmem.training.material.desks import load_photos
    from ocrmem.training.material.supply import Source

    torch.manual_seed(0)
    steps, sources = plan.steps("line"), list(supplies[0].sources.values())
    if plan.backgrounds:
        share = CLUTTER_SHARE * sum(source.share for source in sources)
        sources.append(Source(partial(clutter, load_photos(plan.backgrounds)), share, scanned=True))
    if plan.fine_tune:
        # A longer run has time to recover from larger steps.
        rate = FINE_TUNING_RATE * max(steps / SHORT_RUN, 1) ** 0.25
        network = stored_network(folder)
        geometry, data = Components(folder).geometry, data + folder.files["lines.onnx"]
    else:
        network, rate, geometry = LineNetwork(Alphabet().classes), NEW_RATE, Geometry()
    checkpoint = plan.checkpoint("lines", steps, data)
    train_line_network(network, sources, geometry, steps, checkpoint, rate)
    if plan.keep:
        blend(network, stored_network(folder), plan.keep)
    say("Exporting the line network, and calibrating it on validation writers.")
    strips = min(60 + steps // 2, 6000)
    add_line_model(folder, network, geometry, supplies, strips)
    error = calibrate(folder, supplies[1], strips // 2)
    say(f"Validation lines, under made-up damage: {error:.2%} character error.")
    return {"validation_error": round(error, 4)}
