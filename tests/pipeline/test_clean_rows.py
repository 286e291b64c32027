"""Large ideals and wide unions of rows without noise, as the user gets them."""

from itertools import combinations

import numpy as np
import pytest
import sympy as sp

import algset


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def skew_of_rank_four(rng, count):
    """The entries above the diagonal of 6 × 6 matrices, whose one equation is the Pfaffian: a cubic of 15 terms."""
    u, v = rng.normal(size=(2, count, 6, 2))
    products = u @ v.transpose(0, 2, 1)
    return np.column_stack([products[:, i, j] - products[:, j, i] for i, j in combinations(range(6), 2)])


def test_the_pfaffian_is_found_and_a_skipped_degree_is_named(rng):
    (found,) = algset.decompose(skew_of_rank_four(rng, 900), 4)
    assert (found.dimension, found.degrees, found.complete_up_to) == (14, (3,), 3)
    assert [len(f.terms()) for f in found.exact().equations] == [15]
    (note,) = found.notes
    assert "degree 4" in note


def test_rows_with_gaps_are_left_out_with_a_warning(rng):
    points = skew_of_rank_four(rng, 900)
    points[7, 3] = np.nan
    with pytest.warns(UserWarning, match="1 row has a missing"):
        result = algset.decompose(points, 3)
    assert np.flatnonzero(result.labels).tolist() == [7]


@pytest.mark.parametrize("seed", range(4))
def test_a_union_of_sparse_hypersurfaces_is_parted_and_its_last_needs_no_whole_coefficients(rng, seed):
    first, second, third = parts = [rng.normal(size=(8, count)) for count in (400, 300, 250)]
    first[0] = (first[1] * first[2] * first[3] - first[4] + first[5] * first[6]) / first[7]
    second[3] = second[0] * second[1] - 2 * second[7] ** 2
    third[5] = 0.37 * third[0] ** 3 + np.pi * third[1] * third[2]
    points = np.hstack(parts).T
    result = algset.decompose(points, 3, random_state=seed)
    assert [each.degrees for each in result] == [(3,), (2,), (3,)]
    assert result.labels.tolist() == result.predict(points).tolist() == [0] * 400 + [1] * 300 + [2] * 250


def test_a_large_equation_that_factors_is_split(rng):
    first, second = parts = [rng.normal(size=(10, count)) for count in (700, 600)]
    first[0] = 7 * first[1] * first[2] + first[3] / 5
    second[4] = 11 * second[5] ** 2 - 3 * second[9]
    result = algset.decompose(np.hstack(parts).T, 4)
    assert [(each.count, each.degrees) for each in result] == [(700, (2,)), (600, (2,))]


@pytest.mark.parametrize("noise", [0, 1e-4])
def test_few_terms_of_high_degree_need_few_rows(rng, noise):
    x = sp.symbols("x:20")
    points = rng.uniform(0.5, 1.5, (60, 20))
    points[:, 0] = points[:, 1:8].prod(axis=1) - 2 * points[:, 8] ** 3 * points[:, 9]
    law = [x[0], sp.prod(x[1:8]), x[8] ** 3 * x[9]]
    found = algset.fit(rng.normal(points, noise), 7, terms=[*law, 1, x[10] * x[11] + x[12], x[19] ** 6])
    assert found.exact().ideal == algset.Ideal([law[0] - law[1] + 2 * law[2]], x)
    assert found.noise == pytest.approx(noise, rel=0.4, abs=1e-12)


def test_multiples_among_the_terms_are_no_generators(rng):
    x = sp.symbols("x:12")
    points = rng.normal(size=(40, 12))
    points[:, 0] = points[:, 1] * points[:, 2]
    terms = [x[0], x[1] * x[2], x[0] * x[3] ** 2, x[1] * x[2] * x[3] ** 2, x[4]]
    assert algset.fit(points, 4, terms=terms).degrees == (2,)


def test_terms_that_would_need_millions_of_monomials_are_refused_with_the_reason(rng):
    x = sp.symbols("x:20")
    with pytest.raises(ValueError, match="above the limit of 50,000"):
        algset.decompose(rng.normal(size=(60, 20)), 8, terms=[x[0] ** 8, x[1], 1])


@pytest.mark.parametrize(("columns", "seed"), [(7, 0), (7, 1), (7, 2), (16, 0)])
def test_sets_that_share_a_quadric_are_not_given_as_that_quadric(rng, columns, seed):
    """Any two of the three sets lie on one irreducible quadric. In 16 columns, only short sums can part them."""
    parts = rng.normal(size=(3, columns, 400))
    for x, (a, b, c) in zip(parts, [(0, 2, 4), (2, 4, 0), (4, 0, 2)], strict=True):
        x[6] = x[a] * x[a + 1]
        x[b] = x[c] * x[c + 1] / x[b + 1]
    result = algset.decompose(np.hstack(parts).T, 2, random_state=seed)
    assert [(each.count, each.dimension, each.degrees) for each in result] == [(400, columns - 2, (2, 2))] * 3
