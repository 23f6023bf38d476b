"""Decide which cells of a grid can be fitted together, and evaluate them all."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import joblib
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from workings.estimator.base import Classifier
from workings.tuning.engine.jobs import Advance, Measure, Outcome, Refit, Shared, Split, picks_rows
from workings.tuning.engine.workers import Workers
from workings.tuning.resampling import ResampledClassifier


class Peeled(NamedTuple):
    """An unfitted model as its steps and the classifier that ends them."""

    front: tuple[Any, ...]
    core: Any
    # What the name of a fit parameter starts with if it is meant for the classifier.
    prefix: str


def candidate(estimator: Any, params: Mapping[str, Any]) -> Any:
    """A fresh copy of the estimator with one cell's settings, which may be estimators too."""
    return clone(estimator).set_params(**clone(params, safe=False))


def peel(model: Any) -> Peeled:
    front, prefix = [], ""
    while True:
        if type(model) is ResampledClassifier:
            front.append(ResampledClassifier(None, model.method, model.ratio, model.random_state))
            model = model.estimator
        elif isinstance(model, Pipeline):
            *before, (name, model) = model.steps
            front += [step for _, step in before if step not in (None, "passthrough")]
            prefix += f"{name}__"
        else:
            return Peeled(tuple(front), model, prefix)


def evaluate(
    models: Sequence[Any],
    splits: Sequence[Split],
    measure: Measure,
    workers: Workers,
    advance: Advance,
    share: bool = True,
) -> list[list[Outcome]]:
    """Measure every model on every split. With `share`, `measure` may see only predictions."""
    shared = _shared_jobs(models, splits, set(workers.data.fit_params)) if share else []
    done = {outcome[:2]: outcome for outcome in workers.run(shared, measure, advance)}
    refits = [
        Refit(cell, model, number, split)
        for cell, model in enumerate(models)
        for number, split in enumerate(splits)
        if (cell, number) not in done
    ]
    done |= {outcome[:2]: outcome for outcome in workers.run(refits, measure, advance)}
    return [[done[cell, number] for number in range(len(splits))] for cell in range(len(models))]


def _shared_jobs(models: Sequence[Any], splits: Sequence[Split], params: set[str]) -> list[Shared]:
    fronts: dict[str, tuple[Any, ...]] = {}
    groups: dict[str, dict[Any, dict[int, Classifier]]] = defaultdict(lambda: defaultdict(dict))
    for cell, model in enumerate(models):
        front, core, prefix = peel(model)
        if not _can_share(front, core, params - {f"{prefix}sample_weight"}, bool(params)):
            continue
        key = _front_key(front) or f"cell {cell}"
        fronts[key] = front
        groups[key][type(core), core._sweep_key()][cell] = core
    numbered, jobs = dict(enumerate(splits)), []
    for key, front in fronts.items():
        if picks_rows(front):
            jobs += [Shared(front, [group], numbered) for group in groups[key].values()]
        else:
            jobs += [Shared(front, [*groups[key].values()], {n: numbered[n]}) for n in numbered]
    return jobs


def _can_share(front: Sequence[Any], core: Any, other_params: set[str], weighted: bool) -> bool:
    # A user's subclass may override anything, which the sweep of its parent would ignore.
    if not isinstance(core, Classifier) or not type(core).__module__.startswith("workings."):
        return False
    if other_params or (weighted and any(hasattr(step, "fit_resample") for step in front)):
        return False
    try:
        core._check_settings()
    except ValueError:
        return False
    return picks_rows(front) or not get_tags(core).input_tags.pairwise


def _front_key(front: tuple[Any, ...]) -> str | None:
    """Equal for steps that do the same; a function among their settings counts by identity."""

    def spell(value: Any) -> Any:
        if hasattr(value, "get_params") and not isinstance(value, type):
            # The attributes hold the settings, and also what `set_output` was told.
            return id(type(value)), spell(vars(value))
        if isinstance(value, dict):
            return [(key, spell(item)) for key, item in value.items()]
        if isinstance(value, list | tuple):
            return [spell(item) for item in value]
        if value is None or isinstance(value, str | int | float):
            return value
        return id(value) if callable(value) else joblib.hash(value)

    try:
        return repr(spell(front))
    except Exception:  # a setting that cannot be pickled cannot be compared either
        return None
