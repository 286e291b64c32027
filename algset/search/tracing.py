"""Trace a hypersurface from a patch: the compiled case of growth, where one linear solve fits each family.

Each step fits every family to the members by Taubin's (1991) quotient, keeps the cheapest, and floods the neighbour
graph with the points that it predicts with confidence and correctly. When that stalls, a richer family predicts
instead, since points that were admitted for being near a line never argue for a conic.
"""

from functools import cache
from math import exp, lgamma, log, pi, sqrt
from typing import NamedTuple

import numpy as np

from ..fitting.description import WIDTH, roughness_price
from ..fitting.families import Flats, General, Model, families
from ..fitting.neighbours import density_neighbours, log_density_along, nearest, spread
from ..fitting.rules import Rules
from ..fitting.spectrum import principal_frame
from ..mixture.cloud import Cloud
from ..polynomials.arrays import Floats, Integers, Mask, kernel
from ..polynomials.monomials import monomial_count, monomials
from ..polynomials.system import Frame, System
from .admission import above_clutter
from .moments import least_quotient
from .thresholds import EXCESS, FINE, INFLATION, LEVERAGE, SLACK, THRIFT, WINDOW

_MOST_MONOMIALS = 130
_STEPS = 70
_GATE = 3.0
# Points of other sets that pass the gate let any richer family gain a little. It must gain this times its log size.
_PRICE = 0.1
# Moments square the condition number, so they cannot see a residual below this share of the region's size.
_FINEST = 1e-6


class Trace(NamedTuple):
    """The ``members`` in ascending order, and about the nats that they save, over a power of the set's parameters."""

    merit: float
    members: Integers
    model: Model
    # Whether it is so simple and so clear that another trace would only find it again.
    plain: bool


def can_trace(cloud: Cloud, rules: Rules) -> bool:
    columns = cloud.points.shape[1]
    allowed = rules.dimension in (None, columns - 1) and rules.highest_dimension >= columns - 1
    return allowed and rules.frame is None and monomial_count(columns, min(rules.degree, 2)) <= _MOST_MONOMIALS


def trace(
    cloud: Cloud,
    seed: Integers,
    free: Mask,
    rules: Rules,
    log_clutter: Floats,
    feet: Floats | None = None,
    thrift: float = THRIFT,
    simple: bool = False,
) -> Trace | None:
    """The best region met while growing over the ``free`` points. A seed with known ``feet`` may be of any family."""
    columns = cloud.points.shape[1]
    listed, table, bases, sizes, prices = _linear_families(columns, rules.degree, bool(rules.shapes) or simple)
    members, feet, noise, family, equation = _trace(
        cloud.points,
        cloud.neighbours,
        cloud.radii,
        free,
        log_clutter,
        seed,
        cloud.points[seed] if feet is None else feet,
        2 if feet is None else len(sizes),
        (table.parents, table.factors, table.raised, table.exponents),
        bases,
        sizes,
        rules.roughness / 2 * prices + _PRICE * np.log(sizes[:, 0]),
        rules.floor,
        thrift,
    )
    if len(members) < 4:
        return None
    some, parameters = feet[spread(len(feet), 100)], int(sizes[family, 0]) - 1
    squares = nearest(some, some, density_neighbours(len(some)), np.arange(len(some))).squares
    log_blobs = -log_density_along(squares, len(some), columns - 1).mean() - (columns - 1) * log(WIDTH * noise)
    excess = log(len(members)) - log_blobs - columns * log(WIDTH * noise) - log_clutter[members].mean()
    gain = _gain(len(members), excess, min(parameters * exp(-log_blobs), 9) ** 2, parameters, -log(noise))
    plain = excess > 1 and len(members) > 30 * parameters
    if gain < 0:
        return None
    frame = Frame(equation[:columns], np.eye(columns), np.full(columns, equation[columns]))
    model = listed[family].model(System(frame, equation[columns + 1 :, None], (listed[family].degree,), 1))
    if not family:
        model = Flats().model(principal_frame(feet, np.full(len(feet), 1 / len(feet))).leading(columns - 1))
    return Trace(gain / (parameters + 2) ** thrift, np.sort(members), model, plain)


