import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from course_lib import bootstrap, datasets
from course_lib.algorithms import intervals
from course_lib.algorithms.bootstrap import jackknife

# R 4.2.2, boot 1.3-28.1, on the complete penguins: means over three runs of 100,000 resamples,
# with the acceleration from the jackknife.
R_MEAN_MASS = {
    "estimate": 4207.05705705706,
    "se": 44.1187854953318,
    "percentile": [4120.89652162379, 4293.84384384384],
    "bca": [4121.996996997, 4295.11589513235],
    "acceleration": 0.00429370124983766,
}
R_CHINSTRAP_CORRELATION = {
    "estimate": 0.653536208180043,
    "se": 0.0795683177618114,
    "percentile": [0.483922255849925, 0.789671334036847],
    "bca": [0.427123683010761, 0.768049132239165],
    "acceleration": -0.0757822880100218,
}
SKEWED = np.random.default_rng(0).exponential(size=40)


def correlation(x, y, axis):
    return np.mean(stats.zscore(x, axis=axis) * stats.zscore(y, axis=axis), axis=axis)


@pytest.fixture(scope="module")
def penguins():
    X, y = datasets.load_penguins()
    return X.assign(species=y).dropna()


def assert_agrees_with_r(data, statistic, expected):
    result = bootstrap(data, statistic, 100_000, random_state=0)
    assert result.estimate == pytest.approx(expected["estimate"], rel=1e-12)
    assert result.standard_error == pytest.approx(expected["se"], rel=0.01)
    for method in ("percentile", "bca"):
        assert result.interval(method) == pytest.approx(expected[method], abs=expected["se"] / 16)
    parts = [part.to_numpy() for part in data]
    left_out = jackknife(lambda rows: statistic(*(p[rows] for p in parts), axis=-1), len(data[0]))
    # R measures influence from the estimate; Efron's formula, from the jackknife's mean.
    assert intervals.acceleration(left_out) == pytest.approx(expected["acceleration"], rel=0.005)


def test_mean_agrees_with_r(penguins):
    assert_agrees_with_r((penguins["body_mass_g"],), np.mean, R_MEAN_MASS)


def test_correlation_agrees_with_r(penguins):
    chinstraps = penguins[penguins["species"] == "Chinstrap"]
    bills = chinstraps["bill_length_mm"], chinstraps["bill_depth_mm"]
    assert_agrees_with_r(bills, correlation, R_CHINSTRAP_CORRELATION)


@pytest.mark.parametrize("method", ["percentile", "basic", "BCa"])
@pytest.mark.parametrize(
    ("data", "statistic"),
    [
        ((SKEWED,), np.std),
        ((SKEWED,), np.median),
        ((SKEWED,), partial(np.quantile, q=[0.25, 0.75])),
        ((SKEWED, np.sin(SKEWED)), correlation),
    ],
)
def test_equals_scipy_from_the_same_random_numbers(data, statistic, method):
    ours = bootstrap(data, statistic, 2000, random_state=1)
    theirs = stats.bootstrap(
        data,
        statistic,
        n_resamples=2000,
        paired=True,
        method=method,
        confidence_level=0.9,
        random_state=np.random.default_rng(1),
    )
    np.testing.assert_allclose(ours.standard_error, theirs.standard_error)
    np.testing.assert_allclose(ours.interval(method, 0.9), theirs.confidence_interval)


def test_bias_of_the_plug_in_variance_is_minus_one_nth_of_it():
    result = bootstrap(SKEWED[:10], np.var, 200_000, random_state=0)
    assert result.bias == pytest.approx(-np.var(SKEWED[:10]) / 10, rel=0.05)


@pytest.mark.parametrize(
    ("data", "statistic"),
    [
        (list(SKEWED), lambda x: sum(x) / len(x)),
        (pd.Series(SKEWED, index=np.arange(40)[::-1]), np.mean),
        (pd.Series(SKEWED, dtype="Float64"), pd.Series.mean),
        (pd.DataFrame({"x": SKEWED, "text": "a"}), lambda table: table["x"].mean()),
        (np.column_stack([SKEWED, SKEWED]), np.mean),
        (pd.DataFrame({"x": SKEWED}), lambda table: table.loc[table.index, "x"].mean()),
        ((pd.Series(2 * SKEWED), pd.Series(SKEWED, range(45, 5, -1))), lambda a, b: (a - b).mean()),
        ((pd.DataFrame({"x": 2 * SKEWED}), SKEWED), lambda X, y: np.mean(X["x"] - y)),
    ],
)
def test_every_form_of_data_gives_the_same_result(data, statistic):
    assert_same_as_for_an_array(data, statistic)


@pytest.mark.parametrize(
    ("library", "make", "statistic"),
    [
        ("polars", lambda pl: pl.DataFrame({"x": SKEWED}), lambda table: table["x"].mean()),
        ("polars", lambda pl: pl.Series(SKEWED), np.mean),
        ("pyarrow", lambda pa: pa.table({"x": SKEWED}), lambda table: table["x"].mean()),
    ],
)
def test_other_libraries_tables_give_the_same_result(library, make, statistic):
    assert_same_as_for_an_array(make(pytest.importorskip(library)), statistic)


