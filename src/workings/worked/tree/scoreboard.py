"""A table of candidate splits with their scores, and the words that announce the winner."""

from collections.abc import Container, Sequence

import numpy as np

from workings.arrays import Floats
from workings.document import Block, Paragraph, Strong, Table
from workings.document.formulas import Ratio, plain
from workings.impurity.measures import scores, split_information
from workings.phrases import listed
from workings.worked import arithmetic as a
from workings.worked.tree.contest import Contest
from workings.worked.tree.measures import Scoring
from workings.worked.tree.partition import Split
from workings.worked.wording import left_out, marked

_BY_HAND = 60  # the most rows for which fractions are easier to check than decimals
_MOST_BRANCHES, _MOST_CLASSES = 4, 5
_CUT = _MOST_BRANCHES + 1  # enough to tell that there are more


def contest_blocks(contest: Contest, scoring: Scoring) -> list[Block]:
    """The table of candidates, with those that tie for best in bold."""
    if contest.n_tied == len(contest.tied):
        tied = {split.identity for split in contest.tied}
        best = [split.identity in tied for split in contest.listed]
    else:
        best = scoring.score(_stacked(contest.listed)) > contest.tied[0].score(scoring) - 1e-9
    about = "The candidate splits." if contest.every else "The best split of each column."
    return [
        scoreboard(contest.listed, np.flatnonzero(best).tolist(), scoring, about),
        *left_out(len(contest.listed), contest.total, "the best {} columns"),
    ]


def tie_names(contest: Contest, word: str = "and") -> str:
    names = [split.name for split in contest.tied]
    more = contest.n_tied - len(names)
    return listed([*names, f"{more:,} more"] if more else names, len(names) + 1, word)


def choice(contest: Contest, scoring: Scoring) -> Paragraph:
    winner, *others = contest.tied
    score = f"the highest {scoring.score_name}, {a.figure(winner.score(scoring))}"
    if contest.n_tied == 1:
        return Paragraph(["The split ", Strong(winner.name), f" has {score}."])
    rules = []
    if any(other.column != winner.column for other in others) or not others:
        rules.append("the first column")
    if rivals := [other for other in others if other.column == winner.column]:
        cut = winner.branches[0].threshold
        if winner.column.kind == "category":
            rules.append("the first grouping of its values")
        else:
            rules += ["the lowest threshold"] * any(r.branches[0].threshold != cut for r in rivals)
            rules += ["gaps on the left"] * any(r.branches[0].threshold == cut for r in rivals)
    text = f"{contest.n_tied:,} splits tie for {score}: {tie_names(contest)}. "
    return Paragraph([f"{text}A tie goes to {', then '.join(rules)}: ", Strong(winner.name), "."])


def scoreboard(
    splits: Sequence[Split], best: Container[int], scoring: Scoring, about: str
) -> Table:
    """`best` holds the positions of the splits to set in bold."""
    counts, criterion = _stacked(splits), scoring.criterion
    small = counts[0].sum() <= _BY_HAND and criterion in ("gini", "error")
    figures = scores(counts, criterion)
    name = scoring.measure.name.removesuffix(" impurity").removeprefix("majority ")
    columns = {
        "Split": list(map(_label, splits)),
        "Counts by branch": [_counts(split) for split in splits],
        f"{name.capitalize()} by branch": [
            _joined([_brief(value, small) for value in values[: len(split.counts)]], ", ")
            for split, values in zip(splits, figures.inside[:, :_CUT].tolist(), strict=True)
        ],
        "Expected": _scores(figures.after.tolist(), small),
        "Gain": _scores(figures.gain.tolist(), small),
    }
    if criterion == "gain_ratio":
        columns["Split information"] = a.figures(split_information(counts))
        columns["Gain ratio"] = a.figures(figures.score)
    caption = f"{about} Counts are [{', '.join(scoring.classes)}]."
    if len(scoring.classes) > _MOST_CLASSES:
        caption = f"{about} Counts are of all classes together."
    rows = [marked(row, i in best) for i, row in enumerate(zip(*columns.values(), strict=True))]
    return Table(list(columns), rows, caption, "lll".ljust(len(columns), "r"))


def _stacked(splits: Sequence[Split]) -> Floats:
    """Their counts in one array, padded with empty branches, which change no score."""
    ways, classes = max(split.counts.shape for split in splits)
    counts = np.zeros((len(splits), ways, classes))
    for padded, split in zip(counts, splits, strict=True):
        padded[: len(split.counts)] = split.counts
    return counts


def _label(split: Split) -> str:
    """A split into levels names them, so that the counts can be told apart."""
    if split.name != split.column.name:
        return split.name
    levels = [
        str(split.column.levels[b.levels[0]]) if b.levels else "missing"
        for b in split.branches[:_CUT]
    ]
    return f"{split.name} ({_joined(levels, ', ')})"


def _counts(split: Split) -> str:
    counts = split.counts[:_CUT]
    if counts.shape[1] > _MOST_CLASSES:
        counts = counts.sum(axis=1, keepdims=True)
    cells = [", ".join([a.figure(n, 2) for n in branch]) for branch in counts.tolist()]
    return _joined([f"[{cell}]" for cell in cells], " ")


def _joined(parts: list[str], separator: str) -> str:
    return separator.join(parts[:_MOST_BRANCHES] + ["…"] * (len(parts) > _MOST_BRANCHES))


def _brief(value: float, small: bool) -> str:
    return plain(a.fraction(value)) if small else a.figure(value, 4)


def _scores(values: Sequence[float], small: bool) -> list[str]:
    cells = a.figures(values)
    for i, value in enumerate(values if small else ()):
        if isinstance(ratio := a.fraction(value), Ratio):
            sign = "≈" if a.is_rounded(a.number(value)) else "="
            cells[i] = f"{plain(ratio)} {sign} {cells[i]}"
    return cells
