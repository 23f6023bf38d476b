"""PDF through typst, with the fonts that come with typst and matplotlib.

The source is all function calls on string literals, so no text is ever read as markup.
"""

import re
from collections.abc import Iterable
from importlib.resources import files

import typst

from workings.document import blocks as b
from workings.document import formulas as f
from workings.document.document import Document
from workings.document.layout import Panel, equation_lines, listing_lines, panels, with_lead_ins
from workings.document.pictures import Attach, picture

_PAGE = 96  # characters to a line; the style's `letter` is the width of one
# Beyond Latin, Greek, Cyrillic and symbols, only the system's fonts can help.
_OTHER_SCRIPTS = re.compile("[^\x00-\u052f\u1d00-\u2bff]")


def write(document: Document, attach: Attach) -> bytes:
    from matplotlib import get_data_path

    inputs: dict[str, bytes] = {}
    calls = [f"banner({_string(document.title)}, {_string(document.subtitle)})"]
    for block, leads in with_lead_ins(document.blocks):
        calls += [f"block(sticky: true, {c})" if leads else c for c in _block(block, inputs)]
    style = files(__package__).joinpath("templates/style.typ").read_text("utf-8")
    opening = f"#set document(title: {_string(document.title)}, date: none)\n"
    source = opening + style + "".join(f"\n#{call}\n" for call in calls)
    return typst.compile(  # type: ignore[call-overload]  # its stub omits files in memory
        {"main.typ": source.encode(), **inputs},
        font_paths=[f"{get_data_path()}/fonts/ttf"],
        ignore_system_fonts=not _OTHER_SCRIPTS.search(source),
    )


def _block(block: b.Block, inputs: dict[str, bytes]) -> list[str]:
    match block:
        case b.Heading(text, level):
            return [f"heading(level: {max(level, 1)}, {_text(text)})"]
        case b.Paragraph(text):
            return [f"par({_text(text)})"]
        case b.Note(text, tone):
            return [f"note({_string(tone)}, {_text(text)})"]
        case b.Bullets(items):
            return [f"list(..{_array(map(_text, items))})"]
        case b.Listing():
            return [f"listing({_array(map(_string, listing_lines(block, _PAGE)))})"]
        case b.Equation():
            left, lines = equation_lines(block, _PAGE - 12)
            rows = " \\ ".join(f"& {_maths(line.term)}" for line in lines)
            return [f"working($ {_maths(left.term)} {rows} $)"]
        case b.KeyFigures(items):
            return [f"cards({_array(_array(map(_string, item)) for item in items)})"]
        case b.Table():
            return list(map(_table, panels(block, _PAGE, padding=1)))
    name = f"picture-{len(inputs)}.svg"
    inputs[name] = picture(block, "svg")
    return [f'illustration("{name}", {_text(block.caption)})']


def _table(panel: Panel) -> str:
    table, widths, _ = panel
    sides = _array("right" if side == "r" else "left" for side in table.align)
    header = _array(map(_text, table.header))
    cells = _array(_text(cell) for row in table.rows for cell in row)
    caption = _text(table.caption) if table.caption else "none"
    return f"sheet({caption}, {_array(map(str, widths))}, {sides}, {header}, {cells})"


def _array(items: Iterable[str]) -> str:
    return "(" + "".join(f"{item}, " for item in items) + ")"


def _string(text: b.Text) -> str:
    return '"' + b.words(text).replace("\\", "\\\\").replace('"', '\\"') + '"'


def _text(text: b.Text) -> str:
    return "[" + "".join(f"#{_span(span)};" for span in b.spans(text)) + "]"


def _span(span: b.Span) -> str:
    if isinstance(span, b.Formula):
        return f"[${_maths(span.term)}$]"
    style = {b.Strong: "strong", b.Code: "raw"}.get(type(span), "text")
    return f"{style}({_string(span)})"


def _maths(term: f.Term) -> str:
    match term:
        case str(text) | f.Number(text):
            return f"#upright({_string(text)});"
        case f.Variable(mark):
            return mark
        case f.Sign(mark):
            names = {",": "comma", "|": 'class("normal", |)', "‖": 'class("normal", ‖)'}
            return names.get(mark, mark)
        case f.Ratio(top, bottom):
            return f"frac({_maths(top)}, {_maths(bottom)})"
        case f.Script(base, below, above):
            places = (("b", below), ("t", above))
            scripts = "".join(f", {place}: {_maths(t)}" for place, t in places if t)
            return f"attach({_maths(base)}{scripts})"
        case f.Root(body):
            return f"sqrt({_maths(body)})"
        case f.Brackets(body):
            return f"lr(( {_maths(body)} ))"
    parts = []
    for part, space in f.spaced(term):
        spelt = _maths(part)
        if f.is_sign(part, "+−"):
            spelt = f'class("{"binary" if space == "both" else "normal"}", {spelt})'
        parts += ["thin", spelt] if space == "before" else [spelt]
    return "#none;".join(parts)  # a space in the source could show on the page
