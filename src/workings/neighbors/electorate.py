"""The training rows as voters: who is asked about a query, and how their votes are counted."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from workings.arrays import Floats
from workings.neighbors.found import Found
from workings.neighbors.metrics import Space
from workings.neighbors.repeats import merge_repeats
from workings.neighbors.search import Index
from workings.neighbors.votes import Rule, Voters, by_weight, count_votes


class Electorate:
    """Everything here is derived from a fitted model's state, and built when first needed."""

    def __init__(self, space: Space, values: Floats, voters: Voters) -> None:
        self.space, self.values, self.voters = space, values, voters
        weights = voters.weights
        self.places = float(np.maximum(weights, 1).sum()) if len(weights) else len(values)
        self.whole_weights = not (weights % 1).any() and self.places < 2**53

    @cached_property
    def index(self) -> Index:
        return Index(self.space, self.values)

    @cached_property
    def merged(self) -> "Electorate | None":
        merged = merge_repeats(self.values, self.voters) if self.whole_weights else None
        return None if merged is None else Electorate(self.space, *merged)

    def canvass(
        self, queries: Floats, rule: Rule, take: Callable[[slice, Found], None], by_row: bool
    ) -> None:
        """Hand `take` the lists that `count_votes` needs for this rule, or for fewer places."""

        def pass_on(span: slice, found: Found) -> None:
            in_order = self.whole_weights or rule.first_come
            take(span, found if in_order else by_weight(found, self.voters))

        k = int(min(rule.places, len(self.values)))
        self.index.search(queries, k, pass_on, by_row or rule.first_come)

    def vote(
        self, queries: Floats, rules: Sequence[Rule], take: Callable[[int, slice, Floats], None]
    ) -> None:
        """Hand `take` the scores under each of some rules that agree on ties, from one search."""
        widest = max(rules, key=lambda rule: rule.places)
        asked = self if widest.first_come else self.merged or self

        def count(span: slice, found: Found) -> None:
            for number, rule in enumerate(rules):
                take(number, span, count_votes(found, asked.voters, rule))

        asked.canvass(queries, widest, count, by_row=False)
