"""The handout's plotting function."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

import workings as wk


def PlotDecBoundaries(training: ArrayLike, label_train: ArrayLike, sample_mean: ArrayLike) -> Axes:
    """Points, means, boundaries and regions. Row k of `sample_mean` is that of the k-th class."""
    labels = np.ravel(label_train)
    model = wk.NearestCentroid.from_centroids(sample_mean, np.unique(labels))
    return wk.plot_regions(model, training, labels)
