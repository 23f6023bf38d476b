"""The models work from several threads at once, in child processes, and with nowhere to cache."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from sklearn.datasets import make_classification

import workings as wk

ROOT = Path(__file__).parents[1]


def answers(_=None):
    X, y = make_classification(3000, 12, n_informative=6, n_classes=3, random_state=0)
    models = [
        wk.DecisionTreeClassifier(),
        wk.KNeighborsClassifier(),
        wk.NearestCentroid(),
        wk.SVC(),
    ]
    models += [wk.SmallTreeClassifier(), wk.OptimalTreeClassifier(max_depth=2)]
    with wk.threads.limit(3):
        scores = [getattr(model.fit(X, y), model._scores_method)(X).tobytes() for model in models]
        return [*scores, wk.Perceptron().partial_fit(X, y, classes=[0, 1, 2]).coef_.tobytes()]


def test_several_threads_at_once():
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(answers, range(3))) == [answers()] * 3


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_started_after_the_pool(method):
    script = (
        "import multiprocessing; from tests.test_processes import answers; here = answers()\n"
        f"with multiprocessing.get_context({method!r}).Pool(2) as pool:\n"
        "    assert pool.map(answers, range(2)) == [here] * 2"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT, timeout=600).returncode == 0


def test_an_install_with_no_writable_folder(tmp_path):
    """Permissions do not stop root, so a file stands where each cache folder would be made."""
    package = tmp_path / "workings"
    shutil.copytree(Path(wk.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    for marker in package.rglob("__init__.py"):
        (marker.parent / "__pycache__").touch()
    (home := tmp_path / "home").touch()
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("XDG_", "NUMBA_"))}
    command = [sys.executable, "-m", "workings", "fit", "sample:iris", "--model", "means"]
    options = {"cwd": tmp_path, "env": environment | {"HOME": str(home)}, "capture_output": True}
    done = subprocess.run(command, text=True, **options)
    assert done.returncode == 0, done.stderr
    assert "Compiling" in done.stderr
    assert not list(tmp_path.rglob("*.nbi"))
