"""Multigraded implicitisation (Cummings and Hollering 2023).

The ideal of an image has generators whose monomials all have one weight, for any grading that the map respects. So the
monomials of a degree fall into blocks by weight, and the equations in a block are the kernel of a small matrix of
their values at random points. It is found modulo primes, lifted to Q, and checked by substitution.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, reduce
from itertools import chain, combinations_with_replacement, groupby
from math import comb
from operator import mul

import numpy as np
import sympy as sp
from flint import fmpq, nmod_mat

from ..arithmetic import Polynomial, primitive, ring
from ..budget import BudgetExceeded, checkpoint, counting
from ..groebner.flint_ideal import FlintIdeal
from ..matrices import lifted, pivots, require_room
from .rational_map import Form, ModularMap, RationalMap, Word

# The monomials of all the degrees together may have so many factors.
MOST_FACTORS = 30_000_000
# The steps allowed for the Gröbner bases that show generators of an inhomogeneous ideal to be redundant.
_PRUNING_STEPS = 5000


def generators_up_to(coordinates: Sequence[sp.Expr], degree: int) -> list[Polynomial]:
    """Return minimal generators for the polynomials of at most this degree that vanish on the image of a map."""
    parametrisation = RationalMap(coordinates)
    grading = _Grading(next(parametrisation.reductions()))
    linear = _new_forms(parametrisation, grading, range(parametrisation.size), 1, [])
    # A linear equation gives its last coordinate in terms of the others, so no further generator needs that one.
    free = sorted(set(range(parametrisation.size)) - {max(form)[0] for form in linear})
    # The image is a point if only the constant coordinate is free.
    degree = degree if len(free) > 1 else 1
    if len(free) * comb(len(free) + degree, degree - 1) > MOST_FACTORS:
        raise ValueError(
            f"The monomials up to degree {degree} have more than the limit of {MOST_FACTORS:,} factors in all. "
            "Pass a lower degree, or none for the whole ideal."
        )
    forms: list[Form] = []
    for reached in range(2, degree + 1):
        forms += _new_forms(parametrisation, grading, free, reached, forms)
    generators = [_polynomial(form, len(coordinates)) for form in (*linear, *forms)]
    is_homogeneous = all(len({word.count(0) for word in form}) == 1 for form in forms)
    return generators if is_homogeneous else _pruned(generators)


class _Grading:
    """The weights of the coordinates. They are residues modulo a prime, since only equality of weights matters."""

    def __init__(self, reduction: ModularMap) -> None:
        self.prime, self._weights = reduction.prime, reduction.weights()

    def weight(self, word: Word) -> int:
        return sum(self._weights[v] for v in word) % self.prime

    def blocks(self, variables: Sequence[int], degree: int) -> Iterator[list[Word]]:
        """Yield the monomials of each weight, in rising order.

        Above degree one a block of one monomial is skipped: it is an equation only if one of its factors is.
        """
        letters = chain.from_iterable(combinations_with_replacement(variables, degree))
        words = np.fromiter(letters, np.int32).reshape(-1, degree)
        weights, sums = np.array(self._weights, np.int64), np.zeros(len(words), np.int64)
        for column in words.T:
            checkpoint()
            sums = (sums + weights[column]) % self.prime
        order = np.argsort(sums, kind="stable")
        _, starts, sizes = np.unique(sums[order], return_index=True, return_counts=True)
        kept = sizes >= min(degree, 2)
        for start, size in zip(starts[kept], sizes[kept], strict=True):
            require_room(int(size), int(size))
            yield list(map(tuple, words[order[start : start + size]].tolist()))


def _new_forms(
    parametrisation: RationalMap, grading: _Grading, variables: Sequence[int], degree: int, lower: Sequence[Form]
) -> list[Form]:
    """Return a basis of the equations of one degree in some variables, modulo the multiples of the ``lower`` ones."""
    multiples = defaultdict(list)
    for form in lower:
        word = next(iter(form))
        for factor in combinations_with_replacement(variables, degree - len(word)):
            checkpoint()
            multiples[grading.weight(word + factor)].append((form, factor))
    found = []
    for block in grading.blocks(variables, degree):
        checkpoint()
        standard = _without_leads(block, multiples.get(grading.weight(block[0]), []), grading.prime)
        found += _equations(parametrisation, standard)
    return sorted(found, key=max)


def _without_leads(block: list[Word], multiples: Sequence[tuple[Form, Word]], prime: int) -> list[Word]:
    """Return the monomials that lead no combination of the multiples. Each new equation can be written in those."""
    if not multiples:
        return block
    require_room(len(multiples), len(block))
    falling = block[::-1]
    columns = {word: column for column, word in enumerate(falling)}
    matrix = nmod_mat(len(multiples), len(block), prime)
    for row, (form, factor) in enumerate(multiples):
        checkpoint()
        for word, coefficient in form.items():
            matrix[row, columns[tuple(sorted(word + factor))]] = coefficient
    leads = {falling[column] for column in pivots(*matrix.rref())}
    return [word for word in block if word not in leads]


def _equations(parametrisation: RationalMap, words: list[Word]) -> list[Form]:
    """Return a basis over Q of the combinations of these monomials that vanish on the image.

    The kernel modulo a prime can only be too large. So if all its vectors lift to true equations, none is missing.
    """
    images = ((reduction.prime, _modular_kernel(reduction, words)) for reduction in parametrisation.reductions())
    guesses = (_as_forms(entries, words) for entries in lifted(images))
    return next(forms for forms in guesses if all(map(parametrisation.satisfies, forms)))


def _modular_kernel(reduction: ModularMap, words: list[Word]) -> list[int]:
    """Return the vectors of the kernel's reduced basis, one after another."""
    if not words:
        return []
    size, prime = len(words), reduction.prime
    values = reduction.values(size)

    @cache
    def power(variable: int, exponent: int) -> np.ndarray:
        return values[variable] if exponent == 1 else values[variable] ** exponent % prime

    rows = []
    for word in words:
        checkpoint()
        factors = [power(variable, word.count(variable)) for variable in set(word)]
        rows.append((reduce(mul, factors) % prime).tolist())
    basis, nullity = nmod_mat(rows, prime).transpose().nullspace()
    return [int(basis[row, column]) for column in range(nullity) for row in range(size)]


def _as_forms(entries: list[fmpq], words: list[Word]) -> list[Form]:
    vectors = (entries[start : start + len(words)] for start in range(0, len(entries), len(words)))
    return [{word: entry for word, entry in zip(words, vector, strict=True) if entry} for vector in vectors]


def _polynomial(form: Form, size: int) -> Polynomial:
    """Return the form with its constant coordinate set to 1."""
    exponents = (tuple(np.bincount(word, minlength=size + 1)[1:].tolist()) for word in form)
    return primitive(ring(size).from_dict(dict(zip(exponents, form.values(), strict=True))))


def _pruned(generators: list[Polynomial]) -> list[Polynomial]:
    """Drop the generators that lie in the ideal of those of lower degree, as far as a few steps can show that.

    If the ideal is not homogeneous, multiples of a higher degree can cancel, which the blocks do not see.
    """
    kept: list[Polynomial] = []
    with counting(_PRUNING_STEPS):
        for _, group in groupby(generators, key=lambda f: f.total_degree()):
            needed = list(group)
            with suppress(BudgetExceeded):
                lower = FlintIdeal(kept, needed[0].context().nvars())
                needed = [f for f in needed if f not in lower]
            kept += needed
    # The steps may run out unnoticed, but the user's budget may not.
    checkpoint(0)
    return kept
