"""The kernels beside slow versions that recount everything."""

from functools import cache
from itertools import combinations
from math import comb, log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import xlogy

from workings.tree.assembly import GAP, column_ranks
from workings.tree.small import choice, growth
from workings.tree.small.lookahead import Lookahead
from workings.tree.small.scan import CUT_CHARGE, NAT, NO_SPLIT, SUBSET_CHARGE, tabulated_rows

CATEGORICAL = np.array([False, False, True, True])


def grown(seed, rows):
    random = np.random.default_rng(seed)
    values = random.integers(0, [20, 5, 3, 7], (rows, 4)).astype(float)
    values[:, 1::2][random.random((rows, 2)) < 0.2] = np.nan
    ranks = column_ranks(values)
    labels, weights = random.integers([[0], [1]], [[3], [4]], (2, rows)).astype(np.int32)
    entries = np.sort(ranks.astype(np.int64) << 32 | np.arange(rows))
    search = Lookahead(tabulated_rows(labels, weights, CATEGORICAL, weights.sum()), entries, 3)
    return search, entries, ranks, labels, weights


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
    search, entries, ranks, labels, weights = grown(seed, rows)
    for column, score in enumerate(search._scores(entries, 0)):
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
    search, _, ranks, labels, weights = grown(seed, rows)
    menu, nodes = search.menu(ranks.T.copy(), labels, weights), search.growth.nodes

    @cache
    def cheapest(node, leaves):
        error, child, twin, handicap = nodes[
            node, [growth.ERROR, growth.CHILD, growth.TWIN, growth.HANDICAP]
        ]
        costs = [error * choice.COST_UNIT] + ([cheapest(twin, leaves)] if twin else [])
        for left in range(1, leaves if child else 0):
            costs.append(cheapest(child, left) + cheapest(child + 1, leaves - left) + handicap)
        return min(costs)

    def recount(option, part):
        if (division := menu.division(option, ranks, part)) is None:
            return np.array([1, np.bincount(labels[part], weights[part]).max()])
        left = division.goes_left
        return recount(division.left, part[left]) + recount(division.right, part[~left])

    for leaves in range(1, 9):
        offered = menu.trees[menu.trees[:, choice.LEAVES] <= leaves]
        assert offered[-1, choice.COST] == cheapest(0, leaves)
    for root, tree in zip(menu.roots[::3], menu.trees[::3], strict=True):
        assert recount(root, np.arange(rows)) == pytest.approx(
            tree[[choice.LEAVES, choice.CORRECT]]
        )
