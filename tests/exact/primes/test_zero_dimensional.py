import pytest
from sympy.abc import x, y

from algset import Ideal
from algset.exact import matrices


@pytest.mark.parametrize("quick_rows", [0, 400])
def test_primes_are_found_through_multiplicities_that_no_factor_shows(monkeypatch, quick_rows):
    monkeypatch.setattr(matrices, "_QUICK_ROWS", quick_rows)
    primes = [Ideal([x**2 - 2, y - x - 1]), Ideal([x**3 - y, y**2 - x - 3]), Ideal([x - 5, y + 7])]
    assert set((primes[0] * primes[0] * primes[1] * primes[2]).minimal_primes()) == set(primes)
