"""Small turns of phrase, and the way every list is kept short."""

from collections.abc import Sequence
from dataclasses import dataclass

from workings.document import Block, Note, Paragraph, Strong
from workings.document.blocks import Text
from workings.estimator import settings


def marked(cells: Sequence[str], bold: bool) -> list[Text]:
    """A table's row, in bold if it is the one to look at."""
    return [Strong(cell) if bold and cell else cell for cell in cells]


def rounding_note(claim: str) -> Note:
    """For a tie that holds on paper but not in the model's arithmetic."""
    return Note(
        f"{claim} but for rounding. The model goes by the unrounded floating-point values, so a "
        "calculation by hand may differ from here on.",
        "warning",
    )


@dataclass(frozen=True)
class Limit:
    """How long a list may be: each kind of list has its usual length, unless `asked` is given."""

    asked: int | None

    def __post_init__(self) -> None:
        if self.asked is not None:
            settings.whole("limit", self.asked, 1)

    def __call__(self, usual: int) -> int:
        return usual if self.asked is None else int(self.asked)


def left_out(shown: int, total: int, what: str) -> list[Block]:
    """Says that a list was cut, where `what` is like "the first {} updates"."""
    if shown >= total:
        return []
    return [Paragraph(f"Shown: {what.format(f'{shown:,} of {total:,}')}. Raise limit for more.")]
