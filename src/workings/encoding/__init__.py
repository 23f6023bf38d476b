"""The input layer: any table becomes a `Schema` and one float64 matrix.

In the matrix a number is itself, a date is seconds since 1970 (UTC), a category is the position
of its level, a gap is NaN, and a level that the schema lacks is `UNSEEN`.
"""

from workings.encoding.labels import encode_labels, label_array
from workings.encoding.schema import UNSEEN, Column, Kind, Schema, Table
from workings.encoding.tables import encode, learn
from workings.encoding.training import Training, prepare

__all__ = [
    "UNSEEN",
    "Column",
    "Kind",
    "Schema",
    "Table",
    "Training",
    "encode",
    "encode_labels",
    "label_array",
    "learn",
    "prepare",
]
