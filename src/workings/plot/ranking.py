"""Scores side by side, each with its interval."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from workings.plot import canvas, palette
from workings.plot.lettering import font, shown


def plot_ranking(
    names: Sequence[str],
    scores: Any,
    lows: Any,
    highs: Any,
    *,
    baseline: float | None,
    metric: str,
    style: str = ".1%",
    ax: Axes | None = None,
) -> Axes:
    """Draw a dot and an interval for each model, from the top down in the order given.

    The first of the highest scores is picked out, and `baseline` is a dashed line. `style` is
    the format of the scores.

    Examples
    --------
    >>> ax = plot_ranking(["svm"], [0.9], [0.8], [0.95], baseline=0.5, metric="accuracy")
    >>> ax.get_xlabel()
    'Accuracy'
    """
    scores, labels = np.asarray(scores, dtype=float), [shown(name, 44) for name in names]
    pitch = 0.36 if any("\n" in label for label in labels) else 0.29
    ax = canvas.axes(ax, 5.2 + canvas.inches(labels), 0.85 + pitch * len(labels))
    rows, best = np.arange(len(labels)), np.nan_to_num(scores, nan=-np.inf).argmax()
    colours = [palette.HIGHLIGHT if row == best else palette.ACCENT for row in rows]
    ax.hlines(rows, lows, highs, colors=colours, linewidth=1.6)
    ax.scatter(scores, rows, s=42, c=colours, edgecolors="white", linewidths=0.8, zorder=3)
    for row, score in enumerate(scores):
        text = "no score" if np.isnan(score) else _written(score, style)
        look: dict[str, Any] = {"size": canvas.SIZE - 0.5, "color": palette.INK}
        look |= font(bold=row == best)
        ax.text(1.02, row, text, transform=ax.get_yaxis_transform(), va="center", **look)
    if baseline is not None:
        _mark_baseline(ax, baseline, f"baseline {_written(baseline, style)}")
    canvas.name_ticks(ax, "y", rows, labels)
    canvas.name_axes(ax, score_name(metric))
    if style.endswith("%"):
        ax.xaxis.set_major_formatter(canvas.percentages())
    canvas.open_frame(ax, "x")
    ax.set_ylim(len(labels) - 0.4, -0.6)
    ax.spines["left"].set_visible(False)
    ax.tick_params(axis="y", length=0)
    return ax


def _mark_baseline(ax: Axes, baseline: float, text: str) -> None:
    """A line, unless it lies so far below the scores that it would squeeze them together."""
    low, high = ax.get_xlim()
    look: dict[str, Any] = {"va": "bottom", "size": canvas.SIZE - 1, "color": palette.GREY}
    if low - baseline > 1.5 * (high - low):
        ax.text(0, 1.01, f"← {text}", transform=ax.transAxes, **look)
    else:
        ax.axvline(baseline, color=palette.GREY, linestyle=(0, (4, 3)), linewidth=1)
        ax.text(baseline, 1.01, text, transform=ax.get_xaxis_transform(), ha="center", **look)


def _written(score: float, style: str) -> str:
    text = format(score, style)
    return ">99.9%" if text == "100.0%" and score < 1 - 1e-12 else text


def score_name(metric: str) -> str:
    """A scorer's name as an axis label."""
    words = metric.replace("_", " ").replace("roc auc", "ROC AUC")
    return words[:1].upper() + words[1:]
