"""Seeded sequences of words, and glyphs to write them with."""

from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ocrmem.language.alphabet import LETTERS


@dataclass(frozen=True)
class Words:
    """Words end to end: the state of each letter, and the length of each word."""

    labels: np.ndarray
    lengths: np.ndarray

    @staticmethod
    def of(words: Sequence[str]) -> "Words":
        labels = np.array([LETTERS.index(letter) for word in words for letter in word], np.int64)
        return Words(labels, np.array([len(word) for word in words], np.int64))


def walk(transitions: np.ndarray, first: int, uniforms: Iterable[float]) -> np.ndarray:
    """The states that follow `first`, one for each uniform random number."""
    thresholds, state = transitions.cumsum(1)[:, :-1].tolist(), first
    return np.array([state := bisect(thresholds[state], u) for u in uniforms], np.int64)


def words_from_chain(transitions: np.ndarray, letters: int, rng: np.random.Generator) -> Words:
    """Whole words, with at least `letters` letters. The last state is the boundary."""
    boundary = len(transitions) - 1
    states = np.zeros(0, np.int64)
    while np.count_nonzero(states != boundary) < letters or states[-1] != boundary:
        last = int(states[-1]) if len(states) else boundary
        states = np.concatenate(
            [states, walk(transitions, last, rng.random(letters + 100).tolist())]
        )
        ends = np.flatnonzero((states == boundary) & (np.cumsum(states != boundary) >= letters))
        states = states[: ends[0] + 1] if len(ends) else states
    lengths = np.diff(np.flatnonzero(states == boundary), prepend=-1) - 1
    return Words(states[states != boundary], lengths[lengths > 0])


def words_from_counts(counts: dict[str, float], letters: int, rng: np.random.Generator) -> Words:
    """Words drawn in proportion to their counts, with at least `letters` letters."""
    words, weights = list(counts), np.array(list(counts.values()), float)
    drawn = rng.choice(len(words), letters, p=weights / weights.sum())
    enough = np.array([len(word) for word in words])[drawn].cumsum().searchsorted(letters) + 1
    return Words.of([words[index] for index in drawn[:enough]])


def random_words(length: int, letters: int, rng: np.random.Generator) -> Words:
    count = -(-letters // length)
    return Words(rng.integers(len(LETTERS), size=count * length), np.full(count, length))


def assign_glyphs(
    labels: np.ndarray, pool_labels: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """A glyph of the pool for each label. None is used again until all of its letter have been."""
    glyphs = np.empty(len(labels), np.int64)
    for label in np.unique(labels):
        wanted, own = np.flatnonzero(labels == label), np.flatnonzero(pool_labels == label)
        rounds = [rng.permutation(own) for _ in range(-(-len(wanted) // len(own)))]
        glyphs[wanted] = rng.permutation(np.concatenate(rounds)[: len(wanted)])
    return glyphs
