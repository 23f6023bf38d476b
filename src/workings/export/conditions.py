"""Sets of values that one column may hold. A rule is at most one of them for each column."""

import math
from datetime import timedelta
from functools import lru_cache
from typing import NamedTuple

from workings.encoding.schema import EPOCH

NEW = -1  # among levels: any value that the column did not have in training
_DAY = 86_400_000_000


class Range(NamedTuple):
    """``low < x <= high``, and gaps or not. Dates are whole microseconds since 1970."""

    low: float = -math.inf
    high: float = math.inf
    gaps: bool = True

    def meet(self, other: "Range") -> "Range":
        low, high = max(self.low, other.low), min(self.high, other.high)
        return Range(low, high, self.gaps and other.gaps)

    @property
    def has_values(self) -> bool:
        return self.low < self.high

    def comparisons(self, dated: bool) -> list[tuple[str, float]]:
        """Each finite end as (operator, limit), in whichever of its two forms is shorter."""
        found = []
        if self.low > -math.inf:
            limit = _neatest(self.low, dated)
            found.append((">" if limit == self.low else ">=", limit))
        if self.high < math.inf:
            limit = _neatest(self.high, dated)
            found.append(("<=" if limit == self.high else "<", limit))
        return found


class Levels(NamedTuple):
    """Positions in a category's levels, perhaps with `NEW`, and gaps or not."""

    codes: frozenset[int]
    gaps: bool

    def meet(self, other: "Levels") -> "Levels":
        return Levels(self.codes & other.codes, self.gaps and other.gaps)

    @property
    def has_values(self) -> bool:
        return bool(self.codes)

    def listed(self, n_levels: int) -> tuple[bool, list[int]]:
        """Whether the set is all but some levels, and the levels to name."""
        if NEW in self.codes:
            return True, [code for code in range(n_levels) if code not in self.codes]
        return False, sorted(self.codes)


Condition = Range | Levels


@lru_cache(maxsize=4096)
def _neatest(cut: float, dated: bool) -> float:
    """The cut, or the very next value if that is a midnight or a short decimal."""
    if dated:
        return cut if (cut + 1) % _DAY else cut + 1
    after = math.nextafter(cut, math.inf) + 0.0
    return after if after < math.inf and len(repr(after)) < len(repr(cut)) - 3 else cut


def moment(microseconds: float) -> str:
    """A point in time as ISO text, to the second or else to the microsecond."""
    return (EPOCH + timedelta(microseconds=microseconds)).isoformat(sep=" ")
