"""A cell's settings in words."""

from collections.abc import Mapping
from typing import Any


def short_names(params: Mapping[str, Any]) -> dict[str, Any]:
    """Drop the pipeline's prefixes from the names, where that leaves them distinct."""
    names = [name.rpartition("__")[2] for name in params]
    distinct = len(set(names)) == len(names)
    return dict(zip(names if distinct else params, params.values(), strict=True))


def show_value(value: Any) -> str:
    return f"{value:.6g}" if isinstance(value, float) else " ".join(str(value).split())


def show_settings(params: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={show_value(value)}" for name, value in short_names(params).items())
