"""Other answers to exercise 07. The mistakes in its checks count as wrong answers too."""

import numpy as np
import pandas as pd
import xgboost
from scipy.stats import loguniform, randint, uniform
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import RandomizedSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder, StandardScaler, TargetEncoder


def right_gradient_and_hessian(y, F):
    return [(1 + np.tanh(F / 2)) / 2 - y, 1 / (2 + 2 * np.cosh(F))]


def right_leaf_weight(g, h, reg_lambda):
    parabola = np.polynomial.Polynomial([0, sum(g), (sum(h) + reg_lambda) / 2])
    return parabola.deriv().roots()[0]


def right_split_gain(g, h, left, reg_lambda):
    sides = np.array([left, ~left, left | ~left])
    return (sides @ g) ** 2 / (sides @ h + reg_lambda) @ [1, 1, -1]


def right_best_split(x, g, h, reg_lambda, gamma, min_child_weight):
    values, bins = np.unique(x, return_inverse=True)
    G, H = np.bincount(bins, g).cumsum(), np.bincount(bins, h).cumsum()
    sides_G, sides_H = np.array([G, G[-1] - G])[:, :-1], np.array([H, H[-1] - H])[:, :-1]
    gains = (sides_G**2 / (sides_H + reg_lambda)).sum(axis=0) - G[-1] ** 2 / (H[-1] + reg_lambda)
    gains[sides_H.min(axis=0) < min_child_weight] = -np.inf
    best = gains.argmax()
    return [values[best : best + 2].mean(), gains[best]] if gains[best] >= gamma else None


def right_early_stopping(losses, patience):
    for n in range(1, len(losses) + 1):
        best = np.argmin(losses[:n]) + 1
        if n >= best + patience or n == len(losses):
            return n, best


def wrong_early_stopping__compares_with_the_round_before(losses, patience):
    n, rises = 1, 0
    while n < len(losses) and rises < patience:
        rises = rises + 1 if losses[n] >= losses[n - 1] else 0
        n += 1
    return n, np.argmin(losses[:n]) + 1


def right_ordered_codes(categories, y, prior):
    earlier = np.tril(categories[:, None] == categories, k=-1)
    return pd.Series((earlier @ y + prior) / (earlier.sum(axis=1) + 1))


def right_tune(X, y):
    settings = {"learning_rate": 0.3, "max_depth": 2, "objective": "binary:logistic"}
    rows = xgboost.DMatrix(X, y, enable_categorical=True, nthread=1)
    history = xgboost.cv(settings | {"nthread": 1}, rows, 500, nfold=2, early_stopping_rounds=10)
    return settings | {"n_estimators": len(history)}


def wrong_tune__defaults(X, y):
    return {}


def wrong_tune__a_cautious_guess(X, y):
    return {"learning_rate": 0.1, "max_depth": 3, "n_estimators": 100}


def wrong_tune__fixed_stumps(X, y):
    return {"learning_rate": 0.3, "max_depth": 1, "n_estimators": 200}


def right_poisson_derivatives(y, F):
    def loss(F):
        return np.e**F - y * F

    above, below = loss(F + 1e-3), loss(F - 1e-3)
    return [(above - below) / 2e-3, (above - 2 * loss(F) + below) / 1e-6]


def right_leaf_value_towards(g, h, reg_lambda, v0):
    v = np.polynomial.Polynomial([0, 1])
    return (sum(g) * v + sum(h) * v**2 / 2 + reg_lambda * (v - v0) ** 2 / 2).deriv().roots()[0]


def right_gain_with_missing(x, g, h, threshold, reg_lambda):
    sides = {"right": x <= threshold, "left": ~(x > threshold)}
    gains = {name: right_split_gain(g, h, left, reg_lambda) for name, left in sides.items()}
    return max(gains.values()), max(gains, key=gains.get)


def wrong_gain_with_missing__never_negative(x, g, h, threshold, reg_lambda):
    gain, direction = right_gain_with_missing(x, g, h, threshold, reg_lambda)
    return max(gain, 0), direction


def wrong_gain_with_missing__only_an_empty_tie_goes_right(x, g, h, threshold, reg_lambda):
    gain, _ = right_gain_with_missing(x, g, h, threshold, reg_lambda)
    is_left = np.isnan(x).any() and gain == right_split_gain(g, h, ~(x > threshold), reg_lambda)
    return gain, "left" if is_left else "right"


