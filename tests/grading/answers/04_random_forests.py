"""Other answers to exercise 04. The mistakes in its checks count as wrong answers too."""

from itertools import combinations

import numpy as np
from scipy.stats import hypergeom
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from tests.grading.sets import solution_of


def right_useful_chance(p, r, m):
    return hypergeom.sf(0, p, r, m)


def wrong_draw_varying__trusts_a_rounded_deviation(X, m, rng):
    return rng.permutation(np.flatnonzero(X.std(axis=0) > 0))[:m]


def right_draw_varying(X, m, rng):
    varying = [j for j, column in enumerate(X.T) if len(set(column)) > 1]
    return set(rng.choice(varying, min(m, len(varying)), replace=False))


def wrong_draw_varying__every_column_if_none_varies(X, m, rng):
    return right_draw_varying(X, m, rng) or rng.permutation(X.shape[1])[:m]


def right_draw_candidates(p, m, rng):
    return set(np.argsort(rng.random(p))[:m].tolist())


def wrong_draw_candidates__neighbours(p, m, rng):
    return (rng.integers(p) + np.arange(m)) % p


def right_best_split(X, y, candidates):
    return right_best_allowed_split(X, y, candidates, 1)


def right_best_allowed_split(X, y, candidates, min_leaf):
    options = []
    for j in candidates:
        order = np.argsort(X[:, j])
        x, sums = X[order, j], np.cumsum(y[order])
        for i in np.flatnonzero(np.diff(x)):
            score = sums[i] ** 2 / (i + 1) + (sums[-1] - sums[i]) ** 2 / (len(y) - i - 1)
            if min_leaf <= i + 1 <= len(y) - min_leaf:
                options.append((score, j, x[i : i + 2].mean()))
    return list(max(options)[1:]) if options else None


def wrong_best_allowed_split__the_threshold_is_rounded(X, y, candidates, min_leaf):
    split = right_best_allowed_split(X, y, candidates, min_leaf)
    return split and (split[0], round(split[1], 3))


def wrong_best_allowed_split__the_error_must_fall(X, y, candidates, min_leaf):
    split = right_best_allowed_split(X, y, candidates, min_leaf)
    return split if split and y[X[:, split[0]] <= split[1]].mean() != y.mean() else None


def wrong_best_allowed_split__the_search_starts_at_a_billion(X, y, candidates, min_leaf):
    if split := right_best_allowed_split(X, y, candidates, min_leaf):
        left = X[:, split[0]] <= split[1]
        return split if sum(len(side) * side.var() for side in (y[left], y[~left])) < 1e9 else None


def wrong_best_allowed_split__a_rounded_threshold(X, y, candidates, min_leaf):
    split = right_best_allowed_split(X, y, candidates, min_leaf)
    return split and (split[0], round(split[1], 1))


def right_grow_tree(X, y, m, depth, find_split, rng):
    def grow(rows, level):
        split = find_split(X[rows], y[rows], list(rng.permutation(X.shape[1])[:m]))
        if level == depth or not split:
            return float(np.mean(y[rows]))
        right = X[rows, split[0]] > split[1]
        return [*split, grow(rows[~right], level + 1), grow(rows[right], level + 1)]

    return grow(np.arange(len(y)), 0)


def right_grow_tree__with_lists(X, y, m, depth, find_split, rng):
    def find_in_lists(X, y, candidates):
        return find_split(X=X.tolist(), y=y.tolist(), candidates=candidates)

    return right_grow_tree(X, y, m, depth, find_in_lists, rng)


def wrong_grow_tree__a_seed_of_its_own(X, y, m, depth, find_split, rng):
    return right_grow_tree(X, y, m, depth, find_split, np.random.default_rng(0))


def wrong_grow_tree__one_level_too_many(X, y, m, depth, find_split, rng):
    return solution_of("04_random_forests").grow_tree(X, y, m, depth + 1, find_split, rng)


def wrong_grow_tree__one_draw_for_each_level(X, y, m, depth, find_split, rng):
    def find_by_level(X, y, candidates):
        return find_split(X, y, np.random.default_rng(len(y)).permutation(X.shape[1])[:m])

    return solution_of("04_random_forests").grow_tree(X, y, m, depth, find_by_level, rng)


def right_forest_predict(make_tree, X, y, X_new, B, m, rng):
    counts = rng.multinomial(len(y), np.full(len(y), 1 / len(y)), size=B)
    trees = [make_tree(max_features=m, random_state=rng) for _ in range(B)]
    for tree, weights in zip(trees, counts, strict=True):
        tree.fit(X, y, sample_weight=weights)
    return sum(tree.predict(X_new) for tree in trees) / B


def wrong_forest_predict__the_trees_are_seeded_by_number(make_tree, X, y, X_new, B, m, rng):
    samples = enumerate(rng.integers(len(y), size=(B, len(y))))
    return sum(make_tree(m, b).fit(X[rows], y[rows]).predict(X_new) for b, rows in samples) / B


def wrong_forest_predict__no_prediction_below_zero(*arguments):
    return np.maximum(right_forest_predict(*arguments), 0)


def wrong_forest_predict__an_array_made_like_y(make_tree, X, y, X_new, B, m, rng):
    predictions = np.empty((B, len(X_new)), dtype=y.dtype)
    for b in range(B):
        predictions[b] = right_forest_predict(make_tree, X, y, X_new, 1, m, rng)
    return predictions.mean(axis=0)


def right_tree_correlation(predictions, y):
    return np.mean([np.corrcoef(y - a, y - b)[0, 1] for a, b in combinations(predictions, 2)])


