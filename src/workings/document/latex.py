"""A LaTeX article that pdfLaTeX, XeLaTeX and LuaLaTeX all compile."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from workings.document import blocks as b
from workings.document.document import Document
from workings.document.layout import Panel, listing_lines, panels, with_lead_ins
from workings.document.pictures import Attach
from workings.document.texmath import SYMBOLS, aligned, tex

_PAGE = 88  # characters to a line, with room for bold type and capitals
_ROWS_TOGETHER = 25
_SECTIONS = ("section", "subsection", "subsubsection")
_LONG_WORD = re.compile(r"(\S{24,})")
_LIGATURE = re.compile("-(?=-)|,(?=,)")  # a pair would join into one dash or quote
_ESCAPES = {
    **{mark: rf"\ensuremath{{{name}}}" for mark, name in SYMBOLS.items()},
    **{mark: "\\" + mark for mark in "#$%&_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*"},  # not to be taken for a command's option
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
}


def write(document: Document, attach: Attach) -> bytes:
    parts = [
        files(__package__).joinpath("templates/preamble.tex").read_text("utf-8"),
        r"\begin{document}",
        rf"\heading{{{_text(document.title)}}}{{{_text(document.subtitle)}}}",
        *(
            _block(block, attach) + r"\par\nopagebreak" * leads
            for block, leads in with_lead_ins(document.blocks)
        ),
        "\\end{document}\n",
    ]
    return "\n\n".join(filter(None, parts)).encode()


def _block(block: b.Block, attach: Attach) -> str:
    match block:
        case b.Heading(text, level):
            return rf"\{_SECTIONS[min(max(level, 1), 3) - 1]}*{{{_text(text)}}}"
        case b.Paragraph(text):
            return _text(text)
        case b.Note(text, tone):
            label = "Warning" if tone == "warning" else "Note"
            return _environment("quote", rf"\textbf{{{label}.}} {_text(text)}")
        case b.Bullets(items):
            return _environment("itemize", *(rf"\item {_text(i)}" for i in items)) if items else ""
        case b.Listing():
            lines = [_escape(line, breaks=False) for line in listing_lines(block, _PAGE)]
            return _environment("lines", *(rf"\mbox{{{s.replace(' ', '~')}}}\par" for s in lines))
        case b.Equation():
            return rf"\equationline{{{aligned(block, _PAGE - 12, _name)}}}"
        case b.KeyFigures():
            return _block(block.as_bullets(), attach)
        case b.Table():
            return "\n\n".join(map(_table, panels(block, _PAGE, padding=2)))
    return rf"\illustration{{{attach(block, 'pdf')}}}{{{_text(block.caption)}}}"


def _table(panel: Panel) -> str:
    table, widths, wraps = panel
    # A long table of natural widths would need a second run of TeX to line up.
    long = len(table.rows) > _ROWS_TOGETHER or any(wraps)
    columns = "".join(
        f"{side.upper()}{{{width}}}" if long else side
        for side, width in zip(table.align, widths, strict=True)
    )
    header = [[b.Strong(s) if isinstance(s, str) else s for s in b.spans(h)] for h in table.header]
    top = rf"\toprule {_row(header)} \midrule" + r" \endhead" * long
    rows, caption = [top, *map(_row, table.rows), r"\bottomrule"], _text(table.caption)
    return _environment("longsheet" if long else "sheet", f"{{{columns}}}{{{caption}}}", *rows)


def _row(cells: Sequence[b.Text]) -> str:
    return " & ".join(map(_text, cells)) + r" \tabularnewline"


def _environment(name: str, *lines: str) -> str:
    return "\n".join([rf"\begin{{{name}}}", *lines, rf"\end{{{name}}}"])


def _text(text: b.Text) -> str:
    return "".join(map(_span, b.spans(text)))


def _span(span: b.Span) -> str:
    if isinstance(span, b.Formula):
        return f"${tex(span.term, _name)}$"
    text = _escape(b.words(span))
    if isinstance(span, str):
        return text
    return rf"\{'textbf' if isinstance(span, b.Strong) else 'texttt'}{{{text}}}"


def _name(text: str) -> str:
    return _escape(b.inert(text), breaks=False)


def _escape(text: str, breaks: bool = True) -> str:
    """With `breaks`, a line may break anywhere within a very long word."""
    text = unicodedata.normalize("NFC", text)
    parts = _LONG_WORD.split(text) if breaks else [text]
    escaped = "".join(
        ("\\allowbreak{}%\n" if i % 2 else "").join(map(_character, part))
        for i, part in enumerate(parts)
    )
    return _LIGATURE.sub(lambda found: found[0] + "{}", escaped)


@cache
def _character(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if character.isascii() or "À" <= character <= "ÿ":
        return character
    form, *digits = unicodedata.decomposition(character).split() or [""]
    if form in ("<sub>", "<super>") and len(digits) == 1:
        return rf"\text{form[1:-1]}script{{{_character(chr(int(digits[0], 16)))}}}"
    return rf"\glyph{{{ord(character):04X}}}{{{character}}}"
