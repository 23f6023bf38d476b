"""Any supported file as a typed frame."""

from pathlib import Path
from typing import Any

import polars as pl

from workings.files import PathLike
from workings.readers.source import locate


def read_table(path: PathLike, **options: Any) -> pl.DataFrame:
    """Read a table."""
    source = locate(path)
    if source.part == "penguins":
        return pl.read_csv(Path(__file__).with_name("penguins.csv"), null_values="NA")
    if source.path is None:
        from sklearn import datasets

        bunch = getattr(datasets, f"load_{source.part}".replace("-", "_"))()
        frame = pl.DataFrame(bunch.data, schema=[str(n) for n in bunch.feature_names])
        return frame.with_columns(pl.Series("class", bunch.target_names[bunch.target]))
    return pl.read_csv(source.path, infer_schema_length=None, glob=False)
