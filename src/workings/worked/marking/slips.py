"""The common slips that would explain a wrong choice of split."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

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

Score = Callable[[Floats], Any]  # of one split or many; the highest wins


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
    written: Split, best: Split, tables: Iterable[Candidates], scoring: Scoring
) -> Iterator[Slip]:
    """Each mistaken way of scoring under which the written split would come first."""
    others = [c for c in CRITERIA if c != scoring.criterion]
    ways: dict[str, Score] = {c: scoring._replace(criterion=c).score for c in others}
    ways["average"] = lambda counts: -impurity.measure(counts, scoring.criterion).mean(axis=-1)
    ways["lowest"] = lambda counts: -scoring.score(counts)
    trial, own = _Trial(ways, written.counts), written.score(scoring)
    trial.meet(best.counts[None])
    weakest = True  # whether it is its column's best, and no column's best is worse
    for table in tables:
        ceiling = own + _CLOSE if table.column == written.column else np.inf
        weakest = weakest and own - _CLOSE <= table.top <= ceiling
        trial.meet(table.counts if table.allowed.all() else table.counts[table.allowed])
        if not (weakest or trial.unbeaten):
            return
    if trial.won("average"):
        yield _unweighted(written, best, scoring)
    if weakest or trial.won("lowest"):
        among = "all the splits" if trial.won("lowest") else "the columns' best splits"
        text = (
            f"Of {among}, {written.name} has the lowest {scoring.score_name}. The highest is "
            f"wanted: it is the expected {scoring.measure.name} that should be lowest."
        )
        yield Slip("minimum for maximum", [Paragraph(text)])
    for criterion in filter(trial.won, others):
        mine, theirs = (a.figure(ways[criterion](split.counts)) for split in (written, best))
        text = (
            f"By criterion={criterion}, {written.name} would be a best split, with {mine}, and "
            f"{best.name} would score {theirs}."
        )
        yield Slip(f"another criterion ({criterion})", [Paragraph(text)])


class _Trial:
    """One split against others, under several ways of scoring. A way is dropped once it loses."""

    def __init__(self, ways: dict[str, Score], counts: Floats) -> None:
        self.unbeaten = {name: (score, score(counts)) for name, score in ways.items()}
        self.ahead: set[str] = set()  # a way under which all splits tie explains nothing

    def meet(self, rivals: Floats) -> None:
        for name, (score, own) in list(self.unbeaten.items()):
            if (theirs := score(rivals)).max() > own + _CLOSE:
                del self.unbeaten[name]
            elif theirs.min() < own - _CLOSE:
                self.ahead.add(name)

    def won(self, name: str) -> bool:
        return name in self.unbeaten and name in self.ahead


def _unweighted(written: Split, best: Split, scoring: Scoring) -> Slip:
    text = f"{written.name} comes first if the branches are averaged without regard to their size:"
    blocks: list[Block] = [Paragraph(text)]
    for split in (written, best):
        values = impurity.measure(split.counts, scoring.criterion)
        terms = a.abridged("+", [a.fraction(value) for value in values[:8]], len(values))
        step = notation("1/{} ({})", a.number(len(values)), terms)
        blocks.append(a.working(notation("Average({})", split.name), step, value=values.mean()))
    return Slip("unweighted average", blocks)
