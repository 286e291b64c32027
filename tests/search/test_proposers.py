"""Each proposer alone, from a mixture that only it can mend."""

from dataclasses import replace

import numpy as np
import pytest

from algset.fitting.rules import Rules
from algset.mixture.cloud import Cloud
from algset.mixture.component import build_component
from algset.mixture.objective import Mixture
from algset.mixture.partition import best_component, from_partition
from algset.mixture.seams import join_smoothly
from algset.scans.priors import PART
from algset.search import GENERAL, propose
from algset.search.acceptance import accept
from algset.search.irreducibility import are_pieces
from algset.search.loop import run
from algset.search.state import Budget, Move, State


def directions(rng, count, columns=2):
    points = rng.normal(size=(count, columns))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def cloud_of(rng, parts, noise=0.01, outliers=0, degree=2):
    points = rng.normal(np.vstack(parts), noise)
    points = np.r_[points, rng.uniform(points.min(axis=0), points.max(axis=0), (outliers, points.shape[1]))]
    return Cloud.of(points[rng.permutation(len(points))], Rules(degree, 1e-9))


def after(rng, start, *proposers):
    state = State(start, GENERAL, rng, Budget())
    run(state, proposers)
    return state.mixture


def kinds(mixture):
    return sorted(component.system.kind for component in mixture.components)


def one_set(cloud, **rules):
    return Mixture(cloud, [best_component(cloud, np.arange(len(cloud)), replace(cloud.rules, **rules))])


CONIC, LINE = (1, (2,)), (1, (1,))


def test_all_the_points_are_tried_as_one_set(rng):
    along = rng.uniform(-1, 1, 300)
    cloud = cloud_of(rng, [np.c_[along, np.cos(6 * np.arccos(along))]], 0, degree=6)
    assert kinds(after(rng, Mixture(cloud), propose.everything)) == [(1, (6,))]


def test_tracing_finds_circles_that_cross(rng):
    cloud = cloud_of(rng, [directions(rng, 250), np.add(directions(rng, 250), (1, 0))])
    assert kinds(after(rng, Mixture(cloud), propose.traced_patches, propose.pooled, propose.merges)) == [CONIC] * 2


def test_islands_are_sets_where_no_patch_is(rng):
    cloud = cloud_of(rng, [directions(rng, 150, 8), directions(rng, 150, 8) + 3], 0.001)
    assert kinds(after(rng, Mixture(cloud), propose.islands, propose.pooled)) == [(7, (2,))] * 2


def test_growth_finds_lines_that_cross_in_space(rng):
    cloud = cloud_of(rng, [np.outer(rng.uniform(-1, 1, 150), axis) for axis in np.eye(3)], 0.003, degree=1)
    assert kinds(after(rng, Mixture(cloud), propose.grown_patches, propose.merges)) == [(1, (1, 1))] * 3


def test_wide_balls_find_a_sparse_line_in_dense_clutter(rng):
    cloud = cloud_of(rng, [np.outer(rng.uniform(-1, 1, 60), (1, 1))], 0.005, 600, degree=1)
    assert kinds(after(rng, Mixture(cloud), propose.wide_patches, propose.pooled)) == [LINE]


def test_a_thick_set_waits_in_the_pool(rng):
    state = State(Mixture(cloud_of(rng, [directions(rng, 400)], 0.07)), GENERAL, rng, Budget())
    run(state, [propose.islands])
    assert kinds(state.mixture) == []
    run(state, [propose.pooled])
    assert kinds(state.mixture) == [CONIC]


def test_refits_draw_a_set_onto_its_points(rng):
    cloud = cloud_of(rng, [directions(rng, 300)])
    (true,) = one_set(cloud).components
    frame = replace(true.system.frame, origin=true.system.frame.origin + 0.03)
    moved = build_component(cloud, true.model._replace(system=replace(true.system, frame=frame)), true.members)
    (found,) = after(rng, Mixture(cloud, [moved]), propose.refits).components
    assert moved.noise > 0.02
    assert found.noise == pytest.approx(0.01, rel=0.15)


def test_a_change_of_family_takes_a_cylinder_for_what_it_is(rng):
    cloud = cloud_of(rng, [np.c_[directions(rng, 500), rng.uniform(-1, 1, 500)]])
    start = one_set(cloud, shapes=frozenset({"sphere"}))
    assert [c.model.parameters for c in after(rng, start, propose.changes_of_family).components] == [5]


