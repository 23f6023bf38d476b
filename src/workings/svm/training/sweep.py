"""Fit many settings on many folds, sharing all that does not change an answer.

One Gram matrix serves every kernel and fold. One kernel matrix serves every C and class weight.
Along C each fit starts from the last, unless its result could depend on where it starts.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from workings import threads
from workings.arrays import Array, Floats, Ints
from workings.encoding import prepare
from workings.estimator.sweep import Answer, Report, Sweep
from workings.pairwise import frozen
from workings.svm.gram import WIDE, Cloud, Gram, Side, positions
from workings.svm.kernels import Kernel
from workings.svm.solver import primal_start
from workings.svm.solver.memory import LEAST, entries_in, run_within
from workings.svm.solver.row_cache import LARGEST_BLOCK
from workings.svm.training.by_class import ByClass, check_square
from workings.svm.training.pairs import Run, Solution, Task, entries_wanted, train
from workings.svm.training.solutions import support_of, warn_if_unsolved
from workings.svm.votes import check_finite, class_scores


class Job(NamedTuple):
    """The cells that have the same kernel matrix on one fold."""

    fold: int
    kernel: Kernel
    rows: Ints  # in the whole table, sorted by class
    starts: Ints
    classes: Array
    cells: list[int]
    runs: list[Run]


def sweep_cells(cells: Sequence[Any], sweep: Sweep, report: Report) -> None:
    """The cells agree in tol, max_iter and cache_size, and in whether they are precomputed."""
    model = cells[0]
    with threads.serial_blas:
        planned = threads.run(lambda fold: _plan(cells, sweep, fold), range(len(sweep.folds)))
        jobs = [job for jobs in planned for job in jobs]
        source = _Source(sweep, jobs, entries_in(model.cache_size))

        def solve(job: Job, memory: Floats) -> None:
            gram, side, queries = source.sides(job, sweep.folds[job.fold].query)
            task = Task(gram, side, job.starts, job.runs, float(model.tol), int(model.max_iter))
            solutions = train(task, memory)
            for cell, solution, scores in zip(
                job.cells, solutions, _scores(task, solutions, queries), strict=True
            ):
                warn_if_unsolved(solution, task)
                report(Answer(cell, job.fold, job.classes, scores))

        # Jobs that need less memory can run more at a time. Linear ones are long, so they go first.
        rows, queues = max(len(job.rows) for job in jobs), defaultdict(list)
        for job in sorted(jobs, key=lambda job: job.kernel.name != "linear"):
            queues[max(entries_wanted(rows, job.kernel.name == "linear"), LEAST)].append(job)
        memory = np.empty(min(source.spare, max(queues) * threads.count()))
        for wanted, queue in queues.items():
            run_within(solve, queue, memory, wanted)


def _plan(cells: Sequence[Any], sweep: Sweep, fold: int) -> list[Job]:
    train_rows = sweep.folds[fold].train
    table, y = sweep.table[train_rows], sweep.y[train_rows]
    weights = None if sweep.sample_weight is None else sweep.sample_weight[train_rows]
    weightings = defaultdict(list)
    for cell in sorted(range(len(cells)), key=lambda cell: cells[cell].C):
        weightings[repr(cells[cell].class_weight)].append(cell)

    jobs: dict[tuple[Kernel, bytes], Job] = {}
    for members in weightings.values():
        by_class = ByClass(prepare(table, y, weights, cells[members[0]].class_weight))
        rows, chains = train_rows[by_class.rows], defaultdict(list)
        for cell in members:
            chains[by_class.kernel(cells[cell])].append(cell)
        for kernel, chain in chains.items():
            empty = Job(fold, kernel, rows, by_class.starts, by_class.data.classes, [], [])
            job = jobs.setdefault((kernel, rows.tobytes()), empty)  # a zero weight drops rows
            job.cells.extend(chain)
            job.runs.extend(_chain([cells[cell] for cell in chain], kernel, by_class))
    return list(jobs.values())


def _chain(models: Sequence[Any], kernel: Kernel, rows: ByClass) -> Iterator[Run]:
    """The runs of models that differ only in C, which rises."""
    # A precomputed kernel is not known to be convex, and max_iter may stop a fit midway.
    warm = kernel.is_convex and kernel.name != "precomputed" and models[0].max_iter < 0
    coldest = last = 0.0
    for model in models:
        cost = rows.cost(model)
        # Growing a solution grows its rounding errors too, so a very long chain starts afresh.
        if warm and cost < 1e10 * model.tol * coldest:
            yield Run(cost, rows.weights, cost / last)
        else:
            yield Run(coldest := cost, rows.weights)
        last = cost


class _Source:
    """The whole table, and its Gram matrix if that fits and saves work."""

    def __init__(self, sweep: Sweep, jobs: Sequence[Job], budget: int) -> None:
        table, self.spare = sweep.table, budget
        self.stored: Floats | None = None
        if jobs[0].kernel.name == "precomputed":
            check_square(table.shape)
            self.stored = frozen(table.values)
            return
        self.cloud = Cloud(table.schema.one_hot(table.values))
        self.levels = np.flatnonzero([c[1] is not None for c in table.schema.one_hot_columns])
        rows, columns = self.cloud.points.shape
        reused = sum(len(job.rows) ** 2 for job in jobs) > 2 * rows**2
        # Problems too large for one matrix fetch scattered entries, and compute them in float32.
        wide = columns >= (WIDE if len(jobs[0].rows) <= 2 * LARGEST_BLOCK else 4 * WIDE)
        if wide and reused and rows**2 <= 0.75 * budget - LEAST:
            products = np.empty((rows, rows))
            plain = Gram.over(self.cloud, Kernel("linear", 0, 0, 0))
            plain.square(plain.side(self.cloud), products)
            self.stored, self.spare = frozen(products), budget - products.size

    def sides(self, job: Job, query: Ints) -> tuple[Gram, Side, Side]:
        """The job's kernel, its training rows and its query rows."""
        if job.kernel.name == "precomputed":
            return Gram(job.kernel, self.stored), positions(job.rows), positions(query)
        # Many rows under a linear kernel are solved through the weight vector instead.
        tall = job.kernel.name == "linear" and primal_start.suits(self.cloud.points)
        gram = Gram.over(self.cloud, job.kernel, None if tall else self.stored)
        whole = gram.side(self.cloud)
        queries = whole.take(query)
        if len(self.levels) and job.kernel.name == "rbf":
            # To a plain fit, a level that it never saw is all zeros. That leaves every product
            # as it is, but takes one from each squared distance.
            points = self.cloud.points
            seen = points[np.ix_(job.rows, self.levels)].any(axis=0)
            unseen = self.levels[~seen]
            queries.offsets[:] += 0.5 * points[np.ix_(query, unseen)].sum(axis=1)
        return gram, whole.take(job.rows), queries


def _scores(task: Task, solutions: Sequence[Solution], queries: Side) -> list[Floats]:
    expansion, classes = support_of(task, solutions).expansion(task), len(task.starts) - 1
    planes = expansion.planes() if task.gram.is_planar else None

    @np.errstate(all="ignore")
    def score(span: tuple[int, int]) -> Floats:
        part = queries.take(slice(*span))
        if planes is None:
            decisions = expansion.decisions(part)
        else:
            decisions = planes @ part.values.T
            decisions += expansion.intercepts[..., None]
        return check_finite(np.array([class_scores(each, classes) for each in decisions]))

    spans = threads.spans(queries.count, expansion.rows_at_once) or [(0, 0)]
    return list(np.concatenate(threads.run(score, spans), axis=1))
