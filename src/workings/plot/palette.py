"""The colour and the mark of each class, by its position. Colour is never the only cue."""

INK, GREY, FAINT = "#1a1a1a", "#666666", "#d9d9d9"
# Okabe and Ito's colours, then some of Paul Tol's; both sets were made for colour-blind readers.
_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288"),
    *("#999933", "#882255", "#44aa99", "#777777", "#ddcc77", "#117733"),
)
# One fewer than the colours, so that 156 classes pass before a pair comes round again.
_MARKERS = "os^DvP<X>pdh"
ACCENT, HIGHLIGHT = _COLOURS[0], _COLOURS[5]


def colour(position: int) -> str:
    return _COLOURS[position % len(_COLOURS)]


def marker(position: int) -> str:
    return _MARKERS[position % len(_MARKERS)]


def tint(position: int, strength: float = 0.2) -> str:
    """A class's colour mixed with white: opaque, so that overlaps do not show."""
    parts = bytes.fromhex(colour(position)[1:])
    return "#" + bytes(round(255 - strength * (255 - part)) for part in parts).hex()
