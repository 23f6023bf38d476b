"""Fit tables, equations and listings to a page of fixed width, measured in characters."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from rich.cells import cell_len, chop_cells

from workings.document.blocks import Block, Equation, Listing, Paragraph, Table, lines_of, words
from workings.document.formulas import RELATIONS, Term, flat, is_sign, plain

GUTTER = 2  # between columns
_NARROW = 24  # text is not wrapped more tightly than this to save a panel
_WIDEST_LEFT = 36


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
    full = [max(map(cell_len, column)) + padding or 1 for column in columns]
    least = [min(_NARROW, page // 3, _unbroken(column) + padding or 1) for column in columns]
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


def _unbroken(column: list[str]) -> int:
    """The width at which only the heading wraps, and only between words."""
    return max(map(cell_len, [*column[0].split(), *column[1:], ""]))


def _share(least: list[int], full: list[int], page: int) -> list[int]:
    """Hand out the spare room evenly among the columns that want more."""
    widths, spare = least.copy(), page - sum(least) - GUTTER * (len(least) - 1)
    order = sorted(range(len(least)), key=lambda j: full[j] - least[j])
    for served, j in enumerate(order):
        extra = max(0, min(full[j] - least[j], spare // (len(order) - served)))
        widths[j] += extra
        spare -= extra
    return widths


def steps(equation: Equation) -> tuple[Term, list[list[Term]]]:
    """The left side, and each step after it as the pieces between which a line may break.

    The left side is empty if there is none short enough to align the steps against.
    """
    found: list[list[Term]] = [[()]]
    before: Term = ()
    for term in flat(equation.term):
        if is_sign(term, RELATIONS):
            found.append([()])
        elif is_sign(term, "+−") and before != () and not is_sign(before, RELATIONS + "×·"):
            found[-1].append(("",))  # the empty text keeps the sign from reading as a prefix
        found[-1][-1] = (*flat(found[-1][-1]), term)
        before = term
    left = tuple(found[0])
    return (left, found[1:]) if len(found) > 1 and _length(left) <= _WIDEST_LEFT else ((), found)


def equation_lines(equation: Equation, page: int) -> tuple[Term, list[Term]]:
    """The left side, and the lines that stand to the right of it."""
    left, rest = steps(equation)
    room = page - _length(left)
    lines: list[Term] = []
    closed = True  # a step that took several lines shares none of them with the next
    for step in rest:
        if not closed and _length((lines[-1], *step)) <= room:
            lines[-1] = (lines[-1], *step)
            continue
        lines.append(step[0])
        closed = _length(tuple(step)) > room
        for piece in step[1:]:
            if _length((lines[-1], piece)) > room:
                lines.append(piece)
            else:
                lines[-1] = (lines[-1], piece)
    return left, lines


def _length(term: Term) -> int:
    return cell_len(plain(term)) + 1


def listing_lines(listing: Listing, page: int) -> list[str]:
    return [part for line in lines_of(listing) for part in chop_cells(line, page) or [""]]


def with_lead_ins(blocks: Sequence[Block]) -> Iterator[tuple[Block, bool]]:
    """Each block, and whether it introduces the next and so belongs on the same page."""
    for block, after in zip_longest(blocks, blocks[1:]):
        yield block, isinstance(block, Paragraph) and isinstance(after, Equation | Listing | Table)
