"""The picture of a tree. It is laid out in points, and its text scales with the axes."""

import re
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.patches import BoxStyle
from matplotlib.text import Text

from workings.estimator import settings
from workings.plot import canvas, palette
from workings.plot.lettering import font, shown, width
from workings.plot.tree_labels import Labels, amount, read_labels
from workings.plot.tree_layout import centres, visible, without_last_level

_LEADING, _PAD, _BAR, _GAP, _STEM = 1.25, 5.0, 3.5, 9.0, 9.0
_MAX_LISTED = 10  # with more classes, a node names only its largest
_PAGE = 13 * 72  # the top of a tree is still legible when this shrinks to a page's width
_LONG_FRACTION = re.compile(r"(\.0*[1-9]\d{3})\d{5,}")
_MAX_POINTS = 150 * 72  # a PDF page ends at 200 inches


class _Line(NamedTuple):
    """Text of one style, perhaps wrapped."""

    text: str
    size: float
    colour: str = palette.INK
    bold: bool = False

    @property
    def width(self) -> float:
        return 1.08 * width(self.text, self.size, self.bold)  # on few pixels, letters round up

    @property
    def height(self) -> float:
        return (self.text.count("\n") + 1) * self.size * _LEADING


class _Node(NamedTuple):
    above: list[_Line]  # the branch that leads here
    inside: list[_Line]
    bar: float

    @property
    def width(self) -> float:
        return max(34, *(line.width for line in self.inside)) + 2 * _PAD

    @property
    def height(self) -> float:
        return _height(self.inside) + self.bar + 1.7 * _PAD

    @property
    def slot(self) -> float:
        return max([self.width, *(line.width for line in self.above)]) + _GAP


class _ScaledText(Text):
    """Text whose size is in data units, so that it fits its box in axes of any size."""

    units = 1.0

    def _rescale(self) -> None:
        (_, low), (_, high) = self.get_transform().transform([(0, 0), (0, self.units)])
        self.set_fontsize(max(1.0, abs(high - low) * 72 / self.figure.dpi))

    def draw(self, renderer: Any) -> None:
        self._rescale()
        super().draw(renderer)

    def get_window_extent(self, renderer: Any = None, dpi: float | None = None) -> Any:
        self._rescale()
        return super().get_window_extent(renderer, dpi)


def plot_tree(model: Any, *, max_depth: int | None = None, ax: Axes | None = None) -> Axes:
    """Draw a fitted tree: the test and class counts at each node, and where gaps go.

    Parameters
    ----------
    model : fitted tree
        Any tree of this package, alone or in a pipeline or search.
    max_depth : int, optional
        The depth to draw. By default, as much as reads well on a page. If part of the tree is
        left out, the picture says so.
    ax : matplotlib.axes.Axes, optional
        By default, a new figure of the size that the tree needs.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import workings as wk
    >>> tree = wk.DecisionTreeClassifier().fit([[1], [2], [8], [9]], ["low", "low", "high", "high"])
    >>> "≤ 5" in [text.get_text() for text in plot_tree(tree).texts]
    True
    """
    if max_depth is not None:
        settings.whole("max_depth", max_depth, 0)
    labels = read_labels(model, "plot_tree")
    drawn = visible(labels.tree, max_depth)
    while True:
        nodes = _describe(labels, drawn)
        slots = {n: node.slot for n, node in nodes.items()}
        x = centres(drawn, slots)
        left, right = min(x[n] - slots[n] / 2 for n in x), max(x[n] + slots[n] / 2 for n in x)
        depth, whole = labels.tree.depth[max(drawn)], len(drawn) == labels.tree.n_nodes
        if max_depth is not None or whole or depth <= 2 or right - left <= _PAGE:
            break
        drawn = without_last_level(labels.tree, drawn)
    tops, forks = _levels(labels, nodes)
    foot = max(tops[n] + nodes[n].height for n in nodes) + 12
    room = max(right - left - _GAP, 260)
    key, swatches, key_width, bottom = _key(labels, drawn, room, foot)
    wide = max(right - left, key_width + _GAP)
    start = (left + right - wide) / 2

    scale = min(1, _MAX_POINTS / max(wide, bottom)) / 72
    ax = canvas.axes(ax, wide * scale + 0.09, (bottom + 2) * scale + 0.09)
    ax.set(xlim=(start, start + wide), ylim=(bottom, -2), aspect="equal", xticks=[], yticks=[])
    ax.set_axis_off()
    _draw_branches(ax, drawn, nodes, x, tops, forks)
    _draw_nodes(ax, labels, drawn, nodes, x, tops)
    shift = (left + right - key_width) / 2
    for line, (at, y) in key:
        _write(ax, [line], shift + at, y, "left")
    squares = [_rectangle(shift + at, y + 1.5, 7, 7) for _, (at, y) in swatches]
    colours = [palette.colour(k) for k, _ in swatches]
    ax.add_collection(PolyCollection(squares, facecolors=colours, linewidths=0), autolim=False)
    return ax


