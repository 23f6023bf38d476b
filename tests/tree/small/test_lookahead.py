"""The kernels beside slow versions that recount everything."""

from functools import cache
from itertools import combinations
from math import comb, log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import xlogy

from workings.tree.ranks import GAP, column_ranks, sorted_entries
from workings.tree.small import growth, lookahead
from workings.tree.small.menu import CORRECT, COST, LEAVES, menu_of
from workings.tree.small.scan import CUT_CHARGE, NAT, NO_SPLIT, SCORE, SUBSET_CHARGE, tabulated_rows
from workings.tree.small.workspace import new_search

CATEGORICAL = np.array([False, False, True, True])


def table(seed, rows):
    random = np.random.default_rng(seed)
    values = random.integers(0, [20, 5, 3, 7], (rows, 4)).astype(float)
    values[:, 1::2][random.random((rows, 2)) < 0.2] = np.nan
    ranks = column_ranks(values)
    labels, weights = random.integers([[0], [1]], [[3], [4]], (2, rows)).astype(np.int32)
    tabulated = tabulated_rows(labels, weights, CATEGORICAL, weights.sum())
    return (tabulated, sorted_entries(ranks), 3), ranks, labels, weights


def gain(left, labels, weights):
    def nats(rows):
        counts = np.bincount(labels[rows], weights[rows])
        return xlogy(counts.sum(), counts.sum()) - xlogy(counts, counts).sum()

    return nats(left | ~left) - nats(left) - nats(~left)


def ordered_scores(ranks, labels, weights):
    gaps, distinct = ranks == GAP, np.unique(ranks[ranks != GAP])
    choices = np.ptp(distinct) * (1 + gaps.any()) + gaps.any()
    for low, margin in zip(distinct, np.diff(distinct), strict=False):
        for left in (ranks <= low, (ranks <= low) | gaps):
            yield gain(left, labels, weights) - CUT_CHARGE * log(choices / margin)
    if gaps.any():
        yield gain(gaps, labels, weights) - CUT_CHARGE * log(choices)


def category_scores(ranks, labels, weights):
    levels = np.unique(ranks)
    n = len(levels)
    once = sum(weights[ranks == level].sum() == 1 for level in levels) if n > 2 else 0
    for size in range(1, n // 2 + 1):
        charge = SUBSET_CHARGE * log(n // 2 * comb(n, size) / (1 + (2 * size == n)))
        for part in combinations(levels, size):
            yield (1 - once / weights.sum()) * gain(np.isin(ranks, part), labels, weights) - charge


@given(seed=st.integers(0, 10**6), rows=st.integers(12, 60))
def test_column_scores(seed, rows):
    task, ranks, labels, weights = table(seed, rows)
    search = new_search(*task, np.array([0.4]))
    lookahead._advance(search, 1)  # splits just the root
    for column, score in enumerate(search.scratch.best[:, SCORE]):
        if len(np.unique(ranks[column])) == 1:
            assert score == NO_SPLIT
            continue
        slow = category_scores if CATEGORICAL[column] else ordered_scores
        scores = np.array([*slow(ranks[column], labels, weights)])
        # Past three levels the search is local, so it finds some grouping and not always the best.
        wanted = scores if column == 3 else scores.max()
        assert np.min(abs(wanted - score / NAT)) < 1e-4


@given(seed=st.integers(0, 10**6), rows=st.integers(12, 60))
def test_the_menu_holds_the_cheapest_tree_of_each_size_and_its_true_figures(seed, rows):
    task, ranks, labels, weights = table(seed, rows)
    grown = lookahead.look_ahead(*task)
    menu, nodes = menu_of(grown, ranks.T.copy(), labels, weights), grown.nodes

    @cache
    def cheapest(node, leaves):
        error, child, twin, handicap = nodes[
            node, [growth.ERROR, growth.CHILD, growth.TWIN, growth.HANDICAP]
        ]
        costs = [error * growth.COST_UNIT] + ([cheapest(twin, leaves)] if twin else [])
        for left in range(1, leaves if child else 0):
            costs.append(cheapest(child, left) + cheapest(child + 1, leaves - left) + handicap)
        return min(costs)

    def recount(option, part):
        if (division := menu.division(ranks, option, part)) is None:
            return np.array([1, np.bincount(labels[part], weights[part]).max()])
        left = division.goes_left
        return recount(division.left, part[left]) + recount(division.right, part[~left])

    for leaves in range(1, 9):
        offered = menu.trees[menu.trees[:, LEAVES] <= leaves]
        assert offered[-1, COST] == cheapest(0, leaves)
    for root, tree in zip(menu.roots[::3], menu.trees[::3], strict=True):
        assert recount(root, np.arange(rows)) == pytest.approx(tree[[LEAVES, CORRECT]])


@given(seed=st.integers(0, 10**6), rows=st.integers(30, 300))
def test_each_node_and_twin_was_grown_on_the_rows_that_reach_it(seed, rows):
    task, ranks, labels, weights = table(seed, rows)
    nodes, listed, progress = lookahead.look_ahead(*task)
    waiting = [(0, np.arange(rows))]
    for node, part in waiting:
        counts = np.bincount(labels[part], weights[part])
        assert nodes[node, growth.LABEL] == counts.argmax()
        assert nodes[node, growth.ERROR] == counts.sum() - counts.max()
        if twin := nodes[node, growth.TWIN]:
            assert nodes[twin, growth.COLUMN] != nodes[node, growth.COLUMN]
            waiting.append((twin, part))
        if child := nodes[node, growth.CHILD]:
            values = ranks[nodes[node, growth.COLUMN], part]
            ways = np.array([growth.branch.py_func(nodes, listed, node, rank) for rank in values])
            waiting += [(child + way, part[ways == way]) for way in (0, 1)]
    assert len(waiting) == progress[growth.N_NODES]
