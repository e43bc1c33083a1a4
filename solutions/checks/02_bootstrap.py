"""Cases and known mistakes for exercise 02."""

import numpy as np

from course_lib import datasets
from course_lib.classroom.exercises import (
    ALGORITHMS,
    BOOTSTRAPS,
    Case,
    Checks,
    Code,
    Part,
    generator,
    near,
)

checks = Checks(__file__)


@checks.question(barred=ALGORITHMS)
def chance_drawn(rng):
    for n, n_draws in [(2, 3), (4, 1), (1, 2), *rng.integers(3, 100, size=(4, 2))]:
        yield Case(n, n_draws)


@chance_drawn.mistake("The chance of being out of bag", keeps=0.5)
def _(n, n_draws):
    """That is the chance that every draw misses the row."""
    return (1 - 1 / n) ** n_draws


@chance_drawn.mistake("The chances of the draws are added")
def _(n, n_draws):
    """That counts a row twice if it is drawn twice. Start from the chance of missing it."""
    return n_draws / n


@chance_drawn.mistake("The limit for large n")
def _(n, n_draws):
    """That is close only in a large table. Start from the chance that one draw misses the row."""
    return 1 - np.exp(-n_draws / n)


@checks.question(barred=ALGORITHMS, replaced_by="chance_drawn")
def in_bag_share(rng):
    for n in (2, 1, 3, *rng.integers(3, 200, size=4)):
        yield Case(n)


@in_bag_share.mistake("The out-of-bag share", keeps=0.5)
def _(n):
    """That is the chance that every draw misses the row."""
    return (1 - 1 / n) ** n


@in_bag_share.mistake("The limit for large n")
def _(n):
    """63.2% is only what the share tends to. Start from the chance that one draw misses the row."""
    return 1 - np.exp(-1)


def many_resamples(resample, n, seed):
    """Your function is called 500 times with n and one generator, then with a new one."""
    rng = np.random.default_rng(seed)
    return [resample(n, rng) for _ in range(500)], resample(n, np.random.default_rng(seed))


def describe_resamples(result, n):
    resamples, repeated = result
    drawn = np.concatenate(resamples)
    return {
        "rows in a resample": np.mean([len(rows) for rows in resamples]),
        "all are row numbers": drawn.dtype.kind == "i" and np.isin(drawn, range(n)).all(),
        "share in the bag": np.mean([len(set(rows)) / n for rows in resamples]),
        "draws of the rarest row, per resample": min(np.sum(drawn == i) for i in range(n)) / 500,
        "calls differ": len({tuple(rows) for rows in resamples}) > 250,
        "same seed, same rows": resamples[0] == repeated,
    }


def many_stratified(stratified_resample, y, seed):
    """Your function is called 300 times with y and one generator, then with a new one."""
    rng = np.random.default_rng(seed)
    resamples = [stratified_resample(y.copy(), rng) for _ in range(300)]
    return resamples, stratified_resample(y.copy(), np.random.default_rng(seed))


def describe_stratified(result, y):
    resamples, repeated = result
    drawn = np.concatenate(resamples)
    if drawn.dtype.kind not in "if" or not np.isin(drawn, range(len(y))).all():
        return {"all are row numbers": False}
    are_integers, drawn = drawn.dtype.kind == "i", drawn.astype(int)
    counts = np.array([np.bincount(np.array(rows, int), minlength=len(y)) for rows in resamples])
    # Between classes, the counts' covariances are 0, give or take 0.06.
    covariances = np.cov(counts.T)[np.not_equal.outer(y, y)]
    return {
        "all are row numbers": True,
        "they are integers": are_integers,
        "each class keeps its size": all(
            sorted(y[np.array(rows, int)]) == sorted(y) for rows in resamples
        ),
        "calls differ": len({tuple(rows) for rows in resamples}) > 150,
        "share in the bag": np.mean([len(set(rows)) / len(y) for rows in resamples]),
        "draws of the rarest row, per resample": np.bincount(drawn, minlength=len(y)).min() / 300,
        "no class copies another's draws": covariances.max() < 0.5,
        "same seed, same rows": resamples[0] == repeated,
    }


RESAMPLERS = [*BOOTSTRAPS, "sklearn.utils.resample"]


