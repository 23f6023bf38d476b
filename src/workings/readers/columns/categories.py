"""Text as categories, with one spelling for each."""

import re
from collections import defaultdict
from collections.abc import Sequence
from unicodedata import normalize

import polars as pl

from workings.encoding.schema import Level
from workings.errors import DataError
from workings.readers.columns.cells import TextColumn
from workings.readers.columns.numbers import MANY
from workings.readers.request import Request

_UNSEEN = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\u200b\ufeff\u00ad]")
# NA may be North America, so these are gaps only where a model does not know them as levels.
_GAP_WORDS = ["NA", "N/A", "NaN", "nan", "NULL", "?"]
_SUBTOTALS = {
    case(f"sub{joint}total")
    for joint in ("", "-", " ")
    for case in (str.capitalize, str.title, str.upper, str.lower)
}
_QUICKER_IN_PYTHON = 1000  # values to search
_SHORT_CODE = 2  # letters; in codes such as Aa and AA the case may be the point


def fold(value: str) -> str:
    """What is left of a value without its case, spacing, character width and final full stop."""
    if value.isascii() and value.isalnum():
        return value.lower()
    plain = " ".join(_UNSEEN.sub("", normalize("NFKC", value)).casefold().split())
    return plain.removesuffix(".") or plain


def merge_spellings(column: TextColumn, request: Request) -> pl.Series:
    """Give values that differ only in spelling their commonest one."""
    cells, distinct, case = column.cells, column.distinct, request.options.case
    _remark_on_words(column, request)
    identifiers = len(distinct) > max(MANY, len(cells) // 2)
    if case == "keep" or (case is None and identifiers):
        return cells
    if len(set(map(fold, distinct.to_list()))) == len(distinct):
        return cells
    counts = cells.drop_nulls().alias("value").value_counts()
    groups = defaultdict(list)
    for value, _ in sorted(counts.rows(), key=lambda row: (-row[1], row[0])):
        groups[fold(value)].append(value)
    clashes = {key: group for key, group in groups.items() if len(group) > 1}
    usual, odd, *_ = next(iter(clashes.values()))
    found = (
        f"Column {column.name!r} has values that differ only in letter case or punctuation, such "
        f"as {usual!r} and {column.first(pl.Series([odd]))}"
    )
    if case is None and max(map(len, clashes)) <= _SHORT_CODE:
        raise DataError(f"{found}. Give --case merge if they mean the same, or else --case keep.")
    request.decide(f"{found}; they are merged (--case keep overrides).", "warning")
    return cells.replace({other: group[0] for group in clashes.values() for other in group[1:]})


def _remark_on_words(column: TextColumn, request: Request) -> None:
    """Point out the values that may not be meant as categories."""
    values = column.distinct
    if len(values) > _QUICKER_IN_PYTHON:
        values = values.filter(values.is_in([*_GAP_WORDS, *_SUBTOTALS]))
    present = set(values.to_list())
    if kept := min(present.intersection(_GAP_WORDS), default=None):
        request.decide(
            f"In column {column.name!r}, {kept!r} is kept as a category "
            f"(--missing {kept!r} makes it a gap).",
            "note",
        )
    if sums := sorted(present & _SUBTOTALS):
        request.decide(
            f"Column {column.name!r} has {column.first(pl.Series(sums))}. Rows of totals inside "
            "the table are read as data, so take them out of the file.",
            "warning",
        )


class KnownLevels:
    """Respells new values as the levels that a model knows."""

    def __init__(self, levels: Sequence[Level], loosely: bool, request: Request) -> None:
        self.request, self.told = request, False
        self.exact = {str(level) for level in levels}
        self.tidied = {normalize("NFC", level).strip(): level for level in sorted(self.exact)}
        groups = defaultdict(list)
        for level in self.exact if loosely else ():
            groups[self._key(level)].append(level)
        self.folded = {key: group[0] for key, group in groups.items() if len(group) == 1}

    def respell(self, column: TextColumn) -> pl.Series:
        changes: dict[str, str | None] = {}
        for value in sorted(column.distinct.to_list()):
            if value in self.exact:
                continue
            if known := self.tidied.get(value) or self.folded.get(self._key(value)):
                changes[value] = known
            elif column.is_target:
                continue
            elif value in _GAP_WORDS:
                changes[value] = None
            elif not self.told:
                self.told, where = True, column.first(pl.Series([value]))
                new = f"Column {column.name!r} has values new to the model, such as {where}."
                self.request.decide(new, "note")
        return column.cells.replace(changes) if changes else column.cells

    @staticmethod
    def _key(value: str) -> str:
        return re.sub(r"^(-?\d+)\.0+$", r"\1", fold(value))
