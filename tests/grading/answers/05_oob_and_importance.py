"""Other answers to exercise 05. The mistakes in its checks count as wrong answers too."""

from collections import Counter
from types import SimpleNamespace

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.inspection import permutation_importance
from sklearn.model_selection import KFold

import course_lib


def right_oob_predictions(predictions, counts):
    return pd.DataFrame(predictions).where(counts == 0).mean()


def wrong_oob_predictions__zero_is_taken_for_no_prediction(predictions, counts):
    return pd.DataFrame(predictions * (counts == 0)).replace(0, np.nan).mean()


def wrong_oob_predictions__no_prediction_below_zero(predictions, counts):
    return right_oob_predictions(predictions, counts).clip(lower=0)


def right_oob_error__among_the_classes_in_y(votes, counts, y):
    classes = np.unique(y)
    tallies = np.array([((votes == k) & (counts == 0)).sum(axis=0) for k in classes])
    return np.mean((classes[tallies.argmax(axis=0)] != y)[(counts == 0).any(axis=0)])


def right_oob_error(votes, counts, y):
    verdicts = []
    for said, drawn, label in zip(votes.T, counts.T, y, strict=True):
        if tally := Counter(said[drawn == 0]):
            verdicts.append(min(tally, key=lambda k: (-tally[k], k)) == label)
    return 1 - sum(verdicts) / len(verdicts)


def right_gini_importance(feature, left, right, n_rows, gini, n_features):
    weighted = n_rows / n_rows[0] * gini
    gains = weighted - weighted[left] - weighted[right]
    totals = np.float32([gains[feature == j].sum() for j in range(n_features)])
    return list(totals / totals.sum())


def wrong_gini_importance__counting_splits(feature, left, right, n_rows, gini, n_features):
    return np.bincount(feature[feature >= 0], minlength=n_features) / np.sum(feature >= 0)


def wrong_gini_importance__children_are_neighbours(feature, left, right, *others):
    return right_gini_importance(feature, left, left + 1, *others)


def wrong_gini_importance__ends_at_the_last_used_feature(feature, left, right, n_rows, gini, _):
    return right_gini_importance(feature, left, right, n_rows, gini, feature.max() + 1)


def right_shuffle_importance(predict, X, y, columns, n_repeats, rng):
    before, kept, total = np.mean((y - predict(X)) ** 2), X[:, columns], 0
    for _ in range(n_repeats):
        X[:, columns] = kept[np.argsort(rng.random(len(X)))]
        total += np.mean((y - predict(X)) ** 2) - before
    X[:, columns] = kept
    return total / n_repeats


def right_shuffle_importance__by_keyword(predict, *others):
    return right_shuffle_importance(lambda rows: predict(X=rows), *others)


def right_shuffle_importance__row_by_row(predict, *others):
    return right_shuffle_importance(lambda rows: np.hstack([predict([r]) for r in rows]), *others)


def right_shuffle_importance__in_batches(predict, *others):
    def in_batches(rows):
        return np.hstack([predict(batch) for batch in np.array_split(rows, 3)])

    return right_shuffle_importance(in_batches, *others)


def right_shuffle_importance__each_row_before_and_after(predict, X, y, columns, n_repeats, rng):
    orders, rises = [rng.permutation(len(X)) for _ in range(n_repeats)], []
    for i, row in enumerate(X):
        for order in orders:
            pair = np.array([row, row])
            pair[1, columns] = X[order[i], columns]
            before, after = (predict(pair) - y[i]) ** 2
            rises.append(after - before)
    return np.mean(rises)


def wrong_shuffle_importance__row_by_row_with_every_column(predict, X, y, columns, *others):
    return right_shuffle_importance__row_by_row(predict, X, y, list(range(X.shape[1])), *others)


def wrong_shuffle_importance__half_of_the_rows(predict, X, y, *others):
    return right_shuffle_importance(predict, X[::2], y[::2], *others)


def wrong_shuffle_importance__the_group_is_a_slice(predict, X, y, columns, n_repeats, rng):
    span = list(range(min(columns), max(columns) + 1))
    return right_shuffle_importance(predict, X, y, span, n_repeats, rng)


def wrong_shuffle_importance__set_to_the_mean(predict, X, y, columns, n_repeats, rng):
    flat = X.copy()
    flat[:, columns] = X[:, columns].mean(axis=0)
    return np.mean((predict(flat) - y) ** 2) - np.mean((predict(X) - y) ** 2)


def wrong_shuffle_importance__a_fall_counts_as_a_rise(*arguments):
    return abs(right_shuffle_importance(*arguments))


def rises_by_tree(trees, counts, X, y, rng, restore=True):
    for tree, drawn in zip(trees, counts, strict=True):
        rows, truth, errors = X[drawn == 0], y[drawn == 0], []
        before = np.mean((tree.predict(rows) - truth) ** 2)
        for j in range(X.shape[1]):
            rows = X[drawn == 0] if restore else rows
            rng.shuffle(rows[:, j])
            errors.append(np.mean((tree.predict(rows) - truth) ** 2))
        yield np.array(errors) - before


