"""A student's own CSV file becomes features and a target, or an error that says what to do."""

import io
import re
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest

from course_lib import DecisionTreeClassifier, DecisionTreeRegressor
from course_lib.datasets.loaders import FILES
from course_lib.own_table import prepare_new_rows, prepare_table, read_table, task_of


@pytest.fixture
def sales():
    rng, n = np.random.default_rng(0), 40
    return pd.DataFrame(
        {
            "line": rng.permutation(n),
            "customerId": rng.permutation(10**5)[:n],
            "invoice": [f"INV-{i}" for i in range(n)],
            "day": pd.date_range("2024-01-01", periods=n).strftime("%Y-%m-%d"),
            "shop": rng.choice(["north", "south"], n),
            "amount paid": rng.permutation(10**5)[:n],
            "weight": rng.normal(10, 2, n).round(2),
            "country": "NZ",
            "returned": np.where(np.arange(n) % 10 == 9, None, rng.choice(["yes", "no"], n)),
        }
    )


def read(text, target="returned", ignore=(), **options):
    return prepare_table(pd.read_csv(io.StringIO(text), **options), target, ignore)


def test_identifiers_dates_and_missing_targets(sales):
    X, y, notes = read(sales.to_csv(), ignore=["weight"])
    kept = sales.dropna()
    assert list(X) == ["day month", "day day_of_week", "shop", "amount paid"]
    assert list(X["day day_of_week"]) == list(kept.index % 7)  # 1 January 2024 was a Monday
    assert list(y) == list(kept["returned"])
    for word in ("4 row(s)", "Unnamed: 0", "line", "customerId", "invoice", "day", "country"):
        assert word in " ".join(notes)


def test_spaces_and_empty_lines_change_nothing(sales):
    clean = sales.to_csv(index=False, lineterminator="\n")
    untidy = clean.replace("north", " north ").replace("shop", "shop ").replace("yes", "yes ")
    untidy = untidy.replace(",\n", ", \n") + ",,,,,,,,\n"
    (X, y, _), (X_untidy, y_untidy, _) = read(clean), read(untidy)
    pd.testing.assert_frame_equal(X, X_untidy, check_dtype=False)
    pd.testing.assert_series_equal(y, y_untidy)


@pytest.mark.parametrize(
    "form", ["%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%A, %B %d, %Y"]
)
def test_dates_that_can_be_read_in_one_way_only_are_read(sales, form):
    text = sales.assign(day=pd.to_datetime(sales["day"]).dt.strftime(form)).to_csv()
    pd.testing.assert_frame_equal(read(text)[0], read(sales.to_csv())[0])


def test_dates_that_start_with_the_year_need_no_format(sales):
    slashes = sales.assign(day=sales["day"].str.replace("-", "/"))
    pd.testing.assert_frame_equal(read(slashes.to_csv())[0], read(sales.to_csv())[0])


def test_a_blank_or_a_row_of_units_does_not_turn_numbers_into_text(sales):
    sales.loc[3, "weight"] = np.nan
    header, rows = sales.to_csv(index=False, lineterminator="\n").split("\n", 1)
    expected = read(f"{header}\n{rows}")[0]
    for text in (f"{header}\n{rows}".replace(",", ", "), f"{header}\n,,,,,USD,kg,,\n{rows}"):
        pd.testing.assert_frame_equal(read(text)[0], expected, check_dtype=False)


def test_slips_that_pandas_lets_through_are_refused(sales):
    text = sales.to_csv(index=False, lineterminator="\n")
    header, rows = text.split("\n", 1)
    for slipped, target, cause in [
        (text.replace("yes", "Yes", 1), "returned", "labels .'Yes', 'yes'"),
        (text.replace("north", "north.", 1), "returned", "'shop' has the labels"),
        (sales.assign(weight=[f"{n} kg" for n in range(39)] + [1]).to_csv(), "shop", "a unit"),
        (text + ",,Total,,,999999,400,,\n", "weight", "row of totals"),
        (header + "\n" + rows.replace("\n", ",\n"), "shop", "index_col=False"),
    ]:
        with pytest.raises(ValueError, match=cause):
            read(slipped, target)


