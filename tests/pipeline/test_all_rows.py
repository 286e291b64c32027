"""More rows than the search sees."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

import algset
from algset.data.validation import open_points
from algset.pipeline.all_rows import refit_to_all
from algset.pipeline.chart import Chart
from algset.results.interface import Model

NOISE = 0.01


def circle(rng, count, radius=1.0, centre=(0, 0), noise=NOISE):
    angles = rng.uniform(0, 2 * np.pi, count)
    return centre + radius * np.column_stack([np.cos(angles), np.sin(angles)]) + rng.normal(0, noise, (count, 2))


def line(rng, count):
    return rng.uniform(-2, 2, (count, 1)) * [0.8, 0.6] + rng.normal(0, NOISE, (count, 2))


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


CURVES = {
    "line in space": (lambda t: [t, 2 * t + 1, -t], 4),
    "cubic": (lambda t: [t, t**3 - t], 9),
    "circle in space": (lambda t: [np.cos(3 * t), 0.6 * np.sin(3 * t), 0.8 * np.sin(3 * t)], 8),
    "twisted cubic": (lambda t: [t, 2 * t**2, 2 * t**3], 14),
}


@pytest.mark.parametrize("name", CURVES)
def test_a_fit_is_as_precise_as_all_its_rows_allow(name):
    (curve, parameters), rng, count, noise = CURVES[name], np.random.default_rng(0), 400_000, 1e-3
    clean = np.column_stack(curve(rng.uniform(-1, 1, count)))
    fitted = algset.fit(clean + rng.normal(0, noise, clean.shape), 3)
    assert fitted.dimension == 1
    # The sample alone would leave an error of eight such units.
    assert rms(fitted.distances(clean[:2000])) < 2.5 * noise * np.sqrt(parameters / count)


def test_a_named_shape_gains_too_and_agrees_with_its_equations_errors_and_exact_form():
    fitted = algset.fit(circle(np.random.default_rng(1), 500_000, 0.5, (1, 2), 1e-5), 2)
    shape, errors = fitted.shape, np.r_[fitted.shape.centre_error, fitted.shape.radius_error]
    misses = np.r_[shape.centre - (1, 2), shape.radius - 0.5]
    assert (np.abs(misses) < 3 * errors).all()
    assert shape.radius_error == pytest.approx(1e-5 / np.sqrt(500_000), rel=0.1)
    assert fitted.distances(circle(np.random.default_rng(0), 50, shape.radius, shape.centre, 0)).max() < 1e-12
    x, y = fitted.variables
    assert fitted.exact() == algset.AlgebraicSet([4 * (x - 1) ** 2 + 4 * (y - 2) ** 2 - 1], [x, y])


def test_a_refit_is_moved_by_neither_wild_rows_nor_one_repeated_row():
    rng = np.random.default_rng(2)
    points = circle(rng, 100_000)
    system, chart = Model(algset.fit(points[:2000], 2)).system, Chart(np.zeros(2), 1.0, np.eye(2), 1e-9)

    def refitted(extra):
        rows = np.vstack([points, extra])
        return refit_to_all(system, points[:2000], open_points(rows), len(rows), chart, np.ones(2)).system

    def error(found):
        return rms(found.descend(circle(np.random.default_rng(0), 200, noise=0)).distances)

    wild = np.vstack([rng.uniform(-5, 5, (5000, 2)), [[1e300, 0], [np.nan, 0], [0, 0]]])
    assert error(refitted(wild)) < error(system) / 1.5
    assert refitted(np.tile([1 + 2 * NOISE, 0], (50_000, 1))) is system


@pytest.fixture(scope="module", params=[0, 10_000], ids=["clean", "outliers"])
def million(request):
    """A circle, a line, a small circle across the first with 0.1% of the rows, and perhaps 1% of outliers."""
    rng, counts = np.random.default_rng(3), [600_000, 399_000 - request.param, 1000, request.param]
    parts = [circle(rng, counts[0]), line(rng, counts[1]), circle(rng, counts[2], 0.6, (-0.9, 0.9))]
    points = np.vstack([*parts, rng.uniform(-2, 2, (counts[3], 2))])
    return points, np.repeat([0, 1, 2, -1], counts), algset.decompose(points, 2)


def test_a_thousandth_of_the_rows_is_found_with_its_share_and_nothing_else_is(million):
    _, truth, result = million
    assert [component.shape.kind for component in result] == ["circle", "line", "circle"]
    assert result[2].shape.radius == pytest.approx(0.6, abs=4 * result[2].shape.radius_error)
    assert np.mean(result.labels[truth == 2] == 2) > 0.85
    assert result._posterior.shares[:3] == pytest.approx(np.bincount(truth + 1)[1:] / len(truth), rel=0.15)
    assert [result.outliers, *(component.count for component in result)] == np.bincount(result.labels + 1).tolist()


def test_components_are_refitted_to_all_their_rows(million):
    shape = million[2][0].shape
    errors = np.r_[shape.centre_error, shape.radius_error]
    assert (np.abs(np.r_[shape.centre, shape.radius - 1]) < 4 * errors).all()
    assert shape.radius_error < 2 * NOISE / np.sqrt(600_000)


def test_the_quick_labels_are_exactly_the_likeliest(million):
    points, _, result = million
    probes = np.vstack([points[::50], np.random.default_rng(0).uniform(-4, 4, (40_000, 2))])
    heavy = tuple(replace(density, tails=2.5) for density in result._posterior.densities)
    for posterior in (result._posterior, replace(result._posterior, densities=heavy)):
        assert np.array_equal(
            posterior.labels(probes) % (len(result) + 1), posterior.memberships(probes).argmax(axis=1)
        )


@pytest.mark.parametrize("tails", ["student", "two levels"])
def test_heavy_tails_make_no_component(tails):
    rng, count = np.random.default_rng(4), 400_000
    wide = np.where(rng.random(count) < 0.002, 6, 1)
    noise = rng.standard_t(3, count) if tails == "student" else wide * rng.normal(size=count)
    result = algset.decompose(circle(rng, count, noise=0) * (1 + NOISE * noise[:, None]), 2)
    assert [component.degrees for component in result] == [(2,)]


def test_a_rare_component_off_the_plane_of_all_the_others_is_found():
    rng = np.random.default_rng(5)
    flat, upright = circle(rng, 500_000, noise=0), circle(rng, 60, 0.5, (0, 1), noise=0)
    points = np.vstack([np.insert(flat, 2, 0, axis=1), np.insert(upright, 0, 0, axis=1)])
    assert [component.count for component in algset.decompose(points, 2)] == [500_000, 60]


def test_a_given_number_of_components_ends_the_search():
    rng = np.random.default_rng(6)
    points = np.vstack([circle(rng, 300_000), circle(rng, 100, 0.5, (2, 0))])
    assert [len(algset.decompose(points, 2, n_components=count)) for count in (1, None)] == [1, 2]


def test_a_mapped_file_is_decomposed_and_fitted_without_a_copy(tmp_path):
    points = np.pad(circle(np.random.default_rng(7), 600_000), ((0, 0), (0, 22)))
    np.save(tmp_path / "points.npy", points)
    mapped = np.load(tmp_path / "points.npy", mmap_mode="r")
    algset.decompose(points[:20_000], 2)
    tracemalloc.start()
    fitted, result = algset.fit(mapped, 2), algset.decompose(mapped, 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert fitted.shape.kind == result[0].shape.kind == "circle"
    assert peak < mapped.nbytes
