import pytest
from sympy.abc import x, y, z

from algset.pipeline.terms import parse_terms


def test_a_high_power_is_refused_before_it_is_expanded():
    with pytest.raises(ValueError, match="terms reach degree 100000"):
        parse_terms([(x + y + z + 1) ** 100_000, 1], "xyz", 4)


def test_top_terms_may_cancel():
    assert parse_terms([(x + 1) ** 3 - x**3], "xy", 2)[0].total_degree() == 2
