"""Vanishing component analysis (Livni et al. 2013), normalised by the gradient (Kera and Hasegawa 2020).

The candidates of each degree are products of a coordinate and a component of the degree before that does not vanish.
They are made orthogonal, on the points, to all such components, and then combined into those of their own degree. No
monomial is ever evaluated, and on a curve or surface there are far fewer components than monomials.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import qr

from ..polynomials.arrays import Floats, Integers
from ..polynomials.monomials import monomial_count, monomials
from ..polynomials.system import System
from .spectrum import Sample, Spectrum, complement, ideal_basis, normalised_null_space, triangular_factor

# What is smaller than this, beside numbers of size one, is only rounding.
_ROUNDING = 1e-11


class _Polynomials(NamedTuple):
    """Polynomials, one for each entry of the last axis.

    ``values`` are those at the points times the roots of their weights, followed by those at the denoised points if
    there are any. ``derivatives`` is (variables, components, polynomials): each partial derivative as a combination of
    the components that do not vanish. ``coefficients`` is (monomials, polynomials), and is only carried along.
    """

    values: Floats
    derivatives: Floats
    coefficients: Floats

    def combined(self, matrix: Floats) -> "_Polynomials":
        """Return the linear combinations of the polynomials that the columns of ``matrix`` give."""
        return _Polynomials(*(part @ matrix for part in self))


def vca_spectrum(sample: Sample, degree: int, known: System | None = None) -> Spectrum:
    """Return the components of every degree up to this one, other than those in the ``known`` ideal.

    The caller decides which of them vanish, and passes those back as ``known`` to go on to a higher degree.
    """
    frame, count = sample.frame, len(sample.points)
    places = sample.points if sample.denoised is None else np.vstack([sample.points, sample.denoised])
    coordinates = frame.coordinates(places)
    roots = np.resize(np.sqrt(sample.weights), len(places))[:, None]
    basis = _Polynomials(roots, np.zeros((frame.span, 1, 1)), np.eye(monomial_count(frame.span, degree), 1))
    newest, spectra = 1, []
    for current in range(1, degree + 1):
        variables, factors, coefficients = _new_products(basis, newest, current, known)
        if not len(factors):
            break
        candidates = _Polynomials(
            coordinates[:, variables] * basis.values[:, factors],
            _product_rule(basis, newest, variables, factors, coordinates[:count], frame.scales),
            coefficients,
        )
        distances, components = _components(_orthogonalised(candidates, basis, count), basis, count)
        spectra.append(Spectrum(distances, components.coefficients))
        kept = distances > _ROUNDING * frame.scales.max()
        newest = int(kept.sum())
        if current == degree or not newest:
            break
        basis = _extended(basis, _Polynomials(*(part[..., kept] / distances[kept] for part in components)))
    distances, coefficients = (np.hstack(parts) for parts in zip(*spectra, strict=True))
    order = np.argsort(distances)
    return Spectrum(distances[order], coefficients[:, order])


def _new_products(
    basis: _Polynomials, newest: int, degree: int, known: System | None
) -> tuple[Integers, Integers, Floats]:
    """Choose products of a variable and one of the ``newest`` components, independent modulo the known ideal.

    The result has the index of each product's variable, the index of its component, and its coefficients. The other
    products would vanish too, as x·y − y·x or as multiples of an earlier equation, and are why plain VCA's generators
    are not minimal. Their terms of highest degree tell them apart.
    """
    span, first = len(basis.derivatives), basis.values.shape[1] - newest
    table = monomials(span, degree)
    lower = len(table.raised)
    products = table.multiples(basis.coefficients[:lower, first:])[:, newest:]
    forms = products[lower:] / np.linalg.norm(products[lower:], axis=0)
    if known is not None and degree >= known.degrees[0]:
        ideal = ideal_basis(known, degree)
        leading = np.linalg.svd(ideal[lower:], full_matrices=False)[0]
        forms = complement(leading[:, : ideal.shape[1] - ideal_basis(known, degree - 1).shape[1]]).T @ forms
    triangle, order = qr(forms, mode="r", pivoting=True)
    chosen = order[: int((np.abs(triangle.diagonal()) > _ROUNDING).sum())]
    coefficients = np.zeros((len(basis.coefficients), len(chosen)))
    coefficients[: len(table)] = products[:, chosen]
    return chosen // newest, first + chosen % newest, coefficients


def _product_rule(
    basis: _Polynomials, newest: int, variables: Integers, factors: Integers, coordinates: Floats, scales: Floats
) -> Floats:
    """Return the derivatives of each variable times its factor, in the form that ``_Polynomials`` keeps.

    A factor's own derivatives involve only older components.
    """
    values = basis.values[: len(coordinates)]
    older = basis.values.shape[1] - newest
    derivatives = np.zeros((len(scales), values.shape[1], len(factors)))
    for variable, column in enumerate(coordinates.T):
        multiplication = values.T @ (column[:, None] * values[:, :older])
        own = variables == variable
        derivatives[..., own] = multiplication @ basis.derivatives[:, :older, factors[own]]
    derivatives[variables, factors, np.arange(len(factors))] += 1 / scales[variables]
    return derivatives


def _orthogonalised(candidates: _Polynomials, basis: _Polynomials, count: int) -> _Polynomials:
    """Return the candidates made orthogonal to the basis on the first ``count`` points, by Gram–Schmidt.

    The second pass removes the rounding of the first.
    """
    for _ in range(2):
        projections = basis.combined(basis.values[:count].T @ candidates.values[:count])
        candidates = _Polynomials(
            *(part - projection for part, projection in zip(candidates, projections, strict=True))
        )
    return candidates


def _components(candidates: _Polynomials, basis: _Polynomials, count: int) -> tuple[Floats, _Polynomials]:
    """Combine the candidates so that their values are orthogonal and their gradients orthonormal.

    The result has the rms distance of the points from each combination, and the combinations.
    """
    gradients = candidates.derivatives
    if len(basis.values) > count:
        gradients = triangular_factor(basis.values[count:].copy("F")) @ gradients
    gradients = gradients.reshape(-1, gradients.shape[-1])
    values = triangular_factor(candidates.values[:count].copy("F"))
    distances, combinations = normalised_null_space(values, gradients.T @ gradients)
    return distances, candidates.combined(combinations)


def _extended(basis: _Polynomials, more: _Polynomials) -> _Polynomials:
    """Return the basis with more components appended."""
    values, derivatives, coefficients = (np.concatenate(parts, axis=-1) for parts in zip(basis, more, strict=True))
    return _Polynomials(values, np.pad(derivatives, ((0, 0), (0, more.values.shape[1]), (0, 0))), coefficients)