def test_an_arc_grows_into_its_ellipse(rng):
    cloud = cloud_of(rng, [directions(rng, 500) * (1, 0.5)], 0.004)
    start = from_partition(cloud, np.where(cloud.points[:, 1] > 0.3, 0, -1))
    assert [len(c) > 480 for c in after(rng, start, propose.regrowths).components] == [True]


def test_a_slice_of_the_clutter_dies(rng):
    cloud = Cloud.of(rng.uniform(-1, 1, (600, 2)), Rules(1, 1e-9))
    start = from_partition(cloud, np.where(np.abs(cloud.points[:, 0]) < 0.04, 0, -1))
    assert (kinds(start), kinds(after(rng, start, propose.deaths))) == ([LINE], [])


def test_the_branches_of_a_hyperbola_merge(rng):
    along = rng.choice([-1, 1], 300) * np.exp(rng.uniform(-1, 1, 300))
    cloud = cloud_of(rng, [np.c_[along, 1 / along] / 2], 0.004)
    assert kinds(after(rng, from_partition(cloud, (cloud.points[:, 0] > 0).astype(int)), propose.merges)) == [CONIC]


def test_two_circles_do_not_merge_into_their_product(rng):
    cloud = cloud_of(rng, [directions(rng, 200), np.add(directions(rng, 200), (1, 0))], degree=4)
    state = State(Mixture(cloud), GENERAL, rng, Budget())
    (product,) = one_set(cloud).components
    assert product.system.kind == (1, (4,))
    assert accept(state, Move((), [product]))
    assert kinds(state.mixture) == [CONIC] * 2


def test_a_row_of_a_surface_is_no_component(rng):
    grid = np.stack(np.meshgrid(np.linspace(-1, 1, 25), np.linspace(-1, 1, 25), [0.0]), axis=-1).reshape(-1, 3)
    cloud = cloud_of(rng, [grid], 1e-4)
    state = State(one_set(cloud), GENERAL, rng, Budget())
    row = best_component(cloud, np.flatnonzero(np.abs(cloud.points[:, 0]) < 0.01), cloud.rules)
    assert state.mixture.trial((), [row]).gain > 0
    assert not accept(state, Move((), [row]))


def test_pursuit_finds_the_tori_that_do_not_fill_their_sphere(rng):
    tori = [np.c_[r * directions(rng, 400), np.sqrt(1 - r**2) * directions(rng, 400)] for r in (0.5, 0.8)]
    start = one_set(cloud_of(rng, tori, 0.001))
    assert (kinds(start), kinds(after(rng, start, propose.further_equations))) == ([(3, (2,))], [(2, (2, 2))] * 2)


def test_two_layers_are_two_sets(rng):
    start = one_set(cloud_of(rng, [directions(rng, 200), 1.03 * directions(rng, 200)], 0.002))
    assert (kinds(start), kinds(after(rng, start, propose.layers))) == ([CONIC], [CONIC] * 2)


def test_sets_that_have_swapped_arms_are_put_right(rng):
    along = rng.uniform(-1, 1, (2, 300))
    cloud = cloud_of(rng, [np.c_[t, sign * t / 8 + t**2 / 2] for t, sign in zip(along, (1, -1), strict=True)], 0.005)
    upper = cloud.points[:, 1] > cloud.points[:, 0] ** 2 / 2
    start = from_partition(cloud, upper.astype(int))
    assert all(abs(upper[c.members].mean() - 0.5) > 0.25 for c in start.components)
    found = after(rng, start, propose.regroupings, propose.refits, propose.merges, propose.deaths).components
    assert [upper[c.members].mean() for c in found] == pytest.approx([0.5, 0.5], abs=0.15)


def test_a_fresh_search_finds_the_circles_that_do_not_fill_their_plane(rng):
    circles = [np.c_[0.4 * directions(rng, 200) + centre, np.zeros(200)] for centre in [(-0.6, 0), (0.6, 0), (0, 1)]]
    start = one_set(cloud_of(rng, circles, 0.002), dimension=2, degree=1)
    assert kinds(after(rng, start, propose.searches_inside)) == [(1, (1, 2))] * 3


