"""A grid search that shares work between its cells."""

import time
from collections.abc import Mapping, Sequence
from copy import copy
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn import get_config, model_selection
from sklearn.base import clone, is_classifier
from sklearn.utils import indexable
from sklearn.utils.metadata_routing import process_routing
from sklearn.utils.validation import check_is_fitted

from workings.errors import SettingError
from workings.estimator import settings
from workings.phrases import counted
from workings.progress import progress_bar
from workings.tuning.choice import best_cell, complexities, simplest_cell
from workings.tuning.engine.data import Data
from workings.tuning.engine.jobs import Outcome, Split
from workings.tuning.engine.plan import candidate, evaluate
from workings.tuning.engine.workers import open_workers
from workings.tuning.results import metric_names, split_scores, tabulate
from workings.tuning.scorers import Scorers

if TYPE_CHECKING:
    from workings.document import Document


class GridSearchCV(model_selection.GridSearchCV):
    """Cross-validate every cell of a grid, for any estimator, and refit the chosen one.

    The arguments and fitted attributes are scikit-learn's. Cells of this package's models are
    fitted together, also behind transformers and resamplers, with the scores of plain refitting.
    They divide the time that they took evenly in `cv_results_`.

    Parameters
    ----------
    estimator, param_grid, scoring, refit, cv, pre_dispatch, error_score, return_train_score
        As in :class:`sklearn.model_selection.GridSearchCV`.
    n_jobs : int, optional
        Threads for our models (by default, all); joblib workers for others (by default, one).
    verbose : int
        Above 0, shows a progress bar on standard error.
    choose : {"best", "simplest"}
        "simplest" takes the simplest cell within one standard error of the best: the shallowest
        tree, the most neighbours, the smallest C. Other libraries' cells count as simplest first.
    client : distributed.Client or str, optional
        A Dask client, or a scheduler's address, to run on.

    Examples
    --------
    >>> import workings as wk
    >>> from sklearn.datasets import load_iris
    >>> search = wk.GridSearchCV(wk.DecisionTreeClassifier(), {"max_depth": [1, 2]})
    >>> search.fit(*load_iris(return_X_y=True)).best_params_
    {'max_depth': 2}
    """

    def __init__(
        self,
        estimator: Any,
        param_grid: Any,
        *,
        scoring: Any = None,
        n_jobs: int | None = None,
        refit: Any = True,
        cv: Any = None,
        verbose: int = 0,
        pre_dispatch: int | str = "2*n_jobs",
        error_score: Any = np.nan,
        return_train_score: bool = False,
        choose: str = "best",
        client: Any = None,
    ) -> None:
        super().__init__(
            estimator,
            param_grid,
            scoring=scoring,
            n_jobs=n_jobs,
            refit=refit,
            cv=cv,
            verbose=verbose,
            pre_dispatch=pre_dispatch,
            error_score=error_score,
            return_train_score=return_train_score,
        )
        self.choose = choose
        self.client = client

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Run the search. `groups` goes to the splitter, and other `params` to each fit."""
        self._check_settings()
        scorers, models = Scorers(self.estimator, self.scoring), self._candidates()
        if scorers.several:
            self._deciding_metric(list(scorers.by_name))
        self._validate_params()
        for name in [name for name in vars(self) if name.startswith("best_")]:
            delattr(self, name)  # this search may not choose or refit
        X, y = indexable(X, y)
        data, for_splitter = self._route(X, y, params)
        measure, share = scorers, scorers.need_only_predictions
        if get_config()["enable_metadata_routing"] and (data.fit_params or data.scoring_params):
            measure, share = Scorers(self.estimator, self.scoring, routed=True), False
        cv = model_selection.check_cv(self.cv, y, classifier=is_classifier(self.estimator))
        splits = []
        for pair in cv.split(X, y, **for_splitter):
            train, test = (
                np.flatnonzero(r) if r.dtype == bool else r for r in map(np.asarray, pair)
            )
            splits.append(Split(train, (test, train) if self.return_train_score else (test,)))
        if not splits:
            raise SettingError("cv gave no splits; a generator can be used only once.")
        label = f"Fitting {counted(len(models), 'cell')} on {len(splits)} folds"
        with open_workers(data, self.client, self.n_jobs, self.pre_dispatch) as workers:
            with progress_bar(label, len(models) * len(splits), self.verbose > 0) as advance:
                outcomes = evaluate(models, splits, measure, workers, advance, share)
            self._conclude(models, outcomes)
            self.scorer_ = scorers.by_name if scorers.several else scorers.by_name["score"]
            if self.refit:
                self._refit(data)
        return self

    def report(self) -> "Document":
        """The mean scores as one table for each kernel, its best cell bold. Print or save it."""
        from workings.tuning.tables import search_document

        check_is_fitted(self, "cv_results_")
        return search_document(self)

    def _route(self, X: Any, y: Any, params: dict[str, Any]) -> tuple[Data, Mapping[str, Any]]:
        """What the fits and scores are given, and what the splitter is."""
        if get_config()["enable_metadata_routing"]:
            routed = process_routing(self, "fit", **params)
            return Data(X, y, routed.estimator.fit, routed.scorer.score), routed.splitter.split
        for_splitter = {"groups": params.pop("groups", None)}
        weights = {name: value for name, value in params.items() if name == "sample_weight"}
        return Data(X, y, params, weights), for_splitter

    def _cells(self) -> list[dict[str, Any]]:
        try:
            return list(model_selection.ParameterGrid(self.param_grid))
        except TypeError as error:
            raise SettingError(str(error)) from None

    def _candidates(self) -> list[Any]:
        if not (cells := self._cells()):
            raise SettingError("param_grid has no cells.")
        return [candidate(self.estimator, cell) for cell in cells]

    def _conclude(self, models: Sequence[Any], outcomes: Sequence[Sequence[Outcome]]) -> None:
        """Tabulate the outcomes and choose a cell."""
        self.cv_results_ = results = tabulate(self._cells(), outcomes, self.error_score)
        self.n_splits_ = len(outcomes[0])
        metrics = metric_names(results)
        self.multimetric_ = metrics != ["score"]
        metric = self._deciding_metric(metrics)
        if callable(self.refit):
            best = self.refit(results)
            if not isinstance(best, Integral) or not 0 <= int(best) < len(models):
                raise SettingError(f"refit must return the number of a cell, not {best!r}.")
            self.best_index_ = int(best)
        elif metric is None:
            return
        else:
            scores = split_scores(results, metric)
            simplest = self.choose == "simplest"
            self.best_index_ = (
                simplest_cell(scores, complexities(models)) if simplest else best_cell(scores)
            )
            self.best_score_ = results[f"mean_test_{metric}"][self.best_index_]
        self.best_params_ = results["params"][self.best_index_]

    def _deciding_metric(self, metrics: list[str]) -> str | None:
        if metrics == ["score"]:
            return "score"
        if self.refit is False or callable(self.refit):
            return None
        if self.refit not in metrics:
            raise SettingError(
                f"With several scores, refit must be one of {metrics}, a function or False."
            )
        return str(self.refit)

    def _refit(self, data: Data) -> None:
        start = time.perf_counter()
        model = candidate(self.estimator, self.best_params_)
        model.fit(*((data.X,) if data.y is None else (data.X, data.y)), **data.fit_params)
        self.best_estimator_, self.refit_time_ = model, time.perf_counter() - start
        if hasattr(model, "feature_names_in_"):
            self.feature_names_in_ = model.feature_names_in_

    def _check_settings(self) -> None:
        settings.one_of("choose", self.choose, "best", "simplest")
        if self.choose == "simplest" and callable(self.refit):
            raise SettingError("Give either choose='simplest' or a function as refit, not both.")
        if self.error_score != "raise" and not isinstance(self.error_score, Real):
            raise SettingError(f"error_score must be 'raise' or a number: {self.error_score!r}.")

    # A connection can be neither copied nor pickled.

    def __sklearn_clone__(self) -> Self:
        params: Mapping[str, Any] = self.get_params(deep=False) | {"client": None}
        return type(self)(**clone(params, safe=False)).set_params(client=self.client)

    def __getstate__(self) -> dict[str, Any]:
        state = copy(super().__getstate__())
        return state if isinstance(self.client, str) else state | {"client": None}
