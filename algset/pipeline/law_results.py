"""From a reading by sparse equations to the result: label every row, and say what the data leaves open."""

from dataclasses import replace
from decimal import Decimal

import numpy as np

from ..data.sources import Ranking
from ..data.validation import exact_rows
from ..equations.covariance import RESOLUTION
from ..equations.terms import from_sparse, in_order
from ..exact.typeset import Formula
from ..laws.estimation import normal_equations, stepped
from ..laws.law import Law, LawComponent
from ..laws.mixture import MOST_ROWS
from ..laws.prices import fitted_count
from ..polynomials.sparse import SparsePolynomial
from ..results.decomposition import Decomposition
from ..results.fitted_set import FittedSet, with_exact_rows
from ..results.quantities import NO_SHORT_LAW
from ..results.sparse_density import SparsePosterior
from ..results.sparse_sets import decomposition_of, sparse_set
from .laws import LawReading
from .notes import against_chance

# A curved equation with more free coefficients than this is seldom a law.
_MOST_FITTED = 4
_APPROXIMATE = (
    "The residuals depend on where a row lies, so they are not only noise: this is an approximation, and the true law "
    "may have other terms or may not be a polynomial of this degree."
)


def law_decomposition(reading: LawReading, degree: int) -> Decomposition:
    """Label all the rows by the laws, and return their sets with the largest first."""
    job, mixture, count = reading.job, reading.mixture, len(reading.components)
    reading, ranking = _on_all_rows(reading)
    labels, order, counts, _ = ranking
    sets = [
        with_exact_rows(_set_of(reading, old, int(counts[new])), exact_rows(job.source, labels, new))
        for new, old in enumerate(order)
    ]
    return decomposition_of(
        sets,
        labels,
        degree,
        reading.points[reading.labels == count],
        outliers=int(counts[-1]),
        posterior=SparsePosterior((), mixture.background, mixture.shares[[*order, count]]),
        notes=tuple(filter(None, [against_chance(sets, job.wanted)])),
    )


def law_set(reading: LawReading) -> FittedSet:
    """Return the one set of a reading as the result of ``fit``, which counts all the rows and has no evidence."""
    if reading.job.drawn.eligible > MOST_ROWS:
        reading = _on_all_rows(reading)[0]
    fitted = replace(_set_of(reading, 0, reading.job.drawn.eligible), evidence=None)
    outliers = np.mean(reading.labels > 0)
    if outliers >= 0.02:
        note = f"{outliers:.0%} of the points are far from this set, and took no part. decompose labels them."
        fitted = replace(fitted, notes=(*fitted.notes, note))
    return with_exact_rows(fitted, exact_rows(reading.job.source))


def _on_all_rows(reading: LawReading) -> tuple[LawReading, Ranking]:
    """Label all the rows in one pass. If the search saw only some, the same pass refits the laws to them all."""
    job, mixture, components = reading.job, reading.mixture, reading.components
    posterior = SparsePosterior(tuple(own.density for own in components), mixture.background, mixture.shares)
    sampled = job.drawn.eligible > MOST_ROWS
    laws = [(index, law) for index, own in enumerate(components) for law in own.laws] if sampled else []
    ranking = job.source.ranked(
        posterior.labels,
        len(components),
        lambda block, labels: [normal_equations(law, block[labels == index]) for index, law in laws],
        lambda first, second: [one + other for one, other in zip(first, second, strict=True)],
    )
    better = {law: stepped(law, sums) for (_, law), sums in zip(laws, ranking[-1], strict=True)}
    refitted = tuple(
        replace(own, density=replace(own.density, laws=tuple(better.get(law, law) for law in own.laws)))
        for own in components
    )
    return replace(reading, mixture=replace(mixture, components=refitted)), ranking


def _set_of(reading: LawReading, index: int, count: int) -> FittedSet:
    job, component = reading.job, reading.components[index]
    fitted = sparse_set(
        job.source.columns,
        component.density,
        reading.points[reading.labels == index],
        count=count,
        evidence=component.evidence,
        notes=_notes(component, job.source.columns),
        approximate=component.approximate,
        metric=job.units if job.declared and job.declared.is_constant else None,
    )
    if not fitted.notes and any(map(_follows_anything, component.laws)) and fitted.exact() is None:
        return replace(fitted, notes=(NO_SHORT_LAW,))
    return fitted


def _follows_anything(law: Law) -> bool:
    """Test whether a curved law has so many free coefficients that it could follow any smooth relation."""
    is_clean = law.is_exact and not law.noise.step.any() and law.noise.relative.max() < RESOLUTION
    return not is_clean and law.polynomial.degree > 1 and fitted_count(law.polynomial) > _MOST_FITTED


def _notes(component: LawComponent, columns: tuple[str, ...]) -> list[str]:
    if component.approximate:
        return [_APPROXIMATE]
    if component.rival is None:
        return []
    return [f"Another equation is about as short and fits as well: {_text(component.rival, columns)} = 0."]


def _text(polynomial: SparsePolynomial, columns: tuple[str, ...]) -> str:
    terms = [
        (Decimal(f"{coefficient:.4g}"), {columns[column]: power for column, power in powers})
        for powers, coefficient in in_order(from_sparse(polynomial)).items()
    ]
    return Formula(terms).text()
