"""The part of a comparison that says how its figures were reached."""

import platform
from importlib.metadata import version
from typing import Any

import numpy as np

from workings.document import (
    Block,
    Bullets,
    Heading,
    Paragraph,
    Table,
)
from workings.encoding import Column
from workings.report.compare.ranking import Origin, Ranking
from workings.report.trial import Trial
from workings.tuning import recipes
from workings.tuning.tables import grid_tables
from workings.tuning.wording import show_settings
from workings.version import __version__

MOST_COLUMNS_LISTED = 40


def data_section(trial: Trial, origin: Origin) -> list[Block]:
    schema, values = trial.table.schema, trial.table.values[: trial.n_train]
    rows = list(map(_describe, schema.columns[:MOST_COLUMNS_LISTED], values.T))
    caption = "The columns used."
    if len(rows) < len(schema):
        caption = f"The first {len(rows)} of the {len(schema):,} columns used."
    blocks: list[Block] = [Heading("How the data was read")]
    if origin.decisions:
        blocks.append(Bullets(origin.decisions))
    return [*blocks, Table(["Column", "Kind", "Gaps", "Values"], rows, caption, "llrl")]


def _describe(column: Column, values: Any) -> list[str]:
    present = values[~np.isnan(values)]
    if column.kind == "category":
        shown = [str(level)[:30] for level in column.levels[:4]]
        span = ", ".join(shown) + f" and {len(column.levels) - 4:,} more" * (len(column.levels) > 4)
    elif not len(present):
        span = ""
    else:
        show = "{:.6g}".format if column.kind == "number" else column.show
        span = f"{show(present.min())} to {show(present.max())}"
    return [column.name, column.kind, f"{len(values) - len(present):,}", span]


def measuring_section(ranking: Ranking) -> list[Block]:
    trial, k = ranking.trial, ranking.trial.folding.n_folds
    if trial.folding.n_test:
        folds = (
            f"Each model's settings were chosen by {k}-fold cross-validation on the training rows. "
            f"It was then fitted on them and scored on the {trial.folding.n_test:,} test rows."
        )
        widened = ""
    else:
        folds = (
            f"The rows were dealt into {k} folds, class by class. Each fold was predicted by a "
            f"model tuned and fitted on the other {k - 1} alone, so no row helped to choose the "
            "settings that judged it."
        )
        widened = (
            " Folds share training rows, so the variance is multiplied by "
            f"{trial.uncertainty.inflation:.3g} (Nadeau and Bengio's correction)."
        )
    points = [folds + f" Rows that share {trial.group} stayed together." * bool(trial.group)]
    if scaled := [e for e in ranking.entries if recipes.MODELS[e.name].scaled]:
        points.append(f"For the distance and margin models: {recipes.describe(scaled[0].unfitted)}")
    points += [
        f"The intervals are Wilson's.{widened}",
        "A model is called worse only if a paired test on the same rows says so at the 5% level, "
        "with Holm's correction for the number of models.",
        "The top score is slightly optimistic, because it was picked for being the highest. All "
        "assume that new rows will resemble these.",
    ]
    if not trial.folding.n_test and any("date" in c.kind for c in trial.table.schema.columns):
        points.append(
            "The folds ignore the dates. To judge a forecast, pass the latest rows as --test."
        )
    return [Heading("How the scores were measured"), Bullets(points)]


def tuning_section(ranking: Ranking) -> list[Block]:
    blocks: list[Block] = []
    what = f"Mean {ranking.trial.metric.title}"
    for entry in ranking.entries:
        if entry.cell_means is not None:
            blocks += [
                Heading(entry.title, 2),
                Paragraph(f"Chosen: {show_settings(entry.settings)}."),
            ]
            blocks += grid_tables(entry.cells, entry.cell_means, what)
    lead = (
        "Cross-validated scores of every setting tried. They choose the settings to use, so the "
        "best of them is optimistic: quote the ranking instead."
    )
    return [Heading("Tuning"), Paragraph(lead), *blocks] if blocks else []


def versions() -> str:
    libraries = ", ".join(f"{n} {version(n)}" for n in ("numpy", "numba", "scikit-learn", "polars"))
    return f"workings {__version__} on Python {platform.python_version()}, with {libraries}."
