"""The pattern in which a sensor takes its points is no component, in whatever frame they are stored."""

import numpy as np
import pytest

import algset
from algset.pipeline.leftover_rows import LeftoverPlan

# Each wall is the points x with x · wall = 1.
ROOM = np.array([[0, 0, -1 / 1.6], [1 / 10, 0, 0], [0, -1 / 7, 0]])
CORNER = np.array([[0, 1 / 0.8, 0], [0.02, 0, 1 / 3]])


@pytest.fixture(params=range(2))
def rng(request):
    return np.random.default_rng(request.param)


def hits(rays, walls, reach):
    """The rays that meet a wall within reach, the lengths at which they do, and which wall that is."""
    nearness = rays @ walls.T
    seen = nearness.max(axis=1) > 1 / reach
    return rays[seen], 1 / nearness[seen].max(axis=1), nearness[seen].argmax(axis=1)


def stored(rng, points):
    return (points @ np.linalg.qr(rng.normal(size=(3, 3)))[0] + rng.normal(0, 3, 3)).astype(np.float32)


def pixels(width):
    across, down = np.meshgrid(np.linspace(-0.5, 0.5, width), np.linspace(-0.4, 0.4, width * 3 // 4))
    return np.c_[across.ravel(), down.ravel(), np.ones(across.size)]


def assert_walls(result, truth):
    assert [each.shape and each.shape.kind for each in result] == ["plane"] * (truth.max() + 1)
    agreed = sum(np.bincount(truth[result.labels == label]).max() for label in range(len(result)))
    assert agreed > 0.95 * len(truth)
    assert min(each.noise for each in result) > 1e-4


@pytest.mark.parametrize("dimension", [None, 2])
def test_a_lidar_sweep_gives_the_walls_and_not_the_cones_of_its_beams(rng, dimension):
    up, around = np.meshgrid(np.radians(np.linspace(-16, 14, 13)), np.radians(np.arange(0, 360, 1.2)))
    beams = np.c_[(np.cos(up) * np.cos(around)).ravel(), (np.cos(up) * np.sin(around)).ravel(), np.sin(up).ravel()]
    beams, ranges, truth = hits(beams, ROOM, 25)
    points = stored(rng, beams * rng.normal(ranges, 0.015)[:, None])
    assert_walls(algset.decompose(points, 2, dimension=dimension), truth)


def test_rows_of_pixels_are_no_planes(rng):
    rays, depths, truth = hits(pixels(64), CORNER, 9)
    assert_walls(algset.decompose(stored(rng, rays * rng.normal(depths, 0.002 * depths**2)[:, None]), 2), truth)


def test_uneven_steps_of_depth_are_no_planes_even_on_a_wall_that_faces_the_camera(rng):
    rays, depths, truth = hits(pixels(120), CORNER, 9)
    assert_walls(
        algset.decompose(stored(rng, rays * (300 / np.rint(rng.normal(300 / depths, 0.25)))[:, None]), 2), truth
    )


def test_the_treads_of_a_stair_stay(rng):
    steps = rng.integers(9, size=1800)
    treads = np.c_[0.3 * (steps + rng.random(1800)), rng.random(1800), 0.2 * steps]
    assert [each.shape.kind for each in algset.decompose(stored(rng, treads), 2)] == ["plane"] * 9


@pytest.mark.parametrize("rings", [2, 4])
def test_a_few_rings_are_the_cylinder_that_is_asked_for(rng, rings):
    heights, angles = (each.ravel() for each in np.meshgrid(np.linspace(0, 15, rings), np.arange(0, 6.28, 0.08)))
    points = stored(rng, rng.normal(np.c_[8 * np.cos(angles), 8 * np.sin(angles), heights], 0.002))
    (bore,) = algset.decompose(points, shapes="cylinder")
    assert (bore.shape.kind, bore.shape.radius) == ("cylinder", pytest.approx(8, abs=0.002))


def test_coplanar_curves_beside_a_surface_have_a_note_that_names_the_hint(rng):
    angles = rng.uniform(0, 2 * np.pi, (3, 200))
    rings = [np.c_[r * np.cos(a), r * np.sin(a), 0 * a] for r, a in zip((1, 2, 3), angles, strict=True)]
    wall = rng.uniform([4, -3, 0.5], [4, 3, 3], (500, 3))
    result = algset.decompose(rng.normal(np.vstack([*rings, wall]), 0.005), 2)
    assert sorted(each.shape.kind for each in result) == ["circle"] * 3 + ["plane"]
    assert "3 of the curves lie in one plane" in result.notes[0]
    assert "dimension=2" in result.notes[0]


def test_exact_slices_of_a_noisy_body_are_its_curves_and_not_their_planes(rng):
    heights, angles = np.repeat(np.linspace(-0.8, 0.8, 6), 250), rng.uniform(0, 2 * np.pi, 1500)
    radii = rng.normal(np.sqrt(1 - heights**2), 0.003)
    result = algset.decompose(np.c_[radii * np.cos(angles), radii * np.sin(angles), heights], 2)
    assert [each.shape.kind for each in result] == ["circle"] * 6


def test_what_a_rough_scan_leaves_is_searched_as_rough(monkeypatch):
    rng, seen = np.random.default_rng(0), []
    floor = rng.uniform(-1, 1, (260_000, 2))
    ripples = 0.002 * np.sin(floor @ rng.normal(0, 15, (2, 6)) + range(6)).sum(axis=1)
    points = np.r_[rng.normal(np.c_[floor, ripples], 0.0005), rng.uniform(-1, 1, (1000, 3))]
    monkeypatch.setattr(LeftoverPlan, "findings", lambda plan, mixture: seen.append(plan.prior.name) or plan.earlier)
    assert [each.shape.kind for each in algset.decompose(points, 2)] == ["plane"]
    assert seen == ["scan"]


def test_steps_of_depth_are_seen_on_walls_that_are_too_steep_for_terraces(rng):
    walls = np.array([[1 / 2, 0, 0.3], [-1 / 2.2, 0, 0.32], [0, 1 / 0.7, 0.2]])
    rays, depths, truth = hits(pixels(100), walls, 10)
    depths = 300 / np.rint(rng.normal(300 / depths, 0.2))
    assert_walls(algset.decompose(stored(rng, rays * depths[:, None]), 2), truth)


@pytest.mark.parametrize("moved", [False, True])
def test_rounded_ranges_are_no_spheres_about_the_sensor(rng, moved):
    rays = rng.normal(size=(6000, 3))
    rays, ranges, truth = hits(rays / np.linalg.norm(rays, axis=1, keepdims=True), np.r_[np.eye(3), -np.eye(3)], 5)
    points = rays * np.rint(rng.normal(ranges / 0.07, 0.3))[:, None] * 0.07
    assert_walls(algset.decompose(stored(rng, points) if moved else points, 2), truth)


def test_concentric_spheres_that_are_whole_are_an_answer(rng):
    rays = rng.normal(size=(4000, 3))
    radii = np.repeat([1, 2, 3, 4], 1000)[:, None]
    result = algset.decompose(radii * rays / np.linalg.norm(rays, axis=1, keepdims=True), 2)
    assert sorted(each.shape.radius for each in result) == pytest.approx([1, 2, 3, 4])


@pytest.mark.parametrize(
    ("kind", "radii", "heights"),
    [("cone", (10, 13, 16), (0, 8, 16)), ("sphere", (20, 16, 12), (0, 12, 16)), ("plane", (5, 13, 21), (0, 0, 0))],
)
def test_rings_on_any_turned_surface_have_a_note_that_names_it(rng, kind, radii, heights):
    angles = rng.uniform(0, 2 * np.pi, 100)
    rings = [np.c_[r * np.cos(angles), r * np.sin(angles), h + 0 * angles] for r, h in zip(radii, heights, strict=True)]
    result = algset.decompose(stored(rng, rng.normal(np.vstack(rings), 0.002)))
    assert [each.shape.kind for each in result] == ["circle"] * 3
    assert f'shapes="{kind}"' in result.notes[0]


def test_passes_along_a_bore_have_a_note_that_names_the_hint(rng):
    heights, angles = (each.ravel() for each in np.meshgrid(np.linspace(0, 30, 200), np.arange(6) * np.pi / 3))
    result = algset.decompose(stored(rng, rng.normal(np.c_[10 * np.cos(angles), 10 * np.sin(angles), heights], 0.002)))
    assert [each.shape.kind for each in result] == ["line"] * 6
    assert 'shapes="cylinder"' in result.notes[0]
