import numpy as np
import pytest
from hypothesis import given

from tests.tree.reference import tables, walk
from workings import DecisionTreeClassifier
from workings.tree.routing import route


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


@pytest.mark.parametrize("shape", [(40_000, 2), (5_000, 40)])
def test_many_rows_are_routed_in_blocks(shape):
    X = np.random.default_rng(0).normal(size=shape)
    y = X[:, 0] > X[:, 1]
    assert DecisionTreeClassifier().fit(X, y).score(X, y) == 1


@given(tables())
def test_a_path_lists_a_rows_end_and_all_above_it(table):
    model = DecisionTreeClassifier(categorical_splits="multiway").fit(*table)
    for path, end in zip(model.decision_path(table[0]), model.apply(table[0]), strict=True):
        nodes = [end]
        while nodes[0]:
            nodes.insert(0, model.tree_.parent[nodes[0]])
        assert path.indices.tolist() == nodes
        assert path.data.tolist() == [1] * len(nodes)
