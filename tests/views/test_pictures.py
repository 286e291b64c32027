import io
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from scipy.spatial import KDTree
from sklearn.dummy import DummyClassifier

import algset
from algset.exact.arithmetic import ring as polynomial_ring
from algset.results.sparse_sets import exact_set
from algset.views import evidence
from algset.views.scene import MOST_POINTS, compose
from algset.views.style import class_colour, colour

NAMES = ["<b>", r"$\frac$", "a_b%"]


def ring(count, span=2 * np.pi, noise=0.01, seed=0):
    rng = np.random.default_rng(seed)
    angles = rng.uniform(0, span, count)
    return rng.normal(np.c_[np.cos(angles), np.sin(angles)], noise)


def rings(count, seed=0):
    return np.r_[ring(count, seed=seed), ring(count, seed=seed + 1) + np.array([1, 0])]


def hemisphere():
    points = np.random.default_rng(0).normal(size=(800, 3))
    points[:, 2] = np.abs(points[:, 2])
    return points / np.linalg.norm(points, axis=1, keepdims=True)


@pytest.fixture(scope="module")
def result():
    return algset.decompose(rings(200), degree=2)


@pytest.mark.parametrize(("span", "closed"), [(2 * np.pi, True), (np.pi, False)])
@pytest.mark.parametrize("offset", [0, 4e6])
def test_a_curve_is_drawn_where_its_points_are_and_nowhere_else(span, closed, offset):
    points = ring(400, span)
    (layer,) = compose(algset.fit(points + offset, 2)).layers
    (path,) = (path - offset for path in layer.paths)
    assert np.allclose(np.linalg.norm(path, axis=1), 1, atol=0.01)
    assert KDTree(path).query(points)[0].max() < 0.06
    assert KDTree(points).query(path)[0].max() < 0.15
    assert np.array_equal(path[0], path[-1]) == closed


def test_a_curve_is_followed_straight_through_its_own_crossing():
    t = np.random.default_rng(0).uniform(0, 2 * np.pi, 600)
    points = np.c_[np.sin(t), np.sin(2 * t)]
    (path,) = compose(algset.fit(points, 4)).layers[0].paths
    moves = np.diff(path, axis=0)
    headings = moves / np.linalg.norm(moves, axis=1, keepdims=True)
    assert np.array_equal(path[0], path[-1])
    assert KDTree(path).query(points)[0].max() < 0.02
    assert np.sum(headings[1:] * headings[:-1], axis=1).min() > 0.9


def test_the_mesh_of_a_hemisphere_has_its_area():
    (layer,) = compose(algset.fit(hemisphere(), 2)).layers
    edges = np.diff(layer.mesh.vertices[layer.mesh.faces], axis=1)
    area = np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1).sum() / 2
    assert np.allclose(np.linalg.norm(layer.mesh.vertices, axis=1), 1, atol=0.01)
    assert area == pytest.approx(2 * np.pi, rel=0.06)


def test_a_circle_in_many_columns_is_projected_on_its_own_plane():
    axes = np.linalg.qr(np.random.default_rng(0).normal(size=(6, 2)))[0]
    fitted = algset.fit(ring(300, noise=0) @ axes.T, 2)
    scene = compose(fitted)
    assert scene.axes[2] == "PC 3 (0%)"
    assert np.abs(scene.layers[0].paths[0][:, 2]).max() < 1e-9
    assert compose(fitted, columns=["x4", 0]).axes == ("x4", "x0")


def test_of_a_million_points_a_sample_is_drawn_with_its_rows(result):
    points = rings(500_000)
    points[::2] = np.nan
    figure = result.plot(points)
    dots = [trace for trace in figure.data if trace.mode == "markers"]
    assert sum(len(trace.x) for trace in dots) == MOST_POINTS
    assert "6,000 from 500,000" in figure.layout.title.text
    for trace in dots:
        assert np.array_equal(points[trace.customdata], np.c_[trace.x, trace.y])
        assert (result.predict(points[trace.customdata]) == int(trace.legendgroup)).all()


def test_a_wild_point_is_counted_and_does_not_shrink_the_picture(result):
    scene = compose(result, np.r_[rings(50), [[1e9, 0]]])
    assert np.abs(scene.limits).max() < 3
    assert scene.remark == "Outliers beyond the frame: 1."


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"columns": ["x0"]}, "two or three"),
        ({"columns": ["x0", 0]}, "different"),
        ({"columns": ["x0", "y"]}, "no column 'y'"),
        ({"points": np.full((5, 2), np.nan)}, "no row"),
        ({"points": np.ones((5, 3))}, "3 columns"),
    ],
)
def test_what_cannot_be_drawn_is_named(result, options, words):
    with pytest.raises(ValueError, match=words):
        result.plot(**options)


@pytest.mark.parametrize("columns", [NAMES, NAMES[:2]])
def test_names_are_neither_markup_nor_tex(columns):
    fitted = algset.fit(pd.DataFrame(hemisphere(), columns=NAMES), 2)
    figure = fitted.plot(columns=columns, interactive=False)
    figure.savefig(buffer := io.BytesIO(), format="pdf")
    assert buffer.getvalue().startswith(b"%PDF")
    assert figure.axes[0].get_ylabel() == NAMES[1]
    layout = fitted.plot(columns=columns).layout
    title = (layout.scene if len(columns) == 3 else layout).xaxis.title.text
    assert "b" in title
    assert "<b>" not in title


