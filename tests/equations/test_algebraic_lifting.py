import random

import numpy as np
import pytest
import sympy as sp
from flint import fmpq

import algset
from algset.equations.number_fields import NumberField

x, y, z = sp.symbols("x0:3")
T = np.linspace(-1, 1, 200)
CIRCLE = np.column_stack([np.cos(3 * T), np.sin(3 * T)])


@pytest.mark.parametrize(
    ("points", "degree", "noise", "generators"),
    [
        (np.c_[T, 3**0.5 * (1 - T)], 1, 1e-5, [y - sp.sqrt(3) * (1 - x)]),
        (np.c_[T, np.tan(np.pi / 5) * T + 1], 1, 0, [y - sp.tan(sp.pi / 5) * x - 1]),
        (np.c_[T, 2**0.5 * T, 3**0.5 * T], 1, 1e-8, [y - sp.sqrt(2) * x, z - sp.sqrt(3) * x]),
        (1.5 * CIRCLE + [2**0.5, 1], 2, 1e-6, [(x - sp.sqrt(2)) ** 2 + (y - 1) ** 2 - sp.Rational(9, 4)]),
        (np.c_[T, 2 * np.cos(np.pi / 7) * T**2], 2, 0, [y - 2 * sp.cos(sp.pi / 7) * x**2]),
    ],
)
def test_algebraic_coefficients_are_found_only_on_request(points, degree, noise, generators):
    fitted = algset.fit(np.random.default_rng(0).normal(points, noise), degree)
    assert fitted.exact(algebraic=True) == algset.AlgebraicSet(generators)
    assert fitted.exact() is None


def test_a_rational_form_stays_as_it_is():
    fitted = algset.fit(CIRCLE / 2, 2)
    assert fitted.exact(algebraic=True) is fitted.exact()


@pytest.mark.parametrize("slopes", [[np.pi], [2 ** (1 / 3), 3**0.5, 5**0.5]])
def test_there_is_no_form_outside_a_small_field(slopes):
    with pytest.raises(ValueError, match="no simple fraction or algebraic number"):
        algset.fit(np.outer(T, [1, *slopes]), 1).exact(strict=True, algebraic=True)


@pytest.mark.parametrize("digits", [5, 7, 15])
def test_random_numbers_are_seldom_recognised(digits):
    rng = random.Random(0)
    values = (fmpq(rng.randrange(4 * 10**20), 10**20) for _ in range(300))
    assert sum(NumberField().recognise(value, fmpq(1, 10**digits), fmpq(3)) is not None for value in values) <= 3
