import pickle

import pytest
import sympy as sp
from sympy.abc import x

from algset import AlgebraicSet


@pytest.mark.parametrize("degree", [5, 17, 31])
def test_a_root_is_a_crootof_to_sympy(degree):
    f = x**degree - x - 1
    ((root,),) = AlgebraicSet([f]).points()
    assert root == sp.CRootOf(f, 0) == pickle.loads(pickle.dumps(root))
    assert sp.minimal_polynomial(root, x) == f
    assert 1 < root < 2
    assert abs(f.subs(x, root.evalf(100))) < 1e-95
    assert float(root.eval_approx(15)) == pytest.approx(float(root), rel=1e-14)


def test_sympy_still_finds_the_other_roots_of_the_polynomial():
    f = x**5 - 4 * x + 2
    found = [root for (root,) in AlgebraicSet([f]).points()]
    assert sp.real_roots(f * (x - 1)) == [*found[:2], 1, found[2]]
    assert abs(complex(f.subs(x, sp.CRootOf(f, 4).evalf(8)))) < 1e-6


def test_close_roots_are_evaluated_without_isolating_them_again(monkeypatch):
    monkeypatch.setattr("sympy.polys.rootoftools.dup_isolate_real_roots_sqf", None)
    (first,), (second,), _ = AlgebraicSet([x**9 - 2 * (10**12 * x - 1) ** 2]).points()
    assert float(second.evalf(80) - first.evalf(80)) == pytest.approx(2**0.5 * 1e-66, rel=1e-9, abs=0)
