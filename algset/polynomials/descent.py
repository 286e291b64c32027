"""The compiled descent from a point to its nearest zero of a polynomial system."""

import numpy as np

from .arrays import Floats, Integers, kernel

# Newton's method gains only a constant factor per step at a singular zero, so allow it many steps.
_STEPS = 120
# From this tolerance on a descent is rough, and gives up sooner.
ROUGH = 1e-3
# A value is a sum of terms. Below this share of their total size it is rounding error, and tells no direction.
_ROUNDING = 4e-16


def descend(
    targets: Floats,
    starts: Floats,
    scales: Floats,
    parents: Integers,
    factors: Integers,
    coefficients: Floats,
    derivatives: Floats,
    rank: int,
    tolerance: float,
    cutoff: float,
) -> tuple[Floats, Floats, Floats]:
    """Return for each target a locally nearest zero, the distance to it, and the norm of the Jacobian there.

    From its start each point alternates damped Newton steps onto the set with steps along it towards the target,
    whose length follows Barzilai and Borwein (1988). ``tolerance`` is relative to the distance. A point whose first
    step passes ``cutoff`` keeps that first-order answer; one that finds no zero has an infinite distance.

    The polynomials are in the variables divided by ``scales``; ``coefficients`` is (equations, monomials) and
    ``derivatives`` is (equations, variables, lower monomials).
    """
    (count, width), equations = targets.shape, len(coefficients)
    results = np.empty((count, width)), np.empty(count), np.empty(count)
    scratch = (
        (np.empty(len(parents)), np.empty(equations), np.empty((equations, width)), np.empty((rank, width))),
        (np.empty((equations, width)), np.empty((rank + 1, equations)), np.empty((rank, rank + 1))),
        (np.empty(width), np.empty(width), np.empty(width), np.empty(width), np.empty(width)),
    )
    _descend(
        targets, starts, scales, parents, factors, coefficients, derivatives, rank, tolerance, cutoff, results, scratch
    )
    return results


