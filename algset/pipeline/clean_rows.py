"""Floating-point rows without noise whose ideals are too large, or whose unions too wide, for the search."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import log

import numpy as np

from ..data.column_noise import read_rounding
from ..data.sampling import draw
from ..data.sources import ArraySource, Source
from ..data.validation import exact_cells
from ..polynomials.arrays import Floats, Integers
from ..polynomials.monomials import monomial_count
from ..polynomials.sparse import SparseSystem
from ..results.fitted_set import FittedSet, with_exact_rows
from ..vanishing.dependence import ROUNDING, SPARE_ROWS
from ..vanishing.samples import MOST_MONOMIALS, sampled_ideal, satisfy
from ..vanishing.unions import SampledComponent, sparse_components, split_ideal
from .solution import Question, Solution, undecided_degrees

# The search is quick and sure up to so many monomials, and finds unions in fewer than so many columns.
LARGE, _WIDE = 500, 7
# So many rows are drawn.
DRAWN = 6500
# Rows count as clean if they are rounded to less than this share of their size.
_CLEAN = 1e-11
# Columns with fewer values than this satisfy equations by that alone, unless they are constant.
_FEWEST_VALUES = 200
# A union of sparse sets must hold this share of the rows. The search is better where there are more outliers.
_COVERED = 0.9
_MAY_BE_A_UNION = (
    "The set may be a union, since its equations could not be split by algebra. Try .exact().components()."
)


def solve_clean_rows(question: Question) -> Solution | None:
    """The sets that clean rows lie on; None if they have noise, or if the search finds those sets as well."""
    columns = len(question.source.columns)
    large = monomial_count(columns, question.degree) > LARGE
    if not large and not (question.split and columns >= _WIDE and question.degree > 1):
        return None
    points = draw(question.source, DRAWN, question.seed).points
    if len(points) < columns + SPARE_ROWS or not _may_be_clean(points):
        return None
    ideal = sampled_ideal(points, question.degree)
    if ideal is None:
        found = sparse_components(points, question.degree) if question.split and columns >= _WIDE else []
    elif not _is_large(ideal.system, question.split):
        return None
    else:
        found = split_ideal(points, ideal, question.degree) if question.split else [SampledComponent(ideal, True)]
    if all(component.ideal.system.degree == 1 for component in found):
        return None
    ranked = labelled(question, [component.ideal.system for component in found], points)
    if ranked is None:
        return None
    order, solution = ranked
    sets = [_described(fitted, found[index], question) for fitted, index in zip(solution.sets, order, strict=True)]
    return solution._replace(sets=sets)


def _may_be_clean(points: Floats) -> bool:
    """Whether the rows have all their digits, or are whole numbers, and no column has only a few values."""
    some = points[: 2 * _FEWEST_VALUES]
    levels = np.array([len(np.unique(column)) for column in some.T])
    if ((levels > 1) & (levels < min(len(some) // 2, _FEWEST_VALUES))).any() or np.abs(points).max() > 1e100:
        return False
    rounding = read_rounding(some)
    sizes = np.abs(some).max(axis=0)
    return bool(((rounding.deviations(sizes) <= _CLEAN * sizes) | (rounding.step >= 1) | (levels == 1)).all())


def _is_large(system: SparseSystem, split: bool) -> bool:
    """Whether an ideal is beyond the search, or for a single set at least has no name that the search would give it."""
    span = system.dimension + system.rank - system.degrees.count(1)
    if monomial_count(span, system.degree) > LARGE:
        return True
    return not split and len(system.degrees) - system.degrees.count(1) > 1 and span >= _WIDE


def labelled(question: Question, systems: Sequence[SparseSystem], points: Floats) -> tuple[Integers, Solution] | None:
    """The order of some systems by their rows, and their sets; None if too many rows satisfy none of them."""
    from ..results.sparse_density import ExactDensity
    from ..results.sparse_sets import independent_columns, sparse_set

    label = partial(_labels, systems, points)
    own = label(points)
    if np.mean(own >= 0) < _COVERED:
        return None
    labels, order, counts, finite = question.source.ranked(label, len(systems), _count_finite, np.add)
    if not question.split and finite > counts[0]:
        return None
    sets = []
    for rank, (index, count) in enumerate(zip(order, counts, strict=False)):
        system, rows = systems[index], points[own == index]
        # Each equation that holds to rounding saves as many nats on a row as one of its coefficients costs.
        evidence = -log(ROUNDING) * (len(rows) * system.rank - sum(map(len, system.equations[: system.rank])))
        density = ExactDensity(system, independent_columns(rows))
        shown = evidence if question.split else None
        fitted = sparse_set(question.source.columns, density, rows, count=int(count), evidence=shown)
        sets.append(with_exact_rows(fitted, _exact_rows(question.source, labels, rank)))
    return order, Solution(sets, labels, int(counts[-1]), points[own < 0])


def _exact_rows(source: Source, labels: Integers, label: int) -> np.ndarray | None:
    """The rows with a label if they are integers or fractions, on which an exact form can then be checked."""
    exact = exact_cells(source.array[labels == label]) if isinstance(source, ArraySource) else None
    return None if exact is None else exact[0]


def _labels(systems: Sequence[SparseSystem], typical: Floats, block: Floats) -> Integers:
    labels = np.full(len(block), -1)
    left = np.flatnonzero(np.isfinite(block).all(axis=1))
    for label, system in enumerate(systems):
        on = satisfy(system.equations, block[left], typical)
        labels[left[on]] = label
        left = left[~on]
    return labels


def _count_finite(block: Floats, _: Integers) -> int:
    return int(np.isfinite(block).all(axis=1).sum())


def _described(fitted: FittedSet, component: SampledComponent, question: Question) -> FittedSet:
    """A set with the degree up to which it is complete, and with notes on what was not decided."""
    ideal, needed = component.ideal, component.ideal.monomials
    if needed is None or needed > MOST_MONOMIALS:
        cause = f"they have more monomials than the limit of {MOST_MONOMIALS:,}"
    elif needed + SPARE_ROWS > fitted.count:
        cause = f"degree {ideal.complete_up_to + 1} takes {needed + SPARE_ROWS:,} distinct rows"
    else:
        cause = "some polynomials come so close to the rows that floating point cannot tell whether they vanish"
    notes = undecided_degrees(ideal.complete_up_to, question.degree, cause)
    if not component.irreducible:
        notes += (_MAY_BE_A_UNION,)
    return replace(fitted, notes=notes, complete_up_to=ideal.complete_up_to)
