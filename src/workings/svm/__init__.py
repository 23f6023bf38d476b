"""The support vector machine: kernels, solvers for one pair of classes, and the estimator."""
