"""What a drawing of a tree says at each node and branch. The picture and DOT both use it."""

import copy
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from workings.encoding import Schema
from workings.errors import SettingError
from workings.estimator.base import TableEstimator
from workings.estimator.wrappers import unwrap
from workings.tree.base import TreeClassifier
from workings.tree.structure import Branch, Tree
from workings.tree.text.phrases import also_taken, condition, stopped


class Labels(NamedTuple):
    """A fitted tree with the names that go with it."""

    tree: Tree
    schema: Schema
    names: Sequence[str]
    classes: list[str]
    # Says so if the tests are not in the user's units.
    remark: str

    @property
    def counted(self) -> bool:
        """A tree that was read from text has no training rows to count."""
        return bool(self.tree.n_rows[0])

    def heading(self, node: int) -> str:
        """The column that a node tests, or the class of a leaf."""
        tested = self.tree.feature[node]
        return self.names[tested] if self.tree.n_children[node] else self.majority(node)

    def majority(self, node: int) -> str:
        return self.classes[self.tree.majority[node]]

    def counts(self, node: int) -> str:
        counts = [amount(count) if count else "0" for count in self.tree.counts[node].tolist()]
        return f"[{', '.join(counts)}]"

    def test(self, node: int, branch: Branch) -> tuple[str, str]:
        """A branch's own condition, and what else goes down it."""
        column = self.schema.columns[self.tree.feature[node]]
        text = condition(branch, column)
        sign, _, rest = text.partition(" ")
        return {"<=": f"≤ {rest}", ">=": f"≥ {rest}"}.get(sign, text), also_taken(branch, column)

    def stops(self, node: int) -> str:
        """What becomes of the rows that no branch of a node takes; "" if there can be none."""
        if not self.tree.n_children[node]:
            return ""
        strays = stopped(self.tree, node, self.schema.columns[self.tree.feature[node]])
        return strays and f"{strays} → {self.majority(node)}"


def amount(count: float) -> str:
    """A count of rows, or a sum of weights."""
    return f"{count:.0f}" if count == round(count) or count >= 1000 else f"{count:.4g}"


def read_labels(model: Any, caller: str) -> Labels:
    parts = unwrap(model)
    tree = parts.model
    if not isinstance(tree, TreeClassifier):
        raise SettingError(
            f"{caller} takes one of this package's trees, not a {type(tree).__name__}."
        )
    tree._require_fit()
    names, remark = tree.schema_.names, ""
    if parts.steps:
        remark = f"Tests are on the values after {type(parts.steps[-1]).__name__}."
        if not tree.schema_.named:
            names = _names_after([*parts.steps, tree]) or names
    return Labels(tree.tree_, tree.schema_, names, list(map(str, tree.classes_)), remark)


def _names_after(chain: Sequence[Any]) -> list[str]:
    """The names that the steps give to the columns of the last part; none if they cannot say."""
    names = None
    try:
        for step, following in pairwise(chain):
            if isinstance(step, TableEstimator) and isinstance(following, TableEstimator):
                continue  # the table passes with its columns as they are
            if names is not None and len(names) != step.n_features_in_:
                # scikit-learn counted the columns of our table, but read its one-hot array.
                step = copy.copy(step)
                step.n_features_in_ = len(names)
            names = step.get_feature_names_out(names)
    except (AttributeError, ValueError):
        return []
    return [] if names is None else list(map(str, names))
