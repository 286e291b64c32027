from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import sympy as sp

import algset
from algset.data.column_noise import ColumnNoise, read_rounding
from algset.exact.arithmetic import ring
from algset.laws.law import Law, LawDensity
from algset.polynomials.sparse import SparsePolynomial
from algset.results import memberships
from algset.results.fitted_set import with_exact_rows
from algset.results.interface import Model, with_exact_equations
from algset.results.sparse_density import independent_columns
from algset.results.sparse_sets import decomposition_of, exact_set, sparse_set


def law_set(frame, equations, relative=0.0, **options):
    """The set of some equations, each given with its output column, whose cells have one relative noise."""
    rows, symbols = frame.to_numpy(float), sp.symbols(list(frame))
    rounding, laws = read_rounding(rows), []
    for text, output in equations:
        exponents, values = zip(*sp.Poly(sp.sympify(text), *symbols).terms(), strict=True)
        polynomial = SparsePolynomial(np.array(exponents), np.array(values, float))
        used = polynomial.exponents.any(axis=0)
        noise = ColumnNoise(rounding.step * used, 0.0 * used, np.hypot(rounding.relative, relative) * used)
        laws.append(Law(polynomial, noise, 20.0, list(frame).index(output), 0.0, np.zeros((len(values),) * 2)))
    return sparse_set(tuple(frame), LawDensity(tuple(laws), independent_columns(rows)), rows, **options)


def athletes(factor=1e4, seed=0):
    rng = np.random.default_rng(seed)
    ht, wt = rng.normal(180, 10, 200), rng.normal(75, 12, 200)
    return pd.DataFrame({"ht": ht.round(1), "wt": wt.round(1), "bmi": (factor * wt / ht**2).round(2)})


def si_units():
    """A law of degree 8 in 12 columns that span 60 decades."""
    rng = np.random.default_rng(0)
    cells = 10.0 ** (np.linspace(-30, 30, 11) + rng.uniform(-1, 1, (500, 11)))
    frame = pd.DataFrame(cells, columns=[f"c{j}" for j in range(11)])
    frame["y"] = np.pi * frame.c0**2 * frame.c3 * frame.c9**2 * frame.c10**3
    return pd.DataFrame(rng.normal(frame, 1e-3 * frame), columns=frame.columns)


def minors():
    rng, x = np.random.default_rng(0), dict(zip(np.ndindex(4, 4), ring(16).gens(), strict=True))
    rows = (rng.integers(-9, 10, (300, 4, 1)) * rng.integers(-9, 10, (300, 1, 4))).reshape(300, 16)
    pairs = list(combinations(range(4), 2))
    generators = [x[a, c] * x[b, d] - x[a, d] * x[b, c] for a, b in pairs for c, d in pairs]
    return exact_set(tuple(f"x{j}" for j in range(16)), generators, 7, rows.astype(float), complete_up_to=2), rows


def circle():
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, 400)
    frame = pd.DataFrame({"x": 2.4 * np.cos(angles), "y": 2.4 * np.sin(angles)})
    return law_set(frame, [("x**2 + y**2 - 5.76", "y")]), frame


def two_scales():
    rng = np.random.default_rng(0)
    a, b = 1e-30 * rng.uniform(1, 9, 300), 1e30 * rng.uniform(1, 9, 300)
    frame = pd.DataFrame({"a": a, "b": b, "c": a * b, "d": a * a * b})
    return law_set(frame, [("a*b - c", "c"), ("a*c - d", "d")]), frame


SETS = {
    "athletes": lambda: (law_set(athletes(), [("bmi*ht**2 - 10000.2*wt", "bmi")]), athletes()),
    "si units": lambda: (law_set(si_units(), [("3.1416*c0**2*c3*c9**2*c10**3 - y", "y")], 1e-3), si_units()),
    "minors": minors,
    "circle": circle,
    "two scales": two_scales,
}


@cache
def made(name):
    fitted, rows = SETS[name]()
    return fitted, np.asarray(rows, float)


