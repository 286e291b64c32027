"""The equations of a fitted set in the user's coordinates."""

import flint
import sympy as sp

from ..fitting.spectrum import complement
from ..polynomials.arrays import Floats
from ..polynomials.system import System


def equations(system: System, units: Floats, variables: tuple[sp.Symbol, ...]) -> tuple[sp.Poly, ...]:
    frame, ring = system.frame, flint.fmpq_mpoly_ctx.get(("x", len(variables)), "deglex")

    def exact(value: float) -> flint.fmpq:
        return flint.fmpq(*float(value).as_integer_ratio())

    centred = [x * exact(1 / u) - exact(o) for x, u, o in zip(ring.gens(), units, frame.origin, strict=True)]
    forms = [sum(exact(a) * x for a, x in zip(axis, centred, strict=True)) for axis in (frame.axes / frame.scales).T]
    found = [sum(exact(a) * x for a, x in zip(axis, centred, strict=True)) for axis in complement(frame.axes).T]
    inner = flint.fmpq_mpoly_ctx.get(("u", frame.span), "deglex")
    for column in system.coefficients.T:
        terms = zip(system.monomials.exponents.tolist(), column, strict=True)
        found.append(inner.from_dict({tuple(e): exact(c) for e, c in terms}).compose(*forms, ctx=ring))
    field = sp.RealField(200)
    return tuple(
        sp.Poly.from_dict({tuple(map(int, e)): field(int(c.p)) / int(c.q) for e, c in f.terms()}, *variables, domain=field)
        for f in found
    )