@cache
def _linear_families(columns: int, degree: int, simple: bool) -> tuple:
    """The monomials, and for each family its (terms, monomials), those two counts and a lower one, and its price."""
    rules = Rules(degree, 0.0, roughness=1.0)
    frame = Frame(np.zeros(columns), np.eye(columns), np.ones(columns))
    listed = [General(1), *(family for family in families(rules) if isinstance(family, General))]
    sizes = {
        f: size for f in listed if monomial_count(columns, f.degree) <= _MOST_MONOMIALS and (size := f.size(frame))
    }
    listed = sorted((f for f in sizes if not simple or f.degree < 3 or type(f) is not General), key=sizes.__getitem__)
    table = monomials(columns, max(family.degree for family in listed))
    bases, counts, prices = np.zeros((len(listed), len(table), len(table))), [], []
    for basis, family in zip(bases, listed, strict=True):
        count, terms = monomial_count(columns, family.degree), family.terms(frame)
        basis[: sizes[family], :count] = np.eye(count) if terms is None else terms.T
        counts.append((sizes[family], count, monomial_count(columns, family.degree - 1)))
        model = family.model(System(frame, np.empty((count, 1)), (family.degree,), 1))
        prices.append(roughness_price(model, rules))
    return listed, table, bases, np.array(counts), np.array(prices)


