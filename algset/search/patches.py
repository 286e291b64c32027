"""Find patches: groups of nearby points that lie closer to one flat or sphere than chance would put them.

A *ball* is a random point with its nearest neighbours. In each ball, flats and spheres are passed through random
points, as in RANSAC. The *surprise* of one is minus the log of the chance that so many points are so close to it.
"""

from math import log, sqrt
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.special import xlogy

from ..mixture.cloud import Cloud
from ..polynomials.arrays import Floats, Integers, kernel

# The highest dimension of a flat that is tried.
_HIGHEST_DIMENSION = 16
# The highest dimension of a sphere that is tried.
_HIGHEST_SPHERE = 3
# The balls of one size hold at most so many points in all, in the plane. In more columns clutter hides less.
_MOST_WORK = 80_000
# No ball is wider than this many points, since a larger sample has more components, and no wider ones.
_WIDEST = 6500
# Distances are counted in bins. The k-th ends at 2^(−k/2) of the ball's radius.
_BINS = 24
# The first bin that counts as thin.
_THIN = 8
# The points within a width are compared with those within widths this many bins larger.
_WINDOWS = np.array([3, 6, 12, _BINS])


class Patch(NamedTuple):
    """Some ``rows`` near one flat or sphere of this ``dimension``, and their ``surprise`` in nats."""

    surprise: float
    rows: Integers
    dimension: int


class Effort(NamedTuple):
    """How hard a search for patches works."""

    # The number of balls of each size.
    balls: int
    # The number of random samples that are tried in each ball.
    trials: int
    # A wide ball is thinned to about this many points. Zero means that the widest balls are not drawn.
    points: int
    # With fewer points than this the search is not worth making.
    fewest: int
    # The balls of one size cover each point about this many times at most.
    visits: int

    @property
    def chance(self) -> float:
        """The surprise that the best of all the trials reaches by luck."""
        return log(4 * self.balls * self.trials)


GLANCE = Effort(balls=10, trials=16, points=0, fewest=6, visits=2)
QUICK = Effort(balls=40, trials=16, points=0, fewest=6, visits=2)
THOROUGH = Effort(balls=200, trials=45, points=700, fewest=30, visits=200)


