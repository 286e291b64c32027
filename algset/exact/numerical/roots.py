"""All the roots of a square system, without a Gröbner basis.

By Bézout's theorem, the degrees of the components of the zero set add up to at most the product of the polynomials'
degrees. So once that many distinct roots are proved, there is no other zero, isolated or not.
"""

import math
from collections.abc import Sequence
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np
from flint import acb, arb, fmpq, fmpq_mat

from ..arithmetic import Monomial, Polynomial, composed, terms
from ..budget import checkpoint
from ..groebner.flint_ideal import FlintIdeal
from ..matrices import kernel
from ..precision import working_precision
from ..real.points import is_resolved, rounded
from ..real.roots import precisions
from .homotopy import approximate_roots
from .krawczyk import KrawczykTest

# With fewer paths than the first of these, exact algebra is as quick. The second bounds the memory.
_LEAST_PATHS, _MOST_PATHS = 12, 20_000
# So many coordinate subspaces are searched for zeros at infinity, the smallest first.
_MOST_SUBSPACES = 1000
# Roots far from the origin are sought again about their centre, if that shrinks their volume by this factor.
_SHRINKING = 100
# Enough rounds of Krawczyk's test, each at twice the precision, to show that a coordinate is below the least float.
_MOST_ROUNDS = 7
# Rounded roots are distinct if a coordinate differs by this share, which is far above the error of rounding.
_DISTINCT = 2.0**-44


def certified_roots(ideal: FlintIdeal) -> list[list[complex]] | None:
    """Return all the complex roots, each rounded from a proved enclosure, or None if this method cannot prove them.

    It suits as many generators as variables, with simple roots and few or none at infinity.
    """
    system = ideal.generators
    paths = math.prod(int(f.total_degree()) for f in system)
    if not 1 < len(system) == ideal.count or not _LEAST_PATHS <= paths <= _MOST_PATHS or _is_deficient(system):
        return None
    frame = _Frame.about([fmpq()] * len(system), system)
    roots = _proved_roots(frame)
    if len(roots) < paths:
        centred = _Frame.about(_centre(system), system)
        if math.prod(centred.units) * _SHRINKING < math.prod(frame.units):
            roots = max(roots, _proved_roots(centred), key=len)
    if not roots:
        return None
    # Where some paths led to infinity, the Gröbner basis counts the roots.
    complete = len(roots) == paths or (ideal.dimension == 0 and len(roots) == ideal.series.degree)
    return roots if complete else None


class _Frame(NamedTuple):
    """A ``system`` in new variables u, where x = ``origin`` + ``units``·u, so that its roots have a size near 1."""

    origin: Sequence[fmpq]
    units: Sequence[fmpq]
    system: Sequence[Polynomial]

    @classmethod
    def about(cls, origin: Sequence[fmpq], system: Sequence[Polynomial]) -> "_Frame":
        variables = system[0].context().gens()
        if any(origin):
            system = [composed(f, [x + c for x, c in zip(variables, origin, strict=True)]) for f in system]
        units = _units(system)
        scaled = [x * unit for x, unit in zip(variables, units, strict=True)]
        return cls(origin, units, [f.compose(*scaled) for f in system])


def _proved_roots(frame: _Frame) -> list[list[complex]]:
    """Return the roots that can be found and proved in this frame, or none if they are not plainly distinct."""
    try:
        approximations = approximate_roots([_in_floats(f) for f in frame.system])
    except np.linalg.LinAlgError:
        return []
    test = KrawczykTest(frame.system)
    roots = list(filter(None, (_proved(test, point, frame) for point in approximations.tolist())))
    return roots if _are_distinct(np.array(roots)) else []


def _is_deficient(system: Sequence[Polynomial]) -> bool:
    """Test whether missing terms force zeros at infinity, so that many paths would be followed in vain.

    They do if, on the span of some k axes, fewer than k of the forms of highest degree are nonzero.
    """
    supports = [
        {frozenset(v for v, power in enumerate(m) if power) for m, _ in terms(f) if sum(m) == f.total_degree()}
        for f in system
    ]
    size = len(system)
    subspaces = (frozenset(axes) for count in range(1, size) for axes in combinations(range(size), count))
    return any(
        sum(any(map(axes.issuperset, own)) for own in supports) < len(axes)
        for axes in islice(subspaces, _MOST_SUBSPACES)
    )


def _centre(system: Sequence[Polynomial]) -> list[fmpq]:
    """Return the origin that best cancels the terms one degree below the highest. It is near the roots' mean."""
    size, rows = len(system), []
    for f in system:
        degree = f.total_degree()
        f = f / max(abs(c) for m, c in terms(f) if sum(m) == degree)
        # Moving the origin along an axis adds the derivative to these terms.
        columns = [*map(f.derivative, range(size)), f]
        monomials = {m for g in columns for m, _ in terms(g) if sum(m) == degree - 1}
        rows += [[g[monomial] for g in columns] for monomial in monomials]
    conditions = fmpq_mat(rows)
    normal_equations = (conditions.transpose() * conditions).tolist()[:size]
    return kernel(fmpq_mat(normal_equations))[-1][:size]


def _units(system: Sequence[Polynomial]) -> list[fmpq]:
    """Return a power of two as the unit of each variable.

    Least squares in the logarithms make the coefficients of each polynomial as equal as they can be (Morgan 1987).
    """
    blocks = []
    for f in system:
        rows = np.array([(*m, c.p.bit_length() - c.q.bit_length()) for m, c in terms(f)], float)
        blocks.append(rows - rows.mean(axis=0))
    rows = np.vstack(blocks)
    exponents = np.linalg.lstsq(rows[:, :-1], -rows[:, -1])[0]
    return [fmpq(2) ** round(exponent) for exponent in exponents.tolist()]


def _in_floats(f: Polynomial) -> dict[Monomial, float]:
    return {monomial: float(c) for monomial, c in terms(f / max(map(abs, f.coeffs())))}


def _proved(test: KrawczykTest, approximation: list[complex], frame: _Frame) -> list[complex] | None:
    """Return the root near an approximation, in the original variables, or None if no simple root is proved there."""
    point = list(map(acb, approximation))
    for bits in islice(precisions(), _MOST_ROUNDS):
        with working_precision(bits):
            point, proved, real = test(point)
            if not proved:
                return None
            local = [acb(z.real) for z in point] if real else point
            root = [z * arb(unit) + arb(c) for z, unit, c in zip(local, frame.units, frame.origin, strict=True)]
            if is_resolved(root, real):
                return list(map(rounded, root))
    return None


def _are_distinct(roots: np.ndarray) -> bool:
    """Test whether the rounded roots differ by more than rounding could explain, so that the true ones differ too."""
    if not np.isfinite(roots).all():
        return False
    margins = _DISTINCT * np.abs(roots) + np.finfo(float).tiny
    for index in range(1, len(roots)):
        checkpoint()
        if not (np.abs(roots[:index] - roots[index]) > margins[index]).any(axis=1).all():
            return False
    return True
