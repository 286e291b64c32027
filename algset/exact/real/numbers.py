"""Real algebraic numbers from sympy. FLINT finds each minimal polynomial, and an enclosure picks the root."""

from collections.abc import Callable
from functools import reduce
from itertools import islice
from operator import add, mul

import sympy as sp
from flint import acb, arb, ctx, fmpq_poly, fmpz_poly

from ..arithmetic import Polynomial, evaluated, factors, resultant, ring, univariate
from ..budget import checkpoint
from ..precision import working_precision
from ..symbolic import as_rational
from .roots import RealRoot, complex_roots, enclosed, precisions, real_roots

MOST_DEGREE = 1000
# A number that is still not told from its conjugates after this many doublings of the precision is on a branch cut.
_DOUBLINGS = 9

_S, _T = ring(2).gens()
# Each of these is written in terms of functions that have a rule of their own.
_REWRITTEN: dict[type, Callable[[sp.Expr], sp.Expr]] = {
    sp.sin: lambda angle: sp.cos(sp.pi / 2 - angle, evaluate=False),
    sp.tan: lambda angle: sp.sin(angle) / sp.cos(angle),
    sp.cot: lambda angle: sp.cos(angle) / sp.sin(angle),
    sp.sec: lambda angle: 1 / sp.cos(angle),
    sp.csc: lambda angle: 1 / sp.sin(angle),
    sp.exp: lambda power: sp.cos(power / sp.I) + sp.I * sp.sin(power / sp.I),
    sp.re: lambda z: (z + sp.conjugate(z, evaluate=False)) / 2,
    sp.im: lambda z: (z - sp.conjugate(z, evaluate=False)) / (2 * sp.I),
}
# For each inverse function f, the number exp(i·f(a)).
_ROTATIONS: dict[type, Callable[[sp.Expr], sp.Expr]] = {
    sp.acos: lambda a: a + sp.I * sp.sqrt(1 - a**2),
    sp.asin: lambda a: sp.sqrt(1 - a**2) + sp.I * a,
    sp.atan: lambda a: (1 + sp.I * a) / sp.sqrt(1 + a**2),
}


class NotReal(ValueError):
    """An algebraic number is not real, though a sum or product with others may be."""


def algebraic_numbers(expression: sp.Expr) -> dict[sp.Expr, RealRoot]:
    """The irrational numbers in which an expression is a polynomial over Q."""
    found, pending = {}, [expression]
    while pending:
        node = pending.pop()
        if node.is_Add or node.is_Mul or isinstance(node, sp.Tuple):
            pending += reversed(node.args)
        elif node.is_Pow and node.exp.is_Integer and node.exp >= 0:
            pending.append(node.base)
        elif node.is_number and not (node.is_Rational or node.is_Float or node in found):
            found[node] = as_real_root(node)
    return found


def as_real_root(number: sp.Expr) -> RealRoot:
    polynomial = _minimal_polynomial(number)
    roots = real_roots(polynomial)
    if isinstance(number, sp.CRootOf) and number.index < len(roots):
        return roots[number.index]
    for bits in islice(precisions(), _DOUBLINGS):
        with working_precision(bits):
            value = enclosure(number)
            if not value.imag.contains(0):
                raise NotReal(f"The number {number} is not real.")
            rivals = [] if value.imag.is_zero() else [z for z in complex_roots(polynomial) if not z.imag.is_zero()]
            if not any(map(value.overlaps, rivals)) and (root := enclosed(value.real, roots)):
                return root
    raise _unreadable(number)


