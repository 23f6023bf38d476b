"""A document with every kind of block, and names that are markup in some format."""

from matplotlib.figure import Figure as Drawing

from workings.document import (
    Bullets,
    Code,
    Document,
    Equation,
    Figure,
    Formula,
    Heading,
    KeyFigures,
    Listing,
    Note,
    Paragraph,
    Strong,
    Table,
    notation,
)

NAMES = [
    'R&D "x"',
    "$_in_$",
    "<5",
    "it's",
    "<b>bold</b>",
    "[red]a|b[/red]",
    r"\emph{x} 50%",
    "#lorem(3) @a",
    "*a* `b` ~c^",
    "a--b,,c",
    "1. Größe é",
]


def drawing():
    figure = Drawing(figsize=(4, 2))
    figure.subplots().plot([0, 1, 3], [2, 0, 1])
    return figure


def everywhere(name):
    """The name in every place that holds text; it appears `PLACES` times."""
    return Document(
        name,
        [
            Heading(name),
            Paragraph(name),
            Paragraph([Strong(name), " ", Code(name), " ", Formula(notation("P({})", name))]),
            Note(name),
            Bullets([name]),
            Listing(name),
            Equation(notation("x = {}", name)),
            KeyFigures([(name, name, name)]),
            Table([name], [[name]], name),
        ],
        name,
    )


PLACES = 17


def specimen():
    squares = notation("Gini = 1 − ∑_c p_c^2 = 1 − (1/3)^2 − (2/3)^2 = 4/9 ≈ 0.444444")
    long = notation("d = " + " + ".join(f"{i}.25 × (−{i})" for i in range(18)) + " = √[‖w‖^2 + 1]")
    return Document(
        "Which model predicts the species?",
        [
            KeyFigures([("Best model", "Small tree", "4 leaves"), ("Accuracy", "96.5%", "± 1.2")]),
            Note("Two rows have no label and were left out.", "warning"),
            Heading("Formulas"),
            Paragraph(["The gain is ", Formula(notation("H(S) − 3/4 log_2 |x|")), " in bits."]),
            Equation(squares),
            Equation(long),
            Equation(notation("P(class = {} ∣ {} ≤ 5) = K(x, α_i)", "it's", "$_in_$")),
            Heading("Tables", 2),
            Table(["Model", "Accuracy"], [["tree", Strong("0.97")], ["svm", 0.95]], "Ranking"),
            Table(["Name", "Remark"], [["x" * 130, "some words " * 30], ["Жук 日本 😀 ş β", "²"]]),
            Table(
                ["Row", *(f"column {j}" for j in range(24))],
                [[f"r{i}", *(f"{i}.{j:03}" for j in range(24))] for i in range(3)],
                "A wide table",
            ),
            Figure(drawing, "A picture"),
            Bullets(NAMES),
            Listing("if a <= 5:\n    class = +\n" + "y" * 150),
            Table(["Row", "Square"], [[f"line{i}", i * i] for i in range(70)], "A long table"),
        ],
        "344 rows and 7 columns",
    )
