"""Nearest neighbours: the metric and the rule, and for a row its distances, votes and scores."""

from typing import NamedTuple

import numpy as np

from workings.arrays import Floats
from workings.document import Block, Bullets, Equation, Formula, Heading, Paragraph, Table, notation
from workings.document.formulas import Number, Term, plain
from workings.neighbors.ballots import Ballot
from workings.neighbors.metrics import MATCHING
from workings.phrases import counted
from workings.worked import arithmetic as a
from workings.worked import distances
from workings.worked.preparation import date_blocks, one_hot_blocks
from workings.worked.standings import Standings
from workings.worked.subject import Fit, Query, Subject, require_same
from workings.worked.wording import left_out, rounding_note

TITLE = "Nearest neighbours"
_NARROW = 5  # the most columns whose values fit in the table of neighbours


def fit_blocks(fit: Fit) -> list[Block]:
    model, data = fit.model, fit.data
    require_same(
        fit.agrees(data.table.values, model.points_)
        and np.array_equal(data.labels, model.labels_)
        and np.array_equal(data.sample_weight, model.sample_weight_),  # type: ignore[arg-type]
        "the rows that it keeps are different, or in another order",
    )
    sizes = np.bincount(model.labels_)[: fit.limit(20)]
    rows = [[name, f"{size:,}"] for name, size in zip(fit.classes, sizes, strict=False)]
    return [
        Heading("The training rows"),
        Paragraph("Nothing is estimated: the model keeps its rows, and they vote on each new one."),
        Table(["Class", "Rows"], rows, align="lr"),
        *left_out(len(rows), len(fit.classes), "the first {} classes"),
        Heading("The distance"),
        *_metric(fit),
        Heading("The vote"),
        Bullets(_rules(fit)),
        *fit.regions("The training rows and the decision regions."),
    ]


def _metric(subject: Subject) -> list[Block]:
    model, metric = subject.model, subject.model.effective_metric_
    blocks: list[Block] = [
        Paragraph(f"The {distances.NAMES[metric]} distance between two rows x and z is"),
        Equation(distances.formula(metric)),
    ]
    if metric not in MATCHING:
        return [*blocks, *one_hot_blocks(model)]
    gaps = "A column is compared only if neither row has a gap in it."
    if metric == "hamming":
        return [*blocks, Paragraph(gaps)]
    part = Formula(notation("d_j = [|x_j − z_j|]/range_j"))
    rest = f", and a category adds 0 if the rows agree and 1 if not. {gaps}"
    ranges = zip(model.schema_.names, model.ranges_, strict=True)
    rows = [[name, a.figure(span)] for name, span in ranges if not np.isnan(span)]
    shown = rows[: subject.limit(20)]
    return [
        *blocks,
        Paragraph(["A number adds ", part, rest]),
        *date_blocks(model),
        *([Table(["Column", "Range in the training rows"], shown)] if rows else []),
        *left_out(len(shown), len(rows), "the first {} columns"),
    ]


def _rules(subject: Subject) -> list[str]:
    model, k = subject.model, subject.model.n_neighbors
    rules = ["Every training row votes."]
    if k != "all":
        tie = "Rows tied for the last place share its vote."
        if model.ties == "first":
            tie = "Of rows tied for the last place, the earliest takes it."
        rules = [f"The {'nearest row votes' if k == 1 else f'{k:,} nearest rows vote'}. {tie}"]
    if model.weights == "distance":
        rules.append("A vote counts 1/distance. If any rows are at distance 0, they alone vote.")
    if model.sample_weight_ is not None:
        rules.append("A row votes with its weight, and fills that many places, or at least one.")
    if (model.class_weight_ != 1).any():
        factors = zip(subject.classes[: subject.limit(12)], model.class_weight_, strict=False)
        weights = ", ".join(f"{a.figure(weight)} for {name}" for name, weight in factors)
        rules.append(f"A vote is multiplied by the weight of its class: {weights}.")
    return [*rules, "A class scores the sum of its votes. A tie goes to the lowest class."]


def preamble(subject: Subject) -> list[Block]:
    return [*_metric(subject), Bullets(_rules(subject))]


class _Neighbour(NamedTuple):
    row: int
    values: Floats
    label: int
    distance: float
    vote: float


