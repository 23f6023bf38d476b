"""Turn sorted neighbours into class scores.

There are k places. A row fills as many as its weight, and at least one. Rows at the same distance
are counted together, so the scores are the same, to the last bit, in any order of the rows.
"""

from typing import NamedTuple

import numpy as np

from workings.arrays import Floats, Ints
from workings.jit import inline, lean_kernel
from workings.neighbors.search.found import Found


class Voters(NamedTuple):
    labels: Ints
    weights: Floats  # empty if every row weighs 1


class Rule(NamedTuple):
    places: float
    by_distance: bool
    first_come: bool  # whether rows tied for the last place take it in order, or share it
    class_weight: Floats
    raw: bool = False  # whether to leave the scores as they are, or make them add up to 1


def by_weight(found: Found, voters: Voters) -> Found:
    """Sort tied rows by weight, since a sum of fractions depends on their order."""
    starts, rows, distances = found
    fresh = np.ones(len(rows), dtype=bool)
    fresh[1:] = distances[1:] != distances[:-1]
    fresh[starts[:-1]] = True
    if fresh.all():
        return found
    return found._replace(rows=rows[np.lexsort((voters.weights[rows], np.cumsum(fresh)))])


def count_votes(found: Found, voters: Voters, rule: Rule, shares: Floats | None = None) -> Floats:
    """The class scores of each query. `shares` receives the part of each entry that voted."""
    classes = len(rule.class_weight)
    scores = np.zeros((len(found.starts) - 1, classes))
    _count(
        found, voters, rule, np.zeros(classes), scores, np.empty(0) if shares is None else shares
    )
    return scores


@lean_kernel
def _count(
    found: Found, voters: Voters, rule: Rule, tied: Floats, scores: Floats, shares: Floats
) -> None:
    starts, rows, distances = found
    labels, weights = voters
    for q in range(len(scores)):
        entry, stop, free = starts[q], starts[q + 1], rule.places
        nearest = distances[entry]
        # Dividing a unit other than 1 keeps 1 / distance within the range of floats.
        unit = 1.0 if 1e-100 < nearest < 1e100 else nearest
        while entry < stop and free > 1e-9:
            distance, first, wanted = distances[entry], entry, 0.0
            if rule.by_distance and nearest == 0 and distance > 0:
                break
            while entry < stop and distances[entry] == distance:
                weight = weights[rows[entry]] if len(weights) else 1.0
                places, part = max(weight, 1.0), 1.0
                if rule.first_come and wanted + places > free:
                    part, weight = (free - wanted) / places, (free - wanted) * (weight / places)
                    stop = entry + 1
                tied[labels[rows[entry]]] += weight
                if len(shares):
                    shares[entry] = part
                wanted, entry = wanted + places, entry + 1
            share = 1.0 if rule.first_come or wanted <= free else free / wanted
            pull = unit / distance if rule.by_distance and distance != unit else 1.0
            for member in range(first, entry):
                c = labels[rows[member]]
                scores[q, c] += tied[c] * share * pull
                tied[c] = 0.0
                if len(shares):
                    shares[member] *= share
            free -= wanted
        divisor = unit if rule.by_distance and unit > 0 else 1.0
        _settle(scores, q, rule.class_weight, divisor if rule.raw else 0.0)


@inline
def _settle(scores: Floats, q: int, class_weight: Floats, divisor: float) -> None:
    """Weight the classes, level the leaders, and divide by `divisor`, or if it is 0 by the sum.

    1/2 + 1/3 + 1/6 must tie with 1, so scores within rounding of the highest are set equal to it.
    """
    highest = total = 0.0
    for c in range(len(class_weight)):
        scores[q, c] *= class_weight[c]
        highest = max(highest, scores[q, c])
    for c in range(len(class_weight)):
        scores[q, c] = highest if scores[q, c] >= highest * (1 - 2.0**-43) else scores[q, c]
        total += scores[q, c]
    for c in range(len(class_weight)):
        scores[q, c] /= divisor if divisor else total
