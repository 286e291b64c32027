"""Real algebraic numbers as a person would write them: short radicals, in those that were given, or else a CRootOf."""

from collections.abc import Iterator, Mapping, Sequence

import sympy as sp

from ..arithmetic import coefficients, moved
from ..groebner.basis import converted
from ..precision import working_precision
from ..symbolic import to_rational, to_sympy
from .crootof import to_crootof
from .numbers import enclosure
from .roots import RealRoot, precisions, relations

# Radicals are sought in a field of at most this degree, and for coefficients of at most this many bits.
_MOST_DEGREE, _MOST_BITS = 200, 400
# Past this degree, only a polynomial that needs no shift is recognised.
_MOST_SHIFTED = 16


def to_number(root: RealRoot, given: Mapping[RealRoot, sp.Expr]) -> sp.Expr:
    """Return a root as a sympy number: in the ``given`` numbers or short radicals if it can, else as a CRootOf."""
    if root.degree == 1:
        return to_rational(root.rational)
    if root in given:
        return given[root]
    if root.polynomial.numer().height_bits() <= _MOST_BITS:
        own = _matching(root, list(_radicals(list(map(sp.Integer, root.coefficients)))))
        if own is not None and (root.degree == 2 or not given):
            return own
        if (relative := _matching(root, list(_radicals(_over(root, given))))) is not None:
            return relative
        if own is not None:
            return own
    return to_crootof(root)


def _over(root: RealRoot, given: Mapping[RealRoot, sp.Expr]) -> list[sp.Expr]:
    """Return the rising coefficients of the minimal polynomial over the given radicals; none in a large field."""
    radicals = [number for number, written in given.items() if not written.has(sp.CRootOf)]
    if not radicals or root.degree * relations(tuple(radicals)).series.degree > _MOST_DEGREE:
        return []
    size = len(radicals) + 1
    basis = converted(relations((*radicals, root)).basis, ((size - 1,), tuple(range(size - 1))))
    f, lead = basis.polynomials[-1], basis.leads[-1]
    parts = coefficients(f / f[lead], [size - 1])
    names = [given[number] for number in radicals]
    return [to_sympy(moved(parts.get((power,), f * 0), size - 1), names) for power in range(lead[-1] + 1)]


def _radicals(polynomial: Sequence[sp.Expr]) -> Iterator[sp.Expr]:
    """Yield radicals for the real roots, if a shift makes the polynomial linear or quadratic in a power of x."""
    if len(polynomial) < 2:
        return
    degree = len(polynomial) - 1
    shift = sp.expand(-polynomial[-2] / (degree * polynomial[-1]))
    if degree == 1:
        yield shift
        return
    shifted = [c / polynomial[-1] for c in polynomial]
    if shift and degree > _MOST_SHIFTED:
        return
    for start in range(degree if shift else 0):
        for power in range(degree - 1, start - 1, -1):
            shifted[power] = sp.expand(shifted[power] + shift * shifted[power + 1])
    present = [power for power in range(1, degree) if shifted[power] != 0]
    if not present:
        powers, index = [-shifted[0]], degree
    elif [2 * power for power in present] == [degree]:
        middle = -shifted[degree // 2] / 2
        width = sp.sqrt(sp.expand(middle**2 - shifted[0]))
        powers, index = [middle - width, middle + width], degree // 2
    else:
        return
    for power in powers:
        for sign in (1, -1):
            # An even power has two real roots or none, and an odd one has a root of its own sign.
            if (radicand := sp.expand(sign**index * power)).evalf(30).is_positive:
                radical = sp.root(radicand, index)
                yield shift + sign * min(radical, sp.sqrtdenest(radical), key=_nesting)


def _nesting(number: sp.Expr) -> int:
    return int(number.is_Pow) + max(map(_nesting, number.args), default=0)


def _matching(root: RealRoot, candidates: list[sp.Expr]) -> sp.Expr | None:
    """Return the candidate that equals the root, or None. Each candidate is a root of its minimal polynomial."""
    bits = precisions()
    while candidates:
        with working_precision(next(bits)):
            ball = root.ball()
            values = [(number, enclosure(number).real) for number in candidates]
            candidates = [number for number, value in values if value.overlaps(ball)]
            for number, value in values:
                if root.isolates(value):
                    return number
    return None
