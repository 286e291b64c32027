"""Block orders of monomials, and the integer polynomials that FLINT divides in them."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate

from flint import fmpq_mpoly, fmpq_mpoly_ctx, fmpz_mpoly, fmpz_mpoly_ctx

from ..arithmetic import Monomial, Polynomial, ring
from .packed import FIELD, WIDTH, packing

Blocks = tuple[tuple[int, ...], ...]


class Order:
    """A monomial order: earlier blocks of variables dominate, and each block is graded reverse lexicographic.

    FLINT has no block orders. But such an order compares partial sums of exponents lexicographically, so those sums
    go in front as further exponents. That map respects products and divisibility, so FLINT's division in its
    lexicographic order is division in ours.
    """

    def __init__(self, blocks: Blocks) -> None:
        self.blocks = blocks
        self.count = count = sum(map(len, blocks))
        self.packing = packing(count)
        self.is_graded = blocks == (tuple(range(count)),)
        self._sequence = [variable for block in blocks for variable in block]
        ends = [0, *accumulate(WIDTH * len(block) for block in blocks)]
        self._masks = [(1 << ends[index + 1]) - (1 << ends[index]) for index in range(len(blocks))]
        size, kind = (count, "degrevlex") if self.is_graded else (2 * count, "lex")
        self.context = fmpz_mpoly_ctx.get(("x", size), kind)
        self._rational = fmpq_mpoly_ctx.get(("x", size), kind)
        if not self.is_graded:
            units = ([int(other == variable) for other in range(count)] for variable in range(count))
            self._images = [self.context.term(1, self._exponents(unit)) for unit in units]
            self._preimages = [ring(count).constant(1)] * count + [ring(count).gen(v) for v in self._sequence]

    def key(self, monomial: int) -> list[int]:
        """Larger packed monomials have larger keys."""
        key: list[int] = []
        for mask in self._masks:
            key += (monomial & mask) % FIELD, -(monomial & mask)
        return key

    def lead(self, f: fmpz_mpoly) -> int:
        """The leading monomial, packed with the variables in the sequence of the blocks."""
        return self.packing.pack(list(map(int, f.monomial(0)[-self.count :] if self.count else ())))

    def monomial(self, packed: int) -> Monomial:
        exponents = self.packing.unpack(packed)
        return exponents if self.is_graded else tuple(e for _, e in sorted(zip(self._sequence, exponents, strict=True)))

    def encode(self, f: fmpz_mpoly) -> fmpz_mpoly:
        return f if self.is_graded else f.compose(*self._images)

    def decode(self, f: fmpz_mpoly) -> Polynomial:
        rational = fmpq_mpoly(f, self._rational)
        return rational if self.is_graded else rational.compose(*self._preimages)

    def _exponents(self, monomial: Sequence[int]) -> Monomial:
        sums = (s for block in self.blocks for s in reversed([*accumulate(monomial[v] for v in block)]))
        return (*sums, *(monomial[v] for v in self._sequence))


block_order = lru_cache(maxsize=1000)(Order)


@cache
def graded_order(count: int) -> Order:
    return block_order((tuple(range(count)),))


def denominator(f: Polynomial) -> int:
    return math.lcm(*(int(c.q) for c in f.coeffs()))


def integral(f: Polynomial, spare: bool = False) -> fmpz_mpoly:
    """``f`` times its denominator, perhaps in a ring with a ``spare`` last variable."""
    if spare:
        f = f.project_to_context(ring(f.context().nvars() + 1))
    coefficients = (f * denominator(f)).coeffs()
    context = graded_order(f.context().nvars()).context
    return context.from_dict(dict(zip(f.monoms(), (c.p for c in coefficients), strict=True)))
