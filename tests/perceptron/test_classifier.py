from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import loadmat
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import SGDClassifier

import workings as wk
from tests.sweeping import assert_sweep_equals_refits
from workings.perceptron import learning, passes

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
X, y = load_iris(return_X_y=True)


def textbook(X, signs, passes):
    """Every update as (pass, row, score, weights), and the weights after every row."""
    w, updates, every = np.zeros(X.shape[1] + 1), [], []
    for number, (row, x) in product(range(passes), enumerate(np.c_[X, np.ones(len(X))])):
        score = np.cumsum(w * x)[-1]
        if signs[row] * score <= 0:
            w = w + signs[row] * x
            updates.append((number + 1, row, score, w.tolist()))
        every.append(w)
    return updates, np.array(every)


@given(st.integers(0, 2**32))
def test_equals_the_textbook_loop_bit_for_bit(seed):
    rng = np.random.default_rng(seed)
    # Tenths give many scores that are zero but for rounding.
    rows = rng.integers(-2, 3, (rng.integers(2, 30), rng.integers(1, 40))) / 10
    signs = np.arange(len(rows)) % 2 * 2 - 1
    updates, every = textbook(rows, signs, 12)
    model = wk.Perceptron(max_iter=12).fit(rows, signs)
    assert [*model.coef_[0], *model.intercept_] == every[-1].tolist()
    counts = np.bincount([u[0] for u in updates], minlength=model.n_iter_ + 1)[1:]
    assert model.mistakes_.tolist() == counts.tolist()
    assert model.n_iter_ == min(12, updates[-1][0] + 1)
    replayed = model.updates(rows, signs, limit=25)
    assert [(*u[:2], u.score, [*u.coef, u.intercept]) for u in replayed] == updates[:25]
    averaged = wk.Perceptron(max_iter=12, average=True).fit(rows, signs)
    np.testing.assert_allclose([*averaged.coef_[0], *averaged.intercept_], every.mean(0), atol=1e-9)


@pytest.mark.parametrize("labels", [y, y == 1])
@pytest.mark.parametrize("average", [False, True])
@pytest.mark.parametrize(
    "options", [{}, {"class_weight": {0: 2, 1: 0.5}}, {"fit_intercept": False}]
)
def test_equals_scikit_learn(labels, average, options):
    options = {"max_iter": 9, "shuffle": False, "average": average, "eta0": 0.5, **options}
    weights = 1 + np.arange(150) % 3
    ours = wk.Perceptron(**options).fit(X, labels, weights)
    peer = SGDClassifier("perceptron", penalty=None, learning_rate="constant", tol=None, **options)
    peer.fit(X, labels, sample_weight=weights)
    np.testing.assert_allclose(ours.decision_function(X), peer.decision_function(X), atol=1e-8)


@pytest.mark.parametrize("shuffle", [False, True])
def test_how_the_work_is_cut_changes_nothing(shuffle, monkeypatch):
    options = {"max_iter": 120, "average": True, "shuffle": shuffle}
    with wk.threads.limit(1):
        whole = wk.Perceptron(**options).fit(X, y)
    monkeypatch.setattr(learning, "_WORK", 5000)
    with wk.threads.limit(3):
        cut = wk.Perceptron(**options).fit(X, y)
    np.testing.assert_array_equal(whole.coef_, cut.coef_)
    np.testing.assert_array_equal(whole.unit_mistakes_, cut.unit_mistakes_)


def test_shuffles_are_seeded_fair_and_replayed():
    one, same, other = (wk.Perceptron(shuffle=True, random_state=s).fit(X, y) for s in (1, 1, 2))
    assert (one.coef_ == same.coef_).all()
    assert (one.coef_ != other.coef_).any()
    assert (one.updates(X, y, unit=2, limit=10**9)[-1].coef == one.coef_[2]).all()
    orders = np.empty((6000, 3), np.int64)
    passes.shuffle(0, 0, orders)
    counts = np.unique(orders, axis=0, return_counts=True)[1]
    np.testing.assert_allclose(counts, [1000] * 6, atol=120)


def test_updates_are_not_replayed_on_other_rows():
    with pytest.raises(wk.DataError, match="these rows"):
        wk.Perceptron(max_iter=5).fit(X, y).updates(X[::-1] * 3, y, unit=1)


def test_batches_add_up_to_a_fit_even_with_new_levels():
    frame = pd.DataFrame(X).assign(c=np.repeat([*"mazmb"], 30))
    model = wk.Perceptron(average=True, class_weight={2: 3})
    for _, start in product(range(3), range(0, 150, 25)):
        model.partial_fit(frame[start : start + 25], y[start : start + 25], classes=[0, 1, 2])
    whole = wk.Perceptron(max_iter=3, average=True, class_weight={2: 3}).fit(frame, y)
    assert model.schema_ == whole.schema_
    np.testing.assert_array_equal(model.coef_, whole.coef_)
    model._check_state()


