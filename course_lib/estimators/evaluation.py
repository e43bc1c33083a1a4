"""XGBoost's `eval_set`: scores on other rows after every round."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score

from course_lib.algorithms.regression_losses import Loss
from course_lib.estimators.rounds import before_any_tree, predict_round
from course_lib.estimators.rows import Rows, read_rows


def _error_rate(loss: Any, y: NDArray, f: NDArray, shares: NDArray) -> float:
    truth = y[0] if len(y) == 1 else y.argmax(axis=0)
    return np.sum(shares * (loss.probabilities(f).argmax(axis=0) != truth))


def _mean_loss(loss: Loss, y: NDArray, f: NDArray, shares: NDArray) -> float:
    return (shares * loss.by_row(y, f)).sum()


# Each is given the rows' weights as shares, which add up to 1.
_METRICS: dict[str, Callable[[Loss, NDArray, NDArray, NDArray], float]] = {
    "rmse": lambda loss, y, f, shares: np.sqrt(2 * _mean_loss(loss, y, f, shares)),
    "mae": lambda loss, y, f, shares: np.sum(shares * np.abs(y - f)),
    "logloss": _mean_loss,
    "mlogloss": _mean_loss,
    "error": _error_rate,
    "merror": _error_rate,
    "auc": lambda loss, y, f, shares: roc_auc_score(y[0], f[0], sample_weight=shares),
}


class Evaluation:
    def __init__(self, eval_set: Any, weights: Any, metric: str | None, data: Rows) -> None:
        eval_set = eval_set or []
        if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in eval_set):
            raise ValueError("eval_set must be a list of pairs, such as [(X_valid, y_valid)].")
        weights = [None] * len(eval_set) if weights is None else weights
        if len(weights) != len(eval_set):
            raise ValueError("sample_weight_eval_set needs one entry for each pair in eval_set.")
        usual = "rmse" if data.classes is None else "logloss" if data.n_outputs == 2 else "mlogloss"
        self._metric = metric or usual
        self._sets = [
            self._read(X, y, w, data) for (X, y), w in zip(eval_set, weights, strict=True)
        ]
        self.history: dict = {f"validation_{i}": {self._metric: []} for i in range(len(eval_set))}

    def _read(self, X: Any, y: Any, sample_weight: Any, data: Rows) -> Rows:
        given = read_rows(data.columns.align(X), y, sample_weight)
        rows = given.read_as(data.columns, data.classes)
        if data.classes is not None and (unknown := given.y[rows.y < 0].tolist()):
            raise ValueError(f"eval_set has the label {unknown[0]!r}, which training lacks.")
        if self._metric == "auc" and np.ptp(rows.y) == 0:
            raise ValueError("auc needs both classes, but a pair in eval_set has only one.")
        return rows

    def follow(self, rounds: Iterable[list], loss: Loss, baseline: NDArray) -> Iterator[tuple]:
        """Yield each round's trees with the last set's error, and add to the `history`."""
        sets = [
            (np.ascontiguousarray(r.X), r.outputs, r.weights / r.weights.sum()) for r in self._sets
        ]
        sums, score = [before_any_tree(baseline, y) for _, y, _ in sets], np.nan
        for trees in rounds:
            for (X, y, shares), f, scores in zip(sets, sums, self.history.values(), strict=True):
                f += predict_round(trees, X)
                score = float(_METRICS[self._metric](loss, y, f, shares))
                scores[self._metric].append(score)
            yield trees, 1 - score if self._metric == "auc" else score
