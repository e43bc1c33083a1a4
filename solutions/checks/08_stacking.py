"""Cases and known mistakes for exercise 08."""

import warnings

import numpy as np
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, StackingClassifier, VotingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    LeaveOneGroupOut,
    StratifiedKFold,
    cross_val_predict,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from course_lib import DecisionTreeRegressor, StackingRegressor, datasets
from course_lib.classroom.exercises import (
    ALGORITHMS,
    CROSS_VALIDATION,
    ENSEMBLES,
    Case,
    Checks,
    Code,
    Part,
    near,
)

checks = Checks(__file__)

# An answer may pass these arguments by the names that the question gives them.
MEMBER = "lambda X_train, y_train, X_new:"
MEAN = f"{MEMBER} np.full(len(X_new), y_train.mean())"
LINE = f"{MEMBER} np.polyval(np.polyfit(X_train[:, 0], y_train, 1), X_new[:, 0])"
SMOOTHER = (
    f"{MEMBER} np.array("
    "[np.average(y_train, weights=np.exp(-4 * np.abs(X_train - x).sum(axis=1))) for x in X_new])"
)


@checks.question(barred=ENSEMBLES, parts=[Part("classes from 0 up"), Part("any labels", 3)])
def hard_vote(rng):
    yield Case(np.array([[0, 1], [0, 2], [1, 2]]), np.array([1, 1, 1]))
    yield Case(np.array([["ham"], ["ham"], ["spam"]]), np.array([1, 1, 3]), part="any labels")
    yield Case(np.array([[7, 3], [3, 7]]), np.array([2, 2]), note="Both rows are ties.")
    signs = np.array([[1, -1], [-1, 1]])
    yield Case(signs, np.array([1, 1]), note="Both rows are ties.", part="any labels")
    numbers = np.array([[10, -2], [2, -1]])
    yield Case(numbers, np.array([3, 3]), note="Both rows are ties.", part="any labels")
    words = np.array([["ham", "spam"], ["ham", "spam"], ["spam", "ham"]])
    note = "The labels differ in length."
    yield Case(words, np.array([1, 2, 2]), note=note, part="any labels")
    for first in (9, 11):
        yield Case(np.array([[4], [6], [6]]), np.array([first, 5, 5]), note="The vote is close.")
    for classes in ([-1, 1], [2, 5, 9], ["Adelie", "Chinstrap", "Gentoo"], [0, 1, 2]):
        part = "" if classes[0] in (0, 2) else "any labels"
        # There are 16 votes, so that a tie is still exact if the weights are turned into shares.
        weights = 1 + rng.multinomial(11, np.full(5, 0.2))
        yield Case(rng.choice(classes, size=(5, 12)), weights, part=part)


@hard_vote.mistake("The weights are ignored", keeps=0.25)
def _(labels, weights):
    """Each model has one vote here. Add up the weights of the models that chose a class."""
    return checks.solution.hard_vote(labels, np.ones(len(weights)))


@hard_vote.mistake("Positions in place of labels", keeps=0.5)
def _(labels, weights):
    """argmax tells you where the winner stands among the classes. Return the class itself."""
    return np.searchsorted(np.unique(labels), checks.solution.hard_vote(labels, weights))


@hard_vote.mistake("Your ties go to the first model's class", keeps=0.75)
def _(labels, weights):
    """The order of the models should not matter. Give a tie to the class that sorts first."""
    return [max(row, key=lambda label, row=row: weights @ (row == label)) for row in labels.T]


@hard_vote.mistake("Your ties go to the class that sorts last", keeps=0.75)
def _(labels, weights):
    """A later class should take the lead only if it has strictly more votes."""
    classes = np.unique(labels)[::-1]
    return classes[np.argmax([weights @ (labels == each) for each in classes], axis=0)]


@hard_vote.mistake("Numbers are sorted as text", keeps=0.75)
def _(labels, weights):
    """As text, "10" comes before "2". Sort the labels as they are."""
    return checks.solution.hard_vote(labels.astype(str), weights).astype(labels.dtype)


