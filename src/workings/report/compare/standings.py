"""The part of a comparison that says who won, and by how much."""

from typing import Any

from workings.document import (
    Block,
    Figure,
    Heading,
    KeyFigures,
    Note,
    Paragraph,
    Strong,
    Table,
)
from workings.estimator.wrappers import unwrap
from workings.phrases import counted, listed
from workings.report.compare.entries import BALANCE_TITLES, Entry
from workings.report.compare.ranking import Ranking
from workings.report.scoring import percent
from workings.report.trial import Trial
from workings.tuning import recipes


def _metric_title(trial: Trial) -> str:
    metric = trial.metric
    of_class = f" for {trial.classes.tolist()[metric.positive or 0]!r}" * metric.of_one_class
    return metric.title[0].upper() + metric.title[1:] + of_class


def interval(entry: Entry) -> str:
    return f"{percent(entry.low)} to {percent(entry.high)}"


def readable_entry(ranking: Ranking) -> Entry | None:
    """The tree to show: a small one if one was entered."""
    trees = ("small-tree", "optimal-tree", "tree")
    return next((e for name in trees for e in ranking.entries if e.name == name), None)


def headline(ranking: Ranking) -> KeyFigures:
    best, trial = ranking.entries[0], ranking.trial
    commonest = trial.classes.tolist()[trial.class_sizes.argmax()]
    figures = [
        ("Best model", best.title, f"of {len(ranking.entries)} compared"),
        (_metric_title(trial), percent(best.score), f"95% interval {interval(best)}"),
        ("Baseline", percent(ranking.baseline), f"always guessing {commonest}"),
    ]
    if tree := readable_entry(ranking):
        leaves = unwrap(tree.model).model.get_n_leaves()
        figures.append((tree.title, percent(tree.score), f"with {counted(leaves, 'rule')}"))
    return KeyFigures(figures)


def verdict(ranking: Ranking) -> Block:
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
        rivals = f"{len(tied)} others" if len(tied) > 5 else listed(tied)
        text += f" On this many rows, {rivals} cannot be told from it."
    elif others:
        text += " It leads every other model by more than chance would explain."
    return Paragraph([Strong(best.title), text])


def leaderboard(ranking: Ranking) -> Table:
    trial, rows = ranking.trial, list[list[str | Strong]]()
    for place, entry in enumerate(ranking.entries, 1):
        standing = "too close to call" if entry.tied_with_best else "worse"
        standing = "best" if place == 1 else standing
        title = Strong(entry.title) if place == 1 else entry.title
        rows.append([str(place), title, percent(entry.score), interval(entry), standing])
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


def ranking_figure(ranking: Ranking) -> Figure:
    def draw() -> Any:
        from workings.plot.ranking import plot_ranking

        columns = zip(*((e.title, e.score, e.low, e.high) for e in ranking.entries), strict=True)
        metric = _metric_title(ranking.trial)
        return plot_ranking(*columns, baseline=ranking.baseline, metric=metric).figure

    return Figure(draw, "Each model's score on rows it had not seen, with its 95% interval.")


def balance_section(ranking: Ranking) -> list[Block]:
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
