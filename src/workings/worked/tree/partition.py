"""One split: its tests in words, and the arithmetic from its class counts to its gain."""

import math
import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from workings.arrays import Floats
from workings.document import Block, Equation, Paragraph, Strong, notation
from workings.document.blocks import Span
from workings.document.formulas import Sign, Term, plain
from workings.encoding import Column
from workings.impurity import Candidates
from workings.impurity.measures import Scores, entropy, scores
from workings.tree.structure import Branch, Tree
from workings.tree.text.phrases import condition
from workings.worked import arithmetic as a
from workings.worked.tree.measures import Scoring, entropy_steps, share
from workings.worked.wording import left_out

_SIGNS = {"<=": "≤", ">=": "≥", "<": "<", ">": ">", "=": "=", "in": "∈"}
_LONG_DECIMAL = re.compile(r"(\.0*[1-9]\d{5})\d{3,}")
_MOST_LEVELS, _BRANCHES = 8, 6
_LONGEST_TEST = 32  # beyond this, formulas call a branch by its number


def branch_term(branch: Branch, column: Column, gaps: bool, in_full: bool = False) -> Term:
    """With `gaps`, it says so if missing values go this way. A long decimal trails off in dots."""
    if (more := len(branch.levels) - _MOST_LEVELS) > 0:
        text = condition(branch._replace(levels=branch.levels[:_MOST_LEVELS]), column)
        text = f"{text[:-1]}, and {more:,} more}}"
    else:
        text = condition(branch, column)
    sign, _, rest = text.partition(" ")
    also = " or missing" if gaps and branch.takes_gaps and branch.op != "missing" else ""
    if sign not in _SIGNS:
        return f"{column.name} {text}{also}"
    if column.kind == "number":
        rest = (rest if in_full else _LONG_DECIMAL.sub(r"\1…", rest)).replace("-", "−")
    return (column.name, Sign(_SIGNS[sign]), rest + also)


@dataclass(eq=False)
class Split:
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

    def test(self, b: int) -> Term:
        return branch_term(self.branches[b], self.column, self.gaps)

    @cached_property
    def name(self) -> str:
        """The column, for a split into its levels; or else the first branch's test."""
        by_level = all(
            b.op == "missing" or (len(b.levels) == 1 and not (self.gaps and b.takes_gaps))
            for b in self.branches
        )
        return self.column.name if by_level else plain(self.test(0))

    @property
    def identity(self) -> Hashable:
        """Equal for splits that send the node's rows the same ways, by the same test."""
        ways = [(b.op, b.levels, self.gaps and b.takes_gaps) for b in self.branches]
        cut = None if self.column.kind == "category" else self.branches[0].threshold
        return self.column.name, cut, *ways

    def score(self, scoring: Scoring) -> float:
        return scoring.score(self.counts)

    def blocks(self, scoring: Scoring) -> list[Block]:
        """Each side's share, probabilities and impurity; then the expectation and the gain."""
        sizes, figures = self.counts.sum(axis=1), scores(self.counts, scoring.criterion)
        shown, total = min(len(sizes), scoring.limit(_BRANCHES)), sizes.sum()
        blocks: list[Block] = []
        for b, counts in enumerate(self.counts[:shown]):
            name = self.test(b)
            label: list[Span] = [Strong(text := plain(name))]
            if len(text) > _LONGEST_TEST:
                name, label = f"branch {b + 1}", [f"Branch {b + 1}, ", *label, ","]
            if not sizes[b]:
                blocks.append(Paragraph([*label, " takes no rows, so it adds nothing."]))
                continue
            blocks += [
                Paragraph([*label, f" takes {scoring.census(counts)}."]),
                share(notation("P({})", name), sizes[b], total),
                *scoring.probabilities(counts, name),
                scoring.impurity(counts, name, figures.inside[b]),
            ]
        return [
            *blocks,
            *left_out(shown, len(sizes), "the first {} branches"),
            Paragraph("Weighting the branches by their shares:"),
            *_totals(sizes, figures, scoring),
        ]

    def totals(self, scoring: Scoring) -> list[Equation]:
        return _totals(self.counts.sum(axis=1), scores(self.counts, scoring.criterion), scoring)


def _totals(sizes: Floats, figures: Scores, scoring: Scoring) -> list[Equation]:
    before, inside, after, gain, score = figures
    sizes, inside, most = sizes[sizes > 0], inside[sizes > 0], scoring.limit(_BRANCHES)
    terms = [
        notation("{} × {}", a.over(size, sizes.sum()), a.factor(a.fraction(value)))
        for size, value in zip(sizes[:most], inside, strict=False)
    ]
    fall = notation("{} − {}", a.fraction(before), a.factor(a.fraction(after)))
    lines = [
        a.working("Expected", a.abridged("+", terms, len(sizes)), a.fraction(after), value=after),
        a.working("Gain", fall, a.fraction(gain), value=gain),
    ]
    if scoring.criterion == "gain_ratio" and (information := entropy(sizes)):
        steps = entropy_steps(sizes / sizes.sum(), most)
        lines.append(a.working("Split information", *steps, value=information))
        lines.append(a.working("Gain ratio", a.over(gain, information), value=score))
    return lines


def branches(
    threshold: float, strict: bool, groups: Sequence[Sequence[int]], gap_branch: int
) -> list[Branch]:
    """The branches of a split that is in no tree, and so lead to no node."""
    ops: Sequence[Any] = ("<", ">=") if strict else ("<=", ">")
    if groups:
        ops = ["in" if levels else "missing" for levels in groups]
    elif threshold == math.inf:
        ops = "present", "missing"
    return [
        Branch(0, op, threshold, tuple(groups[b]) if groups else (), b == gap_branch, False)
        for b, op in enumerate(ops)
    ]
