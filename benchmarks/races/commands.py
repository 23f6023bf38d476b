"""Whole commands beside short scripts, and model files beside pickle.

``python -m benchmarks.races.commands`` prints the peak memory of `workings predict`.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import workings as wk
from benchmarks.data import SHARED, synthetic
from benchmarks.harness import Race, race
from benchmarks.races.readers import FOLDER, stored, table

COMMAND = str(Path(sys.executable).with_name("workings"))
FIT = """
import joblib, pandas
from sklearn.tree import DecisionTreeClassifier
table = pandas.read_csv("iris.csv")
model = DecisionTreeClassifier().fit(table.iloc[:, :-1], table.iloc[:, -1])
joblib.dump(model, "iris.joblib")
"""
PREDICT = """
import sys, joblib, pandas
model = joblib.load("wide.joblib")
labels = model.predict(pandas.read_csv(sys.argv[1])[model.feature_names_in_])
pandas.DataFrame({"prediction": labels}).to_csv("theirs.csv", index=False)
"""


def run(*words: Any, **environment: str) -> None:
    FOLDER.mkdir(exist_ok=True)
    env = os.environ | environment
    subprocess.run(list(map(str, words)), cwd=FOLDER, env=env, check=True, capture_output=True)


def fit_race(first_run: bool, slower: float) -> Race:
    import joblib

    FOLDER.mkdir(exist_ok=True)
    (iris := wk.read_table("sample:iris")).write_csv(FOLDER / "iris.csv")

    def ours() -> None:
        with tempfile.TemporaryDirectory() as empty:
            cache = {"NUMBA_CACHE_DIR": empty} if first_run else {}
            run(COMMAND, "fit", "iris.csv", "--model", "tree", "-o", "iris.wk", **cache)

    def agree(*_: Any) -> bool:
        rows = iris.drop("species").to_pandas()
        theirs = joblib.load(FOLDER / "iris.joblib").predict(rows)
        return np.array_equal(wk.load(FOLDER / "iris.wk").predict(rows), theirs)

    script = {"script": lambda: run(sys.executable, "-c", FIT)}
    return Race(ours, script, agree, {"script": 1 / slower})


race("workings fit on iris, whole process, warm")(lambda: fit_race(False, 1.5))
race("workings fit on iris, whole process, first run")(lambda: fit_race(True, 8))


def compare_race(first_run: bool, slower: float) -> Race:
    def ours() -> None:
        with tempfile.TemporaryDirectory() as empty:
            cache = {"NUMBA_CACHE_DIR": empty, "MPLCONFIGDIR": empty} if first_run else {}
            run(COMMAND, "compare", "sample:penguins", "-o", "report.html", **cache)

    baseline = {"import sklearn": lambda: run(sys.executable, "-c", "import sklearn")}
    written = lambda *_: "Small tree" in (FOLDER / "report.html").read_text("utf-8")  # noqa: E731
    return Race(ours, baseline, written, {"fastest": 1 / slower})


race("workings compare on the penguins, whole process, warm")(lambda: compare_race(False, 5))
race("workings compare on the penguins, whole process, first run")(lambda: compare_race(True, 40))


@race("The five studies on their real data, whole processes")
def studies() -> Race:
    """It has no peer; the target is under a minute."""
    script, out = Path(__file__).parents[2] / "examples" / "run.sh", FOLDER / "studies"
    return Race(
        lambda: run(script, "--data", SHARED / "courses", "--out", out, PYTHON=sys.executable),
        {},
        lambda *_: len([pdf for pdf in out.glob("*.pdf") if "-" not in pdf.name]) == 5,
        {},
    )


@race("workings predict, 1,000,000 × 20, whole process")
def predict() -> Race:
    import joblib
    from sklearn.tree import DecisionTreeClassifier

    path, rows = stored("integers", 1_000_000), table("integers", 5000).drop("label").to_pandas()
    labels = np.where((rows["c0"] > 99) ^ (rows["c1"] > 30), "yes", "no")
    wk.save(wk.DecisionTreeClassifier().fit(rows, labels), FOLDER / "wide.wk")
    joblib.dump(DecisionTreeClassifier().fit(rows, labels), FOLDER / "wide.joblib")
    return Race(
        lambda: run(COMMAND, "predict", "wide.wk", path, "-o", "ours.csv"),
        {"script": lambda: run(sys.executable, "-c", PREDICT, path)},
        lambda *_: (FOLDER / "ours.csv").read_text() == (FOLDER / "theirs.csv").read_text(),
        {"script": 1.0},
    )


@race("Save and load a tree of 200,000 rows")
def model_file() -> Race:
    X, y = synthetic(200_000)
    model = wk.DecisionTreeClassifier().fit(X, y)
    FOLDER.mkdir(exist_ok=True)

    def ours() -> Any:
        wk.save(model, FOLDER / "tree.wk")
        return wk.load(FOLDER / "tree.wk")

    def pickled() -> Any:
        (FOLDER / "tree.pickle").write_bytes(pickle.dumps(model))
        return pickle.loads((FOLDER / "tree.pickle").read_bytes())

    # Pickle checks nothing, so it is a baseline and no target.
    return Race(ours, {"pickle": pickled}, lambda loaded, _: loaded.score(X, y) == 1, {})


def peak_megabytes(*words: Any) -> float:
    """A small parent measures, since a child's peak starts from its parent's size."""
    measure = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True,"
        "stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = int(subprocess.check_output([sys.executable, "-c", measure, *map(str, words)]))
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


if __name__ == "__main__":
    run(COMMAND, "fit", stored("mixed", 2000, 8), "--set", "max_depth=6", "-o", "mixed.wk")
    for rows in (1_000_000, 10_000_000):
        files = (FOLDER / "mixed.wk", stored("mixed", rows, 8), "-o", FOLDER / "ours.csv")
        peak = peak_megabytes(COMMAND, "predict", *files, "--keep", "c0", "--probabilities")
        print(f"{rows:,} rows: {peak:.0f} MB")
