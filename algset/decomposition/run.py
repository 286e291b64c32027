"""``decompose`` and ``fit``: from the user's points to the engine, and back."""

import warnings
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from ..components.cloud import Background, Cloud
from ..components.component import Component, Density, describe
from ..components.mixture import Mixture
from ..components.search import search
from ..fitting.neighbours import LANDMARKS, spread
from ..fitting.noise import TAILS, noise_level
from ..fitting.rules import Rules, parameter_count
from ..fitting.selection import choose
from ..polynomials.arrays import Floats
from ..polynomials.system import Frame, System
from . import options
from .chart import Chart, rounding_noise
from .door import open_points
from .fitted import FittedSet
from .posterior import Posterior
from .result import Decomposition
from .sampling import draw
from .sources import Source

_SEARCHED = 6500
_KEPT = 5000


def decompose(
    points: Any,
    degree: int = 4,
    *,
    n_components: int | None = None,
    dimension: int | None = None,
    noise: Any = None,
    terms: Any = None,
    method: str = "auto",
    random_state: Any = 0,
) -> Decomposition:
    source = open_points(points)
    options.check_method(method, ("auto",))
    rng = options.generator(random_state)
    with _blas().limit(limits=1):
        job = _Job.of(source, degree, dimension, noise, rng)
        rules = replace(job.rules, floor=max(job.rules.floor, rounding_noise(job.sample) / job.chart.size))
        inside = job.chart.inward(job.sample)
        cloud = Cloud(inside, rules, Background.around(inside, rules.floor))
        mixture = search(cloud, rng) if inside.shape[1] > 1 and len(inside) > 3 else Mixture(cloud)
        densities = tuple(job.chart.density(c.density) for c in mixture.components)
        posterior = Posterior(densities, job.chart.background(cloud.background), mixture.shares, job.units)
        labels = source.map(posterior.labels)
        counts = np.bincount(labels + 1, minlength=len(densities) + 1)
        order = np.argsort(-counts[1:], kind="stable")
        sets = tuple(
            job.fitted(densities[i], job.sample[mixture.labels == i], counts[i + 1], mixture.evidence(i)) for i in order
        )
        shares = np.r_[mixture.shares[order], mixture.shares[-2:]]
        posterior = replace(posterior, densities=tuple(densities[i] for i in order), shares=shares)
        labels = np.r_[np.argsort(order), -1][labels]
        strays = job.sample[mixture.labels < 0][:_KEPT]
        return Decomposition(labels, source.columns, degree, int(counts[0]), (), sets, posterior, strays)


def fit(
    points: Any, degree: int = 4, *, method: str = "svd", dimension: int | None = None, noise: Any = None
) -> FittedSet:
    source = open_points(points)
    options.check_method(method, ("svd",))
    with _blas().limit(limits=1):
        job = _Job.of(source, degree, dimension, noise, options.generator(0))
        inside = job.chart.inward(job.sample)
        found = choose(inside, job.rules) if inside.shape[1] > 1 else None
        span = inside.shape[1]
        system = found.system if found else System.flat(Frame(np.zeros(span), np.eye(span), np.ones(span)))
        feet = system.descend(inside[spread(len(inside), LANDMARKS)]).feet
        density = Density(system, found.noise if found else job.rules.floor, TAILS[-2], feet, system.codimension)
        return job.fitted(job.chart.density(density), job.sample, job.count, None)


@cache
def _blas() -> ThreadpoolController:
    """The matrices are small, and a pool of BLAS threads only slows them."""
    return ThreadpoolController().select(user_api="blas")


@dataclass(frozen=True, eq=False)
class _Job:
    source: Source
    count: int
    units: Floats
    sample: Floats
    chart: Chart
    rules: Rules

    @classmethod
    def of(cls, source: Source, degree: int, dimension: int | None, noise: Any, rng: np.random.Generator) -> "_Job":
        columns = len(source.columns)
        level, units = options.noise_and_units(noise, columns)
        drawn = draw(source, _SEARCHED, int(rng.integers(2**63)))
        if drawn.not_finite:
            warnings.warn(f"{drawn.not_finite} rows are not finite, and were left out.", stacklevel=3)
        sample = drawn.points / units
        chart = Chart.around(sample, within_hull=True)
        rules = Rules(degree, max(chart.floor, (level or 0) / chart.size), dimension, level is not None)
        return cls(source, drawn.eligible, units, sample, chart, rules)

    def fitted(self, density: Density, points: Floats, count: int, evidence: float | None) -> FittedSet:
        system, points = density.system, points[:_KEPT]
        distances = system.descend(points).distances
        noise = noise_level(distances, max(density.codimension, 1), parameter_count(system))
        return FittedSet(self.source.columns, int(count), evidence, None, (), self.units, density, noise, points)
