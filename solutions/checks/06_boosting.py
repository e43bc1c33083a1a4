"""Cases and known mistakes for exercise 06."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from course_lib import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    GradientBoostingClassifier,
    datasets,
)
from course_lib.classroom.exercises import ALGORITHMS, ENSEMBLES, Case, Checks, Code, Part

checks = Checks(__file__)


@checks.question(
    barred=ENSEMBLES,
    replaced_by="final_weights",
    parts=[Part("the vote weight", of=0), Part("the new weights", of=1)],
)
def adaboost_update(rng):
    yield Case(np.full(4, 0.25), np.array([True, False, False, False]))
    for n in rng.integers(9, 15, size=4):
        weights = rng.multinomial(100, rng.dirichlet(np.full(n, 20))) + 1.0
        yield Case(weights / weights.sum(), rng.permutation(n) < 2)


@adaboost_update.mistake("Mistakes are counted, not weighed")
def _(weights, wrong):
    """After round 1 the rows are no longer equal. A heavy row adds more to the error."""
    odds = (1 - wrong.mean()) / wrong.mean()
    grown = np.where(wrong, odds * weights, weights)
    return np.log(odds), grown / grown.sum()


@adaboost_update.mistake("The weights are not rescaled", keeps=0.5)
def _(weights, wrong):
    """The new weights must sum to 1, or the next error is not a share."""
    odds = 1 / (weights @ wrong) - 1
    return np.log(odds), np.where(wrong, odds * weights, weights)


@adaboost_update.mistake("The right rows grow")
def _(weights, wrong):
    """The next learner should attend to the rows that this one got wrong."""
    odds = 1 / (weights @ wrong) - 1
    grown = np.where(wrong, weights, odds * weights)
    return np.log(odds), grown / grown.sum()


@adaboost_update.mistake("Half the vote weight", keeps=0.75)
def _(weights, wrong):
    """Some books put ½ before the logarithm. The lecture's α has no ½."""
    odds = 1 / (weights @ wrong) - 1
    grown = np.where(wrong, odds * weights, weights)
    return np.log(odds) / 2, grown / grown.sum()


@adaboost_update.mistake("Half the vote weight, and half the update", keeps=0.5)
def _(weights, wrong):
    """The lecture's α has no ½. Afterwards the wrong rows should hold half of the weight."""
    root_odds = np.sqrt(1 / (weights @ wrong) - 1)
    grown = np.where(wrong, root_odds * weights, weights)
    return np.log(root_odds), grown / grown.sum()


@checks.question(barred=ENSEMBLES)
def weighted_vote(rng):
    yield Case(np.array([[1, -1, 1], [-1, 1, 1], [-1, 1, -1]]), np.array([2.0, 0.5, 0.7]))
    for first in (1.99, 2.01):
        split_votes = np.array([[1, -1], [-1, 1], [-1, 1]])
        yield Case(split_votes, np.array([first, 1.0, 1.0]), note="The vote is close.")
    for n_learners in (3, 5, 7):
        # With an odd number of odd hundredths, no signed sum is 0.
        alphas = (2 * rng.integers(5, 100, size=n_learners) + 1) / 100
        yield Case(rng.choice([-1, 1], size=(n_learners, 12)), alphas)


@weighted_vote.mistake("Every learner has one vote")
def _(guesses, alphas):
    """That is bagging's vote. In AdaBoost a learner with a lower error counts for more."""
    return np.sign(guesses.sum(axis=0))


@weighted_vote.mistake("The alphas are squared")
def _(guesses, alphas):
    """That lets one strong learner outvote too many. A vote counts in proportion to its say."""
    return np.sign(alphas**2 @ guesses)


@weighted_vote.mistake("The score, not the class", keeps=0.5)
def _(guesses, alphas):
    """The weighted sum is right. The prediction is its sign."""
    return alphas @ guesses


@weighted_vote.mistake("The classes are 0 and 1", keeps=0.5)
def _(guesses, alphas):
    """Here the two classes are −1 and +1."""
    return (alphas @ guesses > 0).astype(int)


