"""The bundled tables.

penguins.csv is the Palmer Archipelago penguin data, collected by Kristen Gorman and the Palmer
Station LTER and published under CC0 by Allison Horst, Alison Hill and Kristen Gorman (2020),
doi:10.5281/zenodo.3960218. The others are scikit-learn's copies of UCI data sets.
"""

from pathlib import Path

import polars as pl

from workings.errors import DataError
from workings.readers.opened import Opened, in_sequence

TARGETS = {
    "penguins": "species",
    "iris": "species",
    "wine": "cultivar",
    "digits": "digit",
    "breast-cancer": "diagnosis",
}


def open_sample(name: str) -> Opened:
    key = name.lower().replace("_", "-")
    if key not in TARGETS:
        raise DataError(f"There is no such sample. The samples are {', '.join(TARGETS)}.")
    if key == "penguins":
        frame = pl.read_csv(Path(__file__).with_name("penguins.csv").read_bytes(), null_values="NA")
    else:
        from sklearn import datasets

        bunch = getattr(datasets, f"load_{key.replace('-', '_')}")()
        frame = pl.DataFrame(bunch.data, schema=list(map(str, bunch.feature_names)), orient="row")
        frame = frame.with_columns(pl.Series(TARGETS[key], bunch.target_names[bunch.target]))
    return Opened(frame.columns, in_sequence([frame]), target=TARGETS[key])
