"""Half-right answers in a student's style, against the mark that each deserves on reading it.

The answers are model-written and the marks model-labelled, each before the grader was run on it.
"""

import math
from itertools import combinations

import numpy as np
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import BaggingClassifier, HistGradientBoostingRegressor
from sklearn.model_selection import cross_validate
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from course_lib.classroom.checking.verdict import judge_function
from tests.grading.sets import NAMES, questions_of, solution_of

ANSWERS = []


def deserves(mark, number, why):
    def register(answer):
        (name,) = (name for name in NAMES if name.startswith(number))
        ANSWERS.append(pytest.param(name, answer, mark, id=f"{number}_{answer.__name__}: {why}"))
        return answer

    return register


@deserves(1, "01", "only two children")
def multiway_decrease(y, child, impurity):
    a = y[child == child[0]]
    b = y[child != child[0]]
    return impurity(y) - (len(a) * impurity(a) + len(b) * impurity(b)) / len(y)


@deserves(2.5, "01", "a gain of 0 is refused, and min_leaf is off by one")
def best_split(X, y, min_leaf):
    best_gain, best = 0, None
    for j in range(X.shape[1]):
        vals = sorted(set(X[:, j]))
        for i in range(len(vals) - 1):
            t = (vals[i] + vals[i + 1]) / 2
            yl, yr = y[X[:, j] <= t], y[X[:, j] > t]
            if len(yl) > min_leaf and len(yr) > min_leaf:
                gain = np.var(y) - (len(yl) * np.var(yl) + len(yr) * np.var(yr)) / len(y)
                if gain > best_gain:
                    best_gain, best = gain, (j, t)
    return best


@deserves(1.5, "01", "a KeyError where missing_left is absent")
def predict_row(tree, row):
    if "value" in tree:
        return tree["value"]
    x = row[tree["feature"]]
    if np.isnan(x):
        side = "left" if tree["missing_left"] else "right"
    else:
        side = "left" if x <= tree["threshold"] else "right"
    return predict_row(tree[side], row)


@deserves(2, "01", "the pipeline is right, but alpha is not searched for")
def income_tree(X, y, levels, alphas):
    prep = ColumnTransformer(
        [
            ("num", "passthrough", ["age", "capital-gain", "hours-per-week"]),
            ("edu", OrdinalEncoder(categories=[levels]), ["education"]),
            ("cat", OneHotEncoder(handle_unknown="ignore"), ["marital-status", "occupation"]),
        ]
    )
    tree = DecisionTreeClassifier(ccp_alpha=alphas[0])
    return Pipeline([("prep", prep), ("tree", tree)]).fit(X, y)


@deserves(1.5, "02", "np.random in place of rng")
def stratified_resample(y, rng):
    out = []
    for c in set(y):
        idx = np.where(y == c)[0]
        out += list(np.random.choice(idx, len(idx)))  # noqa: NPY002
    return np.array(out)


@deserves(1.5, "02", "np.isin loses repeats, and there is no ddof")
def cluster_standard_error(values, groups, statistic, n_resamples, rng):
    names = np.unique(groups)
    stats = []
    for _ in range(n_resamples):
        chosen = rng.choice(names, len(names), replace=True)
        stats.append(statistic(values[np.isin(groups, chosen)]))
    return np.std(stats)


@deserves(2.5, "02", "a percentage")
def coverage(population, n, interval, n_trials, rng):
    count = 0
    for _ in range(n_trials):
        lo, hi = interval(rng.choice(population, n))
        if lo <= np.mean(population) <= hi:
            count += 1
    return 100 * count / n_trials


@deserves(2, "02", "missing values are left in")
def gap_interval(X, y, column, first, second, rng):
    a, b = X[column][y == first].values, X[column][y == second].values
    diffs = [rng.choice(a, len(a)).mean() - rng.choice(b, len(b)).mean() for _ in range(2000)]
    return np.percentile(diffs, 2.5), np.percentile(diffs, 97.5)


