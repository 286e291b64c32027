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

# A trace makes at most this many steps.
_STEPS = 70


class Trace(NamedTuple):
    """A traced hypersurface, with its ``members`` in ascending order.

    ``merit`` ranks traces: it is about the nats that the set saves, over a power of its number of parameters. A trace
    is ``plain`` if it is so clear that another trace from its members would only find it again.
    """

    merit: float
    members: Integers
    model: Model
    plain: bool


class _LinearFamily(NamedTuple):
    """A family whose equations are combinations of the rows of a (terms, monomials) ``basis``.

    ``model`` is a placeholder set of the family, from which its price is read.
    """

    family: General
    basis: Floats
    model: Model


class _Stage(NamedTuple):
    """A region after one step. Its ``equation`` is in coordinates about a ``centre``, in units of a ``scale``.

    ``excess`` is the mean log density of its members over that of the clutter.
    """

    members: Integers
    feet: Floats
    noise: float
    excess: float
    linear: _LinearFamily
    equation: Floats
    centre: Floats
    scale: float


def can_trace(cloud: Cloud, rules: Rules) -> bool:
    """Return whether the rules allow hypersurfaces in the whole space, with equations short enough to trace."""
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
    """Grow a hypersurface from the rows of ``seed`` over the ``free`` rows, and return the best one met.

    Return None if it is no better than ``log_clutter``, the background's log intensity at each row. A seed whose
    ``feet`` on some set are known may be of any family from the start. A mere patch goes no further than cyclides.
    """
    parsimony = PARSIMONY if feet is None else PARSIMONY / 2
    linears = _linear_families(cloud.points.shape[1], rules.degree, feet is None or bool(rules.shapes))
    flood = Flood(cloud, seed, feet, free, log_clutter)
    best, best_merit = None, -inf
    for stage in _stages(flood, linears, len(linears) if feet is not None else 2, rules):
        terms, count = len(stage.linear.basis), len(stage.members)
        price = count * (_price(stage.linear, rules) - _price(linears[0], rules))
        gain = poisson_gain(count, stage.excess) - price - terms * max(log(stage.scale / stage.noise), 2) / 2
        merit = gain / (terms + 1) ** parsimony
        if merit > best_merit:
            best, best_merit = stage, merit
        elif best and merit < 0.6 * best_merit and len(best.members) > 100:
            break
    return best and _measured(best, log_clutter, parsimony)


def _stages(flood: Flood, linears: tuple[_LinearFamily, ...], reach: int, rules: Rules) -> Iterator[_Stage]:
    """Yield the region after each step of one growth.

    The first step chooses among the first ``reach`` families, and each later one goes up to two beyond the last choice.
    """
    noise, noise_bound = inf, inf
    most_members, least_rms = 0, inf
    # The members have the family at index ``choice``. The one that predicts new members is ``richer`` places on.
    choice, richer = max(reach - 3, 0), 0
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
        exact = level <= max(rules.floor, FINEST * scale)
        fine = level < FINE * flood.spacing
        noise = level if fine or not step else min(noise, SLACK * noise_bound)
        predictor = within[min(choice + richer, len(within) - 1)]
        ring = bool(richer) and fine and not exact
        angle = ANGLE if ring and count < UNSURE * terms else 0.0
        _, coefficients, whitener = solve(values, slopes, used, predictor.basis, True)
        found = flood.advance(
            centre, scale, coefficients, whitener, predictor.family.degree, used, noise, richer, fine, ring, angle
        )
        count = len(flood.members)
        if found is None or count < terms + 2:
            return
        noise, rms, excess = found
        if excess < EXCESS and count > 25:
            return
        if not fine and is_trusted(count, terms):
            if noise > INFLATION * noise_bound:
                return
            noise_bound = min(noise_bound, noise * (1 + 2 / sqrt(count - terms)))
        yield _Stage(flood.members, flood.feet[flood.members], noise, excess, linears[choice], equation, centre, scale)
        advanced = count > (1 + GROWN) * most_members + 1 or rms < 0.8 * least_rms
        if not advanced and (exact or richer == 2 or choice + richer + 1 >= len(linears)):
            return
        richer = 0 if advanced else richer + 1
        most_members = max(most_members, count)
        least_rms = min(least_rms, rms)


def _price(linear: _LinearFamily, rules: Rules) -> float:
    """Return the nats that each point pays for a family.

    A region that is still growing pays half the prior's surcharge, since its misfit is not yet all there.
    """
    return rules.prices.of_freedom(linear.model) / 2 + RICHNESS * log(len(linear.basis))


def _measured(stage: _Stage, log_clutter: Floats, parsimony: float) -> Trace | None:
    """Return the trace of a stage, or None if it gains nothing over the clutter.

    The flood's estimate of the density is right only for thin sets, so here it is measured along the set.
    """
    count, columns = stage.feet.shape
    parameters = len(stage.linear.basis) - 1
    family = stage.linear.family
    some = stage.feet[spread(count, 100)]
    across = log(WIDTH * stage.noise)
    squares = nearest(some, some, density_neighbours(len(some)), np.arange(len(some))).squares
    # The log of the number of cells, each as wide as the noise, that the set covers.
    log_cells = -log_density_along(squares, len(some), columns - 1).mean() - (columns - 1) * across
    excess = log(count) - log_cells - columns * across - log_clutter[stage.members].mean()
    thickness = exp(2 * min(log(parameters) - log_cells, 3))
    gain = poisson_gain(count, excess) - count * thickness - parameters * max(-log(stage.noise), 2) / 2
    if gain < 0:
        return None
    if family.degree == 1:
        model = Flats().model(principal_frame(stage.feet, np.full(count, 1 / count)).leading(columns - 1))
    else:
        frame = Frame(stage.centre, np.eye(columns), np.full(columns, stage.scale))
        model = family.model(System(frame, stage.equation[:, None], (family.degree,), 1))
    merit = gain / (parameters + 2) ** parsimony
    return Trace(merit, np.sort(stage.members), model, plain=excess > 1 and count > 30 * parameters)


@cache
def _linear_families(columns: int, degree: int, simple: bool) -> tuple[_LinearFamily, ...]:
    """Return the families of hypersurfaces that one linear solve fits, with the fewest terms first.

    With ``simple``, general sets of degree three and more are left out.
    """
    rules = Rules(degree, 0.0)
    frame = Frame(np.zeros(columns), np.eye(columns), np.ones(columns))
    linears = []
    for family in (General(1), *families(rules)):
        count = monomial_count(columns, family.degree)
        if isinstance(family, General) and count <= MOST_MONOMIALS and family.size(frame):
            terms = family.terms(frame)
            model = family.model(System(frame, np.empty((count, 1)), (family.degree,), 1))
            if not simple or family.degree < 3 or terms is not None:
                basis = np.eye(count) if terms is None else np.ascontiguousarray(terms.T)
                linears.append(_LinearFamily(family, basis, model))
    return tuple(sorted(linears, key=lambda linear: len(linear.basis)))
