"""Spheres, cylinders, cones and tori: for each a first guess, true distances, an equation and measurements.

The parameters of the last three are a point of the axis, its direction, and then those of the profile that turns
about it. A cone is not given by its apex, so it passes smoothly into a cylinder (Lukács, Martin and Marshall 1998).
"""

from collections.abc import Callable
from math import atan2, cos, sin
from typing import Any, NamedTuple

import numpy as np

from ...polynomials.arrays import Floats
from ..spectrum import complement
from .estimation import Model
from .hull import Measure


class Primitive(NamedTuple):
    """A shape with ``freedom`` degrees of freedom, and the functions by which it is fitted.

    ``guess`` gives first parameters from points without noise and their unit normals. ``model`` gives the signed
    distances of points and their derivatives. ``form`` gives the equation, as a tensor that acts on (1, x). ``measure``
    gives the fields of a ``Shape``.
    """

    kind: str
    freedom: int
    guess: Callable[[Floats, Floats], Floats]
    model: Model
    form: Callable[[Floats], Floats]
    measure: Measure

    def moved(self, parameters: Floats, origin: Floats, unit: float) -> Floats:
        """Return the parameters of a shape with an axis, in coordinates with another origin and unit of length."""
        moved = np.concatenate([(parameters[:3] - origin) / unit, parameters[3:6], parameters[6:] / unit])
        if self.kind == "cone":
            moved[7] = parameters[7]
        return moved

    def anchored(self, parameters: Floats, near: Floats) -> Floats:
        """Return parameters of the same shape with a unit direction, and the point of the axis nearest to ``near``.

        A torus keeps its centre as that point.
        """
        anchor, direction = _axis(parameters)
        profile = parameters[6:].copy()
        shift = 0.0 if self.kind == "torus" else (near - anchor) @ direction
        if self.kind == "cone":
            profile[0] += shift * sin(profile[1])
        return np.concatenate([anchor + shift * direction, direction, profile])


def primitives(span: int, degree: int) -> list[Primitive]:
    """Return the named hypersurfaces of this degree in a space of dimension ``span``, simplest first."""
    kind = "circle" if span == 2 else "sphere"
    sphere = Primitive(kind, span + 1, lambda feet, _: algebraic_sphere(feet), _sphere, _sphere_form, _sphere_measures)
    if degree == 2:
        return [sphere, CYLINDER, CONE] if span == 3 else [sphere]
    return [TORUS] if (span, degree) == (3, 4) else []


def quadric_form(centre: Floats, matrix: Floats, constant: float) -> Floats:
    """Return the matrix that acts on (1, x) as (x − centre)ᵀ·matrix·(x − centre) + constant."""
    shift = np.column_stack([-centre, np.eye(len(centre))])
    form = shift.T @ matrix @ shift
    form[0, 0] += constant
    return form


def _lengths(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("pv,pv->p", vectors, vectors)) + 1e-300


def algebraic_sphere(points: Floats) -> Floats:
    """Return the centre, followed by the radius, of the sphere that fits the points algebraically (Kåsa 1976)."""
    centre = np.linalg.lstsq(2 * (points - points.mean(axis=0)), _lengths(points) ** 2)[0]
    return np.append(centre, _lengths(points - centre).mean())


def _sphere(parameters: Floats, points: Floats) -> tuple[Floats, Floats]:
    offsets = points - parameters[:-1]
    lengths = _lengths(offsets)
    return lengths - parameters[-1], -np.vstack([offsets.T / lengths, np.ones(len(points))]).T


def _sphere_form(parameters: Floats) -> Floats:
    return quadric_form(parameters[:-1], np.eye(len(parameters) - 1), -(parameters[-1] ** 2))


def _sphere_measures(parameters: Floats) -> dict[str, Any]:
    return {"centre": parameters[:-1], "radius": parameters[-1]}


def _axis(parameters: Floats) -> tuple[Floats, Floats]:
    """Return the point of the axis and its unit direction."""
    return parameters[:3], parameters[3:6] / np.sqrt(parameters[3:6] @ parameters[3:6])


def axes_through(feet: Floats, normals: Floats) -> Floats:
    """Return three candidate axes of a surface of revolution, each as a row of a point and a direction.

    Such an axis meets every normal (Pottmann and Randrup 1998). The first is the axis of the screw motion that best
    slides the surface along itself. A short bend also turns nearly about its own spine, and that motion is then a
    blend; so the others are the pure turns among blends of the best two.
    """
    moments = np.cross(feet, normals)
    explained = np.linalg.lstsq(normals, moments, 1e-8)[0]
    best = np.linalg.svd(moments - normals @ explained, full_matrices=False)[2][:0:-1]
    pitches, blends = np.linalg.eigh(best @ (explained + explained.T) @ best.T)
    angle = atan2(*np.sqrt(np.abs(pitches)))
    directions = np.vstack([best[0], np.array([[cos(angle), sin(angle)], [cos(angle), -sin(angle)]]) @ blends.T @ best])
    return np.hstack([np.cross(directions @ explained.T, directions), directions])


