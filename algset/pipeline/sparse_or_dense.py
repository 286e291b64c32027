"""Run the search for sparse equations, the search for dense ones, or both, and keep the better reading."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from ..fitting.column_levels import column_levels
from ..polynomials.monomials import monomial_count
from ..search import Budget
from .job import Job
from .laws import LawReading, beside_laws, law_reading, laws_are_preferred, looks_like_geometry
from .readings import Reading

Dense = TypeVar("Dense")

# The dense search goes first only while its equations have at most so many monomials, since it is slow beyond that.
_MOST_MONOMIALS = 800
# A dense reading makes the search for laws needless only if it explains this share of the rows.
_EXPLAINED = 0.6


def sparse_or_dense(
    job: Job,
    search: Callable[[Job], Dense],
    read: Callable[[Dense], Reading],
    most: int | None,
    rng: np.random.Generator,
    budget: Budget,
) -> LawReading | Dense:
    """Return the laws that a job's rows obey, or what the dense ``search`` finds if that describes them better.

    ``read`` turns the search's answer into a reading, and ``most`` bounds the number of components. Whichever search is
    likelier to settle the matter runs first, and the other is skipped if it does.
    """
    is_geometry = looks_like_geometry(job)
    is_affordable = monomial_count(len(job.units), job.rules.degree) <= _MOST_MONOMIALS
    dense = search(job) if is_geometry and is_affordable else None
    if dense is not None and _is_plain_geometry(read(dense)):
        return dense
    laws = law_reading(job, rng, budget, most)
    # On geometry, a short equation may be only one of a set's generators.
    if laws and laws.is_decisive and dense is None and not (is_geometry and laws.is_geometric):
        return laws
    if dense is None:
        dense = search(beside_laws(job, laws))
    return laws if laws and laws_are_preferred(laws, read(dense)) else dense


def _is_plain_geometry(reading: Reading) -> bool:
    """Return whether the reading has several sets or several equations, and leaves white noise of one level.

    A lone hypersurface is not enough, since it may be a dense approximation of a short law.
    """
    components = reading.mixture.components
    if sum(map(len, components)) < _EXPLAINED * len(reading.mixture.cloud):
        return False
    if len(components) == 1 and len(reading.kinds[0][1]) == 1:
        return False
    noisy = (component for component in components if not component.exact)
    return all(c.white and column_levels(c.system, c.member_points) is None for c in noisy)
