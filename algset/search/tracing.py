"""Trace a hypersurface from a patch: the fast case of growth, where one linear solve fits each family.

Each step fits the families to the members by Taubin's quotient, keeps the cheapest, and floods the neighbour graph with
the points that it predicts with confidence and correctly. When that stalls, a richer family predicts instead, since
points that were admitted for being near a line never argue for a conic.
"""

from collections.abc import Iterator
from functools import cache
from math import exp, inf, log, sqrt
from typing import NamedTuple

import numpy as np

from ..fitting.description import WIDTH
from ..fitting.families import Flats, General, Model, families
from ..fitting.neighbours import density_neighbours, log_density_along, nearest, spread
from ..fitting.rules import Rules
from ..fitting.spectrum import principal_frame
from ..mixture.cloud import Cloud
from ..polynomials.arrays import Floats, Integers, Mask
from ..polynomials.monomials import monomial_count, monomials
from ..polynomials.system import Frame, System
from .admission import is_trusted, poisson_gain
from .flooding import Flood
from .moments import FINEST, MOST_MONOMIALS, moments, solve
from .thresholds import ANGLE, EXCESS, FINE, GROWN, INFLATION, PARSIMONY, RICHNESS, SLACK, UNSURE

_STEPS = 70


class Trace(NamedTuple):
    """The ``members`` in ascending order, and about the nats that they save, over a power of the set's parameters.

    It is ``plain`` if it is so clear that another trace from its members would only find it again.
    """

    merit: float
    members: Integers
    model: Model
    plain: bool


class _Linear(NamedTuple):
    """A family whose equations are the rows of a (terms, monomials) ``basis``, with a ``model`` to price it by."""

    family: General
    basis: Floats
    model: Model


class _Stage(NamedTuple):
    """A region after one step. Its ``equation`` is in coordinates about a ``centre``, in units of a ``scale``."""

    members: Integers
    feet: Floats
    noise: float
    excess: float
    linear: _Linear
    equation: Floats
    centre: Floats
    scale: float


def can_trace(cloud: Cloud, rules: Rules) -> bool:
    columns = cloud.points.shape[1]
    allowed = rules.dimension in (None, columns - 1) and rules.highest_dimension >= columns - 1
    return allowed and rules.frame is None and monomial_count(columns, min(rules.degree, 2)) <= MOST_MONOMIALS


def trace(
    cloud: Cloud,
    seed: Integers,
    free: Mask,
    rules: Rules,
    log_clutter: Floats,
    feet: Floats | None = None,
) -> Trace | None:
    """The best region met while growing over the ``free`` points, if that beats the clutter.

    A seed with known ``feet`` may be of any family from the start. A mere patch goes no further than cyclides.
    """
    parsimony = PARSIMONY if feet is None else PARSIMONY / 2
    linears = _linear_families(cloud.points.shape[1], rules.degree, feet is None or bool(rules.shapes))
    flood, best, merit = Flood(cloud, seed, feet, free, log_clutter), None, -inf
    for stage in _stages(flood, linears, len(linears) if feet is not None else 2, rules):
        terms, count = len(stage.linear.basis), len(stage.members)
        price = count * (_price(stage.linear, rules) - _price(linears[0], rules))
        gain = poisson_gain(count, stage.excess) - price - terms * max(log(stage.scale / stage.noise), 2) / 2
        if (own := gain / (terms + 1) ** parsimony) > merit:
            best, merit = stage, own
        elif best and own < 0.6 * merit and len(best.members) > 100:
            break
    return best and _measured(best, log_clutter, parsimony)