@weighted_vote.mistake("The vote is compared with 0.5", keeps=0.5)
def _(guesses, alphas):
    """That suits votes of 0 and 1. Halfway between −1 and +1 lies 0."""
    return np.where(np.average(guesses, axis=0, weights=alphas) > 0.5, 1, -1)


@checks.question(barred=ENSEMBLES, replaced_by="costly_adaboost")
def adaboost_scores(rng):
    for n, n_rounds in ((12, 2), (30, 4), (50, 8)):
        yield Case(*problem_without_ties(n, n_rounds, rng), n_rounds)


def problem_without_ties(n, n_rounds, rng, cost=1):
    while True:
        X = rng.normal(size=(n, 2)).round(2)
        radius = np.hypot(*X.T)
        y = np.where(radius > np.quantile(radius, 0.6), 1, -1)  # classes of unequal size
        if every_stump_is_clear(X, y, n_rounds, np.where(y == 1, cost, 1)):
            return X, y


def every_stump_is_clear(X, y, n_rounds, start):
    """Rounding must not decide a split or a leaf's class, or right answers would differ."""
    lefts = np.array([x <= value for x in X.T for value in np.unique(x)[:-1]])
    sides, weights = np.array([lefts, ~lefts]), start / start.sum()
    for _ in range(n_rounds):
        leans = sides @ (weights * y)
        purity = (leans**2 / (sides @ weights)).sum(axis=0)
        second, best = np.argsort(purity)[-2:]
        wrong = np.sign(leans[:, best]) @ sides[:, best] != y
        if min(purity[best] - purity[second], *abs(leans[:, best]), weights @ wrong) < 1e-4:
            return False
        _, weights = checks.solution.adaboost_update(weights, wrong)
    return True


@adaboost_scores.mistake("The stumps never see the weights")
def _(X, y, n_rounds):
    """Every round then fits the same stump. The weights have to reach `fit`."""
    return checks.solution.adaboost_scores(X, y, 1)


@adaboost_scores.mistake("The class, not the score", keeps=0.5)
def _(X, y, n_rounds):
    """This question asks for the weighted sum itself, before its sign is taken."""
    return np.sign(checks.solution.adaboost_scores(X, y, n_rounds))


@adaboost_scores.mistake("Half the vote weight", keeps=0.75)
def _(X, y, n_rounds):
    """Some books put ½ before the logarithm. The lecture's α has no ½."""
    return checks.solution.adaboost_scores(X, y, n_rounds) / 2


@checks.question(
    barred=["sklearn._loss"],
    replaced_by="pseudo_residuals",
    parts=[Part(loss) for loss in ("squared", "absolute", "log", "exponential")],
)
def negative_gradient(rng):
    yield Case("squared", np.array([400.0, 200.0]), np.array([340.0, 250.0]), part="squared")
    yield Case(
        "absolute",
        np.array([5.0, 2.0, 3.0, -1.0]),
        np.array([3.0, 3.0, 4.0, -4.0]),
        part="absolute",
    )
    for loss in ("squared", "absolute"):
        y, F = rng.integers(20, size=(2, 12)) + [[0.5], [0]]
        yield Case(loss, y, F, part=loss)
    for loss, labels in (("log", [0, 1]), ("exponential", [-1, 1])):
        yield Case(
            loss, rng.permutation(labels * 3), rng.normal(scale=1.5, size=6).round(2), part=loss
        )


@negative_gradient.mistake("The gradient, not its negative", keeps=0.5)
def _(loss, y, F):
    """These point uphill. A prediction that is too low needs a positive target."""
    return -checks.solution.negative_gradient(loss, y, F)


@negative_gradient.mistake("The residual for every loss")
def _(loss, y, F):
    """Boosting fits the negative gradient, which is the residual only for squared loss."""
    return y - F


@negative_gradient.mistake("Log-odds used as a probability")
def _(loss, y, F):
    """Under log loss F can be any number. Turn it into a probability first."""
    return y - F if loss == "log" else checks.solution.negative_gradient(loss, y, F)