@hard_vote.mistake("Text is cut to the length of the first winner", keeps=0.75)
def _(labels, weights):
    """An array of text has a fixed width, and np.apply_along_axis takes it from the first result.
    Collect the winners in a list."""
    winners = np.asarray(checks.solution.hard_vote(labels, weights))
    return winners.astype(np.asarray(winners[0]).dtype)


@checks.question(barred=ENSEMBLES)
def soft_vote_of_present(rng):
    absent = [np.nan, np.nan]
    two_rows = np.array([[[0.8, 0.2], [0.5, 0.5]], [[0.4, 0.6], absent], [absent, [0.1, 0.9]]])
    yield Case(two_rows, np.array([1, 3, 4]))
    sparse = np.array([[absent, [0.0, 1.0]], [[0.3, 0.7], [0.6, 0.4]], [absent, absent]])
    yield Case(sparse, np.array([0.5, 0.25, 1.5]), note="Only one model scores the first row.")
    for models, rows, classes in [(3, 4, 2), (3, 3, 3), (4, 2, 5)]:
        shares = rng.multinomial(100, rng.dirichlet(np.ones(classes), size=(models, rows))) / 100
        shares[rng.integers(models, size=rows - 1), np.arange(rows - 1)] = np.nan
        yield Case(shares, rng.permutation(6)[:models] + 1)


@soft_vote_of_present.mistake("The weights are ignored", keeps=0.25)
def _(probabilities, weights):
    """This is the plain mean. A model with twice the weight should count twice."""
    return np.nanmean(probabilities, axis=0)


@soft_vote_of_present.mistake("An abstention counts as a probability of 0", keeps=0.5)
def _(probabilities, weights):
    """Your rows do not sum to 1. Divide by the weight of the models that scored that row."""
    return np.average(np.nan_to_num(probabilities), axis=0, weights=weights)


@soft_vote_of_present.mistake("Divided by the number of models", keeps=0.5)
def _(probabilities, weights):
    """Your rows do not sum to 1. A weighted mean divides by the total weight."""
    return np.nanmean(probabilities * weights[:, None, None], axis=0)


@soft_vote_of_present.mistake("A probability of 0 counts as an abstention", keeps=0.5)
def _(probabilities, weights):
    """A model that rules a class out has still scored the row. Only np.nan is an abstention."""
    shares = np.nan_to_num(probabilities)
    counted = weights[:, None, None] * (shares > 0)
    with np.errstate(invalid="ignore"):
        return (counted * shares).sum(axis=0) / counted.sum(axis=0)


@soft_vote_of_present.mistake("A model that rules out the first class is left out", keeps=0.75)
def _(probabilities, weights):
    """A probability of 0 is a vote too. Test for an abstention with `np.isnan`."""
    kept = np.where(probabilities[:, :, :1] > 0, probabilities, np.nan)
    return checks.solution.soft_vote_of_present(kept, weights)


@checks.question(barred=ENSEMBLES, replaced_by="soft_vote_of_present")
def soft_vote(rng):
    yield Case(np.array([[[0.8, 0.2]], [[0.4, 0.6]]]), np.array([1, 3]))
    for members, rows, classes in [(3, 4, 2), (3, 3, 3), (4, 2, 5)]:
        percents = rng.multinomial(100, rng.dirichlet(np.ones(classes), size=(members, rows)))
        yield Case(percents / 100, rng.permutation(6)[:members] + 1)


@soft_vote.mistake("The weights are ignored")
def _(probabilities, weights):
    """This is the plain mean. A model with twice the weight should count twice."""
    return probabilities.mean(axis=0)


@soft_vote.mistake("Probabilities that do not add up to one", keeps=0.5)
def _(probabilities, weights):
    """A weighted sum becomes a weighted mean only once it is divided by the total weight."""
    return np.tensordot(weights, probabilities, 1)


@soft_vote.mistake("Shares of hard votes")
def _(probabilities, weights):
    """Picking each model's favourite class first throws away how sure it was."""
    ballots = np.eye(probabilities.shape[2])[probabilities.argmax(axis=2)]
    return checks.solution.soft_vote(ballots, weights)


