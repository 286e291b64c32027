"""Rows of integers or fractions, decomposed, labelled and checked by algebra alone."""

from collections.abc import Sequence
from dataclasses import replace
from math import log
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..data.sources import ArraySource, label_counts
from ..equations.integer_rows import as_floats, homogeneous
from ..polynomials.arrays import Floats, Integers
from ..polynomials.monomials import monomial_count
from ..results.fitted_set import FittedSet
from ..vanishing.modular import FEW_STATES, MOST_MONOMIALS, MOST_WRONG, may_have_equations, residues
from ..vanishing.rounding import are_rounded, may_hide_a_set
from ..vanishing.rows import exact_labels
from .solution import Question, Solution, undecided_degrees

if TYPE_CHECKING:
    from ..vanishing.variety import Variety

# The equations are found on so many rows, and then checked on all. So many of the rows that they miss join the sample.
_SAMPLED, _RESAMPLED = 5000, 250
# A row that lies on no set is an isolated point if it occurs so often.
_REPEATS_OF_A_POINT = 8
# So few distinct rows, which occur so often on average, are isolated points although some lines pass through them.
_FINITE, _OFTEN = 32, 5


class _Sample(NamedTuple):
    """Distinct homogeneous ``rows`` in random order, the same as ``points`` in floats, and the ``repeats`` of each."""

    rows: np.ndarray
    points: Floats
    repeats: Integers

    @classmethod
    def of(cls, array: np.ndarray, rng: np.random.Generator) -> "_Sample | None":
        """The sample of some rows; None unless they are integers or fractions."""
        exact = homogeneous(array)
        if exact is None or not len(exact[0]):
            return None
        rows = exact[0]
        # Sorting by a hash makes the order random, and independent of the order in which the rows came.
        keys = residues(rows).astype(np.uint64) @ rng.integers(2**64, size=rows.shape[1], dtype=np.uint64)
        _, first, repeats = np.unique(keys, return_index=True, return_counts=True)
        return cls(rows[first], as_floats(rows[first]), repeats)


def solve_exact_rows(question: Question) -> Solution | None:
    """The sets that integers or fractions satisfy exactly; None if there are none, or if the rows seem to be rounded.

    Rows that are left over after a first sample get a second chance, since they may be those of a rare component.
    """
    source, rng = question.source, np.random.default_rng(question.seed)
    if not isinstance(source, ArraySource):
        return None
    chosen, retried = _some(np.arange(len(source.array)), rng), False
    while True:
        sample = _Sample.of(source.array[chosen], rng)
        varieties = [] if sample is None else _varieties(sample, question)
        labels = exact_labels(source, [variety.generators for variety in varieties]) if varieties else None
        if sample is None or labels is None:
            return None
        unseen = np.setdiff1d(np.flatnonzero(labels < 0), chosen)
        unseen = unseen[np.isfinite(source.array[unseen].astype(float)).all(axis=1)]
        if len(unseen) and not retried:
            chosen, retried = np.union1d(chosen, _some(unseen, rng, _RESAMPLED)), True
        elif len(unseen) and not question.split:
            return None
        else:
            return _solution(source, varieties, labels, sample, question)


def _some(indices: Integers, rng: np.random.Generator, most: int = _SAMPLED) -> Integers:
    return indices if len(indices) <= most else np.sort(rng.choice(indices, most, replace=False))


def _varieties(sample: _Sample, question: Question) -> list["Variety"]:
    """The components of a sample with the largest first or, unless they are to be split, their union alone."""
    if not _is_promising(sample, question.degree):
        return []
    from ..vanishing.components import components, in_order, union
    from ..vanishing.variety import Variety

    varieties, labels = in_order(components(sample.rows, question.degree), sample.rows, sample.repeats)
    isolated = (labels < 0) & (sample.repeats >= _REPEATS_OF_A_POINT)
    if not varieties or np.mean(labels < 0) > MOST_WRONG:
        return []
    if all(variety.is_flat for variety in varieties) and len(labels) <= _FINITE and sample.repeats.mean() >= _OFTEN:
        return []
    if (sample.rows[:, -1] == 1).all() and are_rounded(sample.points, labels, varieties):
        return []
    if question.split:
        return varieties + [Variety.of_row(row) for row in sample.rows[isolated]]
    return [] if (labels < 0).any() else union(varieties, question.degree)


