"""What holds for all the pictures."""

import subprocess
import sys
from io import BytesIO
from xml.etree import ElementTree

import matplotlib
import numpy as np
import polars as pl
import pytest
from matplotlib.figure import Figure
from sklearn.model_selection import GridSearchCV

import workings as wk
from tests.plot.reading import saved, texts
from workings.plot.lettering import shown
from workings.plot.palette import colour, marker
from workings.plot.ranking import plot_ranking

COLUMNS = ['R&D "x"', "$_in_$"]
CLASSES = ["<5", "it's", "_$a^$", "山田\x01--\U000e0100"]
X = pl.DataFrame(dict(zip(COLUMNS, np.tile([[0.0, 0, 1, 1], [0, 1, 0, 1]], 2), strict=True)))
Y = CLASSES * 2


def grid(ax):
    weights = {"class_weight": [{name: 2} for name in CLASSES]}
    return wk.plot_grid(GridSearchCV(wk.DecisionTreeClassifier(), weights, cv=2).fit(X, Y), ax=ax)


PICTURES = {
    "tree": lambda ax: wk.plot_tree(wk.DecisionTreeClassifier().fit(X, Y), ax=ax),
    "regions": lambda ax: wk.plot_regions(wk.NearestCentroid().fit(X, Y), X, Y, ax=ax),
    "voronoi": lambda ax: wk.plot_voronoi(X, Y, ax=ax),
    "confusion": lambda ax: wk.plot_confusion(Y, Y[::-1], ax=ax),
    "ranking": lambda ax: plot_ranking(CLASSES, *np.ones((3, 4)), baseline=0, metric="f1", ax=ax),
    "grid": grid,
}


@pytest.mark.parametrize("name", PICTURES)
def test_names_stay_text_in_every_format(name, caplog):
    ax = PICTURES[name](None)
    everything = "\n".join(texts(ax))
    wanted = CLASSES[:3] + COLUMNS * (name in ("tree", "regions", "voronoi"))
    assert [word for word in wanted if word not in everything] == []
    assert ElementTree.fromstring(saved(ax, "svg")).tag.endswith("svg")
    assert saved(ax, "pdf").startswith(b"%PDF")
    assert ax._repr_png_()[0].startswith(b"\x89PNG")
    assert not caplog.records


@pytest.mark.parametrize("name", PICTURES)
def test_it_draws_on_the_given_axes_and_changes_no_setting(name):
    settings = matplotlib.rcParams.copy()
    ax, other = Figure().subplots(1, 2)
    assert PICTURES[name](ax) is ax
    assert (ax.has_data(), other.has_data()) == (True, False)
    assert dict.__eq__(matplotlib.rcParams, settings)


@pytest.mark.parametrize("name", ["voronoi", "grid"])
@pytest.mark.parametrize("box", [None, "tight"])
def test_saving_lays_out_as_matplotlib_does(name, box):
    ours, plain, figure = BytesIO(), BytesIO(), PICTURES[name](None).figure
    engine = figure.get_layout_engine()
    figure.savefig(ours, format="raw", dpi=70, bbox_inches=box)
    Figure.savefig(PICTURES[name](None).figure, plain, format="raw", dpi=70, bbox_inches=box)
    assert (ours.getvalue() == plain.getvalue(), figure.get_layout_engine()) == (True, engine)


def test_pyplot_is_never_loaded():
    code = (
        "import io, sys, workings as wk\n"
        "wk.plot_confusion([0, 1], [1, 1]).figure.savefig(io.BytesIO(), format='svg')\n"
        "sys.exit('matplotlib.pyplot' in sys.modules)"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, check=False)
    assert (result.returncode, result.stderr) == (0, b"")


def test_a_long_name_keeps_both_ends_and_an_unknown_letter_its_number():
    short = shown("start " + "x" * 500 + " finish", 20, 1)
    assert (short[:5], short[-6:], len(short) <= 20) == ("start", "finish", True)
    assert shown("a\U0010fffd\x00") == "a\\U0010fffd\\x00"


def test_no_two_of_many_classes_look_alike():
    assert len({(colour(k), marker(k)) for k in range(150)}) == 150
