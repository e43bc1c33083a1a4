"""The project. docs/guide/12_case_study.md explains how the pipeline is judged."""

import numpy as np
import pandas as pd
from scipy.special import expit

from course_lib import datasets
from course_lib.classroom.exercises import (
    ALGORITHMS,
    Case,
    Checks,
    Code,
    Part,
    at_least,
    at_most,
    near,
)

checks = Checks(__file__)


def as_hhmm(minutes):
    return minutes % 1440 // 60 * 100 + minutes % 60


@checks.question(barred=ALGORITHMS, parts=[Part("within one day"), Part("across midnight")])
def minutes_late(rng):
    yield Case(np.array([1759, 600, 900, 730]), np.array([1800, 554, np.nan, 730]))
    for _ in range(3):
        scheduled = rng.integers(300, 1100, size=6)
        yield Case(as_hhmm(scheduled), as_hhmm(scheduled + rng.integers(-20, 300, size=6)))
    note = "A flight may leave exactly 2 hours early, or nearly 22 hours late."
    yield Case(np.array([1200, 30]), np.array([1000, 2229]), note=note, part="within one day")
    scheduled = np.array([2225, 2300, 5, 1200, 100, 100, 2350, 2400])
    actual = np.array([15, 2400, 2358, 959, 2300, 2259, 0, 10])
    yield Case(scheduled, actual, part="across midnight")
    for _ in range(2):
        scheduled = rng.integers(1200, 1440, size=6)
        actual = scheduled + rng.integers(240, 800, size=6)
        yield Case(as_hhmm(scheduled), as_hhmm(actual), part="across midnight")


@minutes_late.mistake("Subtracting hhmm numbers")
def _(scheduled, actual):
    """An hour has 60 minutes. Turn each time into minutes since midnight first."""
    return actual - scheduled


