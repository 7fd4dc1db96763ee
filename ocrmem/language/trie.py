"""A word list as flat arrays, which load at once and which compiled loops can walk."""

from itertools import takewhile
from operator import eq
from typing import NamedTuple

import numpy as np

from ocrmem.language.counts import Counts


class Trie(NamedTuple):
    """Nodes in depth-first order from the root, 0. The subtree of n is `n .. n + sizes[n] - 1`."""

    symbols: np.ndarray  # uint8: the symbol on the edge into each node
    sizes: np.ndarray  # int32
    weights: np.ndarray  # float32: of the word that ends at each node, else 0

    def node(self, symbols: list[int]) -> int:
        """Where the word with these symbols ends, or 0 if no word starts so."""
        node = 0
        for symbol in symbols:
            node, stop = node + 1, node + self.sizes.item(node)
            while node < stop and self.symbols.item(node) != symbol:
                node += self.sizes.item(node)
            if node == stop:
                return 0
        return node


def build_trie(counts: Counts, symbols: str) -> tuple[Trie, dict[str, int]]:
    """The trie of the words in `counts`, and the node at which each ends."""
    nodes: dict[str, int] = {}
    edges, sizes, weights = [0], [0], [0.0]
    path, previous = [0], ""
    for word in [*sorted(counts), ""]:
        shared = sum(takewhile(bool, map(eq, previous, word)))
        while len(path) > shared + 1:
            node = path.pop()
            sizes[node] = len(edges) - node
        for character in word[shared:]:
            path.append(len(edges))
            edges.append(symbols.index(character))
            sizes.append(0)
            weights.append(0.0)
        if word:
            weights[-1] = counts[word]
            nodes[word] = len(edges) - 1
        previous = word
    sizes[0] = len(edges)
    shares = np.array(weights) / (max(weights) or 1)
    shares[shares > 0] = shares[shares > 0].clip(1e-12)
    trie = Trie(np.array(edges, np.uint8), np.array(sizes, np.int32), shares.astype(np.float32))
    return trie, nodes
