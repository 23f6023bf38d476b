"""The workings at one node: its rows, the contest for its split, and why it is or is not a leaf."""

from functools import cache, cached_property

import numpy as np
from sklearn.base import clone

from workings.arrays import Floats, Ints
from workings.document import Block, Heading, Paragraph, Strong
from workings.document.formulas import plain
from workings.phrases import listed
from workings.tree.pruning import critical_alphas, decreases
from workings.tree.stopping import Stop
from workings.tree.structure import LEAF, STOP, Tree
from workings.worked import arithmetic as a
from workings.worked.subject import Fit, require_same
from workings.worked.tree.contest import hold
from workings.worked.tree.hurdles import hurdle_blocks
from workings.worked.tree.measures import Scoring
from workings.worked.tree.partition import Split, branch_term
from workings.worked.tree.paths import ancestry
from workings.worked.tree.scoreboard import choice, contest_blocks

_REGROWN_CELLS = 1_000_000  # the most for which the unpruned tree is grown again


class Nodes:
    """Writes the sections of one fitted tree."""

    def __init__(self, fit: Fit) -> None:
        self.fit, self.scoring = fit, Scoring.over(fit.data, fit.model._criterion(), fit.limit)
        self.tree: Tree = fit.model.tree_
        self.greedy = hasattr(fit.model, "stop_reasons_")
        self._branches = cache(self.tree.branches)
        self._gaps = cache(lambda j: np.isnan(fit.data.table.values[:, j]))

    def is_searched(self, node: int) -> bool:
        """Whether it has a best split: its own, or one that it was denied."""
        denied = self.greedy and self.fit.model.stop_reasons_[node] >= Stop.MIN_IMPURITY_DECREASE
        return bool(denied or self.tree.feature[node] != LEAF)

    def test(self, node: int) -> str:
        """The test that leads to a node."""
        parent = int(self.tree.parent[node])
        j, branch = self.tree.feature[parent], node - self.tree.first_child[parent]
        column = self.fit.model.schema_.columns[j]
        return plain(branch_term(self._branches(parent)[branch], column, bool(self._gaps(j).any())))

    def _same(self, kept: Split, found: Split) -> bool:
        if not self.fit.rounding or kept.column.kind == "category":
            return kept.identity == found.identity
        cuts = [split.branches[0].threshold for split in (kept, found)]
        near = np.isclose(cuts[0], cuts[1], self.fit.rounding, self.fit.rounding)
        return kept.column == found.column and bool(near)

    def section(self, node: int, rows: Ints) -> list[Block]:
        tree = self.tree
        opening = f"From node {tree.parent[node]} it gets" if node else "It holds"
        blocks = [
            Heading(f"Node {node}: {self.test(node) if node else 'the root'}"),
            *self.scoring.rows(tree.counts[node], opening),
        ]
        if tree.feature[node] == LEAF:
            denied = self._contest(node, rows, None) if self.is_searched(node) else []
            return [*blocks, *denied, self._leaf(node)]
        gaps = bool(self._gaps(tree.feature[node])[rows].any())
        split = Split.at(tree, node, self.fit.model.schema_.columns, gaps)
        if self.greedy:
            blocks += self._contest(node, rows, split)
        else:
            blocks.append(Paragraph(["Its split is ", Strong(split.name), "."]))
            blocks += split.blocks(self.scoring)
        return [*blocks, self._onward(node, split)]

    def _contest(self, node: int, rows: Ints, kept: Split | None) -> list[Block]:
        """The search at a node, which must end in the split that the tree `kept` there."""
        model, scoring = self.fit.model, self.scoring
        contest = hold(self.fit.data, rows, model._rules(self.fit.data), scoring)
        agrees = contest.tied and (kept is None or self._same(kept, contest.tied[0]))
        require_same(agrees, f"at node {node} they call for another split")
        blocks = [
            *contest_blocks(contest, scoring),
            choice(contest, scoring),
            *contest.tied[0].blocks(scoring),
            *hurdle_blocks(model, contest.tied[0], self.tree.counts[0].sum(), scoring),
        ]
        stop = model.stop_reasons_[node]
        if model.significance and stop not in (Stop.MIN_IMPURITY_DECREASE, Stop.SIGNIFICANCE):
            blocks.append(Paragraph("χ² reaches the critical value: the split is significant."))
        return blocks

    def _onward(self, node: int, split: Split) -> Paragraph:
        children = self.tree.children(node)
        text = f"The branches lead to nodes {listed(children)}."
        gaps = self.tree.gap_branch[node]
        if not split.gaps and self._gaps(self.tree.feature[node]).any():
            way = "stops here" if gaps == STOP else f"follows the larger, to node {children[gaps]}"
            text += f" No row here has a gap in {split.column.name}; a new one that does {way}."
        return Paragraph(text)

    def _leaf(self, node: int) -> Paragraph:
        shares, classes = self.tree.probabilities[node], self.scoring.classes
        label = classes[self.tree.majority[node]]
        tied = np.flatnonzero(shares == shares.max()).tolist()
        if np.count_nonzero(shares) == 1:
            return Paragraph(["It is pure, so it is a leaf that predicts ", Strong(label), "."])
        ending = "It predicts its majority class, "
        if len(tied) > 1:
            ending = (
                f"Classes {listed([classes[c] for c in tied])} tie, so it predicts the lowest, "
            )
        reason = self._reason(node) if self.greedy else "The chosen tree ends here"
        return Paragraph([f"{reason}, so it is a leaf. {ending}", Strong(label), "."])

    def _reason(self, node: int) -> str:
        model = self.fit.model
        match Stop(model.stop_reasons_[node]):
            case Stop.MAX_DEPTH:
                return f"It is at max_depth, {model.max_depth}"
            case Stop.MIN_SAMPLES_SPLIT:
                least = model._limits(len(self.fit.data.labels)).min_samples_split
                return f"It has fewer rows than min_samples_split, {least:,}"
            case Stop.MIN_IMPURITY_DECREASE:
                return "The decrease falls short of min_impurity_decrease"
            case Stop.SIGNIFICANCE:
                return "χ² is below the critical value: the best split could be chance"
            case Stop.MAX_LEAF_NODES:
                rivals = "Splits that gain more, weighted by their rows,"
                return f"{rivals} leave no room in max_leaf_nodes, {model.max_leaf_nodes}"
            case Stop.CCP_ALPHA:
                return (
                    f"The subtree grown here lowers the tree's impurity by{self._saving(node)} no "
                    f"more than ccp_alpha, {a.figure(model.ccp_alpha)}, for each added leaf. "
                    "It is pruned"
                )
        if model.min_samples_leaf != 1 or model.min_weight_fraction_leaf:
            return "No split leaves enough rows on every side"
        return "Its rows agree in every column, and no split can part them"

    def _saving(self, node: int) -> str:
        if self.fit.data.table.values.size > _REGROWN_CELLS:
            return ""
        whole, alphas = self._unpruned
        there = 0
        for child in ancestry(self.tree, node)[1:]:
            there = (
                whole.first_child[there] + child - self.tree.first_child[self.tree.parent[child]]
            )
        return f" {a.figure(alphas[there])}, which is"

    @cached_property
    def _unpruned(self) -> tuple[Tree, Floats]:
        whole = clone(self.fit.model).set_params(ccp_alpha=0.0)._fit_prepared(self.fit.data).tree_
        return whole, critical_alphas(whole, decreases(whole, self.scoring.criterion))
