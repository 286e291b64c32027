"""Cylinders, cones and tori, which are fitted by their own parameters from the normals of a more general fit."""

from collections.abc import Iterator
from math import inf

import numpy as np

from ...polynomials.arrays import Floats
from ...polynomials.system import Frame, Projection, System
from ..neighbours import spread
from ..noise import median
from ..rules import Rules
from ..shapes.estimation import linearised_step, minimise
from ..shapes.hull import Hull
from ..shapes.primitives import CONE, CYLINDER, TORUS, Meridian, Primitive, about_direction
from ..spectrum import Sample, principal_frame
from .family import Family, Lead, Model, Step

# A first fit is made to this many points.
_SKETCH = 150
# It is given up if it leaves this many times the noise of the general fit.
_HOPELESS = 3.0


class Primitives(Family):
    """The family of cylinders, of cones or of tori.

    A model's ``state`` has the shape's parameters, in the coordinates of the points.
    """

    linear = False

    def __init__(self, primitive: Primitive, degree: int) -> None:
        self.primitive = primitive
        self.degree = degree
        self.kinds = frozenset({primitive.kind})

    def size(self, frame: Frame) -> int | None:
        return self.primitive.freedom + 1 if frame.span == len(frame.origin) == 3 else None

    def candidates(self, sample: Sample, rules: Rules, lead: Lead | None) -> Iterator[tuple[Model, float]]:
        """Yield at most one fit, started from the feet and the normals of the curved surface that leads so far."""
        if lead is None or lead.model.system.kind[0] != 2 or not lead.model.system.rank:
            return
        if lead.model.family is self or (lead.provisional and (lead.model.system.degree > 2) != (self.degree > 2)):
            return
        rows = np.flatnonzero(lead.projection.distances < 3 * lead.noise)
        rows = rows[spread(len(rows), _SKETCH)]
        if len(rows) <= self.primitive.freedom:
            return
        feet = lead.projection.feet[rows]
        guess = self.primitive.guess(feet, lead.model.system.normals(feet))
        if rules.dimension and not lead.provisional and not self._is_near(guess, feet, lead, sample, lenient=False):
            # A few rings lie on many quadrics, whose normals say nothing.
            others = (about_direction(self.primitive.kind, axis, feet) for axis in sample.frame.axes.T)
            guess = min([guess, *others], key=lambda each: np.nan_to_num(self._gap(each, feet), nan=inf))
        if not np.isfinite(guess).all():
            return
        if not rules.shapes and not self._is_near(guess, feet, lead, sample, lenient=not lead.provisional):
            return
        state, noise = minimise(self.primitive.model, guess, sample.points[rows], self.primitive.freedom, lead.noise)
        if (noise < _HOPELESS * lead.noise or rules.shapes) and not self._is_straight(state, feet, noise, rules):
            yield self.model(state, sample.frame), noise

    def _is_straight(self, state: Floats, feet: Floats, noise: float, rules: Rules) -> bool:
        """Return whether a torus is really a cone, because its profile bends by less than the noise.

        A fit to a conical face bends that little in order to reach points of the next faces.
        """
        if self.primitive is not TORUS or (rules.shapes and "cone" not in rules.shapes):
            return False
        squared_length = 12 * np.var(Meridian.of(state, feet)[:2], axis=1).sum()
        return bool(squared_length < 8 * abs(state[7]) * noise and abs(state[7]) > abs(state[6]) / 2)

    def _is_near(self, guess: Floats, feet: Floats, lead: Lead, sample: Sample, lenient: bool) -> bool:
        """Return whether a first guess is close enough to the general fit to be worth improving."""
        slack = 0.02 * sample.frame.scales[0] if lenient else 0.0
        return self._gap(guess, feet) < _HOPELESS * lead.noise + slack

    def _gap(self, state: Floats, points: Floats) -> float:
        """Return the median distance of the points from the shape with these parameters."""
        return median(np.abs(self.primitive.model(state, points)[0]))

    def model(self, state: Floats, frame: Frame) -> Model:
        """Return the set with these parameters.

        Its equation is written about the frame's origin, to keep its digits.
        """
        size = frame.scales[0]
        frame = Frame(frame.origin, np.eye(3), np.full(3, size))
        local = self.primitive.moved(state, frame.origin, size)
        blank = System(frame, np.empty((0, 1)), (self.degree,), 1)
        system = Hull(frame, np.empty((0, 3)), 0.0).equation(blank, self.primitive.form(local))
        return Model(system, self, self.primitive.freedom, state)

    def step(self, model: Model, points: Floats, weights: Floats, projection: Projection) -> Step:
        assert model.state is not None
        frame = principal_frame(points, weights / weights.sum())
        roots = np.sqrt(weights)
        state = self.primitive.anchored(model.state, frame.origin)
        distances, jacobian = self.primitive.model(state, points)
        change = linearised_step(roots * distances, roots[:, None] * jacobian, inf, self.primitive.freedom)[0]
        return lambda share: self.model(state + share * change, frame)

    def design_matrix(self, model: Model, projection: Projection, typical_slope: float) -> Floats:
        assert model.state is not None
        return self.primitive.model(model.state, projection.feet)[1]


def primitive_families() -> tuple[Primitives, ...]:
    return Primitives(CYLINDER, 2), Primitives(CONE, 2), Primitives(TORUS, 4)