def wrong_gain_with_missing__zero_stands_for_left(x, g, h, threshold, reg_lambda):
    sides = {"right": x <= threshold, "left": np.nan_to_num(x) <= threshold}
    gains = {name: right_split_gain(g, h, left, reg_lambda) for name, left in sides.items()}
    return max(gains.values()), max(gains, key=gains.get)


def wrong_gain_with_missing__strict_in_one_direction(x, g, h, threshold, reg_lambda):
    sides = {"right": x <= threshold, "left": ~(x >= threshold)}
    gains = {name: right_split_gain(g, h, left, reg_lambda) for name, left in sides.items()}
    return max(gains.values()), max(gains, key=gains.get)


def right_best_rising_split(x, g, h, reg_lambda, gamma, min_child_weight):
    values, bins = np.unique(x, return_inverse=True)
    G, H = np.bincount(bins, g).cumsum(), np.bincount(bins, h).cumsum()
    sides_G, sides_H = np.array([G, G[-1] - G])[:, :-1], np.array([H, H[-1] - H])[:, :-1]
    v = -sides_G / (sides_H + reg_lambda)
    gains = -(v * sides_G).sum(axis=0) - G[-1] ** 2 / (H[-1] + reg_lambda)
    gains[(sides_H.min(axis=0) < min_child_weight) | (v[0] > v[1])] = -np.inf
    best = gains.argmax()
    return [values[best : best + 2].mean(), gains[best]] if gains[best] > gamma else None


def wrong_best_rising_split__masks_with_zero(x, g, h, reg_lambda, gamma, min_child_weight):
    values, bins = np.unique(x, return_inverse=True)
    G, H = np.bincount(bins, g).cumsum(), np.bincount(bins, h).cumsum()
    sides_G, sides_H = np.array([G, G[-1] - G])[:, :-1], np.array([H, H[-1] - H])[:, :-1]
    v = -sides_G / (sides_H + reg_lambda)
    gains = -(v * sides_G).sum(axis=0) - G[-1] ** 2 / (H[-1] + reg_lambda)
    allowed = (sides_H.min(axis=0) >= min_child_weight) & (v[1] > v[0]) & (gains > gamma)
    best = (allowed * gains).argmax()
    return (values[best : best + 2].mean(), gains[best]) if allowed.any() else None


def wrong_best_rising_split__zero_is_taken_for_no_split(*node):
    split = right_best_rising_split(*node)
    return split if split and split[0] else None


def right_stop_on_folds(accuracy, patience):
    return right_early_stopping(-accuracy.sum(axis=1), patience)


def right_stop_on_folds__on_error_rates(accuracy, patience):
    errors, best = (1 - accuracy / 100).mean(axis=1), 0
    for t, error in enumerate(errors):
        best = t if error < errors[best] else best
        if t - best == patience:
            break
    return t + 1, best + 1


def wrong_stop_on_folds__keeps_all_if_the_array_ends(accuracy, patience):
    n_run, n_kept = right_stop_on_folds(accuracy, patience)
    return n_run, n_kept if n_run - n_kept == patience else n_run


def wrong_stop_on_folds__first_fold_only(accuracy, patience):
    return right_early_stopping(-accuracy[:, 0], patience)


def wrong_stop_on_folds__rounds_the_means(accuracy, patience):
    return right_early_stopping(-accuracy.mean(axis=1).round(1), patience)


def right_codes_by_day(labels, days, y, prior, n_prior):
    rows = pd.DataFrame({"label": labels, "day": days, "y": y})
    daily = rows.groupby(["label", "day"])["y"].agg(["sum", "count"])
    before = rows.join(daily.groupby("label").cumsum() - daily, on=["label", "day"])
    return (before["sum"] + n_prior * prior) / (before["count"] + n_prior)


def right_income_search(
    label_columns, folds, n_trials, seed, encoder=None, remainder="passthrough", **other_ranges
):
    encode = make_column_transformer(
        (encoder or TargetEncoder(), label_columns), remainder=remainder
    )
    pipeline = make_pipeline(encode, xgboost.XGBClassifier(n_estimators=40, n_jobs=1))
    ranges = {"learning_rate": loguniform(0.1, 0.5), "reg_lambda": loguniform(1, 100)}
    ranges |= {"max_depth": [2, 3, 4]} | other_ranges
    ranges = {f"xgbclassifier__{name}": values for name, values in ranges.items()}
    search = RandomizedSearchCV(pipeline, ranges, n_iter=n_trials, cv=folds, random_state=seed)
    return search.set_params(scoring="neg_log_loss")


