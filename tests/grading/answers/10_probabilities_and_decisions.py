"""Other answers to exercise 10. The mistakes in its checks count as wrong answers too."""

import math
from collections import Counter

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.ensemble import RandomForestClassifier
from sklearn.isotonic import IsotonicRegression

ZERO_OR_ONE = "y holds only 0 and 1."
RIGHT_MUTANTS = {
    "confusion_and_precision": {"… → np.maximum(1, …": "The maximum is symmetric."},
    "auc_from_ranks": {
        "y == 1 → y >= 1…": ZERO_OR_ONE,
        "y == 0 → y <= 0": ZERO_OR_ONE,
        "… → positives * (positives + 1) // 2": "The product is even.",
    },
    "cheapest_review": {"y == 1 → y >= 1": ZERO_OR_ONE},
    "reliability_by_size": {
        "np.array(…) → […]": "An array and a list can be subtracted.",
        "predicted - observed → observed - predicted": "The absolute value is taken.",
    },
    "thresholds_for_recall": {
        "np.unique(group) → group": "A repeated group gets the same threshold again.",
        "y == 1 → y >= 1": ZERO_OR_ONE,
    },
}


def right_confusion_and_precision(truth, predicted, classes):
    pairs = Counter(zip(truth, predicted, strict=True))
    precision = [np.mean(truth[predicted == k] == k) if k in predicted else 0 for k in classes]
    return [[pairs[a, b] for b in classes] for a in classes], precision


def wrong_confusion_and_precision__sorts_the_classes(truth, predicted, classes):
    return right_confusion_and_precision(truth, predicted, sorted(classes))


def wrong_confusion_and_precision__omits_a_class_with_no_rows(truth, predicted, classes):
    table = pd.crosstab(truth, predicted).reindex(columns=classes, fill_value=0)
    matrix = table.reindex(classes).dropna().to_numpy()
    return matrix, right_confusion_and_precision(truth, predicted, classes)[1]


def right_auc_from_ranks(y, score):
    pairs = (np.sign(score[y == 1, None] - score[y == 0]) + 1) / 2
    return pd.Series(score).rank() @ y, pairs.mean()


def wrong_auc_from_ranks__never_below_a_half(y, score):
    rank_sum, auc = right_auc_from_ranks(y, score)
    return rank_sum, max(auc, 1 - auc)


def right_cheapest_review(y, score, amount, review_cost):
    change = pd.Series(review_cost - y * amount).groupby(score).sum()
    totals = y @ amount + change.iloc[::-1].cumsum()
    return totals.idxmin(), totals.min()


def wrong_cheapest_review__parts_equal_scores(y, score, amount, review_cost):
    order = np.lexsort((-y, -score))
    totals = y @ amount + np.cumsum((review_cost - y * amount)[order])
    return score[order][totals.argmin()], totals.min()


def wrong_cheapest_review__tries_only_the_scores_of_frauds(y, score, amount, review_cost):
    totals = {s: review_cost * sum(score >= s) + amount @ (y * (score < s)) for s in score[y == 1]}
    return min(totals.items(), key=lambda pair: (pair[1], -pair[0]))


def wrong_cheapest_review__tries_a_grid(y, score, amount, review_cost):
    grid = [s for s in np.arange(101) / 100 if s <= score.max()]
    totals = {s: review_cost * sum(score >= s) + amount @ (y * (score < s)) for s in grid}
    return min(totals.items(), key=lambda pair: (pair[1], -pair[0]))


def right_undo_class_weight(p, w):
    return expit(logit(p) - np.log(w))


def right_undo_class_weight__with_the_inverse_weight(p, w):
    return p / w / (1 + p * (1 / w - 1))


def wrong_undo_class_weight__divides_by_zero(p, w):
    with np.errstate(all="ignore"):
        odds = p / (1 - p) / w
        return odds / (1 + odds)


def wrong_undo_class_weight__clips(p, w):
    return right_undo_class_weight(p.clip(1e-6, 1 - 1e-6), w)


def wrong_undo_class_weight__clips_very_little(p, w):
    return right_undo_class_weight(p.clip(1e-15, 1 - 1e-15), w)


def wrong_undo_class_weight__adds_a_tiny_number(p, w):
    odds = p / (1 - p + 1e-12) / w
    return odds / (1 + odds)


def right_reliability_by_size(y, p, n_bins):
    rows = pd.DataFrame({"p": p, "y": y}).sort_values("p")
    bins = rows.groupby(np.sort(np.arange(len(p)) % n_bins))
    return bins.p.mean(), bins.y.mean(), (bins.p.sum() - bins.y.sum()).abs().sum() / len(p)


def wrong_reliability_by_size__sorts_only_the_probabilities(y, p, n_bins):
    return right_reliability_by_size(y, np.sort(p), n_bins)


def right_thresholds_for_recall(y, score, group, target):
    positives = pd.Series(score[y == 1]).groupby(group[y == 1])
    return {name: s.nlargest(math.ceil(target * len(s))).min() for name, s in positives}


def wrong_thresholds_for_recall__one_for_all(y, score, group, target):
    shared = right_thresholds_for_recall(y, score, np.full(len(y), "all"), target)["all"]
    return dict.fromkeys(group, shared)


def right_calibrated_forest(X, y, X_new):
    forest = RandomForestClassifier(
        n_estimators=40, random_state=1, oob_score=True, min_samples_leaf=10
    ).fit(X.to_numpy(), y)
    steps = IsotonicRegression().fit(forest.oob_decision_function_[:, -1], y)
    raw = forest.predict_proba(X_new.to_numpy())[:, -1]
    return [raw, np.interp(raw, steps.X_thresholds_, steps.y_thresholds_)]
