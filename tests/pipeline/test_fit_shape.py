"""Shapes that the user asks for."""

import numpy as np
import pytest
from numpy import cos, pi, sin
from scipy.optimize import least_squares
from scipy.stats import special_ortho_group

import algset
from algset.fitting.shapes.kinds import KINDS

# For u and v in [−1, 1]: each kind's points, and one of its measurements.
SHAPES = {
    "point": (lambda u, v: (0 * u, 0 * u, 0 * u), None, None),
    "line": (lambda u, v: (3 * u, 0 * u, 0 * u), None, None),
    "plane": (lambda u, v: (3 * u, 2 * v, 0 * u), None, None),
    "circle": (lambda u, v: (2 * cos(2 * u), 2 * sin(2 * u), 0 * u), "radius", 2),
    "ellipse": (lambda u, v: (3 * cos(3 * u), 2 * sin(3 * u), 0 * u), "radii", [3, 2]),
    "sphere": (lambda u, v: (2 * cos(2 * u) * cos(v), 2 * sin(2 * u) * cos(v), 2 * sin(v)), "radius", 2),
    "ellipsoid": (lambda u, v: (3 * cos(3 * u) * cos(v), 2 * sin(3 * u) * cos(v), sin(v)), "radii", [3, 2, 1]),
    "cylinder": (lambda u, v: (cos(2 * u), sin(2 * u), 2 * v), "radius", 1),
    "cone": (lambda u, v: ((2 + v) * cos(2 * u), (2 + v) * sin(2 * u), v), "angle", pi / 4),
    "torus": (lambda u, v: ((3 + cos(2 * v)) * cos(2 * u), (3 + cos(2 * v)) * sin(2 * u), sin(2 * v)), "radii", [3, 1]),
}


def draw(kind, count, noise=0.0, seed=0):
    rng = np.random.default_rng(seed)
    local = np.transpose(SHAPES[kind][0](*rng.uniform(-1, 1, (2, count))))
    return rng.normal(local @ special_ortho_group.rvs(3, random_state=rng) + 5, noise)


@pytest.mark.parametrize("kind", KINDS)
def test_the_fewest_points_fix_a_shape_but_not_its_errors(kind, tmp_path):
    points = draw(kind, KINDS[kind].fewest)
    fitted = algset.fit(points, shapes=kind)
    assert fitted.shape.kind == kind
    assert fitted.distances(points).max() < 1e-6
    assert np.isinf(fitted.shape.centre_error).all()
    assert "only just fix" in repr(fitted)
    fitted.save(tmp_path / "shape")
    assert str(algset.load(tmp_path / "shape").shape) == str(fitted.shape)
    if kind != "point":
        with pytest.raises(ValueError, match=f"needs {len(points)} distinct points"):
            algset.fit(points[1:], shapes=kind)


@pytest.mark.parametrize("kind", list(KINDS)[3:])
@pytest.mark.parametrize(("count", "outliers", "loss"), [(20, 0, "robust"), (20, 0, "squares"), (300, 60, "robust")])
def test_measurements_are_within_their_errors(kind, count, outliers, loss):
    points, (_, name, truth) = draw(kind, count, 0.003), SHAPES[kind]
    points[:outliers] = np.random.default_rng(1).uniform(2, 8, (outliers, 3))
    fitted = algset.fit(points, shapes=kind, loss=loss)
    error = getattr(fitted.shape, f"{name}_error")
    assert np.all(np.abs(getattr(fitted.shape, name) - truth) < 4 * error)
    assert np.all(error < 0.03)
    assert ["far from" in note for note in fitted.notes] == [True] * bool(outliers)