@checks.question(
    barred=ALGORITHMS, parts=[Part("the best weight", 3), Part("staying between 0 and 1")]
)
def blend_weight(rng):
    problems = [(np.array([1.0, 3.0]), np.array([5.0, 11.0]), np.array([1.0, 5.5]))]
    # In the last two, one model only magnifies the other's errors, so it deserves no weight.
    for shared, own in [(0.3, 2), (-0.5, 2), (0.0, 3), (2.0, 0.2), (0.4, 0.2)]:
        y, error, other = rng.normal(size=(3, 12)) * [[10], [2], [own]]
        problems.append(np.round([y + error, y + shared * error + other, y], 1))
    for problem in problems:
        weight = checks.solution.blend_weight(*problem)
        part = "" if 0 < weight < 1 else "staying between 0 and 1"
        yield Case(*problem, expect=near(weight, 0.002), part=part)


@blend_weight.mistake("The weight of the other model", keeps=0.75)
def _(first, second, y):
    """β is the weight on `second`."""
    return checks.solution.blend_weight(second, first, y)


@blend_weight.mistake("A weight outside the range from 0 to 1")
def _(first, second, y):
    """When the parabola's lowest point is out of range, the best allowed weight is at an end."""
    return np.linalg.lstsq((second - first)[:, None], y - first)[0][0]


@blend_weight.mistake("Weights from each model's own error")
def _(first, second, y):
    """That is best only for uncorrelated errors. Minimise the error of the average itself."""
    errors = np.mean((first - y) ** 2), np.mean((second - y) ** 2)
    return errors[0] / sum(errors)


@blend_weight.mistake("The mean errors are left out", keeps=0.5)
def _(first, second, y):
    """Variances, or a fit with an intercept, ignore a constant error. Squared error does not."""
    return np.linalg.lstsq(np.c_[second - first, np.ones(len(y))], y - first)[0][0].clip(0, 1)


@blend_weight.mistake("The grid is too coarse", keeps=0.5)
def _(first, second, y):
    """A grid with steps of 0.01 can miss by 0.005. Take smaller steps."""
    return round(checks.solution.blend_weight(first, second, y), 2)


def curved_rows(rng, n_rows, n_folds):
    X = rng.uniform(0, 3, size=(n_rows, 2)).round(2)
    y = 4 * X[:, 0] + 5 * np.sin(2 * X[:, 1]) + rng.normal(size=n_rows)
    return X, y.round(1), rng.permutation(n_rows) % n_folds


@checks.question(barred=[*ENSEMBLES, *CROSS_VALIDATION])
def out_of_fold(rng):
    X, y = np.array([[1.0], [2.0], [3.0], [4.0]]), np.array([1, 2, 4, 9])
    yield Case(Code(MEAN), X, y, np.array([0, 1, 0, 1]), note="The model predicts the mean of y.")
    for member, n_folds in [(LINE, 3), (SMOOTHER, 5), (LINE, 7)]:
        yield Case(Code(member), *curved_rows(rng, rng.integers(11, 18), n_folds))


@out_of_fold.mistake("In-sample predictions")
def _(member, X, y, fold_of_row):
    """The model has been trained on the rows that it predicts. Leave their fold out."""
    return member(X, y, X)


@out_of_fold.mistake("Predictions in the order of the folds", keeps=0.5)
def _(member, X, y, fold_of_row):
    """The values are right, but they no longer line up with y. Put each back in its own row."""
    predictions = checks.solution.out_of_fold(member, X, y, fold_of_row)
    return predictions[np.argsort(fold_of_row, kind="stable")]


@out_of_fold.mistake("Predictions cut down to whole numbers", keeps=0.75)
def _(member, X, y, fold_of_row):
    """An array made like an integer y holds only integers. Make an array of floats."""
    return checks.solution.out_of_fold(member, X, y, fold_of_row).astype(y.dtype)


@out_of_fold.mistake("The last fold is left out", keeps=0.5)
def _(member, X, y, fold_of_row):
    """A range stops before its end, so the highest fold never gets its turn."""
    predictions = checks.solution.out_of_fold(member, X, y, fold_of_row)
    return np.where(fold_of_row == fold_of_row.max(), 0, predictions)


