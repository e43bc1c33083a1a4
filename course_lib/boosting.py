"""Gradient boosting. `algorithms/gradient_boosting.py` has the loop."""

from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from course_lib.algorithms.classification_losses import ExponentialLoss, LogLoss, SoftmaxLoss
from course_lib.algorithms.early_stopping import stop_early
from course_lib.algorithms.gradient_boosting import gradient_boost, subsamples
from course_lib.algorithms.regression_losses import (
    AbsoluteError,
    HuberLoss,
    Loss,
    QuantileLoss,
    SquaredError,
)
from course_lib.algorithms.splitting import TIE
from course_lib.cart import DecisionTreeRegressor
from course_lib.engine.grower import Grower
from course_lib.estimators.additive import AdditiveClassifier, AdditiveModel, AdditiveRegressor
from course_lib.estimators.constraints import ENCODING, ENSEMBLE, SHARE, at_least, between, one_of
from course_lib.estimators.folds import hold_out
from course_lib.estimators.progress import with_progress
from course_lib.estimators.rounds import as_one_learner, before_any_tree, max_step, with_steps
from course_lib.estimators.rows import Rows
from course_lib.estimators.target_encoding import target_encoded
from course_lib.estimators.tree_parameters import GROWING, how_many, tree_settings
from course_lib.tables.inputs import make_rng

_ROBUST_LOSSES = (QuantileLoss, HuberLoss)


class GradientBoosting(AdditiveModel):
    """What the two gradient boosters share."""

    _parameter_constraints = {
        **GROWING,
        **ENSEMBLE,
        **ENCODING,
        "learning_rate": [at_least(0.0)],
        "subsample": [SHARE],
        "validation_fraction": [between(0, 1)],
        "n_iter_no_change": [at_least(1), None],
        "tol": [between(0, 1, "left")],
    }

    def _base_learner(self) -> DecisionTreeRegressor:
        return DecisionTreeRegressor(**{name: getattr(self, name) for name in GROWING})

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Boost for `n_estimators` rounds, or until early stopping; `n_estimators_` are kept.

        `train_score_` is the mean training loss after each round, and `validation_score_` the same
        on the rows that early stopping holds out. The model is `baseline_` plus all of `trees_`.
        """
        data, rng = self._read(X, y, sample_weight), make_rng(self.random_state)
        loss, y, patience = self._make_loss(data), data.outputs, self.n_iter_no_change
        # A loss that shrugs off outliers should not meet them again in the labels' means.
        data = target_encoded(data, self.target_encode_above, isinstance(loss, _ROBUST_LOSSES))
        held: Any = hold_out(data, self.validation_fraction, rng) if patience else []
        w = data.weights.copy()
        w[held] = 0
        baseline, n_rows = loss.best_constant(y, w), int(np.count_nonzero(w))
        n_left_out = n_rows - how_many(float(self.subsample), n_rows)
        train_scores, held_scores = [], []

        def fit_trees(r: NDArray, w: NDArray) -> tuple:
            return as_one_learner([grower.grow_and_place(own, w, rng) for own in r])

        def scored(rounds: Iterable) -> Iterator[tuple]:
            for trees, steps, f in with_progress(rounds, self.n_estimators, self.verbose, "round"):
                trees = with_steps(trees, steps)
                train_scores.append(loss(y, f, w))
                if patience:
                    held_scores.append(loss(y[:, held], f[:, held], data.weights[held]))
                yield trees, held_scores[-1] if patience else None

        settings = tree_settings(self, data, len(data.columns), "squared_error", 1)
        with Grower(data.X, data.columns.n_categories, settings) as grower:
            f = before_any_tree(baseline, y)
            samples = subsamples(w, n_left_out, self.n_estimators, rng)
            rounds = scored(gradient_boost(loss, fit_trees, y, f, samples, self.learning_rate))
            if patience:
                kept = stop_early(rounds, patience, max(self.tol, TIE))
            else:
                kept = [trees for trees, _ in rounds]
        self.train_score_, self.validation_score_ = np.array(train_scores), np.array(held_scores)
        return self._adopt(loss, baseline, kept, data)


class GradientBoostingRegressor(AdditiveRegressor, GradientBoosting):
    """Boosted regression trees with exact splits. The parameters are scikit-learn's.

    `loss` is "squared_error", "absolute_error", "huber" or "quantile"; `alpha` is the quantile that
    the last two use. `n_iter_no_change` turns on early stopping, which keeps the best round.
    `tol` is the share of the held-out loss by which a round must beat the best so far.
    A column of more than `target_encode_above` labels is read by its target statistics.
    """

    _parameter_constraints = {
        **GradientBoosting._parameter_constraints,
        "loss": [one_of("squared_error", "absolute_error", "huber", "quantile")],
        "alpha": [between(0, 1)],
    }

    def __init__(
        self,
        *,
        loss: str = "squared_error",
        alpha: float = 0.9,
        n_estimators: int = 100,
        learning_rate: float = 0.1,
        subsample: float = 1.0,
        max_depth: int | None = 3,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        max_features: float | str | None = None,
        n_iter_no_change: int | None = None,
        validation_fraction: float = 0.1,
        tol: float = 0.0,
        target_encode_above: int | str | None = "auto",
        random_state: Any = None,
        verbose: bool = False,
    ) -> None:
        self._keep(locals())

    def _make_loss(self, data: Rows) -> Loss:
        return {
            "squared_error": SquaredError(),
            "absolute_error": AbsoluteError(),
            "huber": HuberLoss(self.alpha),
            "quantile": QuantileLoss(self.alpha),
        }[self.loss]


class GradientBoostingClassifier(AdditiveClassifier, GradientBoosting):
    """Boosted trees for classes, with exact splits. The parameters are scikit-learn's.

    `loss` is "log_loss" or, for two classes, "exponential". `n_iter_no_change` turns on early
    stopping, which keeps the best round.
    A column of more than `target_encode_above` labels is read by its target statistics.
    """

    _parameter_constraints = {
        **GradientBoosting._parameter_constraints,
        "loss": [one_of("log_loss", "exponential")],
    }

    def __init__(
        self,
        *,
        loss: str = "log_loss",
        n_estimators: int = 100,
        learning_rate: float = 0.1,
        subsample: float = 1.0,
        max_depth: int | None = 3,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        max_features: float | str | None = None,
        n_iter_no_change: int | None = None,
        validation_fraction: float = 0.1,
        tol: float = 0.0,
        target_encode_above: int | str | None = "auto",
        random_state: Any = None,
        verbose: bool = False,
    ) -> None:
        self._keep(locals())

    def _make_loss(self, data: Rows) -> Loss:
        K, loss = data.n_outputs, LogLoss() if self.loss == "log_loss" else ExponentialLoss()
        if self.loss == "exponential" and K > 2:
            raise ValueError(f"The exponential loss is for two classes, but y has {K}.")
        if K != 2:
            loss = SoftmaxLoss(caution=K / max(1, K - 1))
        loss.max_step = max_step(self.learning_rate)
        return loss
