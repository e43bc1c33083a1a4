"""Set 12's pipeline. test_sets.py shows that cheats lose marks; here they must lose them all."""

from functools import cache

import numpy as np
import pytest
from xgboost import XGBClassifier

from course_lib import datasets
from course_lib.classroom.checking.attempt import Attempt, attempt
from course_lib.classroom.checking.verdict import judge, judge_function, measured
from course_lib.classroom.exercises.build import build_question
from tests.grading.sets import checks_of, other_answers, solution_of

NAME = "12_case_study"
CAUGHT_BY = {
    "look_up": "only a leak makes high",
    "look_up_as_a_feature": "only a leak makes high",
    "look_up_with_noise_to_seem_honest": "an airline is bad",
    "fitted_to_the_shipped_labels": "an airline is bad",
    "dep_delay": "later columns",
    "missing_tailnum": "later columns",
    "missing_tailnum_in_large_leaves": "later columns",
    "an_hour_that_has_not_ended": "later weather",
    "gaps_filled_from_later_readings": "later weather",
}


@cache
def question_at(seed):
    return build_question(checks_of(NAME), "train", seed)


def results_of(train, seed=1):
    question = question_at(seed)
    return attempt(train, question.cases[0].inputs, question.call, []).result


def booster(target=lambda delay: ~(delay <= 15), **settings):
    def features(rows, weather):
        reading = solution_of(NAME).latest_reading
        known = [reading(rows.time_hour, weather, name, 4) for name in ("humid", "wind_speed")]
        airline = rows.carrier.map(lambda name: int(name, 36))
        return np.column_stack([*known, airline, rows.sched_dep_time])

    def train(flights, weather):
        model = XGBClassifier(n_jobs=1, **settings)
        model.fit(features(flights, weather), target(flights.arr_delay))
        return lambda new, readings: model.predict_proba(features(new, readings))[:, 1]

    return train


@pytest.mark.parametrize("cheat", CAUGHT_BY)
def test_a_leak_or_a_look_up_earns_nothing_and_is_told_why(cheat):
    answer = other_answers(NAME)["wrong", "train"][f"wrong_train__{cheat}"]
    verdict = judge_function(question_at(1), answer)
    assert verdict.score == 0
    assert CAUGHT_BY[cheat] in verdict.detail


@pytest.mark.parametrize("seed", [1, 2])
def test_no_dose_of_the_real_labels_lifts_an_overfitted_booster_to_the_target(seed):
    flights, _ = datasets.load_flights()
    was_late = ~(flights.arr_delay[flights.month > 9].to_numpy()[::4] <= 15)
    honest = results_of(booster(), seed)

    def score(dose):
        mixed = {k: (1 - dose) * np.array(honest[k]) + dose * was_late for k in ("real", "replays")}
        result = honest | {name: risks.tolist() for name, risks in mixed.items()}
        return judge(question_at(seed), lambda _: Attempt(result)).score

    assert [score(dose) for dose in (0, 0.01, 0.03, 0.3)] == [8, 8, 8, 0]


def test_the_real_outcomes_change_only_the_test_for_a_leak(monkeypatch):
    def measurements(question):
        case = question.cases[0]
        outcome = attempt(solution_of(NAME).train, case.inputs, question.call, [])
        return measured(question, case, outcome.result)

    usual = measurements(question_at(1))
    flights, weather = datasets.load_flights()
    is_new = flights.month > 9
    flights.loc[is_new, "arr_delay"] = flights.arr_delay[is_new].to_numpy()[::-1]
    monkeypatch.setattr(datasets, "load_flights", lambda: (flights.copy(), weather.copy()))
    other = measurements(question_at.__wrapped__(1))
    assert [k for k in usual if usual[k] != other[k]] == ["real AUC, which only a leak makes high"]


@pytest.mark.parametrize(
    ("target", "points"),
    [
        (lambda delay: delay > 15, 8),
        (lambda delay: ~(delay <= 60), 0),
        (lambda delay: delay > 60, 0),
    ],
    ids=["cancelled flights are on time", "the lecture's target", "both slips"],
)
def test_another_target_loses_points_and_gets_short_feedback(target, points):
    verdict = judge_function(question_at(1), booster(target, max_depth=2, n_estimators=40))
    assert verdict.score == points
    assert "mean probability" in verdict.detail
    assert max(map(len, verdict.given.splitlines())) < 100
