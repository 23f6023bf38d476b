"""An array as a .npy member of the archive.

NumPy's own `write_array` copies what it writes, and its `read_array` makes room for whatever a
header promises. So only the headers are left to NumPy.
"""

import math
import zipfile

import numpy as np
from numpy.lib import format as npy

from workings.arrays import Array
from workings.modelfile.checks import require

_BLOCK = 1 << 18  # bytes that stay in the cache between their checksum and their copy


def write_array(archive: zipfile.ZipFile, index: int, array: Array) -> None:
    member = zipfile.ZipInfo(_name(index))
    with archive.open(member, "w", force_zip64=array.nbytes > 1 << 30) as stream:
        npy.write_array_header_1_0(stream, npy.header_data_from_array_1_0(array))
        for block in _blocks(array):
            stream.write(block)


def read_array(archive: zipfile.ZipFile, index: int) -> Array:
    member = archive.getinfo(_name(index))
    with archive.open(member) as stream:
        require(npy.read_magic(stream) == (1, 0), "an array's header is unknown")
        shape, by_column, dtype = npy.read_array_header_1_0(stream)
        require(dtype.kind in "biufUSMm" and dtype.itemsize, "an array is not of plain values")
        size = stream.tell() + math.prod(shape) * dtype.itemsize
        require(size == member.file_size and max(shape, default=0) < 1 << 40, "an array is cut")
        array = np.empty(shape, dtype, order="F" if by_column else "C")
        for block in _blocks(array):
            require(stream.readinto(block) == len(block), "an array is cut")  # type: ignore[attr-defined]
    return array.astype(dtype.newbyteorder("="), copy=False)


def _name(index: int) -> str:
    return f"arrays/{index:d}.npy"


def _blocks(array: Array) -> list[memoryview]:
    """The bytes in the order of the file. They are the array's own, if it is contiguous."""
    data = array.ravel(order="A").view(np.uint8).data
    return [data[start : start + _BLOCK] for start in range(0, len(data), _BLOCK)]
