"""The irreducible components of exact rows.

The search holds a prime ideal that all the rows satisfy, at first the zero ideal, and raises the degree. In each
degree it asks which polynomials vanish on the rows modulo that ideal (Möller and Buchberger 1982). New equations give
a smaller prime, or several, and then each is searched on its own rows. Rows that alone prevent an equation are left
out in the same way, and are outliers if they lie on nothing.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count, permutations

import numpy as np

from ..exact.budget import BudgetExceeded, checkpoint, counting
from ..exact.groebner.flint_ideal import FlintIdeal, intersection
from ..polynomials.arrays import Integers, Mask
from .lifting import beyond_chance, lifted, zeros_of_factors
from .modular import (
    FEW_STATES,
    MOST_MONOMIALS,
    MOST_WRONG,
    Relations,
    monomial_values,
    most_monomials,
    residues,
    samples,
    zeros,
)
from .variety import Variety

# A component has at least so many distinct rows of its own.
FEWEST_ROWS = 6
# Rows that satisfy some curved equations and miss others count as wrong only up to this share.
_MOST_PARTLY_WRONG = 0.1
# So many parallel slices of a set are taken for that set.
_FEWEST_SLICES = 3
# About three seconds' worth. A count of steps, unlike a clock, gives the same answer on any machine.
STEPS = 30_000
_MULTIPLICATIONS_IN_A_STEP = 200_000

# Some of the rows, and a set that they are known to lie on.
_Group = tuple[Mask, Variety]


def components(rows: np.ndarray, bound: int) -> list[Variety]:
    """The irreducible sets, of positive dimension and with equations up to a degree, that most of the rows lie on.

    ``rows`` are distinct, homogeneous and in random order. The list is empty if they satisfy no equation by more than
    chance.
    """
    space = Variety(FlintIdeal([], rows.shape[1] - 1))
    with counting(STEPS):
        found = _Search(rows, residues(rows), bound).components(np.arange(len(rows)), space)
    found = _unsliced(found)
    for column in range(space.ideal.count):
        found = _joined_along(column, found)
    return [variety for variety in found if variety.ideal.generators]


def _joined_along(column: int, varieties: list[Variety]) -> list[Variety]:
    """The sets, with one set in place of three or more that differ only in the constant value of a column.

    That a column takes few values is no structure. The other equations of such slices do not contain the column, so
    they are those of one irreducible set, on which the column is free.
    """
    joined: list[Variety] = []
    families: dict[str, tuple[FlintIdeal, list[Variety]]] = {}
    for variety in varieties:
        basis = variety.ideal.polynomials
        others = [f for f in basis if not f.degrees()[column] == sum(f.degrees()) == 1]
        if 0 < len(others) < len(basis):
            _, slices = families.setdefault(str(others), (FlintIdeal(others, variety.ideal.count), []))
            slices.append(variety)
        else:
            joined.append(variety)
    for ideal, slices in families.values():
        if len(slices) < _FEWEST_SLICES:
            joined += slices
        else:
            # The rows cannot decide the degrees in which a polynomial of the column alone vanishes on them.
            joined.append(Variety(ideal, min(len(slices) - 1, *(each.complete_up_to for each in slices))))
    return joined


def _unsliced(varieties: list[Variety]) -> list[Variety]:
    """One set in place of many that differ only in their constant columns, as a law does beside several flags."""
    if len(varieties) <= FEW_STATES:
        return varieties
    shared = [f for f in varieties[0].ideal.polynomials if all(f in other.ideal.polynomials for other in varieties)]
    whole = Variety(FlintIdeal(shared, varieties[0].ideal.count), complete_up_to=1)
    only_constants = all(sum(f.degrees()) == 1 or f in shared for each in varieties for f in each.ideal.polynomials)
    return [whole] if only_constants else varieties


def in_order(varieties: Sequence[Variety], rows: np.ndarray, repeats: Integers) -> tuple[list[Variety], Integers]:
    """The sets, each next one being that with the most remaining rows, and for each row the first that holds it."""
    holds = {variety: variety.holds(rows) for variety in varieties}
    ordered, labels = list[Variety](), np.full(len(rows), -1)
    while holds:
        largest = max(holds, key=lambda variety: repeats[holds[variety] & (labels < 0)].sum())
        own = holds.pop(largest) & (labels < 0)
        if own.any():
            labels[own] = len(ordered)
            ordered.append(largest)
    return ordered, labels


def union(varieties: Sequence[Variety], bound: int) -> list[Variety]:
    """The zeros of a union's equations up to a degree, as a list of one; none if they are of greater dimension."""
    if len(varieties) == 1:
        return list(varieties)
    columns, complete = varieties[0].ideal.count, min(variety.complete_up_to for variety in varieties)
    try:
        with counting(STEPS):
            basis = intersection([variety.ideal for variety in varieties], columns).polynomials
            whole = Variety(FlintIdeal([f for f in basis if f.total_degree() <= bound], columns), complete)
            return [whole] if whole.dimension == max(variety.dimension for variety in varieties) else []
    except BudgetExceeded:
        return []