@checks.question(barred=ENSEMBLES, parts=[Part("the loop", 5), Part("integer targets")])
def staged_boost(rng):
    area, price = [50.0, 70, 90, 120, 150, 180], [160.0, 200, 250, 340, 380, 470]
    yield Case(np.c_[area], np.array(price), np.c_[[55.0, 170]], 2, 0.5)
    for n_rounds, eta in ((5, 0.1), (8, 0.3), (3, 1.0)):
        # One feature and unrounded noise leave no tied splits, and no new row is on a threshold.
        X, y = datasets.make_curve(30, random_state=rng)
        yield Case(
            X.round(1), y.round(5), rng.integers(100, size=(6, 1)) / 10 + 0.02, n_rounds, eta
        )
    note = "y holds integers, and so does an array made like it. The predictions need floats."
    y = np.array([1, 2, 4, 11, 13, 22])
    yield Case(np.c_[area], y, np.c_[[55.0, 100, 170]], 2, 0.5, note=note, part="integer targets")


def faulty_boost(X, y, X_new, n_rounds, eta, *, start, training_eta):
    F, steps = np.full(len(y), start), []
    for _ in range(n_rounds):
        tree = DecisionTreeRegressor(max_depth=2).fit(X, y - F)
        F += training_eta * tree.predict(X)
        steps.append(eta * tree.predict(X_new))
    return start + np.cumsum(steps, axis=0)


@staged_boost.mistake("Starting from zero", keeps=0.5)
def _(X, y, X_new, n_rounds, eta):
    """Start from the constant with the least squared loss, or early trees are spent reaching it."""
    return faulty_boost(X, y, X_new, n_rounds, eta, start=0.0, training_eta=eta)


@staged_boost.mistake("The residuals are never updated", keeps=0.25)
def _(X, y, X_new, n_rounds, eta):
    """Every tree is then the same. Each must fit what the model so far leaves."""
    return faulty_boost(X, y, X_new, n_rounds, eta, start=y.mean(), training_eta=0)


@staged_boost.mistake("The residuals ignore the learning rate", keeps=0.5)
def _(X, y, X_new, n_rounds, eta):
    """The training rows must take the same step as the new rows, times η."""
    return faulty_boost(X, y, X_new, n_rounds, eta, start=y.mean(), training_eta=1)


@staged_boost.mistake("The new rows start from zero", keeps=0.5)
def _(X, y, X_new, n_rounds, eta):
    """The trees are right. The new rows start from the same constant as the training rows."""
    return np.array(checks.solution.staged_boost(X, y, X_new, n_rounds, eta)) - y.mean()


@staged_boost.mistake("The new rows ignore the learning rate", keeps=0.5)
def _(X, y, X_new, n_rounds, eta):
    """The trees are right. Multiply their predictions for the new rows by η too."""
    return faulty_boost(X, y, X_new, n_rounds, 1, start=y.mean(), training_eta=eta)


@staged_boost.mistake("Every stage is the last one", keeps=0.75)
def _(X, y, X_new, n_rounds, eta):
    """`+=` changes an array in place, even one that is already in your list. Store a copy."""
    return [checks.solution.staged_boost(X, y, X_new, n_rounds, eta)[-1]] * n_rounds


@staged_boost.mistake("Only the last stage", keeps=0.5)
def _(X, y, X_new, n_rounds, eta):
    """These are the right predictions after the last round. Keep a line for every round."""
    return checks.solution.staged_boost(X, y, X_new, n_rounds, eta)[-1]


@staged_boost.mistake("The first line has no tree", keeps=0.75)
def _(X, y, X_new, n_rounds, eta):
    """Leave out the starting constant. The first line holds the predictions after one tree."""
    stages = checks.solution.staged_boost(X, y, X_new, n_rounds, eta)
    return [np.full(len(X_new), y.mean()), *stages]


@checks.question(
    barred=ALGORITHMS,
    parts=[Part("the errors", 4, of=0), Part("the number of trees", 3, of=1), Part("ties", of=1)],
)
def best_round(rng):
    stages = np.array([[3.0, 3], [2, 4], [3, 4], [1, 4], [2, 5], [3, 6]])
    yield Case(stages, np.array([1.0, 5]), note="Two stages tie.", part="ties")
    for stages, note in (
        ([[1.5, 5], [2, 4], [3, 4]], "The first stage is the best."),
        ([[3, 4], [1.101, 5], [1.1, 5]], "The last stage is the best, by very little."),
    ):
        yield Case(np.array(stages), np.array([1.0, 5]), note=note)
    for n_rounds in rng.integers(6, 16, size=8):
        y = rng.normal(size=5).round(2)
        spread = 0.3 + abs(np.arange(n_rounds) - rng.integers(2, n_rounds)) / 4
        yield Case((y + spread[:, None] * rng.normal(size=(n_rounds, 5))).round(4), y)


