"""Real algebraic numbers, from and to sympy."""

import sympy as sp
from flint import fmpq_poly

from ..arithmetic import factors, ring, univariate
from ..symbolic import as_rational
from .roots import RealRoot, real_roots


def algebraic_numbers(expression: sp.Expr) -> dict[sp.Expr, RealRoot]:
    """The real roots of rationals and the real CRootOf numbers in an expression."""
    if isinstance(expression, sp.CRootOf) and expression.is_real:
        polynomial = fmpq_poly([as_rational(c) for c in reversed(expression.poly.all_coeffs())])
        return {expression: real_roots(polynomial)[expression.index]}
    if expression.is_Pow and expression.base.is_Rational and expression.base > 0 and expression.exp.is_Rational:
        binomial = ring(1).gen(0) ** expression.exp.q - as_rational(expression.base**expression.exp.p)
        roots = (root for f in factors(binomial) for root in real_roots(univariate(f)))
        return {expression: next(root for root in roots if root.sign_of(fmpq_poly([0, 1])) > 0)}
    return {node: root for argument in expression.args for node, root in algebraic_numbers(argument).items()}


def to_number(root: RealRoot) -> sp.Expr:
    """Radicals where they are short, or else a CRootOf."""
    constant, *middle, top = map(sp.Integer, root.coefficients)
    degree = len(middle) + 1
    if degree == 2:
        return (-middle[0] + (-1) ** (root.index + 1) * sp.sqrt(middle[0] ** 2 - 4 * top * constant)) / (2 * top)
    if not any(middle):
        return root.sign_of(fmpq_poly([0, 1])) * abs(constant / top) ** sp.Rational(1, degree)
    return sp.CRootOf(sp.Poly(root.coefficients[::-1], sp.Dummy("a")), root.index)
