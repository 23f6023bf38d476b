"""The SVM: support vectors, multipliers, w, b, margin and slack."""

import math
import warnings
from typing import NamedTuple

import numpy as np
from sklearn.base import clone

from workings import threads
from workings.arrays import Bools, Floats, Ints
from workings.document import Block, Equation, Heading, Note, Paragraph, Table, notation
from workings.document.formulas import Term
from workings.svm.classifier import Machine
from workings.worked import arithmetic as a
from workings.worked.preparation import one_hot_blocks
from workings.worked.subject import Fit, require_same
from workings.worked.svm.sums import DECISION, kernel_blocks, plane
from workings.worked.wording import counted, left_out

_NARROW = 4  # the most columns whose values fit in the table of support vectors


class _Margins(NamedTuple):
    """The training rows of one machine's two classes."""

    rows: Ints  # positions in `Fit.data`
    signs: Floats
    alphas: Floats
    bounds: Floats  # C times the row's weight
    products: Floats  # y f(x)

    @property
    def slack(self) -> Floats:
        return np.maximum(0, 1 - self.products)

    @property
    def at_bound(self) -> Bools:
        return self.alphas >= self.bounds * (1 - 1e-9)

    def optimal(self, tolerance: float) -> bool:
        return not (
            (self.alphas > self.bounds * (1 + 1e-9)).any()
            or (self.products[~self.at_bound] < 1 - tolerance).any()
            or (self.products[self.alphas > 0] > 1 + tolerance).any()
        )


def fit_blocks(fit: Fit) -> list[Block]:
    model, machines = fit.model, fit.model.machines()
    _check_vectors(fit)
    shown = machines[: fit.limit(3)]
    margins, solved = [], True
    for number, (machine, values) in enumerate(zip(machines, _decisions(fit), strict=True)):
        found = _margins(fit, machine, values)
        solved &= found.optimal(3 * model.tol + 1e-6)
        margins += [found] * (number < len(shown))
    blocks = [Heading("The problem"), *_problem(fit), *([] if solved else [_unsolved(fit)])]
    if not solved and math.isinf(model.C) and model.max_iter < 0:
        return blocks  # the multipliers have run off towards infinity, and mean nothing
    for number, (machine, found) in enumerate(zip(shown, margins, strict=True)):
        blocks += _machine(fit, number, machine, found)
    return [
        *blocks,
        *left_out(len(shown), len(machines), "the first {} pairs of classes"),
        *(
            fit.regions("The regions and margins; support vectors are filled.")
            if model.support_vectors_.size
            else []
        ),
    ]


def _check_vectors(fit: Fit) -> None:
    model, data = fit.model, fit.data
    reason = "its support vectors are not among them, at the same places"
    require_same(np.isin(model.support_, data.rows).all(), reason)
    rows = np.searchsorted(data.rows, model.support_)
    owners = np.repeat(np.arange(len(fit.classes)), model.n_support_)
    require_same(np.array_equal(data.labels[rows], owners), reason)
    if model.kernel_.name != "precomputed":
        require_same(fit.agrees(fit.matrix[rows], model.support_vectors_), reason)


