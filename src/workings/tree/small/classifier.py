"""The estimator that picks its own size."""

from functools import partial
from typing import ClassVar

import numpy as np

from workings.encoding import Training
from workings.encoding.training import ClassWeight
from workings.estimator import settings
from workings.impurity import Criterion
from workings.tree.assembly import assemble
from workings.tree.base import TreeClassifier
from workings.tree.ranks import column_ranks
from workings.tree.small.curve import (
    DOUBLING_GAIN,
    DOUBLING_SHARE,
    FEWEST_CASES,
    LIKE_DOUBLING,
    SizeCurve,
    best_point,
    cross_validate,
)
from workings.tree.small.lookahead import N_TWINS
from workings.tree.small.sample import N_FOLDS, merge_rows
from workings.tree.weights import row_weights


class SmallTreeClassifier(TreeClassifier):
    """A decision tree that is accurate for its size, and chooses that size itself.

    At each node it tries a few good splits and grows the tree below each before it chooses. A
    column is charged for the number of splits that it offers. The size comes from five-fold
    cross-validation of that whole procedure. The order of the rows changes nothing.

    Parameters
    ----------
    max_leaf_nodes : int, optional
        A cap. If the chosen tree is larger, the largest tree of `size_curve_` within the cap is
        used instead.
    class_weight : dict or "balanced", optional
        A factor for each class's rows, in the fit and in the cross-validated accuracy.

    Attributes
    ----------
    tree_ : Tree
        The fitted tree.
    size_curve_ : SizeCurve
        Three arrays with one entry for each size, up to 2,000, at which the training error falls:
        its `leaves`, its cross-validated `accuracy`, and the `standard_error` of that.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> model = SmallTreeClassifier(max_leaf_nodes=3).fit(X, y)
    >>> model.get_n_leaves(), model.size_curve_.leaves[:3].tolist()
    (3, [1, 2, 3])
    """

    _state: ClassVar[tuple[str, ...]] = (*TreeClassifier._state, "size_curve_")

    size_curve_: SizeCurve

    def __init__(
        self, *, max_leaf_nodes: int | None = None, class_weight: ClassWeight = None
    ) -> None:
        self.max_leaf_nodes = max_leaf_nodes
        self.class_weight = class_weight

    def _check_settings(self) -> None:
        if self.max_leaf_nodes is not None:
            settings.whole("max_leaf_nodes", self.max_leaf_nodes, 1)

    def _fit(self, data: Training) -> None:
        weights, ranks = row_weights(data), column_ranks(data.table.values)
        sample = merge_rows(data, ranks)
        menu, curve = cross_validate(sample, data.table.schema.categorical, len(data.classes))
        root = menu.roots[best_point(curve, sample.cases.sum(), self.max_leaf_nodes)]
        self.tree_ = assemble(data, weights, root, partial(menu.division, ranks))
        self.size_curve_ = curve

    def _how_chosen(self) -> str:
        text = (
            "These splits need not be the ones with the highest gain. Columns were ranked by "
            "information gain, less a charge for the number of splits that each offers. At the "
            f"nodes with the most errors, up to {N_TWINS} of the best columns were tried, and a "
            "tree was grown below each. From those, the tree of each size with the least training "
            "error was put together, with a small handicap on runner-up columns. "
        )
        if (
            self.tree_.n_rows[0] < FEWEST_CASES
            and self.get_n_leaves() == self.size_curve_.leaves[-1]
        ):
            text += "So few rows cannot be cross-validated, so the largest was kept. "
        else:
            text += (
                f"The size was chosen by {N_FOLDS}-fold cross-validation: each doubling of the "
                f"leaves, and each further {LIKE_DOUBLING} of them, had to gain "
                f"{100 * DOUBLING_GAIN:g} points of accuracy, or {DOUBLING_SHARE:.0%} of "
                "the lowest error if that is less. "
            )
        if self.max_leaf_nodes is not None:
            text += f"At most {self.max_leaf_nodes} leaves were allowed. "
        return text + "The tree is not proven optimal."

    def _criterion(self) -> Criterion:
        return "entropy"

    def _complexity(self) -> tuple[float, ...]:
        return (self.max_leaf_nodes or np.inf,)

    def _check_state(self) -> None:
        super()._check_state()
        curve = self.size_curve_
        if not isinstance(curve, SizeCurve) or not all(
            isinstance(part, np.ndarray)
            and part.dtype.kind == kind
            and part.shape == (max(np.size(curve.leaves), 1),)
            and np.isfinite(part).all()
            for part, kind in zip(curve, "iff", strict=True)
        ):
            raise ValueError("size_curve_ is not three arrays of numbers of one length.")
