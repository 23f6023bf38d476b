"""Reports and worked solutions: typed blocks, and one writer for each format."""

from workings.document.blocks import (
    Block,
    Bullets,
    Code,
    Figure,
    Heading,
    KeyFigures,
    Listing,
    Note,
    Paragraph,
    Strong,
    Table,
)
from workings.document.document import Document

__all__ = [
    "Block",
    "Bullets",
    "Code",
    "Document",
    "Figure",
    "Heading",
    "KeyFigures",
    "Listing",
    "Note",
    "Paragraph",
    "Strong",
    "Table",
]
