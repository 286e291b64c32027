"""Exact rows give the minimal primes of their closure, whatever a few wrong rows say."""

import numpy as np
import pytest

from algset.equations.integer_rows import homogeneous
from algset.exact.arithmetic import ring
from algset.exact.groebner.flint_ideal import FlintIdeal
from algset.vanishing.components import components


@pytest.fixture(params=range(2))
def rng(request):
    return np.random.default_rng(request.param)


def solved(rows, bound):
    distinct = np.random.default_rng(0).permutation(np.unique(rows, axis=0))
    return components(homogeneous(distinct)[0], bound)


def ideals(rows, bound):
    return {str(variety.ideal.polynomials) for variety in solved(rows, bound)}


def generated(*systems):
    return {str(FlintIdeal(system, system[0].context().nvars()).polynomials) for system in systems}


def test_components_of_different_dimensions_are_parted(rng):
    x, y, z = ring(3).gens()
    s, t = rng.integers(-500, 500, (2, 300))
    rows = np.r_[np.c_[s, t, s * t], np.c_[t, t**2, t**3 + 1][:60]]
    assert ideals(rows, 2) == generated([x * y - z], [y - x**2, z - x**3 - 1])


def test_a_set_inside_another_is_no_component(rng):
    x, y, z = ring(3).gens()
    s, t = rng.integers(-500, 500, (2, 300))
    assert ideals(np.r_[np.c_[s, t, s * t], np.c_[t, t + 1, t * t + t]], 3) == generated([x * y - z])


def test_a_popular_value_does_not_make_the_other_rows_outliers(rng):
    a, b, q, r = ring(4).gens()
    divisors, rests = rng.integers(1, 10**4, (2, 1000))
    quotients = np.r_[np.zeros(950, int), rng.integers(1, 99, 50)]
    assert ideals(np.c_[quotients * divisors + rests, divisors, quotients, rests], 2) == generated([q * b + r - a])


@pytest.mark.parametrize("wrong", [1, 8, 30])
def test_slips_in_one_column_lose_no_equation(rng, wrong):
    a, b, total, product = ring(4).gens()
    s, t = rng.integers(1, 1000, (2, 600))
    rows = np.c_[s, t, s + t, s * t]
    rows[:wrong, 3] += rng.integers(1, 500, wrong)
    assert ideals(rows, 2) == generated([a + b - total, a * b - product])


def test_a_column_of_a_dozen_values_does_not_slice_a_law(rng):
    x, y, _ = ring(3).gens()
    n = rng.integers(0, 12, 600)
    (variety,) = solved(np.c_[n, n * n, rng.integers(0, 1000, 600)], 7)
    assert variety.generators == [x**2 - y]
    assert variety.complete_up_to == 5


@pytest.mark.parametrize(("flags", "count"), [(1, 2), (3, 1)])
def test_a_flag_gives_two_components_but_many_flags_do_not_shatter_a_law(rng, flags, count):
    x, y, z, *_ = ring(3 + flags).gens()
    s, t = rng.integers(1, 1000, (2, 600))
    varieties = solved(np.c_[s, t, s * t, rng.integers(0, 2, (600, flags))], 2)
    assert [x * y - z in variety.ideal for variety in varieties] == [True] * count


def test_a_branch_with_few_rows_has_the_equations_that_all_rows_share(rng):
    a, b, c, d, flag, value = ring(6).gens()
    cells = rng.integers(1, 1000, (800, 4))
    flags = np.r_[cells[:30, 0] * 0, cells[30:, 0] + 1]
    varieties = solved(np.c_[cells, flags, cells[:, :3].prod(axis=1) + cells[:, 3]], 3)
    assert sorted(flag in variety.ideal for variety in varieties) == [False, True]
    assert all(a * b * c + d - value in variety.ideal for variety in varieties)


@pytest.mark.parametrize("count", [5, 12, 300])
def test_random_rows_have_no_component(rng, count):
    assert not solved(rng.integers(0, 30, (count, 3)), 4)


def parabolas(rng, heights, slopes):
    """Rows of the curves y = x² + slope x, each at its own height z."""
    t = rng.integers(-500, 500, (len(heights), 60))
    return np.vstack([np.c_[x, x * x + slope * x, 0 * x + z] for x, z, slope in zip(t, heights, slopes, strict=True)])


@pytest.mark.parametrize("heights", [(4, 16, 64), (4, 16, 64, 256)])
def test_three_or_more_parallel_slices_are_one_set(rng, heights):
    x, y, _ = ring(3).gens()
    assert ideals(parabolas(rng, heights, [0] * len(heights)), 4) == generated([y - x**2])


def test_parallel_slices_are_one_set_beside_another_component(rng):
    x, y, z = ring(3).gens()
    s, t = rng.integers(-500, 500, (2, 300))
    rows = np.r_[np.c_[s, t, s + t], parabolas(rng, (4, 16, 64), (0, 0, 0))]
    assert ideals(rows, 4) == generated([x + y - z], [y - x**2])


@pytest.mark.parametrize(("heights", "slopes"), [((4, 16), (0, 0)), ((4, 16, 64), (5, -3, 11))])
def test_two_slices_and_slices_with_different_equations_stay_apart(rng, heights, slopes):
    x, y, z = ring(3).gens()
    curves = [[z - height, y - x**2 - slope * x] for height, slope in zip(heights, slopes, strict=True)]
    assert ideals(parabolas(rng, heights, slopes), 3) == generated(*curves)


def test_popular_values_of_a_column_do_not_slice_a_law(rng):
    a, b = rng.integers(1, 500, (2, 300))
    factor = rng.permutation(np.r_[np.full(240, 1), np.full(48, 2), 3 + np.arange(12)])
    x, y, f, product = ring(4).gens()
    assert ideals(np.c_[a, b, factor, a * factor + b], 2) == generated([x * f + y - product])
