"""Whether a rule says more than chance would, and whether it is a law or only a trend."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

from ..data.quantisation import grid_step
from ..laws.prices import fitted_count
from ..polynomials.arrays import Floats, Integers
from ..polynomials.sparse import SparsePolynomial
from .equation import GATE
from .regime import COMPLETE, idle_values, least_effect
from .rules import Rule, distinct_rows

# Shuffled rows may obey a complete rule at most this often, and any other rule at most this often, relative to the
# real rows. The first admits noise up to about a fifteenth of the spread.
_CHANCE, _CHANCE_OF_PARTIAL = 0.2, 0.1
_SHUFFLED_ROWS = 2000
# A rule that is looser than its rounding needs this many rows for each term.
_ROWS_PER_TERM = 8
# The share of the distinct rows that obey a rule must be at least this part of the share of all rows that do.
_LEAST_DISTINCT = 0.2
# A term is beyond doubt if the residuals are this many times larger without it.
_CLEAR_EFFECT = 25
# The rows just outside a rule's tolerance may be at most this share of those inside, if it holds to its rounding and if
# it does not.
_BESIDE_SHARP, _BESIDE_LOOSE = 0.2, 0.02
# Residuals are a trend if they correlate by more than this with those of their nearest rows.
_PATTERN, _PATTERN_ROWS, _NEIGHBOURS = 0.6, 400, 3


def beats_chance(rule: Rule, rng: np.random.Generator) -> bool:
    """Test whether a rule holds far more often than it would with each column shuffled.

    Rows count once however often they repeat, so that popular values, such as two zeros, make no relation.
    """
    misses = max(1 - rule.coverage, 1 / len(rule.rows))
    if _is_identity(rule) and 1 - _shuffled_share(rule, rule.rows, rng) > 20 * misses:
        return True
    rows = distinct_rows(rule.sample, rule.columns)
    members = np.isin(rows, np.concatenate(rule.members))
    terms = sum(len(regime.polynomial) for regime in rule.regimes)
    if members.sum() < (terms + 3 * len(rule.regimes) if rule.is_sharp else _ROWS_PER_TERM * terms):
        return False
    if members.mean() < _LEAST_DISTINCT * rule.coverage:
        return False
    if not _needs_its_terms(rule) or (not rule.is_sharp and rule.coverage < 0.5):
        return False
    # In columns that are merely correlated, the rows just beside a band are nearly as dense as those inside it.
    distances = rule.distances.min(axis=0)[np.isin(rule.rows, rows)]
    beside = np.sum((distances > GATE) & (distances <= 4 * GATE))
    if beside > members.sum() * (_BESIDE_SHARP if rule.is_sharp else _BESIDE_LOOSE) + 1:
        return False
    allowed = _CHANCE if rule.coverage >= COMPLETE else _CHANCE_OF_PARTIAL
    return _shuffled_share(rule, rows, rng) <= allowed * members.mean()


def _needs_its_terms(rule: Rule) -> bool:
    """Test whether a rule fails clearly without any one of its terms, the more so the more coefficients it fits.

    Each term of a law is essential, whereas a regression on correlated columns gains a little from each.
    """
    regime = rule.regimes[0]
    exponents, fitted = regime.polynomial.exponents, fitted_count(regime.polynomial)
    # An equation that gives no column outright can mimic much more with the same number of terms.
    is_explicit = np.any((exponents.sum(axis=0) == 1) & exponents[exponents.sum(axis=1) == 1].any(axis=0))
    needed = 1 + fitted / 3 if is_explicit or fitted < 2 else min(3**fitted, _CLEAR_EFFECT)
    return least_effect(regime, rule.sample.numbers[rule.members[0]]) > needed


def _is_identity(rule: Rule) -> bool:
    """Test whether a rule is one sum or product that holds to its rounding, with no coefficient to fit.

    Chance often meets such a rule too, as when indicators add up to one, or a product is zero where its indicator is.
    """
    polynomial = rule.regimes[0].polynomial
    if len(rule.regimes) > 1 or rule.coverage < COMPLETE or not rule.is_sharp:
        return False
    # Enough curved terms pass through any few distinct rows.
    if (
        polynomial.degree > 1
        and len(polynomial) > 2
        and len(distinct_rows(rule.sample, rule.columns)) < 2 * len(polynomial)
    ):
        return False
    return bool(np.allclose(np.abs(polynomial.coefficients[polynomial.exponents.any(axis=1)]), 1, rtol=1e-9))


def _shuffled_share(rule: Rule, rows: Integers, rng: np.random.Generator) -> float:
    shuffled = np.zeros((_SHUFFLED_ROWS, len(rule.sample.names)))
    for column in rule.columns:
        shuffled[:, column] = rng.choice(rule.sample.numbers[rows, column], _SHUFFLED_ROWS)
    return float(np.any([regime.holds(shuffled) for regime in rule.regimes], axis=0).mean())


def is_slicing(rule: Rule) -> bool:
    """Test whether the regimes of a rule only tabulate a coefficient that varies with a numeric column, or with noise.

    Whole numbers may be codes, such as zones, so they may tell regimes apart as long as those cover the rows.
    """
    if len(rule.regimes) < 3:
        return False
    if _are_adjacent(rule) and rule.condition(0) is None:
        return True
    sample = rule.sample
    idle = [idle_values(sample.numbers[members[:200]]) for members in rule.members]
    for column in idle[0]:
        values = {own[column] for own in idle if column in own}
        if len(values) == len(idle) and (sample.rounding.step[column] < 1 or rule.coverage < COMPLETE):
            return True
    return False


def _are_adjacent(rule: Rule) -> bool:
    """Test whether linear regimes are parallel and only one step of a grid apart, as rounding makes any thin band."""
    first, sample = rule.regimes[0].polynomial, rule.sample
    rows = sample.numbers[[members[0] for members in rule.members if len(members)]]
    if first.degree > 1 or len(rows) < 3:
        return False
    slopes = [regime.polynomial.gradients(np.nan_to_num(rows[:1]))[0] for regime in rule.regimes[:3]]
    if not all(np.allclose(other / np.abs(other).max(), slopes[0] / np.abs(slopes[0]).max()) for other in slopes):
        return False
    steps = [abs(slopes[0][column]) * grid_step(sample.numbers[rule.rows, column]) for column in first.columns]
    return bool(np.diff(np.sort(first(np.nan_to_num(rows)))).min() < 1.01 * min(steps))


def is_trend(rule: Rule, unrelated: Integers) -> bool:
    """Test whether the residuals of a rule follow a pattern, as noise does not.

    A pattern in its own columns means that it only approximates a curve. A pattern in the ``unrelated`` columns means
    that it leaves out a cause, as a regression of one growing series on another does.
    """
    sample, regime = rule.sample, rule.regimes[0]
    rows = np.intersect1d(rule.members[0], distinct_rows(sample, rule.columns))[:_PATTERN_ROWS]
    numbers = sample.numbers[rows]
    scores = regime.scores(numbers)
    # Rows that are near in all its columns have similar residuals by construction, so the noisiest column is left out.
    _, gradients, _ = regime.linearised(numbers)
    output = np.median(np.abs(gradients) * sample.spreads[regime.columns], axis=0).argmax()
    inputs = np.delete(regime.columns, output)
    others = [column for column in unrelated if np.isfinite(numbers[:, column]).mean() > COMPLETE]
    lead = SparsePolynomial(regime.polynomial.exponents[:1], np.ones(1))(numbers)
    spaces = (numbers[:, inputs], numbers[:, others], lead[:, None])
    return any(
        _pattern(scores, cells) > _PATTERN for cells in spaces if cells.shape[1] and len(cells) > 3 * _NEIGHBOURS
    )


def _pattern(scores: Floats, cells: Floats) -> float:
    """Return the correlation of some scores with the mean score of each row's nearest rows."""
    places = np.nan_to_num(rankdata(cells, axis=0, nan_policy="omit"), nan=len(cells) / 2)
    gaps = cdist(places, places, "sqeuclidean") + np.diag(np.full(len(cells), np.inf))
    nearest = np.argpartition(gaps, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]
    return float(np.corrcoef(scores, scores[nearest].mean(axis=1))[0, 1])
