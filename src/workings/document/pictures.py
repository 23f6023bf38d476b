"""A figure as the bytes of a picture, the same on every run."""

import io
from collections.abc import Callable
from typing import Any, Literal

from workings.document.blocks import Figure

Kind = Literal["svg", "png", "pdf"]
# Keeps a picture in a file beside the document, and returns the name of that file.
Attach = Callable[[Figure, Kind], str]

_UNDATED: dict[Kind, dict[str, None]] = {
    "svg": dict.fromkeys(["Date", "Creator", "Format", "Type"]),
    "png": {"Software": None},
    "pdf": dict.fromkeys(["CreationDate", "Creator", "Producer"]),
}


def picture(block: Figure, kind: Kind) -> bytes:
    """Letters in an SVG are outlines, so that it needs no font."""
    import matplotlib

    drawn: Any = block.draw() if callable(block.draw) else block.draw
    stream = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "workings", "svg.fonttype": "path"}):
        drawn.figure.savefig(
            stream, format=kind, dpi=160, metadata=_UNDATED[kind], bbox_inches="tight"
        )
    return stream.getvalue()
