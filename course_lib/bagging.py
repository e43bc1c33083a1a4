"""Bagging. `algorithms/bagging.py` has the loop, and `algorithms/oob.py` tests the members."""

from collections.abc import Callable, Iterable
from copy import copy
from typing import Any, Self

from numpy.random import Generator
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.utils.metaestimators import available_if

from course_lib.algorithms.bagging import bag
from course_lib.algorithms.oob import out_of_bag
from course_lib.cart import DecisionTreeClassifier, DecisionTreeRegressor
from course_lib.estimators.averaging import Average, AverageClassifier, AverageRegressor
from course_lib.estimators.base import last
from course_lib.estimators.constraints import ESTIMATOR, at_least, fraction
from course_lib.estimators.learners import is_grown_here, is_our_tree
from course_lib.estimators.oob_scores import oob_attributes
from course_lib.estimators.parallel import parallel_map
from course_lib.estimators.progress import with_progress
from course_lib.estimators.rows import Rows, class_weighted
from course_lib.estimators.samples import Samples
from course_lib.estimators.target_encoding import target_encoded
from course_lib.tables.inputs import make_rng


class Bagging(Average):
    """The fit that bagging and random forests share."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit each member to its own sample, in which heavier rows are drawn more often.

        `oob_score=True`, or a function of (y, predictions), also sets `oob_score_`, `oob_errors_`
        and `oob_prediction_` or, for classes, `oob_decision_function_`.
        """
        data = self._read(X, y, sample_weight)
        template, weights = self._share_out_weights(data)
        if is_grown_here(template):
            data = target_encoded(data, self.target_encode_above)
        seeds = make_rng(self.random_state).integers(2**63, size=(int(self.n_estimators),))
        samples = Samples(seeds, data, weights, self, self._subspace())
        if self.oob_score and not samples.leaves_rows_out:
            raise ValueError("oob_score needs rows that are left out: set bootstrap=True.")
        weights, n_jobs = samples.weights_per_draw(weights), self.n_jobs
        draw_features = samples.draw_features

        # If ties always went to the first column, all the trees would lean the same way.
        with self._open(template, data, True, samples.n_drawn_features) as learner:

            def fit(counts: NDArray, rng: Generator) -> Any:
                return learner.fit(weights, rng, counts, draw_features(rng))

            def map(fit_member: Callable, rngs: list) -> Iterable:
                members = parallel_map(fit_member, rngs, n_jobs, learner.cost)
                return with_progress(members, len(rngs), self.verbose, "member")

            members = bag(fit, len(data), samples.generators(), samples.draw_rows, map)
        oob = self._test_out_of_bag(members, samples, data) if self.oob_score else {}
        for name in [name for name in vars(self) if name.startswith("oob_") and name[-1] == "_"]:
            delattr(self, name)
        self._keep({**oob, "_samples": samples})
        return self._adopt(members, data)

    def _share_out_weights(self, data: Rows) -> tuple[Any, NDArray]:
        """A tree's class weights join the rows' weights, and so act on the draw as well."""
        template = self._base_learner()
        class_weight = getattr(template, "class_weight", None) if is_our_tree(template) else None
        if class_weight:
            again = "balanced" if class_weight == "balanced_subsample" else None
            template = clone(template).set_params(class_weight=again)
        return template, class_weighted(data.weights, class_weight, data)

    def _test_out_of_bag(self, members: list, samples: Samples, data: Rows) -> dict[str, Any]:
        draft = copy(self)._adopt(members, data)
        predict = draft._questioner(data, self._method)
        answers = out_of_bag(members, (counts for counts, _ in samples), predict)
        return oob_attributes(draft._running(answers, len(data)), data, self.oob_score)

    def _subspace(self) -> tuple[Any, bool]:
        return self.max_features, self.bootstrap_features


_CONSTRAINTS = {
    "estimator": ESTIMATOR,
    "max_features": [at_least(1), fraction()],
    "bootstrap_features": ["boolean"],
}


class BaggingClassifier(AverageClassifier, Bagging):
    """Bagged copies of any classifier; by default, of a fully grown tree.

    `voting="soft"` averages the members' probabilities, and `"hard"` counts their votes.
    `max_features` draws columns once for each member: the random-subspace method. The other
    parameters are scikit-learn's.
    A column of more than `target_encode_above` labels is read by its target statistics.
    """

    _parameter_constraints = {**AverageClassifier._parameter_constraints, **_CONSTRAINTS}

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 10,
        *,
        voting: str = "soft",
        max_samples: float | None = None,
        max_features: float = 1.0,
        bootstrap: bool = True,
        bootstrap_features: bool = False,
        oob_score: Any = False,
        target_encode_above: int | str | None = "auto",
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: bool = False,
    ) -> None:
        self._keep(locals())

    def _base_learner(self) -> Any:
        return DecisionTreeClassifier() if self.estimator is None else self.estimator

    @available_if(lambda self: hasattr(self.estimator, "decision_function"))
    def decision_function(self, X: Any) -> NDArray:
        """The members' mean score for each class; for two classes, that of the second."""
        scores = last(self._stages(X, "decision_function"))
        return scores[:, 1] if self.n_classes_ == 2 else scores


class BaggingRegressor(AverageRegressor, Bagging):
    """Bagged copies of any regressor; by default, of a fully grown tree.

    `aggregation` is "mean" or "median". `max_features` draws columns once for each member: the
    random-subspace method. The other parameters are scikit-learn's.
    A column of more than `target_encode_above` labels is read by its target statistics.
    """

    _parameter_constraints = {**AverageRegressor._parameter_constraints, **_CONSTRAINTS}

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 10,
        *,
        aggregation: str = "mean",
        max_samples: float | None = None,
        max_features: float = 1.0,
        bootstrap: bool = True,
        bootstrap_features: bool = False,
        oob_score: Any = False,
        target_encode_above: int | str | None = "auto",
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: bool = False,
    ) -> None:
        self._keep(locals())

    def _base_learner(self) -> Any:
        return DecisionTreeRegressor() if self.estimator is None else self.estimator
