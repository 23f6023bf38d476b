"""Seeded nonsense gives a table or one of our own errors, and nothing else."""

import contextlib
import random
import warnings

import numpy as np
import polars as pl
import pytest
import scipy.io

from tests.readers.formats.test_formats import ARFF
from tests.readers.formats.test_workbook import book
from workings import WorkingsError, read_table
from workings.readers.dataset import read_dataset

CELLS = [
    *["", "", " ", "1", "2", "0", "007", "1.5", "1,5", "1,234", "1.234", "-", "NA", "?", "1e999"],
    *["a", "A", "b", "Total", "mean", "é", "x0", "^a$", "*", "#", "# a", "$5", "5%", "(", "1 000"],
    *["2024-01-31", "01/02/2024", "13/02/24", "31 Foo 2024", "0000-00-00", "9" * 30, "inf", "nan"],
    *['"', '""', '"a,b"', '"a\nb"', "'", "'a'", "\\", '\\"', "\0", "\t", "\r", ";", "---", "٣"],
]
OPTIONS = [
    *[{}] * 10,
    *[{"header": True}, {"header": False}, {"skip": 1}, {"skip": 0}, {"skip_end": 2}],
    *[{"decimal": ","}, {"separator": " "}, {"number": "x0"}, {"date": "x1"}, {"missing": "1"}],
]


def nonsense(rng):
    width, separator = rng.randint(1, 5), rng.choice([",", ",", ";", "\t", " ", "   "])
    pools = [rng.sample(CELLS, rng.randint(1, 3)) for _ in range(width)]
    rows = [[rng.choice(pool) for pool in pools] for _ in range(rng.choice([1, 2, 3, 8, 30]))]
    for _ in range(rng.randint(0, 2)):
        row = rng.choices(CELLS, k=rng.choice([width, width, rng.randint(0, 6)]))
        rows.insert(rng.choice([0, len(rows), rng.randint(0, len(rows))]), row)
    return "\n".join(map(separator.join, rows))


def reads(path, **options):
    with warnings.catch_warnings(), contextlib.suppress(WorkingsError):
        warnings.simplefilter("ignore")
        assert len(read_table(path, **options))
        return True
    return False


@pytest.mark.parametrize("seed", range(4))
def test_the_table_rule(write, seed):
    rng, read, layout = random.Random(seed), 0, None
    for _ in range(250):
        path = write(nonsense(rng))
        read += reads(path, **rng.choice(OPTIONS))
        with contextlib.suppress(WorkingsError):
            layout = read_dataset(path).layout
        with contextlib.suppress(WorkingsError):
            read_dataset(path, layout=layout)
    assert 50 < read < 240


def test_damaged_files_of_each_format(tmp_path, write):
    np.save(tmp_path / "a.npy", np.eye(3))
    np.savez(tmp_path / "a.npz", a=np.eye(3))
    scipy.io.savemat(tmp_path / "a.mat", {"a": np.eye(3)}, do_compression=True)
    pl.DataFrame({"a": [1.5, 2], "b": ["x", "y"]}).write_parquet(tmp_path / "a.parquet")
    book(tmp_path / "a.xlsx", s=[["a", "b"], [1, 2]])
    write(ARFF, "a.arff")
    rng = random.Random(0)
    for path in sorted(tmp_path.iterdir()):
        whole, refused = path.read_bytes(), 0
        for _ in range(30):
            at = rng.randrange(len(whole))
            damaged = rng.choice([whole[:at], whole[:at] + rng.randbytes(1) + whole[at + 1 :]])
            refused += not reads(write(damaged, "damaged"))
        assert refused, path
