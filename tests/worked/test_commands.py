import csv
import json
from pathlib import Path

import pytest

from tests.worked.courses import BALLOONS
from workings.cli.app import main

RIGHT = "if Age = ADULT: class = T\nelif Action = DIP: class = F\nelse: class = T\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    BALLOONS[0].assign(Label=BALLOONS[1]).to_csv("balloons.csv", index=False)

    def run(line):
        return main(line.split()), *capsys.readouterr()

    return run


def test_explain_a_fit_and_a_row(run):
    run("fit balloons.csv --set criterion=entropy -o tree.wk")
    assert "0.419973" in run("explain tree.wk balloons.csv")[1]
    assert "Node 0:" not in run("explain tree.wk balloons.csv --node 1")[1]
    assert "Row 4" in run("explain tree.wk balloons.csv --row 4")[1]
    assert run("explain tree.wk balloons.csv -o key.pdf")[0] == 0
    assert Path("key.pdf").read_bytes().startswith(b"%PDF")
    blocks = json.loads(run("explain tree.wk balloons.csv --json")[1])["blocks"]
    assert any("0.419973" in block["text"] for block in blocks if block["kind"] == "Equation")


@pytest.mark.parametrize("model", ["knn", "means", "perceptron", "svm"])
def test_explain_a_scaled_and_resampled_model(run, model):
    run(f"fit sample:penguins --model {model} --balance over -o model.wk")
    status, out, _ = run("explain model.wk sample:penguins")
    assert (status, "Standard deviation" in out) == (0, True)
    assert "filled with" in run("explain model.wk sample:penguins --row 4")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("balloons.csv --row 21", "no row 21"),
        ("balloons.csv --row 1 --depth 2", "do not go with --row"),
        ("absent.csv -o key.docx", "Cannot tell the format"),
        ("balloons.csv --skip-end 1", "not the rows"),
    ],
)
def test_explain_refuses(run, arguments, message):
    run("fit balloons.csv -o tree.wk")
    status, out, error = run(f"explain tree.wk {arguments}")
    assert (status, out, message in error) == (1, "", True)


def test_check_one_answer_and_a_folder(run):
    Path("answers").mkdir()
    Path("answers/a.txt").write_text(RIGHT)
    Path("answers/=b.txt").write_text("class = T")
    assert run("check balloons.csv answers/a.txt --set criterion=entropy")[0] == 0
    status, out, _ = run("check balloons.csv answers/=b.txt --json")
    assert (status, json.loads(out)["line"]) == (3, 1)
    assert run("check balloons.csv answers -o marks.csv")[0] == 0
    rows = csv.DictReader(Path("marks.csv").read_text().splitlines())
    assert [(r["answer"], r["status"]) for r in rows] == [("'=b.txt", "wrong"), ("a.txt", "right")]
    assert "is an input" in run("check balloons.csv answers -o answers/a.txt")[2]
    assert Path("answers/a.txt").read_text() == RIGHT


def test_an_answer_that_tests_an_identifier_is_told_so(run):
    BALLOONS[0].assign(Tag=[f"b{i}" for i in range(len(BALLOONS[1]))], Label=BALLOONS[1]).to_csv(
        "tagged.csv", index=False
    )
    Path("answer.txt").write_text("if tag = b0: class = T\nelse: class = F\n")
    assert "1: Left out 'Tag' as an identifier" in run("check tagged.csv answer.txt")[2]
    assert run("check tagged.csv answer.txt --keep Tag")[0] == 3
