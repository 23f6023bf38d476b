"""The arguments and flags that commands share. Importing this loads nothing heavy.

A command that reads a table is declared as::

    def name(data: Data, *, reading: Reading = AUTOMATIC, json: Json = False) -> None: ...

and hands `data` and `reading` to a function of `workings.cli.inputs`.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Group, Parameter

DATA_HELP = (
    "A CSV, TSV, text, xlsx, Parquet, ARFF, .npy, .npz or .mat file; FILE:NAME for one sheet or "
    "variable; - for standard input; or sample:penguins (iris, wine, digits, breast-cancer)."
)
Data = Annotated[str, Parameter(help=DATA_HELP, allow_leading_hyphen=True)]
OptionalData = Annotated[str | None, Parameter(help=DATA_HELP, allow_leading_hyphen=True)]
ModelFile = Annotated[Path, Parameter(help="A model file, as written by `workings fit`.")]
Json = Annotated[bool, Parameter(name="--json", help="Print the result as JSON, for scripts.")]

Columns = Annotated[tuple[str, ...], Parameter(metavar="COL", show_default=False)]
Pairs = Annotated[tuple[str, ...], Parameter(metavar="NAME=VALUE", show_default=False)]
Settings = Annotated[Pairs, Parameter(name="--set")]
Output = Annotated[Path | None, Parameter(alias="-o")]
Report = Annotated[Output, Parameter(help="Write the report: .html, .pdf, .md, .tex or .txt.")]

Model = Literal["tree", "small-tree", "optimal-tree", "knn", "means", "perceptron", "svm"]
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


@Parameter(name="*", group=Group("Reading the data", sort_key=1))
@dataclass(frozen=True, kw_only=True)
class Reading:
    """Which column is the target, and overrides for what `workings inspect` shows.

    Parameters
    ----------
    target
        The column of labels. By default a sample's or saved model's own, or else the last.
    labels
        A separate file or variable with one label for each row.
    drop
        Leave a column out. Repeat the flag, or separate names by commas.
    number
        Read a column as numbers.
    category
        Read a column as categories, even if it holds numbers.
    date
        Read a column as dates.
    missing
        A further word or number that stands for a gap.
    header
        Whether the table's first row names the columns.
    skip
        The number of lines above the table.
    skip_end
        The number of rows to leave out at the end, such as totals.
    separator
        One character, or tab, or space for columns lined up with spaces.
    decimal
        The decimal mark: a point or a comma. The other mark may then group thousands.
    dates
        How to read a date such as 01/02/2024.
    encoding
        The text encoding, such as utf-8, cp1252 or shift_jis.
    case
        What to do with categories that differ only by letter case.
    """

    target: Annotated[str | None, Parameter(metavar="COL")] = None
    labels: Annotated[str | None, Parameter(metavar="FILE")] = None
    drop: Columns = ()
    number: Columns = ()
    category: Columns = ()
    date: Columns = ()
    missing: Annotated[
        tuple[str, ...], Parameter(metavar="WORD", allow_leading_hyphen=True, show_default=False)
    ] = ()
    header: Annotated[bool | None, Parameter(negative="--no-header")] = None
    skip: int | None = None
    skip_end: int | None = None
    separator: str | None = None
    decimal: Annotated[Literal[".", ","] | None, Parameter(metavar="MARK", show_choices=False)] = (
        None
    )
    dates: Literal["day-first", "month-first"] | None = None
    encoding: str | None = None
    case: Literal["merge", "keep"] | None = None


AUTOMATIC = Reading()
