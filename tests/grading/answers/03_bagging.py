"""Other answers to exercise 03. The mistakes in its checks count as wrong answers too."""

from collections import Counter

import numpy as np
import pandas as pd
from scipy.stats import binom
from sklearn import ensemble, tree
from sklearn.base import clone
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import KFold
from sklearn.preprocessing import LabelEncoder
from sklearn.utils import resample

from course_lib import DecisionTreeClassifier


def right_majority_accuracy(q, B):
    return binom.sf(B // 2, B, q)


def right_majority_vote(votes):
    counts = [Counter(column) for column in zip(*votes.tolist(), strict=True)]
    return [min(count, key=lambda k, count=count: (-count[k], k)) for count in counts]


def wrong_majority_vote__median(votes):
    return np.median(votes, axis=0).astype(int)


def right_soft_vote(probabilities):
    return pd.DataFrame(sum(probabilities)).idxmax(axis=1)


def right_variance_of_mean(sigma2, rho, B):
    return np.where(np.eye(B), sigma2, rho * sigma2).mean()


def right_bagged_predict(make_model, X, y, X_new, B, rng):
    total = 0
    for counts in rng.multinomial(len(y), np.full(len(y), 1 / len(y)), size=B):
        model = make_model()
        model.fit(X, y, sample_weight=counts)
        total = total + model.predict(X_new)
    return list(total / B)


def wrong_bagged_predict__one_model_refitted(make_model, X, y, X_new, B, rng):
    model = make_model()
    models = [model.fit(X[rows], y[rows]) for rows in rng.integers(len(y), size=(B, len(y)))]
    return np.mean([each.predict(X_new) for each in models], axis=0)


def right_bias_variance(make_model, draw, grid, truth, n_sets):
    sets = [draw() for _ in range(n_sets)]
    errors = np.column_stack([make_model().fit(X, y).predict(grid) - truth for X, y in sets])
    squared_bias = np.mean(errors.mean(axis=1) ** 2)
    return [squared_bias, np.mean(errors**2) - squared_bias]


def right_crowd_errors(X_train, y_train, X_test, y_test, samples):
    X, y = X_train.to_numpy(), y_train.to_numpy()
    weights = [np.bincount(rows, minlength=len(y)) for rows in samples]
    trees = [DecisionTreeClassifier().fit(X, y, sample_weight=counts) for counts in weights]
    votes = np.array([tree.predict(X_test.to_numpy()) == "spam" for tree in trees])
    is_spam = (y_test == "spam").to_numpy()
    return np.mean(votes != is_spam), np.mean((2 * votes.sum(axis=0) > len(trees)) != is_spam)


def right_majority_vote__with_a_label_encoder(votes):
    encoder = LabelEncoder().fit(votes.ravel())
    return encoder.inverse_transform([np.bincount(encoder.transform(v)).argmax() for v in votes.T])


def right_bagged_predict__resampled_by_scikit_learn(make_model, X, y, X_new, B, rng):
    samples = [resample(X, y, random_state=seed) for seed in rng.integers(2**31, size=B)]
    return np.mean([make_model().fit(*sample).predict(X_new) for sample in samples], axis=0)


def right_bias_variance__cloned(make_model, draw, grid, truth, n_sets):
    model = make_model()
    return right_bias_variance(lambda: clone(model), draw, grid, truth, n_sets)


def right_bias_variance__with_a_metric(make_model, draw, grid, truth, n_sets):
    fits = np.array([make_model().fit(*draw()).predict(grid) for _ in range(n_sets)])
    return mean_squared_error(truth, fits.mean(axis=0)), fits.var(axis=0).mean()


def right_vote_accuracy(pi, B):
    return (binom.sf(B // 2, B, pi) + binom.sf((B - 1) // 2, B, pi)) / 2


def wrong_vote_accuracy__voters_are_never_worse_than_a_coin(pi, B):
    return right_vote_accuracy(max(pi, 1 - pi), B)


def right_vote_or_abstain(votes, needed):
    winners = np.array(right_majority_vote(votes))
    return np.where((votes == winners).sum(axis=0) < needed, -1, winners)


def wrong_vote_or_abstain__every_class_must_get_a_vote(votes, needed):
    counts = np.array([np.sum(votes == k, axis=0) for k in range(len(np.unique(votes)))])
    return np.where(counts.max(axis=0) >= needed, counts.argmax(axis=0), -1)


def wrong_vote_or_abstain__ties_in_a_sets_order(votes, needed):
    winners = np.array([max(set(column), key=column.count) for column in votes.T.tolist()])
    return np.where((votes == winners).sum(axis=0) < needed, -1, winners)


def right_disputed_rows(p_spam):
    return [i for i, p in enumerate(p_spam.T) if (np.median(p) - 0.5) * (p.mean() - 0.5) < 0]


def wrong_disputed_rows__in_a_sets_order(p_spam):
    hard, soft = np.median(p_spam, axis=0), p_spam.mean(axis=0)
    return list(set(np.flatnonzero(hard > 0.5)) ^ set(np.flatnonzero(soft > 0.5)))


def right_largest_correlation(sigma2, B, target):
    return np.interp(target, [sigma2 / B, sigma2], [0, 1])


def right_half_sample_predict(make_model, X, y, X_new, B, rng):
    samples = [rng.choice(len(y), len(y) // 2, replace=False) for _ in range(B)]
    return sum(make_model().fit(X[rows], y[rows]).predict(X_new) for rows in samples) / B


def wrong_half_sample_predict__stored_in_the_targets_type(make_model, X, y, X_new, B, rng):
    samples = [rng.permutation(len(y))[: len(y) // 2] for _ in range(B)]
    predictions = [make_model().fit(X[rows], y[rows]).predict(X_new) for rows in samples]
    return np.array(predictions, dtype=y.dtype).mean(axis=0)


def right_half_sample_predict__cloned(make_model, X, y, X_new, B, rng):
    model = make_model()
    return right_half_sample_predict(lambda: clone(model), X, y, X_new, B, rng)


def wrong_half_sample_predict__half_is_rounded(make_model, X, y, X_new, B, rng):
    samples = [rng.permutation(len(y))[: round(len(y) / 2)] for _ in range(B)]
    return sum(make_model().fit(X[rows], y[rows]).predict(X_new) for rows in samples) / B


def wrong_half_sample_predict__one_feature_only(make_model, X, y, X_new, B, rng):
    return right_half_sample_predict(make_model, X.reshape(-1, 1), y, X_new, B, rng)


def wrong_half_sample_predict__no_negative_predictions(make_model, X, y, X_new, B, rng):
    return np.abs(right_half_sample_predict(make_model, X, y, X_new, B, rng))


def right_bagging_by_fold(X, y, folds, seed):
    results = []
    for fold in folds.split(X):
        base = tree.DecisionTreeClassifier(min_samples_leaf=3)
        model = ensemble.BaggingClassifier(base, 5, random_state=seed)
        model.fit(X.iloc[fold[0]], y.iloc[fold[0]])
        results.append([model, *(np.mean(model.predict(X.iloc[r]) != y.iloc[r]) for r in fold)])
    return tuple(zip(*results, strict=True))


def wrong_bagging_by_fold__folds_of_its_own(X, y, folds, seed):
    return right_bagging_by_fold(X, y, KFold(3, shuffle=True, random_state=seed), seed)


RIGHT_MUTANTS = {
    "vote_accuracy": {
        "B + 1 → B + 1 + 1": "comb(B, k) is 0 for k above B.",
        "B + 1 → B ** 2 + 1": "comb(B, k) is 0 for k above B.",
        "B + 1 → B + 2": "comb(B, k) is 0 for k above B.",
        "B % 2 → B ** 2 % 2": "A number and its square are both odd or both even.",
        "B // 2 → (B + 1) // 2": "A tie needs an even B.",
    },
    "disputed_rows": {"… >= 0.5": "The question rules out ties."},
    "majority_accuracy": {
        "… → (B - 1) // 2": "B is odd.",
        "B + 1 → B + 1 + 1": "comb(B, k) is 0 for k above B.",
        "B + 1 → B ** 2 + 1": "comb(B, k) is 0 for k above B.",
        "B + 1 → B + 2": "comb(B, k) is 0 for k above B.",
    },
    "soft_vote": {"… → probabilities.sum": "The largest sum is the largest mean."},
    "bias_variance": {"… → truth - fits.mean(axis=0)": "It is squared."},
    "crowd_errors": {
        "… → y_test": "A Series is compared by position with an array.",
        "… → share_wrong >= 0.5": "The number of trees is odd.",
    },
}


def wrong_half_sample_predict__a_seed_of_its_own(make_model, X, y, X_new, B, rng):
    return right_half_sample_predict(make_model, X, y, X_new, B, np.random.default_rng(0))


def wrong_half_sample_predict__one_model_is_refitted(make_model, X, y, X_new, B, rng):
    model, halves = make_model(), [rng.permutation(len(y))[: len(y) // 2] for _ in range(B)]
    models = [model.fit(X[rows], y[rows]) for rows in halves]
    return np.mean([model.predict(X_new) for model in models], axis=0)
