"""Rules: the equations with the terms of one proposal that hold on different rows, which are its regimes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..data.column_noise import ColumnNoise
from ..equations.round_numbers import is_only_rounded
from ..laws.prices import fitted_count
from ..polynomials.arrays import Floats, Integers
from ..polynomials.sparse import SparsePolynomial
from .conditions import Condition, find_condition
from .consensus import Consensus, Design, best_consensus, least_squares
from .equation import GATE, Equation
from .frames import Sample
from .regime import COMPLETE, extended, idle_values, settled, widened, without_idle_rows
from .screening import Proposal

MOST_REGIMES = 10
# The share of the rows that the first regime needs, and that a further one needs without a condition and with one.
_FIRST_SHARE, _UNEXPLAINED_SHARE, _LEAST_SHARE = 0.1, 0.02, 0.005
_CONSENSUS_ROWS, _MOST_FAILURES = 250, 1
# A further regime may have this many times the noise of the first.
_WIDER = 4
# Rules whose noise is below this share of the spread are ranked by their length alone.
_PRECISE = 1 / 300
# Repeated rows are no further evidence, and are left out if at least this many distinct ones remain.
_FEW_DISTINCT = 30


@dataclass(frozen=True, eq=False)
class Rule:
    """Some ``regimes``, and how the rows of a sample fare under them."""

    sample: Sample
    regimes: tuple[Equation, ...]

    @cached_property
    def columns(self) -> Integers:
        return np.unique(np.concatenate([regime.columns for regime in self.regimes]))

    @cached_property
    def rows(self) -> Integers:
        """The rows of the sample that have all its cells."""
        return self.sample.complete_rows(self.columns)

    @cached_property
    def distances(self) -> Floats:
        """The (regimes, rows) distances of those rows, in standard deviations."""
        return np.abs([regime.scores(self.sample.numbers[self.rows]) for regime in self.regimes])

    @cached_property
    def members(self) -> list[Integers]:
        """For each regime, the rows of the sample that obey it and no earlier one."""
        inside = self.distances <= GATE
        return [self.rows[own & (inside.argmax(axis=0) == index)] for index, own in enumerate(inside)]

    @cached_property
    def coverage(self) -> float:
        """The share of the rows with its cells that obey some regime."""
        return sum(map(len, self.members)) / max(len(self.rows), 1)

    @cached_property
    def is_sharp(self) -> bool:
        """Whether its first regime holds to the rounding of the cells."""
        sample = self.sample
        return is_only_rounded(
            self.regimes[0].polynomial, sample.numbers[self.members[0]], sample.rounding, sample.spreads
        )

    @cached_property
    def normal(self) -> Floats:
        """The unit gradient of its first regime at one of its fullest rows, with each column in units of its spread."""
        numbers = self.sample.numbers[self.members[0][:100]]
        row = numbers[np.argmax(np.sum(np.abs(numbers) > 0, axis=1))]
        gradient = np.nan_to_num(self.regimes[0].polynomial.scaled_terms(row[None])[1][0]) * self.sample.spreads
        return gradient / (np.linalg.norm(gradient) or 1)

    def condition(self, index: int) -> Condition | None:
        """Return the condition on one column that tells where a regime holds, if there is one."""
        sample, inside = self.sample, self.distances <= GATE
        # Rows that obey several regimes say nothing, and nor do the violations of a rule that has several.
        obeyed = inside.sum(axis=0)
        telling = obeyed == 1 if len(self.regimes) > 1 and self.coverage >= COMPLETE else obeyed <= 1
        # The column that a rule gives is the last to be known and the first to be wrong, so it is tried last.
        given = 2 * np.sign(self.regimes[0].noise.step) + np.sign(self.regimes[0].polynomial.exponents[0])
        unusable = [regime.columns[0] for regime in self.regimes if len(regime.columns) == 1]
        if len(self.regimes) == 1 and self.coverage >= COMPLETE:
            # A wrong cell is often extreme, which explains nothing.
            unusable = list(self.columns)
        numeric = [sample.names[column] for column in np.argsort(given, kind="stable") if column not in unusable]
        labels = [name for name in sample.frame if name not in sample.names]
        return find_condition(sample.frame.iloc[self.rows[telling]], inside[index, telling], labels + numeric)

    @cached_property
    def rank(self) -> tuple[float, ...]:
        """Of rules that follow from each other, the one with the lowest rank is reported: complete, and short."""
        polynomials = [regime.polynomial for regime in self.regimes]
        length = sum(len(each) + int(each.exponents.sum()) + 2 * fitted_count(each) for each in polynomials)
        if self.coverage < COMPLETE:
            return 1, -round(self.coverage, 1), length
        # Rough rules are rivals to describe the same columns, and twice the precision is worth a few symbols.
        return (
            0,
            length + round(2.5 * np.log2(np.clip(np.nan_to_num(self.looseness), _PRECISE, 1) / _PRECISE)),
            polynomials[0].degree,
            -self.coverage,
        )

    @cached_property
    def looseness(self) -> float:
        """The noise of its first regime over the spread that independent columns would give to the equation."""
        regime = self.regimes[0]
        _, gradients, deviations = regime.linearised(self.sample.numbers[self.members[0]])
        return float(np.median(deviations / np.linalg.norm(gradients * self.sample.spreads[regime.columns], axis=1)))


def distinct_rows(sample: Sample, columns: Integers) -> Integers:
    """Return the rows of a sample that have these columns' cells, and repeat no earlier row in them."""
    rows = sample.complete_rows(columns)
    keys = np.zeros(len(rows), np.uint64)
    for cells in sample.numbers[np.ix_(rows, columns)].T:
        keys = pd.util.hash_array(keys ^ (cells + 0.0).view(np.uint64))
    return rows[np.sort(np.unique(keys, return_index=True)[1])]


