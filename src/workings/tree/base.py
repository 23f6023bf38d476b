"""What every tree estimator can do once it has a `Tree`."""

from typing import Any, ClassVar

import numpy as np
from scipy.sparse import csr_matrix

from workings.arrays import Floats, Ints
from workings.encoding import Table
from workings.estimator.base import Classifier
from workings.impurity import Criterion
from workings.tree.pruning import decreases
from workings.tree.routing import paths, route
from workings.tree.structure import LEAF, Tree


class TreeClassifier(Classifier):
    """A classifier whose fitted state is a `Tree`. A subclass supplies `_fit`."""

    _state: ClassVar[tuple[str, ...]] = (*Classifier._state, "tree_")

    tree_: Tree

    def predict_proba(self, X: Any) -> Floats:
        """Each class's share of the training weight at the node where the row ends."""
        return self._scores(self._encode(X))

    def predict_log_proba(self, X: Any) -> Floats:
        """The natural logarithm of `predict_proba`."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def apply(self, X: Any) -> Ints:
        """The node where each row ends: a leaf, or a multiway split that has not seen its value."""
        values = self._encode(X).values
        return route(self.tree_, values)

    def decision_path(self, X: Any) -> csr_matrix:
        """A sparse matrix of rows by nodes, with a 1 at each node that the row passes."""
        ends = self.apply(X)
        starts, passed = paths(self.tree_, ends)
        ones = np.ones(len(passed), np.int64)
        return csr_matrix((ones, passed, starts), shape=(len(ends), self.tree_.n_nodes))

    def get_depth(self) -> int:
        """The most tests between the root and a leaf."""
        self._require_fit()
        return int(self.tree_.depth[-1])

    def get_n_leaves(self) -> int:
        """The number of leaves."""
        self._require_fit()
        return self.tree_.n_leaves

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the fall in impurity; all zero if there is none."""
        self._require_fit()
        splits = self.tree_.feature != LEAF
        falls = decreases(self.tree_, self._criterion())[splits]
        totals = np.bincount(self.tree_.feature[splits], falls, len(self.schema_))
        return totals / (totals.sum() or 1.0)

    def _criterion(self) -> Criterion:
        """The impurity by which `feature_importances_` is measured."""
        return "gini"

    def _takes_gaps(self) -> bool:
        return True

    def _check_state(self) -> None:
        if not isinstance(self.tree_, Tree):
            raise ValueError("tree_ is not a tree.")
        self.tree_.validate(self.schema_, len(self.classes_))

    def _scores(self, table: Table) -> Floats:
        return self.tree_.probabilities.take(route(self.tree_, table.values), axis=0)

    def _winners(self, table: Table) -> Ints:
        return self.tree_.majority.take(route(self.tree_, table.values))
