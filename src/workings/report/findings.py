"""What the reader of a trial should know about its rows and classes."""

from typing import NamedTuple

import numpy as np

from workings.arrays import Array, Ints
from workings.document import Block, Bullets, Note
from workings.phrases import quoted


class Finding(NamedTuple):
    """Something the reader should know. A serious one may make the scores misleading."""

    text: str
    serious: bool = False


def lopsided_finding(classes: Array, sizes: Ints) -> Finding:
    names = classes.tolist()
    large, small = sizes.argmax(), np.where(sizes > 0, sizes, sizes.max()).argmin()
    return Finding(
        f"The classes are lopsided: {names[large]!r} has {sizes[large]:,} rows and "
        f"{names[small]!r} has {sizes[small]:,}. Accuracy would reward ignoring the small classes, "
        "so the ranking is by balanced accuracy: the share of each class found, averaged."
    )


def class_findings(classes: Array, sizes: Ints, folds: int) -> list[Finding]:
    findings = []
    for scarce, text in (
        ((sizes > 0) & (sizes < folds), f"fewer than {folds} rows, too few to learn or judge well"),
        (sizes == 0, "test rows but no training rows, so no model can predict them"),
    ):
        if names := classes[scarce].tolist():
            findings.append(Finding(f"These classes have {text}: {quoted(names)}."))
    return findings


def finding_blocks(findings: list[Finding]) -> list[Block]:
    findings = list(dict.fromkeys(findings))
    blocks: list[Block] = [Note(f.text, "warning") for f in findings if f.serious]
    if plain := [finding.text for finding in findings if not finding.serious]:
        blocks.append(Bullets(plain))
    return blocks
