"""Build components and mixtures from points whose labels are already known."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..fitting.families import Model
from ..fitting.fit import Fit
from ..fitting.neighbours import subsample
from ..fitting.rules import Rules
from ..fitting.selection import choose, force_fit
from ..polynomials.arrays import Integers
from ..polynomials.monomials import monomial_count
from .cloud import Cloud
from .component import Component, build_component
from .objective import Mixture
from .posterior import Posterior

# The sample on which a set is chosen has eight points for each term of its equations, within these bounds.
_LEAST_SAMPLE = 400
_LARGEST_SAMPLE = 1600


def from_partition(cloud: Cloud, labels: Integers) -> Mixture:
    """Return a mixture with one component for each label from zero up, however badly it fits.

    A label with too few points to test a set is left out.
    """
    parts = (best_effort(cloud, np.flatnonzero(labels == label)) for label in np.unique(labels[labels >= 0]))
    return Mixture(cloud, (part for part in parts if part is not None))


def carried_over(mixture: Mixture, kept: Sequence[Component], cloud: Cloud) -> tuple[Component, ...]:
    """Rebuild the ``kept`` components of a mixture in another sample of the same data.

    Each keeps its set, and takes as members the points of ``cloud`` that the old mixture assigns to it. One that gets
    too few points is left out.
    """
    components = mixture.components
    shares = np.r_[list(mixture.masses.values()), mixture.clutter]
    densities = tuple(component.density() for component in components)
    labels = Posterior(densities, mixture.cloud.background, shares, np.ones(1)).labels(cloud.points)
    parts = (build_component(cloud, c.model, np.flatnonzero(labels == components.index(c))) for c in kept)
    return tuple(filter(None, parts))


def best_fit(cloud: Cloud, members: Integers, rules: Rules, incumbent: Model | None = None) -> Fit | None:
    """Return the best set for the points at the rows ``members``, or None if there is none.

    The set is fitted to a sample, which grows with the number of terms that the rules allow. An ``incumbent`` is an
    existing set that competes too.
    """
    terms = min(monomial_count(cloud.points.shape[1], rules.degree), rules.most_parameters + 1)
    most = int(np.clip(8 * terms, _LEAST_SAMPLE, _LARGEST_SAMPLE))
    rows = subsample(members, most)
    if len(rows) < 4:
        return None
    return choose(cloud.points[rows], replace(rules, sampled=len(rows) / len(members)), incumbent=incumbent)


def best_component(cloud: Cloud, members: Integers, rules: Rules, incumbent: Model | None = None) -> Component | None:
    """Return the component of the set that ``best_fit`` chooses, or None if there is none."""
    fit = best_fit(cloud, members, rules, incumbent)
    return build_component(cloud, fit.model, members) if fit else None


def best_effort(cloud: Cloud, members: Integers) -> Component | None:
    """Return a component for these rows even if they lie on no set, or None if they are too few."""
    fit = best_fit(cloud, members, cloud.rules)
    if fit is None and len(members) > 3:
        fit = force_fit(cloud.points[subsample(members, _LARGEST_SAMPLE)], cloud.rules)
    return None if fit is None else build_component(cloud, fit.model, members)