@out_of_fold.mistake("There are always five folds", keeps=0.5)
def _(member, X, y, fold_of_row):
    """`fold_of_row` says which folds there are. Here some rows never get a prediction."""
    return np.where(fold_of_row < 5, checks.solution.out_of_fold(member, X, y, fold_of_row), 0)


@out_of_fold.mistake("The predictions go back to the wrong rows", keeps=0.5)
def _(member, X, y, fold_of_row):
    """Indexing by `order` again does not undo a sort. Assign to `result[order]`."""
    order = np.argsort(fold_of_row, kind="stable")
    return checks.solution.out_of_fold(member, X, y, fold_of_row)[order][order]


INTEGERS, WHOLE = "a y of integers", "y holds integers, but a prediction need not be one."


@checks.question(barred=ENSEMBLES, parts=[Part("the stack", 5), Part(INTEGERS)])
def stack_predict(rng):
    stacks = [([SMOOTHER], 8, 4), ([LINE, SMOOTHER], 20, 3), ([SMOOTHER, LINE], 25, 7)]
    for members, n_rows, n_folds in stacks:
        X_new = curved_rows(rng, 4, 2)[0]
        yield Case(Code(f"[{', '.join(members)}]"), *curved_rows(rng, n_rows, n_folds), X_new)
    fixed = np.random.default_rng(0)
    rows = *curved_rows(fixed, 14, 3), curved_rows(fixed, 4, 2)[0]
    three = Code(f"[{LINE}, {SMOOTHER}, {MEMBER} -np.sin(2 * X_new[:, 1])]")
    X, y, folds, X_new = rows
    yield Case(Code(f"[{LINE}]"), X, y.astype(int), folds, X_new, note=WHOLE, part=INTEGERS)
    yield Case(three, *rows, note="The third model falls as y rises, so its weight is negative.")


def columns(members, X, y, X_new):
    return np.column_stack([member(X, y, X_new) for member in members])


@stack_predict.mistake("A meta-learner trained on in-sample predictions", keeps=0.25)
def _(members, X, y, fold_of_row, X_new):
    """It will trust whichever model memorises best. Train it on rows the models have not seen."""
    return checks.solution.linear(columns(members, X, y, X), y, columns(members, X, y, X_new))


@stack_predict.mistake("A plain average")
def _(members, X, y, fold_of_row, X_new):
    """A stack learns its weights, with a meta-learner."""
    return columns(members, X, y, X_new).mean(axis=1)


@stack_predict.mistake("Models not refitted to all the rows", keeps=0.5)
def _(members, X, y, fold_of_row, X_new):
    """The folds serve only to train the meta-learner. New rows deserve models that saw it all."""
    z = out_of_fold_table(members, X, y, fold_of_row)
    train = fold_of_row != fold_of_row.max()
    return checks.solution.linear(z, y, columns(members, X[train], y[train], X_new))


def out_of_fold_table(members, X, y, fold_of_row):
    return np.transpose([checks.solution.out_of_fold(m, X, y, fold_of_row) for m in members])


@stack_predict.mistake("The fold copies predict the new rows", keeps=0.75)
def _(members, X, y, fold_of_row, X_new):
    """Some libraries average those copies. Algorithm 8.2 refits each model to all the rows."""
    trains = np.unique(fold_of_row)[:, None] != fold_of_row
    z_new = np.mean([columns(members, X[train], y[train], X_new) for train in trains], axis=0)
    return checks.solution.linear(out_of_fold_table(members, X, y, fold_of_row), y, z_new)


@stack_predict.mistake("The meta-learner has no intercept", keeps=0.5)
def _(members, X, y, fold_of_row, X_new):
    """The question's `linear` adds one for you."""
    z = out_of_fold_table(members, X, y, fold_of_row)
    return columns(members, X, y, X_new) @ np.linalg.lstsq(z, y)[0]


