"""The one exception that stands for a fault in the user's input."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Something the user gave us cannot be used. The message is one line and names the cause."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"{purpose} needs the extra ocrmem[{extra}] ({error.name} is missing): "
            f'run pip install ".[{extra}]" in a clone of ocrmem'
        ) from None
