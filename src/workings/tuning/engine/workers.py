"""Where the jobs of a search run: local threads, or a Dask cluster."""

from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from joblib import effective_n_jobs
from sklearn.utils.parallel import Parallel, delayed

from workings import threads
from workings.errors import SettingError, WorkingsError
from workings.tuning.engine.data import Data
from workings.tuning.engine.jobs import Advance, Measure, Outcome, Refit, Shared

Job = Refit | Shared

CONNECT_SECONDS = 10
WORKER_WAIT_SECONDS = 60
ATTEMPTS = 4


@dataclass
class Workers:
    """This machine. Sweeps run on our threads; other estimators may not be safe there, so plain
    refits run as in scikit-learn, under joblib."""

    data: Data
    n_jobs: int | None = None
    pre_dispatch: int | str = "2*n_jobs"

    def run(self, jobs: Sequence[Job], measure: Measure, advance: Advance) -> list[Outcome]:
        outcomes: list[Outcome] = []
        if jobs and isinstance(jobs[0], Refit):
            if effective_n_jobs(self.n_jobs) == 1:  # Parallel would swap the warning filters
                return [outcome for job in jobs for outcome in job.run(self.data, measure, advance)]
            parallel = Parallel(self.n_jobs, pre_dispatch=self.pre_dispatch, return_as="generator")
            for batch in parallel(delayed(_run_quietly)(job, self.data, measure) for job in jobs):
                outcomes += batch
                advance(len(batch))
            return outcomes
        for batch in threads.run(lambda job: job.run(self.data, measure, advance), jobs):
            outcomes += batch
        return outcomes


@dataclass
class Cluster(Workers):
    """Dask workers. A job is one task, so work that shares a matrix stays on one worker."""

    client: Any = None
    sent: Any = None

    def run(self, jobs: Sequence[Job], measure: Measure, advance: Advance) -> list[Outcome]:
        from distributed import as_completed

        waiting, outcomes = dict(enumerate(jobs)), []
        # Dask reruns the tasks of a worker that dies. It cannot do so if that worker held the
        # only copy of the data, and cancels them: then the data is sent again.
        for _ in range(ATTEMPTS):
            if not waiting:
                break
            try:
                data = self._send()
            except OSError:  # the receiving worker died
                continue
            futures = {
                self.client.submit(partial(_run_remotely, job, measure), data, pure=False): number
                for number, job in waiting.items()
            }
            for future in as_completed(futures, loop=self.client.loop):
                try:
                    batch = future.result()
                except CancelledError:
                    self.sent = None
                    continue
                del waiting[futures[future]]
                outcomes += batch
                advance(len(batch))
        if waiting:
            raise WorkingsError(f"The Dask cluster lost the data {ATTEMPTS} times; see its logs.")
        return outcomes

    def _send(self) -> Any:
        if self.sent is None or self.sent.status != "finished":
            try:
                self.client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
            except TimeoutError:
                raise SettingError(
                    "The Dask scheduler has no workers; start one with `dask worker ADDRESS`."
                ) from None
            (self.sent,) = self.client.scatter([self.data], hash=False)
        return self.sent


@contextmanager
def open_workers(
    data: Data, client: Any = None, n_jobs: int | None = None, pre_dispatch: int | str = "2*n_jobs"
) -> Iterator[Workers]:
    """`client` is a Dask client, a scheduler's address, or None for this machine."""
    with ExitStack() as stack:
        if n_jobs is not None:
            wanted = n_jobs if n_jobs >= 0 else max(1, threads.count() + 1 + n_jobs)
            stack.enter_context(threads.limit(wanted))
        if isinstance(client, str):
            client = stack.enter_context(_connect(client))
        yield (
            Workers(data, n_jobs, pre_dispatch) if client is None else Cluster(data, client=client)
        )


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise SettingError(
            'A scheduler needs the dask extra: run pip install ".[dask]" in the checkout.'
        ) from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SettingError(f"No Dask scheduler answers at {address}: {error}") from None


def _run_quietly(job: Job, data: Data, measure: Measure) -> list[Outcome]:
    return job.run(data, measure, lambda _: None)


def _run_remotely(job: Job, measure: Measure, data: Data) -> list[Outcome]:
    from distributed import get_worker

    # Use the share of the machine that this worker was given.
    with threads.limit(min(threads.count(), get_worker().state.nthreads)):
        return _run_quietly(job, data, measure)
