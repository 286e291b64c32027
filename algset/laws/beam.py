"""The search for the terms of one equation: a beam for each number of terms, in which terms come and go."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from ..polynomials.arrays import Integers
from ..search import Budget
from .candidates import Candidate, fitted
from .moves import Neighbourhood
from .prices import terms_price
from .starts import LONGEST, binomials, dense_size, thinned_dense, with_coefficients
from .table import LogTable

# The search explores on this many rows, and then goes on from its best equations on at most this many.
_FEW_ROWS, _MANY_ROWS = 160, 800
# Each round expands this many equations of each length, up to this many terms more than the best one has.
_WIDTH, _SURPLUS = 3, 2
# A search with an effort of one expands at most this many equations.
_EXPANSIONS = 600
# The dense starts, which cost more, are tried after this many if the matter is not settled by then.
_FIRST_EXPANSIONS = 15
# An equation that gains less than this many nats for each row is no lead worth following for long.
_FAINT = 0.25
# The quick test for a law asks for a gain of this many nats for each row, on this share of the rows. On fewer rows
# it asks for the third number.
_LEAD_GAIN, _LEAD_SHARE, _REGIME_GAIN = 0.6, 0.75, 1.5
# A dense start has at most this many monomials.
_MOST_MONOMIALS = 500
# One fit is clearly better than another if it gains this many more nats on each row.
_CLEARLY_BETTER = 0.1


class Beam:
    """All the equations that have been fitted to one table, of which the best of each length are expanded in turn."""

    def __init__(self, table: LogTable, degree: int, rng: np.random.Generator) -> None:
        self.table, self.rng, self.neighbours = table, rng, Neighbourhood(table, degree)
        self.expansions = 0
        self._tried: dict[tuple[bytes, int, bool], float] = {}
        self._expanded: set[tuple[bytes, int, bool]] = set()
        self._varied: set[bytes] = set()
        self._by_length: dict[int, dict[bytes, tuple[float, Candidate]]] = defaultdict(dict)

    def score(self, candidate: Candidate) -> float:
        """Return the nats that a fitted candidate saves, after its price."""
        rows, surcharge = len(self.table), self.table.surcharge(candidate.exponents)
        return (candidate.gain - surcharge) * rows - terms_price(candidate.exponents, candidate.output, rows)

    def ranked(self, length: int) -> list[Candidate]:
        """Return the equations with this number of terms, the best first."""
        return [entry[1] for entry in sorted(self._by_length[length].values(), key=lambda entry: -entry[0])]

    def leaders(self, each: int = 1) -> list[Candidate]:
        """Return the best few equations of each length, the best first."""
        leaders = [candidate for length in list(self._by_length) for candidate in self.ranked(length)[:each]]
        return sorted(leaders, key=self.score, reverse=True)

    def offer(self, candidates: Iterable[Candidate], steps: int = 2) -> None:
        """Fit the candidates that are new, and keep each set of terms with its best output and noise.

        A fit from poor coefficients can fail, so terms get another try when a clearly better equation proposes them.
        """
        fresh = {}
        for candidate in candidates:
            key = _key(candidate)
            if key not in self._tried or candidate.gain > self._tried[key] + _CLEARLY_BETTER:
                fresh[key], self._tried[key] = candidate, candidate.gain
        self._keep(fitted(self.table, fresh.values(), steps))

    def _keep(self, candidates: list[Candidate]) -> None:
        for candidate in candidates:
            known, score = self._by_length[len(candidate.exponents)], self.score(candidate)
            old_score = known.get(candidate.terms_key, (-np.inf,))[0]
            if score > old_score:
                known[candidate.terms_key] = score, candidate
            if score > old_score + _CLEARLY_BETTER * len(self.table):
                self._expanded.discard(_key(candidate))

    def expand(self, width: int, surplus: int) -> None:
        """Fit the neighbours of the best equations of each length that have not had their turn."""
        leaders = self.leaders()
        longest = min(len(leaders[0].exponents) + surplus, LONGEST)
        unvaried = [own for own in leaders if own.terms_key not in self._varied and len(own.exponents) <= longest]
        self._varied.update(leader.terms_key for leader in unvaried)
        self._keep(fitted(self.table, unvaried, 3))
        self.offer(other for leader in unvaried for other in self.neighbours.with_other_noise(leader))
        self.offer(other for leader in unvaried for other in self.neighbours.with_other_powers(leader, self.rng))
        parents = []
        for length in range(2, longest + 1):
            parents += [parent for parent in self.ranked(length) if _key(parent) not in self._expanded][:width]
        # The best equation of each lower degree has a turn too, since a simpler law may lie beside it.
        simpler = [own for own in self.leaders(4 * width) if own.degree < leaders[0].degree]
        parents += {own.degree: own for own in reversed(simpler)}.values()
        parents = [parent for key, parent in {_key(own): own for own in parents}.items() if key not in self._expanded]
        self._expanded.update(map(_key, parents))
        self.expansions += max(len(parents), 1)
        children = [child for parent in parents for child in self.neighbours(parent)]
        self.offer(child for child in children if len(child.exponents) <= LONGEST)

    def climb(self, width: int, patience: float, limit: float, budget: Budget) -> None:
        """Expand until the best equation has stood for some rounds, or the count of expansions reaches a ``limit``."""
        best, stalled = self.leaders()[0], 0
        while self.expansions < limit and budget.is_left():
            self.expand(1 if best.is_exact else width, 0 if best.is_exact else _SURPLUS)
            leader = self.leaders()[0]
            improved = leader.terms_key != best.terms_key and self.score(leader) > self.score(best) + 1
            best, stalled = leader, 0 if improved else stalled + 1
            if stalled >= max(patience * _rounds_to_wait(best), 1):
                break


def _key(candidate: Candidate) -> tuple[bytes, int, bool]:
    return candidate.terms_key, candidate.output, candidate.relative


def _rounds_to_wait(best: Candidate) -> int:
    """A long equation may be an approximation of a shorter one, so it must stand for more rounds."""
    if best.is_exact or best.gain < _FAINT:
        return 1
    return min(2 * len(best.exponents) - 3, 7)


def has_short_law(table: LogTable, degree: int, rng: np.random.Generator) -> bool:
    """Test, in a few milliseconds, whether most rows lie near a binomial or near a binomial with one more term."""
    beam = Beam(table.head(_FEW_ROWS // 2), degree, rng)
    beam.offer(filter(beam.neighbours.allows, binomials(beam.table, degree, rng)))
    if not any(map(_is_lead, beam.leaders())):
        beam.offer(child for parent in beam.leaders(2) for child in beam.neighbours(parent))
    return any(map(_is_lead, beam.leaders(3)))


def _is_lead(candidate: Candidate) -> bool:
    """Most rows must obey it roughly, or the rows of one regime closely."""
    return candidate.gain > _LEAD_GAIN and (candidate.share > _LEAD_SHARE or candidate.gain > _REGIME_GAIN)


def search_terms(
    table: LogTable,
    degree: int,
    rng: np.random.Generator,
    starts: Sequence[Integers] = (),
    effort: float = 1.0,
    budget: Budget | None = None,
) -> list[Candidate]:
    """Search for the equation that saves most, and return the best few of each length, the best first.

    The rows of the ``table`` are in random order. ``starts`` are the (terms, columns) exponents of further equations
    to begin with, and ``effort`` scales the bound on the work.
    """
    if not len(table.outputs):
        return []
    budget, limit = budget or Budget(), effort * _EXPANSIONS
    beam = Beam(table.head(_FEW_ROWS), degree, rng)
    given = with_coefficients(beam.table, [(exponents, 0, True) for exponents in starts if len(exponents) > 1], rng)
    varied = [other for start in given for other in beam.neighbours.with_other_noise(start)]
    beam.offer(filter(beam.neighbours.allows, [*binomials(beam.table, degree, rng), *varied]), steps=3)
    if not beam.leaders():
        return []
    beam.climb(_WIDTH, 0, min(limit / 2, _FIRST_EXPANSIONS), budget)
    if not _is_settled(beam.leaders()[0]):
        _offer_dense(beam, table, degree, effort)
    beam.climb(_WIDTH, min(effort, 1), limit, budget)
    if len(table) > _FEW_ROWS and beam.leaders()[0].gain > _FAINT / 2:
        leaders, expansions = beam.leaders(4), beam.expansions
        beam = Beam(table.head(_MANY_ROWS), degree, rng)
        beam.offer(leaders)
        beam.climb(2, 0.3, (limit - expansions) / 4 + limit / 10, budget)
    return beam.leaders(3)


def _is_settled(best: Candidate) -> bool:
    return best.is_exact or (len(best.exponents) == 2 and best.gain > 1)


def _offer_dense(beam: Beam, table: LogTable, degree: int, effort: float) -> None:
    """Offer the thinned dense equations of each degree that is affordable, until one of them is exact.

    They have all the columns, or else those that show signs of a relation, or else those of the best equation so far.
    """
    best = beam.leaders()[0]
    most = min(_MOST_MONOMIALS * min(effort, 1), len(table) / 1.5)
    if best.gain < _FAINT:
        most = min(most, _MOST_MONOMIALS / 4)
    for own in range(1, degree + 1):
        used = best.exponents.max(axis=0) > 0
        options = [
            table.outputs[chosen[table.outputs]] for chosen in (np.ones_like(used), used | table.correlated, used)
        ]
        columns = next((option for option in options if dense_size(len(option), own) <= most), options[-1])
        size = dense_size(len(columns), own)
        if size > most or len(columns) < 2 or beam.leaders()[0].is_exact:
            return
        thinned = thinned_dense(table.head(max(2 * size, _FEW_ROWS)), columns, own)
        choices = [[other for other in beam.neighbours.with_other_noise(start) if other.relative] for start in thinned]
        # The output of the best equation so far is the first choice.
        beam.offer(min(others, key=lambda other: other.output != best.output) for others in choices if others)
