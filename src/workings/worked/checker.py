"""Mark trees that were built by hand."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from workings.document import Block, Document, Heading, KeyFigures, Note, Paragraph, Table
from workings.encoding import prepare
from workings.errors import DataError, SettingError
from workings.phrases import counted, listed
from workings.readers.options import ReadOptions
from workings.readers.request import Request
from workings.readers.text.decoding import open_utf8
from workings.tree.classifier import DecisionTreeClassifier
from workings.tuning.wording import show_settings
from workings.worked.marking.marker import Fault, Marker

MAX_ANSWER_BYTES = 32 << 20
# These weigh whole subtrees against each other, so no one node can be called the wrong one.
_NOT_BY_NODE = ("max_leaf_nodes", "ccp_alpha")

_PRAISE = "Every split is a best one, and every leaf is in its place with a majority class."

Status = Literal["right", "wrong", "unreadable"]


class Verdict(Document):
    """The marking of one answer, as a document. It is true if the answer is right.

    Attributes
    ----------
    status : {"right", "wrong", "unreadable"}
    line : int or None
        The line of the first wrong node.
    node : str
        The tests that lead to it, or "the root".
    problem : str
    slips : tuple of str
        The common slips that would explain it.
    """

    status: Status
    line: int | None
    node: str
    problem: str
    slips: tuple[str, ...]

    def __init__(self, blocks: list[Block], subtitle: str, status: Status, **findings: Any) -> None:
        super().__init__(f"The tree is {status}", blocks, subtitle)
        blank = {"line": None, "node": "", "problem": "", "slips": ()}
        vars(self).update(blank | findings, status=status)

    @property
    def right(self) -> bool:
        return self.status == "right"

    def __bool__(self) -> bool:
        return self.right

    def record(self) -> dict[str, Any]:
        """The attributes as one row of plain data."""
        names = ("status", "line", "node", "problem", "slips")
        return {name: getattr(self, name) for name in names}


class Marks(Document):
    """The marking of several answers: a table with one row for each, and `verdicts` by name."""

    verdicts: dict[str, Verdict]

    def __init__(self, verdicts: dict[str, Verdict], subtitle: str) -> None:
        statuses = [verdict.status for verdict in verdicts.values()]
        totals = [
            (s.capitalize(), f"{statuses.count(s):,}", "") for s in ("right", "wrong", "unreadable")
        ]
        rows = [
            [name, v.status, str(v.line or ""), v.problem, "; ".join(v.slips)]
            for name, v in verdicts.items()
        ]
        table = Table(["Answer", "Verdict", "Line", "Problem", "Likely slip"], rows, align="llrll")
        super().__init__(
            f"Marks for {counted(len(rows), 'answer')}", [KeyFigures(totals), table], subtitle
        )
        vars(self)["verdicts"] = verdicts

    def records(self) -> list[dict[str, Any]]:
        """One row of plain data for each answer."""
        return [{"answer": name} | verdict.record() for name, verdict in self.verdicts.items()]


def check(
    X: Any,
    y: Any,
    text: str | os.PathLike[str] | Mapping[str, str],
    *,
    sample_weight: Any = None,
    **conventions: Any,
) -> Any:
    """Mark a hand-built tree. It is right if some way of breaking ties gives it.

    Parameters
    ----------
    X, y
        The table that the tree was built from.
    text : str, Path or mapping
        A tree in the if-then text of `to_text`; the `pathlib.Path` of a file or of a folder of
        files; or several texts by name.
    sample_weight : array, optional
    **conventions
        The parameters of `DecisionTreeClassifier`, apart from `max_leaf_nodes` and `ccp_alpha`.
        Unless `thresholds` or `equal_goes` is given, any test that parts the rows alike will do.

    Returns
    -------
    Verdict, or Marks for several answers
        Both are documents. One answer that cannot be read raises `DataError`; among several, it
        is marked "unreadable".

    Examples
    --------
    >>> import workings as wk
    >>> X, y = [[1], [2], [3], [4]], ["a", "a", "b", "b"]
    >>> bool(wk.check(X, y, "if x0 <= 2.5: class = a\\nelse: class = b"))
    True
    >>> wk.check(X, y, "if x0 <= 1.5: class = a\\nelse: class = b").problem
    'The split x0 ≤ 1.5 has gain 0.166667, but x0 ≤ 2.5 has 0.5.'
    """
    return mark(X, y, text, sample_weight, conventions, left_out={})


def mark(
    X: Any,
    y: Any,
    text: Any,
    sample_weight: Any,
    conventions: dict[str, Any],
    left_out: Mapping[str, str],
) -> Any:
    """`check`, with what to tell an answer that tests each column that was taken out of `X`."""
    known = [name for name in DecisionTreeClassifier().get_params() if name not in _NOT_BY_NODE]
    if unknown := [name for name in conventions if name not in known]:
        raise SettingError(
            f"check does not take {unknown[0]}. It takes {listed(known, len(known))}."
        )
    model = DecisionTreeClassifier(**conventions)
    model._check_settings()
    data = prepare(X, y, sample_weight, model.class_weight)
    model._check_values(data.table)
    marker = Marker(data, model, conventions, left_out)
    named = {"criterion": model.criterion} | conventions
    about = "Conventions: " + show_settings(
        {k: getattr(v, "__name__", v) for k, v in named.items()}
    )

    def judge(answer: Any) -> Verdict:
        fault = marker.mark(_read(Path(answer)) if isinstance(answer, os.PathLike) else answer)
        if fault is None:
            return Verdict([Paragraph(_PRAISE)], about, "right")
        return _feedback(marker, fault, about)

    if isinstance(text, os.PathLike) and Path(text).is_dir():
        answers: Mapping[str, Any] = answer_files(Path(text))
    elif isinstance(text, Mapping):
        answers = text
    # Path.exists would raise for a text that is too long to be a name.
    elif isinstance(text, str) and "=" not in text and os.path.exists(text):  # noqa: PTH110
        raise DataError(f"A string is read as the tree itself. Give pathlib.Path({text!r}).")
    else:
        return judge(text)
    verdicts = {}
    for name, answer in answers.items():
        try:
            verdicts[str(name)] = judge(answer)
        except (DataError, OSError) as error:
            verdicts[str(name)] = Verdict(
                [Paragraph(str(error))], about, "unreadable", problem=str(error)
            )
    return Marks(verdicts, about)


def answer_files(folder: Path) -> dict[str, Path]:
    """Every file in a folder or below it, by its path from there. Hidden ones are left out."""
    paths = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    visible = [path for path in paths if not any(part.startswith(".") for part in path.parts)]
    if not visible:
        raise DataError(f"There are no answers in {folder}.")
    return {path.as_posix(): folder / path for path in visible}


def _read(path: Path) -> str:
    if path.stat().st_size > MAX_ANSWER_BYTES:
        raise DataError(f"An answer may be at most {MAX_ANSWER_BYTES >> 20} MB.")
    try:
        with open_utf8(path, Request(ReadOptions())) as stream:
            return stream.read().decode()
    except (DataError, UnicodeError):
        raise DataError(f"{path.name} is not a file of plain text.") from None


def _feedback(marker: Marker, fault: Fault, about: str) -> Verdict:
    statement, path = fault.place.statement, fault.place.path(8)
    node = " and ".join(["…"] * (fault.place.depth > len(path)) + path) or "the root"
    where = f"where {node}" if path else node
    blocks: list[Block] = [
        Paragraph(f"The first wrong node is on line {statement.line}, {where}."),
        Note(fault.problem),
    ]
    for slip in fault.slips:
        blocks += [Heading(f"Possible slip: {slip.name}"), *slip.evidence]
    census = marker.scoring.rows(fault.place.counts, "The node holds")
    blocks += [Heading("The arithmetic at that node"), *census, *fault.evidence]
    slips = tuple(slip.name for slip in fault.slips)
    return Verdict(
        blocks, about, "wrong", line=statement.line, node=node, problem=fault.problem, slips=slips
    )
