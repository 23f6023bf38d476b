"""The words, tables and pictures of a comparison."""

import platform
from importlib.metadata import version
from typing import Any

import numpy as np

from workings.document import (
    Block,
    Bullets,
    Document,
    Figure,
    Heading,
    KeyFigures,
    Listing,
    Note,
    Paragraph,
    Strong,
    Table,
)
from workings.encoding import Column
from workings.estimator.wrappers import unwrap
from workings.report.entries import BALANCE_TITLES, Entry
from workings.report.ranking import Origin, Ranking
from workings.report.scoring import Scorecard, percent
from workings.report.trial import Trial
from workings.tree.text.writer import to_text
from workings.tuning import recipes
from workings.tuning.tables import grid_tables, show_settings
from workings.version import __version__

MOST_COLUMNS_LISTED = 40
MOST_RULE_LEAVES = 40


def summary(ranking: Ranking, origin: Origin) -> Document:
    """What the terminal shows."""
    blocks = [_leaderboard(ranking), _verdict(ranking), *finding_blocks(ranking.trial)]
    return _titled(ranking.trial, origin, blocks + _balance_section(ranking))


def report(ranking: Ranking, origin: Origin) -> Document:
    trial = ranking.trial
    return _titled(
        trial,
        origin,
        [
            _headline(ranking),
            _verdict(ranking),
            *finding_blocks(trial),
            Heading("The ranking"),
            _ranking_figure(ranking),
            _leaderboard(ranking),
            *_balance_section(ranking),
            *_tree_section(ranking),
            *_mistakes_section(ranking),
            *_data_section(trial, origin),
            Heading("How the scores were measured"),
            *_method(ranking),
            *_tuning_section(ranking),
            Heading("To reproduce this report"),
            Listing(origin.command),
            Paragraph(_versions()),
        ],
    )


def _titled(trial: Trial, origin: Origin, blocks: list[Block]) -> Document:
    shape = (
        f"{trial.n_train:,} rows, {len(trial.table.schema):,} columns, "
        f"{np.count_nonzero(trial.class_sizes)} classes"
    )
    subtitle = f"{origin.name}: {shape}" if origin.name else shape
    return Document(f"Predicting {trial.target}", blocks, subtitle)


def _metric_title(trial: Trial) -> str:
    metric = trial.metric
    of_class = f" for {trial.classes.tolist()[metric.positive or 0]!r}" * metric.of_one_class
    return metric.title[0].upper() + metric.title[1:] + of_class


def _interval(entry: Entry) -> str:
    return f"{percent(entry.low)} to {percent(entry.high)}"


def _readable(ranking: Ranking) -> Entry | None:
    """The tree to show: a small one if one was entered."""
    trees = ("small-tree", "optimal-tree", "tree")
    return next((e for name in trees for e in ranking.entries if e.name == name), None)


def _headline(ranking: Ranking) -> KeyFigures:
    best, trial = ranking.entries[0], ranking.trial
    commonest = trial.classes.tolist()[trial.class_sizes.argmax()]
    figures = [
        ("Best model", best.title, f"of {len(ranking.entries)} compared"),
        (_metric_title(trial), percent(best.score), f"95% interval {_interval(best)}"),
        ("Baseline", percent(ranking.baseline), f"always guessing {commonest}"),
    ]
    if tree := _readable(ranking):
        leaves = unwrap(tree.model).model.get_n_leaves()
        figures.append(
            (tree.title, percent(tree.score), f"with {leaves:,} rule{'s' * (leaves > 1)}")
        )
    return KeyFigures(figures)


def _verdict(ranking: Ranking) -> Block:
    best, *others = ranking.entries
    if not ranking.beats_baseline:
        text = (
            "No model can be told from always guessing the commonest class, which scores "
            f"{percent(ranking.baseline)}."
        )
        if ranking.trial.metric.rewards_guessing:
            text = "The best model finds the classes no better than random guesses could."
        return Note(
            f"{text} These columns may say little about the target, or there are too few rows to "
            "show it.",
            "warning",
        )
    text = (
        f" scores best, at {percent(best.score)} against a baseline of {percent(ranking.baseline)}."
    )
    tied = [entry.title for entry in others if entry.tied_with_best]
    if tied:
        listed = f"{len(tied)} others" if len(tied) > 5 else _listed(tied)
        text += f" On this many rows, {listed} cannot be told from it."
    elif others:
        text += " It leads every other model by more than chance would explain."
    return Paragraph([Strong(best.title), text])


def _listed(names: list[str]) -> str:
    comma = "; " if any("," in name for name in names) else ", "
    return " and ".join(filter(None, [comma.join(names[:-1]), names[-1]]))


def finding_blocks(trial: Trial) -> list[Block]:
    findings = list(dict.fromkeys(trial.findings))
    blocks: list[Block] = [Note(f.text, "warning") for f in findings if f.serious]
    if plain := [finding.text for finding in findings if not finding.serious]:
        blocks.append(Bullets(plain))
    return blocks


