"""One round of either kind of gradient boosting: a tree for each output, and their steps."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from course_lib.engine.tree import Tree

# In log-odds. Steps of more than 4.35 can leap to and fro across a minimum for ever.
_LONGEST_STEP = 4.0


def max_step(learning_rate: float) -> float:
    """The limit on a classifier's Newton step, before it is shrunk."""
    return _LONGEST_STEP / learning_rate if learning_rate else np.inf


def before_any_tree(baseline: NDArray, y: NDArray) -> NDArray:
    """Outputs × rows: the baseline for every row, in a new array that the rounds may add to."""
    return baseline[:, None] + np.zeros(y.shape)


def as_one_learner(grown: Sequence[tuple[Tree, NDArray]]) -> tuple[list[Tree], NDArray]:
    """A round's trees, and their leaves (outputs × rows), with all nodes numbered in one run."""
    trees = [tree for tree, _ in grown]
    if len(trees) == 1:
        return trees, grown[0][1][None]
    leaves = np.empty((len(trees), len(grown[0][1])), np.intp)
    for out, (_, own), first in zip(leaves, grown, _first_nodes(trees), strict=False):
        np.add(own, first, out=out)
    return trees, leaves


def with_steps(trees: list[Tree], steps: NDArray) -> list[Tree]:
    """The trees, predicting these steps. No model that would predict NaN is let through."""
    if not np.abs(steps).max() < 1e150:
        raise ValueError("Boosting has diverged: its steps keep growing. Lower learning_rate.")
    firsts = zip(trees, _first_nodes(trees), strict=False)
    return [tree.with_values(steps[first : first + tree.n_nodes]) for tree, first in firsts]


def _first_nodes(trees: list[Tree]) -> Iterator[int]:
    return accumulate((tree.n_nodes for tree in trees), initial=0)


def predict_round(trees: list[Tree], X: NDArray) -> NDArray:
    """Outputs × rows: what one round adds to the prediction."""
    return np.array([tree.predict(X)[:, 0] for tree in trees])
