"""The rows under a heading, without the empty ones, repeated headers, totals and footnotes."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from workings.errors import DataError
from workings.readers.grid.heading import Heading
from workings.readers.opened import Block, Request
from workings.readers.spelling import is_word

_TOTAL = re.compile(
    r"(?i)((grand|sub|overall)[ -]?)?(totals?|totale|totaal|sum|summe|somme|suma|gesamt(summe)?)"
    r"( ?\(.*\))?:?$"
)
_MEAN = re.compile(r"(?i)(mean|average|avg):?$")
_MOST_FOOTER_ROWS = 12


class Cut(NamedTuple):
    """Rows split into cells. `ragged` has the number of cells on each line that did not fit."""

    block: Block
    ragged: dict[int, int]


def tidy(cuts: Iterable[Cut], heading: Heading, request: Request, place: str) -> Iterator[Block]:
    """Blocks of data alone. One is held back, since only the last can end in a footer."""
    held: Cut | None = None
    for cut in cuts:
        block = _without_headers(cut.block, heading, request, place)
        cut = Cut(block, cut.ragged)
        if held and len(block.lines) <= (request.options.skip_end or _MOST_FOOTER_ROWS):
            cut = Cut(join([held.block, block]), held.ragged | cut.ragged)
        elif held and len(held.block.lines):
            yield _checked(held, heading, request, place)
        held = cut
    if held:
        block = _without_footer(held, request, place)
        yield _checked(Cut(block, held.ragged), heading, request, place)


def join(blocks: list[Block]) -> Block:
    """One block from several. A column that is text in any of them becomes text."""
    frame = pl.concat([block.frame for block in blocks], how="vertical_relaxed", rechunk=False)
    return Block(frame, np.concatenate([block.lines for block in blocks]))


def is_blank(cells: pl.Series) -> pl.Series:
    if cells.dtype != pl.String:
        return cells.is_null()
    return (cells.str.strip_chars() == "").fill_null(True)


def blank_rows(frame: pl.DataFrame) -> pl.Series:
    first, *others = sorted(frame, key=lambda cells: (cells.null_count(), cells.dtype == pl.String))
    blank = is_blank(first)
    for cells in others:
        if not blank.any():
            break
        blank &= is_blank(cells)
    return blank


def without_blanks(block: Block, request: Request) -> Block:
    if not (blank := blank_rows(block.frame)).any():
        return block
    if not blank.is_sorted():
        request.decide("Empty rows inside the table are left out.", "note")
    return block.keep(~blank)


def _without_headers(block: Block, heading: Heading, request: Request, place: str) -> Block:
    """Joined files repeat their header."""
    unnamed = set(heading.unnamed)
    names = [name for name in heading.names if name not in unnamed]
    if len(names) < 2 or not any(map(is_word, names)):
        return block
    schema = block.frame.schema
    if any(schema[name] != pl.String for name in names):
        return block
    same = pl.repeat(True, len(block.frame), eager=True)
    for name in names:
        same &= block.frame[name].str.contains(name, literal=True).fill_null(False)
        if not same.any():
            return block
    same &= block.frame.select(
        pl.all_horizontal(
            pl.lit(block.frame[name]).str.strip_chars(" \t\ufeff").eq_missing(name)
            for name in names
        )
    ).to_series()
    if same.any():
        line = block.lines[same.arg_true()[0]]
        request.decide(f"Left out a repeat of the header, first on {place} {line}.", "warning")
    return block.keep(~same)


def _without_footer(cut: Cut, request: Request, place: str) -> Block:
    frame, lines = cut.block
    end = len(frame)
    if request.options.skip_end is not None:
        end = max(end - request.options.skip_end, 0)
        request.decide(f"The last {len(frame) - end} row(s) are left out, as asked.")
        return Block(frame[:end], lines[:end])
    while end > max(1, len(frame) - _MOST_FOOTER_ROWS):
        line = int(lines[end - 1])
        apart = line in cut.ragged or bool((np.diff(lines[max(end - 4, 0) : end]) > 1).any())
        if not (what := _footer_kind(frame[: end - 1], frame.row(end - 1), apart)):
            break
        request.decide(f"Left out {place} {line} as {what} (--skip-end 0 keeps it).", "warning")
        end -= 1
    return Block(frame[:end], lines[:end])


def _footer_kind(above: pl.DataFrame, row: tuple[Any, ...], apart: bool) -> str | None:
    cells = {j: text for j, v in enumerate(row) if v is not None and (text := str(v).strip())}
    words = {j: text for j, text in cells.items() if isinstance(row[j], str) and is_word(text)}
    recurs = ((above.to_series(j) == row[j]).any() for j in words)
    label_recurs = next(recurs, False)
    label = next(iter(words.values()), "")
    if _TOTAL.match(label) and not label_recurs and len(words) < len(cells):
        return f"a row of totals ({label!r})"
    if label_recurs or any(recurs):
        return None
    if len(cells) == 1 and 0 in words and above.width > 1 and (apart or " " in label):
        return f"a footnote ({label[:40]!r})"
    figures = {j: text for j, text in cells.items() if j not in words}
    if _MEAN.match(label) and figures and _sums_up(above, figures, len(above)):
        return f"a row of means ({label!r})"
    if len(above) >= 5 and len(figures) >= 2 and _sums_up(above, figures, 1):
        return "a row of totals"
    return None


def _sums_up(above: pl.DataFrame, figures: dict[int, str], divisor: int) -> bool:
    """Whether each figure is, to its last digit, its column's sum over `divisor`."""
    for j, text in figures.items():
        column = above.to_series(j).cast(pl.Float64, strict=False)
        try:
            figure = float(text)
        except ValueError:
            return False
        slack = 0.51 * 10.0 ** -len(text.partition(".")[2])
        total = float(column.sum()) / divisor
        if (column != 0).sum() < 3 or not math.isclose(figure, total, abs_tol=slack):
            return False
        if divisor == 1 and (column.abs() >= abs(figure)).any():
            return False
    return True


def _checked(cut: Cut, heading: Heading, request: Request, place: str) -> Block:
    frame, lines = cut.block
    if misfits := lines[np.isin(lines, list(cut.ragged))].tolist():
        raise DataError(
            f"{place.title()} {misfits[0]} has {cut.ragged[misfits[0]]} cell(s), but the table has "
            f"{heading.width} columns. Mend the row: a value that holds the separator needs "
            "quotes, and a gap needs its separator."
        )
    for name in heading.names[heading.width :]:
        if name not in request.options.drop and not (blank := is_blank(frame[name])).all():
            row = (~blank).arg_true()[0]
            raise DataError(
                f"{place.title()} {lines[row]} has {frame[name][row]!r} beyond the last named "
                f"column. Mend the row, name the column, or give --drop {name}."
            )
    return cut.block
