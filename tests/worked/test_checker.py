import random
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workings as wk
from tests.worked.courses import BALLOONS
from tests.worked.reading import check_arithmetic, prose
from tests.worked.samples import CONVENTIONS, messy

ID3 = {"criterion": "entropy", "categorical_splits": "multiway"}
BY_AGE = """\
if Age = adult:
    class = T
if Age != adult:
    if Action = STRETCH:
        class = T
    else:
        class = F
"""


def gini(labels):
    return 1 - sum(Fraction(labels.count(c), len(labels)) ** 2 for c in set(labels))


def by_hand(rows, dice, blunders, indent=""):
    """A Gini tree in exact fractions, with ties broken at random.

    Now and then it takes a split or class that is not best, and adds "# wrong" to that line.
    """
    labels = [row[-1] for row in rows]
    costs = {}
    for j in (0, 1):
        for low, high in pairwise(sorted({row[j] for row in rows})):
            sides = [[r[-1] for r in rows if (r[j] <= low) == left] for left in (True, False)]
            costs[j, (low + high) / 2] = sum(len(side) * gini(side) for side in sides)
    leaf = len(set(labels)) == 1 or not costs
    costs = {c: -labels.count(c) for c in range(3)} if leaf else costs
    best = [option for option, cost in costs.items() if cost == min(costs.values())]
    choice = dice.choice(list(costs) if dice.random() < blunders else best)
    remark = "" if choice in best else "  # wrong"
    if leaf:
        return [f"{indent}class = {choice}{remark}"]
    j, cut = choice
    lines = []
    for sign in dice.sample(["<=", ">"], 2):
        lines.append(f"{indent}if feature {j} {sign} {cut}:{remark}")
        side = [row for row in rows if (row[j] <= cut) == (sign == "<=")]
        lines += by_hand(side, dice, blunders, indent + "  ")
    return lines


@given(st.integers(0, 10**6), st.sampled_from([0, 0.15]))
def test_any_tie_break_is_right_and_the_first_blunder_is_named(seed, blunders):
    dice = random.Random(seed)
    rows = [(dice.randrange(4), dice.randrange(4), i % 3) for i in range(dice.randrange(3, 14))]
    lines = by_hand(rows, dice, blunders)
    verdict = wk.check([r[:2] for r in rows], [r[2] for r in rows], "\n".join(lines))
    assert verdict.line == next((i + 1 for i, line in enumerate(lines) if "wrong" in line), None)
    assert bool(verdict) == (verdict.line is None)
    check_arithmetic(verdict)


@given(st.integers(0, 10**6), CONVENTIONS, st.booleans(), st.booleans())
def test_a_fitted_tree_is_right_in_any_order_of_columns(seed, conventions, notes, weigh):
    X, y = messy(seed)
    conventions = conventions | {"class_weight": "balanced" if weigh else None}
    model = wk.DecisionTreeClassifier(**conventions).fit(X.iloc[:, ::-1], y)
    verdict = wk.check(X, y, wk.to_text(model, notes=notes), **conventions)
    assert verdict, (verdict.problem, wk.to_text(model))


def test_the_other_balloons_tree_is_right():
    assert wk.check(*BALLOONS, BY_AGE, **ID3).status == "right"


@pytest.mark.parametrize(
    ("text", "conventions", "line", "problem"),
    [
        (BY_AGE.replace("= F", "= T"), {}, 7, "says T, but the majority class is F"),
        (BY_AGE.replace("= F", "= G"), {}, 7, "no class G"),
        (BY_AGE.replace("Action = STRETCH", "Size = SMALL"), {}, 4, "gain 0, but Action has"),
        (BY_AGE.replace("Action = STRETCH", "Age = CHILD"), {}, 4, "every row the same way"),
        (BY_AGE.replace("Action = STRETCH", "Action < 3"), {}, 4, "is a category"),
        (BY_AGE.replace("!= adult", "= CHLID"), {}, 1, "whose Age is CHILD"),
        (BY_AGE, {"max_depth": 1}, 4, "should be a leaf: it is at max_depth"),
        (BY_AGE, {"significance": 0.001}, 1, "does not pass the chi-squared test"),
        (BY_AGE, {"min_samples_leaf": 5}, 4, "fewer than min_samples_leaf"),
        ("class = T", {}, 1, "should be split on Action or Age"),
    ],
)
def test_each_kind_of_mistake_is_named(text, conventions, line, problem):
    verdict = wk.check(*BALLOONS, text, **ID3, **conventions)
    assert (verdict.status, verdict.line) == ("wrong", line)
    assert problem in verdict.problem
    assert problem in prose(verdict)


def stump(cut):
    return f"if x0 <= {cut}: class = 0\nelse: class = 1"


@pytest.mark.parametrize(
    ("labels", "cut", "slips"),
    [
        ("10001101", 0.5, ["unweighted average"]),
        ("00001111", 0.5, ["minimum for maximum"]),
        ("0100011101", 4.5, []),
    ],
)
def test_slips(labels, cut, slips):
    X, y = np.arange(len(labels))[:, None], list(map(int, labels))
    verdict = wk.check(X, y, stump(cut), max_depth=1)
    assert [slip for slip in verdict.slips if "criterion" not in slip] == slips
    check_arithmetic(verdict)


