"""`pd.read_csv`, with errors that say which option the file needs."""

import csv
import re
from pathlib import Path
from statistics import mode
from typing import Any

import pandas as pd

from course_lib.tables.inputs import as_list
from course_lib.tables.own_table.cells import is_text
from course_lib.tables.own_table.slips import DOUBTFUL_POINTS, refuse_shifted_columns

# pandas' own list has "None" too, which is a common label.
_MISSING = ["", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "<NA>"]
_DECIMAL_COMMA = r"\D{0,2}[\d.]+,\d\d?\D{0,2}"
_THOUSANDS_POINT = r"-?(\d{1,3}|[1-9]\d{0,2}\.\d{3})"
_MILLIONS = r"\D{0,2}[1-9]\d{0,2}(\.\d{3}){2}\D{0,2}"
_LIBRARY = Path(__file__).parents[2]
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")


def read_table(file: str | Path, **options: Any) -> pd.DataFrame:
    """Read a CSV file, compressed or not. The options are those of `pd.read_csv`."""
    if Path(file).suffix.lower() in _WORKBOOKS:
        raise ValueError(
            f"FILE is a workbook: save {Path(file).name} as 'CSV UTF-8', and name that."
        )
    options = _with_defaults(options)
    try:
        options |= {"na_values": _missing_marks(file, options), "keep_default_na": False}
        table = pd.read_csv(file, **options)
    except (FileNotFoundError, IsADirectoryError):
        raise FileNotFoundError(_not_found(Path(file))) from None
    except UnicodeDecodeError as error:
        likely = "utf-16" if b"\0" in error.object else "cp1252"
        raise ValueError(
            f"{Path(file).name} is not in the {error.encoding} encoding. Save it as 'CSV UTF-8', "
            f"or name its encoding, probably as in read_table(FILE, encoding={likely!r})."
        ) from None
    except pd.errors.EmptyDataError:
        raise ValueError(f"{Path(file).name} is empty. Check FILE.") from None
    except pd.errors.ParserError as error:
        advice = _layout_advice(file, options) or (
            "Mend that line: a cell that holds the separator or a quote must be in quotes."
        )
        raise ValueError(f"The rows do not line up ({str(error).strip()}). {advice}") from None
    is_idle = table.columns.astype(str).str.startswith("Unnamed: ") | table.isna().all()
    if (is_idle.mean() >= 0.5 or table.shape[1] == 1) and (advice := _layout_advice(file, options)):
        raise ValueError(f"The first line, {table.columns[0]!r}, heads no table. {advice}")
    if is_idle.iloc[-1]:  # as text, a first column of 0, 1, 2 … cannot pass for pandas' numbering
        refuse_shifted_columns(pd.read_csv(file, **options | {"dtype": str}))
    if options.get("thousands"):
        table = _with_dates_as_text(table, file, options)
    return table if "decimal" in options else _with_doubtful_points_as_text(table, file, options)


def _with_defaults(options: dict[str, Any]) -> dict[str, Any]:
    sep = options.pop("delimiter", None) or options.pop("sep", ",")
    is_simple = re.fullmatch(r".|\\s\+", sep or "") and not options.get("skipfooter")
    engine = options.get("engine", "c" if is_simple else "python")
    # The C parser reads in chunks by default, and guesses the types anew in each.
    usual = {"sep": sep, "engine": engine, "low_memory": engine != "c"}
    return usual | {"skipinitialspace": engine != "pyarrow"} | options


def _missing_marks(file: str | Path, options: dict[str, Any]) -> list | dict:
    """The user's `na_values` and the usual ones, for all columns or for each."""
    usual, given = (
        _MISSING if options.get("keep_default_na", True) else [],
        options.get("na_values"),
    )
    if not isinstance(given, dict):
        return usual + as_list(given)
    names = pd.read_csv(file, **options | {"index_col": False}).columns
    return {name: usual + as_list(given.get(name, given.get(j))) for j, name in enumerate(names)}


def _with_dates_as_text(table: pd.DataFrame, file: Any, options: dict) -> pd.DataFrame:
    """pandas drops the thousands' mark wherever it stands, and makes 22102019 of 22.10.2019."""
    text = pd.read_csv(file, **options | {"dtype": str})
    last_group = rf"{re.escape(options['thousands'])}(?:\d{{1,2}}|\d{{4,}})$"
    for name in table.select_dtypes("number"):
        if text[name].str.contains(last_group, na=False).any():
            table[name] = text[name]
    return table


def _with_doubtful_points_as_text(table: pd.DataFrame, file: Any, options: dict) -> pd.DataFrame:
    """Beside semicolons or decimal commas, 12.500 may be 12500. `prepare_table` will ask.

    In any other file it stays 12.5, and the column is noted in case a later step knows better.
    """
    texts = (column.dropna() for _, column in table.items() if is_text(column))
    is_continental = options["sep"] == ";" or any(
        text.str.fullmatch(_DECIMAL_COMMA).mean() > 0.5 or text.str.fullmatch(_MILLIONS).any()
        for text in texts
    )
    typed = options.get("dtype") or {}
    floats = table.select_dtypes(float) if isinstance(typed, dict) else {}
    if small := [name for name in floats if name not in typed and table[name].abs().max() < 1000]:
        text = pd.read_csv(file, **options | {"dtype": str})
        for name in small:
            cells = text[name].dropna()
            if cells.str.fullmatch(_THOUSANDS_POINT).all() and cells.str.contains(r"\.").any():
                if is_continental:
                    table[name] = text[name]
                else:
                    table.attrs.setdefault(DOUBTFUL_POINTS, []).append(name)
    return table


def _not_found(path: Path) -> str:
    if _LIBRARY in path.parents:
        return (
            f"{path.name} is not one of the course's files. For your own, remove `FILES /`: put "
            f"it in {Path.cwd()} and write FILE = {path.name!r}."
        )
    nearby = sorted(file.name for file in Path.cwd().glob("*.[ct]sv*"))[:10]
    return (
        f"There is no file {str(path)!r}. Set FILE to a full path, or to the name of a file in "
        f"{Path.cwd()}, which has {nearby or 'no CSV file'}."
    )


def _layout_advice(file: str | Path, options: dict[str, Any]) -> str:
    """The separator and the header line that make the first lines a table, if not yet tried."""
    as_lines: dict[str, Any] = {"sep": "\0", "names": ["line"], "quoting": csv.QUOTE_NONE}
    as_lines |= {"dtype": str, "na_filter": False, "skip_blank_lines": False}
    lines = pd.read_csv(file, nrows=50, encoding=options.get("encoding"), **as_lines)["line"]
    cells = {sep: [next(csv.reader([line], delimiter=sep)) for line in lines] for sep in "\t;|,"}
    widths = {sep: mode([len(row) for row in rows if row]) for sep, rows in cells.items()}
    headers = {
        sep: n
        for sep, rows in cells.items()
        for n, row in reversed(list(enumerate(rows)))
        if widths[sep] > 1 and sum(bool(cell.strip()) for cell in row) > widths[sep] / 2
    }
    if not headers:
        return ""
    sep = min(headers, key=lambda sep: (headers[sep], -widths[sep]))
    usual = {"sep": ",", "skiprows": 0}
    needed = {"sep": sep, "skiprows": headers[sep]}
    if all(options.get(key, usual[key]) == needed[key] for key in usual):
        return ""
    given = {key: value for key, value in options.items() if key == "encoding"}
    given |= {key: value for key, value in needed.items() if value != usual[key]}
    listed = "".join(f", {key}={value!r}" for key, value in given.items())
    return f"This file seems to need read_table(FILE{listed})."
