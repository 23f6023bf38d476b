"""How names, levels and labels are written in if-then text, and read back."""

import json
import re
from contextlib import suppress
from datetime import date, datetime
from typing import Any

import numpy as np

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_QUOTATION = re.compile(rf"(?<![\w\\])(?:{_QUOTED}|'[^']*'|“[^“”]*”|‘[^‘’]*’)(?!\w)")
_DASHES = str.maketrans("–—−", "---")
_NUMBER = re.compile(r"[-+]?(?!0[0-9])(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?")
# Whatever the grammar gives a meaning to, outside quotes.
_SPECIAL = re.compile(
    r"""["#,:<=>!{}≤≥≠⩽⩾≦≧∈∉“”‘]|^[(\[]|(?<!\w)'|\b(?:or|then)\b|\bin\s*[(\[]|(?:\bnot|missing)$""",
    re.IGNORECASE,
)


def mask(text: str) -> str:
    """The same text with its quotations blanked out, so that they cannot be taken for grammar."""
    return _QUOTATION.sub(lambda found: "_" * len(found[0]), text)


def write_name(name: str) -> str:
    """A column's name, in quotes if it could be taken for something else."""
    return name if read_name(name) == name and _is_plain(name) else _quote(name)


def write_level(level: Any) -> str:
    """Text that would be read as a number, say, goes in quotes."""
    if not isinstance(level, str):
        return str(level)
    return level if read_value(level) == level and _is_plain(level) else _quote(level)


def write_label(label: Any) -> str:
    """A label ends its line, so it needs quotes less often than a level."""
    if isinstance(label, np.datetime64):
        label = label.astype("datetime64[us]").item()
    label = label.item() if isinstance(label, np.generic) else label
    if isinstance(label, int | float | date):
        return str(label)
    text = str(label)
    safe = _is_trim(text) and "#" not in text and not text.startswith('"')
    return text if safe and read_value(text) == text else _quote(text)


def _is_trim(text: str) -> bool:
    return bool(text) and text.isprintable() and text == text.strip()


def _is_plain(text: str) -> bool:
    return _is_trim(text) and not _SPECIAL.search(mask(text))


def _quote(text: str) -> str:
    if ('"' in text or "\\" in text) and "'" not in text and text.isprintable():
        return f"'{text}'"  # which needs no backslashes
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in quoted)


def read_name(written: str) -> str:
    """Take off the quotes, if there are any."""
    if written.startswith('"') and re.fullmatch(_QUOTED, written):
        with suppress(ValueError):  # a backslash typed by hand is just a backslash
            return str(json.loads(written, strict=False))
    if len(written) > 1 and written[0] + written[-1] in ('""', "''", "“”", "‘’"):
        return written[1:-1]
    return written


def read_value(written: str) -> Any:
    """A number, truth value or date if it is written as one without quotes, else text."""
    if (name := read_name(written)) != written:
        return name
    plain = written if written.isascii() else written.translate(_DASHES)
    try:
        if _NUMBER.fullmatch(plain):
            return int(plain) if plain.lstrip("+-").isdigit() else float(plain)
        if _MOMENT.fullmatch(plain):
            return (date if len(plain) == 10 else datetime).fromisoformat(plain)
    except ValueError:  # no such date, or more digits than Python reads
        return written
    return {"True": True, "False": False, "-": "-"}.get(plain, written)
