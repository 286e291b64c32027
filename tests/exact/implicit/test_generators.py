import pickle
from itertools import combinations

import pytest
import sympy as sp
from sympy.abc import s, t, u, x, y, z

from algset import BudgetExceeded, Ideal


def up_to(coordinates, degree, **options):
    return Ideal.from_parametrisation(coordinates, sp.symbols(f"q:{len(coordinates)}"), degree, **options)


def pluecker(rows, columns):
    matrix = sp.Matrix(rows, columns, sp.symbols(f"m:{rows * columns}"))
    return [matrix[:, list(chosen)].det() for chosen in combinations(range(columns), rows)]


@pytest.mark.parametrize(
    "coordinates",
    [
        [t**3, t**4, t**5],
        [(1 - t**2) / (1 + t**2), 2 * t / (1 + t**2)],
        [s**2 / t, t**2 / s, s],
        [1 / t, 1 / (t - 1), 1 / (t + sp.Rational(2, 3))],
        [t, 2 * t + 1, 0, t**2 + t],
        [1, sp.Rational(2, 3), 0],
        [s, t],
        [s + t, (s + t) ** 2],
        [t + 10**40, t**2 / 3**50],
        [(2**61 - 1) * t + 1, t**2 / (2**31 - 1)],
        [s * t, s * u, t * u, s**2 + t**2 + u**2],
    ],
)
def test_a_high_enough_degree_gives_the_ideal_that_elimination_gives(coordinates):
    assert up_to(coordinates, 5) == up_to(coordinates, None)


@pytest.mark.parametrize(
    ("coordinates", "degree", "counts"),
    [
        ([s ** (5 - k) * t**k for k in range(6)], 3, {2: 10}),
        ([s**4, s**3 * t, s * t**3, t**4], 4, {2: 1, 3: 3}),
        (pluecker(2, 6), 3, {2: 15}),
        (pluecker(3, 6), 2, {2: 35}),
    ],
    ids=["rational normal quintic", "rational quartic", "Gr(2, 6)", "Gr(3, 6)"],
)
def test_the_generators_are_minimal(coordinates, degree, counts):
    assert up_to(coordinates, degree).generator_counts == counts


def test_a_generator_that_higher_multiples_give_is_dropped():
    """The projective closure needs a quartic too, but these two polynomials generate the affine ideal."""
    found = up_to([t, t**3, t**9], 9)
    assert len(found.generators) == 2
    assert found == up_to([t, t**3, t**9], None)


def test_the_result_says_how_far_it_is_complete():
    found = Ideal.from_parametrisation([t, t**2, t**7], (x, y, z), degree=2)
    assert (found.generators, found.complete_up_to) == ((x**2 - y,), 2)
    texts = [repr(found), str(found), found._repr_html_(), *map(found.export, ("latex", "singular", "macaulay2"))]
    assert all("Complete up to degree 2 (generators: 1 of degree 2)" in text for text in texts)
    assert eval(repr(found)) == found
    assert pickle.loads(pickle.dumps(found)).complete_up_to == 2
    assert found.radical().complete_up_to is None


@pytest.mark.parametrize(
    ("coordinates", "degree", "message"),
    [
        ([t, t**2], 0, "at least 1"),
        ([t, t**2], 2.5, "integer"),
        ([t, 1 / ((t + 1) ** 2 - t**2 - 2 * t - 1)], 2, "denominator"),
        ([t, sp.sin(t)], 2, "not a polynomial"),
        ([t, sp.sqrt(2) * t], 2, "not rational"),
        (pluecker(2, 6), 40, "lower degree"),
        ([t, 2 * t], 3000, "lower degree"),
    ],
)
def test_bad_input_is_refused_with_its_cause(coordinates, degree, message):
    with pytest.raises(ValueError, match=message):
        up_to(coordinates, degree)


def test_the_budget_holds():
    with pytest.raises(BudgetExceeded):
        up_to(pluecker(2, 7), 6, budget=0.1)
