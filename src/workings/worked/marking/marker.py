"""Walk a written tree over the data, to the first node that no way of breaking ties allows."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from workings import impurity
from workings.arrays import Floats, Ints
from workings.document import Block, Paragraph, Strong
from workings.document.formulas import plain
from workings.encoding import Training
from workings.errors import DataError
from workings.impurity import Candidates
from workings.impurity.measures import rounding
from workings.impurity.rules import SLACK
from workings.tree.classifier import DecisionTreeClassifier
from workings.tree.text.forms import COMPARISONS
from workings.tree.text.grammar import Statement, parse
from workings.tree.text.lines import fail
from workings.tree.text.reader import from_text
from workings.worked import arithmetic as a
from workings.worked.marking import clauses, form
from workings.worked.marking.slips import Slip, Wrong, slips
from workings.worked.tree import contest
from workings.worked.tree.measures import Scoring
from workings.worked.tree.nodes import contest_blocks, hurdle_blocks, tie_names
from workings.worked.tree.partition import Split
from workings.worked.wording import Limit, listed


class Place(NamedTuple):
    """A node of the written tree."""

    statement: Statement
    rows: Ints
    path: tuple[str, ...]


class Fault(NamedTuple):
    place: Place
    problem: str
    evidence: Sequence[Block] = ()
    slips: Sequence[Slip] = ()


class _Key(NamedTuple):
    """What is right for some rows."""

    score: float
    tied: list[Floats]  # the counts of each split that reaches it


class Marker:
    """Marks any number of answers against one table and one set of conventions."""

    def __init__(
        self, data: Training, model: DecisionTreeClassifier, stated: Mapping[str, Any]
    ) -> None:
        self.data, self.model, self.stated = data, model, stated
        self.weights = data.weights
        self.rules, self.limits = model._rules(data), model._limits(len(data.labels))
        self.scoring = Scoring.over(data, model.criterion, Limit(None))
        self._key = lru_cache(4096)(self._solve)  # a class's answers share most of their nodes

    def mark(self, text: str) -> Fault | None:
        """Raises `DataError` if the text cannot be read as a tree over these columns."""
        self.statements, written = parse(text), from_text(text)
        try:
            positions = written._positions(self.data.table)
        except DataError as error:  # it names the column that the table lacks, before any other
            problem = str(error)
            named = [s for s in self.statements if s.clauses and repr(s.column) in problem]
            fail(min(named, key=lambda s: problem.index(repr(s.column))).line, problem)
        self.columns = dict(zip(written.schema_.names, positions, strict=True))
        return self._walk([Place(self.statements[0], np.arange(len(self.weights)), ())])

    def counts(self, rows: Ints) -> Floats:
        sums = np.bincount(self.data.labels[rows], self.weights[rows], len(self.data.classes))
        return np.asarray(sums, float)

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
            elif readings and all(faults := [self._walk(children) for children in readings]):
                return max(faults, key=lambda fault: fault.place.statement.line if fault else 0)
        return None

    def _tables(self, rows: Ints) -> list[Candidates]:
        return contest.tables(self.data, rows, self.rules, range(len(self.data.table.schema)))

    def _solve(self, packed_rows: bytes) -> _Key:
        rows = np.frombuffer(packed_rows, np.intp)
        # Splits that tie differ only at a hurdle, so without one any of them will do.
        hurdles = self.limits.significance < 1 or self.limits.min_impurity_decrease
        if not hurdles and contest.is_large(self.data, rows, self.rules):
            split = contest.stump(self.data, rows, self.rules, self.data.table[rows])
            return _Key(split.score(self.scoring), [split.counts]) if split else _Key(-math.inf, [])
        tables = self._tables(rows)
        best = impurity.best_candidates(tables)
        score = max((tables[t].score[i] for t, i in best), default=-math.inf)
        return _Key(score, [tables[t].counts[i].copy() for t, i in best])

    def _must_stop(self, place: Place) -> str:
        """Why the node has to be a leaf whatever its splits score; "" if it need not."""
        if np.count_nonzero(self.counts(place.rows)) == 1:
            return "its rows are all of one class"
        if len(place.path) >= self.limits.max_depth:
            return f"it is at max_depth, {self.model.max_depth}"
        if len(place.rows) < self.limits.min_samples_split:
            return f"it has fewer rows than min_samples_split, {self.limits.min_samples_split}"
        return "" if self._key(place.rows.tobytes()).tied else "its rows allow no split"

    def _hurdle(self, counts: Floats) -> str:
        """What stops a best split from being made; "" if nothing does."""
        least, level = self.limits.min_impurity_decrease, self.limits.significance
        decrease = impurity.gain(counts, self.model.criterion) * counts.sum() / self.weights.sum()
        if least and decrease < least * (1 - SLACK):
            return "does not reach min_impurity_decrease"
        fails = level < 1 and impurity.chi_squared(counts).p_value > level
        return "does not pass the chi-squared test" if fails else ""

    def _leaf(self, place: Place) -> list[list[Place]]:
        if not self._must_stop(place):
            key = self._key(place.rows.tobytes())
            if not any(map(self._hurdle, key.tied)):
                held = self._contest(place)
                evidence = [*contest_blocks(held, self.scoring), *self._hurdles(held.tied[0])]
                why = Paragraph(
                    "An impure node is split even at no gain, as a later split may gain."
                )
                raise Wrong(
                    f"This is a leaf, but it should be split on {tie_names(held, 'or')}.",
                    evidence,
                    [Slip("stopping at zero gain", [why])] if key.score <= 0 else [],
                )
        self._check_label(place.statement, self.counts(place.rows), "The leaf")
        return []

    def _check_label(self, leaf: Statement, counts: Floats, subject: str) -> None:
        names = self.scoring.classes
        c = clauses.position(leaf.label, leaf.label_text, list(names))
        leaders = np.flatnonzero(counts >= counts.max() * (1 - SLACK)).tolist()
        if c is None:
            raise Wrong(f"There is no class {leaf.label_text}; they are {listed(names)}.")
        if c not in leaders:
            majority = listed([names[leader] for leader in leaders], word="or")
            raise Wrong(f"{subject} says {names[c]}, but the majority class is {majority}.")

    def _contest(self, place: Place) -> contest.Contest:
        return contest.hold(self.data, place.rows, self.rules, self.scoring)

    def _hurdles(self, split: Split) -> list[Block]:
        return hurdle_blocks(self.model, split, self.weights.sum(), self.scoring)

    def _split(self, place: Place) -> list[list[Place]]:
        """The node's children, under each best way to place gaps that the text leaves open."""
        if reason := self._must_stop(place):
            raise Wrong(f"This node is split, but it should be a leaf: {reason}.")
        written, j = place.statement.clauses, self.columns[str(place.statement.column)]
        column, x = self.data.table.schema.columns[j], self.data.table.values[place.rows, j]
        taken = clauses.send(written, column, x)
        lost = taken == clauses.NOWHERE
        by_level = column.kind == "category" and self.rules.categorical_splits == "multiway"
        if (stray := lost if by_level else lost & ~np.isnan(x)).any():
            values = listed([column.show(value) for value in np.unique(x[stray])], word="or")
            problem = f"There is no branch for the rows whose {column.name} is {values}."
            if unknown := clauses.unknown(written, column):
                problem += f" The column never holds {listed(unknown, word='or')}."
            raise Wrong(problem)
        ways = [np.where(lost, b, taken) for b in range(len(written))] if lost.any() else [taken]
        readings, wrongs = [], []
        for way in ways:
            try:
                readings.append(self._children(place, self._checked(place, j, way), way))
            except Wrong as wrong:
                wrongs.append((self._written(place, j, way).score(self.scoring), wrong))
        if not readings:
            raise max(wrongs, key=lambda scored: scored[0])[1]
        return readings

    def _written(self, place: Place, j: int, taken: Ints) -> Split:
        """The written split, without any branch that gets no rows."""
        column, x = self.data.table.schema.columns[j], self.data.table.values[place.rows, j]
        ways, used = (
            clauses.as_branches(place.statement.clauses, column, x, taken),
            np.unique(taken),
        )
        counts = np.array([self.counts(place.rows[taken == b]) for b in used])
        return Split(column, [ways[b] for b in used], counts, bool(np.isnan(x).any()))

    def _checked(self, place: Place, j: int, taken: Ints) -> Split:
        split, x = self._written(place, j, taken), self.data.table.values[place.rows, j]
        sides = [x[taken == b] for b in np.unique(taken)]
        form.check_shape(split, sides, self.rules)
        slack = 8 * rounding(len(self.data.classes), len(x))
        best = self._key(place.rows.tobytes()).score
        if split.score(self.scoring) < best - slack * max(1, abs(best)):
            raise self._outscored(place, split)
        if hurdle := self._hurdle(split.counts):
            raise Wrong(f"{split.name} {hurdle}, so this should be a leaf.", self._hurdles(split))
        if any(clause.op in COMPARISONS for clause in place.statement.clauses):
            form.check_threshold(split, sides, self.rules, self.stated)
        return split

    def _outscored(self, place: Place, split: Split) -> Wrong:
        held, scoring = self._contest(place), self.scoring
        best = held.tied[0]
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
        return Wrong(problem, evidence, list(slips(split, best, self._tables(place.rows), scoring)))

    def _children(self, place: Place, split: Split, taken: Ints) -> list[Place]:
        tests, children = iter(split.tests), []
        for b, clause in enumerate(place.statement.clauses):
            rows, child = place.rows[taken == b], self.statements[clause.child]
            if len(rows):
                children.append(Place(child, rows, (*place.path, plain(next(tests)))))
            elif child.clauses:
                raise Wrong(
                    f"The branch on line {clause.line} gets no rows, so it cannot be split."
                )
            else:  # as in ID3, it takes the majority class of its parent
                subject = f"The branch on line {clause.line} gets no rows. It"
                self._check_label(child, split.counts.sum(axis=0), subject)
        return children