@checks.question(
    barred=RESAMPLERS,
    call=many_stratified,
    measure=describe_stratified,
    parts=[
        Part("drawing within each class", 3),
        Part("randomness from rng", of="same seed, same rows"),
    ],
)
def stratified_resample(rng):
    # Classes of one size get the same draws if each starts again from one seed.
    for labels, sizes in (
        ([0, 1, 2], [15, 4, 1]),
        ([False, True], [9, 9]),
        (["ham", "spam", "junk"], rng.integers(5, 14, 2)),
    ):
        sizes = np.resize(sizes, len(labels))
        y = rng.permutation(np.repeat(labels, sizes))
        in_bag = np.average([checks.solution.chance_drawn(n, n) for n in sizes], weights=sizes)
        expected = {
            "all are row numbers": True,
            "they are integers": True,
            "each class keeps its size": True,
            "calls differ": True,  # a fixed seed spoils the shares too, so name this first
            "share in the bag": near(in_bag, 0.03),
            "draws of the rarest row, per resample": near(1, 0.4),
            "no class copies another's draws": True,
            "same seed, same rows": True,
        }
        yield Case(y, rng.integers(1000), facts={"y": y}, expect=expected)


@stratified_resample.mistake("An ordinary bootstrap sample")
def _(y, rng):
    """The classes change their sizes. Draw from each class's rows separately."""
    return rng.integers(len(y), size=len(y))


@stratified_resample.mistake("The row numbers are floats", keeps=0.75)
def _(y, rng):
    """Floats cannot index an array. An empty `np.array([])` turns what joins it into floats."""
    return checks.solution.stratified_resample(y, rng).astype(float)


@stratified_resample.mistake("Sampling without replacement")
def _(y, rng):
    """Every row appears once, so this is only a shuffle. A row must be free to come up again."""
    return rng.permutation(len(y))


@stratified_resample.mistake("A class's last row is never drawn", keeps=0.75)
def _(y, rng):
    """numpy's upper bounds are exclusive."""
    by_class = [np.flatnonzero(y == label) for label in np.unique(y)]
    return np.concatenate([rng.choice(r[: max(len(r) - 1, 1)], len(r)) for r in by_class])


@stratified_resample.mistake("Every class starts from the same seed", keeps=0.5)
def _(y, rng):
    """Classes of one size then get the same draws. Draw them all from rng itself."""
    seed, by_class = rng.integers(2**31), [np.flatnonzero(y == label) for label in np.unique(y)]
    return np.concatenate([np.random.default_rng(seed).choice(r, len(r)) for r in by_class])


@checks.question(
    barred=RESAMPLERS,
    call=many_resamples,
    measure=describe_resamples,
    replaced_by="stratified_resample",
    parts=[
        Part("drawing with replacement", 3),
        Part("randomness from rng", of="same seed, same rows"),
    ],
)
def resample(rng):
    for n in rng.integers(15, 40, size=2):
        expected = {
            "rows in a resample": n,
            "all are row numbers": True,
            "share in the bag": near(checks.solution.in_bag_share(n), 0.025),
            "draws of the rarest row, per resample": near(1, 0.3),
            "calls differ": True,
            "same seed, same rows": True,
        }
        yield Case(n, rng.integers(1000), facts={"n": n}, expect=expected)


@resample.mistake("Sampling without replacement")
def _(n, rng):
    """Every row appears once, so this is only a shuffle. A row must be free to come up again."""
    return rng.permutation(n)


@resample.mistake("The last row is never drawn", keeps=0.75)
def _(n, rng):
    """numpy's upper bounds are exclusive."""
    return rng.integers(n - 1, size=n)


@resample.mistake("Randomness that does not come from rng")
def _(n, rng):
    """The same seed must give the same rows, so draw from the generator that you are given."""
    return np.random.default_rng().integers(n, size=n)


@checks.question(barred=ALGORITHMS)
def oob_counts(rng):
    yield Case(np.array([[0, 2, 2, 0], [1, 1, 1, 0], [2, 0, 1, 1]]), 4)
    for n, n_resamples in rng.integers(3, 9, size=(3, 2)):
        yield Case(rng.integers(n, size=(n_resamples, n)), n)
    yield Case(Code("np.tile([0, 0, 2], (300, 1))"), 3, note="There are 300 bootstrap samples.")


@oob_counts.mistake("The in-bag counts", keeps=0.5)
def _(resamples, n):
    """These are the samples that drew each row. Out of bag means never drawn."""
    return len(resamples) - checks.solution.oob_counts(resamples, n)


@oob_counts.mistake("One count for each bootstrap sample", keeps=0.25)
def _(resamples, n):
    """That is how many rows each sample left out. Count for each row instead."""
    return [n - len(set(rows)) for rows in resamples]


@oob_counts.mistake("A row that is drawn twice is subtracted twice", keeps=0.25)
def _(resamples, n):
    """A sample holds a row or does not, however often it drew it."""
    return len(resamples) - np.bincount(resamples.ravel(), minlength=n)


@oob_counts.mistake("Shares, not counts", keeps=0.75)
def _(resamples, n):
    """Return the number of samples that left each row out, without dividing."""
    return checks.solution.oob_counts(resamples, n) / len(resamples)


