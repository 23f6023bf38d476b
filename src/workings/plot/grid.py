"""The scores of a parameter search."""

import math
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from workings.arrays import Floats
from workings.errors import SettingError
from workings.plot import canvas, curve, palette
from workings.plot.heat import Heat
from workings.plot.lettering import font, shown
from workings.plot.ranking import plot_ranking, score_name

_MAX_COLUMNS, _MAX_ROWS, _MAX_CURVES, _MAX_RANKED = 12, 60, 6, 20
_MAX_WITH_NUMBERS = 400


class _Cells(NamedTuple):
    """A search, one entry for each cell."""

    settings: list[dict[str, str]]  # as text, and only those that vary
    numbers: list[dict[str, float]]  # those of the settings that are numbers
    means: Floats
    spreads: Floats
    best: int
    metric: str

    def values(self, name: str) -> list[str]:
        """A setting's values: numbers ascending, then the others in the order of the search."""
        found = {
            cell[name]: numbers.get(name, np.inf)
            for cell, numbers in zip(self.settings, self.numbers, strict=True)
            if name in cell
        }
        return sorted(found, key=found.__getitem__)

    def is_ordered(self, name: str) -> bool:
        return all(name in numbers for numbers in self.numbers)

    def describe(self, cell: int, names: list[str]) -> str:
        settings = self.settings[cell]
        return ", ".join(f"{name} = {settings[name]}" for name in names if name in settings)


def plot_grid(search: Any, *, ax: Axes | None = None) -> Axes:
    """Draw the cross-validated scores of a fitted search, with the chosen cell marked.

    One numeric setting gives a curve, in a band of one standard deviation over the folds. Two give
    a heat map, and more (several kernels, say) a block of it for each. A search that is no grid
    gives a ranking of its best cells.

    Parameters
    ----------
    search : fitted search
        Anything with scikit-learn's `cv_results_`.
    ax : matplotlib.axes.Axes, optional
        By default, a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import workings as wk
    >>> from sklearn.datasets import load_iris
    >>> search = wk.GridSearchCV(wk.DecisionTreeClassifier(), {"max_depth": [1, 2, 3]})
    >>> plot_grid(search.fit(*load_iris(return_X_y=True))).get_xlabel()
    'max_depth'
    """
    cells = _read(search)
    names = list(dict.fromkeys(name for cell in cells.settings for name in cell))
    everywhere = [name for name in names if all(name in cell for cell in cells.settings)]
    if not everywhere or (len(names) == 1 and not cells.is_ordered(names[0])):
        return _ranking(cells, names, ax)
    across = max(everywhere, key=lambda name: (cells.is_ordered(name), len(cells.values(name))))
    rest = [name for name in names if name != across]
    n_columns = len(cells.values(across))
    n_rows = len({cells.describe(cell, rest) for cell in range(len(cells.means))})
    if n_rows * n_columns > 2 * len(cells.means):
        return _ranking(cells, names, ax)
    wide = n_columns > _MAX_COLUMNS
    if cells.is_ordered(across) and (not rest or (wide and n_rows <= _MAX_CURVES)):
        return _curves(cells, across, rest, ax)
    if max(n_rows, n_columns) > _MAX_ROWS:
        return _ranking(cells, names, ax)
    return _heat_map(cells, across, rest, ax)


def _read(search: Any) -> _Cells:
    results = getattr(search, "cv_results_", None)
    if results is None:
        raise SettingError("plot_grid needs a fitted search, such as GridSearchCV(...).fit(X, y).")
    scorers = [key.removeprefix("mean_test_") for key in results if key.startswith("mean_test_")]
    refit, scoring = getattr(search, "refit", None), getattr(search, "scoring", None)
    key = refit if refit in scorers else scorers[0]
    metric = key if key != "score" else "accuracy" if scoring is None else scoring
    means = np.asarray(results[f"mean_test_{key}"], dtype=float)
    # A pipeline's prefixes say nothing, unless two steps have a setting of the same name.
    full = {name for cell in results["params"] for name in cell}
    ends = {name: name.rpartition("__")[2] for name in full}
    short = ends if len(set(ends.values())) == len(full) else {name: name for name in full}
    cells = [{short[name]: value for name, value in cell.items()} for cell in results["params"]]
    digits = _digits(cells)
    texts = [{name: _text(value, digits) for name, value in cell.items()} for cell in cells]
    varied = {name for name in short.values() if len({cell.get(name) for cell in texts}) > 1}
    return _Cells(
        [{name: cell[name] for name in cell if name in varied} for cell in texts],
        [{name: float(cell[name]) for name in cell if _is_number(cell[name])} for cell in cells],
        means,
        np.asarray(results[f"std_test_{key}"], dtype=float),
        int(getattr(search, "best_index_", np.nan_to_num(means, nan=-np.inf).argmax())),
        score_name(f"cross-validated {metric if isinstance(metric, str) else 'score'}"),
    )


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _digits(cells: list[dict[str, Any]]) -> int:
    """As many digits as it takes to tell the values of each setting apart."""
    floats = {(name, v) for cell in cells for name, v in cell.items() if isinstance(v, float)}
    enough = (n for n in range(6, 17) if len({(k, _text(v, n)) for k, v in floats}) == len(floats))
    return next(enough, 17)


