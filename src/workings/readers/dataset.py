"""A table split into features and labels, with an account of how it was read."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from workings.arrays import Array, Ints
from workings.encoding.schema import Column
from workings.errors import DataError, SettingError
from workings.files import PathLike
from workings.readers.columns.converter import Converter
from workings.readers.formats.detection import open_source
from workings.readers.labels import as_labels, label_column, read_labels
from workings.readers.layout import Layout
from workings.readers.names import find_name, named, plain_name, resolve
from workings.readers.opened import Block, Opened
from workings.readers.options import ReadOptions
from workings.readers.request import Request
from workings.readers.source import locate
from workings.readers.table import convert, gather, is_empty, without


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows ready for a model."""

    name: str  # of the file, as given
    X: pl.DataFrame
    y: Array  # None only where labels were not needed
    target: str
    unlabelled: int  # rows that had no label, and are left out
    rows: Ints  # where each row of X stood among the file's rows, from 0
    decisions: tuple[str, ...]  # a sentence for each thing the reader decided
    notes: tuple[str, ...]  # those of them that a user should see without asking
    conventions: Layout

    @cached_property
    def layout(self) -> Layout:
        """Hand this to `save`, or to `read_dataset` for further rows."""
        classes = () if self.y is None else tuple(dict.fromkeys(self.y.tolist()))
        return replace(self.conventions, features=tuple(map(describe, self.X)), classes=classes)


def describe(cells: pl.Series) -> Column:
    if cells.dtype.is_numeric():
        return Column(cells.name)
    if cells.dtype.is_temporal():
        return Column(cells.name, "date" if cells.dtype == pl.Date else "datetime")
    levels = cells.unique().sort().to_list()
    return Column(cells.name, "category", tuple(level for level in levels if level is not None))


def read_dataset(
    data: PathLike,
    target: str | None = None,
    labels: PathLike | None = None,
    options: ReadOptions | None = None,
    layout: Layout | None = None,
    need_labels: bool = True,
) -> Dataset:
    """Read a table and its labels; with a `layout`, read it as the training table was.

    Without `need_labels` every row is kept, and `y` is None unless each one has a label.
    """
    source = locate(data)
    request = Request(
        options or ReadOptions(), layout, as_typed=(target,) if target and layout else ()
    )
    with open_source(source, request) as opened:
        block = gather(opened, request)
        if layout is None:
            X, cells, converter = _for_training(block, opened, request, target, labels is None)
        else:
            wanted = labels is None and (need_labels or None)
            X, cells, converter = _for_model(block, opened, request, layout, target, wanted)
    if labels is not None:
        cells = read_labels(labels, source, len(X), target, request)
    y = None
    rows: Ints = np.arange(len(X))
    if cells is not None:
        cells = as_labels(cells, layout)
        if cells.has_nulls() and need_labels:
            rows = _labelled_rows(cells, block, opened, request, source.name)
            X, cells = X[rows], cells[rows]
        y = None if cells.has_nulls() else cells.to_numpy()
    name = cells.name if cells is not None else (layout and layout.target) or "label"
    return Dataset(
        source.name,
        X,
        y,  # type: ignore[arg-type]
        name,
        len(block.lines) - len(X),
        rows,
        tuple(decision.text for decision in request.decisions),
        request.notes,
        _conventions(converter, tuple(block.frame.columns), name),
    )


def _for_training(
    block: Block, opened: Opened, request: Request, target: str | None, labelled: bool
) -> tuple[pl.DataFrame, pl.Series | None, Converter]:
    dropped = set(resolve(request.options.drop, opened.names))
    empty = [c.name for c in block.frame if c.name not in dropped and is_empty(c)]
    if empty:
        request.decide(f"Left out as empty: {', '.join(map(repr, empty))}.", "note")
    if dropped:
        request.decide(f"Left out as asked: {', '.join(map(repr, sorted(dropped)))}.")
    absent = {*dropped, *empty}
    kept = without(block.frame, absent)
    if kept.width < 1 + labelled:
        raise DataError(
            f"It has {kept.width} usable column(s), and a model needs a feature and a target. If "
            "the cells were not split, give --separator; for labels in another file, --labels."
        )
    name = None
    if labelled:
        name = named(target or opened.target or kept.columns[-1], block.frame.columns)
        if name in absent:
            raise SettingError(f"The target {name!r} is {'empty' if name in empty else 'dropped'}.")
        why = "" if target or opened.target else ", the last column (--target overrides)"
        request.decide(f"The target is {name!r}{why}.", "plain" if target else "note")
    frame, converter = convert(Block(kept, block.lines), opened, request, target=name)
    if name is None:
        return frame, None, converter
    return without(frame, {name}), frame[name], converter