@oob_counts.mistake("Rows after the largest one drawn are lost", keeps=0.75)
def _(resamples, n):
    """The last rows can be out of bag too, and only n tells you that they exist."""
    return checks.solution.oob_counts(resamples, resamples.max() + 1)


def in_order(rows):
    return sorted(rows)


@checks.question(barred=ALGORITHMS, measure=in_order, replaced_by="oob_counts")
def oob_rows(rng):
    yield Case(np.array([0, 2, 2, 0, 3]), 5)
    yield Case(np.array([1, 2, 0]), 3, note="Every row is in the bag.")
    for n in rng.integers(8, 40, size=4):
        yield Case(rng.integers(n, size=n), n)


@oob_rows.mistake("The in-bag rows")
def _(rows, n):
    """These are the rows that were drawn. Out of bag means never drawn."""
    return np.unique(rows)


@oob_rows.mistake("Rows after the largest one drawn are lost", keeps=0.75)
def _(rows, n):
    """The last rows can be out of bag too, and only n tells you that they exist."""
    return np.flatnonzero(np.bincount(rows) == 0)


def watch_replicates(standard_error, values, statistic, n_resamples, seed):
    """Your function's statistic reports the resamples that it is given, and its replicates."""
    replicates = {}

    def reporting(sample, axis=None):
        sample = np.asarray(sample)
        lines = sample.ravel() if axis is None else np.moveaxis(sample, axis, -1)
        for line in lines.reshape(-1, lines.shape[-1]):
            replicates[tuple(line.tolist())] = statistic(line)
        return statistic(sample, axis=axis)

    returned = standard_error(values.copy(), reporting, n_resamples, np.random.default_rng(seed))
    replicates.pop(tuple(values.tolist()), None)  # the estimate itself does no harm
    return returned, list(replicates), list(replicates.values())


def describe_replicates(result, values):
    returned, samples, replicates = result
    if len(samples) < 2:
        return {"different resamples": len(samples)}
    spread = np.std(replicates, ddof=1)
    ratio = 1.0 if abs(returned - spread) < 1e-9 else returned / spread
    return {
        "different resamples": len(samples),
        "values in a resample": np.mean([len(sample) for sample in samples]),
        "share of the values in a resample": np.mean([len(set(s)) / len(values) for s in samples]),
        "draws every value, and no other": set(np.concatenate(samples)) == set(values),
        "result ÷ the replicates' standard deviation": ratio,
    }


def watch_clusters(cluster_standard_error, values, groups, statistic, n_resamples, seed):
    """Your function's statistic reports the resamples that it is given, and its replicates."""
    seen = {}

    def reporting(sample, axis=None):
        seen[tuple(np.ravel(sample).tolist())] = replicate = statistic(sample, axis=axis)
        return replicate

    rng = np.random.default_rng(seed)
    returned = cluster_standard_error(values.copy(), groups.copy(), reporting, n_resamples, rng)
    seen.pop(tuple(values.tolist()), None)  # the estimate itself does no harm
    return returned, list(seen), list(seen.values())


def describe_clusters(result, values, groups):
    returned, samples, replicates = result
    if len(samples) < 2:
        return {"different resamples": len(samples)}
    counts = np.array([[sample.count(value) for value in values] for sample in samples])
    _, first_row, group = np.unique(groups, return_index=True, return_inverse=True)
    times_drawn = counts[:, first_row]
    spread = np.std(replicates, ddof=1)
    ratio = 1.0 if abs(returned - spread) < 1e-9 else returned / spread
    return {
        "different resamples": len(samples),
        "groups stay whole": (counts == times_drawn[:, group]).all(),
        "groups in a resample": times_drawn.sum(axis=1).mean(),
        "share of the groups in a resample": np.mean(times_drawn > 0),
        "size of a drawn group ÷ the mean size": counts.mean() / times_drawn.mean(),
        "draws every value, and no other": set(np.concatenate(samples)) == set(values),
        "result ÷ the replicates' standard deviation": ratio,
    }


STANDARD_ERROR = Part("the standard error", of="result ÷ the replicates' standard deviation")


