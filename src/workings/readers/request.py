"""What is asked of a reader, and the account that it keeps of its decisions."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from workings.errors import DataError
from workings.readers.layout import Layout
from workings.readers.options import ReadOptions

MAX_CELLS = 500_000_000
MAX_COLUMNS = 100_000

Level = Literal["plain", "note", "warning"]


class Decision(NamedTuple):
    """A "note" is shown unasked. A "warning" is too, and says that data was changed, left out
    or may be misread."""

    text: str
    level: Level = "plain"


@dataclass(frozen=True)
class Request:
    options: ReadOptions
    layout: Layout | None = None
    streaming: bool = False  # the blocks will not all be held at once
    as_typed: tuple[str, ...] = ()  # columns whose spelling is needed, even if they hold numbers
    as_column: bool = False  # a single row of an array stands for a column
    decisions: dict[Decision, None] = field(default_factory=dict)

    def decide(self, text: str, level: Level = "plain") -> None:
        self.decisions[Decision(text, level)] = None

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(decision.text for decision in self.decisions if decision.level != "plain")

    def check_size(self, rows: float, columns: int, held: bool = False) -> None:
        """Refuse too large a table; `held` says that this format cannot be read in blocks."""
        if columns > MAX_COLUMNS:
            raise DataError(f"It has {columns:,} columns, and the limit is {MAX_COLUMNS:,}.")
        if rows * columns > MAX_CELLS and (held or not self.streaming):
            raise DataError(
                f"It has some {rows:,.0f} rows of {columns:,} columns, and the limit is "
                f"{MAX_CELLS:,} cells. Use a sample of the rows."
            )
