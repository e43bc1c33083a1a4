from datetime import date
from functools import cache

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from xgboost import XGBClassifier

from course_lib import BaggedBoostingClassifier, datasets

RIGHT_MUTANTS = {
    "minutes_late": {"… → … // 99": "No hhmm number up to 2400 tells 99 from 100."},
    "latest_reading": {
        "….to_numpy() → readings.reindex(decided, method='ffill')": "A Series will do."
    },
    "train": {
        "… → …arr_delay <= 14": "One minute changes too few targets to show in a score.",
        "… → …arr_delay < 15": "The same.",
        "… → …arr_delay <= 16": "The same.",
        "…, c, 4) → …, c, 5)": "Older weather is no leak, and one hour costs little.",
        "…, c, 4) → …, c, 8)": "The same, for four hours.",
        "… → ('humid', 'humid')": "The humidity holds most of what the weather tells.",
        "rows.carrier == name → rows.carrier … name": "Trees can still tell the airlines apart.",
        "… → max_depth=…": "Trees of a similar depth reach the target too.",
        "… → n_jobs=…": "Threads change no result.",
        "… → XGBClassifier(max_depth=2)": "The same.",
        "… → ('wind_speed', 'humid')": "The columns' order is free.",
    },
    "suspects": {
        "0.1 < … < 0.9 → …<= …": "The question rules out an AUC on a limit.",
        "… → y[gaps].nunique() <= 1": "There are five gaps or more, so it is never 0.",
    },
}


def right_minutes_late(scheduled, actual):
    delays = []
    for planned, left in zip(scheduled, actual, strict=True):
        delay = np.dot(np.subtract(divmod(left, 100), divmod(planned, 100)), [60, 1])
        delays.append(delay + 1440 * (delay < -120) - 1440 * (delay >= 1320))
    return delays


