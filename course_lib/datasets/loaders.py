"""Seven real data sets, shipped with the package. Their sources are credited in docs/data.md.

Each loader returns a fresh (X, y): a DataFrame whose text columns are categories, and a Series.
The flights are the exception: preparing them is the subject of lecture 12.
"""

from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, Literal, TypeVar, cast

import pandas as pd

FILES = Path(__file__).parent / "files"
TUMOUR_NAMES = {1: "BL", 2: "EWS", 3: "NB", 4: "RMS"}

Table = tuple[pd.DataFrame, pd.Series]
Loader = TypeVar("Loader", bound=Callable)


def _read_once(load: Loader) -> Loader:
    """Parse the file at the first call only. Every caller gets copies, to change at will."""
    kept = cache(load)

    @wraps(load)
    def copies(*arguments: Any, **options: Any) -> tuple:
        return tuple(part.copy() for part in kept(*arguments, **options))

    return cast(Loader, copies)


@_read_once
def load_penguins() -> Table:
    """344 penguins, 7 features, and their `species`. Eleven rows have missing values."""
    return _features_and_target(_read("penguins.csv"), "species")


@_read_once
def load_spam() -> Table:
    """4,601 emails, 57 word and character statistics, and their `type`: spam or nonspam."""
    return _features_and_target(_read("spam.csv.gz"), "type")


@_read_once
def load_adult() -> Table:
    """32,561 people in the 1994 US census, 13 features, and `income`: <=50K or >50K."""
    return _features_and_target(_read("adult.csv.gz"), "income")


@_read_once
def load_ames() -> Table:
    """2,930 house sales in Ames, Iowa, 79 features, and `SalePrice` in dollars."""
    return _features_and_target(_read("ames.csv.gz").drop(columns=["Order", "PID"]), "SalePrice")


@_read_once
def load_bikeshare() -> Table:
    """8,645 hours of 2011 in time order, 12 features, and the number of `bikers`.

    The columns `casual` and `registered` are left out, because they add up to the target.
    """
    table = _read("bikeshare.csv.gz").drop(columns=["casual", "registered"])
    calendar = pd.CategoricalDtype(table["mnth"].unique(), ordered=True)
    return _features_and_target(table.astype({"mnth": calendar}), "bikers")


@_read_once
def load_khan(split: Literal["all", "train", "test"] = "all") -> Table:
    """83 childhood tumours, 2,308 gene expression levels, and the `tumor` type.

    The types are Burkitt lymphoma (BL), Ewing sarcoma (EWS), neuroblastoma (NB) and
    rhabdomyosarcoma (RMS). `split` picks the study's 63 "train" or 20 "test" rows.
    """
    if split not in ("all", "train", "test"):
        raise ValueError(f'split must be "all", "train" or "test", not {split!r}.')
    table = _read("khan.csv.gz")
    if split != "all":
        table = table[table["split"] == split]
    X, y = _features_and_target(table.drop(columns="split"), "tumor")
    return X, y.map(TUMOUR_NAMES)


@_read_once
def load_flights() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Two raw tables from LaGuardia airport in 2013: 40,000 flights, and 8,706 hours of weather.

    Both are in time order, and join on `time_hour`, which is text in UTC. Clock times are local,
    as hhmm numbers. A cancelled or diverted flight has no `arr_delay`. No target is chosen, and
    the columns that are only known after a flight are left in.
    """
    return _read("flights.csv.gz"), _read("weather.csv.gz")


def _read(file_name: str) -> pd.DataFrame:
    # pandas would read the Ames level "None" as a missing value. The copy joins the columns
    # into one block for each dtype, which makes a wide table much quicker to slice.
    return pd.read_csv(FILES / file_name, keep_default_na=False, na_values=["", "NA"]).copy()


def _features_and_target(table: pd.DataFrame, target: str) -> Table:
    X = table.drop(columns=target)
    for name in X.select_dtypes(exclude="number"):
        X[name] = X[name].astype("category")
    return X, table[target].copy()
