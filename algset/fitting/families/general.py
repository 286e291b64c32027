"""Sets whose equations may be any polynomials of a degree, or any combinations of the user's terms."""

from collections.abc import Iterator
from dataclasses import replace
from math import comb, sqrt

import numpy as np

from ...polynomials.arrays import Floats
from ...polynomials.monomials import monomial_count
from ...polynomials.system import Frame, Projection, System
from ..neighbours import spread
from ..noise import median
from ..rules import Rules, parameter_count, term_count
from ..spectrum import Sample, Spectrum, followed_frame, joined, triangular_factor
from .coefficients import change_of_one, change_of_several, coupled_change, distance_forms
from .family import Family, Lead, Model, Step, inverse_slopes

# Singular values within this factor of each other can be one noise level, measured along different directions.
_PLATEAU = 3.0
# More equations than an irreducible set can have are kept only if the next singular value is this many times larger.
_CLEAR_GAP = 10.0
# Noise below this share of a set's size is only rounding.
_EXACT = 1e-7
# The equations of a complete intersection are moved together if they have at most this many coefficients.
_MOST_COUPLED = 600


class General(Family):
    """The family of all sets whose lowest equations have a given ``degree``.

    A set may have several such equations, and ``further`` ones of higher degrees.
    """

    is_named = False

    def __init__(self, degree: int) -> None:
        self.degree = degree
        self.kinds = frozenset({"ellipse", "ellipsoid"} if degree == 2 else ())

    def size(self, frame: Frame) -> int | None:
        return term_count(frame, self.degree) if frame.span > 1 else None

    def model(self, system: System) -> Model:
        return Model(system, self, parameter_count(system))

    def candidates(self, sample: Sample, rules: Rules, lead: Lead | None) -> Iterator[tuple[Model, float]]:
        spectrum = rules.solver(sample, self.degree, None)
        # A simpler set that is this near can be doubled, with a sheet on each side of its noise.
        lowest = spectrum.distances.min(initial=np.inf)
        thinnest = sample.frame.scales[-1]
        if lead and lead.noise / 2 < lowest < lead.noise < thinnest / 2:
            spectrum = rules.solver(replace(sample, denoised=lead.projection.feet), self.degree, None)
        yield from self._cuts(sample, spectrum, self.degree, None, rules)

    def further(self, sample: Sample, rules: Rules, system: System, degree: int) -> Iterator[tuple[Model, float]]:
        """Yield the system extended by equations of a higher degree that are no multiples of its own.

        Each comes with an estimate of its noise.
        """
        return self._cuts(sample, rules.solver(sample, degree, system), degree, system, rules)

    def _cuts(
        self, sample: Sample, spectrum: Spectrum, degree: int, known: System | None, rules: Rules
    ) -> Iterator[tuple[Model, float]]:
        """Yield sets made of the first few polynomials of a spectrum, each with an estimate of its noise.

        The spectrum is cut at the widest gap among the values that are close to its lowest, and also at the widest gap
        of all. ``known`` has any equations of lower degree.
        """
        frame = sample.frame
        size = len(spectrum.distances)
        rows = len(sample.points)
        wanted = None if rules.dimension is None else frame.span - rules.dimension
        fewest = max((wanted or 1) - (0 if known is None else len(known.degrees)), 1)
        if size < fewest or wanted == 0:
            return
        # Some polynomials must be left to move along the set, so there is always a gap to cut at.
        kept = size + 1 if rules.frame else max(size - frame.span, 2)
        distances = np.maximum(np.append(spectrum.distances, spectrum.distances[-1])[:kept], rules.floor)
        gaps = distances[1:] / distances[:-1]
        if len(gaps) < fewest:
            return
        gaps[: fewest - 1] = 0
        within = int(np.argmax(gaps * (distances[:-1] <= _PLATEAU * distances[fewest - 1]))) + 1
        widest = int(np.argmax(gaps)) + 1
        seen = set()
        for count in (within, widest) if gaps[widest - 1] > 2 else (within,):
            system = joined(known, frame, spectrum.coefficients[:, :count], degree, 1)
            rank, highest = _jacobian_ranks(system, sample.points, float(distances[count - 1]))
            # The multiples of one equation can be as many as are wanted, and still leave a larger set.
            if wanted and wanted > highest and known is None and frame.terms is None:
                continue
            rank = wanted or rank
            if frame.terms is not None and degree == 1:
                rank = count
            most = _most_equations(frame.span, rank, degree)
            surplus = rank == 1 or (frame.terms is None and gaps[count - 1] < _CLEAR_GAP)
            if known is None and count > most and surplus:
                system = joined(None, frame, spectrum.coefficients[:, :most], degree, 1)
            if system.degrees not in seen:
                seen.add(system.degrees)
                noise = spectrum.distances[0] * sqrt(rows / max(rows - size, 1))
                yield self.model(replace(system, rank=rank)), noise

    def step(self, model: Model, points: Floats, weights: Floats, projection: Projection) -> Step:
        """Return a Gauss–Newton step on the coefficients.

        The equations of a small complete intersection move together, unless the points are exact. Otherwise each
        equation moves on its own.
        """
        system = model.system
        roots = np.sqrt(weights) * inverse_slopes(system, projection)
        feet = np.where(weights[:, None] > 0, projection.feet, system.frame.origin)
        if system.frame.terms is None:
            system = system.moved_to(followed_frame(system.frame, points, weights / weights.sum()))
        frame, coefficients = system.frame, system.coefficients
        design = system.monomials(frame.coordinates(feet))
        jacobians = system.jacobians(feet)
        blur = median(projection.distances) / frame.scales[0]
        values = design @ coefficients + np.einsum("pev,pv->pe", jacobians, (points - feet) @ frame.axes)
        terms = self.terms(frame)
        if 1 < len(system.degrees) == system.rank and coefficients.size <= _MOST_COUPLED and blur > _EXACT:
            change = coupled_change(system, design, values, distance_forms(jacobians, weights, blur))
        elif len(system.degrees) > 1:
            change = change_of_several(system, triangular_factor(roots[:, None] * np.hstack([design, values])))
        elif terms is None:
            change = change_of_one(design, values, roots, coefficients)
        else:
            weighted = terms.T @ coefficients
            change = terms @ (weighted + change_of_one(design @ terms, values, roots, weighted)) - coefficients
        return lambda share: model._replace(system=replace(system, coefficients=_unit(coefficients + share * change)))

    def refitted(self, model: Model, points: Floats, weights: Floats, rules: Rules, feet: Floats) -> Model:
        """Return the best algebraic fit with as many equations of each degree as the model has.

        Unlike a Gauss–Newton step, it keeps several equations independent.
        """
        system, weights, fitted = model.system, weights / weights.sum(), None
        sample = Sample(rules.frame or followed_frame(system.frame, points, weights), points, weights, feet)
        for degree in sorted(set(system.degrees)):
            equations = rules.solver(sample, degree, fitted).coefficients[:, : system.degrees.count(degree)]
            fitted = joined(fitted, sample.frame, equations, degree, system.rank)
        return model._replace(system=fitted or system)


