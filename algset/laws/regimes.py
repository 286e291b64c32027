"""The regimes of one rule: equations that hold on different rows, such as a total at each of two rates of tax."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..polynomials.arrays import Floats, Integers, Mask
from ..polynomials.sparse import SparsePolynomial
from ..search import Budget
from .beam import search_terms
from .candidates import Candidate, fitted, through_random_rows
from .estimation import Estimate, Rows, constant, from_candidate, has_misfit, law_price, refit
from .irreducibility import hides_a_column, is_surely_irreducible, is_surely_reducible
from .law import Law
from .prices import FREE_TERMS, Surcharge

# A law must save this many nats on each of its rows, which makes its noise about a third of its output's spread.
_LEAST_GAIN = 1.0
# It must save this many nats in all, and have this many rows for each term, and this many in any case.
_LEAST_EVIDENCE, _ROWS_PER_TERM, FEWEST_ROWS = 10.0, 4, 12
# Fewer rows will do if they are the whole table, as the planets are: this many for a law of two terms.
SMALLEST_TABLE = 6
# A law holds on some rows if this share of them obey it.
NEARLY_ALL = 0.9
# A regime has at least this share of the rows.
_LEAST_SHARE = 0.02
# The careful fit is given to at most this many equations, whose scores in the search are within this share of the best.
_FINALISTS, _CLOSE = 6, 0.02
# Another equation is a rival if it has at most one term more and saves at most this many nats less.
_RIVAL_MARGIN = 3.0
# A tighter regime is sought among this many equations through random rows, by the residual at this quantile.
_TRIALS, _QUANTILE = 300, 0.08
# There are at most this many searches for further regimes with other terms.
_MOST_SEARCHES = 6
# The rows that obey no law are a regime if this share of them have one value in some column.
_MOSTLY = 0.8
# Several regimes replace one equation for the same rows only if they save this many nats on each row.
_SEPARATION = 0.2
# The rows of an equation lie on several sheets if the choice among them takes this many nats.
_SHEETS = 0.05
# The rows of another factor are less likely under this one than under the product, by this many nats.
_FAR_OFF = 8


@dataclass(frozen=True)
class Limits:
    """What a search may return and spend: the highest degree, the most regimes, and a scale for its counts of work."""

    degree: int
    regimes: int
    effort: float
    budget: Budget
    spatial: bool


class Regime(NamedTuple):
    """A fitted law, an equation that would do as well if there is one, and whether its residuals are misfit."""

    estimate: Estimate
    rival: SparsePolynomial | None = None
    approximate: bool = False


def shares_and_memberships(odds: Floats, steps: int = 12) -> tuple[Floats, Floats]:
    """Fit the shares of some laws with (laws, points) ``odds`` by EM. Chance comes last in both results."""
    odds = np.vstack([odds, np.ones(odds.shape[1])])
    shares = np.full(len(odds), 1 / len(odds))
    for _ in range(steps):
        memberships = shares[:, None] * odds
        memberships /= memberships.sum(axis=0)
        shares = (memberships.sum(axis=1) + 0.5) / (odds.shape[1] + len(odds) / 2)
    return shares, memberships


def _evidence(estimates: Sequence[Estimate]) -> float:
    """Return the nats that a mixture of laws saves over chance, after their prices."""
    if not estimates:
        return 0.0
    odds = np.array([estimate.odds for estimate in estimates])
    shares = shares_and_memberships(odds)[0]
    return float(np.log(shares[:-1] @ odds + shares[-1]).sum()) - sum(estimate.price for estimate in estimates)


def find_regimes(rows: Rows, limits: Limits, rng: np.random.Generator, starts: Sequence[Integers] = ()) -> list[Regime]:
    """Find the best equation, then the best for the rows that it leaves, and so on. Return none if there is no law."""
    regimes: list[Regime] = []
    left = np.ones(len(rows), bool)
    for _ in range(_MOST_SEARCHES):
        rest = rows.take(left)
        # A value that many rows share is a regime only where those rows obey no law.
        found = constants(rest, _MOSTLY)[:1] if regimes else []
        found = found or _best_regimes(rest, limits, limits.regimes - len(regimes), rng, starts)
        if rest is not rows:
            found = [regime._replace(estimate=_on(rows, regime.estimate, left.mean())) for regime in found]
        enlarged = _refitted(rows, regimes + found)
        estimates = [regime.estimate for regime in enlarged]
        # A law that holds on the rows of an earlier one replaces it, although that one may have saved more.
        is_wider = bool(estimates) and any(_lies_in(regime.estimate, estimates) for regime in regimes)
        if not is_wider and _evidence(estimates) <= _evidence([regime.estimate for regime in regimes]):
            break
        regimes, left = enlarged, _unexplained(estimates)
        starts = [regime.estimate.law.polynomial.exponents for regime in regimes]
        # The rows that an approximation leaves are where it is poor, and no regime of their own.
        finished = len(regimes) >= limits.regimes or any(regime.approximate for regime in regimes)
        if finished or left.sum() < _fewest(rows) or not limits.budget.is_left():
            break
    return _with_own_terms(rows, regimes, limits, rng) if len(regimes) > 1 else regimes


def _with_own_terms(rows: Rows, regimes: list[Regime], limits: Limits, rng: np.random.Generator) -> list[Regime]:
    """Search the rows that only one long regime explains, since some of its terms may just serve to reach others."""
    brief = replace(limits, effort=limits.effort / 4)
    for index in range(len(regimes)):
        estimates = [regime.estimate for regime in regimes]
        own = _unexplained(estimates[:index] + estimates[index + 1 :]) & ~_unexplained(estimates)
        exponents = estimates[index].law.polynomial.exponents
        if len(exponents) <= FREE_TERMS or own.sum() < FEWEST_ROWS:
            continue
        for found in _best_regimes(rows.take(own), brief, 1, rng, [exponents]):
            changed = list(regimes)
            changed[index] = found._replace(estimate=_on(rows, found.estimate, own.mean()))
            is_shorter = len(found.estimate.law.polynomial) < len(exponents)
            if is_shorter and _evidence([regime.estimate for regime in changed]) > _evidence(estimates):
                regimes = changed
    return regimes


def _fewest(rows: Rows) -> float:
    return max(FEWEST_ROWS, _LEAST_SHARE * len(rows))


def _on(rows: Rows, estimate: Estimate, part: float) -> Estimate:
    """Carry an estimate from a ``part`` of some rows over to all of them."""
    return estimate._replace(odds=rows.odds(estimate.law), share=estimate.share * part)


def _unexplained(estimates: Sequence[Estimate]) -> Mask:
    return shares_and_memberships(np.array([estimate.odds for estimate in estimates]))[1][-1] > 0.5


def constants(rows: Rows, share: float) -> list[Regime]:
    """Return a regime for each column in which at least this share of the rows have one value, the largest first."""
    found = []
    for column in np.flatnonzero(rows.usable.diagonal()).tolist():
        values, counts = np.unique(rows.points[:, column], return_counts=True)
        if counts.max() >= share * len(rows):
            law = constant(rows, column, float(values[counts.argmax()]))
            found.append(Regime(Estimate(law, rows.odds(law), counts.max() / len(rows), law_price(law, len(rows)))))
    return sorted(found, key=lambda regime: -regime.estimate.share)


def is_constant(law: Law) -> bool:
    return len(law.polynomial.columns) == 1


def _refitted(rows: Rows, regimes: list[Regime]) -> list[Regime]:
    """Fit each regime beside the others, and drop those that the others make needless."""
    if len(regimes) < 2:
        return regimes
    regimes = list(regimes)
    for index in reversed(range(len(regimes))):
        estimates = [regime.estimate for regime in regimes]
        own = estimates[index]
        odds = np.array([estimate.odds for estimate in estimates])
        shares = shares_and_memberships(odds)[0]
        others = (np.delete(shares[:-1], index) @ np.delete(odds, index, axis=0) + shares[-1]) / (1 - shares[index])
        better = own if is_constant(own.law) else refit(rows, own.law, shares[index], others, rounds=2)
        rest = estimates[:index] + estimates[index + 1 :]
        if better is None or _lies_in(better, rest) or _evidence([*rest, better]) < _evidence(rest) + _LEAST_EVIDENCE:
            del regimes[index]
        else:
            regimes[index] = regimes[index]._replace(estimate=better)
    return regimes


def _lies_in(part: Estimate, others: Sequence[Estimate]) -> bool:
    """Test whether nearly all the rows of a law obey another law, with other terms, that has more rows."""
    own, terms = part.memberships > 0.5, part.law.polynomial.exponents
    wider = [other.odds > 1 for other in others if not np.array_equal(other.law.polynomial.exponents, terms)]
    return any(obeys.sum() > own.sum() and obeys[own].sum() > NEARLY_ALL * own.sum() for obeys in wider)


def _best_regimes(
    rows: Rows, limits: Limits, most: int, rng: np.random.Generator, starts: Sequence[Integers]
) -> list[Regime]:
    """Return the best equation of one search, or several with the same terms if they explain the rows better."""
    candidates = search_terms(rows.table, limits.degree, rng, starts, limits.effort, limits.budget)
    finalists = _finalists(rows, candidates)
    if not finalists:
        return []
    leader, best = finalists[0]
    if not rows.surcharge.rough and _is_rough(rows, best):
        rows = replace(rows, surcharge=Surcharge(rough=True))
        candidates.sort(key=lambda candidate: rows.surcharge(candidate.exponents) - candidate.gain)
        if len(candidates[0].exponents) < len(leader.exponents):
            finalists = _finalists(rows, candidates) or finalists
            leader, best = finalists[0]
    chosen, evidence, divisible = [Regime(best, _rival(finalists))], best.evidence, [leader]
    irreducible = is_surely_irreducible(leader.exponents)
    if not irreducible or (leader.powers.max() > 1 and leader.degree > 2 and not leader.is_exact):
        # The likelihood cannot tell a product from its factors, nor always a root from a law without one. So
        # equations of lower degree get a search of their own, and the benefit of a tie.
        starts = [candidate.exponents for candidate in candidates if candidate.degree < leader.degree]
        lower = _lower_degree(rows, leader, limits, rng, starts[:3])
        factors = [estimate for _, estimate in _finalists(rows, lower)[:1]]
        if most > 1 and not irreducible and best.law.sheets > _SHEETS:
            factors += _on_one_sheet(rows, leader, best, limits, rng)
        factors = [factor for factor in factors if _is_factor(factor, best, 1 if irreducible else most)]
        if factors:
            rival = best.law.polynomial if irreducible and best.evidence > factors[0].evidence - _RIVAL_MARGIN else None
            chosen, evidence = [Regime(factors[0], rival)], factors[0].evidence
            divisible = []
        divisible += lower[:1]
    if most > 1:
        divisible += [candidate for candidate in candidates if len(candidate.exponents) < len(leader.exponents)][:2]
        divisible += [candidate for candidate in candidates if len(candidate.exponents) == 2][:1]
        for candidate in {candidate.terms_key: candidate for candidate in divisible}.values():
            parts = _same_terms(rows, candidate, most, rng)
            factored = candidate.degree < chosen[0].estimate.law.polynomial.degree and best.law.sheets > _SHEETS
            margin = -_SEPARATION * len(rows) if factored else max(_SEPARATION * len(rows), _LEAST_EVIDENCE)
            if len(parts) > 1 and _evidence(parts) > evidence + margin:
                divided = _with_misfits(rows, [Regime(part) for part in parts])
                if not any(regime.approximate for regime in divided):
                    chosen, evidence = divided, _evidence(parts)
    return _with_misfits(rows, chosen) if _is_law([regime.estimate for regime in chosen]) else []


def _with_misfits(rows: Rows, regimes: list[Regime]) -> list[Regime]:
    """Mark the regimes whose residuals are misfit."""
    memberships = shares_and_memberships(np.array([regime.estimate.odds for regime in regimes]))[1]
    return [
        regime._replace(approximate=has_misfit(regime.estimate.law, rows.points[own > 0.5]))
        for regime, own in zip(regimes, memberships, strict=False)
    ]


def _is_rough(rows: Rows, estimate: Estimate) -> bool:
    """Test whether a law's residuals are not the plain noise on which the significance of its terms rests."""
    law = estimate.law
    return len(law.polynomial) > FREE_TERMS and (
        law.tails < 5 or has_misfit(law, rows.points[estimate.memberships > 0.5])
    )


