"""What happens to the rows before the classifier sees them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from workings.document import Block, Equation, Heading, Paragraph, Table, notation
from workings.encoding import Table as Rows
from workings.estimator.standardizer import Standardizer
from workings.phrases import listed
from workings.worked.arithmetic import entry, figure, figures
from workings.worked.subject import Query
from workings.worked.wording import Limit, left_out

# For each scale: what is subtracted, and what the result is divided by.
_PARTS = {"standard": ("mean", "standard deviation"), "range": ("minimum", "range")}
_COLUMNS = 20


def fit_blocks(steps: Sequence[Any], limit: Limit) -> list[Block]:
    blocks: list[Block] = [Heading("Preparing the columns")] if steps else []
    for step in steps:
        blocks += _recipe(step, limit) if isinstance(step, Standardizer) else [_foreign(step)]
    return blocks


def row_blocks(steps: Sequence[Any], stages: Sequence[Any], i: int, query: Query) -> list[Block]:
    """Row `i` through each step; `stages` holds the rows that enter each, and leave the last."""
    blocks: list[Block] = []
    for step, before, after in zip(steps, stages, stages[1:], strict=False):
        ours = isinstance(step, Standardizer)
        blocks += _applied(step, before[[i]], after[[i]], query) if ours else [_foreign(step)]
    return blocks


def _foreign(step: Any) -> Block:
    return Paragraph(f"Rows pass through {type(step).__name__}; the values below are its output.")


def _recipe(step: Standardizer, limit: Limit) -> list[Block]:
    columns = step.schema_.columns[: limit(_COLUMNS)]
    header = ["Column", "A gap becomes"]
    rows = [[c.name, entry(c, fill)] for c, fill in zip(columns, step.fill_, strict=False)]
    text = "A gap is filled with the median of its column, or with its most frequent category."
    blocks: list[Block] = [Paragraph(f"{text} Nothing is scaled.")]
    if step.scale != "none":
        header += [part.capitalize() for part in _PARTS[step.scale]]
        for values in (step.centre_, step.spread_):
            for row, column, cell in zip(rows, columns, figures(values), strict=False):
                row.append("" if column.kind == "category" else cell)
        text += " Each number is then scaled, and all that follows is in the scaled units."
        blocks = [Paragraph(text), Equation(notation("z = [x − {}]/{}", *_PARTS[step.scale]))]
    cut = left_out(len(columns), len(step.schema_), "the first {} columns")
    return [*blocks, *date_blocks(step), Table(header, rows), *cut]


def _applied(step: Standardizer, before: Rows, after: Rows, query: Query) -> list[Block]:
    if step.scale == "none" and not np.isnan(before.values).any():
        return []
    rows = []
    for j, column in enumerate(step.schema_.columns[: query.limit(_COLUMNS)]):
        value, filled = before.values[0, j], np.isnan(before.values[0, j])
        sums = f"filled with {entry(column, step.fill_[j])}" if filled else ""
        if step.scale != "none" and column.kind != "category":
            x, centre = step.fill_[j] if filled else value, step.centre_[j]
            sign = "+" if centre < 0 else "−"
            sums += "; " * bool(filled) + f"({figure(x)} {sign} {figure(abs(centre))})"
            sums += f" / {figure(step.spread_[j])}"
        used = entry(after.schema.columns[j], after.values[0, j])
        rows.append([column.name, query.unseen.get(column.name, entry(column, value)), sums, used])
    caption = "The row is prepared as the training rows were."
    if step.scale != "none":
        caption += " A number x becomes (x − {}) / {}.".format(*_PARTS[step.scale])
    table = Table(["Column", "Given", "Working", "Used"], rows, caption, "lrlr")
    return [table, *left_out(len(rows), len(step.schema_), "the first {} columns")]


def one_hot_blocks(model: Any) -> list[Block]:
    """How the columns that are not numbers enter the arithmetic."""
    blocks = date_blocks(model)
    if model.schema_.categorical.any():
        names = listed(model.schema_.one_hot_names, 12)
        text = "Each category becomes a column of its own, which holds 1 or 0."
        blocks.append(Paragraph(f"{text} In order, the columns are {names}."))
    return blocks


def date_blocks(model: Any) -> list[Block]:
    dated = any(column.kind in ("date", "datetime") for column in model.schema_.columns)
    return [Paragraph("A date counts as the seconds since the start of 1970.")] if dated else []
