"""Newton boosting: XGBoost's algorithm. `algorithms/newton.py` has the formulas and the loop."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from course_lib.algorithms.classification_losses import LogLoss, SoftmaxLoss
from course_lib.algorithms.early_stopping import stop_early
from course_lib.algorithms.regression_losses import Loss, SquaredError
from course_lib.cart import DecisionTreeRegressor
from course_lib.engine.grower import Grower
from course_lib.engine.threads import count_threads
from course_lib.estimators.additive import AdditiveClassifier, AdditiveModel, AdditiveRegressor
from course_lib.estimators.base import as_shares
from course_lib.estimators.constraints import (
    ENCODING,
    ENSEMBLE,
    N_JOBS,
    POSITIVE,
    SHARE,
    at_least,
    between,
    one_of,
)
from course_lib.estimators.evaluation import Evaluation
from course_lib.estimators.newton_rounds import newton_rounds, newton_settings
from course_lib.estimators.progress import with_progress
from course_lib.estimators.rounds import before_any_tree
from course_lib.estimators.rows import Rows
from course_lib.estimators.target_encoding import target_encoded
from course_lib.tables.inputs import make_rng

_CONSTRAINTS = {
    **ENSEMBLE,
    **ENCODING,
    **dict.fromkeys(["learning_rate", "min_child_weight", "gamma"], [at_least(0.0)]),
    **dict.fromkeys(["reg_lambda", "reg_alpha"], [at_least(0.0)]),
    **dict.fromkeys(["max_depth", "max_leaves"], [at_least(0), None]),
    **dict.fromkeys(["colsample_bytree", "colsample_bylevel", "colsample_bynode"], [SHARE]),
    "subsample": [SHARE],
    "grow_policy": [one_of("depthwise", "lossguide")],
    "max_bin": [at_least(2)],
    "early_stopping_rounds": [at_least(1), None],
    "n_jobs": N_JOBS,
}


class NewtonBoosting(AdditiveModel):
    """What the two Newton boosters share."""

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        eval_set: list | None = None,
        sample_weight_eval_set: Any = None,
        verbose: bool | None = None,
    ) -> Self:
        """`eval_set` lists (X, y) pairs to score each round; the last decides when to stop."""
        data, rng = self._read(X, y, sample_weight), make_rng(self.random_state)
        data = target_encoded(data, self.target_encode_above)
        evaluation = Evaluation(eval_set, sample_weight_eval_set, self.eval_metric, data)
        if (patience := self.early_stopping_rounds) and not eval_set:
            raise ValueError("early_stopping_rounds needs fit(..., eval_set=[(X_valid, y_valid)]).")
        (loss, weights), y = self._objective(data), data.outputs
        baseline = self._baseline(loss, y, weights)
        f, show = before_any_tree(baseline, y), self.verbose if verbose is None else verbose
        n_categories, settings = data.columns.n_categories, newton_settings(self, data.X.shape[1])
        with Grower(data.X, n_categories, settings, self.max_bin, self._n_threads) as grower:
            rounds = newton_rounds(self, loss, grower, y, f, weights, rng)
            shown = with_progress(rounds, self.n_estimators, show, "round")
            scored = evaluation.follow(shown, loss, baseline)
            kept = stop_early(scored, patience) if patience else [trees for trees, _ in scored]
        self.evals_result_ = evaluation.history
        return self._adopt(loss, baseline, kept, data)

    @property
    def _n_threads(self) -> int:
        return count_threads(self.n_jobs or -1)

    def _base_learner(self) -> DecisionTreeRegressor:
        return DecisionTreeRegressor(
            max_depth=self.max_depth or None,
            max_leaf_nodes=self.max_leaves or None,
            max_features=None if self.colsample_bynode == 1 else self.colsample_bynode,
        )

    def evals_result(self) -> dict[str, dict[str, list[float]]]:
        """The score of each evaluation set after every round, in XGBoost's layout."""
        self._check_fitted()
        return self.evals_result_

    @property
    def best_iteration(self) -> int:
        """The last round kept, counted from 0. With early stopping, that is the best one."""
        return self.n_estimators_ - 1

    @property
    def best_score(self) -> float:
        """The last evaluation set's score at `best_iteration`."""
        if not self.evals_result_:
            raise AttributeError("best_score needs a fit with an eval_set.")
        *_, by_metric = self.evals_result_.values()
        *_, scores = by_metric.values()
        return scores[self.best_iteration]

    @property
    def feature_importances_(self) -> NDArray:
        """Each feature's mean gain per split, as a share: XGBoost's default."""
        self._check_fitted()
        gains = self._gains(self.trees_).sum(axis=0)
        used = np.concatenate([tree.feature for tree in self.trees_])
        n_splits = np.bincount(self.columns_.sources[used[used >= 0]], minlength=len(gains))
        return as_shares(gains / np.maximum(1, n_splits))


