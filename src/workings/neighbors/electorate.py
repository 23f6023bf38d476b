"""The training rows as voters: who is asked about a query, and how their votes are counted."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from workings.arrays import Floats, Ints
from workings.neighbors.metrics import Space
from workings.neighbors.repeats import Crowds, find_crowds
from workings.neighbors.search.found import Found
from workings.neighbors.search.index import Index
from workings.neighbors.votes import Rule, Voters, by_weight, count_votes


class Electorate:
    """Everything here is derived from a fitted model's state, and built when first needed."""

    def __init__(self, space: Space, values: Floats, voters: Voters) -> None:
        self.space, self.values, self.voters = space, values, voters
        weights = voters.weights
        self.places = float(np.maximum(weights, 1).sum()) if len(weights) else len(values)
        self.whole_weights = not (weights % 1).any() and self.places < 2**53
        self.thinned: tuple[int, Ints, Index] | None = None

    @cached_property
    def index(self) -> Index:
        return Index(self.space, self.values)

    @cached_property
    def crowds(self) -> Crowds | None:
        return find_crowds(self.values, self.voters.labels)

    @cached_property
    def merged(self) -> "Electorate | None":
        """One that gives the same scores where ties are shared, with copies as one row."""
        if self.crowds is None or not self.whole_weights:
            return None
        return Electorate(self.space, *self.crowds.merged(self.values, self.voters))

    def first_come(self, queries: Floats, k: int, take: Callable[[Ints, Found], None]) -> None:
        """Hand `take` lists that begin with the k nearest rows, the earlier of tied ones first."""
        if self.crowds is None:
            self.index.search(queries, k, take, by_row=True)
            return
        if (thinned := self.thinned) is None or thinned[0] < k:
            rows = self.crowds.earliest(k)
            thinned = self.thinned = k, rows, Index(self.space, self.values[rows])
        _, rows, index = thinned
        index.search(queries, k, lambda at, f: take(at, f._replace(rows=rows[f.rows])), by_row=True)

    def canvass(
        self, queries: Floats, rule: Rule, take: Callable[[Ints, Found], None], by_row: bool
    ) -> None:
        """Hand `take` the lists that `count_votes` needs for this rule, or for fewer places."""

        def pass_on(at: Ints, found: Found) -> None:
            take(at, found if self.whole_weights else by_weight(found, self.voters))

        k = int(min(rule.places, len(self.values)))
        if rule.first_come:
            self.first_come(queries, k, take)
        else:
            self.index.search(queries, k, pass_on, by_row)

    def vote(
        self, queries: Floats, rules: Sequence[Rule], take: Callable[[int, Ints, Floats], None]
    ) -> None:
        """Hand `take` the scores under each of some rules that agree on ties, from one search."""
        widest = max(rules, key=lambda rule: rule.places)
        asked = self if widest.first_come else self.merged or self

        def count(at: Ints, found: Found) -> None:
            for number, rule in enumerate(rules):
                take(number, at, count_votes(found, asked.voters, rule))

        asked.canvass(queries, widest, count, by_row=False)
