"""Polynomials that nearly vanish on points, from the null space of their monomial matrix."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from ..polynomials.arrays import Floats
from ..polynomials.monomials import monomial_count, monomials
from ..polynomials.system import Frame, System

# All degrees with at most this many monomials share one QR decomposition.
_SHARED_MONOMIALS = 15


class Spectrum(NamedTuple):
    """Polynomials as (monomials, count) ``coefficients``, and the ascending rms ``distances`` of the points from each.

    Their gradients are orthonormal in the mean, which is what makes a singular value a length.
    """

    distances: Floats
    coefficients: Floats


@dataclass(frozen=True, eq=False)
class Sample:
    """Points in a frame, with weights that sum to one.

    ``denoised`` may hold the points' feet on an earlier fit, and gradients are then measured there. At the noisy points
    themselves a doubled surface, whose two sheets straddle the noise, would seem to fit better than the true one;
    between its sheets it has no gradient.
    """

    frame: Frame
    points: Floats
    weights: Floats
    denoised: Floats | None = None
    _factors: list[Floats] = field(default_factory=list)

    def factor(self, degree: int) -> Floats:
        """Return the triangular factor R of the weighted (points, monomials) matrix of a degree.

        The factor of a lower degree is a corner of it, so the cheap degrees share one QR decomposition.
        """
        size = monomial_count(self.frame.span, degree)
        if not self._factors or self._factors[0].shape[1] < size:
            while monomial_count(self.frame.span, degree + 1) <= _SHARED_MONOMIALS:
                degree += 1
            values = monomials(self.frame.span, degree)(self.frame.coordinates(self.points))
            self._factors[:] = [triangular_factor(np.sqrt(self.weights)[:, None] * values)]
        return self._factors[0][:size, :size]


Solver = Callable[[Sample, int, System | None], Spectrum]
"""Gives the spectrum of one degree, leaving out the multiples of a system of lower degree in the same frame."""


def principal_frame(points: Floats, weights: Floats) -> Frame:
    """Return the frame of the points' principal axes, widest first, scaled by the rms extent along each.

    The weights must sum to one.
    """
    origin = weights @ points
    factor = triangular_factor(np.sqrt(weights)[:, None] * (points - origin))
    _, scales, axes = np.linalg.svd(factor, full_matrices=False)
    return Frame(origin, axes.T, np.maximum(scales, 1e-16 * scales[0] + 1e-150))


def followed_frame(frame: Frame, points: Floats, weights: Floats) -> Frame:
    """Return the points' principal frame of the same span as ``frame``, which must be nearly right already.

    One step of subspace iteration is then enough.
    """
    if frame.span == points.shape[1]:
        return principal_frame(points, weights)
    origin = weights @ points
    centred = np.sqrt(weights)[:, None] * (points - origin)
    axes = np.linalg.qr(centred.T @ np.linalg.qr(centred @ frame.axes)[0])[0]
    scales, turn = right_singular(centred @ axes)
    return Frame(origin, axes @ turn.T, np.maximum(scales, 1e-16 * scales[0] + 1e-150))


def triangular_factor(matrix: Floats) -> Floats:
    """Return R of a QR decomposition, overwriting ``matrix``. Unlike the Gram matrix, R keeps every digit."""
    block = min(16, *matrix.shape)
    factor = lapack.dgeqrt(block, matrix, overwrite_a=True)[0][: matrix.shape[1]]
    return factor * _upper(*factor.shape)


@lru_cache(maxsize=64)
def _upper(rows: int, columns: int) -> np.ndarray:
    """Return a mask of the upper triangle of a matrix, with its diagonal."""
    return ~np.tri(rows, columns, -1, bool)


def svd_spectrum(sample: Sample, degree: int, known: System | None = None) -> Spectrum:
    """Return the polynomials of this degree, new to the ``known`` ideal, that come closest to the sample.

    They minimise Σf² / Σ|∇f|² (Taubin 1991).
    """
    terms = sample.frame.terms_up_to(degree)
    if terms is not None:
        return _spectrum_of_terms(sample, degree, terms if known is None else outside_ideal(known, degree))
    within = None if known is None else complement(ideal_basis(known, degree)[1:])
    return spectrum_within(sample, degree, within)


def _spectrum_of_terms(sample: Sample, degree: int, terms: Floats) -> Spectrum:
    """Return the spectrum of the polynomials that the (monomials, count) columns of ``terms`` span.

    The constant has no gradient, so if it is among them, it is taken out and left free.
    """
    if terms[0] @ terms[0] < 1 - 1e-12:
        return spectrum_within(sample, degree, terms, free_constant=False)
    return spectrum_within(sample, degree, (terms @ complement(terms[:1].T))[1:])


def spectrum_within(sample: Sample, degree: int, within: Floats | None, free_constant: bool = True) -> Spectrum:
    """Return the spectrum of the polynomials that the columns of ``within`` span, or of all if it is None.

    With ``free_constant`` the columns have no row for the constant term, which takes its best value.
    """
    if within is not None and not within.shape[1]:
        return Spectrum(np.empty(0), within)
    frame = sample.frame
    factor = sample.factor(degree)
    basis = monomials(sample.frame.span, degree)
    if sample.denoised is None:
        lower = factor[: len(basis.raised), : len(basis.raised)]
    else:
        lower = monomials(frame.span, degree - 1)(frame.coordinates(sample.denoised)) * np.sqrt(sample.weights)[:, None]
    first = 1 if free_constant else 0
    values = factor[first:, first:]
    gradients = basis.gradient_moments(lower.T @ lower, frame.scales)[first:, first:]
    if within is not None:
        values, gradients = values @ within, within.T @ gradients @ within
    distances, coefficients = normalised_null_space(values, gradients)
    if within is not None:
        coefficients = within @ coefficients
    if free_constant:
        coefficients = np.vstack([-factor[0, 1:] @ coefficients / factor[0, 0], coefficients])
    return Spectrum(distances, coefficients)


def normalised_null_space(values: Floats, gradients: Floats) -> Spectrum:
    """Return the stationary points c of |values·c|² / (cᵀ·gradients·c) and the roots of that ratio, least first."""
    ridge = 1e-13 * gradients.diagonal() + 1e-18 * gradients.trace() + 1e-300
    while True:
        root, failed = lapack.dpotrf(gradients + np.diag(ridge), clean=True)
        if not failed:
            break
        ridge *= 100
    whitener = lapack.dtrtri(root)[0]
    singular, vectors = right_singular(values @ whitener)
    distances = np.zeros(len(whitener))
    distances[: len(singular)] = singular
    return Spectrum(distances[::-1], whitener @ vectors[::-1].T)


def right_singular(matrix: Floats) -> tuple[Floats, Floats]:
    """Return the singular values of a matrix and, as rows, a whole basis of right singular vectors."""
    wide = len(matrix) < matrix.shape[1]
    _, singular, vectors, failed = lapack.dgesdd(matrix, full_matrices=wide)
    return lapack.dgesvd(matrix, full_matrices=wide)[1:3] if failed else (singular, vectors)


def ideal_basis(system: System, degree: int) -> Floats:
    """Return an orthonormal (monomials, count) basis of the multiples of the system's equations up to ``degree``.

    Noise blurs the syzygies between overdetermined equations, so their number is read from the widest gap.
    """
    span, degrees = system.frame.span, np.array(system.degrees)
    basis = np.empty((span + 1, 0))
    for current in range(1, degree + 1):
        table = monomials(span, current)
        columns = table.multiples(basis) if basis.shape[1] else np.empty((len(table), 0))
        new = degrees == current
        if new.any():
            fresh = system.coefficients[: len(table), new]
            columns = np.hstack([columns, np.linalg.qr(fresh)[0]])
        if not columns.shape[1]:
            continue
        left, singular, _ = np.linalg.svd(columns, full_matrices=False)
        singular = np.r_[np.maximum(singular / singular[0], 1e-8), 0.02]
        basis = left[:, : int(np.argmax(singular[:-1] / singular[1:])) + 1]
    return basis


def outside_ideal(system: System, degree: int) -> Floats:
    """Return an orthonormal basis of the allowed polynomials up to ``degree`` that are orthogonal to the ideal."""
    terms = system.frame.terms_up_to(degree)
    if system.degrees == (degree,):
        return complement(system.coefficients) if terms is None else terms @ complement(terms.T @ system.coefficients)
    ideal = ideal_basis(system, degree)
    if terms is None:
        return complement(ideal)
    # Of the multiples of the equations, only those that the terms hold are taken out.
    left, cosines, _ = np.linalg.svd(terms.T @ ideal)
    return terms @ left[:, int((cosines > 0.999).sum()) :]


def complement(columns: Floats) -> Floats:
    """Return, as columns, an orthonormal basis of the orthogonal complement of some independent columns."""
    return np.linalg.qr(columns, mode="complete")[0][:, columns.shape[1] :]


def joined(known: System | None, frame: Frame, coefficients: Floats, degree: int, rank: int) -> System:
    """Return the system of the ``known`` equations, if any, followed by new ``coefficients`` of a higher degree."""
    degrees = (degree,) * coefficients.shape[1]
    if known is not None:
        padded = np.zeros((len(coefficients), len(known.degrees)))
        padded[: len(known.coefficients)] = known.coefficients
        coefficients = np.hstack([padded, coefficients])
        degrees = known.degrees + degrees
    return System(frame, coefficients, degrees, rank)
