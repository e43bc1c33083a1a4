"""Classification and regression trees.

`algorithms/splitting.py`, `growing.py` and `pruning.py` have the method. The engine grows the same
tree faster. Of several equally good splits, the first column wins, then the lowest threshold.
"""

from typing import Any, Self

import pandas as pd
from numpy.typing import NDArray
from sklearn.base import RegressorMixin
from sklearn.utils import Bunch

from course_lib.algorithms.growing import Node
from course_lib.algorithms.pruning import prune
from course_lib.engine.grower import Grower
from course_lib.engine.tree import Tree
from course_lib.estimators import tree_parameters
from course_lib.estimators.base import Classifier, as_shares
from course_lib.estimators.constraints import checked
from course_lib.estimators.cp_table import cross_validate_cp
from course_lib.estimators.rows import Rows, class_weighted
from course_lib.estimators.tree_sum import TreeModel, TreeSum
from course_lib.estimators.tree_text import as_text
from course_lib.estimators.tree_views import as_nodes
from course_lib.estimators.weakest_links import error_as_leaf, impurity_as_leaf, weakest_links
from course_lib.tables.inputs import make_rng


class DecisionTree(TreeModel):
    """What the two kinds of tree share."""

    tree_: Tree

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the tree, then prune it if `cp` or `ccp_alpha` asks for that."""
        data = self._read(X, y, sample_weight)
        with self._grower(data, len(data.columns)) as grower:
            tree = grower.grow(data.y, self._weights(data), make_rng(self.random_state))
        return self._adopt(self._prune(tree), data)

    def _weights(self, data: Rows) -> NDArray:
        return class_weighted(data.weights, getattr(self, "class_weight", None), data)

    def _prune(self, tree: Tree) -> Tree:
        if self.ccp_alpha:  # scikit-learn's price of a leaf: in impurity per unit of weight
            price = self.ccp_alpha * tree.weight[0]
            tree = tree.collapse(prune(tree.left, tree.right, impurity_as_leaf(tree), price))
        if self.cp is not None:  # rpart's: in error, as a share of the root's
            error = error_as_leaf(tree, isinstance(self, Classifier))
            tree = tree.collapse(prune(tree.left, tree.right, error, self.cp * error[0]))
        return tree

    def _grower(self, data: Rows, n_features: int, n_threads: int = 1) -> Grower:
        settings = tree_parameters.tree_settings(
            self, data, n_features, self.criterion, data.n_outputs
        )
        return Grower(data.X, data.columns.n_categories, settings, n_threads=n_threads)

    def _adopt(self, tree: Tree, data: Rows) -> Self:
        self.tree_ = tree
        self._remember(data)
        return self

    def _tree_sum(self) -> TreeSum:
        return TreeSum([self.tree_], "probability" if hasattr(self, "classes_") else "prediction")

    def apply(self, X: Any) -> NDArray:
        """The number of the leaf that each row ends in."""
        return super().apply(X)[:, 0]

    def decision_path(self, X: Any) -> Any:
        """Rows × nodes, sparse, with 1 where a row passes."""
        return super().decision_path(X)[0]

    def as_nodes(self) -> Node:
        """The root of this tree, as `algorithms.growing` builds one. Categories are codes there."""
        self._check_fitted()
        return as_nodes(self.tree_)

    def rules(self, max_depth: int | None = None) -> str:
        """The tree as indented text, with one line for each node."""
        self._check_fitted()
        return as_text(self.tree_, self.columns_, getattr(self, "classes_", None), max_depth)

    @checked(cv=["cv_object"])
    def cp_table(
        self, X: Any, y: Any, sample_weight: Any = None, *, cv: Any = 10, groups: Any = None
    ) -> pd.DataFrame:
        """rpart's table of the pruned trees that `cp` can give, from the root alone downwards.

        The columns are `cp`, `n_splits`, `train_error`, `cv_error` and `cv_std`, with errors
        relative to the root's. `cv` is a number of shuffled folds, a splitter, or None to skip it.
        `pruning.one_standard_error_cp` chooses from the table. The model itself is not changed.
        """
        data = self._read(X, y, sample_weight, groups)
        return cross_validate_cp(self, data, self._weights(data), cv)

    def cost_complexity_pruning_path(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        """scikit-learn's counterpart of `cp_table`, with `.ccp_alphas` and `.impurities`."""
        unpruned = type(self)(**{**self.get_params(), "cp": None, "ccp_alpha": 0.0})
        tree = unpruned.fit(X, y, sample_weight).tree_
        steps = weakest_links(tree, impurity_as_leaf(tree) / tree.weight[0])[0]
        return Bunch(ccp_alphas=steps["price"].to_numpy(), impurities=steps["error"].to_numpy())

    def get_depth(self) -> int:
        """The most splits between the root and a leaf."""
        self._check_fitted()
        return self.tree_.max_depth

    def get_n_leaves(self) -> int:
        """The number of leaves, after any pruning."""
        self._check_fitted()
        return self.tree_.n_leaves

    @property
    def feature_importances_(self) -> NDArray:
        """Each feature's share of the fall in impurity."""
        self._check_fitted()
        return as_shares(self._gains([self.tree_])[0])


class DecisionTreeClassifier(Classifier, DecisionTree):
    """A tree whose leaves predict their commonest class.

    `criterion` is "gini", "entropy" or "misclassification". `cp` prunes as rpart does, on the
    number of errors, and `ccp_alpha` as scikit-learn does, on impurity. The other parameters are
    scikit-learn's.
    """

    _parameter_constraints = tree_parameters.CLASSIFICATION_TREE

    def __init__(
        self,
        *,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        max_features: float | str | None = None,
        cp: float | None = None,
        ccp_alpha: float = 0.0,
        class_weight: dict | str | None = None,
        random_state: Any = None,
    ) -> None:
        self._keep(locals())

    def predict_proba(self, X: Any) -> NDArray:
        """Rows × classes: the shares of the classes in each row's leaf."""
        return self._output(X)


class DecisionTreeRegressor(RegressorMixin, DecisionTree):
    """A tree whose leaves predict their mean target.

    `cp` is rpart's price of a leaf, and equals `ccp_alpha / var(y)`. The other parameters are
    scikit-learn's.
    """

    _parameter_constraints = tree_parameters.REGRESSION_TREE

    def __init__(
        self,
        *,
        criterion: str = "squared_error",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        max_features: float | str | None = None,
        cp: float | None = None,
        ccp_alpha: float = 0.0,
        random_state: Any = None,
    ) -> None:
        self._keep(locals())

    def predict(self, X: Any) -> NDArray:
        """The mean target in each row's leaf."""
        return self._output(X)[:, 0]