def _decisions(fit: Fit) -> list[Floats]:
    """Each machine's values on the rows of its own two classes, in their order."""
    model, data = fit.model, fit.data
    if len(fit.classes) == 2:
        return [model.decision_function(data.table)]
    first, second = np.triu_indices(len(fit.classes), 1)
    # Row i keeps only the machines of its class: in column c, the one that meets class c.
    machine = np.zeros((len(fit.classes),) * 2, np.intp)
    machine[first, second] = machine[second, first] = np.arange(len(first))
    own = np.empty((len(data.labels), len(fit.classes)))
    for start, stop in threads.spans(len(own), 2**22 // len(first) + 1):
        values = model.pairwise_decisions(data.table[start:stop])
        own[start:stop] = np.take_along_axis(values, machine[data.labels[start:stop]], axis=1)
    return [
        np.where(data.labels == p, own[:, q], own[:, p])[(data.labels == p) | (data.labels == q)]
        for p, q in zip(first, second, strict=True)
    ]


def _margins(fit: Fit, machine: Machine, values: Floats) -> _Margins:
    labels = fit.data.labels
    rows = np.flatnonzero((labels == machine.positive) | (labels == machine.negative))
    signs, alphas = np.where(labels[rows] == machine.positive, 1.0, -1.0), np.zeros(len(rows))
    vectors = np.searchsorted(fit.data.rows[rows], fit.model.support_[machine.vectors])
    alphas[vectors] = np.abs(machine.coefficients)
    return _Margins(rows, signs, alphas, fit.model.C * fit.data.weights[rows], signs * values)


def _unsolved(fit: Fit) -> Block:
    """The multipliers are not optimal for these rows: the solver stopped, or the rows are wrong."""
    with warnings.catch_warnings(action="ignore"):
        again = clone(fit.model)._fit_prepared(fit.data)
    same = np.array_equal(again.support_, fit.model.support_)
    require_same(
        same and np.allclose(again.dual_coef_, fit.model.dual_coef_), "they give other multipliers"
    )
    if math.isinf(fit.model.C) and fit.model.max_iter < 0:
        text = "No boundary was found that parts the classes, so there is no hard margin to show."
        return Note(f"{text} Set a finite C, which allows slack.", "warning")
    return Note(
        "The solver stopped before it reached the optimum, so the figures below do not meet all "
        "of these conditions. Scale the columns, or raise max_iter.",
        "warning",
    )


def _problem(fit: Fit) -> list[Block]:
    model, weighted = fit.model, bool((fit.data.weights != 1).any())
    cost = f"C = {a.figure(model.C)}" + " times the row's weight" * weighted
    pairs = "Each pair of classes has a machine of its own, and the machines vote. "
    allowed = f"A row may fall short of it by a slack ξ, at a cost of {cost}."
    price, rule = f" + {'∑_i C_i' if weighted else 'C ∑_i'} ξ_i", "ξ_i = max(0, 1 − y_i f(x_i))"
    inside = "from 0 to C, and a row with slack has α = C"
    if math.isinf(model.C):
        allowed = "The margin is hard: no row may fall short of it."
        price, rule, inside = "", "y_i f(x_i) ≥ 1", "of 0 or more"
    return [
        Paragraph(
            pairs * (len(fit.classes) > 2) + "A machine looks for the widest margin between two "
            f"classes, y = +1 and y = −1. {allowed} The fit minimises the objective."
        ),
        Equation(notation(f"objective = 1/2 · ‖w‖^2{price}")),
        Equation(notation(rule)),
        Equation(notation(DECISION)),
        *kernel_blocks(fit),
        *one_hot_blocks(model),
        Paragraph(
            "At the optimum a row beyond the margin has the multiplier α = 0. A row on it has α "
            f"{inside}. The rows with α above 0 are the support vectors. The solver meets these "
            f"conditions to within tol = {a.figure(model.tol)}."
        ),
    ]


def _machine(fit: Fit, number: int, machine: Machine, margins: _Margins) -> list[Block]:
    vectors = np.flatnonzero(margins.alphas)
    vectors = vectors[np.argsort(margins.at_bound[vectors], kind="stable")]
    shown, bound = vectors[: fit.limit(15)], np.count_nonzero(margins.at_bound)
    positive, negative = fit.classes[machine.positive], fit.classes[machine.negative]
    return [
        Heading(f"Class {positive} (y = +1) against class {negative} (y = −1)"),
        Paragraph(
            f"Of {len(margins.rows):,} rows, the machine has "
            f"{counted(len(vectors), 'support vector')}"
            + (f", {bound:,} with α at its limit." if bound else ".")
        ),
        _vector_table(fit, margins, shown),
        *left_out(len(shown), len(vectors), "{} support vectors, those on the margin first"),
        *_plane(fit, number, margins, vectors),
        *_intercept(fit, machine, margins, vectors),
        *_width(fit, number, machine, margins),
    ]


def _vector_table(fit: Fit, margins: _Margins, shown: Ints) -> Table:
    rows, products = margins.rows[shown], margins.products[shown]
    near = fit.model.tol * 3
    places = np.select(
        [products < 0, products < 1 - near, products <= 1 + near],
        ["on the wrong side", "inside the margin", "on the margin"],
        "beyond the margin",
    )
    columns = {
        "Row": [fit.number(row) for row in fit.data.rows[rows]],
        "x": [a.vector_text(x) for x in fit.matrix[rows]],
        "y": ["+1" if sign > 0 else "−1" for sign in margins.signs[shown]],
        "α": a.figures(margins.alphas[shown]),
        "y f(x)": a.figures(products.round(4)),
        "Slack ξ": a.figures(margins.slack[shown].round(4)),
        "Lies": places.tolist(),
    }
    if len(fit.columns) > _NARROW:
        del columns["x"]
    return Table(list(columns), list(zip(*columns.values(), strict=True)))


def _shown(value: float) -> Term:
    return a.factor(a.tidy(a.settled(value)))


def _plane(fit: Fit, number: int, margins: _Margins, vectors: Ints) -> list[Block]:
    if fit.model.kernel_.name != "linear":
        return []
    most, first = fit.limit(6), vectors[: fit.limit(4)]
    terms = [
        notation("{} × {}", _shown(coefficient), a.vector(fit.matrix[row], most))
        for coefficient, row in zip(
            (margins.alphas * margins.signs)[first], margins.rows[first], strict=True
        )
    ]
    steps = notation("∑_i α_i y_i x_i"), a.abridged("+", terms, len(vectors))
    return [a.working(notation("w"), *steps, a.vector(plane(fit, number)[0], most))]


def _intercept(fit: Fit, machine: Machine, margins: _Margins, vectors: Ints) -> list[Block]:
    b = a.settled(round(machine.intercept, 13))
    if not len(vectors) or margins.at_bound[i := vectors[0]]:
        text = "Every α is 0 or at its limit, so b is the middle of the range that they allow."
        return [Paragraph(text), a.working(notation("b"), value=b)]
    sign, row = margins.signs[i], fit.number(fit.data.rows[margins.rows[i]])
    rest = "w · x" if fit.model.kernel_.name == "linear" else "∑_i α_i y_i K(x_i, x)"
    total = a.settled(round(sign * margins.products[i] - b, 13))
    filled = notation("{} − {}", a.number(sign), _shown(total))
    blocks: list[Block] = [
        Paragraph(f"Row {row} is on the margin, where f(x) = y, and that fixes b."),
        a.working(notation("b"), notation(f"y − {rest}"), filled, value=sign - total),
    ]
    if abs(sign - total - b) > 1e-6:
        blocks.append(Paragraph(f"The model takes the mean over all such rows, b = {a.figure(b)}."))
    return blocks


def _width(fit: Fit, number: int, machine: Machine, margins: _Margins) -> list[Block]:
    blocks: list[Block] = []
    square = float(margins.alphas @ (margins.products - margins.signs * machine.intercept))
    steps: list[Term] = [notation("∑_i ∑_j α_i α_j y_i y_j K(x_i, x_j)")]
    if fit.model.kernel_.name == "linear":
        (w, b), most = plane(fit, number), fit.limit(6)
        square = float(w @ w)
        steps = [a.abridged("+", [a.squared(a.tidy(v)) for v in w[:most]], len(w))]
        blocks.append(a.working(notation("f(x)"), a.linear(w, fit.variables, b, most)))
    square = a.settled(square)
    blocks.append(a.working(notation("‖w‖^2"), *steps, value=square))
    if square > 0:
        filled = notation("2/√{}", a.tidy(square))
        blocks.append(
            a.working("margin width", notation("2/[‖w‖]"), filled, value=2 / math.sqrt(square))
        )
    filled, cost = notation("1/2 × {}", _shown(square)), 0.0
    if math.isfinite(fit.model.C):
        slack = margins.slack * (margins.slack > 1e-9)  # less is rounding
        cost = float(margins.bounds @ slack)
        price = a.number(cost)
        if (fit.data.weights == 1).all():
            price = notation("{} × {}", _shown(fit.model.C), _shown(slack.sum()))
        filled = notation("{} + {}", filled, price)
        blocks.append(a.working(notation("∑_i ξ_i"), value=a.settled(slack.sum())))
    errors = np.count_nonzero(margins.products < 0)
    wrong = counted(errors, "row lies", "rows lie") if errors else "No row lies"
    return [
        *blocks,
        a.working("objective", filled, value=a.settled(square / 2 + cost)),
        Paragraph(f"{wrong} on the wrong side of the boundary f(x) = 0."),
    ]
