"""Named shapes, as ``fit`` returns them for points in a tilted and shifted position."""

import numpy as np
import pytest
import sympy as sp
from numpy import cos, cosh, sin, sinh
from scipy.stats import special_ortho_group

from algset import fit

# For u and v in [−1, 1]: each kind's points, and its measurements with the centre at 0 and the axis last.
KINDS = {
    "line": (lambda u, v: (0 * u, 0 * u, 3 * u), {"axis": None}),
    "plane": (lambda u, v: (3 * u, 2 * v, 0 * u), {"axis": None}),
    "circle": (lambda u, v: (2 * cos(2 * u), 2 * sin(2 * u), 0 * u), {"centre": None, "axis": None, "radius": 2}),
    "sphere": (lambda u, v: 2 * ball(2 * u, v), {"centre": None, "radius": 2}),
    "cylinder": (lambda u, v: (cos(2 * u), sin(2 * u), 2 * v), {"axis": None, "radius": 1}),
    "cone": (
        lambda u, v: (2 + v) * np.array([0.5 * cos(3 * u), 0.5 * sin(3 * u), 1 + 0 * u]),
        {"centre": None, "axis": None, "angle": np.arctan(0.5)},
    ),
    "torus": (
        lambda u, v: ((3 + cos(3 * v)) * cos(3 * u), (3 + cos(3 * v)) * sin(3 * u), sin(3 * v)),
        {"centre": None, "axis": None, "radii": [3, 1]},
    ),
    "ellipse": (lambda u, v: (3 * cos(3 * u), 2 * sin(3 * u)), {"centre": None, "radii": [3, 2]}),
    "hyperbola": (lambda u, v: (2 * np.sign(v) * cosh(u), sinh(u)), {"centre": None, "radii": [2, 1]}),
    "parabola": (lambda u, v: (2 * u, 2 * u**2), {"centre": None, "axis": None, "radius": 1}),
    "ellipsoid": (lambda u, v: ball(3 * u, v) * [[3], [2], [1.5]], {"centre": None, "radii": [3, 2, 1.5]}),
    "hyperboloid of one sheet": (
        lambda u, v: (2 * cosh(v) * cos(3 * u), cosh(v) * sin(3 * u), 1.5 * sinh(v)),
        {"centre": None, "radii": [2, 1, 1.5]},
    ),
    "hyperboloid of two sheets": (
        lambda u, v: (sinh(v) * cos(3 * u), 2 * sinh(v) * sin(3 * u), 1.5 * np.sign(v) * cosh(v)),
        {"centre": None, "radii": [1.5, 1, 2]},
    ),
    "elliptic cylinder": (lambda u, v: (2 * cos(3 * u), sin(3 * u), 2 * v), {"axis": None, "radii": [2, 1]}),
    "hyperbolic cylinder": (
        lambda u, v: (2 * np.sign(sin(99 * u)) * cosh(u), sinh(u), 2 * v),
        {"axis": None, "radii": [2, 1]},
    ),
    "parabolic cylinder": (lambda u, v: (2 * u, 2 * v, 2 * u**2), {"axis": None, "radius": 1}),
    "elliptic paraboloid": (
        lambda u, v: (2 * u, 2 * v, u**2 + 2 * v**2),
        {"centre": None, "axis": None, "radii": [2, 1]},
    ),
    "hyperbolic paraboloid": (
        lambda u, v: (2 * u, 2 * v, 2 * u**2 - v**2),
        {"centre": None, "axis": None, "radii": [1, 2]},
    ),
    "elliptic cone": (
        lambda u, v: (2 + v) * np.array([cos(3 * u), 0.5 * sin(3 * u), 1 + 0 * u]),
        {"centre": None, "axis": None, "radii": [1, 0.5]},
    ),
}


def ball(longitude, height):
    return np.array([np.sqrt(1 - height**2) * cos(longitude), np.sqrt(1 - height**2) * sin(longitude), height])


def draw(kind, noise, seed=0, count=300, shift=5.0):
    """Points, and the true value of each measurement."""
    rng, (surface, sizes) = np.random.default_rng(seed), KINDS[kind]
    local = np.transpose(surface(*rng.uniform(-1, 1, (2, count))))
    turn = special_ortho_group.rvs(local.shape[1], random_state=rng)
    place = {"centre": np.full(len(turn), shift), "axis": turn[-1]}
    points = local @ turn + shift + rng.normal(0, noise, local.shape)
    return points, {name: place.get(name, size) for name, size in sizes.items()}


def misses(shape, truth):
    """For each measurement, its differences from the truth and their standard errors."""
    for name, value in truth.items():
        found = getattr(shape, name)
        sign = np.sign(found @ value) if name == "axis" else 1
        yield np.atleast_1d(sign * found - value, getattr(shape, f"{name}_error"))


@pytest.mark.parametrize("kind", KINDS)
def test_clean_points_give_the_shape_to_rounding(kind):
    points, truth = draw(kind, 0)
    shape = fit(points).shape
    assert shape.kind == kind
    assert max(np.abs(miss).max() for miss, _ in misses(shape, truth)) < 1e-9


