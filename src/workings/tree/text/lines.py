"""What one line of if-then text says."""

import math
import re
from datetime import date
from typing import Any, NamedTuple, NoReturn

from workings.errors import DataError
from workings.tree.text.words import mask, read_name, read_value

COMPARISONS = ("<=", "<", ">", ">=")
_SIGNS = {"=": "in", "==": "in", "!=": "not in", "≠": "not in"} | {op: op for op in COMPARISONS}
_SIGNS |= dict.fromkeys("≤⩽≦", "<=") | dict.fromkeys("≥⩾≧", ">=")
# A test, "and" or "or", and another test. The atomic parts keep a long line from taking long.
_TWO_TESTS = re.compile(r"(?>.*?[<>=≤≥≠}])(?>.*?\s(?:and|or)\s).*[<>=≤≥≠{]", re.IGNORECASE)
# "class = yes" and what students write for it: "class: yes", "return yes", "-> yes".
_LEAF = (
    r"(?:then\s+)?(?:(?:class|label)\s*(?:==?|:)|(?:predict|return)\s(?![^#]*=)|->|→)"
    r"(.*?)(?:\s#.*)?"
)


class Condition(NamedTuple):
    """The condition of an ``if``. ``=`` is "in" with one value, and ``!=`` is "not in"."""

    column: str
    op: str  # a comparison, "in", "not in", "missing", "present" or "else"
    values: tuple[Any, ...] = ()
    gaps: bool = False  # it is written that missing values go here too
    new: bool = False  # and likewise levels that no branch names


class Label(NamedTuple):
    """A class, as a number or the like if it is written as one, and as text."""

    value: Any
    text: str


class Line(NamedTuple):
    """`keyword` is "if", "elif", "else", "class" or "fallback"."""

    number: int
    indent: int
    keyword: str
    test: Condition | None = None
    label: Label | None = None  # also for an `if` with its class on the same line


class _Text(NamedTuple):
    """Part of a line, and a copy in which whatever is quoted cannot be taken for grammar."""

    raw: str
    masked: str

    def part(self, start: int, stop: int) -> "_Text":
        raw = self.raw[start:stop]
        start += len(raw) - len(raw.lstrip())
        return _Text(raw.strip(), self.masked[start : start + len(raw.strip())])

    def match(self, pattern: str) -> list["_Text"]:
        """The groups of a pattern that matches the whole; else nothing."""
        found = re.fullmatch(pattern, self.masked, re.IGNORECASE)
        return [self.part(*found.span(i + 1)) for i in range(found.re.groups)] if found else []

    def items(self) -> list["_Text"]:
        return [self.part(*found.span(1)) for found in re.finditer(r"(?:^|,)([^,]*)", self.masked)]


def fail(number: int, problem: str) -> NoReturn:
    raise DataError(f"Line {number}: {problem}")


def read_line(number: int, raw: str) -> Line | None:
    """None for a blank line, a comment or a Markdown fence."""
    content = raw.strip()
    if not content or content.startswith(("#", "```")):
        return None
    indent = len(raw[: len(raw) - len(raw.lstrip())].expandtabs(4))
    text = _Text(content, mask(content))
    if found := text.match(r"\((?:missing|new|missing or new) value:(.*)\)"):
        return Line(number, indent, "fallback", label=_label(number, found[0]))
    if found := text.match(r"(if|elif|else\s+if)\b(.*)"):
        keyword = "if" if found[0].raw.lower() == "if" else "elif"
        if not (parts := found[1].match(r"(.*?)(?::(?=$|[\s(#]|class\b)|\sthen\b:?)(.*)")):
            fail(number, "an 'if' line must end with a colon.")
        test, rest = _test(number, parts[0]), parts[1]
    elif found := text.match(r"(?:else|otherwise)\b\s*:?(.*)"):
        keyword, test, rest = "else", Condition("", "else"), found[0]
    else:
        return Line(number, indent, "class", label=_label(number, text))
    if noted := rest.match(r"\((or missing|or new|or missing or new)\)(.*)"):
        words, rest = noted[0].raw.lower(), noted[1]
        test = test._replace(gaps=test.gaps or "missing" in words, new="new" in words)
    has_label = rest.raw and not rest.raw.startswith("#")
    return Line(number, indent, keyword, test, _label(number, rest) if has_label else None)


def _label(number: int, text: _Text) -> Label:
    if not (found := text.match(_LEAF)):
        fail(number, f"expected 'if COLUMN OP VALUE:' or 'class = LABEL', not {text.raw[:60]!r}.")
    written = found[0].raw
    value = _value(number, written, "the class")
    return Label(value, value if isinstance(value, str) else written)


def _value(number: int, written: str, what: str) -> Any:
    if not written:
        fail(number, f"{what} is missing.")
    if written.startswith('"') and written.count('"') == 1:
        fail(number, "a quotation mark is not closed.")
    return read_value(written)


def _test(number: int, text: _Text) -> Condition:
    text = (text.match(r"\(([^()]*)\)") or [text])[0]
    gaps = text.match(r"(?>(.*)\sor\s)(?:([^<>=]*)\s)?(?<!not\s)missing")
    column, op, values = _condition(number, gaps[0] if gaps else text)
    if not column.raw:
        fail(number, "the column's name is missing.")
    name = read_name(column.raw)
    if gaps and (other := gaps[1].raw.removesuffix("is").strip()) and read_name(other) != name:
        fail(number, "a line can test only one column. Nest the second test under the first.")
    return Condition(name, op, values, bool(gaps))


def _condition(number: int, text: _Text) -> tuple[_Text, str, tuple[Any, ...]]:
    if _TWO_TESTS.match(text.masked):
        fail(number, "a line can hold only one test. Nest the second, or use 'in {a, b}'.")
    if found := text.match(r"([^<>=]*)\sis\s+(not\s+)?missing"):
        return found[0], "present" if found[1].raw else "missing", ()
    if found := text.match(r"(?>([^<>=]+?)(\snot\s+in|\sin|∈|∉)\s*[{\[(])(.*)[}\])]"):
        op = "in" if found[1].raw.lower() in ("in", "∈") else "not in"
        return found[0], op, tuple(_level(number, item.raw) for item in found[2].items())
    if not (found := text.match(r"(.*?)(!?[<>=]+|[≤⩽≦≥⩾≧≠])(.*)")) or found[1].raw not in _SIGNS:
        fail(
            number,
            f"cannot read the test {text.raw[:60]!r}. After the column put <=, <, >, >=, = or != "
            "and a value, 'in {a, b}', or 'is missing'.",
        )
    op, written = _SIGNS[found[1].raw], found[2].raw
    return found[0], op, ((_threshold if op in COMPARISONS else _level)(number, written),)


def _level(number: int, written: str) -> Any:
    value = _value(number, written, "a value")
    return written if isinstance(value, date) else value


def _threshold(number: int, written: str) -> float | date:
    value = _value(number, written, "the threshold")
    if isinstance(value, date):
        return value
    if isinstance(value, str | bool) or not abs(value) <= math.nextafter(math.inf, 0):
        fail(number, f"the threshold must be a finite number or a date, not {written[:60]!r}.")
    return float(value)
