"""inspect, fit, predict and score, from a training file to new rows."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import workings as wk
from workings.readers import opened
from workings.readers.text import delimited

TRAINING = "id,zip,size,day,kind\n" + "".join(
    f"r{i},{['02134', '10001'][i % 2]},{i % 5}.5,{13 + i % 2}/02/2024,{['NA', 'EU'][i % 2]}\n"
    for i in range(30)
)


@pytest.fixture
def predict(run):
    """Predictions for new text, by a tree that asks only for the postcode."""
    Path("train.csv").write_text(TRAINING)
    assert run("fit train.csv -o m.wk").status == 0

    def for_text(text, flags=""):
        return run(f"predict m.wk - {flags}", stdin=text.encode())

    return for_text


def test_inspect_shows_each_decision(run):
    Path("t.csv").write_text("Survey\n\n" + TRAINING + "r30,10001,NA,14/02/2024,\n")
    found = run("inspect t.csv --drop id --json").json
    assert [(c["name"], c["kind"]) for c in found["columns"]] == [
        ("zip", "category"),
        ("size", "number"),
        ("day", "date"),
    ]
    assert (found["rows"], found["unlabelled_rows"], found["target"]) == (30, 1, "kind")
    shown = " ".join(run("inspect t.csv").out.split())
    for words in ("--skip", "--no-header", "day-first", "2024-02-13 to 2024-02-14", "NA (15)"):
        assert words in shown


@pytest.mark.parametrize(
    "model", ["tree", "small-tree", "optimal-tree", "knn", "means", "perceptron", "svm"]
)
def test_each_model_from_fit_to_score(run, model):
    fitted = run(f"fit sample:penguins --model {model} -o m.wk --json")
    assert ("Gaps are filled" in fitted.err) == ("tree" not in model)
    rows = wk.read_table("sample:penguins")
    expected = wk.load("m.wk").predict(rows)
    assert run("predict m.wk sample:penguins").rows == [["prediction"], *([p] for p in expected)]
    errors = int((expected != rows["species"].to_numpy()).sum())
    assert run("score m.wk sample:penguins --json").json["errors"] == errors < 20
    assert fitted.json["training_errors"] == errors


def test_fit_leaves_out_identifiers_unless_kept(run, predict):
    assert "Left out 'id'" in run("fit train.csv").err
    assert "id" in run("fit train.csv --keep ID --json").json["columns"]


@pytest.mark.parametrize(
    "text",
    [
        "zip,size,day\n10001,1,01/02/2024\n",
        "DAY;extra;Size;ZIP\n2024-02-01;1,5;0,5;10001\n",
        "Title\n\nzip,size,day,kind\n10001,NA,,?\n",
        "r1,10001,1.5,01/02/2024,EU\n",
        "r1,10001,1.5,01/02/2024\n",
        "10001,,\n",
    ],
)
def test_new_rows_are_read_by_the_models_columns(predict, text):
    assert predict(text).rows == [["prediction"], ["EU"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("zip,day\n10001,\n", "no column 'size'"),
        ("zip,size,day\n10001,big,\n", "'big' on line 2"),
        ("10001,1.5\n", "2 columns"),
    ],
)
def test_unsuitable_rows_are_refused(predict, text, message):
    result = predict(text)
    assert (result.status, result.out) == (1, "")
    assert message in result.err


def test_kept_columns_and_probabilities(predict):
    text = "n,zip,size,day\n007,02134,1.50,\n=1+1,10001,-2,\n-x,10001,1,\n@a,99999,1,\n"
    result = predict(text, "--keep n,size --probabilities")
    assert result.rows[:4] == [
        ["n", "size", "prediction", "probability_EU", "probability_NA"],
        ["007", "1.50", "NA", "0.0", "1.0"],
        ["'=1+1", "-2", "EU", "1.0", "0.0"],
        ["'-x", "1", "EU", "1.0", "0.0"],
    ]
    assert "'99999' on line 5" in result.err
    assert predict(text, "--keep n --json").json[1] == {"n": "=1+1", "prediction": "EU"}


def test_formulas_in_labels_and_names_are_made_inert(run):
    Path("t.csv").write_text("=x,y\n" + "1,=a()\n2,+\n3,-1\n" * 3)
    run("fit t.csv -o m.wk")
    rows = run("predict m.wk t.csv --keep =x").rows
    assert rows[:4] == [["'=x", "prediction"], ["1", "'=a()"], ["2", "+"], ["3", "-1"]]


def test_a_row_of_gap_words_keeps_its_place(run):
    Path("t.csv").write_text("a,b,y\n" + "0.5,1,p\n1.5,2,q\n" * 3)
    run("fit t.csv -o m.wk")
    assert len(run("predict m.wk -", stdin=b"a,b\n0.5,1\nNA,NA\n1.5,2\n\n").rows) == 4


@pytest.mark.parametrize("suffix", ["csv", "parquet", "npy"])
def test_blocks_give_the_answer_of_the_whole(run, monkeypatch, suffix):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 4000)
    monkeypatch.setattr(opened, "BLOCK_CELLS", 600)
    X = np.random.default_rng(0).normal(size=(3000, 3))
    wk.save(model := wk.NearestCentroid().fit(X, X[:, 0] > 0), "m.wk")
    pl.DataFrame(X).write_csv("x.csv")
    pl.DataFrame(X).write_parquet("x.parquet")
    np.save("x.npy", X)
    found = run(f"predict m.wk x.{suffix} --json").json
    assert [row["prediction"] for row in found] == model.predict(X).tolist()


def test_a_late_mistake_leaves_the_old_output(run, predict, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 4000)
    Path("new.csv").write_text("zip,size,day\n" + "10001,1.5,\n" * 9000 + "10001,oops,\n")
    Path("out.csv").write_text("old")
    assert "'oops' on line 9002" in run("predict m.wk new.csv -o out.csv").err
    assert Path("out.csv").read_text() == "old"
    assert not list(Path().glob(".*"))


@pytest.mark.parametrize(
    "line", ["fit train.csv -o ./train.csv", "predict m.wk train.csv -o train.csv"]
)
def test_no_output_goes_over_an_input(run, predict, line):
    assert "is an input" in run(line).err
    assert Path("train.csv").read_text() == TRAINING


def test_the_training_files_conventions_are_remembered(run):
    Path("t.csv").write_text("n;y\n" + "1.000;big\n2.000;big\n-9;big\n5;small\n7;small\n")
    run("fit t.csv -o m.wk --decimal , --missing -9")
    rows = run("predict m.wk -", stdin=b"n;y\n1.500;\n6;\n-9;\n").rows
    assert rows[1:] == [["big"], ["small"], ["big"]]


def test_arrays_with_labels_in_another_file(run):
    np.save("x.npy", np.arange(24.0).reshape(6, 2, 2))
    np.save("y.npy", [0, 0, 0, 1, 1, 1])
    assert run("fit x.npy --labels y.npy --model means -o m.wk").status == 0
    assert run("score m.wk x.npy --labels y.npy --json").json["errors"] == 0
    assert "--labels" in run("score m.wk x.npy").err


def test_models_saved_from_python(run):
    frame = pd.DataFrame(
        {"a": [0.0, 1, 8, 9], "flag": [True, False] * 2, "y": [False] * 2 + [True] * 2}
    )
    frame.to_csv("t.csv")
    frame[["a", "y"]].to_csv("bare.csv", header=False, index=False)
    wk.save(wk.DecisionTreeClassifier().fit(frame[["flag", "a"]], frame["y"]), "tree.wk")
    steps = make_pipeline(StandardScaler(), wk.NearestCentroid())
    wk.save(steps.fit(frame[["a"]].to_numpy(), frame["y"]), "steps.wk")
    wk.save(wk.from_text("if a <= 4:\n  class = False\nelse:\n  class = True"), "text.wk")
    for line in ("tree.wk t.csv", "steps.wk bare.csv", "text.wk t.csv"):
        result = run(f"score {line} --json")
        assert result.json["errors"] == 0
        assert "Warning" not in result.err