def fit_rules(sample: Sample, proposal: Proposal, degree: int, rng: np.random.Generator) -> list[Rule]:
    """Return up to two readings of a proposal, the preferred one first.

    One loose equation may cover several sharp regimes that lie close together. The regimes are preferred if they
    account for most of its rows.
    """
    peeling = _Peeling.of(sample, proposal, degree, rng)
    if len(peeling.rows) < len(proposal.exponents) + 5:
        return []
    design = peeling.design.take(np.arange(min(len(peeling.rows), _CONSENSUS_ROWS)))
    first = best_consensus(design, rng)
    if first.evidence < peeling.price:
        return []
    tolerances = peeling.design.tolerances(first.level, first.is_relative)
    # A band that holds a third of the column's values by chance is too wide to be worth a fit.
    narrow = np.median(2 * tolerances * peeling.design.densities) < 1 / 3 or np.all(tolerances < peeling.design.widths)
    coarse = peeling.rule(peeling.design, first) if narrow else None
    if np.median(tolerances / peeling.design.widths) < 4:
        return [coarse] if coarse else []
    within = peeling.design.within(tolerances)
    fine = peeling.rule(within, best_consensus(within.take(np.arange(len(design))), rng))
    if fine and coarse and len(fine.regimes) > 1 and fine.coverage > 0.7 * coarse.coverage:
        return [fine, coarse]
    return [rule for rule in (coarse, fine) if rule]


@dataclass(frozen=True, eq=False)
class _Peeling:
    """Finds the regimes of a proposal one at a time, each among the ``rows`` that the earlier ones leave."""

    sample: Sample
    proposal: Proposal
    degree: int
    rng: np.random.Generator
    rows: Integers
    design: Design

    @classmethod
    def of(cls, sample: Sample, proposal: Proposal, degree: int, rng: np.random.Generator) -> "_Peeling":
        own = proposal.columns
        rows = distinct_rows(sample, own)
        if len(rows) < _FEW_DISTINCT:
            rows = sample.complete_rows(own)
        cells, exponents = sample.numbers[np.ix_(rows, own)], proposal.exponents[:, own]
        output = int(np.searchsorted(own, proposal.output))
        lead = exponents[0, output] * _monomials(cells, exponents[:1] - (np.arange(len(own)) == output))
        terms = _monomials(cells, exponents) / lead
        usable = np.isfinite(terms).all(axis=1)
        rows, cells, terms = rows[usable], cells[usable], terms[usable]
        widths = np.sqrt(12) * sample.rounding.take(own).deviations(cells)
        finest = widths[:, output]
        if len(rows):
            # An output of whole numbers is still given finely by the others, if one of them has many digits.
            sizes = np.abs(terms).max(axis=1, keepdims=True) + 1e-300
            slopes = np.abs(SparsePolynomial(exponents, least_squares(terms / sizes)).gradients(cells))
            finest = np.fmin(finest, np.where(slopes > 0, slopes * widths, np.inf).min(axis=1) / slopes[:, output])
        finest = np.maximum(finest, 1e-13 * (np.abs(cells[:, output]) + sample.spreads[proposal.output]))
        return cls(sample, proposal, degree, rng, rows, Design.of(terms, cells[:, output], finest))

    @property
    def price(self) -> float:
        """The nats that it takes to name the terms among all that were screened, with a margin."""
        if self.proposal.is_exact:
            return -np.inf
        return float(self.proposal.exponents.sum() * np.log(len(self.sample.names)) + 8)

    def rule(self, design: Design, consensus: Consensus) -> Rule | None:
        """Return the rule whose first regime is a consensus among the first rows, unless that is too weak."""
        sample, regimes, known = self.sample, list[Equation](), consensus.coefficients
        left, free = np.arange(len(self.rows)), sample.complete_rows(self.proposal.columns)
        total, failures = len(free), 0
        while consensus.evidence > self.price and len(regimes) < MOST_REGIMES:
            regime = self._regime(consensus, left, free)
            holds = regime.holds(sample.numbers) if regime else np.zeros(len(sample.numbers), bool)
            enough = holds[free].sum() >= total * (_LEAST_SHARE if regimes else _FIRST_SHARE)
            if regime and enough and self._stands_apart(regime, regimes, free):
                regimes.append(regime)
                left, free = left[~holds[self.rows[left]]], free[~holds[free]]
            else:
                failures += 1
                if not regimes or failures > _MOST_FAILURES:
                    break
            if len(left) < max(len(known) + 5, _LEAST_SHARE * len(self.rows)):
                break
            rest = design.take(left[:_CONSENSUS_ROWS])
            # A further regime is about as precise as the first.
            widest = (
                _WIDER
                * GATE
                * np.nanmedian(regimes[0].deviations_in(sample.numbers[self.rows[left]], self.proposal.output))
            )
            consensus = best_consensus(rest, self.rng, known, widest)
        if len(regimes) == 1:
            regimes = [widened(sample, regimes[0], sample.numbers[sample.complete_rows(regimes[0].columns)])]
        return Rule(sample, tuple(regimes)) if regimes else None

    def _regime(self, consensus: Consensus, left: Integers, free: Integers) -> Equation | None:
        polynomial = SparsePolynomial(self.proposal.exponents, consensus.coefficients)
        inliers = self.rows[left[:_CONSENSUS_ROWS]][consensus.inliers]
        if consensus.inliers.mean() * len(left) < COMPLETE * len(self.rows):
            inliers = without_idle_rows(self.sample, polynomial, inliers)
        if len(inliers) <= len(polynomial) + 2:
            return None
        equation = settled(self.sample, polynomial, inliers, free)
        if equation is None or self.proposal.output not in equation.columns:
            return None
        return extended(self.sample, equation, free, self.degree)

    def _stands_apart(self, regime: Equation, earlier: list[Equation], free: Integers) -> bool:
        """Test whether a further regime is as precise as the first, and no mere tail of an earlier one."""
        if not earlier:
            return True
        numbers, output = self.sample.numbers, self.proposal.output
        holds = regime.holds(numbers)
        rows = numbers[free[holds[free]]]
        own, first = (np.nanmedian(each.deviations_in(rows, output)) for each in (regime, earlier[0]))
        nearest = np.min([np.nanmedian(np.abs(each.scores(rows))) for each in earlier])
        return bool(own < _WIDER * first and nearest > 1.5 * GATE and holds[free].sum() > holds.sum() / 2)


