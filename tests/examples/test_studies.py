"""Each study's report holds the reference figures, and each runs without the real data."""

import re
import runpy
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from workings.document import Strong, Table

EXAMPLES = Path(__file__).parents[2] / "examples"
STUDIES = ["trees_and_svm", "id3_and_neighbors", "nearest_means", "spam", "gini_splits"]


@pytest.fixture
def script(monkeypatch):
    def run(study, file="run.py", name=None):
        monkeypatch.syspath_prepend(EXAMPLES / study)
        return runpy.run_path(str(EXAMPLES / study / file), run_name=name)

    return run


@pytest.fixture
def courses(shared_data):
    return shared_data / "courses"


def tables(report, first_header):
    return [b for b in report.blocks if isinstance(b, Table) and b.header[0] == first_header]


def column(table, position):
    return [getattr(row[position], "text", row[position]) for row in table.rows]


def assert_says(report, *phrases):
    text = " ".join(str(report).split())
    assert [phrase for phrase in phrases if phrase not in text] == []


@pytest.mark.parametrize("study", STUDIES)
def test_it_runs_on_stand_ins(study, script, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["run.py", "--out", str(tmp_path)])
    script(study, name="__main__")
    assert "stand-ins" in capsys.readouterr().out
    assert {path.suffix for path in tmp_path.glob(f"{study}.*")} == {".html", ".tex", ".pdf"}


@pytest.mark.parametrize("path", sorted(EXAMPLES.rglob("*.py")), ids=lambda path: path.name)
def test_it_uses_the_public_api_alone(path):
    imported = re.findall(r"^(?:from|import) (workings[\w.]*)", path.read_text("utf-8"), re.M)
    assert set(imported) <= {"workings", "workings.document"}


def test_trees_and_svm(script, courses):
    report = script("trees_and_svm")["answer"](courses)
    buckets = ["1.561278", "0.610073", "0.65625", "0.466667", "5.155556, 2", "1.666667, 1"]
    assert column(*tables(report, "Function"), 2) == buckets
    assert column(*tables(report, "Heuristic"), 3) == [f"{n} of 30" for n in (28, 29, 27, 27)]
    by_c, *grids = tables(report, "C")
    assert column(by_c, 1) == ["46", "14", "5", "3", "3"]
    assert column(by_c, 2) == [f"{n} of 55" for n in (54, 54, 55, 55, 55)]
    assert column(*tables(report, "Kernel"), 1) == ["85", "23", "83", "76"]
    assert column(*tables(report, "Kernel"), 3) == ["0.527", "1.000", "0.774", "0.473"]
    libsvm = pd.read_csv(courses / "hw3_data/fashion_mnist/libsvm_grid.csv")
    assert sum(len(row) - 1 for grid in grids for row in grid.rows) == 95
    for kernel, grid in zip(("linear", "rbf", "poly"), grids[:3], strict=True):
        scores = np.array([column(grid, j) for j in range(1, len(grid.header))], dtype=float).T
        expected = libsvm[libsvm["kernel"] == kernel].sort_values(["C", "gamma"])["mean_accuracy"]
        np.testing.assert_allclose(scores.ravel(), expected, atol=0.005)
    assert all(any(isinstance(c, Strong) for row in grid.rows for c in row) for grid in grids)
    assert_says(report, "C=10, gamma=0.01, kernel=rbf", "at 0.880", "test accuracy of 0.886")
    untreated, _, _, weighted = ([column(t, 1), column(t, 2)] for t in tables(report, "True class"))
    assert untreated == [["8", "0"], ["71", "1,421"]]
    assert weighted == [["50", "61"], ["29", "1,360"]]


def test_trees_and_svm_with_scikit_learns_svc(script):
    study = script("trees_and_svm")
    ours, theirs = (study["answer"](None, sklearn=flag) for flag in (False, True))
    assert "scikit-learn" in theirs.subtitle
    assert tables(ours, "True class") == tables(theirs, "True class")


def test_split_values(script):
    split_values = script("trees_and_svm", "dt.py")["calculate_split_values"]
    X, y = np.array([[0, 4], [0, 1], [0, 2], [0, 2]]), np.array([1, 0, 0, 1])
    np.testing.assert_allclose(
        split_values(X, y, 2, 1, "avg_gini_index"), [[1.5, 1 / 3], [3, 1 / 3]]
    )
    np.testing.assert_allclose(split_values(X, y, 2, 1, "info_gain")[:, 1], 0.311278, atol=1e-6)


def test_id3_and_neighbors(script, courses):
    report = script("id3_and_neighbors")["answer"](courses)
    assert_says(report, "0.970951 bits", "gain, 0.419973: Action and Age", "0.2: Action and Age")
    assert_says(report, "0.632456", "0.196116", "0.353553", "would say C", "prediction is A")
    assert_says(report, "second_is_vowel, which fits 294 of all 294")
    assert_says(report, "if A = False: if B = False: class = False if B = True: class = True")
    tree = "if Action = DIP: if Age = ADULT: class = T if Age = CHILD: class = F "
    assert " ".join(str(report).split()).count(tree + "if Action = STRETCH: class = T") == 2
    assert column(*tables(report, "Heuristic"), 1) == ["0 of 8", "0 of 8"]
    assert [len(table.rows) for table in tables(report, "Rank")] == [7, 7]


@pytest.mark.parametrize("mat", [False, True])
def test_nearest_means(script, courses, mat):
    report = script("nearest_means")["answer"](courses, mat)
    errors = ["21/100", "24/100", "3/100", "4/100", "18/89", "20/89", "7/89", "11/89"]
    assert re.findall(r"\((\d+/\d+)\)", str(report)) == errors
    assert_says(report, "features 1 and 12", "78 pairs", "12.836 points", "9.572 points")


def test_spam(script, courses):
    report = script("spam")["answer"](courses)
    wrong = [int(n.replace(",", "")) for n in re.findall(r"% \(([\d,]+)\)", str(report))]
    assert wrong[:6] == [729, 217, 360, 124, 250, 104]
    assert wrong[6:12] == [730, 219, 367, 126, 227, 102]
    assert wrong[12:18] == [730, 219, 455, 138, 231, 83]
    assert wrong[18:] == [1718, 445, 1275, 338, 1040, 279, 940, 249]


def test_gini_splits(script):
    report = script("gini_splits")["answer"](None)
    assert_says(report, "Gini(a > 10) = 1 − (1/2)² − (1/2)² = 1/2", "Gini(a ≤ 5) = 1 − 1² = 0")
    assert_says(report, "2/8 × 0 + 6/8 × 4/9 = 1/3")
    assert column(tables(report, "Sample")[1], 1) == ["-1", "+1", "+1", *["-1"] * 5]
    above, below, expected = (
        [float(v) for v in column(*tables(report, "Threshold"), j)] for j in (1, 2, 3)
    )
    assert above[:8] == [0.5, 0.4898, 0.44444, 0.32, 0, 0, 0, 0]
    assert below[:8] == [1, 0, 0, 0, 0, 0.32, 0.44444, 0.4898]
    assert expected == [0.5, 0.42857, 0.33333, 0.2, 0, 0.2, 0.33333, 0.42857, 0.5]
    assert_says(report, "feature 0 at 7.0", "feature 2 at 8.5", "feature 1 at 47.5")
