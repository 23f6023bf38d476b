"""The perceptron: each update, a line for each pass, and a row's dot product."""

from copy import copy
from typing import Any

import numpy as np
from sklearn.base import clone

from workings.document import Block, Equation, Formula, Heading, Note, Paragraph, Table, notation
from workings.perceptron.replay import Update
from workings.phrases import counted
from workings.worked import arithmetic as a
from workings.worked import planes
from workings.worked.preparation import one_hot_blocks
from workings.worked.standings import Standings
from workings.worked.subject import Fit, Query, Subject, require_same
from workings.worked.wording import left_out, rounding_note

TITLE = "Perceptron"
_NARROW = 4  # the most columns whose values fit in the table of updates
_BY_HAND = 50  # the most rows that anyone would work through


def fit_blocks(fit: Fit) -> list[Block]:
    model = fit.model
    again = clone(model).set_params(random_state=model.seed_ or 0)._fit_prepared(fit.data)
    require_same(
        fit.agrees(again.weights_, model.weights_) and again.n_iter_ == model.n_iter_,
        "one fit on them, in this order, ends with other weights",
    )
    units = len(model.coef_)
    blocks = [Heading("The rule"), *_rule(fit), *one_hot_blocks(model)]
    for unit in range(shown := min(units, fit.limit(3))):
        blocks += _unit(fit, unit)
    return [
        *blocks,
        *left_out(shown, units, "the first {} classes"),
        *fit.regions("The training rows and the final decision regions."),
    ]


def _is_plain(fit: Fit) -> bool:
    return fit.model.eta0 == 1 and bool((fit.data.weights == 1).all())


def _rule(fit: Fit) -> list[Block]:
    model, step = fit.model, "y" if _is_plain(fit) else "η y"
    order = "in a new random order each pass" if model.shuffle else "in order"
    signs = f"Class {fit.classes[-1]} has y = +1 and class {fit.classes[0]} has y = −1."
    if len(fit.classes) != 2:
        signs = "Each class has a perceptron of its own, with y = +1 for it and −1 for the rest."
    start = "w and b start" if model.fit_intercept else "There is no intercept b, and w starts"
    text = f"{signs} {start} at zero, and the rows are taken {order}. A row is a mistake if "
    blocks: list[Block] = [
        Paragraph([text, Formula(notation("y (w · x + b) ≤ 0")), ", and each mistake updates:"]),
        Equation(notation(f"w ← w + {step} x")),
        *([Equation(notation(f"b ← b + {step}"))] if model.fit_intercept else []),
    ]
    if not _is_plain(fit):
        rate = a.figure(model.eta0)
        blocks.append(
            Paragraph(f"The step η is the learning rate, {rate}, times the row's weight.")
        )
    return blocks


def _unit(fit: Fit, unit: int) -> list[Block]:
    model, alone = fit.model, len(fit.model.coef_) == 1
    mistakes = model.unit_mistakes_[:, unit]
    clean = np.flatnonzero(mistakes == 0)
    mistakes = mistakes[: clean[0] + 1] if len(clean) else mistakes
    logged = model.updates(*fit.given, unit=unit, limit=fit.limit(30 if alone else 12))
    updates = [u._replace(coef=a.swept(u.coef, abs(u.step) * fit.sizes)) for u in logged]
    level = 1 if alone else 2
    blocks: list[Block] = [] if alone else [Heading(f"Class {fit.classes[unit]} against the rest")]
    blocks.append(Heading("The updates", level))
    for before, update in list(zip([None, *updates], updates, strict=False))[: 1 + alone]:
        blocks += _worked_update(fit, before, update)
    return [
        *blocks,
        _table(fit, updates),
        *left_out(len(updates), int(mistakes.sum()), "the first {} updates"),
        *_close_calls(fit, unit, len(updates)),
        Heading("The passes", level),
        *_passes(fit, mistakes, updates),
        Heading("The result", level),
        *_result(fit, unit),
    ]


def _point(fit: Fit, update: Update) -> Any:
    return fit.model.schema_.one_hot(fit.given[0].values[[update.row]])[0]


def _worked_update(fit: Fit, before: Update | None, update: Update) -> list[Block]:
    x, most = _point(fit, update), fit.limit(6)
    w, b = (np.zeros(len(x)), 0.0) if before is None else (before.coef, before.intercept)
    step, sign = a.factor(a.number(update.step)), "+1" if update.sign > 0 else "−1"
    side = "not above" if update.sign > 0 else "not below"
    which = "first" if before is None else "second"
    row = f"row {fit.number(update.row)} of pass {update.pass_number}"
    moved = notation("{} + {} × {}", a.vector(w, most), step, a.vector(x, most))
    shifted = notation("{} + {}", a.number(b), step)
    blocks: list[Block] = [
        Paragraph(f"The {which} mistake is {row}: it has y = {sign}, but its score is {side} 0."),
        planes.score(notation("w · x + b"), w, x, b, update.score, most),
        a.working(notation("w_new"), moved, a.vector(update.coef, most)),
    ]
    if fit.model.fit_intercept:
        blocks.append(a.working(notation("b_new"), shifted, value=update.intercept))
    return blocks


