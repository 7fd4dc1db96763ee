"""Bayes rules for a chain that remembers several states. T counts items and K states.

There are too many contexts to follow them all, so each step drops the least likely ways on, with
at most `TOLERANCE` of the probability between them. A result is the exact one over the paths that
are left. On data from the model, the true path is lost in n steps with probability at most
n * `TOLERANCE`, and this also bounds the mean total variation from the exact posterior.
Only a run of items that say almost nothing needs more than `WIDTH` ways, and then loses more.
"""

import numpy as np
from numpy.typing import ArrayLike

from ocrmem.memory import long_loops as loops
from ocrmem.memory.lengths import check_memory, places, sequence_bounds
from ocrmem.memory.likelihoods import check_rows, relative_to_best
from ocrmem.memory.long_chain import LongChain
from ocrmem.network import exponentiate

TOLERANCE = 1e-5
WIDTH = 2000
STEPS_PER_CELL = 100  # the usual work for one item and one state


def filtered(
    log_likelihoods: ArrayLike,
    chain: LongChain,
    memory: int | None,
    lengths: ArrayLike | None = None,
) -> np.ndarray:
    """`[t, k]` is Pr(state k at t given items t - memory .. t). `memory=None` is the full filter.

    `log_likelihoods[t, k]` is log p(item t given state k), up to a constant in each row.
    `lengths` splits the rows into sequences that know nothing of each other.
    """
    check_memory(memory)
    rows = _likelihoods(log_likelihoods, chain)
    reach = places(sequence_bounds(lengths, len(rows)))
    passes = 1
    if memory is not None and memory < reach.max(initial=0):
        reach, passes = np.minimum(reach, memory), memory + 1
    firsts, out = np.arange(len(rows)) - reach, np.empty(rows.shape)
    steps = STEPS_PER_CELL * rows.size * passes
    loops.filter_windows(steps, rows, firsts, *chain, TOLERANCE, WIDTH, out)
    return out


def smoothed_and_viterbi(
    log_likelihoods: ArrayLike, chain: LongChain, lengths: ArrayLike | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """`(T, K)` Pr(state given the whole sequence), and the `(T,)` most probable states."""
    rows = _likelihoods(log_likelihoods, chain)
    bounds = sequence_bounds(lengths, len(rows))
    out, path = np.empty(rows.shape), np.empty(len(rows), np.int64)
    steps = STEPS_PER_CELL * rows.size
    loops.whole_sequences(steps, rows, bounds, *chain, TOLERANCE, WIDTH, out, path)
    return out, path


def _likelihoods(log_likelihoods: ArrayLike, chain: LongChain) -> np.ndarray:
    rows = check_rows(log_likelihoods, chain.probabilities.shape[1])
    return exponentiate(relative_to_best(rows))
