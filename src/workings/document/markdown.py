"""Markdown with pipe tables and TeX formulas, as GitHub, Jupyter and pandoc read it."""

import re
from collections.abc import Callable, Sequence

from workings.document import blocks as b
from workings.document.document import Document
from workings.document.formulas import Term
from workings.document.pictures import Attach
from workings.document.texmath import Escape, aligned, tex

_MARKUP = re.compile(r"[\\`*\[\]#|~^{}@!$]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.")
_LIST_START = re.compile(r"^(\s*(?:\d+|[A-Za-z]|[ivx]+)(?=[.)](?: |$))|\s*(?=[-+=:]))")
# Readers of Markdown disagree on escapes within TeX, so only text that needs none may go there.
_SAFE_IN_TEX = re.compile(r"(?:[^\W_]|[ .,+=/()−…-])*")


def write(document: Document, attach: Attach) -> bytes:
    parts = [f"# {_text(document.title)}", _prose(document.subtitle)]
    parts += [_block(block, attach) for block in document.blocks]
    return ("\n\n".join(filter(None, parts)) + "\n").encode()


def _block(block: b.Block, attach: Attach) -> str:
    match block:
        case b.Heading(text, level):
            return f"{'#' * min(max(level, 1) + 1, 6)} {_text(text)}"
        case b.Paragraph(text):
            return _prose(text)
        case b.Note(text, tone):
            return f"> **{'Warning' if tone == 'warning' else 'Note'}.** {_text(text)}"
        case b.Bullets(items):
            return "\n".join(f"- {_prose(item)}" for item in items)
        case b.Listing(text):
            fence = "`" + max(["``", *re.findall("`+", text)])
            return "\n".join([f"{fence}text", *b.lines_of(block), fence])
        case b.Equation(term):
            return _maths(term, lambda escape: f"$$\n{aligned(block, 90, escape)}\n$$")
        case b.KeyFigures():
            return _block(block.as_bullets(), attach)
        case b.Table(header, rows, caption):
            rule = "|" + "".join("--:|" if side == "r" else ":--|" for side in block.sides())
            table = "\n".join([_row(header), rule, *map(_row, rows)])
            return f"{_prose(caption)}\n\n{table}" if caption else table
    image = f"![{_escape(b.words(block.caption))}]({attach(block, 'png')})"
    return f"{image}\n\n{_prose(block.caption)}" if block.caption else image


def _row(cells: Sequence[b.Text]) -> str:
    return "| " + " | ".join(map(_text, cells)) + " |"


def _prose(text: b.Text) -> str:
    """Text at the start of a line, where it must not open a list or a code block."""
    return _LIST_START.sub(r"\1\\", _text(text).lstrip())


def _text(text: b.Text) -> str:
    return "".join(map(_span, b.spans(text)))


def _span(span: b.Span) -> str:
    if isinstance(span, b.Formula):
        return _maths(span.term, lambda escape: f"${tex(span.term, escape)}$")
    text = b.words(span)
    match span:
        case b.Strong() if text.strip():
            return text.replace(text.strip(), f"**{_escape(text.strip())}**")
        case b.Code() if text.strip() and not re.search("[`|]", text):
            return f"`{text}`"
    return _escape(text)


def _maths(term: Term, spell: Callable[[Escape], str]) -> str:
    """The formula in TeX, or as plain text if a name in it is not safe there."""
    names: list[str] = []

    def note(name: str) -> str:
        names.append(name)
        return name.replace("−", "-").replace("…", "...")

    spelt = spell(note)
    return spelt if _SAFE_IN_TEX.fullmatch("".join(names)) else _prose(b.words(b.Formula(term)))


def _escape(text: str) -> str:
    text = _MARKUP.sub(lambda found: "\\" + found[0], text)
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