def _text(value: Any, digits: int) -> str:
    if isinstance(value, float):
        return f"{value:.{digits}g}"
    return str(getattr(value, "__name__", value))


def _ranking(cells: _Cells, names: list[str], ax: Axes | None) -> Axes:
    others = np.arange(len(cells.means)) != cells.best
    top = np.lexsort((-cells.means, others))[:_MAX_RANKED]
    labels = [cells.describe(cell, names) or "the only cell" for cell in top]
    means, spreads = cells.means[top], cells.spreads[top]
    metric = f"{cells.metric} ± one standard deviation"
    ax = plot_ranking(
        labels,
        means,
        means - spreads,
        means + spreads,
        baseline=None,
        metric=metric,
        style=".3f",
        ax=ax,
    )
    if len(top) < len(cells.means):
        _caption(ax, f"The best {len(top)} of {len(cells.means):,} cells")
    return ax


def _curves(cells: _Cells, across: str, rest: list[str], ax: Axes | None) -> Axes:
    x = np.array([numbers[across] for numbers in cells.numbers])
    lines: dict[str, list[int]] = {}
    for cell in np.argsort(x, kind="stable"):
        lines.setdefault(cells.describe(cell, rest), []).append(cell)
    ax = canvas.axes(ax, 5.8, 3.1 + 0.2 * (len(lines) // 3))
    handles = [
        curve.draw_curve(ax, x[line], cells.means[line], cells.spreads[line], position)
        for position, line in enumerate(lines.values())
    ]
    handles.append(curve.ring(ax, x[cells.best], cells.means[cells.best]))
    names = [name or "mean ± one standard deviation" for name in lines]
    names.append(f"chosen: {cells.describe(cells.best, [across])}")
    curve.legend_above(ax, handles, [shown(name, 30) for name in names])
    curve.scale_settings(ax, x)
    canvas.name_axes(ax, across, cells.metric)
    canvas.open_frame(ax, "y")
    return ax


def _heat_map(cells: _Cells, across: str, rest: list[str], ax: Axes | None) -> Axes:
    # The rows run through the setting with most values, in a block for each choice of the others.
    down = max(rest, key=lambda n: (any(n in c for c in cells.numbers), len(cells.values(n))))
    others = [name for name in rest if name != down]
    blocks = [cells.describe(cell, others) for cell in range(len(cells.means))]
    keys = [
        (block, cell.get(down, "–")) for block, cell in zip(blocks, cells.settings, strict=True)
    ]
    rows: list[tuple[str, str | None]] = []  # None stands for a block's heading
    for block in dict.fromkeys(blocks):
        rows += [(block, None)] * bool(others)
        rows += [(block, value) for value in [*cells.values(down), "–"] if (block, value) in keys]
    columns = cells.values(across)
    places = [
        (rows.index(key), columns.index(cell[across]))
        for key, cell in zip(keys, cells.settings, strict=True)
    ]
    table = np.full((len(rows), len(columns)), np.nan)
    table[tuple(np.transpose(places))] = cells.means
    left = {row: shown(value, 24, 1) for row, (_, value) in enumerate(rows) if value is not None}
    below = [shown(value, 24, 1) for value in columns]
    numbered = len(places) <= _MAX_WITH_NUMBERS
    cell = max(0.5 if numbered else 0.2, min(1.2, 4.2 / len(columns)))
    slanted = canvas.inches(below) > 0.95 * cell
    wide = cell * len(columns) + canvas.inches(list(left.values())) + (0.6 if numbered else 1.5)
    high = len(rows) * min(0.42, max(0.22, 2.4 / len(rows))) + 0.9 + slanted * canvas.inches(below)
    ax = canvas.axes(ax, wide, high)
    _shade(ax, table, places, cells, numbered)
    for row, (block, value) in enumerate(rows):
        if value is None:
            heading = shown(block, 60, 1)
            style = font(heading, bold=True)
            ax.text(-0.48, row + 0.28, heading, size=canvas.SIZE - 0.5, color=palette.INK, **style)
    canvas.name_ticks(ax, "x", range(len(columns)), below, slanted)
    canvas.name_ticks(ax, "y", list(left), list(left.values()))
    canvas.name_axes(ax, across, down)
    _caption(ax, f"{cells.metric}; the chosen cell is framed")
    return ax


def _shade(
    ax: Axes, table: Floats, places: list[tuple[int, int]], cells: _Cells, numbered: bool
) -> None:
    scored = cells.means[np.isfinite(cells.means)]
    low, high = (scored.min(), scored.max()) if len(scored) else (0.0, 1.0)
    heat = Heat(ax, table, low - 0.08 * (high - low or 1), high)
    if numbered:
        for cell, (place, mean) in enumerate(zip(places, cells.means, strict=True)):
            text = "failed" if np.isnan(mean) else f"{mean:.3f}"
            heat.write(*place, text, canvas.SIZE - 1, bold=cell == cells.best)
    else:
        heat.add_key(cells.metric)
    row, column = places[cells.best]
    frame = Rectangle((column - 0.5, row - 0.5), 1, 1, fill=False, linewidth=2, clip_on=False)
    frame.set(edgecolor=palette.colour(1), zorder=3)
    ax.add_patch(frame)


def _caption(ax: Axes, text: str) -> None:
    text = shown(text, 70)
    ax.set_title(text, loc="left", size=canvas.SIZE - 0.5, color=palette.GREY, **font(text))