def test_survey_coordinates_reach_webgl_as_offsets_that_single_precision_holds():
    figure = algset.fit(hemisphere() + np.array([4e6, -5e5, 100]), 2).plot()
    titles = [figure.layout.scene[f"{letter}axis"].title.text for letter in "xyz"]
    assert titles == ["x0 − 4000000", "x1 + 500000", "x2"]
    for trace in figure.data:
        assert np.allclose(np.linalg.norm(np.float32([trace.x, trace.y, trace.z - 100]), axis=0), 1, atol=0.01)


def test_a_result_saved_without_its_points_shows_its_sets_along_any_axes(tmp_path):
    algset.fit(hemisphere(), 2).save(tmp_path / "result")
    for columns in (None, [0, 2]):
        scene = compose(algset.load(tmp_path / "result"), columns=columns)
        assert "saved without its points" in scene.remark
        assert np.allclose(np.ptp(scene.layers[0].points, axis=0)[[0, -1]], [2, 1], atol=0.2)


def test_no_colour_repeats():
    assert len({colour(label) for label in range(-1, 1000)}) == 1001
    assert len({class_colour(place) for place in range(100)}) == 100


def test_many_components_are_numbered_on_their_own_points():
    points = np.vstack([ring(60, noise=0) + np.array([3 * i, i % 2]) for i in range(7)])
    result = algset.decompose(points, degree=2)
    numbers = [trace for trace in result.plot().data if trace.text]
    labels = result.predict([[*each.x, *each.y] for each in numbers]).tolist()
    assert [int(each.text[0]) for each in numbers] == [int(each.legendgroup) for each in numbers] == labels
    assert len(numbers) == len(result.plot(interactive=False).axes[0].texts) == 7


@pytest.mark.parametrize("width", [2, 3])
def test_long_names_are_whole_inside_the_figure(width):
    names = [f"Magnetic flux density along the {axis} axis of the probe, in microtesla" for axis in "xyz"]
    figure = algset.fit(pd.DataFrame(hemisphere(), columns=names), 2).plot(columns=names[:width], interactive=False)
    figure.draw_without_rendering()
    texts = [figure.axes[0].xaxis.label, figure.axes[0].yaxis.label, *figure.texts]
    assert all(figure.bbox.count_contains(text.get_window_extent().corners()) == 4 for text in texts)
    assert not any(
        first.get_window_extent().overlaps(second.get_window_extent()) for first, second in combinations(texts, 2)
    )
    assert all(name in " ".join(text.get_text() for text in texts).replace("\n", " ") for name in names[:width])


def test_as_many_singular_values_are_at_the_noise_level_as_there_are_equations():
    rng = np.random.default_rng(0)
    t = rng.uniform(-1, 1, 600)
    fitted = algset.fit(rng.normal(np.c_[t, t**2, t**3], 1e-4), 3)
    small = {degree: int(np.sum(values < 2e-4)) for degree, values in evidence.spectra(fitted).items()}
    assert small == {1: 0, 2: 3, 3: 0}


def test_the_spectrum_holds_only_the_terms_that_were_allowed():
    x0, x1 = sp.symbols("x0 x1")
    fitted = algset.fit(ring(200), 4, terms=[x0**2, x1**2, 1])
    spectra = evidence.spectra(fitted)
    assert {degree: len(values) for degree, values in spectra.items()} == {1: 0, 2: 2}
    assert spectra[2][0] == pytest.approx(0.01, rel=0.2)
    assert fitted.plot_spectrum().axes[0].get_xticks().tolist() == [1, 2]


def test_residuals_tell_noise_from_misfit():
    points = ring(600)
    dented = points * (1 + 0.03 * np.cos(9 * np.arctan2(*points.T)))[:, None]
    plain, rough = (algset.fit(each, 2).plot_residuals().axes[0].texts[0].get_text() for each in (points, dented))
    assert "no pattern" in plain
    assert "neighbours share" in rough


def test_crossing_circles_are_joined_in_the_graph(result):
    axes = result.plot_intersections().axes[0]
    assert axes.get_title() == "Pairs of components that meet: 1"
    assert "dimension 0" in [text.get_text() for text in axes.texts]


def test_the_learning_curve_puts_the_union_above_chance(result):
    figure = result.plot_learning_curve(rings(40, seed=5), ["a"] * 40 + ["b"] * 40, rivals={"_$": DummyClassifier()})
    union, chance = (line.get_ydata() for line in figure.axes[0].lines)
    assert union.min() > 0.85
    assert np.allclose(chance, 0.5)
    assert figure.legends[0].get_texts()[1].get_text() == "_$"
    with pytest.raises(ValueError, match="two or more classes"):
        result.plot_learning_curve(rings(40), ["a"] * 80)


def test_a_result_without_components_has_pictures_that_say_so():
    empty = algset.decompose(np.random.default_rng(0).random((100, 2)), degree=2)
    assert [trace.name for trace in empty.plot().data] == ["outliers"]
    for figure in (empty.plot_spectrum(), empty.plot_residuals(), empty.plot_intersections()):
        assert figure.texts[0].get_text() == "No structure was found."


def test_a_curve_with_too_many_monomials_to_expand_is_drawn_as_its_points():
    first, *others = polynomial_ring(10).gens()
    rows = np.outer(np.linspace(1, 2, 50), np.ones(10))
    rows[:, 1] **= 8
    generators = [others[0] - first**8, *(other - first for other in others[1:])]
    fitted = exact_set(tuple(f"x{place}" for place in range(10)), generators, 1, rows)
    (layer,) = compose(fitted).layers
    assert (len(layer.points), layer.paths) == (50, [])
    assert "too large to show" in fitted.plot_spectrum().axes[0].texts[0].get_text()
    assert "up to rounding" in fitted.plot_residuals().texts[0].get_text()
