"""The worked solution of one split that the user chooses."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from workings import impurity
from workings.arrays import Floats
from workings.document import Block, Document, Heading, Paragraph
from workings.encoding import Column, Training, encode, prepare
from workings.errors import DataError, SettingError
from workings.estimator import settings
from workings.impurity import Criterion
from workings.impurity.candidates import column_candidates, one_column
from workings.impurity.rules import NO_GAPS, SplitRules
from workings.phrases import counted
from workings.worked import arithmetic as a
from workings.worked.tree.hurdles import chi_squared_blocks
from workings.worked.tree.measures import Scoring
from workings.worked.tree.partition import Split, branches
from workings.worked.tree.scoreboard import scoreboard
from workings.worked.wording import Limit, left_out


def explain_split(
    X: Any,
    y: Any,
    column: int | str,
    threshold: Any = None,
    criterion: Criterion = "gini",
    *,
    equal_goes: str = "left",
    thresholds: str = "midpoint",
    significance: float | None = None,
    sample_weight: Any = None,
    limit: int | None = None,
) -> Document:
    """Work out one split: each side's share, probabilities and impurity, then the gain.

    Parameters
    ----------
    X, y : table, labels
    column : str or int
        A name, or a position counted from 0.
    threshold : optional
        For an ordered column, where to cut; by default every candidate is listed and the best is
        worked out. For a category, the level or levels to set against the rest; by default each
        level has a branch.
    criterion, equal_goes, thresholds
        As for `DecisionTreeClassifier`.
    significance : float, optional
        Add a chi-squared test at this level, such as 0.1.
    sample_weight : array, optional
    limit : int, optional
        The length of any list: candidates, branches or classes.

    Returns
    -------
    Document

    Examples
    --------
    >>> import workings as wk
    >>> answer = wk.explain_split([[1], [2], [3], [4]], ["a", "a", "b", "a"], 0, 2)
    >>> "Expected = 2/4 × 0 + 2/4 × 1/2 = 1/4 = 0.25" in str(answer)
    True
    """
    rules = SplitRules(criterion, "multiway", thresholds, equal_goes)
    rules.check()
    if significance is not None:
        settings.number("significance", significance, 0, 1, strict=True)
    data = prepare(one_column(X, column), y, sample_weight)
    data.table.check_finite()
    scoring = Scoring.over(data, criterion, Limit(limit))
    split, choice = (
        _best(data, rules, scoring)
        if threshold is None
        else _given(data, threshold, rules, scoring)
    )
    blocks = [
        *scoring.definitions(),
        Heading("Before the split"),
        *scoring.rows(split.counts.sum(axis=0), "S holds"),
        Heading("The split"),
        *choice,
        *split.blocks(scoring),
    ]
    if significance is not None:
        blocks += _significance(split, scoring, significance)
    about = f"{counted(len(data.labels), 'row')}, scored by {scoring.measure.name}"
    return Document(f"Splitting on {split.name}", blocks, about)


def _best(data: Training, rules: SplitRules, scoring: Scoring) -> tuple[Split, list[Block]]:
    column, values = data.table.schema.columns[0], data.table.values[:, 0]
    table = column_candidates(
        column, values, data.labels, data.sample_weight, len(data.classes), rules
    )
    if not len(table):
        raise DataError(f"Column {column.name!r} has only one value, so it offers no split.")
    best, strict = [i for _, i in impurity.best_candidates([table])], rules.equal_goes == "right"
    if len(table) == 1:
        return Split.among(table, 0, strict), []
    shown = sorted({best[0], *a.largest(table.score, scoring.limit(30))})
    bold = {position for position, i in enumerate(shown) if i in best}
    winner = Split.among(table, best[0], strict)
    text = f"The highest {scoring.score_name} is that of {winner.name}."
    if len(best) > 1:
        text = f"{len(best):,} splits tie. The one with the lowest threshold is {winner.name}."
    return winner, [
        scoreboard(
            [Split.among(table, i, strict) for i in shown], bold, scoring, "The candidates."
        ),
        *left_out(len(shown), len(table), "the best {} candidates"),
        Paragraph(text),
    ]


def _given(
    data: Training, threshold: Any, rules: SplitRules, scoring: Scoring
) -> tuple[Split, list[Block]]:
    column, values = data.table.schema.columns[0], data.table.values[:, 0]
    several = isinstance(threshold, Iterable) and not isinstance(threshold, str)
    cuts = _encoded(data, list(threshold) if several else [threshold])
    strict, cut, groups = rules.equal_goes == "right", float(cuts[0]), []
    if column.kind == "category":
        chosen = np.isin(np.arange(len(column.levels)), cuts)
        if chosen.all():
            raise SettingError(f"threshold names every level of {column.name!r}; leave one out.")
        cut, groups = np.nan, [np.flatnonzero(side).tolist() for side in (chosen, ~chosen)]
        second = ~np.isin(values, cuts)
    elif len(cuts) > 1:
        raise SettingError(f"Column {column.name!r} is ordered, so give one threshold.")
    else:
        second = values >= cut if strict else values > cut
    gaps, options = np.isnan(values), []
    for gap_branch in (0, 1) if gaps.any() else (NO_GAPS,):
        counts = np.zeros((2, len(data.classes)))
        np.add.at(counts, (np.where(gaps, gap_branch, second), data.labels), data.weights)
        options.append(
            Split(column, branches(cut, strict, groups, gap_branch), counts, gap_branch != NO_GAPS)
        )
    if len(options) == 1:
        return options[0], []
    side = int(options[1].score(scoring) > options[0].score(scoring) + 1e-14)
    about = "The rows with a gap could go either way, and go where they score best."
    return options[side], [scoreboard(options, {side}, scoring, about)]


def _encoded(data: Training, cuts: list[Any]) -> Floats:
    column: Column = data.table.schema.columns[0]
    if not cuts:
        raise SettingError("threshold is empty.")
    codes = encode([[cut] for cut in cuts], data.table.schema).values[:, 0]
    unknown = ~np.isfinite(codes) | ((codes < 0) & (column.kind == "category"))
    if unknown.any():
        raise SettingError(f"{cuts[unknown.argmax()]!r} is not a value of {column.name!r}.")
    return codes


def _significance(split: Split, scoring: Scoring, level: float) -> list[Block]:
    passes = impurity.chi_squared(split.counts).p_value <= level
    return [
        Heading("Is it significant?"),
        *chi_squared_blocks(split, level, scoring),
        Paragraph(f"The split is {'' if passes else 'not '}significant at the {level:g} level."),
    ]
