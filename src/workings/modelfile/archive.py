"""Save and load. The file is a zip archive of model.json and numbered .npy arrays."""

import json
import zipfile
from dataclasses import asdict, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from workings.encoding.schema import Column
from workings.errors import ModelFileError, SettingError
from workings.estimator.base import Classifier, TableEstimator
from workings.estimator.wrappers import unwrap
from workings.files import PathLike, replacing
from workings.modelfile.arrays import read_array, write_array
from workings.modelfile.checks import check_whole, require
from workings.modelfile.values import SUPPORTED, Packer, unpack
from workings.readers.layout import Layout
from workings.readers.options import ReadOptions
from workings.version import __version__

FORMAT, VERSION = "workings-model", 1
MAX_UNPACKED_BYTES = 8 << 30
MAX_JSON_BYTES = 256 << 20
_CONTENTS = "model.json"


class SavedModel(NamedTuple):
    model: Any
    layout: Layout


def save(model: Any, path: PathLike, *, layout: Layout | None = None) -> None:
    """Write a fitted model to one file of plain arrays and JSON, whole or not at all.

    Parameters
    ----------
    model : estimator
        A fitted estimator of this package, alone or in a `Pipeline`, `GridSearchCV` or
        `ResampledClassifier`. A pipeline may have `Standardizer` and scikit-learn's
        `StandardScaler`, `MinMaxScaler` and `SimpleImputer`. A function given as a criterion is
        kept by name only: the loaded tree predicts, but needs the function again to be refitted.
    path : str or path
    layout : Layout, optional
        How the training file was read, which the commands record to read new files alike.

    Examples
    --------
    >>> import tempfile, workings as wk
    >>> model = wk.NearestCentroid().fit([[0], [10]], ["low", "high"])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     wk.save(model, f"{folder}/model.wk")
    ...     print(wk.load(f"{folder}/model.wk").predict([[1]]))
    ['low']
    """
    packer = Packer()
    contents = {"format": FORMAT, "version": VERSION, "written_by": f"workings {__version__}"}
    contents |= {"reading": _reading(layout), "model": packer.pack(model)}
    _check_savable(model)
    text = json.dumps(contents, allow_nan=False, separators=(",", ":")).encode()
    _check_size(len(text), len(text) + sum(array.nbytes for array in packer.arrays), "The model")
    with replacing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        # A bare ZipInfo has a fixed date, so the same model gives the same bytes.
        archive.writestr(zipfile.ZipInfo(_CONTENTS), text, zipfile.ZIP_DEFLATED)
        for index, array in enumerate(packer.arrays):
            write_array(archive, index, array)


def load(path: PathLike) -> Any:
    """Read a model written by `save` or `workings fit`. No code in the file is ever run.

    Raises
    ------
    ModelFileError
        If the file is cut, corrupt, too large, or in a newer format.

    Examples
    --------
    >>> import tempfile, workings as wk
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     wk.save(wk.NearestCentroid().fit([[0], [10]], [0, 1]), f"{folder}/model.wk")
    ...     wk.load(f"{folder}/model.wk")
    NearestCentroid()
    """
    return load_saved(path).model


def load_saved(path: PathLike) -> SavedModel:
    """The model, and how to read rows for it."""
    with Path(path).open("rb") as stream:
        if not stream.read(4).startswith(b"PK"):
            raise ModelFileError(
                f"{path} is not a model file. Make one with `workings fit` or workings.save."
            )
        try:
            with zipfile.ZipFile(stream) as archive:
                return _read(archive, str(path))
        except (ModelFileError, MemoryError):
            raise
        except Exception as error:  # a damaged part can fail in any way while it is checked
            cause = f"no {error}" if isinstance(error, KeyError) else str(error)[:200].rstrip(".")
            raise ModelFileError(
                f"{path} is cut short or corrupt ({cause}). Copy or save it again."
            ) from error


def _read(archive: zipfile.ZipFile, name: str) -> SavedModel:
    if _CONTENTS not in archive.namelist():
        raise ModelFileError(f"{name} is not a model file, or is corrupt: it has no {_CONTENTS}.")
    unpacked = sum(member.file_size for member in archive.infolist())
    _check_size(archive.getinfo(_CONTENTS).file_size, unpacked, name)
    contents = json.loads(archive.read(_CONTENTS))
    require(contents["format"] == FORMAT and contents["version"] >= 1, "its format is unknown")
    if contents["version"] > VERSION:
        raise ModelFileError(
            f"{name} is in format version {contents['version']}, from a newer release; workings "
            f"{__version__} reads up to version {VERSION}. Upgrade workings to load it."
        )
    model = unpack(contents["model"], cache(partial(read_array, archive)))
    check_whole(model)
    return SavedModel(model, _layout(contents["reading"], model))


def _check_size(json_bytes: int, all_bytes: int, name: str) -> None:
    for size, limit in ((json_bytes, MAX_JSON_BYTES), (all_bytes, MAX_UNPACKED_BYTES)):
        if size > limit:
            what = "names and settings" if limit == MAX_JSON_BYTES else "contents"
            raise ModelFileError(f"{name} has {size:,} bytes of {what}; the limit is {limit:,}.")


def _check_savable(model: Any) -> None:
    steps, core, _ = unwrap(model)
    wrapper = hasattr(core, "estimator")
    if not (wrapper or isinstance(core, Classifier)):
        raise SettingError(f"A {type(core).__name__} is not a classifier. {SUPPORTED}")
    fitted = not wrapper and core.__sklearn_is_fitted__()
    if not (fitted and all(hasattr(step, "n_features_in_") for step in steps)):
        raise SettingError("The model is not fitted: call fit first (a search needs refit).")
    try:
        check_whole(model)
    except ValueError as error:
        raise SettingError(f"This model could not be loaded again: {error}.") from None


def _reading(layout: Layout | None) -> dict[str, Any]:
    reading = asdict(replace(layout or Layout(), features=(), classes=()))
    del reading["features"], reading["classes"], reading["partial"]
    return reading


def _layout(reading: dict[str, Any], model: Any) -> Layout:
    layout = Layout(**reading)
    shared = ("separator", "decimal", "dates", "case", "missing")
    options = ReadOptions(**{name: getattr(layout, name) for name in shared})
    texts = [layout.target or "", *layout.columns, *layout.units, *layout.units.values()]
    require(all(isinstance(text, str) for text in texts), "a column's name is not text")
    (features, named), core = _features(model), unwrap(model).model
    return replace(
        layout,
        features=features,
        classes=tuple(core.classes_.tolist()),
        partial=hasattr(core, "places_"),
        columns=tuple(layout.columns),
        named=bool(layout.named and named),
        missing=options.missing,
    )


def _features(model: Any) -> tuple[tuple[Column, ...], bool]:
    """The columns that the model's first step takes, and whether they have names."""
    steps, core, _ = unwrap(model)
    parts = [*steps, core]
    schema = next(part.schema_ for part in parts if isinstance(part, TableEstimator))
    first = parts[0]
    if isinstance(first, TableEstimator):
        return schema.columns, schema.named
    # scikit-learn's steps keep no kinds, but the next of ours does, if no column was dropped.
    width = first.n_features_in_
    names = getattr(first, "feature_names_in_", [f"x{j}" for j in range(width)])
    kinds = schema.columns if len(schema) == width else [Column("")] * width
    columns = tuple(kind._replace(name=str(name)) for kind, name in zip(kinds, names, strict=True))
    return columns, hasattr(first, "feature_names_in_")