def _minimal_polynomial(number: sp.Expr) -> fmpq_poly:
    checkpoint()
    number = _plainer(number)
    if number.is_Rational or number.is_Float:
        return fmpq_poly([-as_rational(number), 1])
    if number is sp.I:
        return fmpq_poly([1, 0, 1])
    if isinstance(number, sp.CRootOf):
        return _of_root(number)
    if isinstance(number, sp.conjugate):
        return _minimal_polynomial(number.args[0])
    if isinstance(number, sp.cos) and (turns := number.args[0] / (2 * sp.pi)).is_Rational:
        _require_degree(turns.q // 2 if turns.q > 100 * MOST_DEGREE else sp.totient(turns.q) // 2, number)
        return fmpq_poly(fmpz_poly.cos_minpoly(turns.q))(fmpq_poly([0, 2]))
    if number.is_Pow and number.exp.is_Rational:
        base, power = _minimal_polynomial(number.base), number.exp
        _require_degree(max(base.degree() * power.q, abs(power.p)), number)
        relation = _S**power.q - _T**power.p if power > 0 else _S**power.q * _T**-power.p - 1
        return _vanishing_factor(resultant(evaluated(base, _T), relation, 1), number)
    if number.is_Add or number.is_Mul:
        first, rest = number.as_two_terms()
        f, g = _minimal_polynomial(first), _minimal_polynomial(rest)
        _require_degree(f.degree() * g.degree(), number)
        if number.is_Add:
            other = evaluated(g, _S - _T)
        else:
            other = ring(2).from_dict({(power, g.degree() - power): c for power, c in enumerate(g.coeffs())})
        return _vanishing_factor(resultant(evaluated(f, _T), other, 1), number)
    raise _unreadable(number)


def enclosure(number: sp.Expr) -> acb:
    """A box around a number whose minimal polynomial has been found, at the working precision."""
    checkpoint()
    number = _plainer(number)
    if number.is_Rational:
        return acb(as_rational(number))
    if number is sp.I:
        return acb(0, 1)
    if isinstance(number, sp.CRootOf):
        if number.index < len(roots := real_roots(_of_root(number))):
            return acb(roots[number.index].ball())
        error = sp.Rational(1, 2**ctx.prec)
        parts = number.eval_rational(error, error).as_real_imag()
        return acb(*(arb(as_rational(part), as_rational(error)) for part in parts))
    if isinstance(number, sp.conjugate):
        return enclosure(number.args[0]).conjugate()
    if isinstance(number, sp.cos):
        return acb(arb.cos_pi_fmpq(as_rational(number.args[0] / sp.pi)))
    if number.is_Pow:
        return enclosure(number.base).root(number.exp.q) ** number.exp.p
    return reduce(add if number.is_Add else mul, map(enclosure, number.args))


def _plainer(number: sp.Expr) -> sp.Expr:
    if type(number) in _REWRITTEN:
        return _plainer(_REWRITTEN[type(number)](*number.args))
    if isinstance(number, sp.cos) and number.has(*_ROTATIONS):
        # The trigonometric solution of a cubic is cos(acos(a)/3 + 2πk/3).
        rotation = sp.Mul(*(_rotation(*term.as_coeff_Mul()) for term in sp.Add.make_args(number.args[0])))
        return sp.Mul(sp.S.Half, rotation + sp.conjugate(rotation, evaluate=False), evaluate=False)
    if isinstance(number, sp.Abs):
        (z,) = number.args
        return sp.Pow(z**2, sp.S.Half, evaluate=False) if z.is_real else sp.sqrt(sp.re(z) ** 2 + sp.im(z) ** 2)
    if isinstance(number, sp.AlgebraicNumber):
        return _plainer(number.as_expr())
    return number.expand(func=True) if isinstance(number, sp.NumberSymbol) else number


def _rotation(multiple: sp.Rational, angle: sp.Expr) -> sp.Expr:
    """exp(i·multiple·angle), for π or an inverse trigonometric function, whose values lie on the principal branch."""
    if angle is sp.pi:
        return sp.Integer(-1) ** multiple
    if type(angle) not in _ROTATIONS or not angle.is_real:
        raise _unreadable(sp.cos(multiple * angle))
    return _ROTATIONS[type(angle)](*angle.args) ** multiple


def _of_root(number: sp.CRootOf) -> fmpq_poly:
    return fmpq_poly([as_rational(c) for c in reversed(number.poly.all_coeffs())])


def _vanishing_factor(multiple: Polynomial, number: sp.Expr) -> fmpq_poly:
    candidates = list(map(univariate, factors(multiple)))
    for bits in islice(precisions(), _DOUBLINGS):
        if len(candidates) == 1:
            return candidates[0]
        with working_precision(bits):
            value = enclosure(number)
            candidates = [f for f in candidates if f.numer()(value).contains(0)]
    raise _unreadable(number)


def _require_degree(degree: int, number: sp.Expr) -> None:
    if degree > MOST_DEGREE:
        raise ValueError(f"The number {number} may have degree {int(degree):,}, above the limit of {MOST_DEGREE:,}.")


def _unreadable(number: sp.Expr) -> ValueError:
    return ValueError(
        f"The coefficient {number} is not rational, nor known to be algebraic. Write it with radicals, with "
        "trigonometric functions of rational multiples of pi, or as a CRootOf."
    )
