"""A regular expression that a field must match."""

import re

import numpy as np

from ocrmem import limits
from ocrmem.errors import InputError
from ocrmem.language.alphabet import Alphabet
from ocrmem.language.constraints import automaton


class Pattern:
    """The search runs on folded symbols, so case is settled afterwards, by `cased`."""

    def __init__(self, expression: str, alphabet: Alphabet) -> None:
        self._steps, start, self._finals = _parse(expression, alphabet.characters)
        self._start = start
        symbols = alphabet.symbols + " "
        groups, moves = {frozenset([start]): 0}, []
        queue = list(groups)
        for group in queue:
            row = []
            for symbol in symbols:
                after = frozenset(t for state in group for _, t in self._options(state, symbol))
                if after and after not in groups:
                    groups[after] = len(groups)
                    queue.append(after)
                    limits.check(len(groups), limits.PATTERN_STATES, "states in a pattern")
                row.append(groups.get(after, -1))
            moves.append(row)
        accepting = np.array([not group.isdisjoint(self._finals) for group in groups])
        if not accepting.any():
            raise InputError(f"no text in the model's alphabet matches the pattern {expression}")
        self.automaton = automaton(np.array(moves), accepting)

    def cased(self, text: str) -> str:
        """The match that differs from `text` in the case of the fewest letters."""
        best = {self._start: (0, "")}
        for written in text:
            after: dict[int, tuple[int, str]] = {}
            for state, (changes, prefix) in best.items():
                for character, target in self._options(state, written):
                    option = changes + (character != written), prefix + character
                    after[target] = min(option, after.get(target, option))
            best = after
        return min((best[state] for state in best if state in self._finals), default=(0, text))[1]

    def _options(self, state: int, symbol: str) -> list[tuple[str, int]]:
        cases = dict.fromkeys([symbol.lower(), symbol.upper()])
        return [(c, self._steps[state, c]) for c in cases if (state, c) in self._steps]


def _parse(expression: str, characters: str) -> tuple[dict[tuple[int, str], int], int, set[int]]:
    import interegular

    limits.check(len(expression), limits.PATTERN_LENGTH, "characters in a pattern")
    size = 1
    for repeat in re.findall(r"\)\{[\d,]*?(\d+),?\}", expression):
        size *= max(int(repeat), 1)
    size *= max(map(int, re.findall(r"[^)]\{[\d,]*?(\d+),?\}", expression)), default=1)
    limits.check(size, limits.PATTERN_LENGTH, "repeats in a pattern")
    try:
        re.compile(expression)
        whole = re.sub(r"^\^|(?<!\\)\$$", "", expression)  # a pattern is always matched in full
        machine = interegular.parse_pattern(whole).to_fsm()
    except (re.error, interegular.InvalidSyntax, interegular.Unsupported) as error:
        raise InputError(f"cannot use the pattern {expression}: {error}") from None
    steps = {
        (state, character): row[machine.alphabet[character]]
        for state, row in machine.map.items()
        for character in characters
        if machine.alphabet[character] in row
    }
    return steps, machine.initial, set(machine.finals)
