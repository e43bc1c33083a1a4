"""Columns as they come: odd scales, categories, gaps, and tables that change after fitting."""

import io
import pickle
import time

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from course_lib import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    permutation_importance,
    shapley_values,
)
from course_lib.datasets import load_penguins
from tests.tree_models import every_model, make, output, trees_of

PLACES = np.arange(100)
STEP = (PLACES >= 50).astype(int)
SCALES = {
    "unix seconds": 1.7e9 + PLACES,
    "unix nanoseconds": 1_700_000_000_000_000_000 + PLACES,
    "nullable nanoseconds": pd.array(1_700_000_000_000_000_000 + PLACES, "Int64"),
    "tiny": PLACES * 1e-10,
    "adjacent floats": 1 + PLACES * np.finfo(float).eps,
    "subnormal": PLACES * 5e-324,
    "huge": np.where(STEP, 1.7e308, 1.6e308),
    "infinite": np.where(STEP, np.inf, -np.inf),
    "times": pd.date_range("2024-03-31", periods=100, freq="ns", tz="Europe/Paris"),
    "dates": pd.date_range("2024-01-01", periods=100).date,
    "months": pd.period_range("2020-01", periods=100, freq="M"),
    "durations": pd.to_timedelta(PLACES, unit="h"),
    "booleans": STEP.astype(bool),
    "nullable booleans": pd.array(STEP.astype(bool), "boolean"),
}


@every_model
@pytest.mark.parametrize("scale", SCALES)
def test_order_alone_decides(name, scale):
    X = pd.DataFrame({"x": SCALES[scale]})
    settings = {"bootstrap": False} if "bootstrap" in make(name).get_params() else {}
    assert make(name, **settings).fit(X, STEP).score(X, STEP) == pytest.approx(1, abs=1e-12)


def test_huge_integers_in_an_array():
    X = SCALES["unix nanoseconds"][:, None]
    assert DecisionTreeRegressor().fit(X, STEP).score(X, STEP) == 1


def test_times_match_across_units_and_zones():
    X = pd.DataFrame({"t": pd.date_range("2024-01-01", periods=100, freq="h", tz="UTC")})
    model = DecisionTreeClassifier().fit(X, STEP)
    assert_array_equal(
        model.predict(X.assign(t=X.t.dt.as_unit("s").dt.tz_convert("Asia/Tokyo"))), STEP
    )
    assert "t ≤ 2024-01-03 01:30:00" in model.rules()
    assert_array_equal(model.predict(X.astype(str)), STEP)
    with pytest.raises(ValueError, match="'t' held times.*'01/01/2024'.*pd.to_datetime"):
        model.predict(X.assign(t=X.t.dt.strftime("%d/%m/%Y")))


@every_model
@pytest.mark.parametrize("dtype", ["category", "string", object, "text category"])
def test_categories_split_by_subset_even_if_they_are_integers(name, dtype):
    x = pd.Series(PLACES % 4)
    X = (
        (x if dtype == "category" else x.astype(str))
        .astype(str(dtype).split()[-1] if dtype is not object else object)
        .to_frame("x")
    )
    model = make(name).fit(X, x % 2)
    root = trees_of(model)[0]
    assert root.is_subset[0] and set(root.left_categories(0)) in ({0, 2}, {1, 3})
    assert model.score(X, x % 2) == pytest.approx(1)


@every_model
def test_an_ordered_category_keeps_its_order(name):
    sizes = pd.Categorical.from_codes(PLACES % 3, ["small", "medium", "large"], ordered=True)
    model = make(name).fit(pd.DataFrame({"size": sizes}), (PLACES % 3 == 1).astype(int))
    assert not any(tree.is_subset.any() for tree in trees_of(model))
    assert list(model.columns_.categories[0]) == ["small", "medium", "large"]


@pytest.fixture(scope="module")
def penguins():
    X, y = load_penguins()
    return X, (y == "Adelie").astype(int)