def about_direction(kind: str, direction: Floats, points: Floats) -> Floats:
    """Return the parameters of a shape whose axis has this direction.

    The axis is placed so that the points' squared distances from it are nearest to a polynomial of their height.
    """
    plane, height = complement(direction[:, None]), points @ direction
    flat = points @ plane
    powers = np.vander(height, 1 if kind == "cylinder" else 3)
    centre = np.linalg.lstsq(np.hstack([2 * flat, powers]), np.sum(flat**2, axis=1), 1e-10)[0][:2]
    return about_axis(kind, plane @ centre, direction, points)


def about_axis(kind: str, anchor: Floats, direction: Floats, points: Floats) -> Floats:
    """Return the parameters of a shape with this axis, whose profile is fitted to the points."""
    meridian = np.column_stack(Meridian.of(np.concatenate([anchor, direction]), points)[:2])
    reach, level = meridian.mean(axis=0)
    if kind == "cylinder":
        return np.concatenate([anchor, direction, [reach]])
    if kind == "cone":
        outward, upward = np.linalg.svd(meridian - (reach, level), full_matrices=False)[2][0]
        angle = atan2(outward * np.copysign(1, upward), abs(upward))
        return np.concatenate([anchor, direction, [reach * cos(angle) - level * sin(angle), angle]])
    major, level, minor = algebraic_sphere(meridian)
    return np.concatenate([anchor + level * direction, direction, [major, minor]])


class Meridian(NamedTuple):
    """The cylindrical coordinates of some points about the axis of a shape with these ``parameters``.

    ``reach`` is each point's distance from the axis, and ``height`` its position along it. ``outward`` has the (3,
    points) unit vectors that point away from the axis.
    """

    reach: Floats
    height: Floats
    outward: Floats
    parameters: Floats

    @classmethod
    def of(cls, parameters: Floats, points: Floats) -> "Meridian":
        anchor, direction = _axis(parameters)
        offsets = np.ascontiguousarray(points.T) - anchor[:, None]
        height = direction @ offsets
        offsets -= direction[:, None] * height
        reach = _lengths(offsets.T)
        return cls(reach, height, offsets / reach, parameters)

    def jacobian(self, by_reach: Any, by_height: Any, *by_profile: Floats) -> Floats:
        """Return the (points, parameters) derivatives of a distance, by the chain rule.

        The arguments are its derivatives by the reach, by the height, and by each parameter of the profile.
        """
        direction = self.parameters[3:6]
        length = np.sqrt(direction @ direction)
        shifts = -by_reach * self.outward - (direction / length)[:, None] * by_height
        turns = (by_height * self.reach - by_reach * self.height) / length * self.outward
        return np.vstack([shifts, turns, *by_profile]).T


def circle_in_space(parameters: Floats, points: Floats) -> tuple[Floats, Floats]:
    """Return the residuals of points from a circle in space, and their derivatives.

    The parameters are the centre, the normal and the radius. All the residuals within the circle's plane come first,
    and then all those across it.
    """
    meridian = Meridian.of(parameters, points)
    ones = np.ones(len(points))
    jacobian = np.vstack([meridian.jacobian(ones, 0 * ones, -ones), meridian.jacobian(0 * ones, ones, 0 * ones)])
    return np.append(meridian.reach - parameters[6], meridian.height), jacobian


def _cylinder_guess(feet: Floats, normals: Floats) -> Floats:
    """Guess a cylinder whose axis is the direction most nearly perpendicular to all the normals."""
    axes = np.linalg.eigh(normals.T @ normals)[1]
    circle = algebraic_sphere(feet @ axes[:, 1:])
    return np.concatenate([axes[:, 1:] @ circle[:2], axes[:, 0], circle[2:]])


def _cylinder(parameters: Floats, points: Floats) -> tuple[Floats, Floats]:
    meridian = Meridian.of(parameters, points)
    return meridian.reach - parameters[6], meridian.jacobian(1, 0, -np.ones(len(points)))


def _cylinder_form(parameters: Floats) -> Floats:
    anchor, direction = _axis(parameters)
    return quadric_form(anchor, np.eye(3) - np.outer(direction, direction), -(parameters[6] ** 2))


