"""Bayes rules for a hidden Markov chain. T counts glyphs and K states."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ocrmem.cores import on_threads
from ocrmem.errors import InputError
from ocrmem.memory import markov_loops as loops
from ocrmem.memory.compiled import Loop
from ocrmem.memory.lengths import as_numbers, check_memory, sequence_bounds
from ocrmem.memory.likelihoods import check_rows, relative_to_best
from ocrmem.network import exponentiate

BLOCK_ROWS = 4096  # whole sequences of about this many rows stay in the processor's cache
LONG_ROWS = 32_768  # more than this many are worth a thread
SAFE_PROBABILITY = 1e-100  # with every transition above this, scaled numbers cannot underflow
IMPOSSIBLE = "impossible: the zeros in the chain rule out every state that the likelihoods allow"


class Chain(NamedTuple):
    """`transitions[i, j]` is Pr(next is j given i). A row may leave some chance for `end`."""

    transitions: np.ndarray
    start: np.ndarray  # the law of a sequence's first state
    steady: np.ndarray  # the law at the edge of a window that does not reach the start
    end: np.ndarray  # Pr(the sequence ends given i), up to a factor
    drifts: bool = False  # whether the law at a window's edge is `start` carried there instead

    @staticmethod
    def stationary(transitions: ArrayLike) -> "Chain":
        """The chain that is always in its stationary law."""
        matrix = _checked_transitions(transitions)
        law = stationary_law(matrix)
        if not law.all():
            raise InputError(
                f"state {law.argmin()} is never returned to, as in a left-to-right chain, so the "
                "stationary law is zero there and would ignore the evidence; give start=, "
                "the law of the first state"
            )
        return Chain(matrix, law, law, np.ones(len(law)))

    @staticmethod
    def checked(transitions: ArrayLike, start: ArrayLike | None) -> "Chain":
        """A user's chain. Its sequences begin in `start`, or else in the stationary law."""
        if start is None:
            return Chain.stationary(transitions)
        matrix, law = _checked_transitions(transitions), as_numbers(start, "start").astype(float)
        if law.shape != (len(matrix),) or not _are_laws(law):
            raise InputError(f"start must be {len(matrix)} probabilities that sum to 1")
        return Chain(matrix, law, law, np.ones(len(law)), drifts=True)


def _checked_transitions(transitions: ArrayLike) -> np.ndarray:
    matrix = as_numbers(transitions, "transitions").astype(np.float64)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.size:
        raise InputError(f"transitions must have shape (K, K), not {matrix.shape}")
    valid = _are_laws(matrix)
    if not valid.all():
        raise InputError(f"transitions[{valid.argmin()}] must be probabilities that sum to 1")
    return matrix / matrix.sum(1, keepdims=True)


def _are_laws(rows: np.ndarray) -> np.ndarray:
    return (rows >= 0).all(-1) & (np.abs(rows.sum(-1) - 1) < 1e-4)


def stationary_law(transitions: np.ndarray) -> np.ndarray:
    """Where there are several, the one that the chain reaches from a uniform start."""
    # Squaring adds no negative terms, so even the rarest state gets a small relative error.
    power = (transitions + np.eye(len(transitions))) / 2
    for _ in range(64):
        power = power @ power
        power /= power.sum(1, keepdims=True)
    law = power.mean(0)
    return np.where(law > 1e-300, law, 0)


def posteriors(
    log_likelihoods: ArrayLike,
    transitions: ArrayLike,
    memory: int | None = None,
    lengths: ArrayLike | None = None,
    start: ArrayLike | None = None,
) -> np.ndarray:
    """`[t, k]` is Pr(state k at t given glyphs t - memory .. t): never a later glyph.

    `log_likelihoods[t, k]` is log p(glyph t given state k), up to a constant in each row.
    `memory=None` is the full filter. `lengths` splits the rows into sequences, and the first state
    of each has the law `start`: by default, the stationary law.
    """
    return filtered(log_likelihoods, Chain.checked(transitions, start), memory, lengths)


def filtered(
    log_likelihoods: ArrayLike, chain: Chain, memory: int | None, lengths: ArrayLike | None = None
) -> np.ndarray:
    """`posteriors`, for a chain whose sequences have their own first law."""
    check_memory(memory)
    job = _Job(log_likelihoods, chain, lengths)
    if chain.drifts and memory is not None:
        job.edges = job.laws_by_place()
    out = np.empty(job.rows.shape)

    def block(span: slice, bounds: np.ndarray) -> int:
        job.likelihoods(span, out[span])
        return job.forward(out[span], bounds, memory)

    job.run(block)
    return np.exp(out, out=out) if job.logs else out


def smoothed(
    log_likelihoods: ArrayLike, chain: Chain, lengths: ArrayLike | None = None
) -> np.ndarray:
    """`[t, k]` is Pr(state k at t given the whole sequence and its end)."""
    job = _Job(log_likelihoods, chain, lengths)
    out, transposed = np.empty(job.rows.shape), job.padded(chain.transitions.T)

    def block(span: slice, bounds: np.ndarray) -> int:
        out[span] = rows = job.likelihoods(span)
        if (failed := job.forward(out[span], bounds, None)) >= 0:
            return failed
        arguments = out[span], rows, bounds, transposed, job.end, job.logs
        return int(loops.backward(job.steps, *arguments))

    job.run(block)
    return np.exp(out, out=out) if job.logs else out


