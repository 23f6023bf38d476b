"""The names of columns: those that a user gives, and those that are made up."""

from workings.encoding.schema import match_names
from workings.errors import DataError


def named(name: str, present: list[str]) -> str:
    """The column that a name means, whatever its letter case."""
    return present[match_names([name], present)[0]]


def find_name(name: str, present: list[str]) -> str | None:
    """Like `named`, but None if there is no such column."""
    try:
        return named(name, present)
    except DataError:
        return None


def resolve(given: tuple[str, ...], present: list[str]) -> list[str]:
    """The columns that a flag names, where one name may be several joined by commas."""
    names = [n for name in given for n in ([name] if find_name(name, present) else name.split(","))]
    return [named(name, present) for name in names]


def plain_name(name: str) -> str:
    """polars takes "*" and "^...$" for patterns. With a space after it, a name still matches."""
    return f"{name} " if name == "*" or (name.startswith("^") and name.endswith("$")) else name


def numbered(width: int) -> list[str]:
    return [f"x{j}" for j in range(width)]
