"""Fit one named model on a whole table, and say what came of it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from workings.arrays import Array
from workings.encoding import encode_labels
from workings.estimator.wrappers import unwrap
from workings.report.audit.giveaways import giveaways
from workings.report.audit.identifiers import (
    identifier_notes,
    without_identifiers,
)
from workings.report.audit.target import check_target
from workings.tuning import recipes

# Predicting can cost far more than fitting, so the training error is taken on this many rows.
_MOST_SCORED = 5000
_MOST_LEAVES_SHOWN = 24


@dataclass(frozen=True, eq=False)
class Fitted:
    name: str
    model: Any
    target: str
    rows: int
    identifiers: dict[str, str]
    scored: int
    errors: int

    @property
    def classifier(self) -> Any:
        return unwrap(self.model).model

    @property
    def size(self) -> dict[str, int]:
        core = self.classifier
        if hasattr(core, "tree_"):
            return {"leaves": core.get_n_leaves(), "depth": core.get_depth()}
        if hasattr(core, "support_"):
            return {"support_vectors": len(core.support_)}
        return {"passes": int(core.n_iter_)} if hasattr(core, "n_iter_") else {}

    def to_dict(self) -> dict[str, Any]:
        core = self.classifier
        return {
            "model": self.name,
            "settings": core.get_params(deep=False),
            "target": self.target,
            "classes": core.classes_.tolist(),
            "rows": self.rows,
            "columns": core.schema_.names,
            "left_out": self.identifiers,
            **self.size,
            "training_rows_scored": self.scored,
            "training_errors": self.errors,
        }

    def __str__(self) -> str:
        core, size = self.classifier, self.size
        sizes = "".join(f", {name.replace('_', ' ')}: {n:,}" for name, n in size.items())
        which = "training rows" if self.scored == self.rows else "sampled training rows"
        lines = [
            f"{recipes.MODELS[self.name].title} for {self.target!r} (rows: {self.rows:,}, columns: "
            f"{len(core.schema_):,}, classes: {len(core.classes_):,}{sizes})",
            f"Wrong on {self.errors:,} of {self.scored:,} {which}. That flatters it: `workings "
            "compare` estimates the error on new rows.",
        ]
        if size.get("leaves", np.inf) <= _MOST_LEAVES_SHOWN:
            from workings.tree.text.writer import to_text

            lines += ["", to_text(self.model)]
        return "\n".join(lines)


def fit_model(
    X: Any,
    y: Array,
    target: str,
    name: str,
    settings: Mapping[str, Any],
    scale: str,
    balance: str,
    keep: Collection[str],
    tell: Callable[[str], None],
) -> Fitted:
    """Fit without the identifier columns; `tell` hears what is done to the rows."""
    model = recipes.build(name, settings, scale, balance)
    check_target(y, target)
    table, identifiers = without_identifiers(X, keep)
    for text in identifier_notes(identifiers):
        tell(text)
    classes, labels = encode_labels(y)
    for text in giveaways(table, labels, classes):
        tell(f"Warning: {text}")
    if preparation := recipes.describe(model):
        tell(preparation)
    model.fit(table, y)
    rows = np.random.default_rng(0).choice(len(y), min(len(y), _MOST_SCORED), replace=False)
    errors = int(np.count_nonzero(model.predict(table[rows]) != y[rows]))
    return Fitted(name, model, target, len(y), identifiers, len(rows), errors)
