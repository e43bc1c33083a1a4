"""The fast parts that `algorithms.newton.newton_boost` is handed, set by XGBoost's parameters."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from course_lib.algorithms.classification_losses import LogLoss, SoftmaxLoss
from course_lib.algorithms.newton import newton_boost, soft_threshold
from course_lib.engine import settings
from course_lib.engine.derivatives import log_loss, softmax_loss
from course_lib.engine.grower import Grower
from course_lib.engine.jit import compact
from course_lib.engine.tree import Tree
from course_lib.estimators.rounds import as_one_learner, max_step, with_steps
from course_lib.estimators.tree_parameters import how_many


def newton_settings(model: Any, n_features: int) -> settings.Settings:
    for share in (model.colsample_bytree, model.colsample_bylevel):
        n_features = how_many(float(share), n_features)
    by_policy = settings.BEST_FIRST if model.grow_policy == "lossguide" else settings.LEVEL_BY_LEVEL
    return settings.Settings(
        criterion=settings.NEWTON,
        max_depth=min(model.max_depth or settings.NO_LIMIT, settings.NO_LIMIT),
        max_leaves=min(model.max_leaves or settings.NO_LIMIT, settings.NO_LIMIT),
        growth=by_policy if model.max_leaves else settings.DEPTH_FIRST,
        min_weight=model.min_child_weight,
        min_gain=model.gamma,
        n_features=how_many(float(model.colsample_bynode), n_features),
        shuffle=model.colsample_bynode < 1,
        l2=model.reg_lambda,
        l1=model.reg_alpha,
    )


def newton_rounds(
    model: Any, loss: Any, grower: Grower, y: NDArray, f: NDArray, weights: NDArray, rng: Generator
) -> Iterator[list[Tree]]:
    """Yield each round's trees, one for each output."""
    # XGBoost's λ = 1 keeps a step in check, and we then take the same steps.
    is_limited = hasattr(loss, "max_step") and model.reg_lambda < 1
    longest = max_step(model.learning_rate) if is_limited else np.inf

    draw_features = partial(_draw_features, model, grower.n_features, rng)

    def fit_trees(g: NDArray, h: NDArray) -> tuple:
        grown = grower.grow_round(g, h, rng, draw_features)
        trees, leaves = as_one_learner(grown)
        H = np.concatenate([tree.weight for tree in trees])
        G = -H * np.concatenate([tree.value[:, 0] for tree in trees])
        if model.reg_alpha:
            G = soft_threshold(G, model.reg_alpha)
        if model.reg_lambda < 1:
            H = np.maximum(H, np.abs(G) / longest - model.reg_lambda + 1e-300)
        return trees, leaves, G, H

    samples = (
        weights if model.subsample == 1 else weights * (rng.random(len(weights)) < model.subsample)
        for _ in range(model.n_estimators)
    )
    derivatives = fast_derivatives(loss, y)
    rounds = newton_boost(derivatives, fit_trees, f, samples, model.reg_lambda, model.learning_rate)
    return (with_steps(trees, steps) for trees, steps in rounds)


def fast_derivatives(loss: Any, y: NDArray) -> Callable[[NDArray, NDArray], tuple]:
    """A function of F and w: the loss's g and h, times w. Each call overwrites the last one's."""
    y, (g, h) = compact(y), np.empty((2, *y.shape))

    def derivatives(F: NDArray, w: NDArray) -> tuple[NDArray, NDArray]:
        if isinstance(loss, SoftmaxLoss):
            softmax_loss(y, compact(F), compact(w), g, h, loss.caution)
        elif isinstance(loss, LogLoss):
            log_loss(y, compact(F), compact(w), g, h)
        else:  # squared error, whose Hessian is 1
            return np.multiply(loss.gradient(y, F), w, out=g), w[None]
        return g, h

    return derivatives


def _draw_features(model: Any, n_features: int, rng: Generator) -> NDArray | None:
    """The features that one tree may use at each depth, or None for all."""

    def draw(features: NDArray, share: float) -> NDArray:
        if share == 1:
            return features
        return np.sort(rng.permutation(features)[: how_many(float(share), len(features))])

    if model.colsample_bytree == model.colsample_bylevel == 1:
        return None
    for_tree = draw(np.arange(n_features), model.colsample_bytree)
    n_levels = 1 if model.colsample_bylevel == 1 else min(model.max_depth or 32, 32)
    return np.array([draw(for_tree, model.colsample_bylevel) for _ in range(n_levels)])
