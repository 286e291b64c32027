"""The neighbours of a candidate equation: with a term added, dropped or exchanged, or with other exponents or noise."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from ..polynomials.arrays import Floats, Integers
from .candidates import Candidate, agreement, least_squares, residuals
from .starts import LONGEST, with_coefficients
from .table import LogTable

# A new term is an old one times an offset. There are as many offsets as fit in this number, and all of length one.
_MOST_OFFSETS = 420
# In a table of more columns than this, the longer offsets have only the columns that the equation has already. The
# offsets of so many sets of columns are kept.
_NARROW, _KEPT_OFFSETS = 12, 32
# The search for a new term goes on from this many of the best so far, this many times.
_CLIMBERS, _CLIMBS = 2, 2
# This many new terms are solved for, and this many additions, exchanges and drops are proposed.
_SHORTLIST, _ADDITIONS, _EXCHANGES, _DROPS = 8, 2, 2, 2


@cache
def _ball(columns: int) -> Integers:
    """Return the vectors of whole numbers whose absolute sum is within the largest radius that keeps them few."""
    steps = np.vstack([np.zeros(columns, np.intp), np.eye(columns, dtype=np.intp), -np.eye(columns, dtype=np.intp)])
    ball = steps
    for _ in range(3):
        wider = np.unique((ball[:, None] + steps).reshape(-1, columns), axis=0)
        if len(wider) > _MOST_OFFSETS:
            break
        ball = wider
    return ball


class _Offsets(NamedTuple):
    """The (offsets, columns) ``exponents`` of some monomials, and their (rows, offsets) ``values`` and ``squares``."""

    exponents: Integers
    values: Floats
    squares: Floats


class Neighbourhood:
    """Proposes the neighbours of candidates on one table, with a degree of at most ``degree``."""

    def __init__(self, table: LogTable, degree: int) -> None:
        self.table, self.degree = table, degree
        self._offsets = lru_cache(_KEPT_OFFSETS)(self._offsets_in)

    def _offsets_in(self, columns: tuple[int, ...]) -> _Offsets:
        """Return the monomials of low degree in some columns, and each other column and its reciprocal."""
        units = np.eye(self.table.columns, dtype=np.intp)
        others = np.delete(units, columns, axis=0)
        exponents = np.vstack([_ball(len(columns)) @ units[list(columns)], others, -others])
        values = self.table.monomials(exponents).T.copy()
        return _Offsets(exponents, values, values**2)

    def __call__(self, parent: Candidate) -> list[Candidate]:
        """Return unfitted candidates that differ from ``parent`` in their terms, with coefficients to start from."""
        with np.errstate(all="ignore"):
            problem = _Linearised(self.table, parent)
            if not problem.is_finite:
                return []
            children = [*self._with_new_terms(problem), *problem.dropped(), *problem.with_shifted_exponents()]
        return [child for child in children if self.allows(child)]

    def allows(self, candidate: Candidate) -> bool:
        """Test whether a candidate is within the degree, and relates its output to other, usable columns."""
        powers = candidate.exponents.max(axis=0)
        used = powers > 0
        usable = self.table.usable[candidate.output]
        relates = used[candidate.output] and np.count_nonzero(used) > 1
        low = candidate.degree <= self.degree and (powers <= self.table.highest_powers).all()
        return bool(relates and low and usable[used].all())

    def with_other_noise(self, parent: Candidate) -> list[Candidate]:
        """Return the same equation with each of its columns as the output, under both kinds of noise."""
        outputs = np.flatnonzero(parent.exponents.any(axis=0)).tolist()
        others = [
            Candidate(*parent[:2], output, relative, parent.gain) for output in outputs for relative in (False, True)
        ]
        return [other for other in others if self.allows(other)]

    def with_other_powers(self, parent: Candidate, rng: np.random.Generator) -> list[Candidate]:
        """Return equations that say nearly the same with other powers, which no change of one term leads to.

        One has both sides squared, as a law with a square root needs. The others raise the ratio of the two largest
        terms to another power.
        """
        exponents, powers = parent.exponents, parent.powers
        sides = [exponents[powers > 0], exponents[powers == 0]]
        squares = [np.unique((side[:, None] + side).reshape(-1, self.table.columns), axis=0) for side in sides]
        supports = [np.vstack(squares), np.vstack([squares[0] - self._unit(parent), sides[1]])]
        terms = np.abs(self.table.terms(exponents) * parent.coefficients[:, None])
        sizes = (terms / (terms.sum(axis=0) + 1e-300)).mean(axis=1)
        ratio = sides[0][sizes[powers > 0].argmax()] - sides[1][sizes[powers == 0].argmax()]
        multiple = np.gcd.reduce(ratio)
        steps = powers * multiple / ratio[parent.output]
        for power in (1, 2, 3):
            for rounded in (np.floor, np.ceil):
                change = (rounded(steps * power / multiple) - rounded(steps)).astype(np.intp)
                supports.append(exponents + np.outer(change, ratio // multiple))
        supports = [np.unique(support - support.min(axis=0), axis=0) for support in supports]
        starts = [(own, parent.output, parent.relative) for own in supports if 1 < len(own) <= LONGEST]
        return [child for child in with_coefficients(self.table, starts, rng) if self.allows(child)]

    def _unit(self, parent: Candidate) -> Integers:
        return np.eye(self.table.columns, dtype=np.intp)[parent.output] * parent.powers[parent.powers > 0].min()

    def _with_new_terms(self, problem: "_Linearised") -> list[Candidate]:
        """Find the terms that the residuals ask for most, near the old terms and then near the best new ones.

        A term with the output in it can seem to help by a steep slope on a few rows. So terms without the output,
        terms with it, and terms that widen its range of powers are sought apart, and each kind gets its children.
        """
        parent, children = problem.parent, []
        near = parent.exponents.any(axis=0) | (self.table.columns <= _NARROW)
        offsets = self._offsets(tuple(np.flatnonzero(near).tolist()))
        first, highest = _gains(problem, offsets, parent.exponents, problem.monomials), parent.powers.max()
        for powers in ([0], range(1, highest + 1), [-2, -1, highest + 1, highest + 2]):
            terms, monomials = self._best_terms(problem, offsets, first, powers)
            if len(terms):
                children += problem.extended(terms, monomials, self.degree)
        return children

    def _best_terms(
        self, problem: "_Linearised", offsets: _Offsets, scores: Floats, powers: Sequence[int]
    ) -> tuple[Integers, Floats]:
        """Return the exponents and values of the best new terms that have one of these ``powers`` of the output."""
        parent = problem.parent
        exponents, values, seen = parent.exponents, problem.monomials, {term.tobytes() for term in parent.exponents}
        usable = ~offsets.exponents[:, ~self.table.usable[parent.output]].any(axis=1)
        found, record = [], 0.0
        for climb in range(_CLIMBS + 1):
            own = exponents[:, parent.output, None] + offsets.exponents[:, parent.output]
            scores = np.where(usable & (own >= min(powers)) & (own <= max(powers)), scores, 0)
            if min(powers) < 0:
                scores[(own >= 0) & (own <= parent.powers.max())] = 0
            best = np.argsort(-scores, axis=None)[: 4 * _SHORTLIST]
            anchors, places = np.divmod(best, len(offsets.exponents))
            terms, gains = exponents[anchors] + offsets.exponents[places], scores.flat[best]
            # A term may pass the degree by a little, since dropping another can lower it again.
            fresh: list[int] = []
            for index in np.flatnonzero((gains > 0) & (_degrees_with(parent.exponents, terms) <= self.degree + 2)):
                if terms[index].tobytes() not in seen and len(fresh) < _SHORTLIST:
                    seen.add(terms[index].tobytes())
                    fresh.append(int(index))
            values = values[anchors[fresh]] * offsets.values.T[places[fresh]]
            found.append((terms[fresh], values))
            if not fresh or gains[fresh[0]] <= record or climb == _CLIMBS:
                break
            exponents, values, record = terms[fresh[:_CLIMBERS]], values[:_CLIMBERS], gains[fresh[0]]
            scores = _gains(problem, offsets, exponents, values)
        return np.vstack([terms for terms, _ in found]), np.vstack([values for _, values in found])


def _gains(problem: "_Linearised", offsets: _Offsets, exponents: Integers, values: Floats) -> Floats:
    """Return by how much each of some terms, times each offset, would lower the sum of squares if it were added."""
    weighted, output = values * problem.weights, problem.parent.output
    pulled = values * problem.pulls
    probes = np.concatenate(
        [
            weighted[:, None] * problem.basis,
            pulled[:, None],
            (pulled * (exponents[:, output, None] - problem.centres) - weighted * problem.direction)[:, None],
        ],
        axis=1,
    )
    sums = (probes.reshape(-1, len(problem.table)) @ offsets.values).reshape(len(values), -1, len(offsets.exponents))
    lengths = weighted**2 @ offsets.squares
    remainders = np.maximum(lengths - np.einsum("atm,atm->am", sums[:, :-2], sums[:, :-2]), 1e-14 * lengths)
    return np.nan_to_num((sums[:, -1] + sums[:, -2] * offsets.exponents[:, output]) ** 2 / remainders, posinf=0)


def _degrees_with(exponents: Integers, terms: Integers) -> Integers:
    """Return the degree that an equation has after each of some terms, with exponents of any sign, is added to it."""
    return np.maximum(exponents.sum(axis=1).max(), terms.sum(axis=1)) - np.minimum(terms, 0).sum(axis=1)


class _Linearised:
    """The least-squares problem of one candidate, with its rows' weights fixed, in which terms can be tried quickly.

    It minimises ``|c @ (monomials * weights)|²`` while ``constraint @ c`` is one. The least value is the reciprocal of
    ``constraintᵀ gram⁻¹ constraint``, which is called the fit's quality below.
    """

    def __init__(self, table: LogTable, parent: Candidate) -> None:
        self.table, self.parent = table, parent
        self.monomials = table.terms(parent.exponents)
        outputs, terms = np.array([parent.output]), self.monomials * parent.coefficients[:, None]
        measured = residuals(table, parent.exponents[None], terms[None], outputs, parent.relative)
        robust = agreement(table, measured, outputs, 0).weights[0]
        self.weights, self.pulls = np.sqrt(robust) * measured.per_value[0], robust * measured.per_slope[0]
        self.centres = measured.centres[0]
        self.weighted = self.monomials * self.weights
        self.constraint = self._constraint(parent.exponents, self.monomials)
        basis, triangle = np.linalg.qr(self.weighted.T)
        enough = len(table) >= len(self.monomials)
        self.is_finite = bool(enough and np.isfinite(triangle).all() and triangle.diagonal().all())
        if self.is_finite:
            self.basis, self.inverse = basis.T, np.linalg.inv(triangle)
            self.target = self.constraint @ self.inverse
            self.direction = self.target @ self.basis

    def _constraint(self, exponents: Integers, monomials: Floats) -> Floats:
        powers = exponents[:, self.parent.output]
        return powers * (monomials @ self.pulls) - monomials @ (self.pulls * self.centres)

    def dropped(self) -> list[Candidate]:
        """Return the candidate without each of the terms that matter least."""
        if len(self.monomials) < 3:
            return []
        covariance, solution = self.inverse @ self.inverse.T, self.inverse @ self.target
        losses = solution**2 / covariance.diagonal()
        return [self._without(self.parent.exponents, solution, covariance, term) for term in losses.argsort()[:_DROPS]]

    def _without(self, exponents: Integers, solution: Floats, covariance: Floats, term: int) -> Candidate:
        kept = np.arange(len(solution)) != term
        coefficients = solution - covariance[term] * (solution[term] / covariance[term, term])
        return self.parent.with_terms(exponents[kept], coefficients[kept])

    def extended(self, terms: Integers, monomials: Floats, degree: int) -> list[Candidate]:
        """Return the best candidates with one of some new terms, beside the old ones or in the place of one."""
        weighted = monomials * self.weights
        along = weighted @ self.basis.T
        lengths = np.linalg.norm(weighted - along @ self.basis, axis=1)
        # Each new term gives the inverse of the triangular factor one more column.
        columns = np.column_stack([-along @ self.inverse.T, np.ones(len(terms))]) / lengths[:, None]
        extras = (self._constraint(terms, monomials) - along @ self.target) / lengths
        covariance = np.zeros((len(self.monomials) + 1,) * 2)
        covariance[:-1, :-1] = self.inverse @ self.inverse.T
        solutions = np.append(self.inverse @ self.target, 0) + extras[:, None] * columns
        qualities = np.nan_to_num(self.target @ self.target + extras**2)
        fitting = np.flatnonzero(_degrees_with(self.parent.exponents, terms) <= degree)
        children = [
            self.parent.with_terms(np.vstack([self.parent.exponents, terms[new]]), solutions[new])
            for new in fitting[np.argsort(-qualities[fitting])[:_ADDITIONS]]
        ]
        exchanged = qualities[:, None] - (solutions**2 / (covariance.diagonal() + columns**2))[:, :-1]
        for place in np.argsort(-np.nan_to_num(exchanged), axis=None)[:_EXCHANGES].tolist():
            new, old = divmod(place, len(self.monomials))
            exponents = np.vstack([self.parent.exponents, terms[new]])
            wider = covariance + np.outer(columns[new], columns[new])
            children.append(self._without(exponents, solutions[new], wider, old))
        return children

    def with_shifted_exponents(self) -> list[Candidate]:
        """Take a step of Gauss and Newton on the exponents as if they were real numbers, and round it."""
        parent, table = self.parent, self.table
        length, columns = len(self.monomials), np.flatnonzero(table.usable[parent.output])
        columns = columns[columns != parent.output]
        if 3 * length * (len(columns) + 1) > len(table) or not len(columns):
            return []
        # Shifting all terms alike changes nothing, so the term that weighs most in the constraint stays.
        moving = np.flatnonzero(np.arange(length) != np.abs(self.constraint * parent.coefficients).argmax())
        slopes = (self.monomials[moving, None] * table.logs[columns]).reshape(-1, len(table))
        weighted = np.vstack([self.weighted, slopes * self.weights])
        constraint = np.concatenate(
            [self.constraint, self._constraint(np.repeat(parent.exponents[moving], len(columns), axis=0), slopes)]
        )
        start = np.append(parent.coefficients, np.zeros(len(slopes)))
        solution = least_squares(weighted[None], constraint[None], start[None])[0]
        shifts = np.zeros(parent.exponents.shape)
        shifts[np.ix_(moving, columns)] = solution[length:].reshape(len(moving), -1) / solution[moving, None]
        children = []
        for share in (1.0, 0.5):
            steps = np.rint(share * np.nan_to_num(shifts).clip(-4, 4)).astype(np.intp)
            exponents = parent.exponents + steps
            if steps.any() and len({term.tobytes() for term in exponents}) == length:
                children.append(parent.with_terms(exponents, solution[:length]))
        return children