def right_income_search__nested_and_with_an_imputer(*inputs):
    filled = make_pipeline(SimpleImputer(strategy="most_frequent"), TargetEncoder())
    search = right_income_search(*inputs, encoder=filled)
    search.estimator.set_params(columntransformer=make_pipeline(search.estimator[0]))
    return search


def wrong_income_search__drops_the_numbers(*inputs):
    return right_income_search(*inputs, remainder="drop")


def wrong_income_search__scales_the_numbers(*inputs):
    return right_income_search(*inputs, remainder=StandardScaler())


def wrong_income_search__scores_by_accuracy(*inputs):
    return right_income_search(*inputs).set_params(scoring=None)


def wrong_income_search__never_draws_depth_4(*inputs):
    return right_income_search(*inputs, max_depth=randint(2, 4))


def wrong_income_search__never_draws_depth_3(*inputs):
    return right_income_search(*inputs, max_depth=[2, 4])


def wrong_income_search__draws_on_a_linear_scale(*inputs):
    return right_income_search(*inputs, reg_lambda=uniform(1, 99))


def wrong_income_search__numbers_the_labels(*inputs):
    encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    return right_income_search(*inputs, encoder=encoder)


def wrong_income_search__hard_coded(label_columns, folds, n_trials, seed):
    return right_income_search(label_columns, folds, 2, 7)


RIGHT_MUTANTS = {
    "gain_with_missing": {"… → (~left, left)": "The two scores are added."},
    "income_search": {
        "… → TargetEncoder()": "It sees that a target of 0s and 1s is binary.",
        **dict.fromkeys(
            [
                *(f"… → ('{name}', encoder, label_columns)" for name in ("boost", "encode")),
                *(f"… → ('{name}', enc…)" for name in ("binary", "neg_log_loss", "passthrough")),
                "… → ('labels', encode)",
            ],
            "A step can have any name that is not taken, and has no double underscore.",
        ),
    },
    "best_rising_split": {
        "… → x < threshold": "No value lies on a threshold.",
        "… → v_R >= v_L": "The question rules out ties.",
    },
    "stop_on_folds": {
        "… → (-np.inf, 0)": "The first round replaces both.",
        "… → (1, -np.inf)": "The first round replaces it.",
        "… → (-1, -np.inf)": "The first round replaces it.",
        "… → n_run - n_kept >= patience": "The difference grows by one at a time.",
        "… → accuracy.sum": "Sums are in the same order as means.",
    },
    "gradient_and_hessian": {"… → p - y ** 2": "y is 0 or 1.", "… → p - y ** 0.5": "y is 0 or 1."},
    "best_split": {
        "… → x <= threshold": "No value lies on a threshold.",
        "… → x > threshold": "The gain and the limits treat both sides alike.",
        "… → gain >= best[1]": "The question rules out ties.",
    },
    "early_stopping": {
        "… → (1, np.inf)": "The first round replaces it.",
        "… → (-1, np.inf)": "The first round replaces it.",
        "… → n_fitted - n_kept >= patience": "The gap grows by one at a time.",
    },
    "tune": {
        "… → {'learning_rate': …, 'max_depth': …}": "Other settings that meet the targets.",
        "… → {'max_depth': 0.1, 'max_depth': 3}": "Other settings that meet the targets.",
        "… → train_test_split(X, y, …=…)": "Any held-out rows will do.",
        "… → random_state=1": "Any held-out rows will do.",
        "n_estimators=1000 → …": "The fit stops before the limit.",
        "early_stopping_rounds=20 → …": "Other settings that meet the targets.",
        "… → model.fit(X_train, y_train, eval_set=[(X_valid, y_valid)])": "It only prints more.",
        "… → verbose=True": "It only prints more.",
        "… → model.best_iteration - 1": "Other settings that meet the targets.",
        "… → model.best_iteration": "Other settings that meet the targets.",
        "… → model.best_iteration + 2": "Other settings that meet the targets.",
        "… → model.best_iteration + 0": "Other settings that meet the targets.",
    },
}
if xgboost.XGBClassifier().enable_categorical:
    untold = "… → XGBClassifier(n_estimators=1000, early_stopping_rounds=20, **settings)"
    RIGHT_MUTANTS["tune"][untold] = "From 3.4, XGBoost reads categories without being told."
