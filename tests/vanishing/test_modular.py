"""Elimination modulo the prime agrees with FLINT's, and the quick test tells exact rows from rounded ones."""

import numpy as np
import pytest
from flint import nmod_mat

from algset.vanishing.modular import PRIME, Echelon, may_have_equations, residues


@pytest.mark.parametrize("shape", [(1, 1), (7, 20), (20, 7), (30, 30)])
def test_the_echelon_form_is_that_of_flint(shape):
    rng = np.random.default_rng(0)
    inner = max(min(shape) - 2, 1)
    matrix = rng.integers(PRIME, size=(shape[0], inner)) @ rng.integers(3, size=(inner, shape[1])) % PRIME
    reduced, rank = nmod_mat(matrix.tolist(), PRIME).rref()
    form = Echelon.of(matrix)
    assert form.matrix.tolist() == [list(map(int, row)) for row in reduced.tolist()[:rank]]
    assert len(form.null_space()) == shape[1] - rank
    assert not (matrix @ form.null_space().T % PRIME).any()


@pytest.mark.parametrize(("wrong", "expected"), [(0, True), (20, True), (400, False)])
def test_a_product_shows_unless_most_rows_are_wrong(wrong, expected):
    rng = np.random.default_rng(1)
    a, b = rng.integers(1, 10**6, (2, 400))
    rows = np.c_[a, b, a * b, np.ones(400, int)]
    rows[:wrong, 2] += rng.integers(1, 1000, wrong)
    assert may_have_equations(residues(rng.permutation(rows)), 2) is expected