def _lower_degree(
    rows: Rows, leader: Candidate, limits: Limits, rng: np.random.Generator, starts: Sequence[Integers]
) -> list[Candidate]:
    """Search the columns of an equation for one of lower degree."""
    used = leader.exponents.any(axis=0)
    table = rows.table.restricted(np.outer(used, used))
    return search_terms(table, leader.degree - 1, rng, starts, limits.effort / 4, limits.budget)


def _on_one_sheet(
    rows: Rows, leader: Candidate, product: Estimate, limits: Limits, rng: np.random.Generator
) -> list[Estimate]:
    """Return the best lower equation, if any, for the rows at which a product rises, as those of one factor do."""
    law = product.law
    rising = (law.polynomial.scaled_terms(rows.points)[1][:, law.output] > 0) & (product.memberships > 0.5)
    if rising.sum() < FEWEST_ROWS:
        return []
    sheet = rows.take(rising)
    finalists = _finalists(sheet, _lower_degree(sheet, leader, limits, rng, ()))
    return [_on(rows, estimate, rising.mean()) for _, estimate in finalists[:1]]


def _is_factor(lower: Estimate, product: Estimate, most: int) -> bool:
    """Test whether an equation of lower degree explains a product's rows as well: all of them, or one regime's."""
    # An exact factor may have more terms than its product, as 1 + x + x² + x³ has, so its price does not count.
    allowance = lower.price - product.price if lower.law.noise.relative.max() < 1e-12 and lower.law.is_exact else 0
    if lower.evidence + max(allowance, 0) >= product.evidence - _RIVAL_MARGIN:
        return True
    own = lower.memberships > 0.5
    others = (product.memberships > 0.5) & ~own
    if most < 2 or min(own.sum(), others.sum()) < FEWEST_ROWS:
        return False
    # An approximation fits its best rows as closely too, but then the rows beyond them begin right beside it.
    gains = np.log(lower.odds + 1e-300) - np.log(product.odds + 1e-300)
    return bool(gains[own].mean() > -0.1 and np.median(gains[others]) < -_FAR_OFF and product.law.sheets > _SHEETS)


