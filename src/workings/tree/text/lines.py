"""What each line of if-then text says."""

import sys
from datetime import date
from functools import cache
from typing import Any, NamedTuple, NoReturn

from workings.errors import DataError
from workings.tree.text.forms import COMPARISONS, Form, find_form
from workings.tree.text.words import read_name, read_value

_DIGITS_ALIKE = bytes.maketrans(b"123456789", b"000000000")


class Label(NamedTuple):
    """A class, as a number or the like if it is written as one, and as text."""

    value: Any
    text: str


class Line(NamedTuple):
    """A line's form, and what stands in the form's places."""

    number: int
    indent: int
    form: Form
    column: str
    values: tuple[Any, ...]
    label: Label | None


def fail(number: int, problem: str) -> NoReturn:
    raise DataError(f"Line {number}: {problem}") from None


def read_lines(text: str) -> list[Line]:
    """All but the blank lines, comments and Markdown fences."""
    rows = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")
    reader, lines = _Reader(), []
    for number, row in enumerate(rows, 1):
        if (content := row.strip()) and not content.startswith(("#", "```")):
            margin = row[: row.index(content[0])]
            indent = len(margin.expandtabs(4) if "\t" in margin else margin)
            try:
                lines.append(reader.read(number, indent, content))
            except DataError as error:
                fail(number, str(error))
    return lines


class _Reader:
    """Reads each form and each word once: a long text has few of them."""

    def __init__(self) -> None:
        self.forms: dict[bytes, Form] = {}
        self.name, self.label = cache(read_name), cache(_label)
        self.level, self.threshold = cache(_level), cache(_threshold)

    def read(self, number: int, indent: int, content: str) -> Line:
        key = content.encode("utf-8", "surrogatepass").translate(_DIGITS_ALIKE)
        if (form := self.forms.get(key)) is None:
            form = self.forms[key] = find_form(content)
        column = self.name(content[form.column])
        if form.op in COMPARISONS:
            values: tuple[Any, ...] = (self.threshold(content[form.values[0]]),)
        else:
            values = form.values and tuple(self.level(content[place]) for place in form.values)
        again = form.gap_column and content[form.gap_column].removesuffix("is").strip()
        if again and self.name(again) != column:
            raise DataError(
                "a line can test only one column. Nest the second test under the first."
            )
        label = self.label(content[form.label]) if form.label else None
        return Line(number, indent, form, column, values, label)


def _value(written: str, what: str) -> Any:
    if not written:
        raise DataError(f"{what} is missing.")
    if written[0] == '"' and written.count('"') == 1:
        raise DataError("a quotation mark is not closed.")
    return read_value(written)


def _label(written: str) -> Label:
    value = _value(written, "the class")
    return Label(value, value if isinstance(value, str) else written)


def _level(written: str) -> Any:
    value = _value(written, "a value")
    return written if isinstance(value, date) else value


def _threshold(written: str) -> float | date:
    value = _value(written, "the threshold")
    if type(value) in (float, int) and abs(value) <= sys.float_info.max:
        return float(value)
    if isinstance(value, date):
        return value
    raise DataError(f"the threshold must be a finite number or a date, not {written[:60]!r}.")
