"""Monomials packed into one integer, so that a test of divisibility or an lcm is a few operations on that integer.

Each exponent has a field of 32 bits. The top bit of a field is a guard: set before a subtraction, it survives exactly
where no borrow was needed (Bachmann and Schönemann 1998). A product is a sum, so a divisor is never the larger.
"""

import struct
from collections.abc import Iterable, Sequence
from functools import cache

from flint import fmpz_poly

from ..arithmetic import Monomial
from ..budget import BudgetExceeded, checkpoint

WIDTH = 32
FIELD = (1 << WIDTH) - 1
_MOST_DEGREE = 1 << WIDTH - 3


def degree(monomial: int) -> int:
    return monomial % FIELD


class Packing:
    """The packed monomials in ``count`` variables."""

    def __init__(self, count: int) -> None:
        self._format = struct.Struct(f"<{count}I")
        self._ones = self.pack([1] * count)
        self.guards = self._ones << WIDTH - 1

    def pack(self, exponents: Sequence[int]) -> int:
        if sum(exponents) > _MOST_DEGREE:
            raise BudgetExceeded(f"The exact computation needs a degree above the limit of {_MOST_DEGREE:,}.")
        return int.from_bytes(self._format.pack(*exponents), "little")

    def unpack(self, monomial: int) -> Monomial:
        return self._format.unpack(monomial.to_bytes(self._format.size, "little"))

    def divides(self, a: int, b: int) -> bool:
        return (b | self.guards) - a & self.guards == self.guards

    def quotients(self, monomials: Iterable[int], divisor: int) -> list[int]:
        """lcm(m, divisor) / divisor for each monomial m."""
        guards = self.guards
        offset = guards - divisor
        return [(d := m + offset) & (kept := d & guards) - (kept >> WIDTH - 1) for m in monomials]

    def minimal(self, monomials: Iterable[int]) -> list[int]:
        """The minimal generators of the ideal that the monomials generate."""
        guards, variables = self.guards, 0
        kept: list[int] = []
        others: list[int] = []
        for monomial in sorted(set(monomials)):
            # Most are multiples of a single variable among them, which one mask shows.
            if monomial & variables:
                continue
            guarded = monomial | guards
            for other in others:
                if guarded - other & guards == guards:
                    break
            else:
                kept.append(monomial)
                if monomial % FIELD == 1:
                    variables |= monomial * FIELD
                else:
                    others.append(monomial)
        return kept

    def numerator(self, leads: Sequence[int]) -> fmpz_poly:
        """The numerator of the Hilbert series of minimal generators.

        It follows Bigatti's recursion (1997): with a pivot p, N(I) = N(I + p) + z^deg p · N(I : p).
        """
        checkpoint()
        supports = [(lead | self.guards) - self._ones & self.guards for lead in leads]
        once = twice = 0
        for support in supports:
            twice |= once & support
            once |= support
        product, linked = fmpz_poly([1]), []
        for lead, support in zip(leads, supports, strict=True):
            if support & twice:
                linked.append(lead)
            else:
                product -= product.left_shift(lead % FIELD)
        if not linked:
            return product
        uses = self.unpack(sum(supports) >> WIDTH - 1)
        shift = WIDTH * uses.index(max(uses))
        powers = sorted(power for lead in linked if 0 < (power := lead >> shift & FIELD) < lead % FIELD)
        power = powers[len(powers) // 2]
        total = [lead for lead in linked if lead >> shift & FIELD < power] + [power << shift]
        quotient = self.minimal(self.quotients(linked, power << shift))
        return product * (self.numerator(total) + self.numerator(quotient).left_shift(power))


packing = cache(Packing)