def viterbi(
    log_likelihoods: ArrayLike, chain: Chain, lengths: ArrayLike | None = None
) -> np.ndarray:
    """The most probable states of each whole sequence, `(T,)`.

    The search goes from both ends to the middle row, so that one long sequence uses two cores.
    """
    job = _Job(log_likelihoods, chain, lengths, logs=True)
    path, transposed = np.empty(len(job.rows), np.int64), job.padded(chain.transitions.T)

    def block(span: slice, bounds: np.ndarray) -> int:
        rows, bounds = job.likelihoods(span), np.unique(bounds)
        firsts, lasts = bounds[:-1], bounds[1:] - 1
        middles = (firsts + lasts) // 2
        left, right = (rows, firsts, middles - firsts, 1), (rows, lasts, lasts - middles, -1)
        reach = np.empty((2, len(middles), rows.shape[1]))

        def both(loop: Loop, *halves: tuple[Any, ...]) -> None:
            _each(lambda half: loop(job.steps // 2, *half), halves, len(rows) > LONG_ROWS)

        from_start = *left, job.matrix, job.start, reach[0]
        both(loops.best_scores, from_start, (*right, transposed, job.end, reach[1]))
        scores = rows[middles] + reach[0] + reach[1]
        path[span][middles] = scores.argmax(1)
        both(loops.trace_back, (*left, transposed, path[span]), (*right, job.matrix, path[span]))
        impossible = middles[scores.max(1) == -np.inf]
        return int(impossible[0]) if len(impossible) else -1

    job.run(block)
    return path


class _Job:
    """Checked input, and the chain in the form that the loops take."""

    def __init__(
        self, rows: ArrayLike, chain: Chain, lengths: ArrayLike | None, logs: bool = False
    ) -> None:
        self.rows = check_rows(rows, len(chain.start))
        self.bounds = sequence_bounds(lengths, len(self.rows))
        parts = chain.transitions, chain.start, chain.steady, chain.end
        self.logs = logs or min(float(part.min()) for part in parts) < SAFE_PROBABILITY
        self.matrix, self.start, steady, self.end = map(self.padded, parts)
        self.edges = steady[None]
        self.steps = len(self.rows) * self.matrix.size

    def padded(self, probabilities: np.ndarray) -> np.ndarray:
        states, axes = len(probabilities), probabilities.ndim
        wide = states + -states % loops.LANES
        # Vector loads are faster from addresses that are multiples of 64 bytes.
        room = np.zeros(wide**axes + 8)
        out = room[-room.ctypes.data % 64 // 8 :][: wide**axes].reshape((wide,) * axes)
        out[(slice(states),) * axes] = probabilities
        if self.logs:
            with np.errstate(divide="ignore"):
                np.log(out, out=out)
        return out

    def likelihoods(self, span: slice, out: np.ndarray | None = None) -> np.ndarray:
        rows = self.rows[span]
        scaled = np.empty(rows.shape) if out is None else out

        def scale(first: int) -> None:
            part = slice(first, first + LONG_ROWS)
            relative_to_best(rows[part], scaled[part], span.start + first)
            if not self.logs:
                exponentiate(scaled[part])

        _each(scale, range(0, len(rows), LONG_ROWS), len(rows) > LONG_ROWS)
        return scaled

    def forward(self, rows: np.ndarray, bounds: np.ndarray, memory: int | None) -> int:
        window = len(rows) if memory is None else min(int(memory), len(rows))
        steps = self.steps * (1 if window == len(rows) else window + 1)
        chain = self.matrix, self.start, self.edges
        return int(loops.forward(steps, rows, bounds, *chain, window, self.logs))

    def laws_by_place(self) -> np.ndarray:
        """The law at each place of the longest sequence: the filter, given no evidence."""
        longest = np.diff(self.bounds).max(initial=1)
        laws = np.full((longest, self.rows.shape[1]), 0.0 if self.logs else 1.0)
        self.forward(laws, np.array([0, longest]), None)
        return laws

    def run(self, block: Callable[[slice, np.ndarray], int]) -> None:
        def one(sequences: tuple[int, int]) -> None:
            bounds = self.bounds[sequences[0] : sequences[1] + 1]
            if (failed := block(slice(bounds[0], bounds[-1]), bounds - bounds[0])) >= 0:
                raise InputError(f"row {bounds[0] + failed} is {IMPOSSIBLE}")

        cuts = self.bounds.searchsorted(np.arange(0, len(self.rows), BLOCK_ROWS))
        blocks = list(pairwise(sorted({*cuts.tolist(), len(self.bounds) - 1})))
        _each(one, blocks, len(blocks) > 1)


def _each(work: Callable[[Any], object], items: Sequence[Any], is_large: bool) -> None:
    """Threads cost more than the work on one word."""
    list((on_threads if is_large else map)(work, items))
