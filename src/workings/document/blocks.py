"""The parts of a document. A plain string is always literal text, in every format."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import matplotlib.figure


@dataclass(frozen=True)
class Strong:
    text: str


@dataclass(frozen=True)
class Code:
    text: str


Span = str | Strong | Code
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
class KeyFigures:
    """A few headline results, each as (label, value, remark)."""

    items: Sequence[tuple[str, str, str]]


@dataclass(frozen=True)
class Table:
    """`align` has an "l" or "r" for each column; by default, columns of numbers go right."""

    header: Sequence[Text]
    rows: Sequence[Sequence[Text]]
    caption: Text = ""
    align: str = ""


@dataclass(frozen=True)
class Figure:
    """A picture, drawn only if the format shows pictures."""

    draw: Callable[[], "matplotlib.figure.Figure"]
    caption: Text = ""


Block = Heading | Paragraph | Note | Bullets | Listing | KeyFigures | Table | Figure