def _is_promising(sample: _Sample, degree: int) -> bool:
    """The quick test, without FLINT, of whether the rows may be exact. Constant columns alone are no sign of that."""
    points, rows = sample.points, residues(sample.rows)
    levels = np.array([len(np.unique(column)) for column in rows[:, :-1].T])
    varying = (levels > 1) | (rows[:, -1] != rows[0, -1]).any()
    # Columns of very few values satisfy equations whatever the data is.
    if not varying.any() or np.mean(levels[varying] <= FEW_STATES) > 0.5:
        return False
    if may_have_equations(rows[:, np.append(varying, True)], degree):
        return True
    return not varying.all() and not may_hide_a_set(points, int(varying.sum()), True)


def _solution(
    source: ArraySource, varieties: Sequence["Variety"], labels: Integers, sample: _Sample, question: Question
) -> Solution:
    """The fitted sets in the order of their counts on all the rows."""
    counts = label_counts(labels, len(varieties))
    order = np.argsort(-counts[:-1], kind="stable")
    if (np.diff(order) < 0).any():
        # A row on two sets belongs to the first, in new rows too, so the labels follow the new order.
        varieties = [varieties[index] for index in order]
        relabelled = exact_labels(source, [variety.generators for variety in varieties])
        assert relabelled is not None
        labels, counts = relabelled, label_counts(relabelled, len(varieties))
    sets, left = [], np.ones(len(sample.rows), bool)
    for variety, count in zip(varieties, counts, strict=False):
        own = left & variety.holds(sample.rows)
        evidence = _evidence(variety, sample, own) if question.split else None
        sets.append(_fitted(variety, sample.points[own], int(count), evidence, question))
        left &= ~own
    return Solution(sets, labels, int(counts[-1]), sample.points[left])


def _fitted(variety: "Variety", points: Floats, count: int, evidence: float | None, question: Question) -> FittedSet:
    from ..results.sparse_sets import exact_set
    from .exact_shapes import exact_shape

    complete = variety.complete_up_to if variety.dimension else question.degree
    if variety.standard_monomials(complete + 1, MOST_MONOMIALS) is None:
        cause = f"they have more monomials than the limit for exact rows, {MOST_MONOMIALS:,}"
    else:
        cause = "the distinct rows are too few, their columns take too few values, or the algebra takes too long"
    fitted = exact_set(
        question.source.columns,
        variety.generators,
        variety.dimension,
        points,
        count=count,
        evidence=evidence,
        notes=undecided_degrees(complete, question.degree, cause),
        complete_up_to=complete,
    )
    return replace(fitted, shape=exact_shape(variety, points))


def _evidence(variety: "Variety", sample: _Sample, own: np.ndarray) -> float:
    """The nats that the equations save on their rows, less those that it takes to write them down.

    Each equation saves one cell, which chance would draw from the range of one of the narrowest columns.
    """
    cells = sample.rows[:, :-1]
    ranges = sorted(
        log(int(high) - int(low) + 2) for low, high in zip(cells.min(axis=0), cells.max(axis=0), strict=True)
    )
    saved = sum(ranges[: len(ranges) - variety.dimension])
    price = sum(
        log(monomial_count(len(ranges), int(f.total_degree())) * (2 * abs(int(coefficient.p)) + 1))
        for f in variety.generators
        for coefficient in f.coeffs()
    )
    return float(saved * (own.sum() if variety.dimension else sample.repeats[own].sum()) - price)
