"""Checks of parameter values. Each returns the value, or raises a message that names it."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np

from workings.errors import SettingError


def one_of(name: str, value: Any, *choices: str | None) -> Any:
    if not (value is None or isinstance(value, str)) or value not in choices:
        raise SettingError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")
    return value


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise SettingError(f"{name} must be True or False; got {value!r}.")
    return bool(value)


def whole(name: str, value: Any, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise SettingError(f"{name} must be a whole number of at least {least}; got {value!r}.")
    return int(value)


def number(
    name: str, value: Any, low: float = -math.inf, high: float = math.inf, *, strict: bool = False
) -> float:
    """A finite number from `low` to `high`; with `strict`, not equal to either."""
    if isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value):
        x = float(value)
        if low < x < high or (not strict and x in (low, high)):
            return x
    words = ("above", "below") if strict else ("at least", "at most")
    bounds = [f" {w} {b:g}" for w, b in zip(words, (low, high), strict=True) if math.isfinite(b)]
    raise SettingError(f"{name} must be a finite number{' and'.join(bounds)}; got {value!r}.")