@stack_predict.mistake("The weights cannot be negative", keeps=0.75)
def _(members, X, y, fold_of_row, X_new):
    """The lecture's meta-learner has positive=True. This question's has no limit on the signs."""
    z = out_of_fold_table(members, X, y, fold_of_row)
    return LinearRegression(positive=True).fit(z, y).predict(columns(members, X, y, X_new))


@stack_predict.mistake("There are always five folds", keeps=0.5)
def _(members, X, y, fold_of_row, X_new):
    """`fold_of_row` says which folds there are. Here some rows never get a prediction."""
    z = out_of_fold_table(members, X, y, fold_of_row) * (fold_of_row < 5)[:, None]
    return checks.solution.linear(z, y, columns(members, X, y, X_new))


@stack_predict.mistake("Only the last member counts", keeps=0.5)
def _(members, X, y, fold_of_row, X_new):
    """Keep a column for each member. They may all have one name, which a dict would merge."""
    return checks.solution.stack_predict(members[-1:], X, y, fold_of_row, X_new)


@checks.question(barred=ALGORITHMS, parts=[Part("the column", 5), Part(INTEGERS)])
def honest_column(rng):
    for n_rows, n_features, k, n_folds in [(9, 4, 1, 3), (16, 12, 2, 4), (21, 15, 3, 7)]:
        X, y = rng.normal(size=(n_rows, n_features)).round(2), rng.normal(size=n_rows).round(2)
        yield Case(X, y, rng.permutation(n_rows) % n_folds, k)
    yield Case(X, (100 * y).astype(int), np.arange(n_rows) % 3, 2, note=WHOLE, part=INTEGERS)


@honest_column.mistake("The leak is still there")
def _(X, y, fold_of_row, k):
    """List every step that looks at y. Which of them sees the held-out rows' targets?"""
    return checks.solution.leaky_column(X, y, fold_of_row, k)


@honest_column.mistake("No features are selected")
def _(X, y, fold_of_row, k):
    """That is honest, but it is another model. It must still keep only k features."""
    return checks.solution.out_of_fold(checks.solution.linear, X, y, fold_of_row)


@honest_column.mistake("The held-out rows choose the features")
def _(X, y, fold_of_row, k):
    """That leaks even more. Only a fold's training rows may choose."""
    column = np.zeros(len(y))
    for test in np.unique(fold_of_row)[:, None] == fold_of_row:
        kept = X[:, checks.solution.strongest(X[test], y[test], k)]
        column[test] = checks.solution.linear(kept[~test], y[~test], kept[test])
    return column


@honest_column.mistake("The first fold's features are used for every fold", keeps=0.5)
def _(X, y, fold_of_row, k):
    """The other folds' targets helped to choose them. Choose afresh from all the columns."""
    train = fold_of_row != 0
    kept = X[:, checks.solution.strongest(X[train], y[train], k)]
    return checks.solution.out_of_fold(checks.solution.linear, kept, y, fold_of_row)


@honest_column.mistake("There are always five folds", keeps=0.5)
def _(X, y, fold_of_row, k):
    """`fold_of_row` says which folds there are. Here some rows never get a prediction."""
    return np.where(fold_of_row < 5, checks.solution.honest_column(X, y, fold_of_row, k), 0)


def ranked_by(association, X, y, fold_of_row, k):
    def select_then_fit(X, y, X_new):
        kept = np.argsort(association(X.T, y)[-1, :-1])[-k:]
        return checks.solution.linear(X[:, kept], y, X_new[:, kept])

    return checks.solution.out_of_fold(select_then_fit, X, y, fold_of_row)


@honest_column.mistake("Features that fall as y rises are never kept", keeps=0.5)
def _(X, y, fold_of_row, k):
    """The leak is mended, but `strongest` ranks by the size of a correlation, whatever its sign."""
    return ranked_by(np.corrcoef, X, y, fold_of_row, k)


@honest_column.mistake("Features are ranked by covariance", keeps=0.5)
def _(X, y, fold_of_row, k):
    """The leak is mended, but `strongest` uses the correlation, in which units do not matter."""
    return ranked_by(lambda *rows: abs(np.cov(*rows)), X, y, fold_of_row, k)