@dataclass
class _Search:
    """The search among some ``rows``. Its methods take the ``members`` of a group as indices of those."""

    rows: np.ndarray
    residues: Integers
    bound: int
    # The same rows are often left out in several degrees.
    solved: dict[tuple[bytes, FlintIdeal], list[Variety]] = field(default_factory=dict)

    def components(self, members: Integers, known: Variety) -> list[Variety]:
        """The components of some rows of a ``known`` irreducible set; that set itself if there are no smaller ones."""
        key = members.tobytes(), known.ideal
        if key not in self.solved:
            self.solved[key] = self._raise_degree(members, replace(known, complete_up_to=0))
        return self.solved[key]

    def _raise_degree(self, members: Integers, known: Variety, may_set_aside: bool = True) -> list[Variety]:
        with suppress(BudgetExceeded):
            for degree in count(1):
                # A further equation would leave only finitely many points of an irreducible curve.
                if known.dimension == 1:
                    return [replace(known, complete_up_to=self.bound)]
                exponents = known.standard_monomials(degree, most_monomials(degree, self.bound, not known.is_flat))
                if exponents is None:
                    break
                relations = self._relations(_first_sample(members, exponents), exponents)
                pieces = self._without_suspects(members, known, exponents, relations, degree) if may_set_aside else []
                if len(pieces) == 1 and pieces[0].holds(self.rows[members]).all():
                    return self.components(members, pieces[0])
                if pieces:
                    return self._sliced_set(members, known, pieces) or pieces
                if not relations.determined:
                    break
                trusted = beyond_chance(relations.equations, exponents, self.residues[members])
                if trusted.any():
                    groups = self._groups(members, known, exponents, relations.equations[trusted], degree)
                    if not groups[0][0].all():
                        return self._split(members, known, groups, degree <= self.bound) or [known]
                    if degree > self.bound or not groups[0][1].dimension:
                        break
                    known = replace(groups[0][1], complete_up_to=degree - 1)
                if not trusted.all():
                    break
                known = replace(known, complete_up_to=min(degree, self.bound))
        return [known]

    def _sliced_set(self, members: Integers, known: Variety, pieces: list[Variety]) -> list[Variety]:
        """Return the one set that holds all the rows, if the pieces miss some and the largest is only a slice of it.

        A popular value of a column looks like an equation that a minority of wrong rows prevents.
        """
        rows = self.rows[members]
        held = np.array([piece.holds(rows) for piece in pieces])
        largest = pieces[held.sum(axis=1).argmax()]
        if largest.constants <= known.constants or held.any(axis=0).all():
            return []
        whole = self._raise_degree(members, known, may_set_aside=False)
        is_found = len(whole) == 1 and whole[0].dimension < known.dimension and whole[0].holds(rows).all()
        return whole if is_found and largest.is_slice_of(whole[0]) else []

    def _relations(self, sample: Integers, exponents: Integers) -> Relations:
        checkpoint(1 + len(sample) * len(exponents) ** 2 // _MULTIPLICATIONS_IN_A_STEP)
        return Relations.of(monomial_values(exponents, self.residues[sample]))

    def _without_suspects(
        self, members: Integers, known: Variety, exponents: Integers, first: Relations, degree: int
    ) -> list[Variety]:
        """The components that show once a minority of the rows is set aside. ``first`` is of the first sample."""
        repeated = degree <= self.bound and first.determined and not len(first.equations)
        for index, sample in enumerate(samples(len(members), len(exponents), repeated)):
            suspects = (self._relations(members[sample], exponents) if index else first).suspects
            if suspects.any():
                equations = self._relations(members[sample[~suspects]], exponents).equations
                majority = zeros(equations, exponents, self.residues[members])
                few = known.is_flat or majority.mean() >= 1 - _MOST_PARTLY_WRONG
                if few and beyond_chance(equations, exponents, self.residues[members[majority]]).any():
                    return self._split(members, known, [(majority, known)], False)
                break
        return []

    def _groups(
        self, members: Integers, known: Variety, exponents: Integers, equations: Integers, degree: int
    ) -> list[_Group]:
        """The rows on each component of what new equations cut out of the known set, the most rows first."""
        factors = zeros_of_factors(equations[0], exponents, self.residues[members])
        if not any(on.all() for on in factors) and (len(factors) > 1 or degree > self.bound):
            groups = [(on, known) for on in factors]
        else:
            rows = self.rows[members]
            primes = known.cut(lifted(equations, exponents, _first_sample(rows, exponents)))
            # Above the bound, a prime only sorts the rows, whose own equations must then be within the bound.
            groups = [(prime.holds(rows), prime if degree <= self.bound else known) for prime in primes]
        return sorted(groups, key=lambda group: -group[0].sum()) or [(np.zeros(len(members), bool), known)]

    def _split(self, members: Integers, known: Variety, groups: Sequence[_Group], may_slice: bool) -> list[Variety]:
        """The components of each group and of the remaining rows; none unless they are a better answer than ``known``.

        Slices only say that some columns have popular values, so there may be few of them. If there is nothing else,
        they are better only if ``may_slice`` and they hold every row.
        """
        rows, left = self.rows[members], np.ones(len(members), bool)
        pieces: dict[Variety, Mask] = {}
        for on, around in [*groups, (left.copy(), known)]:
            own = on & left
            if FEWEST_ROWS <= own.sum() < len(members) and around.dimension:
                for piece in self.components(members[own], around):
                    if piece.dimension < known.dimension:
                        pieces[piece] = piece.holds(rows)
                        left &= ~pieces[piece]
            if sum(piece.is_slice_of(known) for piece in pieces) > FEW_STATES:
                return []
        pieces = _irredundant(pieces)
        covered = np.any(list(pieces.values()), axis=0)
        if all(piece.is_slice_of(known) for piece in pieces):
            better = may_slice and covered.all()
        else:
            better = covered.mean() >= 1 - (MOST_WRONG if known.is_flat else _MOST_PARTLY_WRONG)
        if not better:
            return []
        with suppress(BudgetExceeded):
            return [self._completed(piece, members[on], members[covered & ~on], known) for piece, on in pieces.items()]
        return list(pieces)

    def _completed(self, piece: Variety, own: Integers, others: Integers, known: Variety) -> Variety:
        """A piece whose rows are too few for some degrees, with the equations that they share with the others' rows."""
        for degree in range(piece.complete_up_to + 1, self.bound + 1):
            exponents = known.standard_monomials(degree, MOST_MONOMIALS)
            if exponents is None or not len(others):
                break
            sample = np.r_[_first_sample(others, exponents), _first_sample(own, exponents)]
            relations = self._relations(sample, exponents)
            if (
                not relations.determined
                or not beyond_chance(relations.equations, exponents, self.residues[sample]).all()
            ):
                break
            if len(relations.equations):
                primes = piece.cut(lifted(relations.equations, exponents, self.rows[sample]))
                whole = [prime for prime in primes if prime.dimension and prime.holds(self.rows[own]).all()]
                piece = replace(whole[0], complete_up_to=piece.complete_up_to) if whole else piece
        return piece


def _first_sample(rows: np.ndarray, exponents: Integers) -> np.ndarray:
    return rows[next(samples(len(rows), len(exponents), False))]


def _irredundant(pieces: dict[Variety, Mask]) -> dict[Variety, Mask]:
    """The sets, with their rows, but for those that lie in another and those that only a few wrong rows call for."""
    kept = dict(pieces)
    for inner, outer in permutations(pieces, 2):
        if inner in kept and outer in kept and not (kept[inner] & ~kept[outer]).any() and outer.ideal <= inner.ideal:
            elsewhere = np.any([on for piece, on in kept.items() if piece is not outer], axis=0)
            few = (kept[outer] & ~elsewhere).sum() <= _MOST_PARTLY_WRONG * kept[outer].sum()
            del kept[outer if few and not inner.is_slice_of(outer) else inner]
    return kept
