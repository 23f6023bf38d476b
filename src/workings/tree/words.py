"""How names, levels and labels are written in if-then text, and read back."""

import json
import re
from contextlib import suppress
from datetime import date, datetime
from typing import Any

import numpy as np

QUOTED = r'"(?:[^"\\]|\\.)*"'
_DASHES = str.maketrans("–—−", "---")
_NUMBER = re.compile(r"[-+]?(?!0[0-9])(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?")
# Whatever the grammar gives a meaning to.
_SPECIAL = re.compile(
    r"""["#,:<=>!{}≤≥≠⩽⩾≦≧∈∉“”‘’]|^[(\[]|(?<!\w)'|^\s|\s$|\s\s|\b(?:or|and|in|is|not|then)\b|missing$""",
    re.IGNORECASE,
)


def write_name(name: str) -> str:
    """A column's name, in quotes if it could be taken for something else."""
    if name and name.isprintable() and not _SPECIAL.search(name):
        return name
    quoted = json.dumps(name, ensure_ascii=False)
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in quoted)


def write_value(value: Any) -> str:
    """A level or label. Text that would be read as a number, say, goes in quotes."""
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]").item()
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, int | float | date):
        return str(value)
    written = write_name(str(value))
    return written if read_value(written) == str(value) else f'"{written}"'


def read_name(written: str) -> str:
    """Take off the quotes, if there are any."""
    if re.fullmatch(QUOTED, written):
        with suppress(ValueError):  # a backslash typed by hand is just a backslash
            return str(json.loads(written, strict=False))
    if len(written) > 1 and written[0] + written[-1] in ('""', "''", "“”", "‘’"):
        return written[1:-1]
    return written


def read_value(written: str) -> Any:
    """A number, truth value or date if it is written as one without quotes, else text."""
    if (name := read_name(written)) != written:
        return name
    plain = written.translate(_DASHES)
    with suppress(ValueError):
        if _NUMBER.fullmatch(plain):
            return int(plain) if plain.lstrip("+-").isdigit() else float(plain)
        if _MOMENT.fullmatch(plain):
            return (date if len(plain) == 10 else datetime).fromisoformat(plain)
    return {"True": True, "False": False, "-": "-"}.get(plain, written)
