import math
import subprocess

import pytest
import sympy as sp
from sympy.abc import x, y, z

from algset import AlgebraicSet, BudgetExceeded, Ideal
from algset.exact import long_calls

GENERATORS = [x**2 + z**2 - 1, x**2 + y**2 - 1]


def cyclic(size):
    v = sp.symbols(f"v0:{size}")
    sums = [sum(math.prod(v[(i + j) % size] for j in range(k)) for i in range(size)) for k in range(1, size)]
    return [*sums, math.prod(v) - 1]


def test_a_spent_budget_gives_undecided_and_damages_nothing():
    zeros = AlgebraicSet(GENERATORS)
    verdict = zeros.irreducibility(budget=0)
    assert (verdict.status, verdict.certificate, verdict.verify()) == ("undecided", None, False)
    assert "budget" in verdict.reason
    assert zeros.irreducibility(budget=math.inf).status == "reducible"


@pytest.mark.parametrize(
    "call",
    [
        lambda ideal: ideal.dimension,
        lambda ideal: x in ideal,
        lambda ideal: ideal.groebner_basis("lex"),
        lambda ideal: ideal.minimal_primes(),
        lambda ideal: ideal.saturation(x),
        lambda ideal: ideal.eliminate([x]),
        lambda ideal: (ideal * ideal).radical(),
        lambda ideal: Ideal.from_points([(1, 2)], (x, y), budget=0),
        lambda ideal: AlgebraicSet(GENERATORS).components(budget=0),
        lambda ideal: AlgebraicSet(GENERATORS, budget=0).singular_locus(),
        lambda ideal: AlgebraicSet(GENERATORS).irreducibility().verify(budget=0),
    ],
)
def test_other_operations_raise(call):
    with pytest.raises(BudgetExceeded, match="larger budget="):
        call(Ideal(GENERATORS, budget=0))


def test_the_budget_of_a_call_replaces_that_of_the_ideal():
    assert len(Ideal(GENERATORS, budget=0).minimal_primes(budget=60)) == 2


def test_a_computation_of_hours_is_stopped():
    assert AlgebraicSet(cyclic(9)).irreducibility(budget=0.2).status == "undecided"


@pytest.mark.parametrize(("budget", "error"), [(-1, ValueError), (math.nan, ValueError), ("1", TypeError)])
def test_a_budget_is_a_number_of_seconds(budget, error):
    with pytest.raises(error, match="number of seconds"):
        Ideal([x], budget=budget)


def test_long_calls_give_the_same_answers_from_their_own_process(monkeypatch):
    generators = [(x**2 - 2) * (x - 10**5000)]
    expected = Ideal(generators).minimal_primes()
    monkeypatch.setattr(long_calls, "LONG_CALL_BITS", 0)
    assert Ideal(generators).minimal_primes() == expected


def test_an_interrupt_ends_the_process_of_a_long_call(monkeypatch):
    children = []

    def interrupted(child, timeout):
        children.append(child)
        raise KeyboardInterrupt

    monkeypatch.setattr(subprocess.Popen, "communicate", interrupted)
    with pytest.raises(KeyboardInterrupt):
        Ideal([x**9000 - y**9000 + x * y + 1]).minimal_primes()
    assert [child.wait(timeout=60) != 0 for child in children] == [True]
