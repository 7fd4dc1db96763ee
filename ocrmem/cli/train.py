"""`ocrmem train`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ocrmem.cli.options import DataOption
from ocrmem.errors import InputError

Paths = list[Path] | None


def train(
    more: Annotated[
        Paths, Argument(metavar="FILE", help="More files, if only one option lists files.")
    ] = None,
    out: Annotated[Path, Option(help="The model folder to write.")] = Path("model"),
    labels: Annotated[
        Paths,
        Option(
            "--labels",
            "--ink",
            help="Ink, a file,label table, ALTO, PAGE XML, UNIPEN, or a folder of these.",
        ),
    ] = None,
    fine_tune: Annotated[
        bool, Option("--fine-tune", help="Train --model's line network further on --labels.")
    ] = False,
    keep: Annotated[
        float, Option(min=0, max=1, help="The share of the old weights that --fine-tune keeps.")
    ] = 0,
    fonts: Annotated[Paths, Option(help="Fonts, or folders of them, to set lines in.")] = None,
    backgrounds: Annotated[
        Paths, Option(help="Photos with no writing, to learn what is none.")
    ] = None,
    corpus: Annotated[Paths, Option(help="Your own text or word counts.")] = None,
    only: Annotated[
        list[str] | None, Option(help="Train just this network: glyph, line or finder. Repeatable.")
    ] = None,
    language_only: Annotated[
        bool, Option("--language-only", help="Keep every network. Needs no torch.")
    ] = False,
    quick: Annotated[bool, Option("--quick", help="A rougher model in a few minutes.")] = False,
    glyph_steps: Annotated[int | None, Option(min=1, help="Batches for the glyph network.")] = None,
    line_steps: Annotated[int | None, Option(min=1, help="Batches for the line network.")] = None,
    finder_steps: Annotated[int | None, Option(min=1, help="Batches for the line finder.")] = None,
    data: DataOption = None,
    model: Annotated[
        Path | None, Option(help="The model whose other parts are kept. Default: shipped.")
    ] = None,
) -> None:
    """Train a model. Run it again after a kill, and it goes on from its checkpoint."""
    from ocrmem.training.pipeline import train_model
    from ocrmem.training.plan import Plan

    lists = [given for given in (labels, fonts, backgrounds, corpus) if given]
    if more and len(lists) != 1:
        raise InputError(f"{more[0]}: put --labels, --fonts or --corpus right before each file")
    if more:
        lists[0].extend(more)
    plan = Plan(
        out=out,
        base=model,
        only=only or (),
        language_only=language_only,
        fine_tune=fine_tune,
        keep=keep,
        quick=quick,
        labels=labels or (),
        fonts=fonts or (),
        backgrounds=backgrounds or (),
        corpus=corpus or (),
        data=data,
        glyph_steps=glyph_steps,
        line_steps=line_steps,
        finder_steps=finder_steps,
    )
    train_model(plan)
    print(f"Wrote {out}. Use it with --model {out}")
