"""`compare`, and the result that it returns."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from workings.document import Document
from workings.errors import DataError, SettingError
from workings.estimator import settings
from workings.estimator.standardizer import SCALES
from workings.files import PathLike
from workings.progress import progress_bar
from workings.report.budgets import sampling_findings
from workings.report.compare import pages
from workings.report.compare.entries import BALANCE_TITLES, Entry, enter
from workings.report.compare.ranking import Origin, Ranking, rank
from workings.report.findings import Finding
from workings.report.trial import Trial, set_up
from workings.tuning import recipes
from workings.tuning.engine.data import Data
from workings.tuning.engine.workers import Workers, open_workers

DEFAULT_MODELS = ("small-tree", "tree", "means", "perceptron", "knn", "svm")


@dataclass(eq=False)
class Comparison:
    """What `compare` found. Print it for the leaderboard, or `save` the whole report."""

    ranking: Ranking = field(repr=False)
    origin: Origin = field(repr=False)

    @property
    def entries(self) -> list[Entry]:
        """The models, best first."""
        return self.ranking.entries

    @property
    def best(self) -> Entry:
        return self.entries[0]

    @property
    def baseline(self) -> float:
        """The score of always guessing the commonest class of the training rows."""
        return self.ranking.baseline

    @property
    def metric(self) -> str:
        return self.ranking.trial.metric.name

    @property
    def notes(self) -> list[str]:
        """What was left out, and anything that may make the scores misleading."""
        return [finding.text for finding in self.ranking.trial.findings]

    @cached_property
    def document(self) -> Document:
        """The whole report."""
        return pages.report(self.ranking, self.origin)

    def save(self, path: PathLike) -> None:
        """Write the report; the suffix picks HTML, PDF, Markdown, LaTeX or text."""
        self.document.save(path)

    def summary(self) -> Document:
        """The leaderboard and what goes with it."""
        return pages.summary(self.ranking, self.origin)

    def to_dict(self) -> dict[str, Any]:
        trial = self.ranking.trial
        return {
            "target": trial.target,
            "rows": trial.n_train,
            "test_rows": trial.folding.n_test,
            "columns": trial.table.schema.names,
            "classes": trial.classes.tolist(),
            "metric": self.metric,
            "folds": trial.folding.n_folds,
            "baseline": self.baseline,
            "beats_baseline": self.ranking.beats_baseline,
            "models": [
                {
                    "model": entry.name,
                    "balance": entry.balance,
                    "score": entry.score,
                    "low": entry.low,
                    "high": entry.high,
                    "tied_with_best": entry.tied_with_best,
                    "settings": entry.settings,
                    "confusion": entry.confusion.tolist(),
                }
                for entry in self.entries
            ],
            "notes": self.notes,
        }

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.document._repr_html_()


def compare(
    X: Any,
    y: Any,
    *,
    target: str | None = None,
    test: tuple[Any, Any] | None = None,
    models: Sequence[str] = DEFAULT_MODELS,
    metric: str = "auto",
    group: Any = None,
    balance: str = "auto",
    scale: str = "standard",
    keep: Collection[str] = (),
    folds: int = 5,
    seed: int = 0,
    client: Any = None,
    verbose: bool = True,
) -> Comparison:
    """Tune each model, and rank them by a score on rows that took no part in the tuning.

    Parameters
    ----------
    X : table
        NumPy, pandas, polars or Arrow, with text, dates and gaps as they are.
    y : labels, or the name of a column of X
        Rows with no label are left out.
    target : str, optional
        What the report calls the labels; by default their own name.
    test : (X_test, y_test), optional
        Score on these rows instead of by nested folds.
    models : sequence of str
        Of "small-tree", "tree", "optimal-tree", "means", "perceptron", "knn" and "svm".
    metric : str
        "accuracy", "balanced_accuracy", "precision", "recall", "f1", "f1_macro" or "roc_auc".
        "auto" is accuracy, or balanced accuracy if the classes are lopsided.
    group : a value for each row, or the name of a column of X
        Rows of one group stay in one fold.
    balance : {"auto", "none", "over", "under", "weights", "all"}
        "auto" tunes class weights if the classes are lopsided; "all" tries the other four.
    scale : {"standard", "range", "none"}
        How numbers are scaled for the distance and margin models, inside each fold.
    keep : names of columns
        Use these even if they look like identifiers.
    folds, seed : int
        The number of folds, and the seed that deals the rows to them.
    client : distributed.Client or str, optional
        A Dask client, or a scheduler's address, to run on.
    verbose : bool
        Show progress on standard error.

    Examples
    --------
    >>> import workings as wk
    >>> result = wk.compare(wk.read_table("sample:penguins"), "species", verbose=False)
    >>> result.best.low > 0.9 > result.baseline
    True
    """
    models, keep = _listed(models), _listed(keep)
    if not models:
        raise SettingError("Name at least one model.")
    for name in models:
        settings.one_of("model", name, *recipes.MODELS)
    settings.one_of("balance", balance, "auto", *recipes.BALANCES, "all")
    settings.one_of("scale", scale, *SCALES)
    target = target or (y if isinstance(y, str) else str(getattr(y, "name", None) or "y"))
    choices = {"metric": metric, "keep": keep, "folds": folds, "seed": seed}
    trial = set_up(X, y, target=target, test=test, group=group, **choices)  # type: ignore[arg-type]
    if balance == "auto" and trial.lopsided:
        text = "Because the classes are lopsided, class weights were tuned with the other settings."
        trial.findings.append(Finding(text))
    with open_workers(Data(trial.table, trial.labels, {}), client) as workers:
        entries = _enter_all(models, balance, scale, trial, workers, verbose)
    given = {"models": models, "balance": balance, "scale": scale, **choices}
    return Comparison(rank(trial, entries), Origin(_call(y, test, group, given)))


def _call(y: Any, test: Any, group: Any, given: dict[str, Any]) -> str:
    """The line of Python that makes this comparison again, with names in place of the data."""
    arguments = ["X", repr(y) if isinstance(y, str) else "y"]
    if test is not None:
        arguments.append("test=(X_test, y_test)")
    if group is not None:
        arguments.append(f"group={group!r}" if isinstance(group, str) else "group=group")
    arguments += [f"{name}={value!r}" for name, value in given.items()]
    return f"workings.compare({', '.join(arguments)})"


def _listed(names: Collection[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))


def _enter_all(
    models: list[str], balance: str, scale: str, trial: Trial, workers: Workers, verbose: bool
) -> list[Entry]:
    balances = recipes.BALANCES if balance == "all" else (balance,)
    entries, errors = [], []
    for place, name in enumerate(models, 1):
        title = recipes.MODELS[name].title
        with progress_bar(f"[{place}/{len(models)}] {title}", len(balances), verbose) as advance:
            try:
                entries += [enter(name, each, scale, trial, workers, advance) for each in balances]
            except (DataError, SettingError) as error:
                errors.append(error)
                trial.findings.append(Finding(f"{title} could not be fitted. {error}", True))
                continue
        trial.findings.extend(sampling_findings(name, trial, tuned=len(entries[-1].cells) > 1))
    if not entries:
        raise errors[0]
    if np.isnan(entries[0].score):
        raise DataError(
            f"The {trial.metric.title} is undefined, because the held-out rows lack a class."
        )
    for entry in entries * (balance == "all"):
        entry.title += f", {BALANCE_TITLES[entry.balance]}"
    return entries
