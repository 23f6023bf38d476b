"""Folds, scores and intervals against their definitions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics

from workings.tuning.estimates.folds import deal_folds, sample, sampling_order
from workings.tuning.estimates.intervals import Uncertainty
from workings.tuning.estimates.metrics import TITLES, Metric, Predictions


def draw(random, rows, classes):
    truth = random.choice(
        classes, rows, p=np.arange(classes, 0, -1) / (classes * (classes + 1) / 2)
    )
    scores = random.normal(size=(rows, classes)).round(1) + 1.5 * np.eye(classes)[truth]
    return Predictions(truth, scores.argmax(axis=1), scores)


@given(st.integers(0, 10_000), st.integers(2, 4))
def test_scores_equal_sklearns(seed, classes):
    held = draw(np.random.default_rng(seed), 150, classes)
    pair, average = held[:2], "binary" if classes == 2 else "macro"
    expected = {
        "accuracy": metrics.accuracy_score(*pair),
        "balanced_accuracy": metrics.balanced_accuracy_score(*pair),
        "precision": metrics.precision_score(*pair, average=average),
        "recall": metrics.recall_score(*pair, average=average),
        "f1": metrics.f1_score(*pair, average=average),
        "f1_macro": metrics.f1_score(*pair, average="macro"),
        "roc_auc": metrics.roc_auc_score(np.eye(classes)[held.truth], held.scores),
    }
    for name, value in expected.items():
        assert Metric(name, classes, 1 if classes == 2 else None).score(
            held
        ).value == pytest.approx(value)


@pytest.mark.parametrize("copies", [1, 4])
@pytest.mark.parametrize("name", TITLES)
def test_intervals_cover_the_truth(name, copies):
    random, metric = np.random.default_rng(0), Metric(name, 3)
    truth = metric.score(draw(random, 100_000, 3)).value
    groups, covered = np.repeat(np.arange(150), copies), []
    for _ in range(300):
        held = Predictions(*(part[groups] for part in draw(random, 150, 3)[:3]))
        low, high = Uncertainty(groups, None).interval(metric.score(held))
        covered.append(low <= truth <= high)
    assert 0.92 <= np.mean(covered) <= 0.995


@pytest.mark.parametrize("right", [0, 700, 1000])
def test_accuracy_on_a_test_set_gets_wilsons_interval(right):
    score = Metric("accuracy", 2).score(
        Predictions(np.ones(1000, int), (np.arange(1000) < right) * 1)
    )
    expected = binomtest(right, 1000).proportion_ci(method="wilson")
    assert Uncertainty(np.arange(1000), None).interval(score) == pytest.approx(expected, abs=1e-4)


def test_models_are_told_apart_by_the_rows_they_disagree_on():
    def wrong_on(rows):
        return Metric("accuracy", 2).score(
            Predictions(np.ones(500, int), (np.arange(500) >= rows) * 1)
        )

    others = [wrong_on(100), wrong_on(103), wrong_on(115)]
    assert Uncertainty(np.arange(500), None).worse_than(wrong_on(100), others) == [
        False,
        False,
        True,
    ]


@given(st.integers(0, 10_000), st.integers(3, 6))
def test_folds_are_stratified_and_keep_groups_whole(seed, k):
    random = np.random.default_rng(seed)
    labels = random.choice(3, 100, p=[0.7, 0.2, 0.1])
    folds = deal_folds(labels, np.arange(100), k, seed)
    assert all(np.ptp(np.bincount(folds[labels == c], minlength=k)) <= 1 for c in set(labels))
    groups = np.unique(random.integers(0, 20, 100), return_inverse=True)[1]
    folds = deal_folds(labels, groups, k, seed)
    assert len(set(zip(groups, folds, strict=True))) == groups.max() + 1
    assert len(set(folds)) == k


def test_a_sample_keeps_a_rare_class():
    labels = np.repeat([0, 1, 2], [9000, 990, 10])
    rows = sample(np.arange(10_000), sampling_order(labels, 8, seed=0), 500)
    assert np.bincount(labels[rows]).tolist() == pytest.approx([443, 49, 8], abs=1)
