"""Rows of integers or fractions are solved exactly, and rounded measurements are not."""

import subprocess
import sys
from fractions import Fraction
from math import isqrt

import numpy as np
import pandas as pd
import pytest
import sympy as sp

import algset

x, y = sp.symbols("x0 x1")


def pell_pairs(count):
    """They lie on x² − 2y² = 1 and x² − 2y² = −1 in turn, and gain a digit every third step."""
    pairs = [(1, 0)]
    while len(pairs) < count:
        pairs.append((pairs[-1][0] + 2 * pairs[-1][1], sum(pairs[-1])))
    return pairs


def lattice_circle(radius):
    heights = {a: isqrt(radius**2 - a * a) for a in range(-radius, radius + 1)}
    return np.unique(
        [(a, sign * b) for a, b in heights.items() if a * a + b * b == radius**2 for sign in (1, -1)], axis=0
    )


@pytest.mark.parametrize("dtype", [int, float])
def test_integers_that_span_ten_orders_of_magnitude_are_exact(dtype):
    n = np.arange(50)
    points = np.c_[n, np.cumsum(n**5)].astype(dtype)
    (component,) = algset.decompose(points, 6)
    for found in (component, algset.fit(points, 6)):
        assert (found.count, found.degrees) == (50, (6,))
        assert found.exact().ideal == algset.Ideal([2 * x**6 + 6 * x**5 + 5 * x**4 - x**2 - 12 * y])
        assert "exact, irreducible (checked)" in repr(found)


def test_the_branches_of_a_program_are_parted_although_their_product_is_above_the_degree():
    n = np.arange(1, 60)
    result = algset.decompose(np.r_[np.c_[n, n**3], np.c_[n, -(n**2) - 7]], 3)
    assert {each.exact().generators for each in result} == {(x**3 - y,), (x**2 + y + 7,)}


def test_a_table_of_products_is_a_surface_although_one_column_dwarfs_the_others():
    a, b = np.random.default_rng(0).integers(1, 1000, (2, 300))
    assert [(each.dimension, each.degrees) for each in algset.decompose(np.c_[a, b, a * b])] == [(2, (2,))]


@pytest.mark.parametrize("radius", [4, 10, 300])
def test_rounded_points_of_a_circle_are_not_exact(radius):
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, 200)
    found = algset.fit(np.rint(radius * np.c_[np.cos(angles), np.sin(angles)]), 2)
    assert found.shape.radius == pytest.approx(radius, abs=0.2)
    assert "checked" not in repr(found)


@pytest.mark.parametrize("rare", [20, 3000])
def test_an_exact_form_of_fractions_holds_on_every_row(rare):
    rows = [(Fraction(k, 5000),) * 2 for k in range(5000)]
    rows += [(Fraction(k, rare), 1 - Fraction(k, rare)) for k in range(rare)]
    assert algset.fit(rows, 2).exact().ideal == algset.Ideal([sp.expand((x - y) * (x + y - 1))])


def test_one_row_off_the_set_leaves_no_exact_form():
    rows = [(Fraction(k, 6000),) * 2 for k in range(6000)]
    assert algset.fit([*rows, (Fraction(1, 3), Fraction(1, 3) + Fraction(1, 10**12))], 1).exact() is None


@pytest.mark.parametrize("balls", [6, 8])
def test_exact_rows_of_the_hard_family_give_its_two_curves(balls):
    member = algset.theory.HardFamily(balls).member([1, -1, -1, 1, 1, -1, 1, -1][:balls])
    points, labels = member.sample(400)
    result = algset.decompose(points, balls - 1)
    assert len(result) == 2
    assert len(set(zip(labels, result.labels, strict=True))) == 2
    assert all(each.exact() in member.curves for each in result)


