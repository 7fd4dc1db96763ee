"""Kernel sums over many windows, skipping the cells of windows that cannot matter."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ocrmem.cores import on_threads
from ocrmem.network import exponentiate

KernelName = Literal["gaussian", "epanechnikov", "uniform"]
KERNELS: tuple[KernelName, ...] = ("gaussian", "epanechnikov", "uniform")
NEGLIGIBLE = 10.0  # a Gaussian term below exp(-10) of the largest may be left out
SLACK = 40.0  # how far the estimate of the nearest may be off, as exp of this does not overflow
ROUNDING = 1e-2  # more than the error in a squared distance
CELL_WINDOWS, MOST_CELLS = 200, 2000
DENSE_PAIRS = 2 * 10**7  # up to this many pairs, sorting windows into cells does not pay
BLOCK_CELLS = 2**17  # entries in one matrix of distances
BLOCK_QUERIES = 8192


class _Cell(NamedTuple):
    points: np.ndarray  # (d + 2, n), from `_as_points`
    votes: np.ndarray  # (n, classes present): each window's weight, under its label
    classes: np.ndarray


def _as_points(vectors: np.ndarray) -> np.ndarray:
    """`_as_queries(a) @ _as_points(b)` is minus the squared distances, in one product."""
    norms = np.einsum("ij,ij->i", vectors, vectors)
    return np.vstack([2 * vectors.T, -norms, -np.ones_like(norms)])


def _as_queries(vectors: np.ndarray) -> np.ndarray:
    norms = np.einsum("ij,ij->i", vectors, vectors)
    return np.column_stack([vectors, np.ones_like(norms), norms])


def squared_distances(queries: np.ndarray, points: np.ndarray) -> np.ndarray:
    return np.maximum(-(_as_queries(queries) @ _as_points(points)), 0)


def kernel_weights(closeness: np.ndarray, kernel: KernelName) -> np.ndarray:
    """K(u) from -|u|^2, in place."""
    if kernel == "gaussian":  # the floor avoids subnormal numbers, which are very slow
        return exponentiate(closeness.clip(-80, 80, out=closeness))
    closeness += 1
    if kernel == "uniform":
        return np.greater_equal(closeness, 0, out=closeness)
    return np.maximum(closeness, 0, out=closeness)


class _Outlines:
    """Where the cells lie. Each is inside a ball, and behind a plane that faces each other cell.

    Balls rule out cells that are far from a query. In many dimensions they are too large to rule
    out its neighbours, which the planes do.
    """

    def __init__(self, windows: np.ndarray, clusters: list[np.ndarray]) -> None:
        self.centres = np.array([windows[rows].mean(0) for rows in clusters])
        self.points = _as_points(self.centres)
        self.radii = np.empty(len(clusters), windows.dtype)
        # `margins[a, b]`: the least by which a window of b is nearer to b's centre than to a's.
        self.margins = np.empty((len(clusters), len(clusters)), windows.dtype)
        for b, rows in enumerate(clusters):
            closeness = _as_queries(windows[rows]) @ self.points
            self.margins[:, b] = (closeness[:, [b]] - closeness).min(0) - ROUNDING
            self.radii[b] = np.linalg.norm(windows[rows] - self.centres[b], axis=1).max() + ROUNDING
        self.slopes = 0.5 / np.sqrt(squared_distances(self.centres, self.centres) + ROUNDING)

    def locate(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each vector's nearest centre, and the least squared distance to each cell's windows."""
        homes, least = [], []
        for block in np.array_split(vectors, len(vectors) * len(self.radii) // BLOCK_CELLS + 1):
            squared = np.abs(_as_queries(block) @ self.points)
            home = squared.argmin(1)
            further = squared - np.take_along_axis(squared, home[:, None], 1)
            by_plane = (further + self.margins[home]) * self.slopes[home]
            by_ball = np.sqrt(squared) - self.radii
            homes.append(home)
            least.append(np.maximum(by_plane, by_ball).clip(0) ** 2)
        return np.concatenate(homes), np.vstack(least)


class WindowIndex:
    """Labelled windows, in units of the bandwidth, and the weight of each one's vote."""

    def __init__(
        self, windows: np.ndarray, labels: np.ndarray, weights: np.ndarray, classes: int
    ) -> None:
        self.windows, self.labels, self.weights, self.classes = windows, labels, weights, classes

    def votes(self, queries: np.ndarray, kernel: KernelName) -> np.ndarray:
        """`[q, y]` is the kernel's sum over windows with label y, up to a factor in each row."""
        if len(queries) * len(self.windows) <= DENSE_PAIRS:
            return self._dense_votes(queries, kernel)
        blocks = np.array_split(queries, -(-len(queries) // (2 * BLOCK_QUERIES)) * 2)
        _ = self._cells
        return np.vstack(_single_threaded(lambda block: self._cell_votes(block, kernel), blocks))

    def _cell(self, rows: np.ndarray | slice) -> _Cell:
        classes, present = np.unique(self.labels[rows], return_inverse=True)
        votes = np.zeros((len(present), len(classes)), self.windows.dtype)
        votes[np.arange(len(present)), present] = self.weights[rows]
        return _Cell(_as_points(self.windows[rows]), votes, classes)

    @cached_property
    def _whole(self) -> _Cell:
        return self._cell(slice(None))

    def _dense_votes(self, queries: np.ndarray, kernel: KernelName) -> np.ndarray:
        cell, out = self._whole, np.zeros((len(queries), self.classes))
        closeness = _as_queries(queries) @ cell.points
        if kernel == "gaussian":
            closeness -= closeness.max(1, keepdims=True)
        out[:, cell.classes] = kernel_weights(closeness, kernel) @ cell.votes
        return out

    @cached_property
    def _cells(self) -> tuple[list[_Cell], _Outlines]:
        count = min(-(-len(self.windows) // CELL_WINDOWS), MOST_CELLS)
        clusters = _clusters(self.windows, count)
        return [self._cell(rows) for rows in clusters], _Outlines(self.windows, clusters)

    def _cell_votes(self, vectors: np.ndarray, kernel: KernelName) -> np.ndarray:
        cells, outlines = self._cells
        queries, (homes, least) = _as_queries(vectors), outlines.locate(vectors)
        reach, out = np.ones(len(queries), least.dtype), np.zeros((len(queries), self.classes))
        if kernel == "gaussian":
            nearest = np.full(len(queries), np.inf, queries.dtype)
            self._lower(nearest, queries, homes[:, None] == np.arange(len(cells)))
            self._lower(nearest, queries, least < nearest[:, None] - SLACK)
            queries[:, -1] -= nearest  # which keeps the sums near 1, however far the query is
            reach = nearest + NEGLIGIBLE
        wanted = least <= reach[:, None]
        wanted[np.arange(len(homes)), homes] = True  # whatever rounding does to a far query
        for cell, rows, closeness in _products(queries, cells, wanted):
            out[rows[:, None], cell.classes] += kernel_weights(closeness, kernel) @ cell.votes
        return out

    def _lower(self, nearest: np.ndarray, queries: np.ndarray, wanted: np.ndarray) -> None:
        """Bring `nearest` down to each query's squared distance from its wanted cells."""
        for _, rows, closeness in _products(queries, self._cells[0], wanted):
            nearest[rows] = np.minimum(nearest[rows], -closeness.max(1))


def _products(
    queries: np.ndarray, cells: list[_Cell], wanted: np.ndarray
) -> Iterator[tuple[_Cell, np.ndarray, np.ndarray]]:
    """Each cell, rows of the queries that want it, and minus their squared distances."""
    askers, indexes = np.divmod(np.flatnonzero(wanted), len(cells))
    order = indexes.astype(np.uint16).argsort(kind="stable")
    ends = np.bincount(indexes, minlength=len(cells)).cumsum()
    for cell, rows in zip(cells, np.split(askers[order], ends[:-1]), strict=True):
        step = BLOCK_CELLS // len(cell.votes) + 1
        for first in range(0, len(rows), step):
            some = rows[first : first + step]
            yield cell, some, queries.take(some, 0) @ cell.points


def _single_threaded(
    work: Callable[[np.ndarray], np.ndarray], blocks: list[np.ndarray]
) -> list[np.ndarray]:
    """One block a core beats many cores on each small product."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"):
        return on_threads(work, blocks)


def _clusters(vectors: np.ndarray, count: int) -> list[np.ndarray]:
    """Rows grouped by a few rounds of k-means on a sample. Any grouping gives the same sums."""
    sample = vectors[np.random.default_rng(0).permutation(len(vectors))[: 40 * count]]
    centres = sample[:count]
    for _ in range(4):
        centres = np.array([sample[rows].mean(0) for rows in _by_nearest(sample, centres)])
    return _by_nearest(vectors, centres)


def _by_nearest(vectors: np.ndarray, centres: np.ndarray) -> list[np.ndarray]:
    points = _as_points(centres)
    blocks = np.array_split(vectors, len(vectors) * len(centres) // BLOCK_CELLS + 1)
    nearest = np.concatenate([(_as_queries(block) @ points).argmax(1) for block in blocks])
    order = nearest.argsort(kind="stable")
    return np.split(order, np.flatnonzero(np.diff(nearest[order])) + 1)
