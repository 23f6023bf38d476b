"""Users' names as text that matplotlib draws literally, in any script, without a warning."""

import textwrap
import unicodedata
from functools import cache
from pathlib import Path
from typing import Any

from matplotlib import font_manager, get_data_path
from matplotlib.ft2font import FT2Font, LoadFlags

_BUNDLED = "DejaVu Sans"


def shown(name: object, columns: int = 28, lines: int = 2) -> str:
    """A name wrapped to a width. One too long for its lines loses its middle.

    A character that no installed font has is spelt as its code point, so that two names never
    turn into the same row of boxes.
    """
    text = unicodedata.normalize("NFC", str(name)).translate({9: " ", 10: " ", 13: " "})
    text = "".join(c if _family(c) else ascii(c)[1:-1] for c in text)
    if len(text) <= columns:
        return text
    wrapped = textwrap.wrap(text, columns, break_on_hyphens=False)
    if len(wrapped) > lines:
        half = columns // 2
        wrapped[lines - 1 :] = [f"{wrapped[lines - 1][: half - 1]}…{text[-half:]}"]
    return "\n".join(wrapped)


def font(*texts: str, bold: bool = False) -> dict[str, Any]:
    """The properties under which text from `shown` is drawn as it is."""
    others = {_family(c) for c in set("".join(texts))} - {_BUNDLED, ""}
    return {
        "family": [_BUNDLED, *sorted(others)],
        "weight": "bold" if bold and not others else "normal",  # a fallback may have no bold
        "parse_math": False,
        "usetex": False,
    }


def width(text: str, size: float, bold: bool = False) -> float:
    """The width in points of the longest line, from glyph advances: no renderer is needed."""
    return size * max(sum(_advance(c, bold) for c in line) for line in text.split("\n"))


@cache
def _bundled(bold: bool) -> FT2Font:
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    face = FT2Font(str(Path(get_data_path(), "fonts", "ttf", name)))
    face.set_size(100, 72)
    return face


@cache
def _family(character: str) -> str:
    """The first font that has the character, or "" if none has."""
    if unicodedata.category(character) in ("Cc", "Cs", "Cn", "Co", "Zl", "Zp"):
        return ""
    if _bundled(False).get_char_index(ord(character)):
        return _BUNDLED
    return next((name for name, codes in _installed() if ord(character) in codes), "")


@cache
def _installed() -> list[tuple[str, frozenset[int]]]:
    """Each upright regular font and its characters; sans-serif ones first."""
    files = {
        entry.name: entry.fname
        for entry in font_manager.fontManager.ttflist
        if (entry.style, entry.weight) == ("normal", 400) and "Last Resort" not in entry.name
    }
    names = sorted(files, key=lambda name: ("Sans" not in name, name))
    return [(name, frozenset(FT2Font(files[name]).get_charmap())) for name in names]


@cache
def _advance(character: str, bold: bool) -> float:
    face = _bundled(bold)
    if not face.get_char_index(ord(character)):
        return 1.0  # an ideograph is one em wide, and little else is wider
    return face.load_char(ord(character), LoadFlags.NO_HINTING).linearHoriAdvance / 65536 / 100
