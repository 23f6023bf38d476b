"""The vote on each query, written out voter by voter."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from workings.arrays import Array, Floats, Ints
from workings.neighbors.electorate import Electorate
from workings.neighbors.search.found import Found
from workings.neighbors.votes import Rule, count_votes


class Ballot(NamedTuple):
    """The vote on one query: an entry for each voter, nearest first, and the class scores."""

    rows: Ints  # positions in the table that was given to `fit`
    labels: Array
    distances: Floats
    shares: Floats  # 1, or less for a row that shares the last place
    votes: Floats  # share × sample weight × class weight, over the distance if that counts
    scores: Floats  # the sum of the votes for each of `classes_`


def collect_ballots(
    electorate: Electorate, queries: Floats, rule: Rule, positions: Ints, classes: Array
) -> list[Ballot]:
    """`positions` and `classes` give the voters and their labels as the user knows them."""
    labels, weights = electorate.voters
    ballots: list[Any] = [None] * len(queries)

    def take(at: Ints, found: Found) -> None:
        shares = np.zeros(len(found.rows))
        scores = count_votes(found, electorate.voters, rule._replace(raw=True), shares)
        for q, (start, stop) in enumerate(pairwise(found.starts)):
            voted = start + np.flatnonzero(shares[start:stop])
            rows, distances = found.rows[voted], found.keys[voted]
            votes = shares[voted] * rule.class_weight[labels[rows]]
            if len(weights):
                votes *= weights[rows]
            if rule.by_distance and distances[0] > 0:
                with np.errstate(over="ignore"):
                    votes /= distances
            voters = positions[rows], classes[labels[rows]]
            ballots[at[q]] = Ballot(*voters, distances, shares[voted], votes, scores[q])

    electorate.canvass(queries, rule, take, by_row=True)
    return ballots
