"""One search of a cloud, with what has to happen before and after it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ..fitting.families import General
from ..fitting.neighbours import subsample
from ..fitting.noise import gate
from ..fitting.selection import choose
from ..fitting.shapes.primitives import algebraic_sphere
from ..fitting.sharpening import sharpen
from ..mixture.cloud import Cloud
from ..mixture.component import Component, build_component
from ..mixture.objective import Mixture
from ..polynomials.arrays import Floats
from ..search import Budget, Sampler, search
from ..search.counting import reach_count
from ..search.state import State
from .exact_flats import within_exact_flats
from .findings import Findings
from .job import Job
from .patterns import Pattern, range_steps

# The sample grows to at most so many numbers.
_MOST_NUMBERS = 1_000_000


@dataclass
class Searcher:
    """``job`` and ``cloud`` are those of the last search, whose sample may have grown."""

    job: Job
    cloud: Cloud
    rng: np.random.Generator
    budget: Budget
    wanted: int | None
    pattern: Pattern = field(default_factory=Pattern)

    def first(self) -> Mixture:
        available = min(self.job.drawn.population, _MOST_NUMBERS / len(self.job.units))
        self.pattern, sampler = Pattern.of(self.cloud, self.rng), Sampler(available, self._larger, self._swept)
        self._find_range_steps(self.job.chart.inward(np.zeros((1, len(self.job.units)))))
        found = search(Mixture(self.blurred(self.cloud)), self.rng, self.budget, self.wanted, sampler)
        if not self.budget.spent and self._find_range_steps(_exact_centres(found, self.cloud)):
            found = search(Mixture(self.blurred(self.cloud)), self.rng, self.budget, self.wanted, sampler)
        self.cloud = cloud = self.cloud.under(found.cloud.rules)
        inner = within_exact_flats(found, lambda flat: search(Mixture(flat), self.rng, self.budget))
        if inner is not found and self.wanted in (None, len(inner.masses)):
            return inner
        points = found.cloud.points
        suspects = [c for c in found.components if c.exact or points is not cloud.points]
        sharper = {component: other for component in suspects if (other := _sharper(cloud, component))}
        if (self.pattern.steps or self.pattern.scatter) and 2 * sum(map(len, sharper)) < sum(map(len, found.masses)):
            # Among noisy sets, an exact one is only a step, or the sweep of a beam.
            return found
        if not sharper:
            return found
        self.pattern = Pattern()
        rest = (build_component(cloud, c.model, c.members) for c in found.components if c not in sharper)
        return Mixture(cloud, [*sharper.values(), *filter(None, rest)])

    def on(self, cloud: Cloud) -> Mixture:
        """The search of other points than the sample."""
        return search(Mixture(cloud), self.rng, self.budget, self.wanted)

    def again(self, start: Mixture, known: int) -> Mixture:
        """Go on from a mixture, given how many components there are besides."""
        if self.wanted is not None and known >= self.wanted:
            return start
        found = search(start, self.rng, self.budget)
        if self.wanted is not None and known + len(found.masses) > self.wanted:
            reach_count(State(found, self.rng, self.budget), self.wanted - known)
        return found

    def off_steps(self, findings: Findings) -> Findings:
        """The findings, with the points of any part that is mostly on one step spread over it. It would seem exact."""
        chart, parts = self.job.chart, []
        for part in findings.parts:
            inside = chart.inward(part.points)
            level = any(steps.is_mostly_level(inside) for steps in self.pattern.steps)
            blurred = chart.outward(self.pattern.blurred(inside, self.rng)) if level else None
            parts.append(part if blurred is None else replace(part, points=blurred, moved=None))
        return replace(findings, parts=parts)

    def _find_range_steps(self, sensors: Iterable[Floats]) -> bool:
        """Give a pattern without steps those of the range from one of some places, and say whether there are any."""
        steps = None if self.pattern.steps else range_steps(self.cloud, sensors)
        self.pattern = replace(self.pattern, steps=(steps,)) if steps else self.pattern
        return steps is not None

    def _larger(self, size: float) -> Cloud:
        most = _MOST_NUMBERS // len(self.job.units)
        self.job = self.job.redrawn(most if 1.3 * size > min(most, self.job.drawn.population) else int(size))
        self.cloud = Cloud.of(self.job.inside, self.cloud.rules, not self.job.chart.thickness)
        return self.blurred(self.cloud)

    def _swept(self, scatter: float, curved: bool) -> Cloud:
        """The curves that a lidar draws are parts of surfaces. Those in flat sheets may be drawings of their own."""
        rules, self.pattern = self.cloud.rules, replace(self.pattern, scatter=scatter)
        self.cloud = self.cloud.under(replace(rules, swept=True, dimension=2 if curved else rules.dimension))
        return self.blurred(self.cloud)

    def blurred(self, cloud: Cloud) -> Cloud:
        points = self.pattern.blurred(cloud.points, self.rng)
        return cloud if points is cloud.points else replace(cloud, points=points, unblurred=cloud.points)


def _exact_centres(mixture: Mixture, cloud: Cloud) -> Iterator[Floats]:
    """Those of the largest exact spheres, or circles in the plane. A sensor that rounds its ranges may be at one."""
    spheres = [c for c in mixture.masses if c.exact and c.system.codimension == 1 and "sphere" in c.model.family.kinds]
    return (algebraic_sphere(cloud.points[c.members])[:-1] for c in sorted(spheres, key=len, reverse=True)[:3])


def _sharper(cloud: Cloud, component: Component) -> Component | None:
    """The set that fits a component's true points, those of ``cloud``, to the last digit, if it is not its own."""
    model, near = component.model, component.projection.distances < gate(component.system.codimension) * component.noise
    rows = subsample(component.members[near[component.own]], max(600, 4 * len(model.system.coefficients)))
    rules = replace(cloud.rules, dimension=model.system.dimension)
    if not component.exact:
        fit = choose(cloud.points[rows], rules)
        if fit is None or not fit.exact or np.ptp(cloud.points[rows], axis=0).min() == 0 < model.system.rank:
            return None
        if np.mean(fit.projection.distances > 10 * fit.noise) > 0.1:
            return None
        model = fit.model
    if (system := sharpen(model.system, cloud.points[rows], rules)) is not model.system:
        model = General(system.degree).model(system)
    return None if model is component.model else build_component(cloud, model, component.members)
