"""Exports equal `predict`, as Python and on real SQLite, DuckDB, PostgreSQL and MariaDB."""

from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

import workings as wk
from tests.export.cases import frame, linear_case, on_boundaries, tree_case
from workings.export.verify import verify_python, verify_sql

seeds = st.integers(0, 2**32)
unconverged = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
LINEAR = [
    wk.NearestCentroid(),
    wk.NearestCentroid("manhattan"),
    wk.Perceptron(max_iter=5),
    wk.SVC(kernel="linear"),
]


def agrees(run, model, rows):
    assert run(model, rows) == model.predict(rows).tolist()


@given(seeds)
def test_trees(run, seed):
    agrees(run, *tree_case(seed))


@given(seeds)
def test_linear_models(run, seed):
    agrees(run, *linear_case(seed))


@unconverged
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("model", LINEAR, ids=repr)
def test_rows_on_a_linear_boundary(run, model, classes):
    rng = np.random.default_rng(classes)
    X, y = rng.normal(size=(60, 5)), np.arange(60) % classes
    model = make_pipeline(wk.Standardizer(), model).fit(X + y[:, None] % [2, 3, 4, 5, 2], y)
    rows = on_boundaries(model, rng, 5)
    answers = model.predict(rows)
    assert (answers[:200] != answers[200:]).sum() > 20
    agrees(run, model, rows)


def test_a_pipeline_may_be_a_step(run):
    X, y = frame([[1, 9], [np.nan, 2], [5, 3], [7, np.nan]]), [0, 1, 1, 0]
    prepare = make_pipeline(SimpleImputer(), "passthrough", wk.Standardizer())
    agrees(run, make_pipeline(prepare, wk.NearestCentroid()).fit(X, y), X)


def test_a_tie_takes_the_lowest_class(run):
    means = wk.NearestCentroid().fit([[4], [0], [2]], ["a", "b", "c"])
    assert run(means, frame([[1], [3]])) == ["b", "a"]
    perceptron = wk.Perceptron.from_weights([[0], [1], [1]], 0, ["a", "b", "c"])
    assert run(perceptron, frame([[0], [1]])) == ["a", "b"]
    assert run(wk.Perceptron.from_weights([1], -2), frame([[2], [3]])) == [0, 1]


def test_a_gap_that_predict_refuses_has_no_answer(run):
    X = pl.DataFrame({"n": [0.0, 9.0], "c": ["a", "b"]})
    rows = pl.DataFrame({"n": [None, np.nan, 1.0, 8.0], "c": ["a", "a", None, "new"]})
    assert run(wk.NearestCentroid().fit(X, [0, 1]), rows) == [None, None, None, 1]


@pytest.mark.parametrize(
    "pair", [(0.1, 0.2), (0.001, 0.003), (1e308, 1.7e308), (1 + 2**-52, 1 + 2**-51), (0.0, 1e-320)]
)
def test_a_threshold_and_the_next_float(run, pair):
    tree = wk.DecisionTreeClassifier().fit(frame(np.transpose([pair])), [0, 1])
    threshold = tree.tree_.threshold[0]
    assert run(tree, frame([[threshold], [np.nextafter(threshold, np.inf)]])) == [0, 1]


def test_thresholds_of_every_size_are_read_as_the_same_double(run):
    rng = np.random.default_rng(0)
    values = np.sort(rng.normal(size=200) * 10.0 ** rng.integers(-300, 300, 200))
    tree = wk.DecisionTreeClassifier(thresholds="observed").fit(values[:, None], np.arange(200) % 2)
    agrees(run, tree, frame(np.concatenate([values, np.nextafter(values, np.inf)])[:, None]))


def test_single_precision_and_whole_columns_are_read_as_doubles(run):
    tree = wk.DecisionTreeClassifier(thresholds="observed").fit([[0.1], [0.2]], [0, 1])
    assert run(tree, frame(np.float32([[0.1]]))) == [1]
    means = wk.NearestCentroid().fit([[0], [2**41]], [0, 1])
    assert run(means, frame([[2**40], [2**40 + 1]])) == [0, 1]


@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_distances_whose_squares_leave_the_floats(run, size):
    means = wk.NearestCentroid().fit([[0], [4 * size]], [0, 1])
    assert run(means, frame([[size], [3 * size]])) == [0, 1]


def test_gaps_go_where_the_tree_learnt(run):
    gaps = pl.DataFrame({"x0": [None, np.nan, 9.0]})
    tree = wk.DecisionTreeClassifier().fit([[1], [2], [8], [9], [np.nan]], [0, 0, 1, 1, 0])
    assert run(tree, gaps) == [0, 0, 1]
    assert run(tree.fit([[1], [2], [np.nan], [np.nan]], [0, 0, 1, 1]), gaps) == [1, 1, 0]


def test_a_tree_1500_deep(run):
    X, y = frame(np.arange(1500)[:, None]), np.arange(1500) % 2
    tree = wk.DecisionTreeClassifier().fit(X, y)
    assert tree.get_depth() == 1499
    assert run(tree, X) == y.tolist()


