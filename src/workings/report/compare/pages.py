"""Put the pages of a comparison together, with the models' own sections."""

from typing import Any

import numpy as np

from workings.document import (
    Block,
    Document,
    Figure,
    Heading,
    Listing,
    Paragraph,
)
from workings.estimator.wrappers import unwrap
from workings.report.compare import method, standings
from workings.report.compare.entries import Entry
from workings.report.compare.ranking import Origin, Ranking
from workings.report.findings import finding_blocks
from workings.report.scoring import Scorecard, percent
from workings.report.trial import Trial
from workings.tree.text.writer import to_text

MOST_RULE_LEAVES = 40


def summary(ranking: Ranking, origin: Origin) -> Document:
    """What the terminal shows."""
    blocks = [
        standings.leaderboard(ranking),
        standings.verdict(ranking),
        *finding_blocks(ranking.trial.findings),
    ]
    return _titled(ranking.trial, origin, blocks + standings.balance_section(ranking))


def report(ranking: Ranking, origin: Origin) -> Document:
    trial = ranking.trial
    return _titled(
        trial,
        origin,
        [
            standings.headline(ranking),
            standings.verdict(ranking),
            *finding_blocks(trial.findings),
            Heading("The ranking"),
            standings.ranking_figure(ranking),
            standings.leaderboard(ranking),
            *standings.balance_section(ranking),
            *_tree_section(ranking),
            *_mistakes_section(ranking),
            *method.data_section(trial, origin),
            *method.measuring_section(ranking),
            *method.tuning_section(ranking),
            Heading("To reproduce this report"),
            Listing(origin.command),
            Paragraph(method.versions()),
        ],
    )


def _titled(trial: Trial, origin: Origin, blocks: list[Block]) -> Document:
    shape = (
        f"{trial.n_train:,} rows, {len(trial.table.schema):,} columns, "
        f"{np.count_nonzero(trial.class_sizes)} classes"
    )
    subtitle = f"{origin.name}: {shape}" if origin.name else shape
    return Document(f"Predicting {trial.target}", blocks, subtitle)


def _card(entry: Entry) -> Scorecard:
    return Scorecard(entry.trial.classes, entry.held_out)


def _tree_section(ranking: Ranking) -> list[Block]:
    if (entry := standings.readable_entry(ranking)) is None:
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
        f"{percent(entry.score)} ({standings.interval(entry)}), which {standing}."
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
