"""Factorisation over the complex numbers of a polynomial that is irreducible over Q."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice

from flint import fmpq, fmpq_mat, fmpq_poly, fmpz_mat, nmod, nmod_poly

from ..arithmetic import (
    Monomial,
    Polynomial,
    coefficients,
    composed,
    evaluated,
    factors,
    moved,
    primitive,
    resultant,
    ring,
    support,
    terms,
    univariate,
)
from ..budget import checkpoint
from ..long_calls import call
from ..matrices import LinearMap, kernel, primes_from, require_room


@dataclass(frozen=True, eq=False)
class Splitting:
    """F(x) is a constant times the product of ``factor``(x, a) over the roots a of ``field``.

    The factor is absolutely irreducible, and a is its last variable.
    """

    field: fmpq_poly
    factor: Polynomial

    @property
    def count(self) -> int:
        return self.field.degree()


def split(f: Polynomial) -> Splitting:
    """The absolute factors of an irreducible polynomial."""
    size = f.context().nvars()
    variables = ring(size + 1).gens()
    if len(support(f)) == 1 and f.total_degree() > 1:
        return Splitting(univariate(f), variables[support(f)[0]] - variables[-1])
    whole = Splitting(fmpq_poly([0, 1]), moved(f, size + 1))
    if _is_absolutely_irreducible(whole):
        return whole
    rng, reaches = random.Random(0), count(1)
    while (splitting := _attempt(f, rng, next(reaches))) is None or not is_splitting(splitting, f):
        pass
    return splitting


def is_splitting(splitting: Splitting, f: Polynomial) -> bool:
    """Check a splitting of an irreducible polynomial, by other means than those that found it."""
    size = f.context().nvars()
    modulus = evaluated(splitting.field, ring(size + 1).gen(size))
    if [g.total_degree() for g in factors(modulus)] != [splitting.count]:
        return False
    norm = moved(resultant(modulus, splitting.factor, size), size)
    return primitive(norm) == primitive(f) and _is_absolutely_irreducible(splitting)


def _is_absolutely_irreducible(splitting: Splitting) -> bool:
    """True is a proof: modulo a prime, a plane section of the same degree is irreducible and has a smooth point.

    Conjugate factors over a finite field share their rational points, which are then singular. If the factor is
    absolutely irreducible, each fibre has a simple root with a chance of about 1/degree at least.
    """
    f, size = primitive(splitting.factor), splitting.factor.context().nvars() - 1
    degree = max(sum(monomial[:-1]) for monomial, _ in terms(f))
    if degree == 1:
        return True
    rng = random.Random(0)
    for prime, root in islice(_places(splitting.field), 3):
        chart = [*([rng.randrange(prime) for _ in range(3)] for _ in range(size)), [0, 0, int(root)]]
        abscissas = [rng.randrange(prime) for _ in range(40 * degree)]
        if call("smooth section", f, prime, chart, abscissas, degree, bits=degree**2 * (4 * degree + len(f) // 16)):
            return True
    return False


def _places(field: fmpq_poly) -> Iterator[tuple[int, nmod]]:
    """Large primes modulo which the polynomial keeps its degree and has a root, with that root."""
    integral = field.numer()
    for prime in primes_from(2**31):
        if integral.leading_coefficient() % prime:
            yield from ((prime, root) for root, _ in nmod_poly(integral, prime).roots()[:1])


def _attempt(f: Polynomial, rng: random.Random, reach: int) -> Splitting | None:
    """Factor in random coordinates, or give up when they are unlucky.

    The coordinates make f monic in t, with an irreducible fibre over the origin. The field of the fibre contains that
    of the factors. A plane section finds this subfield, and the fibre's factor over it lifts to a factor of f.
    """
    size, degree, main = f.context().nvars(), int(f.total_degree()), support(f)[0]
    *variables, a = ring(size + 1).gens()
    t = variables[main]
    shifts = [t * 0 if x == t else rng.randint(-reach, reach) * t + rng.randint(-reach, reach) for x in variables]
    monic = composed(f, [x + shift for x, shift in zip(variables, shifts, strict=True)])
    w, s = ring(2).gens()
    curve = primitive(composed(monic, [*(s if x == t else rng.randint(1, reach + 1) * w for x in variables), w * 0]))
    if [g.total_degree() for g in factors(curve.subs({0: 0}))] != [degree]:
        return None
    fibre = univariate(curve.subs({0: 0})) / curve[0, degree]
    residue = _residue(curve, rng) * _inverse(fibre.derivative(), fibre) % fibre
    field = _minimal_polynomial(residue, fibre)
    monic /= monic[(t**degree).monomial(0)]
    factor = _lifted(monic, main, field, residue, fibre)
    if factor is None:
        return None
    return _simplified(field, composed(factor, [*(x - shift for x, shift in zip(variables, shifts, strict=True)), a]))


def _residue(curve: Polynomial, rng: random.Random) -> fmpq_poly:
    """g(0, t) for a random closed form (g·dt + h·dw) / curve with g and h of lower degree (Ruppert 1986, Gao 2003).

    Such a form is Σ λᵢ·d log Gᵢ over the absolute factors Gᵢ, so g / ∂ₜcurve equals λᵢ on the factor Gᵢ.
    """
    degree = int(curve.total_degree())
    require_room(degree * (2 * degree + 1), degree * (degree + 1))
    monomials = [(i, j) for i in range(degree) for j in range(degree - i)]
    products = ((i, j) for i in range(2 * degree) for j in range(2 * degree - i))
    rows: dict[Monomial, int] = {monomial: row for row, monomial in enumerate(products)}
    system = fmpz_mat(len(rows), 2 * len(monomials))
    for column, (variable, monomial) in enumerate((variable, m) for variable in (0, 1) for m in monomials):
        checkpoint()
        g = ring(2).term(1, monomial)
        for product, coefficient in terms(g.derivative(variable) * curve - g * curve.derivative(variable)):
            system[rows[product], column] = coefficient.p
    return sum((rng.randint(-99, 99) * fmpq_poly(form[:degree]) for form in kernel(fmpq_mat(system))), fmpq_poly())


def _lifted(f: Polynomial, main: int, field: fmpq_poly, a: fmpq_poly, fibre: fmpq_poly) -> Polynomial | None:
    """The monic factor of ``f`` over Q(a) that passes through the fibre's root t, by Hensel lifting."""
    variables = f.context().gens()
    degree, t = fibre.degree() // field.degree(), fmpq_poly([0, 1])
    exponents = [(i, j) for i in range(degree) for j in range(field.degree())]
    basis = [t**i * power % fibre for i in range(degree) for power in _powers(a, fibre, field.degree())]

    def over_subfield(element: fmpq_poly) -> Polynomial:
        weights = zip(_coordinates([element % fibre], basis)[0], exponents, strict=True)
        return sum((c * variables[main] ** i * variables[-1] ** j for c, (i, j) in weights), f * 0)

    modulus = evaluated(field, variables[-1])
    start = variables[main] ** degree - over_subfield(t**degree)
    slope = sum(c * t ** m[main] * a ** m[-1] for m, c in terms(start.derivative(main)))
    inverse_cofactor = over_subfield(slope * _inverse(fibre.derivative(), fibre))
    factor = start
    for order in range(1, degree + 1):
        parts = terms(_remainder(f, factor, main, modulus))
        error = f.context().from_dict({m: c for m, c in parts if sum(m[:-1]) - m[main] == order})
        factor += _remainder(error * inverse_cofactor, start, main, modulus)
    return factor if _remainder(f, factor, main, modulus).is_zero() else None


