import tracemalloc

import numpy as np
import pytest
import sympy as sp

import algset

ANGLES = np.linspace(0, 6, 60)
CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
X0, X1 = sp.symbols("x0 x1")


@pytest.mark.parametrize("verb", [algset.fit, algset.decompose])
@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"degree": 0}, ValueError, "degree must be from 1 to 20, not 0"),
        ({"degree": 10**9}, ValueError, "degree must be from 1 to 20"),
        ({"degree": 2.0}, TypeError, "degree must be a whole number"),
        ({"degree": True}, TypeError, "degree must be a whole number"),
        ({"dimension": 2}, ValueError, "dimension must be from 1 to 1"),
        ({"dimension": "1"}, TypeError, "dimension must be a whole number"),
        ({"noise": -1}, ValueError, "noise must be finite and positive"),
        ({"noise": np.nan}, ValueError, "noise must be finite and positive"),
        ({"noise": [0.1, 0]}, ValueError, "noise must be finite and positive"),
        ({"noise": [1, 2, 3]}, ValueError, "noise has 3 values, but the points have 2 columns"),
        ({"noise": "low"}, TypeError, "noise must be a number"),
        ({"noise": [1, [2, 3]]}, TypeError, "noise must be a number"),
        ({"method": "ransac"}, ValueError, "method must be one of .*not 'ransac'"),
        ({"method": ["svd"]}, ValueError, "method must be one of"),
        ({"random_state": -1}, ValueError, "random_state must be"),
        ({"random_state": 0.5}, TypeError, "random_state must be"),
        ({"terms": "x0**2"}, TypeError, "terms must be a list"),
        ({"terms": [X0**5, 1]}, ValueError, "Pass degree=5"),
        ({"terms": [sp.Symbol("z"), 1]}, ValueError, "uses z, which is not among the columns"),
        ({"terms": [sp.sin(X0), X1]}, ValueError, "not a real polynomial"),
    ],
)
def test_a_bad_option_is_named(verb, options, error, cause):
    with pytest.raises(error, match=cause):
        verb(CIRCLE, **options)


@pytest.mark.parametrize(("count", "error"), [(0, ValueError), (1001, ValueError), (1.5, TypeError)])
def test_a_bad_number_of_components_is_named(count, error):
    with pytest.raises(error, match="n_components must be"):
        algset.decompose(CIRCLE, n_components=count)


@pytest.mark.parametrize(("verb", "method"), [(algset.fit, "vca"), (algset.decompose, "gpca")])
def test_terms_need_the_default_method(verb, method):
    with pytest.raises(ValueError, match=f"terms work with method=.* only, not with '{method}'"):
        verb(CIRCLE, terms=[X0, X1, 1], method=method)


@pytest.mark.parametrize(("verb", "remedy"), [(algset.fit, "vca"), (algset.decompose, "ssc")])
def test_too_many_monomials_are_refused_before_a_row_is_read(verb, remedy):
    endless = np.broadcast_to(0.0, (10**12, 40))
    tracemalloc.start()
    with pytest.raises(ValueError, match=f"9,366,819 monomials, above the limit of 50,000. Lower the degree.*{remedy}"):
        verb(endless, degree=6)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**6


@pytest.mark.parametrize("seed", [None, np.int8(3), np.random.default_rng(1), np.random.RandomState(1)])
def test_numpy_integers_and_every_kind_of_seed_are_taken(seed):
    assert algset.fit(CIRCLE, np.uint8(2), dimension=np.int64(1), random_state=seed).degrees == (2,)
