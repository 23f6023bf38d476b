"""Overrides for the reader's decisions, and the record that lets it repeat them."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["number", "category", "date"]
DateOrder = Literal["day-first", "month-first"]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The keywords of `read_table`. None, or nothing, leaves a decision to the reader."""

    drop: tuple[str, ...] = ()
    number: tuple[str, ...] = ()
    category: tuple[str, ...] = ()
    date: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    header: bool | None = None
    skip: int | None = None
    skip_end: int | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    dates: DateOrder | None = None
    encoding: str | None = None
    keep_case: bool = False


@dataclass(frozen=True)
class Layout:
    """How a training table was read, so that new rows can be read the same way."""

    target: str | None
    columns: tuple[str, ...]