@pytest.mark.parametrize("count", [45, 51, 400])
@pytest.mark.parametrize("table", [list, lambda rows: pd.DataFrame(rows, columns=["x0", "x1"])])
def test_numbers_of_any_size_are_labelled_and_predicted_exactly(count, table, tmp_path):
    """The last of 51 pairs has a number between 2⁶³ and 2⁶⁴, for which numpy would turn them all into floats."""
    pairs = [(a, -b) for a, b in pell_pairs(count + 4)]
    result = algset.decompose(table(pairs[:count]), 2)
    assert {each.exact().generators for each in result} == {(x**2 - 2 * y**2 - 1,), (x**2 - 2 * y**2 + 1,)}
    first, second = result.labels[:2]
    assert result.labels.tolist() == ([first, second] * count)[:count]
    result.save(tmp_path / "pell.algset")
    (a, b), expected = pairs[-1], [first, second][(len(pairs) - 1) % 2]
    for each in (result, algset.load(tmp_path / "pell.algset")):
        assert each.predict([(a, b), (a + 1, b)]).tolist() == [expected, -1]
        assert each.memberships([(a, b), (a + 1, b)]).argmax(axis=1).tolist() == [expected, 2]


def test_wrong_rows_and_gaps_are_outliers_and_a_repeated_row_is_a_point():
    n = np.arange(100.0)
    rows = np.r_[np.c_[n, n**3 - n], [[3, 7], [50, 1], [np.nan, 0]], [[-4, 9]] * 10]
    with pytest.warns(UserWarning, match="1 row has a missing"):
        result = algset.decompose(rows)
    assert [each.exact().generators for each in result] == [(x**3 - x - y,), (x + 4, y - 9)]
    assert result.labels.tolist() == [0] * 100 + [-1] * 3 + [1] * 10
    assert not any(each.notes for each in result)


@pytest.mark.filterwarnings("ignore:1 row has a missing")
@pytest.mark.parametrize(
    "table",
    [
        lambda rows: pd.DataFrame(rows).astype({0: float}),
        lambda rows: pd.DataFrame(rows).astype("Int64").mask(rows == rows[0, 0]),
        lambda rows: np.ma.masked_equal(rows, rows[0, 0]),
    ],
)
def test_gaps_and_columns_of_floats_cost_long_integers_no_digit(table):
    a, b = np.random.default_rng(0).integers(10**8, 10**9, (2, 100))
    assert "(checked)" in repr(algset.decompose(table(np.c_[a, b, a * b]), 2))


def test_a_component_too_rare_for_the_sample_is_found():
    n = np.arange(200_000)
    result = algset.decompose(np.r_[np.c_[n, n * n], np.c_[n, -5 * n - 1][:30]], 2)
    assert [each.count for each in result] == [200_000, 30]


@pytest.mark.parametrize("find", [algset.fit, lambda rows: algset.decompose(rows)[0]])
def test_exact_sets_keep_their_named_shapes(find):
    a, b = np.random.default_rng(0).integers(-99, 99, (2, 200))
    found = [find(rows) for rows in (lattice_circle(325) + 7, np.c_[a, 3 * a + 1], np.c_[a, b, a - 2 * b])]
    assert [each.shape.kind for each in found] == ["circle", "line", "plane"]
    assert found[0].shape.radius == pytest.approx(325)
    assert all("(checked)" in repr(each) and not each.notes for each in found)


def test_a_degree_that_the_rows_cannot_decide_is_named():
    a, b, c = np.random.default_rng(0).integers(1, 1000, (3, 40))
    (found,) = algset.decompose(np.c_[a, b, c, a * b + c], 4)
    assert (found.degrees, found.complete_up_to) == ((2,), 3)
    assert "degree 4" in found.notes[0]


@pytest.mark.parametrize("slope", [1 / 2, 1 / 3, 2 / 5])
def test_a_line_of_pixels_is_one_line_and_not_its_exact_strands(slope):
    n = np.arange(240)
    (found,) = algset.decompose(np.c_[n, np.rint(slope * n + 0.1)], 2)
    assert found.shape.kind == "line"


@pytest.mark.parametrize("third", [lambda rows: 0 * rows[:, 0] + 5, lambda rows: rows.sum(axis=1)])
def test_an_exact_plane_does_not_hide_the_pixels_drawn_in_it(third):
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, 300)
    pixels = np.rint(100 * np.c_[np.cos(angles), np.sin(angles)])
    assert [each.dimension for each in algset.decompose(np.c_[pixels, third(pixels)], 2)] == [1]


def test_rounded_measurements_load_no_exact_algebra():
    script = (
        "import sys, numpy as np, algset; t = np.linspace(0, 6, 200)"
        "; algset.fit(np.rint(300 * np.c_[np.cos(t), np.sin(t)])); sys.exit('algset.vanishing.variety' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
