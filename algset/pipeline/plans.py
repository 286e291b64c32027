"""A plan says all that one search needs: the points that it sees, its prior, and the components that it starts from."""

from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

from ..data.quantisation import rounding_noise, single_precision_noise
from ..fitting.shapes.kinds import AXIAL, FACES, KINDS
from ..mixture.cloud import Cloud
from ..mixture.component import Component
from ..mixture.objective import Mixture
from ..scans.patterns import SamplingPattern
from ..scans.signs import sensor_prior
from ..search import GENERAL, Budget, Prior, State
from .findings import Findings
from .job import Job
from .precision import at_full_precision


@dataclass(frozen=True, eq=False)
class Plan:
    """The settings of one search of a job's sample.

    The ``cloud`` is the sample with the noise added that hides the ``pattern`` of its rounding. ``wanted`` is the
    number of components, if the user gave it. The answer of a plan that ``competes`` must be a shorter description than
    the best so far. That of any other plan replaces it, since a test of the data has shown that it is the better one.
    """

    job: Job
    cloud: Cloud
    prior: Prior = GENERAL
    pattern: SamplingPattern = field(default_factory=SamplingPattern)
    wanted: int | None = None
    start: tuple[Component, ...] = ()
    competes: bool = False

    # Whether the cloud is the job's sample, and no other points that stand in for it.
    is_of_the_sample: ClassVar[bool] = True

    def state(self, rng: np.random.Generator, budget: Budget) -> State:
        """Return the state in which the search begins."""
        return State.of(self.cloud, self.prior, rng, budget, self.wanted, self.start)

    def outcome(self, mixture: Mixture) -> "tuple[Plan, Mixture]":
        """Return the plan and the mixture by which a search that has ended with this mixture is read."""
        return self, mixture

    def findings(self, mixture: Mixture) -> Findings:
        """Return what the mixture that the search has found says of the job's rows."""
        mixture, was_rounded = at_full_precision(mixture)
        return replace(Findings.of(self.job, mixture), pattern=self.pattern if was_rounded else SamplingPattern())


def plan_for(job: Job, prior: Prior, detect_sensor: bool, wanted: int | None, rng: np.random.Generator) -> Plan:
    """Return the plan for a fresh search of a job's sample.

    With ``detect_sensor``, the steps in which a sensor has measured are sought too, and they make the cloud a scan.
    """
    cloud = cloud_of(job)
    origin = job.chart.inward(np.zeros((1, len(job.units))))[0]
    pattern = SamplingPattern.of_sensor(cloud, origin, rng) if detect_sensor else SamplingPattern.of_columns(cloud)
    return Plan(
        job, pattern.dithered(cloud, rng), sensor_prior(prior) if pattern.is_of_a_sensor else prior, pattern, wanted
    )


def cloud_of(job: Job) -> Cloud:
    """Return the job's sample as a cloud, in which no set counts as closer than the rounding of the numbers allows."""
    rules = job.rules
    rounding = 0 if job.finite else max(rounding_noise(job.sample), single_precision_noise(job.sample))
    floor = max(rules.floor, rounding / job.chart.size)
    dimensions = {KINDS[kind].dimension for kind in rules.shapes}
    dimension = dimensions.pop() if len(dimensions) == 1 else rules.dimension
    # Cylinders can tile any other face, so those compete too, and are left out at the end.
    shapes = rules.shapes | FACES if rules.shapes & AXIAL else rules.shapes
    return Cloud.of(
        job.inside, replace(rules, floor=floor, dimension=dimension, shapes=shapes), not job.chart.thickness
    )
