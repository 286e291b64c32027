"""The choice between graph and structure: an average of their probabilities, with weights that the data decides."""

from dataclasses import dataclass
from typing import Self, get_args

import numpy as np
from scipy.special import softmax

from ...polynomials.arrays import Floats, Integers
from .flats import Family, Flats, Subspace
from .graph import Graph
from .ridge import Ridge
from .sample import Sample

# On points of total variance one.
_GAMMAS = (0.5, 2.0)
# Log odds for one standard deviation of a regression's scores, and for one nat of a density's, which is too sure.
_PER_DEVIATION, _PER_NAT = 2.0, 0.5
# The prior weight of even odds and of each ridge, beside one for the graph; and how many labels the prior is worth.
_EVEN, _RIDGE, _PRIOR_LABELS = 0.2, 0.05, 1.5
# Each family of flats has the graph's prior weight, less a factor of e for this misfit in the best of them.
# From 0.01 to 0.1, the mean accuracy on 28 tables moves by under a point.
_MISFIT = 0.03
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
        """``memberships`` are the sample's in the components that can be relied on."""
        graph = Graph.fit(sample, memberships)
        vote = graph.potentials[graph.nodes]
        subspace, start = Subspace.of(sample.points), _balanced(vote, sample.labels.sum(axis=0))
        flats = [Flats.fit(sample, subspace, start, family, dimension) for family in get_args(Family)]
        ridges = [Ridge.fit(sample, gamma) for gamma in _GAMMAS]
        factors = np.array(
            [_sharpness(vote), *[_PER_NAT] * len(flats), *(_sharpness(ridge.scores(sample.points)) for ridge in ridges)]
        )
        flatness = np.exp(-min(each.misfit for each in flats) / _MISFIT)
        prior = np.array([1, *[flatness] * len(flats), *[_RIDGE] * len(ridges), _EVEN])
        others: tuple[Flats | Ridge, ...] = (*flats, *ridges)
        held_out = _probabilities([graph.held_out, *(each.held_out for each in others)], factors)
        right = held_out[:, np.arange(sample.tested.sum()), sample.codes[sample.tested]]
        weights = _stacked(right, prior / prior.sum())
        return cls(sample, graph, others, factors, weights, np.tensordot(weights, held_out, 1).argmax(axis=1))

    @property
    def shares(self) -> dict[str, float]:
        """The weight of each kind of expert."""
        kinds = np.array(["graph", *(type(each).__name__.lower() for each in self.others), "even"])
        return {kind: float(self.weights[kinds == kind].sum()) for kind in dict.fromkeys(kinds.tolist())}

    def predict(self, points: Floats) -> tuple[Floats, Floats]:
        """The (points, classes) probabilities of the user's points, and from 0 to 1 how far labels speak for each."""
        probabilities, support = np.empty((len(points), self.graph.potentials.shape[1])), np.empty(len(points))
        for start in range(0, len(points), _BLOCK):
            rows = slice(start, start + _BLOCK)
            block = self.sample.scaled(points[rows])
            vote, support[rows] = self.graph.scores(block)
            each = _probabilities([vote, *(expert.scores(block) for expert in self.others)], self.factors)
            probabilities[rows] = np.tensordot(self.weights, each, 1)
        return probabilities, support


def _sharpness(scores: Floats) -> float:
    return _PER_DEVIATION / max(float(np.sqrt(scores.var(axis=1).mean())), 1e-9)


def _probabilities(scores: list[Floats], factors: Floats) -> Floats:
    """The (experts + 1, points, classes) probabilities, with even odds last."""
    logs = np.array(scores) * factors[:, None, None]
    return softmax(np.concatenate([logs, np.zeros_like(logs[:1])]), axis=2)


def _balanced(vote: Floats, counts: Floats) -> Floats:
    """The graph's classes after Sinkhorn's scaling to the labels' ``counts``: EM never revives a starved class."""
    shares = softmax(2 * _sharpness(vote) * vote, axis=1) + 1e-12
    for _ in range(30):
        shares *= counts / shares.sum(axis=0)
        shares /= shares.sum(axis=1, keepdims=True)
    return np.eye(len(counts))[shares.argmax(axis=1)]


def _stacked(right: Floats, prior: Floats) -> Floats:
    """Stacking (Smyth and Wolpert 1999): the likeliest weights, given each expert's probability of held-out labels."""
    weights = np.full(len(prior), 1 / len(prior))
    for _ in range(50):
        credit = weights[:, None] * right
        weights = ((credit / credit.sum(axis=0)).sum(axis=1) + _PRIOR_LABELS * prior) / (right.shape[1] + _PRIOR_LABELS)
    return weights
