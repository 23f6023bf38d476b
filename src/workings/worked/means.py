"""Nearest means: the means, the boundaries between them, and a row's distance to each."""

from itertools import combinations, islice
from typing import Any

import numpy as np
from sklearn.base import clone

from workings.document import Block, Equation, Heading, Paragraph, Table, notation
from workings.worked import arithmetic as a
from workings.worked import distances
from workings.worked.preparation import one_hot_blocks
from workings.worked.standings import Standings
from workings.worked.subject import Fit, Query, Subject, require_same
from workings.worked.wording import left_out

TITLE = "Nearest means"
_BY_HAND = 12  # the most rows in a class whose values are written out


def fit_blocks(fit: Fit) -> list[Block]:
    model = fit.model
    again = clone(model)._fit_prepared(fit.data).centroids_
    same = fit.agrees(again, model.centroids_)
    require_same(
        same or np.allclose(again, model.centroids_, rtol=1e-14, atol=0), "their means differ"
    )
    euclidean = model.metric == "euclidean"
    word = "mean" if euclidean else "median"
    rule = (
        f"Each class is represented by the {word} of its rows, taken column by column. A row is "
        f"given the class whose {word} is nearest in {distances.NAMES[model.metric]} distance."
    )
    return [
        Heading(f"The class {word}s"),
        Paragraph(rule),
        *one_hot_blocks(model),
        *(_means(fit) if euclidean else []),
        *_centres(fit, word),
        Heading("The boundaries"),
        *(_boundaries(fit) if euclidean else _bent_boundaries()),
        *fit.regions(f"The training rows, the class {word}s and the decision regions."),
    ]


def _members(fit: Fit, c: int) -> tuple[Any, Any]:
    rows = np.flatnonzero(fit.data.labels == c)
    weights = fit.data.sample_weight
    return rows, None if weights is None else weights[rows]


def _means(fit: Fit) -> list[Block]:
    weighted, means = fit.data.sample_weight is not None, a.swept(fit.model.centroids_, fit.sizes)
    rule = "μ_c = [∑_[i ∈ c] w_i x_i]/[∑_[i ∈ c] w_i]" if weighted else "μ_c = 1/n_c ∑_[i ∈ c] x_i"
    blocks: list[Block] = [Equation(notation(rule))]
    width = len(fit.columns) if len(fit.columns) <= 3 else min(len(fit.columns), fit.limit(1))
    if width == 1 < len(fit.columns):
        blocks.append(Paragraph("For example, in the first column:"))
    for c, name in enumerate(fit.classes[: fit.limit(4)]):
        rows, weights = _members(fit, c)
        size = a.number(len(rows) if weights is None else weights.sum())
        for j in range(width):
            values = fit.matrix[rows, j]
            total = values.sum() if weights is None else values @ weights
            sums = [a.number(total if means[c, j] else 0)]
            if len(rows) <= _BY_HAND and (weighted or len(rows) > 1):
                terms = a.joined("+", [a.factor(a.number(value)) for value in values])
                sums.insert(0, a.dot_product(weights, values, _BY_HAND) if weighted else terms)
            left = notation("μ_{}({})", name, fit.columns[j])
            steps = [notation("{}/{}", top, size) for top in sums]
            blocks.append(a.working(left, *steps, value=means[c, j]))
    return blocks


def _centres(fit: Fit, word: str) -> list[Block]:
    centres = a.swept(fit.model.centroids_, fit.sizes)[: fit.limit(12), : fit.limit(20)]
    sizes = np.bincount(fit.data.labels)
    header = ["Column", *(f"{fit.classes[c]} (n = {sizes[c]:,})" for c in range(len(centres)))]
    rows = list(zip(fit.columns, *map(a.figures, centres), strict=False))
    return [
        Table(header, rows, f"The {word} of each class.", "l" + "r" * len(centres)),
        *left_out(len(rows), len(fit.columns), "the first {} columns"),
        *left_out(len(centres), len(fit.classes), "the first {} classes"),
    ]


def _boundaries(fit: Fit) -> list[Block]:
    blocks: list[Block] = [
        Paragraph(
            "The boundary between two classes is where their means are equally far away. The "
            "squares of x cancel, which leaves the perpendicular bisector of the two means."
        ),
        Equation(notation("‖x − μ_p‖^2 = ‖x − μ_q‖^2")),
        Equation(notation("(μ_p − μ_q) · x − (μ_p − μ_q) · [μ_p + μ_q]/2 = 0")),
    ]
    count = len(fit.classes)
    pairs = list(islice(combinations(range(count), 2), fit.limit(6)))
    for p, q in pairs:
        blocks += _boundary(fit, p, q)
    if count > 2:
        blocks.append(Paragraph("A boundary counts only where no third mean is nearer."))
    return blocks + left_out(len(pairs), count * (count - 1) // 2, "the first {} pairs of classes")


def _boundary(fit: Fit, p: int, q: int) -> list[Block]:
    first, second = a.swept(fit.model.centroids_[[p, q]], fit.sizes)
    one, other, most = fit.classes[p], fit.classes[q], fit.limit(8)
    with np.errstate(over="ignore", invalid="ignore"):
        w, middle = a.swept(np.array([first - second, first / 2 + second / 2]), fit.sizes)
        offset = w @ middle
    difference = notation("{} − {}", a.vector(first, most), a.vector(second, most))
    return [
        Heading(f"Class {one} against class {other}", 2),
        a.working(
            notation("w"), notation("μ_{} − μ_{}", one, other), difference, a.vector(w, most)
        ),
        a.working(notation("m"), notation("[μ_{} + μ_{}]/2", one, other), a.vector(middle, most)),
        a.working(notation("w · m"), a.dot_product(w, middle, most), value=offset),
        Paragraph(f"The boundary is w · x − w · m = 0, with class {one} on its positive side:"),
        Equation(notation("{} = 0", a.linear(w, fit.variables, -offset, most))),
    ]


def _bent_boundaries() -> list[Block]:
    return [
        Paragraph(
            "The boundary between two classes is where their medians are equally far away. It is "
            "made of flat pieces, and where it has width the lower class takes it."
        ),
        Equation(notation("∑_j |x_j − m_[p, j]| = ∑_j |x_j − m_[q, j]|")),
    ]


def preamble(subject: Subject) -> list[Block]:
    metric = subject.model.metric
    centre = "mean" if metric == "euclidean" else "median"
    return [
        Paragraph(f"A row x takes the class whose {centre} z is nearest, by the distance"),
        Equation(distances.formula(metric)),
        *one_hot_blocks(subject.model),
    ]


def prediction_blocks(query: Query) -> list[Block]:
    model = query.model
    lengths = model.distances(query.row)[0]
    word, symbol = ("mean", "μ") if model.metric == "euclidean" else ("median", "m")
    standings = Standings(query, -lengths)
    blocks: list[Block] = []
    for c in standings.leaders(4):
        centre = a.swept(model.centroids_[c], abs(query.point))
        steps = distances.substituted(model.metric, query.point, centre, query.limit(6))
        left = notation(f"d(x, {symbol}_{{}})", query.classes[c])
        blocks.append(a.working(left, *steps, value=lengths[c]))
    return [*blocks, *standings.blocks({"Distance": lengths}, "nearest", word)]
