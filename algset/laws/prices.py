"""The nats that it takes to state a sparse equation, which it must save on the rows before it is believed."""

from functools import cache
from math import comb, log, log2
from typing import NamedTuple

import numpy as np

from ..polynomials.arrays import Floats, Integers
from ..polynomials.sparse import SparsePolynomial

# Each degree of a term costs this many nats beyond the choice of its monomial, since high powers are rare in laws.
_DEGREE = 0.5
# Each doubling of the output's power costs this many nats, since most laws give their output without taking a root.
_ROOT = 3.0
# A coefficient that equals another but for its sign costs this many nats.
_REPEATED = 1.5
# Where residuals are no plain noise, any further term is significant. It must then save this many nats on each row.
_ROUGH_TERM = 0.06
# That is asked only of the terms beyond this number, since no shorter equation can follow the roughness.
FREE_TERMS = 3
# Averaging a few measurements of one quantity saves up to about this many nats on each row.
_AVERAGING = 0.6


class Surcharge(NamedTuple):
    """What an equation must save on each row beyond its price, where a better fit need not mean a truer equation.

    If the residuals are ``rough``, each term beyond the first few pays. ``related`` holds the columns of each noisy law
    that the rows are known to obey. An equation with all the columns of one can compute a quantity in two ways, and so
    gains by averaging their errors. It pays for that.
    """

    rough: bool = False
    related: tuple[Integers, ...] = ()

    def __call__(self, exponents: Integers) -> float:
        """Return the nats for each row that an equation with these (terms, columns) exponents pays."""
        return _ROUGH_TERM * self.rough * max(len(exponents) - FREE_TERMS, 0) + _AVERAGING * self.averages(exponents)

    def averages(self, exponents: Integers) -> bool:
        """Test whether an equation has all the columns of one of the known laws."""
        return any(exponents[:, columns].any(axis=0).all() for columns in self.related)


NO_SURCHARGE = Surcharge()


def terms_price(exponents: Integers, output: int, rows: int) -> float:
    """Return the price of (terms, columns) ``exponents`` and of all coefficients but one, fitted to so many rows."""
    columns = exponents.shape[1]
    choices = sum(_monomial_price(degree, columns) for degree in exponents.sum(axis=1).tolist())
    return choices + _ROOT * log2(exponents[:, output].max()) + (len(exponents) - 1) * _coefficient_price(rows)


def fitted_count(polynomial: SparsePolynomial) -> int:
    """Return the number of different sizes among the coefficients, less one. Sizes within 3% count as the same."""
    return int(np.count_nonzero(np.diff(np.sort(np.log(np.abs(polynomial.coefficients)))) > 0.03))


def repetition_discount(coefficients: Floats, covariance: Floats, rows: int) -> float:
    """Return the nats saved by coefficients that equal an earlier one, as those of a plain sum do.

    ``covariance`` is that of their relative errors. Two count as equal if they agree within three standard errors and
    are known to a tenth.
    """
    logs, variances = np.log(np.abs(coefficients)), covariance.diagonal()
    errors = np.sqrt(np.abs(variances[:, None] + variances - 2 * covariance)) + 1e-12
    equal = (np.abs(logs[:, None] - logs) < 3 * errors) & (errors < 0.1)
    return np.count_nonzero(np.tril(equal, -1).any(axis=1)) * (_coefficient_price(rows) - _REPEATED)


def _coefficient_price(rows: int) -> float:
    """Half the logarithm of the count of rows (Schwarz 1978), and more for a size that is not known beforehand."""
    return log(rows) / 2 + 3


@cache
def _monomial_price(degree: int, columns: int) -> float:
    return log(comb(columns + degree, degree)) + _DEGREE * degree