def _remainder(f: Polynomial, monic: Polynomial, main: int, modulus: Polynomial) -> Polynomial:
    """Division by a polynomial that is monic in the main variable, over the number field."""
    t, degree = f.context().gen(main), monic.degrees()[main]
    f %= modulus
    while (top := f.degrees()[main]) >= degree:
        checkpoint()
        f = (f - (f // t**top) * t ** (top - degree) * monic) % modulus
    return f


def _simplified(field: fmpq_poly, factor: Polynomial) -> Splitting:
    """Scale the factor to be monic, and let its simplest coefficient generate the field: x − √2·y, say."""
    context = factor.context()
    size = context.nvars() - 1
    by_monomial = {m: univariate(c) for m, c in coefficients(factor, range(size)).items()}
    scale = _inverse(by_monomial[max(by_monomial, key=lambda m: (sum(m), m))], field)
    values = [value * scale % field for value in by_monomial.values()]
    options = [(_minimal_polynomial(value, field), value) for value in (*values, fmpq_poly([0, 1]))]
    simplest, generator = min(options, key=lambda option: (-option[0].degree(), option[0].numer().height_bits()))
    rewritten = zip(by_monomial, _coordinates(values, _powers(generator, field, field.degree())), strict=True)
    return Splitting(simplest, context.from_dict({(*m, j): c for m, row in rewritten for j, c in enumerate(row)}))


def _inverse(element: fmpq_poly, modulus: fmpq_poly) -> fmpq_poly:
    height = max(element.numer().height_bits(), modulus.numer().height_bits())
    return call("inverse", element, modulus, bits=modulus.degree() ** 2 * height)


def _powers(element: fmpq_poly, modulus: fmpq_poly, how_many: int) -> list[fmpq_poly]:
    powers = [fmpq_poly([1])]
    while len(powers) < how_many:
        checkpoint()
        powers.append(powers[-1] * element % modulus)
    return powers


def _minimal_polynomial(element: fmpq_poly, modulus: fmpq_poly) -> fmpq_poly:
    size = modulus.degree()
    products = [element.left_shift(power) % modulus for power in range(size)]
    return LinearMap(fmpq_mat(_rows(products, size))).minimal_polynomial(_rows([fmpq_poly([1])], size)[0])


def _coordinates(elements: Sequence[fmpq_poly], basis: Sequence[fmpq_poly]) -> list[list[fmpq]]:
    """The elements of a number field in a basis of it."""
    matrix, targets = (fmpq_mat(_rows(vectors, len(basis))).transpose() for vectors in (basis, elements))
    return matrix.solve(targets).transpose().tolist()


def _rows(elements: Sequence[fmpq_poly], size: int) -> list[list[fmpq]]:
    return [[element[power] for power in range(size)] for element in elements]
