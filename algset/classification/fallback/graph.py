"""Labels spread over the neighbour graph, as in Poisson learning (Calder, Cook, Thorpe and Slepčev 2020).

The scores u minimise uᵀ(L + τD)u + μ·Σ ‖u − centred label‖² among those of zero mean. With few labels the mean keeps
one class from flooding the graph, and each label acts as Poisson learning's source. With many, the labels are
interpolated, as in Laplace learning, which is then the better of the two.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.neighbors import NearestNeighbors

from ...polynomials.arrays import Floats, Integers, Mask
from .sample import Sample

# Weights go by a neighbour's rank, so that dense and sparse classes are as well connected. On the development tables,
# 10 to 30 neighbours and several other kernels were within a point of each other.
_WEIGHTS = (np.arange(20) + 2.0) ** -1.8
# τ: a label reaches about as far as a random walk of 1/τ steps. μ is in units of the mean degree.
_LEAK, _FIDELITY = 0.003, 3.0
# Support fades at this many times the radius that holds a node's neighbours.
_REACH = 2.0


@dataclass(frozen=True, eq=False)
class Graph:
    """The distinct points of a sample as nodes, with their (nodes, classes) ``potentials``.

    ``nodes`` is the node of each row of the sample, and ``neighbours`` has each node's nearest others. A node is
    ``reached`` if some path leads from it to a label.
    """

    index: NearestNeighbors
    nodes: Integers
    neighbours: Integers
    potentials: Floats
    held_out: Floats
    reached: Mask
    radii: Floats

    @classmethod
    def fit(cls, sample: Sample, memberships: Floats) -> Self:
        """Build and solve the graph. An edge is weak if the (rows, components) ``memberships`` of its ends differ."""
        points, first, nodes = np.unique(sample.points, axis=0, return_index=True, return_inverse=True)
        nodes, count = nodes.ravel(), len(points)
        index = NearestNeighbors(n_neighbors=min(len(_WEIGHTS) + 1, count)).fit(points)
        distances, neighbours = index.kneighbors(points)
        edges = _edges(neighbours[:, 1:], memberships[first])

        labels = sample.labels * sample.weights[:, None]

        def potentials(given: Floats) -> Floats:
            counts = np.zeros((count, given.shape[1]))
            np.add.at(counts, nodes, given)
            return _solve(edges, counts)

        held_out = np.zeros_like(sample.labels)
        for fold in sample.each_fold():
            held_out[fold] = potentials(labels * ~fold[:, None])[nodes[fold]]
        pieces = connected_components(edges, directed=False)[1]
        reached = np.isin(pieces, pieces[nodes[sample.codes >= 0]])
        # Capped, or a lone outlier would speak for all the space around it.
        radii = np.clip(distances[:, -1], *np.quantile(distances[:, -1], [0.5, 0.95], method="lower")) + 1e-12
        return cls(index, nodes, neighbours[:, 1:], potentials(labels), held_out[sample.tested], reached, radii)

    def scores(self, points: Floats) -> tuple[Floats, Floats]:
        """Return the (points, classes) potentials, and from 0 to 1 how well each point is joined to any label."""
        distances, neighbours = self.index.kneighbors(points)
        # The gap to the nearest node counts too, so that a training row keeps its potential in a tiny graph.
        gaps = (distances - distances[:, :1]) / np.maximum(distances[:, -1:] - distances[:, :1], np.finfo(float).tiny)
        weights = np.r_[1, _WEIGHTS][: neighbours.shape[1]] * (1 - gaps + 1e-9)
        weights /= weights.sum(axis=1, keepdims=True)
        # The third nearest node, since a far row may be a node itself.
        reach = _REACH * self.radii[neighbours[:, :3][:, -1]]
        nearness = np.exp(-(np.minimum(distances[:, :3][:, -1] / reach, 3) ** 6))
        support = nearness * (weights * self.reached[neighbours]).sum(axis=1)
        return np.einsum("pn,pnc->pc", weights, self.potentials[neighbours]), support


def _edges(neighbours: Integers, memberships: Floats) -> sparse.csr_array:
    count, each = neighbours.shape
    weights, explained = np.tile(_WEIGHTS[:each], (count, 1)), memberships.sum(axis=1)
    for rank, others in enumerate(neighbours.T):
        apart = explained * explained[others] - (memberships * memberships[others]).sum(axis=1)
        weights[:, rank] *= np.maximum(1 - apart, _LEAK)
    edges = sparse.csr_array((weights.ravel(), neighbours.ravel(), each * np.arange(count + 1)), shape=(count, count))
    return sparse.csr_array(edges + edges.T)


def _solve(edges: sparse.csr_array, counts: Floats) -> Floats:
    """Solve for the potentials of (nodes, classes) counts of labels, by conjugate gradients. The mean is a penalty."""
    if not edges.nnz:
        return counts / counts.sum() - 1 / counts.shape[1]
    degrees, given = edges.sum(axis=1), counts.sum(axis=1)
    fidelity = _FIDELITY * degrees.mean()
    diagonal = (1 + _LEAK) * degrees + fidelity * given
    sources = fidelity * (counts - np.outer(given, counts.sum(axis=0) / given.sum()))

    def times(flat: Floats) -> Floats:
        u = flat.reshape(counts.shape)
        return (diagonal[:, None] * u - edges @ u + np.outer(degrees, degrees @ u / degrees.sum())).ravel()

    jacobi = sparse.diags_array(np.repeat(1 / diagonal, counts.shape[1]))
    operator = LinearOperator(jacobi.shape, times, dtype=float)
    return cg(operator, sources.ravel(), rtol=1e-6, M=jacobi)[0].reshape(counts.shape)