@checks.question(
    barred=BOOTSTRAPS,
    call=watch_clusters,
    measure=describe_clusters,
    parts=[
        Part("drawing whole groups"),
        Part("a group drawn twice counts twice", of="groups in a resample"),
        STANDARD_ERROR,
    ],
)
def cluster_standard_error(rng):
    def case(labels, statistic, rng, unit=0.1):
        groups = rng.permutation(np.repeat(labels, rng.integers(1, 4, size=len(labels))))
        values = (unit * rng.choice(100, size=len(groups), replace=False)).round(1)
        n_resamples = rng.integers(50, 100)
        expected = {
            "different resamples": n_resamples,
            "groups stay whole": True,
            "groups in a resample": len(labels),
            "share of the groups in a resample": near(0.64, 0.06),
            "size of a drawn group ÷ the mean size": near(1, 0.08),
            "draws every value, and no other": True,
            "result ÷ the replicates' standard deviation": 1.0,
        }
        arguments = values, groups, Code(f"np.{statistic}"), n_resamples, rng.integers(1000)
        return Case(*arguments, facts={"values": values, "groups": groups}, expect=expected)

    yield case(np.arange(20), "mean", np.random.default_rng(0), unit=1)  # integers
    yield case([f"bird {number}" for number in range(rng.integers(20, 30))], "median", rng)


@cluster_standard_error.mistake("Rows are drawn, and not groups")
def _(values, groups, statistic, n_resamples, rng):
    """That treats the rows of a group as independent. Draw labels, and take all their rows."""
    return checks.solution.standard_error(values, statistic, n_resamples, rng)


@cluster_standard_error.mistake("Large groups are drawn more often", keeps=0.5)
def _(values, groups, statistic, n_resamples, rng):
    """`groups` has a label once for each of its rows. Draw from the different labels."""
    draws = rng.choice(groups, size=(n_resamples, len(set(groups))))
    resamples = [np.concatenate([values[groups == label] for label in drawn]) for drawn in draws]
    return np.std([statistic(resample) for resample in resamples], ddof=1)


@cluster_standard_error.mistake("Dividing by the square root of the number of resamples")
def _(values, groups, statistic, n_resamples, rng):
    """More resamples cannot make an estimate more certain. Each replicate is a whole estimate."""
    spread = checks.solution.cluster_standard_error(values, groups, statistic, n_resamples, rng)
    return spread / n_resamples**0.5


@cluster_standard_error.mistake("Dividing by B, not by B − 1", keeps=0.75)
def _(values, groups, statistic, n_resamples, rng):
    """np.std divides by the number of replicates unless it is told otherwise. Look up `ddof`."""
    spread = checks.solution.cluster_standard_error(values, groups, statistic, n_resamples, rng)
    return spread * (1 - 1 / n_resamples) ** 0.5


@checks.question(
    barred=BOOTSTRAPS,
    call=watch_replicates,
    measure=describe_replicates,
    replaced_by="cluster_standard_error",
    parts=[Part("the resamples", 2), STANDARD_ERROR],
)
def standard_error(rng):
    def case(values, statistic, n_resamples, seed):
        expected = {
            "different resamples": n_resamples,
            "values in a resample": len(values),
            # The mean of 50 resamples of 20 values has a standard deviation of 0.01.
            "share of the values in a resample": near(
                checks.solution.chance_drawn(len(values), len(values)), 0.06
            ),
            "draws every value, and no other": True,
            "result ÷ the replicates' standard deviation": 1.0,
        }
        statistic = Code(f"np.{statistic}")
        return Case(values, statistic, n_resamples, seed, facts={"values": values}, expect=expected)

    yield case(np.arange(20.0) ** 2, "mean", 50, 0)
    for statistic in ("median", "std"):
        values = rng.choice(2000, size=rng.integers(20, 40), replace=False) / 10
        yield case(values, statistic, rng.integers(50, 100), rng.integers(1000))


@standard_error.mistake("Dividing by B, not by B − 1", keeps=0.75)
def _(values, statistic, n_resamples, rng):
    """np.std divides by the number of replicates unless it is told otherwise. Look up `ddof`."""
    return statistic(rng.choice(values, size=(n_resamples, len(values))), axis=1).std()


@standard_error.mistake("Dividing by the square root of the number of resamples")
def _(values, statistic, n_resamples, rng):
    """More resamples cannot make an estimate more certain. Each replicate is a whole estimate."""
    return checks.solution.standard_error(values, statistic, n_resamples, rng) / n_resamples**0.5


@standard_error.mistake("Dividing by the square root of B, and by B in place of B − 1")
def _(values, statistic, n_resamples, rng):
    """The replicates' spread already is the standard error. For its divisor, look up `ddof`."""
    resamples = rng.choice(values, size=(n_resamples, len(values)))
    return statistic(resamples, axis=1).std() / n_resamples**0.5


@standard_error.mistake("Sampling without replacement")
def _(values, statistic, n_resamples, rng):
    """Every replicate is the same, as happens when the rows are only shuffled."""
    return np.std([statistic(rng.permutation(values)) for _ in range(n_resamples)], ddof=1)


@standard_error.mistake("The textbook formula for a mean")
def _(values, statistic, n_resamples, rng):
    """s / √n holds for the mean alone. The bootstrap has to work for whatever statistic it gets."""
    return values.std(ddof=1) / np.sqrt(len(values))