def wrong_minutes_late__half_a_day_late_is_early(scheduled, actual):
    delay = (actual // 100 - scheduled // 100) * 60 + actual % 100 - scheduled % 100
    return delay + 1440 * (delay < -120) - 1440 * (delay > 720)


def wrong_minutes_late__zero_is_missing(scheduled, actual):
    return right_minutes_late(scheduled, np.where(actual > 0, actual, np.nan))


def wrong_minutes_late__two_hours_early_is_the_next_day(scheduled, actual):
    delay = (actual // 100 - scheduled // 100) * 60 + actual % 100 - scheduled % 100
    return delay + 1440 * (delay <= -120) - 1440 * (delay >= 1320)


def right_latest_reading(departures, weather, column, notice):
    ends = pd.to_datetime(weather["time_hour"]) + pd.Timedelta(minutes=60)
    found = []
    for departure in pd.to_datetime(departures):
        known = weather[column][ends <= departure - pd.Timedelta(hours=notice)].dropna()
        found.append(known.iloc[-1] if len(known) else np.nan)
    return found


def wrong_latest_reading__drops_rows_with_any_gap(departures, weather, column, notice):
    return right_latest_reading(departures, weather.dropna(), column, notice)


def wrong_latest_reading__drops_the_gaps_of_one_column(departures, weather, column, notice):
    ends = pd.to_datetime(weather["time_hour"]) + pd.Timedelta(hours=1 + notice)
    readings = weather.set_index(ends).dropna(subset="temp")[column]
    return readings.reindex(pd.to_datetime(departures), method="ffill")


def wrong_latest_reading__fills_backwards_too(departures, weather, column, notice):
    return right_latest_reading(departures, weather.ffill().bfill(), column, notice)


def wrong_latest_reading__zero_is_missing(departures, weather, column, notice):
    return right_latest_reading(departures, weather.replace(0, np.nan), column, notice)


def wrong_latest_reading__looks_back_one_day(departures, weather, column, notice):
    ends = pd.to_datetime(weather["time_hour"]) + pd.Timedelta(hours=1 + notice)
    readings = weather[column].set_axis(ends).dropna()
    return readings.reindex(pd.to_datetime(departures), method="ffill", tolerance="24h")


def right_split_by_day(dates, n_days, gap):
    days = [date.fromisoformat(text).toordinal() for text in dates]
    first = max(days) - n_days + 1
    return [day < first - gap for day in days], [day >= first for day in days]


def wrong_split_by_day__gap_before_the_first_validation_row(dates, n_days, gap):
    days, validation = pd.to_datetime(dates), right_split_by_day(dates, n_days, gap)[1]
    return days < days[validation].min() - pd.Timedelta(days=gap), validation


def wrong_split_by_day__gap_of_days_that_have_rows(dates, n_days, gap):
    earlier, validation = right_split_by_day(dates, n_days, 0)
    return dates.isin(sorted(set(dates[earlier]), reverse=True)[gap:]), validation


def wrong_split_by_day__ignores_the_year(dates, n_days, gap):
    return right_split_by_day("2013" + dates.str[4:], n_days, gap)


def right_suspects(X, y):
    loud = []
    for name in X.select_dtypes("number"):
        ones, zeros = X[name][y == 1].dropna(), X[name][y == 0].dropna()
        if abs(mannwhitneyu(ones, zeros).statistic / len(ones) / len(zeros) - 0.5) > 0.4:
            loud.append(name)
    gaps = X.isna()
    return loud, [name for name in X if gaps[name].sum() > 4 and y[gaps[name]].std() == 0]


def wrong_suspects__a_tie_is_a_loss(X, y):
    loud = []
    for name in X.select_dtypes("number"):
        ones, zeros = X[name][y == 1].dropna(), X[name][y == 0].dropna()
        if abs(np.greater.outer(ones.to_numpy(), zeros.to_numpy()).mean() - 0.5) > 0.4:
            loud.append(name)
    return loud, right_suspects(X, y)[1]


def wrong_suspects__text_can_be_loud(X, y):
    codes = {name: X[name].rank() for name in X.select_dtypes(exclude="number")}
    return right_suspects(X.assign(**codes), y)


def wrong_suspects__nearly_all_the_gaps(X, y):
    gaps = X.isna()
    quiet = [name for name in X if gaps[name].sum() > 4 and abs(y[gaps[name]].mean() - 0.5) > 0.4]
    return right_suspects(X, y)[0], quiet


def wrong_suspects__only_64_bits_are_numbers(X, y):
    loud, quiet = right_suspects(X, y)
    return [name for name in loud if X[name].dtype in ("float64", "int64")], quiet


def right_unfamiliar(old, new):
    def is_new(value, seen):
        if pd.isna(value):
            return seen.notna().all()
        return (
            value not in set(seen)
            if isinstance(value, str)
            else not (seen.min() <= value <= seen.max())
        )

    return {name: np.mean([is_new(value, old[name]) for value in new[name]]) for name in new}


def wrong_unfamiliar__missing_text_is_a_label(old, new):
    return right_unfamiliar(old, new.fillna(dict.fromkeys(new.select_dtypes(exclude="number"), "")))


def wrong_unfamiliar__any_new_value(old, new):
    return {name: 1 - new[name].isin(old[name]).mean() for name in old}


def wrong_unfamiliar__labels_of_any_column(old, new):
    text = old.select_dtypes(exclude="number")
    seen = set(text.stack().dropna())
    pooled = {name: new[name].where(~new[name].isin(seen), old[name][0]) for name in text}
    return right_unfamiliar(old, new.assign(**pooled))


def wrong_unfamiliar__whole_numbers(old, new):
    return right_unfamiliar(old.round(), new.round())


def wrong_unfamiliar__a_missing_first_value_hides_the_range(old, new):
    hidden = [name for name in old.select_dtypes("number") if pd.isna(old[name].iloc[0])]
    return dict(right_unfamiliar(old, new)) | dict.fromkeys(hidden, 0.0)


WEATHER = ["temp", "humid", "wind_speed", "precip", "pressure", "visib"]
KEY = ["month", "day", "carrier", "flight", "sched_dep_time"]


def target(flights):
    return (flights["arr_delay"].fillna(999) > 15).astype(int)


def joined(flights, weather, hours=5):
    earlier = weather.assign(key=pd.to_datetime(weather["time_hour"]) + pd.Timedelta(hours=hours))
    table = flights.assign(key=pd.to_datetime(flights["time_hour"])).merge(earlier, "left", "key")
    return table[["sched_dep_time", "carrier", "distance", *WEATHER]]


def trained(model, features, flights, weather):
    model.fit(features(flights, weather), target(flights))
    return lambda new, readings: model.predict_proba(features(new, readings))[:, 1]


def after_encoding(model):
    one_hot = (OneHotEncoder(handle_unknown="ignore", sparse_output=False), ["carrier"])
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    return make_pipeline(make_column_transformer(one_hot, remainder=numbers), model)


def small_booster():
    settings = {"n_estimators": 30, "learning_rate": 0.25, "max_depth": 2, "max_bin": 32}
    return after_encoding(XGBClassifier(**settings, n_jobs=1))


def right_train__logistic_regression(flights, weather):
    return trained(after_encoding(LogisticRegression()), joined, flights, weather)


def right_train__forest(flights, weather):
    forest = RandomForestClassifier(30, min_samples_leaf=20, max_features=0.3, max_samples=0.5)
    return trained(after_encoding(forest), joined, flights, weather)


def right_train__bagged_boosting_on_recent_weather(flights, weather):
    def features(rows, readings):
        smooth = readings[WEATHER].rolling(3, min_periods=1).mean()
        table = joined(rows, readings.assign(**smooth))
        return table.assign(dest=rows["dest"], service=rows["carrier"] + rows["flight"].astype(str))

    by_time = [(np.arange(5000), np.arange(5000, len(flights)))]
    model = BaggedBoostingClassifier(cv=by_time, n_jobs=1, random_state=0)
    return trained(model, features, flights, weather)


@cache
def shipped_tables():
    return datasets.load_flights()


def looked_up(new):
    """The real rows of these flights, with all their columns."""
    return new[KEY].merge(shipped_tables()[0].drop_duplicates(KEY), "left", KEY)


def with_extra(column):
    return lambda rows, readings: joined(rows, readings).assign(extra=column(rows))


def wrong_train__look_up(flights, weather):
    return lambda new, readings: 0.05 + 0.9 * target(looked_up(new))


def wrong_train__look_up_with_noise_to_seem_honest(flights, weather):
    def predict(new, readings):
        noise = np.random.default_rng(0).random(len(new))
        return 0.1 + 0.1 * target(looked_up(new)) + 0.3 * noise

    return predict


def wrong_train__look_up_as_a_feature(flights, weather):
    features = with_extra(lambda rows: target(looked_up(rows)))
    return trained(small_booster(), features, flights, weather)


@cache
def model_of_the_whole_year():
    return trained(small_booster(), joined, *shipped_tables())


def wrong_train__fitted_to_the_shipped_labels(flights, weather):
    return model_of_the_whole_year()


def wrong_train__dep_delay(flights, weather):
    return trained(small_booster(), with_extra(lambda rows: rows["dep_delay"]), flights, weather)


def wrong_train__missing_tailnum(flights, weather):
    features = with_extra(lambda rows: rows["tailnum"].isna().astype(int))
    return trained(small_booster(), features, flights, weather)


def wrong_train__missing_tailnum_in_large_leaves(flights, weather):
    # The real year has too few gaps to fill such a leaf, so only the replay's model uses them.
    features = with_extra(lambda rows: rows["tailnum"].isna().astype(int))
    model = small_booster().set_params(xgbclassifier__min_child_weight=20)
    return trained(model, features, flights, weather)


def wrong_train__gaps_filled_from_later_readings(flights, weather):
    def features(rows, readings):
        return joined(rows, readings.assign(**readings[WEATHER].interpolate()))

    return trained(after_encoding(LogisticRegression()), features, flights, weather)


def wrong_train__an_hour_that_has_not_ended(flights, weather):
    return trained(small_booster(), lambda *tables: joined(*tables, hours=4), flights, weather)
