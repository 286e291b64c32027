"""Real algebraic numbers as sympy's own ``CRootOf``, with the isolating intervals that are already known.

sympy's constructor would factor the polynomial and isolate its roots again, which takes minutes at a high degree or
with close roots. A subclass of ``CRootOf`` is no way out, because sympy's functions test for the exact class. So the
intervals go into the cache where sympy looks for them.
"""

from functools import cached_property
from typing import Any

import sympy as sp
from flint import fmpq, fmpq_poly
from sympy.polys.rootisolation import RealInterval
from sympy.polys.rootoftools import _reals_cache

from .roots import Interval, RealRoot, narrowed, real_roots

_LETTER = sp.Dummy("a")


def to_crootof(root: RealRoot) -> sp.CRootOf:
    """Return an irrational number as a ``CRootOf`` that is quick to evaluate and to compare."""
    polynomial = sp.PurePoly(root.coefficients[::-1], _LETTER)
    if polynomial not in _reals_cache:
        conjugates = real_roots(root.polynomial)
        _reals_cache[polynomial] = [_FlintInterval(root.polynomial, other.interval()) for other in conjugates]
    return sp.CRootOf._new(polynomial, root.index)


class _FlintInterval(RealInterval):
    """An isolating interval that sympy can use, and that FLINT narrows by twice as many bits at each step."""

    def __init__(self, polynomial: fmpq_poly, ends: Interval, halvings: int = 16) -> None:
        self._polynomial, self._given_ends, self._halvings = polynomial, ends, halvings

    @cached_property
    def _ends(self) -> Interval:
        """The ends, narrowed until zero lies outside: sympy's tolerances are relative to the interval's centre."""
        low, high = self._given_ends
        halvings = 1
        while low <= 0 <= high:
            low, high = narrowed(self._polynomial, low, high, halvings)
            halvings *= 2
        return low, high

    @property
    def a(self) -> Any:
        return _to_domain(self._ends[0])

    @property
    def b(self) -> Any:
        return _to_domain(self._ends[1])

    @property
    def args(self) -> tuple[fmpq_poly, Interval]:
        return self._polynomial, self._ends

    def _inner_refine(self) -> "_FlintInterval":
        ends = narrowed(self._polynomial, *self._ends, self._halvings)
        return _FlintInterval(self._polynomial, ends, 2 * self._halvings)


def _to_domain(value: fmpq) -> Any:
    return sp.QQ(int(value.p), int(value.q))
