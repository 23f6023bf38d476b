"""A table of candidate splits with their scores."""

from collections.abc import Container, Sequence
from itertools import zip_longest

import numpy as np

from workings import impurity
from workings.document import Table
from workings.document.formulas import Ratio, plain
from workings.worked import arithmetic as a
from workings.worked.tree.measures import Scoring
from workings.worked.tree.partition import Split
from workings.worked.wording import marked

_BY_HAND = 60  # the most rows for which fractions are easier to check than decimals
_MOST_BRANCHES, _MOST_CLASSES = 4, 5


def scoreboard(
    splits: Sequence[Split], best: Container[int], scoring: Scoring, about: str
) -> Table:
    """`best` holds the positions of the splits to set in bold."""
    # Empty branches, which change no score, let one call score splits of any shape.
    nothing = np.zeros(len(scoring.classes))
    padded = zip_longest(*(split.counts for split in splits), fillvalue=nothing)
    counts, criterion = np.array(list(padded)).swapaxes(0, 1), scoring.criterion
    small = counts[0].sum() <= _BY_HAND and criterion in ("gini", "error")
    inside = impurity.measure(counts, criterion)
    name = scoring.measure.name.removesuffix(" impurity").removeprefix("majority ")
    columns = {
        "Split": list(map(_label, splits)),
        "Counts by branch": [_counts(split) for split in splits],
        f"{name.capitalize()} by branch": [
            _joined([_brief(value, small) for value in values[: len(split.counts)]], ", ")
            for split, values in zip(splits, inside, strict=True)
        ],
        "Expected": _scores(impurity.weighted_impurity(counts, criterion), small),
        "Gain": _scores(impurity.gain(counts, criterion), small),
    }
    if criterion == "gain_ratio":
        columns["Split information"] = a.figures(impurity.split_information(counts))
        columns["Gain ratio"] = a.figures(impurity.gain_ratio(counts))
    caption = f"{about} Counts are [{', '.join(scoring.classes)}]."
    if len(scoring.classes) > _MOST_CLASSES:
        caption = f"{about} Counts are of all classes together."
    rows = [marked(row, i in best) for i, row in enumerate(zip(*columns.values(), strict=True))]
    return Table(list(columns), rows, caption, "lll".ljust(len(columns), "r"))


def _label(split: Split) -> str:
    """A split into levels names them, so that the counts can be told apart."""
    if split.name != split.column.name:
        return split.name
    levels = [
        str(split.column.levels[b.levels[0]]) if b.levels else "missing"
        for b in split.branches[: _MOST_BRANCHES + 1]
    ]
    return f"{split.name} ({_joined(levels, ', ')})"


def _counts(split: Split) -> str:
    counts = split.counts[: _MOST_BRANCHES + 1]
    if counts.shape[1] > _MOST_CLASSES:
        counts = counts.sum(axis=1, keepdims=True)
    return _joined([f"[{', '.join(a.figure(n, 2) for n in branch)}]" for branch in counts], " ")


def _joined(parts: list[str], separator: str) -> str:
    return separator.join(parts[:_MOST_BRANCHES] + ["…"] * (len(parts) > _MOST_BRANCHES))


def _brief(value: float, small: bool) -> str:
    return plain(a.fraction(value)) if small else a.figure(value, 4)


def _scores(values: Sequence[float], small: bool) -> list[str]:
    cells = a.figures(values)
    for i, value in enumerate(values if small else ()):
        if isinstance(ratio := a.fraction(value), Ratio):
            sign = "≈" if a.is_rounded(a.number(value)) else "="
            cells[i] = f"{plain(ratio)} {sign} {cells[i]}"
    return cells
