"""What the literature's methods share. On monomials each component is a linear subspace, to be clustered."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy import sparse
from scipy.linalg import eigh
from scipy.sparse.linalg import eigsh
from sklearn.cluster import KMeans

from ..polynomials.arrays import Floats, Integers
from .budgeting import TooFewPoints

# Each point is compared with every other, many times over: at this size that takes minutes.
MOST_POINTS = 20_000
# The eigengap is sought among this many eigenvalues.
MOST_CLUSTERS = 30
# Up to this many points the eigenvalues are found densely. ARPACK can fail on a small graph with few distinct ones.
_MOST_DENSE = 1000


@dataclass(frozen=True, eq=False)
class Kernel:
    """The inner products ⟨u, u′⟩^degree of unit ``vectors``, a row at a time, so that memory is linear."""

    vectors: Floats
    degree: int

    @classmethod
    def polynomial(cls, points: Floats, degree: int) -> "Kernel":
        """(1 + ⟨x, x′⟩)^degree, normalised: the cosines between monomial vectors that are never built."""
        return cls(homogeneous(points), degree)

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, row: int) -> Floats:
        # Products are many times as quick as a power of negative numbers.
        return reduce(np.multiply, [self.vectors @ self.vectors[row]] * self.degree)


def homogeneous(points: Floats) -> Floats:
    """The unit vectors along (1, x), with centred points x scaled to an rms length of 1."""
    size = np.sqrt(np.mean(np.sum(points**2, axis=1))) or 1
    return unit_rows(np.c_[np.ones(len(points)), points / size])


def unit_rows(rows: Floats) -> Floats:
    """Return the rows scaled to length one. A zero row stays zero."""
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), np.finfo(float).tiny)


def check_counts(count: int, n_components: int | None, method: str) -> None:
    """Raise if a method is given too many points, or too few for the number of components."""
    if count > MOST_POINTS:
        raise ValueError(
            f'method="{method}" takes at most {MOST_POINTS:,} points, and there are {count:,}. '
            'Pass a sample of them and predict the rest, or use method="auto".'
        )
    least = 2 * (n_components or 1) + 1
    if count < least:
        raise TooFewPoints(f'method="{method}" needs at least {least} distinct points here, and there are {count}.')


def spectral_clusters(
    neighbours: Iterator[tuple[Integers, Floats]], n_components: int | None, rng: np.random.Generator
) -> Integers:
    """Cluster a graph, given as each point's neighbours and weights (Ng, Jordan and Weiss 2001).

    Without ``n_components``, the count is where the spectrum of the normalised Laplacian has its widest gap.
    """
    columns, weights = zip(*neighbours, strict=True)
    count, starts = len(columns), np.r_[0, np.cumsum([len(row) for row in columns])]
    graph = sparse.csr_array((np.concatenate(weights), np.concatenate(columns), starts), (count, count))
    graph = graph + graph.T
    scaling = sparse.diags_array(np.maximum(graph.sum(axis=1), np.finfo(float).tiny) ** -0.5)
    laplacian = (sparse.eye_array(count) - scaling @ graph @ scaling).tocsc()
    wanted = min(n_components or MOST_CLUSTERS, count // 2) + 1
    if count <= _MOST_DENSE:
        values, vectors = eigh(laplacian.toarray(), subset_by_index=(0, wanted - 1))
    else:
        values, vectors = eigsh(laplacian, wanted, sigma=-1e-3, v0=rng.standard_normal(count))
    order = np.argsort(values)
    clusters = n_components or int(np.argmax(np.diff(values[order]))) + 1
    means = KMeans(clusters, n_init=10, random_state=rng.integers(2**31))
    return np.unique(means.fit_predict(unit_rows(vectors[:, order[:clusters]])), return_inverse=True)[1]
