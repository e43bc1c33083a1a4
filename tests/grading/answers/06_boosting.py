"""Other answers to exercise 06. The mistakes in its checks count as wrong answers too."""

import numpy as np
from scipy.special import expit, huber
from sklearn import ensemble, tree
from sklearn.metrics import mean_squared_error, zero_one_loss
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import normalize

import course_lib


def right_adaboost_update(weights, wrong):
    missed, hit = weights @ wrong, weights @ ~wrong
    return np.log(hit) - np.log(missed), list(weights / np.where(wrong, 2 * missed, 2 * hit))


def right_weighted_vote(guesses, alphas):
    return np.sign(np.average(guesses, axis=0, weights=alphas))


def right_adaboost_scores(X, y, n_rounds):
    """By the exponential loss, with scikit-learn's stumps and weights that are never rescaled."""
    F = np.zeros(len(y))
    for _ in range(n_rounds):
        weights = np.exp(-y * F)
        guess = tree.DecisionTreeClassifier(max_depth=1).fit(X, y, weights).predict(X)
        F += guess * np.log(weights[guess == y].sum() / weights[guess != y].sum()) / 2
    return 2 * F


def right_negative_gradient(loss, y, F):
    cost = {
        "squared": lambda F: (y - F) ** 2 / 2,
        "absolute": lambda F: abs(y - F),
        "log": lambda F: np.logaddexp(0, F) - y * F,
        "exponential": lambda F: np.exp(-y * F),
    }[loss]
    return (cost(F - 1e-4) - cost(F + 1e-4)) / 2e-4


def right_staged_boost(X, y, X_new, n_rounds, eta):
    residuals, trees = y - np.mean(y), []
    for _ in range(n_rounds):
        trees.append(tree.DecisionTreeRegressor(max_depth=2).fit(X, residuals))
        residuals -= eta * trees[-1].predict(X)
    return np.mean(y) + eta * np.cumsum([each.predict(X_new) for each in trees], axis=0)


def wrong_staged_boost__full_like_makes_integers(X, y, X_new, n_rounds, eta):
    F = np.full_like(y, y.mean())
    stages = [np.full(len(X_new), F[0])]
    for _ in range(n_rounds):
        fitted = tree.DecisionTreeRegressor(max_depth=2).fit(X, y - F)
        F = F + eta * fitted.predict(X)
        stages.append(stages[-1] + eta * fitted.predict(X_new))
    return stages[1:]


def right_best_round(stages, y_valid):
    errors = [sum((line - y_valid) ** 2) / len(line) for line in stages]
    return errors, errors.index(min(errors)) + 1


def wrong_best_round__last_of_a_tie(stages, y_valid):
    errors = np.square(stages - y_valid).mean(axis=1)
    return errors, len(errors) - errors[::-1].argmin()


def wrong_best_round__never_the_first(stages, y_valid):
    errors = np.square(stages - y_valid).mean(axis=1)
    return errors, errors[1:].argmin() + 2


def wrong_best_round__rounded_errors_decide(stages, y_valid):
    errors = np.square(stages - y_valid).mean(axis=1)
    return errors, errors.round(3).argmin() + 1


def right_spam_rounds(X, y, train, valid, eta, **settings):
    X, y = X.to_numpy(), (y == "spam").to_numpy()
    model = course_lib.GradientBoostingClassifier(max_depth=1, learning_rate=eta, **settings)
    p = expit(list(model.fit(X[train], y[train]).staged_decision_function(X[valid])))
    losses = -np.log(np.where(y[valid], p, 1 - p)).mean(axis=1)
    return losses.argmin() + 1, losses.min()


def right_adaboost_update__with_a_metric(weights, wrong):
    odds = 1 / zero_one_loss(np.zeros_like(wrong), wrong, sample_weight=weights) - 1
    return np.log(odds), normalize([np.where(wrong, odds * weights, weights)], "l1")[0]


def right_best_round__with_a_metric(stages, y_valid):
    errors = [mean_squared_error(y_valid, stage) for stage in stages]
    return errors, np.argmin(errors) + 1


def wrong_spam_rounds__200_trees(X, y, train, valid, eta):
    return right_spam_rounds(X, y, train, valid, eta, n_estimators=200)


def right_final_weights(guesses, alphas, y):
    """A row's weight is its exponential loss, at half of the weighted vote."""
    losses = np.exp(-y * (alphas @ guesses) / 2)
    return list(losses / sum(losses))


def right_costly_adaboost(X, y, X_new, cost, n_rounds):
    """By the exponential loss, with scikit-learn's stumps and weights that are never rescaled."""
    rows, n = np.vstack([X, X_new]), len(y)
    F = np.zeros(len(rows))
    for _ in range(n_rounds):
        w = cost ** (y > 0) * np.exp(-y * F[:n])
        guess = tree.DecisionTreeClassifier(max_depth=1).fit(X, y, w).predict(rows)
        F += guess * np.log(w[guess[:n] == y].sum() / w[guess[:n] != y].sum()) / 2
    return 2 * F[n:]


def wrong_costly_adaboost__integer_weights(X, y, X_new, cost, n_rounds):
    w = np.where(y == 1, cost, 1)
    w[:] = w / w.sum()
    start = w.max() / w.min() if w.all() else 1
    return right_costly_adaboost(X, y, X_new, start if cost > 1 else 1 / start, n_rounds)


