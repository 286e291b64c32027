"""The monomials up to a degree, in graded order, and arithmetic on coefficient columns over them."""

from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import combinations_with_replacement
from math import comb

import numpy as np

from .arrays import Floats, Integers, kernel


@cache
def monomial_count(variables: int, degree: int) -> int:
    """Return the number of monomials of at most this degree in this many variables."""
    return comb(variables + degree, degree) if degree >= 0 else 0


@dataclass(frozen=True, eq=False)
class Monomials:
    """The monomials 1, x0, x1, …, x0², x0·x1, … up to a degree. Those of a lower degree are always a prefix.

    Monomial j is monomial ``parents[j]`` times variable ``factors[j]``. ``raised[j, v]`` is the index of monomial j
    times variable v, for every j below the top degree.
    """

    degree: int
    exponents: Integers
    parents: Integers
    factors: Integers
    raised: Integers

    def __len__(self) -> int:
        return len(self.exponents)

    def __call__(self, points: Floats) -> Floats:
        """Return the (points, monomials) matrix of values, in Fortran order."""
        values = np.empty((len(self), len(points)))
        _evaluate(np.ascontiguousarray(points.T, dtype=float), self.parents, self.factors, values)
        return values.T

    def derivatives(self, coefficients: Floats) -> Floats:
        """Differentiate (monomials, polynomials) coefficients into (polynomials, variables, lower monomials)."""
        powers = self.exponents[: len(self.raised)] + 1
        return (coefficients[self.raised] * powers[:, :, None]).transpose(2, 1, 0)

    def multiples(self, coefficients: Floats) -> Floats:
        """Return polynomials below the top degree, followed by their products with each variable, as columns."""
        rows, count = coefficients.shape
        products = np.zeros((len(self), self.raised.shape[1] + 1, count))
        products[:rows, 0] = coefficients
        for variable, targets in enumerate(self.raised[:rows].T, start=1):
            products[targets, variable] = coefficients
        return products.reshape(len(self), -1)

    def substitution(self, forms: Floats) -> Floats:
        """Write each monomial as a column over those of y, given each variable as a row over (1, y0, y1, …)."""
        other = monomials(forms.shape[1] - 1, self.degree)
        rows = np.zeros((len(self), len(other)))
        _substitute(self.parents, self.factors, np.ascontiguousarray(forms), other.raised, rows)
        return rows.T

    def gradient_moments(self, moments: Floats, scales: Floats) -> Floats:
        """Return the matrix of Σ ∇a·∇b over monomials a and b, from that of Σ a·b one degree lower.

        Gradients are taken along the variables multiplied by ``scales``.
        """
        total = np.zeros((len(self), len(self)))
        add_gradient_moments(np.ascontiguousarray(moments), self.exponents, self.raised, scales, total)
        return total


@lru_cache(maxsize=128)
def monomials(variables: int, degree: int) -> Monomials:
    """Return the monomials of at most ``degree`` in this many variables.

    >>> monomials(2, 2)(np.array([[2.0, 3.0]])).tolist()
    [[1.0, 2.0, 3.0, 4.0, 6.0, 9.0]]
    """
    words = [word for d in range(degree + 1) for word in combinations_with_replacement(range(variables), d)]
    index = {word: position for position, word in enumerate(words)}
    lower = words[: monomial_count(variables, degree - 1)]
    raised = [[index[tuple(sorted((*word, v)))] for v in range(variables)] for word in lower]
    return Monomials(
        degree,
        exponents=np.array([np.bincount(np.array(word, int), minlength=variables) for word in words]),
        parents=np.array([index[word[:-1]] for word in words]),
        factors=np.array([word[-1] if word else 0 for word in words]),
        raised=np.array(raised, np.intp).reshape(len(lower), variables),
    )


@kernel
def _evaluate(columns: Floats, parents: Integers, factors: Integers, values: Floats) -> None:
    for i in range(columns.shape[1]):
        values[0, i] = 1.0
    for j in range(1, len(parents)):
        target, parent, factor = values[j], values[parents[j]], columns[factors[j]]
        for i in range(len(target)):
            target[i] = parent[i] * factor[i]


@kernel
def _substitute(parents: Integers, factors: Integers, forms: Floats, raised: Integers, rows: Floats) -> None:
    rows[0, 0] = 1
    for j in range(1, len(parents)):
        for i in range(len(raised)):
            coefficient = rows[parents[j], i]
            if coefficient != 0:
                rows[j, i] += coefficient * forms[factors[j], 0]
                for v in range(raised.shape[1]):
                    rows[j, raised[i, v]] += coefficient * forms[factors[j], v + 1]


@kernel
def add_gradient_moments(moments: Floats, exponents: Integers, raised: Integers, scales: Floats, total: Floats) -> None:
    """Add to ``total`` the moments of the gradients of the monomials, given the ``moments`` of the lower ones."""
    for v in range(len(scales)):
        for a in range(len(raised)):
            factor = (exponents[a, v] + 1) / (scales[v] * scales[v])
            for b in range(len(raised)):
                total[raised[a, v], raised[b, v]] += factor * (exponents[b, v] + 1) * moments[a, b]
