"""A named shape, as users see it."""

from dataclasses import dataclass, replace
from math import floor, log10

import numpy as np

from ...data.encoding import printable
from ...polynomials.arrays import Floats

# The share of a measurement below which its digits are those of rounding, whatever its error.
_RESOLUTION = 1e-14
# The fields that have standard errors.
MEASUREMENTS = ("centre", "axis", "axes", "radius", "radii", "angle")


@dataclass(frozen=True, eq=False, repr=False)
class Shape:
    """The name and the measurements of a set, in the user's units; None where one does not apply.

    The first six measurements have standard errors, entry by entry, in ``centre_error`` and so on.

    Attributes:
        kind: Its name, such as "sphere". It is "conic" or "quadric" where the data does not decide which one.
        centre: The centre, a cone's apex or a parabola's vertex. Where it could slide, it is nearest to the points.
        axis: The unit vector along a line or an axis of symmetry, or the normal of a plane in space.
        axes: Unit vectors as rows: the direction of each of a quadric's ``radii``, or those that span a set's flat.
        radius: That of a circle, sphere or cylinder, or of a parabola's curvature at its vertex.
        radii: A torus's major and minor radius, a quadric's half-axes, or the radii of curvature at its vertex.
        angle: That between a cone and its axis, in radians.
        form_error: The span of all its points' residuals, from the deepest to the highest.
        ends: As rows, the two ends of a segment, or of the axis of a cylinder or a cone.
        corners: As rows, the four corners of the least rectangle around a plane's points.
        length: The distance between the ``ends``, or the longer side of that rectangle.
        width: Its shorter side.
        angles: Where an arc starts and ends, in radians from ``reference`` and anticlockwise about ``axis``. A whole
            turn is (0, 2π).
        tube_angles: The same about a torus's tube, from its outer equator towards ``axis``.
        reference: The unit vector from which ``angles`` count.

    >>> centre, error = np.array([1.0, 2.5]), np.array([0.02, 0.02])
    >>> print(Shape("circle", centre=centre, centre_error=error, radius=0.50021, radius_error=0.0031))
    circle, radius 0.500 ± 0.003, centre (1.00, 2.50)
    """

    kind: str
    centre: Floats | None = None
    axis: Floats | None = None
    axes: Floats | None = None
    radius: float | None = None
    radii: Floats | None = None
    angle: float | None = None
    centre_error: Floats | None = None
    axis_error: Floats | None = None
    axes_error: Floats | None = None
    radius_error: float | None = None
    radii_error: Floats | None = None
    angle_error: float | None = None
    form_error: float | None = None
    ends: Floats | None = None
    corners: Floats | None = None
    length: float | None = None
    width: float | None = None
    angles: Floats | None = None
    tube_angles: Floats | None = None
    reference: Floats | None = None

    def with_unknown_errors(self) -> "Shape":
        """The same measurements with infinite errors."""
        errors = {f"{name}_error": getattr(self, f"{name}_error") for name in MEASUREMENTS}
        return replace(self, **{name: error + np.inf for name, error in errors.items() if error is not None})

    def __str__(self) -> str:
        parts = [self.kind]
        for name in ("radius", "radii", "angle", "centre", "axis"):
            if getattr(self, name) is None:
                continue
            values, errors = np.atleast_1d(getattr(self, name), getattr(self, f"{name}_error"))
            if name in ("centre", "axis"):
                entries = [_rounded(value, errors.max()) for value in values]
            else:
                entries = [_with_error(value, error) for value, error in zip(values, errors, strict=True)]
            listed = ", ".join(entries if len(entries) <= 6 else [*entries[:4], "…"])
            parts.append(f"{name} ({listed})" if len(entries) > 1 else f"{name} {listed}")
        return printable(", ".join(parts))

    def __repr__(self) -> str:
        return f"<Shape: {self}>"


def _with_error(value: float, error: float) -> str:
    """The value and its error, unless that is beyond the digits shown."""
    text = _rounded(value, error)
    return f"{text} ± {_rounded(error, error)}" if error > 1e-9 * abs(value) else text


def _rounded(value: float, error: float) -> str:
    """The value down to the leading digit of its error, or the second if the first is a one."""
    least = _RESOLUTION * abs(value)
    error = max(error if np.isfinite(error) else abs(value) / 1e6, least)
    places = -floor(log10(error / 1.95)) if 0 < error < np.inf else 0
    value = round(float(value), places) + 0.0
    return f"{value:.{max(places, 0)}f}" if -9 < places < 9 and error > least else f"{value:.15g}"
