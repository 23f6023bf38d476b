import random
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tree.reference import tables
from workings import DataError, DecisionTreeClassifier, from_text, to_text
from workings.tree.text.grammar import parse

COURSE = """\
if feature 0 = x:
\tif feature 1 = y:
\t\tif feature 2 = z:
\t\t\tclass = +
\t\tif feature 2 != z:
\t\t\tclass = –
\tif feature 1 != y:
\t\tclass = +
if feature 0 != x:
\tif feature 1 = r:
\t\tclass = +
\tif feature 1 != r:
\t\tclass = –
"""
MIXED = """\
# by hand
IF age is missing: class = unknown
if age ≤ 30:
  if job in {cook, "a, b"} or missing:
     class = yes  # sure
  else:
     class = no
if age > 30 then
  if kids < 2: class = no
  if kids > 2: class = no
  if kids = 2:
    if job is missing: class = unknown
    elif age >= 60: class = retired
    elif age >= 50: class = yes
    else: class = it's
"""
LIKE_GRAMMAR = "a or missing|is missing|a in {b}|True|1e3|007|2020-01-01|x1|if then|a in (b)|is not"
AWKWARD = st.one_of(
    st.text(" \"'\\#,:<=>!{}()“’–\n\t\u2028\u00a0xé01.-", max_size=5),
    st.sampled_from([*LIKE_GRAMMAR.split("|"), "a and b", '"a" "b"', 'R&D "x"', "a 'b", "c' d"]),
)


def test_a_tree_is_printed_as_if_then_lines():
    X = pd.DataFrame({"id": 0, "sky": list("sssrro"), "heat": [0.1, 0.2, 0.2, 0.1, None, 0.2]})
    model = DecisionTreeClassifier(categorical_splits="multiway").fit(X, list("abbcca"))
    assert to_text(model).splitlines() == [
        "if sky = o:",
        "    class = a",
        "if sky = r:",
        "    class = c",
        "if sky = s:",
        "    if heat <= 0.15:",
        "        class = a",
        "    if heat > 0.15:  (or missing)",
        "        class = b",
        "(missing or new value: class = a)",
    ]
    assert "(" not in to_text(model, notes=False)


@given(tables(), st.sampled_from(["binary", "multiway"]), st.sampled_from(["left", "right"]))
def test_text_predicts_as_its_model(table, splits, side):
    X, y, _ = table
    model = DecisionTreeClassifier(categorical_splits=splits, equal_goes=side).fit(*table)
    rng, columns = np.random.default_rng(len(y)), []
    for j, column in enumerate(model.schema_.columns):
        extra = ["new"] if column.levels else [-0.75, 0.5, 1, 4.5, 99]
        columns.append(rng.choice(np.array([*X[:, j], *extra * 3, None, None], object), 200))
    query, read = np.column_stack(columns), from_text(to_text(model))
    read._check_state()
    np.testing.assert_array_equal(read.predict(query), model.predict(query))
    np.testing.assert_array_equal(from_text(to_text(read)).predict(query), model.predict(query))
    assert read.get_n_leaves() == model.get_n_leaves()


@given(st.lists(AWKWARD, min_size=5, max_size=5, unique=True), st.booleans())
def test_any_name_level_or_label_survives(words, multiway):
    X = pd.DataFrame({words[0]: words * 2, words[1]: [0] * 5 + [1] * 5})
    y = [*words[:2] * 2, words[2], *words[::-1]]
    model = DecisionTreeClassifier(categorical_splits="multiway" if multiway else "binary")
    read = from_text(to_text(model.fit(X, y)))
    assert read.predict(X).tolist() == y
    assert read.predict(X[X.columns[::-1]]).tolist() == y
    assert from_text(to_text(model), X.columns).predict(X.to_numpy()).tolist() == y


def test_names_stay_as_they_are_where_they_can():
    X = pd.DataFrame({'R&D "x"': [0, 0, 1], "years in school": [0, 1, 1]})
    text = to_text(DecisionTreeClassifier().fit(X, ["<5", "it's", "not spam"]))
    for line in ('if R&D "x" <= 0.5:', "if years in school > 0.5:", "= <5", "= it's", "= not spam"):
        assert line in text


@pytest.mark.parametrize(
    "y", [[-1, 1], [1.0, 2.0], [False, True], ["1", "2"], [date(2020, 1, 1), date(2021, 1, 1)]]
)
def test_labels_keep_their_type(y):
    X = [[0], [1]]
    found = from_text(to_text(DecisionTreeClassifier().fit(X, y))).predict(X).tolist()
    assert [(label, type(label)) for label in found] == [(label, type(label)) for label in y]


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("step", [timedelta(days=2), timedelta(microseconds=1)])
def test_dates_are_shown_as_dates(side, step):
    X = pd.DataFrame({"day": [datetime(2024, 2, 27) + i * step for i in range(6)]})
    text = to_text(DecisionTreeClassifier(equal_goes=side).fit(X, [0, 1] * 3))
    assert ("2024-02-28:" if step.days else "2024-02-27 00:00:00.000002:") in text
    assert from_text(text).predict(X).tolist() == [0, 1] * 3


