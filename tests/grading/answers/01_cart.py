"""Other answers to exercise 01. The mistakes in its checks count as wrong answers too."""

from collections import Counter

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier

import course_lib


def right_gini(labels):
    return float(np.mean(labels[:, None] != labels[None, :]))


def wrong_gini__two_classes_only(labels):
    share = max(Counter(labels).values()) / len(labels)
    return 2 * share * (1 - share)


def right_weighted_gini(labels, weights):
    differ = labels[:, None] != labels[None, :]
    return weights @ differ @ weights / weights.sum() ** 2


def right_multiway_decrease(y, child, impurity):
    return impurity(y) - np.mean([impurity(y[child == name]) for name in child])


def wrong_multiway_decrease__two_children(y, child, impurity):
    return right_split_gain(y, child == child[0], impurity)


def wrong_multiway_decrease__stored_in_the_targets_type(y, child, impurity):
    return impurity(y) - np.array([impurity(y[child == name]) for name in child], y.dtype).mean()


def right_split_gain(y, goes_left, impurity):
    share = goes_left.mean()
    if share in (0, 1):
        return 0
    return impurity(y) - share * impurity(y[goes_left]) - (1 - share) * impurity(y[~goes_left])


def wrong_split_gain__always_variance(y, goes_left, impurity):
    return right_split_gain(y, goes_left, np.var)


def right_best_split(X, y, min_leaf):
    """Running sums, and the last of any tied splits."""
    candidates = []
    for feature in range(X.shape[1]):
        order = np.argsort(X[:, feature])
        x, sums = X[order, feature], np.cumsum(y[order])
        for n in range(min_leaf, len(y) - min_leaf + 1):
            if x[n - 1] < x[n]:
                score = sums[n - 1] ** 2 / n + (sums[-1] - sums[n - 1]) ** 2 / (len(y) - n)
                candidates.append((score, feature, (x[n - 1] + x[n]) / 2))
    return list(max(candidates)[1:]) if candidates else None


def wrong_best_split__gives_up_on_a_small_child(X, y, min_leaf):
    split = right_best_split(X, y, 1)
    if split is None or not min_leaf <= np.sum(X[:, split[0]] <= split[1]) <= len(y) - min_leaf:
        return None
    return split


def wrong_best_split__min_leaf_off_by_one(X, y, min_leaf):
    return right_best_split(X, y, min_leaf + 1)


def wrong_best_split__needs_a_row_to_spare(X, y, min_leaf):
    return right_best_split(X, y, min_leaf) if len(y) > 2 * min_leaf else None


def wrong_best_split__whole_numbers_only(X, y, min_leaf):
    return right_best_split(X.astype(int), y, min_leaf)


def wrong_best_split__the_threshold_is_rounded(X, y, min_leaf):
    split = right_best_split(X, y, min_leaf)
    return split and (split[0], round(split[1], 3))


def wrong_best_split__needs_a_gap_between_values(X, y, min_leaf):
    has_gaps = [np.any(np.diff(np.sort(column)) > 0.01) for column in X.T]
    return right_best_split(X * has_gaps, y, min_leaf)


def wrong_best_split__no_negative_values(X, y, min_leaf):
    return right_best_split(np.abs(X), y, min_leaf)


def wrong_best_split__a_threshold_of_0_is_no_split(X, y, min_leaf):
    split = right_best_split(X, y, min_leaf)
    return split if split and split[1] else None


def wrong_best_split__refuses_equal_targets(X, y, min_leaf):
    return right_best_split(X, y, min_leaf) if np.ptp(y) else None


def wrong_best_split__skips_the_first_threshold(X, y, min_leaf):
    X = X.copy()
    for column in X.T:
        if len(values := np.unique(column)) > 2:
            column[column == values[0]] = values[1]
    return right_best_split(X, y, min_leaf)


def right_predict_row(tree, row):
    if "left" not in tree:
        return tree["value"]
    x = row[tree["feature"]]
    goes_right = x > tree["threshold"] or (x != x and not tree.get("missing_left"))
    return right_predict_row(tree["right" if goes_right else "left"], row)


def wrong_predict_row__whole_numbers_only(tree, row):
    return int(right_predict_row(tree, row))


