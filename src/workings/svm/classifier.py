"""The support vector classifier."""

from collections.abc import Hashable, Sequence
from typing import Any, ClassVar, Self

import numpy as np

from workings import threads
from workings.arrays import Floats, Ints
from workings.encoding import Table, Training, learn
from workings.encoding.training import ClassWeight
from workings.estimator import settings
from workings.estimator.base import Classifier
from workings.estimator.sweep import Report, Sweep
from workings.svm import kernels
from workings.svm.prediction.predictor import Machine, Predictor
from workings.svm.training.by_class import check_square
from workings.svm.training.fit import fit_machines
from workings.svm.training.sweep import sweep_cells


class SVC(Classifier):
    """A soft-margin support vector machine, one against one for several classes.

    Parameters
    ----------
    C : float
        The cost of a unit of margin violation; ``inf`` asks for a hard margin.
    kernel : {"rbf", "linear", "poly", "sigmoid", "precomputed"}
        ``exp(-gamma |x - z|²)``, ``x·z``, ``(gamma x·z + coef0) ** degree`` or
        ``tanh(gamma x·z + coef0)``. With "precomputed", X holds each row's kernel values
        against the training rows.
    degree : int
    gamma : float, "scale" or "auto"
        "scale" is ``1 / (columns * X.var())`` and "auto" is ``1 / columns``, after one-hot
        encoding. The variance counts a row as often as its sample weight says.
    coef0 : float
    tol : float
        The largest violation of the optimality conditions that is left, as in LIBSVM.
    cache_size : float
        Megabytes of kernel values to hold at a time, over all threads.
    class_weight : dict, "balanced" or None
        Multiplies C for the rows of each class.
    max_iter : int
        Solver steps for each pair of classes; -1 allows ten million, or 100 a row if that is more.

    Attributes
    ----------
    support_ : ndarray of shape (n_vectors,)
        The support vectors' row numbers, sorted by class.
    support_vectors_ : ndarray of shape (n_vectors, n_one_hot_columns)
        Empty for a precomputed kernel.
    n_support_ : ndarray of shape (n_classes,)
    dual_coef_ : ndarray of shape (n_classes - 1, n_vectors)
    intercept_, n_iter_ : ndarray of shape (n_pairs,)
    coef_ : ndarray of shape (n_pairs, n_one_hot_columns)
        For the linear kernel only. Layouts and signs are scikit-learn's; `machines` unpacks them.
    kernel_ : named tuple of name, gamma, degree and coef0
        The kernel as fitted, with gamma as a number (also `gamma_`), and zero for what it ignores.

    Examples
    --------
    >>> from workings import SVC
    >>> model = SVC(kernel="linear").fit([[0], [1], [3], [4]], ["no", "no", "yes", "yes"])
    >>> model.support_.tolist(), model.coef_.tolist(), model.intercept_.tolist()
    ([1, 2], [[1.0]], [-2.0])
    """

    _state: ClassVar[tuple[str, ...]] = (
        *Classifier._state,
        "kernel_",
        "support_",
        "support_vectors_",
        "n_support_",
        "dual_coef_",
        "intercept_",
        "planes_",  # `coef_`, or an empty array
        "n_iter_",
    )
    _scores_method: ClassVar[str] = "decision_function"
    _swept: ClassVar[tuple[str, ...]] = ("C", "kernel", "gamma", "degree", "coef0", "class_weight")

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        cache_size: float = 1024,
        class_weight: ClassWeight = None,
        max_iter: int = -1,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.max_iter = max_iter

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit to a table and its labels. A `sample_weight` multiplies C for its row."""
        if self.kernel == "precomputed":
            X = learn(X)
            if X.shape[0] != X.shape[1]:
                self._check_values(X)  # a gap is the first thing to report
            check_square(X.shape)
        return super().fit(X, y, sample_weight)

    def decision_function(self, X: Any) -> Floats:
        """For two classes, one value a row that is positive for the second; else one a class.

        With several classes, a pair votes for its first class when its value is at least zero.
        A class scores its votes plus ``m / (3 * (|m| + 1))``, where m adds up its pairs' values,
        each signed in its favour. So m settles a tied vote, and never overturns one.
        """
        return self._scores(self._encode(X))

    def pairwise_decisions(self, X: Any) -> Floats:
        """Each row's decision value in each of the `machines`, of shape (n_rows, n_pairs)."""
        return self._fitted().decisions(self._encode(X))

    def kernel_values(self, X: Any) -> Floats:
        """The kernel of each row with each support vector, of shape (n_rows, n_vectors)."""
        return self._fitted().kernel_values(self._encode(X))

    def machines(self) -> list[Machine]:
        """The two-class machines, in the order of `intercept_` and the rows of `coef_`."""
        return list(map(self._fitted().machine, range(len(self.intercept_))))

    @property
    def coef_(self) -> Floats:
        if self.kernel_.name != "linear":
            raise AttributeError("coef_ exists only for the linear kernel")
        return self.planes_

    @property
    def gamma_(self) -> float:
        return self.kernel_.gamma

    def _check_settings(self) -> None:
        settings.one_of("kernel", self.kernel, *kernels.NAMES)
        if not (isinstance(self.C, float) and np.isposinf(self.C)):
            settings.number("C", self.C, 0, strict=True)
        for name in ("tol", "cache_size"):
            settings.number(name, getattr(self, name), 0, strict=True)
        if isinstance(self.gamma, str):
            settings.one_of("gamma", self.gamma, "scale", "auto")
        else:
            settings.number("gamma", self.gamma, 0)
        settings.number("coef0", self.coef0)
        settings.whole("degree", self.degree, 0)
        settings.whole("max_iter", self.max_iter, -1)

    def _check_state(self) -> None:
        name, gamma, degree, coef0 = self.kernel_
        settings.one_of("kernel", name, *kernels.NAMES)
        settings.number("gamma", gamma, 0)
        settings.number("coef0", coef0)
        settings.whole("degree", degree, 0)
        classes, vectors = len(self.classes_), len(self.support_)
        pairs, columns = classes * (classes - 1) // 2, len(self.schema_.one_hot_columns)
        for part, kind, shape in [
            (self.support_, np.int32, (vectors,)),
            (self.n_support_, np.int32, (classes,)),
            (self.n_iter_, np.int64, (pairs,)),
            (self.intercept_, np.float64, (pairs,)),
            (self.dual_coef_, np.float64, (classes - 1, vectors)),
            (self.planes_, np.float64, (pairs, columns) if name == "linear" else (0, 0)),
            (
                self.support_vectors_,
                np.float64,
                (0, 0) if name == "precomputed" else (vectors, columns),
            ),
        ]:
            if part.dtype != kind or part.shape != shape or not np.isfinite(part).all():
                raise ValueError("the support vectors do not match the classes and columns")
        counted = self.n_support_.min() >= 0 and self.n_support_.sum() == vectors
        end = columns if name == "precomputed" else np.inf
        if not (pairs and counted and ((self.support_ >= 0) & (self.support_ < end)).all()):
            raise ValueError("the support vectors are numbered wrongly")

    def _complexity(self) -> tuple[float, ...]:
        """Linear before curved; then the lower degree, the lower C and the smoother kernel."""
        curved = self.kernel not in ("linear", "precomputed")
        gamma = self.gamma if curved and not isinstance(self.gamma, str) else 0
        return curved, self.degree if self.kernel == "poly" else 0, self.C, gamma

    def _sweep_key(self) -> Hashable:
        return super()._sweep_key(), self.kernel == "precomputed"

    @classmethod
    def _sweep(cls, cells: Sequence[Self], sweep: Sweep, report: Report) -> None:
        cells[0]._check_values(sweep.table)
        sweep_cells(cells, sweep, report)

    def _fit(self, data: Training) -> None:
        self.__dict__.pop("_predictor", None)
        with threads.serial_blas:
            fitted, self.n_iter_ = fit_machines(self, data)
        self.kernel_, self.n_support_ = fitted.kernel, fitted.counts
        self.support_, self.support_vectors_ = fitted.support, fitted.vectors
        self.dual_coef_, self.intercept_ = fitted.coefficients, fitted.intercepts
        self.planes_, self._predictor = fitted.planes, fitted

    def _fitted(self) -> Predictor:
        if "_predictor" not in vars(self):
            self._require_fit()
            self._predictor = Predictor(
                self.kernel_,
                self.support_,
                self.support_vectors_,
                self.n_support_,
                self.dual_coef_,
                self.intercept_,
                self.planes_,
            )
        return self._predictor

    def _scores(self, table: Table) -> Floats:
        return self._fitted().scores(table)

    def _winners(self, table: Table) -> Ints:
        return self._fitted().winners(table)

    def __getstate__(self) -> dict[str, Any]:
        return {name: part for name, part in super().__getstate__().items() if name != "_predictor"}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags
