"""The model to reach for with no tuning. `algorithms/bagged_boosting.py` has the loop."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import takewhile, zip_longest
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from course_lib.algorithms.bagged_boosting import bagged_boost
from course_lib.algorithms.classification_losses import LogLoss, SoftmaxLoss
from course_lib.algorithms.regression_losses import Loss, SquaredError
from course_lib.engine.grower import Grower
from course_lib.engine.routing import RouterCache
from course_lib.estimators.additive import AdditiveClassifier, AdditiveModel, AdditiveRegressor
from course_lib.estimators.constraints import N_JOBS, RANDOM_STATE
from course_lib.estimators.folds import deal, make_folds
from course_lib.estimators.newton_rounds import newton_rounds, newton_settings
from course_lib.estimators.parallel import parallel_map
from course_lib.estimators.rounds import before_any_tree
from course_lib.estimators.rows import Rows
from course_lib.estimators.target_encoding import encode_again, target_encoded
from course_lib.newton import NewtonBoostingRegressor
from course_lib.tables.inputs import make_rng

# docs/accuracy.md says how these were chosen. A classifier's row has a Hessian of at most ¼.
_BOOSTER = {"n_estimators": 2000, "learning_rate": 0.1, "max_depth": 6, "colsample_bynode": 0.35}
_FOR_NUMBERS = {"reg_lambda": 8.0, "min_child_weight": 3.0}
_FOR_CLASSES = {"reg_lambda": 1.5, "min_child_weight": 0.3}


class BaggedBoosting(AdditiveModel):
    """What the two bagged boosters share."""

    _parameter_constraints = {"cv": ["cv_object"], "n_jobs": N_JOBS, "random_state": RANDOM_STATE}

    def __init__(self, *, cv: Any = 5, n_jobs: int | None = -1, random_state: Any = None) -> None:
        self._keep(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None) -> Self:
        """Fit a booster for each fold. Rows with the same entry in `groups` are held out together.

        `n_rounds_` holds each booster's rounds, and `trees_` their trees, round by round.
        """
        plain, rng = self._read(X, y, sample_weight, groups), make_rng(self.random_state)
        # The lightest row counts as one row, unless it is far lighter than most.
        w = plain.weights / max(plain.weights.min(), plain.weights.mean() / 4)
        plain = replace(plain, weights=w).encoded_as(plain.X)
        folds = make_folds(5 if self.cv is None else self.cv, plain, True, int(rng.integers(2**31)))
        data = target_encoded(plain, "auto")
        loss, y, booster = self._loss(data), data.outputs, self._booster()
        baseline, settings = loss.best_constant(y, w), newton_settings(booster, data.X.shape[1])
        places = None if data is plain else deal(plain, len(data))
        n_bins, is_running = int(np.clip(len(data) // 16, 128, 256)), [True]

        def boost(rows: Any, earlier: list, rng: Generator) -> Iterator[tuple]:
            own = np.zeros(len(data))
            own[rows] = w[rows]
            X = encode_again(data, plain, own, places, rng)
            F = before_any_tree(baseline, y)
            if earlier:
                router, values = RouterCache().get([tree for trees in earlier for tree in trees])
                F += router.add_up(X, values, len(y)).T
            with Grower(X, data.columns.n_categories, settings, n_bins) as grower:
                rounds = newton_rounds(booster, loss, grower, y, F, own, rng)
                yield from ((trees, F) for trees in takewhile(lambda _: is_running, rounds))

        # Without a floor, a loss that falls towards 0 would go on improving by the same share.
        floor = loss(y, before_any_tree(baseline, y), w) / 20

        def error(F: NDArray, rows: NDArray) -> float:
            losses, shares = loss.by_row(y.take(rows, axis=1), F.take(rows, axis=1)), w[rows]
            return floor + (losses * shares).sum() / shares.sum()

        rngs = [np.random.default_rng(seed) for seed in rng.integers(2**63, size=len(folds))]
        map = partial(parallel_map, n_jobs=self.n_jobs, cells_each=data.X.size // 10 + 1)
        try:
            members = bagged_boost(boost, error, folds, rngs, map)
        finally:
            is_running.clear()  # after Ctrl-C, the other threads stop too
        rounds = [
            [tree.with_values(tree.value[:, 0] / len(members)) for tree in trees]
            for side_by_side in zip_longest(*members)
            for trees in filter(None, side_by_side)
        ]
        self.n_rounds_ = np.array([len(member) for member in members])
        return self._adopt(loss, baseline, rounds, data)

    def _loss(self, data: Rows) -> Loss:
        if data.classes is None:
            return SquaredError()
        K = data.n_outputs
        return LogLoss() if K == 2 else SoftmaxLoss(caution=K / max(1, K - 1))

    def _booster(self) -> Any:
        """It is never fitted: it holds the settings of the rounds."""
        penalties = _FOR_CLASSES if isinstance(self, AdditiveClassifier) else _FOR_NUMBERS
        return NewtonBoostingRegressor().set_params(**_BOOSTER, **penalties)

    def _base_learner(self) -> Any:
        return self._booster()._base_learner()


class BaggedBoostingRegressor(AdditiveRegressor, BaggedBoosting):
    """The mean of several Newton boosters, each stopped early on its own fold. It needs no tuning.

    `cv` is a number of shuffled folds, a splitter such as `TimeSeriesSplit()`, or a list of
    (training rows, held-out rows). The boosters are fitted on `n_jobs` threads.
    """


class BaggedBoostingClassifier(AdditiveClassifier, BaggedBoosting):
    """Several Newton boosters, each stopped early on its own fold, with their log-odds averaged.

    `cv` is a number of stratified folds, a splitter such as `TimeSeriesSplit()`, or a list of
    (training rows, held-out rows). The boosters are fitted on `n_jobs` threads.
    """