def right_oob_importance(trees, counts, X, y, rng):
    return sum(rises_by_tree(trees, counts, X, y, rng)) / len(trees)


def right_oob_importance__by_keyword(trees, *others):
    named = [
        SimpleNamespace(predict=lambda rows, tree=tree: tree.predict(X=rows)) for tree in trees
    ]
    return right_oob_importance(named, *others)


def wrong_oob_importance__zeros_like_makes_integers(trees, counts, X, y, rng):
    means = np.zeros_like(X[0])
    means[:] = right_oob_importance(trees, counts, X, y, rng)
    return means


def wrong_oob_importance__summed(trees, counts, X, y, rng):
    return sum(rises_by_tree(trees, counts, X, y, rng))


def wrong_oob_importance__a_fall_counts_as_a_rise(*arguments):
    return np.abs(right_oob_importance(*arguments))


def wrong_oob_importance__columns_stay_shuffled(trees, counts, X, y, rng):
    return sum(rises_by_tree(trees, counts, X, y, rng, restore=False)) / len(trees)


def wrong_oob_importance__values_drawn_with_replacement(trees, counts, X, y, rng):
    rises = np.zeros(X.shape[1])
    for tree, out in zip(trees, counts == 0, strict=True):
        for j in range(X.shape[1]):
            rows = X[out]
            rows[:, j] = rng.choice(rows[:, j], len(rows))
            before, after = (np.mean((tree.predict(r) - y[out]) ** 2) for r in (X[out], rows))
            rises[j] += after - before
    return rises / len(trees)


def right_ruined_column(X, y, rng):
    total, forest = 0, course_lib.RandomForestRegressor(20, random_state=0)
    for train, test in KFold(3).split(X):
        forest.fit(X.iloc[train], y[train])
        total += course_lib.permutation_importance(forest, X.iloc[test], y[test], random_state=rng)
    return total["importance"].idxmin()


def wrong_ruined_column__the_smallest_spread(X, y, rng):
    total, forest = 0, course_lib.RandomForestRegressor(20, random_state=0)
    for train, test in KFold(3).split(X):
        forest.fit(X.iloc[train], y[train])
        rows = X.iloc[test], y[test]
        total += course_lib.permutation_importance(forest, *rows, n_repeats=30, random_state=rng)
    return total["std"].idxmin()


def right_forecast_importance(model, X, y, n_splits):
    size, total = len(X) // (n_splits + 1), pd.Series(0.0, X.columns)
    for start in range(len(X) - n_splits * size, len(X), size):
        fitted = clone(model).fit(X[:start], y[:start])
        later = X[start : start + size], y[start : start + size]
        total += permutation_importance(
            fitted, *later, scoring="neg_mean_absolute_error", n_repeats=3, random_state=0
        ).importances.mean(axis=1)
    return total / n_splits


def wrong_forecast_importance__impurity(model, X, y, n_splits):
    return model.fit(X, y).feature_importances_


def wrong_forecast_importance__hard_coded(model, X, y, n_splits):
    return [60.0, 5.0, 2.0]


RIGHT_MUTANTS = {
    "oob_predictions": {
        "… → counts <= 0": "No count is negative.",
        "… → n_oob_trees >= 0": "0 / 0 is NaN too.",
        "… → n_oob_trees > -1": "0 / 0 is NaN too.",
    },
    "oob_error": {"… → counts[:, i] <= 0": "No count is negative."},
    "gini_importance": {
        "… → totals[feature[node]] -= …": "The sign cancels in a share.",
        "… → impurity[right[node]] - (…)": "The sign cancels in a share.",
    },
    "oob_importance": {
        "… → counts[b] <= 0": "No count is negative.",
        "… → np.ones": "Every entry is overwritten.",
        "… → (b - 1, j)": "The mean over the trees ignores their order.",
    },
    "shuffle_importance": {
        "np.mean(…) → (predict(shuffled) - y) ** 2": "Every shuffle has the same number of rows.",
        "… → y - predict(…)": "It is squared.",
    },
    "ruined_column": {
        "…=rng) → course_lib.RandomForestRegressor(…)": "Any steady ranking will do.",
        "… → course_lib.oob_permutation_importance(forest, X, y)": "Any shuffles will do.",
    },
}


def wrong_shuffle_importance__a_seed_of_its_own(predict, X, y, columns, n_repeats, rng):
    return right_shuffle_importance(predict, X, y, columns, n_repeats, np.random.default_rng(0))


def right_shuffle_importance__the_group_stays_still(predict, X, y, columns, n_repeats, rng):
    errors = []
    for order in (rng.permutation(len(X)) for _ in range(n_repeats)):
        rows = X[order]
        rows[:, columns] = X[:, columns]
        errors.append(np.mean((predict(rows) - y[order]) ** 2))
    return np.mean(errors) - np.mean((predict(X) - y) ** 2)


def wrong_shuffle_importance__the_other_columns_move(predict, X, y, columns, *others):
    rest = [j for j in range(X.shape[1]) if j not in columns]
    return right_shuffle_importance(predict, X, y, rest, *others)