@best_round.mistake("A position, not a number of trees", keeps=0.5)
def _(stages, y_valid):
    """The first stage, at position 0, already has one tree."""
    errors, n_trees = checks.solution.best_round(stages, y_valid)
    return errors, n_trees - 1


@best_round.mistake("Stopping at the first rise")
def _(stages, y_valid):
    """Validation error is bumpy, and may fall again. Search the whole curve."""
    errors, _ = checks.solution.best_round(stages, y_valid)
    return errors, np.argmax(np.diff(errors, append=np.inf) > 0) + 1


@best_round.mistake("The root of the mean squared error", keeps=0.5)
def _(stages, y_valid):
    """It chooses the same stage, but the question asks for the mean squared error itself."""
    errors, n_trees = checks.solution.best_round(stages, y_valid)
    return np.sqrt(errors), n_trees


@best_round.mistake("The squared errors are summed", keeps=0.5)
def _(stages, y_valid):
    """It chooses the same stage, but the question asks for their mean."""
    errors, n_trees = checks.solution.best_round(stages, y_valid)
    return np.multiply(errors, len(y_valid)), n_trees


@checks.question(
    barred=[],
    slow=True,
    parts=[Part("the lowest loss", 2, of=1), Part("the number of trees", of=0)],
)
def spam_rounds(rng):
    data = Code("datasets.load_spam()[0]"), Code("datasets.load_spam()[1]")
    train, valid = (Code(f"np.arange({start}, 4601, 10)") for start in (0, 5))
    yield Case(*data, train, valid, 0.02, note="Small steps are still improving at the last round.")
    for n, eta in ((250, 0.5), (400, 0.7)):
        rows = rng.permutation(4601)
        yield Case(*data, rows[:n], rows[n : n + 400], eta)


@spam_rounds.mistake("The round is chosen on the training rows")
def _(X, y, train, valid, eta):
    """Training loss keeps falling while the model overfits. Judge it on rows it has not seen."""
    return checks.solution.spam_rounds(X, y, train, train, eta)


@spam_rounds.mistake("The error rate, not the log loss", keeps=0.25)
def _(X, y, train, valid, eta):
    """Log loss scores the probabilities, so it needs `staged_predict_proba`."""
    model = GradientBoostingClassifier(n_estimators=100, max_depth=1, learning_rate=eta)
    stages = model.fit(X.iloc[train], y.iloc[train]).staged_predict(X.iloc[valid])
    errors = np.mean(np.array(list(stages)) != y.iloc[valid].to_numpy(), axis=1)
    return errors.argmin() + 1, errors.min()


@spam_rounds.mistake("A position, not a number of trees", keeps=0.5)
def _(X, y, train, valid, eta):
    """The first stage, at position 0, already has one tree."""
    n_trees, loss = checks.solution.spam_rounds(X, y, train, valid, eta)
    return n_trees - 1, loss


@spam_rounds.mistake("The losses are summed", keeps=0.75)
def _(X, y, train, valid, eta):
    """The number of trees is right, but the question asks for the mean over the rows."""
    n_trees, loss = checks.solution.spam_rounds(X, y, train, valid, eta)
    return n_trees, loss * len(valid)


@spam_rounds.mistake("Logarithms to base 2", keeps=0.75)
def _(X, y, train, valid, eta):
    """The number of trees is right. Log loss uses the natural logarithm."""
    n_trees, loss = checks.solution.spam_rounds(X, y, train, valid, eta)
    return n_trees, loss / np.log(2)


@spam_rounds.mistake("The last round's loss", keeps=0.5)
def _(X, y, train, valid, eta):
    """The number of trees is right. Return the loss at that round, which is the lowest."""
    model = GradientBoostingClassifier(n_estimators=100, max_depth=1, learning_rate=eta)
    stages = model.fit(X.iloc[train], y.iloc[train]).staged_predict_proba(X.iloc[valid])
    is_true_class = y.iloc[valid].to_numpy()[:, None] == model.classes_
    losses = [-np.log(p[is_true_class]).mean() for p in stages]
    return np.argmin(losses) + 1, losses[-1]


