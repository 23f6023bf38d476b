"""NumPy and MATLAB arrays. The first axis counts rows, and any further ones are flattened."""

import math
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl

from workings.arrays import Array
from workings.errors import DataError
from workings.readers.names import numbered
from workings.readers.opened import Opened, block_rows, in_sequence, parsing
from workings.readers.request import Request
from workings.readers.source import Source, choose_part

MAX_ARRAY_BYTES = 4 << 30


def open_npy(path: Path, source: Source, request: Request) -> Opened:
    def load() -> Array:
        # Mapped anew for each block, so that the pages of the last one are let go.
        with parsing("a NumPy array"):
            return np.load(path, mmap_mode="r")

    with parsing("a NumPy array"), path.open("rb") as stream:
        shape, dtype = _stored_shape(stream)
    _check(shape, dtype, request, held=False)
    return _open_array(load, request)


def open_npz(path: Path, source: Source, request: Request) -> Opened:
    with parsing("a NumPy archive"), zipfile.ZipFile(path) as archive:
        names = [name.removesuffix(".npy") for name in archive.namelist()]
        name = choose_part(source.part, names, "array", str(source.path or "FILE"))
        with archive.open(f"{name}.npy") as stream:
            _check(*_stored_shape(stream), request, held=True)
            stream.seek(0)
            array = np.lib.format.read_array(stream, allow_pickle=False)
    return _open_array(lambda: array, request)


def open_mat(path: Path, source: Source, request: Request) -> Opened:
    from scipy.io import matlab

    with parsing("a MATLAB file"), path.open("rb") as stream:
        if matlab.matfile_version(stream)[0] == 2:
            raise DataError("It is in MATLAB's 7.3 format. Save it again with -v7.")
        variables = {name: (shape, kind) for name, shape, kind in matlab.whosmat(stream)}
        name = choose_part(source.part, list(variables), "variable", str(source.path or "FILE"))
        shape, kind = variables[name]
        if kind in ("struct", "object", "function", "opaque"):
            raise DataError(f"Variable {name!r} is a {kind}. Save its values as a plain matrix.")
        _check(shape, np.dtype(float), request, held=True)
        array = matlab.loadmat(stream, variable_names=[name], spmatrix=False)[name]
        array = array.toarray() if kind == "sparse" or hasattr(array, "toarray") else array
        if kind == "cell":
            cells = [str(cell.item()) if cell.size else "" for cell in array.flat]
            array = np.array(cells, dtype=str).reshape(array.shape)
    return _open_array(lambda: array, request)


def _check(shape: tuple[int, ...], dtype: np.dtype, request: Request, held: bool) -> None:
    if dtype.hasobject:
        raise DataError(
            "It holds pickled Python objects, which could run code. Save numbers or plain text."
        )
    if not shape:
        raise DataError("It holds one value, not a table.")
    request.check_size(shape[0], math.prod(shape[1:]) if shape[0] > 1 else 1, held)
    if held and math.prod(shape) * dtype.itemsize > MAX_ARRAY_BYTES:
        raise DataError(f"It unpacks to more than the limit of {MAX_ARRAY_BYTES:,} bytes.")


def _open_array(load: Callable[[], Array], request: Request) -> Opened:
    if request.as_column and load().ndim == 2 and len(load()) == 1:
        row = load().T
        load = lambda: row  # noqa: E731
    shape, fields = load().shape, load().dtype.names
    request.check_size(1, math.prod(shape[1:]))
    names = list(fields or numbered(math.prod(shape[1:])))
    if len(shape) > 2:
        sides = " × ".join(map(str, shape[1:]))
        request.decide(f"Each {sides} item is flattened into {len(names):,} columns, row by row.")
    step = block_rows(len(names)) if request.streaming else max(shape[0], 1)
    frames = (_frame(load()[start : start + step], names) for start in range(0, shape[0], step))
    return Opened(names, in_sequence(frames), named=fields is not None)


def _frame(array: Array, names: list[str]) -> pl.DataFrame:
    if array.dtype.names:
        return pl.DataFrame({name: _native(array[name].reshape(len(array))) for name in names})
    columns = np.array(_native(array).reshape(len(array), len(names)).T, order="C")
    return pl.DataFrame(
        [pl.Series(name, column) for name, column in zip(names, columns, strict=True)]
    )


def _native(array: Array) -> Array:
    """The same values in a type that polars takes."""
    match array.dtype.kind:
        case "f":
            return array.astype(np.float32 if array.itemsize <= 4 else np.float64, copy=False)
        case "i" | "u" | "b" | "U":
            return array.astype(array.dtype.newbyteorder("="), copy=False)
        case "S":
            return np.strings.decode(array, "utf-8", "replace")
        case "M":
            return array.astype("datetime64[us]")
    raise DataError(f"It holds values of type {array.dtype}, which no model takes.")


def _stored_shape(stream: IO[bytes]) -> tuple[tuple[int, ...], np.dtype[Any]]:
    """What the header of a .npy file promises, before any room is made for it."""
    npy = np.lib.format
    first_version = npy.read_magic(stream) == (1, 0)
    read = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
    shape, _, dtype = read(stream)
    return shape, dtype
