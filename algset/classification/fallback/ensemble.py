"""An average of the probabilities of several experts, with weights that the data decides.

The graph and the flats learn from the unlabelled rows, which helps only if the classes are clusters. They get their
weight where they find the same clusters. Elsewhere it goes to ridge regression, which sees the labelled rows alone.
"""

from dataclasses import dataclass
from typing import Self, get_args

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax
from sklearn.cluster import kmeans_plusplus
from sklearn.metrics.cluster import contingency_matrix

from ...polynomials.arrays import Floats, Integers, Mask
from .flats import Family, Flats, Subspace
from .graph import Graph
from .ridge import Ridge
from .sample import Sample

# Of the ridges' kernels, on points of total variance one. The first is nearly linear.
_GAMMAS = (0.1, 2.0)
# Log odds for one standard deviation of the graph's scores and of a ridge's, and for one nat of a density's.
_GRAPH_ODDS, _RIDGE_ODDS, _PER_NAT = 1.0, 1.5, 0.5
# The prior weight of even odds and of each ridge, beside one for a trusted graph; and the prior's worth in labels.
_EVEN, _RIDGE, _PRIOR_LABELS = 0.15, 0.25, 12
# Trust falls by a factor of e at this disagreement between the graph and the flats, at this disagreement between
# neighbours in the graph, and at this misfit of the best flats. They were chosen on 23 tables and checked on 16 others.
_DISAGREEMENT, _CUT, _MISFIT = 0.4, 0.1, 0.01
_CUT_NEIGHBOURS = 10
# Rows to label are spread among this many times as many, of which the fallback is least sure.
_POOL = 10
_BLOCK = 2048


@dataclass(frozen=True, eq=False)
class Fallback:
    """The experts, each with a factor that turns its scores into log odds, and their ``weights``; last is even odds'.

    ``held_out`` has the class that they give to each tested row of the sample without its label.
    """

    sample: Sample
    graph: Graph
    others: tuple[Flats | Ridge, ...]
    factors: Floats
    weights: Floats
    held_out: Integers

    @classmethod
    def fit(cls, sample: Sample, memberships: Floats, dimension: int | None) -> Self:
        """Fit and weigh the experts, given the sample's memberships in the components that can be relied on."""
        graph = Graph.fit(sample, memberships)
        vote = graph.potentials[graph.nodes]
        subspace, start = Subspace.of(sample.points), _balanced(vote, sample.shares)
        flats = [Flats.fit(sample, subspace, start, family, dimension) for family in get_args(Family)]
        ridges = [Ridge.fit(sample, gamma) for gamma in _GAMMAS]
        ridge_factors = [_RIDGE_ODDS / _deviation(ridge.scores(sample.points)) for ridge in ridges]
        factors = np.array([_GRAPH_ODDS / _deviation(vote), *[_PER_NAT] * len(flats), *ridge_factors])
        in_graph, in_flats = _trust(sample, graph, flats)
        prior = np.array([in_graph, *[in_flats] * len(flats), *[_RIDGE] * len(ridges), _EVEN])
        others: tuple[Flats | Ridge, ...] = (*flats, *ridges)
        held_out = _probabilities([graph.held_out, *(each.held_out for each in others)], factors)
        right = held_out[:, np.arange(sample.tested.sum()), sample.codes[sample.tested]]
        weights = _stacked(right, sample.weights[sample.tested], prior / prior.sum())
        return cls(sample, graph, others, factors, weights, np.tensordot(weights, held_out, 1).argmax(axis=1))

    @property
    def shares(self) -> dict[str, float]:
        """The weight of each kind of expert."""
        kinds = np.array(["graph", *(type(each).__name__.lower() for each in self.others), "even"])
        return {kind: float(self.weights[kinds == kind].sum()) for kind in dict.fromkeys(kinds.tolist())}

    def predict(self, points: Floats) -> tuple[Floats, Floats]:
        """Return the (points, classes) probabilities, and from 0 to 1 how well each point is joined to any label."""
        probabilities, support = np.empty((len(points), self.graph.potentials.shape[1])), np.empty(len(points))
        for start in range(0, len(points), _BLOCK):
            rows = slice(start, start + _BLOCK)
            probabilities[rows], support[rows] = self._predict_scaled(self.sample.scaled(points[rows]))
        return probabilities, support

    def doubtful_rows(self, count: int, candidates: Mask) -> Integers:
        """Return up to ``count`` training rows, among some rows of the sample, that are in doubt and far apart."""
        points, rows = self.sample.points[candidates], self.sample.rows[candidates]
        pool = np.argsort(self._predict_scaled(points)[0].max(axis=1), kind="stable")[: _POOL * count]
        spread = kmeans_plusplus(points[pool], min(count, len(pool)), random_state=0)[1]
        # Seeds repeat if the pool has too few distinct points, and then its most doubtful rows fill the list.
        return np.array(list(dict.fromkeys([*rows[pool[spread]], *rows[pool]]))[:count])

    def _predict_scaled(self, points: Floats) -> tuple[Floats, Floats]:
        vote, support = self.graph.scores(points)
        each = _probabilities([vote, *(expert.scores(points) for expert in self.others)], self.factors)
        return np.tensordot(self.weights, each, 1), support


