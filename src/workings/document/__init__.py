"""Reports and worked solutions: typed blocks, and one writer for each format."""

from workings.document.blocks import (
    Block,
    Bullets,
    Code,
    Equation,
    Figure,
    Formula,
    Heading,
    KeyFigures,
    Listing,
    Note,
    Paragraph,
    Strong,
    Table,
)
from workings.document.document import Document
from workings.document.shorthand import notation

__all__ = [
    "Block",
    "Bullets",
    "Code",
    "Document",
    "Equation",
    "Figure",
    "Formula",
    "Heading",
    "KeyFigures",
    "Listing",
    "Note",
    "Paragraph",
    "Strong",
    "Table",
    "notation",
]