@checks.question(barred=ENSEMBLES)
def final_weights(rng):
    guesses = np.array([[1, 1, -1, -1], [1, -1, 1, -1]])
    yield Case(guesses, np.log([3.0, 5.0]).round(4), np.array([1, -1, -1, -1]))
    for n_learners in (1, 3, 5):
        guesses, y = rng.choice([-1, 1], size=(n_learners, 9)), rng.choice([-1, 1], size=9)
        yield Case(guesses, rng.uniform(0.2, 1.5, size=n_learners).round(2), y)


@final_weights.mistake("The right rows grow", keeps=0.5)
def _(guesses, alphas, y):
    """AdaBoost enlarges the rows that a learner misclassifies."""
    return checks.solution.final_weights(guesses, alphas, -y)


@final_weights.mistake("Only the last round counts", keeps=0.25)
def _(guesses, alphas, y):
    """Each round starts from the weights that the round before it left."""
    return checks.solution.final_weights(guesses[-1:], alphas[-1:], y)


@final_weights.mistake("The right rows shrink as well", keeps=0.75)
def _(guesses, alphas, y):
    """With the lecture's α, only the wrong rows change before the rescaling."""
    return checks.solution.final_weights(guesses, 2 * alphas, y)


@final_weights.mistake("The weights are not rescaled", keeps=0.75)
def _(guesses, alphas, y):
    """The weights that you return must sum to 1."""
    return np.exp(alphas @ (guesses != y)) / len(y)


@final_weights.mistake("The last round is not rescaled", keeps=0.75)
def _(guesses, alphas, y):
    """Rescale after each update, and not before it, so that the result sums to 1."""
    before = checks.solution.final_weights(guesses[:-1], alphas[:-1], y)
    return before * np.exp(alphas[-1] * (guesses[-1] != y))


INTEGER, FRACTION = "an integer cost", "a cost with a fraction"


@checks.question(barred=ENSEMBLES, parts=[Part("the loop", 4), Part(INTEGER), Part(FRACTION)])
def costly_adaboost(rng):
    for n, cost, n_rounds in ((12, 2.0, 2), (50, 2.0, 8), (30, 2.5, 4), (50, 0.5, 8), (20, 3, 3)):
        X, y = problem_without_ties(n, n_rounds, rng, cost)
        X_new = rng.normal(size=(8, 2)).round(2) + 0.002  # never on a threshold
        part = INTEGER if isinstance(cost, int) else FRACTION if cost % 1 else ""
        yield Case(X, y, X_new.round(3), cost, n_rounds, part=part)


@costly_adaboost.mistake("The cost is ignored")  # the lecture's own loop, so it keeps nothing
def _(X, y, X_new, cost, n_rounds):
    """The two classes do not start with equal weights here."""
    return checks.solution.costly_adaboost(X, y, X_new, 1.0, n_rounds)


@costly_adaboost.mistake("The wrong class starts heavier", keeps=0.75)
def _(X, y, X_new, cost, n_rounds):
    """The cost multiplies the weights of class +1."""
    return checks.solution.costly_adaboost(X, y, X_new, 1 / cost, n_rounds)


@costly_adaboost.mistake("The cost weighs whole classes, and not rows", keeps=0.5)
def _(X, y, X_new, cost, n_rounds):
    """Each row of class +1 starts `cost` times heavier, however many rows its class has."""
    per_row = cost * np.sum(y == -1) / np.sum(y == 1)
    return checks.solution.costly_adaboost(X, y, X_new, per_row, n_rounds)


@costly_adaboost.mistake("The class, not the weighted vote", keeps=0.5)
def _(X, y, X_new, cost, n_rounds):
    """This question asks for the weighted sum itself, before its sign is taken."""
    return np.sign(checks.solution.costly_adaboost(X, y, X_new, cost, n_rounds))