def _is_law(estimates: Sequence[Estimate]) -> bool:
    """Test whether some regimes are beyond chance, and tight enough to be more than a correlation."""
    members = int(np.count_nonzero(~_unexplained(estimates)))
    terms = sum(len(estimate.law.polynomial) for estimate in estimates)
    saved = _evidence(estimates)
    gain = saved + sum(estimate.price for estimate in estimates)
    is_whole_table = members == len(estimates[0].odds) >= SMALLEST_TABLE * terms / 2
    has_rows = is_whole_table or members >= max(_ROWS_PER_TERM * terms, FEWEST_ROWS)
    return has_rows and saved > _LEAST_EVIDENCE and gain > _LEAST_GAIN * members


def _finalists(rows: Rows, candidates: list[Candidate]) -> list[tuple[Candidate, Estimate]]:
    """Fit the leading candidates with care, and return them with their estimates, the one that saves most first."""
    candidates = [candidate for candidate in candidates if not is_surely_reducible(candidate.exponents)]
    if not rows.points.all():
        candidates = [candidate for candidate in candidates if not hides_a_column(rows.table, *candidate[:2])]
    if not candidates or candidates[0].gain < _LEAST_GAIN * candidates[0].share / 3:
        return []
    best = candidates[0]
    close = [candidate for candidate in candidates if candidate.gain >= best.gain - _CLOSE * max(best.gain, 5)]
    # The search's noise is rough, and a further term may only make up for that. So each shorter length has a place.
    shorter = {len(candidate.exponents): candidate for candidate in reversed(close)}
    lowest = min(close, key=lambda candidate: (len(candidate.exponents) > len(best.exponents) + 1, candidate.degree))
    chosen = [best, lowest, *(shorter[length] for length in sorted(shorter) if length < len(best.exponents)), *close]
    chosen = list({candidate.terms_key: candidate for candidate in chosen}.values())[:_FINALISTS]
    if best.is_exact:
        chosen = [candidate for candidate in chosen if len(candidate.exponents) <= len(best.exponents)]
    pairs = [(candidate, from_candidate(rows, candidate)) for candidate in chosen]
    finalists = [(candidate, estimate) for candidate, estimate in pairs if estimate is not None]
    return sorted(finalists, key=lambda pair: len(rows) * rows.surcharge(pair[0].exponents) - pair[1].evidence)


