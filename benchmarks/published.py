"""Re-run published experiments, and print our errors beside the reported ones.

    python -m benchmarks.published

docs/published-results.md holds the tables and says where, and why, they differ.
"""

import argparse
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import hypergeom
from tqdm import trange

from course_lib import (
    AdaBoostClassifier,
    BaggingClassifier,
    DecisionTreeClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
    datasets,
    oob_permutation_importance,
)
from course_lib.engine.jit import Array
from course_lib.engine.tree import Tree

R_FORESTS = Path(__file__).parents[1] / "tests" / "reference" / "forests.json"
Errors = dict[str, float]


class Trial:
    """A fresh training set and test set."""

    def __init__(self, simulate: Callable, n_train: int, n_test: int, rng: Any) -> None:
        self.X, self.y = simulate(n_train, random_state=rng)
        self.X_test, self.y_test = simulate(n_test, random_state=rng)
        self.rng = rng

    def error(self, model: Any) -> float:
        """Fit the model, and return its test error."""
        model.set_params(random_state=int(self.rng.integers(2**31))).fit(self.X, self.y)
        return np.mean(model.predict(self.X_test) != self.y_test)


def bagging_predictors(rng: np.random.Generator) -> Errors:
    trial = Trial(datasets.make_waveform, 300, 1500, rng)
    table = DecisionTreeClassifier().cp_table(trial.X, trial.y, cv=10)
    pruned = DecisionTreeClassifier(cp=table["cp"][table["cv_error"].idxmin()])
    bagged = BaggingClassifier(n_estimators=50, voting="hard")
    return {"pruned tree": trial.error(pruned), "50 bagged trees": trial.error(bagged)}


def random_forests(simulate: Callable, rng: np.random.Generator) -> Errors:
    trial = Trial(simulate, 300, 3000, rng)
    forests = [
        RandomForestClassifier(100, max_features=m, voting="hard", oob_score=True)
        for m in (1, int(np.log2(trial.X.shape[1]) + 1))
    ]
    errors = [trial.error(forest) for forest in forests]
    chosen = int(np.argmin([forest.oob_errors_[-1] for forest in forests]))

    def one_tree(forest: RandomForestClassifier) -> float:
        is_wrong = np.array([tree.predict(trial.X) != trial.y for tree in forest.estimators_])
        return is_wrong[forest.inbag_counts_ == 0].mean()

    def boosted(**size: int) -> float:
        return trial.error(AdaBoostClassifier(DecisionTreeClassifier(**size), n_estimators=50))

    return {
        "forest, m chosen": errors[chosen],
        "forest, m = 1": errors[0],
        "one tree, m chosen": one_tree(forests[chosen]),
        "one tree, m = 1": one_tree(forests[0]),
        "AdaBoost, leaves of 5+ rows": boosted(min_samples_leaf=5),
        "AdaBoost, depth 3": boosted(max_depth=3),
    }


def nested_spheres(rng: np.random.Generator) -> Errors:
    trial = Trial(datasets.make_nested_spheres, 2000, 10_000, rng)
    real_valued = GradientBoostingClassifier(
        loss="exponential", n_estimators=400, learning_rate=1.0, max_depth=1
    )
    return {
        "stump": trial.error(DecisionTreeClassifier(max_depth=1)),
        "tree of 122 leaves": trial.error(DecisionTreeClassifier(max_leaf_nodes=122)),
        "400 stumps, discrete AdaBoost": trial.error(AdaBoostClassifier(n_estimators=400)),
        "400 stumps, real-valued steps": trial.error(real_valued),
    }


class Experiment(NamedTuple):
    trial: Callable[[np.random.Generator], Errors]
    n_trials: int
    reported: list[float]  # percentages, in the order of the trial's errors; NaN for none

    def run(self, n_trials: int, seed: int) -> pd.DataFrame:
        """By model, in percent: our `mean` error, its `sd` over the trials, and `reported`."""
        trials = trange(n_trials, leave=False, disable=None)
        errors = 100 * pd.DataFrame(self.trial(np.random.default_rng([seed, i])) for i in trials)
        return pd.DataFrame({"mean": errors.mean(), "sd": errors.std(), "reported": self.reported})


