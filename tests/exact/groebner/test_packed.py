from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from algset.exact.groebner.monomials import divides, hilbert_series, minimal
from algset.exact.groebner.packed import packing

MONOMIALS = st.lists(st.tuples(*[st.integers(0, 3)] * 3), min_size=1, max_size=8)


@given(MONOMIALS)
def test_packed_monomials_act_as_tuples_do(monomials):
    rules = packing(3)
    packed = list(map(rules.pack, monomials))
    assert set(map(rules.unpack, rules.minimal(packed))) == set(minimal(monomials))
    for monomial, quotient in zip(monomials, rules.quotients(packed, packed[0]), strict=True):
        assert rules.unpack(quotient) == tuple(max(a - b, 0) for a, b in zip(monomial, monomials[0], strict=True))


@given(MONOMIALS, st.integers(0, 7))
def test_the_hilbert_series_counts_the_monomials_outside(leads, degree):
    below = (m for m in product(range(degree + 1), repeat=3) if sum(m) <= degree)
    assert hilbert_series(leads, 3).up_to(degree) == sum(not any(divides(lead, m) for lead in leads) for m in below)