def test_a_category_column_is_taken_as_it_is(sales):
    sales["grade"] = pd.Categorical(["A", "a"] * 20)
    assert set(prepare_table(sales, "shop")[0]["grade"]) == {"A", "a"}


def test_files_that_were_misread_are_refused(sales):
    with pytest.raises(ValueError, match=r"no column 'returned'.*sep="):
        read(sales.to_csv(sep=";"))
    with pytest.raises(ValueError, match="no column 'wieght'"):
        read(sales.to_csv(), ignore=["wieght"])
    with pytest.raises(ValueError, match="No row has a value"):
        read(sales.assign(returned=None).to_csv())
    with pytest.raises(ValueError, match="No column is left"):
        read(sales[["line", "returned"]].to_csv())


def feature(cells, **settings):
    """The features made of one column of text."""
    table = pd.DataFrame({"x": cells, "other": np.arange(len(cells)) % 2 + 0.5})
    return prepare_table(table.assign(y=table["other"]), "y", **settings)[0].drop(columns="other")


def refusal(function, *args, **settings):
    with pytest.raises((ValueError, FileNotFoundError)) as error:
        function(*args, **settings)
    return str(error.value)


def test_row_order_changes_nothing(sales):
    sales["year"], sales["PAID"] = 1980 + np.arange(40), sales["amount paid"] * 2
    sales.loc[5, ["day", "shop"]] = None
    X, y, notes = prepare_table(sales.dropna(subset="returned"), "returned")
    assert {"amount paid", "year", "PAID"} <= set(X)
    for name in sales:
        for ascending in (True, False):
            rows = sales.dropna(subset="returned").reset_index(drop=True)
            rows = rows.sort_values(name, ascending=ascending)
            X_sorted, y_sorted, notes_sorted = prepare_table(rows, "returned")
            pd.testing.assert_frame_equal(X_sorted.set_axis(rows.index).sort_index(), X)
            assert (list(y_sorted), notes_sorted) == (list(y[rows.index]), notes)


def test_any_column_can_be_kept(sales):
    X, _, notes = prepare_table(sales, "returned", keep=list(sales.columns.drop("returned")))
    assert set(X) >= set(sales) - {"returned"}
    assert "KEEP" not in " ".join(notes)


def test_a_passenger_list_needs_no_mending():
    n = np.arange(120)
    table = pd.DataFrame(
        {
            "ticket": np.where(n % 4, (113_000 + 7 * n).astype(str), [f"PC {i}" for i in n]),
            "age": np.where(n % 7, (n % 60 + 0.5).astype(str), "?"),
            "boat": np.resize([*map(str, range(1, 17)), "A", "C D", "13 15", "?"], 120),
            "survived": n % 3 // 2,
        }
    )
    X, y, _ = prepare_table(table, "survived")
    assert list(X) == ["age", "boat"] and task_of(y) == "classification"
    np.testing.assert_array_equal(X["age"], np.where(n % 7, n % 60 + 0.5, np.nan))
    assert X["boat"].dtype == "category" and X["boat"].nunique() == 19


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["$1,200.50", "-$3", "($12.00)", "7"], [1200.5, -3, -12, 7]),
        (["1.200,5 €", "3 €", "−0,25 €"], [1200.5, 3, -0.25]),
        (["1 200", "1,200,000", "5-"], [1200, 1_200_000, -5]),
        (["12%", "0.5%", "-"], [12, 0.5, np.nan]),
        ([f"{n}.5 kg" for n in range(12)], np.arange(12) + 0.5),
        (["08:30", "8:45 PM", "12:15 am", "23:00:36"], [8.5, 20.75, 0.25, 23.01]),
    ],
)
def test_written_numbers_and_times_of_day(cells, numbers):
    np.testing.assert_allclose(feature(cells)["x"], numbers)


def test_the_hour_is_that_of_the_clock_on_the_wall():
    cells = ["2024-05-27T06:00:00-05:00", "2024-05-27T23:00:00+09:00", "2024-05-27 07:30"]
    for column in (cells, [pd.Timestamp(cell) for cell in cells]):
        assert feature(column).to_dict("list") == {"x hour": [6, 23, 7]}
    assert list(feature(["5/27/2024 6:10 PM", "5/27/2024"])["x hour"]) == [18, 0]


