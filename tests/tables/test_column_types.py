"""How each kind of column is read, whichever library holds it and however its rows are sorted."""

import ast
import datetime as dt
import io
import re
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.stats import rankdata

from course_lib import DecisionTreeRegressor, partial_dependence
from course_lib.datasets import load_penguins
from course_lib.tables.columns import Columns, as_table

LOWEST, HIGHEST = -(2**63), 2**63 - 1
CLOCK = [dt.time(8, 35), dt.time(9), dt.time(9, 0, 0, 1), dt.time(23, 59)]
DAYS = [dt.date(2023, 12, 31), dt.date(2024, 1, 9), dt.date(2024, 1, 10), dt.date(2024, 10, 1)]
SIZES = ["small", "medium", "large", "huge"]


def in_pandas(array):
    return pd.DataFrame({"x": pd.arrays.ArrowExtensionArray(array)})


def arrow_sizes(pa):
    return pa.DictionaryArray.from_arrays([0, 1, 2, 3], SIZES, ordered=True)


def column(values, dtype=None):
    return pd.DataFrame({"x": pd.Series(values, dtype=dtype)})


RISING = {
    "times of day": column(CLOCK),
    "written times of day": column(["8:35", "09:00", "09:00:01", "23:59"]),
    "ISO dates": column([str(day) for day in DAYS]),
    "ISO months": column(["2023-12", "2024-01", "2024-02", "2024-10"]),
    "ISO times with offsets": column(
        [
            "2024-05-27T09:00+02:00",
            "2024-05-27 08:00",
            "2024-05-27T06:00-05:00",
            "2024-05-27T12:00Z",
        ]
    ),
    "dates beside datetimes": column([DAYS[0], dt.datetime(2024, 1, 1, 5), *DAYS[2:]], object),
    "decimals beside floats": column([Decimal("0.5"), 1.5, 2, Decimal(10)], object),
    "booleans beside numbers": column([False, 0.5, True, 2], object),
    "the smallest int64": column([LOWEST, 1, 2, 3]),
    "the smallest int64 among nanoseconds": column([LOWEST, 2**60, 2**60 + 1, 2**60 + 2]),
    "both ends of int64": column([LOWEST, LOWEST + 1, HIGHEST - 1, HIGHEST], "Int64"),
    "both ends of uint64": column([0, 1, 2**64 - 2, 2**64 - 1], "uint64"),
    "both ends in an array": np.array([[LOWEST], [LOWEST + 1], [HIGHEST - 1], [HIGHEST]]),
    "the year 1": column(np.array([-62135596800 * 10**6, 1, 2, 3], "M8[us]")),
    "float16": column([0.1, 0.2, 0.3, 4], "float16"),
}
WITH_ARROW = {
    "Arrow times": lambda pa: in_pandas(pa.array(CLOCK)),
    "Arrow dates": lambda pa: in_pandas(pa.array(DAYS)),
    "Arrow timestamps": lambda pa: in_pandas(
        pa.array([1, 2, 3, 4], pa.timestamp("s", "Asia/Tokyo"))
    ),
    "Arrow durations": lambda pa: in_pandas(pa.array([1, 2, 3, 4], pa.duration("s"))),
    "Arrow decimals": lambda pa: in_pandas(pa.array([Decimal(n) for n in (1, 2, 10, 20)])),
    "Arrow's ordered dictionary": lambda pa: in_pandas(arrow_sizes(pa)),
    "an Arrow table's dictionary": lambda pa: pa.table({"x": arrow_sizes(pa)}),
    "an Arrow table's times": lambda pa: pa.table({"x": CLOCK}),
    "an Arrow batch's dates": lambda pa: pa.record_batch({"x": DAYS}),
}
WITH_POLARS = {
    "polars' Enum": lambda pl: pl.DataFrame({"x": pl.Series(SIZES, dtype=pl.Enum(SIZES))}),
    "polars' times": lambda pl: pl.DataFrame({"x": CLOCK}),
    "polars' dates": lambda pl: pl.DataFrame({"x": DAYS}),
}
KINDS = [*RISING, *WITH_ARROW, *WITH_POLARS]
with_and_without_arrow = pytest.mark.parametrize("kinds", [RISING, KINDS], ids=["pandas", "all"])


def rising(kind):
    if kind in WITH_ARROW:
        return WITH_ARROW[kind](pytest.importorskip("pyarrow"))
    if kind in WITH_POLARS:
        return WITH_POLARS[kind](pytest.importorskip("polars"))
    return RISING[kind]


@pytest.mark.parametrize("kind", KINDS)
def test_ordered_values_keep_their_order_whichever_row_comes_first(kind):
    assert Columns(rising(kind)).n_categories == 0
    table = pd.DataFrame(as_table(rising(kind)))
    for first in range(4):
        rows = np.roll(np.arange(4), -first)
        shuffled = table.iloc[rows]
        assert_array_equal(rankdata(Columns(shuffled).encode(shuffled)), rows + 1)


@pytest.mark.parametrize("kind", KINDS)
def test_ordered_values_can_be_fitted_described_and_varied(kind):
    X, y = rising(kind), [0, 1, 2, 3]
    model = DecisionTreeRegressor().fit(X, y)
    assert_array_equal(model.predict(X), y)
    assert model.rules().count("≤") == 3
    assert_array_equal(partial_dependence(model, X, 0).average, y)


