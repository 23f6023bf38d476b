import json
import shlex

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV, PredefinedSplit

import workings as wk
from workings.cli.app import main
from workings.report import budgets
from workings.tuning import recipes


def compare(X, y, **options):
    return wk.compare(X, y, **{"models": ["tree", "knn"], "verbose": False} | options)


def table(rows=200, seed=0, **options):
    X, y = make_classification(rows, 5, random_state=seed, **options)
    return pd.DataFrame(X, columns=list("abcde")).assign(y=np.array(["no", "yes"])[y])


def noted(result, *words):
    return any(all(word in note for word in words) for note in result.notes)


def test_the_main_job(tmp_path, capsys):
    assert main(["compare", "sample:penguins", "-o", str(tmp_path / "report.html")]) == 0
    shown, page = capsys.readouterr().out, (tmp_path / "report.html").read_text()
    for title in (
        "Small tree",
        "Nearest neighbours",
        "Nearest means",
        "Perceptron",
        "SVM",
        "44.2%",
    ):
        assert title in shown
    for part in ("How the data was read", "The model to read", "Tuning", "<svg", "scikit-learn"):
        assert part in page


def test_the_reported_command_reproduces_the_result(tmp_path, capsys):
    report = tmp_path / "report.md"
    flags = ["--models", "means,knn", "--seed", "3", "--drop", "island", "-o", str(report)]
    main(["compare", "sample:penguins", *flags])
    first = capsys.readouterr().out
    (command,) = (line for line in report.read_text().splitlines() if "workings compare" in line)
    main(shlex.split(command)[1:])
    assert capsys.readouterr().out == first


def test_it_equals_nested_cross_validation_written_out():
    X, y = make_classification(150, 6, n_informative=4, flip_y=0.2, random_state=4)
    entry = compare(X, y, models=["means"]).best
    folds, predicted = entry.trial.folding.folds, np.empty_like(y)
    for i in range(5):
        grid = {"model__metric": ["euclidean", "manhattan"]}
        search = GridSearchCV(recipes.build("means"), grid, cv=PredefinedSplit(folds[folds != i]))
        predicted[folds == i] = search.fit(X[folds != i], y[folds != i]).predict(X[folds == i])
    assert (entry.held_out.predicted == predicted).all()
    assert entry.low < entry.score == np.mean(predicted == y) < entry.high


def test_noise_is_not_mistaken_for_signal():
    random = np.random.default_rng(0)
    result = wk.compare(random.normal(size=(200, 200)), random.integers(0, 2, 200), verbose=False)
    assert all(entry.low < 0.5 for entry in result.entries)
    assert "No model can be told from always guessing" in " ".join(str(result).split())


def test_a_test_set_takes_no_part_in_tuning():
    train, test = table()[:120], table()[120:]
    flipped = test.assign(y=test["y"].map({"no": "yes", "yes": "no"}))
    right, wrong = (
        compare(train, "y", test=(t, "y"), models=["knn"]).best for t in (test, flipped)
    )
    assert right.settings == wrong.settings
    assert right.score == pytest.approx(1 - wrong.score)
    assert right.score == pytest.approx(right.model.score(test, test["y"]))


def test_lopsided_classes():
    result = compare(table(weights=[0.9]), "y")
    assert (result.metric, result.baseline) == ("balanced_accuracy", 0.5)
    assert noted(result, "lopsided", "balanced accuracy")
    assert "class_weight" in result.best.settings
    assert compare(table(weights=[0.9]), "y", metric="accuracy").baseline > 0.85


@pytest.mark.parametrize("metric", ["f1", "precision", "recall", "f1_macro", "roc_auc"])
def test_other_metrics(metric):
    result = compare(table(class_sep=2, weights=[0.7]), "y", metric=metric, models=["svm", "knn"])
    assert result.baseline < result.best.low < result.best.score


def test_all_four_treatments_side_by_side():
    result = compare(table(weights=[0.9]), "y", balance="all", models=["svm"])
    assert {entry.balance for entry in result.entries} == {"none", "over", "under", "weights"}
    assert all(entry.confusion.sum() == 200 for entry in result.entries)
    assert all(word in str(result) for word in ("Oversampled", "Precision", "F1", "True yes"))


