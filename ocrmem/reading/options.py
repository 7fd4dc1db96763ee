"""How a user steers reading."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypedDict

from ocrmem.files import StrPath

WordList = StrPath | Iterable[str]  # a file with one entry a line, or the entries themselves


class OptionValues(TypedDict, total=False):
    decoder: str
    memory: int | None
    words: WordList | None
    only_words: WordList | None
    charset: str | None
    pattern: str | None
    context_weight: float
    profile: StrPath | None


@dataclass(frozen=True)
class Options:
    decoder: str = "word"
    memory: int | None = 1
    words: WordList | None = None
    only_words: WordList | None = None
    charset: str | None = None
    pattern: str | None = None
    context_weight: float = 1.0
    profile: StrPath | None = None