def test_blanks_among_dates_make_no_feature():
    assert list(feature(["2024-05-27", None, "2024-05-28", "?"])) == ["x day_of_week"]


def test_cells_with_two_meanings_stop_with_advice_that_works():
    dates, numbers = ["01/02/2024", "03/04/2024", "?"], ["1,234", "12"]
    assert "date_order='mdy' for 04 March 2024" in refusal(feature, dates)
    assert list(feature(dates, date_order="mdy")["x month"][:2]) == [1, 3]
    assert list(feature(dates, date_order="dmy")["x month"][:2]) == [2, 4]
    assert "decimal='.' or decimal=','" in refusal(feature, numbers)
    assert [feature(numbers, decimal=mark)["x"][0] for mark in ".,"] == [1234, 1.234]
    assert "century of '5/27/55'" in refusal(feature, ["5/27/55", "5/28/99"])
    assert "minutes cannot be told" in refusal(feature, ["59:30", "1:02:10"])


def test_one_error_names_every_cause_and_its_advice_mends_them_all(sales):
    sales = sales.assign(weight=sales["weight"].astype(str), returned=["yes", "no"] * 20)
    sales.loc[[1, 2], "weight"], sales.loc[3, "shop"] = ["refused", "lost"], " North."
    sales.loc[4, "day"], sales.loc[7, "country"] = "soon", "Total"
    text = sales.rename(columns={"shop": "shop "}).to_csv(index=False)
    message = refusal(read, text, ignore=["year"])
    assert message.startswith("5 things") and "Take it out of IGNORE" in message
    gaps = [gap for listed in re.findall(r"na_values=(\[.*?\])", message) for gap in eval(listed)]
    lines = {"table": pd.read_csv(io.StringIO(text), na_values=gaps)}
    exec("\n".join(re.findall(r"add the line `(.*?)`", message)), lines)
    X, _, _ = prepare_table(lines["table"], "returned")
    assert len(X) == 39 and set(X["shop"]) == {"north", "south"} and X["weight"].count() == 37


def test_a_row_of_sums_needs_no_label_to_be_found(sales):
    sales.loc[40] = sales[["amount paid", "weight"]].sum()
    assert "drop(index=[40])" in refusal(prepare_table, sales[::-1], "weight")


def test_rows_with_a_mark_for_a_target_or_a_second_header_are_left_out(sales):
    text = sales.fillna("?").to_csv(index=False)
    assert len(read(text)[1]) == 36
    X, y, _ = read(text + text)
    assert len(y) == 72 and X["weight"].dtype == float


@pytest.mark.parametrize(
    ("values", "asked", "task"),
    [
        (["a", "b"], None, "classification"),
        ([True, False, None], None, "classification"),
        ([0.0, 1.0, np.nan], None, "classification"),
        ([1, 2, 3, 4, 5], None, "classification"),
        ([1, 2, 3, 4, 5], "regression", "regression"),
        (range(15), None, "regression"),
        (range(15), "classification", "classification"),
        (["$1.50", "$2.25"], None, "regression"),
    ],
)
def test_the_task_is_inferred_unless_it_is_set(sales, values, asked, task):
    table = sales.assign(y=(list(values) * 20)[:40])
    _, y, notes = prepare_table(table, "y", task=asked)
    assert task_of(y) == task and notes[-1].lower().startswith(task)


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"target": "shop", "task": "regression"}, "Set TASK = None"),
        ({"target": "amount paid", "task": "classification"}, "Set TASK = None"),
        ({"target": "shop", "task": "regresion"}, "TASK must be"),
        ({"target": "Shop"}, "TARGET names 'Shop'.*Did you mean 'shop'"),
        ({"target": "invoice"}, "Choose another TARGET"),
        ({"target": "day"}, "TARGET 'day' holds times"),
        ({"target": "country"}, "TARGET 'country' is the same"),
        ({"target": "shop", "keep": ["lime"]}, "KEEP names 'lime'"),
        ({"target": "shop", "keep": "line", "ignore": "line"}, "both IGNORE and KEEP"),
    ],
)
def test_a_wrong_setting_is_named_by_its_line(sales, settings, advice):
    assert re.search(advice, refusal(prepare_table, sales, **settings))