@kernel
def _trace(
    points: Floats,
    neighbours: Integers,
    radii: Floats,
    free: Mask,
    log_clutter: Floats,
    seed: Integers,
    seed_feet: Floats,
    allowed: int,
    table: tuple,
    bases: Floats,
    sizes: Integers,
    prices: Floats,
    floor: float,
    thrift: float,
) -> tuple[Integers, Floats, float, int, Floats]:
    total, width = points.shape
    members, best_members, queue = np.empty(total, np.intp), np.empty(total, np.intp), np.empty(total, np.intp)
    feet, weights, residuals = np.empty((total, width)), np.empty(total), np.empty(total)
    seen, passed, joined = np.zeros(total, np.uint8), np.zeros(total, np.uint8), np.zeros(total, np.uint8)
    best_feet, count, judged, centre = np.empty((total, width)), len(seed), np.empty(total), np.empty(width)
    for i in range(count):
        members[i], weights[seed[i]], joined[seed[i]] = seed[i], 1.0, 1
        for v in range(width):
            feet[seed[i], v] = seed_feet[i, v]
    best, best_count, best_noise, best_family = -np.inf, 0, 0.0, 0
    equation = np.zeros(width + 1 + bases.shape[2])
    family, noise, bound, most, least, richer = max(allowed - 3, 0), 0.0, np.inf, 0, np.inf, 0
    for step in range(1, _STEPS):
        # Fit each family within reach, and keep the cheapest.
        last = min(allowed if step == 1 else family + 3, len(sizes)) - 1
        while last and count < 1.3 * sizes[last, 0] + 3:
            last -= 1
        top = 0
        for f in range(last + 1):
            top = f if sizes[f, 1] > sizes[top, 1] else top
        used = min(count, max(200, 8 * sizes[last, 0]))
        scale, values, slopes = _moments(points, feet, weights, members, count, used, table, sizes[top], centre)
        cheapest, level, choice, chosen = np.inf, 0.0, 0, centre
        for f in range(last + 1):
            if f < 3 or f >= family - 2 or step % 4 == 0:
                rms, solution, _ = _solve(values, slopes, used, bases[f], sizes[f], f - f)
                rms *= scale * sqrt(used / max(used - sizes[f, 0], 1))
                rms = max(rms, floor, _FINEST * scale)
                cost = used * (log(rms) + prices[f]) + sizes[f, 0] * max(log(scale / rms), log(used) / 2) * sqrt(
                    used / count
                )
                if cost < cheapest:
                    cheapest, level, choice, chosen = cost, rms, f, solution
        family = choice
        predictor = min(family + richer, last)
        _, coefficients, whitener = _solve(values, slopes, used, bases[predictor], sizes[predictor], step)
        exact = level <= max(floor, _FINEST * scale)
        fine = level < FINE * radii[members[count // 2]]
        noise = level if step == 1 or fine else min(noise, SLACK * bound)
        window = WINDOW * _GATE * noise
        # While there are too few members to trust the set, a stalled region takes what it misses by a small angle.
        angle = 0.07 if richer and fine and not exact and count < 20 * sizes[family, 0] else 0.0

        # Flood from the members, through at most one point in a row that does not pass.
        for i in range(count):
            queue[i], seen[members[i]] = members[i], 2 * step
        head, tail, inside = 0, count, 0
        work = np.empty((3, max(sizes[predictor, 1], width)))
        while head < tail:
            row, head = queue[head], head + 1
            own = joined[row] == step
            careful = not own or count < 6 * sizes[predictor, 0]
            distance, weights[row], leverage = _project(
                points[row], feet[row], centre, scale, coefficients, whitener, table, sizes[predictor], work,
                max(2 * window, angle * radii[row]) if careful else 0.0, own,
            )  # fmt: skip
            leverage *= used / count
            deviation = sqrt(max(1 - leverage, 0.1) if own else 1 + leverage)
            residuals[row] = distance / deviation
            sure = leverage <= LEVERAGE * (1 + richer) or window * deviation < FINE * radii[row]
            if (
                seen[row] == 2 * step
                and distance < max(angle * radii[row], window * (richer > 0) * fine * (not exact))
                and not own
            ):
                residuals[row], sure = min(residuals[row], _GATE * noise * 0.7), True
            elif sure and free[row] and residuals[row] < window:
                judged[inside], inside = residuals[row] / window, inside + 1
            near = residuals[row] < _GATE * noise
            passed[row] = 2 * step + sure if near else 0
            if (near and sure and not (angle and not own)) or seen[row] == 2 * step:
                for other in neighbours[row]:
                    if seen[other] < 2 * step:
                        queue[tail], tail = other, tail + 1
                        seen[other] = 2 * step + (not (near and sure))
        if inside < 4:
            break
        share, reach = above_clutter(judged[:inside], 1, noise / window, max(floor, 0.5 * noise) / window, _GATE)
        noise, reach = max(share * window, floor), max(reach * window, _GATE * noise * fine)

        # Where another set crosses, only a thin band of it passes, so a member's neighbours must mostly pass too.
        typical = 0.0
        for i in range(tail):
            row, passing, counted = queue[i], 0, 0
            for other in neighbours[row]:
                passing += free[other] and passed[other] >= 2 * step and residuals[other] < reach
                counted += free[other]
            judged[i] = passing / max(counted, 4)
            typical += judged[i] / count if i < count else 0.0
        count, excess, squares = 0, 0.0, 0.0
        for i in range(tail):
            row = queue[i]
            if (
                free[row]
                and passed[row] == 2 * step + 1
                and residuals[row] < reach
                and judged[i] >= min(0.6 * typical, 0.5)
            ):
                members[count], joined[row], count = row, step + 1, count + 1
                squares += residuals[row] ** 2
                # The ball of neighbours either spans the noise, or lies within it.
                ball = _log_ball(width - 1, radii[row]) + min(log(WIDTH * noise), log(1.5 * radii[row]))
                excess += log(neighbours.shape[1] * max(typical, 0.1)) - ball - log_clutter[row]
        if count < sizes[family, 0] + 2:
            break
        excess = excess / count
        if excess < EXCESS and count > 25:
            break
        if not fine and count > 4 * sizes[family, 0] + 20:
            if noise > INFLATION * bound:
                break
            bound = min(bound, noise * (1 + 2 / sqrt(count - sizes[family, 0])))
        merit = (
            _gain(count, excess, prices[family] - prices[0], sizes[family, 0], log(scale / noise))
            / (sizes[family, 0] + 1) ** thrift
        )
        if merit > best:
            best, best_count, best_noise, best_family = merit, count, noise, family
            for j in range(width + 1 + len(chosen)):
                equation[j] = centre[j] if j < width else scale if j == width else chosen[j - width - 1]
            for i in range(count):
                best_members[i] = members[i]
                for v in range(width):
                    best_feet[i, v] = feet[members[i], v]
        elif merit < 0.6 * best and best_count > 100:
            break
        rms = sqrt(squares / count) + floor
        if count > 1.02 * most + 1 or rms < 0.8 * least:
            richer = 0
        elif exact or richer == 2 or family + richer + 1 >= len(sizes):
            break
        else:
            richer += 1
        most, least = max(most, count), min(least, rms)
    return (
        best_members[:best_count],
        best_feet[:best_count],
        best_noise,
        best_family,
        equation[: width + 1 + sizes[best_family, 1]],
    )


@kernel
def _gain(count: int, excess: float, price: float, parameters: int, precision: float) -> float:
    """The likelihood ratio of a Poisson count that is e to the ``excess`` times the clutter's, less the set's cost."""
    excess = max(excess + 0.5, 0.0)
    return count * (excess - 1 + exp(-excess) - price) - parameters * max(precision, 2.0) / 2


@kernel
def _log_ball(dimension: int, radius: float) -> float:
    return dimension * log(sqrt(pi) * radius + 1e-300) - lgamma(dimension / 2 + 1)


@kernel
def _moments(
    points: Floats,
    feet: Floats,
    weights: Floats,
    members: Integers,
    count: int,
    used: int,
    table: tuple,
    size: Integers,
    centre: Floats,
) -> tuple[float, Floats, Floats]:
    """The scale of some members about their ``centre``, and the moments of the monomials and of their gradients.

    The gradients are taken at the feet, where a doubled surface has none. A point weighs as one over its slope squared.
    """
    (parents, factors, raised, exponents), width = table, points.shape[1]
    scale, usual = 1e-300, 0.0
    for v in range(width):
        centre[v] = 0.0
        for i in range(used):
            centre[v] += points[members[i * count // used], v] / used
        for i in range(used):
            scale += (points[members[i * count // used], v] - centre[v]) ** 2 / used
    for i in range(used):
        usual += weights[members[i * count // used]] / used
    scale, design, lower = sqrt(scale), np.empty((used, size[1])), np.empty((used, size[2]))
    for i in range(used):
        row = members[i * count // used]
        design[i, 0] = lower[i, 0] = 1 / sqrt(0.2 + weights[row] / usual)
        for j in range(1, size[1]):
            design[i, j] = design[i, parents[j]] * ((points[row, factors[j]] - centre[factors[j]]) * (1 / scale))
        for j in range(1, size[2]):
            lower[i, j] = lower[i, parents[j]] * ((feet[row, factors[j]] - centre[factors[j]]) * (1 / scale))
    products, slopes = np.dot(lower.T, lower), np.zeros((size[1], size[1]))
    for v in range(width):
        for a in range(size[2]):
            for b in range(size[2]):
                slopes[raised[a, v], raised[b, v]] += (exponents[a, v] + 1) * (exponents[b, v] + 1) * products[a, b]
    values = np.dot(design.T, design)
    return scale, values, slopes


@kernel
def _solve(
    values: Floats, slopes: Floats, used: float, basis: Floats, size: Integers, whiten: int
) -> tuple[float, Floats, Floats]:
    """A family's rms distance and equation, by inverse iteration, and the map from monomials to whitened terms.

    The equation's weighted slope is one in the mean, so the squared length of those terms is a leverage.
    """
    terms, count = size[0], size[1]
    root, bend, whitener = np.zeros((terms, terms)), np.zeros((terms, terms)), np.zeros((terms, count))
    for a in range(terms):
        for i in range(count):
            if basis[a, i]:
                whitener[a, i] = basis[a, i]
                for b in range(terms):
                    for j in range(count) if terms < count else range(b, b + 1):
                        root[a, b] += basis[a, i] * basis[b, j] * values[i, j]
                        bend[a, b] += basis[a, i] * basis[b, j] * slopes[i, j]
    equation, coefficients = np.empty(terms), np.zeros(count)
    quotient = least_quotient(root, bend, equation, np.empty(terms), 8)
    for a in range(terms):
        for i in range(count):
            coefficients[i] += basis[a, i] * equation[a] * sqrt(used)
        for b in range(a if whiten else 0):
            for i in range(count):
                whitener[a, i] -= root[a, b] * whitener[b, i]
        for i in range(count):
            whitener[a, i] /= root[a, a]
    return sqrt(quotient), coefficients, whitener


@kernel
def _project(
    point: Floats,
    foot: Floats,
    centre: Floats,
    scale: float,
    coefficients: Floats,
    whitener: Floats,
    table: tuple,
    size: Integers,
    work: Floats,
    window: float,
    own: bool,
) -> tuple[float, float, float]:
    """Fill the ``foot`` by two Newton steps. Returns the distance, the squared slope and, within the window, leverage."""
    (parents, factors, raised, exponents), width = table, len(point)
    powers, at, gradient, distance, slope = work[0], work[1], work[2], 0.0, 0.0
    for v in range(width):
        at[v] = (point[v] - centre[v]) / scale
    for newton in range(3):
        powers[0], value = 1.0, coefficients[0]
        for j in range(1, size[1]):
            powers[j] = powers[parents[j]] * at[factors[j]]
            value += coefficients[j] * powers[j]
        if newton == 2:
            break
        slope = 1e-300
        for v in range(width):
            total = 0.0
            for j in range(size[2]):
                total += coefficients[raised[j, v]] * (exponents[j, v] + 1) * powers[j]
            gradient[v], slope = total, slope + total * total
        distance = 0.0
        for v in range(width):
            at[v] -= value * gradient[v] / slope
            foot[v] = centre[v] + scale * at[v]
            distance += (foot[v] - point[v]) ** 2
        distance = sqrt(distance)
        if not distance < window:
            return distance if distance >= 0 else np.inf, slope, 0.0
    leverage = 0.0
    for a in range(len(whitener)):
        total = 0.0
        for j in range(size[1]):
            total += whitener[a, j] * powers[j]
        leverage += total * total
    return distance, slope, leverage / max(slope, 0.1)
