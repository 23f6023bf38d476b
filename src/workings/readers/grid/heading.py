"""Where a table starts and what its columns are called: one rule for text and spreadsheets.

A *value* is a number or a date, and a *word* is any other filled cell. A row reads as a header
if it has words above columns of values, and as data if it has values, or words that recur below.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import islice, pairwise, takewhile, zip_longest
from statistics import median_high
from typing import NamedTuple
from unicodedata import normalize

from workings.errors import DataError
from workings.readers.names import numbered, plain_name
from workings.readers.request import Request
from workings.readers.spelling import is_value, is_word

HEAD_ROWS, HEAD_CELLS, LEAST_HEAD_ROWS = 200, 10_000, 25
_MOST_DETAIL_ROWS = 8
_MOST_UNIT_ROWS = 2


class Row(NamedTuple):
    line: int
    cells: list[str]  # without outer spaces

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def reach(self) -> int:
        """The number of cells up to the last filled one."""
        return next((j for j in range(len(self.cells), 0, -1) if self.cells[j - 1]), 0)


class Heading(NamedTuple):
    names: list[str]
    named: bool
    body: list[Row]  # the first rows of data
    width: int  # columns past this one have no name, and should be empty
    unnamed: list[str]  # the names that were made up


def enough_rows(rows: Sequence[Row]) -> bool:
    """Whether these first rows are enough to judge by."""
    cells = len(rows) * len(rows[-1].cells)
    return len(rows) >= HEAD_ROWS or (len(rows) >= LEAST_HEAD_ROWS and cells >= HEAD_CELLS)


def find_heading(rows: list[Row], request: Request, place: str) -> Heading:
    """Judge the first rows that are not blank."""
    if not rows:
        raise DataError("It is empty." if not request.options.skip else "--skip leaves no rows.")
    request.check_size(1, max(len(row.cells) for row in rows))
    top = _Top(rows, request)
    header = top.header()
    first = top.titles() if header is None else header
    if first:
        request.decide(
            f"Left out {_span(rows[:first], place)} above the table (--skip sets how many).", "note"
        )
    if header is None:
        names = numbered(top.length)
        request.decide(
            f"There is no header, so the columns are x0 to {names[-1]} (--header overrides).",
            "plain" if request.options.header is False else "note",
        )
        return Heading(names, False, rows[first:], top.length, names)
    request.decide(f"The header is {place} {rows[header].line} (--no-header overrides).")
    units = list(takewhile(top.holds_units, rows[header + 1 :][:_MOST_UNIT_ROWS]))
    if units:
        request.decide(f"Left out {_span(units, place)} as units under the header.", "warning")
    body = rows[header + 1 + len(units) :]
    if not body:
        raise DataError("It has a header and no rows of data. If that is a row, give --no-header.")
    return _name_columns(rows[header], body, request)


class _Top:
    """The first rows of a file, and what the columns under them hold."""

    def __init__(self, rows: list[Row], request: Request) -> None:
        self.rows, self.options, self.layout = rows, request.options, request.layout
        self.is_word = cache(lambda cell: is_word(cell) and cell not in request.options.missing)
        several = [filled for row in rows if (filled := row.filled) > 1]
        one_column = not several or (4 * len(several) < len(rows) and rows[0].filled == 1)
        self.usual = 1 if one_column else median_high(several)  # filled cells in a row
        broad = [row for row in rows if self.is_broad(row)]
        self.length = Counter(len(row.cells) for row in reversed(broad)).most_common(1)[0][0]
        cells = islice(zip_longest(*(row.cells for row in broad)), self.length)
        self.seen = [Counter(filter(None, column)) for column in cells]
        self.valued = [self._holds_values(counts) for counts in self.seen]
        columns = self.layout.features if self.layout else ()
        self.levels = {str(level) for column in columns for level in column.levels}

    def is_broad(self, row: Row) -> bool:
        return 2 * row.filled > self.usual

    def _holds_values(self, counts: Counter[str]) -> bool:
        values, words, half = 0, 0, counts.total() / 2
        for cell, n in counts.items():
            if is_value(cell):
                values += n
            elif self.is_word(cell):
                words += n
            if values > half or words > half + 1:  # the rest cannot change the answer
                break
        return values > 0 and values + 1 >= words

    def votes(self, row: Row) -> tuple[int, int, int]:
        """Words above values; new words above repeated ones; and cells that read as data."""
        above = new = data = 0
        copies = sum(other.cells == row.cells for other in self.rows) * self.is_broad(row)
        for cell, counts, valued in zip(row.cells, self.seen, self.valued, strict=False):
            if not self.is_word(cell):
                data += is_value(cell)
            elif valued:
                above += 1
            elif counts[cell] > copies or cell in self.levels:
                data += 1
            else:
                new += 2 * len(counts) <= counts.total() + 1
        return above, new, data

    def reads_as_header(self, row: Row) -> bool:
        above, new, data = self.votes(row)
        if not data:
            return any(map(self.is_word, row.cells))
        return 2 * above + new > data or self._numbers_columns(row, above + new)

    def _numbers_columns(self, row: Row, words: int) -> bool:
        """Whether the numbers of a row are labels, such as 0, 1, 2 or years or wavelengths."""
        try:
            numbers = [float(cell) for cell in row.cells if is_value(cell)]
        except ValueError:
            return False
        if len(numbers) < 2 or any(a >= b for a, b in pairwise(numbers)):
            return False
        counting = numbers[-1] - numbers[0] == len(numbers) - 1
        if words and words == sum(map(self.is_word, row.cells)) and len(self.rows) >= 20:
            return counting or len(numbers) >= 6
        fractions = sum(any("." in cell for cell in counts) for counts in self.seen)
        from_zero = [cell for cell in row.cells if is_value(cell)] == list(
            map(str, range(len(numbers)))
        )
        return from_zero and (len(numbers) >= 6 or (len(numbers) >= 3 and fractions >= 2))

    def header(self) -> int | None:
        """The position of the row of names, if there is one."""
        if self.options.header is False:
            return None
        if self.options.skip is not None:
            wanted = self.options.header or self._names_features(self.rows[0])
            return 0 if wanted or self.reads_as_header(self.rows[0]) else None
        candidates = []
        for i in range(self._after_details(), len(self.rows)):
            row = self.rows[i]
            if self._names_features(row):
                return i
            if self.is_broad(row):
                if not self.reads_as_header(row):
                    break
                candidates.append(i)
                if not any(self.valued) and len(set(row.cells) - {""}) >= self.usual:
                    break
        if not candidates and self.options.header:
            return next(i for i, row in enumerate(self.rows) if self.is_broad(row))
        return max(candidates[: 2 * _MOST_DETAIL_ROWS], key=self._fitness, default=None)

    def _fitness(self, i: int) -> tuple[bool, bool, int, int]:
        row = self.rows[i]
        names = set(row.cells) - {""}
        blank_lines_above = row.line - i
        return row.reach <= self.length, not self.votes(row)[2], len(names), blank_lines_above

    def _names_features(self, row: Row) -> bool:
        if self.layout is None or not self.layout.named:
            return False
        names = {column.name.casefold() for column in self.layout.features}
        found = len(names & {cell.casefold() for cell in row.cells})
        return found == len(names) or (2 * found > len(names) and any(map(is_word, names)))

    def _after_details(self) -> int:
        """Pass over details such as "Exported,2024-01-31" that a blank line parts from a header."""
        for i in range(min(len(self.rows) - 2, _MOST_DETAIL_ROWS), 0, -1):
            row = self.rows[i]
            if row.line > self.rows[i - 1].line + 1 and row.filled >= self.usual:
                above, _, data = self.votes(row)
                labelled = all(self.is_word(r.cells[0]) for r in self.rows[:i] if r.cells[0])
                narrower = all(r.filled <= 2 for r in self.rows[:i])
                if above and not data and labelled and narrower and not self._all_names(i):
                    return i
        return 0

    def _all_names(self, stop: int) -> bool:
        """Whether the rows before `stop` begin a table of their own, with a header and data."""
        broad = [row for row in self.rows[:stop] if self.is_broad(row)]
        verdicts = [self.reads_as_header(row) for row in broad]
        return len(broad) > 2 and verdicts[0] and not any(verdicts[1:]) and self.usual <= 2

    def titles(self) -> int:
        """The number of rows above a table that has no header."""
        if self.options.skip is not None:
            return 0
        for i, (row, below) in enumerate(pairwise(self.rows)):
            above, _, data = self.votes(row)
            apart = len(row.cells) < self.length or below.line > row.line + 1
            phrase = any(" " in cell for cell in row.cells if self.is_word(cell))
            title = above or (not data and (apart or phrase))
            if not title or (self.is_broad(row) and not row.cells[0].startswith("#")):
                return i
        return len(self.rows) - 1

    def holds_units(self, row: Row) -> bool:
        above, _, data = self.votes(row)
        ruled = all(set(cell) <= set("-=:+") for cell in row.cells) and "---" in "".join(row.cells)
        return (ruled and row.filled > 1 and "-" not in row.cells) or (above > 0 and not data)


def _name_columns(header: Row, body: list[Row], request: Request) -> Heading:
    cells = [" ".join(normalize("NFC", cell).lstrip("\ufeff").split()) for cell in header.cells]
    cells = list(map(plain_name, cells))
    cells[0] = cells[0].removeprefix("# ") if cells[0].count(" ") == 1 else cells[0]
    reach = median_high(row.reach for row in body)
    if reach == len(cells) + 1 and _are_row_names([row.cells[0] for row in body]):
        cells.insert(0, "")  # as R writes a table
        request.decide("The header is one name short, so the first column is row names.", "warning")
    width = max(j + 1 for j, cell in enumerate(cells) if cell or j < reach or j == 0)
    cells += [""] * (median_high(len(row.cells) for row in body) - len(cells))
    names: dict[str, str] = {}
    taken, copies = set(cells), dict.fromkeys(cells, 1)
    for j, cell in enumerate(cells):
        name, copy = cell or f"x{j}", copies[cell] if cell else 1
        while name in names or (name != cell and name in taken):
            copy += 1
            name = f"{cell or f'x{j}'}_{copy}"
        if cell and name != cell:
            request.decide(f"A further column called {cell!r} is named {name!r}.", "note")
        names[name], copies[cell] = cell, copy
    unnamed = [name for name, cell in names.items() if not cell]
    return Heading(list(names), True, body, width, unnamed)


def _are_row_names(cells: list[str]) -> bool:
    counting = cells == [str(i + 1) for i in range(len(cells))]
    from_zero = cells == [str(i) for i in range(len(cells))]
    words = len(set(cells)) == len(cells) and all(map(is_word, cells))
    return len(cells) > 1 and (counting or from_zero or words)


def _span(rows: Sequence[Row], place: str) -> str:
    first, last = rows[0].line, rows[-1].line
    text = " ".join(filter(None, rows[0].cells))
    shown = repr(text if len(text) <= 40 else text[:37] + "...")
    return (
        f"{place} {first} ({shown})" if first == last else f"{place}s {first} to {last} ({shown})"
    )
