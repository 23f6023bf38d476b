import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import cross_val_score

from tests.svm.judge import assert_optimal, blobs, kernel_matrix, objective
from workings import SVC, DataError, SettingError

T = 1_700_000_000
KERNELS = ["linear", "rbf", "poly"]


def column(*values):
    return np.array(values, dtype=float)[:, None]


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("kernel", KERNELS)
def test_attributes_are_scikit_learns(kernel, classes):
    X, y = blobs(0, 90, 4, classes)
    X, y = X[: 90 - classes + 1] + 1, y[: 90 - classes + 1]
    settings = {"kernel": kernel, "tol": 1e-8, "coef0": 1, "class_weight": "balanced"}
    ours, theirs = SVC(**settings).fit(X, y), svm.SVC(**settings, break_ties=True).fit(X, y)
    names = ["support_", "support_vectors_", "n_support_", "dual_coef_", "intercept_"]
    for name in names + ["coef_"] * (kernel == "linear"):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), atol=2e-3)
    queries = blobs(1, 50, 4)[0]
    expected = theirs.decision_function(queries)
    np.testing.assert_allclose(ours.decision_function(queries), expected, atol=2e-3)
    np.testing.assert_array_equal(ours.predict(queries), theirs.predict(queries))
    assert hasattr(ours, "coef_") == (kernel == "linear")


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("kernel", [*KERNELS, "sigmoid"])
def test_the_machines_give_the_decisions(kernel, classes):
    X, y = blobs(1, 60, 3, classes)
    model = SVC(kernel=kernel).fit(X + 1, y)
    values = model.kernel_values(X)
    expected = kernel_matrix(model.kernel_, X, model.support_vectors_)
    np.testing.assert_allclose(values, expected, atol=1e-12)
    sums = [values[:, m.vectors] @ m.coefficients + m.intercept for m in model.machines()]
    np.testing.assert_allclose(model.pairwise_decisions(X), np.transpose(sums), atol=1e-10)


@pytest.mark.parametrize("classes", [2, 5])
def test_predict_is_the_argmax_even_on_the_boundary_of_a_wide_table(classes):
    X, y = blobs(2, 600, 200, classes)
    model = SVC().fit(X, y)
    labels = model.predict(X)
    near, far = X[labels == 0][:50], X[labels == 1][:50]
    queries = [X, 1e30 * X[:5]]
    for _ in range(34):  # close in on the boundary, far beyond what float32 can tell
        queries.append(middle := (near + far) / 2)
        same = (model.predict(middle) == 0)[:, None]
        near, far = np.where(same, middle, near), np.where(same, far, middle)
    scores = model.decision_function(queries := np.concatenate(queries))
    expected = scores > 0 if classes == 2 else scores.argmax(axis=1)
    np.testing.assert_array_equal(model.predict(queries), expected)
    assert "_screen" in vars(model._predictor)


@pytest.mark.parametrize("cache_size", [0.01, 100])
def test_a_precomputed_kernel_with_dropped_rows(cache_size):
    X, y = blobs(3, 500, 4, 3)
    weights = np.arange(500) % 4
    plain = SVC(gamma=0.3, tol=1e-7).fit(X, y, weights)
    K = np.asfortranarray(kernel_matrix(plain.kernel_, X, X))
    model = SVC(kernel="precomputed", tol=1e-7, cache_size=cache_size).fit(K, y, weights)
    np.testing.assert_array_equal(model.support_, plain.support_)
    np.testing.assert_allclose(model.pairwise_decisions(K), plain.pairwise_decisions(X), atol=1e-5)
    assert cross_val_score(model, K, y).mean() > 0.5
    with pytest.raises(DataError, match="square"):
        model.fit(K[:, :9], y)


def test_a_whole_weight_is_a_repeated_row():
    X, y = blobs(4, 50, 3, 3)
    weights = np.arange(50) % 4
    settings = {"tol": 1e-9, "class_weight": "balanced"}
    weighted = SVC(**settings).fit(X, y, weights)
    repeated = SVC(**settings).fit(X.repeat(weights, axis=0), y.repeat(weights))
    assert weighted.gamma_ == pytest.approx(1 / (3 * X.repeat(weights, axis=0).var()))
    np.testing.assert_allclose(*(m.pairwise_decisions(X) for m in (weighted, repeated)), atol=1e-7)


def test_categories_are_one_hot_and_a_new_level_is_all_zeros():
    frame = pd.DataFrame({"size": [1.0, 2, 3, 4], "colour": list("aabb")})
    model = SVC().fit(frame, list("xxyy"))
    plain = SVC().fit([[1, 1, 0], [2, 1, 0], [3, 0, 1], [4, 0, 1]], list("xxyy"))
    query = pd.DataFrame({"colour": ["z"], "size": [2.0]})
    assert model.decision_function(query) == pytest.approx(plain.decision_function([[2, 0, 0]]))


def test_probabilities_come_through_calibration():
    X, y = blobs(5, 200, 3, 3, distance=2)
    probabilities = CalibratedClassifierCV(SVC(), ensemble=False).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert probabilities[np.arange(200), y].mean() > 0.6


