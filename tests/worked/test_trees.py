import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workings as wk
from tests.document.readers import SUFFIXES, seen
from tests.worked.courses import BALLOONS, GINI
from tests.worked.reading import check_arithmetic, number, prose, tables
from tests.worked.samples import CONVENTIONS, messy
from workings import impurity
from workings.document import Heading, Listing, Paragraph, Strong
from workings.tree.text.phrases import condition
from workings.worked.tree import contest


def sections(document):
    """The blocks under each node's heading."""
    found, current = {}, []
    for block in document.blocks:
        if isinstance(block, Heading):
            current = []
            if match := re.match(r"Node (\d+):", block.text):
                found[int(match[1])] = current
        current.append(block)
    return {node: wk.Document("", blocks) for node, blocks in found.items()}


def bold(document):
    texts = [block.text for block in document.blocks if isinstance(block, Paragraph)]
    return [span.text for text in texts for span in text if isinstance(span, Strong)]


@pytest.mark.parametrize(
    ("criterion", "steps"),
    [
        ("entropy", ["0.528771 + 0.442179 ≈ 0.970951", "Gain ≈ 0.970951 − 0.550978 ≈ 0.419973"]),
        ("error", ["Error(S) = 1 − max(2/5, 3/5) = 2/5", "Gain = 2/5 − 1/5 = 1/5 = 0.2"]),
    ],
)
def test_the_balloons_questions(criterion, steps):
    model = wk.DecisionTreeClassifier(criterion=criterion, categorical_splits="multiway")
    solution = wk.explain(model.fit(*BALLOONS), *BALLOONS)
    alone = wk.explain_split(*BALLOONS, "Action", criterion=criterion)
    assert all(step in prose(document) for step in steps for document in (solution, alone))
    assert "Action and Age. A tie goes to the first column: Action." in prose(solution)
    assert Listing(wk.to_text(model, notes=False)) in solution.blocks


def test_the_gini_questions():
    first = prose(wk.explain_split(*GINI, "a", 10))
    assert "P(class = +1 | a > 10) = 1/2 = 0.5 P(class = -1 | a > 10) = 1/2 = 0.5" in first
    assert "Gini(a > 10) = 1 − (1/2)² − (1/2)² = 1/2" in first
    second = prose(wk.explain_split(*GINI, "a", 5))
    for step in (
        "P(class = +1 | a ≤ 5) = 2/2 = 1 P(class = -1 | a ≤ 5) = 0/2 = 0 Gini(a ≤ 5) = 1 − 1² = 0",
        "P(a ≤ 5) = 2/8",
        "P(a > 5) = 6/8",
        "Expected = 2/8 × 0 + 6/8 × 4/9 = 1/3",
    ):
        assert step in second


@pytest.mark.parametrize("compiled", [False, True])
@settings(max_examples=30)
@given(st.integers(0, 10**6), CONVENTIONS, st.booleans())
def test_the_winner_and_score_at_each_node_are_the_models(compiled, seed, conventions, weigh):
    X, y = messy(seed)
    weights = np.random.default_rng(seed).integers(0, 9, len(y)) / 3 + (y == 0) if weigh else None
    model = wk.DecisionTreeClassifier(**conventions).fit(X, y, weights)
    with pytest.MonkeyPatch.context() as patch:
        for name in ("_TABLED_COLUMN", "_TABLED_NODE"):
            patch.setattr(contest, name, 0 if compiled else 10**9)
        solution = wk.explain(model, X, y, weights, depth=99)
    tree, parts = model.tree_, sections(solution)
    assert sorted(parts) == list(range(tree.n_nodes))
    check_arithmetic(solution)
    for node, part in parts.items():
        if not tree.n_children[node]:
            assert bold(part)[-1] == str(model.classes_[tree.majority[node]])
            continue
        column = model.schema_.columns[tree.feature[node]]
        test = condition(tree.branches(node)[0], column).replace("<=", "≤").replace("in {", "∈ {")
        assert bold(part)[1].removesuffix(" or missing") == f"{column.name} {test}"
        counts, ratio = tree.counts[list(tree.children(node))], model.criterion == "gain_ratio"
        score = impurity.gain_ratio(counts) if ratio else impurity.gain(counts, model.criterion)
        shown = [number(row["Gain ratio" if ratio else "Gain"]) for row in tables(part, "Gain")[0]]
        assert max(shown) == pytest.approx(score, abs=1e-6)
    row = int(seed % len(y))
    path = wk.explain_prediction(model, X[row : row + 1])
    assert f"so the prediction is {model.predict(X[row : row + 1])[0]}." in prose(path)


@pytest.mark.parametrize(
    ("limits", "words"),
    [
        ({"max_depth": 1}, "It is at max_depth, 1, so it is a leaf"),
        ({"min_samples_split": 13}, "fewer rows than min_samples_split, 13"),
        ({"min_samples_leaf": 7}, "No split leaves enough rows"),
        (
            {"min_impurity_decrease": 0.3},
            "Decrease = 20/20 × 16/75 = 16/75 ≈ 0.213333 The decrease",
        ),
        ({"significance": 0.001}, "critical value at 99.9% ≈ 10.827566"),
        ({"max_leaf_nodes": 2}, "no room in max_leaf_nodes, 2"),
        ({"ccp_alpha": 0.3}, "impurity by 0.24, which is no more than ccp_alpha, 0.3"),
        ({"criterion": lambda counts: counts.min() / counts.sum()}, "I(S) = I(8, 12) = 2/5"),
    ],
)
def test_each_leaf_says_why_it_stopped(limits, words):
    model = wk.DecisionTreeClassifier(**limits).fit(*BALLOONS)
    assert words in prose(wk.explain(model, *BALLOONS))


