"""Hold a classifier's sweep to plain refitting."""

import numpy as np
from sklearn.model_selection import KFold

from workings.encoding import learn
from workings.estimator.base import Classifier
from workings.estimator.sweep import Fold, Sweep


def assert_sweep_equals_refits(cells, X, y, sample_weight=None):
    folds = [Fold(*split) for split in KFold(3, shuffle=True, random_state=0).split(y)]
    sweep, shared, plain = Sweep(learn(X), y, sample_weight, folds), [], []
    assert len({cell._sweep_key() for cell in cells}) == 1
    type(cells[0])._sweep(cells, sweep, shared.append)
    Classifier._sweep(cells, sweep, plain.append)
    assert len(shared) == len(cells) * len(folds)
    in_order = (sorted(answers, key=lambda answer: answer[:2]) for answers in (shared, plain))
    for ours, theirs in zip(*in_order, strict=True):
        np.testing.assert_equal(tuple(ours), tuple(theirs))
