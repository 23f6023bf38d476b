"""Short names for the array types in signatures, and the header of a stored array."""

from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]


def stored_shape(stream: IO[bytes]) -> tuple[tuple[int, ...], np.dtype[Any]]:
    """What the header of a .npy file promises, before any room is made for it."""
    npy = np.lib.format
    first_version = npy.read_magic(stream) == (1, 0)
    read = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
    shape, _, dtype = read(stream)
    return shape, dtype