@pytest.mark.parametrize("kind", KINDS)
def test_standard_errors_are_neither_too_small_nor_too_large(kind):
    scores = []
    for seed in range(20):
        points, truth = draw(kind, 0.01, seed)
        shape = fit(points, 4 if kind == "torus" else 2).shape
        if shape is not None and shape.kind == kind:
            scores.append([np.mean((miss / error) ** 2) for miss, error in misses(shape, truth)])
    assert len(scores) >= 19
    assert np.sqrt(np.mean(scores, axis=0)) == pytest.approx(1, abs=0.5)


def from_axis(shape, points):
    height = (points - shape.centre) @ shape.axis
    return np.linalg.norm(points - shape.centre - np.outer(height, shape.axis), axis=1), height


def off_shape(shape, points):
    """What vanishes on the shape, from its measurements alone."""
    if shape.kind == "sphere":
        return np.linalg.norm(points - shape.centre, axis=1) - shape.radius
    if shape.kind == "ellipsoid":
        return np.linalg.norm((points - shape.centre) @ shape.axes.T / shape.radii, axis=1) - 1
    reach, height = from_axis(shape, points)
    return {
        "line": lambda: reach,
        "plane": lambda: height,
        "circle": lambda: np.hypot(reach - shape.radius, height),
        "cylinder": lambda: reach - shape.radius,
        "cone": lambda: reach - height * np.tan(shape.angle),
        "torus": lambda: np.hypot(reach - shape.radii[0], height) - shape.radii[1],
        "elliptic paraboloid": lambda: ((points - shape.centre) @ shape.axes.T) ** 2 @ (0.5 / shape.radii) - height,
    }[shape.kind]()


@pytest.mark.parametrize("kind", [*list(KINDS)[:7], "ellipsoid", "elliptic paraboloid"])
@pytest.mark.parametrize(("shift", "tolerance"), [(5, 1e-7), (0, 0.01 / 3)])
def test_the_equations_are_those_of_the_shape(kind, shift, tolerance):
    """About the origin, the equations drop terms that cannot be told from zero, within a third of the noise."""
    found = fit(draw(kind, 0.01, shift=shift)[0])
    points = found.sample(50)
    assert np.abs(off_shape(found.shape, points)).max() < 1e-7
    for equation in found.equations:
        value, *gradient = (
            sp.lambdify(found.variables, f.as_expr())(*points.T) + np.zeros(50)
            for f in (equation, *map(equation.diff, found.variables))
        )
        assert np.sqrt(np.mean(value**2 / np.sum(np.square(gradient), axis=0))) < tolerance


@pytest.mark.parametrize(
    ("kind", "stretched"),
    [("sphere", "ellipsoid"), ("cylinder", "elliptic cylinder"), ("cone", "elliptic cone"), ("torus", None)],
)
def test_a_shape_stretched_by_two_percent_is_another(kind, stretched):
    shape = fit(draw(kind, 0.002)[0] * [1, 1.02, 1]).shape
    assert (shape and shape.kind) == stretched


def test_a_bumpy_scan_is_a_sphere_with_wider_errors():
    points, truth = draw("sphere", 0.002, count=2000, shift=0)
    bumps = 0.002 * sin(points @ [3, 1, 2]) + 0.002 * sin(points @ [1, -4, 2])
    smooth, bumpy = fit(points, 2), fit(points * (1 + bumps[:, None]), 2)
    assert bumpy.shape.kind == "sphere"
    assert bumpy.shape.radius_error / bumpy.noise > 2 * smooth.shape.radius_error / smooth.noise
    assert all((np.abs(miss) < 3 * error).all() for miss, error in misses(bumpy.shape, truth))


def test_noise_does_not_swell_a_circle():
    """The mean distance from the centre exceeds the radius by noise² / 2, here five standard errors."""
    rng = np.random.default_rng(0)
    angles = rng.uniform(0, 2 * np.pi, 5000)
    shape = fit(np.c_[cos(angles), sin(angles)] + rng.normal(0, 0.15, (5000, 2)), 2).shape
    assert abs(shape.radius - 1) < 3 * shape.radius_error < 0.008


def test_a_short_arc_of_a_conic_gets_no_wrong_name():
    for seed in range(10):
        rng = np.random.default_rng(seed)
        u = rng.uniform(-0.4, 0.4, 100)
        shape = fit(np.c_[cos(u), 3 * sin(u)] + rng.normal(0, 0.003, (100, 2)), 2).shape
        assert shape.kind in ("ellipse", "conic", "circle")


@pytest.mark.parametrize(("scale", "shift"), [(1e-6, 0), (1e6, 0), (1, 1e7)])
def test_measurements_are_in_the_points_own_units(scale, shift):
    points = draw("torus", 0.01)[0]
    plain, moved = fit(points).shape, fit(scale * points + shift).shape
    assert moved.radii == pytest.approx(scale * plain.radii, abs=scale * 1e-4)
    assert moved.radii_error == pytest.approx(scale * plain.radii_error, rel=0.02)
    assert moved.centre - shift == pytest.approx(scale * plain.centre, abs=scale * 1e-4)


def test_a_cubic_has_no_name():
    u = np.linspace(-2, 2, 100)
    assert fit(np.c_[u, u**3 - u]).shape is None
