"""The greedy decision tree."""

import math
from collections.abc import Sequence
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils import Bunch

from workings import threads
from workings.arrays import Ints
from workings.encoding import Training, encode
from workings.encoding.training import ClassWeight
from workings.errors import SettingError
from workings.estimator.settings import number, whole
from workings.estimator.sweep import Answer, Report, Sweep
from workings.impurity import Criterion
from workings.impurity.rules import SplitRules
from workings.tree.base import TreeClassifier
from workings.tree.greedy.builder import grow
from workings.tree.pruning import pruning_path
from workings.tree.routing import route
from workings.tree.stopping import Limits, Stop, Trimmer, loosest
from workings.tree.structure import LEAF
from workings.tree.weights import share_of_weight


class DecisionTreeClassifier(TreeClassifier):
    """A decision tree grown greedily, on numbers, dates, categories and gaps as they are.

    The same data always gives the same tree. Of equally good splits it takes the lowest column,
    then the lowest threshold, and a tied leaf takes the lowest class.

    Parameters
    ----------
    criterion : {"gini", "entropy", "error", "gain_ratio"} or function
        The impurity to lower. A function takes an array of class counts and returns a number.
    categorical_splits : {"binary", "multiway"}
        Divide a category's levels into two subsets, or give each its own branch as ID3 does.
    thresholds : {"midpoint", "observed"}
        Put a threshold half way between two values, or on one of them.
    equal_goes : {"left", "right"}
        The left branch is ``x <= t``, or ``x < t``.
    significance : float, optional
        Make a leaf unless the best split's chi-squared test has a p-value of at most this.
    max_depth : int, optional
        The most tests on the way to a leaf.
    max_leaf_nodes : int, optional
        The most leaves. The splits that lower impurity most are taken first.
    min_samples_split, min_samples_leaf : int or float
        The fewest rows in a node that is split, and in a leaf. A float is a share of all rows.
    min_weight_fraction_leaf : float
        The least share of the training weight in a leaf.
    min_impurity_decrease : float
        The least gain, times the node's share of the training weight.
    ccp_alpha : float
        The price of a leaf in cost-complexity pruning; 0 prunes nothing.
    class_weight : dict or "balanced", optional
        A factor on the weight of each class's rows.

    Attributes
    ----------
    tree_ : Tree
        The nodes, as read-only arrays.
    stop_reasons_ : ndarray
        For each node, the `workings.tree.stopping.Stop` that says why it is a leaf.
    classes_, feature_importances_, n_features_in_, feature_names_in_
        As in scikit-learn.

    Examples
    --------
    >>> X = [["sun", 30], ["sun", 18], ["rain", 19], ["rain", None]]
    >>> model = DecisionTreeClassifier().fit(X, ["beach", "walk", "home", "home"])
    >>> model.predict([["sun", 27], ["rain", 27]]).tolist()
    ['beach', 'home']
    """

    _state: ClassVar[tuple[str, ...]] = (*TreeClassifier._state, "stop_reasons_")
    _swept: ClassVar[tuple[str, ...]] = Limits._fields

    stop_reasons_: Ints

    def __init__(
        self,
        *,
        criterion: Criterion = "gini",
        categorical_splits: str = "binary",
        thresholds: str = "midpoint",
        equal_goes: str = "left",
        significance: float | None = None,
        max_depth: int | None = None,
        max_leaf_nodes: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: float = 0.0,
        class_weight: ClassWeight = None,
    ) -> None:
        self.criterion = criterion
        self.categorical_splits = categorical_splits
        self.thresholds = thresholds
        self.equal_goes = equal_goes
        self.significance = significance
        self.max_depth = max_depth
        self.max_leaf_nodes = max_leaf_nodes
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.min_impurity_decrease = min_impurity_decrease
        self.ccp_alpha = ccp_alpha
        self.class_weight = class_weight

    def cost_complexity_pruning_path(self, X: Any, y: Any, sample_weight: Any = None) -> Bunch:
        """The `ccp_alphas` at which the tree shrinks, and the `impurities` of its leaves at each.

        Examples
        --------
        >>> path = DecisionTreeClassifier().cost_complexity_pruning_path([[0], [1]], [0, 1])
        >>> path.ccp_alphas.tolist(), path.impurities.tolist()
        ([0.0, 0.5], [0.0, 0.5])
        """
        unpruned = type(self)(**self.get_params(deep=False) | {"ccp_alpha": 0.0})
        alphas, impurities = pruning_path(unpruned.fit(X, y, sample_weight).tree_, self.criterion)
        return Bunch(ccp_alphas=alphas, impurities=impurities)

    def _check_settings(self) -> None:
        SplitRules(
            self.criterion, self.categorical_splits, self.thresholds, self.equal_goes
        ).check()
        _rows("min_samples_leaf", self.min_samples_leaf, 1, 1)
        number("min_weight_fraction_leaf", self.min_weight_fraction_leaf, 0, 0.5)
        self._limits(1)

    def _rules(self, data: Training) -> SplitRules:
        """The settings that decide a split, for these training rows."""
        return SplitRules(
            self.criterion,
            self.categorical_splits,
            self.thresholds,
            self.equal_goes,
            _rows("min_samples_leaf", self.min_samples_leaf, 1, len(data.labels)),
            share_of_weight(data, self.min_weight_fraction_leaf),
        )

    def _limits(self, n_rows: int) -> Limits:
        """The settings that decide where to stop, for this many training rows."""
        depth, leaves, level = self.max_depth, self.max_leaf_nodes, self.significance
        return Limits(
            math.inf if depth is None else whole("max_depth", depth, 0),
            _rows("min_samples_split", self.min_samples_split, 2, n_rows),
            number("min_impurity_decrease", self.min_impurity_decrease, 0),
            1.0 if level is None else number("significance", level, 0, 1, strict=True),
            math.inf if leaves is None else whole("max_leaf_nodes", leaves, 1),
            number("ccp_alpha", self.ccp_alpha, 0),
        )

    def _fit(self, data: Training) -> None:
        limits = self._limits(len(data.labels))
        tree = grow(data, self._rules(data), limits)
        stops = Trimmer(tree, self.criterion).stops(limits)
        self.tree_ = tree.collapse(stops > 0)
        self.stop_reasons_ = stops if self.tree_ is tree else stops[tree.survivors(stops > 0)]

    def _criterion(self) -> Criterion:
        return self.criterion

    def _check_state(self) -> None:
        super()._check_state()
        stops, leaves = self.stop_reasons_, self.tree_.feature == LEAF
        if not np.array_equal(stops > 0, leaves) or not np.isin(stops, list(Stop)).all():
            raise ValueError("stop_reasons_ does not match the tree.")

    def _complexity(self) -> tuple[float, ...]:
        limits = self._limits(10**9)
        return (
            limits.max_leaf_nodes,
            limits.max_depth,
            -limits.ccp_alpha,
            -limits.min_impurity_decrease,
            limits.significance,
            -_rows("min_samples_leaf", self.min_samples_leaf, 1, 10**9),
            -self.min_weight_fraction_leaf,
            -limits.min_samples_split,
        )

    @classmethod
    def _sweep(cls, cells: Sequence[Self], sweep: Sweep, report: Report) -> None:
        """Grow one tree on each fold and route the query once; each cell then cuts that tree."""
        model = cells[0]

        def answer(position: int) -> None:
            fold = sweep.folds[position]
            data = sweep.training(fold, model.class_weight)
            query = encode(sweep.table[fold.query], data.table.schema)
            model._check_values(data.table)
            model._check_values(query)
            limits = [cell._limits(len(data.labels)) for cell in cells]
            tree = grow(data, model._rules(data), loosest(limits))
            trimmer, ends = Trimmer(tree, model.criterion), route(tree, query.values)
            for cell, own in enumerate(limits):
                nodes = tree.stand_ins(trimmer.stops(own) > 0).take(ends)
                report(Answer(cell, position, data.classes, tree.probabilities.take(nodes, axis=0)))

        if callable(model.criterion):  # a user's function need not be safe on several threads
            for position in range(len(sweep.folds)):
                answer(position)
        else:
            threads.run(answer, range(len(sweep.folds)))


def _rows(name: str, value: Any, least: int, n_rows: int) -> int:
    """A number of rows, given as such or as a share of `n_rows`."""
    if isinstance(value, Integral):
        return min(whole(name, value, least), 2**31)
    if isinstance(value, float | np.floating) and (0 < value < 1 or (value == 1 and least > 1)):
        return max(least, math.ceil(value * n_rows * (1 - 1e-15)))  # 0.07 × 100 is not 8
    raise SettingError(
        f"{name} must be a whole number of at least {least}, or a share of the rows between 0 and "
        f"1; got {value!r}."
    )
