from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import workings as wk
from workings.encoding import UNSEEN, encode, encode_labels, learn, prepare

NAN = np.nan
COLUMNS = {
    "n": [1, None, 3],
    "text": ["x", None, "a"],
    "flag": [True, False, None],
    "day": [date(1970, 1, 2), None, date(1970, 1, 3)],
    "real": [1.5, 2.0, None],
}
FRAMES = {
    "pandas": pd.DataFrame,
    "nullable": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "polars": pl.DataFrame,
    "lazy": pl.LazyFrame,
    "arrow": pa.table,
}


@pytest.mark.parametrize("make", FRAMES.values(), ids=FRAMES)
def test_every_frame_encodes_alike(make):
    table = learn(make(COLUMNS))
    assert [c.kind for c in table.schema.columns] == [
        "number",
        "category",
        "category",
        "date",
        "number",
    ]
    expected = [[1, 1, 1, 86400, 1.5], [NAN, NAN, 0, NAN, 2], [3, 0, NAN, 172800, NAN]]
    np.testing.assert_array_equal(table.values, expected)
    shuffled = make({"extra": [0, 0, 0], **{k.upper(): v for k, v in reversed(COLUMNS.items())}})
    np.testing.assert_array_equal(encode(shuffled, table.schema).values, expected)


def test_integer_names_are_matched_by_name():
    schema = learn(pd.DataFrame({0: [1.0], 1: [2.0]})).schema
    assert encode(pd.DataFrame({1: [20.0], 0: [10.0]}), schema).values.tolist() == [[10, 20]]


def test_levels_are_matched_by_value_not_by_code():
    schema = learn(pd.DataFrame({"c": pd.Categorical([10, 2, 30])})).schema
    for values in (pd.Categorical([30, 7]), [30.0, 7.0], ["30", "7"]):
        assert encode(pd.DataFrame({"c": values}), schema).values.tolist() == [[2], [UNSEEN]]


def test_a_new_level_is_all_zeros():
    schema = learn([["a", 1], ["b", 2]]).schema
    assert np.asarray(encode([["z", 5], ["b", 6]], schema)).tolist() == [[0, 0, 5], [0, 1, 6]]
    assert schema.one_hot_names == ["x0=a", "x0=b", "x1"]


@pytest.mark.parametrize("make", FRAMES.values(), ids=FRAMES)
def test_moments_keep_their_microseconds_and_zone(make):
    moment = datetime(2024, 3, 1, 12, 30, 0, 250, tzinfo=UTC)
    table = learn(make({"t": [moment]}))
    assert table.values[0, 0] == moment.timestamp()
    assert table.schema.columns[0].show(table.values[0, 0]) == "2024-03-01 12:30:00.000250"


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.array([[0, 2**53], [0, 2**53 + 1]]), "'x1' has whole numbers beyond"),
        (pl.DataFrame({"k": [2**53 + 1, None]}), "'k' has whole numbers beyond"),
        (pd.DataFrame({"age": [31, "thirty", 40]}), "'age' mixes"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "2 columns are called 'a'"),
        ([[1, 2], [3]], "not all of one length"),
        ([1, 2], "Reshape"),
    ],
)
def test_refusals_name_the_cause(X, message):
    with pytest.raises(wk.DataError, match=message):
        learn(X)


@pytest.mark.parametrize(
    "y", [["b", "a"], [True, False], [7, -1], [2.0, 1.0], pd.Categorical([9, 3])]
)
def test_labels_keep_their_type(y):
    classes, codes = encode_labels(y)
    assert [(type(v), v) for v in classes[codes].tolist()] == [(type(v), v) for v in list(y)]


@pytest.mark.parametrize("y", [["a", None], ["a", NAN], [1, NAN], pl.Series([1, None])])
def test_a_missing_label_is_refused(y):
    with pytest.raises(wk.DataError, match=r"missing value.*row 2"):
        encode_labels(y)


def test_balanced_weights_count_sample_weights():
    data = prepare([[0], [1], [2]], ["a", "a", "b"], [1, 5, 2], "balanced")
    np.testing.assert_allclose(np.bincount(data.labels, data.weights), [4, 4])


def test_standardizer_fills_and_scales_without_overflow():
    X = pd.DataFrame({"a": [1e308, None, -1e308], "b": ["u", None, "u"], "c": [5, 5, 5]})
    root = 1.5**0.5
    np.testing.assert_allclose(
        wk.Standardizer().fit_transform(X), [[root, 1, 0], [0, 1, 0], [-root, 1, 0]]
    )
