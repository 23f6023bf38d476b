"""Text for a terminal or a file. Where there is no bold type, a bold cell is *starred*."""

import io
from collections.abc import Iterator
from itertools import zip_longest

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment
from rich.text import Text as Line

from workings.document import blocks as b
from workings.document.document import Document
from workings.document.formulas import plain
from workings.document.layout import GUTTER, Panel, equation_lines, panels
from workings.document.pictures import Attach

WIDTH = 100
_WRAPPER = Console(file=io.StringIO())  # rich wants a console to wrap with; nothing is printed


def write(document: Document, attach: Attach) -> bytes:
    return f"{text(document)}\n".encode()


def text(document: Document) -> str:
    return "\n".join(line.plain for line in _lines(document, WIDTH, stars=True))


def segments(document: Document, console: Console, width: int) -> Iterator[Segment]:
    styled = console.is_terminal and console.color_system is not None
    for line in _lines(document, min(max(width, 40), 120) if styled else WIDTH, stars=not styled):
        yield from Line.assemble(line).render(console, end="\n")


def _lines(document: Document, width: int, stars: bool) -> Iterator[Line]:
    yield from _underlined(document.title, "=", width)
    if document.subtitle:
        yield from _wrap(_styled(document.subtitle), width)
    previous = None
    for block in document.blocks:
        if not (isinstance(block, b.Equation) and isinstance(previous, b.Equation)):
            yield Line()
        for line in _block(block, width, stars):
            line.rstrip()
            yield line
        previous = block


def _block(block: b.Block, width: int, stars: bool) -> Iterator[Line]:
    match block:
        case b.Heading(text, level):
            yield from _underlined(text, "-" if level <= 1 else "·", width)
        case b.Paragraph(text):
            yield from _wrap(_styled(text), width)
        case b.Note(text, tone):
            label = Line("Warning: ", "bold yellow") if tone == "warning" else Line("Note: ")
            yield from _hang(label, _styled(text), width)
        case b.Bullets(items):
            for item in items:
                yield from _hang(Line("  - "), _styled(item), width)
        case b.Listing():
            yield from (Line(f"    {line}") for line in b.lines_of(block))
        case b.Equation():
            left, rest = equation_lines(block, width - 4)
            lead = f"    {b.inert(plain(left))} " if left else "    "
            for term in rest:
                yield Line(lead + b.inert(plain(term)))
                lead = " " * cell_len(lead)
        case b.KeyFigures(items):
            widest = max((cell_len(b.words(item[0])) for item in items), default=0)
            for name, value, remark in items:
                label = _padded(_styled(name), widest + GUTTER, "l")
                figure = _styled([b.Strong(value), f"  ({remark})" if remark else ""])
                yield from _hang(label, figure, width)
        case b.Table():
            if block.caption:
                yield from _wrap(_styled(block.caption), width)
            for i, panel in enumerate(panels(_starred(block) if stars else block, width - 2)):
                yield from [Line()] if i else []
                yield from _table(panel)
        case b.Figure(_, caption):
            about = _styled([*b.spans(caption), " " if caption else "", "(Shown in HTML and PDF.)"])
            yield from _hang(Line("Picture: "), about, width)


def _starred(table: b.Table) -> b.Table:
    def star(cell: b.Text) -> list[b.Span]:
        return [f"*{s.text}*" if isinstance(s, b.Strong) and s.text else s for s in b.spans(cell)]

    rows = [[star(cell) for cell in row] for row in table.rows]
    return b.Table(table.header, rows, table.caption, table.sides())


def _table(panel: Panel) -> Iterator[Line]:
    table, widths, _ = panel
    for row in (table.header, ["-" * width for width in widths], *table.rows):
        cells = [_wrap(_styled(cell), width) for cell, width in zip(row, widths, strict=True)]
        for parts in zip_longest(*cells, fillvalue=Line()):
            yield Line(" " * GUTTER).join([Line(), *map(_padded, parts, widths, table.align)])


def _padded(line: Line, width: int, side: str) -> Line:
    space = " " * (width - line.cell_len)
    return Line.assemble(space, line) if side == "r" else Line.assemble(line, space)


def _styled(text: b.Text) -> Line:
    return Line.assemble(
        *((b.words(span), "bold" if isinstance(span, b.Strong) else "") for span in b.spans(text))
    )


def _wrap(line: Line, width: int) -> list[Line]:
    if line.cell_len <= width:
        return [line]
    lines = list(line.wrap(_WRAPPER, width))
    for part in lines:
        part.rstrip()
    return lines


def _hang(label: Line, body: Line, width: int) -> Iterator[Line]:
    for line in _wrap(body, max(width - label.cell_len, 20)):
        yield Line.assemble(label, line)
        label = Line(" " * label.cell_len)


def _underlined(text: b.Text, rule: str, width: int) -> Iterator[Line]:
    lines = _wrap(_styled(b.Strong(b.words(text))), width)
    yield from lines
    yield Line(rule * max(line.cell_len for line in lines))
