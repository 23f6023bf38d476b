"""A frame's own library converts whole blocks and long columns; the result is as value by value."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workings as wk
from workings.encoding import encode_labels, label_array, learn
from workings.encoding.columns import from_objects
from workings.encoding.frames import FEW_ROWS

WORDS = ["a", "b", "B", "", " ", "é", "a\0b", "a\0c", "nan", "7"]
TEXT = {
    "pandas": lambda values: pd.Series(values, dtype="str"),
    "pandas nullable": lambda values: pd.Series(values, dtype="string[pyarrow]"),
    "pandas objects": lambda values: pd.Series(values, dtype=object),
    "pandas python": lambda values: pd.Series(values, dtype="string[python]"),
    "pandas arrow": lambda values: pd.Series(values, dtype=pd.ArrowDtype(pa.string())),
    "pandas view": lambda values: pd.Series(values, dtype=pd.ArrowDtype(pa.string_view())),
    "pandas category": lambda values: pd.Series(values, dtype="str").astype("category"),
    "pandas dictionary": lambda values: pd.Series(
        pd.arrays.ArrowExtensionArray(pa.array(values, pa.string()).dictionary_encode())
    ),
    "polars": lambda values: pl.Series(values, dtype=pl.String),
    "polars category": lambda values: pl.Series(values, dtype=pl.Categorical),
    "polars enum": lambda values: pl.Series(values, dtype=pl.Enum(WORDS[::-1])),
    "arrow": lambda values: pa.chunked_array([values[:1], [], values[1:]], pa.string()),
    "arrow view": lambda values: pa.chunked_array([values], pa.string_view()),
    "arrow dictionary": lambda values: pa.chunked_array([values], pa.string()).dictionary_encode(),
}
LABELS = {name: make for name, make in TEXT.items() if name != "pandas view"}  # pandas refuses
FRAME_OF = {pd.Series: pd.DataFrame, pl.Series: pl.DataFrame, pa.ChunkedArray: pa.table}
NUMBERS = ["float32", "float64", "int8", "int16", "int32", "int64", "uint8", "uint32", "uint64"]


@pytest.mark.parametrize("make", TEXT.values(), ids=TEXT)
@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*WORDS, None]), min_size=1, max_size=8))
def test_long_text_is_encoded_as_value_by_value(make, some):
    values = some * FEW_ROWS
    series = make(values)
    table = learn(FRAME_OF[type(series)]({"c": series}))
    column, expected = from_objects("c", values)
    assert table.schema.columns[0].levels == column.levels
    np.testing.assert_array_equal(table.values[:, 0], expected)


@pytest.mark.parametrize("make", LABELS.values(), ids=LABELS)
def test_long_labels_keep_their_type(make):
    series = make(["b", "é", "a", "b"] * FEW_ROWS)
    (classes, codes), expected = encode_labels(series), encode_labels(label_array(series))
    assert (classes.tolist(), classes.dtype) == (["a", "b", "é"], expected[0].dtype)
    np.testing.assert_array_equal(codes, expected[1])


@pytest.mark.parametrize("make", LABELS.values(), ids=LABELS)
def test_a_gap_in_long_labels_is_named_by_its_row(make):
    with pytest.raises(wk.DataError, match=f"data row {FEW_ROWS + 1}"):
        encode_labels(make(["a"] * FEW_ROWS + [None]))


def test_long_categories_of_numbers_keep_their_values():
    codes = pd.Series([30, 4, 4] * FEW_ROWS, dtype="category")
    assert learn(codes.to_frame("c")).schema.columns[0].levels == (4, 30)
    assert encode_labels(codes)[0].tolist() == [4, 30]


@pytest.mark.parametrize("make", FRAME_OF.values())
@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(NUMBERS), min_size=1, max_size=4), st.booleans())
def test_numbers_of_mixed_types_are_not_rounded(make, types, with_text):
    def extremes(name):
        if name.startswith("float"):
            return np.array([0.1, np.nan], name)
        limits = np.iinfo(name)
        return np.array([max(limits.min, 1 - 2**53), min(limits.max, 2**53 - 1)], name)

    columns = {f"c{j}": extremes(name) for j, name in enumerate(types)}
    table = learn(make(({"text": ["a", "b"]} if with_text else {}) | columns))
    expected = np.column_stack([values.astype(float) for values in columns.values()])
    np.testing.assert_array_equal(table.values[:, with_text:], expected)


@pytest.mark.parametrize("make", FRAME_OF.values())
@pytest.mark.parametrize("large", [2**53 + 1, -(2**53) - 1])
def test_a_large_integer_beside_floats_is_refused(make, large):
    with pytest.raises(wk.DataError, match="'id' has whole numbers beyond"):
        learn(make({"x": [np.nan, 1e300], "id": [1, large]}))