def test_a_fresh_search_parts_two_lines_that_cross_at_a_small_angle(rng):
    along = rng.uniform(-1, 1, (2, 200))
    parts = [np.c_[t, slope * t] for t, slope in zip(along, (0.02, -0.02), strict=True)]
    start = one_set(cloud_of(rng, parts, 0.001, degree=1))
    found = after(rng, start, propose.searches_inside).components
    assert [component.noise < 0.0015 for component in found] == [True] * 2


def test_a_region_is_not_divided_at_a_loss_without_end(rng, monkeypatch):
    cloud = cloud_of(rng, [directions(rng, 200), np.add(directions(rng, 200), (3, 0))])
    state = State(from_partition(cloud, (cloud.points[:, 0] > 1.5).astype(int)), GENERAL, rng, Budget())
    monkeypatch.setattr("algset.search.acceptance.are_pieces", lambda whole, pieces: True)
    monkeypatch.setattr("algset.search.acceptance.MARGIN", 1e6)
    taken = [accept(state, Move(state.mixture.components, state.mixture.components)) for _ in range(12)]
    assert taken[0]
    assert not taken[-1]


def test_the_arcs_of_a_quartic_merge_all_at_once(rng):
    along = rng.uniform(0, 2 * np.pi, 400)
    cloud = cloud_of(rng, [np.c_[np.cos(along), np.sin(2 * along) / 2]], 0.02, degree=4)
    x, y = cloud.points.T
    labels = np.where(np.abs(x) > 0.35, x > 0, 2 + (x * y > 0))
    start = Mixture(cloud, from_partition(cloud.under(replace(cloud.rules, degree=2)), labels).components)
    assert (len(start.components), kinds(after(rng, start, propose.chains))) == (4, [(1, (4,))])


def test_quadrics_that_touch_are_not_their_product(rng):
    parts = [directions(rng, 600, 3) * (1, 0.8, 0.6), directions(rng, 600, 3) * (1, 0.8, 0.9)]
    cloud = cloud_of(rng, parts, 0.001, degree=4)
    inner = np.abs(np.linalg.norm(cloud.points / (1, 0.8, 0.6), axis=1) - 1) < 0.004
    pieces, (product,) = from_partition(cloud, inner.astype(int)).components, one_set(cloud).components
    assert (join_smoothly(*pieces), product.system.degree) == (True, 4)
    assert are_pieces(product, pieces)


def test_a_twisted_cubic_and_its_secant_are_not_the_curve_of_their_two_quadrics(rng):
    along = rng.uniform(-1.2, 1.2, 400)
    cloud = cloud_of(rng, [along[:280, None] ** [1, 2, 3], np.c_[along[280:], np.ones(120), along[280:]]], 0.005)
    state, (whole,) = State(Mixture(cloud), GENERAL, rng, Budget()), one_set(cloud).components
    assert whole.system.kind == (1, (2, 2))
    assert accept(state, Move((), [whole]))
    assert kinds(state.mixture) == [(1, (1, 1)), (1, (2, 2, 2))]


def test_a_row_of_a_mesh_is_no_curve_though_its_face_is_unknown(rng):
    grid = np.stack(np.meshgrid(np.linspace(-1, 1, 30), np.linspace(-1, 1, 30)), axis=-1).reshape(-1, 2)
    waves = np.c_[np.sin(9 * grid[:600, 1]) / 20 + 1.5, grid[:600]]
    cloud = cloud_of(rng, [np.c_[grid, np.full(900, -1.5)], waves], 1e-5)
    state = State(from_partition(cloud, np.where(cloud.points[:, 0] < 1.2, 0, -1)), PART, rng, Budget())
    row = best_component(cloud, np.flatnonzero(np.abs(cloud.points[:, 2] - grid[300, 1]) < 1e-3), cloud.rules)
    assert (row.system.kind, state.mixture.trial((), [row]).gain > 0) == ((1, (1, 1)), True)
    accept(state, Move((), [row]))
    assert kinds(state.mixture) == [(2, (1,))]


def test_the_two_bends_of_a_cubic_merge_along_their_seam(rng):
    along = rng.uniform(-1.1, 1.1, 400)
    cloud = cloud_of(rng, [np.c_[along, 2 * along**3 - 1.5 * along]], 0.005, degree=3)
    bends = from_partition(cloud.under(replace(cloud.rules, degree=2)), (cloud.points[:, 0] > 0).astype(int))
    start = Mixture(cloud, bends.components)
    assert (kinds(start), kinds(after(rng, start, propose.merges))) == ([CONIC] * 2, [(1, (3,))])
