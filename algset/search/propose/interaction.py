"""Divide few points in many columns among flats, by their shape interaction matrix (Costeira and Kanade 1998).

Local patches are no help there, since each has fewer points than there are columns. But if the flats are independent,
the rows of the leading singular vectors are orthogonal between flats. Which vectors lead is unknown in noise, so each
rank proposes a partition, with the normalised rows and the power of Ji, Salzmann and Li (2015).

The *clarity* of a partition is the eigengap of the affinities over the partition's normalised cut.
"""

from dataclasses import replace
from math import log

import numpy as np
from scipy.linalg import eigh
from scipy.special import logsumexp

from ...mixture.component import Component
from ...mixture.partition import from_partition
from ...polynomials.arrays import Floats, Integers
from ..state import State

# The affinity of two points is the cosine between their rows, raised to this power.
_POWER = 3.5
# The degrees of freedom of Student's t for the noise.
_TAILS = 4.0
# The steps of EM that refine a partition.
_STEPS = 4
# A partition is evidence in itself if its clarity is above this.
_CLEAR = 1.0
# Cutting one of its parts again needs this clarity.
_CLEAR_WITHIN = 2.0
# Only this many points are partitioned, since there is an affinity for each pair.
_MOST_POINTS = 1000
# If the number of flats is not given, up to this many are tried.
_MOST_GUESSED = 5


def independent_flats(state: State) -> tuple[tuple[Component, ...], bool]:
    """Return independent flats of the dimension that the user gave, and whether their partition is clear.

    No flats are returned if no dimension was given, or if the columns or the points are too few for two of them.
    """
    cloud, dimension, count = state.cloud, state.rules.dimension, state.wanted
    if dimension is None or cloud.rules.frame:
        return (), False
    room = int(min(cloud.points.shape[1] + 1, len(cloud) / 3) // (dimension + 1))
    counts = [k for k in ([count] if count else range(2, _MOST_GUESSED + 1)) if 2 <= k <= room]
    if not counts:
        return (), False
    labels, clarity = _clearest(cloud.points[:_MOST_POINTS], counts, dimension, state.rng)
    return from_partition(cloud.under(replace(cloud.rules, degree=1)), labels).components, clarity > _CLEAR


def _clearest(points: Floats, counts: list[int], dimension: int, rng: np.random.Generator) -> tuple[Integers, float]:
    """Return the labels and the clarity of the clearest partition into any of ``counts`` flats.

    Its parts are cut again where that is clear too, since a flat far from the others hides the cut between those.
    """
    labels, clarity = max((_partition(points, k, dimension, rng) for k in counts), key=lambda pair: pair[1])
    label = 0
    while label <= labels.max() < counts[-1] - 1:
        rows = np.flatnonzero(labels == label)
        is_divisible = len(rows) >= 6 * (dimension + 1)
        halves, inner = _partition(points[rows], 2, dimension, rng) if is_divisible else (rows, 0)
        if inner < _CLEAR_WITHIN:
            label += 1
        else:
            labels[rows[halves > 0]] = labels.max() + 1
            clarity = max(clarity, inner)
    return labels, clarity


def _partition(points: Floats, count: int, dimension: int, rng: np.random.Generator) -> tuple[Integers, float]:
    """Return labels that divide the points among ``count`` flats of at most this dimension, and their clarity."""
    left, singular, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    most = min((dimension + 1) * count, len(singular))
    reduced = left[:, :most] * singular[:most]
    best = (-np.inf, np.zeros(len(points), np.intp), 0.0)
    for rank in np.unique(np.linspace(count, most - 1, 12).astype(int)):
        rows = _unit(np.column_stack([left[:, :rank], np.full(len(points), len(points) ** -0.5)]))
        labels, clarity = _spectral(np.abs(rows @ rows.T) ** _POWER, count, rng)
        labels, likelihood = _refined_by_em(reduced, labels, count, dimension)
        # Likelihood alone would rather halve a noisy flat than part two that are near; the cut alone errs elsewhere.
        merit = likelihood + log(clarity)
        smallest = np.bincount(labels, minlength=count).min()
        if merit > best[0] and smallest > dimension + 3:
            best = (merit, labels, clarity)
    return best[1:]


def _unit(rows: Floats) -> Floats:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-300)


def _spectral(affinities: Floats, count: int, rng: np.random.Generator) -> tuple[Integers, float]:
    """Return the labels of spectral clustering (Ng, Jordan and Weiss 2001), and their clarity."""
    from scipy.cluster.vq import kmeans, vq

    size, roots = len(affinities), affinities.sum(axis=1) ** -0.5
    values, vectors = eigh(affinities * roots * roots[:, None], subset_by_index=[size - count - 1, size - 1])
    embedded = _unit(vectors[:, 1:])
    labels = vq(embedded, kmeans(embedded, count, seed=rng)[0])[0]
    indicators = np.eye(count)[labels]
    links = indicators.T @ affinities @ indicators
    cut = np.sum(1 - links.diagonal() / (links.sum(axis=1) + 1e-300))
    return labels, float((values[1] - values[0] + 1e-12) / (cut + 1e-12))


def _refined_by_em(points: Floats, labels: Integers, count: int, dimension: int) -> tuple[Integers, float]:
    """Refine labels by EM for flats that are Gaussian along and Student's t across; add the mean log likelihood."""
    shares = np.eye(count)[labels].T + 1e-9
    across = points.shape[1] - dimension
    for _ in range(_STEPS + 1):
        logs = np.empty_like(shares)
        for row, weights in zip(logs, shares, strict=True):
            centred = points - weights @ points / weights.sum()
            variances, axes = np.linalg.eigh((centred.T * weights) @ centred / weights.sum())
            variances[:across] = variances[:across].mean()
            variances = np.maximum(variances, 1e-18 * variances[-1] + 1e-300)
            squares = (centred @ axes) ** 2 / variances
            row[:] = log(weights.mean()) - (np.log(variances).sum() + squares[:, across:].sum(axis=1)) / 2
            row -= (_TAILS + across) / 2 * np.log1p(squares[:, :across].sum(axis=1) / _TAILS)
        totals = logsumexp(logs, axis=0)
        shares = np.exp(logs - totals) + 1e-9
    return logs.argmax(axis=0), float(totals.mean())