def _trust(sample: Sample, graph: Graph, flats: list[Flats]) -> tuple[float, float]:
    """Return from 0 to 1 how far the graph, and how far the flats, seem to have found the classes.

    Both are trusted where they agree. The graph is also trusted where few of its edges join different classes, and the
    flats only where the classes are not curved.
    """
    classes = graph.potentials.argmax(axis=1)
    disagreements = [_disagreement(classes[graph.nodes], each.scores(sample.points).argmax(axis=1)) for each in flats]
    agreement = np.exp(-((np.mean(disagreements) / _DISAGREEMENT) ** 2))
    neighbours = graph.neighbours[:, :_CUT_NEIGHBOURS]
    cut = _disagreement(np.repeat(classes, neighbours.shape[1]), classes[neighbours.ravel()])
    flatness = np.exp(-min(each.misfit for each in flats) / _MISFIT)
    return max(agreement, np.exp(-((cut / _CUT) ** 2))), agreement * flatness


def _disagreement(first: Integers, second: Integers) -> float:
    """Return how often two partitions differ, over how often they would by chance: one less Cohen's kappa.

    Their parts are first paired in the best way, since two experts may find the same clusters and name them otherwise.
    """
    if not len(first):
        return 0.0
    table = contingency_matrix(first, second) / len(first)
    rows, columns = linear_sum_assignment(table, maximize=True)
    by_chance = table.sum(axis=1)[rows] @ table.sum(axis=0)[columns]
    return float((1 - table[rows, columns].sum()) / max(1 - by_chance, 1e-9))


def _deviation(scores: Floats) -> float:
    return max(float(np.sqrt(scores.var(axis=1).mean())), 1e-9)


def _probabilities(scores: list[Floats], factors: Floats) -> Floats:
    """Return the (experts + 1, points, classes) probabilities, with even odds last."""
    logs = np.array(scores) * factors[:, None, None]
    return softmax(np.concatenate([logs, np.zeros_like(logs[:1])]), axis=2)


def _balanced(vote: Floats, sizes: Floats) -> Floats:
    """Return the graph's classes after Sinkhorn's scaling to these ``sizes``, since EM never revives an empty class."""
    shares = softmax(4 * vote / _deviation(vote), axis=1) + 1e-12
    for _ in range(30):
        shares *= sizes / shares.sum(axis=0)
        shares /= shares.sum(axis=1, keepdims=True)
    return np.eye(len(sizes))[shares.argmax(axis=1)]


def _stacked(right: Floats, counts: Floats, prior: Floats) -> Floats:
    """Return the likeliest weights of the experts, by stacking (Smyth and Wolpert 1999).

    ``right`` has each expert's probability of each held-out label, and ``counts`` says how much each label counts.
    """
    weights = np.full(len(prior), 1 / len(prior))
    for _ in range(50):
        credit = weights[:, None] * right
        weights = ((credit / credit.sum(axis=0)) @ counts + _PRIOR_LABELS * prior) / (counts.sum() + _PRIOR_LABELS)
    return weights
