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
    """The name of a set, such as "cylinder", with its measurements in the user's units.

    A result gives one as the ``shape`` of each set that has a name. Printing it shows the main measurements, rounded to
    their standard errors. A measurement that does not apply to the kind of shape is None. Points and directions are
    arrays with one entry for each column of the data, and all angles are in radians.

    Attributes
    ----------
    kind : str
        The name of the shape. It is "conic" or "quadric" where the data does not decide which one it is.
    centre : ndarray or None
        The centre, a cone's apex or a parabola's vertex. Where it could slide, as along a cylinder's axis, it is the
        position nearest to the middle of the points.
    axis : ndarray or None
        The unit vector along a line or an axis of symmetry, or the normal of a plane in space.
    axes : ndarray or None
        Unit vectors as rows. They are the direction of each of a quadric's ``radii``, or else they span the affine
        subspace in which the set lies.
    radius : float or None
        The radius of a circle, a sphere or a cylinder, or a parabola's radius of curvature at its vertex.
    radii : ndarray or None
        A torus's major and minor radius, a quadric's half-axes, or a paraboloid's radii of curvature at its vertex. For
        an elliptic cone they are the half-axes at unit distance from the apex.
    angle : float or None
        The angle between a cone's surface and its axis.
    centre_error, axis_error, axes_error, radii_error : ndarray or None
        The standard error of each entry of ``centre``, ``axis``, ``axes`` and ``radii``.
    radius_error, angle_error : float or None
        The standard errors of ``radius`` and ``angle``.
    form_error : float or None
        The range of the signed residuals of all the shape's points, from the deepest to the highest. Where residuals
        have no sign, as about a line in space, it is twice the largest distance.
    ends : ndarray or None
        The two ends, as rows, of a segment or of the axis of a cylinder or a cone.
    corners : ndarray or None
        The four corners, as rows, of the least rectangle around a plane's points.
    length : float or None
        The distance between the ``ends``, or the longer side of that rectangle.
    width : float or None
        The shorter side of that rectangle.
    angles : ndarray or None
        The angles at which an arc starts and ends, counted from ``reference`` and anticlockwise about ``axis``. A whole
        turn is (0, 2π).
    tube_angles : ndarray or None
        The angles at which a torus's points start and end about its tube, counted from its outer equator towards
        ``axis``.
    reference : ndarray or None
        The unit vector from which ``angles`` are counted.

    Examples
    --------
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
        """Return a copy with the same measurements, in which every standard error is infinite."""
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
    """Format a value with its error. An error below a billionth of the value is left out."""
    text = _rounded(value, error)
    return f"{text} ± {_rounded(error, error)}" if error > 1e-9 * abs(value) else text


def _rounded(value: float, error: float) -> str:
    """Format a value down to the leading digit of its error, or to the second digit if the first is a one."""
    least = _RESOLUTION * abs(value)
    error = max(error if np.isfinite(error) else abs(value) / 1e6, least)
    places = -floor(log10(error / 1.95)) if 0 < error < np.inf else 0
    value = round(float(value), places) + 0.0
    return f"{value:.{max(places, 0)}f}" if -9 < places < 9 and error > least else f"{value:.15g}"
