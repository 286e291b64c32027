"""The search for the rules of a sample: screen, fit, judge, and keep a shortest independent set."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, islice

import networkx as nx
import numpy as np

from ..laws.mixture import find_laws
from ..laws.prices import fitted_count
from ..polynomials.arrays import Floats, Integers, Mask
from ..search.state import Budget
from . import screening
from .chance import beats_chance, is_slicing, is_trend
from .coefficients import is_reducible, regime_coefficients
from .frames import FEW_VALUES, Sample
from .independence import are_dependent, basis_of, shortenings
from .notes import listed
from .regime import COMPLETE, idle_values
from .rules import Rule, fit_rules, joined, with_constant_regime, without_rare_regimes
from .screening import Proposal
from .surrogates import MOST_INPUTS, Surrogate, Surrogates

_MOST_ROUNDS = 4
# Categories times columns that are screened apart, and the misfit below which a proposal of one category is tried.
_CATEGORY_WORK, _CLOSE = 200, 0.02
# The search for the terms of an equation is called at most this often, on this many rows, and with this effort.
_MOST_SEARCHES, _SEARCHED_ROWS, _EFFORT = 5, 400, 0.3
# It is called on at most this many sets that share columns. It needs these rows, and takes at most these columns.
_MOST_OVERLAPPING, _FEWEST_ROWS, _NARROW = 2, 20, 8
# Columns are screened again on their own if a surrogate has less than the first share of a short form's misfit. Below
# the second misfit they are searched, and below the third a failure earns a note.
_RELATED, _SUSPECT, _DETERMINED = 0.6, 0.1, 0.004
# More loose rules than this, linked by their columns, describe one smooth trend and not several laws.
_MOST_LINKED = 6


def find_rules(sample: Sample, degree: int, rng: np.random.Generator, budget: Budget) -> tuple[list[Rule], list[str]]:
    """Return the independent rules of a sample, complete and short ones first, and notes on what was left out."""
    search = _Search(sample, degree, rng, budget)
    search.screen()
    unexplained = search.search_suspects()
    search.search_doubtful()
    search.search_narrow()
    rules, notes = _without_trends(sample, joined(search.rules))
    for fit in unexplained[:3] if not budget.spent else ():
        if are_dependent(fit.columns, search.rules):
            continue
        output, inputs = sample.names[fit.output], [sample.names[column] for column in sorted(fit.inputs)]
        notes.append(
            f"{output!r} is a function of {listed(inputs)}, but no short polynomial up to degree {degree} gives it."
        )
    return rules, notes


@dataclass
class _Search:
    """The independent ``rules`` so far, the term sets already ``tried``, and the column sets already ``searched``.

    ``starts`` holds each output's proposals with their misfits, from which its surrogate begins.
    """

    sample: Sample
    degree: int
    rng: np.random.Generator
    budget: Budget
    rules: list[Rule] = field(default_factory=list)
    tried: set[frozenset[bytes]] = field(default_factory=set)
    searched: set[tuple[int, ...]] = field(default_factory=set)
    starts: dict[int, list[tuple[float, Proposal]]] = field(default_factory=dict)

    @cached_property
    def _tamed(self) -> Floats:
        return screening.without_wild_cells(self.sample.numbers)

    def screen(self) -> None:
        """Find the sums, the products of powers and the quadrics."""
        numbers = self.sample.numbers
        screens: dict[str, Callable[[Mask, Mask], Iterable[tuple[Proposal, float]]]] = {
            "sums": partial(screening.sums, self._tamed),
            "products": partial(screening.products, numbers, degree=self.degree),
        }
        if self.degree > 1:
            screens["quadrics"] = partial(screening.quadrics, self._tamed)
        for kind, screen in screens.items():
            # A regression stops at the first relation that it meets. Others show once a column of each is set aside.
            pool = outputs = self.sample.spreads > 0
            for _ in range(_MOST_ROUNDS):
                proposals = self._consider(screen(pool, outputs))
                smaller = pool & self._pool(kind)
                # Only a regression that used such a column can change.
                again = [proposal.output for proposal in proposals if not smaller[proposal.columns].all()]
                pool, outputs = smaller, np.isin(np.arange(len(pool)), again)
                if not np.any(pool & outputs):
                    break
        self._consider(screening.exact_sums(self._tamed, self._pool("sums")))
        self._consider(screening.ratios(numbers))
        # Regimes of different forms blur each other in the whole table, and show in the rows of one category.
        for rows in islice(self.sample.categories(), _CATEGORY_WORK // len(self.sample.names)):
            pool = self._pool("any")
            screened = chain(
                screening.sums(self._tamed[rows], pool, pool),
                screening.products(numbers[rows], pool, pool, self.degree),
            )
            self._consider(pair for pair in screened if pair[1] < _CLOSE)

    def search_suspects(self) -> list[Surrogate]:
        """Search for equations among columns that seem related. Return the related sets that have none."""
        unexplained: list[Surrogate] = []
        searched: list[set[int]] = []
        for fit in self._suspects():
            own = set(fit.columns.tolist())
            if own in searched or are_dependent(fit.columns, self.rules):
                continue
            self._screen_quadrics(fit.columns)
            # One function that is no polynomial makes many overlapping sets suspect.
            is_repeat = sum(len(own & earlier) > 1 for earlier in searched) >= _MOST_OVERLAPPING
            if is_repeat or len(searched) >= _MOST_SEARCHES or fit.misfit > _SUSPECT:
                continue
            if not are_dependent(fit.columns, self.rules):
                searched.append(own)
                self._search_terms(fit.columns)
            known = [each.columns for each in unexplained] + [each.columns for each in self.rules]
            if fit.misfit < _DETERMINED and len(fit.inputs) <= 3 and not any(map(own.issuperset, known)):
                unexplained.append(fit)
        return unexplained

    def search_doubtful(self) -> None:
        """Search again from rules with several arbitrary coefficients, which may stand in for a missing term."""
        for rule in self.rules[::-1][:_MOST_SEARCHES]:
            polynomial = rule.regimes[0].compact.polynomial
            is_arbitrary = fitted_count(polynomial) > 1 and regime_coefficients(rule)[0].slack is not None
            if is_arbitrary and len(rule.regimes) == 1 and polynomial.degree > 1 and len(rule.columns) <= _NARROW:
                self._search_terms(rule.columns, [polynomial.exponents])

    def search_narrow(self) -> None:
        """Search the columns that no rule gives, if they are few. A law of signed columns may show in no regression."""
        count = -1
        while count < len(self.rules) and self._pool("any").sum() <= _NARROW:
            count = len(self.rules)
            self._search_terms(np.flatnonzero(self._pool("any")))

    def _suspects(self) -> list[Surrogate]:
        """Return the surrogates that fit closely, and far better than any short form did, the closest first."""
        surrogates, pool, fits = Surrogates(self._tamed), self._pool("any"), []
        for output in np.flatnonzero(self.sample.value_counts >= FEW_VALUES).tolist():
            ranked = sorted(self.starts.get(output, []), key=lambda pair: pair[0] * 1.2 ** len(pair[1].columns))
            options = ((misfit, proposal.columns) for misfit, proposal in ranked)
            misfit, columns = next((pair for pair in options if not are_dependent(pair[1], self.rules)), (1.0, ()))
            if self.budget.is_left() and (len(columns) or pool[output]):
                fit = surrogates.best(output, tuple(int(column) for column in columns if column != output), pool)
                if fit.misfit < _RELATED * misfit:
                    fits.append(fit)
        return sorted(fits, key=lambda fit: fit.misfit * 2 ** len(fit.inputs))

    def _screen_quadrics(self, columns: Integers) -> None:
        if self.degree > 1:
            pool = np.isin(np.arange(len(self.sample.names)), columns)
            self._consider(screening.quadrics(self._tamed, pool, pool))

    def _search_terms(self, columns: Integers, starts: Sequence[Integers] = ()) -> None:
        rows = self.sample.numbers[np.ix_(self.sample.complete_rows(columns)[:_SEARCHED_ROWS], columns)]
        # A column that nearly always has one value would only slow the search. A rule gains it when it is extended.
        idle = list(idle_values(rows)) if rows.size else []
        if idle:
            columns, rows, starts = np.delete(columns, idle), np.delete(rows, idle, axis=1), ()
        key = tuple(columns.tolist())
        if (
            len(rows) < _FEWEST_ROWS
            or len(columns) < 2
            or (key in self.searched and not starts)
            or not self.budget.is_left()
        ):
            return
        self.searched.add(key)
        mixture = find_laws(
            rows,
            self.degree,
            self.rng,
            n_components=1,
            most_equations=1,
            starts=starts,
            effort=_EFFORT,
            budget=self.budget,
        )
        found = [component.laws[0].polynomial for component in mixture.components if not component.approximate]
        width = len(self.sample.names)
        self._consider((Proposal.of(each.in_columns(columns, width).exponents), 1.0) for each in found if len(each) > 1)

    def _consider(self, screened: Iterable[tuple[Proposal, float]]) -> list[Proposal]:
        """Try some proposals, the closest fits first, and then whatever shortens the rules. Return those proposals."""
        waiting = proposals = [proposal for proposal, _ in sorted(self._recorded(screened), key=lambda pair: pair[1])]
        while True:
            found = [rule for rule in map(self._rule, waiting) if rule is not None]
            if not found:
                return proposals
            rules = basis_of([*self.rules, *(rule for rule in found if rule.is_sharp)])
            loose = [rule for rule in found if not rule.is_sharp and not is_trend(rule, self._unrelated(rule, rules))]
            self.rules = basis_of([*rules, *loose]) if loose else rules
            waiting = list(shortenings(self.rules))

    def _recorded(self, screened: Iterable[tuple[Proposal, float]]) -> Iterator[tuple[Proposal, float]]:
        """Pass on proposals while the budget lasts, and keep those of few columns as starts for surrogates."""
        for proposal, misfit in screened:
            if not self.budget.is_left():
                return
            if 1 < len(proposal.columns) <= MOST_INPUTS + 1:
                self.starts.setdefault(proposal.output, []).append((misfit, proposal))
            yield proposal, misfit

    def _rule(self, proposal: Proposal) -> Rule | None:
        """Return the rule with the terms of a proposal, if it is new and is more than chance."""
        if (proposal.key in self.tried and not proposal.is_exact) or not self.budget.is_left():
            return None
        self.tried.add(proposal.key)
        if len(proposal.columns) < 2 or proposal.exponents.sum(axis=1).max() > self.degree:
            return None
        # On n values, the nth power is a combination of the lower ones.
        if np.any(proposal.exponents.max(axis=0) >= np.maximum(self.sample.value_counts, 1)):
            return None
        if len(proposal.exponents) == 2:
            # Any column of a binomial can be its output, and the one with the most values gives the most evidence.
            output = max(proposal.columns, key=lambda column: self.sample.value_counts[column])
            proposal = screening.binomial(proposal.exponents[0] - proposal.exponents[1], output)
        for rule in fit_rules(self.sample, proposal, self.degree, self.rng):
            terms = rule.regimes[0].polynomial.exponents
            if len(terms) == 2 and np.gcd.reduce(terms, axis=None) > 1:
                # The equation is a power of a simpler one.
                return self._rule(screening.binomial(terms[0] - terms[1], proposal.output))
            if not beats_chance(rule, self.rng) or is_slicing(rule):
                continue
            if self._is_approximation(rule):
                continue
            if rule.is_sharp and len(terms) > 2 and terms.sum(axis=1).max() > 1 and is_reducible(rule):
                # A quadric may be the product of two linear regimes, as for y = |a − b|.
                units = np.eye(terms.shape[1], dtype=np.intp)[rule.columns]
                return self._rule(Proposal.of(np.vstack([units, 0 * units[0]])))
            return with_constant_regime(without_rare_regimes(rule))
        return None

    def _is_approximation(self, rule: Rule) -> bool:
        """Test whether a rule with several fitted numbers only follows a curve closely, or piece by piece.

        Rounding leaves a pattern too, if a slope is nearly whole, so a rule with an exact form is never suspected.
        """
        if rule.coverage >= COMPLETE and sum(fitted_count(each.polynomial) for each in rule.regimes) < 2:
            return False
        # Enough terms follow any smooth function to its rounding, and leave no pattern.
        first = rule.regimes[0].polynomial
        is_dense = len(first) > len(rule.columns) + 3
        # A few terms do so on a short stretch of it.
        is_local = rule.coverage < COMPLETE and first.degree > 1 and fitted_count(first) > 2
        is_suspect = is_dense or is_local or is_trend(rule, np.zeros(0, np.intp))
        return is_suspect and regime_coefficients(rule)[0].slack is not None

    def _unrelated(self, rule: Rule, rules: list[Rule]) -> Integers:
        """Return the columns that share no sharp rule with a column of this one."""
        near = [other.columns for other in rules if other.is_sharp and np.isin(other.columns, rule.columns).any()]
        return np.setdiff1d(np.flatnonzero(self.sample.spreads > 0), np.concatenate([rule.columns, *near]))

    def _pool(self, kind: str) -> Mask:
        """Return the columns that vary, less one for each complete rule that the screen of this kind could find."""
        pool = self.sample.spreads > 0
        for rule in self.rules:
            polynomial = rule.regimes[0].polynomial
            visible = {"sums": polynomial.degree == 1, "products": len(polynomial) == 2}.get(kind, True)
            left = [column for column in polynomial.columns if pool[column]]
            if visible and left and rule.coverage >= COMPLETE:
                pool[max(left, key=lambda column: polynomial.exponents[0, column] > 0)] = False
        return pool


def _without_trends(sample: Sample, rules: list[Rule]) -> tuple[list[Rule], list[str]]:
    """Replace each large family of linked loose rules by a note, as the years of a smooth series would give."""
    graph = nx.Graph((rule, int(column)) for rule in rules if not rule.is_sharp for column in rule.columns)
    notes = []
    for family in nx.connected_components(graph):
        columns = sorted(node for node in family if isinstance(node, int))
        if len(family) - len(columns) > _MOST_LINKED:
            names = listed([sample.names[column] for column in columns])
            notes.append(
                f"The columns {names} are so closely correlated that many rough relations hold. None is listed."
            )
            rules = [rule for rule in rules if rule not in family]
    return rules, notes