@every_model
def test_columns_are_matched_by_name(name, penguins):
    X, y = penguins
    model = make(name).fit(X, y)
    assert_array_equal(output(model, X[X.columns[::-1]]), output(model, X))
    with pytest.raises(ValueError, match=r"Missing: \['sex'\].*\['gender'\]"):
        model.predict(X.rename(columns={"sex": "gender"}))
    with pytest.raises(ValueError, match="6 features.*expecting 7"):
        model.predict(X.to_numpy()[:, 1:])


@every_model
def test_categories_are_matched_by_label_and_new_ones_are_missing(name, penguins):
    X, y = penguins[0][["island", "body_mass_g"]], penguins[1]
    model = make(name).fit(X, y)
    reordered = X.island.cat.set_categories(["Torgersen", "Elsewhere", "Dream", "Biscoe"])
    for island in (reordered, X.island.astype(str)):
        assert_array_equal(output(model, X.assign(island=island)), output(model, X))
        assert_array_equal(output(make(name).fit(X.assign(island=island), y), X), output(model, X))
    assert_array_equal(
        output(model, X.assign(island="Anvers")), output(model, X.assign(island=None))
    )
    with pytest.raises(ValueError, match="'island' held labels such as 'Biscoe'"):
        model.predict(X.assign(island=X.island.cat.codes))


@pytest.mark.parametrize("x", [[1.0] * 3 + [2.0] * 7, ["a"] * 3 + ["b"] * 7, ["b"] * 3 + ["a"] * 7])
def test_missing_values_first_seen_at_prediction_follow_the_heavier_child(x):
    X, y, gap = pd.DataFrame({"x": x}), [0] * 3 + [1] * 7, pd.DataFrame({"x": [None]})
    assert DecisionTreeRegressor().fit(X, y).predict(gap) == 1
    assert DecisionTreeRegressor().fit(X, y, [9] * 3 + [1] * 7).predict(gap) == 0


@every_model
@pytest.mark.parametrize("cell", ["?", "1,5", "1 200", "$3.50", "12%", "n.a.", "unknown"])
def test_numbers_read_as_text_are_refused(name, cell):
    X = pd.read_csv(io.StringIO("dose\n" + "\n".join(["1", "2", f'"{cell}"', "4"] * 5)))
    with pytest.raises(ValueError, match="'dose'.*read_csv") as error:
        make(name).fit(X, [0, 1] * 10)
    assert repr(cell) in str(error.value)
    with pytest.raises(ValueError, match="'dose'.*read_csv"):
        make(name).fit(pd.DataFrame({"dose": [1, 2] * 10}), [0, 1] * 10).predict(X)
    make(name).fit(X.astype("category"), [0, 1] * 10)  # the way out that the message offers


@every_model
@pytest.mark.parametrize(
    "dtype", [float, "Float64", object, "category", "string", "datetime64[ns]"]
)
def test_a_blank_column_is_ignored_whatever_it_later_holds(name, dtype):
    X = pd.DataFrame({"blank": pd.Series([None] * 100, dtype=dtype), "x": STEP})
    model = make(name).fit(X, STEP)
    assert model.score(X, STEP) > 0.99
    assert_array_equal(output(model, X.assign(blank="text")), output(model, X))


@every_model
def test_every_spelling_of_missing_is_the_same(name, penguins):
    X, y = penguins
    expected = output(make(name).fit(X, y), X)
    for table in (
        X.convert_dtypes(),
        X.astype(object).where(X.notna(), pd.NA),
        X.to_numpy().tolist(),
    ):
        assert_array_equal(output(make(name).fit(table, y), table), expected)


@every_model
def test_missingness_itself_can_be_learned(name):
    X = np.where(STEP, np.nan, PLACES % 7)[:, None]
    model = make(name).fit(X, STEP)
    assert model.score(X, STEP) == pytest.approx(1)