def test_ties_name_the_rule_that_broke_them():
    X, y = [[1, 1], [2, 2], [3, 3], [3, 3]], [0, 1, 0, 1]
    text = prose(wk.explain(wk.DecisionTreeClassifier().fit(X, y), X, y))
    assert "Classes 0 and 1 tie, so it predicts the lowest, 0." in text
    X, y = X[:3], y[:3]
    text = prose(wk.explain(wk.DecisionTreeClassifier().fit(X, y), X, y))
    assert "x0 ≤ 1.5, x0 ≤ 2.5, x1 ≤ 1.5 and x1 ≤ 2.5. A tie goes to the first column, then" in text


def test_other_rows_are_refused_but_another_order_is_not():
    X, y = GINI
    model = wk.DecisionTreeClassifier().fit(X, y)
    assert str(wk.explain(model, X[::-1], y[::-1])) == str(wk.explain(model, X, y))
    for other in ((X[1:], y[1:]), (X, y[::-1]), (X.assign(a=range(8)), y), (X, y, 2)):
        with pytest.raises(wk.DataError, match="not the rows"):
            wk.explain(model, *other)


@pytest.fixture(scope="module")
def chain():
    X, y = np.arange(1500)[:, None], np.arange(1500) % 2
    return wk.DecisionTreeClassifier().fit(X, y), X, y


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_tree_1500_deep_shows_its_top_and_says_so(chain, tmp_path, suffix, require):
    model, X, y = chain
    both = wk.Document("Deep", [wk.explain(model, X, y), wk.explain_prediction(model, X[-1])])
    text = " ".join(seen(both, tmp_path, suffix, require).split())
    assert "are left out" in text
    assert "30 of 1,499 tests" in text


def test_any_node_or_depth_can_be_asked_for(chain):
    assert list(sections(wk.explain(*chain, node=2000, depth=2))) == [2000, 2001, 2002, 2003]
    assert len(sections(wk.explain(*chain, node=2990))) == 9
    with pytest.raises(wk.SettingError, match="no node 2999"):
        wk.explain(*chain, node=2999)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_names_stay_text(tmp_path, suffix, require):
    X = pd.DataFrame({'R&D "x"': [1, 2, 3, 4, 1], "$_in_$": [0, 0, 0, 1, 5]})
    y = ["<5", "<5", "it's", "it's", "it's"]
    models = [wk.DecisionTreeClassifier(), wk.NearestCentroid(), wk.SVC(kernel="linear")]
    parts = [wk.explain(model.fit(X, y), X, y) for model in models]
    text = "".join(seen(wk.Document("Names", parts), tmp_path, suffix, require).split())
    assert all(words in text for words in ('R&D"x"≤2.5', "$_in_$≤0.5", "class<5", "classit's"))


@pytest.mark.parametrize("name", ["SmallTreeClassifier", "OptimalTreeClassifier"])
def test_a_tree_that_is_not_greedy_says_how_it_was_chosen(name):
    model = getattr(wk, name)().fit(*BALLOONS)
    solution = wk.explain(model, *BALLOONS)
    assert " ".join(model._how_chosen().split()) in prose(solution)
    assert "A tie goes" not in prose(solution)
    assert check_arithmetic(solution)


def test_a_tree_from_text_has_paths_but_no_fit():
    model = wk.from_text("if a > 5:\n  class = -1\nif a <= 5:\n  class = +1")
    (answers,) = tables(wk.explain_prediction(model, GINI[0]), "Prediction")
    assert [int(row["Prediction"]) for row in answers] == [-1, 1, 1, -1, -1, -1, -1, -1]
    with pytest.raises(wk.SettingError, match="read from text"):
        wk.explain(model, *GINI)


def test_a_path_says_where_gaps_and_new_values_went():
    X = pd.DataFrame({"kind": list("aaab")})
    for splits, words in [("binary", "where other values go"), ("multiway", "has no branch")]:
        model = wk.DecisionTreeClassifier(categorical_splits=splits).fit(X, [1, 1, 1, 0])
        assert words in prose(wk.explain_prediction(model, {"kind": "z"}))
    model = wk.DecisionTreeClassifier().fit([[1], [2], [9], [None]], [0, 0, 1, 1])
    assert "x0 > 5.5, where gaps go" in prose(wk.explain_prediction(model, [None]))


def test_a_tree_from_text_finds_an_arrays_columns_once():
    text = "if feature 1 > 5: class = a\nelif feature 0 > 5: class = b\nelse: class = c"
    path = wk.explain_prediction(wk.from_text(text), [9, 1])
    assert [row["The row has"] for row in tables(path, "Node")[0]] == [
        "feature 1 = 1",
        "feature 0 = 9",
    ]


def test_splits_that_differ_only_in_their_gaps_have_different_names():
    X, y = pd.DataFrame({"kind": ["p", "q", None, None]}), [0, 1, 0, 1]
    solution = wk.explain(wk.DecisionTreeClassifier().fit(X, y), X, y)
    names = [row["Split"] for row in tables(solution, "Gain")[0]]
    assert {"kind = p", "kind = p or missing"} <= set(names)


def test_a_wide_table_keeps_its_best_columns_and_every_tie():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(40, 300)), np.arange(40) % 2
    X[:, 5::7] = X[:, [5]] + y[:, None] * 9
    X[:, 5::7][:2] = X[:, 5::7][1::-1]  # so that no split is perfect
    solution = wk.explain(wk.DecisionTreeClassifier(max_depth=1).fit(X, y), X, y)
    ties = impurity.best_candidates([impurity.candidate_splits(X, y, j) for j in range(300)])
    assert f"{len(ties)} splits tie" in prose(solution)
    shown = [row["Split"].split()[0] for row in tables(solution, "Gain")[0]]
    assert shown == [f"x{j}" for j in range(5, 75, 7)]