def test_a_file_that_is_not_there_is_named_by_its_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.csv").touch()
    assert re.search("remove `FILES /`.*FILE = 'mine.csv'", refusal(read_table, FILES / "mine.csv"))
    assert re.search(r"Set FILE.*\['mine.csv'\]", refusal(read_table, "min.csv"))
    assert "is empty" in refusal(read_table, "mine.csv")
    assert "CSV UTF-8" in refusal(read_table, "mine.xlsx")


@pytest.mark.parametrize(
    ("title", "encoding", "options"),
    [
        ("", "utf-8-sig", {"sep": ";", "decimal": ","}),
        ("", "utf-16", {"sep": "\t"}),
        ("Sales\n\n", "cp1252", {}),
        ("Sales, 2024\nFrom: Zoë\n", "utf-8", {"sep": ";"}),
        ("Sales,,,,,,,,\n", "utf-8", {}),
    ],
)
def test_advice_on_a_files_layout_leads_to_the_table(sales, tmp_path, title, encoding, options):
    sales["shop"] = sales["shop"].replace({"north": "Málaga", "south": "None"})
    file, given = tmp_path / "sales.csv", {}
    file.write_bytes((title + sales.to_csv(index=False, **options)).encode(encoding))
    for _ in range(1 if encoding.startswith("utf-8") else 2):
        advice = re.search(r"read_table\(FILE, (.*)\)", refusal(read_table, file, **given))
        given = eval(f"dict({advice[1]})")
    X, _, _ = prepare_table(read_table(file, **given), "returned")
    pd.testing.assert_frame_equal(X, prepare_table(sales, "returned")[0])


@pytest.mark.parametrize("option", ["sep", "delimiter"])
def test_points_between_thousands_are_not_taken_for_decimal_points(tmp_path, option):
    file = tmp_path / "cars.csv"
    file.write_text("km;price\n100.400;3,5\n950;9\n12.000;7\n", encoding="utf-8")
    table = read_table(file, **{option: ";"})
    assert "'100.400' could be 100.4 or 100400" in refusal(prepare_table, table, "price")
    assert list(prepare_table(table, "price", decimal=",")[0]["km"]) == [100_400, 950, 12_000]


def test_a_comma_at_the_end_of_each_row_shifts_no_column(tmp_path):
    file = tmp_path / "cars.csv"
    file.write_text("row,km,price\n0,10,3,\n1,20,9,\n2,30,7,\n", encoding="utf-8")
    assert "index_col=False" in refusal(read_table, file)
    assert list(read_table(file, index_col=False)["km"]) == [10, 20, 30]


def test_row_names_from_r_are_left_out_even_if_they_look_like_decimals():
    names = [float(f"{year}.{row}") for year in (1978, 1982) for row in range(1, 31)]
    table = pd.DataFrame({"rownames": names, "size": np.sqrt(names), "y": np.arange(60) / 7})
    assert list(prepare_table(table, "y")[0]) == ["size"]


def test_gaps_that_give_a_class_away_are_pointed_out_and_chance_ones_are_not():
    rng = np.random.default_rng(0)
    survived = pd.Series(rng.random(600) < 0.4)
    values = pd.Series(rng.normal(size=600))
    table = pd.DataFrame(
        {
            "boat": values.where(survived),
            "plane": values.mask(survived & (rng.random(600) < 0.2)),
            "age": values.mask(rng.random(600) < 0.2),
            "fare": values.mask(values.index.isin(values.index[survived][:3])),
            "survived": survived.astype(int),
        }
    )
    X, _, changes = prepare_table(table, "survived")
    assert list(X) == ["boat", "plane", "age", "fare"]
    remarks = [change for change in changes if "may leak" in change]
    assert [remark.split("'")[1] for remark in remarks] == ["boat", "plane"]
    assert "have none, 100% have survived = 1" in remarks[1]
    assert "may leak" not in " ".join(prepare_table(table, "survived", "boat", "plane")[2])