def test_groups_and_copies_cannot_flatter_the_score():
    random = np.random.default_rng(1)
    person = np.repeat(np.arange(60), 4)
    X, y = random.normal(size=(60, 4))[person], random.integers(0, 2, 60)[person]
    copied = compare(X, y)
    assert noted(copied, "240 rows are duplicates")
    assert copied.best.low < 0.5
    near = pd.DataFrame(X + random.normal(0, 0.01, X.shape)).assign(person=person)
    assert compare(near.drop(columns="person"), y).best.low > 0.8
    grouped = compare(near, y, group="person")
    assert grouped.best.low < 0.5
    assert "person" not in grouped.to_dict()["columns"]


def test_rows_that_repeat_by_chance_are_pointed_out_but_not_grouped():
    X = np.random.default_rng(2).integers(0, 2, (120, 2))
    result = compare(X, X[:, 0] ^ X[:, 1])
    assert noted(result, "duplicates", "span folds")
    assert result.best.score == 1


def test_identifiers_giveaways_and_missing_labels():
    rows = table().sort_values("y")
    rows = rows.assign(n=range(200), name=[f"p{i}" for i in range(200)], key=2**60 + np.arange(200))
    rows = rows.assign(refund=np.where(rows["y"] == "yes", 9.5, np.nan))
    rows.loc[[0, 1, 2], "y"] = None
    result = compare(rows, "y")
    assert result.to_dict()["columns"] == [*"abcde", "refund"]
    assert all(noted(result, repr(name), "identifier") for name in ("n", "name", "key"))
    assert noted(result, "'refund' gives the target away")
    assert noted(result, "3 rows with no label")
    assert "n" in compare(rows, "y", keep=["n"]).to_dict()["columns"]


@pytest.mark.parametrize("target", ["bill_length_mm", "body_mass_g", "flipper_length_mm"])
def test_a_measurement_is_refused_as_the_target(target, capsys):
    assert main(["compare", "sample:penguins", "--target", target]) == 1
    assert "looks continuous" in capsys.readouterr().err


def test_a_costly_model_is_tuned_on_a_sample_and_says_so(monkeypatch):
    monkeypatch.setitem(budgets._BUDGETS, "knn", ((1000, 1e9), (1200, 1e9)))
    result = compare(table(2000), "y", models=["knn"])
    assert noted(result, "tuned on a sample of 1,000", "fitted on a sample of 1,200")
    assert result.best.confusion.sum() == 2000
    assert not noted(result, "a column for each")


def test_the_column_that_forces_a_sample_is_named(monkeypatch):
    monkeypatch.setitem(budgets._BUDGETS, "means", ((1e9, 1e5), (1e9, 1e5)))
    rows = table(2400).assign(town=[f"t{i % 120}" for i in range(2400)])
    assert noted(compare(rows, "y", models=["means"]), "'town' has 120 values", "--drop")


def test_every_real_table(shared_data, capsys):
    peers = pd.read_csv(shared_data / "peer-trees.csv")
    for name in peers["table"]:
        assert main(["compare", str(shared_data / "tables" / f"{name}.csv"), "--json"]) == 0
        result = json.loads(capsys.readouterr().out)
        assert len(result["models"]) == 6
        assert result["models"][0]["score"] > result["baseline"], name


def test_tune_prints_a_table_for_each_kernel_and_saves_the_choice(tmp_path, capsys):
    grid = ["--grid", "C=0.1,1", "--grid", "kernel=linear,rbf", "--grid", "gamma=0.1,1"]
    command = ["tune", "sample:penguins", "--model", "svm", *grid]
    assert main([*command, "--json", "--save", str(tmp_path / "m.wk")]) == 0
    result = json.loads(capsys.readouterr().out)
    assert len(result["cells"]) == 6  # no gamma for linear
    assert result["best_params"]["C"] == wk.load(tmp_path / "m.wk")[-1].C
    assert main([*command, "-o", str(tmp_path / "grid.pdf")]) == 0
    assert capsys.readouterr().out.count("kernel=") >= 3
    assert (tmp_path / "grid.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--grid", "c=1"], "Did you mean C"),
        (["--grid", "C=1,big"], "C must"),
        (["--grid", "C"], "NAME=VALUE"),
    ],
)
def test_tune_names_a_mistyped_setting(flags, message, capsys):
    assert main(["tune", "sample:iris", "--model", "svm", *flags]) == 1
    assert message in capsys.readouterr().err
