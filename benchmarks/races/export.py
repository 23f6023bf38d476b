"""Exports of a large tree. scikit-learn writes no SQL or Python, so its text is the baseline."""

import ast
from collections.abc import Callable
from functools import cache

import workings as wk
from benchmarks import data
from benchmarks.harness import Race, race
from workings.export.verify import verify_python, verify_sql


@cache
def trees() -> tuple:
    from sklearn.tree import DecisionTreeClassifier

    X, y = data.synthetic(20_000)
    return wk.DecisionTreeClassifier().fit(X, y), DecisionTreeClassifier(random_state=0).fit(X, y)


def against_text(export: Callable, verify: Callable) -> Race:
    from sklearn.tree import export_text

    ours, theirs = trees()
    return Race(
        lambda: export(ours),
        {"scikit-learn": lambda: export_text(theirs, max_depth=1000)},
        lambda *_: not verify(ours, data.synthetic(20_000)[0][:2000]).differences,
    )


@race("export SQL, full tree of 20,000 × 20")
def sql() -> Race:
    return against_text(wk.to_sql, verify_sql)


@race("export Python, full tree of 20,000 × 20")
def python() -> Race:
    return against_text(wk.to_python, verify_python)


@race("export DOT, full tree of 20,000 × 20")
def dot() -> Race:
    from sklearn.tree import export_graphviz

    ours, theirs = trees()
    return Race(
        lambda: wk.to_dot(ours),
        {"scikit-learn": lambda: export_graphviz(theirs, filled=True)},
        lambda text, _: text.count(" -> ") == ours.tree_.n_nodes - 1,
    )


@race("read if-then text, full tree of 20,000 × 20")
def text() -> Race:
    """No library reads such text, but with another word for "class" it is Python."""
    ours, X = trees()[0], data.synthetic(20_000)[0]
    written = wk.to_text(ours, notes=False)
    source = written.replace("class =", "label =")
    return Race(
        lambda: wk.from_text(written),
        {"ast.parse": lambda: ast.parse(source)},
        lambda model, _: (model.predict(X) == ours.predict(X)).all(),
    )