def prediction_blocks(query: Query) -> list[Block]:
    (ballot,) = query.model.ballots(query.row)
    near, voters = _neighbours(query, ballot), len(ballot.rows)
    blocks: list[Block] = [Paragraph("The distances to the training rows, nearest first:")]
    for other in near[: query.limit(6 if len(near) <= 6 else 3)]:
        left = notation("d(x, {})", f"row {query.number(other.row)}")
        blocks.append(a.working(left, *_distance(query, other.values), value=other.distance))
    blocks += [_table(query, near), *left_out(len(near), voters, "the nearest {} voters")]
    if sharing := np.count_nonzero(ballot.shares < 1):
        share = plain(a.fraction(ballot.shares.min()))
        blocks.append(
            Paragraph(f"The last place is shared by {counted(sharing, 'row')}, at {share} each.")
        )
    last = ballot.distances.max()
    if close := [n for n in near if not n.vote and 0 < n.distance - last < a.ROUNDING * last]:
        blocks.append(rounding_note(f"Row {query.number(close[0].row)} ties for the last place"))
    standings, shares = Standings(query, ballot.scores), query.model.predict_proba(query.row)[0]
    blocks += [_score(query, ballot, near, c) for c in standings.leaders(6)]
    blocks += standings.blocks({"Score": ballot.scores, "Share of the vote": shares})
    if near[0].label != query.winner and len(near) > 1 and near[0].distance < near[1].distance:
        blocks.append(Paragraph(f"The nearest row alone would say {query.classes[near[0].label]}."))
    return blocks


def _neighbours(query: Query, ballot: Ballot) -> list[_Neighbour]:
    """The voters, then the first row that has no vote; or of a small table, every row."""
    model, most = query.model, query.limit(20)
    found = {
        row: (length, vote)
        for row, length, vote in zip(
            ballot.rows[:most].tolist(), ballot.distances, ballot.votes, strict=False
        )
    }
    count = model.n_samples_fit_ if model.n_samples_fit_ <= most else min(len(found) + 1, most)
    if count > len(found):
        (lengths,), (rows,) = model.kneighbors(query.row, count)
        for row, length in zip(rows.tolist(), lengths, strict=True):
            found.setdefault(row, (length, 0.0))
    kept = np.searchsorted(model.rows_, list(found))
    return [
        _Neighbour(row, model.points_[i], int(model.labels_[i]), *found[row])
        for row, i in zip(found, kept, strict=True)
    ]


def _distance(query: Query, values: Floats) -> list[Term]:
    model, most = query.model, query.limit(6)
    if (metric := model.effective_metric_) not in MATCHING:
        other = model.schema_.one_hot(values[None])[0]
        return distances.substituted(metric, query.point, other, most)
    x = query.row.values[0]
    compared = np.flatnonzero(~np.isnan(x) & ~np.isnan(values))
    ranges = model.ranges_ if metric == "gower" else np.full(len(x), np.nan)
    terms: list[Term] = []
    for j in compared[: query.limit(8)]:
        if ranges[j] > 0:
            parts = a.number(x[j]), a.factor(a.number(values[j])), a.number(ranges[j])
            terms.append(notation("[|{} − {}|]/{}", *parts))
        else:  # a category, or a number that never varied
            terms.append(a.number(np.isnan(ranges[j]) and x[j] != values[j]))
    count = a.number(len(compared))
    return [notation("1/{} ({})", count, a.abridged("+", terms, len(compared)))] if terms else []


def _table(query: Query, near: list[_Neighbour]) -> Table:
    columns = query.model.schema_.columns
    columns = columns if len(columns) <= _NARROW else ()
    lengths, votes = (a.figures(part) for part in zip(*(n[-2:] for n in near), strict=True))
    rows = [
        [
            query.number(n.row),
            *map(a.entry, columns, n.values),
            query.classes[n.label],
            length,
            vote if n.vote else "none",
        ]
        for n, length, vote in zip(near, lengths, votes, strict=True)
    ]
    sides = "".join("r" if column.kind == "number" else "l" for column in columns)
    header = ["Row", *(column.name for column in columns), "Class", "Distance", "Vote"]
    return Table(header, rows, align=f"r{sides}lrr")


def _score(query: Query, ballot: Ballot, near: list[_Neighbour], c: int) -> Equation:
    count = int(np.count_nonzero(ballot.labels == query.model.classes_[c]))
    voters = [n for n in near if n.label == c and n.vote][: query.limit(8)]
    steps = [[a.tidy(n.vote) for n in voters]]
    if query.model.weights == "distance" and near[0].distance > 0:
        steps.insert(0, [_over_distance(query, n) for n in voters])
    sums = [a.abridged("+", step, count) for step in steps if step]
    return a.working(notation("Score({})", query.classes[c]), *sums, value=ballot.scores[c])


def _over_distance(query: Query, voter: _Neighbour) -> Term:
    """A vote as 1/√10 where that is exact and a decimal is not."""
    length = a.number(voter.distance)
    if query.model.effective_metric_ == "euclidean" and not isinstance(length, tuple):
        square = a.number(voter.distance * voter.distance)
        if a.is_rounded(length) and isinstance(square, Number) and not square.rounded:
            length = notation("√{}", square)
    return notation("{}/{}", a.tidy(voter.vote * voter.distance), length)