@checks.question(barred=[], atol=1e-3, slow=True)
def neighbourhood_weights(rng):
    houses, prices = datasets.load_ames()
    names = houses["Neighborhood"].astype(str)
    # Prices fall with age, so it shows if the linear member is kept positive too.
    houses = houses.assign(Age=2010 - houses["Year Built"])

    def draw(n_rows, rng, n_groups=7):
        chosen = names.isin(rng.choice(names.value_counts().index[:14], n_groups, replace=False))
        rows = rng.choice(np.flatnonzero(chosen), size=n_rows, replace=False)
        X = houses.loc[rows, ["Overall Qual", "Gr Liv Area", "Age"]]
        return X, prices[rows], names[rows]

    fixed = np.random.default_rng(0)
    yield Case(*draw(120, fixed))
    while lowest_free_weight(*(problem := draw(40, fixed))) > -0.05:
        pass
    yield Case(*problem, note="Plain least squares would give one model a negative weight.")
    yield Case(*draw(120, rng, 8))


def weights_from(predict, y, positive=True):
    members = DecisionTreeRegressor(min_samples_leaf=5), LinearRegression()
    z = np.column_stack([predict(member) for member in members])
    return LinearRegression(positive=positive).fit(z, y).coef_


def lowest_free_weight(X, y, neighbourhood):
    folds = {"cv": LeaveOneGroupOut(), "groups": neighbourhood}
    return weights_from(lambda member: cross_val_predict(member, X, y, **folds), y, False).min()


@neighbourhood_weights.mistake("Folds that ignore the neighbourhoods", keeps=0.25)
def _(X, y, neighbourhood):
    """Each held-out house has neighbours among the training rows. Hold out whole groups."""
    return weights_from(lambda member: cross_val_predict(member, X, y), y)


@neighbourhood_weights.mistake("Five folds of neighbourhoods", keeps=0.75)
def _(X, y, neighbourhood):
    """These folds do not leak, but the question asks for one fold for each neighbourhood."""
    folds = {"cv": GroupKFold(5), "groups": neighbourhood}
    return weights_from(lambda member: cross_val_predict(member, X, y, **folds), y)


def weights_with_default_folds(X, y, groups):
    """course_lib deals its five folds otherwise than scikit-learn does."""
    members = [("tree", DecisionTreeRegressor(min_samples_leaf=5)), ("line", LinearRegression())]
    stack = StackingRegressor(members, LinearRegression(positive=True))
    return stack.fit(X, y, groups=groups).final_estimator_.coef_


@neighbourhood_weights.mistake("The stack's default folds, without the groups", keeps=0.25)
def _(X, y, neighbourhood):
    """Each held-out house has neighbours among the training rows. Hold out whole groups."""
    return weights_with_default_folds(X, y, None)


@neighbourhood_weights.mistake("The stack's default five folds of neighbourhoods", keeps=0.75)
def _(X, y, neighbourhood):
    """These folds do not leak, but the question asks for one fold for each neighbourhood."""
    return weights_with_default_folds(X, y, neighbourhood)


@neighbourhood_weights.mistake("The weights are in the other order", keeps=0.75)
def _(X, y, neighbourhood):
    """The tree's weight comes first."""
    folds = {"cv": LeaveOneGroupOut(), "groups": neighbourhood}
    return weights_from(lambda member: cross_val_predict(member, X, y, **folds), y)[::-1]


@neighbourhood_weights.mistake("A weight may be negative", keeps=0.75)
def _(X, y, neighbourhood):
    """The question's meta-learner has positive=True."""
    folds = {"cv": LeaveOneGroupOut(), "groups": neighbourhood}
    return weights_from(lambda member: cross_val_predict(member, X, y, **folds), y, False)


@neighbourhood_weights.mistake("The linear member has positive=True too", keeps=0.75)
def _(X, y, neighbourhood):
    """Only the meta-learner has that limit. A price can fall as a feature rises."""
    folds = {"cv": LeaveOneGroupOut(), "groups": neighbourhood}
    members = DecisionTreeRegressor(min_samples_leaf=5), LinearRegression(positive=True)
    z = np.column_stack([cross_val_predict(member, X, y, **folds) for member in members])
    return LinearRegression(positive=True).fit(z, y).coef_


