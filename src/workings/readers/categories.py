"""Text as categories, with one spelling for each."""

import re
from collections import defaultdict
from collections.abc import Sequence
from unicodedata import normalize

import polars as pl

from workings.encoding.schema import Level
from workings.errors import DataError
from workings.readers.numbers import MANY
from workings.readers.opened import Request

_UNSEEN = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\u200b\ufeff\u00ad]")
_SHORT_CODE = 2  # letters; in codes such as Aa and AA the case may be the point


def fold(value: str) -> str:
    """What is left of a value without its case, spacing, character width and final full stop."""
    plain = " ".join(_UNSEEN.sub("", normalize("NFKC", value)).casefold().split())
    return plain.removesuffix(".") or plain


def composed(cells: pl.Series) -> pl.Series:
    """Each accent as part of its letter."""
    is_ascii = (cells.str.len_bytes() == cells.str.len_chars()).all()
    return cells if is_ascii else cells.str.normalize("NFC")


def merge_spellings(
    cells: pl.Series, lines: Sequence[int], place: str, request: Request
) -> pl.Series:
    """Give values that differ only in spelling their commonest one."""
    case = request.options.case
    if case == "keep":
        return cells
    counts = cells.drop_nulls().rename("value").value_counts()
    if case is None and len(counts) > max(MANY, len(cells) // 2):  # names or identifiers
        return cells
    groups = defaultdict(list)
    for value, _ in sorted(counts.rows(), key=lambda row: (-row[1], row[0])):
        groups[fold(value)].append(value)
    clashes = {key: group for key, group in groups.items() if len(group) > 1}
    if not clashes:
        return cells
    usual, odd, *_ = next(iter(clashes.values()))
    found = (
        f"Column {cells.name!r} has values that differ only in letter case or punctuation, such "
        f"as {usual!r} and {odd!r} ({place} {lines[(cells == odd).arg_true()[0]]})"
    )
    if case is None and max(map(len, clashes)) <= _SHORT_CODE:
        raise DataError(f"{found}. Give --case merge if they mean the same, or else --case keep.")
    request.decide(f"{found}; they are merged (--case keep overrides).", "warning")
    return cells.replace({other: group[0] for group in clashes.values() for other in group[1:]})


def point_out_gap_words(cells: pl.Series, request: Request) -> None:
    """NA may be North America, so among categories it is kept, and the user is told."""
    if len(found := cells.filter(cells.is_in(["NA", "N/A", "NaN", "nan", "NULL", "?"]))):
        request.decide(
            f"In column {cells.name!r}, {found[0]!r} is kept as a category "
            f"(--missing {found[0]!r} makes it a gap).",
            "note",
        )


class KnownLevels:
    """Respells new values as the levels that a model knows."""

    def __init__(self, levels: Sequence[Level], loosely: bool) -> None:
        self.loosely = loosely
        self.exact = {str(level) for level in levels}
        self.tidied = {normalize("NFC", level).strip(): level for level in sorted(self.exact)}
        groups = defaultdict(list)
        for level in self.exact:
            groups[self._key(level)].append(level)
        self.folded = {key: group[0] for key, group in groups.items() if len(group) == 1}

    def respell(self, cells: pl.Series) -> tuple[pl.Series, str | None]:
        """The respelt cells, and the first value that the model has not seen, if any."""
        changes, unseen = {}, None
        for value in cells.drop_nulls().unique(maintain_order=True):
            if value not in self.exact:
                loose = self.folded.get(self._key(value)) if self.loosely else None
                if known := self.tidied.get(value, loose):
                    changes[value] = known
                else:
                    unseen = unseen or value
        return (cells.replace(changes) if changes else cells), unseen

    @staticmethod
    def _key(value: str) -> str:
        return re.sub(r"^(-?\d+)\.0+$", r"\1", fold(value))