def _describe(labels: Labels, drawn: dict[int, list[int]]) -> dict[int, _Node]:
    tree, above, nodes = labels.tree, {}, {}
    for node, children in drawn.items():
        for branch in tree.branches(node) if children else ():
            if branch.child in drawn:
                test, also = labels.test(node, branch)
                if labels.schema.columns[tree.feature[node]].kind == "number":
                    test = _LONG_FRACTION.sub(r"\1…", test)
                above[branch.child] = [_Line(shown(test, 26, 4), 8.5)]
                above[branch.child] += [_Line(also, 7, palette.GREY)] * bool(also)
        inside = [_Line(shown(labels.heading(node), 24, 3), 9, bold=True)]
        if labels.counted:
            inside.append(_Line(_counts(labels, node), 8))
        notes = [shown(labels.stops(node), 30)] if children else []
        if hidden := int(tree.n_children[node]) - len(children):
            notes.append(f"+ {hidden:,} smaller branches" if children else "splits further…")
        inside += [_Line(note, 7, palette.GREY) for note in notes if note]
        nodes[node] = _Node(above.get(node, []), inside, (_BAR + 2) * labels.counted)
    return nodes


def _counts(labels: Labels, node: int) -> str:
    if len(labels.classes) <= _MAX_LISTED:
        text = labels.counts(node)
        return shown(text, 26 if len(text) <= 26 else min(26, len(text) // 2 + 4), 6)
    counts = labels.tree.counts[node]
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    lines = [f"{shown(labels.classes[k], 20, 1)}: {amount(counts[k])}" for k in order[:3]]
    if len(order) > 3:
        lines[2] = f"{len(order) - 2} others: {amount(counts[order[2:]].sum())}"
    return "\n".join(lines)


def _levels(labels: Labels, nodes: dict[int, _Node]) -> tuple[dict[int, float], dict[int, float]]:
    """The y of each node's top, and of the fork from which it hangs."""
    levels: dict[int, list[int]] = {}
    for node in nodes:
        levels.setdefault(labels.tree.depth[node], []).append(node)
    tops: dict[int, float] = {}
    forks: dict[int, float] = {}
    y = 0.0
    for depth, level in levels.items():
        forks |= dict.fromkeys(level, y + _STEM)
        y += (max(_height(nodes[node].above) for node in level) + 2.4 * _STEM) * bool(depth)
        tops |= dict.fromkeys(level, y)
        y += max(nodes[node].height for node in level)
    return tops, forks


def _key(
    labels: Labels, drawn: dict[int, list[int]], room: float, y: float
) -> tuple[list[tuple[_Line, tuple[float, float]]], list[tuple[int, Any]], float, float]:
    """Lay out the classes and remarks below the tree: text, swatches, width and last y."""
    tree, texts, swatches, x = labels.tree, [], [], 0.0
    if labels.counted and len(labels.classes) <= canvas.MAX_LEGEND:
        if len(labels.classes) <= _MAX_LISTED:
            texts.append((_Line("Counts:", 8, palette.GREY), (x, y)))
            x += texts[0][0].width + 7
        for k, name in enumerate(labels.classes):
            line = _Line(shown(name, 40, 1), 8)
            if x + line.width + 10 > room:
                x, y = 0.0, y + 12
            swatches.append((k, (x, y)))
            texts.append((line, (x + 10, y)))
            x += line.width + 20
        y += 14
    remarks = [labels.remark]
    if len(drawn) < tree.n_nodes:
        remarks.append(
            f"The top of the tree: {len(drawn):,} of {tree.n_nodes:,} nodes are shown. It has "
            f"{tree.n_leaves:,} leaves and depth {tree.depth[-1]:,}."
        )
    for remark in filter(None, remarks):
        texts.append((_Line(shown(remark, int(room / 4.7), 4), 8, palette.GREY), (0.0, y)))
        y += texts[-1][0].height + 2
    return texts, swatches, max((at + line.width for line, (at, _) in texts), default=0), y


def _draw_branches(
    ax: Axes,
    drawn: dict[int, list[int]],
    nodes: dict[int, _Node],
    x: dict[int, float],
    tops: dict[int, float],
    forks: dict[int, float],
) -> None:
    lines = []
    for node, children in drawn.items():
        if children:
            lines.append(
                [(x[node], tops[node] + nodes[node].height), (x[node], forks[children[0]])]
            )
        for child in children:
            at, fork, tall = x[child], forks[child], _height(nodes[child].above)
            y = (fork + tops[child] - tall) / 2
            _write(ax, nodes[child].above, at, y)
            lines.append([(x[node], fork), (at, fork), (at, y - 1)])
            lines.append([(at, y + tall + 1), (at, tops[child])])
    ax.add_collection(LineCollection(lines, colors="#8c8c8c", linewidths=0.8), autolim=False)


def _draw_nodes(
    ax: Axes,
    labels: Labels,
    drawn: dict[int, list[int]],
    nodes: dict[int, _Node],
    x: dict[int, float],
    tops: dict[int, float],
) -> None:
    tree, rounded = labels.tree, BoxStyle.Round(pad=0, rounding_size=3.5)
    boxes, faces, edges, dashes, bars, colours = [], [], [], [], [], []
    for n, node in nodes.items():
        left, leaf = x[n] - node.width / 2, not tree.n_children[n]
        boxes.append(rounded(left, tops[n], node.width, node.height, 1))
        faces.append(palette.tint(tree.majority[n]) if leaf else "white")
        edges.append(palette.colour(tree.majority[n]) if leaf else palette.GREY)
        dashes.append("solid" if leaf or drawn[n] else "dashed")
        _write(ax, node.inside, x[n], tops[n] + 0.7 * _PAD)
        at, y = left + _PAD, tops[n] + node.height - _PAD - _BAR
        for k in np.flatnonzero(tree.counts[n] * labels.counted).tolist():
            length = tree.probabilities[n, k] * (node.width - 2 * _PAD)
            bars.append(_rectangle(at, y, length, _BAR))
            colours.append(palette.colour(k))
            at += length
    outlines = PathCollection(boxes, facecolors=faces, edgecolors=edges, linestyles=dashes, lw=0.8)
    ax.add_collection(outlines, autolim=False)
    ax.add_collection(PolyCollection(bars, facecolors=colours, linewidths=0), autolim=False)


def _write(ax: Axes, lines: list[_Line], x: float, y: float, align: Any = "center") -> None:
    for line in lines:
        text = _ScaledText(x, y + line.height / 2, line.text, **font(line.text, bold=line.bold))
        text.set(color=line.colour, ha=align, va="center", in_layout=False, clip_on=False)
        text.units = line.size
        ax.add_artist(text)
        y += line.height


def _height(lines: list[_Line]) -> float:
    return sum(line.height for line in lines)


def _rectangle(x: float, y: float, wide: float, high: float) -> list[tuple[float, float]]:
    return [(x, y), (x + wide, y), (x + wide, y + high), (x, y + high)]
