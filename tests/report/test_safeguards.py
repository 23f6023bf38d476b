"""Identifiers, groups, giveaways and rare classes must neither flatter a score nor stop a run."""

import json
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning

from tests.report.test_compare import compare, noted, table
from workings import threads
from workings.cli.app import main
from workings.report.audit.identifiers import without_identifiers
from workings.report.compare.convergence import convergence_warnings
from workings.tuning.estimates.intervals import Uncertainty
from workings.tuning.estimates.metrics import Metric, Predictions


def orders(people=60, first=0):
    """Each customer's rows are alike, and nothing predicts a new customer's class."""
    random, person = np.random.default_rng(first), np.repeat(np.arange(people), 4)
    X = random.normal(size=(people, 4))[person] + random.normal(0, 0.01, (len(person), 4))
    y = random.choice(["no", "yes"], people)[person]
    return pd.DataFrame(X, columns=list("abcd")).assign(customer_id=person + first, y=y)


def run_json(capsys, *words):
    assert main([*map(str, words), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("Order No", np.random.default_rng(0).permutation(100) * 7, True),
        ("n", np.r_[1:96, 3, 9, 20, 21, 50], True),
        ("customer", np.arange(100) % 25, True),
        ("row", np.arange(100) % 30, False),
        ("page number", np.arange(100) % 40, False),
        ("year", np.arange(1920, 2020), False),
        ("paid", np.random.default_rng(0).permutation(100) * 7, False),
    ],
)
def test_what_is_an_identifier(name, values, expected):
    rows = table(100).assign(**{name: values})
    assert (name in without_identifiers(rows)[1]) == expected


def test_a_repeated_identifier_groups_its_rows():
    result = compare(orders(), "y")
    assert noted(result, "share 'customer_id'", "one fold")
    assert result.best.low < 0.5
    assert compare(orders(), "y", keep=["customer_id"]).best.low > 0.8


def test_a_possible_group_is_pointed_out():
    rows = orders().rename(columns={"customer_id": "farm"}).astype({"farm": str})
    assert noted(compare(rows, "y"), "'farm'", "--group")


def test_copies_in_different_groups_share_a_fold():
    rows = pd.concat([orders(), orders().assign(customer_id=lambda t: t["customer_id"] + 100)])
    folds = compare(rows, "y", group="customer_id").best.trial.folding.folds
    assert (folds[:240] == folds[240:]).all()


@pytest.mark.parametrize("flags", [[], ["--group", "CUSTOMER_ID"]])
def test_a_test_file_needs_no_identifier_or_group(flags, tmp_path, capsys):
    train, test = tmp_path / "train.csv", tmp_path / "test.csv"
    orders().assign(n=range(240)).to_csv(train, index=False)
    command = ["compare", train, "--target", "y", "--test", test, "--models", "knn", *flags]
    orders(first=50).drop(columns="customer_id").to_csv(test, index=False)
    assert run_json(capsys, *command)["test_rows"] == 240
    orders(first=50).to_csv(test, index=False)
    assert any("10 groups" in note for note in run_json(capsys, *command)["notes"])


def test_a_class_that_only_test_rows_have_changes_no_choice():
    rows = table(weights=[0.7])
    test = rows[150:].assign(y=["maybe", *rows["y"][151:]])
    trial = compare(rows[:150], "y", test=(test, "y"), metric="f1").best.trial
    assert trial.classes[trial.metric.positive] == "yes"


def test_a_few_odd_rows_do_not_hide_a_giveaway():
    rows = table().assign(outcome=lambda t: t["y"] == "yes")
    rows.loc[:5, "y"] = "other"
    assert noted(compare(rows, "y"), "'outcome' gives the target away")


def test_gaps_that_mark_one_class_give_it_away():
    y = np.arange(200) % 3
    rows = table().assign(y=y, closed=np.where(y == 2, 1.5, np.nan), age=[np.nan, 1.5] * 100)
    result = compare(rows, "y")
    assert noted(result, "'closed' gives the target away", "blank")
    assert not noted(result, "'age' gives")


@pytest.mark.parametrize("metric", ["f1", "precision", "recall", "f1_macro"])
def test_guessing_does_not_pass_for_skill(metric):
    random = np.random.default_rng(0)
    result = compare(random.normal(size=(600, 4)), random.integers(0, 2, 600), metric=metric)
    assert result.best.low > result.baseline
    assert "no better than random guesses" in " ".join(str(result).split())


@pytest.mark.parametrize(("rare", "told_apart"), [(2, False), (40, True)])
def test_two_rare_rows_cannot_separate_two_models(rare, told_apart):
    truth = (np.arange(400) < rare) * 1
    metric = Metric("balanced_accuracy", 2)
    scores = (metric.score(Predictions(truth, guess)) for guess in (truth, 0 * truth))
    assert (Uncertainty(np.arange(400), None).p_value(*scores) < 0.05) == told_apart


def test_a_perfect_score_counts_the_groups_of_each_class():
    rows = np.arange(1000)
    spread, bunched = (rows % 50 == 0) * 1, (rows < 20) * 1
    scores = (Metric("balanced_accuracy", 2).score(Predictions(y, y)) for y in (spread, bunched))
    lows = [Uncertainty(rows // 20, None).interval(score)[0] for score in scores]
    assert lows[0] > 0.9
    assert lows[1] < 0.55


def test_an_inner_fit_that_lacks_a_class_is_passed_over():
    assert compare(table(60).drop(columns="y"), np.arange(60) < 2, models=["svm"]).best.high < 1


def test_a_small_table_of_measurements_is_refused():
    with pytest.raises(ValueError, match="all to themselves"):
        compare(table(15).drop(columns="y"), np.arange(15) * 1000)


def test_threads_hear_only_their_own_warnings():
    before, barrier = (warnings.filters[:], warnings.showwarning), threading.Barrier(3)

    def listen(name):
        with convergence_warnings() as heard:
            barrier.wait(10)
            threads.run(lambda _: warnings.warn(name, ConvergenceWarning, stacklevel=1), range(4))
            barrier.wait(10)
        return heard

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(listen, "abc")) == [[name] * 4 for name in "abc"]
    assert (warnings.filters, warnings.showwarning) == before


def test_tune_tries_class_weights(tmp_path, capsys):
    table(weights=[0.9]).assign(m=range(200), n=range(200)).to_csv(tmp_path / "t.csv", index=False)
    command = ["tune", tmp_path / "t.csv", "--target", "y", "--model", "tree", "--keep", "m,n"]
    assert "class_weight" in run_json(capsys, *command)["best_params"]
    cells = run_json(capsys, *command, "--grid", "class_weight=none,yes:5")["cells"]
    assert [cell["settings"]["class_weight"] for cell in cells] == [None, {"yes": 5}]


def test_a_tiny_class_does_not_hide_skill_on_the_others():
    rows = table(400, class_sep=2)
    rows.loc[:3, ["a", "y"]] = 50.0, "other"
    result = compare(rows, "y", models=["means", "knn"], balance="all")
    assert result.ranking.beats_baseline
