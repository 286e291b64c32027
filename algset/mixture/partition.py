"""The mixture that a given partition of the points stands for."""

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

_CHOSEN_ON = (400, 1600)


def from_partition(cloud: Cloud, labels: Integers) -> Mixture:
    """One component for each label, however badly it fits. A part that is too small to test a set is left out."""
    parts = (best_effort(cloud, np.flatnonzero(labels == label)) for label in np.unique(labels[labels >= 0]))
    return Mixture(cloud, (part for part in parts if part is not None))


def carried_over(mixture: Mixture, kept: Sequence[Component], cloud: Cloud) -> tuple[Component, ...]:
    """Some components of a mixture, with the points that they win in another sample of the same rows."""
    components, shares = mixture.components, np.r_[list(mixture.masses.values()), mixture.clutter]
    densities = tuple(component.density() for component in components)
    labels = Posterior(densities, mixture.cloud.background, shares, np.ones(1)).labels(cloud.points)
    parts = (build_component(cloud, c.model, np.flatnonzero(labels == components.index(c))) for c in kept)
    return tuple(filter(None, parts))


def best_fit(cloud: Cloud, members: Integers, rules: Rules, incumbent: Model | None = None) -> Fit | None:
    """The set that some members choose. It is fitted to a sample, which grows with what the rules allow."""
    terms = min(monomial_count(cloud.points.shape[1], rules.degree), rules.most_parameters + 1)
    most = int(np.clip(8 * terms, *_CHOSEN_ON))
    rows = subsample(members, most)
    if len(rows) < 4:
        return None
    return choose(cloud.points[rows], replace(rules, sampled=len(rows) / len(members)), incumbent=incumbent)


def best_component(cloud: Cloud, members: Integers, rules: Rules, incumbent: Model | None = None) -> Component | None:
    """The component of that set."""
    fit = best_fit(cloud, members, rules, incumbent)
    return build_component(cloud, fit.model, members) if fit else None


def best_effort(cloud: Cloud, members: Integers) -> Component | None:
    """A component for these points, which may lie on no set."""
    fit = best_fit(cloud, members, cloud.rules)
    if fit is None and len(members) > 3:
        fit = force_fit(cloud.points[subsample(members, _CHOSEN_ON[1])], cloud.rules)
    return None if fit is None else build_component(cloud, fit.model, members)