def wrong_predict_row__inherits_missing_left(tree, row):
    entry = False
    while "left" in tree:
        x, entry = row[tree["feature"]], tree.get("missing_left", entry)
        tree = tree["left" if x <= tree["threshold"] or (x != x and entry) else "right"]
    return tree["value"]


def wrong_predict_row__any_missing_value_counts(tree, row):
    return right_predict_row(tree, np.full(len(row), np.nan) if np.isnan(row).any() else row)


def wrong_predict_row__any_missing_value_goes_left(tree, row):
    while "left" in tree:
        is_missing = np.isnan(row).any() and tree.get("missing_left")
        tree = tree["left" if row[tree["feature"]] <= tree["threshold"] or is_missing else "right"]
    return tree["value"]


def right_grow_tree(X, y, max_depth, min_leaf):
    """A list of waiting nodes in place of recursion."""
    root = {}
    waiting = [(root, np.arange(len(y)), 0)]
    for node, rows, depth in waiting:
        split = right_best_split(X[rows], y[rows], min_leaf)
        if depth == max_depth or len(set(y[rows])) == 1 or split is None:
            node["value"] = np.float32(y[rows].mean())
            continue
        node.update(feature=split[0], threshold=split[1], left={}, right={})
        left = X[rows, split[0]] <= split[1]
        waiting += [(node["left"], rows[left], depth + 1), (node["right"], rows[~left], depth + 1)]
    return root


def wrong_grow_tree__splits_pure_nodes(X, y, max_depth, min_leaf):
    return right_grow_tree(X, y + 1e-9 * np.arange(len(y)), max_depth, min_leaf)


def wrong_grow_tree__pure_means_a_variance_of_0(X, y, max_depth, min_leaf):
    split = right_best_split(X, y, min_leaf)
    if max_depth == 0 or np.var(y) == 0 or split is None:
        return {"value": y.mean()}
    left = X[:, split[0]] <= split[1]
    return {"feature": split[0], "threshold": split[1]} | {
        side: wrong_grow_tree__pure_means_a_variance_of_0(X[rows], y[rows], max_depth - 1, min_leaf)
        for side, rows in (("left", left), ("right", ~left))
    }


def wrong_grow_tree__stops_at_a_decrease_of_0(X, y, max_depth, min_leaf):
    stump = right_grow_tree(X, y, 1, min_leaf)
    gains = "left" in stump and stump["left"] != stump["right"]
    return right_grow_tree(X, y, max_depth if gains else 0, min_leaf)


def right_choose_cp(table):
    best = min(table.itertuples(), key=lambda line: line.cv_error)
    for line in table.sort_values("n_splits").itertuples():
        if line.cv_error <= best.cv_error + best.cv_std:
            return line.cp


def wrong_choose_cp__training_error(table):
    return table.loc[table["train_error"].idxmin(), "cp"]


def right_choose_size(leaves, fold_errors):
    best = min(fold_errors, key=np.mean)
    limit = best.mean() + np.sqrt(best.var() / (len(best) - 1))
    return min(n for n, row in zip(leaves, fold_errors, strict=True) if row.mean() <= limit)


def wrong_choose_size__only_the_best_may_be_on_the_limit(leaves, fold_errors):
    errors = fold_errors.mean(axis=1)
    best = errors.argmin()
    limit = errors[best] + fold_errors[best].std(ddof=1) / np.sqrt(fold_errors.shape[1])
    return min([leaves[best], *leaves[errors < limit]])


def right_cp_for_size(X, y, max_leaves):
    """Bisection on the price, with no table."""
    low, high = 0.0, 1.0
    for _ in range(16):
        middle = (low + high) / 2
        leaves = course_lib.DecisionTreeClassifier(cp=middle).fit(X, y).get_n_leaves()
        low, high = (low, middle) if leaves <= max_leaves else (middle, high)
    return np.float32(high)


def right_cp_for_size__just_under_the_line_above(X, y, max_leaves):
    table = course_lib.DecisionTreeClassifier().cp_table(X, y, cv=None)
    return table["cp"].shift(fill_value=2)[table["n_splits"] < max_leaves].tail(1) - 1e-9


def wrong_cp_for_size__needs_a_tree_of_that_size(X, y, max_leaves):
    table = course_lib.DecisionTreeClassifier().cp_table(X, y, cv=None)
    return table["cp"][table["n_splits"] == max_leaves - 1].sum()


