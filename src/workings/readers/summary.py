"""How a file was read, for people and for scripts."""

from typing import Any

import polars as pl

from workings.document import Bullets, Document, Heading, Table
from workings.readers.columns.cells import as_text
from workings.readers.dataset import Dataset, describe

_MOST_COLUMNS = 60
_MOST_LEVELS = 5


def summarize(dataset: Dataset) -> dict[str, Any]:
    target = pl.Series(dataset.target, dataset.y.tolist())
    counts = target.rename("label").value_counts().sort("label")
    return {
        "file": dataset.name,
        "rows": len(dataset.X),
        "unlabelled_rows": dataset.unlabelled,
        "target": dataset.target,
        "classes": [{"class": label, "rows": rows} for label, rows in counts.rows()],
        "columns": [_column(cells) for cells in dataset.X],
        "decisions": list(dataset.decisions),
    }


def _column(cells: pl.Series) -> dict[str, Any]:
    column = describe(cells)
    facts = {"name": column.name, "kind": column.kind, "gaps": cells.null_count()}
    if column.kind == "category":
        return facts | {"n_levels": len(column.levels), "first_levels": column.levels[:50]}
    ends = pl.Series([cells.min(), cells.max()], dtype=cells.dtype)
    low, high = ends if column.kind == "number" else as_text(ends)
    return facts | {"min": low, "max": high}


def summary_document(summary: dict[str, Any]) -> Document:
    columns, classes = summary["columns"], summary["classes"]
    rows = [[c["name"], c["kind"], f"{c['gaps']:,}", _values(c)] for c in columns[:_MOST_COLUMNS]]
    caption = "--number, --category and --date override a kind."
    if len(columns) > _MOST_COLUMNS:
        caption = f"The first {_MOST_COLUMNS} columns; --json lists all. {caption}"
    sizes = [f"{entry['class']} ({entry['rows']:,})" for entry in classes]
    blocks = [
        f"The target {summary['target']!r} has {len(classes):,} classes: {_first(sizes, 12)}.",
        Table(["Column", "Kind", "Gaps", "Values"], rows, caption, "llrl"),
        Heading("Decisions"),
        Bullets(summary["decisions"]),
    ]
    subtitle = f"{summary['rows']:,} rows, {len(columns):,} columns and the target"
    return Document(summary["file"], blocks, subtitle)


def _values(column: dict[str, Any]) -> str:
    if column["kind"] == "category":
        levels = [str(level)[:30] for level in column["first_levels"]]
        return f"{column['n_levels']:,}: {_first(levels, _MOST_LEVELS)}"
    ends = (column["min"], column["max"])
    return " to ".join(f"{end:.10g}" if isinstance(end, float) else str(end) for end in ends)


def _first(items: list[str], most: int) -> str:
    return ", ".join(items[:most]) + (", ..." if len(items) > most else "")