def _stages(flood: Flood, linears: tuple[_Linear, ...], reach: int, rules: Rules) -> Iterator[_Stage]:
    """The steps of one growth. At first it may choose among so many families, and later among two more than it has."""
    noise, bound, most, least, richer, choice = inf, inf, 0, inf, 0, max(reach - 3, 0)
    for step in range(_STEPS):
        count = len(flood.members)
        within = [linears[0], *(linear for linear in linears[1:reach] if count >= 1.3 * len(linear.basis) + 3)]
        used = min(count, max(200, 8 * len(within[-1].basis)))
        table = monomials(flood.cloud.points.shape[1], max(linear.family.degree for linear in within))
        centre, scale, values, slopes = moments(
            *flood.sample(used), table.parents, table.factors, table.raised, table.exponents
        )
        options = {}
        for index, linear in enumerate(within):
            if index < 3 or index >= choice - 2 or step % 4 == 3:
                rms, equation, _ = solve(values, slopes, used, linear.basis, False)
                rms = max(rms * sqrt(used / max(used - len(linear.basis), 1)), rules.floor / scale, FINEST)
                parameters = len(linear.basis) * max(-log(rms), log(used) / 2) * sqrt(used / count)
                options[used * (log(rms) + _price(linear, rules)) + parameters] = index, rms * scale, equation
        choice, level, equation = options[min(options)]
        terms, reach = len(linears[choice].basis), choice + 3
        exact, fine = level <= max(rules.floor, FINEST * scale), level < FINE * flood.spacing
        noise = level if fine or not step else min(noise, SLACK * bound)
        predictor = within[min(choice + richer, len(within) - 1)]
        ring = bool(richer) and fine and not exact
        angle = ANGLE if ring and count < UNSURE * terms else 0.0
        _, coefficients, covariance = solve(values, slopes, used, predictor.basis, True)
        found = flood.advance(
            centre, scale, coefficients, covariance, predictor.family.degree, used, noise, richer, fine, ring, angle
        )
        if found is None or (count := len(flood.members)) < terms + 2:
            return
        noise, rms, excess = found
        if (excess < EXCESS and count > 25) or (not fine and is_trusted(count, terms) and noise > INFLATION * bound):
            return
        if not fine and is_trusted(count, terms):
            bound = min(bound, noise * (1 + 2 / sqrt(count - terms)))
        yield _Stage(flood.members, flood.feet[flood.members], noise, excess, linears[choice], equation, centre, scale)
        advanced = count > (1 + GROWN) * most + 1 or rms < 0.8 * least
        if not advanced and (exact or richer == 2 or choice + richer + 1 >= len(linears)):
            return
        richer, most, least = 0 if advanced else richer + 1, max(most, count), min(least, rms)


def _price(linear: _Linear, rules: Rules) -> float:
    """A region that is still growing pays half the prior's surcharge, since its misfit is not yet all there."""
    return rules.prices.of_freedom(linear.model) / 2 + RICHNESS * log(len(linear.basis))


def _measured(stage: _Stage, log_clutter: Floats, parsimony: float) -> Trace | None:
    """The trace of a stage. The flood's own density is right only for thin sets, so it is measured along this one."""
    (count, columns), parameters, family = stage.feet.shape, len(stage.linear.basis) - 1, stage.linear.family
    some, across = stage.feet[spread(count, 100)], log(WIDTH * stage.noise)
    squares = nearest(some, some, density_neighbours(len(some)), np.arange(len(some))).squares
    log_blobs = -log_density_along(squares, len(some), columns - 1).mean() - (columns - 1) * across
    excess = log(count) - log_blobs - columns * across - log_clutter[stage.members].mean()
    thickness = exp(2 * min(log(parameters) - log_blobs, 3))
    if (gain := poisson_gain(count, excess) - count * thickness - parameters * max(-log(stage.noise), 2) / 2) < 0:
        return None
    if family.degree == 1:
        model = Flats().model(principal_frame(stage.feet, np.full(count, 1 / count)).leading(columns - 1))
    else:
        frame = Frame(stage.centre, np.eye(columns), np.full(columns, stage.scale))
        model = family.model(System(frame, stage.equation[:, None], (family.degree,), 1))
    return Trace(
        gain / (parameters + 2) ** parsimony, np.sort(stage.members), model, excess > 1 and count > 30 * parameters
    )


@cache
def _linear_families(columns: int, degree: int, simple: bool) -> tuple[_Linear, ...]:
    """Hyperplanes, and the families that are spanned by some terms, with the fewest terms first."""
    rules, frame = Rules(degree, 0.0), Frame(np.zeros(columns), np.eye(columns), np.ones(columns))
    linears = []
    for family in (General(1), *families(rules)):
        count = monomial_count(columns, family.degree)
        if isinstance(family, General) and count <= MOST_MONOMIALS and family.size(frame):
            terms, model = family.terms(frame), family.model(System(frame, np.empty((count, 1)), (family.degree,), 1))
            if not simple or family.degree < 3 or terms is not None:
                basis = np.eye(count) if terms is None else np.ascontiguousarray(terms.T)
                linears.append(_Linear(family, basis, model))
    return tuple(sorted(linears, key=lambda linear: len(linear.basis)))
