"""``find_laws``: from rows to components, each a set of sparse equations that hold together."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..data.column_noise import ColumnNoise, read_rounding
from ..polynomials.arrays import Floats, Integers, Mask
from ..search import Budget
from .beam import has_short_law
from .estimation import Rows
from .law import LawComponent, LawDensity, LawMixture
from .marginals import IndependentColumns
from .prices import Surcharge
from .regimes import (
    FEWEST_ROWS,
    NEARLY_ALL,
    SMALLEST_TABLE,
    Limits,
    Regime,
    constants,
    find_regimes,
    is_constant,
    shares_and_memberships,
)
from .table import LogTable

# The search reads at most this many rows, and returns at most this many components unless more are asked for.
MOST_ROWS, _MOST_COMPONENTS = 3000, 12
# A further equation is sought at most this many times.
_TRIES = 2
# Each search for a further equation gets this share of the effort of the one before.
_FURTHER_EFFORT = 0.7
# A column is constant in a component if this share of its rows have one value.
_CONSTANT = 0.99
# A further equation is a correlation if it misses its output by this share, and by this many times more than the first.
_LOOSE, _LOOSER = 0.1, 10
# A row obeys a law if it is within this many standard deviations.
_NEAR = 5
# The quick test for a law reads this many rows.
_PROBED_ROWS = 400
# A component is searched no further once this many of its equations are only approximations.
_MOST_APPROXIMATIONS = 2

# The laws of one component, in the order in which they were found.
_Branch = tuple[Regime, ...]


def find_laws(
    points: Floats,
    degree: int,
    rng: np.random.Generator,
    *,
    noise: ColumnNoise | None = None,
    dimension: int | None = None,
    n_components: int | None = None,
    most_equations: int | None = None,
    starts: Sequence[Integers] = (),
    effort: float = 1.0,
    spatial: bool = False,
    budget: Budget | None = None,
) -> LawMixture:
    """Find the equations with few terms that the rows obey, and which rows obey which.

    Parameters
    ----------
    points : (points, columns) array
        Finite rows in the user's units. Some may be wrong, and some columns may play no part.
    degree : int
        The highest degree of an equation.
    rng : numpy.random.Generator
        The source of randomness. The work is bounded by counts, so one seed gives one answer.
    noise : ColumnNoise, optional
        The noise, if it is known. Otherwise each equation estimates its own.
    dimension, n_components, most_equations : int, optional
        The least dimension of a component, the most components, and the most equations of each.
    starts : sequence of (terms, columns) arrays
        The exponents of equations to try first.
    effort : float
        A factor on the bounds of the work.
    spatial : bool
        Whether the columns may be the coordinates of one space, whose origin and axes mean nothing. The search then
        ends as soon as the rows look like such geometry, for which dense equations are the better model.
    budget : Budget, optional
        A deadline, after which the best answer so far is returned.

    Returns
    -------
    LawMixture
        The components, the largest first. There are none if the rows obey no law.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> current, resistance, other = rng.uniform(1, 5, (3, 200))
    >>> power = current**2 * resistance * rng.normal(1, 0.01, 200)
    >>> (component,) = find_laws(np.c_[power, current, resistance, other], 4, rng).components
    >>> component.laws[0].polynomial.exponents.tolist()
    [[1, 0, 0, 0], [0, 2, 1, 0]]
    """
    columns, sample = points.shape[1], points[rng.permutation(len(points))[:MOST_ROWS]]
    rounding = read_rounding(sample)
    background = IndependentColumns.of(sample, rounding)
    rows = Rows(sample, rounding, noise, background, np.ones((columns, columns), bool))
    equations = min(columns - (dimension or 1), most_equations or columns)
    limits = Limits(degree, n_components or _MOST_COMPONENTS, effort, budget or Budget(), spatial)
    branches = _branches(rows, (), equations, limits, rng, starts) if len(rows) >= SMALLEST_TABLE else []
    branches = [_without_approximations(branch) for branch in branches if branch]
    return _mixture(points, background, [_without_averages(rows, branch, limits, rng) for branch in branches])


def may_have_law(points: Floats, degree: int, rng: np.random.Generator) -> bool:
    """Test, in about ten milliseconds, whether most rows lie near an equation of two or three terms."""
    return len(points) >= SMALLEST_TABLE and has_short_law(_probe(points, rng), degree, rng)


def related_columns(points: Floats, rng: np.random.Generator) -> Mask:
    """Return which columns are clearly correlated in size with some other column."""
    return _probe(points, rng).correlated if len(points) >= FEWEST_ROWS else np.zeros(points.shape[1], bool)


def _probe(points: Floats, rng: np.random.Generator) -> LogTable:
    sample = points[rng.permutation(len(points))[:_PROBED_ROWS]]
    return LogTable.of(sample, IndependentColumns.of(sample, read_rounding(sample)))


def _branches(
    rows: Rows, trunk: _Branch, equations: int, limits: Limits, rng: np.random.Generator, starts: Sequence[Integers]
) -> list[_Branch]:
    """Add laws to those that some rows obey, up to so many ``equations``. Each regime of a rule makes a branch."""
    if trunk:
        trunk = (*trunk, *constants(replace(rows, usable=_usable(trunk)), _CONSTANT))[:equations]
        rows = _beside(rows, trunk)
    approximations = sum(regime.approximate for regime in trunk)
    if len(trunk) >= equations or approximations >= _MOST_APPROXIMATIONS or not limits.budget.is_left():
        return [trunk]
    if limits.spatial and trunk and _looks_geometric(trunk[0]):
        return [trunk]
    regimes = _further_regimes(rows, trunk, limits, rng) if trunk else find_regimes(rows, limits, rng, starts)
    if not regimes:
        return [trunk]
    memberships = shares_and_memberships(np.array([regime.estimate.odds for regime in regimes]))[1]
    branches: list[_Branch] = []
    for index, regime in enumerate(regimes):
        own = memberships.argmax(axis=0) == index
        room = limits.regimes - len(branches) - (len(regimes) - index - 1)
        further = replace(limits, regimes=room, effort=limits.effort * _FURTHER_EFFORT / len(regimes))
        if own.sum() < FEWEST_ROWS:
            branches.append((*trunk, regime))
        else:
            branches += _branches(rows.take(own), (*trunk, regime), equations, further, rng, ())
    return branches


def _further_regimes(rows: Rows, trunk: _Branch, limits: Limits, rng: np.random.Generator) -> list[Regime]:
    """Return the regimes of a further rule that nearly all the rows obey, or none.

    A pattern that only some rows have, such as two columns that are often equal, may hide such a rule. So the search is
    repeated without it.
    """
    for _ in range(_TRIES):
        regimes = find_regimes(rows, limits, rng)
        if not regimes or _is_correlation(rows, regimes[0], trunk[0]):
            break
        if shares_and_memberships(np.array([regime.estimate.odds for regime in regimes]))[0][:-1].sum() >= NEARLY_ALL:
            return [] if len(regimes) > 1 and any(regime.approximate for regime in regimes) else regimes
        own, usable = regimes[0].estimate.law.polynomial.columns, rows.usable.copy()
        usable[np.ix_(own, own)] &= own[:, None] == own
        rows = replace(rows, usable=usable)
    return []


def _beside(rows: Rows, branch: _Branch) -> Rows:
    """Return the rows as the search for a further equation reads them, given that they obey some laws."""
    laws = [regime.estimate.law for regime in branch]
    noisy = tuple(law.polynomial.columns for law in laws if not law.is_exact)
    return replace(rows, usable=_usable(branch), surcharge=Surcharge(rough=True, related=noisy))


def _without_averages(rows: Rows, branch: _Branch, limits: Limits, rng: np.random.Generator) -> _Branch:
    """Seek again each law that has all the columns of a later one, since it has not yet paid for averaging them."""
    for index in range(len(branch) - 1):
        law, others = branch[index].estimate.law, (*branch[:index], *branch[index + 1 :])
        later = _beside(rows, branch[index + 1 :]).surcharge
        if later.averages(law.polynomial.exponents):
            own = _beside(rows.take(law.distances(rows.points) < _NEAR), others)
            found = find_regimes(own, replace(limits, regimes=1), rng, [law.polynomial.exponents])
            if found and not found[0].approximate and len(found[0].estimate.law.polynomial) < len(law.polynomial):
                branch = (*branch[:index], found[0], *branch[index + 1 :])
    return branch


def _is_correlation(rows: Rows, further: Regime, first: Regime) -> bool:
    """Test whether a further equation is too loose to stand beside the first, as when all columns grow with a size."""
    loose, tight = (regime.estimate.law.relative_error(rows.points) for regime in (further, first))
    return loose > _LOOSE and loose > _LOOSER * tight


def _looks_geometric(regime: Regime) -> bool:
    """Test whether a law is a poor fit, or is curved and has the same noise in all its columns."""
    law = regime.estimate.law
    return regime.approximate or (regime.estimate.isotropic and not law.is_exact and law.polynomial.degree > 1)


def _without_approximations(branch: _Branch) -> _Branch:
    """Leave out the equations that only approximate the rows, unless there is no other kind."""
    laws = tuple(regime for regime in branch if not regime.approximate)
    return laws if any(not is_constant(regime.estimate.law) for regime in laws) else branch


def _usable(branch: _Branch) -> Mask:
    """Say which columns a further equation may give, and from which, so that it does not follow from the laws.

    It may give no column that a law gives already, and may use none that the laws give from its own output.
    """
    laws = [regime.estimate.law for regime in branch]
    columns = laws[0].polynomial.exponents.shape[1]
    feeds = np.zeros((columns, columns), bool)
    for law in laws:
        feeds[law.polynomial.columns, law.output] = True
    for _ in laws:
        feeds |= feeds @ feeds
    usable = ~feeds
    usable[[law.output for law in laws]] = False
    return usable


def _mixture(points: Floats, background: IndependentColumns, branches: list[_Branch]) -> LawMixture:
    """Share all the rows among the branches and the background. A branch that gets no row is left out."""
    if not branches:
        return LawMixture((), background, np.ones((len(points), 1)), 0.0)
    densities = [LawDensity(tuple(regime.estimate.law for regime in branch), background) for branch in branches]
    prices = [sum(regime.estimate.price for regime in branch) for branch in branches]
    chance = background.log_densities(points)
    odds = np.exp(np.clip([density(points) for density in densities] - chance, -600, 600))
    shares, memberships = shares_and_memberships(odds)
    owners = np.unique(memberships.argmax(axis=0))
    if len(inhabited := owners[owners < len(branches)]) < len(branches):
        return _mixture(points, background, [branches[index] for index in inhabited])
    total, components = shares[:-1] @ odds + shares[-1], []
    order = np.argsort(-shares[:-1], kind="stable").tolist()
    for index in order:
        branch = branches[index]
        without = np.delete(shares[:-1], index) @ np.delete(odds, index, axis=0) + shares[-1] + shares[index]
        evidence = float(np.log(total / without).sum()) - prices[index]
        # Where several equations hold, each has rivals that merely follow from the others.
        rival = branch[0].rival if len(branch) == 1 else None
        approximate = any(regime.approximate for regime in branch)
        isotropic = all(regime.estimate.isotropic for regime in branch)
        components.append(LawComponent(densities[index], float(shares[index]), evidence, rival, approximate, isotropic))
    return LawMixture(tuple(components), background, memberships[[*order, -1]].T, sum(prices))
