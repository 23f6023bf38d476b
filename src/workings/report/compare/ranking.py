"""Order the entries of a trial, and find which can be told from the best."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workings.report.compare.entries import Entry
from workings.report.trial import Trial
from workings.tuning.estimates.intervals import ALPHA


class Origin(NamedTuple):
    """Where a report's data came from, and the command that makes the report again."""

    command: str
    name: str = ""
    decisions: Sequence[str] = ()


class Ranking(NamedTuple):
    trial: Trial
    entries: list[Entry]
    baseline: float
    beats_baseline: bool


def rank(trial: Trial, entries: Sequence[Entry]) -> Ranking:
    """Entries that score the same keep their order."""
    best, *others = sorted(entries, key=lambda entry: -round(entry.score, 12))
    worse = trial.uncertainty.worse_than(best.detail, [entry.detail for entry in others])
    for entry, beaten in zip(others, worse, strict=True):
        entry.tied_with_best = not beaten
    held_out = best.held_out
    guesses = held_out._replace(
        predicted=np.full(len(held_out.truth), trial.class_sizes.argmax()),
        scores=None if held_out.scores is None else np.zeros_like(held_out.scores),
    )
    judge = trial.metric
    if judge.rewards_guessing:
        judge = judge._replace(name="balanced_accuracy")
    found, chance = judge.score(held_out), judge.score(guesses)
    # The best was picked after the fact, so it has had as many tries as there are entries. Only
    # a lead counts, so the tests are one-sided.
    alpha = 2 * ALPHA / len(entries)
    if judge.name == "accuracy":
        beats = found.value > chance.value and trial.uncertainty.p_value(found, chance) <= alpha
    else:  # guessing scores the same on any rows, so there is nothing to pair
        beats = trial.uncertainty.interval(found, alpha)[0] > chance.value
    return Ranking(trial, [best, *others], trial.metric.score(guesses).value, beats)