def _table(fit: Fit, updates: list[Update]) -> Table:
    narrow, most = len(fit.columns) <= max(_NARROW, fit.limit(0)), len(fit.columns)
    columns = {
        "Update": [str(i + 1) for i in range(len(updates))],
        "Pass": [str(u.pass_number) for u in updates],
        "Row": [fit.number(u.row) for u in updates],
        "x": narrow and [a.vector_text(_point(fit, u), most) for u in updates],
        "y": ["+1" if u.sign > 0 else "−1" for u in updates],
        "w·x + b": a.figures((u.score for u in updates), 4),
        "η": not _is_plain(fit) and a.figures((abs(u.step) for u in updates), 4),
        "New w": [a.vector_text(u.coef, most if narrow else 3) for u in updates],
        "New b": a.figures((u.intercept for u in updates), 4),
    }
    kept = {name: cells for name, cells in columns.items() if isinstance(cells, list)}
    caption = "The mistakes in turn. A row that is not listed was right, and changed nothing."
    return Table(list(kept), list(zip(*kept.values(), strict=True)), caption)


def _close_calls(fit: Fit, unit: int, count: int) -> list[Block]:
    """A caution if, in a table small enough to do by hand, rounding hides a score of zero."""
    if len(fit.data.labels) > _BY_HAND:
        return []
    # The fit applies the learning rate last, so the rate's own rounding decides nothing.
    plain = copy(fit.model).set_params(eta0=1.0).updates(*fit.given, unit=unit, limit=count)
    for number, update in enumerate(plain, 1):
        terms = np.c_[fit.matrix * update.coef, np.full(len(fit.matrix), update.intercept)]
        scores, sizes = terms.cumsum(axis=1)[:, -1], abs(terms).max(axis=1)
        if (close := (scores != 0) & (abs(scores) < a.ROUNDING * sizes)).any():
            row = fit.number(fit.data.rows[close.argmax()])
            return [rounding_note(f"After update {number}, row {row} scores 0")]
    return []


def _passes(fit: Fit, mistakes: Any, updates: list[Update]) -> list[Block]:
    count, most, totals = len(mistakes), fit.limit(20), np.cumsum(mistakes)
    shown = [*range(count)] if count <= most else [*range(most - 1), count - 1]
    header = ["Pass", "Mistakes", "Updates so far"]
    rows = [[f"{p + 1:,}", f"{mistakes[p]:,}", f"{totals[p]:,}"] for p in shown]
    if len(updates) == totals[-1]:
        header += ["w at its end", "b at its end"]
        for row, p in zip(rows, shown, strict=True):
            last = updates[totals[p] - 1]
            row += [a.vector_text(last.coef, _NARROW), a.figure(last.intercept, 4)]
    ending: Block = Paragraph(f"Pass {count:,} makes no mistake, so learning stops.")
    if mistakes[-1]:
        ending = Note(
            f"Learning stops at max_iter, {counted(count, 'pass', 'passes')}, and not for want of "
            f"mistakes: the last pass made {mistakes[-1]:,}.",
        )
    return [Table(header, rows), *left_out(len(rows), count, "{} passes, with the last"), ending]


def _result(fit: Fit, unit: int) -> list[Block]:
    model, most = fit.model, fit.limit(8)
    terms = model.eta0 * fit.data.weights.min() * fit.sizes
    w, b = a.swept(model.coef_[unit], terms), model.intercept_[unit]
    blocks: list[Block] = []
    if model.average:
        steps = f"{model.n_steps_:,} steps, one for each row of each of the max_iter passes"
        blocks.append(Paragraph(f"The model keeps the mean of the weights after all {steps}."))
    rule = f"A row is given class {fit.classes[-1]} if its score is above 0, else {fit.classes[0]}:"
    if len(fit.classes) != 2:
        rule = "A row is given the class with the highest score. This class scores:"
    return [
        *blocks,
        a.working(notation("w"), a.vector(w, most)),
        a.working(notation("b"), value=b),
        Paragraph(rule),
        a.working("score", a.linear(w, fit.variables, b, most)),
    ]


def preamble(subject: Subject) -> list[Block]:
    rule = ", with each class's own weights. The highest score wins."
    if len(subject.classes) == 2:
        rule = ". Above 0 it is given class {1}, and otherwise {0}.".format(*subject.classes)
    score = Formula(notation("w · x + b"))
    return [Paragraph(["A row x scores ", score, rule]), *one_hot_blocks(subject.model)]


def prediction_blocks(query: Query) -> list[Block]:
    model = query.model
    scores = np.atleast_1d(model.decision_function(query.row)[0])
    if len(query.classes) == 2:
        blocks = planes.products(query, model.coef_[0], model.intercept_[0], scores[0])
        return [*blocks, planes.side(query, scores[0])]
    standings, blocks = Standings(query, scores), []
    for c in standings.leaders(4):
        left = notation("score({})", query.classes[c])
        w, b = model.coef_[c], model.intercept_[c]
        blocks.append(planes.score(left, w, query.point, b, scores[c], query.limit(8)))
    return [*blocks, *standings.blocks({"Score": scores})]
