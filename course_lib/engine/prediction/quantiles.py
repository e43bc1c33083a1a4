"""A forest's quantiles, one new row at a time: the twin of `algorithms/forest_weights.py`.

Targets are ranked once. A row's weights are then added up by rank, so nothing is sorted, and by
blocks of ranks, so that the search for a quantile skips most of them.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from course_lib.engine.jit import Array, at, compact, kernel, signed
from course_lib.engine.machine.instructions import keep_small, prefetch
from course_lib.engine.records import TIE
from course_lib.engine.routing import Router
from course_lib.engine.threads import Threads, blocks
from course_lib.engine.tree import Tree

_BLOCK = 64
_WALKS_PER_PART, _SHARES_PER_PART = 1 << 18, 1 << 27  # for the cache, and for Ctrl-C
# The rank of a row's target, and its share of its leaf's weight.
_RESIDENT = np.dtype((np.record, [("share", "f8"), ("rank", "u4")]))


class Residents(NamedTuple):
    """The training rows of every leaf, tree after tree."""

    roots: Array  # by tree: where its nodes begin
    spans: Array  # by node: where its rows begin and end
    rows: Array


class Quantiles:
    """`samples` has, for each tree, its rows as the grower listed them, and their weights."""

    def __init__(self, trees: Sequence[Tree], samples: Iterable[tuple], y: Array) -> None:
        self.trees, self._router = list(trees), Router(trees)
        self._targets, ranks = np.unique(y, return_inverse=True)
        roots = self._router.routes.roots
        ends = np.cumsum([0] + [int(tree.n_rows[0]) for tree in trees])
        own = Residents(roots, np.empty((roots[-1], 2), np.int64), np.empty(ends[-1], _RESIDENT))
        by_rank = np.zeros(len(self._targets))
        for b, (tree, (rows, weights)) in enumerate(zip(trees, samples, strict=True)):
            own.rows["rank"][ends[b] : ends[b + 1]] = ranks[rows]
            own.rows["share"][ends[b] : ends[b + 1]] = weights
            _share_out(tree.nodes, ends[b], own.spans[roots[b] : roots[b + 1]], own, by_rank)
        self._residents = own
        self._rows_per_leaf = 2 * ends[-1] // roots[-1]

    def at(self, X: Array, levels: Array, n_threads: int = 1) -> Array:
        """Rows × levels."""
        order, found = np.argsort(levels), np.empty((len(X), len(levels)), np.intp)
        goals = compact(np.maximum(levels[order] * (1 - TIE), 1e-300) * len(self.trees))
        n_blocks = len(self._targets) // _BLOCK + 1

        def work_on(rows: slice) -> None:
            leaves = compact(self._router.leaves(X[rows]).T, np.intp)
            spans = np.empty((*leaves.shape[::-1], 2), np.int64)
            _look_up_spans(self._residents, leaves, spans)
            room = np.zeros(n_blocks * _BLOCK), np.zeros(n_blocks)
            _find_ranks(self._residents, spans, goals, *room, found[rows])

        walks = min(_WALKS_PER_PART, _SHARES_PER_PART // self._rows_per_leaf)
        size = min(walks // len(self.trees), max(256, -(-len(X) // n_threads)))
        with Threads(n_threads) as threads:
            threads.each(work_on, blocks(len(X), size))
        return self._targets[found[:, np.argsort(order)]]


@kernel
def _share_out(nodes: Array, first: int, spans: Array, own: Residents, by_rank: Array) -> None:
    """A node's rows are its left child's, then its right's. A leaf keeps each target once."""
    keep_small()
    spans[0, 0] = first
    for node in range(len(nodes)):
        start, left = spans[node, 0], nodes[node].left
        spans[node, 1] = end = start + int(nodes[node].n_rows)
        if left >= 0:
            spans[left, 0], spans[left + 1, 0] = start, start + int(nodes[left].n_rows)
            continue
        total, kept = 0.0, start
        for i in range(start, end):
            rank, weight = own.rows[i].rank, own.rows[i].share
            own.rows[kept].rank = rank
            kept += by_rank[rank] == 0
            by_rank[rank] += weight
            total += weight
        for row in own.rows[start:kept]:
            row.share, by_rank[row.rank] = by_rank[row.rank] / total, 0
        spans[node, 1] = kept


@kernel
def _look_up_spans(own: Residents, leaves: Array, spans: Array) -> None:
    """From trees × rows to rows × trees. One tree's spans stay in the cache for all the rows."""
    keep_small()
    for tree in range(len(leaves)):
        by_node = own.spans[own.roots[tree] :]
        for row in range(len(spans)):
            leaf = at(leaves[tree, row])
            spans[row, tree, 0], spans[row, tree, 1] = by_node[leaf, 0], by_node[leaf, 1]


@kernel
def _find_ranks(
    own: Residents, spans: Array, goals: Array, by_rank: Array, by_block: Array, found: Array
) -> None:
    """For each row and each of the rising goals, the first rank whose running weight reaches it."""
    keep_small()
    for row in range(len(spans)):
        lowest, highest, coming = len(by_rank), 0, min(row + 1, len(spans) - 1)
        for tree in range(spans.shape[1]):
            prefetch(own.rows, spans[coming, tree, 0])
            prefetch(own.rows, spans[coming, tree, 1])
            for i in range(spans[row, tree, 0], spans[row, tree, 1]):
                rank, share = signed(own.rows[at(i)].rank), own.rows[at(i)].share
                by_rank[at(rank)] += share
                by_block[at(rank // _BLOCK)] += share
                lowest, highest = min(lowest, rank), max(highest, rank)

        rank, below = lowest // _BLOCK * _BLOCK, 0.0
        for level in range(len(goals)):
            while rank < highest and below + by_rank[at(rank)] < goals[level]:
                block = by_block[at(rank // _BLOCK)]
                can_skip = rank % _BLOCK == 0 and below + block < goals[level]
                below += block if can_skip else by_rank[at(rank)]
                rank += _BLOCK if can_skip else 1
            found[row, level] = min(rank, highest)

        for block in range(lowest // _BLOCK, highest // _BLOCK + 1):
            if by_block[at(block)]:
                by_block[at(block)] = 0
                for rank in range(block * _BLOCK, (block + 1) * _BLOCK):
                    by_rank[at(rank)] = 0
