"""Set up a fair trial of models on a table: which rows, columns, folds and score, and why."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from workings.arrays import Array, Ints
from workings.encoding import Table, encode, encode_labels, label_array
from workings.encoding.schema import fold_name, match_names
from workings.encoding.tables import column_names, learn, raw_column, select
from workings.errors import DataError, SettingError
from workings.estimator import settings
from workings.phrases import counted, quoted
from workings.report.audit.giveaways import giveaways
from workings.report.audit.groups import find_duplicates, gaps, join_groups, number_groups
from workings.report.audit.identifiers import (
    identifier_notes,
    possible_groups,
    tying_identifier,
    without_identifiers,
)
from workings.report.audit.target import check_target
from workings.report.findings import Finding, class_findings, lopsided_finding
from workings.tuning.estimates.folds import deal_folds, sampling_order
from workings.tuning.estimates.intervals import Uncertainty
from workings.tuning.estimates.metrics import TITLES, Metric
from workings.tuning.estimates.nested import Folding

LOPSIDED = 3  # the largest class has this many times the rows of the smallest
FEWEST_ROWS = 10
MOST_CLASSES = 1000


@dataclass(eq=False)
class Trial:
    """The training rows, followed in `table` and `labels` by any test rows."""

    table: Table
    labels: Ints
    classes: Array
    target: str
    metric: Metric
    lopsided: bool
    folding: Folding
    uncertainty: Uncertainty
    group: str | None
    findings: list[Finding] = field(default_factory=list)

    @property
    def n_train(self) -> int:
        return len(self.folding.folds)

    @property
    def class_sizes(self) -> Ints:
        return np.bincount(self.labels[: self.n_train], minlength=len(self.classes))


class _Rows(NamedTuple):
    table: Table
    y: Array
    groups: Array | None


def set_up(
    X: Any,
    y: Any,
    *,
    target: str,
    test: tuple[Any, Any] | None = None,
    group: Any,
    keep: Collection[str],
    metric: str,
    folds: int,
    seed: int,
) -> Trial:
    """`y` and `group` are each a column's name or a value for every row."""
    settings.one_of("metric", metric, "auto", *TITLES)
    settings.whole("folds", folds, 3)
    settings.whole("seed", seed, 0)
    findings: list[Finding] = []
    train, group = _training_rows(X, y, target, group, keep, findings)
    n, table, y_all = len(train.y), train.table, train.y
    if test is not None:
        held = _test_rows(test, X, train, group, findings)
        table = Table(table.schema, np.concatenate([table.values, held.table.values]))
        y_all = np.concatenate([train.y.astype(object), held.y.astype(object)])
    classes, labels = encode_labels(y_all)
    if len(classes) > MOST_CLASSES:
        raise DataError(f"There are {len(classes):,} classes; compare takes {MOST_CLASSES:,}.")
    groups = _groups(train, findings)
    if (units := int(groups.max()) + 1) < 3:
        raise DataError(f"The rows fall into {units} group(s), and nested folds need at least 3.")
    folds = min(folds, units)
    sizes = np.bincount(labels[:n], minlength=len(classes))
    trained = np.flatnonzero(sizes)  # a class that only test rows have must change no choice
    if np.sum(sizes == 1) > n / 2:
        raise DataError(
            f"Most rows have a value of {target!r} all to themselves, so no fold could learn it. "
            "It is probably a measurement or an identifier: name the column of classes (--target)."
        )
    priority = sampling_order(labels[:n], max(5, 600 // len(trained)), seed)
    folding = Folding(deal_folds(labels[:n], groups, folds, seed), len(labels) - n, priority)
    uncertainty = Uncertainty(groups, folds)
    if test is not None:
        groups = np.arange(len(held.y)) if held.groups is None else number_groups(held.groups)
        uncertainty = Uncertainty(groups, None)
        findings += _test_findings(train, held, table)
    lopsided = bool(sizes.max() >= LOPSIDED * sizes[trained].min())
    if metric == "auto" and lopsided:
        findings.append(lopsided_finding(classes, sizes))
    if metric == "auto":
        metric = "balanced_accuracy" if lopsided else "accuracy"
    findings += class_findings(classes, sizes, folds)
    findings += [Finding(text, True) for text in giveaways(train.table, labels[:n], classes)]
    positive = int(min(trained[::-1], key=sizes.__getitem__)) if len(trained) == 2 else None
    measure = Metric(metric, len(classes), positive)
    name = None if group is None else group if isinstance(group, str) else "the given groups"
    return Trial(
        table, labels, classes, target, measure, lopsided, folding, uncertainty, name, findings
    )


def _training_rows(
    X: Any, y: Any, target: str, group: Any, keep: Collection[str], findings: list[Finding]
) -> tuple[_Rows, Any]:
    """The rows, and what groups them: as given, or else an identifier that repeats."""
    names = column_names(X)
    roles = match_names([name for name in (y, group) if isinstance(name, str)], names)
    keep = [names[j] for j in match_names(list(keep), names)]
    if len(roles) == len(names):
        raise DataError("The table has no column to predict from.")
    table, identifiers = without_identifiers(X, keep, [names[j] for j in roles])
    findings += map(Finding, identifier_notes(identifiers))
    suspects = possible_groups(table) if group is None else []
    if group is None and (group := tying_identifier(X, identifiers)):
        text = f"Rows that share {group!r} were kept in one fold, so the scores are for new ones."
        findings.append(Finding(text))
    if suspects:
        text = (
            f"Many values repeat in {quoted(suspects)}. If they stand for people or places, "
            "and the model is for new ones, the scores may be too high: try --group."
        )
        findings.append(Finding(text))
    rows = _labelled(table, _column(X, y), _column(X, group), "", findings)
    check_target(rows.y, target)
    if len(rows.y) < FEWEST_ROWS:
        raise DataError(f"An honest estimate needs {FEWEST_ROWS} rows; there are {len(rows.y)}.")
    return rows._replace(table=learn(rows.table)), group


def _test_rows(
    test: tuple[Any, Any], X: Any, train: _Rows, group: Any, findings: list[Finding]
) -> _Rows:
    if not isinstance(test, tuple | list) or len(test) != 2:
        raise SettingError("test must be a pair: (X_test, y_test).")
    X_test, y_test = test
    schema, names, test_names = train.table.schema, column_names(X), column_names(X_test)
    by_position = not schema.named or not select(X_test, []).schema.named
    if by_position and len(names) == len(test_names):
        table = encode(select(X_test, match_names(schema.names, names)), schema)
    else:
        table = encode(X_test, schema)
    grouped = isinstance(group, str) and fold_name(group) in map(fold_name, test_names)
    groups = _column(X_test, group) if grouped else None
    rows = _labelled(table, _column(X_test, y_test), groups, "test ", findings)
    if not set(rows.y.tolist()) & set(train.y.tolist()):
        raise DataError(
            f"No test row has a training class, such as {train.y[:1].tolist()[0]!r}. "
            "Check that their labels are written the same way."
        )
    return rows


def _column(X: Any, given: Any) -> Any:
    return raw_column(X, given) if isinstance(given, str) else given


def _labelled(table: Table, y: Any, groups: Any, role: str, findings: list[Finding]) -> _Rows:
    table.check_finite()
    y, groups = label_array(y), None if groups is None else label_array(groups)
    for what, values in (("labels", y), ("groups", groups)):
        if values is not None and len(values) != len(table):
            raise DataError(f"There are {len(table):,} {role}rows but {len(values):,} {what}.")
    if (blank := gaps(y)).any():
        findings.append(Finding(f"Left out {counted(blank.sum(), role + 'row')} with no label."))
        return _Rows(table[~blank], y[~blank], None if groups is None else groups[~blank])
    return _Rows(table, y, groups)


def _groups(train: _Rows, findings: list[Finding]) -> Ints:
    """The sets of rows that must share a fold: the groups, and copies of a row."""
    duplicates = find_duplicates(train.table)
    twins = f"{duplicates.rows:,} rows are duplicates, equal to another row in every column used"
    if train.groups is not None:
        groups = number_groups(train.groups)
        if (
            not duplicates.rows
            or (joined := join_groups(groups, duplicates.sets)).max() == groups.max()
        ):
            return groups
        # Chains of copies can join most of the groups, and leave nothing to deal.
        if duplicates.copies and np.bincount(joined).max() <= len(groups) / 10:
            findings.append(Finding(f"{twins}. Groups that share one were kept in one fold."))
            return joined
        text = f"{twins}. Some are in different groups, so they can span folds."
        findings.append(Finding(text, duplicates.copies))
        return groups
    if duplicates.copies:
        text = (
            f"{twins}. That is too many for chance, and copies that span folds would flatter the "
            "scores, so each set of them was kept in one fold."
        )
        findings.append(Finding(text))
        return duplicates.sets
    if duplicates.rows:
        text = (
            f"{twins}, and they span folds. That can happen by chance, as it will in new rows. "
            "If these are copies of one record, the scores are too high."
        )
        findings.append(Finding(text))
    return np.arange(len(train.y))


def _test_findings(train: _Rows, held: _Rows, both: Table) -> list[Finding]:
    findings, n = [], len(train.y)
    duplicates = find_duplicates(both)
    if seen := np.isin(duplicates.sets[n:], duplicates.sets[:n]).sum():
        text = f"Duplicates: {seen:,} of {len(held.y):,} test rows also stand in the training rows."
        flatter = " That flatters the scores." if duplicates.copies else ""
        findings.append(Finding(text + flatter, duplicates.copies))
    if train.groups is not None and held.groups is not None:  # noqa: SIM102
        if shared := set(train.groups.tolist()) & set(held.groups.tolist()) - {None}:
            text = f"{counted(len(shared), 'group')} of the test rows also trained the models."
            findings.append(Finding(f"{text} For new groups, the scores are too high.", True))
    return findings
