"""The zeros of a maximal ideal: the real ones as algebraic numbers, and all of them in certified enclosures."""

from dataclasses import dataclass

from flint import acb, acb_poly, arb, arb_poly, fmpq_mat, fmpq_poly

from ..arithmetic import ring, support, univariate
from ..budget import checkpoint
from ..precision import working_precision
from ..primes.projection import BirationalModel
from ..primes.zero_dimensional import QuotientRing
from .roots import RealRoot, complex_roots, enclosed, precisions, real_roots

# Enclosures are narrowed to this many bits, so that their middles round to the nearest floats or their neighbours.
_FLOAT_BITS = 60
# A number below this rounds to the float 0.
_UNDERFLOW = arb(2) ** -1076


@dataclass(frozen=True, eq=False)
class UnivariateRepresentation:
    """The zeros are ``numerators``(t) / ``denominator``(t) at the roots t of ``equation`` (Rouillier 1999)."""

    equation: fmpq_poly
    numerators: list[fmpq_poly]
    denominator: fmpq_poly

    @classmethod
    def of(cls, model: BirationalModel) -> "UnivariateRepresentation":
        """Return the representation of a maximal ideal's zeros.

        Its coefficients are far smaller than those of each coordinate x as a polynomial in t.
        For a functional λ, the series Σ λ(x·tᵏ) / Tᵏ⁺¹ is a fraction over the equation, and x is the ratio of its
        numerator to that for 1 (Bostan, Salvy, Schost 2003).
        """
        prime, equation = model.prime, univariate(model.equation)
        variables = ring(prime.count).gens()
        if all([variables[v] for v in support(f)] == [model.form] for f in prime.nonlinear):
            return cls(equation, [univariate(prime.basis.normal_form(x)) for x in variables], fmpq_poly([1]))
        quotient = QuotientRing(prime)
        functionals = fmpq_mat(quotient.multiplication(model.form).transposed().orbit(quotient.one, quotient.size))
        series = fmpq_mat([quotient.one, *map(quotient.row, variables)]) * functionals.transpose()
        denominator, *numerators = ((equation * fmpq_poly(s[::-1])).right_shift(quotient.size) for s in series.tolist())
        return cls(equation, numerators, denominator)


def real_zeros(model: BirationalModel) -> list[tuple[RealRoot, ...]]:
    """Return the real zeros of a maximal ideal, in the order of the roots of the model's equation."""
    representation, prime = UnivariateRepresentation.of(model), model.prime
    if not (roots := real_roots(representation.equation)):
        return []
    quotient, columns = None, []
    for x in ring(prime.count).gens():
        if (value := prime.basis.normal_form(x)).is_constant():
            columns.append(real_roots(fmpq_poly([0, 1]) - univariate(value)))
        elif x == model.form:
            columns.append(roots)
        else:
            quotient = quotient or QuotientRing(prime)
            columns.append(real_roots(quotient.multiplication(x).minimal_polynomial(quotient.one)))
    return [_real_zero(representation, root, columns) for root in roots]


def _real_zero(
    representation: UnivariateRepresentation, root: RealRoot, columns: list[list[RealRoot]]
) -> tuple[RealRoot, ...]:
    """Return the zero over a root. A narrow enclosure tells which root in its column each coordinate is."""
    bits = precisions()
    while True:
        with working_precision(next(bits)):
            t = root.ball()
            scale, *values = (arb_poly(f)(t) for f in (representation.denominator, *representation.numerators))
            found = [enclosed(value / scale, column) for value, column in zip(values, columns, strict=True)]
        if all(found):
            return tuple(filter(None, found))


def complex_zeros(model: BirationalModel) -> list[list[complex]]:
    """Return all the complex zeros of a maximal ideal, each rounded from an enclosure."""
    representation, bits = UnivariateRepresentation.of(model), precisions()
    while True:
        with working_precision(next(bits)):
            denominator, *numerators = map(acb_poly, (representation.denominator, *representation.numerators))
            zeros = []
            for t in complex_roots(representation.equation):
                checkpoint()
                scale = denominator(t)
                zeros.append(([f(t) / scale for f in numerators], t.imag.is_zero()))
            if all(is_resolved(zero, real) for zero, real in zeros):
                return [list(map(rounded, zero)) for zero, _ in zeros]


def is_resolved(zero: list[acb], real: bool) -> bool:
    """Test whether each part is known to a float's precision or negligible, and a complex zero shows as one."""
    return (real or not all(z.imag.contains(0) for z in zero)) and all(
        (z if part.contains(0) else part).rel_accuracy_bits() >= _FLOAT_BITS or z.abs_upper() < _UNDERFLOW
        for z in zero
        for part in (z.real, z.imag)
    )


def rounded(z: acb) -> complex:
    """Round an enclosure. A part that cannot be told from zero is far below the rounding of the other."""
    return complex(*(0.0 if part.contains(0) else float(part) for part in (z.real, z.imag)))