def _monomials(cells: Floats, exponents: Integers) -> Floats:
    """Return the (rows, terms) values of some monomials."""
    values = np.ones((len(cells), len(exponents)))
    for term, column in zip(*np.nonzero(exponents), strict=True):
        values[:, term] *= cells[:, column] ** exponents[term, column]
    return values


def joined(rules: Sequence[Rule]) -> list[Rule]:
    """Join as regimes the incomplete rules that hold on different rows, if one has all the other's columns."""
    kept: list[Rule] = []
    for rule in rules:
        for index, other in enumerate(kept):
            columns = np.union1d(rule.columns, other.columns)
            if other.coverage >= COMPLETE or len(columns) > max(len(rule.columns), len(other.columns)):
                continue
            both = Rule(rule.sample, (*other.regimes, *rule.regimes))
            if both.coverage > other.coverage + COMPLETE * rule.coverage and len(both.regimes) <= MOST_REGIMES:
                kept[index] = both
                break
        else:
            kept.append(rule)
    return kept


def without_rare_regimes(rule: Rule) -> Rule:
    """Drop the rare regimes that no condition explains. They may be one slip that was made several times."""
    kept = [
        regime
        for index, (regime, members) in enumerate(zip(rule.regimes, rule.members, strict=True))
        if len(members) >= _UNEXPLAINED_SHARE * len(rule.rows) or rule.condition(index)
    ]
    return rule if len(kept) == len(rule.regimes) else Rule(rule.sample, tuple(kept))


def with_constant_regime(rule: Rule) -> Rule:
    """Complete a rule by a value that one of its columns has wherever the rule fails, as in max(a − b, 0)."""
    sample = rule.sample
    others = np.setdiff1d(rule.rows, np.concatenate(rule.members))
    if rule.coverage >= COMPLETE or not len(others):
        return rule
    for place, value in idle_values(sample.numbers[np.ix_(others, rule.columns)]).items():
        column = rule.columns[place]
        if np.mean(sample.numbers[rule.members[0], column] == value) > 0.5:
            continue
        unit = np.eye(len(sample.names), dtype=np.intp)[column]
        terms = 2 if value else 1
        polynomial = SparsePolynomial(np.array([unit, 0 * unit])[:terms], np.array([1.0, -value])[:terms])
        longer = Rule(sample, (*rule.regimes, Equation(polynomial, ColumnNoise(*np.zeros((3, len(unit)))))))
        if longer.coverage >= COMPLETE:
            return longer
    return rule
