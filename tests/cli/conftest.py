"""Run the command in this process."""

import csv
import io
import json
import warnings
from typing import NamedTuple

import pytest

from workings.cli.app import main


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.status == 0, self.err
        return list(csv.reader(io.StringIO(self.out)))

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """run("fit data.csv") works in an empty folder, with warnings shown as a user sees them."""
    monkeypatch.chdir(tmp_path)

    def command(line, *more, stdin=b""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with warnings.catch_warnings():
            warnings.simplefilter("default")
            status = main([*line.split(), *map(str, more)])
        return Result(status, *capsys.readouterr())

    return command
