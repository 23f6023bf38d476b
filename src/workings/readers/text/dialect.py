"""How a line of text is cut into cells."""

import csv
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from workings.errors import DataError
from workings.readers.options import SEPARATOR_NAMES
from workings.readers.spelling import is_value

MAX_LINE = 1 << 24  # bytes
_UNIT_SEPARATOR = "\x1f"
_QUOTED = re.compile(r'(?m)(?:^|(?<=[,;\t| ]))"(?:[^"]|"")*"')
_TOKEN = re.compile(r"\S+")
_MOST_TITLES = 6


@dataclass(frozen=True)
class Dialect:
    """A separator of " " stands for any run of spaces, or with `spans` for fixed positions."""

    separator: str
    quote: str = '"'
    escape: str | None = None
    spans: tuple[tuple[int, int], ...] = ()

    @property
    def name(self) -> str:
        names = {character: f"{name}s" for name, character in SEPARATOR_NAMES.items()}
        return names.get(self.separator, repr(self.separator))

    @property
    def delimiter(self) -> str:
        """The character between the cells of `delimited` text."""
        return _UNIT_SEPARATOR if self.spans else self.separator

    def delimited(self, text: str) -> str:
        """The same lines without the spaces that only line the columns up."""
        if self.separator != " ":
            return text
        lines = text.split("\n")
        if self.spans:
            return "\n".join(self.delimiter.join(_cut(line, self.spans)) for line in lines)
        if self.quote in text:
            return "\n".join(line.replace("\t", " ").strip(" ") for line in lines)
        return "\n".join(" ".join(line.split()) for line in lines)

    def records(self, text: str, first_line: int) -> Iterator[tuple[int, list[str]]]:
        """The cells of `delimited` text, with the line on which each record begins."""
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
        # A last line of our own shows whether a quote was left open: it would be swallowed.
        lines = [f"{line}\n" for line in text.removesuffix("\n").split("\n")] + ["\n"]
        reader = csv.reader(
            lines,
            delimiter=self.delimiter,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=True,
        )
        start = 0
        try:
            for cells in reader:
                if reader.line_num == len(lines):
                    if cells:
                        raise csv.Error("a quote is never closed")
                    return
                if reader.line_num > start + 1:
                    self._check_closed("".join(lines[start : reader.line_num]))
                yield first_line + start, cells
                start = reader.line_num
        except csv.Error as error:
            raise DataError(f"Line {first_line + start} cannot be read: {error}.") from None

    def _check_closed(self, record: str) -> None:
        """A record of several lines must be quoted by the book, or it has swallowed rows."""
        tight = re.sub(f"{self.quote} +(?=[{re.escape(self.delimiter)}\n])", self.quote, record)
        form = {"quotechar": self.quote, "escapechar": self.escape, "skipinitialspace": True}
        try:
            next(csv.reader([tight], delimiter=self.delimiter, strict=True, **form))  # type: ignore[arg-type]
        except csv.Error:
            raise csv.Error("a quote is never closed") from None


def find_dialect(head: str, separator: str | None) -> Dialect:
    """Judge by the first lines."""
    if separator is None and (stated := re.match(r'"?sep=([,;\t|])"?\s*\n', head)):
        separator = stated[1]
    unquoted = _QUOTED.sub("q", head) if '"' in head else head
    lines = [line for line in unquoted.split("\n") if line.strip()]
    separator = separator or _separator(head, lines)
    if separator == " " and '"' not in head and (spans := _spans(lines)):
        return Dialect(" ", spans=spans)
    edge, quote = re.escape(separator), '"'
    if "'" in head and '"' not in head:
        opening = re.findall(f"(?m)(?:^|{edge}) *'", head)
        whole = re.findall(f"(?m)(?:^|{edge}) *'(?:[^'\n\\\\]|\\\\.|'')*' *(?={edge}|$)", head)
        quote = "'" if opening and len(opening) == len(whole) else '"'
    escaped = re.search(f"\\\\{quote}(?![{edge}\n{quote}]|$)", head)
    return Dialect(separator, quote, "\\" if escaped else None)


def _separator(head: str, lines: list[str]) -> str:
    counts = {mark: sum(mark in line for line in lines) for mark in ",;\t|"}
    most = max(counts.values())
    common = [mark for mark, n in counts.items() if 2 * n >= most and 4 * n >= len(lines) and n]
    widths = Counter(len(line.split()) for line in lines)
    width, alike = widths.most_common(1)[0] if lines else (0, 0)
    spaced = width > 1 and 2 * alike > len(lines)
    if len(common) > 1 and "," in common and not re.search(r"(?<!\d),|,(?!\d)", "\n".join(lines)):
        common.remove(",")  # each is inside a number
    if len(common) > 1:
        import clevercsv

        found = clevercsv.Detector().detect(head[:10_000].replace("\0", ""), delimiters=common)
        return found.delimiter if found and found.delimiter else max(common, key=counts.__getitem__)
    if common == [","] and spaced:  # the commas may all be decimal marks
        tokens = [token for line in lines for token in line.split() if "," in token]
        if all(re.fullmatch(r"[-+]?[\d.]+,\d+([eE][-+]?\d+)?", token) for token in tokens):
            return " "
    if common:
        return common[0]
    if len(lines) > 1 and len(lines[0].split()) == 1 and all(map(is_value, lines[1:])):
        return "\t" if any(":" in line for line in lines) or not spaced else " "
    return " " if spaced or _spans(lines) else "\t"


def _spans(lines: list[str]) -> tuple[tuple[int, int], ...]:
    """Column positions, for lined-up text with blank cells or values of several words."""
    if len({len(line.split()) for line in lines}) == 1:
        return ()
    starts = range(max(min(_MOST_TITLES, len(lines) - 2), 1))
    skipped, spans = max(((k, _inked(lines[k:])) for k in starts), key=lambda pair: len(pair[1]))
    table = lines[skipped:]
    widths = [len(line.split()) for line in table]
    if len(spans) < 2 or len(set(widths)) == 1:
        return ()
    cells = [_cut(line, spans) for line in table]
    padded = any("  " in line.strip() for line in table)
    filled = all(2 * sum(map(bool, column)) >= len(table) for column in zip(*cells, strict=False))
    merged = any(
        " " in cell and all(map(is_value, cell.split())) and ":" not in cell
        for row in cells
        for cell in row
    )
    return spans if not merged and (filled if padded else all(map(all, cells))) else ()


def _inked(lines: list[str]) -> tuple[tuple[int, int], ...]:
    """The stretches of positions at which some line has a character."""
    spans: list[tuple[int, int]] = []
    for start, end in sorted({found.span() for line in lines for found in _TOKEN.finditer(line)}):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return tuple(spans)


def _cut(line: str, spans: tuple[tuple[int, int], ...]) -> list[str]:
    """Each word goes to the span that it overlaps; a line that is out of line stays whole."""
    cells = [""] * len(spans)
    for found in _TOKEN.finditer(line):
        j = max(bisect_right(spans, (found.end(), 0)) - 1, 0)
        if j and found.start() < spans[j - 1][1]:
            return [line]
        cells[j] = f"{cells[j]} {found[0]}".lstrip()
    return cells