@kernel
def _descend(
    targets: Floats,
    starts: Floats,
    scales: Floats,
    parents: Integers,
    factors: Integers,
    coefficients: Floats,
    derivatives: Floats,
    rank: int,
    tolerance: float,
    cutoff: float,
    results: tuple,
    scratch: tuple,
) -> None:
    """The loops of ``descend``, which fill the ``results``."""
    count, width = targets.shape
    equations, size = len(coefficients), 0.0
    for v in range(width):
        size = max(size, scales[v])
    feet, distances, slopes = results
    (powers, values, jacobian, normals), (rows, columns, triangle), (at, scaled, step, tangent, heading) = scratch
    powers[0] = 1.0
    # Near a singular zero, the error of the coefficients alone moves the set by much. A rough descent ignores that.
    coefficient_error = 0.0 if tolerance < ROUGH else 100.0

    for i in range(count):
        best, misfit_before, pace, pull_before, failures = np.inf, np.inf, 1.0, 0.0, 0
        for v in range(width):
            at[v] = feet[i, v] = starts[i, v]
        slopes[i] = 0.0
        for iteration in range(_STEPS if tolerance < ROUGH else _STEPS // 6):
            for v in range(width):
                scaled[v] = at[v] / scales[v]
            for j in range(1, len(parents)):
                powers[j] = powers[parents[j]] * scaled[factors[j]]
            misfit, slope, rounding = 0.0, 0.0, 0.0
            for e in range(equations):
                total, magnitude = 0.0, 0.0
                for j in range(len(parents)):
                    total += coefficients[e, j] * powers[j]
                    magnitude += abs(coefficients[e, j]) * (abs(powers[j]) + coefficient_error)
                values[e] = total
                misfit += total * total
                rounding += (_ROUNDING * magnitude) ** 2
                for v in range(width):
                    total = 0.0
                    for j in range(derivatives.shape[2]):
                        total += derivatives[e, v, j] * powers[j]
                    jacobian[e, v] = total
                    slope += total * total
            vanishes = misfit <= rounding < np.inf
            if not (vanishes or misfit <= 4 * misfit_before):
                for v in range(width):
                    step[v] *= 0.5
                    at[v] += step[v]
                continue

            if equations == 1:
                inverse = 1 / np.sqrt(slope + 1e-300)
                for v in range(width):
                    normals[0, v] = jacobian[0, v] * inverse
                    step[v] = normals[0, v] * values[0] * inverse
            else:
                _newton_step(values, jacobian, normals, step, rows, columns, triangle)
            length, distance = 0.0, 0.0
            for v in range(width):
                length += step[v] * step[v]
                distance += (targets[i, v] - at[v]) ** 2
            length, distance = np.sqrt(length), np.sqrt(distance)
            settled = tolerance * distance + 1e-13 * size
            damping = min(1.0, (size + distance) / (length + 1e-300))
            if vanishes and length > settled:
                # The step is rounding error over a vanishing gradient, as at a singular zero.
                damping, length = 0.0, 0.0
            for v in range(width):
                step[v] *= damping
                at[v] -= step[v]
            if iteration == 0 and length > cutoff:
                best, slopes[i] = length, np.sqrt(slope)
                for v in range(width):
                    feet[i, v] = at[v]
                break
            if slope == 0 and not vanishes:
                break
            if length > settled:
                misfit_before = misfit
                continue

            # The point is on the set. Keep it if it is the nearest so far, and move along the set.
            misfit_before, distance = np.inf, 0.0
            for v in range(width):
                tangent[v] = targets[i, v] - at[v]
                distance += tangent[v] * tangent[v]
            distance = np.sqrt(distance)
            if distance < best:
                for c in range(rank):
                    total = 0.0
                    for v in range(width):
                        total += normals[c, v] * tangent[v]
                    for v in range(width):
                        tangent[v] -= total * normals[c, v]
                pull, overlap = 0.0, 0.0
                for v in range(width):
                    pull += tangent[v] * tangent[v]
                    overlap += tangent[v] * heading[v] if pull_before > 0 else 0.0
                    feet[i, v], heading[v] = at[v], tangent[v]
                best, slopes[i] = distance, np.sqrt(slope)
                if np.sqrt(pull) <= 3 * tolerance * distance + 1e-13 * size:
                    break
                if pull_before > 0:
                    pace /= max(1 - overlap / pull_before, 0.25)
                pull_before = pull
            else:
                pace, failures = pace * 0.3, failures + 1
                if failures > 8:
                    break
            for v in range(width):
                at[v] = feet[i, v] + pace * heading[v]
        distances[i] = best


@kernel
def _newton_step(
    values: Floats, jacobian: Floats, normals: Floats, step: Floats, rows: Floats, columns: Floats, triangle: Floats
) -> None:
    """Fill ``normals`` with the strongest directions of the Jacobian, and ``step`` with the least-squares step in them.

    There may be more equations than normal directions; the other directions would divide noise by noise.
    The last three arguments are scratch space.
    """
    rank, (equations, width) = len(normals), jacobian.shape
    for e in range(equations):
        columns[rank, e] = values[e]
        for v in range(width):
            rows[e, v] = jacobian[e, v]
    for c in range(rank):
        pivot, largest = 0, 0.0
        for e in range(equations):
            total = 0.0
            for v in range(width):
                total += rows[e, v] * rows[e, v]
            if total > largest:
                pivot, largest = e, total
        inverse = 1 / np.sqrt(largest + 1e-300)
        for v in range(width):
            normals[c, v] = rows[pivot, v] * inverse
        for e in range(equations):
            total = 0.0
            for v in range(width):
                total += rows[e, v] * normals[c, v]
            columns[c, e] = total
            for v in range(width):
                rows[e, v] -= total * normals[c, v]
    for c in range(rank):
        norm = 1e-300
        for e in range(equations):
            norm += columns[c, e] * columns[c, e]
        for later in range(c + 1, rank + 1):
            total = 0.0
            for e in range(equations):
                total += columns[c, e] * columns[later, e]
            triangle[c, later] = total / norm
            for e in range(equations):
                columns[later, e] -= triangle[c, later] * columns[c, e]
    for c in range(rank - 1, -1, -1):
        for later in range(c + 1, rank):
            triangle[c, rank] -= triangle[c, later] * triangle[later, rank]
    for v in range(width):
        total = 0.0
        for c in range(rank):
            total += triangle[c, rank] * normals[c, v]
        step[v] = total