def _table_2(simulate: Callable, forests: list[float], tree: float, adaboost: float) -> Experiment:
    reported = [*forests, tree, np.nan, adaboost, np.nan]
    return Experiment(partial(random_forests, simulate), 50, reported)


EXPERIMENTS = {
    "waveform, 1996": Experiment(bagging_predictors, 100, [29.1, 19.3]),
    "waveform": _table_2(datasets.make_waveform, [17.2, 17.3], 34.0, 17.8),
    "twonorm": _table_2(datasets.make_twonorm, [3.9, 3.9], 24.7, 4.9),
    "threenorm": _table_2(datasets.make_threenorm, [17.5, 17.5], 38.4, 18.8),
    "ringnorm": _table_2(datasets.make_ringnorm, [4.9, 4.9], 25.7, 6.9),
    "nested spheres": Experiment(nested_spheres, 20, [45.8, 24.7, 5.8, 5.8]),
}


def stop_like_r(tree: Tree, X: Array, m: int, rng: np.random.Generator) -> Tree:
    """Make a leaf of each node with the chance that m drawn features are all constant in it."""
    shape, leaves = (tree.n_nodes, X.shape[1]), tree.apply(X)
    low, high = np.full(shape, np.inf), np.full(shape, -np.inf)
    np.minimum.at(low, leaves, X)
    np.maximum.at(high, leaves, X)
    left = tree.left
    for node in np.flatnonzero(~tree.is_leaf)[::-1]:
        children = slice(left[node], left[node] + 2)
        low[node], high[node] = low[children].min(axis=0), high[children].max(axis=0)
    chance = hypergeom.pmf(m, X.shape[1], np.arange(X.shape[1] + 1), m)[(low == high).sum(axis=1)]
    return tree.collapse(rng.random(tree.n_nodes) < chance)


def forests_on_spam(seed: int) -> pd.DataFrame:
    """Five forests of 500 trees, as grown and as cut back by `stop_like_r`, beside R's."""
    (X, y), r = datasets.load_spam(), json.loads(R_FORESTS.read_text(encoding="utf-8"))
    encoded, rng, lines = X.to_numpy(float), np.random.default_rng(seed), []

    def describe(name: str, oob_error: float, permutation: Any, gini: Any) -> None:
        line = {"forest": name, "OOB error, %": 100 * oob_error}
        for kind, values in {"permutation": permutation, "gini": gini}.items():
            series = pd.Series(values, X.columns, float)
            line[f"{kind}: sum"] = series.sum(min_count=1)
            line[f"{kind}: correlation"] = series.corr(pd.Series(r["randomForest"][kind]))
        lines.append(line)

    def describe_ours(name: str, forest: RandomForestClassifier) -> None:
        votes = np.array([tree.predict(encoded)[:, 1] > 0.5 for tree in forest.trees_])
        says_spam = votes.mean(axis=0, where=forest.inbag_counts_ == 0) > 0.5
        permutation = oob_permutation_importance(forest, X, y, random_state=rng)["importance"]
        describe(name, np.mean(says_spam != (y == "spam")), permutation, forest.impurity_decrease_)

    for _ in trange(5, leave=False, disable=None):
        forest = RandomForestClassifier(500, random_state=rng).fit(X, y)
        describe_ours("ours", forest)
        for member, counts in zip(forest.estimators_, forest.inbag_counts_, strict=True):
            member.tree_ = stop_like_r(member.tree_, encoded[counts > 0], 7, rng)
        describe_ours("ours, stopped at constant draws", forest)
    for name in ("randomForest", "ranger"):
        describe(name, r[name]["oob_error"], r[name]["permutation"], r[name].get("gini"))
    return pd.DataFrame(lines).groupby("forest", sort=False).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description="Re-run published experiments.")
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    for name, experiment in EXPERIMENTS.items():
        table = experiment.run(experiment.n_trials, seed)
        print(f"{name}: error in percent, over {experiment.n_trials} trials")
        print(table.round(1).to_string(na_rep=""), end="\n\n", flush=True)
    print("spam: means of five forests; correlations are with randomForest")
    print(forests_on_spam(seed).round(3).to_string(na_rep=""))


if __name__ == "__main__":
    main()
