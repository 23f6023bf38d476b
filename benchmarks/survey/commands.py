"""Each command as a whole process, beside the shortest pandas and scikit-learn script for it."""

import subprocess
import sys
from contextlib import chdir
from functools import partial
from typing import NamedTuple

import joblib

from benchmarks.harness import Race
from benchmarks.races.commands import peak_megabytes
from benchmarks.survey import COSTLY, JOBS, USUAL
from benchmarks.survey.functions import FOLDER
from benchmarks.survey.models import PAIRS
from benchmarks.survey.tables import table

READ = "import pandas as pd; X = pd.read_csv('rows.csv'); y = X.pop('y'); "
LOAD = "import joblib; m = joblib.load('m.joblib'); "
TREE = "from sklearn import tree; m = tree.DecisionTreeClassifier(max_depth=4); "
COMMANDS = {
    "inspect rows.csv": READ + "print(X.describe())",
    "fit rows.csv --set max_depth=4 -o new.wk": (
        READ + TREE + "import joblib; joblib.dump(m.fit(X, y), 'new.joblib')"
    ),
    "predict m.wk rows.csv": READ + LOAD + "print(pd.Series(m.predict(X)).to_csv())",
    "score m.wk rows.csv": (
        READ + LOAD + "from sklearn import metrics; "
        "print(metrics.classification_report(y, m.predict(X)))"
    ),
    "tune rows.csv --model tree --grid max_depth=1..4": (
        READ + TREE + "from sklearn.model_selection import GridSearchCV; "
        "GridSearchCV(m, {'max_depth': [1, 2, 3, 4]}, refit=False).fit(X, y)"
    ),
    "explain m.wk rows.csv": READ + TREE + "print(tree.export_text(m.fit(X, y)))",
    "check rows.csv answer.txt --set max_depth=4": READ + TREE + "m.fit(X, y)",
    "export m.wk --to sql": LOAD + "from sklearn import tree; print(tree.export_text(m))",
    "plot m.wk -o tree.svg": (
        LOAD + "from sklearn import tree; import matplotlib.pyplot as plt; "
        "tree.plot_tree(m, filled=True); plt.savefig('tree.svg')"
    ),
}


class Finished(NamedTuple):
    words: list[str]
    status: int

    @property
    def child_megabytes(self) -> float:
        with chdir(FOLDER):
            return peak_megabytes(*self.words)


def python(*arguments: str) -> Finished:
    words = [sys.executable, *arguments]
    return Finished(words, subprocess.run(words, cwd=FOLDER, capture_output=True).returncode)


def command(line: str, rows: int) -> Race:
    import workings as wk

    X, y, _ = table("pandas", rows)
    X = X.round(6)
    X.assign(y=y).to_csv(FOLDER / "rows.csv", index=False)
    ours, theirs = (make(max_depth=4).fit(X, y) for make in PAIRS["tree"])
    wk.save(ours, FOLDER / "m.wk")
    joblib.dump(theirs, FOLDER / "m.joblib")
    (FOLDER / "answer.txt").write_text(wk.to_text(ours))
    return Race(
        partial(python, "-m", "workings", *line.split()),
        {"a script": partial(python, "-c", COMMANDS[line])},
        lambda mine, others: mine.status == others["a script"].status == 0,
    )


for line in COMMANDS:
    name = line.split()[0]
    JOBS[f"workings {name}"] = COSTLY if name == "tune" else USUAL, partial(command, line)
