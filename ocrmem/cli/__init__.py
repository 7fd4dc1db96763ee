"""The `ocrmem` command. Each subcommand imports what it needs only when it runs."""

import atexit
import gc
import os
import sys
from typing import Annotated

import typer

from ocrmem import __version__
from ocrmem.cli import experiments, read, serve, teach
from ocrmem.errors import InputError
from ocrmem.progress import complain

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for command in (
    read.read,
    serve.demo,
    teach.teach,
    teach.profile,
    experiments.evaluate,
    experiments.simulate,
    experiments.train,
):
    app.command()(command)


@app.callback(invoke_without_command=True)
def ocrmem(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Read hand-printed English, using the glyphs before each letter to read it better."""
    if version or not context.invoked_subcommand:
        print(f"ocrmem {__version__}" if version else context.get_help())
        raise typer.Exit


@atexit.register
def _leave_quickly() -> None:
    """Collecting garbage on the way out takes a fifth of a second. Only torch misses it."""
    if "torch" not in sys.modules:
        gc.freeze()


def main(arguments: list[str] | None = None) -> None:
    try:
        sys.exit(app(arguments, prog_name="ocrmem", standalone_mode=False) or 0)
    except typer.TyperException as error:
        complain(error.format_message())
        sys.exit(2)
    except BrokenPipeError:  # the next program, such as `head`, has all it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except InputError as error:
        complain(str(error))
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    sys.exit(1)
