"""One HTML file that needs no network and runs no script; or a fragment for a notebook."""

import hashlib
import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from workings.document import blocks as b
from workings.document import formulas as f
from workings.document.document import Document
from workings.document.layout import steps
from workings.document.pictures import Attach, picture

_SPACE = {"both": "0.25em", "": "0"}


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
        mathml=_mathml,
        steps=steps,
        svg=_svg,
        text=_text,
        words=b.words,
    )
    return environment.get_template("page.html")


def _text(text: b.Text) -> Markup:
    return Markup().join(map(_span, b.spans(text)))


def _span(span: b.Span) -> str:
    match span:
        case b.Strong():
            return Markup("<strong>{}</strong>").format(b.words(span))
        case b.Code():
            return Markup("<code>{}</code>").format(b.words(span))
        case b.Formula(term):
            return Markup("<math>{}</math>").format(_mathml(term))
    return b.inert(span)


def _mathml(term: f.Term) -> Markup:
    """One element, whatever the term."""
    match term:
        case str(text):
            # Browsers take an mtext for space, and would then set the signs beside it wrongly.
            return Markup('<mi mathvariant="normal">{}</mi>').format(b.inert(text))
        case f.Number(digits):
            return _element("mn", digits)
        case f.Variable(letter):
            return _element("mi", letter)
        case f.Sign(mark):
            return _sign(mark, "")
        case f.Ratio(top, bottom):
            return _element("mfrac", _mathml(top), _mathml(bottom))
        case f.Script(base, below, above):
            tag = "msubsup" if below and above else "msub" if below else "msup"
            return _element(tag, _mathml(base), *(_mathml(t) for t in (below, above) if t))
        case f.Root(body):
            return _element("msqrt", _mathml(body))
        case f.Brackets(body):
            tall = any(isinstance(t, f.Ratio | f.Brackets) for t in f.flat(body))
            fence = Markup('<mo lspace="0" rspace="0" stretchy="{}">{}</mo>')
            left, right = (fence.format("true" if tall else "false", mark) for mark in "()")
            return _element("mrow", left, _mathml(body), right)
    parts = []
    for part, space in f.spaced(term):
        if space == "before":
            parts.append(Markup('<mspace width="0.17em"></mspace>'))
        parts.append(_sign(part.mark, space) if isinstance(part, f.Sign) else _mathml(part))
    return _element("mrow", *parts)


def _sign(mark: str, space: str) -> Markup:
    after = _SPACE["both" if mark == "," else space]
    sign = Markup('<mo lspace="{}" rspace="{}" stretchy="false">{}</mo>')
    return sign.format(_SPACE[space], after, mark)


def _element(tag: str, *children: str) -> Markup:
    return Markup("<{0}>{1}</{0}>").format(tag, Markup().join(children))


def _svg(figure: b.Figure) -> Markup:
    """The picture's element, with ids that no other picture on the page has."""
    content = picture(figure, "svg")
    prefix = "p" + hashlib.sha256(content).hexdigest()[:6]
    svg = re.sub(r"(?s)<!--.*?-->", "", content[content.index(b"<svg") :].decode())
    return Markup(re.sub(r'( id="|href="#|url\(#)', rf"\g<1>{prefix}", svg))
