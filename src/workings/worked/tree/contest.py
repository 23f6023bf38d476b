"""The candidate splits at a node and those that tie for best, from the fit's own searches."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from workings import impurity, threads
from workings.arrays import Floats, Ints
from workings.encoding import Table, Training
from workings.impurity import Candidates
from workings.impurity.candidates import node_candidates
from workings.impurity.measures import rounding
from workings.impurity.rules import SplitRules
from workings.tree.greedy.builder import grow
from workings.tree.stopping import Limits
from workings.tree.weights import row_weights
from workings.worked.arithmetic import largest
from workings.worked.tree.measures import Scoring
from workings.worked.tree.partition import Split

# A table of candidates costs rows × classes for each column. The compiled search costs less, but
# has a price for each call, so it takes over where both a column and the node are this large.
_TABLED_COLUMN, _TABLED_NODE = 7_000, 120_000
_TABLED_ROWS = 20_000  # beyond this, the ties within a column are not looked for
_AT_ONCE = 1 << 18  # class counts; it bounds the memory that a wide table takes
_STRIP, _STRIP_CELLS = 5, 200_000  # the least that a thread takes; for less, threads lose time
_ALL_UP_TO, _BEST_COLUMNS, _TIES = 24, 10, 12


class Contest(NamedTuple):
    listed: list[Split]  # in the order that breaks ties
    total: int  # how many there were to list
    every: bool  # whether those are all the candidates, or the best of each column
    tied: list[Split]  # the first of those with the best score; a fit takes the very first
    n_tied: int


def tables(
    data: Training, rows: Ints, rules: SplitRules, columns: Sequence[int] | None = None
) -> Iterator[Candidates]:
    """The candidates of each column that has any, made as they are asked for."""
    described, n_classes = data.table.schema.columns, len(data.classes)
    columns = range(len(described)) if columns is None else columns
    labels, weights = data.labels[rows], row_weights(data)
    weights = None if weights is None else weights[rows]
    for first, last in threads.spans(len(columns), 1 + _AT_ONCE // (len(rows) * n_classes)):
        block = columns[first:last]
        values = data.table.values[rows[:, None], block]
        found = node_candidates(
            [described[j] for j in block], values, labels, weights, n_classes, rules
        )
        yield from (table for table in found if table.top > -np.inf)


def part(data: Training, rows: Ints, table: Table) -> Training:
    """What a search at these rows goes by, where `table` holds their values."""
    weights = None if data.sample_weight is None else data.sample_weight[rows]
    return Training(table, data.classes, data.labels[rows], weights, data.class_weight, rows)


def hold(data: Training, rows: Ints, rules: SplitRules, scoring: Scoring) -> Contest:
    size = len(rows) * len(data.classes)
    large = size > _TABLED_COLUMN and size * len(data.table.schema) > _TABLED_NODE
    if large and not callable(rules.criterion):
        return _between_columns(data, rows, rules, scoring)
    most, strict = scoring.limit(_ALL_UP_TO), rules.equal_goes == "right"
    found, width = front_runners(tables(data, rows, rules), most)
    tied, n_tied = _ties(found, strict, scoring)
    if width <= most and sum(np.count_nonzero(t.allowed) for t in found) <= most:
        listed = [Split.among(t, i, strict) for t in found for i in t.allowed.nonzero()[0].tolist()]
        return Contest(listed, len(listed), True, tied, n_tied)
    kept = [found[t] for t in sorted(_highest(found, scoring.limit(_BEST_COLUMNS)))]
    listed = [Split.among(t, impurity.best_candidates([t])[0][1], strict) for t in kept]
    return Contest(listed, width, False, tied, n_tied)


def front_runners(tables: Iterator[Candidates], most: int) -> tuple[list[Candidates], int]:
    """The `most` best tables and any that tie for first, in order; and how many there were."""
    kept: list[Candidates] = []
    count = 0
    while batch := list(islice(tables, 32 + len(kept))):
        kept, count = kept + batch, count + len(batch)
        best, top = set(_highest(kept, most)), max(t.top for t in kept)
        kept = [t for i, t in enumerate(kept) if i in best or t.top >= top - t.tolerance]
    return kept, count


def _highest(found: list[Candidates], most: int) -> list[int]:
    return largest(np.round([t.top for t in found], 12), most)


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
        table = Table(schema.select([j]), values[:, None])
        if (tree := grow(part(data, rows, table), rules, Limits(max_depth=1))).n_nodes == 1:
            return None
        return Split.at(tree, 0, table.schema.columns, bool(np.isnan(values).any()))

    def bests_of(span: tuple[int, int]) -> list[Split | None]:
        return list(map(best_of, range(*span), _strip(data.table.values, rows, *span)))

    strips = threads.spans(len(schema), max(_STRIP, _STRIP_CELLS // len(rows)))
    found = chain.from_iterable(threads.run(bests_of, strips))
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
        in_full = list(tables(data, rows, rules, leaders))
        tied, n_tied = _ties(in_full, rules.equal_goes == "right", scoring)
    kept = sorted(largest(scores.round(12), scoring.limit(_BEST_COLUMNS)))
    return Contest([bests[j] for j in columns[kept]], len(bests), False, tied, n_tied)
