"""A titled list of blocks, and the ways to write it out."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from workings import files
from workings.document.blocks import Block, Figure, Heading, Paragraph, Span, as_data
from workings.document.pictures import Kind, picture
from workings.errors import SettingError

# The module of this package that writes each suffix.
_WRITERS = {
    ".html": "html",
    ".htm": "html",
    ".pdf": "pdf",
    ".md": "markdown",
    ".tex": "latex",
    ".txt": "terminal",
}


@dataclass(frozen=True, init=False, repr=False)
class Document:
    """A report or worked solution. ``str()`` gives its text, and a notebook shows it as a page.

    Parameters
    ----------
    title : str
    blocks : iterable
        Blocks of `workings.document`. A string is a paragraph, a matplotlib figure or axes is a
        picture, and another document is a section under the last heading before it.
    subtitle : str

    Examples
    --------
    >>> part = Document("Question 1", ["The gain is 0.42."])
    >>> print(Document("Answers", [part]))
    Answers
    =======
    <BLANKLINE>
    Question 1
    ----------
    <BLANKLINE>
    The gain is 0.42.
    """

    title: str
    blocks: tuple[Block, ...]
    subtitle: str

    def __init__(self, title: str, blocks: Iterable[Any] = (), subtitle: str = "") -> None:
        items = [blocks] if isinstance(blocks, str) else blocks
        vars(self).update(title=title, blocks=tuple(_as_blocks(items)), subtitle=subtitle)

    @staticmethod
    def check_path(path: files.PathLike, inputs: Iterable[files.PathLike] = ()) -> None:
        """Refuse a path that `save` could not write, or that is one of `inputs`."""
        if Path(path).suffix.lower() not in _WRITERS:
            raise SettingError(
                f"Cannot tell the format of {path}: end its name with one of {', '.join(_WRITERS)}."
            )
        files.check_output(path, inputs)

    def save(self, path: files.PathLike) -> None:
        """Write the format that the suffix names: .html, .pdf, .md, .tex or .txt.

        Markdown and LaTeX keep their pictures in files beside the document. If anything fails,
        nothing is written.
        """
        self.check_path(path)
        target = Path(path)
        stem = re.sub("[^A-Za-z0-9]+", "-", target.stem).strip("-")[:60] or "figure"
        beside: dict[str, bytes] = {}

        def attach(figure: Figure, kind: Kind) -> str:
            # Named by content, so it never replaces a different file or another document's.
            content = picture(figure, kind)
            name = f"{stem}-{hashlib.sha256(content).hexdigest()[:8]}.{kind}"
            beside[name] = content
            return name

        writer = import_module(f"workings.document.{_WRITERS[target.suffix.lower()]}")
        content = writer.write(self, attach)
        with ExitStack() as stack:  # the document takes its place last
            stack.enter_context(files.replacing(target)).write(content)
            for name, data in beside.items():
                stack.enter_context(files.replacing(target.with_name(name))).write(data)

    def to_dict(self) -> dict[str, Any]:
        """The text of each block as plain data, ready for JSON."""
        blocks = [as_data(block) for block in self.blocks]
        return {"title": self.title, "subtitle": self.subtitle, "blocks": blocks}

    def __str__(self) -> str:
        from workings.document import terminal

        return terminal.text(self)

    __repr__ = __str__

    def __rich_console__(self, console: Any, options: Any) -> Iterator[Any]:
        from workings.document import terminal

        return terminal.segments(self, console, options.max_width)

    def _repr_html_(self) -> str:
        from workings.document import html

        return html.page(self, whole=False)


def _as_blocks(items: Iterable[Any]) -> Iterator[Block]:
    level = 0
    for item in items:
        if isinstance(item, Block):
            level = item.level if isinstance(item, Heading) else level
            yield item
        elif isinstance(item, Document):
            yield Heading(item.title, level + 1)
            if item.subtitle:
                yield Paragraph(item.subtitle)
            for b in item.blocks:
                yield replace(b, level=b.level + level + 1) if isinstance(b, Heading) else b
        elif isinstance(item, Span):
            yield Paragraph(item)
        elif hasattr(getattr(item, "figure", None), "savefig"):
            yield Figure(item)
        else:
            raise SettingError(
                f"A document cannot hold a {type(item).__name__}: give blocks, strings, "
                "matplotlib figures or documents."
            )
