"""The characters a model can read, and the case-folded states that the decoders work on."""

import string
import unicodedata
from dataclasses import dataclass
from functools import cached_property

import numpy as np

LETTERS = string.ascii_lowercase
LINE_CHARACTERS = string.ascii_letters + string.digits + ".,'-/:?!@ "


@dataclass(frozen=True)
class Alphabet:
    """The line network has one class for each character, then `other`, then CTC's blank.

    Every letter comes in both cases.
    `other` is ink that is no character of the alphabet. Folding merges the cases of a letter and
    gives the classes `symbols`, space, other, blank. Space is the chain's word boundary.
    """

    characters: str = LINE_CHARACTERS

    @cached_property
    def symbols(self) -> str:
        """Letters first, then digits, then marks."""
        folded = dict.fromkeys(self.characters.lower().replace(" ", ""))
        return "".join(sorted(folded, key=lambda c: (not c.isalpha(), not c.isdigit())))

    @cached_property
    def letters(self) -> int:
        return sum(map(str.isalpha, self.symbols))

    @cached_property
    def word_symbols(self) -> int:
        return sum(map(str.isalnum, self.symbols))

    @property
    def classes(self) -> int:
        return len(self.characters) + 2

    @cached_property
    def folded_class(self) -> np.ndarray:
        states = self.symbols + " "
        folded = [states.index(character) for character in self.characters.lower()]
        return np.array([*folded, len(states), len(states) + 1])

    @cached_property
    def cases(self) -> tuple[np.ndarray, np.ndarray]:
        """The small form of each folded class, and the capital of each letter, as classes."""
        plain = [*self.encode(self.symbols + " "), self.classes - 2, self.classes - 1]
        return np.array(plain), np.array(self.encode(self.symbols[: self.letters].upper()))

    def encode(self, text: str) -> list[int]:
        other = len(self.characters)
        return [self.characters.index(c) if c in self.characters else other for c in text]

    def fold(self, text: str) -> str:
        """Lower case, with plain quotes, and without the accents that the alphabet lacks."""
        text = unicodedata.normalize("NFC", text).lower().replace("\u2019", "'")
        strange = set(text) - set(self.symbols)
        return text.translate({ord(c): _unaccented(c) for c in strange if not c.isascii()})

    def spellable(self, text: str) -> str:
        """Folded text with single spaces, and without the characters that the alphabet lacks."""
        kept = (c for c in self.fold(text) if c in self.symbols or c.isspace())
        return " ".join("".join(kept).split())

    def states(self, spellable: str) -> np.ndarray:
        states = self.symbols + " "
        return np.array([states.index(character) for character in spellable], np.int64)


def _unaccented(character: str) -> str:
    parts = unicodedata.normalize("NFKD", character.casefold())
    return "".join(part for part in parts if not unicodedata.combining(part))