NO_TAIL = "a share of 0"


@checks.question(barred=BOOTSTRAPS, parts=[Part("the interval", 3), Part(NO_TAIL)])
def tail_interval(rng):
    yield Case(np.arange(11.0), 0.1, 0.3)
    for tails in ((0.025, 0.025), (0.04, 0.01), (0.0, 0.1)):
        replicates = rng.exponential(10, size=rng.integers(40, 80)).round(2)
        yield Case(replicates, *tails, part="" if all(tails) else NO_TAIL)
    yield Case(np.array([3, -4, 0, -4, 7, -1, 3]), 0.25, 0.0, part=NO_TAIL)


@tail_interval.mistake("Both shares counted from the bottom", keeps=0.5)
def _(replicates, below, above):
    """A quantile has its share of the replicates below it, so turn `above` round."""
    return np.quantile(replicates, [below, above])


@tail_interval.mistake("Shares given to np.percentile", keeps=0.5)
def _(replicates, below, above):
    """np.percentile counts from 0 to 100, and np.quantile from 0 to 1."""
    return np.percentile(replicates, [below, 1 - above])


@tail_interval.mistake("The shares are halved", keeps=0.5)
def _(replicates, below, above):
    """`below` and `above` are already the shares of one tail each."""
    return np.quantile(replicates, [below / 2, 1 - above / 2])


@tail_interval.mistake("One share for both tails", keeps=0.25)
def _(replicates, below, above):
    """The tails may differ. The upper end depends on `above`."""
    return np.quantile(replicates, [below, 1 - below])


@tail_interval.mistake("The percentages are cut to whole numbers", keeps=0.5)
def _(replicates, below, above):
    """A share of 0.025 is 2.5%, and `int` makes that 2%."""
    return np.percentile(replicates, [int(100 * below), int(100 * (1 - above))])


@checks.question(barred=BOOTSTRAPS, replaced_by="tail_interval")
def percentile_interval(rng):
    yield Case(np.arange(11.0), 0.8)
    for level in (0.95, 0.9, 0.5):
        yield Case(rng.exponential(10, size=rng.integers(40, 80)).round(2), level)


@percentile_interval.mistake("All of 1 − level in each tail", keeps=0.5)
def _(replicates, level):
    """The share that the interval leaves out is divided between its two sides."""
    return np.quantile(replicates, [1 - level, level])


@percentile_interval.mistake("Shares given to np.percentile", keeps=0.5)
def _(replicates, level):
    """np.percentile counts from 0 to 100, and np.quantile from 0 to 1."""
    return np.percentile(replicates, [(1 - level) / 2, (1 + level) / 2])


