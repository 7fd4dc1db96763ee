"""The recursions of a hidden Markov model, over rows that hold several sequences end to end.

Vectors and matrices are padded to a multiple of `LANES`, and inner loops take eight matrix rows
at once, so that they compile to whole vector instructions with few stores. With `logs`, numbers are logarithms: that is
slower, but a chain with zeros can make a state arbitrarily unlikely and need it later.
Each loop returns the first row that no state can explain, or -1.
"""

from functools import partial

import numpy as np

from ocrmem.decoders.compiled import Loop, helper

Array = np.ndarray
LANES = 16
vectorised = partial(Loop, exact=False)


@helper
def _advance(belief: Array, matrix: Array, out: Array, logs: bool) -> None:
    """out = belief @ matrix"""
    if logs:
        for j in range(len(matrix)):
            out[j] = -np.inf
            for i in range(len(matrix)):
                out[j] = np.logaddexp(out[j], belief[i] + matrix[i, j])
        return
    m = matrix
    for i in range(0, len(m), 8):
        a, b, c, d = belief[i], belief[i + 1], belief[i + 2], belief[i + 3]
        e, f, g, h = belief[i + 4], belief[i + 5], belief[i + 6], belief[i + 7]
        for j in range(len(m)):
            low = a * m[i, j] + b * m[i + 1, j] + c * m[i + 2, j] + d * m[i + 3, j]
            high = e * m[i + 4, j] + f * m[i + 5, j] + g * m[i + 6, j] + h * m[i + 7, j]
            out[j] = low + high + (out[j] if i else 0.0)


@helper
def _larger(a: float, b: float) -> float:
    return a if a > b else b


@helper
def _advance_best(score: Array, m: Array, out: Array) -> None:
    """`_advance` with max in place of the sum, in logs."""
    for i in range(0, len(m), 8):
        a, b, c, d = score[i], score[i + 1], score[i + 2], score[i + 3]
        e, f, g, h = score[i + 4], score[i + 5], score[i + 6], score[i + 7]
        for j in range(len(m)):
            ab, cd = (
                _larger(a + m[i, j], b + m[i + 1, j]),
                _larger(c + m[i + 2, j], d + m[i + 3, j]),
            )
            ef = _larger(e + m[i + 4, j], f + m[i + 5, j])
            gh = _larger(g + m[i + 6, j], h + m[i + 7, j])
            out[j] = _larger(_larger(_larger(ab, cd), _larger(ef, gh)), out[j] if i else -np.inf)


@helper
def _observe(prior: Array, rows: Array, t: int, belief: Array, logs: bool) -> bool:
    """belief = prior * rows[t], normalised. False if that is zero everywhere."""
    states = rows.shape[1]
    if logs:
        total = -np.inf
        for j in range(states):
            belief[j] = prior[j] + rows[t, j]
            total = np.logaddexp(total, belief[j])
        for j in range(states):
            belief[j] -= total
        return bool(total > -np.inf)
    total = 0.0
    for j in range(states):
        belief[j] = prior[j] * rows[t, j]
        total += belief[j]
    scale = 1 / total
    for j in range(states):
        belief[j] *= scale
    return total > 0


@helper
def _store(belief: Array, rows: Array, t: int) -> None:
    for j in range(rows.shape[1]):
        rows[t, j] = belief[j]


@vectorised
def subtract_maxima(rows: Array, out: Array) -> int:
    for t in range(len(rows)):
        top, total = -np.inf, 0.0
        for j in range(rows.shape[1]):
            top = max(top, rows[t, j])
        for j in range(rows.shape[1]):
            out[t, j] = rows[t, j] - top
            total += out[t, j]
        if not total <= 0:
            return t
    return -1


@vectorised
def forward(
    rows: Array,
    bounds: Array,
    matrix: Array,
    start: Array,
    steady: Array,
    memory: int,
    logs: bool,
) -> int:
    """Replace each likelihood by Pr(state given this glyph and up to `memory` before it)."""
    belief, prior = np.zeros(len(start)), np.zeros(len(start))
    for sequence in range(len(bounds) - 1):
        first, stop = bounds[sequence], bounds[sequence + 1]
        # Last windows first, so that each still finds likelihoods in the rows before it.
        for last in range(stop - 1, first + memory - 1, -1):
            possible = _observe(steady, rows, last - memory, belief, logs)
            for t in range(last - memory + 1, last + 1):
                _advance(belief, matrix, prior, logs)
                possible &= _observe(prior, rows, t, belief, logs)
            if not possible:
                return last
            _store(belief, rows, last)
        for t in range(first, min(first + memory, stop)):
            if t > first:
                _advance(belief, matrix, prior, logs)
            if not _observe(prior if t > first else start, rows, t, belief, logs):
                return t
            _store(belief, rows, t)
    return -1


@vectorised
def backward(
    filtered: Array,
    rows: Array,
    bounds: Array,
    transposed: Array,
    end: Array,
    logs: bool,
) -> int:
    """Turn the full filter into Pr(state given the whole sequence). `rows` are the likelihoods."""
    belief, future = np.zeros(len(end)), np.zeros(len(end))
    for sequence in range(len(bounds) - 1):
        for j in range(len(end)):
            future[j] = end[j]
        for t in range(bounds[sequence + 1] - 1, bounds[sequence] - 1, -1):
            if not _observe(future, filtered, t, belief, logs):
                return t
            _store(belief, filtered, t)
            if t > bounds[sequence]:
                _observe(future, rows, t, belief, logs)
                _advance(belief, transposed, future, logs)
    return -1


@vectorised
def best_path(
    rows: Array, bounds: Array, matrix: Array, start: Array, end: Array, path: Array
) -> int:
    """Viterbi, in logs. Keeping scores in `rows` and no pointers leaves the inner loop a plain max."""
    states = rows.shape[1]
    scores, reach = np.zeros(len(start)), np.zeros(len(start))
    for sequence in range(len(bounds) - 1):
        first, stop = bounds[sequence], bounds[sequence + 1]
        for j in range(states):
            reach[j] = start[j]
        for t in range(first, stop):
            for j in range(states):
                rows[t, j] = scores[j] = rows[t, j] + reach[j]
            if t + 1 < stop:
                _advance_best(scores, matrix, reach)
        for t in range(stop - 1, first - 1, -1):
            top, best = -np.inf, -1
            for i in range(states):
                score = rows[t, i] + (end[i] if t == stop - 1 else matrix[i, path[t + 1]])
                if score > top:
                    top, best = score, i
            if best < 0:
                return t
            path[t] = best
    return -1