def test_a_refit_or_a_pickle_keeps_nothing_stale():
    model = SVC().fit(*blobs(6, 40, 3, 3))
    model.predict(np.zeros((1, 3)))
    X, y = blobs(7, 30, 2)
    copy = pickle.loads(pickle.dumps(model.fit(X, y)))
    for fitted in (model, copy):
        np.testing.assert_equal(fitted.decision_function(X), SVC().fit(X, y).decision_function(X))
    with pytest.raises(NotFittedError):
        SVC().machines()


@pytest.mark.parametrize("settings", [{"kernel": "linear"}, {"gamma": 0.5}])
def test_a_large_offset_cancels_nothing(settings):
    X, y = T + column(0, 1, 3, 4), [0, 0, 1, 1]
    assert SVC(**settings).fit(X, y).predict(X).tolist() == y


def test_rbf_tells_neighbours_apart_in_distant_clusters():
    X, y = column(0, 1, 2.5, T, T + 1, T + 2.5), np.array([0, 1, 0, 1, 0, 1])
    assert_optimal(SVC(gamma=0.5, C=100).fit(X, y), X, y)


def test_an_outlier_does_not_spoil_a_linear_fit():
    X, y = column(0, 1, 3, 4, 1e12), np.array([0, 0, 1, 1, 1])
    model = SVC(kernel="linear").fit(X, y)
    assert (model.coef_.item(), model.intercept_.item()) == pytest.approx((1, -2), abs=1e-3)


def test_an_unscaled_linear_problem_is_solved():
    X = 1e5 * column(1, 2, 3, 4)
    model = SVC(kernel="linear").fit(X, [0, 1, 0, 1])
    assert model.predict(X).tolist() == [0, 0, 1, 1]
    assert objective(model, model.kernel_) == pytest.approx(8 / 3, abs=1e-3)


def test_an_unscaled_polynomial_stops_at_once_and_names_scaling():
    model = SVC(kernel="poly", gamma=1, coef0=1)
    with pytest.warns(ConvergenceWarning, match="rounding.*scaling"):
        model.fit(1000 * column(1, 2, 3, 4, 5, 6), [0, 1, 0, 1, 0, 1])
    assert model.n_iter_[0] < 1000


def test_a_class_of_zero_weight_is_gone():
    model = SVC(kernel="linear").fit(
        column(0, 1, 10, 11, 20, 21), list("aabbcc"), [0, 0, 1, 1, 1, 1]
    )
    assert model.predict(column(10, 21)).tolist() == ["b", "c"]
    assert model.support_.tolist() == [3, 4]


def test_a_hard_margin():
    model = SVC(kernel="linear", C=np.inf).fit(column(0, 1, 1.001, 4), [0, 0, 1, 1])
    assert model.coef_.item() == pytest.approx(2000)
    with pytest.warns(ConvergenceWarning, match="lower C"):
        model.fit(column(0, 1, 2, 3), [0, 1, 0, 1])


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("rows", [100, 600, 2000])
@pytest.mark.parametrize("max_iter", [0, 5])
def test_max_iter_is_kept_and_named(kernel, rows, max_iter):
    X, y = blobs(8, rows, 3)
    with pytest.warns(ConvergenceWarning, match=f"max_iter={max_iter}"):
        model = SVC(kernel=kernel, max_iter=max_iter).fit(X, y)
    assert model.n_iter_.tolist() == [max_iter]
    assert np.isfinite(model.decision_function(X)).all()


@pytest.mark.parametrize("kernel", [*KERNELS, "sigmoid"])
def test_constant_columns_give_the_majority(kernel):
    model = SVC(kernel=kernel).fit(np.full((7, 2), 0.1), [0, 0, 1, 1, 1, 1, 1])
    assert model.predict([[0.1, 0.1]]).tolist() == [1]


@pytest.mark.parametrize("kernel", [*KERNELS, "sigmoid"])
def test_overflow_is_refused(kernel):
    with pytest.raises(DataError, match="Scale the columns"):
        SVC(kernel=kernel).fit(1e200 * column(0, 1, 2, 3), [0, 0, 1, 1])


def test_bad_data_is_refused():
    X = column(0, 1, 2, 3)
    with pytest.raises(DataError, match="overflows"):
        SVC(kernel="poly").fit(X, [0, 0, 1, 1]).predict([[1e200]])
    with pytest.raises(DataError, match="one class"):
        SVC().fit(X, [1, 1, 1, 1])
    with pytest.raises(DataError, match="at most 1,000"):
        SVC().fit(np.zeros((1001, 1)), np.arange(1001))
    with pytest.raises(DataError, match="largest weight"):
        SVC().fit(X, [0, 0, 1, 1], [1e300] * 4)


@pytest.mark.parametrize(
    "bad",
    [{"C": 0}, {"C": np.nan}, {"kernel": len}, {"gamma": -1}, {"gamma": "big"}, {"degree": 1.5}],
)
def test_bad_settings_are_named(bad):
    with pytest.raises(SettingError, match=next(iter(bad))):
        SVC(**bad).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize("name", ["support_", "n_support_", "dual_coef_", "support_vectors_"])
def test_a_state_that_does_not_hang_together_is_refused(name):
    model = SVC().fit(*blobs(9, 30, 2, 3))
    model._check_state()
    setattr(model, name, getattr(model, name)[1:])
    with pytest.raises(ValueError, match="support vectors"):
        model._check_state()
