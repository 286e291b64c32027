"""Isolated points are components, and a pile does not outvote the set that it lies on."""

import numpy as np
import pytest
import sympy as sp

import algset

CORNERS = np.array([[2, 0.25], [-0.5, 2.25], [-1.75, -0.5], [0.125, 0.25]])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def sphere(rng, count, columns=2):
    points = rng.normal(size=(count, columns))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def kinds(result):
    return sorted(component.shape.kind for component in result)


@pytest.mark.parametrize("noise", [0, 1e-16, 1e-12, 1e-3])
@pytest.mark.parametrize("on_circle", [0, 200])
def test_roots_that_are_found_again_are_points(rng, noise, on_circle):
    result = algset.decompose(rng.normal(np.r_[np.repeat(CORNERS, 40, axis=0), sphere(rng, on_circle)], noise))
    assert kinds(result) == ["circle"] * bool(on_circle) + ["point"] * 4
    for corner, labels in zip(CORNERS, result.labels[:160].reshape(4, 40), strict=True):
        (label,) = set(labels)
        assert result[label].dimension == 0
        assert result[label].shape.centre == pytest.approx(corner, abs=1e-3)
        assert result[label].evidence > 0
    assert not result.notes


@pytest.mark.parametrize("noise", [0, 1e-6])
@pytest.mark.parametrize("with_rows", [False, True])
def test_a_point_prints_lifts_projects_and_survives_saving(rng, tmp_path, noise, with_rows):
    points = rng.normal(np.r_[sphere(rng, 200), np.repeat(CORNERS[:1], 50, axis=0)], noise)
    result = algset.decompose(points)
    result.save(tmp_path / "a.algset", points=with_rows)
    for each in (result, algset.load(tmp_path / "a.algset")):
        point = each[1]
        assert point.exact().points() == ((2, sp.Rational(1, 4)),)
        assert point.distances([[5, 4.25]]) == pytest.approx(5)
        assert point.sample(3) == pytest.approx(np.repeat(CORNERS[:1], 3, axis=0), abs=1e-5)
        assert each.predict(points).tolist() == [0] * 200 + [1] * 50
        assert "point, centre" in repr(each)
        assert each.to_frame()["kind"].tolist() == ["circle", "point"]
        assert not each.intersections().edges


@pytest.mark.parametrize("columns", [2, 3, 5])
def test_a_point_is_drawn(rng, columns):
    pytest.importorskip("matplotlib").use("agg")
    circle = np.c_[sphere(rng, 200), np.zeros((200, columns - 2))]
    result = algset.decompose(rng.normal(np.r_[circle, np.full((50, columns), 2.0)], 1e-3))
    assert kinds(result) == ["circle", "point"]
    assert "point" in result._repr_html_()
    assert all(each is not None for each in (result.plot(), result.plot_residuals(), result.plot_spectrum()))


def test_a_code_for_no_data_is_a_point_among_more_rows_than_are_drawn(rng):
    points = np.r_[rng.normal(sphere(rng, 20_000), 0.01), np.full((3000, 2), -999.0)]
    assert [(each.shape.kind, each.count) for each in algset.decompose(points, 2)][1:] == [("point", 3000)]


@pytest.mark.parametrize("verb", [algset.fit, algset.decompose])
@pytest.mark.parametrize("at_rest", [2700, 60_000])
def test_a_pile_on_a_set_belongs_to_it(rng, verb, at_rest):
    poses = sphere(rng, 300, 3)
    result = verb(rng.normal(50 * np.r_[poses, np.repeat(poses[:1], at_rest, axis=0)], 0.4), 2)
    (found,) = result if verb is algset.decompose else [result]
    assert found.shape.radius == pytest.approx(50, abs=0.2)
    assert found.count > 0.99 * at_rest


@pytest.mark.parametrize("verb", [algset.fit, algset.decompose])
def test_a_trajectory_that_comes_to_rest_keeps_its_equation(verb):
    x = 1 + np.exp(-np.linspace(0, 60, 2000))
    result = verb(np.c_[x, x**2], 2)
    assert [each.degrees for each in (result if verb is algset.decompose else [result])] == [(2,)]


def test_a_small_object_is_no_point(rng):
    points = np.r_[sphere(rng, 200), 0.003 * sphere(rng, 200) + 2]
    assert kinds(algset.decompose(rng.normal(points, 1e-4), 2)) == ["circle", "circle"]


def test_rows_that_rounding_repeats_are_no_points(rng):
    assert not any(each.dimension == 0 for each in algset.decompose(np.rint(rng.normal(0, 3, (20_000, 2))), 2))


def test_points_can_be_asked_for_or_ruled_out(rng):
    blobs = rng.normal(np.repeat(CORNERS, 50, axis=0), 0.06)
    assert kinds(algset.decompose(blobs, dimension=0)) == ["point"] * 4
    assert kinds(algset.decompose(blobs[:50], dimension=0)) == ["point"]
    assert algset.fit(blobs[:50], dimension=0).shape.centre == pytest.approx(CORNERS[0], abs=0.03)
    assert algset.fit(np.ones((5, 3)), dimension=0).shape.centre.tolist() == [1, 1, 1]
    both = np.r_[sphere(rng, 200), np.repeat(CORNERS, 40, axis=0)]
    assert kinds(algset.decompose(both, dimension=1)) == kinds(algset.decompose(both, n_components=1)) == ["circle"]


def test_a_noisy_pile_does_not_hide_a_set_among_many_columns_of_noise(rng):
    plane = np.linalg.qr(rng.normal(size=(150, 2)))[0].T
    points = rng.normal(np.r_[sphere(rng, 400), np.zeros((60, 2))] @ plane, 0.001)
    assert [(each.dimension, each.count) for each in algset.decompose(points, 2)] == [(1, 400), (0, 60)]


@pytest.mark.parametrize("error", [1e-6, 1e-4])
def test_a_multiple_root_that_a_solver_leaves_imprecise_is_one_point(rng, error):
    simple = rng.normal(np.repeat(CORNERS[:3], 40, axis=0), 1e-14)
    multiple = CORNERS[3] + np.outer(rng.choice([-1, 1], 40) * rng.uniform(error / 2, error, 40), (0.6, 0.8))
    result = algset.decompose(np.r_[simple, multiple])
    assert (kinds(result), [each.count for each in result]) == (["point"] * 4, [40] * 4)


def test_a_line_is_no_point_beside_many_wild_rows(rng):
    line = rng.normal(np.outer(rng.uniform(-1, 1, 300), (1, 2)), 0.001)
    assert kinds(algset.decompose(np.r_[line, rng.normal(0, 1e5, (15, 2))])) == ["line"]
