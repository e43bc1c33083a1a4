"""Cases and known mistakes for exercise 03."""

import math

import numpy as np

from course_lib import DecisionTreeClassifier
from course_lib.classroom.exercises import ALGORITHMS, ENSEMBLES, Case, Checks, Code, Part, near

checks = Checks(__file__)


@checks.question(barred=ALGORITHMS, replaced_by="vote_accuracy")
def majority_accuracy(rng):
    yield Case(0.6, 3)
    yield Case(0.7, 1)
    for q in (rng.uniform(0.3, 0.48), *rng.uniform(0.52, 0.7, size=3)):
        yield Case(round(q, 2), 2 * rng.integers(2, 12) + 1)


@majority_accuracy.mistake("Only the narrowest majority")
def _(q, B):
    """Larger majorities win too, up to the one in which everybody is right."""
    return math.comb(B, B // 2 + 1) * q ** (B // 2 + 1) * (1 - q) ** (B // 2)


@majority_accuracy.mistake("The largest minority is counted too", keeps=0.5)
def _(q, B):
    """With three voters, B // 2 is 1, and one right voter is outvoted."""
    return sum(math.comb(B, k) * q**k * (1 - q) ** (B - k) for k in range(B // 2, B + 1))


@majority_accuracy.mistake("The unanimous vote is left out", keeps=0.5)
def _(q, B):
    """A range stops before its end, and all B voters can be right."""
    return sum(math.comb(B, k) * q**k * (1 - q) ** (B - k) for k in range(B // 2 + 1, B))


@checks.question(barred=ENSEMBLES, replaced_by="vote_or_abstain")
def majority_vote(rng):
    yield Case(np.array([[0, 1, 2, 0], [0, 1, 0, 2], [1, 1, 2, 0]]))
    yield Case(np.array([[2, 0], [1, 3]]), note="Both rows are ties.")
    yield Case(np.array([[1, 0, 2]]), note="There is only one tree.")
    for n_classes in (2, 3, 5):
        yield Case(rng.integers(n_classes, size=(rng.integers(4, 9), 10)))


@majority_vote.mistake("Class numbers are averaged")
def _(votes):
    """Classes are names, not amounts: votes for 0 and 2 say nothing for 1. Count them."""
    return votes.mean(axis=0).round().astype(int)


@majority_vote.mistake("One result for each tree", keeps=0.5)
def _(votes):
    """The trees vote on each row, so count down the columns."""
    return [np.bincount(line).argmax() for line in votes]


@majority_vote.mistake("Your ties go to the first tree's class", keeps=0.75)
def _(votes):
    """The order of the trees should not matter. Give a tie to the lowest class."""
    return [max(column, key=column.count) for column in votes.T.tolist()]


@checks.question(barred=ENSEMBLES, replaced_by="disputed_rows")
def soft_vote(rng):
    yield Case(np.array([[[0.6, 0.4]], [[0.55, 0.45]], [[0.05, 0.95]]]))
    yield Case(np.array([[[0.8, 0.2]], [[0.75, 0.25]], [[0.1, 0.9]]]))
    for n_classes in (2, 3, 4):
        twentieths = rng.multinomial(20, rng.dirichlet(np.ones(n_classes), size=(5, 12)))
        totals = np.sort(twentieths.sum(axis=0))
        yield Case(twentieths[:, totals[:, -1] > totals[:, -2]] / 20)


@soft_vote.mistake("A hard vote")
def _(probabilities):
    """Picking each tree's class first loses how sure it was. Combine the probabilities."""
    return checks.solution.majority_vote(probabilities.argmax(axis=2))


@soft_vote.mistake("A probability in place of a class", keeps=0.5)
def _(probabilities):
    """That is how sure the vote is. Return the class that has this probability."""
    return probabilities.mean(axis=0).max(axis=1)


@soft_vote.mistake("The most confident tree decides")
def _(probabilities):
    """Every tree counts in a soft vote, so several fairly sure trees can beat one surer tree."""
    return probabilities.max(axis=0).argmax(axis=1)


@checks.question(barred=ALGORITHMS, replaced_by="largest_correlation")
def variance_of_mean(rng):
    yield Case(8.0, 0.25, 4)
    yield Case(3.0, 1.0, 50, note="The predictions are copies of each other.")
    for B in (1, *rng.integers(2, 60, size=3)):
        yield Case(round(rng.uniform(2, 9), 1), round(rng.uniform(0.1, 0.9), 2), B)


@variance_of_mean.mistake("Averaging divides the variance by B")
def _(sigma2, rho, B):
    """Only for independent predictions. The part that they share does not average out."""
    return sigma2 / B


@variance_of_mean.mistake("The variance is squared again", keeps=0.5)
def _(sigma2, rho, B):
    """sigma2 is already σ²."""
    return checks.solution.variance_of_mean(sigma2**2, rho, B)


@variance_of_mean.mistake("The shared part is counted twice", keeps=0.5)
def _(sigma2, rho, B):
    """Try B = 1, which must give sigma2. Only the part that is not shared is divided by B."""
    return rho * sigma2 + sigma2 / B


def watch_models(bagged_predict, n, B, seed):
    """Your function gets n rows, and models that report what they were fitted to."""
    fits = []

    class Model:
        def get_params(self, deep=True):  # for scikit-learn's clone
            return {}

        def fit(self, X, y, sample_weight=None):
            counts = 1 if sample_weight is None else np.asarray(sample_weight).astype(int)
            self.rows = np.repeat(np.asarray(X)[:, 0], counts)
            fits.append([self.rows, np.repeat(y, counts), self.predict(X_new)])
            return self

        def predict(self, X):
            return np.asarray(X)[:, 0] * self.rows.mean() + self.rows.std()

    X = np.column_stack([np.arange(n), np.ones(n)])
    X_new = np.array([[1.0, 1], [-2, 1], [5, 1]])

    def run(seed):
        return bagged_predict(Model, X, 10 * np.arange(n), X_new, B, np.random.default_rng(seed))

    return run(seed), fits.copy(), run(seed), run(seed + 1)


def describe_models(result, n):
    returned, fits, repeated, reseeded = result
    samples, targets, predictions = zip(*fits, strict=True)
    mean = np.mean(predictions, axis=0)
    return {
        "calls of fit": len(fits),
        "rows in a sample": np.mean([len(rows) for rows in samples]),
        "share of the rows in a sample": np.mean([len(set(rows)) / n for rows in samples]),
        "every row is in some sample": len(set(np.concatenate(samples))) == n,
        "each fit has its own sample": len({tuple(sorted(s)) for s in samples}) == len(fits),
        "rows keep their targets": np.allclose(10 * np.hstack(samples), np.hstack(targets)),
        "returns the mean prediction": np.shape(returned) == (3,) and np.allclose(returned, mean),
        "same seed, same result": np.allclose(returned, repeated),
        "another seed, another result": not np.array_equal(returned, reseeded),
    }


def sampling_parts(sampling):
    drawn = ["rows in a sample", "share of the rows in a sample", "every row is in some sample"]
    return [
        Part("a sample for each model"),
        Part(sampling, 3, of=drawn),
        Part("the mean prediction", of="returns the mean prediction"),
        Part("randomness from rng", of=["same seed, same result", "another seed, another result"]),
    ]


@checks.question(
    barred=ENSEMBLES,
    call=watch_models,
    measure=describe_models,
    replaced_by="half_sample_predict",
    parts=sampling_parts("bootstrap samples"),
)
def bagged_predict(rng):
    for n, B in rng.integers(30, 50, size=(2, 2)):
        expected = {
            "calls of fit": B,
            "rows in a sample": n,
            # The mean of 30 samples of 30 rows has a standard deviation of 0.011.
            "share of the rows in a sample": near(1 - (1 - 1 / n) ** n, 0.06),
            "every row is in some sample": True,
            "each fit has its own sample": True,
            "rows keep their targets": True,
            "returns the mean prediction": True,
            "same seed, same result": True,
            "another seed, another result": True,
        }
        yield Case(n, B, rng.integers(1000), facts={"n": n}, expect=expected)


def average_over(samples, make_model, X, y, X_new):
    return np.mean([make_model().fit(X[rows], y[rows]).predict(X_new) for rows in samples], axis=0)


@bagged_predict.mistake("Sampling without replacement")
def _(make_model, X, y, X_new, B, rng):
    """A shuffle gives every model the same rows. A row must be free to come up again."""
    return average_over([rng.permutation(len(y)) for _ in range(B)], make_model, X, y, X_new)


@bagged_predict.mistake("One sample for every model", keeps=0.25)
def _(make_model, X, y, X_new, B, rng):
    """Models that get the same rows are copies of each other. Draw again for each one."""
    return average_over([rng.integers(len(y), size=len(y))] * B, make_model, X, y, X_new)


@bagged_predict.mistake("Bagging uses smaller subsets")
def _(make_model, X, y, X_new, B, rng):
    """A bootstrap sample has as many rows as the training set. Only about 63% are distinct."""
    samples = [rng.permutation(len(y))[: int(0.632 * len(y))] for _ in range(B)]
    return average_over(samples, make_model, X, y, X_new)


@bagged_predict.mistake("X and y are resampled separately")
def _(make_model, X, y, X_new, B, rng):
    """That parts the rows from their targets. Draw row numbers once, and use them for both."""
    models = [make_model().fit(rng.choice(X, len(y)), rng.choice(y, len(y))) for _ in range(B)]
    return np.mean([model.predict(X_new) for model in models], axis=0)


@checks.question(
    barred=ALGORITHMS, parts=[Part("the squared bias", of=0), Part("the variance", of=1)]
)
def bias_variance(rng):
    for depth in (1, 2, 4):
        make_model = Code(f"lambda: course_lib.DecisionTreeRegressor(max_depth={depth})")
        seeded = f"rng=np.random.default_rng({rng.integers(1000)})"
        draw = Code(f"lambda {seeded}: datasets.make_curve(25, random_state=rng)")
        grid = np.sort(rng.uniform(0, 10, size=(6, 1)).round(1), axis=0)
        truth = Code(f"datasets.true_curve({grid.ravel().tolist()})")
        yield Case(make_model, draw, grid, truth, rng.integers(5, 12))
    note = "The true values are integers, but the predictions are not."
    yield Case(make_model, draw, np.array([[1], [4], [8]]), np.array([1, 0, 2]), 5, note=note)
    booster = "__import__('sklearn.ensemble').ensemble.GradientBoostingRegressor"
    make_model = Code(f"lambda: {booster}(n_estimators=5, max_depth=1, warm_start=True)")
    note = "This model keeps its old trees if it is fitted again."
    yield Case(make_model, draw, grid, truth, 4, note=note)


def fits_of(make_model, draw, grid, n_sets):
    return np.array([make_model().fit(*draw()).predict(grid) for _ in range(n_sets)])


@bias_variance.mistake("The whole error is called bias")
def _(make_model, draw, grid, truth, n_sets):
    """Bias compares the truth with the mean of the fits, so average the fits before you square."""
    fits = fits_of(make_model, draw, grid, n_sets)
    return np.mean((fits - truth) ** 2), fits.var(axis=0).mean()


@bias_variance.mistake("One model is fitted again and again", keeps=0.75)
def _(make_model, draw, grid, truth, n_sets):
    """Some models remember their last fit. Call `make_model()` once for each training set."""
    model = make_model()
    return checks.solution.bias_variance(lambda: model, draw, grid, truth, n_sets)


@bias_variance.mistake("Biases cancel along the grid")
def _(make_model, draw, grid, truth, n_sets):
    """Too high here and too low there is still biased. Square at each point, and then average."""
    fits = fits_of(make_model, draw, grid, n_sets)
    return np.mean(fits - truth) ** 2, fits.var(axis=0).mean()


@bias_variance.mistake("Variance along the grid")
def _(make_model, draw, grid, truth, n_sets):
    """That is how much a curve rises and falls. Fix a point, and look across training sets."""
    fits = fits_of(make_model, draw, grid, n_sets)
    return np.mean((fits.mean(axis=0) - truth) ** 2), fits.var(axis=1).mean()


@bias_variance.mistake("The variance is divided by n_sets − 1", keeps=0.75)
def _(make_model, draw, grid, truth, n_sets):
    """Divide by n_sets, so that the squared bias and the variance add up to the error."""
    squared_bias, variance = checks.solution.bias_variance(make_model, draw, grid, truth, n_sets)
    return squared_bias, variance * n_sets / (n_sets - 1)


@bias_variance.mistake("The bias is not squared", keeps=0.5)
def _(make_model, draw, grid, truth, n_sets):
    """Square the gap between the mean fit and the truth at each point, before you average."""
    fits = fits_of(make_model, draw, grid, n_sets)
    return np.mean(np.abs(fits.mean(axis=0) - truth)), fits.var(axis=0).mean()


@bias_variance.mistake("Sums over the grid", keeps=0.75)
def _(make_model, draw, grid, truth, n_sets):
    """Average over the grid, so that the result does not grow with the number of points."""
    means = checks.solution.bias_variance(make_model, draw, grid, truth, n_sets)
    return len(grid) * np.array(means)


@bias_variance.mistake("The predictions are cut to integers", keeps=0.75)
def _(make_model, draw, grid, truth, n_sets):
    """An array made like one of integers holds only integers. Make an array of floats."""
    fits = fits_of(make_model, draw, grid, n_sets).astype(truth.dtype)
    return np.mean((fits.mean(axis=0) - truth) ** 2), fits.var(axis=0).mean()


@checks.question(
    barred=ENSEMBLES, parts=[Part("the trees' error", of=0), Part("the vote's error", of=1)]
)
def crowd_errors(rng):
    # Among 21 trees, some email is decided by a single vote.
    for B, starts, seed in ((21, (0, 10), 0), (5, rng.permutation(20)[:2], rng.integers(1000))):
        # A number of test emails that varies keeps a copied error rate from being right by luck.
        train, test = f"iloc[{starts[0]}:4600:20]", f"iloc[{starts[1]}:4600:20][{seed % 60}:]"
        data = [Code(f"datasets.load_spam()[{i}].{rows}") for rows in (train, test) for i in (0, 1)]
        seeded = f"np.random.default_rng({seed})"
        yield Case(*data, Code(f"{seeded}.integers(230, size=({B}, 230))"))
    # With pure leaves, a soft vote is a hard one. No leaf here is split evenly between the classes.
    tables = "datasets.load_spam()[0][['capitalAve']]", "datasets.load_spam()[1]"
    data = [Code(f"{table}.iloc[{start}:4600:20]") for start in (0, 10) for table in tables]
    samples = Code("np.random.default_rng(0).integers(230, size=(3, 230))")
    yield Case(*data, samples, note="There is one feature, so some leaves hold both classes.")


@crowd_errors.mistake("Accuracy in place of error", keeps=0.75)
def _(X_train, y_train, X_test, y_test, samples):
    """`score` is the share of rows that are right. The error rate is the share that are wrong."""
    return 1 - np.array(checks.solution.crowd_errors(X_train, y_train, X_test, y_test, samples))


@crowd_errors.mistake("A vote is as good as its average voter")
def _(X_train, y_train, X_test, y_test, samples):
    """Take the vote on each email first, and only then count the mistakes."""
    trees = [DecisionTreeClassifier().fit(X_train.iloc[s], y_train.iloc[s]) for s in samples]
    return [1 - np.mean([tree.score(X_test, y_test) for tree in trees])] * 2


@crowd_errors.mistake("A soft vote", keeps=0.5)
def _(X_train, y_train, X_test, y_test, samples):
    """In a hard vote, each tree gives one vote to the class that it predicts."""
    trees = [DecisionTreeClassifier().fit(X_train.iloc[s], y_train.iloc[s]) for s in samples]
    soft = trees[0].classes_[sum(tree.predict_proba(X_test) for tree in trees).argmax(axis=1)]
    return 1 - np.mean([tree.score(X_test, y_test) for tree in trees]), np.mean(soft != y_test)


@checks.question(barred=ALGORITHMS, parts=[Part("odd B"), Part("even B")])
def vote_accuracy(rng):
    yield Case(0.6, 2, part="even B")
    yield Case(0.3, 1, part="odd B")
    for B in (3, 4, 6, 7, 9, 2 * rng.integers(4, 10), rng.integers(8, 20)):
        yield Case(round(rng.uniform(0.55, 0.7), 2), B, part="odd B" if B % 2 else "even B")


@vote_accuracy.mistake("A tie always loses")
def _(pi, B):
    """When exactly half of the voters are right, the coin is right half of the time."""
    return sum(math.comb(B, k) * pi**k * (1 - pi) ** (B - k) for k in range(B // 2 + 1, B + 1))


@vote_accuracy.mistake("A tie always wins")
def _(pi, B):
    """When exactly half of the voters are right, the coin is wrong half of the time."""
    return sum(math.comb(B, k) * pi**k * (1 - pi) ** (B - k) for k in range((B + 1) // 2, B + 1))


@vote_accuracy.mistake("The unanimous vote is left out", keeps=0.5)
def _(pi, B):
    """A range stops before its end, and all B voters can be right."""
    return checks.solution.vote_accuracy(pi, B) - pi**B


@checks.question(barred=ENSEMBLES, parts=[Part("the vote"), Part("abstaining", 2), Part("ties")])
def vote_or_abstain(rng):
    yield Case(np.array([[0, 1, 2, 0], [0, 1, 0, 2], [1, 1, 2, 1]]), 2, part="abstaining")
    yield Case(np.array([[2, 0, 9], [1, 3, 2]]), 1, note="Every row is a tie.", part="ties")
    yield Case(rng.integers(2, size=(5, 10)) * rng.integers(1, 4, size=10), 1)
    yield Case(rng.integers(3, size=(4, 10)), 1, part="ties")
    for needed in (4, 5, 4):
        yield Case(rng.integers(3, size=(7, 10)), needed, part="abstaining")
    no_ones = np.array([[0, 2, 2], [2, 2, 0], [2, 0, 0]])
    yield Case(no_ones, 1, note="No tree votes for class 1.", part="the vote")


@vote_or_abstain.mistake("Exactly enough votes are refused", keeps=0.75)
def _(votes, needed):
    """A class that has exactly `needed` votes has enough."""
    return checks.solution.vote_or_abstain(votes, needed + 1)


@vote_or_abstain.mistake("Your ties go to the first tree's class")
def _(votes, needed):
    """The order of the trees should not matter. Give a tie to the lowest class."""
    first = [max(column, key=column.count) for column in votes.T.tolist()]
    return np.where(np.less(checks.solution.vote_or_abstain(votes, needed), 0), -1, first)


@vote_or_abstain.mistake("The vote never abstains")
def _(votes, needed):
    """Compare the winner's number of votes with `needed`."""
    return checks.solution.vote_or_abstain(votes, 0)


@checks.question(barred=ENSEMBLES)
def disputed_rows(rng):
    yield Case(np.array([[0.4, 0.9, 0.6], [0.45, 0.8, 0.6], [0.95, 0.7, 0.1]]))
    yield Case(np.array([[0.51, 0.49]] * 11 + [[0.52, 0.48]] + [[0.49, 0.51]] * 11))
    yield Case(np.array([[0.51, 0.49], [0.51, 0.49], [0.1, 0.9]]))
    for B in (3, 5, 7):
        hundredths = 2 * rng.integers(50, size=(B, 30)) + 1  # odd, so no sum is 50 B
        yield Case(hundredths / 100)
    few = np.full((3, 35), 0.1)
    few[:2, [5, 34]] = 0.6  # a set of these two numbers lists 34 first
    yield Case(few, note="The numbers must be in increasing order.")
    yield Case(few[:, 4:7], note="Only one email is disputed. The result is still a sequence.")
    yield Case(few[:, :2], note="No email is disputed.")


@disputed_rows.mistake("Only one kind of disagreement", keeps=0.5)
def _(p_spam):
    """Either vote can be the one that says spam."""
    return [i for i in checks.solution.disputed_rows(p_spam) if p_spam[:, i].mean() > 0.5]


@disputed_rows.mistake("True and False, not the emails' numbers", keeps=0.5)
def _(p_spam):
    """The right emails are marked. np.flatnonzero turns the marks into their numbers."""
    return np.isin(range(p_spam.shape[1]), checks.solution.disputed_rows(p_spam))


@disputed_rows.mistake("The trees disagree, not the votes")
def _(p_spam):
    """Find each vote's prediction first, and then compare the two."""
    return np.flatnonzero((p_spam.min(axis=0) < 0.5) & (p_spam.max(axis=0) > 0.5))


@disputed_rows.mistake("The numbers are inside a tuple", keeps=0.75)
def _(p_spam):
    """np.where returns a tuple of arrays. Take its first, or use np.flatnonzero."""
    return (checks.solution.disputed_rows(p_spam),)


@disputed_rows.mistake("A single email comes back as a bare number", keeps=0.75)
def _(p_spam):
    """`squeeze` removes every axis of length 1, even the last. `ravel` always leaves one."""
    return checks.solution.disputed_rows(p_spam).squeeze()


@disputed_rows.mistake("The numbers are in a set's order", keeps=0.75)
def _(p_spam):
    """These are the right emails. Sort them."""
    return list(set(checks.solution.disputed_rows(p_spam).tolist()))


@disputed_rows.mistake("Just under half of the trees win the hard vote", keeps=0.5)
def _(p_spam):
    """`B // 2` rounds down. A majority of 5 trees is 3."""
    hard = (p_spam > 0.5).sum(axis=0) >= len(p_spam) // 2
    return np.flatnonzero(hard != (p_spam.mean(axis=0) > 0.5))


@checks.question(barred=ALGORITHMS)
def largest_correlation(rng):
    yield Case(8.0, 4, 3.5)
    for B in rng.integers(5, 30, size=3):
        yield Case(round(rng.uniform(6, 9), 1), B, round(rng.uniform(2, 5), 1))


@largest_correlation.mistake("Only the floor is counted")
def _(sigma2, B, target):
    """That needs infinitely many trees. With B trees, the second term adds variance too."""
    return target / sigma2


@largest_correlation.mistake("The shared part is counted twice", keeps=0.5)
def _(sigma2, B, target):
    """The second term also contains the correlation, in its factor 1 − ρ."""
    return target / sigma2 - 1 / B


@largest_correlation.mistake("The variance is squared again", keeps=0.5)
def _(sigma2, B, target):
    """sigma2 is already σ²."""
    return checks.solution.largest_correlation(sigma2**2, B, target)


@checks.question(
    barred=ENSEMBLES,
    call=watch_models,
    measure=describe_models,
    parts=sampling_parts("half of the rows, without replacement"),
)
def half_sample_predict(rng):
    # round(n / 2) would be right for 41 rows, since Python rounds 20.5 down.
    for n in (43, 2 * rng.integers(15, 25)):
        B = rng.integers(30, 50)
        yield Case(n, B, rng.integers(1000), facts={"n": n})


@half_sample_predict.mistake("Sampling with replacement")
def _(make_model, X, y, X_new, B, rng):
    """Here no row may come up twice in one sample."""
    return average_over(rng.integers(len(y), size=(B, len(y) // 2)), make_model, X, y, X_new)


@half_sample_predict.mistake("One sample for every model", keeps=0.25)
def _(make_model, X, y, X_new, B, rng):
    """Models with the same rows are copies of each other. Draw for each one, from all the rows."""
    return average_over([rng.permutation(len(y))[: len(y) // 2]] * B, make_model, X, y, X_new)


def try_on_spam(answer, seed):
    """Your function gets 200 emails and three folds. Its models are then scored again."""
    from sklearn.ensemble import BaggingClassifier
    from sklearn.model_selection import KFold

    from course_lib.datasets import load_spam

    X, y = (part.iloc[seed % 23 :: 23][:200] for part in load_spam())
    folds = KFold(3, shuffle=True, random_state=seed + 1)
    models, training_errors, test_errors = answer(X, y, folds, seed)
    if len(models) != 3 or not all(isinstance(m, BaggingClassifier) for m in models):
        return "something other than three of scikit-learn's BaggingClassifier"
    pairs = list(zip(models, folds.split(X), strict=True))
    errors = np.array([[1 - m.score(X.iloc[r], y.iloc[r]) for r in fold] for m, fold in pairs])

    def name(numbers):
        for rows, rates in zip(("training", "held-out"), errors.T, strict=True):
            for kind, values in {"error rates": rates, "accuracies": 1 - rates}.items():
                if np.shape(numbers) == (3,) and np.allclose(numbers, values):
                    return f"the {kind} on the {rows} rows"
        return "numbers that your models do not give on the folds that you were given"

    return {
        "trees": [len(m.estimators_) for m in models],
        "min_samples_leaf": [m.estimators_[0].min_samples_leaf for m in models],
        "random_state is the seed": all(m.random_state == seed for m in models),
        "rows in a bootstrap sample": [len(m.estimators_samples_[0]) for m in models],
        "training_errors": name(training_errors),
        "test_errors": name(test_errors),
    }


@checks.question(
    barred=[],
    call=try_on_spam,
    slow=True,
    parts=[
        Part("the models", 2, of=["trees", "min_samples_leaf", "random_state is the seed"]),
        Part("the training errors", of="training_errors"),
        Part("the test errors", of="test_errors"),
    ],
)
def bagging_by_fold(rng):
    yield Case(1)
    yield Case(int(rng.integers(2, 10_000)))


@bagging_by_fold.mistake("Accuracy in place of error")
def _(X, y, folds, seed):
    """cross_validate scores a classifier by its accuracy. The error rate is 1 minus that."""
    models, training_errors, test_errors = checks.solution.bagging_by_fold(X, y, folds, seed)
    return models, 1 - training_errors, 1 - test_errors


@bagging_by_fold.mistake("The models saw the held-out rows")
def _(X, y, folds, seed):
    """Return the models that cross_validate fitted, and do not fit them again."""
    models, *errors = checks.solution.bagging_by_fold(X, y, folds, seed)
    return [model.fit(X, y) for model in models], *errors