def wrong_tree_correlation__zeros_are_dropped(predictions, y):
    triangle = np.triu(np.corrcoef(predictions - y), 1)
    return triangle[triangle != 0].mean()


def wrong_tree_correlation__ones_are_dropped(predictions, y):
    table = np.corrcoef(predictions - y)
    return table[~np.isclose(table, 1)].mean()


def right_tune_m(make_forest, X, y, values, folds):
    grid, scoring = {"max_features": values}, "neg_mean_absolute_error"
    search = GridSearchCV(make_forest(1), grid, scoring=scoring, cv=PredefinedSplit(folds))
    search.fit(X, y)
    return search.best_params_["max_features"], -search.cv_results_["mean_test_score"]


def wrong_tune_m__zeros_like_makes_integers(make_forest, X, y, values, folds):
    errors = []
    for m in values:
        predictions = np.zeros_like(y)
        for out in (folds == k for k in set(folds)):
            predictions[out] = make_forest(m).fit(X[~out], y[~out]).predict(X[out])
        errors.append(np.mean(abs(predictions - y)))
    return values[np.argmin(errors)], errors


def one_hot_search(model, shares, leaf_sizes, cv, unknown="ignore", remainder="passthrough"):
    text = OneHotEncoder(handle_unknown=unknown), make_column_selector(dtype_exclude="number")
    steps = make_pipeline(make_column_transformer(text, remainder=remainder), model)
    name = steps.steps[-1][0]
    grid = {f"{name}__min_samples_leaf": leaf_sizes, f"{name}__max_features": shares}
    return GridSearchCV(steps, grid, scoring="accuracy", cv=cv)


def right_tune_extra_trees(X, y, B, shares, leaf_sizes, cv):
    return one_hot_search(ExtraTreesClassifier(B), shares, leaf_sizes, list(cv.split(X))).fit(X, y)


def wrong_tune_extra_trees__a_random_forest(X, y, B, *settings):
    return one_hot_search(RandomForestClassifier(B), *settings).fit(X, y)


def wrong_tune_extra_trees__drops_the_numbers(X, y, B, *settings):
    return one_hot_search(ExtraTreesClassifier(B), *settings, remainder="drop").fit(X, y)


def wrong_tune_extra_trees__drops_a_text_column(X, y, B, *settings):
    search = one_hot_search(ExtraTreesClassifier(B), *settings)
    encode, (first, *others) = search.estimator[0], X.select_dtypes(exclude="number")
    encode.transformers = [(*encode.transformers[0][:2], others), ("rest", "drop", [first])]
    return search.fit(X, y)


def wrong_tune_extra_trees__refuses_new_labels(X, y, B, *settings):
    return one_hot_search(ExtraTreesClassifier(B), *settings, unknown="error").fit(X, y)


def wrong_tune_extra_trees__fits_half_the_rows(X, y, B, *settings):
    return one_hot_search(ExtraTreesClassifier(B), *settings).fit(X[::2], y[::2])


def right_tune_extra_trees__with_a_scorer(X, y, B, *settings):
    search = one_hot_search(ExtraTreesClassifier(B), *settings)
    return search.set_params(scoring=get_scorer("accuracy")).fit(X, y)


def wrong_tune_extra_trees__with_another_scorer(X, y, B, *settings):
    search = one_hot_search(ExtraTreesClassifier(B), *settings)
    return search.set_params(scoring=get_scorer("balanced_accuracy")).fit(X, y)


RIGHT_MUTANTS = {
    "best_allowed_split": {
        "… → X[:, feature] < threshold": "No value lies on a threshold.",
        "… → X[:, feature] >= threshold": "The error treats both sides alike.",
        "… → error <= lowest": "The question rules out ties.",
    },
    "best_split": {
        "… → X[:, feature] < threshold": "No value lies on a threshold.",
        "… → X[:, feature] >= threshold": "The error treats both sides alike.",
        "… → error <= lowest": "The question rules out ties.",
    },
    "tree_correlation": {"… → y - predictions": "Negating both errors keeps their correlation."},
    "forest_predict": {
        "rng.integers(2 ** 31) → rng": "A generator may stand for a seed.",
        "2 ** 31 → 31 ** 2": "Any wide range of seeds will do.",
        "2 ** 31 → 3 ** 31": "Any wide range of seeds will do.",
        "2 ** 31 → 2 ** 32": "Any wide range of seeds will do.",
        "2 ** 31 → 2 ** 30": "Any wide range of seeds will do.",
        "2 ** 31 → 2 ** 62": "Any wide range of seeds will do.",
    },
    "tune_extra_trees": {
        "-1 → -2": "Any unused code will do for a new label.",
        **{
            f"… → ({name!r}, {step})": "Any unused name without two underscores will do."
            for step, names in {
                "codes, text_columns": ["encode", "model"],
                "encode": ["text"],
            }.items()
            for name in [*names, "number", "passthrough", "use_encoded_value"]
        },
        "… → ExtraTreesClassifier(B)": "The question asks for no seed.",
        "random_state=0 → random_state=1": "Any seed will do.",
    },
    "tune_m": {
        "… → np.abs(forest.predict(X[held_out]) - y[held_out])": "The folds are of equal size.",
        "… → y[held_out] - forest.predict(X[held_out])": "Its absolute value is taken.",
        "np.unique(folds) → folds": "It only fits each of the equal folds again.",
    },
}


def wrong_forest_predict__a_seed_of_its_own(make_tree, X, y, X_new, B, m, rng):
    return right_forest_predict(make_tree, X, y, X_new, B, m, np.random.default_rng(0))
