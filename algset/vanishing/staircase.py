"""The monomials that remain once the leading monomials of some equations are set aside."""

import numpy as np

from ..polynomials.arrays import Integers


def standard_monomials(leads: Integers, degree: int, most: int) -> Integers | None:
    """The monomials up to a degree that none of the (monomials, columns) leads divides, ascending in grevlex order.

    The result is None if there are more than ``most``.
    """
    columns = leads.shape[1]
    linear = leads.sum(axis=1) == 1
    steps = np.eye(columns, dtype=np.intp)[~leads[linear].any(axis=0)]
    layers = [np.zeros((1, columns), np.intp)]
    for current in range(1, degree + 1):
        # A monomial arises at most once for each of its factors, so this many products are surely too many.
        if len(layers[-1]) * len(steps) > current * (most + len(leads) * len(steps)):
            return None
        products = (layers[-1][:, None] + steps).reshape(-1, columns)
        layer = products[np.unique(monomial_keys(products), return_index=True)[1]]
        for lead in leads[~linear]:
            layer = layer[(layer < lead).any(axis=1)]
        layers.append(layer[np.lexsort(-layer.T)])
        if sum(map(len, layers)) > most:
            return None
    return np.vstack(layers)


def monomial_keys(exponents: Integers) -> np.ndarray:
    """A 64-bit hash of each monomial. The hash of a product is the sum of the hashes of its factors."""
    weights = np.random.default_rng(0).integers(2**64, size=exponents.shape[1], dtype=np.uint64)
    return exponents.astype(np.uint64) @ weights
