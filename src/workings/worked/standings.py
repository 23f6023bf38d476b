"""How a prediction ends: the classes' scores, and why the winner won."""

from collections.abc import Mapping
from typing import Any

from workings.arrays import Floats
from workings.document import Block, Paragraph, Strong, Table
from workings.phrases import listed
from workings.worked import arithmetic as a
from workings.worked.subject import Query
from workings.worked.wording import left_out, marked


class Standings:
    """The leading classes by `scores`, of which the highest wins."""

    def __init__(self, query: Query, scores: Floats) -> None:
        self.query, self.scores = query, scores
        self.order = a.largest(scores, query.limit(12))

    def leaders(self, usual: int) -> list[int]:
        """The few whose scores are worked out, in the order of the classes."""
        return sorted(self.order[: self.query.limit(usual)])

    def blocks(
        self,
        columns: Mapping[str, Any],
        best: str = "highest",
        what: str = "score",
        caption: str = "",
    ) -> list[Block]:
        """A table with these figures for each class, and then the verdict."""
        query, order = self.query, self.order
        cells = zip(order, *(a.figures(values[order]) for values in columns.values()), strict=True)
        rows = [marked([query.classes[c], *figures], c == query.winner) for c, *figures in cells]
        return [
            Table(["Class", *columns], rows, caption, "l" + "r" * len(columns)),
            *left_out(len(rows), len(self.scores), f"the {best} {{}} classes"),
            highest(query, self.scores, f"the {best} {what}"),
        ]


def highest(query: Query, scores: Floats, what: str) -> Paragraph:
    """Why the winner won, where `what` is like "the highest score"."""
    names, top = query.classes, scores[query.winner]
    tied = [name for name, score in zip(names, scores, strict=True) if score == top]
    gaps, wins = abs(scores - top), f"{names[query.winner]} has {what}"
    if (close := (gaps > 0) & (gaps < a.ROUNDING * abs(top))).any():
        rival = f"Class {names[close.argmax()]} would tie by hand"
        return verdict(query, f"{rival}, but in floating point class {wins}")
    if len(tied) == 1:
        return verdict(query, f"Class {wins}")
    return verdict(query, f"Classes {listed(tied)} tie for {what}. A tie goes to the lowest class")


def verdict(query: Query, reason: str) -> Paragraph:
    return Paragraph([f"{reason}, so the prediction is ", Strong(query.classes[query.winner]), "."])
