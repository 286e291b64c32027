"""Affine subspaces: points, lines, planes and so on."""

from collections.abc import Iterator

from ...polynomials.arrays import Floats
from ...polynomials.system import Frame, Projection, System
from ..rules import Rules, hull_parameters
from ..shapes.kinds import FLATS
from ..spectrum import Sample, followed_frame
from .family import Family, Lead, Model, Step


class Flats(Family):
    """The family of affine subspaces. A flat is its own hull, so principal component analysis fits it in one step."""

    degree, kinds = 1, frozenset(FLATS.values())

    def size(self, frame: Frame) -> int | None:
        return frame.span + 1 if frame.span < len(frame.origin) else None

    def candidates(self, sample: Sample, rules: Rules, lead: Lead | None) -> Iterator[tuple[Model, float]]:
        yield self.model(sample.frame), 0.0

    def model(self, frame: Frame) -> Model:
        return Model(System.flat(frame), self, hull_parameters(frame))

    def step(self, model: Model, points: Floats, weights: Floats, projection: Projection) -> Step:
        best = self.model(followed_frame(model.system.frame, points, weights / weights.sum()))
        return lambda _: best
