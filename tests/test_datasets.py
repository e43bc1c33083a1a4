import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.datasets import make_friedman1 as sklearn_friedman1

from course_lib import datasets

SIMULATORS = [getattr(datasets, name) for name in datasets.__all__ if name.startswith("make_")]


@pytest.mark.parametrize(
    ("load", "shape", "target"),
    [
        (datasets.load_penguins, (344, 7), "species"),
        (datasets.load_spam, (4601, 57), "type"),
        (datasets.load_adult, (32561, 13), "income"),
        (datasets.load_ames, (2930, 79), "SalePrice"),
        (datasets.load_bikeshare, (8645, 12), "bikers"),
        (datasets.load_khan, (83, 2308), "tumor"),
    ],
)
def test_loader_gives_numbers_and_categories_and_a_complete_target(load, shape, target):
    X, y = load()
    assert X.shape == shape
    assert X.select_dtypes(exclude=["number", "category"]).columns.empty
    assert y.name == target
    assert y.index.equals(X.index)
    assert y.notna().all()


def test_ames_keeps_the_level_spelled_none_and_has_no_identifiers():
    X, _ = datasets.load_ames()
    assert (X["Mas Vnr Type"] == "None").sum() == 1752
    assert X["Mas Vnr Type"].isna().sum() == 23
    assert not {"Order", "PID"} & set(X)


def test_bikeshare_is_in_time_order_and_does_not_leak():
    X, _ = datasets.load_bikeshare()
    assert (24 * X["day"] + X["hr"]).is_monotonic_increasing
    assert X["mnth"].is_monotonic_increasing
    assert not {"casual", "registered"} & set(X)


def test_the_flights_and_their_weather_are_raw_and_in_time_order():
    flights, weather = datasets.load_flights()
    assert (flights.shape, weather.shape) == ((40_000, 15), (8706, 10))
    assert flights["time_hour"].is_monotonic_increasing
    assert weather["time_hour"].is_monotonic_increasing and weather["time_hour"].is_unique
    assert (~flights["time_hour"].isin(weather["time_hour"])).sum() == 142
    local = pd.to_datetime(flights["time_hour"]).dt.tz_convert("America/New_York")
    assert (local.dt.hour == flights["sched_dep_time"] // 100).all()
    assert (local.dt.day == flights["day"]).all()


def test_the_flights_keep_the_leak_that_lecture_12_finds():
    flights, _ = datasets.load_flights()
    no_plane = flights[flights["tailnum"].isna()]
    assert len(no_plane) == 400 and no_plane["dep_time"].isna().all()
    assert flights["arr_delay"].isna().sum() == 1350


def test_khan_has_the_original_split():
    _, train = datasets.load_khan("train")
    _, test = datasets.load_khan("test")
    assert train.value_counts().to_dict() == {"EWS": 23, "RMS": 20, "NB": 12, "BL": 8}
    assert test.value_counts().to_dict() == {"EWS": 6, "RMS": 5, "NB": 6, "BL": 3}


@pytest.mark.parametrize(
    ("function", "argument"),
    [
        (datasets.load_khan, {"split": "validation"}),
        (datasets.make_friedman1, {"n_features": 4}),
        (datasets.make_diagonal, {"flip": 10}),
    ],
)
def test_a_bad_argument_is_named(function, argument):
    with pytest.raises(ValueError, match=next(iter(argument))):
        function(**argument)


@pytest.mark.parametrize("make", SIMULATORS)
def test_the_seed_decides_the_sample(make):
    (X, y), (same_X, same_y), (other_X, _) = (make(31, random_state=seed) for seed in (1, 1, 2))
    assert len(X) == len(y) == 31
    assert np.array_equal(X, same_X) and np.array_equal(y, same_y)
    assert not np.array_equal(X, other_X)


def test_waveform_classes_average_two_triangles():
    X, y = datasets.make_waveform(30_000, random_state=0)
    middle = np.array([0] * 5 + [1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1] + [0] * 5)
    late, early = np.roll(middle, 4), np.roll(middle, -4)
    expected = np.array([middle + late, middle + early, late + early]) / 2
    np.testing.assert_allclose(pd.DataFrame(X).groupby(y).mean(), expected, atol=0.1)


def test_twonorm_has_its_theoretical_best_error():
    X, y = datasets.make_twonorm(50_000, random_state=0)
    assert np.mean((X.sum(axis=1) < 0) != y) == pytest.approx(norm.cdf(-2), abs=0.003)


def test_threenorm_and_ringnorm_have_their_moments():
    X, y = datasets.make_threenorm(40_000, n_features=4, random_state=0)
    np.testing.assert_allclose(X[y == 1].mean(axis=0), [1, -1, 1, -1], atol=0.05)
    np.testing.assert_allclose(np.cov(X[y == 0].T), np.eye(4) + 1, atol=0.1)
    X, y = datasets.make_ringnorm(40_000, n_features=4, random_state=0)
    np.testing.assert_allclose(np.cov(X[y == 0].T), 4 * np.eye(4), atol=0.2)
    np.testing.assert_allclose(X[y == 1].mean(axis=0), 0.5, atol=0.05)


@pytest.mark.parametrize("n_features", [2, 10])
def test_nested_spheres_are_balanced(n_features):
    _, y = datasets.make_nested_spheres(20_000, n_features=n_features, random_state=0)
    assert y.mean() == pytest.approx(0.5, abs=0.015)


def test_friedman1_equals_scikit_learns_from_the_same_random_numbers():
    ours = datasets.make_friedman1(50, random_state=np.random.Generator(np.random.MT19937(0)))
    X, y = sklearn_friedman1(50, random_state=np.random.RandomState(np.random.MT19937(0)))
    np.testing.assert_allclose(ours[0], X)
    assert np.std(ours[1] - y) == pytest.approx(1, abs=0.3)


def test_the_curve_is_its_true_function_plus_noise():
    X, y = datasets.make_curve(10_000, noise=0.5, random_state=0)
    assert np.sqrt(np.mean((y - datasets.true_curve(X)) ** 2)) == pytest.approx(0.5, abs=0.02)


def test_flip_is_the_share_of_wrong_labels():
    X, y = datasets.make_diagonal(10_000, flip=0.2, random_state=0)
    assert np.mean(y != (X[:, 1] > X[:, 0])) == pytest.approx(0.2, abs=0.02)


def test_importing_datasets_is_light():
    code = "import sys, course_lib.datasets; print({'sklearn', 'numba'} & set(sys.modules))"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stdout.strip() == "set()"


def test_changing_a_loaded_table_leaves_the_next_one_whole():
    X, y = datasets.load_penguins()
    before = X.to_csv(), y.to_csv()
    X.iloc[0], y.iloc[0], X["new"] = X.iloc[-1], "Dodo", 1
    assert tuple(part.to_csv() for part in datasets.load_penguins()) == before
