import tracemalloc
from dataclasses import fields, replace

import numpy as np
import pytest
from hypothesis import given

from tests.tree.reference import tables
from workings import DecisionTreeClassifier, threads, to_text
from workings.tree.routing import route
from workings.tree.structure import Tree

COMPARE = {"<=": np.less_equal, "<": np.less, ">": np.greater, ">=": np.greater_equal}


def walk(tree, row):
    node = 0
    while branches := tree.branches(node):
        x = row[tree.feature[node]]
        if np.isnan(x):
            taken = [b for b in branches if b.takes_gaps]
        elif np.isnan(tree.threshold[node]):
            taken = [b for b in branches if x in b.levels] or [
                b for b in branches if b.takes_unseen
            ]
        else:
            taken = [b for b in branches if b.op in COMPARE and COMPARE[b.op](x, b.threshold)]
            taken += [b for b in branches if b.op == "present"]
        if not taken:
            break
        node = taken[0].child
    return node


@pytest.mark.parametrize(
    "settings", [{}, {"categorical_splits": "multiway", "equal_goes": "right"}]
)
@given(tables(levels="abcdefg"))
def test_routing_follows_the_branches(settings, table):
    tree = DecisionTreeClassifier(thresholds="observed", **settings).fit(*table).tree_
    values = np.random.default_rng(0).choice([np.nan, *range(-1, 8)], (150, table[0].shape[1]))
    expected = [walk(tree, row) for row in values]
    for layout in (values, np.asfortranarray(values), values.repeat(2, axis=1)[:, ::2]):
        assert route(tree, layout).tolist() == expected


def test_many_rows_are_routed_in_blocks():
    X = np.random.default_rng(0).normal(size=(40_000, 2))
    y = X[:, 0] > X[:, 1]
    assert DecisionTreeClassifier().fit(X, y).score(X, y) == 1


def test_a_damaged_tree_is_refused_or_still_safe_to_walk():
    X = [[x, level] for x in (0, 1, None) for level in "abc"]
    model = DecisionTreeClassifier(categorical_splits="multiway").fit(X, list("abcbbbaca"))
    sound, refused = model.tree_, set()
    for field in fields(Tree):
        array = getattr(sound, field.name)
        changes = [array[:-1], array.astype(np.float32), array[None]]
        for position, value in np.ndindex(array.size, 5):
            changes.append(array.copy())
            changes[-1].flat[position] = (-2, -1, 0, 1, 99)[value]
        for changed in changes:
            model.tree_ = replace(sound, **{field.name: changed})
            try:
                model._check_state()
            except ValueError:
                refused.add(field.name)
                continue
            values = model._encode(X).values
            assert model.apply(X).tolist() == [walk(model.tree_, row) for row in values]
            assert to_text(model).count("class =") >= sound.n_leaves
    assert refused == {field.name for field in fields(Tree)}


def test_a_fit_needs_less_than_twice_its_input_again():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100_000, 20))
    y = X[:, 0] + rng.normal(size=len(X)) > 0
    model = DecisionTreeClassifier().fit(X[:99], y[:99])
    with threads.limit(2):
        tracemalloc.start()
        model.fit(X, y)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 2 * X.nbytes
