"""Sets of values that one column may hold. A rule is at most one of them for each column."""

import math
from collections.abc import Callable
from datetime import timedelta
from functools import cache
from typing import NamedTuple

from workings.encoding.schema import EPOCH

# Beside the positions of levels: any value that the column did not have in training, and a gap.
NEW, GAP = -1, -2
_DAY = 86_400_000_000


class Range(NamedTuple):
    """``low < x <= high``, and gaps or not. Dates are whole microseconds since 1970."""

    low: float = -math.inf
    high: float = math.inf
    gaps: bool = True

    @property
    def has_values(self) -> bool:
        return self.low < self.high


class Levels(NamedTuple):
    """Positions in a category's levels, perhaps with `NEW`, and gaps or not."""

    codes: frozenset[int]
    gaps: bool

    @classmethod
    def of(cls, codes: list[int]) -> "Levels":
        """From positions that may include `GAP`."""
        return cls(frozenset(codes) - {GAP}, GAP in codes)

    @property
    def has_values(self) -> bool:
        return bool(self.codes)

    def listed(self, n_levels: int) -> tuple[bool, list[int]]:
        """Whether the set is all but some levels, and the levels to name."""
        if NEW in self.codes:
            return True, sorted(set(range(n_levels)) - self.codes)
        return False, sorted(self.codes)


Condition = Range | Levels


class Limits:
    """Writes the ends of ranges. Several ranges end at each cut, which is worked out once."""

    def __init__(self, number: Callable[[float], str]) -> None:
        self.number = number
        self._written = cache(self._write)

    def comparisons(self, values: Range, dated: bool) -> list[tuple[str, str]]:
        """Each finite end as an operator and a number or ISO time, in the shorter of two forms."""
        found = []
        if values.low > -math.inf:
            moved, limit = self._written(values.low, dated)
            found.append((">=" if moved else ">", limit))
        if values.high < math.inf:
            moved, limit = self._written(values.high, dated)
            found.append(("<" if moved else "<=", limit))
        return found

    def _write(self, cut: float, dated: bool) -> tuple[bool, str]:
        limit = _neatest(cut, dated)
        return limit != cut, _moment(limit) if dated else self.number(limit)


def _neatest(cut: float, dated: bool) -> float:
    """The cut, or the very next value if that is a midnight or a short decimal."""
    if dated:
        return cut if (cut + 1) % _DAY else cut + 1
    after = math.nextafter(cut, math.inf) + 0.0
    short = float(f"{after:.13g}") == after < math.inf
    return after if short and len(repr(after)) < len(repr(cut)) - 3 else cut


def _moment(microseconds: float) -> str:
    """A point in time as ISO text, to the second or else to the microsecond."""
    return (EPOCH + timedelta(microseconds=microseconds)).isoformat(sep=" ")
