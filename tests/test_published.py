"""A short run of benchmarks/published.py lands where the papers say it should."""

import numpy as np
import pytest
from sklearn import ensemble

from benchmarks.published import EXPERIMENTS, R_FORESTS, stop_like_r
from course_lib import DecisionTreeClassifier, RandomForestClassifier, datasets

# In points. The papers leave details open, and a reported error has its own noise.
SLACK = 1.0
# docs/published-results.md discusses these. They are held to scikit-learn's results instead.
DIFFER = {
    "twonorm": "one tree, m chosen",
    "threenorm": "one tree, m chosen",
    "nested spheres": "400 stumps, discrete AdaBoost",
}


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_errors_are_within_noise_of_the_reported_ones(name):
    n_trials = EXPERIMENTS[name].n_trials // 5
    table = EXPERIMENTS[name].run(n_trials, seed=0)
    if name == "nested spheres":  # scikit-learn's AdaBoost gives 11.1 ± 0.7
        assert table.loc[DIFFER[name], "mean"] == pytest.approx(11.1, abs=1.2)
    table = table.drop(DIFFER.get(name, [])).dropna(subset="reported")
    allowed = SLACK + 3 * table["sd"] / np.sqrt(n_trials)
    assert ((table["mean"] - table["reported"]).abs() < allowed).all(), table
    assert (allowed < 0.5 * table["reported"]).all(), "the run is too noisy to tell anything"


@pytest.mark.parametrize("simulate", [datasets.make_twonorm, datasets.make_threenorm])
@pytest.mark.parametrize("m", [1, 5])
def test_one_tree_of_a_forest_errs_as_often_as_scikit_learns(simulate, m):
    (X, y), (X_test, y_test) = simulate(300, random_state=0), simulate(1000, random_state=1)
    ours, theirs = (
        [
            tree.score(X_test, y_test)
            for tree in kind(100, max_features=m, random_state=0).fit(X, y).estimators_
        ]
        for kind in (RandomForestClassifier, ensemble.RandomForestClassifier)
    )
    assert np.mean(ours) == pytest.approx(
        np.mean(theirs), abs=4 * np.std(theirs) * np.sqrt(2 / 100)
    )


def test_stopping_like_r_cuts_a_node_as_often_as_its_draw_is_all_constant():
    X, rng = np.c_[[0.0, 1.0], np.zeros((2, 3))], np.random.default_rng(0)
    tree = DecisionTreeClassifier().fit(X, [0, 1]).tree_
    is_cut = [stop_like_r(tree, X, 2, rng).n_leaves == 1 for _ in range(400)]
    assert np.mean(is_cut) == pytest.approx(3 / 4 * 2 / 3, abs=0.1)


def test_the_full_run_finds_the_results_from_r():
    assert "randomForest" in R_FORESTS.read_text(encoding="utf-8")