def _for_model(
    block: Block,
    opened: Opened,
    request: Request,
    layout: Layout,
    target: str | None,
    labelled: bool | None,
) -> tuple[pl.DataFrame, pl.Series | None, Converter]:
    """`labelled` is None if the labels are welcome but not needed."""
    features, name = match_columns(block.frame, opened, request, layout)
    spare = [column for column in block.frame.columns if column not in features]
    if labelled is False:
        name = None
    elif target is not None:
        name = named(target, block.frame.columns)
    elif name is None and layout.target not in layout.columns and spare:
        # The model does not know its target's name, or had its labels from another file.
        last = block.frame.columns[-1]
        name = opened.target or (last if last in spare or len(spare) > 1 else spare[0])
        if name in spare:
            request.decide(f"The target is {name!r} (--target overrides).", "note")
        else:
            name = None
    if name in features:
        raise SettingError(f"{name!r} is one of the model's columns, so it cannot be the target.")
    if name is None and labelled:
        what = f"the target {layout.target!r}" if layout.target in layout.columns else "labels"
        raise DataError(f"It has no column of {what}. Give --target or --labels.")
    known = features | ({name: label_column(name, layout)} if name else {})
    converter = Converter(opened, request, known, name)
    frame = converter.convert(Block(pl.DataFrame([block.frame[n] for n in known]), block.lines))
    return in_model_terms(frame, features), frame[name] if name else None, converter


def match_columns(
    frame: pl.DataFrame, opened: Opened, request: Request, layout: Layout
) -> tuple[dict[str, Column], str | None]:
    """The model's columns by their names in this file, and the target's name if it is there."""
    drop = [part for name in request.options.drop for part in (name, *name.split(","))]
    dropped = {find_name(name, frame.columns) for name in drop}
    present = [name for name in frame.columns if name not in dropped]
    found = layout.match(present, opened.named)
    if not opened.named or any(find_name(name, [found[name]]) is None for name in found):
        request.decide("Columns are matched to the model's by position.")
    features = {found[column.name]: column for column in layout.features}
    return features, found.get(layout.target or "")


def in_model_terms(frame: pl.DataFrame, features: dict[str, Column]) -> pl.DataFrame:
    return pl.DataFrame(
        [frame[name].alias(plain_name(column.name)) for name, column in features.items()]
    )


def _labelled_rows(
    labels: pl.Series, block: Block, opened: Opened, request: Request, file: str
) -> Ints:
    if labels.null_count() == len(labels):
        raise DataError(f"{file}: No row has a label in {labels.name!r}.")
    first = block.lines[labels.is_null().arg_true()[0]]
    request.decide(
        f"Left out {labels.null_count():,} row(s) with no label, first on {opened.place} {first}.",
        "note",
    )
    return np.flatnonzero(labels.is_not_null().to_numpy())


def _conventions(converter: Converter, columns: tuple[str, ...], target: str) -> Layout:
    options = converter.request.options
    found = converter.conventions
    marks, orders = set(found.marks.values()), set(found.orders.values())
    return Layout(
        target=target,
        columns=columns,
        named=converter.opened.named,
        separator=converter.opened.separator,
        decimal=marks.pop() if len(marks) == 1 else options.decimal,
        dates=orders.pop() if len(orders) == 1 else options.dates,
        case=options.case,
        missing=options.missing,
        units=found.units,
    )
