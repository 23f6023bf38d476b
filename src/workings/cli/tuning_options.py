"""The flags that `compare` and `tune` share."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from workings.cli.options import Columns

Output = Annotated[
    Path | None,
    Parameter(name=["--output", "-o"], help="Write the report: .html, .pdf, .md, .tex or .txt."),
]
Metric = Annotated[
    Literal[
        "auto", "accuracy", "balanced_accuracy", "precision", "recall", "f1", "f1_macro", "roc_auc"
    ],
    Parameter(help="The score. auto is accuracy, or balanced accuracy for lopsided classes."),
]
GroupBy = Annotated[
    str | None, Parameter(metavar="COL", help="Keep rows that share this column in one fold.")
]
Scale = Annotated[
    Literal["standard", "range", "none"],
    Parameter(help="How to scale numbers for the distance and margin models."),
]
Keep = Annotated[Columns, Parameter(help="Use a column that looks like an identifier.")]
Folds = Annotated[int, Parameter(help="The number of folds.")]
Seed = Annotated[int, Parameter(help="Seeds the dealing of rows to folds.")]
Scheduler = Annotated[
    str | None, Parameter(metavar="ADDRESS", help="Run on the Dask scheduler at this address.")
]
