"""Regions and Voronoi maps, judged by their pixels against plain predictions and distances."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.path import Path
from scipy.spatial.distance import cdist
from sklearn import svm
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris, make_blobs, make_moons
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import workings as wk
from tests.plot.reading import ground, is_colour, pixels, scattered, texts
from workings.plot.cells import city_block_cells
from workings.plot.palette import colour, tint

MOONS = make_moons(80, noise=0.25, random_state=0)
BLOBS = make_blobs(200, centers=21, random_state=0)


def filled(ax):
    solid = [c for c in ax.collections if c.get_zorder() == 4]
    return {tuple(point) for collection in solid for point in collection.get_offsets().tolist()}


@pytest.mark.parametrize(
    ("model", "data"),
    [
        (wk.DecisionTreeClassifier(), MOONS),
        (wk.KNeighborsClassifier(1), BLOBS),
        (make_pipeline(wk.Standardizer(), wk.SVC(C=10)), MOONS),
        (LogisticRegression(), MOONS),
    ],
)
def test_regions_are_the_models_predictions(model, data):
    ax = wk.plot_regions(model.fit(*data), *data)
    points = scattered(ax)
    assert is_colour(ground(ax, points), map(tint, model.predict(points))).mean() > 0.95


def test_a_boundary_is_sharp_even_far_from_zero():
    X = 1_700_000_000 + np.array([[0.0, 0.0], [2.0, 1.0]])
    limits = 1_700_000_000 + np.array([-1, 3, -1, 3])
    ax = wk.plot_regions(wk.NearestCentroid().fit(X, [0, 1]), X, [0, 1], limits=limits)
    assert [*ax.get_xlim(), *ax.get_ylim()] == limits.tolist()
    vertices = ax.patches[0].get_path().vertices - 1_700_000_000
    inside = vertices[((vertices > -1) & (vertices < 3)).all(axis=1)]
    assert len(inside) > 500
    assert np.abs(inside @ [2, 1] - 2.5).max() < 1e-3


@pytest.mark.parametrize("make", [wk.SVC, svm.SVC])
def test_an_svm_has_dashed_margins_and_filled_support_vectors(make):
    X, y = MOONS
    model = make_pipeline(StandardScaler(), make(C=10)).fit(X, y)
    ax = wk.plot_regions(model, X, y)
    margins = ax.collections[0]
    assert margins.get_linestyle()[0][1] is not None
    values = model.decision_function(np.concatenate(margins.get_segments()))
    assert set(np.round(values, 1)) == {-1, 1}
    assert filled(ax) == set(map(tuple, X[model[-1].support_]))
    assert filled(wk.plot_regions(model, X[::-1], y[::-1])) == filled(ax)


@pytest.mark.parametrize("make", [wk.SVC, svm.SVC])
def test_margins_of_several_classes(make):
    X, y = load_iris().data[:, 2:], load_iris().target
    model = make(kernel="linear").fit(X, y)
    points = np.concatenate(wk.plot_regions(model, X, y).collections[0].get_segments())
    values = np.abs(points @ model.coef_.T + model.intercept_)
    assert np.isclose(values, 1).any(axis=1).all()
    # The first and last classes are not neighbours, so their margins are left out.
    assert np.isclose(values, 1).any(axis=0).tolist() == [True, False, True]


def test_means_are_drawn_in_the_users_units():
    X, y = MOONS[0] * [1000, 0.01], MOONS[1]
    ax = wk.plot_regions(make_pipeline(wk.Standardizer(), wk.NearestCentroid()).fit(X, y), X, y)
    drawn = [c.get_offsets()[0] for c in ax.collections if c.get_zorder() == 5]
    np.testing.assert_allclose(drawn, [X[y == 0].mean(axis=0), X[y == 1].mean(axis=0)])


def test_categories_dates_and_gaps():
    days = [date(2024, 1, 1) + timedelta(days=10 * k) for k in range(6)]
    X = pl.DataFrame({"when": days, "size": ["s", "m", "l", "s", "m", None]})
    y = [0, 0, 1, 1, 0, 1]
    shown = texts(wk.plot_regions(wk.DecisionTreeClassifier().fit(X, y), X[:, ::-1], y))
    assert {"s", "m", "l", "when", "1 with gaps\nnot drawn"} <= set(shown)
    assert any(text.startswith("2024-01-") for text in shown)


def test_another_librarys_model_is_asked_with_the_users_kind_of_frame():
    X, y = pd.DataFrame({"c": list("aabb"), "n": [0, 1, 0, 1]}), [0, 0, 1, 1]
    encoder = make_column_transformer((OneHotEncoder(), ["c"]), remainder="passthrough")
    ax = wk.plot_regions(make_pipeline(encoder, LogisticRegression()).fit(X, y), X, y)
    assert is_colour(ground(ax, [[0.4, 0.5], [0.6, 0.5]]), [tint(0), tint(1)]).all()


def test_classes_keep_their_colours_on_rows_that_lack_one():
    model = wk.NearestCentroid().fit([[0, 0], [1, 1]], ["a", "b"])
    ax = wk.plot_regions(model, [[1, 1]], ["b"])
    assert is_colour(ground(ax, [[1, 1]]), [tint(1)]).all()


@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
def test_voronoi_cells_are_the_nearest_points(metric):
    X, y = MOONS[0][:30] + 1e9, MOONS[1][:30]
    ax = wk.plot_voronoi(X, y, metric=metric)
    points = scattered(ax)
    nearest = y[cdist(points, X, metric).argmin(axis=1)]
    assert is_colour(ground(ax, points), map(tint, nearest)).mean() > 0.98
    assert "tie" not in texts(ax)


def test_the_city_block_tie_is_an_area():
    ax = wk.plot_voronoi(
        [[1, 1], [-1, -1], [2, -2]], list("ABC"), metric="manhattan", limits=(-4, 4, -4, 4)
    )
    assert "tie" in texts(ax)
    points = scattered(ax)
    x, y = points.T
    found = ground(ax, points)
    owned = np.any([is_colour(found, [tint(k)]) for k in range(3)], axis=0)
    assert not owned[(x < -1.05) & (y > 1.05)].any()
    assert is_colour(found, [tint(2)])[(x > 1.05) & (y < -1.05)].all()


@settings(max_examples=40)
@given(st.integers(0, 2**32), st.sampled_from([1, 2, 12, 150]), st.sampled_from([1, 2, 9]))
def test_city_block_cells_against_plain_distances(seed, count, decimals):
    rng = np.random.default_rng(seed)
    sites = rng.uniform(-1, 1, (count, 2)) ** 3 * rng.choice([1, 1, 0.05], 2)
    sites, points = np.unique(sites.round(decimals), axis=0), rng.uniform(-1, 1, (500, 2))
    points = np.vstack([points, points**3 * np.abs(sites).max(axis=0).clip(0.01)])
    teams, distances = rng.integers(0, 2, len(sites)), cdist(points, sites, "cityblock")
    cells = city_block_cells(sites, teams, 1e-9)
    for i, team in enumerate(teams):
        rivals = np.delete(distances + np.where(teams == team, 1e-9, -1e-9), i, axis=1)
        expected = distances[:, i] <= rivals.min(axis=1, initial=np.inf)
        assert (Path(cells.corners[cells.site == i]).contains_points(points) == expected).all()


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_one_point_a_line_and_a_point_of_two_classes(metric):
    assert is_colour(ground(wk.plot_voronoi([[5, 5]], [0], metric=metric), [[5, 5]]), [tint(0)])
    ax = wk.plot_voronoi([[0, 0], [0, 0], [1, 0], [2, 0]], [0, 1, 1, 0], metric=metric)
    assert "tie" in texts(ax)
    found = ground(ax, [[0, 0], [1, 0], [2, 0]])
    assert is_colour(found, [tint(0), tint(1), tint(0)]).tolist() == [False, True, True]


@pytest.mark.parametrize("classes", [2, 3, 7])
@pytest.mark.parametrize("model", [None, wk.NearestCentroid(), wk.SVC()], ids=repr)
def test_classes_at_one_place_are_all_seen(model, classes):
    X, y = [[0, 0]] * 2 * classes + [[1, 1]], [*range(classes)] * 2 + [0]
    ax = wk.plot_voronoi(X, y) if model is None else wk.plot_regions(model.fit(X, y), X, y)
    assert "place of several\nclasses" in texts(ax)
    for means in [c for c in ax.collections if c.get_zorder() == 5]:
        means.remove()
    offsets = np.mgrid[-12:13, -12:13].reshape(2, -1).T
    around = pixels(ax, lambda: ax.transData.transform([0, 0]) + offsets)
    assert all(is_colour(around, [colour(k)]).any() for k in range(classes))
    assert filled(ax) <= {(0, 0), (1, 1)}


def test_refusals():
    X, y = MOONS
    with pytest.raises(NotFittedError):
        wk.plot_regions(wk.SVC(), X, y)
    with pytest.raises(wk.DataError, match="exactly two"):
        wk.plot_regions(wk.SVC().fit(X[:, [0, 1, 1]], y), X, y)
    with pytest.raises(wk.DataError, match="79 labels"):
        wk.plot_voronoi(X, y[1:])
    with pytest.raises(wk.SettingError, match="limits"):
        wk.plot_voronoi(X, y, limits=(1, 0, 0, 1))
    with pytest.raises(wk.SettingError, match="metric"):
        wk.plot_voronoi(X, y, metric="cosine")
    with pytest.raises(wk.DataError, match="numeric"):
        wk.plot_voronoi([["a", 1], ["b", 2]], [0, 1])
