"""One split: its tests in words, and the arithmetic from its class counts to its gain."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workings import impurity
from workings.arrays import Floats
from workings.document import Block, Equation, Paragraph, Strong, notation
from workings.document.formulas import Sign, Term, plain
from workings.encoding import Column
from workings.impurity import Candidates
from workings.tree.structure import Branch, Node, Tree
from workings.tree.text.phrases import condition
from workings.worked import arithmetic as a
from workings.worked.tree.measures import Scoring, entropy_steps, share
from workings.worked.wording import left_out

_SIGNS = {"<=": "≤", ">=": "≥", "<": "<", ">": ">", "=": "=", "in": "∈"}
_LONG_DECIMAL = re.compile(r"(\.0*[1-9]\d{5})\d{3,}")
_MOST_LEVELS = 8
_LONGEST_TEST = 32  # beyond this, formulas call a branch by its number


def branch_term(branch: Branch, column: Column, gaps: bool, in_full: bool = False) -> Term:
    """With `gaps`, it says so if missing values go this way. A long decimal trails off in dots."""
    text = condition(branch._replace(levels=branch.levels[:_MOST_LEVELS]), column)
    if len(branch.levels) > _MOST_LEVELS:
        text = f"{text[:-1]}, and {len(branch.levels) - _MOST_LEVELS:,} more}}"
    sign, _, rest = text.partition(" ")
    also = " or missing" if gaps and branch.takes_gaps and branch.op != "missing" else ""
    if sign not in _SIGNS:
        return f"{column.name} {text}{also}"
    if column.kind == "number":
        rest = (rest if in_full else _LONG_DECIMAL.sub(r"\1…", rest)).replace("-", "−")
    return (column.name, Sign(_SIGNS[sign]), rest + also)


class Split(NamedTuple):
    column: Column
    branches: Sequence[Branch]
    counts: Floats  # (branches, classes)
    gaps: bool  # whether any of its rows has a gap in the column

    @classmethod
    def at(cls, tree: Tree, node: int, columns: Sequence[Column], gaps: bool) -> "Split":
        counts = tree.counts[list(tree.children(node))]
        return cls(columns[tree.feature[node]], tree.branches(node), counts, gaps)

    @classmethod
    def among(cls, table: Candidates, i: int, strict: bool) -> "Split":
        groups = table.groups(i) if table.column.kind == "category" else []
        gap_branch = int(table.gap_branch[i])
        ways = branches(float(table.threshold[i]), strict, groups, gap_branch)
        return cls(table.column, ways, table.counts[i], gap_branch >= 0)

    @property
    def tests(self) -> list[Term]:
        return self._tests(in_full=False)

    def _tests(self, in_full: bool) -> list[Term]:
        return [branch_term(branch, self.column, self.gaps, in_full) for branch in self.branches]

    @property
    def name(self) -> str:
        """The column, for a split into its levels; or else the first branch's test."""
        by_level = all(b.op in ("in", "missing") and len(b.levels) <= 1 for b in self.branches)
        first = branch_term(self.branches[0], self.column, self.gaps)
        return self.column.name if by_level else plain(first)

    def same(self, other: "Split") -> bool:
        """Whether they send the node's rows the same ways, by the same test."""
        return self.column.name == other.column.name and self._tests(True) == other._tests(True)

    def score(self, scoring: Scoring) -> float:
        return scoring.score(self.counts)

    def blocks(self, scoring: Scoring) -> list[Block]:
        """Each side's share, probabilities and impurity; then the expectation and the gain."""
        sizes, most = self.counts.sum(axis=1), scoring.limit(6)
        blocks: list[Block] = []
        names = []
        for b, (test, counts) in enumerate(zip(self.tests[:most], self.counts, strict=False)):
            short = len(plain(test)) <= _LONGEST_TEST
            name = test if short else f"branch {b + 1}"
            names.append(name)
            label = (
                [Strong(plain(test))] if short else [f"Branch {b + 1}, ", Strong(plain(test)), ","]
            )
            if not sizes[b]:
                blocks.append(Paragraph([*label, " takes no rows, so it adds nothing."]))
                continue
            blocks += [
                Paragraph([*label, f" takes {scoring.census(counts)}."]),
                share(notation("P({})", name), sizes[b], sizes.sum()),
                *scoring.probabilities(counts, name),
                scoring.impurity(counts, name),
            ]
        blocks += left_out(len(names), len(sizes), "the first {} branches")
        together = "Weighting the branches by their shares:"
        return [*blocks, Paragraph(together), *self.totals(scoring)]

    def totals(self, scoring: Scoring) -> list[Equation]:
        criterion, most = scoring.criterion, scoring.limit(6)
        counts = self.counts[self.counts.any(axis=1)]
        sizes = counts.sum(axis=1)
        terms = [
            notation("{} × {}", a.over(size, sizes.sum()), a.factor(a.fraction(value)))
            for size, value in zip(sizes, impurity.measure(counts[:most], criterion), strict=False)
        ]
        before = impurity.measure(counts.sum(axis=0), criterion)
        after, gain = (
            impurity.weighted_impurity(counts, criterion),
            impurity.gain(counts, criterion),
        )
        fall = notation("{} − {}", a.fraction(before), a.factor(a.fraction(after)))
        lines = [
            a.working(
                "Expected", a.abridged("+", terms, len(sizes)), a.fraction(after), value=after
            ),
            a.working("Gain", fall, a.fraction(gain), value=gain),
        ]
        if criterion == "gain_ratio" and (information := impurity.split_information(counts)):
            steps = entropy_steps(sizes / sizes.sum(), most)
            lines.append(a.working("Split information", *steps, value=information))
            lines.append(
                a.working("Gain ratio", a.over(gain, information), value=self.score(scoring))
            )
        return lines


def branches(
    threshold: float, strict: bool, groups: Sequence[Sequence[int]], gap_branch: int
) -> list[Branch]:
    """The branches of a split that is in no tree, as a tree would give them."""
    count, leaf = len(groups) or 2, Node(np.ones(1))
    split = Node(leaf.counts, 1, 0, [1] * count, threshold, strict, gap_branch, groups=groups)
    return Tree.from_nodes([split, leaf]).branches(0)
