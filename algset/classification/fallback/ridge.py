"""Kernel ridge regression on the labelled rows alone, which leads when they are many or the classes overlap."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cholesky, lapack
from sklearn.metrics.pairwise import rbf_kernel

from ...polynomials.arrays import Floats
from .sample import Sample

# Beside a kernel whose diagonal is one.
_PENALTY = 0.1


@dataclass(frozen=True, eq=False)
class Ridge:
    """A Gaussian kernel exp(−gamma·distance²) on each labelled point, and the leave-one-out scores ``held_out``."""

    points: Floats
    gamma: float
    coefficients: Floats
    shares: Floats
    held_out: Floats

    @classmethod
    def fit(cls, sample: Sample, gamma: float) -> Self:
        """Regress the indicators of the sample's classes on its labelled points."""
        labelled = sample.codes >= 0
        points, labels = sample.points[labelled], sample.labels[labelled]
        kernel = rbf_kernel(points, gamma=gamma)
        np.fill_diagonal(kernel, 1 + _PENALTY / sample.weights[labelled])
        inverse_root = lapack.dtrtri(cholesky(kernel.T, overwrite_a=True), overwrite_c=True)[0]
        shares = sample.shares
        coefficients = inverse_root @ (inverse_root.T @ (labels - shares))
        held_out = labels - coefficients / np.einsum("ij,ij->i", inverse_root, inverse_root)[:, None]
        return cls(points, gamma, coefficients, shares, held_out[sample.tested[labelled]])

    def scores(self, points: Floats) -> Floats:
        """Return the (points, classes) estimates of the labels' indicators."""
        return self.shares + rbf_kernel(points, self.points, gamma=self.gamma) @ self.coefficients
