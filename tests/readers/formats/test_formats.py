"""Parquet, ARFF, NumPy and MATLAB files, samples and the real data sets."""

import io
import zipfile
from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.io
import scipy.sparse

from workings import DataError, SettingError, read_table
from workings.readers.dataset import read_dataset


def test_parquet_keeps_its_types(tmp_path):
    frame = {
        "code": ["1", "2"],
        "level": pd.Categorical(["a", "b"]),
        "flag": [True, False],
        "price": [Decimal("1.5"), None],
        "at": [datetime(2024, 2, 1, 10, tzinfo=UTC)] * 2,
        "nested": [[1], [2]],
    }
    pd.DataFrame(frame, index=["r", "s"]).to_parquet(path := tmp_path / "d[1].bin")
    assert read_table(path, drop="nested").row(0) == ("1", "a", True, 1.5, datetime(2024, 2, 1, 10))
    assert read_table(path, drop="nested", number="code")["code"].to_list() == [1, 2]
    with pytest.raises(DataError, match=r"'nested'.*--drop"):
        read_table(path)
    with pytest.raises(SettingError, match="--skip does not apply"):
        read_table(path, skip=1)


ARFF = """% a comment
@RELATION two words
@attribute 'the size' integer % not rounded
@attribute town {Zürich,'50% off',1}
@attribute day date "dd/MM/yyyy"
@attribute note string
@data
1.5,'50% off',01/02/2024,'a, b' % the first
?,1,?,NA
{2 03/02/2024, 3 x}
"""


def test_arff_dense_and_sparse(write):
    assert read_table(write(ARFF, "t.arff")).rows() == [
        (1.5, "50% off", date(2024, 2, 1), "a, b"),
        (None, "1", None, "NA"),
        (0, "Zürich", date(2024, 2, 3), "x"),
    ]
    with pytest.raises(DataError, match=r"Oslo.*line 11"):
        read_table(write(ARFF + "1,Oslo,?,?\n", "t.arff"))


@pytest.mark.parametrize("dtype", ["u1", ">i4", "f2", "f8", "?"])
@pytest.mark.parametrize("order", "CF")
def test_image_stacks_are_flattened(tmp_path, dtype, order):
    images = np.arange(24).reshape(2, 3, 4).astype(dtype, order=order)
    np.save(tmp_path / "a.npy", images)
    np.savez_compressed(tmp_path / "a.npz", images=images)
    for name in ("a.npy", "a.npz", "a.npz:images"):
        assert np.array_equal(read_table(f"{tmp_path}/{name}").to_numpy(), images.reshape(2, 12))


def test_records_and_pickles(tmp_path):
    np.save(tmp_path / "r.npy", np.array([(1.5, b"a")], dtype=[("x", "f8"), ("y", "S1")]))
    assert read_table(tmp_path / "r.npy").to_dicts() == [{"x": 1.5, "y": "a"}]
    np.save(tmp_path / "o.npy", np.array([{}]))
    with pytest.raises(DataError, match="pickled"):
        read_table(tmp_path / "o.npy")


def test_a_huge_array_is_refused_by_its_header(tmp_path):
    header = io.BytesIO()
    promise = {"descr": "<f8", "fortran_order": False, "shape": (10**9, 50)}
    np.lib.format.write_array_header_1_0(header, promise)
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive:
        archive.writestr("a.npy", header.getvalue())
    with pytest.raises(DataError, match="limit"):
        read_table(tmp_path / "a.npz")


def test_mat_variables_and_labels(tmp_path):
    variables = {
        "X": scipy.sparse.eye(3, format="csc"),
        "row": np.array([1.0, 2, 1]),
        "names": np.array(["a", "bb", "a"], dtype=object),
        "s": {"field": 1},
    }
    scipy.io.savemat(path := tmp_path / "m.mat", variables)
    with pytest.raises(DataError, match="X, row, names, s"):
        read_table(path)
    with pytest.raises(DataError, match="struct"):
        read_table(f"{path}:s")
    data = read_dataset(f"{path}:X", labels=f"{path}:row")
    assert np.array_equal(data.X.to_numpy(), np.eye(3))
    assert (data.y.tolist(), data.y.dtype) == ([1, 2, 1], np.int64)
    assert read_dataset(f"{path}:X", labels="names").y.tolist() == ["a", "bb", "a"]


@pytest.mark.parametrize(
    ("name", "shape", "classes"),
    [
        ("penguins", (344, 7), 3),
        ("iris", (150, 4), 3),
        ("wine", (178, 13), 3),
        ("digits", (1797, 64), 10),
        ("breast-cancer", (569, 30), 2),
    ],
)
def test_samples(name, shape, classes):
    data = read_dataset(f"sample:{name}")
    assert (data.X.shape, len(set(data.y))) == (shape, classes)


def test_real_text_files(shared_data):
    paths = [*shared_data.rglob("*.csv"), *shared_data.rglob("*.data")]
    assert len(paths) > 20
    for path in paths:
        header = path.parent.name not in ("nearest-means", "spam")
        expected = pl.read_csv(path, has_header=header, infer_schema_length=None)
        found = read_table(path)
        assert found.rows() == expected.rows(), path
        assert not header or found.columns == expected.columns


def test_real_arrays(shared_data):
    arrays = {str(path): np.load(path) for path in shared_data.rglob("*.npy")}
    for path in shared_data.rglob("*.mat"):
        variables = scipy.io.loadmat(path)
        arrays |= {f"{path}:{name}": variables[name] for name, *_ in scipy.io.whosmat(path)}
    assert len(arrays) == 30
    for name, array in arrays.items():
        assert np.array_equal(read_table(name).to_numpy(), array.reshape(len(array), -1)), name


def test_real_arff(shared_data):
    for path in sorted(shared_data.glob("arff/*.arff")):
        rows = scipy.io.arff.loadarff(path)[0].tolist()
        plain = [[v.decode() if isinstance(v, bytes) else v for v in row] for row in rows]
        expected = [tuple(None if v == "?" or v != v else v for v in row) for row in plain]
        assert read_table(path).rows() == expected
