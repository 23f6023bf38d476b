"""The units of work in a search: plain refits, and sweeps that share work between cells."""

import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.utils import _safe_indexing, get_tags

from workings import threads
from workings.arrays import Floats, Ints
from workings.encoding import Table, encode, learn
from workings.encoding.training import check_weights
from workings.estimator.base import Classifier, TableEstimator
from workings.estimator.sweep import Answer, Fold, Sweep
from workings.tuning.engine.answered import Answered
from workings.tuning.engine.data import Data
from workings.tuning.resampling import ResampledClassifier

# Called as a scikit-learn scorer is: (model, X, y, sample_weight=...).
Measure = Callable[..., Any]
# Takes the number of outcomes that have just been found.
Advance = Callable[[int], None]


class Split(NamedTuple):
    """The rows to fit on, and one or more sets of rows to measure on."""

    train: Ints
    tests: tuple[Ints, ...]


class Outcome(NamedTuple):
    """One cell on one split: a measurement for each set of rows, or the error that stopped it."""

    cell: int
    split: int
    values: tuple[Any, ...]
    fit_time: float
    score_time: float
    error: Exception | None = None


class Refit(NamedTuple):
    """Fit one cell on one split, as scikit-learn would."""

    cell: int
    model: Any
    number: int
    split: Split

    def run(self, data: Data, measure: Measure, advance: Advance) -> list[Outcome]:
        def part(rows: Ints) -> tuple[Any, Any]:
            X = _safe_indexing(data.X, rows)
            if get_tags(self.model).input_tags.pairwise:
                X = _safe_indexing(X, self.split.train, axis=1)
            return X, None if data.y is None else _safe_indexing(data.y, rows)

        start = time.perf_counter()
        try:
            model = clone(self.model)
            model.fit(*part(self.split.train), **data.params(self.split.train))
            fitted = time.perf_counter()
            values = [measure(model, *part(r), **data.score_params(r)) for r in self.split.tests]
            times = fitted - start, time.perf_counter() - fitted
            outcome = Outcome(self.cell, self.number, tuple(values), *times)
        except CancelledError:
            raise
        except Exception as error:
            outcome = Outcome(self.cell, self.number, (), time.perf_counter() - start, 0.0, error)
        advance(1)
        return [outcome]


class Shared(NamedTuple):
    """Pass the rows through `front` once, then let each group of cells sweep the splits.

    A front of resamplers only picks rows, so one sweep can serve every split. A front that
    learns gets a job for each split.
    """

    front: tuple[Any, ...]
    groups: Sequence[Mapping[int, Classifier]]
    splits: Mapping[int, Split]

    def run(self, data: Data, measure: Measure, advance: Advance) -> list[Outcome]:
        start = time.perf_counter()
        numbers, splits = list(self.splits), list(self.splits.values())
        truths = [[(data.labels[r], data.score_params(r)) for r in s.tests] for s in splits]
        outcomes: list[Outcome] = []

        def sweep_group(sweep: Sweep, group: Mapping[int, Classifier]) -> None:
            cells, models = list(group), list(group.values())

            def report(answer: Answer) -> None:
                began, values, stop = time.perf_counter(), [], 0
                for truth, params in truths[answer.fold]:
                    scores = answer.scores[stop : (stop := stop + len(truth))]
                    model = Answered(answer.classes, scores, models[0]._scores_method)
                    values.append(measure(model, scores, truth, **params))
                took = time.perf_counter() - began
                cell, split = cells[answer.cell], numbers[answer.fold]
                outcomes.append(Outcome(cell, split, tuple(values), 0.0, took))
                advance(1)

            # What a failure leaves unanswered is refitted plainly, and fails there on its own.
            with suppress(Exception):
                type(models[0])._sweep(models, sweep, report)

        with suppress(Exception):
            sweep = self._pick_rows(data) if picks_rows(self.front) else self._transform(data)
            threads.run(lambda group: sweep_group(sweep, group), self.groups)
        threads.checkpoint()
        spent = time.perf_counter() - start - sum(outcome.score_time for outcome in outcomes)
        return [outcome._replace(fit_time=max(spent, 0) / len(outcomes)) for outcome in outcomes]

    def _pick_rows(self, data: Data) -> Sweep:
        weights, folds = _weights(data), []
        for train, tests in self.splits.values():
            for step in self.front:
                own = None if weights is None else weights[train]
                train = train[clone(step)._choose_rows(data.labels[train], own)]
            folds.append(Fold(train, np.concatenate(tests)))
        return Sweep(data.table, data.labels, weights, folds)

    def _transform(self, data: Data) -> Sweep:
        ((train, tests),) = self.splits.values()
        query = np.concatenate(tests)
        # Our own transformers take the encoded table, which is much quicker to cut than a frame.
        source = data.table if isinstance(self.front[0], TableEstimator) else data.X
        X, queries, y = (
            _safe_indexing(source, train),
            _safe_indexing(source, query),
            data.labels[train],
        )
        weights = None if (every := _weights(data)) is None else every[train]
        for step in self.front:
            if isinstance(step, ResampledClassifier):
                rows = clone(step)._choose_rows(y, weights)
                X, y, weights = (
                    _safe_indexing(X, rows),
                    y[rows],
                    None if weights is None else weights[rows],
                )
            elif hasattr(step, "fit_resample"):
                X, y = clone(step).fit_resample(X, y)
            else:
                step = clone(step)
                fit_transform = getattr(step, "fit_transform", None)
                X = fit_transform(X, y) if fit_transform else step.fit(X, y).transform(X)
                queries = step.transform(queries)
        table = learn(X)
        values = np.concatenate([table.values, encode(queries, table.schema).values])
        if weights is not None:
            weights = np.concatenate([weights, np.ones(len(query))])
        fold = Fold(np.arange(len(table)), np.arange(len(table), len(values)))
        labels = np.concatenate([y, data.labels[query]])
        return Sweep(Table(table.schema, values), labels, weights, [fold])


def picks_rows(front: Sequence[Any]) -> bool:
    return all(isinstance(step, ResampledClassifier) for step in front)


def _weights(data: Data) -> Floats | None:
    """In a shared job the only fit parameter is the classifier's sample weight."""
    return check_weights(next(iter(data.fit_params.values()), None), len(data.labels))
