"""The SVM's kernel, a row's sum over the support vectors, and the vote between pairs."""

import numpy as np

from workings.arrays import Floats, Ints
from workings.document import Block, Equation, Formula, Heading, Paragraph, Table, notation
from workings.document.formulas import Term
from workings.worked import arithmetic as a
from workings.worked import planes
from workings.worked.standings import Standings
from workings.worked.subject import Query, Subject
from workings.worked.wording import left_out

_KERNELS = {
    "linear": "x · z",
    "rbf": "exp(−γ ‖x − z‖^2)",
    "poly": "(γ x · z + r)^d",
    "sigmoid": "tanh(γ x · z + r)",
}
_SPECK = 1e-9  # beside the margin, which is 1
_BY_HAND = 20  # columns
DECISION = "f(x) = ∑_i α_i y_i K(x_i, x) + b"


def kernel_blocks(subject: Subject) -> list[Block]:
    kernel = subject.model.kernel_
    if kernel.name == "precomputed":
        return [Paragraph("The kernel is precomputed: each row holds its own values of K.")]
    formula = _KERNELS[kernel.name]
    values = {"γ": kernel.gamma, "r": kernel.coef0, "d": kernel.degree}
    used = {"linear": 0, "rbf": 1, "sigmoid": 2, "poly": 3}[kernel.name]
    given = [f"{name} = {a.figure(value)}" for name, value in list(values.items())[:used]]
    ending = f", with {', '.join(given)}." if given else "."
    return [Paragraph(["The kernel is ", Formula(notation(f"K(x, z) = {formula}")), ending])]


def plane(subject: Subject, number: int) -> tuple[Floats, float]:
    """A linear machine's w and b, without the specks that rounding leaves in them."""
    model, w = subject.model, subject.model.coef_[number]
    terms = np.abs(w) * np.abs(model.support_vectors_).max(axis=0, initial=0)
    w = np.where(terms < _SPECK, 0.0, w)
    w[:_BY_HAND] = [a.settled(value) for value in w[:_BY_HAND]]
    return w, unspecked(model.intercept_[number])


def unspecked(value: float) -> float:
    """A value of f or a part of one, as it would be on paper."""
    return a.settled(value) if abs(value) > _SPECK else 0.0


def preamble(subject: Subject) -> list[Block]:
    if subject.model.kernel_.name == "linear":
        return [Paragraph(["A machine's score is ", Formula(notation("f(x) = w · x + b")), "."])]
    return [
        Paragraph("A machine's score is a sum over its support vectors:"),
        Equation(notation(DECISION)),
        *kernel_blocks(subject),
    ]


def prediction_blocks(query: Query) -> list[Block]:
    values, names = query.model.pairwise_decisions(query.row)[0], query.classes
    if len(values) == 1:
        return [*_sum(query, 0, values[0]), planes.side(query, values[0])]
    positive, negative = query.model._fitted().pairs.T
    choices = np.where(values >= 0, positive, negative)
    # The winner's own contests come first.
    others = (positive != query.winner) & (negative != query.winner)
    order = others.argsort(kind="stable")[: query.limit(15)].tolist()
    titles = {m: f"{names[positive[m]]} (+) against {names[negative[m]]} (−)" for m in order}
    blocks: list[Block] = []
    for m in sorted(order[: query.limit(3)]):
        blocks += [Heading(titles[m], 2), *_sum(query, m, values[m])]
    cells = zip(shown := sorted(order), a.figures(values[shown]), strict=True)
    contests = [[titles[m], cell, names[choices[m]]] for m, cell in cells]
    return [
        *blocks,
        Heading("The vote", 2),
        Table(["Machine", "f(x)", "Votes for"], contests, align="lrl"),
        *left_out(len(shown), len(values), "{} machines, the winner's first"),
        *_tally(query, np.bincount(choices, minlength=len(names))),
    ]


def _tally(query: Query, votes: Ints) -> list[Block]:
    scores = query.model.decision_function(query.row)[0]
    caption = (
        "A score is the votes plus m / (3 (|m| + 1)), where m sums the values of f in the "
        "class's favour; it settles a tie in votes."
    )
    return Standings(query, scores).blocks({"Votes": votes, "Score": scores}, caption=caption)


def _sum(query: Query, number: int, value: float) -> list[Block]:
    model = query.model
    if model.kernel_.name == "linear":
        return planes.products(query, *plane(query, number), value)
    machine = model._fitted().machine(number)
    kernel = model.kernel_values(query.row)[0, machine.vectors]
    terms = machine.coefficients * kernel
    shown = a.largest(np.abs(terms), query.limit(12))
    numbers = [query.number(row) for row in model.support_[machine.vectors[shown]]]
    cells = [a.figures(part[shown]) for part in (machine.coefficients, kernel, terms)]
    rows = list(zip(numbers, *cells, strict=True))
    if len(shown) < len(terms):
        rows.append(("all the others", "", "", a.figure(np.delete(terms, shown).sum())))
    blocks: list[Block] = []
    if shown and model.kernel_.name != "precomputed":
        filled = _kernel_step(query, model.support_vectors_[machine.vectors[shown[0]]])
        blocks.append(
            a.working(notation("K({}, x)", f"row {numbers[0]}"), filled, value=kernel[shown[0]])
        )
    total = notation(
        "{} + {}", a.number(terms.sum()), a.factor(a.number(unspecked(machine.intercept)))
    )
    return [
        *blocks,
        Table(["Support vector (row)", "α y", "K", "α y K"], rows, align="rrrr"),
        *left_out(len(shown), len(terms), "the largest {} terms"),
        a.working(notation("f(x)"), total, value=value),
    ]


def _kernel_step(query: Query, vector: Floats) -> Term:
    kernel, x = query.model.kernel_, query.point
    gamma = a.number(kernel.gamma)
    if kernel.name == "rbf":
        return notation("exp(−{} × {})", gamma, a.number(np.square(x - vector).sum()))
    parts = (a.factor(a.number(part)) for part in (float(x @ vector), kernel.coef0))
    inner = notation("({} × {} + {})", gamma, *parts)
    return (
        notation("{}^{}", inner, a.number(kernel.degree))
        if kernel.name == "poly"
        else ("tanh", inner)
    )
