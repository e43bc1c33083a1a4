"""Other answers to exercise 09. The mistakes in its checks count as wrong answers too."""

import math

import numpy as np
from sklearn import ensemble

import course_lib


def right_dependence_curve(predict, X, feature, grid):
    return [np.mean(predict(np.where(np.arange(X.shape[1]) == feature, z, X))) for z in grid]


def wrong_dependence_curve__changes_X(predict, X, feature, grid):
    X, means = np.asarray(X, float), []
    for value in grid:
        X[:, feature] = value
        means.append(predict(X).mean())
    return means


def right_dependence_surface(predict, X, features, grids):
    first, second = (np.arange(X.shape[1]) == j for j in features)
    return [
        [np.mean(predict(np.where(first, a, np.where(second, b, X)))) for b in grids[1]]
        for a in grids[0]
    ]


def wrong_dependence_surface__of_the_grids_type(predict, X, features, grids):
    surface = np.zeros_like(np.outer(*grids))
    surface[:] = right_dependence_surface(predict, X, features, grids)
    return surface


def right_centred_ice(predict, X, feature, grid):
    curves = []
    for row in X:
        copies = np.tile(row, (len(grid), 1))
        copies[:, feature] = grid
        curves.append(list(predict(copies) - predict(copies)[0]))
    return curves


def wrong_centred_ice__sorts_the_grid(predict, X, feature, grid):
    return right_centred_ice(predict, X, feature, np.unique(grid))


def right_group_weight(size, p):
    return 1 / (p * math.comb(p - 1, size))


def right_tree_worth(tree, x, known):
    total, waiting = 0.0, [(tree, 1.0)]
    while waiting:
        node, reach = waiting.pop()
        if not isinstance(node, dict):
            total += reach * node
            continue
        left = node["rows"][0] / sum(node["rows"])
        if node["feature"] in known:
            left = float(x[node["feature"]] <= node["threshold"])
        waiting += [(node["left"], reach * left), (node["right"], reach * (1 - left))]
    return total


def right_leaf_shares(tree, x, known):
    shares, waiting = [], [(tree, 1.0)]
    while waiting:
        node, reach = waiting.pop()
        if not isinstance(node, dict):
            shares.append(reach)
            continue
        right = node["rows"][1] / sum(node["rows"])
        if node["feature"] in known:
            right = float(x[node["feature"]] > node["threshold"])
        waiting += [(node["right"], reach * right), (node["left"], reach * (1 - right))]
    return np.array(shares)


def right_shapley_by_groups(worth, p):
    phi = [0.0] * p
    for bits in range(2**p):
        group = [j for j in range(p) if bits >> j & 1]
        value = worth(group)
        for j in range(p):
            inside = j in group
            phi[j] += (value if inside else -value) / (p * math.comb(p - 1, len(group) - inside))
    return phi


def wrong_shapley_by_groups__three_decimals(worth, p):
    return np.round(right_shapley_by_groups(worth, p), 3)


def right_main_reasons(model, X):
    order = np.argsort(-np.abs(course_lib.shapley_values(model, X).values), axis=1)
    return np.asarray(X.columns)[order[:, :3]]


def right_fit_and_predict(X_train, y_train, X_new):
    model = course_lib.GradientBoostingRegressor(n_estimators=300, subsample=0.6, random_state=1)
    return list(model.fit(X_train, y_train).predict(X_new))


def wrong_fit_and_predict__forest(X_train, y_train, X_new):
    return course_lib.RandomForestRegressor(random_state=0).fit(X_train, y_train).predict(X_new)


def wrong_fit_and_predict__too_few_small_steps(X_train, y_train, X_new):
    model = course_lib.NewtonBoostingRegressor(learning_rate=0.01, max_depth=3)
    return model.fit(X_train, y_train).predict(X_new)


def right_explain_prices(X, y, areas):
    """From the definitions, with neither sklearn.inspection nor shap."""
    settings = {"n_estimators": 20, "min_samples_leaf": 10, "random_state": 0}
    model = ensemble.GradientBoostingRegressor(**settings).fit(X, y)
    curve = [model.predict(X.assign(**{"Gr Liv Area": area})).mean() for area in areas]
    p, phi = X.shape[1], np.zeros(X.shape[1])
    for bits in range(2**p):
        known = np.array([bits >> j & 1 for j in range(p)], bool)
        value = model.predict(X.assign(**X.iloc[0][known])).mean()
        for j, inside in enumerate(known.tolist()):
            phi[j] += (value if inside else -value) / (p * math.comb(p - 1, known.sum() - inside))
    return curve, phi


def wrong_explain_prices__sorts_the_areas(X, y, areas):
    return right_explain_prices(X, y, sorted(areas))


RIGHT_MUTANTS = {
    "explain_prices": {
        "… → …(n_estimators=20, min_samples_leaf=10)": "The seed only breaks ties between splits.",
        "… → random_state=1": "The seed only breaks ties between splits.",
    },
    "centred_ice": {"X.copy() → X": "This question does not ask for X to be left alone."},
    "shapley_by_groups": {
        "range(p) → range(p + 1) #3": "There is no group of p others.",
        "… → [j, *group]": "A group has no order.",
    },
    "main_reasons": {"… → row.nlargest(3).index": "An Index may stand for a list."},
    "fit_and_predict": {
        "n_estimators=600 → …": "Another model that meets the target.",
        "learning_rate=0.05 → …": "Another model that meets the target.",
        "subsample=0.5 → …": "Another model that meets the target.",
        "… → max_depth=2": "Another model that meets the target.",
        "… → max_depth=4": "Another model that meets the target.",
        "… → random_state=1": "Another model that meets the target.",
        "… → …=600, learning_rate=0.05, max_depth=3, …)": "Another model that meets the target.",
        "… → max_depth=6": "Another model that meets the target.",
        "… → …=600, learning_rate=0.05, subsample=0.5, …)": "Another model that meets the target.",
    },
}
