"""A mixture of thick flats, one for each class, fitted to labelled and unlabelled rows together.

Each flat is a Student's t density whose long axes span it. EM lowers the description length

    cost = − Σ unlabelled log Σₖ shareₖ·pₖ(x) − Σ labelled log(share_y·p_y(x)) + ½·parameters·log(rows),

which is that of the points, plus −log P(y | x) for each label.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from scipy.special import logsumexp, softmax
from sklearn.utils.extmath import randomized_svd

from ...fitting.noise import log_density_across, student_weights
from ...polynomials.arrays import Floats
from .sample import Sample

Family = Literal["parallel", "free", "thin"]
"""One covariance for all classes; one each, shrunk towards that; or one each with the same noise in all normals."""

_TAILS = 5.0
_MOST_AXES, _ROWS_PER_AXIS = 40, 5
_MOST_STEPS, _NATS_PER_ROW = 40, 2e-4
# Of the kernels that look for curvature, in units of a flat's own spread; and the members that they are put on.
_WIDTHS, _MOST_MEMBERS = (0.15, 0.3, 0.5), 300


class Subspace(NamedTuple):
    """The leading principal ``axes`` of a sample, and the covariance along them that rounding alone would give."""

    axes: Floats
    rounding: Floats

    @classmethod
    def of(cls, points: Floats) -> Self:
        count = min(_MOST_AXES, max(len(points) // _ROWS_PER_AXIS, 2), *points.shape)
        _, sizes, axes = randomized_svd(points - points.mean(axis=0), count, random_state=0)
        axes = axes[sizes >= 1e-7 * sizes[0]].T
        # Without this, a flat would shrink onto one value of a column that holds categories or counts.
        gaps = (np.diff(np.unique(column)) for column in points.T)
        steps = np.array([np.median(each) if len(each) else 0 for each in gaps])
        least = 1e-10 * max(sizes[0] ** 2 / len(points), 1)
        return cls(axes, (axes.T * steps**2 / 12) @ axes + least * np.eye(axes.shape[1]))


class _Mixture(NamedTuple):
    """For each class its centre, the matrix that whitens it, and the log of its share times that matrix's volume."""

    centres: Floats
    whiteners: Floats
    heights: Floats
    parameters: float

    def distances(self, points: Floats) -> Floats:
        """Return the (points, classes) Mahalanobis distances."""
        pairs = zip(self.centres, self.whiteners, strict=True)
        return np.array([np.linalg.norm((points - centre) @ whitener, axis=1) for centre, whitener in pairs]).T

    def log_joint(self, distances: Floats) -> Floats:
        return self.heights + log_density_across(distances, 1, self.centres.shape[1], _TAILS)


@dataclass(frozen=True, eq=False)
class Flats:
    """A fitted mixture, with its scores for the ``held_out`` labels.

    ``misfit`` is the nats, per row and axis, that a kernel density saves on it. It is high where classes are curved.
    """

    axes: Floats
    mixture: _Mixture
    held_out: Floats
    misfit: float

    @classmethod
    def fit(cls, sample: Sample, subspace: Subspace, start: Floats, family: Family, dimension: int | None) -> Self:
        """Fit by EM from the (rows, classes) responsibilities ``start``. Thin flats have any given ``dimension``."""
        points, labels, labelled = sample.points @ subspace.axes, sample.labels, sample.codes >= 0

        def maximised(responsibilities: Floats, weights: Floats) -> _Mixture:
            return _maximised(points, responsibilities, weights, sample.shares, subspace.rounding, family, dimension)

        responsibilities, weights, cost = np.where(labelled[:, None], labels, start), np.ones_like(start), np.inf
        settled = False
        for _ in range(_MOST_STEPS):
            mixture = maximised(responsibilities, weights)
            if settled:
                # EM cannot make two classes trade flats, and a start from atypical labels may need that.
                order = linear_sum_assignment(labels.T @ mixture.log_joint(mixture.distances(points)), maximize=True)[1]
                if (np.diff(order) > 0).all():
                    break
                mixture = maximised(responsibilities[:, order], weights[:, order])
            distances = mixture.distances(points)
            logs = np.where(labelled[:, None] & (labels == 0), -np.inf, mixture.log_joint(distances))
            responsibilities, weights = softmax(logs, axis=1), student_weights(distances, 1, points.shape[1], _TAILS)
            before, cost = cost, mixture.parameters / 2 * np.log(len(points)) - logsumexp(logs, axis=1).sum()
            settled = abs(before - cost) < _NATS_PER_ROW * len(points)
        held_out = np.zeros_like(labels)
        for fold in sample.each_fold():
            without = maximised(responsibilities * ~fold[:, None], weights)
            held_out[fold] = without.log_joint(without.distances(points[fold]))
        misfit = _misfit(mixture, points, responsibilities)
        return cls(subspace.axes, mixture, held_out[sample.tested], misfit)

    def scores(self, points: Floats) -> Floats:
        """Return the (points, classes) log joint densities."""
        return self.mixture.log_joint(self.mixture.distances(points @ self.axes))


