"""The rows under a heading, without the empty ones, repeated headers, totals and footnotes."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from workings.arrays import Array
from workings.errors import DataError
from workings.readers.grid.heading import Heading
from workings.readers.opened import Block, is_text
from workings.readers.options import Mark
from workings.readers.request import Request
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


def tidy(
    cuts: Iterable[Cut], heading: Heading, marks: Mapping[str, Mark], request: Request, place: str
) -> Iterator[Block]:
    """Blocks of data alone. One is held back, since only the last can end in a footer."""
    held: Cut | None = None
    for cut in cuts:
        block = _without_headers(cut.block, heading, request, place)
        cut = Cut(block, cut.ragged)
        if held and len(block.lines) <= (request.options.skip_end or _MOST_FOOTER_ROWS):
            cut = Cut(join([held.block, block], marks), held.ragged | cut.ragged)
        elif held and len(held.block.lines):
            yield _checked(held, heading, request, place)
        held = cut
    if held:
        block = _without_footer(held, request, place)
        yield _checked(Cut(block, held.ragged), heading, request, place)


def join(blocks: list[Block], marks: Mapping[str, Mark]) -> Block:
    """One block from several. A column that is text in any of them becomes text."""
    if len(blocks) == 1:
        return blocks[0]
    frames = [block.frame for block in blocks]
    for name in (name for name, mark in marks.items() if mark == ","):
        if any(is_text(frame[name]) for frame in frames):  # its numbers must be spelt like its text
            spelt = pl.col(name).cast(pl.String).str.replace(".", ",", literal=True)
            frames = [f if is_text(f[name]) else f.with_columns(spelt) for f in frames]
    frame = pl.concat(frames, how="vertical_relaxed", rechunk=False)
    return Block(frame, np.concatenate([block.lines for block in blocks]))


def is_blank(cells: pl.Series) -> pl.Series:
    if not is_text(cells) or not _may_be_padded(cells).any():
        return cells.is_null()
    return cells.str.strip_chars().eq_missing("") | cells.is_null()


def _may_be_padded(text: pl.Series) -> pl.Series:
    """False where a cell begins with visible ASCII. Comparing is far quicker than trimming."""
    return (text < "!") | (text >= "\x7f")


def blank_rows(frame: pl.DataFrame) -> Array:
    """Whether each row is blank. The columns that settle it soonest are asked first."""
    are_text = [isinstance(dtype, pl.String) for dtype in frame.dtypes]
    nulls = frame.null_count().row(0)
    blank = np.ones(len(frame), bool)
    for j in np.lexsort((are_text, nulls)).tolist():
        blank &= is_blank(frame.to_series(j)).to_numpy()
        if not blank.any():
            break
    return blank


def without_blanks(block: Block, request: Request) -> Block:
    if not (blank := blank_rows(block.frame)).any():
        return block
    if not blank[blank.argmax() :].all():
        request.decide("Empty rows inside the table are left out.", "note")
    return block.keep(~blank)


def _without_headers(block: Block, heading: Heading, request: Request, place: str) -> Block:
    """Joined files repeat their header."""
    unnamed = set(heading.unnamed)
    names = [name for name in heading.names if name not in unnamed]
    if len(names) < 2 or not any(map(is_word, names)):
        return block
    rows = np.arange(len(block.lines))
    for name in names:
        if not is_text(cells := block.frame[name]):
            return block
        cells = cells if len(rows) == len(cells) else cells[rows]
        if not (cells.str.starts_with(name).any() or _may_be_padded(cells).any()):
            return block
        rows = rows[cells.str.strip_chars(" \t\ufeff").eq_missing(name).to_numpy()]
        if not len(rows):
            return block
    line = block.lines[rows[0]]
    request.decide(f"Left out a repeat of the header, first on {place} {line}.", "warning")
    return block.keep(np.isin(block.lines, block.lines[rows], invert=True))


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