@costly_adaboost.mistake("The stumps never see the weights")
def _(X, y, X_new, cost, n_rounds):
    """Every round then fits the same stump. Pass the weights to `fit` as `sample_weight`."""
    stump, w = DecisionTreeClassifier(max_depth=1).fit(X, y), np.where(y == 1, cost, 1)
    return logit(np.average(stump.predict(X) == y, weights=w)) * stump.predict(X_new)


@costly_adaboost.mistake("Half the vote weight", keeps=0.75)
def _(X, y, X_new, cost, n_rounds):
    """Some books put ½ before the logarithm. That gives the same classes, with half the votes."""
    return checks.solution.costly_adaboost(X, y, X_new, cost, n_rounds) / 2


def faulty_adaboost(
    X, y, X_new, cost, n_rounds, *, share=1, error=np.dot, first_total=np.sum, total=np.sum
):
    w, scores = np.where(y == 1, cost, 1.0), 0
    w /= first_total(w)
    for _ in range(n_rounds):
        stump = DecisionTreeClassifier(max_depth=1).fit(X, y, sample_weight=w)
        wrong = stump.predict(X) != y
        alpha = -share * logit(error(w, wrong))
        w, scores = w * np.exp(alpha * wrong), scores + alpha * stump.predict(X_new)
        w /= total(w)
    return scores


@costly_adaboost.mistake("Half the vote weight, and half the update", keeps=0.5)
def _(X, y, X_new, cost, n_rounds):
    """The lecture's α has no ½. After a round, the wrong rows should hold half of the weight."""
    return faulty_adaboost(X, y, X_new, cost, n_rounds, share=0.5)


@costly_adaboost.mistake("Mistakes are counted, not weighed", keeps=0.25)
def _(X, y, X_new, cost, n_rounds):
    """A stump's error is the total weight of the rows that it gets wrong."""
    return faulty_adaboost(X, y, X_new, cost, n_rounds, error=lambda w, wrong: wrong.mean())


@costly_adaboost.mistake("The weights are not rescaled after a round", keeps=0.5)
def _(X, y, X_new, cost, n_rounds):
    """The weights must sum to 1 in every round, or a stump's error is not a share."""
    return faulty_adaboost(X, y, X_new, cost, n_rounds, total=lambda w: 1)


@costly_adaboost.mistake("The starting weights do not sum to 1", keeps=0.75)
def _(X, y, X_new, cost, n_rounds):
    """Divide them by their own total, and not by the number of rows."""
    return faulty_adaboost(X, y, X_new, cost, n_rounds, first_total=len)


@checks.question(
    barred=["sklearn._loss"],
    parts=[Part(loss) for loss in ("huber", "exponential", "poisson", "costly_log")],
)
def pseudo_residuals(rng):
    yield Case("huber", np.array([4.0, 2.0, 0.0]), np.array([1.0, 2.5, 5.0]), part="huber")
    y, F = np.array([2.5, -1.0, 3.0, 0.25]), np.array([1.0, 0.5, 3.0, -1.0])
    yield Case("huber", y, F, note="Two residuals are exactly δ in size.", part="huber")
    targets = {"huber": [-4, 4, 0], "exponential": [-1, 1], "poisson": [0, 2, 7]}
    for loss, values in (targets | {"costly_log": [0, 1]}).items():
        y = rng.permutation(values * 3)
        yield Case(loss, y, rng.normal(scale=1.5, size=len(y)).round(2), part=loss)


@pseudo_residuals.mistake("The gradient, not its negative", keeps=0.5)
def _(loss, y, F):
    """These point uphill. A prediction that is too low needs a positive pseudo-residual."""
    return -checks.solution.pseudo_residuals(loss, y, F)


@pseudo_residuals.mistake("The residual for every loss")
def _(loss, y, F):
    """The pseudo-residual equals the residual only for squared loss."""
    return y - F


@pseudo_residuals.mistake("The label is multiplied by 3, and not the loss")
def _(loss, y, F):
    """Multiplying a row's loss by 3 multiplies its whole derivative by 3."""
    if loss == "costly_log":
        return 3 * y - expit(F)
    return checks.solution.pseudo_residuals(loss, y, F)


