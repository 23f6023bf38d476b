"""Walk a written tree over the data, to the first node that no way of breaking ties allows."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from itertools import compress, takewhile
from typing import Any, NamedTuple

import numpy as np

from workings import impurity
from workings.arrays import Floats, Ints
from workings.document import Block, Paragraph, Strong
from workings.document.formulas import plain
from workings.encoding import Training
from workings.encoding.schema import match_names
from workings.errors import DataError
from workings.impurity.measures import rounding
from workings.impurity.rules import SLACK
from workings.phrases import listed
from workings.tree.classifier import DecisionTreeClassifier
from workings.tree.stopping import Limits
from workings.tree.text.grammar import Clause, Statement, parse
from workings.tree.text.lines import fail
from workings.tree.text.reader import from_statements
from workings.worked import arithmetic as a
from workings.worked.marking import form
from workings.worked.marking.clauses import NOWHERE, Division, Names, Tests
from workings.worked.marking.key import Key
from workings.worked.marking.slips import Slip, Wrong, slips
from workings.worked.tree import contest
from workings.worked.tree.hurdles import hurdle_blocks
from workings.worked.tree.measures import Scoring
from workings.worked.tree.partition import Split
from workings.worked.tree.scoreboard import contest_blocks, tie_names
from workings.worked.wording import Limit


class Place(NamedTuple):
    """A node of the written tree."""

    statement: Statement
    rows: Ints
    counts: Floats
    key: Key | None  # the node of a key that holds the same rows
    depth: int = 0
    origin: "tuple[Place, Division, int] | None" = None  # its parent, and which branch it is

    def path(self, most: int) -> list[str]:
        """The last few tests that lead here."""
        if self.origin is None or not most:
            return []
        parent, division, b = self.origin
        return [*parent.path(most - 1), plain(division.split().test(b))]


class Fault(NamedTuple):
    place: Place
    problem: str
    evidence: Sequence[Block] = ()
    slips: Sequence[Slip] = ()


class Marker:
    """Marks any number of answers against one table and one set of conventions."""

    def __init__(
        self,
        data: Training,
        model: DecisionTreeClassifier,
        stated: Mapping[str, Any],
        left_out: Mapping[str, str],
    ) -> None:
        """`left_out` says why, for each column of the students' table that `data` lacks."""
        self.data, self.model, self.stated, self.left_out = data, model, stated, left_out
        self._respell = cache(partial(_spelt_as, [*data.table.schema.names, *left_out]))
        self.weights = data.weights
        self.total = self.weights.sum()
        self.rules, self.limits = model._rules(data), model._limits(len(data.labels))
        self.scoring = Scoring.over(data, model.criterion, Limit(None))
        self.classes = Names(self.scoring.classes)
        self._levels = cache(lambda j: Names(data.table.schema.columns[j].levels))
        self._keys = lru_cache(256)(self._grow)  # a class's answers share most of their nodes

    def mark(self, text: str) -> Fault | None:
        """Raises `DataError` if the text cannot be read as a tree over these columns."""
        self.statements = parse(text, self._respell)
        for statement in self.statements:
            if statement.column and statement.column in self.left_out:
                fail(statement.line, self.left_out[statement.column])
        written = from_statements(self.statements)
        try:
            positions = written._positions(self.data.table)
        except DataError as error:  # it names the column that the table lacks, before any other
            problem = str(error)
            named = [s for s in self.statements if s.clauses and repr(s.column) in problem]
            fail(min(named, key=lambda s: problem.index(repr(s.column))).line, problem)
        self.columns = dict(zip(written.schema_.names, positions, strict=True))
        rows = np.arange(len(self.weights))
        counts = np.asarray(np.bincount(self.data.labels, self.weights), float)
        return self._walk([Place(self.statements[0], rows, counts, None)])

    def _walk(self, places: list[Place]) -> Fault | None:
        waiting = places[::-1]
        while waiting:
            place = waiting.pop()
            try:
                readings = self._split(place) if place.statement.clauses else self._leaf(place)
            except Wrong as wrong:
                return Fault(place, *wrong.details)
            except DataError as error:
                return Fault(place, str(error))
            if len(readings) == 1:
                waiting += reversed(readings[0])
            elif readings:  # it is wrong only if each is, and then by the one that goes furthest
                faults = list(takewhile(bool, map(self._walk, readings)))
                if len(faults) == len(readings):
                    return max(filter(None, faults), key=lambda f: f.place.statement.line)
        return None

    def _key(self, place: Place) -> Key:
        return place.key or self._keys(place.rows.tobytes(), place.depth)

    def _grow(self, packed_rows: bytes, depth: int) -> Key:
        """No hurdle stops a key, as a split that ties with its own may clear it."""
        limits = Limits(self.limits.max_depth - depth, self.limits.min_samples_split)
        return Key.grown(self.data, np.frombuffer(packed_rows, np.intp), self.rules, limits)

    def _must_stop(self, place: Place) -> str:
        """Why the node has to be a leaf whatever its splits score; "" if it need not."""
        if np.count_nonzero(place.counts) == 1:
            return "its rows are all of one class"
        if place.depth >= self.limits.max_depth:
            return f"it is at max_depth, {self.model.max_depth}"
        if len(place.rows) < self.limits.min_samples_split:
            return f"it has fewer rows than min_samples_split, {self.limits.min_samples_split}"
        return "" if len(self._key(place).counts) else "its rows allow no split"

    def _hurdle(self, counts: Floats) -> str:
        """What stops a best split from being made; "" if nothing does."""
        if least := self.limits.min_impurity_decrease:
            share = counts.sum() / self.total
            if impurity.gain(counts, self.model.criterion) * share < least * (1 - SLACK):
                return "does not reach min_impurity_decrease"
        level = self.limits.significance
        fails = level < 1 and impurity.chi_squared(counts).p_value > level
        return "does not pass the chi-squared test" if fails else ""

    def _may_stop(self, place: Place) -> bool:
        """Whether some best split fails at a hurdle."""
        if self.limits.significance == 1 and not self.limits.min_impurity_decrease:
            return False
        if self._hurdle(self._key(place).counts):
            return True
        tables, _ = contest.front_runners(contest.tables(self.data, place.rows, self.rules), 0)
        return any(self._hurdle(tables[t].counts[i]) for t, i in impurity.best_candidates(tables))

    def _leaf(self, place: Place) -> list[list[Place]]:
        if not (self._must_stop(place) or self._may_stop(place)):
            raise self._unsplit(place)
        self._check_label(place.statement, place.counts, "The leaf")
        return []

    def _check_label(self, leaf: Statement, counts: Floats, subject: str) -> None:
        names, least = self.scoring.classes, counts.max() * (1 - SLACK)
        if (c := self.classes.find(leaf.label, leaf.label_text)) is None:
            raise Wrong(f"There is no class {leaf.label_text}; they are {listed(names)}.")
        if counts[c] < least:
            majority = listed(list(compress(names, counts >= least)), word="or")
            raise Wrong(f"{subject} says {names[c]}, but the majority class is {majority}.")

    def _split(self, place: Place) -> list[list[Place]]:
        """The node's children, under each best way to place gaps that the text leaves open."""
        if reason := self._must_stop(place):
            raise Wrong(f"This node is split, but it should be a leaf: {reason}.")
        first, *others = ways = self._divisions(place)
        if not others:
            return [self._children(place, first)]
        scores = [self.scoring.score(way.counts) for way in ways]
        readings = []
        for way, score in zip(ways, scores, strict=True):
            if self._is_best(place, score):
                with suppress(Wrong):
                    readings.append(self._children(place, way))
        return readings or [self._children(place, ways[scores.index(max(scores))])]

    def _divisions(self, place: Place) -> list[Division]:
        j = self.columns[str(place.statement.column)]
        column, x = self.data.table.schema.columns[j], self.data.table.values[place.rows, j]
        tests = Tests(place.statement.clauses, column, self._levels(j))
        taken = tests.send(x)
        if not (lost := taken == NOWHERE).any():
            return [self._divide(place, tests, x, taken)]
        by_level = column.kind == "category" and self.rules.categorical_splits == "multiway"
        if (stray := lost if by_level else lost & ~np.isnan(x)).any():
            values = listed([column.show(value) for value in np.unique(x[stray])], word="or")
            problem = f"There is no branch for the rows whose {column.name} is {values}."
            if unknown := tests.unknown():
                problem += f" The column never holds {listed(unknown, word='or')}."
            raise Wrong(problem)
        ways = [np.where(lost, b, taken) for b in range(len(tests.clauses))]
        return [self._divide(place, tests, x, way) for way in ways]

    def _divide(self, place: Place, tests: Tests, x: Floats, taken: Ints) -> Division:
        found = {b: at for b in range(len(tests.clauses)) if len(at := (taken == b).nonzero()[0])}
        labels, weights = self.data.labels[place.rows], self.weights[place.rows]
        counts = [np.bincount(labels[at], weights[at], len(place.counts)) for at in found.values()]
        return Division(tests, list(found), list(found.values()), x, np.array(counts))

    def _is_best(self, place: Place, score: float) -> bool:
        best = self.scoring.score(self._key(place).counts)
        return score >= best - 8 * rounding(len(place.counts), len(place.rows)) * max(1, abs(best))

    def _children(self, place: Place, division: Division) -> list[Place]:
        """Raises `Wrong` unless the split is right."""
        form.check_shape(division, self.rules)
        keys = list(map(self._key(place).child, division.members))
        # A split that parts the rows as the key's does scores the same.
        if not (all(keys) or self._is_best(place, self.scoring.score(division.counts))):
            raise self._outscored(place, division.split())
        if hurdle := self._hurdle(division.counts):
            split = division.split()
            raise Wrong(f"{split.name} {hurdle}, so this should be a leaf.", self._hurdles(split))
        form.check_threshold(division, self.rules, self.stated)
        clauses, depth = place.statement.clauses, place.depth + 1
        for b in sorted(set(range(len(clauses))).difference(division.used)):
            self._check_empty(clauses[b], place.counts)
        written = [self.statements[clauses[b].child] for b in division.used]
        rows = [place.rows[members] for members in division.members]
        parts = zip(written, rows, division.counts, keys, strict=True)
        return [Place(*part, depth, (place, division, b)) for b, part in enumerate(parts)]

    def _check_empty(self, clause: Clause, counts: Floats) -> None:
        """As in ID3, a branch with no rows takes the majority class of its parent."""
        opening = f"The branch on line {clause.line} gets no rows"
        if (child := self.statements[clause.child]).clauses:
            raise Wrong(f"{opening}, so it cannot be split.")
        self._check_label(child, counts, f"{opening}. It")

    def _hurdles(self, split: Split) -> list[Block]:
        return hurdle_blocks(self.model, split, self.total, self.scoring)

    def _unsplit(self, place: Place) -> Wrong:
        held = contest.hold(self.data, place.rows, self.rules, self.scoring)
        why = Paragraph("An impure node is split even at no gain, as a later split may gain.")
        return Wrong(
            f"This is a leaf, but it should be split on {tie_names(held, 'or')}.",
            [*contest_blocks(held, self.scoring), *self._hurdles(held.tied[0])],
            [Slip("stopping at zero gain", [why])] if held.tied[0].score(self.scoring) <= 0 else [],
        )

    def _outscored(self, place: Place, split: Split) -> Wrong:
        held, scoring = contest.hold(self.data, place.rows, self.rules, self.scoring), self.scoring
        best, tables = held.tied[0], contest.tables(self.data, place.rows, self.rules)
        problem = (
            f"The split {split.name} has {scoring.score_name} {a.figure(split.score(scoring))}, "
            f"but {tie_names(held, 'or')} has {a.figure(best.score(scoring))}."
        )
        evidence = [
            *contest_blocks(held, scoring),
            Paragraph(["The answer's split, ", Strong(split.name), ":"]),
            *split.blocks(scoring),
            Paragraph(["The best split, ", Strong(best.name), ", in the same way:"]),
            *best.totals(scoring),
        ]
        return Wrong(problem, evidence, list(slips(split, best, tables, scoring)))


def _spelt_as(names: list[str], typed: str) -> str:
    """The one of `names` that was meant, or else what was typed."""
    with suppress(DataError):
        return names[match_names([typed], names)[0]]
    return typed
