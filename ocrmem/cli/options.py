"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

ModelOption = Annotated[
    Path | None, Option("--model", help="A folder from `ocrmem train`. Default: the shipped model.")
]
DataOption = Annotated[
    Path | None, Option(help="EMNIST's folder or zip. Default: $OCRMEM_DATA, else a download.")
]