def find_patches(cloud: Cloud, among: Integers, effort: Effort, rng: np.random.Generator) -> list[Patch]:
    """Return the best patch of each of some random balls ``among`` some rows, the most promising patch first."""
    columns = cloud.points.shape[1]
    smallest = 10 + 3 * min(columns, _HIGHEST_DIMENSION) // 2
    whole = min(len(among), _WIDEST)
    wide = (whole // 3, whole) if effort.points and columns < 5 else ()
    sizes = {min(size, len(among)) for size in (smallest, 2 * smallest, 4 * smallest, whole // 8, *wide)}
    most = max(effort.points if wide else 0, 4 * smallest)
    ranked = []
    sizes = {size for size in sizes if not any(size < other < 1.3 * size for other in sizes)}
    for size in sorted(size for size in sizes if size >= max(min(smallest, len(among)), 6)):
        # A wide ball is thinned out, so that heavy noise is seen at the scale at which it is thin.
        pool, size = among[:: max(size // most, 1)], min(size, most)
        count = min(
            effort.balls * 4 // max(columns, 4), effort.visits * len(pool) // size + 8, len(pool) // (columns - 1)
        )
        count = min(count, _MOST_WORK // (size * (min(columns, 4) - 1) ** 2))
        centres = cloud.points[rng.choice(pool, max(count, min(8, len(pool))), replace=False)]
        tree = cloud.cells.tree if len(pool) == len(cloud) else KDTree(cloud.points[pool])
        balls = pool[tree.query(centres, size)[1]]
        # The best patch of a wide ball is often just its dense middle, so half of them look for thin ones only.
        thin = len(balls) // 2 if effort is THOROUGH and size > 4 * smallest else 0
        patches = _best_patches(cloud, balls, effort.trials, rng, thin)
        # A wide patch is surprising wherever the cloud is not uniform, so those with few points come first.
        ranked += [(patch.surprise / sqrt(len(patch.rows)), patch) for patch in patches]
    return [patch for _, patch in sorted(ranked, key=lambda pair: -pair[0])]


def _best_patches(cloud: Cloud, balls: Integers, trials: int, rng: np.random.Generator, thin: int) -> list[Patch]:
    """Return the best patch of each ball that has one.

    ``balls`` is (balls, points) and holds rows, from the centre outwards. The first ``thin`` balls count only thin
    patches.
    """
    (count, size), columns, rules = balls.shape, cloud.points.shape[1], cloud.rules
    offsets = cloud.points[balls] - cloud.points[balls[:, :1]]
    radii = np.linalg.norm(offsets[:, -1], axis=1) + 1e-300
    highest = min(rules.dimension or _HIGHEST_DIMENSION, rules.highest_dimension, columns - 1, size // 3)
    widths = np.maximum(2 ** (-np.arange(_BINS) / 2), rules.floor / radii[:, None])
    # The log of the chance that a point of the ball is within each width of a flat of each dimension.
    volumes = (columns - np.arange(highest + 1))[:, None] * np.log(np.minimum(1.5 * widths, 1))[:, None]
    windows = np.maximum(np.arange(_BINS)[:, None] - _WINDOWS, 0)
    log_chances = np.minimum(volumes[..., None] - volumes[:, :, windows], -1e-3)
    log_chances[:thin, :, :_THIN] = -1e-9
    picks = rng.integers(1, size, (count, trials, highest + 1))
    counts = np.arange(size + 1.0)
    surprises, dimensions, near = np.zeros(count), np.zeros(count, np.intp), np.zeros((count, size), bool)
    # Single precision resolves the thinnest bin, and doubles the points that the processor takes at once.
    work, axis = np.empty((columns + 4, size), np.float32), np.empty(columns, np.float32)
    _try_samples(
        np.ascontiguousarray((offsets / radii[:, None, None]).transpose(0, 2, 1), np.float32),
        picks,
        rules.dimension or 1,
        _HIGHEST_SPHERE if rules.degree > 1 and rules.dimension in (None, 1, 2) else 0,
        windows,
        log_chances,
        np.log(-np.expm1(log_chances)),
        xlogy(counts, counts),
        (surprises, dimensions, near),
        (work[4:], *work[:4], axis, np.empty(_BINS, np.intp), np.empty(size, np.intp)),
    )
    return [Patch(surprises[b], balls[b, near[b]], dimensions[b]) for b in np.flatnonzero(surprises > 0)]


@kernel
def _try_samples(
    offsets: Floats,
    picks: Integers,
    lowest: int,
    highest_sphere: int,
    windows: Integers,
    log_chances: Floats,
    log_misses: Floats,
    entropies: Floats,
    results: tuple,
    scratch: tuple,
) -> None:
    """Fill the ``results``: each ball's best surprise, that patch's dimension, and a (balls, points) mask of it.

    ``offsets`` is (balls, columns, points), from the centre in units of the radius. ``picks`` is (balls, trials,
    picks). A trial adds its picks one at a time. With the centre, j of them span a flat of dimension j, and in it a
    sphere of dimension j − 1. ``powers`` holds the power of each point with respect to that sphere, which is zero on
    it.
    """
    count, columns, size = offsets.shape
    best, dimensions, members = results
    residuals, heights, powers, flat, round_, axis, within, chosen = scratch
    longest = picks.shape[2]
    for b in range(count):
        choices = 0
        for t in range(picks.shape[1]):
            for p in range(size):
                powers[p] = 0.0
            for v in range(columns):
                for p in range(size):
                    residuals[v, p] = offsets[b, v, p]
            # The last trials pick among the best points so far, which are far likelier to lie on one set.
            radius, guided = 0.0, 3 * t >= 2 * picks.shape[1]
            for j in range(1, longest + (longest - 1 <= highest_sphere)):
                pick, length = picks[b, t, j - 1], 0.0
                if guided and choices:
                    pick = chosen[pick % choices]
                for v in range(columns):
                    length += residuals[v, pick] ** 2
                length = sqrt(length)
                if length < 1e-5:
                    break
                for p in range(size):
                    heights[p] = flat[p] = 0.0
                for v in range(columns):
                    axis[v] = residuals[v, pick] / length
                    for p in range(size):
                        heights[p] += axis[v] * residuals[v, p]
                for v in range(columns):
                    for p in range(size):
                        residuals[v, p] -= axis[v] * heights[p]
                        flat[p] += residuals[v, p] * residuals[v, p]
                centre = (powers[pick] + length**2) / (2 * length)
                radius += centre**2
                diameter, bend = np.float32(2 * centre), np.float32(1 / (4 * radius))
                for p in range(size):
                    powers[p] += heights[p] * (heights[p] - diameter)
                    round_[p] = flat[p] + powers[p] * powers[p] * bend
                for dimension, squares in ((j, flat), (j - 1, round_)):
                    if dimension < lowest or dimension >= longest or (dimension < j and dimension > highest_sphere):
                        continue
                    surprise, limit = _surprise(
                        squares, j + 1, within, windows, log_chances[b, dimension], log_misses[b, dimension], entropies
                    )
                    if surprise > best[b]:
                        best[b], dimensions[b], choices = surprise, dimension, 0
                        for p in range(size):
                            members[b, p] = squares[p] < limit
                            if p and members[b, p]:
                                chosen[choices] = p
                                choices += 1


@kernel
def _surprise(
    squares: Floats,
    spanning: int,
    within: Integers,
    windows: Integers,
    log_chances: Floats,
    log_misses: Floats,
    entropies: Floats,
) -> tuple[float, float]:
    """Return the greatest surprise of some squared distances from a set, and the squared width at which it is reached.

    The surprise is Chernoff's bound, in nats, on so many of the points in a wider window being within that width. The
    ``spanning`` points are on the set by construction, and do not count.
    """
    best, limit, width, within[0] = 0.0, 0.0, np.float32(1), len(squares) - spanning
    for k in range(1, _BINS):
        count, width = np.int32(0), width / np.float32(2)
        for p in range(len(squares)):
            count = np.int32(count + (squares[p] < width))
        hits = count - spanning
        if hits < 4:
            break
        within[k] = hits
        for w in range(windows.shape[1]):
            total = within[windows[k, w]]
            surprise = entropies[hits] + entropies[total - hits] - entropies[total]
            surprise -= hits * log_chances[k, w] + (total - hits) * log_misses[k, w]
            if surprise > best and hits > total * np.exp(log_chances[k, w]):
                best, limit = surprise, float(width)
    return best, limit