@checks.question(barred=ENSEMBLES)
def log_loss_rounds(rng):
    emails, leaves = np.array([0, 0, 1, 0, 1]), np.array([[1, 1, 2, 2, 2], [1, 1, 1, 1, 2]])
    yield Case(emails, leaves, 0.5, note="These are the lecture's five emails.")
    few, many = [0, 3, 4], [1, 2, 5, 8, 13, 21, 40]
    for n_ones, n_rounds, eta, numbers in ((3, 1, 1.0, few), (8, 3, 0.3, many), (4, 5, 0.1, few)):
        y = (rng.permutation(12) < n_ones).astype(int)
        yield Case(y, rng.choice(numbers, size=(n_rounds, 12)), eta)


def newton_step(y, p):
    return np.sum(y - p) / np.sum(p * (1 - p))


def faulty_rounds(y, leaves, eta, *, start=logit, step=newton_step, moved=np.ones_like):
    F = np.full(len(y), start(y.mean()))
    for leaf in leaves:
        p = expit(F)
        steps = [step(y[leaf == number], p[leaf == number]) for number in leaf]
        F = F + eta * moved(leaf) * steps
    return expit(F)


@log_loss_rounds.mistake("A leaf's value is its mean pseudo-residual", keeps=0.25)
def _(y, leaves, eta):
    """That is a change in probability. The Newton step turns it into a change in raw score."""
    return faulty_rounds(y, leaves, eta, step=lambda y, p: np.mean(y - p))


@log_loss_rounds.mistake("The first raw score is a probability", keeps=0.5)
def _(y, leaves, eta):
    """The share of class 1 is the best probability. The raw score is its log-odds."""
    return faulty_rounds(y, leaves, eta, start=lambda share: share)


@log_loss_rounds.mistake("Starting from zero", keeps=0.5)
def _(y, leaves, eta):
    """A raw score of 0 is the best constant only if the two classes are equally common."""
    return faulty_rounds(y, leaves, eta, start=lambda share: 0.0)


@log_loss_rounds.mistake("Raw scores, not probabilities", keeps=0.75)
def _(y, leaves, eta):
    """The raw scores are right. Pass them through the sigmoid at the end."""
    return logit(checks.solution.log_loss_rounds(y, leaves, eta))


@log_loss_rounds.mistake("The learning rate is ignored", keeps=0.75)
def _(y, leaves, eta):
    """Multiply each leaf's value by η before you add it."""
    return checks.solution.log_loss_rounds(y, leaves, 1.0)


@log_loss_rounds.mistake("The probabilities are one round old", keeps=0.75)
def _(y, leaves, eta):
    """The last round changes the raw scores too. Apply the sigmoid once more, after the loop."""
    return faulty_rounds(y, leaves[:-1], eta)


@log_loss_rounds.mistake("The leaves are taken to be numbered 0, 1, 2 …", keeps=0.75)
def _(y, leaves, eta):
    """Some leaves then never get their step. Loop over the numbers that occur."""
    return faulty_rounds(y, leaves, eta, moved=lambda leaf: leaf < len(set(leaf)))


@log_loss_rounds.mistake("The mean of the rows' own Newton steps", keeps=0.5)
def _(y, leaves, eta):
    """A leaf's step is one sum divided by another, and not a mean of ratios."""
    F = np.full(len(y), logit(y.mean()))
    for leaf in leaves:
        p = expit(F)
        F += eta * np.array([np.mean(((y - p) / (p * (1 - p)))[leaf == own]) for own in leaf])
    return expit(F)


