"""Fit tables, equations and listings to a page of fixed width, measured in characters."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from rich.cells import cell_len, chop_cells

from workings.document.blocks import (
    Block,
    Equation,
    Listing,
    Paragraph,
    Table,
    inert,
    lines_of,
    words,
)
from workings.document.formulas import OPENERS, RELATIONS, Sign, Term, flat, plain

GUTTER = 2  # between columns
_NARROW = 24  # text is not wrapped more tightly than this to save a panel
_WIDEST_LEFT = 36
# Letters, signs, and raised and lowered digits, that are all known to be one cell wide.
_UNUSUAL = re.compile("[^ -~®-˿Α-ωᵢ‖…⁰⁴-₎←∀-⋿ⱼ]")


def width_of(text: str) -> int:
    """In the cells of a terminal, where a character may take none or two."""
    return len(text) if text.isascii() or not _UNUSUAL.search(text) else cell_len(text)


class Panel(NamedTuple):
    """Some columns of a table, and the width of each."""

    table: Table
    widths: list[int]
    wraps: list[bool]  # whether the column is narrower than its longest cell


def panels(table: Table, page: int, padding: int = 0) -> list[Panel]:
    """Wrap long cells. If that is not enough, split the columns and repeat the first.

    `padding` is what the format adds to a cell beyond its text.
    """
    columns = [list(map(words, cells)) for cells in zip(table.header, *table.rows, strict=True)]
    full, least = [], []
    for heading, *cells in columns:
        longest = max(map(width_of, cells), default=0)
        full.append(max(longest, width_of(heading)) + padding or 1)
        # At this width only the heading wraps, and only between words.
        unbroken = max([longest, *map(width_of, heading.split())])
        least.append(min(_NARROW, page // 3, unbroken + padding or 1))
    groups, used = [[0]], least[0]
    for j in range(1, len(columns)):
        if used + GUTTER + least[j] > page and len(groups[-1]) > 1:
            groups.append([0])
            used = least[0]
        groups[-1].append(j)
        used += GUTTER + least[j]
    sides = table.sides()

    def panel(group: list[int]) -> Panel:
        part = Table(
            [table.header[j] for j in group],
            [[row[j] for j in group] for row in table.rows],
            table.caption if group is groups[0] else "",
            "".join(sides[j] for j in group),
        )
        widths = _share([least[j] for j in group], [full[j] for j in group], page)
        return Panel(part, widths, [w < full[j] for w, j in zip(widths, group, strict=True)])

    return list(map(panel, groups))


def _share(least: list[int], full: list[int], page: int) -> list[int]:
    """Hand out the spare room evenly among the columns that want more."""
    widths, spare = least.copy(), page - sum(least) - GUTTER * (len(least) - 1)
    order = sorted(range(len(least)), key=lambda j: full[j] - least[j])
    for served, j in enumerate(order):
        extra = max(0, min(full[j] - least[j], spare // (len(order) - served)))
        widths[j] += extra
        spare -= extra
    return widths


class Run(NamedTuple):
    """Part of an equation, with its plain text so that it is spelt and measured only once."""

    term: Term
    text: str
    length: int  # with the space that parts it from the next

    @classmethod
    def of(cls, terms: list[Term]) -> "Run":
        text = inert(plain(term := tuple(terms)))
        return cls(term, text, width_of(text) + 1)

    @classmethod
    def joining(cls, runs: Sequence["Run"]) -> "Run":
        terms, texts, lengths = zip(*runs, strict=True)
        return cls(terms, " ".join(texts).strip(" "), sum(lengths))


def steps(equation: Equation) -> tuple[Run, list[list[Run]]]:
    """The left side, and each step after it as the pieces between which a line may break.

    The left side is empty if there is none short enough to align the steps against.
    """
    found: list[list[list[Term]]] = [[[]]]
    prefix = True  # whether a + or − here would be the sign of what follows
    for term in flat(equation.term):
        sign = term.mark if isinstance(term, Sign) else ""
        if sign and sign in RELATIONS:
            found.append([[]])
        elif sign in ("+", "−") and not prefix:
            found[-1].append([""])  # the empty text keeps the sign from reading as a prefix
        found[-1][-1].append(term)
        prefix = sign in OPENERS
    runs = [list(map(Run.of, step)) for step in found]
    left = Run.joining(runs[0])
    aligns = len(runs) > 1 and left.length <= _WIDEST_LEFT
    return (left, runs[1:]) if aligns else (Run.of([]), runs)


def equation_lines(equation: Equation, page: int) -> tuple[Run, list[Run]]:
    """The left side, and the lines that stand to the right of it."""
    left, rest = steps(equation)
    room = page - left.length
    lines: list[list[Run]] = []
    used = room  # of the last line
    for step in rest:
        length = sum([piece.length for piece in step])
        if used + length > room:
            lines.append([])
            used = 0
        for piece in step:
            if used and used + piece.length > room:
                lines.append([])
                used = 0
            lines[-1].append(piece)
            used += piece.length
        if length > room:  # a step that took several lines shares none of them with the next
            used = room
    return left, list(map(Run.joining, lines))


def listing_lines(listing: Listing, page: int) -> list[str]:
    return [part for line in lines_of(listing) for part in chop_cells(line, page) or [""]]


def with_lead_ins(blocks: Sequence[Block]) -> Iterator[tuple[Block, bool]]:
    """Each block, and whether it introduces the next and so belongs on the same page."""
    for block, after in zip_longest(blocks, blocks[1:]):
        yield block, isinstance(block, Paragraph) and isinstance(after, Equation | Listing | Table)
