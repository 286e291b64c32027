"""Which conjugates of a prime give the constants of some equations their own values, and not those of conjugates."""

import random
from collections.abc import Sequence
from itertools import count

from flint import acb, acb_poly, fmpq

from ..arithmetic import Point, coefficients, factors, restricted, substituted
from ..precision import working_precision
from ..primes.absolute import Splitting
from ..primes.projection import BirationalModel
from .points import UnivariateRepresentation
from .roots import RealRoot, complex_roots, enclosed, precisions, real_roots, value_at


def with_constants(
    model: BirationalModel, splitting: Splitting, roots: Sequence[RealRoot], constants: Sequence[RealRoot]
) -> list[RealRoot]:
    """The real conjugates on which the last variables equal the constants. One point of each conjugate tells."""
    if not roots:
        return []
    base, fibre = _irreducible_fibre(model)
    size, representation = len(base), UnivariateRepresentation.of(fibre)
    by_power = coefficients(substituted(splitting.factor, enumerate(base)), [size])
    factor = [restricted(by_power.get((k,), splitting.factor * 0), [size + 1]) for k in range(max(by_power)[0] + 1)]
    kept, pending, bits = [], list(roots), precisions()
    while pending:
        with working_precision(next(bits)):
            zeros = complex_roots(representation.equation)
            for root in list(pending):
                conjugate = acb_poly([acb(value_at(c, [root])) for c in factor])
                own = [t for t in zeros if conjugate(t).contains(0)]
                if len(own) == len(factor) - 1 and all(values := _last_values(representation, own[0], constants)):
                    pending.remove(root)
                    kept += [root] * (values == list(constants))
    return [root for root in roots if root in kept]


def _irreducible_fibre(model: BirationalModel) -> tuple[Point, BirationalModel]:
    """Hilbert's irreducibility theorem says that most fibres are."""
    rng, reaches = random.Random(0), count(10)
    while True:
        base = tuple(fmpq(rng.randint(1, next(reaches))) for _ in model.free)
        equation, fibre = model.fibre_equation(base), model.projection.fibre(base)
        if equation is not None and fibre is not None and factors(equation) == [equation]:
            return base, BirationalModel(fibre, (), model.form, equation)


def _last_values(
    representation: UnivariateRepresentation, t: acb, constants: Sequence[RealRoot]
) -> list[RealRoot | None]:
    """The last coordinates of a zero, each a real conjugate of its constant; None where the precision is too low."""
    scale = acb_poly(representation.denominator)(t)
    return [
        enclosed((acb_poly(f)(t) / scale).real, real_roots(constant.polynomial))
        for f, constant in zip(representation.numerators[-len(constants) :], constants, strict=True)
    ]