def test_a_rule_and_a_sum_over_1100_columns(run):
    X, y = frame(np.eye(1101, 1100, dtype=np.float32)), [0] * 1100 + [1]
    rows = X[[0, 500, 1099, 1100]]
    assert run(wk.DecisionTreeClassifier().fit(X, y), rows) == [0, 0, 0, 1]
    weights = np.arange(1100) - 500.5
    assert run(wk.Perceptron.from_weights(weights), rows) == [0, 0, 1, 0]


def test_more_classes_than_a_function_takes_arguments(run):
    X = frame(np.arange(201)[:, None])
    assert run(wk.NearestCentroid().fit(X, range(201)), X) == list(range(201))


@pytest.mark.parametrize("model", [wk.DecisionTreeClassifier(), *LINEAR[:3]], ids=repr)
@unconverged
def test_a_category_of_many_levels(run, model):
    rng = np.random.default_rng(0)
    X = pl.DataFrame({"c": rng.integers(0, 150, 400).astype(str), "n": rng.normal(size=400)})
    agrees(run, model.fit(X[:300], rng.integers(0, 3, 300)), X)


def test_numbers_as_categories(run):
    X = pd.DataFrame({"code": pd.Categorical([1.5, 2.0, 7.0, 7.0, None])})
    tree = wk.DecisionTreeClassifier().fit(X, [1, 1, 0, 0, 1])
    agrees(run, tree, pl.DataFrame({"code": [1.5, 2.0, 7.0, 3.0, None, np.nan]}))


def test_an_imputer_of_text(run):
    X = pd.DataFrame({"c": ["a", "b", "b", np.nan, "c"]}, dtype=object)
    imputer = SimpleImputer(strategy="most_frequent")
    model = make_pipeline(imputer, wk.DecisionTreeClassifier()).fit(X, [0, 1, 1, 1, 2])
    assert run(model, pl.DataFrame({"c": ["a", None, "c"]})) == [0, 1, 2]


def test_times_of_day_against_a_model_of_dates(run):
    X = pl.DataFrame({"d": [date(2024, 1, 1), date(2024, 1, 2)]})
    noon = datetime(2024, 1, 1, 12)
    rows = pl.DataFrame({"d": [noon, noon + timedelta(seconds=1)]})
    assert run(wk.DecisionTreeClassifier().fit(X, [0, 1]), rows) == [0, 1]


def test_every_kind_of_tree_and_wrapper(run):
    X, y = np.random.default_rng(0).normal(size=(60, 2)), np.arange(60) % 3
    for model in (
        wk.SmallTreeClassifier(),
        wk.OptimalTreeClassifier(max_depth=2),
        wk.ResampledClassifier(wk.DecisionTreeClassifier()),
        wk.GridSearchCV(wk.DecisionTreeClassifier(), {"max_depth": [1, 4]}),
    ):
        agrees(run, model.fit(X + y[:, None], y), frame(X * 2))
    text = "if x0 <= 1:\n    class = low\nif x0 > 1:\n    class = high"
    agrees(run, wk.from_text(text), pl.DataFrame({"x0": [1.0, 2.0, None]}))


def test_a_written_tree_that_tests_one_column_in_two_ways(run):
    tree = wk.from_text(
        "if n = 2:\n  class = a\nelse:\n  if n < 5:\n    class = b\n  else:\n    class = c"
    )
    rows = pl.DataFrame({"n": [1.0, 2.0, 5.0, None]})
    agrees(run, tree, rows)
    assert verify_sql(tree, rows) == verify_python(tree, rows) == (4, [])


def test_one_class_is_a_constant(run):
    for model in (wk.DecisionTreeClassifier(), wk.NearestCentroid()):
        assert run(model.fit([[0], [1]], ["only"] * 2), frame([[5]])) == ["only"]


def test_real_tables(run, shared_data):
    files = sorted((shared_data / "tables").glob("*.csv"))
    assert files
    for path in files:
        X = pl.read_csv(path, infer_schema_length=None).sample(fraction=1, shuffle=True, seed=0)
        X, y = X.drop("class")[:500], X["class"][:250]
        agrees(run, wk.DecisionTreeClassifier().fit(X[:250], y), X)


def test_python_reads_values_as_predict_does():
    noon = datetime(2024, 1, 1, 12, tzinfo=UTC)
    X = pd.DataFrame(
        {0: [1, 2, 2, 2], 1: [True, True, False, True], 2: [noon] * 3 + [noon.replace(day=3)]}
    )
    program = {}
    exec(wk.to_python(wk.DecisionTreeClassifier().fit(X, list("abcd"))), program)
    predict = program["predict"]
    assert [predict(row) for row in X.to_dict("records")] == list("abcd")
    late = datetime(2024, 1, 2, 11, tzinfo=timezone(timedelta(hours=-2)))
    assert predict({"0": "2", "1": "true", "2": late}) == "d"
    gaps = predict(dict.fromkeys(range(3)))
    assert predict({0: pd.NA, 1: np.float32("nan"), 2: pd.NaT}) == gaps
    with pytest.raises(ValueError, match="infinite"):
        predict({0: np.inf, 1: True, 2: noon})
