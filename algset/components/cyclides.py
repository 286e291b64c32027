"""A first look for surfaces in space among the cyclides: the quadrics in the coordinates and their squared length.

They include planes, quadrics and tori, with 13 parameters where a quartic has 34. So a small patch of one predicts
much of the rest, and it cannot bend into another set that crosses it.
"""

from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np

from ..fitting.neighbours import nearest, spread
from ..fitting.noise import EFFECT_SIZE
from ..fitting.selection import choose
from ..polynomials.arrays import Floats
from ..polynomials.monomials import monomial_count, monomials
from ..polynomials.system import Frame, System
from .cloud import Cloud
from .component import Component, describe
from .growth import grow
from .irreducible import split
from .merging import FEW
from .mixture import Mixture
from .polish import polished
from .proposals import propose
from .revisions import revise
from .state import State

_ROUNDS = 3
# Neighbourhoods of so many points, out of so many, are on a curve if they are this much longer than wide.
_NEIGHBOURS, _SPARSE, _ELONGATED = 8, 120, 2.8


def may_have_cyclides(cloud: Cloud) -> bool:
    """Whether the rules allow them, and the points are not simply one set."""
    rules = cloud.rules
    if cloud.points.shape[1] != 3 or rules.degree < 4 or rules.frame or rules.dimension == 1:
        return False
    whole = choose(cloud.points[spread(len(cloud), 400)], rules, rules.degree)
    return whole is None or not whole.white or cloud.is_coarse(whole.noise)


def with_cyclides(state: State, count: int | None) -> Mixture:
    """The state's mixture, with the cyclides that are surfaces and leave only noise, or are all ``count`` sets."""
    start = state.mixture
    state.cloud = _among_cyclides(start.cloud)
    state.mixture = Mixture(state.cloud)
    for _ in range(_ROUNDS):
        if not propose(state, whole_first=False):
            break
        state.polish(steps=3)
        # Crisp misfits are sets of other kinds. In more noise they may be cyclides yet.
        if all(c.fit.white or state.cloud.is_crisp(c.noise) for c in state.mixture.components):
            break
        revise(state)
    found, whole = state.mixture.components, state.mixture.accounts_for(count)
    released = (_released(start.cloud, c) for c in found if (whole or c.fit.white) and _is_surface(c))
    return start.replaced([], [component for component in released if component])


def rejoined(mixture: Mixture, rng: np.random.Generator) -> Mixture:
    """Put one cyclide for two surfaces where that is likelier. In heavy noise a torus passes for two ellipsoids."""
    cloud, surfaces = _among_cyclides(mixture.cloud), [c for c in mixture.components if c.system.dimension == 2]
    for pair in combinations(surfaces, 2) if len(surfaces) <= FEW else ():
        owned = mixture.owned(pair)
        rows = np.flatnonzero(owned)
        fit = choose(cloud.points[rows[spread(len(rows), 600)]], cloud.rules)
        if fit is None or fit.noise > EFFECT_SIZE * max(c.noise for c in pair):
            continue
        if (whole := grow(cloud, rows, owned | (mixture.labels < 0), cloud.rules, fit.system)) is None:
            continue
        trial = polished(mixture.replaced(pair, [whole]), steps=6).pruned()
        joined = [c for c in trial.components if c.system.frame.terms is not None]
        if not joined or trial.merit <= mixture.merit or split(cloud, joined[0], pair, rng):
            continue
        if released := _released(mixture.cloud, joined[0]):
            return rejoined(trial.replaced(joined, [released]), rng)
    return mixture


def _among_cyclides(cloud: Cloud) -> Cloud:
    return cloud.under(replace(cloud.rules, degree=4, dimension=2, frame=_frame()))


def _is_surface(component: Component) -> bool:
    """Curves lie on cyclides too."""
    feet = component.projection.feet[component.members[spread(len(component.members), _SPARSE)]]
    balls = feet[nearest(feet, feet, _NEIGHBOURS)[0]]
    extents = np.linalg.svd(balls - balls.mean(axis=1, keepdims=True), compute_uv=False)
    return bool(np.mean(extents[:, 0] > _ELONGATED * extents[:, 1]) < 0.4)


def _released(cloud: Cloud, component: Component) -> Component | None:
    """The same set, in a frame that allows every term."""
    frame = cloud.rules.frame_for(component.fit.points, np.ones(len(component.fit.points)))
    system = component.system.moved_to(frame) if component.system.degree > 1 else System.flat(frame.leading(2))
    return describe(cloud, system, component.members)


@cache
def _frame() -> Frame:
    """Its terms are the monomials up to degree two, |x|² times each coordinate, and |x|⁴. They share no monomial."""
    basis, low = monomials(3, 4), monomial_count(3, 2)

    def times_square(column: Floats) -> Floats:
        product = np.zeros(len(basis))
        for raised in basis.raised.T:
            product[raised[raised[:low]]] += column[:low]
        return product

    units = np.eye(len(basis))
    terms = np.array([*units[:low], *map(times_square, units[1:4]), times_square(times_square(units[0]))])
    return Frame(np.zeros(3), np.eye(3), np.ones(3), terms.T / np.linalg.norm(terms, axis=1))
