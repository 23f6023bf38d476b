"""The parts of a document. A plain string is always literal text, in every format."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from workings.document.formulas import Term, plain
from workings.errors import SettingError

if TYPE_CHECKING:
    import matplotlib.figure


@dataclass(frozen=True)
class Strong:
    text: str


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Formula:
    """Mathematics within a line of text."""

    term: Term


Span = str | Strong | Code | Formula
Text = Span | Sequence[Span]


@dataclass(frozen=True)
class Heading:
    text: Text
    level: int = 1


@dataclass(frozen=True)
class Paragraph:
    text: Text


@dataclass(frozen=True)
class Note:
    """A paragraph set apart from the rest."""

    text: Text
    tone: Literal["info", "warning"] = "info"


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Text]


@dataclass(frozen=True)
class Listing:
    """Lines shown as they are, in a fixed-width font."""

    text: str


@dataclass(frozen=True)
class Equation:
    """Mathematics on lines of its own, which break before a relation or else a + or −."""

    term: Term


@dataclass(frozen=True)
class KeyFigures:
    """A few headline results, each as (label, value, remark)."""

    items: Sequence[tuple[str, str, str]]

    def as_bullets(self) -> Bullets:
        """For the formats that have no cards."""
        return Bullets([(k, ": ", Strong(v), note and f" ({note})") for k, v, note in self.items])


_NUMERIC = re.compile(r"[-−+±<>≈≤≥(]*\s*\.?\d[-−+±–\d.,%/e×() ]*(m?s)?")


@dataclass(frozen=True)
class Table:
    """`align` has an "l" or "r" for each column; by default, columns of numbers go right."""

    header: Sequence[Text]
    rows: Sequence[Sequence[Text]]
    caption: Text = ""
    align: str = ""

    def __post_init__(self) -> None:
        width = len(self.header)
        if not width or any(len(row) != width for row in self.rows):
            raise SettingError("A table needs a header, and as many cells in every row.")
        if self.align and not re.fullmatch(f"[lr]{{{width}}}", self.align):
            raise SettingError(f"align needs an 'l' or 'r' for each of the {width} columns.")

    def sides(self) -> str:
        return self.align or "".join(map(self._side, range(len(self.header))))

    def _side(self, column: int) -> str:
        cells = [cell for row in self.rows if (cell := words(row[column]))]
        numbers = sum(bool(_NUMERIC.fullmatch(cell)) for cell in cells)
        return "r" if 2 * numbers > len(cells) else "l"


@dataclass(frozen=True)
class Figure:
    """A picture: a matplotlib figure or axes, or a function that returns one.

    A function is called only if the format shows pictures.
    """

    draw: Callable[[], "matplotlib.figure.Figure"] | Any
    caption: Text = ""


Block = Heading | Paragraph | Note | Bullets | Listing | Equation | KeyFigures | Table | Figure

# Controls, line separators, overrides of the writing direction, and what UTF-8 or XML cannot hold.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def inert(text: str) -> str:
    """Spell out the characters that would act on a terminal or a page rather than show."""
    return text if text.isprintable() else _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text)


def spans(text: Text) -> list[Span]:
    """The spans of a text. Anything else, such as a number, stands for its `str`."""
    if isinstance(text, Span):
        return [text]
    if isinstance(text, Sequence):
        return [span for part in text for span in spans(part)]
    return [f"{text:.6g}" if isinstance(text, float) else str(text)]


def words(text: Text) -> str:
    """A text without its styles, made inert."""
    if isinstance(text, str):
        return inert(text)
    if isinstance(text, Strong | Code):
        return inert(str(text.text))
    return (
        inert(plain(text.term)) if isinstance(text, Formula) else "".join(map(words, spans(text)))
    )


def lines_of(listing: Listing) -> list[str]:
    return [inert(line) for line in listing.text.expandtabs(4).rstrip("\n").split("\n")]


def as_data(block: Block) -> dict[str, Any]:
    data: dict[str, Any] = {"kind": type(block).__name__}
    match block:
        case Heading() | Paragraph() | Note():
            return data | vars(block) | {"text": words(block.text)}
        case Bullets(items):
            return data | {"items": list(map(words, items))}
        case Listing() | KeyFigures():
            return data | vars(block)
        case Equation(term):
            return data | {"text": plain(term)}
        case Table(header, rows):
            data |= {
                "header": list(map(words, header)),
                "rows": [list(map(words, r)) for r in rows],
            }
    return data | {"caption": words(block.caption)}
