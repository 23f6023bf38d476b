"""The estimator with the least training error for its depth."""

import math
import warnings
from functools import cache, partial
from typing import ClassVar

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from workings.arrays import Ints
from workings.encoding import Training
from workings.encoding.training import ClassWeight
from workings.errors import SettingError
from workings.estimator.settings import number, whole
from workings.impurity.rules import SLACK, SplitRules
from workings.tree.assembly import Division, assemble
from workings.tree.base import TreeClassifier
from workings.tree.greedy.builder import grow
from workings.tree.optimal.node import Node, root_node
from workings.tree.optimal.orderings import ALL_SUBSETS, orderings
from workings.tree.optimal.search import Plan, Search
from workings.tree.routing import route
from workings.tree.stopping import Limits
from workings.tree.structure import LEAF
from workings.tree.weights import row_weights, share_of_weight, whole_weights

DEEPEST = 20
_Subtree = tuple[Node, Plan] | None  # None for a leaf whose rows have not been sorted out


class OptimalTreeClassifier(TreeClassifier):
    """The tree with the least weighted training error for its depth, over every threshold.

    Among equals it has the fewest leaves, then the lowest column and threshold from the root
    down. Gaps may go to either side of a split. A category with up to 6 levels, a gap counting as
    one, is split in every way. One with more is split as: each of its 32 heaviest levels against
    the rest; each cut of its levels sorted by their share of a class, for the 4 heaviest classes;
    and as the greedy tree splits it.

    Parameters
    ----------
    max_depth : int
        The most tests on the way to a leaf, up to 20. Each level multiplies the time by roughly
        ten times the number of columns.
    time_limit : float or None
        Seconds after which the search stops, warns, and keeps its best tree. That is never worse
        than the greedy tree, but depends on the speed of the machine.
    min_weight_fraction_leaf : float
        The least share of the training weight in a leaf. It weakens the bounds, so it costs time.
    class_weight : dict or "balanced", optional
        A factor on the weight of each class's rows.

    Attributes
    ----------
    tree_ : Tree
        The nodes, as read-only arrays.
    proven_ : bool
        Whether no tree of the splits above has a lower training error.
    finished_ : bool
        Whether the search ran to its end, which also proves that no equal tree is smaller. Past
        depth 3, the search for a smaller tree than one with no errors gets a fixed effort.
    training_error_ : float
        The weight of the training rows that the tree gets wrong; without weights, their number.
    restricted_columns_ : list of int
        The positions of the categories that were not split in every way.

    Examples
    --------
    >>> X = [[0, 0, 0], [0, 0, 1], [0, 1, 0], [1, 1, 1], [1, 0, 0], [1, 0, 1], [1, 1, 0]]
    >>> model = OptimalTreeClassifier().fit(X, [b ^ c for _, b, c in X])
    >>> model.training_error_, model.get_n_leaves(), model.proven_
    (0.0, 4, True)
    """

    _state: ClassVar[tuple[str, ...]] = (*TreeClassifier._state, "finished_", "restricted_columns_")

    finished_: bool
    restricted_columns_: list[int]

    def __init__(
        self,
        *,
        max_depth: int = 3,
        time_limit: float | None = 60.0,
        min_weight_fraction_leaf: float = 0.0,
        class_weight: ClassWeight = None,
    ) -> None:
        self.max_depth = max_depth
        self.time_limit = time_limit
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.class_weight = class_weight

    @property
    def proven_(self) -> bool:
        return self.training_error_ == 0 or self.finished_

    @property
    def training_error_(self) -> float:
        self._require_fit()
        return float(np.sort(self.tree_.counts[self.tree_.feature == LEAF])[:, :-1].sum())

    def _check_settings(self) -> None:
        if whole("max_depth", self.max_depth, 0) > DEEPEST:
            raise SettingError(f"max_depth must be at most {DEEPEST}; got {self.max_depth}.")
        number("min_weight_fraction_leaf", self.min_weight_fraction_leaf, 0, 0.5)
        if self.time_limit is not None:
            number("time_limit", self.time_limit, 0)

    def _fit(self, data: Training) -> None:
        depth, share = int(self.max_depth), float(self.min_weight_fraction_leaf)
        given = row_weights(data)
        rules = SplitRules(min_weight_leaf=share_of_weight(data, share))
        greedy = cache(lambda: grow(data, rules, Limits(max_depth=depth)))
        weights = whole_weights(data.weights, 2 ** (59 - depth))
        ranks, columns, restricted = orderings(data, weights, greedy)
        least = math.ceil(share * weights.sum() * (1 - SLACK))
        root = root_node(ranks, data.labels, weights, least)
        search = Search(len(data.classes), 2**depth)

        def greedy_plan() -> Plan:
            return search.follow(root, greedy(), 0, route(greedy(), data.table.values), columns)

        # A shallow search gains nothing from a good start, and needs one only if it is cut short.
        start = greedy_plan() if depth > 2 else search.leaf(root)
        plan = search.run(root, depth, start, self.time_limit)
        if search.stopped and depth <= 2:
            plan = min(plan, greedy_plan(), key=lambda found: found.cost)
        whole_tree: _Subtree = root, plan
        self.tree_ = assemble(data, given, whole_tree, partial(_divide, search, columns))
        self.finished_, self.restricted_columns_ = not search.stopped, restricted
        if search.stopped and search.allowance >= 0:
            warnings.warn(
                f"The search stopped at time_limit={self.time_limit:g} seconds, so its tree is not "
                f"proven {'smallest' if self.proven_ else 'optimal'}. Raise time_limit or lower "
                "max_depth.",
                ConvergenceWarning,
                stacklevel=4,
            )

    def _how_chosen(self) -> str:
        text = (
            "These splits were chosen together, not one at a time by their gain. A search over "
            f"every threshold looked for the tree of depth at most {self.max_depth} with the "
            "least training error, and among equals the fewest leaves. "
        )
        if self.min_weight_fraction_leaf:
            text += (
                f"Each leaf had to hold {100 * self.min_weight_fraction_leaf:g}% of the weight. "
            )
        if self.restricted_columns_:
            names = ", ".join(self.schema_.names[j] for j in self.restricted_columns_)
            text += (
                f"Categories with more than {ALL_SUBSETS} levels ({names}) were split only in some "
                "ways: one level against the rest, levels sorted by their share of a class, and as "
                "the greedy tree splits them. "
            )
        if not self.proven_:
            return text + (
                "The search reached its time limit, so this tree is not proven optimal. It is the "
                "best one found, and no worse than the greedy tree."
            )
        if not self.finished_:
            return text + (
                "This tree makes no training errors, so its error is proven optimal. The search "
                "stopped before it could prove that no smaller tree does the same."
            )
        among = " among trees of those splits" if self.restricted_columns_ else ""
        return text + f"The search finished, so this tree is proven optimal{among}."

    def _complexity(self) -> tuple[float, ...]:
        return (self.max_depth, -self.min_weight_fraction_leaf)

    def _check_state(self) -> None:
        super()._check_state()
        if not isinstance(self.finished_, bool):
            raise ValueError("finished_ is not true or false.")
        if not all(type(j) is int and 0 <= j < len(self.schema_) for j in self.restricted_columns_):
            raise ValueError("restricted_columns_ does not match the columns.")


def _divide(search: Search, columns: Ints, subtree: _Subtree, _: Ints) -> Division[_Subtree] | None:
    if subtree is None or subtree[1].ordering < 0:
        return None
    node, plan = subtree
    left, right = (
        None if plan.sides and plan.sides[way].ordering < 0 else search.below(node, plan, way)
        for way in (False, True)
    )
    return Division(columns[plan.ordering], node.group[:, plan.ordering] < plan.cut, left, right)
