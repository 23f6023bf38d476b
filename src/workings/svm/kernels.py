"""The kernel functions, as functions of the dot product p of two centred points.

Centring keeps a large common offset out of the products. Each kernel is then
``f(scale * (p + u + v) + shift)``, where u and v are the *offsets* of the two points:

    linear          f(t) = t        offset 0, since Σβ = 0 moves the centre into the intercept
    rbf             f(t) = eᵗ       offset −½|x − c|²,      scale 2γ
    poly, sigmoid   tᵈ, tanh t      offset c·(x − c) + ½|c|²,  scale γ, shift coef0
"""

import math
from typing import NamedTuple

import numpy as np

from workings.arrays import Array, Floats
from workings.jit import reordered_kernel

NAMES = ("linear", "rbf", "poly", "sigmoid", "precomputed")
# Taylor's series of 2ʳ, highest power first. For |r| ≤ ½ its error is below the rounding.
_SERIES_64 = tuple(math.log(2) ** n / math.factorial(n) for n in range(12, -1, -1))
_SERIES_32 = tuple(np.float32(term) for term in _SERIES_64[-8:])


class Kernel(NamedTuple):
    """A kernel with its settings as numbers."""

    name: str
    gamma: float
    degree: int
    coef0: float

    @property
    def is_convex(self) -> bool:
        """Whether the dual has one optimal value. True of a proper precomputed kernel."""
        return self.name != "sigmoid" and (self.coef0 >= 0 or self.degree <= 1)

    @property
    def binary_scale(self) -> float:
        """The scale of rbf as a power of two."""
        return 2 * self.gamma / math.log(2)

    def offsets(self, centred: Floats, squares: Floats, centre: Floats) -> Floats:
        if self.name == "rbf":
            return -0.5 * squares
        if self.name == "linear":
            return np.zeros(len(centred))
        return centred @ centre + 0.5 * (centre @ centre)

    def apply(self, products: Array, left: Array, right: Array) -> None:
        """Turn a block of products into kernel values, given the offsets of its two sides."""
        if self.name == "rbf":
            compiled = _exponentiate_32 if products.itemsize == 4 else exponentiate
            compiled(products, left, right, self.binary_scale)
        elif self.name == "poly":
            _raise(products, left, right, self.gamma, self.coef0, self.degree)
        elif self.name == "sigmoid":
            _raise(products, left, right, self.gamma, self.coef0, 1)
            np.tanh(products, out=products)


# These two stand for ``exp2(scale * (products + left[:, None] + right))``. A call to exp cannot
# be compiled to SIMD; a series for the fraction, times a power of two built from bits, can.
@reordered_kernel
def exponentiate(products: Floats, left: Floats, right: Floats, scale: float) -> None:
    for i in range(len(left)):
        offset = left[i]
        for j in range(len(right)):
            power = scale * (products[i, j] + offset + right[j])
            power = power if power > -500.0 else -500.0  # subnormal numbers are slow
            power = power if power < 0.0 else 0.0
            whole = np.rint(power)
            value = 0.0
            for term in _SERIES_64:
                value = value * (power - whole) + term
            value *= np.int64((np.int32(whole) + 1023) << 52).view(np.float64)
            products[i, j] = value if power > -500.0 else 0.0


@reordered_kernel
def _exponentiate_32(products: Array, left: Array, right: Array, scale: float) -> None:
    factor, floor, zero = np.float32(scale), np.float32(-60), np.float32(0)
    for i in range(len(left)):
        offset = left[i]
        for j in range(len(right)):
            power = factor * (products[i, j] + offset + right[j])
            power = power if power > floor else floor
            power = power if power < zero else zero
            whole = np.rint(power)
            value = zero
            for term in _SERIES_32:
                value = value * (power - whole) + term
            products[i, j] = value * np.int32((np.int32(whole) + 127) << 23).view(np.float32)


@reordered_kernel
def _raise(
    products: Floats, left: Floats, right: Floats, gamma: float, coef0: float, degree: int
) -> None:
    """``(gamma * (products + left[:, None] + right) + coef0) ** degree``."""
    for i in range(len(left)):
        offset = left[i]
        for j in range(len(right)):
            products[i, j] = gamma * (products[i, j] + offset + right[j]) + coef0
        if degree == 2 or degree == 3:  # the usual powers, in a form that compiles to SIMD
            for j in range(len(right)):
                base = products[i, j]
                products[i, j] = base * base * (base if degree == 3 else 1.0)
        elif degree != 1:
            for j in range(len(right)):
                products[i, j] = products[i, j] ** degree
