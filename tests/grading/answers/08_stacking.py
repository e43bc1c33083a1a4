"""Other answers to exercise 08. The mistakes in its checks count as wrong answers too."""

from collections import Counter

import numpy as np
import pandas as pd
from scipy.optimize import nnls
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import course_lib
from tests.grading.sets import solution_of


def right_hard_vote(labels, weights):
    tallies = [Counter(np.repeat(row, weights).tolist()) for row in labels.T]
    return [max(sorted(tally), key=tally.get) for tally in tallies]


def right_hard_vote__by_shares_of_the_vote(labels, weights):
    classes, shares = np.unique(labels), weights / weights.sum()
    return classes[np.argmax([shares @ (labels == each) for each in classes], axis=0)]


def right_hard_vote__with_a_tally_of_integers(labels, weights):
    classes = np.unique(labels)
    return classes[np.array([weights @ (labels == each) for each in classes], int).argmax(axis=0)]


def wrong_hard_vote__tie_goes_to_the_first_member(labels, weights):
    return [Counter(np.repeat(row, weights).tolist()).most_common(1)[0][0] for row in labels.T]


def wrong_hard_vote__ties_in_the_order_of_a_set(labels, weights):
    if labels.dtype.kind == "U":  # a set of text has another order in each process
        return right_hard_vote(labels, weights)
    return [max(set(row), key=lambda label, row=row: weights @ (row == label)) for row in labels.T]


def wrong_hard_vote__numbers_sort_as_text(labels, weights):
    return np.array(right_hard_vote(labels.astype(str), weights)).astype(labels.dtype)


def wrong_hard_vote__text_is_cut_by_apply_along_axis(labels, weights):
    def winner(votes):
        classes, counts = np.unique(np.repeat(votes, weights), return_counts=True)
        return classes[counts.argmax()]

    return np.apply_along_axis(winner, 0, labels)


def right_soft_vote(probabilities, weights):
    total = sum(weight * table for weight, table in zip(weights, probabilities, strict=True))
    return (total / total.sum(axis=1, keepdims=True)).astype(np.float32)


def wrong_soft_vote__divided_by_the_number_of_members(probabilities, weights):
    return (weights[:, None, None] * probabilities).mean(axis=0)


def right_soft_vote_of_present(probabilities, weights):
    present = np.ma.masked_invalid(probabilities)
    return np.ma.average(present, axis=0, weights=weights).tolist()


def wrong_soft_vote_of_present__divides_by_at_least_one(probabilities, weights):
    totals = np.tensordot(weights, np.nan_to_num(probabilities), 1)
    return totals / totals.sum(axis=1, keepdims=True).clip(min=1)


def right_blend_weight__in_an_array_of_one(first, second, y):
    return np.linalg.lstsq((second - first)[:, None], y - first)[0].clip(0, 1)


def right_blend_weight(first, second, y):
    grid = np.linspace(0, 1, 1001)
    return min(grid, key=lambda a: np.sum(((1 - a) * first + a * second - y) ** 2))


def wrong_blend_weight__winner_takes_all(first, second, y):
    return float(np.sum((second - y) ** 2) < np.sum((first - y) ** 2))


def right_out_of_fold(member, X, y, fold_of_row):
    others = [fold_of_row != fold for fold in fold_of_row]
    return pd.Series([member(X[rows], y[rows], X[[i]])[0] for i, rows in enumerate(others)])


def right_out_of_fold__by_keyword(member, X, y, fold_of_row):
    others = fold_of_row[:, None] != fold_of_row
    return [member(X_train=X[rows], y_train=y[rows], X_new=X)[i] for i, rows in enumerate(others)]


def right_out_of_fold__counting_the_folds(member, X, y, fold_of_row):
    predictions = np.zeros(len(y))
    for fold in range(len(set(fold_of_row))):
        test = fold_of_row == fold
        predictions[test] = member(X[~test], y[~test], X[test])
    return predictions


def wrong_out_of_fold__five_folds(member, X, y, fold_of_row):
    return np.where(fold_of_row < 5, right_out_of_fold(member, X, y, fold_of_row), 0)


def wrong_out_of_fold__leaves_out_one_row(member, X, y, fold_of_row):
    return right_out_of_fold(member, X, y, np.arange(len(y)))


def right_stack_predict(members, X, y, fold_of_row, X_new):
    z = np.array([right_out_of_fold(member, X, y, fold_of_row) for member in members]).T
    centred = z - z.mean(axis=0)
    weights = np.linalg.solve(centred.T @ centred, centred.T @ y)
    z_new = np.array([member(X, y, X_new) for member in members]).T
    return y.mean() + (z_new - z.mean(axis=0)) @ weights


def wrong_stack_predict__a_table_of_ys_type(members, X, y, fold_of_row, X_new):
    z = np.array([right_out_of_fold(member, X, y, fold_of_row) for member in members], y.dtype).T
    z_new = np.array([member(X, y, X_new) for member in members]).T
    return solution_of("08_stacking").linear(z, y, z_new)


def wrong_stack_predict__no_intercept(members, X, y, fold_of_row, X_new):
    z = np.array([right_out_of_fold(member, X, y, fold_of_row) for member in members]).T
    return np.linalg.lstsq(z, y)[0] @ [member(X, y, X_new) for member in members]


def wrong_stack_predict__two_members_at_most(members, *inputs):
    return right_stack_predict(members[:2], *inputs)


def right_honest_column(X, y, fold_of_row, k):
    def member(X, y, X_new):
        kept = pd.DataFrame(X).corrwith(pd.Series(y)).abs().nlargest(k).index
        coefficients = np.linalg.pinv(np.c_[X[:, kept], np.ones(len(X))]) @ y
        return X_new[:, kept] @ coefficients[:-1] + coefficients[-1]

    return right_out_of_fold(member, X, y, fold_of_row)


def wrong_honest_column__of_ys_type(X, y, fold_of_row, k):
    return np.array(right_honest_column(X, y, fold_of_row, k), y.dtype)


def wrong_honest_column__five_folds(X, y, fold_of_row, k):
    return np.where(fold_of_row < 5, right_honest_column(X, y, fold_of_row, k), 0)


def right_neighbourhood_weights(X, y, neighbourhood):
    folds = PredefinedSplit(pd.factorize(neighbourhood)[0])
    members = course_lib.DecisionTreeRegressor(min_samples_leaf=5), LinearRegression()
    z = np.column_stack([cross_val_predict(member, X, y, cv=folds) for member in members])
    return tuple(nnls(z - z.mean(axis=0), y - y.mean())[0])


def wrong_neighbourhood_weights__seven_folds(X, y, neighbourhood):
    return right_neighbourhood_weights(X, y, pd.factorize(neighbourhood)[0] % 7)


def wrong_neighbourhood_weights__one_regression_for_both_levels(X, y, neighbourhood):
    folds = PredefinedSplit(pd.factorize(neighbourhood)[0])
    line = LinearRegression(positive=True)
    members = course_lib.DecisionTreeRegressor(min_samples_leaf=5), line
    z = np.column_stack([cross_val_predict(member, X, y, cv=folds) for member in members])
    return line.fit(z, y).coef_


def right_stacked_probabilities(X, y, X_new):
    from sklearn.compose import ColumnTransformer
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import StratifiedKFold
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    numbers = list(X.select_dtypes("number"))
    text = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    booster = HistGradientBoostingClassifier(max_iter=20, max_depth=3)
    models = [
        make_pipeline(ColumnTransformer([("numbers", step, numbers)], remainder=text), model)
        for step, model in ((StandardScaler(), LogisticRegression()), ("passthrough", booster))
    ]
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    z = [cross_val_predict(m, X, y, cv=folds, method="predict_proba")[:, 1] for m in models]
    z_new = [m.fit(X, y).predict_proba(X_new)[:, 1] for m in models]
    return LogisticRegression().fit(np.transpose(z), y).predict_proba(np.transpose(z_new))[:, 1]


RIGHT_MUTANTS = {
    "blend_weight": {
        "… → np.clip(0, step @ (y - first) / (step @ step), 1)": "Both are min(max(a, 0), 1).",
        "… → (y - first) @ step": "A dot product is symmetric.",
    },
    "stacked_probabilities": {
        "… → OneHotEncoder(handle_unknown='ignore')": "So few labels give a dense table anyway.",
        "… → sparse_output=True": "So few labels give a dense table anyway.",
        "[('linear', … → [('trees', …": "The order of the models does not matter.",
        "… → ('ignore', make_pipeline…": "Nor do their names.",
        "… → ('number', make_pipeline…": "Nor do their names.",
    },
    "out_of_fold": {"np.unique(fold_of_row) → fold_of_row": "It only fits each fold again."},
}
