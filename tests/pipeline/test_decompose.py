"""What ``decompose`` finds, and what it leaves alone."""

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import special_ortho_group
from sklearn.metrics import adjusted_rand_score

import algset

x, y, u, v = sp.symbols("x0:4")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def circle(rng, count=200, centre=(0, 0), radius=1.0):
    angles = rng.uniform(0, 2 * np.pi, count)
    return radius * np.c_[np.cos(angles), np.sin(angles)] + centre


def segment(rng, start, end, count=150):
    return np.add(start, np.outer(rng.random(count), np.subtract(end, start)))


def kinds(result):
    return sorted((component.dimension, component.degrees) for component in result)


def union(*parts):
    return np.vstack(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts])


@pytest.mark.parametrize("noise", [0, 0.01])
def test_a_torus_is_parted_from_the_cylinder_that_crosses_it(noise):
    data = algset.datasets.torus_and_cylinder(noise=noise, outliers=0.05)
    result = algset.decompose(data.points)
    assert sorted(component.shape.kind for component in result) == ["cylinder", "torus"]
    assert adjusted_rand_score(data.labels, result.labels) > 0.9
    assert all(component.noise == pytest.approx(noise, rel=0.1, abs=1e-9) for component in result)


@pytest.mark.parametrize("seed", range(8))
def test_random_unions_come_back_with_their_dimensions_and_degrees(seed):
    data = algset.datasets.random_union(pieces=3, noise=0.002 * (seed % 2), random_state=seed)
    assert kinds(algset.decompose(data.points)) == sorted(zip(data.dimensions, data.degrees, strict=True))


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.sampled_from([1e-6, 1, 1e6]), st.sampled_from([0, 1e4]), st.sampled_from([0, 0.003]))
def test_rotating_shifting_scaling_and_shuffling_leave_the_partition(seed, scale, shift, noise):
    rng = np.random.default_rng(seed)
    points = algset.datasets.random_union(pieces=2, noise=noise, random_state=seed).points
    order, turn = rng.permutation(len(points)), special_ortho_group.rvs(points.shape[1], random_state=rng)
    before, after = algset.decompose(points), algset.decompose((points[order] @ turn + shift) * scale)
    assert kinds(before) == kinds(after)
    assert adjusted_rand_score(before.labels[order], after.labels) > 0.97


def test_the_order_of_the_rows_changes_nothing_at_all(rng):
    points = rng.normal(np.r_[circle(rng), circle(rng, centre=(1, 0))], 0.02)
    order = rng.permutation(len(points))
    assert np.array_equal(algset.decompose(points).labels[order], algset.decompose(points[order]).labels)


@pytest.mark.parametrize("noise", [0, 0.01, 0.1])
def test_a_product_within_the_degree_is_split(rng, noise):
    points = rng.normal(np.r_[circle(rng), circle(rng, centre=(1, 0))], noise)
    assert kinds(algset.decompose(points, 4)) == [(1, (2,))] * 2


@pytest.mark.parametrize("noise", [0, 0.01])
def test_the_two_branches_of_a_hyperbola_stay_whole(rng, noise):
    t = rng.choice([-1, 1], 300) * np.exp(rng.uniform(-1, 1, 300))
    assert kinds(algset.decompose(rng.normal(np.c_[t, 1 / t], noise))) == [(1, (2,))]


@pytest.mark.parametrize("noise", [0, 0.01])
def test_a_circle_in_space_is_not_its_plane(rng, noise):
    ring = np.c_[circle(rng), np.zeros(200)]
    points = rng.normal(np.r_[ring, segment(rng, (0, 0, -1), (1, 1, 1))], noise)
    assert kinds(algset.decompose(points)) == [(1, (1, 1)), (1, (1, 2))]


