"""A shortest set of rules of which none follows from the others.

Equations are dependent where their gradients are (the Jacobian criterion for the algebraic matroid). Noise makes that a
matter of degree: a rule follows from others if they fix its value about as precisely as it holds.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from ..laws.prices import fitted_count
from ..polynomials.arrays import Floats, Integers
from .consensus import least_squares, triangle_of
from .equation import GATE, collected
from .frames import FEW_VALUES
from .regime import COMPLETE, idle_values
from .rules import Rule
from .screening import Proposal, binomial

# A rule follows from others if they leave its value a spread of less than this many of its own standard deviations.
_IMPLIED = 6.0
_TESTED_ROWS = 15
# A gradient is in the span of others if they leave this share of it. Noise is ignored by scaling it with the second.
_IN_SPAN, _NO_NOISE = 1e-4, 1e-6


def basis_of(rules: Sequence[Rule]) -> list[Rule]:
    """Return the independent rules of lowest rank, in that order."""
    kept: list[Rule] = []
    for rule in sorted(rules, key=lambda rule: rule.rank):
        # Where a sharp law already ties some columns, pieces of other equations fit them wherever they touch it.
        is_whole = len(rule.regimes) == 1 and rule.coverage >= COMPLETE
        is_tangent = not is_whole and are_dependent(rule.columns, [other for other in kept if other.is_sharp])
        if not is_tangent and not _is_abridged(rule, rules) and not follows(rule, kept):
            kept.append(rule)
    # A short and loose rule may follow from longer and sharper ones, which came after it.
    for rule in [rule for rule in reversed(kept) if not (rule.is_sharp and rule.coverage >= COMPLETE)]:
        as_wide = [other for other in kept if other.coverage >= min(rule.coverage, COMPLETE)]
        if follows(rule, [other for other in as_wide if other is not rule]):
            kept.remove(rule)
    return kept


def _is_abridged(rule: Rule, others: Sequence[Rule]) -> bool:
    """Test whether a loose rule has several of a sharp law's columns and no others, as if it left out a small term.

    A product of powers of fewer columns is a law of its own.
    """
    if rule.is_sharp or len(rule.columns) < 3:
        return False
    laws = [law for law in others if law.is_sharp and law.coverage >= COMPLETE]
    around = [law for law in laws if np.isin(rule.columns, law.columns).all()]
    return any(len(rule.regimes[0].polynomial) > 2 or len(law.columns) == len(rule.columns) for law in around)


def follows(rule: Rule, others: Sequence[Rule]) -> bool:
    """Test whether other rules imply a rule in most of its rows, given the columns that are constant in those."""
    others = _connected(rule, others)
    if not others:
        return False
    numbers = rule.sample.numbers
    columns = np.unique(np.concatenate([each.columns for each in (rule, *others)]))
    rows, spreads = [], []
    total = sum(map(len, rule.members))
    for regime, members in zip(rule.regimes, rule.members, strict=True):
        if len(regime.columns) > 1 and len(members):
            gaps = np.isnan(numbers[np.ix_(members, columns)]).sum(axis=1)
            tested = members[np.argsort(gaps, kind="stable")[: -(-_TESTED_ROWS * len(members) // total)]]
            own = rule.sample.spreads[columns].copy()
            for place, value in idle_values(numbers[np.ix_(members[:200], columns)]).items():
                if not _holds_at_other_values(rule, members, columns[place], value):
                    own[place] = 0
            if len(members) < COMPLETE * len(rule.rows):
                # A regime may be a rule at a few of the values of a rate.
                own[rule.sample.value_counts[columns] < FEW_VALUES] = 0
            # An indicator cannot vary a little, and its square is itself, which gives a rule with it further forms.
            is_indicator = rule.sample.value_counts <= 2
            if not is_indicator[rule.columns].all():
                own[is_indicator[columns]] = 0
            rows.append(tested)
            # Zeros may be what singles out the rows of a partial rule.
            is_fixed = np.isin(columns, _exclusive_columns(rule)) | (rule.coverage < COMPLETE)
            is_known = (numbers[np.ix_(tested, columns)] == 0) & is_fixed
            spreads.append(np.where(is_known, 0, own))
    # The least spread of the rule's value less any combination of the others' is a problem of least squares.
    gradients = np.stack([_gradients(each, np.concatenate(rows), columns) for each in (*others, rule)], axis=2)
    noises = np.broadcast_to(np.eye(len(others), len(others) + 1), (len(gradients), len(others), len(others) + 1))
    system = np.concatenate([gradients * np.vstack(spreads)[:, :, None], noises], axis=1)
    remaining = np.abs(triangle_of(system)[:, -1, -1])
    if np.quantile(remaining, 0.7) < _IMPLIED:
        return True
    # How closely a sharp rule seems to hold depends on the digits of its columns, so among such rules noise is ignored.
    sharp = np.array([each.is_sharp for each in (*others, rule)])
    if sharp[-1] and sharp[:-1].any():
        weighted = system[:, :, sharp] * np.r_[np.ones(len(columns)), np.full(len(others), _NO_NOISE)][:, None]
        shares = np.abs(triangle_of(weighted)[:, -1, -1]) / np.linalg.norm(weighted[:, :, -1], axis=1)
        if np.quantile(shares, 0.7) < _IN_SPAN:
            return True
    # The gradients of approximations of one law agree only roughly, but their residuals are the same.
    nearly = np.median(remaining / np.linalg.norm(system[:, :, -1], axis=1)) < 0.1
    return bool(nearly and not rule.is_sharp and _explained_share(rule, others) > 0.7)


def _holds_at_other_values(rule: Rule, members: Integers, column: int, value: float) -> bool:
    """Test whether a complete regime has a column that is nearly always this value, and holds where it is not."""
    if column not in rule.columns or len(members) < COMPLETE * len(rule.rows):
        return False
    unusual = rule.sample.numbers[:, column] != value
    return bool(unusual[members].sum() >= unusual[rule.rows].sum() / 2)


def _exclusive_columns(rule: Rule) -> Integers:
    """Return the columns of a nonlinear rule that are zero wherever another of them is not, as debit and credit are.

    Their product vanishes, which gives any rule among them further forms.
    """
    nonzero = (rule.sample.numbers[np.ix_(rule.rows, rule.columns)] != 0).astype(float)
    is_exclusive = np.any(nonzero.T @ nonzero == 0, axis=0)
    return rule.columns[is_exclusive & (rule.regimes[0].polynomial.degree > 1)]


def _explained_share(rule: Rule, others: Sequence[Rule]) -> float:
    """Return the share of the variance of a rule's residuals that those of other rules explain."""
    rows = rule.sample.numbers[rule.members[0][:500]]
    scores = np.column_stack([each.regimes[0].scores(rows) for each in (rule, *others)])
    scores = np.nan_to_num(scores).clip(-GATE, GATE)
    unexplained = np.mean((scores @ least_squares(scores)) ** 2) * len(rows) / max(len(rows) - len(others), 1)
    return float(1 - unexplained / np.mean(scores[:, 0] ** 2))


