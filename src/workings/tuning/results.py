"""The outcomes of a search as scikit-learn's `cv_results_`."""

import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.exceptions import FitFailedWarning

from workings.arrays import Array, Floats
from workings.tuning.engine.jobs import Outcome


def tabulate(
    cells: Sequence[Mapping[str, Any]], outcomes: Sequence[Sequence[Outcome]], error_score: Any
) -> dict[str, Any]:
    """Each outcome's values are its scores by name: on the test rows, then the training rows."""
    _report_failures([outcome for row in outcomes for outcome in row], error_score)
    results: dict[str, Any] = {}
    for part in ("fit_time", "score_time"):
        _summarise(results, part, np.array([[getattr(o, part) for o in row] for row in outcomes]))
    for name in dict.fromkeys(name for cell in cells for name in cell):
        results[f"param_{name}"] = _parameter_column(cells, name)
    results["params"] = list(cells)
    example = next(o.values for row in outcomes for o in row if o.error is None)
    for metric in example[0]:
        for i, side in enumerate(("test", "train")[: len(example)]):
            scores = np.array(
                [
                    [error_score if o.error else o.values[i][metric] for o in row]
                    for row in outcomes
                ],
                dtype=np.float64,
            )
            results |= {f"split{n}_{side}_{metric}": s for n, s in enumerate(scores.T)}
            _summarise(results, f"{side}_{metric}", scores)
            if side == "test":
                losses = np.nan_to_num(-scores.mean(axis=1), nan=np.inf, posinf=np.inf)
                ranks = np.searchsorted(np.sort(losses), losses) + 1
                results[f"rank_test_{metric}"] = ranks.astype(np.int32)
    return results


def metric_names(results: Mapping[str, Any]) -> list[str]:
    """The names of the scores; a single one is called "score"."""
    return [key.removeprefix("rank_test_") for key in results if key.startswith("rank_")]


def split_scores(results: Mapping[str, Any], metric: str) -> Floats:
    """The test scores, one row for each cell and one column for each split."""
    columns: list[Floats] = []
    while (key := f"split{len(columns)}_test_{metric}") in results:
        columns.append(results[key])
    return np.column_stack(columns)


def _summarise(results: dict[str, Any], name: str, values: Floats) -> None:
    with np.errstate(invalid="ignore"):
        results[f"mean_{name}"], results[f"std_{name}"] = values.mean(axis=1), values.std(axis=1)


def _parameter_column(cells: Sequence[Mapping[str, Any]], name: str) -> Array:
    values = [cell[name] for cell in cells if name in cell]
    numeric = all(isinstance(value, int | float | np.number | np.bool_) for value in values)
    column = np.ma.masked_all(len(cells), np.array(values).dtype if numeric else object)
    for i, cell in enumerate(cells):
        if name in cell:
            column[i] = cell[name]
    return column


def _report_failures(outcomes: Sequence[Outcome], error_score: Any) -> None:
    errors = [outcome.error for outcome in outcomes if outcome.error]
    if errors and (error_score == "raise" or len(errors) == len(outcomes)):
        raise errors[0]
    if errors:
        causes = Counter(f"{type(error).__name__}: {error}" for error in errors).most_common(3)
        warnings.warn(
            f"{len(errors)} of {len(outcomes)} fits failed and were scored {error_score}. "
            + " ".join(cause for cause, _ in causes),
            FitFailedWarning,
            stacklevel=4,
        )