class NewtonBoostingRegressor(AdditiveRegressor, NewtonBoosting):
    """XGBoost's algorithm for squared error, with the parameters of `xgboost.XGBRegressor`.

    `eval_metric` is "rmse" or "mae". With `n_jobs=None`, a large fit uses every core.
    A column of more than `target_encode_above` labels is read by its target statistics.
    """

    _parameter_constraints = {
        **_CONSTRAINTS,
        "base_score": [between(None, None), None],
        "eval_metric": [one_of("rmse", "mae"), None],
    }

    def __init__(
        self,
        *,
        n_estimators: int = 100,
        learning_rate: float = 0.3,
        max_depth: int | None = 6,
        max_leaves: int | None = 0,
        grow_policy: str = "depthwise",
        max_bin: int = 256,
        reg_lambda: float = 1.0,
        reg_alpha: float = 0.0,
        gamma: float = 0.0,
        min_child_weight: float = 1.0,
        subsample: float = 1.0,
        colsample_bytree: float = 1.0,
        colsample_bylevel: float = 1.0,
        colsample_bynode: float = 1.0,
        base_score: float | None = None,
        eval_metric: str | None = None,
        early_stopping_rounds: int | None = None,
        target_encode_above: int | str | None = "auto",
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: bool = False,
    ) -> None:
        self._keep(locals())

    def _objective(self, data: Rows) -> tuple[Loss, NDArray]:
        return SquaredError(), data.weights

    def _baseline(self, loss: Loss, y: NDArray, weights: NDArray) -> NDArray:
        if self.base_score is None:
            return loss.best_constant(y, weights)
        return np.full(1, float(self.base_score))


class NewtonBoostingClassifier(AdditiveClassifier, NewtonBoosting):
    """XGBoost's algorithm for log loss, with the parameters of `xgboost.XGBClassifier`.

    `eval_metric` is "logloss", "error" or, for two classes, "auc". `base_score` (a probability)
    and `scale_pos_weight` are for two classes. With `n_jobs=None`, a large fit uses every core.
    A column of more than `target_encode_above` labels is read by its target statistics.
    """

    _parameter_constraints = {
        **_CONSTRAINTS,
        "base_score": [between(0, 1), None],
        "scale_pos_weight": [POSITIVE],
        "eval_metric": [one_of("logloss", "mlogloss", "error", "merror", "auc"), None],
    }

    def __init__(
        self,
        *,
        scale_pos_weight: float = 1.0,
        n_estimators: int = 100,
        learning_rate: float = 0.3,
        max_depth: int | None = 6,
        max_leaves: int | None = 0,
        grow_policy: str = "depthwise",
        max_bin: int = 256,
        reg_lambda: float = 1.0,
        reg_alpha: float = 0.0,
        gamma: float = 0.0,
        min_child_weight: float = 1.0,
        subsample: float = 1.0,
        colsample_bytree: float = 1.0,
        colsample_bylevel: float = 1.0,
        colsample_bynode: float = 1.0,
        base_score: float | None = None,
        eval_metric: str | None = None,
        early_stopping_rounds: int | None = None,
        target_encode_above: int | str | None = "auto",
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: bool = False,
    ) -> None:
        self._keep(locals())

    def _objective(self, data: Rows) -> tuple[Loss, NDArray]:
        if data.n_outputs == 2:
            return LogLoss(), data.weights * np.where(data.y, self.scale_pos_weight, 1.0)
        if self.scale_pos_weight != 1 or self.eval_metric == "auc":
            raise ValueError(
                f"scale_pos_weight and auc are for two classes; y has {data.n_outputs}."
            )
        return SoftmaxLoss(caution=2.0), data.weights

    def _baseline(self, loss: Loss, y: NDArray, weights: NDArray) -> NDArray:
        if self.base_score is None:
            return loss.best_constant(y, weights)
        return np.full(len(y), np.log(self.base_score / (1 - self.base_score)))
