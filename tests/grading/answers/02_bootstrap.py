"""Other answers to exercise 02. The mistakes in its checks count as wrong answers too."""

import math

import numpy as np
from sklearn.utils import resample

import course_lib


def right_chance_drawn(n, n_draws):
    return sum((1 - 1 / n) ** misses / n for misses in range(n_draws))


def right_stratified_resample(y, rng):
    return [rng.choice([j for j in range(len(y)) if y[j] == label]) for label in y]


def wrong_stratified_resample__places_within_the_class(y, rng):
    return np.concatenate([rng.integers(n, size=n) for n in np.unique(y, return_counts=True)[1]])


def wrong_stratified_resample__one_seed_for_every_class(y, rng):
    seed = rng.integers(2**31)
    classes = [np.flatnonzero(y == label) for label in np.unique(y)]
    return np.concatenate([np.random.default_rng(seed).choice(rows, len(rows)) for rows in classes])


def wrong_stratified_resample__squeezes_a_class_of_one(y, rng):
    classes = [np.argwhere(y == label).squeeze() for label in np.unique(y)]
    return np.concatenate([rng.choice(rows, rows.size) for rows in classes])


def wrong_stratified_resample__stored_as_labels(y, rng):
    return np.array(right_stratified_resample(y, rng)).astype(y.dtype).astype(int)


def right_oob_counts(resamples, n):
    return [sum(row not in drawn for drawn in resamples) for row in range(n)]


def wrong_oob_counts__counted_in_one_byte(resamples, n):
    return np.array(right_oob_counts(resamples, n)).astype(np.int8)


def right_tail_interval(replicates, below, above):
    return np.percentile(replicates, 100 * below), -np.percentile(-replicates, 100 * above)


def wrong_tail_interval__no_negative_ends(replicates, below, above):
    return np.maximum(0, right_tail_interval(replicates, below, above))


def wrong_tail_interval__reads_past_the_last_replicate(replicates, below, above):
    ordered = np.append(np.sort(replicates), np.nan)
    rest, whole = np.modf(np.array([below, 1 - above]) * (len(replicates) - 1))
    return ordered[whole.astype(int)] + rest * np.diff(ordered)[whole.astype(int)]


def right_error_difference(X_train, y_train, X_test, y_test, rng):
    from sklearn import linear_model, tree

    models = tree.DecisionTreeRegressor(max_depth=2), linear_model.LinearRegression()
    a, b = (np.abs(m.fit(X_train, y_train).predict(X_test) - y_test.to_numpy()) for m in models)
    rows = rng.integers(len(a), size=(10_000, len(a)))
    return np.percentile(a[rows].mean(axis=1) - b[rows].mean(axis=1), [5, 95])


def wrong_error_difference__tested_on_the_training_rows(X_train, y_train, X_test, y_test, rng):
    return right_error_difference(X_train, y_train, X_train, y_train, rng)


def right_in_bag_share(n):
    return np.float32(sum(math.comb(n, k) * (n - 1) ** (n - k) for k in range(1, n + 1)) / n**n)


def right_resample(n, rng):
    return np.repeat(np.arange(n), rng.multinomial(n, np.full(n, 1 / n)))


def right_resample__one_at_a_time(n, rng):
    return [int(rng.random() * n) for _ in range(n)]


def wrong_resample__seeded_inside(n, rng):
    return np.random.default_rng(0).integers(n, size=n)


def wrong_resample__smaller_subset(n, rng):
    return rng.choice(n, size=round(0.632 * n), replace=False)


def right_oob_rows(rows, n):
    return set(range(n)) - set(rows)


def right_cluster_standard_error(values, groups, statistic, n_resamples, rng):
    labels = sorted(set(groups))
    draws = rng.choice(labels, size=(n_resamples, len(labels)))
    resamples = [np.repeat(values, (groups[:, None] == drawn).sum(axis=1)) for drawn in draws]
    return np.std([statistic(sample) for sample in resamples], ddof=1)


def wrong_cluster_standard_error__each_group_once(values, groups, statistic, n_resamples, rng):
    labels = np.unique(groups)
    draws = rng.choice(labels, size=(n_resamples, len(labels)))
    return np.std([statistic(values[np.isin(groups, drawn)]) for drawn in draws], ddof=1)


def wrong_cluster_standard_error__replicates_cut_to_integers(values, groups, statistic, *rest):
    def cut(sample):
        return statistic(sample).astype(values.dtype)

    return right_cluster_standard_error(values, groups, cut, *rest)


def right_standard_error(values, statistic, n_resamples, rng):
    picks = (rng.random((len(values), n_resamples)) * len(values)).astype(int)
    return statistic(values[picks], axis=0).std(ddof=1)


