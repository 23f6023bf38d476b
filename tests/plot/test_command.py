import pytest

import workings as wk
from workings.cli.app import main

ROWS = "a,b,class\n0,0,<5\n1,0,<5\n3,2,it's\n4,3,it's\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rows.csv").write_text(ROWS)
    return tmp_path


def run(line):
    return main(line.split())


@pytest.mark.parametrize(
    ("fit", "plot", "expected"),
    [
        ("rows.csv --model tree", "", "or missing"),
        ("rows.csv --model tree", "--max-depth 0", "splits further"),
        ("rows.csv --model svm", "rows.csv --limits -1 5 -2 4", "support vector"),
        ("rows.csv --model means", "rows.csv --kind voronoi --metric manhattan", "boundary"),
        ("sample:iris --model means", "sample:iris", "True class"),
        ("sample:iris --model small-tree", "--kind size", "Leaves"),
    ],
)
def test_each_kind(folder, fit, plot, expected):
    assert run(f"fit {fit} -o m.wk") == 0
    assert run(f"plot m.wk {plot} -o p.svg") == 0
    assert f"<!-- {expected}" in (folder / "p.svg").read_text(encoding="utf-8")


def test_a_saved_search(folder):
    search = wk.GridSearchCV(wk.DecisionTreeClassifier(), {"max_depth": [1, 2]}, cv=2)
    wk.save(search.fit([[0], [1], [2], [3]], [0, 0, 1, 1]), "m.wk")
    assert run("plot m.wk --kind grid -o p.svg") == 0
    assert "<!-- max_depth" in (folder / "p.svg").read_text(encoding="utf-8")


def test_formats_follow_the_suffix_and_repeat(folder):
    run("fit rows.csv --model tree -o m.wk")
    for name, start in (("p.png", b"\x89PNG"), ("p.PDF", b"%PDF"), ("p.svg", b"<?xml")):
        assert run(f"plot m.wk -o {name}") == run(f"plot m.wk -o again.{name}") == 0
        assert (folder / name).read_bytes().startswith(start)
        assert (folder / name).read_bytes() == (folder / f"again.{name}").read_bytes()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-o p.svg", "give DATA"),
        ("rows.csv -o p.gif", ".svg, .png or .pdf"),
        ("--kind tree -o p.svg", "NearestCentroid"),
        ("rows.csv --max-depth 2 -o p.svg", "--kind tree"),
    ],
)
def test_mistakes_write_nothing(folder, capsys, line, message):
    run("fit rows.csv --model means -o m.wk")
    assert run(f"plot m.wk {line}") == 1
    assert message in capsys.readouterr().err
    assert not list(folder.glob("p.*"))