def test_a_refused_batch_changes_nothing():
    with pytest.raises(wk.SettingError, match="classes"):
        wk.Perceptron().partial_fit(X, y)
    model = wk.Perceptron().partial_fit(X, y, classes=[0, 1, 2])
    before = model.weights_.copy()
    for rows, labels, word in [(X, y + 1, "label 3"), (X * 1e200, y, "overflow")]:
        with pytest.raises(wk.DataError, match=word):
            model.partial_fit(rows, labels)
    np.testing.assert_array_equal(model.weights_, before)
    assert model.n_iter_ == 1


@pytest.mark.filterwarnings("error")
def test_it_separates_or_says_that_it_did_not():
    rows, labels = [[10], [11], [12], [13]], [0, 0, 1, 1]
    with pytest.warns(ConvergenceWarning, match="did not separate"):
        assert not wk.Perceptron(max_iter=20).fit(rows, labels).separated_
    model = wk.Perceptron(max_iter=10**30).fit(rows, labels)
    assert model.predict(rows).tolist() == labels
    assert model.mistakes_[:-1].all()
    assert model.mistakes_[-1] == 0
    with pytest.warns(ConvergenceWarning, match="average"):
        wk.Perceptron(max_iter=model.n_iter_, average=True).fit(rows, labels)


def test_given_weights():
    model = wk.Perceptron.from_weights([1, -1], 0.5, classes=["ham", "spam"])
    assert model.predict([[1, 1], [0, 0.5], [0, 2]]).tolist() == ["spam", "ham", "ham"]
    assert model.partial_fit([[0, 2]], ["spam"]).coef_.tolist() == [[1, 1]]
    assert wk.Perceptron.from_weights(np.eye(3)).predict([[0, 0, 1]]).tolist() == [2]
    for arguments in [([1], 0, [1, 0]), (np.eye(2),), ([np.nan],), ([1], [1, 2])]:
        with pytest.raises(wk.DataError):
            wk.Perceptron.from_weights(*arguments)


@pytest.mark.parametrize("labels", [y, y == 0])
@pytest.mark.parametrize("shuffle", [False, True])
def test_the_sweep_equals_refitting(labels, shuffle):
    cells = [
        wk.Perceptron(max_iter=n, average=average, shuffle=shuffle, class_weight="balanced")
        for n, average in product([30, 1, 2, 7], [False, True])
    ]
    assert_sweep_equals_refits(cells, X, labels, np.arange(150) % 4 / 2)


@pytest.mark.parametrize(
    ("passes", "wrong"), [(1, [1718, 445]), (10, [1275, 338]), (50, [1040, 279]), (100, [940, 249])]
)
def test_the_spam_study(shared_data, passes, wrong):
    tables = loadmat(shared_data / "courses/spam/spam.mat")
    train, test = tables["train_spam"], tables["test_spam"]
    model = wk.Perceptron(max_iter=passes).fit(train[:, :-1], train[:, -1])
    assert [(model.predict(t[:, :-1]) != t[:, -1]).sum() for t in (train, test)] == wrong


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("classes", [2, 3, 11])
@pytest.mark.parametrize("width", [2, 21])
def test_predict_is_the_argmax_even_on_the_boundary(width, classes, order):
    rng = np.random.default_rng(0)
    rows = np.asarray(rng.integers(-2, 3, (40_000, width)) / 10, order=order)
    weights = rng.integers(-2, 3, (1 if classes == 2 else classes, width)) / 10
    model = wk.Perceptron.from_weights(weights, 0.01)
    scores = model.decision_function(rows)
    expected = scores > 0 if classes == 2 else scores.argmax(axis=1)
    np.testing.assert_array_equal(model.predict(rows), expected)


@pytest.mark.parametrize("weights", [[[9, 0]], [[9, 0], [1, 0], [2, 0]]])
@pytest.mark.parametrize(
    ("row", "words"),
    [([0, np.nan], "missing"), ([0, np.inf], "infinite"), ([1e308, 0], "overflow")],
)
def test_predict_refuses_what_it_cannot_score(weights, row, words):
    with pytest.raises(ValueError, match=words):
        wk.Perceptron.from_weights(weights).predict(np.array([[1, 1], row]))


def test_predict_refuses_a_gap_in_a_category():
    model = wk.Perceptron().fit(pd.DataFrame({"job": ["cook", "vet"]}), [0, 1])
    with pytest.raises(ValueError, match="missing"):
        model.predict(pd.DataFrame({"job": ["cook", None]}))
