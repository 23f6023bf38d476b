"""A model as JSON and a list of arrays, and back.

Null, booleans, finite numbers, strings and lists stand for themselves. Any other value is an
object whose "type" says what it is.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from datetime import date, datetime
from typing import Any, NoReturn

import numpy as np
from sklearn.base import BaseEstimator

from workings.arrays import Array
from workings.errors import SettingError
from workings.modelfile.checks import check_estimator, check_record
from workings.modelfile.kinds import ESTIMATORS, RECORDS, name_of

SUPPORTED = (
    "A model file holds this package's estimators, alone or inside a Pipeline, GridSearchCV or "
    "ResampledClassifier, and scikit-learn's StandardScaler, MinMaxScaler and SimpleImputer."
)
# Settings that only fitting uses, and that may be code.
_FITTING_ONLY = ("criterion", "cv", "scoring", "refit", "memory", "client", "random_state")


@dataclass(frozen=True)
class NotSaved:
    """Stands in a loaded model for a function or object that only fitting needs."""

    __name__ = property(lambda self: self.name)
    name: str

    def __call__(self, *_: Any, **__: Any) -> NoReturn:
        raise SettingError(
            f"This model was fitted with {self.name}, and a model file holds no code. It still "
            "predicts; for anything that needs that setting, give it again with set_params."
        )

    split = get_n_splits = __call__  # in place of a cross-validator


class Packer:
    """Turns values into JSON, gathering their arrays."""

    def __init__(self) -> None:
        self.arrays: list[Array] = []

    def pack(self, value: Any, setting: str | None = None) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"type": "float", "value": str(value)}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, np.ndarray):
            return self._array(value, setting)
        if (name := name_of(value)) in ESTIMATORS:
            return self._estimator(name, value)
        if name in RECORDS:
            names = [f.name for f in fields(value)] if is_dataclass(value) else value._fields
            return {"type": name, "fields": {n: self.pack(getattr(value, n)) for n in names}}
        if setting == "cv" and not isinstance(value, NotSaved):
            return {"type": "not-saved", "name": f"cv={type(value).__name__}"}
        if type(value) in (list, tuple, range):
            items = [self.pack(item, setting) for item in value]
            return {"type": "tuple", "items": items} if isinstance(value, tuple) else items
        if isinstance(value, dict):
            items = [[self.pack(k), self.pack(v, _setting(k) or setting)] for k, v in value.items()]
            return {"type": "dict", "items": items}
        return self._other(value, setting)

    def _other(self, value: Any, setting: str | None) -> Any:
        if isinstance(value, date):
            kind = "datetime" if isinstance(value, datetime) else "date"
            return {"type": kind, "value": value.isoformat()}
        if isinstance(value, np.dtype):
            return {"type": "dtype", "value": value.str}
        if isinstance(value, NotSaved):
            return {"type": "not-saved", "name": value.name}
        if setting in ("memory", "client", "random_state"):
            return None
        if setting is not None and not isinstance(value, BaseEstimator):
            return {"type": "not-saved", "name": getattr(value, "__name__", type(value).__name__)}
        raise SettingError(f"A {type(value).__name__} cannot be saved. {SUPPORTED}")

    def _array(self, array: Array, setting: str | None) -> Any:
        if isinstance(array, np.ma.MaskedArray):
            data, mask = array.data, np.ma.getmaskarray(array)
            data = np.where(mask, np.zeros_like(data), data)  # under the mask it is anything
            return {"type": "masked", "data": self.pack(data, setting), "mask": self.pack(mask)}
        if array.dtype.kind in "OT":
            items = [self.pack(item, setting) for item in array.flat]
            return {"type": "objects", "shape": list(array.shape), "items": items}
        self.arrays.append(array)
        return {"type": "array", "index": len(self.arrays) - 1}

    def _estimator(self, name: str, model: Any) -> Any:
        if getattr(model, "indicator_", None) is not None:
            raise SettingError("A SimpleImputer with add_indicator=True cannot be saved.")
        settings = model.get_params(deep=False)
        for place in ("memory", "client"):  # they belong to one machine
            settings.pop(place, None)
        state = [n for n in getattr(model, "_state", ESTIMATORS[name].state) if n in vars(model)]
        return {
            "type": name,
            "settings": {n: self.pack(value, _setting(n)) for n, value in settings.items()},
            "state": {n: self.pack(getattr(model, n)) for n in state},
        }


def _setting(key: Any) -> str | None:
    """The fitting-only setting that a name such as "param_model__criterion" ends in."""
    name = str(key).removeprefix("param_").rpartition("__")[2]
    return name if name in _FITTING_ONLY else None


def unpack(packed: Any, array: Callable[[int], Array]) -> Any:
    """The value that `Packer` packed. Anything amiss raises an ordinary exception."""
    if isinstance(packed, list):
        return [unpack(item, array) for item in packed]
    if not isinstance(packed, dict):
        return packed

    def named(part: str) -> dict[str, Any]:
        return {name: unpack(item, array) for name, item in packed[part].items()}

    match kind := packed["type"]:
        case "float":
            return float(packed["value"])
        case "date":
            return date.fromisoformat(packed["value"])
        case "datetime":
            return datetime.fromisoformat(packed["value"])
        case "dtype":
            return np.dtype(str(packed["value"]))
        case "not-saved":
            return NotSaved(str(packed["name"]))
        case "tuple":
            return tuple(unpack(packed["items"], array))
        case "dict":
            return dict(unpack(packed["items"], array))
        case "array":
            return array(packed["index"])
        case "objects":
            items = unpack(packed["items"], array)
            return np.fromiter(items, object, len(items)).reshape(packed["shape"])
        case "masked":
            return np.ma.MaskedArray(unpack(packed["data"], array), unpack(packed["mask"], array))
    if kind in RECORDS:
        return check_record(RECORDS[kind].load()(**named("fields")))
    if kind not in ESTIMATORS:
        raise ValueError(f"it holds an unknown kind of part, {kind!r}")
    model, state = ESTIMATORS[kind].load()(**named("settings")), named("state")
    if strange := set(state) - set(getattr(model, "_state", ESTIMATORS[kind].state)):
        raise ValueError(f"a {kind} has no {strange.pop()!r}")
    vars(model).update(state)
    return check_estimator(kind, model) if state or kind == "pipeline" else model
