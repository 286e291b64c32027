"""The combinatorics of monomial ideals: staircases, Hilbert series and hitting sets."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import le

from flint import fmpz_poly

from ..arithmetic import Monomial
from ..budget import checkpoint
from .packed import packing


def divides(a: Monomial, b: Monomial) -> bool:
    return all(map(le, a, b))


def unit(variable: int, count: int, power: int = 1) -> Monomial:
    return tuple(power * (other == variable) for other in range(count))


def minimal(monomials: Iterable[Monomial]) -> list[Monomial]:
    """The minimal generators of the ideal that the monomials generate."""
    kept: list[Monomial] = []
    for monomial in sorted(set(monomials), key=sum):
        if not any(divides(other, monomial) for other in kept):
            kept.append(monomial)
    return kept


def successors(monomials: Iterable[Monomial]) -> list[Monomial]:
    """The products with one variable, ascending in the graded reverse lexicographic order."""
    products = {(*m[:i], m[i] + 1, *m[i + 1 :]) for m in monomials for i in range(len(m))}
    return sorted(products, key=lambda m: (sum(m), [-power for power in reversed(m)]))


def staircase(leads: Sequence[Monomial], count: int) -> list[Monomial]:
    """The monomials outside a monomial ideal of dimension zero."""
    found: list[Monomial] = []
    layer = [(0,) * count]
    while layer := [m for m in layer if not any(divides(lead, m) for lead in leads)]:
        checkpoint()
        found += layer
        layer = successors(layer)
    return found


@dataclass(frozen=True)
class HilbertSeries:
    """The series numerator(z) / (1 − z)^dimension that counts the monomials outside an ideal, degree by degree."""

    numerator: tuple[int, ...]
    dimension: int

    @classmethod
    def of(cls, numerator: fmpz_poly, count: int) -> "HilbertSeries":
        """The series numerator(z) / (1 − z)^count, in lowest terms."""
        if numerator.is_zero():
            return cls((), -1)
        while numerator(1) == 0:
            numerator, count = numerator // fmpz_poly([1, -1]), count - 1
        return cls(tuple(map(int, numerator.coeffs())), count)

    @property
    def degree(self) -> int:
        return sum(self.numerator)

    def up_to(self, degree: int) -> int:
        """The number of monomials of at most this degree."""
        leading = enumerate(self.numerator[: degree + 1])
        return sum(c * math.comb(degree - power + self.dimension, self.dimension) for power, c in leading)


def hilbert_series(leads: Iterable[Monomial], count: int) -> HilbertSeries:
    packed = packing(count)
    return HilbertSeries.of(packed.numerator(packed.minimal(map(packed.pack, leads))), count)


def hitting_sets(sets: Sequence[frozenset[int]], size: float = math.inf) -> Iterator[frozenset[int]]:
    """Sets of at most ``size`` elements that meet each of ``sets``. Every minimal one is among them."""
    checkpoint()
    forced = frozenset().union(*(members for members in sets if len(members) == 1))
    sets = [members for members in sets if not members & forced]
    if len(forced) + bool(sets) > size:
        return
    if not sets:
        yield forced
        return
    smallest = min(sets, key=len)
    for element in sorted(smallest):
        for rest in hitting_sets([members for members in sets if element not in members], size - len(forced) - 1):
            yield rest | forced | {element}
        sets = [members - {element} for members in sets]
