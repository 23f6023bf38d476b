"""One search for each fold serves every k, vote weighting and class weighting."""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from typing import Any

from workings import threads
from workings.errors import SettingError
from workings.estimator.sweep import Answer, Report, Sweep


def sweep_cells(cells: Sequence[Any], sweep: Sweep, report: Report) -> None:
    """A cell whose k is too large is refused only after the others have been answered."""
    weightings = {repr(cell.class_weight): cell.class_weight for cell in cells}
    refusals: list[SettingError] = []

    def run_fold(number: int) -> None:
        fold = sweep.folds[number]
        prepared = {key: sweep.training(fold, weights) for key, weights in weightings.items()}
        data = [prepared[repr(cell.class_weight)] for cell in cells]
        # A class weight of zero drops rows, and so needs a search of its own.
        groups = defaultdict(list)
        for cell, training in enumerate(data):
            groups[tuple(training.classes.tolist())].append(cell)
        for group in groups.values():
            model, rules = copy(cells[group[0]])._fit_prepared(data[group[0]]), {}
            for cell in group:
                try:
                    rule = model._rule(cells[cell])
                    rules[cell] = rule._replace(class_weight=data[cell].class_weight)
                except SettingError as refusal:
                    refusals.append(refusal)
            if rules:
                scores = model._vote(model._encode(sweep.table[fold.query]), [*rules.values()])
                for cell, answer in zip(rules, scores, strict=True):
                    report(Answer(cell, number, model.classes_, answer))

    threads.run(run_fold, range(len(sweep.folds)))
    if refusals:
        raise refusals[0]
