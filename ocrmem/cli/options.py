"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from ocrmem.errors import InputError

ModelOption = Annotated[
    Path | None, Option("--model", help="A folder from `ocrmem train`. Default: the shipped model.")
]
DataOption = Annotated[
    Path | None, Option(help="EMNIST's folder or zip. Default: $OCRMEM_DATA, else a download.")
]


def parse_memory(text: str) -> int | None:
    if text.lower() in ("all", "none", "full"):
        return None
    if not text.isdecimal():
        raise InputError(f"--memory must be a whole number from 0, or `all`; got {text}")
    return int(text)
