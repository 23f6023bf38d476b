"""Searches on real Dask worker processes, on loopback."""

import json
import os
import signal

import numpy as np
import pytest
from distributed import Client, LocalCluster
from sklearn.datasets import load_iris
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

import workings as wk
from workings.cli.app import main

# Dask leaves sockets for the collector to close.
pytestmark = pytest.mark.filterwarnings("ignore")
IRIS = load_iris(return_X_y=True)
GRID = {"m__C": [0.1, 1, 10], "m__gamma": [0.01, 1]}


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        LocalCluster(n_workers=2, **options) as cluster,
        Client(cluster, set_as_default=False) as c,
    ):
        yield c


def scores(function, client=None):
    model = Pipeline([("f", FunctionTransformer(function)), ("m", wk.SVC())])
    results = wk.GridSearchCV(model, GRID, cv=8, client=client).fit(*IRIS).cv_results_
    return np.array([results[f"split{i}_test_score"] for i in range(8)])


@pytest.mark.parametrize("fatal_call", [None, 1, 7])
def test_a_search_equals_the_local_one_even_if_a_worker_is_killed(client, tmp_path, fatal_call):
    here, calls, killed = os.getpid(), tmp_path / "calls", tmp_path / "killed"

    def spy(X):
        if os.getpid() != here:
            with calls.open("a") as log:
                print(os.getpid(), file=log)
            if fatal_call and len(calls.read_text().split()) >= fatal_call and not killed.exists():
                killed.touch()
                os.kill(os.getpid(), signal.SIGKILL)
        return X

    client.wait_for_workers(2)
    np.testing.assert_array_equal(scores(spy, client), scores(spy))
    assert len(calls.read_text().split()) >= 16
    assert killed.exists() == bool(fatal_call)


@pytest.mark.parametrize("command", [["compare", "--models=knn,tree"], ["tune", "--model=svm"]])
def test_commands_take_a_scheduler(client, command, capsys):
    results = []
    for extra in ([], ["--scheduler", client.scheduler.address]):
        assert main([*command, "sample:iris", "--json", *extra]) == 0
        results.append(json.loads(capsys.readouterr().out))
    assert results[0] == results[1]