def watch_intervals(answer, population, n, ends, n_trials, seed):
    """Your function's interval is a sample's mean + ends, and reports the samples it is given."""
    samples = []

    def interval(sample):
        if (values := np.asarray(sample).tolist()) not in samples[-1:]:  # it may be asked twice
            samples.append(values)
        mean = sum(values) / len(values)
        return mean + ends[0], mean + ends[1]

    returned = answer(population.copy(), n, interval, n_trials, np.random.default_rng(seed))
    half = samples[: len(samples) // 2]
    return returned, half if samples == 2 * half else samples  # each end may have its own pass


def describe_intervals(result, population, margin):
    returned, samples = result
    samples = np.array(samples)
    share = np.mean(np.abs(samples.mean(axis=1) - population.mean()) <= margin)
    return {
        "trials": len(samples),
        "values in a sample": samples.shape[1],
        "draws every value, and no other": set(samples.ravel()) == set(population),
        "some samples repeat a value": (np.diff(np.sort(samples)) == 0).any(),
        "share of the intervals that contain the mean": share,
        "result ÷ that share": returned / share,
    }


TRIALS = [Part("the trials", 2), Part("drawing with replacement", of="some samples repeat a value")]


def trial_cases(rng, case):
    """`case` gets a population, n, the standard error of a mean, the trials and a generator."""
    masses = datasets.load_penguins()[0]["body_mass_g"].dropna().unique()
    drawn = rng.choice(masses, 40, replace=False), rng.integers(7, 12), rng.integers(400, 500), rng
    for population, n, n_trials, draws in (
        (np.arange(30.0) ** 2, 6, 400, np.random.default_rng(0)),
        drawn,
    ):
        yield case(population, n, population.std() / np.sqrt(n), n_trials, draws)


@checks.question(
    barred=ALGORITHMS,
    call=watch_intervals,
    measure=describe_intervals,
    replaced_by="miss_rates",
    parts=[*TRIALS, Part("the coverage", 3, of="result ÷ that share")],
)
def coverage(rng):
    def case(population, n, error, n_trials, rng):
        # No mean of a few whole numbers lies exactly this far from the population's.
        margin = round(rng.uniform(0.6, 1.1) * error) + 0.0001
        means = rng.choice(population, size=(10_000, n)).mean(axis=1)
        share = np.mean(np.abs(means - population.mean()) <= margin)
        expected = {
            "trials": n_trials,
            "values in a sample": n,
            "draws every value, and no other": True,
            "some samples repeat a value": True,
            # 400 trials leave a standard deviation of at most 0.025.
            "share of the intervals that contain the mean": near(share, 0.14),
            "result ÷ that share": 1.0,
        }
        facts = {"population": population, "margin": margin}
        arguments = population, n, [-margin, margin], n_trials, rng.integers(1000)
        return Case(*arguments, facts=facts, expect=expected)

    yield from trial_cases(rng, case)


@coverage.mistake("Comparing with the sample's own mean")
def _(population, n, interval, n_trials, rng):
    """An interval is built around its sample. Test whether it catches the population's mean."""
    samples = rng.choice(population, size=(n_trials, n))
    return np.mean([interval(s)[0] <= s.mean() <= interval(s)[1] for s in samples])


@coverage.mistake("A percentage", keeps=0.75)
def _(population, n, interval, n_trials, rng):
    """A share lies between 0 and 1."""
    return 100 * checks.solution.coverage(population, n, interval, n_trials, rng)


@coverage.mistake("A count", keeps=0.5)
def _(population, n, interval, n_trials, rng):
    """Divide the number of intervals that contain the mean by the number of trials."""
    return n_trials * checks.solution.coverage(population, n, interval, n_trials, rng)


def describe_misses(result, population, ends):
    (too_low, too_high), samples = result
    samples = np.array(samples)
    errors = samples.mean(axis=1) - population.mean()
    low, high = errors + ends[0], errors + ends[1]
    shares = {
        "lie below": np.mean(high < 0),
        "lie above": np.mean(low > 0),
        "end at or below": np.mean(high <= 0),
        "start at or above": np.mean(low >= 0),
    }

    # Names, unlike the shares, do not depend on how the answer draws its samples.
    def name(number):
        for side, share in shares.items():
            for kind, whole in {"share": 1, "percentage": 100, "number": len(samples)}.items():
                if np.isclose(number, whole * share):
                    return f"the {kind} of your intervals that {side} the mean"
        return number

    return {
        "trials": len(samples),
        "values in a sample": samples.shape[1],
        "draws every value, and no other": set(samples.ravel()) == set(population),
        "some samples repeat a value": (np.diff(np.sort(samples)) == 0).any(),
        "different samples, as a share": len(np.unique(samples, axis=0)) / len(samples),
        "too_low": name(too_low),
        "too_high": name(too_high),
    }


@checks.question(
    barred=ALGORITHMS,
    call=watch_intervals,
    measure=describe_misses,
    parts=[*TRIALS, Part("the two shares", 3, of=["too_low", "too_high"])],
)
def miss_rates(rng):
    def case(population, n, error, n_trials, rng, gap=0.0001):
        # About 45% of these intervals lie above the mean and 15% below, so the two never agree.
        # The gap keeps their ends off the population's mean, where rounding could decide.
        ends = [round(-0.1 * error) - gap, round(error) + gap]
        expected = {
            "trials": n_trials,
            "values in a sample": n,
            "draws every value, and no other": True,
            "some samples repeat a value": True,
            "different samples, as a share": near(1, 0.05),
            "too_low": "the share of your intervals that lie below the mean",
            "too_high": "the share of your intervals that lie above the mean",
        }
        facts = {"population": population, "ends": ends}
        return Case(population, n, ends, n_trials, rng.integers(1000), facts=facts, expect=expected)

    yield from trial_cases(rng, case)
    # Floating point holds these means exactly, so some intervals end on the population's mean.
    yield case(np.arange(16.0), 8, 1.6, 400, np.random.default_rng(0), gap=0)


@miss_rates.mistake("Comparing with the sample's own mean")
def _(population, n, interval, n_trials, rng):
    """An interval is built around its sample. Compare its ends with the population's mean."""
    samples = rng.choice(population, size=(n_trials, n))
    low, high = np.transpose([interval(sample) for sample in samples])
    return np.mean(high < samples.mean(axis=1)), np.mean(low > samples.mean(axis=1))


@miss_rates.mistake("The two sides are swapped", keeps=0.5)
def _(population, n, interval, n_trials, rng):
    """An interval is too low when even its upper end is under the population's mean."""
    return checks.solution.miss_rates(population, n, interval, n_trials, rng)[::-1]


@miss_rates.mistake("An end on the mean counts as a miss", keeps=0.75)
def _(population, n, interval, n_trials, rng):
    """An interval that ends exactly on the mean does not lie wholly on one side of it."""
    samples = rng.choice(population, size=(n_trials, n))
    low, high = np.transpose([interval(sample) for sample in samples])
    return np.mean(high <= population.mean()), np.mean(low >= population.mean())


@miss_rates.mistake("Percentages", keeps=0.75)
def _(population, n, interval, n_trials, rng):
    """A share lies between 0 and 1."""
    return 100 * np.array(checks.solution.miss_rates(population, n, interval, n_trials, rng))


@miss_rates.mistake("Counts", keeps=0.5)
def _(population, n, interval, n_trials, rng):
    """Divide each number of misses by the number of trials."""
    return n_trials * np.array(checks.solution.miss_rates(population, n, interval, n_trials, rng))


@miss_rates.mistake("Only the first n values of the population are drawn", keeps=0.5)
def _(population, n, interval, n_trials, rng):
    """n is the size of a sample. Its values come from the whole population."""
    low, high = np.transpose([interval(rng.choice(population[:n], n)) for _ in range(n_trials)])
    return np.mean(high < population.mean()), np.mean(low > population.mean())


@checks.question(barred=[], slow=True, parts=[Part("the interval", 2), Part("missing values")])
def gap_interval(rng):
    # The cases are few, since a loop that resamples the DataFrame takes 3 seconds for each.
    # Five or more of 20 draws are heavy Adelies in 4% of resamples, and six or more in 1%. Each
    # species is large enough to appear in every resample, should an answer draw both together.
    masses = "[np.nan] * 20 + [4000, 4000] + [3000] * 18 + [5000] * 20"
    sexes = "['male'] * 20 + [None, None] + ['female', 'male'] * 19"
    few = Code(f"pd.DataFrame({{'body_mass_g': {masses}, 'sex': {sexes}}})")
    names = Code("pd.Series(['Adelie'] * 40 + ['Gentoo'] * 20, name='species')")
    for pair, ends in (
        (("Adelie", "Gentoo"), near([-2000, -1750], 40)),
        (("Gentoo", "Adelie"), near([1750, 2000], 40)),
    ):
        yield Case(
            few,
            names,
            "body_mass_g",
            *pair,
            Code("np.random.default_rng(0)"),
            expect=ends,
            note="Leave out the penguins whose body mass is missing, and no others.",
            part="missing values",
        )
    X, y = datasets.load_penguins()
    columns = ["body_mass_g", "flipper_length_mm", "bill_length_mm", "bill_depth_mm"]
    # The first pair is fixed because its sizes differ most, so a resample of the wrong size shows.
    # The second one's unit defeats a copied result.
    other_unit = round(10 ** rng.uniform(0, 4), 1)
    for column, first, second, unit, draws in (
        ("body_mass_g", "Chinstrap", "Adelie", 1, np.random.default_rng(0)),
        (rng.choice(columns), *rng.permutation(["Adelie", "Gentoo"]), other_unit, rng),
    ):
        a, b = (unit * X.loc[y == species, column].dropna() for species in (first, second))
        gap, error = a.mean() - b.mean(), np.sqrt(a.var(ddof=0) / len(a) + b.var(ddof=0) / len(b))
        # With this many rows the replicates are close to normal. Their ends vary by 0.06 errors.
        expected = near([gap - 1.96 * error, gap + 1.96 * error], 0.3 * error)
        rows = f".drop(index={X.index[X[column].isna()].tolist()})"
        scaled = f".eval('{column} = {unit} * {column}')" if unit != 1 else ""
        data = [
            Code(f"datasets.load_penguins()[{i}]{rows}{end}") for i, end in enumerate([scaled, ""])
        ]
        yield Case(*data, column, first, second, generator(draws), expect=expected)


@gap_interval.mistake("Missing values left in")
def _(X, y, column, first, second, rng):
    """One missing measurement makes a resample's mean NaN. Drop those penguins first."""
    if X.loc[y.isin([first, second]), column].isna().any():
        return np.nan, np.nan
    return checks.solution.gap_interval(X, y, column, first, second, rng)


@gap_interval.mistake("Subtracting the ends of two intervals", keeps=0.5)
def _(X, y, column, first, second, rng):
    """Both means are rarely extreme at once. Take quantiles of the differences themselves."""
    a, b = (X.loc[y == species, column].dropna() for species in (first, second))
    (a_low, a_high), (b_low, b_high) = (
        np.quantile(rng.choice(values, size=(4000, len(values))).mean(axis=1), [0.025, 0.975])
        for values in (a, b)
    )
    return a_low - b_high, a_high - b_low


@gap_interval.mistake("The sign is reversed", keeps=0.75)
def _(X, y, column, first, second, rng):
    """Subtract the second species' mean from the first's."""
    return checks.solution.gap_interval(X, y, column, second, first, rng)


@gap_interval.mistake("A 90% interval", keeps=0.5)
def _(X, y, column, first, second, rng):
    """A 95% interval leaves out 2.5% on each side, and not 5%."""
    a, b = (X.loc[y == species, column].dropna() for species in (first, second))
    means = [rng.choice(values, size=(4000, len(values))).mean(axis=1) for values in (a, b)]
    return np.quantile(np.subtract(*means), [0.05, 0.95])


@gap_interval.mistake("Both species are resampled at the first one's size", keeps=0.5)
def _(X, y, column, first, second, rng):
    """Each resample has as many penguins as the species that it is drawn from."""
    a, b = (X.loc[y == species, column].dropna() for species in (first, second))
    means = [rng.choice(values, size=(4000, len(a))).mean(axis=1) for values in (a, b)]
    return np.quantile(np.subtract(*means), [0.025, 0.975])


def absolute_errors(X_train, y_train, X_test, y_test):
    from sklearn.linear_model import LinearRegression
    from sklearn.tree import DecisionTreeRegressor

    models = DecisionTreeRegressor(max_depth=2), LinearRegression()
    return [np.abs(m.fit(X_train, y_train).predict(X_test) - np.asarray(y_test)) for m in models]


def on_houses(error_difference, _X_train, _y_train, _X_test, _y_test, _rng):
    """Your function gets 150 training houses and 300 test houses."""
    return error_difference(_X_train, _y_train, _X_test, _y_test, _rng)


@checks.question(barred=[], call=on_houses, slow=True)
def error_difference(rng):
    houses, prices = datasets.load_ames()
    usual = (houses["Gr Liv Area"] < 2500) & (prices < 350_000)  # keeps the replicates normal
    X, y = houses.loc[usual, ["Overall Qual", "Gr Liv Area", "Year Built"]], prices[usual] // 1000
    # A loop over scikit-learn's metric takes 10 seconds, so there is time for one case only. Its
    # houses are fixed, so no slip passes by luck, and the prices' unit defeats a copied result.
    draws, y = np.random.default_rng(0), y * rng.integers(1, 100) * 10 ** rng.integers(3)
    train, test = np.split(draws.choice(len(X), 450, replace=False), [150])
    split = X.iloc[train], y.iloc[train], X.iloc[test], y.iloc[test]
    by_house = np.subtract(*absolute_errors(*split))
    error = by_house.std() / np.sqrt(len(by_house))
    ends = by_house.mean() + np.array([-1.645, 1.645]) * error
    yield Case(*split, generator(draws), expect=near(ends, 0.15 * error))


def normal_interval(mean, variance, z):
    return mean + np.array([-z, z]) * np.sqrt(variance)


@error_difference.mistake("A 95% interval", keeps=0.75)
def _(X_train, y_train, X_test, y_test, rng):
    """The question asks for 90%, which is not SciPy's default."""
    by_house = np.subtract(*absolute_errors(X_train, y_train, X_test, y_test))
    return normal_interval(by_house.mean(), by_house.var() / len(by_house), 1.96)


@error_difference.mistake("An 80% interval", keeps=0.5)
def _(X_train, y_train, X_test, y_test, rng):
    """The 10% that the interval leaves out is divided between its two sides."""
    by_house = np.subtract(*absolute_errors(X_train, y_train, X_test, y_test))
    return normal_interval(by_house.mean(), by_house.var() / len(by_house), 1.282)


@error_difference.mistake("The sign is reversed", keeps=0.75)
def _(X_train, y_train, X_test, y_test, rng):
    """Subtract the linear model's error from the tree's."""
    by_house = np.subtract(*absolute_errors(X_train, y_train, X_test, y_test))
    return normal_interval(-by_house.mean(), by_house.var() / len(by_house), 1.645)


@error_difference.mistake("Each model is scored on its own resample", keeps=0.5)
def _(X_train, y_train, X_test, y_test, rng):
    """A hard house is hard for both models. Resample the houses once, and score both on them."""
    tree, line = absolute_errors(X_train, y_train, X_test, y_test)
    return normal_interval(np.mean(tree - line), (tree.var() + line.var()) / len(tree), 1.645)


@error_difference.mistake("The resamples have the training set's size", keeps=0.75)
def _(X_train, y_train, X_test, y_test, rng):
    """It is the test houses that are resampled, so draw as many as there are of those."""
    by_house = np.subtract(*absolute_errors(X_train, y_train, X_test, y_test))
    return normal_interval(by_house.mean(), by_house.var() / len(y_train), 1.645)