def test_the_best_split_of_another_criterion_is_recognised():
    # Both columns leave 20 errors, but the second has a pure side, which Gini prefers.
    X = [[0, 0]] * 20 + [[0, 1]] * 10 + [[1, 1]] * 10 + [[0, 1]] * 10 + [[1, 1]] * 30
    useless = np.arange(80) % 2
    verdict = wk.check(np.c_[X, useless], [0] * 40 + [1] * 40, stump(0.5), max_depth=1)
    assert "another criterion (error)" in verdict.slips
    assert "another criterion (entropy)" not in verdict.slips


def test_thresholds_are_held_to_a_convention_only_if_it_is_given():
    X, y = [[1], [2], [3.3333], [4]], [0, 0, 1, 1]
    assert all(wk.check(X, y, stump(cut)) for cut in (2, 2.66665, 3))
    assert wk.check(X, y, stump(2.67), thresholds="midpoint")
    assert "should be 2.66665" in wk.check(X, y, stump(3), thresholds="midpoint").problem
    assert "observed" in wk.check(X, y, stump(2), thresholds="midpoint").slips[0]
    assert wk.check(X, y, stump(2), thresholds="observed")
    assert "must go right" in wk.check(X, y, stump(2.5), equal_goes="right").problem


def test_a_truth_table_of_numbers_may_be_tested_by_equality():
    X, y = pd.DataFrame({"A": [0, 0, 1, 1], "B": [0, 1, 0, 1]}), list("-++-")
    inner = "  if A = 1: class = {}\n  if A != 1: class = {}\n"
    assert wk.check(X, y, f"if B = 0:\n{inner.format('+', '–')}if B = 1:\n{inner.format('–', '+')}")
    assert wk.check(X, y, "class = +").slips == ("stopping at zero gain",)
    middle = wk.check([[0], [1], [2]], [0, 1, 0], "if x0 = 1: class = 1\nelse: class = 0")
    assert "not a category" in middle.problem


def test_an_empty_branch_takes_the_majority_of_its_parent():
    X, y, text = [["a"], ["a"], ["b"]], [0, 0, 1], "if x0 = a: class = 0\nif x0 = b: class = 1\n"
    assert wk.check(X, y, text + "if x0 = c: class = 0", **ID3)
    assert "gets no rows" in wk.check(X, y, text + "if x0 = c: class = 1", **ID3).problem


def test_a_tree_1500_deep():
    X, y = np.arange(1500)[:, None], np.arange(1500) % 2
    text = wk.to_text(wk.DecisionTreeClassifier().fit(X, y))
    assert wk.check(X, y, text[:-1] + "0").line == len(text.splitlines())


def test_a_folder_gets_a_row_for_each_answer(tmp_path):
    (tmp_path / "late").mkdir()
    (tmp_path / "a.txt").write_text(BY_AGE.replace("!=", "≠"), "utf-16")
    (tmp_path / "b.txt").write_text("class = T")
    (tmp_path / "c.pdf").write_bytes(bytes(range(256)))
    (tmp_path / "d.txt").write_text(BY_AGE.replace("Age", "Weight"))
    (tmp_path / "late" / "e.txt").touch()
    (tmp_path / ".hidden").touch()
    marks = wk.check(*BALLOONS, tmp_path, **ID3)
    assert [(row["answer"], row["status"]) for row in marks.records()] == [
        ("a.txt", "right"),
        ("b.txt", "wrong"),
        *((name, "unreadable") for name in ("c.pdf", "d.txt", "late/e.txt")),
    ]
    assert "Weight" in marks.verdicts["d.txt"].problem


def test_bad_arguments_are_refused(tmp_path):
    with pytest.raises(wk.DataError, match="Line 1"):
        wk.check(*BALLOONS, "no tree")
    with pytest.raises(wk.DataError, match="no answers"):
        wk.check(*BALLOONS, tmp_path)
    with pytest.raises(wk.DataError, match=r"Give pathlib\.Path"):
        wk.check(*BALLOONS, str(tmp_path))
    with pytest.raises(wk.SettingError, match="does not take ccp_alpha"):
        wk.check(*BALLOONS, BY_AGE, ccp_alpha=0.1)


def test_a_misspelt_column_gets_its_line():
    X = pd.DataFrame({"wind": [1, 2, 3], "humidity": [3, 2, 1]})
    text = "if wind <= 1: class = a\nelse:\n  if humidty <= 1: class = a\n  else: class = b"
    with pytest.raises(wk.DataError, match=r"Line 3: .*'humidty'"):
        wk.check(X, ["a", "b", "a"], text)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "error", "gain_ratio"])
def test_a_large_table_with_gaps(criterion):
    random = np.random.default_rng(0)
    X = random.normal(size=(20_000, 8)).round(2)
    y = X[:, 0] * X[:, 1] + X[:, 2] + random.normal(size=len(X)) > 0
    X[random.random(X.shape) < 0.05] = np.nan
    conventions = {"criterion": criterion, "max_depth": 2}
    right, other = (
        wk.to_text(wk.DecisionTreeClassifier(**conventions).fit(rows, y))
        for rows in (X, X * (np.arange(8) != 2))
    )
    assert wk.check(X, y, right, **conventions)
    assert not wk.check(X, y, other, **conventions)


@pytest.mark.parametrize("keyword", ["if", "elif"])
def test_the_case_of_a_column_may_vary_from_line_to_line(keyword):
    X, y = pd.DataFrame({"Sky": ["sun", "rain"]}), ["go", "stay"]
    assert wk.check(X, y, f"if Sky = sun: class = go\n{keyword} sky = rain: class = stay")