def test_a_piece_with_more_equations_is_split_off_a_set_that_has_no_others(rng):
    """The rotations and the reflections of the plane are two circles in the orthogonal group."""
    (c, s), signs = circle(rng, 400).T, np.repeat([1, -1], 200)
    result = algset.decompose(np.c_[c, -s * signs, s, c * signs], 2)
    assert kinds(result) == [(1, (1, 1, 2))] * 2
    assert adjusted_rand_score(signs, result.labels) == 1


@pytest.mark.parametrize("shape", [(14, 2), (600, 2), (300, 3), (150, 8)])
def test_clutter_has_no_components(rng, shape):
    for points in (rng.random(shape), rng.normal(size=shape)):
        result = algset.decompose(points)
        assert (len(result), result.outliers) == (0, len(points))


def test_a_filled_parallelogram_is_its_plane_and_not_layers_of_lines(rng):
    assert kinds(algset.decompose(rng.random((4000, 2)) @ [[1, 1, 0], [0.5, 1, 1]], 2)) == [(2, (1,))]


@pytest.mark.parametrize("columns", [2, 3])
def test_filled_shapes_have_no_components(rng, columns):
    simplex = rng.dirichlet(np.ones(columns + 1), 1000)[:, 1:]
    cube = rng.uniform(-1, 1, (2000, columns))
    for points in (simplex, cube[np.linalg.norm(cube, axis=1) < 1]):
        assert len(algset.decompose(points, 2)) == 0


@pytest.mark.parametrize(("dimension", "columns", "errors"), [(1, 2, "normal"), (1, 3, "uniform"), (2, 3, "uniform")])
def test_a_lone_noisy_flat_is_one_component(rng, dimension, columns, errors):
    points = rng.uniform(-1, 1, (500, dimension)) @ special_ortho_group.rvs(columns, random_state=rng)[:dimension]
    noise = rng.normal(0, 0.02, points.shape) if errors == "normal" else rng.uniform(-0.03, 0.03, points.shape)
    assert kinds(algset.decompose(points + noise, 2)) == [(dimension, (1,) * (columns - dimension))]


def test_one_set_at_two_noise_levels_is_one_component(rng):
    points = np.r_[rng.normal(circle(rng, 400), 0.002), rng.normal(circle(rng, 400), 0.02)]
    assert kinds(algset.decompose(points, 2)) == [(1, (2,))]


def test_small_sets_are_found_beside_a_dense_one(rng):
    points = np.r_[circle(rng, 2000), circle(rng, 80, (1.5, 0), 0.8), segment(rng, (-2, -1.5), (2, 1.8), 60)]
    assert kinds(algset.decompose(rng.normal(points, 0.02), 2)) == [(1, (1,)), (1, (2,)), (1, (2,))]


def test_two_tori_that_cross_are_parted(rng):
    def torus():
        (c, s), (along, up) = circle(rng, 1000).T, circle(rng, 1000, (2, 0), 0.7).T
        return np.c_[along * c, along * s, up]

    points, truth = union(torus(), torus()[:, [0, 2, 1]] + (1, 0.3, 0))
    result = algset.decompose(rng.normal(points, 0.01))
    assert [component.shape.kind for component in result] == ["torus"] * 2
    assert adjusted_rand_score(truth, result.labels) > 0.9


def test_lines_are_found_among_twice_as_many_outliers(rng):
    lines = [segment(rng, (0, a), (1, b), 60) for a, b in [(0.1, 0.9), (0.8, 0.3), (0.4, 0.5)]]
    result = algset.decompose(np.r_[rng.normal(np.vstack(lines), 0.005), rng.random((360, 2))], 2)
    assert kinds(result) == [(1, (1,))] * 3
    assert all(component.evidence > 0 for component in result)


def test_a_wide_thin_circle_is_found_in_clutter(rng):
    arc = circle(rng, 200, (0.4, 0.9), 0.6)
    arc = arc[(np.abs(arc - 0.5) < 0.5).all(axis=1)][:50]
    (found,) = algset.decompose(np.r_[rng.normal(arc, 0.006), rng.random((250, 2))], 2)
    assert found.shape.radius == pytest.approx(0.6, abs=0.02)