def relative_residuals(fitted, points):
    parts = [sp.lambdify(fitted.variables, sp.Add.make_args(formula))(*points.T) for formula in fitted.formulas]
    terms = [np.array(np.broadcast_arrays(*each)) for each in parts]
    return np.array(
        [np.abs(each.sum(axis=0)) / (np.abs(each).sum(axis=0) + 1e-3 * np.median(np.abs(each))) for each in terms]
    )


@pytest.mark.parametrize("name", SETS)
def test_projections_and_samples_lie_on_the_equations(name):
    fitted, rows = made(name)
    far = rows[:50] * np.random.default_rng(1).uniform(0.5, 2, rows[:50].shape)
    feet = fitted.project(far)
    assert relative_residuals(fitted, np.vstack([feet, fitted.sample(50)])).max() < 1e-6
    assert fitted.distances(far) == pytest.approx(np.hypot.reduce(far - feet, axis=1), rel=1e-6, abs=1e-15 * far.max())
    assert [equation.total_degree() for equation in fitted.equations] == list(fitted.degrees)
    assert np.isnan(fitted.distances(np.full((1, rows.shape[1]), np.nan))).all()


def test_distances_are_the_least_ones_however_far_the_point_is():
    points = np.random.default_rng(0).normal(size=(300, 2)) * np.logspace(-1, 3, 300)[:, None]
    assert made("circle")[0].distances(points) == pytest.approx(np.abs(np.hypot(*points.T) - 2.4), rel=1e-6)


@pytest.mark.parametrize("name", SETS)
@pytest.mark.parametrize("points", [False, True])
def test_a_loaded_decomposition_answers_as_the_saved_one(tmp_path, name, points):
    fitted, rows = made(name)
    result = decomposition_of([fitted], np.zeros(len(rows), int), 8, rows[:0])
    result.save(tmp_path / "result", points)
    loaded = algset.load(tmp_path / "result")
    shuffled = np.random.default_rng(0).permuted(rows[:20], axis=0)
    queries = np.vstack([rows[:20], shuffled])
    assert (loaded.predict(rows) == 0).mean() > 0.98
    assert (loaded.predict(shuffled) == -1).mean() > 0.8
    for method in ("predict", "memberships", "distances"):
        np.testing.assert_array_equal(getattr(loaded, method)(queries), getattr(result, method)(queries))
    assert (repr(loaded), loaded.export("latex")) == (repr(result), result.export("latex"))
    assert (loaded[0].equations, loaded[0].noise) == (fitted.equations, fitted.noise)
    pd.testing.assert_frame_equal(loaded[0].coefficients, fitted.coefficients)
    pd.testing.assert_frame_equal(loaded[0].column_noise, fitted.column_noise)
    pd.testing.assert_frame_equal(loaded.to_frame(), result.to_frame())
    assert relative_residuals(fitted, loaded[0].sample(20)).max() < 1e-6


def test_a_file_without_rows_holds_none_of_them(tmp_path):
    fitted, rows = made("circle")
    fitted.save(tmp_path / "model")
    stored = (tmp_path / "model").read_bytes()
    assert not any(cell.tobytes() in stored for cell in rows.ravel())


def test_a_law_of_rounded_measurements_is_lifted():
    ht, wt, bmi = sp.symbols("ht wt bmi")
    assert made("athletes")[0].exact().generators == (bmi * ht**2 - 10000 * wt,)


def test_a_constant_that_the_data_does_not_pin_down_is_not_lifted():
    assert made("si units")[0].exact() is None
    with pytest.raises(ValueError, match="pins down no simple fraction"):
        law_set(athletes(10031.0), [("bmi*ht**2 - 10031*wt", "bmi")]).exact(strict=True)


def test_an_approximation_is_not_lifted():
    x = np.random.default_rng(0).uniform(-0.01, 0.01, 400)
    with pytest.raises(ValueError, match="only approximate"):
        law_set(pd.DataFrame({"x": x, "y": np.sin(x)}), [("x - y", "y")], 1e-5).exact(strict=True)


