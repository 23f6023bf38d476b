"""A small fitted model of each kind that a file can hold.

``python -m tests.modelfile.models`` writes those that version1/ lacks, with their predictions.
The files that are there stand for users' files: once released, they are never made again.
"""

import json
import warnings
from pathlib import Path

from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import workings as wk

FIXTURES = Path(__file__).with_name("version1")
_ROWS = wk.read_table("sample:penguins")
TRAIN, QUERY = _ROWS[::6].drop("species"), _ROWS[3::12].drop("species")
LABELS = _ROWS["species"][::6].to_numpy()
_NUMBERS = ["bill_length_mm", "body_mass_g"]
_WRITTEN = """
if flipper_length_mm <= 206:
    if island = Dream:
        class = Chinstrap
    else:
        class = Adelie
else:
    class = Gentoo
"""


def _scaled(model):
    return make_pipeline(wk.Standardizer(), model)


MODELS = {
    "tree": lambda: wk.DecisionTreeClassifier(class_weight={"Adelie": 2.0}),
    "small-tree": lambda: wk.SmallTreeClassifier(),
    "optimal-tree": lambda: wk.OptimalTreeClassifier(max_depth=2),
    "text-tree": None,
    "knn": lambda: wk.KNeighborsClassifier(3, weights="distance"),
    "means": lambda: _scaled(wk.NearestCentroid()),
    "perceptron": lambda: _scaled(wk.Perceptron(average=True, shuffle=True)),
    "svm": lambda: _scaled(wk.SVC(C=10)),
    "linear-svm": lambda: _scaled(wk.SVC(kernel="linear")),
    "resampled": lambda: wk.ResampledClassifier(wk.DecisionTreeClassifier(max_depth=2)),
    "grid-search": lambda: wk.GridSearchCV(
        wk.DecisionTreeClassifier(), [{"max_depth": [1, None]}, {"criterion": ["entropy"]}], cv=3
    ),
    "scikit-learn-steps": lambda: make_pipeline(
        SimpleImputer(), StandardScaler(), MinMaxScaler(), wk.NearestCentroid()
    ),
}


def columns(name, rows):
    return rows[_NUMBERS] if name == "scikit-learn-steps" else rows


def fitted(name):
    if name == "text-tree":
        return wk.from_text(_WRITTEN)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return MODELS[name]().fit(columns(name, TRAIN), LABELS)


def answers(name, model):
    rows = columns(name, QUERY)
    scores = getattr(model, "predict_proba", None) or model.decision_function
    return {"predictions": model.predict(rows).tolist(), "scores": scores(rows).tolist()}


if __name__ == "__main__":
    for name in MODELS:
        if not (path := FIXTURES / f"{name}.wk").exists():
            wk.save(model := fitted(name), path)
            path.with_suffix(".json").write_text(json.dumps(answers(name, model)) + "\n")
