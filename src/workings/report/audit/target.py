"""Is the target a column of classes at all?"""

from typing import Any

import numpy as np

from workings.encoding import label_array
from workings.encoding.labels import factorize
from workings.errors import DataError


def check_target(y: Any, name: str) -> None:
    """Refuse a target that is a measurement or an identifier, or has one class."""
    classes, codes = factorize(label_array(y))
    sizes = np.bincount(codes)
    kinds, rows = len(classes), int(sizes.sum())
    advice = "Name the column of classes as the target (--target)"
    if kinds < 2:
        held = f"only the class {classes.tolist()[0]!r}" if kinds else "no labels"
        raise DataError(f"The target {name!r} has {held}, so there is nothing to learn. {advice}.")
    crowded = kinds > 20 and kinds > rows / 3
    if classes.dtype.kind in "fiu":
        # The whole numbers of a measurement, unlike codes for classes, thin out at the ends.
        tails = kinds > 20 and min(sizes[0], sizes[-1]) * 10 < sizes.max()
        if crowded or tails or (classes != np.floor(classes)).any():
            raise DataError(
                f"The target {name!r} looks continuous: it has {kinds:,} different numbers from "
                f"{classes[0]:g} to {classes[-1]:g} in {rows:,} rows. It is probably a "
                f"measurement, and these models predict classes. {advice}, cut this one into "
                "bands, or read it as text (--category) if its values really are classes."
            )
    elif crowded:
        raise DataError(
            f"The target {name!r} has {kinds:,} different values in {rows:,} rows. It is probably "
            f"an identifier, a date or free text. {advice}."
        )