def test_algebraic_coefficients_are_lifted_on_request():
    x, y = np.random.default_rng(0).uniform(1, 3, (2, 100))
    fitted = law_set(pd.DataFrame({"x": x, "y": y, "z": x * y / np.sqrt(3)}), [("x*y - sqrt(3)*z", "z")])
    assert fitted.exact() is None
    assert fitted.exact(algebraic=True).generators == (sp.sympify("x*y - sqrt(3)*z"),)


def test_fractions_are_solved_with_the_fitted_terms():
    slope = Fraction(123456789123, 987654323987)
    rows = np.array([(Fraction(k), slope / k) for k in range(1, 40)])
    fitted = law_set(pd.DataFrame(rows.astype(float), columns=["x", "y"]), [(f"x*y - {slope}", "y")])
    assert with_exact_rows(fitted, rows).exact().generators == (sp.sympify(f"x*y - {slope}"),)
    rows[17, 1] += Fraction(1, 10**30)
    assert with_exact_rows(fitted, rows).exact() is None


def test_standard_errors_are_those_of_repeated_measurements():
    scores = []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        x = 10 ** rng.uniform(0, 3, 300)
        frame = pd.DataFrame(rng.normal(1, 0.01, (300, 2)) * np.c_[x, np.e * x], columns=["x", "y"])
        ratio = np.exp(np.log(frame.x / frame.y).mean())
        row = law_set(frame, [(f"x - {ratio}*y", "y")], 0.01).coefficients.loc[0, "y"]
        scores.append((row.coefficient + 1 / np.e) / row.standard_error)
    assert 0.7 < np.sqrt(np.mean(np.square(scores))) < 1.3


def test_known_generators_are_the_exact_form_and_the_equations():
    fitted, _ = made("minors")
    assert (fitted.dimension, fitted.generator_counts, fitted.complete_up_to, fitted.noise) == (7, {2: 36}, 2, 0)
    assert [sp.nsimplify(f.as_expr()) for f in fitted.equations] == list(fitted.exact().generators)
    assert not fitted.coefficients.standard_error.any()
    assert "(checked)" in repr(fitted)
    assert "2 (×36), complete up to 2" in repr(fitted)


def test_exact_sets_may_be_points_or_have_huge_coordinates():
    x, y = ring(2).gens()
    numbers = [1, 1]
    while len(numbers) < 150:
        numbers.append(sum(numbers[-2:]))
    pairs = np.array([numbers[:-1:2], numbers[1::2]], float).T
    curve = exact_set(("x", "y"), [x * x + x * y - y * y - 1], 1, pairs)
    point = exact_set(("x", "y"), [x, y - 7], 0, np.array([[0.0, 7]] * 9))
    result = decomposition_of([curve, point], np.repeat([0, 1], [75, 9]), 2, pairs[:0])
    assert result.predict([*pairs[[0, 5, -1]], [0, 7], [2, 2]]).tolist() == [0, 0, 0, 1, -1]
    assert point.distances([[3, 11]]) == pytest.approx(5)
    assert point.sample(2) == pytest.approx(np.array([[0, 7], [0, 7]]))
    assert not result.intersections().edges


def test_sparse_sets_meet_mix_with_dense_ones_and_fall_into_pieces():
    x = np.r_[np.linspace(1, 3, 60), np.linspace(-3, -1, 40)]
    frame = pd.DataFrame({"x": x, "y": np.pi / x})
    hyperbola, (ring_, rows) = law_set(frame, [("x*y - pi", "y")]), made("circle")
    assert np.bincount(hyperbola.pieces(frame)).tolist() == [60, 40]
    line = law_set(frame.assign(y=x), [("x - y", "y")])
    graph = decomposition_of([ring_, hyperbola, line], np.zeros(0, int), 2, rows[:0]).intersections()
    assert dict(graph.edges) == {(0, 2): {"dimension": 0, "exact": True}, (1, 2): {"dimension": 0, "exact": False}}
    dense = algset.fit(pd.DataFrame(rows, columns=["x", "y"]))
    assert memberships([hyperbola, dense], [[2, np.pi / 2], [2.4, 0], [1, 1]]).argmax(axis=1).tolist() == [0, 1, 2]


