"""The dual problem written out plainly, to judge a fitted SVC by."""

import numpy as np
from scipy.spatial.distance import cdist


def blobs(seed, rows, columns, classes=2, distance=1.0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(rows) % classes)
    centres = rng.normal(size=(classes, columns)) * distance / np.sqrt(columns)
    return centres[y] * 2 + rng.normal(size=(rows, columns)), y


def kernel_matrix(kernel, A, B):
    name, gamma, degree, coef0 = kernel
    if name == "rbf":
        return np.exp(-gamma * cdist(A, B, "sqeuclidean"))
    if name == "linear":
        return A @ B.T
    inner = gamma * (A @ B.T) + coef0
    return inner**degree if name == "poly" else np.tanh(inner)


def assert_optimal(model, X, y, weights=1.0):
    """Every pair is feasible, and no row's margin is wrong by more than `tol`."""
    costs = np.broadcast_to(model.C * weights, y.shape)
    for machine in model.machines():
        positive, negative = model.classes_[[machine.positive, machine.negative]]
        signs = (y == positive) * 1.0 - (y == negative)
        rows, vectors = signs != 0, model.support_[machine.vectors]
        alpha = np.zeros(len(y))
        alpha[vectors] = machine.coefficients * signs[vectors]
        assert (alpha[vectors] > 0).all()
        assert (alpha <= costs).all()
        assert abs(alpha @ signs) <= 1e-9 * alpha.sum()
        if model.kernel == "linear":
            sums = X[rows] @ (machine.coefficients @ X[vectors])
        else:
            sums = kernel_matrix(model.kernel_, X[rows], X[vectors]) @ machine.coefficients
        gradient, signs = signs[rows] - sums - machine.intercept, signs[rows]
        under, over = (alpha < costs)[rows], (alpha > 0)[rows]
        rising = gradient[np.where(signs > 0, under, over)].max()
        falling = gradient[np.where(signs > 0, over, under)].min()
        assert max(rising - falling, rising, -falling) <= 1.001 * model.tol


def objective(fitted, kernel):
    """The dual objective of a two-class model, ours or scikit-learn's."""
    beta, vectors = fitted.dual_coef_[0], fitted.support_vectors_
    return np.abs(beta).sum() - beta @ kernel_matrix(kernel, vectors, vectors) @ beta / 2
