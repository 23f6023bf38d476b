"""What every command shares: start-up, mistakes and the terminal."""

import subprocess
import sys
from pathlib import Path

import pytest

from workings.cli.app import COMMANDS

PROGRAM = "import sys; from workings.cli.app import main; status = main(sys.argv[1:])"


def imported(*commands):
    program = (
        "import sys; from workings.cli.app import main\n"
        f"assert not any([main(command.split()) for command in {commands}])\n"
        "print(*sys.modules, file=sys.stderr)"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    return set(done.stderr.split())


def test_help_imports_nothing_heavy():
    modules = imported("--help", "--version", *(f"{name} --help" for name in COMMANDS))
    assert not modules & {"numpy", "polars", "numba", "sklearn", "scipy", "matplotlib"}


def test_inspect_needs_no_compiler():
    assert not imported("inspect sample:penguins") & {"numba", "sklearn", "matplotlib"}


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("inspct x", 2, "inspect"),
        ("inspect", 2, "DATA"),
        ("inspect x --skip many", 2, "--skip"),
        ("inspect absent.csv", 1, "absent.csv: No such file"),
        ("inspect .", 1, "directory"),
        ("inspect sample:cats", 1, "penguins, iris"),
        ("inspect sample:iris --target colour", 1, "no column 'colour'"),
        ("fit sample:iris --set depth=2", 1, "max_depth"),
        ("fit sample:penguins --target bill_length_mm", 1, "continuous"),
        ("fit sample:iris -o no/folder/m.wk", 1, "no folder"),
        ("predict absent.wk sample:iris", 1, "absent.wk"),
    ],
)
def test_a_mistake_is_one_message(run, line, status, message):
    result = run(line)
    (error,) = [text for text in result.err.splitlines() if text.startswith("Error: ")]
    assert (result.status, result.out) == (status, "")
    assert message in error


def test_a_warning_is_one_line(run):
    Path("xor.csv").write_text("a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    lines = run("fit xor.csv --model perceptron --set max_iter=3").err.splitlines()
    assert sum(line.startswith("Warning: ") for line in lines) == 1
    assert not any(".py" in line for line in lines)


def test_control_characters_do_not_reach_the_terminal(run):
    Path("t.csv").write_text("a\x1b[2J,y\x07\n" + "p\x1b[31m,u\x1b[0m\nq,v\n" * 9)
    for line in ("inspect t.csv", "fit t.csv -o m.wk", "score m.wk t.csv"):
        result = run(line)
        assert result.status == 0
        assert all(c.isprintable() or c == "\n" for c in result.out + result.err)


def test_ctrl_c_is_quiet(run, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("workings.readers.dataset.read_dataset", interrupt)
    assert run("inspect sample:iris") == (130, "", "")


def test_a_closed_pipe_is_quiet():
    command = [sys.executable, "-c", PROGRAM, "inspect", "sample:penguins"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