@pytest.mark.parametrize(
    ("options", "first_row", "n_rows"),
    [
        ({}, ["gap", 0, "None", 0], 3),
        ({"na_values": 0}, ["gap", "gap", "None", "gap"], 3),
        ({"na_values": {"None", "?"}}, ["gap", 0, "gap", 0], 3),
        ({"na_values": np.array([0, -1])}, ["gap", "gap", "None", "gap"], 3),
        ({"na_values": {"glucose": 0}}, ["gap", "gap", "None", 0], 3),
        ({"na_values": {3: [0]}}, ["gap", 0, "None", "gap"], 3),
        ({"keep_default_na": False}, ["NA", 0, "None", 0], 3),
        ({"skipfooter": 1}, ["gap", 0, "None", 0], 2),
        ({"sep": r"\s*,\s*"}, ["gap", 0, "None", 0], 3),
        ({"sep": None}, ["gap", 0, "None", 0], 3),
        ({"engine": "python"}, ["gap", 0, "None", 0], 3),
    ],
)
def test_the_options_of_read_csv_keep_their_meaning(tmp_path, options, first_row, n_rows):
    file = tmp_path / "clinic.csv"
    file.write_text("country,glucose,diet,ill\nNA,0,None,0\nDE,5,a,1\nFR,7,b,1\n", encoding="utf-8")
    table = read_table(file, **options)
    assert [*table.iloc[0].fillna("gap"), len(table)] == [*first_row, n_rows]


def test_columns_can_be_listed_in_any_container(sales):
    for ignore in (sales.columns[4:6], np.array(["shop", "amount paid"]), {"shop", "amount paid"}):
        assert list(prepare_table(sales, "returned", ignore)[0])[2:] == ["weight"]
    numbered = sales[["shop", "weight", "returned"]].set_axis(range(3), axis=1)
    assert list(prepare_table(numbered, 2, ignore=0)[0]) == ["1"]


def test_a_power_or_a_footnote_is_no_digit(sales):
    X, _, _ = prepare_table(sales.assign(dose=["10²", "10³"] * 20), "returned")
    assert list(X["dose"].cat.categories) == ["10²", "10³"]


@pytest.fixture
def members(tmp_path):
    """A file with each kind of cell that a few rows by themselves would read in another way."""
    rng, n = np.random.default_rng(0), 60
    days = pd.date_range("2023-12-01 08:00", periods=n, freq="29h")
    table = pd.DataFrame(
        {
            "id": np.arange(n),
            "joined": days.strftime("%d/%m/%Y %H:%M"),
            "fee": [f"${fee:,}" if fee > 999 else fee for fee in rng.integers(500, 3000, n)],
            "height": [f"{height} cm" for height in rng.integers(150, 200, n)],
            "arrives": days.strftime("%H:%M"),
            "children": rng.choice(["0", "1", "2", "3+", "?", ""], n),
            "zip": rng.choice(["02134", "10001", "00501"], n),
            "age": np.where(rng.random(n) < 0.2, "?", rng.integers(20, 60, n).astype(str)),
            "visits": rng.integers(30, size=n),
            "student": rng.random(n) < 0.5,
            "spend": rng.normal(100, 20, n).round(2),
        }
    )
    table.loc[0, "fee"] = "$1,200.50"
    table.to_csv(tmp_path / "members.csv", index=False)
    return tmp_path / "members.csv"


@pytest.mark.parametrize("keep", [[], ["joined"]])
def test_rows_in_a_file_of_their_own_get_the_features_that_they_had(members, keep):
    table, own = read_table(members, dtype={"zip": str}), members.with_name("new.csv")
    X, y, _ = prepare_table(table, "spend", keep=keep)
    tree = DecisionTreeRegressor().fit(X, y)
    cells = pd.read_csv(members, dtype=str).drop(columns=["id", "spend"]).iloc[:, ::-1]
    for rows in [[row] for row in range(0, 60, 5)] + [[40, 3, 7], list(range(60))]:
        cells.iloc[rows].to_csv(own, index=False)
        new = prepare_new_rows(read_table(own).set_axis(rows), table, "spend", X)
        pd.testing.assert_frame_equal(
            new.astype(object), X.iloc[rows].astype(object), check_dtype=False
        )
        assert list(tree.predict(new)) == pytest.approx(list(y[rows]))