def try_on_ames(answer, seed):
    """Your function is given 600 houses that the seed chooses, with prices in a made-up currency.

    Its model is then inspected, and it predicts the other houses.
    """
    from functools import wraps
    from unittest.mock import patch

    from sklearn.ensemble import HistGradientBoostingRegressor

    fit, own_shares, n_rows = HistGradientBoostingRegressor.fit, {}, {}

    @wraps(fit)
    def watched_fit(self, X, y, *args, **options):
        # Validation rows that are passed to fit take the place of validation_fraction.
        n_own = 0 if options.get("y_val") is None else len(options["y_val"])
        own_shares[self], n_rows[self] = round(n_own / (n_own + len(y)), 2), n_own + len(y)
        return fit(self, X, y, *args, **options)

    text = ["Neighborhood", "Kitchen Qual", "Garage Type"]
    numbers = ["Overall Qual", "Gr Liv Area", "Total Bsmt SF", "Year Built", "Lot Frontage"]
    X, y = datasets.load_ames()
    rng = np.random.default_rng(seed)
    X, y, rows = X[text + numbers], y * rng.uniform(2, 9), rng.permutation(len(y))
    X = X.assign(**{f"Batch {seed}": 0})  # a model that was fitted beforehand lacks this column
    train, new = rows[:600], rows[600:]
    typed = y.iloc[train] * np.where(np.arange(600) < 30, 10, 1)
    with patch.object(HistGradientBoostingRegressor, "fit", watched_fit):
        model = answer(X.iloc[train].astype(dict.fromkeys(text, object)), typed, seed)
    if not isinstance(model, HistGradientBoostingRegressor) or not hasattr(model, "n_iter_"):
        return "something other than a fitted HistGradientBoostingRegressor"
    is_named = hasattr(model, "feature_names_in_")
    unnamed = X.columns if model.n_features_in_ == X.shape[1] else []  # fitted to X as an array
    columns = np.array(model.feature_names_in_ if is_named else unnamed)
    if not set(X.columns) - set(text) <= set(columns):
        return "a model that lacks some of the numeric columns, or their names"
    categorical = [] if model.is_categorical_ is None else columns[model.is_categorical_].tolist()
    # Text that became dummies or codes costs its own part, and the loss is still judged.
    encoded = pd.get_dummies(X[text], dtype=int).join(X)
    for name in set(text) - set(categorical):
        encoded[name] = pd.Categorical(X[name], sorted(X[name].iloc[train].dropna().unique())).codes
    houses = encoded.iloc[new].reindex(columns=columns, fill_value=0)
    predictions = model.predict(houses if is_named else houses.to_numpy())
    is_close = np.mean(np.abs(predictions - y.iloc[new])) < 0.15 * y.mean()
    asked = ["max_depth", "learning_rate", "max_iter", "n_iter_no_change", "random_state"]
    held_out = own_shares.get(model) or model.validation_fraction or 0  # a share, or a count
    n_used = n_rows.get(model, len(train))
    uses_the_rows = n_used >= 0.85 * len(train)  # leaves room to drop the mistyped prices
    return {
        "categorical features": sorted(categorical),
        "early stopping is on": bool(model.do_early_stopping_),
        **{name: getattr(model, name) for name in asked},
        "validation_fraction": held_out / len(train) if held_out >= 1 else held_out,
        "the houses go to training or validation": uses_the_rows or f"only {n_used} of them",
        "error is under 15% of the mean price": bool(is_close) or f"no, with loss={model.loss}",
        "the loss resists wrong prices": model.loss not in ("squared_error", "poisson", "gamma"),
    }


@checks.question(
    barred=[],
    call=try_on_ames,
    slow=True,
    parts=[
        Part("categorical features", 3, of="categorical features"),
        Part(
            "the trees' settings and the seed",
            2,
            of=["max_depth", "learning_rate", "max_iter", "random_state"],
        ),
        Part(
            "early stopping",
            3,
            of=[
                "early stopping is on",
                "n_iter_no_change",
                "validation_fraction",
                "the houses go to training or validation",
            ],
        ),
        Part(
            "a loss that is not misled",
            4,
            of=["error is under 15% of the mean price", "the loss resists wrong prices"],
        ),
    ],
)
def fit_price_model(rng):
    yield Case(0)
    yield Case(int(rng.integers(1, 10_000)))


def refitted(X, y, seed, **changes):
    model = checks.solution.fit_price_model(X[:100], y[:100], seed).set_params(**changes)
    return model.fit(X.astype(dict.fromkeys(X.columns[:3], "category")), y)


@fit_price_model.mistake("The loss follows the mistyped prices")
def _(X, y, seed):
    """Under squared loss, a few huge residuals decide the splits. Choose another loss."""
    return refitted(X, y, seed, loss="squared_error")


@fit_price_model.mistake("Early stopping is off")
def _(X, y, seed):
    """On a table of this size, scikit-learn stops early only if you ask it to."""
    return refitted(X, y, seed, early_stopping="auto")
