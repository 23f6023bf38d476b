"""Reading files, beside polars and pandas."""

import tempfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import workings as wk
from benchmarks.harness import Race, race

FOLDER = Path(tempfile.gettempdir(), "workings-benchmarks")


def table(kind: str, rows: int, columns: int = 20) -> pl.DataFrame:
    """Decimals of full precision, whole numbers, words, moments or a mix; then a label."""
    rng = np.random.default_rng(0)

    def column(j: int) -> pl.Series:
        if kind == "decimals":
            return pl.Series(rng.normal(size=rows))
        if kind == "moments":
            return pl.Series(rng.integers(10**9, 17 * 10**8, rows) * 1000).cast(pl.Datetime("ms"))
        if kind == "integers" or (kind == "mixed" and j % 4 == 0):
            return pl.Series(rng.integers(0, 256, rows))
        if kind == "words" or j % 4 == 1:
            return pl.Series(["north", "south", "east", "west"])[rng.integers(0, 4, rows)]
        values = rng.normal(size=rows).round(4)
        return pl.Series(np.where(rng.random(rows) < 0.02, np.nan, values), nan_to_null=True)

    frame = pl.DataFrame({f"c{j}": column(j) for j in range(columns - 1)})
    return frame.with_columns(label=pl.Series(["no", "yes"])[rng.integers(0, 2, rows)])


def stored(kind: str, rows: int, columns: int = 20, **form: Any) -> Path:
    """The table as a CSV file, which is kept for the next run."""
    tag = f"-{zlib.crc32(repr(form).encode()):x}" if form else ""
    path = FOLDER / f"{kind}-{rows}x{columns}{tag}.csv"
    if not path.exists():
        FOLDER.mkdir(exist_ok=True)
        table(kind, rows, columns).write_csv(part := path.with_suffix(".part"), **form)
        part.replace(path)
    return path


def csv_race(path: Path, for_polars: Any = None, for_pandas: Any = None) -> Race:
    import pandas as pd

    return Race(
        lambda: wk.read_table(path),
        {
            "polars": lambda: pl.read_csv(path, **for_polars or {}),
            "pandas": lambda: pd.read_csv(path, **for_pandas or {}),
        },
        lambda ours, peers: ours.equals(peers["polars"]),
        {"polars": 0.5, "pandas": 1.0},
    )


for kind in ("decimals", "integers", "mixed"):
    race(f"Read a CSV, 1,000,000 × 20 {kind}")(lambda kind=kind: csv_race(stored(kind, 1_000_000)))


@race("Read a CSV, 1,000,000 × 20 with NA for gaps")
def gap_words() -> Race:
    return csv_race(stored("mixed", 1_000_000, null_value="NA"), {"null_values": "NA"})


@race("Read a CSV, 1,000,000 × 20 with decimal commas")
def decimal_commas() -> Race:
    form = {"separator": ";", "decimal_comma": True}
    return csv_race(stored("mixed", 1_000_000, **form), form, {"sep": ";", "decimal": ","})


@race("Read a CSV, 1,000,000 × 20 with quoted words")
def quoted() -> Race:
    return csv_race(stored("mixed", 1_000_000, quote_style="non_numeric"))


@race("Read a CSV, 1,000,000 × 20 with CRLF")
def crlf() -> Race:
    return csv_race(stored("mixed", 1_000_000, line_terminator="\r\n"))


@race("Read a CSV, 1,000,000 × 20 separated by spaces")
def spaces() -> Race:
    path = stored("mixed", 1_000_000, separator=" ", null_value="NA")
    return csv_race(path, {"separator": " ", "null_values": "NA"}, {"sep": r"\s+"})


def dates_race(form: str) -> Race:
    import pandas as pd

    path, names = stored("moments", 200_000, 5, datetime_format=form), ["c0", "c1", "c2", "c3"]
    return Race(
        lambda: wk.read_table(path),
        {"pandas": lambda: pd.read_csv(path, parse_dates=names, dayfirst=form.startswith("%d"))},
        lambda ours, peers: all((ours[n].to_numpy() == peers["pandas"][n]).all() for n in names),
        {"pandas": 1.0},
    )


race("Read a CSV, 200,000 × 5 with ISO times")(lambda: dates_race("%Y-%m-%d %H:%M:%S"))
race("Read a CSV, 200,000 × 5 with day-first times")(lambda: dates_race("%d/%m/%Y %H:%M"))
race("Read a CSV, 1,000 × 4,000 words")(lambda: csv_race(stored("words", 1000, 4000)))


@race("Read a CSV, 10,000 × 785 pixels")
def wide() -> Race:
    return csv_race(stored("integers", 10_000, 785))
