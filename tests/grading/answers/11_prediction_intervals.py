"""Other answers to exercise 11. The mistakes in its checks count as wrong answers too."""

import math

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_pinball_loss

SORTED_LATER = "The scores are sorted afterwards."
RIGHT_MUTANTS = {
    "oob_weights": {
        "… → (leaves == leaves[row]).T ** …": "A power of 0 or 1 is the same number.",
        "… → counts[:, row] <= 0": "No count is negative.",
    },
    "losses_by_quantile": {
        "… → np.maximum((taus - 1) * miss, taus * miss)": "A maximum has no order.",
        "… → np.sort(predicted)": "The last axis is the default.",
    },
    "scaled_interval": {
        "… → np.append(np.inf, …": SORTED_LATER,
        "y_cal - pred_cal → pred_cal - y_cal": "The sign is dropped.",
    },
    "corrections_by_group": {
        "… → np.maximum(y - high, low - y)": "A maximum has no order.",
        "np.unique(groups) → groups": "A group's Q is only found several times.",
        "… → np.append(np.inf, …": SORTED_LATER,
    },
    "narrow_intervals": {
        "[800] → …": "Other sizes of calibration set work too.",
        "random_state=0 → random_state=1…": "Any seed will do.",
        "… → RandomForestRegressor(30, min_samples_leaf=50, max_features=None)": "Or none.",
        "… → RandomForestRegressor(…, min_samples_leaf=50, max_features=None, random_state=0)": (
            "Other numbers of trees reach the target too."
        ),
        "min_samples_leaf=50 → …": "Other leaf sizes reach the target too.",
        "… → RandomForestRegressor(30, min_samples_leaf=50, random_state=0)": "Also narrow enough.",
        "[0.05, 0.85] → [0.0475, 0.85]": "The calibration makes up for it.",
        "[0.05, 0.85] → [0.1, 0.85]": "The calibration makes up for it.",
        "[0.05, 0.85] → [0.05, 0.8075]": "The calibration makes up for it.",
    },
}


def right_oob_weights(leaves, counts, row):
    shares = []
    for leaf, drawn in zip(leaves.T, counts, strict=True):
        if not drawn[row]:
            copies = np.where(leaf == leaf[row], drawn, 0)
            shares.append(copies / sum(copies))
    return list(sum(shares) / len(shares))


def right_price_reached(prices, weights, chance):
    order = np.argsort(-prices)
    return prices[order][np.argmax(np.cumsum(weights[order]) >= chance * sum(weights))]


def right_price_reached__by_adding_shares(prices, weights, chance):
    order = np.argsort(-prices)
    return prices[order][np.argmax(np.cumsum(weights[order] / sum(weights)) >= chance)]


def wrong_price_reached__a_whole_number(prices, weights, chance):
    return int(right_price_reached(prices, weights, chance))


def right_losses_by_quantile(y, predicted, taus):
    return [
        [mean_pinball_loss(y, table[:, j], alpha=tau) for j, tau in enumerate(taus)]
        for table in (predicted, np.array([sorted(row) for row in predicted]))
    ]


def correction(scores, level):
    k = math.ceil(level * (len(scores) + 1))
    return sorted(scores)[k - 1] if k <= len(scores) else math.inf


def right_scaled_interval(y_cal, pred_cal, scale_cal, pred_new, scale_new, level):
    reach = correction(abs((pred_cal - y_cal) / scale_cal), level) * scale_new
    return np.array([pred_new - reach, pred_new + reach])


def wrong_scaled_interval__largest_score_when_too_few(
    y_cal, pred_cal, scale_cal, pred_new, scale_new, level
):
    scores = abs(y_cal - pred_cal) / scale_cal
    reach = min(correction(scores, level), scores.max()) * scale_new
    return pred_new - reach, pred_new + reach


