"""Five classical classifiers that fit exactly, run fast and show their arithmetic.

Names load on first use, so that ``import workings`` and ``workings --help`` are instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from workings.version import __version__

if TYPE_CHECKING:
    from workings import impurity, threads
    from workings.document import Document
    from workings.errors import DataError, ModelFileError, SettingError, WorkingsError
    from workings.estimator.standardizer import Standardizer
    from workings.export.dot import to_dot
    from workings.export.python import to_python
    from workings.export.sql import to_sql
    from workings.means.classifier import NearestCentroid
    from workings.modelfile.archive import load, save
    from workings.neighbors.classifier import KNeighborsClassifier
    from workings.perceptron.classifier import Perceptron
    from workings.plot.confusion import plot_confusion
    from workings.plot.grid import plot_grid
    from workings.plot.regions import plot_regions
    from workings.plot.tree import plot_tree
    from workings.plot.voronoi import plot_voronoi
    from workings.readers.table import read_table
    from workings.report.compare.comparison import compare
    from workings.report.scoring import score
    from workings.svm.classifier import SVC
    from workings.tree.classifier import DecisionTreeClassifier
    from workings.tree.optimal.classifier import OptimalTreeClassifier
    from workings.tree.small.classifier import SmallTreeClassifier
    from workings.tree.text.reader import from_text
    from workings.tree.text.writer import to_text
    from workings.tuning.resampling import ResampledClassifier
    from workings.tuning.search import GridSearchCV
    from workings.tuning.subsets import best_features
    from workings.worked.checker import check
    from workings.worked.fit import explain
    from workings.worked.prediction import explain_prediction
    from workings.worked.split import explain_split

_HOMES = {
    "DataError": "errors",
    "DecisionTreeClassifier": "tree.classifier",
    "Document": "document",
    "GridSearchCV": "tuning.search",
    "KNeighborsClassifier": "neighbors.classifier",
    "ModelFileError": "errors",
    "NearestCentroid": "means.classifier",
    "OptimalTreeClassifier": "tree.optimal.classifier",
    "Perceptron": "perceptron.classifier",
    "ResampledClassifier": "tuning.resampling",
    "SVC": "svm.classifier",
    "SettingError": "errors",
    "SmallTreeClassifier": "tree.small.classifier",
    "Standardizer": "estimator.standardizer",
    "WorkingsError": "errors",
    "best_features": "tuning.subsets",
    "check": "worked.checker",
    "compare": "report.compare.comparison",
    "explain": "worked.fit",
    "explain_prediction": "worked.prediction",
    "explain_split": "worked.split",
    "from_text": "tree.text.reader",
    "load": "modelfile.archive",
    "plot_confusion": "plot.confusion",
    "plot_grid": "plot.grid",
    "plot_regions": "plot.regions",
    "plot_tree": "plot.tree",
    "plot_voronoi": "plot.voronoi",
    "read_table": "readers.table",
    "save": "modelfile.archive",
    "score": "report.scoring",
    "to_dot": "export.dot",
    "to_python": "export.python",
    "to_sql": "export.sql",
    "to_text": "tree.text.writer",
}
_MODULES = ("impurity", "threads")
__all__ = [*_HOMES, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"workings.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'workings' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"workings.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(__all__)
