"""One HTML file that needs no network and runs no script; or a fragment for a notebook."""

import hashlib
import re
from functools import cache
from html import escape
from itertools import starmap

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from workings.document import blocks as b
from workings.document import formulas as f
from workings.document.document import Document
from workings.document.layout import steps
from workings.document.pictures import Attach, picture

_WIDE = "0.25em"  # beside a relation or operator


def write(document: Document, attach: Attach) -> bytes:
    return page(document, whole=True).encode()


def page(document: Document, whole: bool) -> str:
    return _template().render(document=document, whole=whole)


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("workings.document"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        kind=lambda block: type(block).__name__,
        lines=b.lines_of,
        mathml=lambda term: Markup(_mathml(term)),
        steps=steps,
        svg=_svg,
        text=_text,
        words=b.words,
    )
    return environment.get_template("page.html")


def _text(text: b.Text) -> Markup:
    return Markup("".join(map(_span, b.spans(text))))


def _span(span: b.Span) -> str:
    if isinstance(span, b.Formula):
        return f"<math>{_mathml(span.term)}</math>"
    text = escape(b.words(span))
    if isinstance(span, str):
        return text
    return f"<strong>{text}</strong>" if isinstance(span, b.Strong) else f"<code>{text}</code>"


def _mathml(term: f.Term) -> str:
    """One element, whatever the term."""
    match term:
        case tuple():
            return f"<mrow>{''.join(starmap(_in_row, f.spaced(term)))}</mrow>"
        case str():
            # Browsers take an mtext for space, and would then set the signs beside it wrongly.
            return f'<mi mathvariant="normal">{escape(b.inert(term))}</mi>'
        case f.Number():
            return f"<mn>{escape(term.digits)}</mn>"
        case f.Ratio():
            return f"<mfrac>{_mathml(term.top)}{_mathml(term.bottom)}</mfrac>"
        case f.Variable():
            return f"<mi>{escape(term.letter)}</mi>"
        case f.Sign():
            return _in_row(term, "")
        case f.Script(base, below, above):
            tag = "msubsup" if below and above else "msub" if below else "msup"
            scripts = "".join(_mathml(t) for t in (below, above) if t)
            return f"<{tag}>{_mathml(base)}{scripts}</{tag}>"
        case f.Root():
            return f"<msqrt>{_mathml(term.body)}</msqrt>"
    tall = any(isinstance(t, f.Ratio | f.Brackets) for t in f.flat(term.body))
    fence = f'<mo lspace="0" rspace="0" stretchy="{"true" if tall else "false"}">'
    return f"<mrow>{fence}(</mo>{_mathml(term.body)}{fence})</mo></mrow>"


def _in_row(term: f.Term, space: str) -> str:
    thin = '<mspace width="0.17em"></mspace>' if space == "before" else ""
    if not isinstance(term, f.Sign):
        return thin + _mathml(term)
    left = _WIDE if space == "both" else "0"
    right = _WIDE if term.mark == "," else left
    return f'{thin}<mo lspace="{left}" rspace="{right}" stretchy="false">{escape(term.mark)}</mo>'


def _svg(figure: b.Figure) -> Markup:
    """The picture's element, with ids that no other picture on the page has."""
    content = picture(figure, "svg")
    prefix = "p" + hashlib.sha256(content).hexdigest()[:6]
    svg = re.sub(r"(?s)<!--.*?-->", "", content[content.index(b"<svg") :].decode())
    return Markup(re.sub(r'( id="|href="#|url\(#)', rf"\g<1>{prefix}", svg))