def test_the_views_and_the_estimators_can_read_a_sparse_set():
    fitted, rows = made("athletes")
    model = Model(fitted)
    assert np.abs(model.system.descend(model.anchors).distances).max() < 1e-6
    assert np.sqrt((model.offsets**2).sum(axis=1).mean()) == pytest.approx(model.noise, rel=0.2)
    assert np.sqrt((model.generator_values(rows) ** 2).mean()) == pytest.approx(fitted.noise, rel=0.2)
    exact = with_exact_equations(decomposition_of([fitted], np.zeros(200, int), 3, rows[:0]))
    assert exact.distances([[200, 80, 20]])[0, 0] < 1e-9 < fitted.distances([[200, 80, 20]])[0]
    assert not Model(made("si units")[0]).expandable
    with pytest.raises(ValueError, match="over all monomials"):
        Model(made("si units")[0]).system  # noqa: B018


def test_an_exact_set_may_have_a_coarser_precision_and_a_shape(tmp_path):
    x, y = ring(2).gens()
    rows = made("circle")[1].round(6)
    precision = ColumnNoise(np.full(2, 1e-6), np.zeros(2), np.zeros(2))
    fitted = exact_set(("x", "y"), [25 * x**2 + 25 * y**2 - 144], 1, rows, checked=False, precision=precision)
    fitted = replace(fitted, shape=algset.fit(rows, shapes="circle").shape)
    decomposition_of([fitted], np.zeros(len(rows), int), 2, rows[:0]).save(tmp_path / "result")
    loaded = algset.load(tmp_path / "result")
    assert (loaded.predict(rows) == 0).all()
    assert (loaded.predict(rows * 1.0001) == -1).all()
    assert "x² + y² − 5.76 = 0\n    circle" in repr(loaded)


def test_the_table_gives_each_column_its_own_noise():
    assert "0.029 in ht, 0.029 in wt, 0.0029 in bmi" in repr(made("athletes")[0])
    assert " 0.1% " in repr(made("si units")[0])
    assert made("athletes")[0].column_noise.step.to_dict() == {"ht": 0.1, "wt": 0.1, "bmi": 0.01}


def test_known_generators_get_a_local_origin_only_where_terms_would_cancel():
    x, y, z = ring(3).gens()
    steps = np.arange(-20.0, 21)
    far = exact_set(("x", "y", "z"), [(x - 10**9) ** 2 - y, z], 1, np.c_[steps + 1e9, steps**2, 0 * steps])
    assert "(x − 1" in repr(far)
    assert sp.lambdify(far.variables, far.formulas[1])(1e9 + 3, 9.0, 0.0) == 0
    product = exact_set(("x", "y", "z"), [x * y - z], 2, np.c_[steps + 1e9, steps**2, (steps + 1e9) * steps**2])
    assert "z = xy" in repr(product)


@pytest.mark.parametrize("offset", [10**3, 10**6, 10**12])
def test_an_exact_set_far_from_the_origin_keeps_its_distances(tmp_path, offset):
    x, y = (variable - offset for variable in ring(2).gens())
    steps = np.arange(-30.0, 30)
    exact_set(("x", "y"), [x**3 + x - y], 1, np.c_[steps, steps**3 + steps] + offset).save(tmp_path / "cubic")
    cubic, queries = algset.load(tmp_path / "cubic"), np.array([[0, 0.1], [2, 10], [23, 5]])
    fine = np.linspace(-3, 3, 600_001)
    least = np.hypot(fine - queries[:, :1], fine**3 + fine - queries[:, 1:]).min(axis=1)
    assert cubic.distances(queries + offset) == pytest.approx(least, abs=1e-3)
    assert Model(cubic).system.descend(cubic.sample(20)).distances.max() < 1e-3
