"""Sets of values that one column may hold. A rule is at most one of them for each column."""

import math
from datetime import timedelta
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
        for cut, plain, shifted in ((self.low, ">", ">="), (self.high, "<=", "<")):
            if math.isfinite(cut):
                after = cut + 1 if dated else math.nextafter(cut, math.inf) + 0.0
                shorter = after % _DAY == 0 if dated else len(repr(cut)) - len(repr(after)) > 3
                found.append((shifted, after) if shorter and after < math.inf else (plain, cut))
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


def moment(microseconds: float) -> str:
    """A point in time as ISO text, to the second or else to the microsecond."""
    return (EPOCH + timedelta(microseconds=microseconds)).isoformat(sep=" ")
