"""Where the parts of one line of if-then text stand: the keyword, column, values and class.

No pattern here tells one digit from another, so lines that differ only in digits have one form.
"""

import re
from typing import NamedTuple

from workings.errors import DataError
from workings.tree.text.words import mask

COMPARISONS = ("<=", "<", ">", ">=")
_SIGNS = {"=": "in", "==": "in", "!=": "not in", "≠": "not in"} | {op: op for op in COMPARISONS}
_SIGNS |= dict.fromkeys("≤⩽≦", "<=") | dict.fromkeys("≥⩾≧", ">=")


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_FALLBACK = _pattern(r"\((?:missing|new|missing or new) value:(.*)\)")
_IF = _pattern(r"(if|elif|else\s+if)\b(.*)")
_TEST_AND_REST = _pattern(r"(.*?)(?::(?=$|[\s(#]|class\b)|\sthen\b:?)(.*)")
_ELSE = _pattern(r"(?:else|otherwise)\b\s*:?(.*)")
_NOTE = _pattern(r"\((or missing|or new|or missing or new)\)(.*)")
# "class = yes" and what students write for it: "class: yes", "return yes", "-> yes".
_LEAF = _pattern(
    r"(?:then\s+)?(?:(?:class|label)\s*(?:==?|:)|(?:predict|return)\s(?![^#]*=)|->|→)"
    r"(.*?)(?:\s#.*)?"
)
_BRACKETED = _pattern(r"\(([^()]*)\)")
# The atomic parts of these keep a long line from taking long.
_OR_MISSING = _pattern(r"(?>(.*)\sor\s)(?:([^<>=]*)\s)?(?<!not\s)missing")
_TWO_TESTS = _pattern(r"(?>.*?[<>=≤≥≠}])(?>.*?\s(?:and|or)\s).*[<>=≤≥≠{]")
_MEMBERSHIP = _pattern(r"(?>([^<>=]+?)(\snot\s+in|\sin|∈|∉)\s*[{\[(])(.*)[}\])]")
_PRESENCE = _pattern(r"([^<>=]*)\sis\s+(not\s+)?missing")
_SIGNED = _pattern(r"(.*?)(!?[<>=]+|[≤⩽≦≥⩾≧≠])(.*)")
_ITEM = _pattern(r"(?:^|,)([^,]*)")
_NOTHING = slice(0, 0)


class Form(NamedTuple):
    """``=`` is "in" with one value, and ``!=`` is "not in"."""

    keyword: str  # "if", "elif", "else", "class" or "fallback"
    op: str = ""  # a comparison, "in", "not in", "missing", "present" or "else"; "" if no test
    column: slice = _NOTHING
    values: tuple[slice, ...] = ()
    gaps: bool = False  # it is written that missing values go here too
    new: bool = False  # and likewise levels that no branch names
    gap_column: slice | None = None  # "x is", in "or x is missing"
    label: slice | None = None  # also for an `if` with its class on the same line


class _Part(NamedTuple):
    """Part of a line, and a copy in which whatever is quoted cannot be taken for grammar."""

    raw: str
    masked: str
    start: int

    @property
    def place(self) -> slice:
        return slice(self.start, self.start + len(self.raw))

    def part(self, start: int, stop: int) -> "_Part":
        raw = self.raw[start:stop].lstrip()
        start, raw = stop - len(raw), raw.rstrip()
        return _Part(raw, self.masked[start : start + len(raw)], self.start + start)

    def match(self, pattern: re.Pattern[str]) -> list["_Part"]:
        """The groups of a pattern that matches the whole; else nothing."""
        found = pattern.fullmatch(self.masked)
        return [self.part(*found.span(i + 1)) for i in range(pattern.groups)] if found else []


def find_form(content: str) -> Form:
    """The form of a line without its indent."""
    line = _Part(content, mask(content), 0)
    if found := line.match(_IF):
        if not (parts := found[1].match(_TEST_AND_REST)):
            raise DataError("an 'if' line must end with a colon.")
        form, rest = _test("if" if found[0].raw.lower() == "if" else "elif", parts[0]), parts[1]
    elif found := line.match(_ELSE):
        form, rest = Form("else", "else"), found[0]
    elif found := line.match(_FALLBACK):
        return Form("fallback", label=_label(found[0]))
    else:
        return Form("class", label=_label(line))
    if noted := rest.match(_NOTE):
        words, rest = noted[0].raw.lower(), noted[1]
        form = form._replace(gaps=form.gaps or "missing" in words, new="new" in words)
    return form._replace(label=_label(rest)) if rest.raw and rest.raw[0] != "#" else form


def _label(text: _Part) -> slice:
    if not (found := text.match(_LEAF)):
        raise DataError(
            f"expected 'if COLUMN OP VALUE:' or 'class = LABEL', not {text.raw[:60]!r}."
        )
    return found[0].place


def _test(keyword: str, text: _Part) -> Form:
    text = (text.match(_BRACKETED) or [text])[0]
    gaps = text.match(_OR_MISSING)
    column, op, values = _condition(gaps[0] if gaps else text)
    if not column.raw:
        raise DataError("the column's name is missing.")
    places, again = tuple(value.place for value in values), gaps[1].place if gaps else None
    return Form(keyword, op, column.place, places, bool(gaps), gap_column=again)


def _condition(text: _Part) -> tuple[_Part, str, list[_Part]]:
    if _TWO_TESTS.match(text.masked):
        raise DataError("a line can hold only one test. Nest the second, or use 'in {a, b}'.")
    if found := text.match(_PRESENCE):
        return found[0], "present" if found[1].raw else "missing", []
    if found := text.match(_MEMBERSHIP):
        column, word, listed = found
        items = [listed.part(*item.span(1)) for item in _ITEM.finditer(listed.masked)]
        return column, "in" if word.raw.lower() in ("in", "∈") else "not in", items
    if not (found := text.match(_SIGNED)) or found[1].raw not in _SIGNS:
        raise DataError(
            f"cannot read the test {text.raw[:60]!r}. After the column put <=, <, >, >=, = or != "
            "and a value, 'in {a, b}', or 'is missing'."
        )
    return found[0], _SIGNS[found[1].raw], found[2:]
