"""Holding rows out: folds from a number, a splitter or a list, and one validation set.

Rows are dealt by what they hold and not by their place, so sorting a table changes nothing.
"""

import math
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.util import hash_array
from sklearn import model_selection as splitters

from course_lib.estimators.rows import Rows

Folds = list[tuple[NDArray, NDArray]]


def order_by_content(data: Rows) -> NDArray:
    """An order of the rows that their own order, the columns' order and units do not affect."""
    # Each distinct value is hashed once, by its rank: `places` finds every cell among them.
    places, values = np.empty(data.X.shape[::-1], np.intp), []
    n_values = 0
    for j, column in enumerate(data.X.T):
        codes = _codes(column)
        counts = np.bincount(codes)
        np.add(codes, n_values, out=places[j])
        values.append(np.cumsum(counts) - (counts - 1) / 2)
        n_values += len(counts)
    hashes, sizes = hash_array(np.concatenate(values)), list(map(len, values))
    cells = hashes.take(places)
    keys = hash_array(hashes ^ cells.sum(axis=1).repeat(sizes)).take(places).sum(axis=0)
    # Two 0/1 columns may hold the same values, but they hold them in different rows.
    keys = hash_array(hashes ^ (cells @ keys).repeat(sizes)).take(places).sum(axis=0)
    return np.lexsort((data.weights, data.y, keys))


def _codes(column: NDArray) -> NDArray:
    """Small whole numbers in the order of the values, with missing values last."""
    is_small = column.min() >= 0 and column.max() < len(column)
    if is_small and ((codes := column.astype(np.intp)) == column).all():
        return codes
    return pd.factorize(column, sort=True, use_na_sentinel=False)[0]


def deal(data: Rows, n_folds: int, seed: int = 0, stratify: bool = False) -> NDArray:
    """A fold's number for each row. Any number of rows will do, and a group stays together.

    To stratify, rows or groups are dealt in the order of their (mean) y.
    """
    rng = np.random.default_rng(seed)
    if data.groups is None:
        owners, y, turns = np.arange(len(data)), data.y, np.empty(len(data), np.intp)
        turns[order_by_content(data)] = rng.permutation(len(data))
    else:
        owners, names = pd.factorize(data.groups, sort=True)
        turns = rng.permutation(len(names))
        y = np.bincount(owners, data.y) / np.bincount(owners)
    return (np.argsort(np.lexsort((turns, y))) if stratify else turns)[owners] % n_folds


def make_folds(cv: Any, data: Rows, stratify: bool, seed: int = 0) -> Folds:
    """(training rows, held-out rows). A number of folds keeps each group together."""
    if isinstance(cv, Integral):
        dealt = deal(data, int(cv), seed, stratify)
        if not dealt.any():
            raise ValueError("cv must hold rows out, but X has 1 sample or one group.")
        folds = [(np.flatnonzero(dealt != k), np.flatnonzero(dealt == k)) for k in np.unique(dealt)]
    elif hasattr(cv, "split") and not isinstance(cv, splitters.PredefinedSplit):
        folds = list(cv.split(data.table, data.targets, data.groups))
    else:
        folds = _renumbered(cv.split() if hasattr(cv, "split") else cv, data.kept)
    folds = [(train, held_out) for train, held_out in folds if len(train) and len(held_out)]
    if not folds:
        raise ValueError(
            "cv gave no fold with both training and held-out rows. A generator is used up by "
            "one fit: pass a splitter or a list."
        )
    if any(np.isin(held_out, train).any() for train, held_out in folds):
        raise ValueError("A fold of cv trains on rows that it holds out, which would leak y.")
    return folds


def _renumbered(folds: Any, kept: NDArray) -> Folds:
    """Ready-made folds count the rows of weight 0, which are gone by now."""
    places = np.where(kept, np.cumsum(kept) - 1, -1)
    try:
        pairs = [(places[train], places[held_out]) for train, held_out in folds]
    except IndexError as error:
        raise ValueError(f"cv must hold row numbers below {len(kept)} ({error}).") from None
    return [(train[train >= 0], held_out[held_out >= 0]) for train, held_out in pairs]


def hold_out(data: Rows, share: float, rng: np.random.Generator) -> NDArray:
    """Mark a random share of the rows, in each class alike, but never the whole of a class."""
    order, held = rng.permutation(order_by_content(data)), np.zeros(len(data), bool)
    for k in range(data.n_outputs):
        rows = order if data.classes is None else order[data.y[order] == k]
        held[rows[: min(math.ceil(share * len(rows)), len(rows) - 1)]] = True
    if not held.any():
        raise ValueError("There are too few rows to hold any out for early stopping.")
    return held
