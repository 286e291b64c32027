from itertools import combinations

import numpy as np
import pytest
import sympy as sp

import algset
from algset.exact.budget import counting


def pluecker(count=400):
    frames = np.random.default_rng(0).normal(size=(count, 2, 6))
    return np.column_stack([np.linalg.det(frames[:, :, pair]) for pair in combinations(range(6), 2)])


@pytest.mark.parametrize("noise", [0, 1e-6])
def test_a_large_system_is_lifted_from_its_few_terms(noise):
    fitted = algset.fit(np.random.default_rng(1).normal(pluecker(), noise), degree=2)
    # Testing each of the 136 monomials of 15 equations would take ten times as many steps.
    with counting(800):
        generators = fitted.exact().generators
    assert [len(f.args) for f in generators] == [3] * 15
    assert [sp.nsimplify(f.as_expr(), tolerance=1e-5) for f in fitted.equations] == list(generators)


def test_a_tiny_true_term_is_kept():
    x = np.random.default_rng(0).normal(size=(500, 14))
    (f,) = algset.fit(np.c_[x, x[:, 0] * x[:, 1] + 1e-9 * np.pi * x[:, 2] ** 2], degree=2).equations
    assert sorted(abs(float(value)) for value in f.coeffs()) == pytest.approx([1e-9 * np.pi, 1, 1], rel=1e-4)


def test_rows_at_singular_points_do_not_hide_the_few_terms():
    rng = np.random.default_rng(0)
    rows = (rng.integers(-3, 4, (900, 3, 1)) * rng.integers(-3, 4, (900, 1, 5))).reshape(900, 15) / 2
    fitted = algset.fit(rows, degree=2)
    with counting(1500):
        assert [len(f.args) for f in fitted.exact().generators] == [2] * 30