def assert_same_as_for_an_array(data, statistic):
    result, expected = (
        bootstrap(*arguments, 50, random_state=0)
        for arguments in [(data, statistic), (SKEWED, np.mean)]
    )
    np.testing.assert_allclose(result.replicates, expected.replicates)
    np.testing.assert_allclose(result.interval("bca"), expected.interval("bca"))


def test_missing_values_are_skipped_where_the_statistic_skips_them():
    data = np.append(SKEWED, np.nan)
    in_a_series = bootstrap(pd.Series(data), np.mean, 50, random_state=0)
    in_an_array = bootstrap(data, np.nanmean, 50, random_state=0)
    np.testing.assert_allclose(in_a_series.replicates, in_an_array.replicates)


def test_a_labelled_statistic_is_matched_by_label():
    votes = pd.Series(["a"] * 21 + ["b"] * 19)  # value_counts puts the winner first
    shares = bootstrap(votes, lambda v: v.value_counts(normalize=True), 100, random_state=0)
    share_of_a = bootstrap(votes == "a", np.mean, 100, random_state=0)
    assert shares.standard_error["a"] == pytest.approx(share_of_a.standard_error)
    assert shares.interval().low["a"] == pytest.approx(share_of_a.interval().low)


def test_a_statistic_can_be_a_table():
    table = pd.DataFrame({"x": SKEWED, "y": np.sin(SKEWED)})
    whole = bootstrap(table, pd.DataFrame.cov, 50, random_state=0)
    entry = bootstrap(SKEWED, partial(np.var, ddof=1), 50, random_state=0)
    assert whole.interval("bca").high.loc["x", "x"] == pytest.approx(entry.interval("bca").high)


@pytest.mark.parametrize("method", ["percentile", "basic", "bca"])
def test_constant_data_gives_an_interval_of_no_width(method):
    assert bootstrap([0.1] * 7, np.mean, 20).interval(method) == pytest.approx((0.1, 0.1))


@pytest.mark.parametrize("unit", [1e-120, 1e120])
def test_bca_does_not_depend_on_units(unit):
    scaled, plain = (bootstrap(SKEWED * u, np.mean, random_state=0) for u in (unit, 1))
    np.testing.assert_allclose(np.divide(scaled.interval("bca"), unit), plain.interval("bca"))


def test_later_changes_cannot_spoil_bca():
    data, power = SKEWED.copy(), 1
    first, second = (bootstrap(data, lambda x: np.mean(x**power), 50, random_state=0) for _ in "12")
    data[:] = 0
    assert first.interval("bca") == bootstrap(SKEWED, np.mean, 50, random_state=0).interval("bca")
    power = 2
    with pytest.raises(ValueError, match="variable that has changed"):
        second.interval("bca")


def test_memory_does_not_grow_with_the_number_of_resamples():
    data = np.arange(3000.0)
    tracemalloc.start()
    bootstrap(data, np.mean, 3000, random_state=0).interval("bca")  # 72 MB, if held at once
    bootstrap(data, lambda x, axis: np.sort(x, axis)[..., 5], 3000, random_state=0)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 4e6


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bootstrap([], np.mean), "at least 2 rows"),
        (lambda: bootstrap([1], np.mean), "at least 2 rows"),
        (lambda: bootstrap((1, 2, 3), np.mean), "tuple of them"),
        (lambda: bootstrap(([1, 2], [1, 2, 3]), correlation), r"\[2, 3\] rows"),
        (lambda: bootstrap([1, np.nan], np.mean), "missing"),
        (lambda: bootstrap(SKEWED, "mean"), "must be a function"),
        (lambda: bootstrap(["a", "b"], max), "must return numbers"),
        (lambda: bootstrap(SKEWED, np.mean, 1), "n_resamples"),
        (lambda: bootstrap(SKEWED, lambda x: np.unique(x)), "same shape"),
        (lambda: bootstrap(SKEWED, lambda x, axis: x.mean()), "reduce along"),
        (lambda: bootstrap(np.eye(3), np.mean, vectorized=True), "1-D data"),
        (lambda: bootstrap(pd.Series(list("aab")), pd.Series.value_counts), r"in \d+ of 2000"),
        (lambda: bootstrap(SKEWED, np.mean).interval("normal"), "method"),
        (lambda: bootstrap(SKEWED, np.mean).interval(level=95), "level"),
        (lambda: bootstrap(SKEWED, lambda x: len(set(x))).interval("bca"), "one side"),
        (lambda: bootstrap([0] * 99 + [1], np.mean).interval("bca", 1 - 1e-13), "too skewed"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_numpys_global_seed_governs_an_unseeded_bootstrap():
    def replicates(seed):
        np.random.seed(seed)  # noqa: NPY002
        return bootstrap(SKEWED, np.mean, 20).replicates.tolist()

    assert replicates(1) == replicates(1) != replicates(2)
