import math
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import flint
import psutil
import pytest
import sympy as sp
from sympy.abc import w, x, y, z

from algset import AlgebraicSet, BudgetExceeded, Ideal
from algset.exact import budget, long_calls
from algset.exact.precision import working_precision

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


def test_time_spent_waiting_costs_nothing():
    with budget.limit(0.1):
        time.sleep(0.2)
        budget.checkpoint()
        assert budget.seconds_left() > 0.05


def test_the_work_of_another_thread_costs_nothing():
    with budget.limit(0.1), ThreadPoolExecutor() as pool:
        assert pool.submit(lambda: AlgebraicSet(cyclic(9)).irreducibility(budget=0.2)).result().status == "undecided"
        assert budget.seconds_left() > 0.05


def test_a_child_process_is_charged_in_full(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "path", [*sys.path, tmp_path])
    before = psutil.Process().cpu_times()
    with budget.limit(60):
        long_calls.call("inverse", flint.fmpq_poly([1]), flint.fmpq_poly([0, 1]), bits=10**9)
        charged = 60 - budget.seconds_left()
    used = psutil.Process().cpu_times().children_user - before.children_user
    assert charged > used / 2


def test_threads_leave_the_precision_of_flint_as_it_was():
    def precision_after_a_pause(bits):
        with working_precision(bits):
            time.sleep(bits / 20_000)
            return flint.ctx.prec

    before = flint.ctx.prec
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(precision_after_a_pause, [200, 400, 600])) == [200, 400, 600]
    assert flint.ctx.prec == before


def test_the_budget_of_a_call_replaces_that_of_the_ideal():
    assert len(Ideal(GENERATORS, budget=0).minimal_primes(budget=60)) == 2


def test_a_computation_of_hours_is_stopped():
    assert AlgebraicSet(cyclic(9)).irreducibility(budget=0.2).status == "undecided"


@pytest.mark.parametrize(("seconds", "error"), [(-1, ValueError), (math.nan, ValueError), ("1", TypeError)])
def test_a_budget_is_a_number_of_seconds(seconds, error):
    with pytest.raises(error, match="number of seconds"):
        Ideal([x], budget=seconds)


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


@pytest.mark.parametrize(
    "call",
    [
        lambda: Ideal([x**2 - y - z - w - 1]).normal_form(x**2000, budget=0.2),
        lambda: Ideal([x**2 - y - z - w - 1, x**2000 - 1]).groebner_basis(budget=0.2),
        lambda: AlgebraicSet([x**10000 - y**9999]).components(budget=0.2),
        lambda: Ideal([x**10000 - x - 1]).roots(budget=0.2),
    ],
)
def test_a_high_degree_is_stopped(call):
    with pytest.raises(BudgetExceeded):
        call()


def test_a_division_in_steps_gives_the_remainder():
    f, g = x**60 * y + z**40 - x * w**3, x**2 - y - 1
    assert Ideal([g], (x, y, z, w)).normal_form(f) == sp.expand((y + 1) ** 30 * y + z**40 - x * w**3)


def test_memory_is_bounded_too():
    # In a new process, since one that has freed memory in earlier tests uses it again and does not grow.
    script = (
        "from sympy.abc import w, x, y, z; from algset import Ideal; from algset.exact import budget\n"
        "budget.MOST_BYTES = 2**20\n"
        "Ideal([x**2 - y - z - w - 1]).normal_form(x**2000)"
    )
    errors = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False).stderr
    assert "BudgetExceeded: The exact computation needs more than" in errors


def test_steps_run_out_whatever_the_clock_says():
    with budget.counting(10**6) as counter:
        AlgebraicSet(GENERATORS).irreducibility()
    needed = 10**6 - counter.left
    for steps, status in ((needed, "reducible"), (needed // 2, "undecided")):
        with budget.counting(steps):
            assert AlgebraicSet(GENERATORS).irreducibility().status == status


def test_a_worker_finds_what_its_parent_put_on_the_path(monkeypatch, tmp_path):
    (tmp_path / "flint.py").write_text("raise SystemExit('found here')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(long_calls, "LONG_CALL_BITS", 0)
    with pytest.raises(RuntimeError, match="found here"):
        Ideal([x**2 - 2]).minimal_primes()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a worker ends with its budget")
def test_a_worker_ends_with_its_parent():
    script = "import algset, sympy; algset.Ideal([sympy.Symbol('x') ** 9999 - sympy.Symbol('x') - 1]).roots(budget=1e9)"
    parent = psutil.Popen([sys.executable, "-c", script])
    try:
        while not (workers := [child for child in parent.children() if child.cpu_times().user > 0.2]):
            assert parent.poll() is None
            time.sleep(0.02)
    finally:
        parent.kill()
        parent.wait()
    deadline = time.monotonic() + 30
    with suppress(psutil.NoSuchProcess):
        while workers[0].status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.02)
