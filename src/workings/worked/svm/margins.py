"""The SVM: support vectors, multipliers, w, b, margin and slack."""

import math
import warnings

import numpy as np
from sklearn.base import clone

from workings.arrays import Ints
from workings.document import Block, Equation, Heading, Note, Paragraph, Table, notation
from workings.document.formulas import Term
from workings.phrases import counted
from workings.svm.classifier import SVC
from workings.svm.prediction.predictor import Machine
from workings.svm.training.by_class import HARD
from workings.worked import arithmetic as a
from workings.worked.preparation import one_hot_blocks
from workings.worked.subject import Fit, require_same
from workings.worked.svm.conditions import Contests, Margins, check_vectors
from workings.worked.svm.sums import DECISION, kernel_blocks, plane, unspecked
from workings.worked.wording import left_out

_NARROW = 4  # the most columns whose values fit in the table of support vectors


def fit_blocks(fit: Fit) -> list[Block]:
    model, count = fit.model, len(fit.model.intercept_)
    check_vectors(fit)
    shown, contests = min(count, fit.limit(3)), Contests.of(fit)
    blocks = [Heading("The problem"), *_problem(fit)]
    if not contests.optimal(fit):
        blocks.append(_unsolved(fit))
        if _ran_away(model):
            return blocks
    for number in range(shown):
        machine = model._fitted().machine(number)
        blocks += _machine(fit, number, machine, contests.margins(fit, machine))
    blocks += left_out(shown, count, "the first {} pairs of classes")
    if model.support_vectors_.size:
        blocks += fit.regions("The regions and margins; support vectors are filled.")
    return blocks


def _ran_away(model: SVC) -> bool:
    """Whether an unsolved hard margin's multipliers have run off towards infinity."""
    huge = np.abs(model.dual_coef_).max(initial=0) > math.sqrt(HARD)
    return math.isinf(model.C) and (model.max_iter < 0 or bool(huge))


def _unsolved(fit: Fit) -> Block:
    """The multipliers are not optimal for these rows: the solver stopped, or the rows are wrong."""
    with warnings.catch_warnings(action="ignore"):
        again = clone(fit.model)._fit_prepared(fit.data)
    same = np.array_equal(again.support_, fit.model.support_)
    require_same(
        same and np.allclose(again.dual_coef_, fit.model.dual_coef_), "they give other multipliers"
    )
    if _ran_away(fit.model):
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


def _machine(fit: Fit, number: int, machine: Machine, margins: Margins) -> list[Block]:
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


def _vector_table(fit: Fit, margins: Margins, shown: Ints) -> Table:
    rows, products = margins.rows[shown], margins.products[shown]
    near, narrow = fit.model.tol * 3, len(fit.columns) <= _NARROW
    places = np.select(
        [products < 0, products < 1 - near, products <= 1 + near],
        ["on the wrong side", "inside the margin", "on the margin"],
        "beyond the margin",
    )
    columns = {
        "Row": [fit.number(row) for row in fit.data.rows[rows]],
        "x": [a.vector_text(x) for x in fit.matrix[rows]] if narrow else [],
        "y": ["+1" if sign > 0 else "−1" for sign in margins.signs[shown]],
        "α": a.figures(margins.alphas[shown]),
        "y f(x)": a.figures(products.round(4)),
        "Slack ξ": a.figures(margins.slack[shown].round(4)),
        "Lies": places.tolist(),
    }
    if not narrow:
        del columns["x"]
    return Table(list(columns), list(zip(*columns.values(), strict=True)))


def _shown(value: float) -> Term:
    return a.factor(a.tidy(a.settled(value)))


def _plane(fit: Fit, number: int, margins: Margins, vectors: Ints) -> list[Block]:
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


def _intercept(fit: Fit, machine: Machine, margins: Margins, vectors: Ints) -> list[Block]:
    b = unspecked(round(machine.intercept, 13))
    if not len(vectors) or margins.at_bound[i := vectors[0]]:
        text = "Every α is 0 or at its limit, so b is the middle of the range that they allow."
        return [Paragraph(text), a.working(notation("b"), value=b)]
    sign, row = margins.signs[i], fit.number(fit.data.rows[margins.rows[i]])
    rest = "w · x" if fit.model.kernel_.name == "linear" else "∑_i α_i y_i K(x_i, x)"
    total = unspecked(round(sign * margins.products[i] - b, 13))
    filled = notation("{} − {}", a.number(sign), _shown(total))
    blocks: list[Block] = [
        Paragraph(f"Row {row} is on the margin, where f(x) = y, and that fixes b."),
        a.working(notation("b"), notation(f"y − {rest}"), filled, value=sign - total),
    ]
    if abs(sign - total - b) > 1e-6:
        blocks.append(Paragraph(f"The model takes the mean over all such rows, b = {a.figure(b)}."))
    return blocks


def _width(fit: Fit, number: int, machine: Machine, margins: Margins) -> list[Block]:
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