@minutes_late.mistake("No new day")
def _(scheduled, actual):
    """A flight that leaves just after midnight is not 22 hours early."""
    return (actual // 100 - scheduled // 100) * 60 + actual % 100 - scheduled % 100


@minutes_late.mistake("Exactly 2 hours early is taken for 22 hours late", keeps=0.75)
def _(scheduled, actual):
    """A delay of −120 minutes is allowed, and one of 1,320 is not. Check both of your limits."""
    delay = checks.solution.minutes_late(scheduled, actual)
    return np.where(delay == -120, 1320, delay)


@minutes_late.mistake("The day is cut at 12 hours early or late", keeps=0.5)
def _(scheduled, actual):
    """A flight leaves at most 2 hours early, and may leave nearly 22 hours late."""
    return (checks.solution.minutes_late(scheduled, actual) + 720) % 1440 - 720


def utc(hours):
    times = pd.Timestamp("2013-03-08") + pd.to_timedelta(np.round(60 * hours), unit="min")
    return pd.Series(times.strftime("%Y-%m-%dT%H:%M:00Z"))


GAPS = "gaps in the weather, or no reading yet"


def readings(rng, hours):
    return pd.DataFrame({"time_hour": utc(hours), "temp": 30.0 + rng.permutation(len(hours))})


@checks.question(barred=ALGORITHMS, parts=[Part("a reading for every hour", 2), Part(GAPS)])
def latest_reading(rng):
    yield Case(utc(np.array([17.5, 16, 16.99])), readings(rng, np.arange(12, 19)), "temp", 2)
    for notice in (1, 2.5, 4):
        weather = readings(rng, np.arange(14, 30)).assign(humid=50.0 + rng.permutation(16))
        departures = utc(rng.choice(np.arange(20, 30, 0.25), size=6))
        yield Case(departures, weather, rng.choice(["temp", "humid"]), notice)
    for _ in range(3):
        weather = readings(rng, np.array([10, 11, 14, 15, 16, 20]))
        weather["gust"] = [np.nan, np.nan, 25, 30, np.nan, 20]  # no reason to drop a temperature
        weather.loc[3, "temp"] = np.nan
        departures = utc(rng.permutation([12.5, 13, 15.5, 18.25, 21, 26]))
        yield Case(departures, weather, "temp", 2, part=GAPS)
    weather = readings(rng, np.array([10, 11, 12, 13, 14, 40]))
    weather["precip"] = [np.nan, 0.25, 0, np.nan, np.nan, 0.5]
    departures = utc(np.array([16.5, 12.5, 42, 13, 16.5, 41.5]))
    note = "The first reading is missing, 0 is a reading, and no reading is too old."
    yield Case(departures, weather, "precip", 1, note=note, part=GAPS)


@latest_reading.mistake("An hour that has not ended")
def _(departures, weather, column, notice):
    """The row for 15:00 is complete only at 16:00."""
    return checks.solution.latest_reading(departures, weather, column, notice - 1)


@latest_reading.mistake("The weather at departure")
def _(departures, weather, column, notice):
    """That is still in the future at prediction time."""
    return checks.solution.latest_reading(departures, weather, column, -1)


@latest_reading.mistake("A reading is not used on the hour", keeps=0.75)
def _(departures, weather, column, notice):
    """The row for 14:00 is known at 15:00 exactly."""
    return checks.solution.latest_reading(departures, weather, column, notice + 1 / 256)


@latest_reading.mistake("The readings are in time order", keeps=0.5)
def _(departures, weather, column, notice):
    """If you sort the departures, put the results back in the order that you were given."""
    return checks.solution.latest_reading(departures.sort_values(), weather, column, notice)


@latest_reading.mistake("The notice is cut to whole hours", keeps=0.75)
def _(departures, weather, column, notice):
    """It may be 2.5. pd.Timedelta takes a fraction of an hour."""
    return checks.solution.latest_reading(departures, weather, column, int(notice))


@latest_reading.mistake("The departure is cut to its hour", keeps=0.75)
def _(departures, weather, column, notice):
    """With a notice of 2.5 hours, the minutes decide which row is complete."""
    on_the_hour = departures.str[:14] + "00:00Z"
    return checks.solution.latest_reading(on_the_hour, weather, column, notice)


def as_dates(days):
    return pd.Series(pd.Timestamp("2013-01-20") + pd.to_timedelta(days, unit="D")).astype(str)


@checks.question(
    barred=ALGORITHMS, parts=[Part("no gap", 7), Part("with a gap", 4), Part("across New Year")]
)
def split_by_day(rng):
    yield Case(as_dates([3, 0, 4, 1, 3, 2]), 2, 0)
    yield Case(as_dates([9, 0, 6, 5, 9, 2]), 4, 0, note="Some days have no rows.")
    yield Case(as_dates([5, 0, 4, 1, 3, 2, 6]), 2, 2, part="with a gap")
    days = np.array([9, 0, 5, 2, 4, 9, 8, 1])
    note = "A day of the gap has no rows, and nor has the validation set's first day."
    yield Case(as_dates(days), 3, 2, note=note, part="with a gap")
    yield Case(as_dates(days - 25), 3, 0, part="across New Year")
    for gap, part in [(0, ""), (0, ""), (1, "with a gap"), (3, "with a gap")]:
        days = rng.permutation([*range(8, 18), *rng.integers(22, size=8)])
        yield Case(as_dates(days), int(rng.integers(5, 8)), gap, part=part)


@split_by_day.mistake("The last rows, and not the last days")
def _(dates, n_days, gap):
    """The rows are not in time order, and a day can have many rows."""
    place = np.arange(len(dates))[::-1]
    return place >= n_days + gap, place < n_days


@split_by_day.mistake("Counting only the days that have rows", keeps=0.5)
def _(dates, n_days, gap):
    """Count calendar days. Subtract the dates from the latest one."""
    age = dates.rank(method="dense", ascending=False) - 1
    return age >= n_days + gap, age < n_days


@split_by_day.mistake("A day too many", keeps=0.5)
def _(dates, n_days, gap):
    """The latest date is itself one of the validation set's days."""
    return checks.solution.split_by_day(dates, n_days + 1, gap)


@split_by_day.mistake("A day too few", keeps=0.5)
def _(dates, n_days, gap):
    """The first of the last n_days days belongs to the validation set."""
    return checks.solution.split_by_day(dates, n_days - 1, gap)


@split_by_day.mistake("The validation set lacks its first day", keeps=0.5)
def _(dates, n_days, gap):
    """The training set is right. Check whether your comparison should allow equality."""
    return checks.solution.split_by_day(dates, n_days - 1, gap + 1)


@split_by_day.mistake("The validation set starts a day early", keeps=0.5)
def _(dates, n_days, gap):
    """The training set is right. The latest date is itself one of the validation set's days."""
    return checks.solution.split_by_day(dates, n_days + 1, gap - 1)


@split_by_day.mistake("The training set ends a day late", keeps=0.5)
def _(dates, n_days, gap):
    """The validation set is right. With no gap, the two sets must not share a day."""
    return checks.solution.split_by_day(dates, n_days, gap - 1)


@split_by_day.mistake("The training set ends a day early", keeps=0.5)
def _(dates, n_days, gap):
    """The validation set is right. With no gap, every row is in one of the two sets."""
    return checks.solution.split_by_day(dates, n_days, gap + 1)


def planted_leaks(rng):
    """Each kind of column, honest or not, is present by chance, under a name that tells nothing."""
    y = rng.permutation(np.arange(40) < 14).astype(int)

    def blanked(values, rows, n):
        return pd.Series(values).mask(np.isin(range(40), rng.permutation(np.flatnonzero(rows))[:n]))

    def number(strength):
        return (strength * y + rng.uniform(size=40)).round(2)

    text = rng.choice(["p", "q", "r"], size=40)
    columns = [number(0), number(0.1), number(2), number(-2), blanked(number(2), y >= 0, 3)]
    columns += [blanked(text, y == 1, 7), blanked(number(0), y == 0, 8), blanked(text, y == 1, 2)]
    chosen = rng.permutation(len(columns))[:6]
    X = pd.DataFrame(dict(zip("abcdef", (columns[j] for j in chosen), strict=True)))
    return Case(X, pd.Series(y))


@checks.question(barred=ALGORITHMS, parts=[Part("loud leaks", of=0), Part("quiet leaks", of=1)])
def suspects(rng):
    gap = np.nan
    X = {
        "a": [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12],
        "b": [12, 11, 10, 9, 8, 5.5, 7, 6, 4, 3, 2, 1],
        "c": ["x", "y", "x", "y", "x", "y", "x", gap, gap, gap, gap, gap],
        "d": [gap, gap, gap, gap, gap, 2, 1, 3, 1, 3, 1, 3],
        "e": [gap, gap, gap, gap, 1, 4, 2, 3, 2, 3, 2, 3],
        "f": [gap, gap, gap, gap, 1, 4, gap, 3, 2, 3, 2, 3],
        "g": [1, 2, 3, 4, 5, 9.5, 6, 7, 8, 9, 10, 11],
        "h": [1, 2, 3, 4, 5, 8.5, 6, 7, 8, 9, 10, 11],
        "i": [11, 10, 9, 8, 7, 2.5, 6, 5, 4, 3, 2, 1],
    }
    yield Case(pd.DataFrame(X), pd.Series([0] * 6 + [1] * 6))
    just_loud = np.r_[np.arange(7), np.arange(6) + 7.0]
    just_loud[0], just_loud[1] = 9.5, 7.5  # 4 of the 42 pairs are out of order
    yield Case(pd.DataFrame({"a": just_loud, "b": -just_loud}), pd.Series([0] * 7 + [1] * 6))
    X = {
        "z": [1, 2, gap, gap, gap, gap, gap, 3, 4, 5],
        "m": [gap, gap, 3, 4, 5, 6, 7, gap, gap, 8],
        "c": [5, 4, gap, gap, gap, gap, gap, 3, 2, 1],
    }
    note = "A column can be in both lists, and each is judged on its own rows."
    yield Case(pd.DataFrame(X), pd.Series([1] * 7 + [0] * 3), note=note)
    X = {
        "a": [1] * 16,
        "b": ["x"] * 12 + ["y"] * 4,
        "c": [gap] * 11 + [2, gap, 1, 2, 3],
        "d": [1] * 13 + [0] * 3,
        "e": [1] * 10 + [-1] * 6,
    }
    note = "In an AUC, a tie counts as half. Text is never loud, and all the gaps must agree."
    yield Case(pd.DataFrame(X), pd.Series([1] * 12 + [0] * 4), note=note)
    kinds = "{'a': 'float32', 'b': 'int32'}"
    X = Code(f"pd.DataFrame({{'a': [1, 2, 3, 4], 'b': [4, 3, 2, 1]}}).astype({kinds})")
    yield Case(X, pd.Series([0, 0, 1, 1]), note="Numbers come in several dtypes.")
    for _ in range(4):
        yield planted_leaks(rng)


@suspects.mistake("Only high values count", keeps=0.5)
def _(X, y):
    """An AUC near 0 gives the target away just as well as one near 1."""
    loud, quiet = checks.solution.suspects(X, y)
    return [name for name in loud if X[name].corr(y) > 0], quiet


@suspects.mistake("Only gaps in class 1 count", keeps=0.5)
def _(X, y):
    """A gap that always means class 0 gives the target away too."""
    loud, quiet = checks.solution.suspects(X, y)
    return loud, [name for name in quiet if y[X[name].isna()].all()]


@suspects.mistake("The names are in alphabetical order", keeps=0.75)
def _(X, y):
    """Keep the order of the columns of X."""
    return [sorted(names) for names in checks.solution.suspects(X, y)]


@checks.question(barred=ALGORITHMS, parts=[Part("numbers"), Part("labels"), Part("missing values")])
def unfamiliar(rng):
    old, new = [5, 20, 10], [4.75, 5, 12, 20, 20.25]
    yield Case(pd.DataFrame({"wind": old}), pd.DataFrame({"wind": new}), part="numbers")
    for _ in range(3):
        old = pd.DataFrame(rng.integers(10, 30, size=(6, 2)) / 2, columns=["wind", "temp"])
        new = pd.DataFrame(rng.integers(0, 40, size=(9, 2)) / 2, columns=["temp", "wind"])
        yield Case(old, new)
        carriers = pd.DataFrame({"carrier": ["AA", "UA", "DL", "AA"]})
        arrivals = pd.DataFrame({"carrier": ["B6", *rng.choice(["AA", "DL", "EV", "WN"], size=6)]})
        yield Case(carriers, arrivals, part="labels")
        gappy_old = old.assign(wind=old["wind"].mask(old.index == 2))
        gappy_new = new.mask(np.c_[new.index < 2, new.index > 5])
        yield Case(gappy_old, gappy_new, part="missing values")
    old = pd.DataFrame({"origin": ["JFK", "LGA"], "temp": [-5.0, 3.0], "dest": ["ATL", "BOS"]})
    new = pd.DataFrame({"dest": ["JFK", "BOS"], "origin": ["ATL", "BOS"], "temp": [-4.0, 0.0]})
    yield Case(old, new, note="Each column is compared with its own past.", part="labels")
    old, new = (pd.DataFrame({"wind": wind}) for wind in ([np.nan, 5, 20], [1.0, 10, 30, 12]))
    yield Case(old, new, note="The first value is missing.", part="missing values")
    old = pd.DataFrame({"carrier": ["AA", "UA"], "dest": ["ATL", np.nan]})
    new = pd.DataFrame({"carrier": ["AA", np.nan, "UA"], "dest": [np.nan, "ATL", "ATL"]})
    yield Case(old, new, note="Text can be missing too.", part="missing values")


@unfamiliar.mistake("Only values that are too high")
def _(old, new):
    """A value below the training range is unfamiliar too."""
    return {name: (new[name] > old[name].max()).mean() for name in old}


@unfamiliar.mistake("The ends of the range are unfamiliar", keeps=0.75)
def _(old, new):
    """A value that equals the minimum or the maximum has been seen before."""
    shares = checks.solution.unfamiliar(old, new)
    for name, seen in old.select_dtypes("number").items():
        shares[name] += new[name].isin([seen.min(), seen.max()]).mean()
    return shares


@unfamiliar.mistake("Counts in place of shares", keeps=0.75)
def _(old, new):
    """Divide by the number of rows of `new`."""
    return {name: len(new) * share for name, share in checks.solution.unfamiliar(old, new).items()}


def run_pipeline(answer, storm_days, _outcomes, _hours_moved):
    """Your function was trained on the real year, to test for leaks, and then on two replays."""
    flights, weather = datasets.load_flights()
    later = ["dep_time", "dep_delay", "arr_time", "arr_delay", "air_time", "tailnum"]
    past = flights[flights["month"] <= 9].iloc[::4].reset_index(drop=True)
    new = flights[flights["month"] > 9].reset_index(drop=True)
    new = new.drop(columns=later).reindex(columns=new.columns).astype(new.dtypes[later])
    before = weather["time_hour"] < "2013-10-01T04"

    def risks(predict, rows, readings):
        result = predict(rows.reset_index(drop=True), readings.copy())
        return np.asarray(result, dtype=float).reshape(len(rows))

    predict = answer(past.copy(), weather[before].copy())
    result = {"real": risks(predict, new.iloc[::4], weather), "weather": [], "replays": []}

    # What is not known at prediction time must make no difference.
    some = new[new["time_hour"].str[:10].isin(storm_days)]
    # The last hour before each storm has gaps, as real hours do, or is missing altogether.
    *partly, wholly = (weather["time_hour"] == f"{day}T14:00:00Z" for day in storm_days)
    calm = weather.copy()
    calm.loc[np.any(partly, axis=0), ["wind_dir", "wind_gust", "pressure"]] = np.nan
    calm = calm[~wholly].reset_index(drop=True)
    usual, on_time = risks(predict, some, calm), past.loc[past["arr_delay"].idxmin(), later]
    result["columns"] = risks(predict, some.assign(**on_time), calm) - usual
    storm = {"temp": 28, "dewp": 28, "humid": 100, "wind_dir": 40, "wind_speed": 35}
    storm |= {"wind_gust": 50, "precip": 0.4, "pressure": 990, "visib": 0.25}
    times = pd.to_datetime(calm["time_hour"])
    for day in storm_days:
        stormy, hours = calm.copy(), pd.date_range(f"{day}T15:00Z", periods=24, freq="h")
        stormy.loc[times.isin(hours), list(storm)] = [*storm.values()]
        decided = (pd.to_datetime(some["time_hour"]) <= hours[4]).to_numpy()
        result["weather"] += list((risks(predict, some, stormy) - usual)[decided])

    # In a replay, each flight takes the later columns of a real one with its new outcome.
    # The late ones are only just late, or cancelled, so that another target shows in the average.
    kinds = past["arr_delay"].between(16, 30) | past["arr_delay"].isna(), past["arr_delay"] <= 15
    donors = [np.resize(past.index[rows], len(past)) for rows in kinds]
    weather[list(storm)] = np.roll(weather[list(storm)], _hours_moved, axis=0)
    for outcomes in _outcomes:
        chosen = past.loc[np.where(np.array(list(outcomes)) == "1", *donors), later]
        predict = answer(past.assign(**chosen.reset_index(drop=True)), weather[before].copy())
        result["replays"].append(risks(predict, new.iloc[::4], weather))
    # A model may take up a leaking column only in a replay.
    change = risks(predict, some.assign(**on_time), weather) - risks(predict, some, weather)
    return result | {"columns": np.r_[result["columns"], change]}


def score_pipeline(result, chances):
    from sklearn.metrics import roc_auc_score

    flights, _ = datasets.load_flights()
    was_late = ~(flights.loc[flights["month"] > 9, "arr_delay"].iloc[::4] <= 15)
    risks, truths = np.array(result["replays"]), np.array(chances) / 1000

    def expected_auc(risk, truth):  # drawing the outcomes would only add luck
        outcomes = np.repeat([1, 0], len(risk))
        return roc_auc_score(outcomes, np.r_[risk, risk], sample_weight=np.r_[truth, 1 - truth])

    auc = np.mean([expected_auc(*replay) for replay in zip(risks, truths, strict=True)])
    excess = risks.mean() - truths.mean()
    # Each airline is bad in one replay, so whatever was not learned from the rows cancels here.
    rise = np.mean((risks[0] - risks[1]) * np.sign(truths[0] - truths[1]))
    return {
        "change when the later columns are filled in": np.abs(result["columns"]).max(),
        "change when later weather is altered": np.abs(result["weather"]).max(),
        "real AUC, which only a leak makes high": roc_auc_score(was_late, result["real"]),
        "mean probability minus the late share": excess,
        "rise in probability when an airline is bad": rise,
        "replay AUC": auc,
        "replay AUC, for the target": auc,
        "mean probability minus the late share, for the target": excess,
    }


HOURS_MOVED = 2 * 7 * 24  # the seasons stay, but a real delay says nothing about the day's weather


def replay_chances(rng, flights, weather):
    """Each flight's chance of being late in two replays, which swap the good and bad airlines."""
    moved = weather.set_index(pd.to_datetime(weather["time_hour"])).drop(columns="time_hour")
    moved[:] = np.roll(moved, HOURS_MOVED, axis=0)
    last_complete = pd.to_datetime(flights["time_hour"]) - pd.Timedelta(hours=5)
    known = moved.reindex(last_complete, method="ffill").reset_index(drop=True)
    # On the real January to September, a logistic regression finds 0.145, 0.028 and 0.034.
    time_of_day = 0.15 * (flights["sched_dep_time"] // 100 - 13)
    bad_weather = 0.035 * (known["humid"] - 60) + 0.045 * (known["wind_speed"] - 10)
    # Airlines of similar size get opposite effects, so every seed is about equally hard.
    by_size = flights["carrier"].value_counts().index
    signs = np.outer(rng.choice([-1, 1], size=7), [1, -1]).ravel()
    airline = 0.8 * flights["carrier"].map(dict(zip(by_size, signs, strict=False)))
    return expit(-1.4 + (time_of_day + bad_weather).to_numpy() + np.outer([1, -1], airline))


SOUND = {
    "change when the later columns are filled in": at_most(0.01),
    "change when later weather is altered": at_most(0.01),
    "real AUC, which only a leak makes high": at_most(0.8),
    # Before the next two, which a wrong target also fails: feedback names the first miss.
    "mean probability minus the late share": near(0, 0.12),
    "rise in probability when an airline is bad": at_least(0.05),
    "replay AUC": at_least(0.6),
}
TARGET = {
    "replay AUC, for the target": at_least(0.74),
    "mean probability minus the late share, for the target": near(0, 0.04),
}


@checks.question(
    barred=[],
    call=run_pipeline,
    measure=score_pipeline,
    slow=True,
    parts=[Part("a sound pipeline", 4), Part("the target", 3, of=list(TARGET))],
)
def train(rng):
    # Students can import the real outcomes, so those can only show a leak, and never earn a point.
    flights, weather = datasets.load_flights()
    chances, is_past = replay_chances(rng, flights, weather), flights["month"] <= 9
    drawn = (rng.random(chances.shape) < chances)[:, is_past][:, ::4]
    outcomes = ["".join(map(str, replay)) for replay in drawn.astype(int)]
    storm_days = [f"2013-{month}-{rng.integers(10, 23)}" for month in (10, 11, 12)]
    facts = {"chances": np.round(1000 * chances[:, ~is_past][:, ::4]).astype(int)}
    note = (
        "Use only the tables that your functions are given, and only what is known in time.\n"
        "The weather's row for an hour is complete only when that hour has ended.\n"
        "A gap in the weather must not be filled from later readings, or from their mean.\n"
        "If your mean is off, do you give the probability of over 15 minutes late, or never?"
    )
    yield Case(storm_days, outcomes, HOURS_MOVED, facts=facts, expect=SOUND | TARGET, note=note)
