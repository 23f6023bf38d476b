"""A search's scores as tables: one for each kernel, with its best cell bold."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from workings.document import Block, Document, Paragraph, Strong, Table
from workings.tuning.results import metric_names
from workings.tuning.wording import short_names, show_settings, show_value

MOST_COLUMNS = 10


def search_document(search: Any) -> Document:
    """The tables of a fitted search, ours or scikit-learn's, and what it chose."""
    results = search.cv_results_
    blocks: list[Block] = []
    for metric in metric_names(results):
        name = metric
        if metric == "score":
            named = isinstance(search.scoring, str) or hasattr(search.scoring, "metric")
            name = str(search.scoring) if named else "score"
            name = "accuracy" if search.scoring is None and hasattr(search, "classes_") else name
        what = f"Mean {name.replace('_', ' ')} over {search.n_splits_} folds"
        blocks += grid_tables(results["params"], results[f"mean_test_{metric}"], what)
    if hasattr(search, "best_score_"):
        simplest = getattr(search, "choose", "best") == "simplest"
        rule = "The simplest within one standard error of the best" if simplest else "The best"
        chosen = Strong(show_settings(search.best_params_) or "the model as given")
        caveat = (
            f", at {search.best_score_:.3f}. That score helped to choose it, so it is optimistic: "
            "judge the model on rows that the search has not seen."
        )
        blocks.append(Paragraph([f"{rule} is ", chosen, caveat]))
    return Document("Grid search", blocks)


def grid_tables(cells: Sequence[Mapping[str, Any]], means: Any, what: str) -> list[Table]:
    """Cells with the same kernel and the same set of names share a table."""
    parts: dict[Any, list[tuple[dict[str, str], float]]] = defaultdict(list)
    for cell, mean in zip(cells, means, strict=True):
        shown = {name: show_value(value) for name, value in short_names(cell).items()}
        parts[shown.get("kernel"), frozenset(shown)].append((shown, float(mean)))
    return [_table(part, what) for part in parts.values()]


def _table(part: list[tuple[dict[str, str], float]], what: str) -> Table:
    values = {name: list(dict.fromkeys(cell[name] for cell, _ in part)) for name in part[0][0]}
    fixed = {name: options[0] for name, options in values.items() if len(options) == 1}
    varied = [name for name in values if name not in fixed]
    caption = what + (f", with {show_settings(fixed)}" if fixed else "") + "; the best is bold."
    best = max((mean for _, mean in part if not np.isnan(mean)), default=np.nan)

    def show(mean: float) -> str | Strong:
        if np.isnan(mean):
            return "no score"
        return Strong(f"{mean:.3f}") if mean >= best - 1e-12 else f"{mean:.3f}"

    narrow = [name for name in reversed(varied) if len(values[name]) <= MOST_COLUMNS]
    if len(varied) < 2 or not narrow:
        rows = [[*(cell[name] for name in varied), show(mean)] for cell, mean in part]
        return Table([*varied, "Score"], rows, caption, "l" * len(varied) + "r")
    across = "gamma" if "gamma" in narrow else max(narrow, key=lambda name: len(values[name]))
    down = [name for name in varied if name != across]
    lines: dict[tuple[str, ...], dict[str, str | Strong]] = defaultdict(dict)
    for cell, mean in part:
        lines[tuple(cell[name] for name in down)][cell[across]] = show(mean)
    first, *others = values[across]
    return Table(
        [*down, f"{across} = {first}", *others],
        [[*key, *(line.get(value, "") for value in values[across])] for key, line in lines.items()],
        caption,
        "l" * len(down) + "r" * len(values[across]),
    )
