"""Sets with rational equations, from exact rows or from an exact form, and their way back to floating point."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import mul

import numpy as np
import sympy as sp
from flint import nmod, nmod_mat, nmod_mpoly_ctx

from ..exact import AlgebraicSet, Ideal
from ..exact.arithmetic import Polynomial, ring
from ..exact.budget import checkpoint
from ..exact.groebner.interpolation import TooFewPoints, vanishing_generators
from ..exact.symbolic import as_point, to_flint
from ..polynomials.arrays import Floats, Mask
from ..polynomials.monomials import monomial_count, monomials
from ..polynomials.system import Frame, System
from .echelon import as_fmpq

# Factors part the rows only if this share of them lie on just one. Otherwise a whole component may lie on two.
_ALONE = 0.9
# FLINT sorts factors by their coefficients as 32-bit integers.
_PRIME = 2**31 - 1


@dataclass(frozen=True, eq=False)
class Variety:
    """Minimal ``generators`` by ascending degree, and the exact ``rows`` that gave them, if any did."""

    generators: list[Polynomial]
    dimension: int
    rows: np.ndarray | None = None

    @property
    def degree(self) -> int:
        return int(self.generators[-1].total_degree())

    @property
    def span(self) -> int:
        """The dimension of its affine hull."""
        return self.generators[0].context().nvars() - sum(f.total_degree() == 1 for f in self.generators)

    def system(self, frame: Frame, origin: Floats, axes: Floats) -> System:
        """The set in a frame of its hull, whose coordinates u stand for the point ``origin + axes @ u``."""
        curved, context = [f for f in self.generators if f.total_degree() > 1], ring(frame.span)
        if not curved:
            return System.flat(frame)
        columns = [
            sum(map(mul, map(as_fmpq, slopes), context.gens()), context.constant(as_fmpq(start)))
            for start, slopes in zip(origin, axes, strict=True)
        ]
        exponents = list(map(tuple, monomials(frame.span, self.degree).exponents.tolist()))
        moved = [f.compose(*columns) for f in curved]
        moved = [f / max(map(abs, f.coeffs())) for f in moved]
        coefficients = np.array([[float(f[powers]) for f in moved] for powers in exponents])
        degrees = tuple(int(f.total_degree()) for f in curved)
        for degree in set(degrees):
            own = np.array(degrees) == degree
            coefficients[:, own] = np.linalg.qr(coefficients[:, own])[0]
        return System(frame, coefficients, degrees, frame.span - self.dimension)

    def residuals(self, points: Floats) -> Floats:
        """For each point the greatest value of a generator, over the size of that generator's terms."""
        shares = []
        for f in self.generators:
            powers, coefficients = np.array(f.monoms(), int), np.array([float(c) for c in f.coeffs()])
            size = np.abs(points).max() ** powers.sum(axis=1) @ np.abs(coefficients)
            shares.append(np.abs(np.prod(points[:, None] ** powers, axis=2) @ coefficients) / size)
        return np.max(shares, axis=0)


def satisfied(generators: Sequence[Polynomial], rows: np.ndarray) -> Mask:
    """Whether each exact row is a zero of all the generators."""
    zeros = np.empty(len(rows), bool)
    for index, row in enumerate(rows):
        checkpoint(index % 8 == 0)
        point = as_point(row.tolist(), len(row))
        zeros[index] = not any(f(*point) for f in generators)
    return zeros


def through_rows(rows: np.ndarray, degree: int, split: bool) -> list[Variety]:
    """The set that equations up to this degree define on exact rows or, if ``split``, its components with rows.

    There are none if the rows satisfy no equation, or if some of them lie on no curve.
    """
    if split and len(groups := _by_factors(rows, degree)) > 1:
        return _through_each(groups, degree)
    variables = sp.symbols(f"x:{rows.shape[1]}")
    try:
        generators = vanishing_generators(rows.tolist(), degree, variables)
    except TooFewPoints as error:
        generators = error.generators
    primes = _primes(generators, variables, split) if generators else []
    if len(primes) < 2:
        return [replace(prime, rows=rows) for prime in primes if prime.dimension > 0]
    table = np.array([satisfied(prime.generators, rows) for prime in primes])
    if whole := [prime for prime, on in zip(primes, table, strict=True) if on.all()]:
        return [replace(whole[0], rows=rows)]
    # A prime that has no row of its own only makes up the degree of the equations.
    own = (table & (table.sum(axis=0) == 1)).any(axis=1)
    return _through_each([rows[on] for on in table[own]], degree)


def _through_each(groups: Sequence[np.ndarray], degree: int) -> list[Variety]:
    parts = [through_rows(rows, degree, True) for rows in groups]
    return [variety for part in parts for variety in part] if all(parts) else []


def _by_factors(rows: np.ndarray, degree: int) -> list[np.ndarray]:
    """The rows on each factor of their lowest equation, if there is just one.

    This is done modulo a prime, since over Q the equation of a union can have very long coefficients.
    """
    size = rows.shape[1]
    points = [
        [nmod(x.p, _PRIME) / nmod(x.q % _PRIME or 1, _PRIME) for x in as_point(row, size)] for row in rows.tolist()
    ]
    table, columns = monomials(size, degree), [[nmod(1, _PRIME)] * len(points)]
    for current in range(1, degree + 1):
        checkpoint(len(columns))
        for j in range(len(columns), monomial_count(size, current)):
            columns.append(
                [value * x[table.factors[j]] for value, x in zip(columns[table.parents[j]], points, strict=True)]
            )
        kernel, nullity = nmod_mat(columns, _PRIME).transpose().nullspace()
        if nullity:
            break
    if nullity != 1:
        return []
    terms = {tuple(table.exponents[j].tolist()): int(kernel[j, 0]) for j in range(len(columns))}
    factors = nmod_mpoly_ctx.get(("x", size), modulus=_PRIME).from_dict(terms).factor()[1]
    zeros = np.array([[not f(*map(int, point)) for point in points] for f, _ in factors])
    alone = zeros & (zeros.sum(axis=0) == 1)
    return [rows[on] for on in alone if on.any()] if alone.sum() > _ALONE * len(rows) else []


def _primes(generators: Sequence[sp.Expr], variables: Sequence[sp.Symbol], split: bool) -> list[Variety]:
    """The minimal primes if ``split``, else the ideal. One equation is only factored, however long its numbers."""
    if len(generators) == 1:
        (f,) = to_flint(generators, variables)
        return [Variety([each], len(variables) - 1) for each, _ in (f.factor()[1] if split else [(f, 1)])]
    ideal = Ideal(generators, variables)
    if not split or len(primes := ideal.minimal_primes()) == 1:
        return [Variety(to_flint(generators, variables), ideal.dimension)]
    return [Variety(_minimal(prime.generators, variables), prime.dimension) for prime in primes]


def real_components(exact: AlgebraicSet) -> list[Variety]:
    """The irreducible components over the reals; none if one of them needs irrational coefficients."""
    components = exact.components()
    if not all(poly.domain.is_QQ or poly.domain.is_ZZ for each in components for poly in each.equations):
        return []
    return [Variety(_minimal(each.generators, each.variables), each.dimension) for each in components]


def _minimal(generators: Sequence[sp.Expr], variables: Sequence[sp.Symbol]) -> list[Polynomial]:
    """By ascending degree, those that the earlier ones do not generate."""
    kept: list[sp.Expr] = []
    for generator in sorted(generators, key=lambda f: sp.total_degree(f, *variables)):
        if not kept or generator not in Ideal(kept, variables):
            kept.append(generator)
    return to_flint(kept, variables)
