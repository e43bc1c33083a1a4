"""Tree ensembles, written to be read: `algorithms/` is the textbook, and these models run it.

Names load on first use, so that the `course` command starts without scikit-learn or numba.
"""

from importlib import import_module
from typing import Any

from course_lib.estimators.migrations import forward_moved_classes

_NAMES_BY_MODULE = {
    "cart": ["DecisionTreeClassifier", "DecisionTreeRegressor"],
    "resampling": ["bootstrap"],
    "bagging": ["BaggingClassifier", "BaggingRegressor"],
    "forest": ["RandomForestClassifier", "RandomForestRegressor"],
    "importance": ["permutation_importance", "oob_permutation_importance"],
    "adaboost": ["AdaBoostClassifier"],
    "boosting": ["GradientBoostingClassifier", "GradientBoostingRegressor"],
    "newton": ["NewtonBoostingClassifier", "NewtonBoostingRegressor"],
    "bagged_boosting": ["BaggedBoostingClassifier", "BaggedBoostingRegressor"],
    "voting": ["VotingClassifier", "VotingRegressor"],
    "stacking": ["StackingClassifier", "StackingRegressor"],
    "dependence": ["partial_dependence"],
    "shapley": ["shapley_values"],
}
_MODULE_OF = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}
_SUBMODULES = ("algorithms", "datasets", "own_table", "plots", "pruning")

__all__ = list(_MODULE_OF)

forward_moved_classes()


def __getattr__(name: str) -> Any:
    if name in _MODULE_OF:
        return getattr(import_module(f"course_lib.{_MODULE_OF[name]}"), name)
    if name in _SUBMODULES:
        return import_module(f"course_lib.{name}")
    raise AttributeError(f"module 'course_lib' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_SUBMODULES]
