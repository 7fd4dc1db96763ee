"""Word lists and patterns as automata over folded symbols, which steer the search step by step."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ocrmem.language.alphabet import Alphabet


class Automaton(NamedTuple):
    """State 0 is the start. The last symbol is the space."""

    moves: np.ndarray  # int32 [state, symbol]: the next state, or -1
    remaining: np.ndarray  # int32 [state]: the fewest symbols to an accepted text


UNREACHABLE = 2**30


def automaton(moves: np.ndarray, accepting: np.ndarray) -> Automaton:
    sources, symbols = np.nonzero(moves >= 0)
    targets = moves[sources, symbols]
    remaining = np.where(accepting, 0, UNREACHABLE).astype(np.int32)
    distance = 0
    while len(reached := sources[remaining[targets] == distance]):
        distance += 1
        remaining[reached] = np.minimum(remaining[reached], distance)
    return Automaton(moves.astype(np.int32, copy=False), remaining)


def anything(alphabet: Alphabet) -> Automaton:
    return automaton(np.zeros((1, len(alphabet.symbols) + 1), np.int32), np.array([True]))


def listed(entries: Iterable[str], alphabet: Alphabet, repeat: bool) -> Automaton:
    """One of the folded `entries` or, with `repeat`, several with spaces between."""
    symbols = alphabet.symbols + " "
    children: dict[tuple[int, int], int] = {}
    ends = []
    for entry in entries:
        node = 0
        for character in entry:
            node = children.setdefault((node, symbols.index(character)), len(children) + 1)
        ends.append(node)
    moves = np.full((len(children) + 1, len(symbols)), -1, np.int32)
    if repeat:
        moves[ends, -1] = 0
    moves[tuple(np.array(list(children)).T)] = list(children.values())
    return automaton(moves, np.isin(np.arange(len(moves)), ends))