def test_known_noise_that_fills_a_circle_in_is_undone(rng):
    (found,) = algset.decompose(rng.normal(circle(rng, 40_000), 0.4), 2, noise=0.4)
    # The circle nearest to the points has a radius of 1.08.
    assert found.shape.radius == pytest.approx(1, abs=0.03)


def test_each_component_has_its_own_noise(rng):
    points = np.r_[rng.normal(circle(rng, 400), 0.002), rng.normal(segment(rng, (-2, -1), (2, 1), 300), 0.02)]
    assert [component.noise for component in algset.decompose(points)] == pytest.approx([0.002, 0.02], rel=0.15)


def test_a_wild_point_changes_nothing_else(rng):
    points = rng.normal(np.r_[circle(rng), segment(rng, (-2, 0), (2, 1))], 0.01)
    result = algset.decompose(np.r_[points, [[1e4, 0], [1e30, -1e30]]])
    assert kinds(result) == [(1, (1,)), (1, (2,))]
    assert result.labels[-2:].tolist() == [-1, -1]


def warped_wall(rng, count):
    places = rng.uniform(-1, 1, (count, 2))
    return np.c_[places, 0.002 * np.sin(places @ rng.normal(0, 5, (2, 6)) + range(6)).sum(axis=1) / 2]


def test_slightly_warped_walls_are_one_plane_each(rng):
    points = np.r_[warped_wall(rng, 1500), warped_wall(rng, 1500)[:, [0, 2, 1]] + (0, 1, 1)]
    assert kinds(algset.decompose(rng.normal(points, 0.001))) == [(2, (1,))] * 2


def test_opposite_walls_that_sag_are_two_planes_and_no_hyperboloid(rng):
    wall = warped_wall(rng, 2000)
    wall[:, 2] += 1 + 0.007 * (wall[:, :2] ** 2).sum(axis=1)
    wall[1000:, 2] *= -1
    assert kinds(algset.decompose(rng.normal(wall, 0.0005), 2)) == [(2, (1,))] * 2


def test_a_small_rough_cylinder_stays_apart_from_a_noisier_wall(rng):
    table = rng.normal(warped_wall(rng, 2000), 0.001)
    wall = rng.normal(warped_wall(rng, 1000) * (1, 1, 6), 0.005)[:, [0, 2, 1]] + (0, 3, 1)
    mug = rng.normal(np.c_[circle(rng, 300, radius=0.15), rng.uniform(0.05, 0.4, 300)], 0.002)
    result = algset.decompose(np.r_[table, wall, mug], 2)
    assert [component.shape.kind for component in result] == ["plane", "plane", "cylinder"]


def test_the_steps_of_a_depth_sensor_are_no_planes(rng):
    places = rng.uniform(-1, 1, (2500, 2))
    depths = np.round((places @ (0.2, 0.1) + rng.normal(0, 0.005, 2500)) / 0.013) * 0.013
    assert kinds(algset.decompose(np.c_[places, depths], 2)) == [(2, (1,))]


def test_the_rows_of_a_grid_are_no_components(rng):
    a, b = (axis.ravel() for axis in np.meshgrid(np.linspace(-1, 1, 30), np.linspace(-1, 1, 30)))
    (saddle,) = algset.decompose(np.c_[a, b, a * b * np.pi / 3])
    assert (saddle.dimension, saddle.degrees, saddle.count) == (2, (2,), 900)
    assert saddle.noise < 1e-12


def test_a_term_below_the_floor_of_the_search_is_kept(rng):
    t = rng.uniform(-1.3, 1.3, 400)
    (equation,) = algset.decompose(np.c_[t, t**2 + 2e-4 * t**3])[0].equations
    assert float(equation.coeff_monomial((3, 0)) / equation.coeff_monomial((2, 0))) == pytest.approx(2e-4, rel=1e-3)


def test_too_little_data_says_so():
    result = algset.decompose([[0, 0], [1, 2], [1, 2], [3, 1]])
    assert len(result) == 0
    assert "too little data" in result.notes[0]