def _maximised(
    points: Floats,
    responsibilities: Floats,
    weights: Floats,
    prior: Floats,
    rounding: Floats,
    family: Family,
    dimension: int | None,
) -> _Mixture:
    """Do the M step of EM. ``weights`` are Student's, and the classes' shares move halfway to the ``prior`` ones."""
    (count, span), counts, weights = points.shape, responsibilities.sum(axis=0), responsibilities * weights
    centres = weights.T @ points / weights.sum(axis=0)[:, None]
    offsets = (np.sqrt(own)[:, None] * (points - centre) for own, centre in zip(weights.T, centres, strict=True))
    scatters = np.array([each.T @ each for each in offsets])
    pooled = scatters.sum(axis=0) / counts.sum()
    ball, entries = np.trace(pooled) / span * np.eye(span), span * (span + 1) / 2
    if family == "parallel":
        covariances, parameters = (pooled + ball * span / count)[None], entries
    elif family == "free":
        # As if each class had one more row for each axis, drawn from all classes.
        covariances = (scatters + span * (pooled + ball / 10)) / (counts + span)[:, None, None]
        parameters = entries * len(counts)
    else:
        covariances = (scatters + ball / 1000) / counts[:, None, None]
    variances, axes = np.linalg.eigh(covariances + rounding)
    variances, axes = variances[:, ::-1], axes[..., ::-1]
    if family == "thin":
        variances, parameters = _with_even_noise(variances, counts, dimension)
    heights = np.log((counts / counts.sum() + prior) / 2) - np.log(variances).sum(axis=1) / 2
    whiteners = np.broadcast_to(axes / np.sqrt(variances)[:, None], scatters.shape)
    return _Mixture(centres, whiteners, heights, parameters + centres.size)


def _with_even_noise(variances: Floats, counts: Floats, dimension: int | None) -> tuple[Floats, float]:
    """Average each class's variances beyond its best dimension. Return them, and the number of their parameters."""
    span = variances.shape[1]
    dimensions, logs = np.arange(span), np.log(variances)
    noises = np.cumsum(variances[:, ::-1], axis=1)[:, ::-1] / (span - dimensions)
    parameters = dimensions * (span - (dimensions - 1) / 2) + 1
    volumes = np.cumsum(logs, axis=1) - logs + (span - dimensions) * np.log(noises)
    costs = counts[:, None] * volumes + parameters * np.log(counts.sum())
    # Any flat passes through a few rows exactly.
    costs[dimensions > counts[:, None] / 4] = np.inf
    best = costs.argmin(axis=1) if dimension is None else np.full(len(counts), min(dimension, span - 1))
    noise = noises[np.arange(len(counts)), best]
    return np.where(dimensions < best[:, None], variances, noise[:, None]), float(parameters[best].sum())


def _misfit(mixture: _Mixture, points: Floats, responsibilities: Floats) -> float:
    """Return the nats per row and axis that are saved by mixing each flat with a kernel density of its members."""
    span, homes, saved = points.shape[1], responsibilities.argmax(axis=1), 0.0
    for home, (centre, whitener) in enumerate(zip(mixture.centres, mixture.whiteners, strict=True)):
        members = np.unique((points[homes == home][:_MOST_MEMBERS] - centre) @ whitener, axis=0)
        if len(members) > 1:
            squares = cdist(members, members, "sqeuclidean") + np.diag(np.full(len(members), np.inf))
            own = log_density_across(np.linalg.norm(members, axis=1), 1, span, _TAILS) + np.log(len(members) - 1)
            kernels = (
                logsumexp(-squares / (2 * w**2), axis=1) - span * np.log(w * np.sqrt(2 * np.pi)) for w in _WIDTHS
            )
            gain = max(np.logaddexp(0, kernel - own).mean() - np.log(2) for kernel in kernels)
            saved += max(gain, 0) * np.mean(homes == home)
    return float(saved / span)
