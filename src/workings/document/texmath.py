"""Formulas in TeX's notation, for LaTeX and for Markdown."""

from collections.abc import Callable

from workings.document import formulas as f
from workings.document.blocks import Equation
from workings.document.layout import equation_lines

Escape = Callable[[str], str]

SYMBOLS = dict(
    pair.split(":")
    for pair in r"""
    −:- ×:\times ·:\cdot ≈:\approx ≠:\neq ≤:\leq ≥:\geq ∈:\in ∉:\notin ∣:\mid ←:\leftarrow
    →:\rightarrow ∑:\sum |:\vert ‖:\Vert …:\ldots ∞:\infty ±:\pm √:\surd ∧:\wedge ∨:\vee ⊕:\oplus
    α:\alpha β:\beta γ:\gamma δ:\delta ε:\varepsilon ζ:\zeta η:\eta θ:\theta ι:\iota κ:\kappa
    λ:\lambda μ:\mu ν:\nu ξ:\xi ο:o π:\pi ρ:\rho ς:\varsigma σ:\sigma τ:\tau υ:\upsilon φ:\varphi
    χ:\chi ψ:\psi ω:\omega Γ:\Gamma Δ:\Delta Θ:\Theta Λ:\Lambda Ξ:\Xi Π:\Pi Σ:\Sigma Φ:\Phi Ψ:\Psi
    Ω:\Omega
    """.split()  # noqa: SIM905
)


def tex(term: f.Term, escape: Escape) -> str:
    """`escape` makes a string safe to stand in TeX's text mode."""
    match term:
        case str(text):
            return rf"\text{{{escape(text)}}}" if text else "{}"
        case f.Number(digits):
            return digits.replace("−", "-").replace(",", "{,}")
        case f.Variable(mark) | f.Sign(mark):
            return SYMBOLS.get(mark) or (mark if mark.isascii() else tex(mark, escape))
        case f.Ratio(top, bottom):
            return rf"\frac{{{tex(top, escape)}}}{{{tex(bottom, escape)}}}"
        case f.Script(base, below, above):
            marks = (("_", below), ("^", above))
            scripts = "".join(f"{mark}{{{tex(t, escape)}}}" for mark, t in marks if t)
            return (
                tex(base, escape) if f.is_sign(base, "∑") else f"{{{tex(base, escape)}}}"
            ) + scripts
        case f.Root(body):
            return rf"\sqrt{{{tex(body, escape)}}}"
        case f.Brackets(body):
            return rf"{{\left({tex(body, escape)}\right)}}"
    parts = [
        (r"\thinspace " if space == "before" else "") + tex(part, escape)
        for part, space in f.spaced(term)
    ]
    return " ".join(parts)


def aligned(equation: Equation, page: int, escape: Escape) -> str:
    left, lines = equation_lines(equation, page)
    rows = " \\\\\n".join(f"&{{}} {tex(line.term, escape)}" for line in lines)
    return f"\\begin{{aligned}}\n{{{tex(left.term, escape)}}} {rows}\n\\end{{aligned}}"