@pytest.mark.parametrize("count", [1, 2, 3])
def test_the_number_of_components_is_honoured(rng, count):
    points = rng.normal(np.r_[circle(rng, 300), segment(rng, (-2, 0), (2, 1))], 0.01)
    result = algset.decompose(points, 2, n_components=count)
    assert len(result) == count
    assert (count == 3) == any("chance" in note for note in result.notes)


def test_the_dimension_is_honoured(rng):
    ring = rng.normal(np.c_[circle(rng, 300), np.zeros(300)], 0.001)
    assert [component.dimension for component in algset.decompose(ring, 2, dimension=2)] == [2]


def test_structure_finer_than_the_given_noise_is_noise(rng):
    points = rng.normal(np.r_[circle(rng), circle(rng, radius=1.03)], 0.001)
    assert len(algset.decompose(points, 2)) == 2
    assert [component.noise for component in algset.decompose(points, 2, noise=0.03)] == [0.03]


def test_columns_in_different_units_work_with_noise_for_each(rng):
    points, truth = union(circle(rng), segment(rng, (-2, 0), (2, 1)))
    result = algset.decompose(rng.normal(points, 0.01) * (1, 1e5), noise=(0.01, 1000))
    assert kinds(result) == [(1, (1,)), (1, (2,))]
    assert adjusted_rand_score(truth, result.labels) > 0.9


@pytest.mark.parametrize("shift", [0, 1e6])
def test_terms_for_circles_give_circles_and_lines_only(rng, shift):
    points = rng.normal(np.r_[circle(rng), segment(rng, (-2, 0), (2, 1))], 0.01) + shift
    ring, line = algset.decompose(points, 2, terms=[x**2 + y**2, x, y, 1])
    assert (ring.degrees, line.degrees) == ((2,), (1,))
    (equation,) = ring.equations
    assert float(equation.coeff_monomial((1, 1))) == 0
    assert float(equation.coeff_monomial((2, 0)) / equation.coeff_monomial((0, 2))) == pytest.approx(1, abs=1e-9)


def test_bilinear_terms_part_two_homographies(rng):
    def matches(matrix):
        first = rng.uniform(-1, 1, (120, 2))
        second = np.c_[first, np.ones(120)] @ (np.eye(3) + matrix)
        return rng.normal(np.c_[first, second[:, :2] / second[:, 2:]], 0.002)

    points, truth = union(*(matches(rng.normal(0, 0.15, (3, 3))) for _ in range(2)), rng.uniform(-1, 1, (100, 4)))
    result = algset.decompose(points, 2, dimension=2, terms=[a * b for a in (x, y, 1) for b in (u, v, 1)])
    assert len(result) == 2
    assert adjusted_rand_score(truth, result.labels) > 0.95


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ("x0", "list"),
        (["x0"], "sympy"),
        ([u, 1], "x2"),
        ([sp.sin(x), 1], "polynomial"),
        ([x**3], "degree=3"),
        ([1], "constant"),
    ],
)
def test_bad_terms_are_named(rng, terms, message):
    with pytest.raises((TypeError, ValueError), match=message):
        algset.decompose(circle(rng), 2, terms=terms)


@pytest.mark.parametrize("count", [3, None])
def test_few_points_in_many_columns_are_parted_between_flats(rng, count):
    def motion(count):
        """Tracks near a flat, whose errors are smooth in time and differ between tracks."""
        errors = rng.normal(size=(count, 4)) @ rng.normal(size=(4, 80)) * rng.lognormal(-4.5, 0.5, (count, 1))
        return rng.normal(size=(count, 3)) @ rng.normal(size=(3, 80)) + rng.normal(size=80) + errors

    points, truth = union(motion(60), motion(25), motion(20))
    result = algset.decompose(rng.normal(points, 0.002), 1, dimension=3, n_components=count)
    assert adjusted_rand_score(truth, result.labels) > 0.97