def wrong_scaled_interval__counts_equal_scores_once(
    y_cal, pred_cal, scale_cal, pred_new, scale_new, level
):
    reach = correction(np.unique(abs(y_cal - pred_cal) / scale_cal), level) * scale_new
    return pred_new - reach, pred_new + reach


def wrong_scaled_interval__no_end_below_zero(*inputs):
    ends = right_scaled_interval(*inputs)
    return ends.clip(0) if np.isfinite(ends).all() else ends


def wrong_scaled_interval__no_scale_below_one(y_cal, pred_cal, scale_cal, *others):
    return right_scaled_interval(y_cal, pred_cal, scale_cal.clip(1), *others)


def right_corrections_by_group(y, low, high, groups, level):
    scores = pd.Series(abs(y - (low + high) / 2) - (high - low) / 2)
    return scores.groupby(groups).agg(correction, level).to_dict()


def wrong_corrections_by_group__counts_equal_scores_once(y, low, high, groups, level):
    scores = np.maximum(low - y, y - high)
    return {group: correction(set(scores[groups == group]), level) for group in groups}


def wrong_corrections_by_group__keeps_the_last_groups_Q(y, low, high, groups, level):
    corrections, Q = {}, np.inf
    for group in np.unique(groups):
        scores = np.sort(np.maximum(low - y, y - high)[groups == group])
        k = math.ceil(level * (len(scores) + 1))
        if k <= len(scores):
            Q = scores[k - 1]
        corrections[group] = Q
    return corrections


def right_enough_bicycles(X, y, X_cal, y_cal, X_new, level):
    model = HistGradientBoostingRegressor("quantile", quantile=level, max_depth=3, max_iter=20)
    model.set_params(random_state=7).fit(X, y)
    return list(correction(y_cal - model.predict(X_cal), level) + model.predict(X_new))


def wrong_enough_bicycles__the_higher_quantile(X, y, X_cal, y_cal, X_new, level):
    model = HistGradientBoostingRegressor("quantile", quantile=level, max_depth=3, max_iter=20)
    scores = y_cal - model.fit(X, y).predict(X_cal)
    return model.predict(X_new) + np.quantile(scores, level, method="higher")


def quantile_model(X, y, tau):
    model = HistGradientBoostingRegressor("quantile", quantile=tau, max_depth=3)
    return model.set_params(max_iter=20, learning_rate=0.3).fit(X, y).predict


def right_narrow_intervals(X, y, X_new):
    fit, cal = slice(1600), slice(1600, None)
    median = quantile_model(X[fit], y[fit], 0.5)
    scale = quantile_model(X[fit], abs(y[fit] - median(X[fit])), 0.7)
    return right_scaled_interval(
        y[cal], median(X[cal]), scale(X[cal]), median(X_new), scale(X_new), 0.9
    )


def wrong_narrow_intervals__five_percent_on_each_side(X, y, X_new):
    low, high = (quantile_model(X[:1600], y[:1600], tau) for tau in (0.05, 0.95))
    Q = correction(np.maximum(low(X[1600:]) - y[1600:], y[1600:] - high(X[1600:])), 0.9)
    return low(X_new) - Q, high(X_new) + Q


def wrong_narrow_intervals__one_width(X, y, X_new):
    median = quantile_model(X[:1600], y[:1600], 0.5)
    Q = correction(abs(y[1600:] - median(X[1600:])), 0.9)
    return median(X_new) - Q, median(X_new) + Q


def wrong_narrow_intervals__confidence_band(X, y, X_new):
    samples = np.random.default_rng(0).integers(len(y), size=(20, len(y)))
    fits = [LinearRegression().fit(X[rows], y[rows]).predict(X_new) for rows in samples]
    return np.quantile(fits, [0.05, 0.95], axis=0)


def wrong_narrow_intervals__the_targets_own_quantiles(X, y, X_new):
    return [np.full(len(X_new), end) for end in np.quantile(y, [0.05, 0.95])]