def right_pseudo_residuals(loss, y, F):
    cost = {
        "huber": lambda F: huber(1.5, y - F),
        "exponential": lambda F: np.exp(-y * F),
        "poisson": lambda F: np.exp(F) - y * F,
        "costly_log": lambda F: 3**y * (np.logaddexp(0, F) - y * F),
    }[loss]
    return (cost(F - 1e-6) - cost(F + 1e-6)) / 2e-6


def wrong_pseudo_residuals__huber_skips_its_boundary(loss, y, F):
    if loss != "huber":
        return right_pseudo_residuals(loss, y, F)
    return np.select([abs(y - F) < 1.5, abs(y - F) > 1.5], [y - F, 1.5 * np.sign(y - F)])


def wrong_pseudo_residuals__huber_in_integers(loss, y, F):
    return right_pseudo_residuals(loss, y, F).astype(y.dtype if loss == "huber" else float)


def right_log_loss_rounds(y, leaves, eta):
    """On the scale of odds, which each round multiplies."""
    odds = np.full(len(y), sum(y == 1) / sum(y == 0))
    for leaf in leaves:
        p, together = odds / (1 + odds), leaf[:, None] == leaf
        odds = odds * np.exp(eta * (together @ (y - p)) / (together @ (p - p**2)))
    return odds / (1 + odds)


def wrong_log_loss_rounds__at_most_eight_leaves(y, leaves, eta):
    return right_log_loss_rounds(y, np.minimum(leaves, 7), eta)


def price_model(seed, **settings):
    stopping = {"early_stopping": True, "n_iter_no_change": 15, "validation_fraction": 0.2}
    return ensemble.HistGradientBoostingRegressor(
        max_depth=3, learning_rate=0.2, max_iter=300, random_state=seed, **stopping, **settings
    )


def right_fit_price_model(X, y, seed):
    """The median as a quantile, and the categorical columns by name."""
    text = [name for name in X if X[name].dtype == object]
    return price_model(seed, loss="quantile", quantile=0.5, categorical_features=text).fit(X, y)


def right_fit_price_model__a_number_of_validation_rows(X, y, seed):
    return right_fit_price_model(X, y, seed).set_params(validation_fraction=len(y) // 5).fit(X, y)


def right_fit_price_model__its_own_validation_rows(X, y, seed):
    X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
    X, X_val, y, y_val = train_test_split(X, y, test_size=0.2, random_state=seed)
    model = price_model(seed, loss="absolute_error").set_params(validation_fraction=0.1)
    return model.fit(X, y, X_val=X_val, y_val=y_val)


def right_fit_price_model__drops_the_mistyped_prices_too(X, y, seed):
    is_sane = y < 3 * y.median()
    return right_fit_price_model(X[is_sane], y[is_sane], seed)


def wrong_fit_price_model__holds_out_rows_twice(X, y, seed):
    X, _, y, _ = train_test_split(X, y, test_size=0.2, random_state=seed)
    return right_fit_price_model(X, y, seed)


def wrong_fit_price_model__squared_loss_on_cleaned_rows(X, y, seed):
    X, is_sane = X.astype(dict.fromkeys(X.columns[:3], "category")), y < 3 * y.median()
    return price_model(seed).fit(X[is_sane], y[is_sane])


def wrong_fit_price_model__text_is_dropped(X, y, seed):
    return price_model(seed, loss="absolute_error").fit(X.select_dtypes("number"), y)


def wrong_fit_price_model__ignores_the_given_rows(X, y, seed):
    houses, prices = course_lib.datasets.load_ames()
    houses = houses.reindex(columns=X.columns, fill_value=0)
    return price_model(seed, loss="absolute_error").fit(houses[:300], prices[:300])


def right_fit_price_model__on_an_array(X, y, seed):
    is_text = (X.dtypes == "object").to_numpy()
    return price_model(seed, loss="absolute_error", categorical_features=is_text).fit(X.values, y)


RIGHT_MUTANTS = {
    "weighted_vote": {"… → alphas @ guesses >= 0": "The question rules out ties."},
    "adaboost_scores": {"… → say / guess": "A guess is −1 or +1."},
    "negative_gradient": {
        "… → loss >= 'squared'": "Of the names that get this far, only that one sorts so.",
        "… → loss <= 'absolute'": "Of the names that get this far, only that one sorts so.",
        "… → loss >= 'log'": "Of the names that get this far, only that one sorts so.",
        "… → y ** 2 - 1 / (1 + np.exp(-F))": "y is 0 or 1.",
        "… → y ** 0.5 - 1 / (1 + np.exp(-F))": "y is 0 or 1.",
    },
    "costly_adaboost": {
        "… → y >= 1": "y is −1 or +1.",
        "… → alpha / stump.predict(X_new)": "A prediction is −1 or +1.",
    },
    "pseudo_residuals": {
        "… → np.clip(-1.5, y - F, 1.5)": "Both take the larger of the first two, up to the third.",
        "… → loss >= 'poisson'": "Of the names that get this far, only that one sorts so.",
        "… → y >= 1": "y is 0 or 1.",
    },
    "log_loss_rounds": {"… → y[rows] ** 2": "y is 0 or 1.", "… → y[rows] ** 0.5": "y is 0 or 1."},
    "best_round": {"… → y_valid - stages": "It is squared."},
    "spam_rounds": {
        "… → GradientBoostingClassifier(max_depth=1, learning_rate=eta)": "100 is the default.",
        "….iloc → ….loc…": "In the whole table, each row's label is its position.",
    },
}
