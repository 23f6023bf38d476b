"""Express a later batch in the columns and classes of a model that is learning by batches."""

from dataclasses import replace
from typing import Any

import numpy as np

from workings.arrays import Array
from workings.encoding import UNSEEN, Schema, Table, Training, encode, learn, prepare
from workings.encoding.labels import class_positions
from workings.encoding.schema import match_names
from workings.encoding.training import ClassWeight, class_factors
from workings.errors import DataError, SettingError
from workings.perceptron.learning import Progress


def prepare_batch(
    X: Any,
    y: Any,
    sample_weight: Any,
    class_weight: ClassWeight,
    classes: Array,
    schema: Schema | None,
) -> Training:
    """Like `prepare`, but with all of `classes`, and with `schema` plus any new levels."""
    if class_weight == "balanced":
        raise SettingError(
            "partial_fit cannot balance classes from one batch. Pass class_weight as a dict; "
            "sklearn.utils.compute_class_weight makes one."
        )
    table = learn(X) if schema is None else _with_new_levels(X, schema)
    data = prepare(table, y, sample_weight)
    positions = class_positions(data.classes, classes)
    if (positions < 0).any():
        stray = data.classes[positions < 0].tolist()[0]
        raise DataError(f"The label {stray!r} is not among the classes {classes.tolist()[:20]}.")
    labels = positions[data.labels].astype(np.int32)
    factors = class_factors(class_weight, classes, labels, None)
    batch = Training(table[data.rows], classes, labels, data.sample_weight, factors, data.rows)
    if (kept := factors[labels] > 0).all():
        return batch
    weights = None if data.sample_weight is None else data.sample_weight[kept]
    return Training(batch.table[kept], classes, labels[kept], weights, factors, data.rows[kept])


def widen(progress: Progress, old: Schema, new: Schema) -> Progress:
    """Give each new level a weight of zero."""
    if new == old:
        return progress
    place = {key: j for j, key in enumerate(_keys(new))}
    columns = [*map(place.__getitem__, _keys(old)), -1]
    wider = Progress.zero(len(progress.weights), len(place), progress.lag.size > 0, None)
    wider.weights[:, columns] = progress.weights
    if progress.lag.size:
        wider.lag[:, columns] = progress.lag
    return progress._replace(weights=wider.weights, lag=wider.lag)


def _keys(schema: Schema) -> list[tuple[int, Any]]:
    return [
        (j, None if level is None else schema.columns[j].levels[level])
        for j, level in schema.one_hot_columns
    ]


def _with_new_levels(X: Any, schema: Schema) -> Table:
    table = encode(X, schema, "Perceptron")
    categories = np.flatnonzero(schema.categorical)
    growing = categories[(table.values[:, categories] == UNSEEN).any(axis=0)]
    if not len(growing):
        return table
    batch, columns = learn(X), list(schema.columns)
    named = schema.named and batch.schema.named
    places = match_names(schema.names, batch.schema.names) if named else range(len(schema))
    for j in growing:
        source = batch.schema.columns[places[j]]
        values = np.unique(batch.values[table.values[:, j] == UNSEEN, places[j]]).tolist()
        new = [source.levels[int(v)] if source.levels else source.show(v) for v in values]
        levels = sorted({*columns[j].levels, *new}, key=lambda v: (isinstance(v, str), v))
        columns[j] = columns[j]._replace(levels=tuple(levels))
    return encode(X, replace(schema, columns=tuple(columns)))