def _unit(coefficients: Floats) -> Floats:
    return coefficients / (np.sqrt(np.vdot(coefficients, coefficients)) + 1e-300)


def _most_equations(span: int, rank: int, degree: int) -> int:
    """Return the most equations of the lowest degree that an irreducible set of this codimension can have.

    The varieties of minimal degree reach the bound (Castelnuovo). On a short piece of a set further equations nearly
    vanish too, but they have no common zeros.
    """
    dimension = span - rank
    functions = comb(dimension + degree, dimension) + rank * comb(dimension + degree - 1, dimension)
    return 1 if rank == 1 else monomial_count(span, degree) - functions


def _jacobian_ranks(system: System, points: Floats, noise: float) -> tuple[int, int]:
    """Return the typical rank of the Jacobian at the points, and the highest rank that the noise leaves possible.

    Noise turns a zero singular value into one of about noise / size, so the cut is midway, in ratio, from there to one.
    """
    span, blur = system.frame.span, noise / system.frame.scales[0]
    if len(system.degrees) == 1 or span == 2:
        return 1, 1
    singular = np.linalg.svd(system.jacobians(points[spread(len(points), 24)]), compute_uv=False)
    ordered = np.sort(singular / (singular[:, :1] + 1e-300), axis=0)
    # On exact points a rank that is lower at several of them is that of a larger piece of a union.
    typical = ordered[len(ordered) // (8 if blur < _EXACT else 2)]
    rank = max(min(int((typical > min(sqrt(blur), 0.4)).sum()), span - 1), 1)
    return rank, int((ordered[len(ordered) // 2] > min(10 * blur, 0.02)).sum())
