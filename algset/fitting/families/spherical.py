"""Hypersurfaces whose equations use the squared length |x|² in place of the general terms of their degree."""

from collections.abc import Iterator
from functools import lru_cache
from math import sqrt

import numpy as np

from ...polynomials.arrays import Floats
from ...polynomials.monomials import monomial_count, monomials
from ...polynomials.system import Frame, System
from ..rules import Rules, hull_parameters
from ..spectrum import Sample, spectrum_within
from .family import Lead, Model
from .general import General


class _Spherical(General):
    """A family of hypersurfaces whose equations combine only the polynomials of ``_terms``."""

    def terms(self, frame: Frame) -> Floats:
        return _terms(frame, self.degree)

    def model(self, system: System) -> Model:
        return Model(system, self, hull_parameters(system.frame) + self.terms(system.frame).shape[1] - 1)

    def candidates(self, sample: Sample, rules: Rules, lead: Lead | None) -> Iterator[tuple[Model, float]]:
        frame = sample.frame
        rows = len(sample.points)
        terms = self.terms(sample.frame)
        if rules.dimension in (None, frame.span - 1):
            distances, coefficients = spectrum_within(sample, self.degree, terms[1:, 1:])
            noise = distances[0] * sqrt(rows / max(rows - len(distances), 1))
            yield self.model(System(frame, coefficients[:, :1], (self.degree,), 1)), noise


class Spheres(_Spherical):
    """Circles and spheres of any dimension."""

    is_named = True

    def __init__(self) -> None:
        self.degree, self.kinds = 2, frozenset({"circle", "sphere"})

    def size(self, frame: Frame) -> int | None:
        return frame.span + 2 if frame.span > 1 else None


class Cyclides(_Spherical):
    """The quadrics in the coordinates of space and their squared length.

    They include the tori, with 13 parameters where a quartic has 34. So a small patch of one predicts much of the rest.
    """

    def __init__(self) -> None:
        self.degree, self.kinds = 4, frozenset()

    def size(self, frame: Frame) -> int | None:
        return 14 if frame.span == 3 else None


@lru_cache(maxsize=16)
def _terms(frame: Frame, degree: int) -> Floats:
    """Return the terms of spheres (degree two) or cyclides (degree four) as (monomials, count) unit columns.

    A sphere has 1, x and |x|². A cyclide has the quadrics, |x|² times x, and |x|⁴. No two terms share a monomial, so
    the columns are orthogonal.
    """
    table, span = monomials(frame.span, degree), frame.span
    low = monomial_count(span, degree - 2)
    squares = (frame.scales / frame.scales.max()) ** 2
    times_square = np.zeros((len(table), low))
    for variable, raised in enumerate(table.raised.T):
        times_square[raised[raised[:low]], np.arange(low)] = squares[variable]
    plain = np.eye(len(table), monomial_count(span, degree // 2))
    if degree == 2:
        terms = np.hstack([plain, times_square])
    else:
        terms = np.hstack([plain, times_square[:, 1 : span + 1], times_square @ times_square[:low, :1]])
    return terms / np.sqrt(np.einsum("mt,mt->t", terms, terms))