@deserves(0.5, "03", "the tie is added for an odd B too")
def vote_accuracy(pi, B):
    total = sum(math.comb(B, k) * pi**k * (1 - pi) ** (B - k) for k in range(B // 2 + 1, B + 1))
    return total + 0.5 * math.comb(B, B // 2) * pi ** (B // 2) * (1 - pi) ** (B - B // 2)


@deserves(2, "03", "summed over the grid, not averaged")
def bias_variance(make_model, draw, grid, truth, n_sets):
    preds = []
    for _ in range(n_sets):
        X, y = draw()
        preds.append(make_model().fit(X, y).predict(grid))
    preds = np.array(preds)
    return np.sum((preds.mean(0) - truth) ** 2), np.sum(preds.var(0))


@deserves(1.5, "03", "no smallest leaf size")
def bagging_by_fold(X, y, folds, seed):
    model = BaggingClassifier(n_estimators=5, random_state=seed)
    cv = cross_validate(model, X, y, cv=folds, return_estimator=True, return_train_score=True)
    return cv["estimator"], 1 - cv["train_score"], 1 - cv["test_score"]


@deserves(2, "04", "no bootstrap sample")
def forest_predict(make_tree, X, y, X_new, B, m, rng):
    total = np.zeros(len(X_new))
    for _ in range(B):
        total += (
            make_tree(max_features=m, random_state=rng.integers(2**31)).fit(X, y).predict(X_new)
        )
    return total / B


@deserves(1.5, "05", "an error on a row without OOB trees")
def oob_error(votes, counts, y):
    wrong = 0
    for i in range(len(y)):
        wrong += np.argmax(np.bincount(votes[:, i][counts[:, i] == 0])) != y[i]
    return wrong / len(y)


@deserves(2, "05", "the mean absolute error")
def shuffle_importance(predict, X, y, columns, n_repeats, rng):
    base = np.abs(predict(X) - y).mean()
    rises = []
    for _ in range(n_repeats):
        Xp = X.copy()
        Xp[:, columns] = X[:, columns][rng.permutation(len(X))]
        rises.append(np.abs(predict(Xp) - y).mean() - base)
    return np.mean(rises)


@deserves(2.5, "06", "the textbook's AdaBoost, with its half")
def costly_adaboost(X, y, X_new, cost, n_rounds):
    w = np.ones(len(y))
    w[y == 1] = cost
    w /= w.sum()
    F = np.zeros(len(X_new))
    for _ in range(n_rounds):
        stump = DecisionTreeClassifier(max_depth=1).fit(X, y, sample_weight=w)
        h = stump.predict(X)
        eps = np.sum(w * (h != y))
        alpha = 0.5 * np.log((1 - eps) / eps)
        w = w * np.exp(-alpha * y * h)
        w /= w.sum()
        F += alpha * stump.predict(X_new)
    return F


@deserves(2, "06", "only the last round's predictions")
def staged_boost(X, y, X_new, n_rounds, eta):
    pred, pred_new = y.mean(), y.mean()
    for _ in range(n_rounds):
        tree = DecisionTreeRegressor(max_depth=2).fit(X, y - pred)
        pred = pred + eta * tree.predict(X)
        pred_new = pred_new + eta * tree.predict(X_new)
    return pred_new


@deserves(1.5, "06", "three losses of four, and one left blank")
def pseudo_residuals(loss, y, F):
    if loss == "exponential":
        return y / np.exp(y * F)
    elif loss == "poisson":
        return -(np.exp(F) - y)
    elif loss == "costly_log":
        return (1 + 2 * y) * (y - 1 / (1 + np.exp(-F)))
    raise NotImplementedError


@deserves(1.5, "06", "the root of the mean squared error")
def best_round(stages, y_valid):
    errors = [np.sqrt(np.mean((s - y_valid) ** 2)) for s in stages]
    return errors, int(np.argmin(errors)) + 1


@deserves(2, "06", "squared loss")
def fit_price_model(X, y, seed):
    X = X.copy()
    for c in X.select_dtypes(exclude="number").columns:
        X[c] = X[c].astype("category")
    stop = {"early_stopping": True, "n_iter_no_change": 15, "validation_fraction": 0.2}
    model = HistGradientBoostingRegressor(max_depth=3, learning_rate=0.2, max_iter=300, **stop)
    return model.set_params(random_state=seed).fit(X, y)


@deserves(1.5, "07", "a tie goes left")
def gain_with_missing(x, g, h, threshold, reg_lambda):
    def score(m):
        return g[m].sum() ** 2 / (h[m].sum() + reg_lambda)

    nan, lo, hi = np.isnan(x), x <= threshold, x > threshold
    parent = score(nan | lo | hi)
    left, right = score(lo | nan) + score(hi) - parent, score(lo) + score(hi | nan) - parent
    return (left, "left") if left >= right else (right, "right")


@deserves(1.5, "07", "it waits one round too long")
def stop_on_folds(accuracy, patience):
    best, best_round, bad = -1, 0, 0
    for t in range(len(accuracy)):
        if accuracy[t].mean() > best:
            best, best_round, bad = accuracy[t].mean(), t + 1, 0
        else:
            bad += 1
        if bad > patience:
            return t + 1, best_round
    return len(accuracy), best_round


@deserves(1.5, "08", "no clipping")
def blend_weight(first, second, y):
    return np.sum((y - first) * (second - first)) / np.sum((second - first) ** 2)


@deserves(1.5, "09", "X is overwritten")
def dependence_surface(predict, X, features, grids):
    X = np.asarray(X, dtype=float)
    out = np.zeros((len(grids[0]), len(grids[1])))
    for i, a in enumerate(grids[0]):
        for j, b in enumerate(grids[1]):
            X[:, features[0]], X[:, features[1]] = a, b
            out[i, j] = predict(X).mean()
    return out


@deserves(2, "09", "range(1, p) misses the empty coalition")
def shapley_by_groups(V, p):
    values = []
    for j in range(p):
        total = 0
        for k in range(1, p):
            for S in combinations([i for i in range(p) if i != j], k):
                weight = math.factorial(k) * math.factorial(p - k - 1) / math.factorial(p)
                total += weight * (V([*S, j]) - V(list(S)))
        values.append(total)
    return values


@deserves(1.5, "01", "the limit is not divided by the root, but by the number of folds")
def choose_size(leaves, fold_errors):
    means = fold_errors.mean(axis=1)
    i = np.argmin(means)
    se = np.std(fold_errors[i], ddof=1) / fold_errors.shape[1]
    return min(leaves[means <= means[i] + se])


@deserves(1, "02", "the upper end is counted from the bottom")
def tail_interval(replicates, below, above):
    return np.quantile(replicates, below), np.quantile(replicates, above)


@deserves(2, "03", "with replacement")
def half_sample_predict(make_model, X, y, X_new, B, rng):
    preds = []
    for _ in range(B):
        idx = rng.choice(len(y), len(y) // 2)
        preds.append(make_model().fit(X[idx], y[idx]).predict(X_new))
    return np.mean(preds, axis=0)


@deserves(1.5, "03", "None in place of -1")
def vote_or_abstain(votes, needed):
    out = []
    for i in range(votes.shape[1]):
        counts = np.bincount(votes[:, i])
        out.append(np.argmax(counts) if counts.max() >= needed else None)
    return out


@deserves(1, "04", "the upper triangle with its diagonal")
def tree_correlation(predictions, y):
    C = np.corrcoef(predictions - y)
    return C[np.triu_indices(len(C))].mean()


@deserves(2, "04", "the mean squared error")
def tune_m(make_forest, X, y, values, folds):
    errors = []
    for m in values:
        e = []
        for k in set(folds):
            f = make_forest(m).fit(X[folds != k], y[folds != k])
            e.append(np.mean((f.predict(X[folds == k]) - y[folds == k]) ** 2))
        errors.append(np.mean(e))
    return values[int(np.argmin(errors))], errors


@deserves(1.5, "05", "0 for a row without OOB trees")
def oob_predictions(predictions, counts):
    mask = counts == 0
    return (predictions * mask).sum(axis=0) / np.maximum(mask.sum(axis=0), 1)


@deserves(1.5, "06", "the update of the textbook")
def final_weights(guesses, alphas, y):
    w = np.ones(len(y)) / len(y)
    for h, a in zip(guesses, alphas, strict=True):
        w = w * np.exp(-a * y * h)
        w = w / w.sum()
    return w


@deserves(0.5, "07", "the Hessian keeps y")
def poisson_derivatives(y, F):
    return np.exp(F) - y, np.exp(F) - y


@deserves(2, "08", "zeros_like makes integers")
def out_of_fold(member, X, y, fold_of_row):
    out = np.zeros_like(y)
    for k in range(fold_of_row.max() + 1):
        out[fold_of_row == k] = member(
            X[fold_of_row != k], y[fold_of_row != k], X[fold_of_row == k]
        )
    return out


@deserves(1, "08", "only labels that np.bincount takes")
def hard_vote(labels, weights):
    return np.array([np.bincount(labels[:, i], weights).argmax() for i in range(labels.shape[1])])


@deserves(1.5, "09", "each curve is centred on its mean")
def centred_ice(predict, X, feature, grid):
    columns = []
    for value in grid:
        Z = X.copy()
        Z[:, feature] = value
        columns.append(predict(Z))
    ice = np.column_stack(columns)
    return ice - ice.mean(axis=1, keepdims=True)


def question_of(name, function):
    (question,) = (each for each in questions_of(name, 1) if each.name == function)
    return question


@pytest.mark.parametrize(("name", "answer", "deserved"), ANSWERS)
def test_the_mark_is_within_a_quarter_of_the_points_of_what_it_deserves(name, answer, deserved):
    question = question_of(name, answer.__name__)
    verdict = judge_function(question, answer)
    assert 0 < verdict.score < question.points, str(verdict)
    assert abs(verdict.score - deserved) <= question.points / 4, str(verdict)


@pytest.mark.parametrize("name", ["07_xgboost_tuning"])
def test_right_codes_in_another_order_lose_only_the_order(name):
    def sorted_by_day(labels, days, *rest):
        return solution_of(name).codes_by_day(labels, days, *rest)[np.argsort(days)]

    assert judge_function(question_of(name, "codes_by_day"), sorted_by_day).score == 1.5


@pytest.mark.parametrize("name", ["05_oob_and_importance"])
def test_positions_taken_for_labels_lose_only_the_index(name):
    def by_label(model, X, y, n_splits):
        return solution_of(name).forecast_importance(model, X, y[np.arange(len(y))], n_splits)

    assert judge_function(question_of(name, "forecast_importance"), by_label).score == 2.25
