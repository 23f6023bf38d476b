"""How gaps, numbers and dates are spelt. The patterns suit both Python and polars."""

import re
from collections.abc import Collection

from workings.readers.options import Mark

# A gap in any column.
ERRORS = (
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"),
    *("#ERROR!", "#GETTING_DATA", "#NV", "#WERT!", "#BEZUG!", "#ZAHL!", "#N/D", "#VALEUR!"),
)
# A gap among numbers or dates, in any letter case.
GAPS = frozenset(
    ["", "?", "na", "n/a", "n.a.", "nan", "-nan", "nat", "null", "none", "<na>", "\\n"]
    + [".", "..", "-", "--", "–", "—"]
    + [error.lower() for error in ERRORS]
)

CURRENCY = "[$€£¥₹₩₽¢₺₪₫฿]"


def _number(mark: str, other: str) -> str:
    grouped = f"[1-9][0-9]{{0,2}}(?:[{other} '’\u00a0\u202f\u2009][0-9]{{2,3}})*"
    whole = f"(?:[0-9]+|{grouped}[{other} '’\u00a0\u202f\u2009][0-9]{{3}})"
    digits = f"(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
    return f"^[-+]?(?:{digits}(?:[eE][-+]?[0-9]+)?|[iI]nf(?:inity)?)$"


NUMBER: dict[Mark, str] = {".": _number(".", ","), ",": _number(",", ".")}

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = f"(?i:(?:{'|'.join(MONTHS)})(?:r?uary?|ch|il|[eiyt]|ust|t?ember|ober)?)"
_YEAR = "(?P<year>[0-9]{4}|[0-9]{2})"
_TIME = (
    "(?:(?:T|,? +)(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})"
    "(?::(?P<second>[0-9]{2})(?:[.,](?P<fraction>[0-9]{1,7})[0-9]*)?)? ?(?P<half>[aApP][mM])? ?"
    "(?:Z|UTC|GMT|(?P<sign>[-+])(?P<zone>[0-9]{2}):?(?P<zone_minute>[0-9]{2})?)?)?$"
)
# In the last, `day` and `month` may be the other way round.
DATES = (
    "^(?P<year>[0-9]{4})[-/.](?P<month>[0-9]{1,2})[-/.](?P<day>[0-9]{1,2})" + _TIME,
    f"^(?P<day>[0-9]{{1,2}})[-. ]+(?P<month>{_MONTH})[-.,  ]+{_YEAR}" + _TIME,
    f"^(?P<month>{_MONTH})[.]? (?P<day>[0-9]{{1,2}}),? {_YEAR}" + _TIME,
    f"^(?P<day>[0-9]{{1,2}})[-/.](?P<month>[0-9]{{1,2}})[-/.]{_YEAR}" + _TIME,
)
DATE = "|".join(re.sub(r"\?P<\w+>", "?:", pattern) for pattern in DATES)
# Whatever fails this is surely a word, under any convention and with any unit.
MAY_BE_VALUE = f"^[^a-zA-Z]*[0-9]|^[-+−–(]*[A-Z]{{0,2}}{CURRENCY}|^{_MONTH}[.]? [0-9]"

_VALUE = re.compile(
    rf"[-+−(]?{CURRENCY}? ?-?(?:[0-9][0-9.,'\s]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?\s?"
    rf"(?:[-%)]|{CURRENCY})?$|{DATE}"
)
_NUMBER = {mark: re.compile(pattern) for mark, pattern in NUMBER.items()}


def is_gap(cell: str) -> bool:
    return cell.strip().lower() in GAPS


def is_whole(cell: str) -> bool:
    return cell.lstrip("+-").isdigit()


def is_date(cell: str) -> bool:
    return re.match(DATE, cell) is not None


def is_value(cell: str) -> bool:
    """Whether a cell looks like a number or a date, in any convention."""
    return _VALUE.match(cell) is not None


def is_word(cell: str) -> bool:
    return cell.lower() not in GAPS and not is_value(cell)


def proven_mark(cells: Collection[str]) -> Mark | None:
    """The decimal mark, if every cell is a number and only one mark suits them all."""
    suited = [mark for mark, pattern in _NUMBER.items() if all(map(pattern.match, cells))]
    return suited[0] if len(suited) == 1 else None