def _connected(rule: Rule, others: Sequence[Rule]) -> list[Rule]:
    """Return the other rules that a chain of shared columns links to a rule."""
    reached, linked = set(rule.columns), list[Rule]()
    while True:
        new = [other for other in others if other not in linked and reached.intersection(other.columns)]
        if not new:
            return linked
        linked += new
        reached.update(*(other.columns for other in new))


def _gradients(rule: Rule, rows: Integers, columns: Integers) -> Floats:
    """Return the (rows, columns) gradient of the regime that each row obeys, over its standard deviation; else zero.

    A rule of one regime that nearly always holds is taken to hold where a cell is missing.
    """
    numbers = rule.sample.numbers[rows]
    gradients = np.zeros((len(rows), len(columns)))
    lacking = np.isnan(numbers[:, rule.columns]).any(axis=1)
    assumed = lacking & (len(rule.regimes) == 1 and rule.coverage >= COMPLETE)
    filled = np.where(np.isnan(numbers), rule.sample.numbers[rule.members[0][0]], numbers)
    for regime, members in zip(rule.regimes, rule.members, strict=True):
        inside = np.isin(rows, members, kind="table") | assumed
        if inside.any():
            _, slopes, spreads = regime.linearised(filled[inside])
            # Rows of zeros have no noise at all, and more than these digits would drown the others' in rounding.
            least = 1e-10 * np.linalg.norm(slopes * rule.sample.spreads[regime.columns], axis=1)
            places = np.ix_(np.flatnonzero(inside), np.searchsorted(columns, regime.columns))
            gradients[places] = slopes / np.maximum(spreads, least)[:, None]
    return gradients


def are_dependent(columns: Integers, rules: Sequence[Rule]) -> bool:
    """Test whether the complete rules imply an equation among some columns alone.

    They do if their Jacobian loses rank without those columns.
    """
    jacobian = np.array([rule.normal for rule in rules if rule.coverage >= COMPLETE])
    if not len(jacobian):
        return False
    ranks = (
        np.linalg.matrix_rank(each, 1e-3) if each.size else 0
        for each in (jacobian, np.delete(jacobian, columns, axis=1))
    )
    return bool(next(ranks) > next(ranks))


def shortenings(rules: Sequence[Rule]) -> Iterator[Proposal]:
    """Eliminate a shared term or column from each pair of rules, and yield the rest if it is shorter than one."""
    plain = [rule.regimes[0].polynomial for rule in rules if len(rule.regimes) == 1 and rule.coverage >= COMPLETE]
    for first, second in combinations(plain, 2):
        if len(first) == len(second) == 2:
            one, other = (each.exponents[0] - each.exponents[1] for each in (first, second))
            for column in np.flatnonzero(one * other):
                powers = one * other[column] - other * one[column]
                if 1 < np.count_nonzero(powers) < max(len(first.columns), len(second.columns)):
                    yield binomial(powers, int(np.flatnonzero(powers)[-1]))
            continue
        exponents = np.vstack([first.exponents, second.exponents])
        for i, j in zip(*np.nonzero((first.exponents[:, None] == second.exponents).all(axis=2)), strict=True):
            coefficients = np.r_[
                first.coefficients / first.coefficients[i], -second.coefficients / second.coefficients[j]
            ]
            rest = collected(exponents, coefficients, tolerance=0.01)
            own, *others = ((len(each), fitted_count(each)) for each in (rest, first, second))
            if len(rest) > 1 and own < max(others):
                yield Proposal.of(rest.exponents)