def wrong_cp_for_size__rparts_default(X, y, max_leaves):
    return 0.01


def wrong_cp_for_size__needs_a_tree_that_is_too_large(X, y, max_leaves):
    table = course_lib.DecisionTreeClassifier().cp_table(X, y, cv=None)
    first_too_large = np.argmax(table["n_splits"] >= max_leaves)
    return table["cp"][max(first_too_large - 1, 0)]


def income_search(levels, alphas, *, unordered=None, remainder="passthrough", tree=None):
    unordered = unordered or OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    encode = make_column_transformer(
        (unordered, ["occupation", "marital-status"]),
        (OrdinalEncoder(categories=[levels]), ["education"]),
        remainder=remainder,
    )
    pipeline = make_pipeline(encode, tree or DecisionTreeClassifier(random_state=1))
    folds = KFold(5, shuffle=True, random_state=1)
    return GridSearchCV(pipeline, {"decisiontreeclassifier__ccp_alpha": alphas}, cv=folds)


def right_income_tree(X, y, levels, alphas):
    """Other folds, in parallel, dense columns in another order, and the search as the result."""
    return income_search(levels, alphas).set_params(n_jobs=2).fit(X, y)


def income_at(alpha, levels, **options):
    """The pipeline without the search, so that the wrong answers are quick."""
    pipeline = income_search(levels, [], **options).estimator
    return pipeline.set_params(decisiontreeclassifier__ccp_alpha=alpha)


def wrong_income_tree__alphabetical_education(X, y, levels, alphas):
    return income_at(alphas[1], sorted(levels)).fit(X, y)


def wrong_income_tree__drops_the_numbers(X, y, levels, alphas):
    return income_at(alphas[1], levels, remainder="drop").fit(X, y)


def wrong_income_tree__ordinal_everywhere(X, y, levels, alphas):
    codes = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    return income_at(alphas[1], levels, unordered=codes).fit(X, y)


def wrong_income_tree__refuses_new_labels(X, y, levels, alphas):
    return income_at(alphas[1], levels, unordered=OneHotEncoder()).fit(X, y)


def wrong_income_tree__hard_coded_price(X, y, levels, alphas):
    return income_at(0.003, levels).fit(X, y)


def wrong_income_tree__lowest_price(X, y, levels, alphas):
    return income_at(min(alphas), levels).fit(X, y)


def wrong_income_tree__chosen_by_auc(X, y, levels, alphas):
    return income_search(levels, alphas).set_params(scoring="roc_auc").fit(X, y)


def wrong_income_tree__three_folds(X, y, levels, alphas):
    return income_search(levels, alphas).set_params(cv=3).fit(X, y)


def wrong_income_tree__one_fold_of_five(X, y, levels, alphas):
    search = income_search(levels, alphas)
    return search.set_params(cv=[next(search.cv.split(X))]).fit(X, y)


def wrong_income_tree__the_courses_tree(X, y, levels, alphas):
    return income_at(alphas[1], levels, tree=course_lib.DecisionTreeClassifier()).fit(X, y)


RIGHT_MUTANTS = {
    "weighted_gini": {
        "np.array(…) → [weights[labels == k].sum() for k in np.unique(labels)]": (
            "Dividing a list by a NumPy number makes an array of it."
        )
    },
    "split_gain": {
        "… → (y[~goes_left], y[goes_left])": "The order of a sum makes no difference.",
        "len(child) → len(child) - 1": "A child with one row has no impurity.",
        "… → len(child) > 1": "A child with one row has no impurity.",
    },
    "best_split": {
        "… → X[:, feature] < threshold": "No value lies on a threshold.",
        "… → X[:, feature] >= threshold": "The decrease and the size rule treat both sides alike.",
        "… → decrease >= largest": "Any tied split will do.",
    },
    "grow_tree": {"… → X[:, feature] < threshold": "No value lies on a threshold."},
    "income_tree": {
        "… → ['occupation', 'marital-status']": "The columns' order does not matter.",
        "… → make_column_transformer(unordered, ordered, remainder='passthrough')": (
            "The columns' order does not matter."
        ),
    },
    "cp_for_size": {
        "… → DecisionTreeClassifier().cp_table(X, y)": "Cross-validation only adds columns."
    },
}
