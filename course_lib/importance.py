"""Permutation importance. `algorithms/importance.py` has the method."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import check_scoring

from course_lib.algorithms import importance as textbook
from course_lib.engine.threads import count_threads
from course_lib.estimators import rescoring
from course_lib.estimators.constraints import N_JOBS, RANDOM_STATE, at_least, checked
from course_lib.estimators.parallel import parallel_map
from course_lib.estimators.scored_rows import read_scored_rows, read_training_rows
from course_lib.tables.columns import Table
from course_lib.tables.feature_groups import feature_groups, feature_names
from course_lib.tables.inputs import make_rng, take_rows

_CONSTRAINTS = {"random_state": RANDOM_STATE, "n_jobs": N_JOBS}


@checked(**_CONSTRAINTS, scoring=[str, callable, None], n_repeats=[at_least(1)])
def permutation_importance(
    model: Any,
    X: Any,
    y: Any,
    *,
    scoring: Any = None,
    n_repeats: int = 5,
    groups: Any = None,
    sample_weight: Any = None,
    random_state: Any = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """How far any fitted model's score on (X, y) falls when each feature is shuffled.

    Pass rows that the model was not fitted on. The result has a line for each feature, in the
    order of training: `importance` is the mean fall over `n_repeats` shuffles, and `std` is the
    standard deviation of those falls. `scoring` is scikit-learn's, by default accuracy or R².

    `groups` names features to shuffle together, as in `{"size": ["height", "weight"]}`. Groups may
    overlap, and a feature that is in none is shuffled alone.
    """
    scorer, rng = check_scoring(model, scoring), make_rng(random_state)
    rows = read_scored_rows(model, X, y, sample_weight)
    named = feature_groups(feature_names(model, rows.table), groups)
    orders = [rng.permutation(len(rows.y)) for _ in range(n_repeats)]
    columns = list(named.values())
    weighted = {} if sample_weight is None else {"sample_weight": rows.weights}

    def score(X: Any) -> float:
        return float(scorer(model, X, rows.y, **weighted))

    if rescoring.can_reroute(model, scoring):
        quick, n_threads = rescoring.quick_score(model, scoring, rows), count_threads(n_jobs)
        falls = rescoring.rerouted_falls(
            model, quick or score, rows.table, columns, orders, n_threads
        )
    else:
        falls = _falls(score, rows.table, columns, orders, n_jobs)
    return _as_frame(named, falls.mean(axis=1), falls.std(axis=1))


@checked(**_CONSTRAINTS)
def oob_permutation_importance(
    forest: Any,
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    random_state: Any = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Breiman's importance for a forest or a bagged model: shuffle within each tree's OOB rows.

    X and y must be the training set, and rows keep the `sample_weight` that they were fitted with.
    `importance` is the rise in one tree's error rate or mean squared error, averaged over the
    trees, and `std` is the standard error of that average. In R's randomForest they are
    `importance(fit, type=1, scale=FALSE)` and `importanceSD`. `groups` is as in
    `permutation_importance`.
    """
    data = read_training_rows(forest, X, y)
    named = feature_groups(feature_names(forest, data.table), groups)
    columns = [forest.columns_.derived_from(group).tolist() for group in named.values()]

    def falls(member: Any, rows: NDArray, order: NDArray) -> NDArray:
        w = data.weights[rows]

        def score(guesses: NDArray) -> Any:
            return -(data.losses(guesses, rows) * w).sum(axis=-1) / w.sum()

        def score_table(table: Table) -> float:
            return score(data.guesses(forest._questioner(table, "predict_proba")(member)))

        if not forest._has_our_trees:
            return _falls(score_table, take_rows(data.table, rows), columns, [order], n_jobs)[:, 0]
        tree, n_threads = member.tree_, count_threads(n_jobs)
        return rescoring.rerouted_tree_falls(
            tree, data.guesses(tree.value), score, data.X[rows], columns, order, n_threads
        )

    counts, rng = (drawn for drawn, _ in forest._samples), make_rng(random_state)
    by_tree = np.array(list(textbook.oob_importance(forest.estimators_, counts, falls, rng)))
    if not len(by_tree):
        raise ValueError("No row was ever out of bag. Fit with bootstrap=True, on more rows.")
    return _as_frame(named, by_tree.mean(axis=0), by_tree.std(axis=0) / np.sqrt(len(by_tree)))


def _falls(score: Callable, X: Table, groups: list, orders: list, n_jobs: int | None) -> NDArray:
    def score_a_copy(table: Table) -> float:
        return score(table.copy() if table is X else table)  # a model may scale it in place

    shuffle = _shuffle_frame if isinstance(X, pd.DataFrame) else textbook.shuffle
    map = partial(parallel_map, n_jobs=n_jobs, cells_each=X.size)
    return textbook.permutation_importance(score_a_copy, X, groups, orders, shuffle, map)


def _shuffle_frame(X: pd.DataFrame, columns: list[int], order: NDArray) -> pd.DataFrame:
    shuffled = X.copy()
    for j in columns:
        shuffled.isetitem(j, X.iloc[order, j].set_axis(X.index))
    return shuffled


def _as_frame(names: Iterable[Hashable], importance: NDArray, std: NDArray) -> pd.DataFrame:
    index = pd.Index(list(names), name="feature", tupleize_cols=False)
    return pd.DataFrame({"importance": importance, "std": std}, index)