def test_new_rows_may_respell_a_label_bring_a_new_one_or_be_blank(sales):
    X, y, _ = prepare_table(sales, "returned")
    rows = sales[:3].assign(shop=["North ", "west", "south"])
    rows.loc[2] = np.nan  # as a spreadsheet leaves one
    new = prepare_new_rows(rows, sales, "returned", X)
    assert new["shop"].to_dict() == {0: "north", 1: "west"}
    assert len(DecisionTreeClassifier().fit(X, y).predict(new)) == 2
    with pytest.raises(ValueError, match="no new rows"):
        prepare_new_rows(rows[2:], sales, "returned", X)


def test_the_tables_own_rows_without_a_target_can_be_predicted(sales):
    X, _, _ = prepare_table(sales, "returned")
    rows = sales[sales["returned"].isna()].iloc[[0, 1, 3]]
    assert prepare_new_rows(rows, sales, "returned", X)["weight"].equals(rows["weight"])


def test_one_error_names_what_is_amiss_in_new_rows(members):
    table = read_table(members)
    X, _, _ = prepare_table(table, "spend")
    rows = table[:1].assign(height="1.8 m", joined="12/25/2024", visits="many").drop(columns="fee")
    with pytest.raises(ValueError, match="5 things") as error:
        prepare_new_rows(rows.assign(student="Yes"), table, "spend", X)
    for cause in ("lack the column 'fee'", "'1.8 m'", "'12/25/2024'", "'many'", "'Yes'"):
        assert cause in str(error.value)


def test_points_that_pandas_took_for_decimal_points_do_not_pass_unseen(tmp_path):
    old, new = tmp_path / "cars.csv", tmp_path / "new.csv"
    old.write_text("km,price\n59.619,29.521 €\n953,41.200 €\n170.000,9.950 €\n", encoding="utf-8")
    new.write_text("km\n170.000\n", encoding="utf-8")
    remedy, as_text = re.escape("dtype={'km': str}"), {"dtype": {"km": str}}
    with pytest.raises(ValueError, match=remedy):
        prepare_table(read_table(old), "price", decimal=",")
    for options, km in ((as_text, 170_000), ({"dtype": {"km": float}}, 170)):
        table = read_table(old, **options)
        X, _, _ = prepare_table(table, "price", decimal=",")
        with pytest.raises(ValueError, match=remedy):
            prepare_new_rows(read_table(new), table, "price", X, decimal=",")
        rows = prepare_new_rows(read_table(new, **options), table, "price", X, decimal=",")
        assert X["km"][2] == rows["km"][0] == km


@pytest.mark.parametrize(("cells", "km"), [("1.5 2.25 3.125", 170), ("1200 800 170000", None)])
def test_a_new_rows_point_is_doubted_only_beside_whole_numbers(tmp_path, cells, km):
    table = pd.DataFrame({"km": pd.to_numeric(cells.split()), "price": [1.5, 2.5, 3.5]})
    X, _, _ = prepare_table(table, "price")
    (tmp_path / "new.csv").write_text("km\n170.000\n", encoding="utf-8")
    with nullcontext() if km else pytest.raises(ValueError, match="between thousands"):
        assert prepare_new_rows(read_table(tmp_path / "new.csv"), table, "price", X)["km"][0] == km


def test_millions_with_points_make_another_columns_points_doubtful(tmp_path):
    (tmp_path / "homes.csv").write_text(
        "m2,price\n1.200,1.029.521\n953,941.200\n", encoding="utf-8"
    )
    with pytest.raises(ValueError, match="'1.200' could be 1.2 or 1200"):
        prepare_table(read_table(tmp_path / "homes.csv"), "price")


@pytest.mark.parametrize("prefix", ["R$ ", "US$", "CHF ", "kr ", "Rs. ", "₩"])
def test_a_price_may_have_letters_before_it(sales, prefix):
    priced = sales.assign(weight=prefix + sales["weight"].astype(str))
    X, expected = (prepare_table(table, "returned")[0] for table in (priced, sales))
    pd.testing.assert_frame_equal(X, expected)


def test_a_thousands_mark_spares_dates(tmp_path):
    rows = "22.10.2019;1.200,5;1\n03.04.21;12.000;2\n"
    (tmp_path / "cars.csv").write_text(f"day;km;y\n{rows}", encoding="utf-8")
    table = read_table(tmp_path / "cars.csv", sep=";", decimal=",", thousands=".")
    assert list(table["day"]) == ["22.10.2019", "03.04.21"]
    assert list(table["km"]) == [1200.5, 12000]
