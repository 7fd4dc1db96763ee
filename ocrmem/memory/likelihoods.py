"""Checking and scaling `(T, K)` log-likelihoods."""

import numpy as np
from numpy.typing import ArrayLike

from ocrmem.errors import InputError
from ocrmem.memory import markov_loops as loops
from ocrmem.memory.lengths import as_numbers


def check_rows(log_likelihoods: ArrayLike, states: int) -> np.ndarray:
    """The rows as a float array of shape `(T, states)`."""
    rows = as_numbers(log_likelihoods, "log_likelihoods")
    if rows.shape == (0,):
        return rows.reshape(0, states)
    if rows.ndim != 2 or rows.shape[1] != states:
        raise InputError(f"log_likelihoods must be (T, {states}), not {rows.shape}")
    return rows


def relative_to_best(rows: np.ndarray, out: np.ndarray | None = None, first: int = 0) -> np.ndarray:
    """Each row less its largest entry. An error counts the rows from `first`."""
    rows = np.ascontiguousarray(rows)
    out = np.empty(rows.shape) if out is None else out
    bad = loops.subtract_maxima(rows.size, rows, out)
    if bad >= 0:
        cause = "is -inf in every state" if (rows[bad] == -np.inf).all() else "has NaN or +inf"
        raise InputError(f"log_likelihoods[{first + bad}] {cause}")
    return out