def _cylinder_measures(parameters: Floats) -> dict[str, Any]:
    anchor, direction = _axis(parameters)
    return {"centre": anchor - (anchor @ direction) * direction, "axis": direction, "radius": parameters[6]}


def _cone_guess(feet: Floats, normals: Floats) -> Floats:
    """Guess a cone from the fact that every tangent plane passes through its apex.

    A chamfer's normals may be those of a sphere, which meet every axis. Its own is then its thinnest direction.
    """
    axis = axes_through(feet, normals)[0]
    meridian, rises = Meridian.of(axis, feet), normals @ axis[3:]
    apex = rises @ np.einsum("pv,pv->p", normals, feet - axis[:3]) / (rises @ rises + 1e-30)
    angle = atan2(meridian.reach.mean(), np.abs(meridian.height - apex).mean())
    thinnest = np.linalg.eigh(np.cov(feet.T))[1][:, 0]
    guesses = np.append(axis, [-apex * sin(angle), angle]), about_direction("cone", thinnest, feet)
    return min(guesses, key=lambda guess: np.abs(_cone(guess, feet)[0]).mean())


def _cone(parameters: Floats, points: Floats) -> tuple[Floats, Floats]:
    """Return the signed distances from a cone, and their derivatives.

    Its profile is the pair of lines reach·cos(angle) = ±(offset + height·sin(angle)).
    """
    meridian = Meridian.of(parameters, points)
    offset, angle = parameters[6:]
    width = offset + meridian.height * sin(angle)
    nappe, lean = np.copysign(1, width), abs(cos(angle))
    by_angle = -meridian.reach * sin(angle) * np.sign(cos(angle)) - nappe * meridian.height * cos(angle)
    return meridian.reach * lean - nappe * width, meridian.jacobian(lean, -nappe * sin(angle), -nappe, by_angle)


def _cone_form(parameters: Floats) -> Floats:
    anchor, direction = _axis(parameters)
    offset, angle = parameters[6:]
    width = np.append(offset - sin(angle) * anchor @ direction, sin(angle) * direction)
    squared_reach = quadric_form(anchor, np.eye(3) - np.outer(direction, direction), 0)
    return cos(angle) ** 2 * squared_reach - np.outer(width, width)


def _cone_measures(parameters: Floats) -> dict[str, Any]:
    anchor, direction = _axis(parameters)
    offset, angle = parameters[6:]
    apex = anchor - offset / sin(angle) * direction
    opening = np.copysign(1, -apex @ direction) * direction
    return {"centre": apex, "axis": opening, "angle": atan2(abs(sin(angle)), abs(cos(angle)))}


def _torus_guess(feet: Floats, normals: Floats) -> Floats:
    """Fit a circular profile about each candidate axis, and return the parameters of the closest torus."""
    guesses = []
    for axis in axes_through(feet, normals):
        major, height, minor = algebraic_sphere(np.column_stack(Meridian.of(axis, feet)[:2]))
        guesses.append(np.concatenate([axis[:3] + height * axis[3:], axis[3:], [major, minor]]))
    return min(guesses, key=lambda guess: np.abs(_torus(guess, feet)[0]).mean())


def _torus(parameters: Floats, points: Floats) -> tuple[Floats, Floats]:
    """Return the signed distances from a torus, and their derivatives. The profile is its major and minor radius."""
    meridian = Meridian.of(parameters, points)
    major, minor = parameters[6:]
    tube = np.sqrt((meridian.reach - major) ** 2 + meridian.height**2) + 1e-300
    by_reach = (meridian.reach - major) / tube
    return tube - minor, meridian.jacobian(by_reach, meridian.height / tube, -by_reach, -np.ones(len(points)))


def _torus_form(parameters: Floats) -> Floats:
    centre, direction = _axis(parameters)
    major, minor = parameters[6:]
    ball = quadric_form(centre, np.eye(3), major**2 - minor**2)
    form = np.multiply.outer(ball, ball)
    form[0, 0] -= 4 * major**2 * quadric_form(centre, np.eye(3) - np.outer(direction, direction), 0)
    return form


def _torus_measures(parameters: Floats) -> dict[str, Any]:
    centre, direction = _axis(parameters)
    return {"centre": centre, "axis": direction, "radii": np.abs(parameters[6:])}


CYLINDER = Primitive("cylinder", 5, _cylinder_guess, _cylinder, _cylinder_form, _cylinder_measures)
CONE = Primitive("cone", 6, _cone_guess, _cone, _cone_form, _cone_measures)
TORUS = Primitive("torus", 7, _torus_guess, _torus, _torus_form, _torus_measures)
