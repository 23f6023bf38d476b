from xml.etree import ElementTree

import numpy as np
import polars as pl
import pygraphviz
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import workings as wk


def test_graphviz_shows_names_literally():
    names = ['R&D "x" &amp;', "$_in_$ \\N\\"]
    X = pl.DataFrame({names[0]: [1, 2, 2, 2], names[1]: ["<b>", "<b>", "{a|b}", "{a|b}"]})
    dot = wk.to_dot(wk.DecisionTreeClassifier().fit(X, ["<5", "it's", "\\l", "\\l"]))
    svg = ElementTree.fromstring(pygraphviz.AGraph(string=dot).draw(format="svg", prog="dot"))
    texts = {element.text for element in svg.findall(".//{*}text")}
    assert {*names, "<5", "it's", "\\l", "= <b>", "= {a|b}", "[1, 2, 1]"} <= texts


def test_a_deep_tree_is_written_whole():
    tree = wk.DecisionTreeClassifier().fit(np.arange(1500)[:, None], np.arange(1500) % 2)
    graph = pygraphviz.AGraph(string=wk.to_dot(tree))
    assert (graph.number_of_nodes(), graph.number_of_edges()) == (2999, 2998)


def test_it_says_where_gaps_and_new_values_go():
    tree = wk.DecisionTreeClassifier().fit([[1], [2], [8], [9], [np.nan]], [0, 0, 1, 1, 0])
    assert '0 -> 1 [label="≤ 5\\nor missing"]' in wk.to_dot(tree)
    tree = wk.DecisionTreeClassifier(categorical_splits="multiway").fit(
        [["a"], ["b"], ["b"]], [0, 1, 1]
    )
    assert "new → 1" in wk.to_dot(tree)


@pytest.mark.parametrize(
    ("steps", "column", "name"),
    [([], 1, "x1"), ([MinMaxScaler()], 1, "x1"), ([MinMaxScaler()], 0, "x0=c")],
)
def test_columns_keep_their_names_through_a_pipeline(steps, column, name):
    X = np.array([["a", 0], ["b", 0], ["c", 0], ["a", 1], ["b", 1], ["c", 1]], dtype=object)
    model = make_pipeline(wk.Standardizer(), *steps, wk.DecisionTreeClassifier())
    assert f'0 [label="{name}\\n' in wk.to_dot(model.fit(X, X[:, column] == X[-1, column]))


def test_only_trees():
    with pytest.raises(wk.SettingError, match="NearestCentroid"):
        wk.to_dot(wk.NearestCentroid().fit([[0], [1]], [0, 1]))