@neighbourhood_weights.mistake("The weights are rescaled", keeps=0.75)
def _(X, y, neighbourhood):
    """Return the meta-learner's own weights. They need not sum to 1."""
    weights = checks.solution.neighbourhood_weights(X, y, neighbourhood)
    return weights / np.sum(weights)


@checks.question(barred=[], atol=2e-3, rtol=0, slow=True)
def stacked_probabilities(rng):
    people, income = datasets.load_adult()
    people = people[["age", "education-num", "hours-per-week", "relationship", "race"]]
    for draws in (np.random.default_rng(0), rng):
        rows = draws.choice(len(people), 210, replace=False)
        X = people.iloc[rows[:200]].sort_values("age", kind="stable")
        X_new = people.iloc[rows[200:]].astype({"race": str})
        X_new.iloc[0, -1] = "Not stated"
        yield Case(X, income[X.index], X_new)


def level_0(for_the_booster="passthrough"):
    text = OneHotEncoder(handle_unknown="ignore", sparse_output=False), ["relationship", "race"]
    steps = [
        make_column_transformer(text, remainder=r) for r in (StandardScaler(), for_the_booster)
    ]
    models = LogisticRegression(), HistGradientBoostingClassifier(max_iter=20, max_depth=3)
    return list(zip("ab", map(make_pipeline, steps, models), strict=True))


FOLDS = StratifiedKFold(3, shuffle=True, random_state=0)


def stacked(members, X, y, X_new, cv=FOLDS):
    return StackingClassifier(members, cv=cv).fit(X, y).predict_proba(X_new)[:, 1]


@stacked_probabilities.mistake("The folds are not shuffled", keeps=0.75)
def _(X, y, X_new):
    """The rows are sorted by age, so each fold holds one age group. Pass the splitter as cv."""
    return stacked(level_0(), X, y, X_new, StratifiedKFold(3))


@stacked_probabilities.mistake("A soft vote", keeps=0.25)
def _(X, y, X_new):
    """That averages the two models. A stack learns how to combine them."""
    return VotingClassifier(level_0(), voting="soft").fit(X, y).predict_proba(X_new)[:, 1]


@stacked_probabilities.mistake("The probability of the first class", keeps=0.75)
def _(X, y, X_new):
    """predict_proba has a column for each class, and they count from 0."""
    return 1 - checks.solution.stacked_probabilities(X, y, X_new)


@stacked_probabilities.mistake("The probabilities of both classes", keeps=0.75)
def _(X, y, X_new):
    """Return only the second class's column."""
    second = checks.solution.stacked_probabilities(X, y, X_new)
    return np.c_[1 - second, second]


@stacked_probabilities.mistake("The one-hot columns are standardised too", keeps=0.75)
def _(X, y, X_new):
    """That changes how much each label is penalised. Standardise only the columns of numbers."""
    members = level_0()
    members[0][1].steps.insert(1, ("every column", StandardScaler()))
    return stacked(members, X, y, X_new)


@stacked_probabilities.mistake("The booster never sees the numbers", keeps=0.5)
def _(X, y, X_new):
    """A ColumnTransformer drops every column that it is not told about. Look up `remainder`."""
    return stacked(level_0("drop"), X, y, X_new)


@stacked_probabilities.mistake("The folds are not stratified", keeps=0.75)
def _(X, y, X_new):
    """The question's splitter gives each fold the same mix of classes. KFold does not."""
    return stacked(level_0(), X, y, X_new, KFold(3, shuffle=True, random_state=0))


@stacked_probabilities.mistake("The regression's encoder drops a label", keeps=0.75)
def _(X, y, X_new):
    """Under a penalty, `drop="first"` changes the model. Leave that setting at its default."""
    members = level_0()
    members[0] = (
        "a",
        clone(members[0][1]).set_params(columntransformer__onehotencoder__drop="first"),
    )
    with warnings.catch_warnings(action="ignore"):  # about labels that it has not seen
        return stacked(members, X, y, X_new)
