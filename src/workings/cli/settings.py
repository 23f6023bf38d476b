"""Model settings as they are typed: ``--set max_depth=3`` and ``--grid C=0.1,1,10``."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from workings.errors import SettingError

_WORDS = {"none": None, "true": True, "false": False}


def parse_settings(pairs: Iterable[str]) -> dict[str, Any]:
    """``["max_depth=3", "class_weight=yes:5,no:1"]`` as keyword arguments."""
    return {name: _setting(text) for name, text in _split(pairs, "--set max_depth=3").items()}


def parse_grid(pairs: Iterable[str]) -> dict[str, list[Any]]:
    """``["C=0.1,1"]`` as a grid; ``n_neighbors=1..5`` stands for each whole number between."""
    return {
        name: [value for item in text.split(",") if item.strip() for value in _values(item)]
        for name, text in _split(pairs, "--grid C=0.1,1,10").items()
    }


def match_class_weight(settings: dict[str, Any], classes: Iterable[Any]) -> dict[str, Any]:
    """Replace the typed names in a `class_weight` by the classes that are spelt that way."""
    if not isinstance(weights := settings.get("class_weight"), dict):
        return settings
    spelt = {str(label): label for label in classes}
    if unknown := [name for name in weights if name not in spelt]:
        raise SettingError(f"class_weight names {unknown[0]!r}; the classes are {sorted(spelt)}.")
    return settings | {"class_weight": {spelt[name]: w for name, w in weights.items()}}


def _split(pairs: Iterable[str], example: str) -> dict[str, str]:
    texts: dict[str, str] = {}
    for pair in pairs:
        name, _, text = pair.partition("=")
        name = name.strip().replace("-", "_")
        if not name or not text.strip(", "):
            raise SettingError(f"Expected NAME=VALUE, as in {example}; got {pair!r}.")
        if name in texts:
            raise SettingError(f"{name} is given twice.")
        texts[name] = text
    return texts


def _setting(text: str) -> Any:
    if ":" not in text:
        return _value(text)
    items = (item.rpartition(":") for item in text.split(","))
    return {label.strip(): _value(weight) for label, _, weight in items}


def _values(text: str) -> Iterable[Any]:
    if span := re.fullmatch(r"\s*(\d{1,4})\.\.(\d{1,4})\s*", text):
        low, high = sorted(map(int, span.groups()))
        return range(low, high + 1)
    return [_setting(text)]


def _value(text: str) -> Any:
    text = text.strip()
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return _WORDS.get(text.lower(), text)
