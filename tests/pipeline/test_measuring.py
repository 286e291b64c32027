"""Extents, form errors, and measurements from every row."""

import numpy as np
import pytest
from numpy import cos, pi, sin

import algset

U, V = np.random.default_rng(0).random((2, 3000))


def test_a_segment_has_its_ends_which_are_no_rows():
    points = np.outer(np.linspace(0, 1, 50), [3, 4, 0]) + 1
    shape = algset.fit(points).shape
    assert shape.ends == pytest.approx(points[[0, -1]], abs=1e-3)
    assert np.linalg.norm(shape.ends - points[[0, -1]], axis=1).min() > 1e-5
    assert (shape.length, shape.angles) == (pytest.approx(5, rel=1e-4), None)


@pytest.mark.parametrize("angles", [(0.5, 2), (-1, 1), (2, 7.5), (0, 2 * pi)])
@pytest.mark.parametrize("steps", [U, np.linspace(0, 1, 24)], ids=["random", "even"])
def test_an_arc_has_its_angles(angles, steps):
    turns = angles[0] + steps * (angles[1] - angles[0])
    shape = algset.fit(np.c_[cos(turns), sin(turns)], shapes="circle").shape
    assert shape.angles == pytest.approx(angles, abs=0.01)
    assert shape.reference.tolist() == [1, 0]


def test_a_cylinder_a_fillet_and_a_plane_have_their_extents():
    pipe = algset.fit(np.c_[cos(2 * U), sin(2 * U), 1 + 5 * V]).shape
    assert pipe.ends == pytest.approx(np.array([[0, 0, 1], [0, 0, 6]]), abs=0.01)
    assert np.r_[pipe.length, pipe.angles] == pytest.approx([5, 0, 2], abs=0.01)
    reach = 3 + cos(V * pi / 2)
    fillet = algset.fit(np.c_[reach * cos(2 * pi * U), reach * sin(2 * pi * U), sin(V * pi / 2)]).shape
    assert np.r_[fillet.angles, fillet.tube_angles] == pytest.approx([0, 2 * pi, 0, pi / 2], abs=0.01)
    sides = np.array([[2, 1, 2], [1, 2, -2]])
    face = algset.fit(np.c_[U, V] @ sides).shape
    assert (face.length, face.width) == pytest.approx((3, 3), abs=0.02)
    assert np.linalg.norm(face.corners - sides.sum(axis=0), axis=1).min() < 0.02


def test_the_form_error_is_the_span_of_the_residuals_of_all_rows():
    angles = np.linspace(0, 2 * pi, 100_000, endpoint=False)
    radii = 10 + 0.01 * cos(5 * angles)
    radii[777] = 10.05
    points = radii[:, None] * np.c_[cos(angles), sin(angles)]
    assert algset.fit(points, shapes="circle").shape.form_error == pytest.approx(0.06, abs=0.001)


SURFACES = {
    "plane": (lambda u, v: (u, v, 0 * u), "axis", [0, 0, 1]),
    "circle": (lambda u, v: (cos(4 * u), sin(4 * u), 0 * u), "centre", 0),
    "cylinder": (lambda u, v: (cos(4 * u), sin(4 * u), v), "radius", 1),
    "hyperbola": (lambda u, v: (np.cosh(4 * u - 2), np.sinh(4 * u - 2)), "radii", [1, 1]),
}


@pytest.mark.parametrize("kind", SURFACES)
def test_errors_shrink_with_every_row_and_still_hold(kind):
    (surface, name, truth), rng = SURFACES[kind], np.random.default_rng(0)
    points = rng.normal(np.transpose(surface(*rng.random((2, 200_000)))), 0.01)
    few, all_rows = (algset.fit(points[:count], 2).shape for count in (2000, None))
    error = getattr(all_rows, f"{name}_error")
    assert np.max(getattr(few, f"{name}_error")) / np.max(error) == pytest.approx(10, rel=0.35)
    assert np.all(np.abs(getattr(all_rows, name) - truth) < 4 * np.max(error))


def test_neither_repeated_rows_nor_waviness_shrink_the_errors():
    rng = np.random.default_rng(0)
    angles = rng.uniform(0, 2 * pi, 100_000)
    unit, noise = np.c_[cos(angles), sin(angles)], rng.normal(0, 0.01, (100_000, 2))
    once, often = (algset.fit(np.tile((unit + noise)[:10_000], (times, 1)), 2).shape for times in (1, 10))
    assert often.radius_error > 0.8 * once.radius_error
    wavy = algset.fit(unit * (1 + 0.001 * cos(4 * angles))[:, None] + noise, 2).shape
    assert wavy.radius_error > 3 * 0.01 / np.sqrt(100_000)
