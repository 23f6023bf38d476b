from itertools import combinations

import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.datasets import load_digits, load_iris
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import workings as wk
from tests.plot.reading import saved, texts
from workings.plot.size_curve import plot_size_curve

IRIS = load_iris(return_X_y=True, as_frame=True)


def test_every_node_has_its_test_and_counts():
    tree = wk.DecisionTreeClassifier().fit(*IRIS)
    shown = texts(wk.plot_tree(tree))
    counts = [str(row) for row in tree.tree_.counts.astype(int).tolist()]
    assert sorted(text for text in shown if text[0] == "[") == sorted(counts)
    assert {"petal length (cm)", "≤ 2.45", "> 2.45"} <= set(shown)
    assert not any("top of the tree" in text for text in shown)


def test_it_shows_where_gaps_and_new_values_go():
    tree = wk.DecisionTreeClassifier().fit([[1], [2], [8], [9], [np.nan]], [0, 0, 1, 1, 0])
    place = {text.get_text(): text.get_position()[0] for text in wk.plot_tree(tree).texts}
    assert place["or missing"] == place["≤ 5"] < place["> 5"]
    assert "is missing" in texts(wk.plot_tree(tree.fit([[1], [np.nan]], [0, 1])))
    tree = wk.DecisionTreeClassifier(categorical_splits="multiway").fit(
        [*zip("abcc")], list("xyzz")
    )
    shown = texts(wk.plot_tree(tree))
    assert {"= a", "= b", "= c"} <= set(shown)
    assert any(text.endswith("new → z") for text in shown)


def test_a_deep_tree_shows_its_top_and_says_so():
    tree = wk.DecisionTreeClassifier().fit(np.arange(1500)[:, None], np.arange(1500) % 2)
    ax = wk.plot_tree(tree)
    assert "17 of 2,999 nodes are shown" in " ".join(texts(ax)).replace("\n", " ")
    assert all(saved(ax, kind) for kind in ("svg", "png", "pdf"))
    assert "3 of 2,999" in " ".join(texts(wk.plot_tree(tree, max_depth=1)))
    with pytest.raises(wk.SettingError, match="max_depth"):
        wk.plot_tree(tree, max_depth=1499)


def test_a_wide_split_shows_its_largest_branches():
    X = [[f"v{k}"] for k in [*range(200), 77, 77]]
    tree = wk.DecisionTreeClassifier(categorical_splits="multiway").fit(X, np.arange(202) % 2)
    assert {"= v77", "+ 185 smaller branches"} <= set(texts(wk.plot_tree(tree)))


@pytest.mark.parametrize("size", [None, (7, 3)])
def test_no_text_overlaps_another_or_leaves_the_figure(size):
    X, y = load_digits(return_X_y=True)
    names = [f"a rather long name for class {k}" for k in y + 10 * (X[:, 20] > 8)]
    tree = wk.DecisionTreeClassifier().fit(X, names)
    ax = wk.plot_tree(tree, max_depth=3, ax=size and Figure(size, dpi=300).subplots())
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent().padded(-1) for text in ax.texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(ax.figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_a_pipeline_keeps_its_names_and_owns_up_to_scaling():
    shown = texts(
        wk.plot_tree(make_pipeline(StandardScaler(), wk.DecisionTreeClassifier()).fit(*IRIS))
    )
    assert {"petal length (cm)", "Tests are on the values after StandardScaler."} <= set(shown)


def test_a_tree_from_text_claims_no_counts():
    tree = wk.from_text("if a <= 1:\n    class = x\nif a > 1:\n    class = y")
    shown = texts(wk.plot_tree(tree))
    assert {"a", "x", "y"} <= set(shown)
    assert not any("[" in text for text in shown)


def test_the_size_curve_rings_the_chosen_size():
    tree = wk.SmallTreeClassifier().fit(*IRIS)
    curve, ring = plot_size_curve(tree).lines
    assert sorted(curve.get_ydata()) == sorted(tree.size_curve_.accuracy)
    assert list(ring.get_xdata()) == [tree.get_n_leaves()]
    with pytest.raises(wk.SettingError, match="SmallTreeClassifier"):
        plot_size_curve(wk.DecisionTreeClassifier().fit(*IRIS))
