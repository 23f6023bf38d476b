import pytest

from workings.document import Document, Equation, notation
from workings.document.formulas import plain
from workings.document.layout import equation_lines
from workings.document.texmath import tex


@pytest.mark.parametrize(
    ("template", "text", "latex"),
    [
        ("(1/3)^2", "(1/3)²", r"{{\left(\frac{1}{3}\right)}}^{2}"),
        ("[a + b]/2", "(a + b)/2", r"\frac{a + b}{2}"),
        ("1/[2 a]", "1/(2 a)", r"\frac{1}{2 \thinspace a}"),
        ("−x ≤ α_i", "−x ≤ αᵢ", r"- x \leq {\alpha}_{i}"),
        ("√[‖w‖^2 + 1]", "√(‖w‖² + 1)", r"\sqrt{\Vert w {\Vert}^{2} + 1}"),
        ("P(class ∣ S)", "P(class | S)", r"P {\left(\text{class} \mid S\right)}"),
    ],
)
def test_notation_in_text_and_tex(template, text, latex):
    assert plain(notation(template)) == text
    assert tex(notation(template), str) == latex


def test_a_bar_may_follow_a_sum_in_html():
    page = Document("", [Equation(notation("∑_j |x_j|"))])._repr_html_()
    assert page.count(">|</mo>") == 2


def test_values_are_never_parsed():
    assert plain(notation("P({})", "a/b {} ^2")) == "P(a/b {} ^2)"


@pytest.mark.parametrize("template", ["(a", "a)", "a/", "{}", "a & b"])
def test_a_malformed_template_is_refused(template):
    with pytest.raises(ValueError, match=r"formula|values"):
        notation(template)


def test_breaking_a_long_equation_loses_nothing():
    term = notation("s = " + " − ".join(f"{i} × (−{i})" for i in range(40)) + " = −1")
    left, lines = equation_lines(Equation(term), 50)
    assert max(len(line.text) for line in lines) <= 50
    assert " ".join(plain(run.term) for run in [left, *lines]) == plain(term)
