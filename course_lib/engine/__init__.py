"""The compiled loops under every model. `docs/engine.md` walks through them."""


def warm_up() -> None:
    """Compile every kernel now, or load it from the disk cache, so that no later call waits."""
    import numpy as np

    from course_lib.engine import derivatives
    from course_lib.engine.cold_start import COLD_START
    from course_lib.engine.explaining.shuffling import Shuffler
    from course_lib.engine.explaining.tree_shap import explain
    from course_lib.engine.grower import Grower
    from course_lib.engine.prediction.quantiles import Quantiles
    from course_lib.engine.routing import RouterCache
    from course_lib.engine.settings import NEWTON, Settings

    COLD_START.seconds_left = 0
    X, rng = np.arange(8.0).reshape(4, 2), np.random.default_rng(0)
    with Grower(X, np.zeros(2, int), Settings(NEWTON)) as grower:
        tree, rows = grower.grow_and_list(X[:, 0], np.ones(4), rng)
    Quantiles([tree], [(rows, 1.0)], X[:, 0]).at(X, np.ones(1))
    tree.with_values(tree.depths).apply(X)
    router, values = RouterCache().get([tree], recast=lambda value: np.tile(value, 2))
    router.add_up(X, values)
    list(Shuffler(router, tree.value, 1, X, 1).totals([[0]], rng.permutation(4)[None]))
    explain([tree], tree.value, 1, X, np.arange(X.shape[1]), 1)
    y, F, g, h = np.zeros((4, 3, 1))
    derivatives.log_loss(y, F, np.ones(1), g, h)
    derivatives.softmax_loss(y, F, np.ones(1), g, h, 2.0)
