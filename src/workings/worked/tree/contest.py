"""The candidate splits at a node and those that tie for best, from the fit's own searches."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from workings import impurity, threads
from workings.arrays import Floats, Ints
from workings.encoding import Table, Training
from workings.impurity import Candidates, SplitRules
from workings.impurity.measures import rounding
from workings.tree.greedy.builder import grow, row_weights
from workings.tree.stopping import Limits
from workings.worked.arithmetic import largest
from workings.worked.tree.measures import Scoring
from workings.worked.tree.partition import Split

# Beyond this many cells the compiled search finds each column's best, and beyond this many rows
# no column is tabled in full.
_TABLED_CELLS, _TABLED_ROWS = 60_000, 20_000
_STRIP = 5  # columns read together
_ALL_UP_TO, _BEST_COLUMNS, _TIES = 24, 10, 12


class Contest(NamedTuple):
    listed: list[Split]  # in the order that breaks ties
    total: int  # how many there were to list
    every: bool  # whether those are all the candidates, or the best of each column
    tied: list[Split]  # the first of those with the best score; a fit takes the very first
    n_tied: int


def tables(
    data: Training, rows: Ints, rules: SplitRules, columns: Iterable[int]
) -> list[Candidates]:
    weights = row_weights(data)
    labels, weights = data.labels[rows], None if weights is None else weights[rows]
    schema, values = data.table.schema, data.table.values
    return [
        impurity.column_candidates(
            schema.columns[j], values[rows, j], labels, weights, len(data.classes), rules
        )
        for j in columns
    ]


def is_large(data: Training, rows: Ints, rules: SplitRules) -> bool:
    """Whether to leave a node to the compiled search, rather than table every candidate."""
    return len(rows) * len(data.table.schema) > _TABLED_CELLS and not callable(rules.criterion)


def stump(data: Training, rows: Ints, rules: SplitRules, table: Table) -> Split | None:
    """The split that a fit would make on `table`, which holds some columns of these rows."""
    weights = None if data.sample_weight is None else data.sample_weight[rows]
    node = Training(table, data.classes, data.labels[rows], weights, data.class_weight, rows)
    if (tree := grow(node, rules, Limits(max_depth=1))).n_nodes == 1:
        return None
    gaps = bool(np.isnan(table.values[:, tree.feature[0]]).any())
    return Split.at(tree, 0, table.schema.columns, gaps)


def hold(data: Training, rows: Ints, rules: SplitRules, scoring: Scoring) -> Contest:
    width = len(data.table.schema)
    if is_large(data, rows, rules):
        return _between_columns(data, rows, rules, scoring)
    found, strict = tables(data, rows, rules, range(width)), rules.equal_goes == "right"
    tied, n_tied = _ties(found, strict, scoring)
    total = sum(int(table.allowed.sum()) for table in found)
    if total <= scoring.limit(_ALL_UP_TO):
        listed = [
            Split.among(t, i, strict) for t in found for i in np.flatnonzero(t.allowed).tolist()
        ]
        return Contest(listed, total, True, tied, n_tied)
    bests = [(t, best[0][1]) for t in found if (best := impurity.best_candidates([t]))]
    kept = sorted(largest([round(t.score[i], 12) for t, i in bests], scoring.limit(_BEST_COLUMNS)))
    return Contest([Split.among(*bests[k], strict) for k in kept], len(bests), False, tied, n_tied)


def _ties(found: list[Candidates], strict: bool, scoring: Scoring) -> tuple[list[Split], int]:
    best = impurity.best_candidates(found)
    return [Split.among(found[t], i, strict) for t, i in best[: scoring.limit(_TIES)]], len(best)


def _strip(values: Floats, rows: Ints, first: int, last: int) -> Floats:
    """``values[rows, first:last].T``, copied in blocks so that each row is fetched only once."""
    strip, every = np.empty((last - first, len(rows))), len(rows) == len(values)
    for block in (slice(*span) for span in threads.spans(len(rows), 4096)):
        strip[:, block] = values[block if every else rows[block], first:last].T
    return strip


def _between_columns(data: Training, rows: Ints, rules: SplitRules, scoring: Scoring) -> Contest:
    """Grow a tree of one split on each column alone."""
    schema = data.table.schema

    def best_of(j: int, values: Floats) -> Split | None:
        return stump(data, rows, rules, Table(schema.select([j]), values[:, None]))

    def bests_of(span: tuple[int, int]) -> list[Split | None]:
        return list(map(best_of, range(*span), _strip(data.table.values, rows, *span)))

    found = chain.from_iterable(threads.run(bests_of, threads.spans(len(schema), _STRIP)))
    bests = {j: split for j, split in enumerate(found) if split is not None}
    if not bests:
        return Contest([], 0, False, [], 0)
    scores = np.array([split.score(scoring) for split in bests.values()])
    columns, slack = np.array(list(bests)), rounding(len(data.classes), len(rows))
    if rules.criterion != "gain_ratio":
        slack *= impurity.measure(bests[columns[0]].counts.sum(axis=0), rules.criterion)
    leaders = columns[scores >= scores.max() - 2 * slack].tolist()
    tied, n_tied = [bests[j] for j in leaders[: scoring.limit(_TIES)]], len(leaders)
    if len(rows) * len(leaders) <= _TABLED_ROWS:
        tied, n_tied = _ties(
            tables(data, rows, rules, leaders), rules.equal_goes == "right", scoring
        )
    kept = sorted(largest(scores.round(12), scoring.limit(_BEST_COLUMNS)))
    return Contest([bests[j] for j in columns[kept]], len(bests), False, tied, n_tied)