def _rival(finalists: list[tuple[Candidate, Estimate]]) -> SparsePolynomial | None:
    best = finalists[0][1]
    for _, other in finalists[1:]:
        polynomial = other.law.polynomial
        close = len(polynomial) <= len(best.law.polynomial) + 1 and other.evidence > best.evidence - _RIVAL_MARGIN
        if close and is_surely_irreducible(polynomial.exponents):
            return polynomial
    return None


def _same_terms(rows: Rows, wide: Candidate, most: int, rng: np.random.Generator) -> list[Estimate]:
    """Peel off equations with the terms of a ``wide`` one, each of which holds more tightly on some of its rows."""
    parts: list[Estimate] = []
    left = np.ones(len(rows), bool)
    while len(parts) < most and left.sum() >= _fewest(rows) and not wide.is_exact:
        tight = _consensus(rows, left, wide, rng)
        if tight is None or tight.gain / tight.share < wide.gain / max(wide.share, 0.5) * min(wide.share, 1) - 0.5:
            break
        estimate = from_candidate(rows, tight._replace(share=tight.share * left.mean()))
        if estimate is None or np.count_nonzero(left & (estimate.memberships > 0.5)) < _fewest(rows):
            break
        parts.append(estimate)
        left &= estimate.memberships <= 0.5
    return [regime.estimate for regime in _refitted(rows, [Regime(part) for part in parts])]


def _consensus(rows: Rows, left: Mask, wide: Candidate, rng: np.random.Generator) -> Candidate | None:
    """Return the equation with these terms that a part of the rows that are ``left`` obey most tightly (RANSAC)."""
    table = rows.table.take(np.flatnonzero(left)[:400])
    monomials = table.terms(wide.exponents)
    trials = through_random_rows(monomials, _TRIALS, rng)
    quantile = min(max(_QUANTILE, 3 * len(monomials) / len(table)), 0.5)
    balances = np.abs(trials @ monomials) / (np.abs(trials) @ np.abs(monomials) + 1e-300)
    rank = int(quantile * len(table))
    best = trials[np.argsort(np.partition(balances, rank, axis=1)[:, rank])[:8]]
    starts = [Candidate(wide.exponents, own, wide.output, relative) for own in best for relative in (False, True)]
    return max(fitted(table, starts, 2, quantile), key=lambda candidate: candidate.gain, default=None)
