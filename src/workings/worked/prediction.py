"""The worked solution of a prediction."""

from collections.abc import Sequence
from typing import Any

from workings.document import Block, Document, Heading, Paragraph, Table
from workings.encoding import Table as Rows
from workings.errors import SettingError
from workings.estimator.standardizer import Standardizer
from workings.phrases import counted, listed
from workings.worked import preparation
from workings.worked.arithmetic import entry
from workings.worked.families import family
from workings.worked.rows import as_rows, unseen_values
from workings.worked.subject import Query, Subject, opened, sample_of
from workings.worked.wording import Limit, left_out


def explain_prediction(
    model: Any, rows: Any, *, names: Sequence[Any] | None = None, limit: int | None = None
) -> Document:
    """Write out how a fitted model reaches its prediction for each row.

    That is the path through a tree; the distances, votes and scores; or the dot product or kernel
    sum. Training rows are numbered from 1.

    Parameters
    ----------
    model : fitted classifier
        Any of this package's, alone or inside a pipeline, search or resampler.
    rows : table, or one row as a mapping or flat sequence
    names : sequence, optional
        What to call each row; by default its number from 1.
    limit : int, optional
        The length of any list: rows worked out, tests on a path, neighbours, terms or classes.

    Returns
    -------
    Document

    Examples
    --------
    >>> import workings as wk
    >>> model = wk.KNeighborsClassifier("all", weights="distance")
    >>> model = model.fit([[1, 1], [1, -1], [-1, -1], [2, -2]], ["A", "A", "B", "C"])
    >>> "Score(A) = 1/√10 + 1/√10" in str(wk.explain_prediction(model, [4, 0]))
    True
    """
    parts, lengths = opened(model), Limit(limit)
    writer, subject = family(parts.model), Subject(parts.model, lengths, sample_of(model))
    stages = [rows := as_rows(rows)]
    for step in parts.steps:
        stages[-1] = step._encode(stages[-1]) if isinstance(step, Standardizer) else stages[-1]
        stages.append(step.transform(stages[-1]))
    table = stages[-1] = parts.model._encode(stages[-1])
    if names is not None:
        names = [names] if isinstance(names, str) else list(names)  # a series has its own index
        if len(names) != len(table):
            given, wanted = counted(len(names), "name"), counted(len(table), "row")
            raise SettingError(f"names has {given} for {wanted}.")
    winners = parts.model._winners(table[: lengths(100)])
    labels = [str(i + 1 if names is None else names[i]) for i in range(len(winners))]
    worked = min(len(table), lengths(10))
    first, unseen = table, [dict[str, str]()] * worked
    if isinstance(stages[0], Rows):  # or else it went to a step of another library's
        first = stages[0]
        unseen = unseen_values(rows, first[:worked], (*parts.steps, parts.model)[0])

    blocks: list[Block] = writer.preamble(subject)
    for i in range(worked):
        query = Query(parts.model, lengths, subject.sample, table[[i]], int(winners[i]), unseen[i])
        prepared = preparation.row_blocks(parts.steps, stages, i, query)
        alone = len(table) == 1 and names is None
        blocks += [
            Heading("The row" if alone else f"Row {labels[i]}"),
            *(prepared or [_values(first[[i]], query)]),
            *writer.prediction_blocks(query),
        ]
    blocks += left_out(worked, len(table), "the workings of the first {} rows")
    if len(table) > 1:
        answers = [(n, subject.classes[c]) for n, c in zip(labels, winners, strict=True)]
        blocks += [Heading("The predictions"), Table(["Row", "Prediction"], answers)]
        blocks += left_out(len(answers), len(table), "the first {} predictions")
    return Document(f"{writer.TITLE}: worked prediction{'s' * (len(table) > 1)}", blocks)


def _values(row: Rows, query: Query) -> Block:
    pairs = zip(row.schema.columns, row.values[0], strict=True)
    values = [f"{column.name} = {entry(column, value, query.unseen)}" for column, value in pairs]
    return Paragraph(f"It has {listed(values, query.limit(12))}.")
