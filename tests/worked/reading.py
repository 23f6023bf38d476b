"""Read a worked solution back, and redo its arithmetic."""

import math
import re

from workings.document import Equation, Table
from workings.document.blocks import words
from workings.document.formulas import RELATIONS, flat, is_sign, plain


def prose(document):
    """All its text, with lines joined."""
    return " ".join(str(document).split())


def tables(document, *headers):
    """Each table with these headers, as a list of rows by header."""
    found = [block for block in document.blocks if isinstance(block, Table)]
    return [
        [dict(zip(table.header, map(words, row), strict=True)) for row in table.rows]
        for table in found
        if set(headers) <= set(table.header)
    ]


def number(text):
    return float(text.split()[-1].replace("−", "-").replace(",", ""))


def _evaluate(text):
    """The value of a step that is all numbers, by Python's own arithmetic; otherwise None."""
    text = re.sub(r"\|([^|]+)\|", r"abs(\1)", text).replace("log₂", "* log2")
    text = re.sub(r"√([\d.]+)", r"√(\1)", text).replace("√", "sqrt")
    raised = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda m: f"**({m[0].translate(raised)})", text)
    text = re.sub(r"(?<=\d) \(", " * (", text.replace("−", "-").replace("×", "*"))
    if not re.fullmatch(r"(?:[-+*/(), .\d]|abs|log2|sqrt|max|exp|tanh)+", text):
        return None
    if "," in text and "max" not in text:  # a vector
        return None
    return eval(text, {**vars(math), "max": lambda *values: max(values)})


def check_arithmetic(document):
    """Assert that the numeric steps of each equation agree; return how many were compared."""
    compared = 0
    for block in document.blocks:
        if not isinstance(block, Equation):
            continue
        steps = [[]]
        for term in flat(block.term):
            steps.append([]) if is_sign(term, RELATIONS) else steps[-1].append(term)
        values = [v for step in steps[1:] if (v := _evaluate(plain(tuple(step)))) is not None]
        tolerance = 1e-4 if "≈" in plain(block.term) else 1e-11
        for value in values[1:]:
            close = math.isclose(value, values[0], rel_tol=tolerance, abs_tol=tolerance)
            assert close, plain(block.term)
            compared += 1
    return compared
