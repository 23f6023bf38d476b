"""The common slips that would explain a wrong choice of split."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from workings import impurity
from workings.arrays import Floats
from workings.document import Block, Paragraph, notation
from workings.impurity import Candidates
from workings.impurity.measures import CRITERIA
from workings.worked import arithmetic as a
from workings.worked.tree.measures import Scoring
from workings.worked.tree.partition import Split

_CLOSE = 1e-12


class Slip(NamedTuple):
    name: str
    evidence: Sequence[Block]


class Wrong(Exception):
    """Carries a problem out of the checks of one node."""

    def __init__(
        self, problem: str, evidence: Sequence[Block] = (), slips: Sequence[Slip] = ()
    ) -> None:
        self.details = problem, evidence, slips


def slips(
    written: Split, best: Split, tables: list[Candidates], scoring: Scoring
) -> Iterator[Slip]:
    """Each mistaken way of scoring under which the written split would come first."""
    usable = [table for table in tables if table.allowed.any()]

    def wins(score: Callable[[Floats], Floats]) -> bool:
        scores = np.concatenate([score(table.counts[table.allowed]) for table in usable])
        tells_apart = np.ptp(scores) > _CLOSE
        return bool(tells_apart and score(written.counts) >= scores.max() - _CLOSE)

    if wins(lambda counts: -impurity.measure(counts, scoring.criterion).mean(axis=-1)):
        yield _unweighted(written, best, scoring)
    own, bests = written.score(scoring), [t.score[t.allowed].max() for t in usable]
    in_column = [top for top, t in zip(bests, usable, strict=True) if t.column == written.column]
    overall = wins(lambda counts: -scoring.score(counts))
    if overall or np.allclose([min(bests), *in_column], own, rtol=0, atol=_CLOSE):
        among = "all the splits" if overall else "the columns' best splits"
        text = (
            f"Of {among}, {written.name} has the lowest {scoring.score_name}. The highest is "
            f"wanted: it is the expected {scoring.measure.name} that should be lowest."
        )
        yield Slip("minimum for maximum", [Paragraph(text)])
    for criterion in CRITERIA:
        other = scoring._replace(criterion=criterion)
        if criterion != scoring.criterion and wins(other.score):
            text = (
                f"By criterion={criterion}, {written.name} would be a best split, with "
                f"{a.figure(written.score(other))}, and {best.name} would score "
                f"{a.figure(best.score(other))}."
            )
            yield Slip(f"another criterion ({criterion})", [Paragraph(text)])


def _unweighted(written: Split, best: Split, scoring: Scoring) -> Slip:
    text = f"{written.name} comes first if the branches are averaged without regard to their size:"
    blocks: list[Block] = [Paragraph(text)]
    for split in (written, best):
        values = impurity.measure(split.counts, scoring.criterion)
        terms = a.abridged("+", [a.fraction(value) for value in values[:8]], len(values))
        step = notation("1/{} ({})", a.number(len(values)), terms)
        blocks.append(a.working(notation("Average({})", split.name), step, value=values.mean()))
    return Slip("unweighted average", blocks)