def wrong_standard_error__variance(values, statistic, n_resamples, rng):
    return statistic(rng.choice(values, size=(n_resamples, len(values))), axis=1).var()


def right_percentile_interval(replicates, level):
    positions = np.array([1 - level, 1 + level]) / 2 * (len(replicates) - 1)
    return np.interp(positions, range(len(replicates)), sorted(replicates))


def right_miss_rates(population, n, interval, n_trials, rng):
    samples = population[rng.integers(len(population), size=(n, n_trials))]
    low, high = np.apply_along_axis(interval, 0, samples)
    return 1 - np.mean(high >= population.mean()), 1 - np.mean(low <= population.mean())


def right_miss_rates__a_pass_for_each_end(population, n, interval, n_trials, rng):
    samples, truth = rng.choice(population, size=(n_trials, n)), population.mean()
    too_low = np.mean([interval(sample)[1] < truth for sample in samples])
    return too_low, np.mean([interval(sample)[0] > truth for sample in samples])


def wrong_miss_rates__half_of_the_misses_on_each_side(population, n, interval, n_trials, rng):
    return [(1 - right_coverage(population, n, interval, n_trials, rng)) / 2] * 2


def wrong_miss_rates__an_end_on_the_mean_misses(population, n, interval, n_trials, rng):
    low, high = np.transpose([interval(rng.choice(population, n)) for _ in range(n_trials)])
    return np.mean(high <= population.mean()), np.mean(low >= population.mean())


def right_coverage(population, n, interval, n_trials, rng):
    samples = population[rng.integers(len(population), size=(n, n_trials))].T
    low, high = np.transpose([interval(sample) for sample in samples])
    return np.mean((low < population.mean()) & (population.mean() < high))


def wrong_coverage__one_end_only(population, n, interval, n_trials, rng):
    samples = rng.choice(population, size=(n_trials, n))
    return np.mean([interval(sample)[0] <= population.mean() for sample in samples])


def right_gap_interval(X, y, column, first, second, rng):
    def replicates(species):
        values = X[column][y == species].dropna().to_numpy()
        return course_lib.bootstrap(values, np.mean, random_state=rng.integers(2**31)).replicates

    return np.percentile(replicates(first) - replicates(second), [2.5, 97.5])


def right_gap_interval__both_species_resampled_together(X, y, column, first, second, rng):
    rows = X[column].notna() & y.isin([first, second])
    data = X[column][rows].to_numpy(), (y[rows] == first).to_numpy()
    gaps = course_lib.bootstrap(data, lambda v, s: v[s].mean() - v[~s].mean(), random_state=rng)
    return gaps.interval("percentile")


def wrong_gap_interval__drops_rows_that_lack_anything(X, y, column, first, second, rng):
    return right_gap_interval(X.dropna(), y[X.dropna().index], column, first, second, rng)


def wrong_gap_interval__fills_in_the_species_mean(X, y, column, first, second, rng):
    filled = X[column].fillna(X[column].groupby(y, observed=True).transform("mean"))
    return right_gap_interval(filled.to_frame(), y, column, first, second, rng)


def right_standard_error__resampled_by_scikit_learn(values, statistic, n_resamples, rng):
    seeds = rng.integers(2**31, size=n_resamples)
    replicates = np.array([statistic(resample(values, random_state=seed)) for seed in seeds])
    return np.sqrt(np.sum((replicates - replicates.mean()) ** 2) / (n_resamples - 1))


RIGHT_MUTANTS = {
    "oob_counts": {"… → np.bincount(rows, minlength=n) <= 0": "No count is negative."},
    "oob_rows": {"… → times_drawn <= 0": "No count is negative."},
    "cluster_standard_error": {"… → clusters[g - 1]": "Every group is still equally likely."},
    "coverage": {
        "… → low < truth <= high": "The question leaves open whether an end counts.",
        "… → low <= truth < high": "The question leaves open whether an end counts.",
    },
    "error_difference": {
        "… → y_test - tree.predict(X_test)": "The absolute value is the same.",
        "… → y_test - line.predict(X_test)": "The absolute value is the same.",
        "… → stats.bootstrap((by_house,), np.mean, confidence_level=0.9)": "Any generator will do.",
    },
    "gap_interval": {
        "… → tail_interval(differences, …0.02375…": "That is within the noise of 2,000 resamples.",
        "… → X.loc[y == species, column].dropna()": "rng.choice takes a Series too.",
        "len(values) → len(values) … 1": "A resample of both species varies their sizes by more.",
        "… → (1999, len(values))": "The question asks for about 2,000 or more.",
        "… → (2001, len(values))": "The question asks for about 2,000 or more.",
        "… → (4000, len(values))": "The question asks for about 2,000 or more.",
    },
}
