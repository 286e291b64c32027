"""A short equation is the answer where it is the whole law, and not where it is one of a set's generators."""

import numpy as np
import pandas as pd
import pytest
import sympy as sp

import algset


@pytest.mark.parametrize("verb", [algset.fit, lambda *arguments: algset.decompose(*arguments)[0]])
@pytest.mark.parametrize("low", [-1, 0.2], ids=["about the origin", "positive"])
def test_noisy_matrices_of_rank_one_keep_all_their_minors(verb, low):
    rng = np.random.default_rng(0)
    matrices = rng.uniform(low, 1, (800, 2, 1)) * rng.uniform(low, 1, (800, 1, 3))
    found = verb(rng.normal(matrices.reshape(-1, 6), 1e-3), 2)
    assert (found.dimension, found.degrees) == (4, (2, 2, 2))


def test_a_law_of_columns_that_take_both_signs_keeps_its_few_terms():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(600, 4)), columns=list("abcd"))
    (found,) = algset.decompose(table.assign(y=rng.normal(table.a * table.b + 2 * table.c, 0.01)))
    (equation,) = found.equations
    assert len(sp.Add.make_args(equation.as_expr())) == 3
    assert sp.Symbol("d") not in equation.as_expr().free_symbols


@pytest.mark.parametrize("seed", range(2))
def test_round_amounts_do_not_slice_a_balance(seed):
    rng = np.random.default_rng(seed)
    amount = 1000.0 * rng.choice(np.arange(1, 40), 1200, p=rng.dirichlet(np.full(39, 0.3)))
    paid = (amount * rng.beta(2, 12, 1200)).round(2)
    result = algset.decompose(np.c_[amount, paid, (amount - paid).round(2)], 1)
    assert [(each.dimension, each.degrees) for each in result] == [(2, (1,))]


@pytest.mark.parametrize("seed", range(3))
def test_a_noisy_parabola_is_not_its_equation_times_a_column(seed):
    rng = np.random.default_rng(seed)
    along = rng.uniform(-3, 3, 250)
    assert algset.fit(rng.normal(np.c_[along, along**2 / 4], 0.01)).degrees == (2,)


@pytest.mark.parametrize("centre", [(1, 0, 0), (2, 3, 5)])
def test_a_circle_in_a_plane_of_the_axes_is_not_its_cylinder(centre):
    rng = np.random.default_rng(0)
    angles = rng.uniform(0, 2 * np.pi, 200)
    assert algset.fit(rng.normal(np.c_[np.cos(angles), 0 * angles, np.sin(angles)] + centre, 0.01)).dimension == 1