@pytest.mark.parametrize("indent", ["\t", " ", "   ", ""])
def test_the_notation_of_a_course_with_any_indent(indent):
    model = from_text(COURSE.replace("\t", indent))
    rows = [list(row) for row in ("xyz", "xyq", "xqq", "qrq", "qyz")]
    assert model.predict(rows).tolist() == list("+-++-")
    assert "if feature 2 != z:" in to_text(model)


def test_greater_than_first_and_signed_labels():
    text = "if a>5:\n if b>4: class = +1\n if b<=4: class = -1\nif a<=5:\n class = −1"
    rows = [[6, 5], [6, 4], [5, 9]]
    assert from_text(text, columns=["a", "b"]).predict(rows).tolist() == [1, -1, -1]
    assert from_text(text).predict(pd.DataFrame(rows, columns=["A", "B"])).tolist() == [1, -1, -1]
    with pytest.raises(DataError, match="no names"):
        from_text(text).predict(rows)


def test_every_kind_of_test_in_one_text():
    rows = [
        (None, "cook", 0, "unknown"),
        (30, "a, b", 0, "yes"),
        (30, None, 0, "yes"),
        (30, "vet", 0, "no"),
        (31, "vet", 1, "no"),
        (31, "vet", 3, "no"),
        (31, None, 2, "unknown"),
        (60, "vet", 2, "retired"),
        (50, "cook", 2, "yes"),
        (49, "cook", 2, "it's"),
    ]
    X = pd.DataFrame(rows, columns=["age", "job", "kids", "answer"])
    assert from_text(MIXED).predict(X).tolist() == X["answer"].tolist()


def test_a_column_may_be_tested_for_both_equality_and_order():
    model = from_text("if x0 = 3: class = a\nelse:\n if x0 < 5: class = b\n else: class = c")
    assert model.predict([[3], [4], [5]]).tolist() == list("abc")


def test_statements_keep_their_lines():
    root, *others = parse("\n" + COURSE)
    assert [(c.line, c.op, c.values) for c in root.clauses] == [
        (2, "in", ("x",)),
        (10, "not in", ("x",)),
    ]
    assert [s.line for s in others if s.label == "-"] == [7, 14]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("", 1),
        ("if a > 1\n class = 1", 1),
        ("if a > 1:\n class = 1", 1),
        ("if a > 1:\n class = 1\nif a <= 1:", 3),
        ("if a > 1:\n class = 1\nif a < 1:\n class = 2", 3),
        ("if a > 1:\n class = 1\nif a <= 2:\n class = 2", 3),
        ("if a > 1:\n class = 1\nif b <= 1:\n class = 2", 3),
        ("if a > 1:\n class = 1\n class = 2", 3),
        ("if a > 1:\n  class = 1\n if a <= 1:\n  class = 2", 3),
        ("if a > 1:\n klass = 1", 2),
        ("if a > 1:\n class =", 2),
        ("\nif a => 1:\n class = 1", 2),
        ("\nif a > one:\n class = 1", 2),
        ("\nif a > 1e999:\n class = 1", 2),
        ("\nif a = x and b = y:\n class = 1", 2),
        ("\nelse:\n class = 1", 2),
        ("if a = x: class = 1\nif a in {y, x}: class = 2", 2),
        ("if a = x: class = 1\nif a != y: class = 2", 2),
        ("if a = x: class = 1\nelse: class = 2\nif a = y: class = 3", 3),
        ("if a is missing: class = 1\nif a > 1 or missing: class = 2\nelse: class = 3", 2),
    ],
)
def test_a_mistake_gets_its_line_number(text, line):
    with pytest.raises(DataError, match=f"^Line {line}: "):
        from_text(text)


def test_mangled_text_gives_a_sound_tree_or_a_line_number():
    rng = random.Random(0)
    pieces = [*"\n\t :=<>!{}(),\"'\\#-.9", "else:", "elif", " or missing", " is not missing"]
    pieces += [" is missing", " (or new)", "9" * 400, "2020-13-01", "2020-01-01", " not in {z}"]
    pieces += ["\n(missing value: class = q)\n", "True"]
    accepted, refusals = 0, []
    for _ in range(3000):
        lines = rng.choice([COURSE, COURSE.replace("\t", ""), MIXED]).splitlines()
        for _ in range(rng.randint(1, 2)):
            i, j = rng.randrange(len(lines)), rng.randrange(len(lines))
            at, piece = rng.randint(0, len(lines[i])), rng.choice(pieces)
            lines[i] = rng.choice(
                [lines[j], lines[i][:at] + piece + lines[i][at + rng.randrange(4) :], ""]
            )
        try:
            model = from_text("\n".join(lines))
        except DataError as error:
            refusals.append(str(error))
            continue
        model._check_state()
        assert from_text(to_text(model)).get_n_leaves() == model.get_n_leaves()
        accepted += 1
    assert accepted > 200
    assert all(message.startswith("Line ") for message in refusals)


@pytest.mark.parametrize("leaf", ["class:", "predict", "return", "->", "→"])
def test_the_ways_students_write_a_leaf(leaf):
    model = from_text(f"```\nif x0 <= 1: {leaf} yes\nelse:\n  {leaf} no\n```")
    assert model.predict([[1], [2]]).tolist() == ["yes", "no"]
