"""One run for each fold, read off as it reaches each cell's number of passes."""

from collections.abc import Sequence
from typing import Any

from workings import threads
from workings.encoding import encode
from workings.estimator.sweep import Answer, Report, Sweep
from workings.perceptron.passes import Lesson
from workings.perceptron.scores import class_scores


def sweep_cells(cells: Sequence[Any], sweep: Sweep, report: Report) -> None:
    """The cells differ only in `max_iter` and `average`."""
    model = max(cells, key=lambda cell: cell.average)
    order = sorted(range(len(cells)), key=lambda cell: cells[cell].max_iter)

    def run_fold(number: int) -> None:
        fold = sweep.folds[number]
        data = sweep.training(fold, model.class_weight)
        schema, classes = data.table.schema, data.classes
        queries = encode(sweep.table[fold.query], schema)
        for table in (data.table, queries):
            model._check_values(table)
        lesson, matrix = Lesson.of(data, model.fit_intercept), schema.one_hot(queries.values)
        progress, done = model._zero(schema, classes), 0
        for cell in order:
            if (wanted := cells[cell].max_iter) > done:
                progress, done = progress.after(lesson, wanted - done), wanted
            coef, bias = progress.times(float(model.eta0)).plane(cells[cell].average)
            report(Answer(cell, number, classes, class_scores(matrix, coef, bias, len(classes))))

    threads.run(run_fold, range(len(sweep.folds)))