@pytest.mark.parametrize(("library", "maker"), [("pyarrow", "table"), ("polars", "DataFrame")])
def test_large_integers_with_a_gap_stay_exact(library, maker):
    X = getattr(pytest.importorskip(library), maker)({"x": [2**60, None, 2**60 + 1]})
    assert_array_equal(Columns(X).encode(X)[:, 0], [0, np.nan, 1])


def test_new_integers_fall_between_the_ranks_as_the_rules_say():
    model = DecisionTreeRegressor().fit(column([LOWEST, 2**60, 2**60 + 2]), [0, 0, 1])
    assert f"x ≤ {2**60}:" in model.rules()
    assert_array_equal(model.predict(column([5, 2**60, 2**60 + 1, HIGHEST])), [0, 0, 1, 1])


def test_a_time_of_day_is_described_by_the_clock():
    assert "x ≤ 08:47:30:" in DecisionTreeRegressor().fit(column(CLOCK), [0, 1, 1, 1]).rules()


@pytest.mark.parametrize(("library", "maker"), [("pyarrow", "table"), ("polars", "from_pandas")])
def test_other_libraries_tables_give_the_same_matrix(library, maker):
    convert = getattr(pytest.importorskip(library), maker)
    X = load_penguins()[0]
    assert_array_equal(Columns(convert(X)).encode(convert(X)), Columns(X).encode(X))


def test_a_lazy_table_is_told_to_collect():
    pl = pytest.importorskip("polars")
    with pytest.raises(TypeError, match=r"\.collect\(\)"):
        Columns(pl.LazyFrame({"x": [1]}))


@with_and_without_arrow
def test_wide_tables_are_read_as_their_columns_are(kinds):
    parts = [table for table in map(rising, kinds) if isinstance(table, pd.DataFrame)]
    parts += [column([np.nan] * 4), column([np.nan, 1, 2, 3]), column(list("abab"))]
    X = pd.concat(parts, axis=1, ignore_index=True)
    assert_array_equal(Columns(X).encode(X), np.hstack([Columns(x).encode(x) for x in parts]))


@with_and_without_arrow
def test_a_single_row_is_read_as_it_is_among_the_others(kinds):
    penguins = load_penguins()[0][:8]  # one of them has gaps
    tables = [penguins, penguins.convert_dtypes(), penguins.select_dtypes("number")]
    for kind in kinds:
        odd = pd.DataFrame(as_table(rising(kind)))
        tables += [odd, odd.assign(size=0.5), odd.assign(label="a")]
    for X in tables:
        columns = Columns(X)
        rows = [columns.encode(X[i : i + 1]) for i in range(len(X))]
        assert_array_equal(np.vstack(rows), columns.encode(X))


def numbers_and(*words, n=40):
    return [str(number) for number in range(1, n + 1)] + list(words)


@pytest.mark.parametrize(
    "labels",
    [
        ["K", "1", "2", "3"],
        ["0", "1", "2", "3+"],
        ["<1", "1", "2", ">2"],
        ["none", "1", "2", "?"],
        ["10%", "20%", "30%"],
        ["K", 1, 2, 3],
        numbers_and("K", n=12),
        numbers_and("X", "Y", "MT", n=22),
        numbers_and(*[f"PC {17_500 + n}" for n in range(12)]),
        ["2011-12", "2012-13", "2013-14"],
    ],
    ids=str,
)
def test_scales_and_codes_are_labels(labels):
    assert Columns(column(labels * 3, object)).n_categories == len(labels)


def test_labels_are_found_in_a_file_that_holds_only_the_numbers_among_them():
    columns = Columns(column(["0", "1", "2", "3+"]))
    assert_array_equal(columns.encode(column([2, np.nan, 0]))[:, 0], [2, np.nan, 0])
    with pytest.raises(ValueError, match="same type"):
        Columns(column(["01", "1", "2", "x"])).encode(column([1, 2]))


@pytest.mark.parametrize(
    "cells",
    [
        numbers_and("?", "refused", "-"),
        ["1", "2", "?"],
        [f"2024-01-{day}" for day in range(10, 30)] + ["never", "2024-02-30"],
    ],
)
def test_stray_text_is_refused_with_advice_that_works_first_time(cells):
    def read(rows, **options):
        return pd.read_csv(io.StringIO("\n".join(["x", *rows])), **options)

    messages = set()
    for rows in (cells, cells[::-1]):
        with pytest.raises(ValueError, match="'x' holds") as error:
            Columns(read(rows))
        messages.add(str(error.value))
    (message,) = messages
    gaps = ast.literal_eval(re.search(r"na_values=(\[.*?\])", message)[1])
    assert Columns(read(cells, na_values=gaps)).n_categories == 0


def test_one_error_names_every_bad_column():
    good = pd.DataFrame({name: np.arange(41.0) for name in "abcd"})
    bad = good.assign(a=numbers_and("?"), c=numbers_and("1,5"), d=[f"{n} kg" for n in range(41)])
    for read in (Columns, Columns(good).encode):
        with pytest.raises(ValueError, match="3 things") as error:
            read(bad)
        assert re.findall(r"Column '(.)'", str(error.value)) == ["a", "c", "d"]


def test_reading_a_table_loads_no_compiler():
    code = """
import importlib, pkgutil, sys
from course_lib import tables
for module in pkgutil.iter_modules(tables.__path__, "course_lib.tables."):
    importlib.import_module(module.name)
tables.columns.Columns([[1, "a"]]).encode([[2, "a"]])
print([name for name in sys.modules if name.startswith(("numba", "course_lib.engine"))])
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
