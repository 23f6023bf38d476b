"""Text for a terminal or a file. Where there is no bold type, a bold cell is *starred*."""

import io
from collections.abc import Iterator
from itertools import zip_longest

from rich.console import Console
from rich.segment import Segment
from rich.text import Text

from workings.document import blocks as b
from workings.document.document import Document
from workings.document.layout import GUTTER, Panel, equation_lines, panels, width_of
from workings.document.pictures import Attach

WIDTH = 100
_WRAPPER = Console(file=io.StringIO())  # rich wants a console to wrap with; nothing is printed

# Pieces of (text, style). A line of rich's own takes ten times as long to put together.
Line = list[tuple[str, str]]


def write(document: Document, attach: Attach) -> bytes:
    return f"{text(document)}\n".encode()


def text(document: Document) -> str:
    return "\n".join([_plain(line).rstrip() for line in _lines(document, WIDTH, stars=True)])


def segments(document: Document, console: Console, width: int) -> Iterator[Segment]:
    styled = console.is_terminal and console.color_system is not None
    for line in _lines(document, min(max(width, 40), 120) if styled else WIDTH, stars=not styled):
        whole = Text.assemble(*line)
        whole.rstrip()
        yield from whole.render(console, end="\n")


def _lines(document: Document, width: int, stars: bool) -> Iterator[Line]:
    yield from _underlined(document.title, "=", width)
    if document.subtitle:
        yield from _wrap(_styled(document.subtitle), width)
    previous = None
    for block in document.blocks:
        if not (isinstance(block, b.Equation) and isinstance(previous, b.Equation)):
            yield []
        yield from _block(block, width, stars)
        previous = block


def _block(block: b.Block, width: int, stars: bool) -> Iterator[Line]:
    match block:
        case b.Equation():
            left, rest = equation_lines(block, width - 4)
            lead = f"    {left.text} " if left.term else "    "
            for run in rest:
                yield [(lead + run.text, "")]
                lead = " " * width_of(lead)
        case b.Paragraph(text):
            yield from _wrap(_styled(text), width)
        case b.Heading(text, level):
            yield from _underlined(text, "-" if level <= 1 else "·", width)
        case b.Note(text, tone):
            label = ("Warning: ", "bold yellow") if tone == "warning" else ("Note: ", "")
            yield from _hang([label], _styled(text), width)
        case b.Bullets(items):
            for item in items:
                yield from _hang(_styled("  - "), _styled(item), width)
        case b.Listing():
            yield from ([(f"    {line}", "")] for line in b.lines_of(block))
        case b.KeyFigures(items):
            widest = max((width_of(b.words(item[0])) for item in items), default=0)
            for name, value, remark in items:
                figure = _styled([b.Strong(value), f"  ({remark})" if remark else ""])
                yield from _hang(_padded(_styled(name), widest + GUTTER, "l"), figure, width)
        case b.Table():
            if block.caption:
                yield from _wrap(_styled(block.caption), width)
            for i, panel in enumerate(panels(_starred(block) if stars else block, width - 2)):
                yield from [[]] if i else []
                yield from _table(panel)
        case b.Figure(_, caption):
            about = _styled([*b.spans(caption), " " if caption else "", "(Shown in HTML and PDF.)"])
            yield from _hang(_styled("Picture: "), about, width)


def _starred(table: b.Table) -> b.Table:
    def star(cell: b.Text) -> str:
        parts = [f"*{s.text}*" if isinstance(s, b.Strong) and s.text else s for s in b.spans(cell)]
        return "".join(map(b.words, parts))

    rows = [[cell if isinstance(cell, str) else star(cell) for cell in row] for row in table.rows]
    return b.Table(table.header, rows, table.caption, table.sides())


def _table(panel: Panel) -> Iterator[Line]:
    table, widths, wraps = panel
    gutter, blank = (" " * GUTTER, ""), Line()
    for row in (table.header, ["-" * width for width in widths], *table.rows):
        cells = zip(map(_styled, row), widths, wraps, strict=True)
        wrapped = [_wrap(cell, width) if may else [cell] for cell, width, may in cells]
        for parts in zip_longest(*wrapped, fillvalue=blank):
            line: Line = []
            for cell in map(_padded, parts, widths, table.align):
                line += gutter, *cell
            yield line


def _plain(line: Line) -> str:
    return line[0][0] if len(line) == 1 else "".join([text for text, _ in line])


def _padded(line: Line, width: int, side: str) -> Line:
    space = " " * (width - width_of(_plain(line))), ""
    return [space, *line] if side == "r" else [*line, space]


def _styled(text: b.Text) -> Line:
    if isinstance(text, str):
        return [(b.inert(text), "")]
    return [(b.words(span), "bold" if isinstance(span, b.Strong) else "") for span in b.spans(text)]


def _wrap(line: Line, width: int) -> list[Line]:
    if width_of(_plain(line)) <= width:
        return [line]
    lines = []
    for part in Text.assemble(*line).wrap(_WRAPPER, width):
        part.rstrip()
        lines.append([(piece.text, str(piece.style or "")) for piece in part.render(_WRAPPER)])
    return lines


def _hang(label: Line, body: Line, width: int) -> Iterator[Line]:
    indent = width_of(_plain(label))
    for line in _wrap(body, max(width - indent, 20)):
        yield label + line
        label = [(" " * indent, "")]


def _underlined(text: b.Text, rule: str, width: int) -> Iterator[Line]:
    lines = _wrap([(b.words(text), "bold")], width)
    yield from lines
    yield [(rule * max(width_of(_plain(line)) for line in lines), "")]