@pytest.mark.parametrize("count", [12, 30_000])
def test_squares_are_plain_least_squares_of_every_row(count):
    points = draw("circle", count, 0.05)
    points = np.r_[points, points[:3], points[:1] + 0.5]
    shape = algset.fit(points, shapes="circle", loss="squares").shape

    def residuals(x):
        heights = (points - x[:3]) @ x[3:6] / np.linalg.norm(x[3:6])
        return np.r_[heights, np.sqrt(np.sum((points - x[:3]) ** 2, axis=1) - heights**2) - x[6]]

    best = least_squares(residuals, np.r_[shape.centre, shape.axis, 2], xtol=1e-14, ftol=1e-14, gtol=1e-14).x
    assert np.r_[shape.centre, shape.radius] == pytest.approx(best[[0, 1, 2, 6]], abs=1e-6 if count < 100 else 5e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_of_several_kinds_the_simplest_that_fits_is_taken(kind):
    assert algset.fit(draw(kind, 60, 0.003), shapes=list(KINDS)).shape.kind == kind


@pytest.mark.parametrize(("kind", "asked"), [("cone", "cylinder"), ("ellipse", "circle"), ("sphere", "plane")])
def test_a_shape_that_does_not_fit_has_a_note(kind, asked):
    fitted = algset.fit(draw(kind, 200, 0.003), shapes=asked)
    assert fitted.shape.kind == asked
    assert f"The {asked} does not fit" in " ".join(fitted.notes)


@pytest.mark.parametrize("kind", list(KINDS)[1:])
def test_points_without_structure_get_a_shape_with_a_note(kind):
    fitted = algset.fit(np.random.default_rng(0).random((60, 3)), shapes=kind)
    assert fitted.notes
    assert kind in repr(fitted)


@pytest.mark.parametrize("kind", ["sphere", "cone", "torus"])
def test_a_shape_that_tends_to_a_plane_has_a_note_and_an_equation_of_its_degree(kind):
    fitted = algset.fit(draw("plane", 60, 0.003), shapes=kind, loss="squares")
    assert fitted.notes
    assert fitted.equations[0].total_degree() == fitted.degrees[0]


def test_a_bore_from_two_rings_and_the_corners_of_a_box_that_three_cylinders_fit():
    def rings(touches):
        angles = np.tile(np.arange(touches) * 2 * pi / touches, 2)
        points = np.c_[12.5 * cos(angles), 12.5 * sin(angles), np.repeat([0, 10], touches)]
        return algset.fit(np.random.default_rng(0).normal(points, 0.001), shapes="cylinder")

    assert (rings(8).shape.radius, rings(8).notes) == (pytest.approx(12.5, abs=0.001), ())
    assert "another axis fits as well" in rings(4).notes[-1]


def test_a_narrow_noisy_chamfer():
    rng = np.random.default_rng(0)
    along, angles = rng.uniform(0, 2, 400), rng.uniform(0, 2 * pi, 400)
    points = rng.normal(np.c_[(58 + along) * cos(angles), (58 + along) * sin(angles), -along], 0.05)
    cone = algset.fit(points, shapes="cone").shape
    assert abs(cone.angle - pi / 4) < 4 * cone.angle_error < 0.05


@pytest.mark.parametrize("loss", ["robust", "squares"])
def test_a_wild_row_takes_no_part(loss):
    points = np.r_[draw("circle", 30), [[1e200, 0, 0]]]
    assert algset.fit(points, shapes="circle", loss=loss).shape.radius == pytest.approx(2)


def test_points_in_too_small_a_flat_are_refused():
    with pytest.raises(ValueError, match="on one line, so they fix no circle"):
        algset.fit(draw("line", 10), shapes="circle")


@pytest.mark.parametrize("verb", [algset.fit, algset.decompose])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shapes": "cirlce"}, "one or more of point, .* torus; not 'cirlce'"),
        ({"shapes": []}, "one or more"),
        ({"shapes": 3}, "not 3"),
        ({"shapes": "torus"}, "2 columns, which is too few for any torus"),
        ({"shapes": "line", "terms": [1]}, "shapes or terms, not both"),
        ({"shapes": "line", "noise": [1, 2]}, "one noise level"),
        ({"shapes": "point", "dimension": 1}, "No point has dimension 1"),
    ],
)
def test_what_cannot_be_meant_is_refused(verb, options, message):
    with pytest.raises(ValueError, match=message):
        verb(draw("circle", 20)[:, :2], **options)


def test_other_methods_and_losses_are_refused():
    points = draw("circle", 20)
    with pytest.raises(ValueError, match="shapes work with method='auto' only"):
        algset.decompose(points, shapes="circle", method="ssc")
    with pytest.raises(ValueError, match="'robust' or 'squares'"):
        algset.fit(points, shapes="circle", loss="l2")
    with pytest.raises(ValueError, match="Give shapes too"):
        algset.fit(points, loss="squares")


def test_decompose_gives_only_what_was_asked_for():
    rng = np.random.default_rng(0)
    angles, steps = rng.uniform(0, 2 * pi, 300), rng.uniform(-2, 2, 200)
    points = rng.normal(np.r_[np.c_[cos(angles), sin(angles)], np.c_[3 + np.cosh(steps), np.sinh(steps)]], 0.003)
    result = algset.decompose(points, shapes="ellipse")
    assert {component.shape.kind for component in result} == {"ellipse"}
    assert result[0].shape.radii == pytest.approx([1, 1], abs=0.002)
    model = algset.ComponentClustering(1, shapes="circle").fit(points[:300])
    assert [component.shape.kind for component in model.decomposition_] == ["circle"]


@pytest.mark.parametrize("asked", [{"torus"}, {"cylinder"}, {"cylinder", "torus"}])
def test_a_kind_is_found_without_any_other_and_whatever_the_degree(asked):
    result = algset.decompose(algset.datasets.torus_and_cylinder(noise=0.01).points, 1, shapes=asked)
    assert sorted(component.shape.kind for component in result) == sorted(asked)
    assert ["count as outliers" in note for note in result.notes] == [True] * (2 - len(asked))


def test_a_chamfer_is_no_sphere():
    data = algset.datasets.flange(noise=0.03)
    assert sorted(component.shape.kind for component in algset.decompose(data.points)) == sorted(data.names)


def test_a_narrow_band_of_a_sphere_is_no_chamfer():
    rng = np.random.default_rng(0)
    longitudes, latitudes = rng.uniform(0, 2 * pi, 800), rng.uniform(0.75, 0.83, 800)
    band = 54 * np.c_[cos(longitudes) * cos(latitudes), sin(longitudes) * cos(latitudes), sin(latitudes)]
    assert algset.fit(rng.normal(band, 0.03)).shape.kind == "sphere"


@pytest.mark.parametrize("verb", [algset.fit, algset.decompose])
def test_a_small_circle_in_map_coordinates_is_a_circle(verb):
    angles = np.linspace(0, 2 * pi, 200, endpoint=False)
    found = verb(0.1 * np.c_[cos(angles), sin(angles)] + (512345.5, 5412345.5))
    shape = (found[0] if verb is algset.decompose else found).shape
    assert (shape.kind, shape.radius) == ("circle", pytest.approx(0.1, abs=1e-8))