@every_model
def test_layouts_and_containers_give_one_model(name):
    X = np.random.default_rng(0).integers(4, size=(60, 3))
    y, frozen = X.sum(axis=1) % 2, X.astype(float)
    frozen.setflags(write=False)
    expected = output(make(name).fit(X, y), X)
    for table in (
        frozen,
        np.asfortranarray(frozen),
        X.astype("f4"),
        X.astype(">f8"),
        sparse.csr_array(X),
    ):
        assert_array_equal(output(make(name).fit(table, y), table), expected)


@every_model
def test_pipelines_searches_and_pickles_take_a_raw_table(name, penguins):
    X, y = penguins
    search = GridSearchCV(
        make_pipeline(make(name)), {f"{name.lower()}__random_state": [0, 1]}, cv=2
    )
    best = search.fit(X, y).best_estimator_
    assert_allclose(output(pickle.loads(pickle.dumps(best)), X), output(best, X))


def test_measurements_with_a_unit_are_refused_but_a_few_such_labels_are_not():
    X = pd.DataFrame({"mass": [f"{x} kg" for x in PLACES]})
    with pytest.raises(ValueError, match="'mass' holds numbers with a unit"):
        DecisionTreeRegressor().fit(X, STEP)
    assert DecisionTreeRegressor().fit(X[48:52], STEP[48:52]).tree_.is_subset[0]


def test_repeated_column_names_are_refused():
    with pytest.raises(ValueError, match=r"repeats \['a'\]"):
        DecisionTreeRegressor().fit(pd.DataFrame([[1, 2]], columns=["a", "a"]), [0])


def test_rules_name_columns_labels_and_the_way_of_missing_values():
    X = pd.DataFrame({"size": [1, 2, 8, 9, np.nan, 9], "colour": list("rrggrb")})
    text = DecisionTreeClassifier().fit(X, list("aabbac")).rules()
    assert text.splitlines() == [
        "all rows: n = 6, predict a (50%)",
        "    size ≤ 5 or missing: n = 3, predict a (100%) *",
        "    size > 5: n = 3, predict b (67%)",
        "        colour in {b}: n = 1, predict c (100%) *",
        "        colour not in {b}: n = 2, predict b (100%) *",
    ]


@every_model
def test_columns_numbered_by_pandas_are_matched_by_label_too(name):
    A = np.column_stack([PLACES, PLACES % 3, PLACES % 7])
    X = pd.DataFrame(A)
    model = make(name).fit(X, STEP)
    for same in (X[[2, 1, 0]], A, X.add_prefix("named ")):
        assert_array_equal(output(model, same), output(model, X))
    with pytest.raises(ValueError, match=r"Missing: \[2\].*\[5\]"):
        model.predict(X.rename(columns={2: 5}))


def test_shapley_values_follow_numbered_columns():
    X = pd.DataFrame(np.column_stack([PLACES, PLACES % 3]))
    values = shapley_values(DecisionTreeRegressor().fit(X, STEP), X[[1, 0]]).values
    assert_allclose(np.abs(values).mean(axis=0), [0, 0.5])


def test_an_array_goes_by_position_even_where_the_labels_are_numbers():
    X = pd.DataFrame(np.column_stack([PLACES, PLACES % 3]), columns=[1, 0])
    model = DecisionTreeRegressor().fit(X, STEP)
    for same in (X, X[[0, 1]], X.to_numpy(), X.to_numpy(object)):
        assert_array_equal(model.predict(same), STEP)
        assert shapley_values(model, same).importances.rename(str).to_dict() == {"1": 0.5, "0": 0}
        assert permutation_importance(model, same, STEP)["importance"].iloc[1] == 0


@every_model
def test_a_huge_sparse_matrix_is_refused_at_once(name):
    X = sparse.eye_array(20_000, 50_000, format="csr")
    model, start = make(name), time.process_time()
    with pytest.raises(ValueError, match=r"sparse matrix of shape \(20000, 50000\).*8.0 GB"):
        model.fit(X, np.arange(20_000) % 2)
    assert time.process_time() - start < 1