def _leaderboard(ranking: Ranking) -> Table:
    trial, rows = ranking.trial, list[list[str | Strong]]()
    for place, entry in enumerate(ranking.entries, 1):
        standing = "too close to call" if entry.tied_with_best else "worse"
        standing = "best" if place == 1 else standing
        title = Strong(entry.title) if place == 1 else entry.title
        rows.append([str(place), title, percent(entry.score), _interval(entry), standing])
    rows.append(["", "Baseline (majority)", percent(ranking.baseline), "", ""])
    where = f"by {trial.folding.n_folds} nested folds"
    if trial.folding.n_test:
        where = f"on {trial.folding.n_test:,} test rows"
    caption = (
        f"Scored {where}, with imputing, scaling and tuning kept from the scored rows. "
        '"Too close to call" means that it cannot be told from the best.'
    )
    header = ["#", "Model", _metric_title(trial), "95% interval", "Standing"]
    return Table(header, rows, caption, "rlrrl")


def _ranking_figure(ranking: Ranking) -> Figure:
    def draw() -> Any:
        from workings.plot.ranking import plot_ranking

        columns = zip(*((e.title, e.score, e.low, e.high) for e in ranking.entries), strict=True)
        metric = _metric_title(ranking.trial)
        return plot_ranking(*columns, baseline=ranking.baseline, metric=metric).figure

    return Figure(draw, "Each model's score on rows it had not seen, with its 95% interval.")


def _card(entry: Entry) -> Scorecard:
    return Scorecard(entry.trial.classes, entry.held_out)


def _balance_section(ranking: Ranking) -> list[Block]:
    if len({entry.balance for entry in ranking.entries}) == 1:
        return []
    trial, order = ranking.trial, list(BALANCE_TITLES)
    names, positive = [str(label) for label in trial.classes.tolist()], trial.metric.positive
    whose = "averaged over the classes" if positive is None else f"for {names[positive]!r}"
    blocks: list[Block] = [Heading("Four ways to treat the imbalance")]
    for name in dict.fromkeys(entry.name for entry in ranking.entries):
        entries = [entry for entry in ranking.entries if entry.name == name]
        entries.sort(key=lambda entry: order.index(entry.balance))
        rows = []
        for score in ("accuracy", "balanced_accuracy", "precision", "recall", "f1"):
            metric = trial.metric._replace(name=score)
            values = [percent(metric.score(entry.held_out).value) for entry in entries]
            rows.append([metric.title[0].upper() + metric.title[1:], *values])
        if len(names) <= 8:
            for i, label in enumerate(names):
                counts = [" / ".join(f"{n:,}" for n in entry.confusion[i]) for entry in entries]
                rows.append([f"True {label}", *counts])
            whose_counts = f" Confusion matrix rows give those predicted {' / '.join(names)}."
        else:
            whose_counts = ""
        caption = f"Precision, recall and F1 are {whose}.{whose_counts}"
        header = [recipes.MODELS[name].title, *(t.capitalize() for t in BALANCE_TITLES.values())]
        blocks.append(Table(header, rows, caption, "lrrrr"))
    return blocks


def _tree_section(ranking: Ranking) -> list[Block]:
    if (entry := _readable(ranking)) is None:
        return []
    tree = unwrap(entry.model).model

    def draw_tree() -> Any:
        from workings.plot.tree import plot_tree

        return plot_tree(tree).figure

    def draw_curve() -> Any:
        from workings.plot.size_curve import plot_size_curve

        return plot_size_curve(tree).figure

    standing = "cannot be told from the best" if entry.tied_with_best else "is behind the best"
    standing = "is the best" if entry is ranking.entries[0] else standing
    text = (
        f"A tree can be checked by eye and run as SQL. Trees grown this way score "
        f"{percent(entry.score)} ({_interval(entry)}), which {standing}."
    )
    weighted = "weighted " * (tree.class_weight is not None)
    blocks: list[Block] = [
        Heading("The model to read"),
        Paragraph(text),
        Figure(draw_tree, f"{entry.title}, with the {weighted}training rows of each class."),
    ]
    if tree.get_n_leaves() <= MOST_RULE_LEAVES:
        blocks.append(Listing(to_text(tree)))
    if hasattr(tree, "size_curve_"):
        blocks.append(Figure(draw_curve, "What more leaves would buy, by cross-validation."))
    return blocks


def _mistakes_section(ranking: Ranking) -> list[Block]:
    best, *others = ranking.entries
    card = _card(best)
    return [
        Heading("Where the models go wrong"),
        card.confusion_figure(f"{best.title}: confusion matrix of the held-out rows."),
        card.class_table(f"{best.title}, class by class."),
        *(_card(entry).confusion_table(entry.title) for entry in others[:6]),
    ]


def _data_section(trial: Trial, origin: Origin) -> list[Block]:
    schema, values = trial.table.schema, trial.table.values[: trial.n_train]
    listed = schema.columns[:MOST_COLUMNS_LISTED]
    rows = [_describe(column, values[:, j]) for j, column in enumerate(listed)]
    caption = "The columns used."
    if len(listed) < len(schema):
        caption = f"The first {len(listed)} of the {len(schema):,} columns used."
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


def _method(ranking: Ranking) -> list[Block]:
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
    return [Bullets(points)]


def _tuning_section(ranking: Ranking) -> list[Block]:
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


def _versions() -> str:
    libraries = ", ".join(f"{n} {version(n)}" for n in ("numpy", "numba", "scikit-learn", "polars"))
    return f"workings {__version__} on Python {platform.python_version()}, with {libraries}."
