"""A titled list of blocks."""

from collections.abc import Sequence
from dataclasses import dataclass

from workings.document.blocks import Block


@dataclass(frozen=True)
class Document:
    title: str
    blocks: Sequence[Block]
    subtitle: str = ""
