import json

import pytest

import workings as wk
from workings.cli.app import main
from workings.export import sql


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line):
    return main(line.split())


@pytest.fixture
def tree(capsys):
    assert run("fit sample:penguins --model tree -o m.wk") == 0
    capsys.readouterr()
    return wk.load("m.wk")


@pytest.mark.parametrize("language", ["sql", "python", "text", "dot"])
def test_each_language(tree, capsys, language):
    assert run(f"export m.wk --to {language}") == 0
    assert capsys.readouterr().out.strip() == getattr(wk, f"to_{language}")(tree).strip()


def test_the_suffix_picks_the_language(tree, tmp_path):
    assert run("export m.wk -o m.py") == run("export m.wk --dialect postgres -o m.sql") == 0
    assert (tmp_path / "m.py").read_text() == wk.to_python(tree)
    assert (tmp_path / "m.sql").read_text() == wk.to_sql(tree, "postgres") + "\n"


@pytest.mark.parametrize("language", ["sql", "python"])
@pytest.mark.parametrize("model", ["tree", "means", "svm --set kernel=linear"])
def test_verify_reports_the_rows(capsys, model, language):
    run(f"fit sample:penguins --model {model} -o m.wk")
    capsys.readouterr()
    assert run(f"export m.wk --to {language} --verify sample:penguins --json") == 0
    out, err = capsys.readouterr()
    assert "Compared 344 rows" in err
    assert (json.loads(out)["rows_compared"], json.loads(out)["rows_that_differ"]) == (344, [])


def test_verify_takes_dates_new_values_and_no_labels(tmp_path, capsys):
    rows = "2024-01-01 10:00:00,a,x\n2024-01-01 10:00:01,a,y\n2024-01-01 10:00:01,b,z\n"
    (tmp_path / "a.csv").write_text("when,kind,class\n" + rows)
    (tmp_path / "b.csv").write_text("kind,when\na,2024-01-01\nc,2024-01-02\n,2024-01-02\nb,\n")
    run("fit a.csv --model tree -o m.wk")
    assert run("export m.wk --verify b.csv") == 0
    assert "Compared 4 rows in SQLite: all agree" in capsys.readouterr().err


def test_verify_catches_a_wrong_export_and_writes_nothing(tree, tmp_path, capsys, monkeypatch):
    flatten = sql.flatten
    monkeypatch.setattr(sql, "flatten", lambda *given: flatten(*given)._replace(cases=[]))
    assert run("export m.wk --verify sample:penguins -o m.sql") == 1
    assert "differ from the model" in capsys.readouterr().err
    assert not (tmp_path / "m.sql").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-o m.wk", "is an input"),
        ("--dialect oracle", "dialect must be"),
        ("--to dot --dialect mysql", "--dialect goes with SQL"),
        ("--to text --verify sample:penguins", "nothing to run"),
    ],
)
def test_mistakes(tree, capsys, line, message):
    assert run(f"export m.wk {line}") == 1
    assert message in capsys.readouterr().err
