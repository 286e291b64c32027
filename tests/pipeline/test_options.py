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
        ({"dimension": 2}, ValueError, "dimension must be from 0 to 1"),
        ({"dimension": "1"}, TypeError, "dimension must be a whole number"),
        ({"noise": -1}, ValueError, "noise must be finite and not negative"),
        ({"noise": np.nan}, ValueError, "noise must be finite and not negative"),
        ({"noise": [0.1, -1]}, ValueError, "noise must be finite and not negative"),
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


@pytest.mark.parametrize("verb", [algset.fit, algset.decompose])
def test_a_wide_table_gets_the_degrees_that_can_be_afforded_and_one_note(verb):
    (note,) = verb(np.random.default_rng(0).normal(size=(150, 40))).notes
    assert "degree 2 and above were not tested" in note


def test_vca_keeps_no_table_of_derivatives_for_its_last_degree():
    points, noise = np.random.default_rng(0).normal(0, [[[1]], [[1e-7]]], (2, 600, 30))
    tracemalloc.start()
    sphere = algset.fit(points / np.linalg.norm(points, axis=1, keepdims=True) + noise, method="vca")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sphere.degrees == (2,)
    assert peak < 60e6


@pytest.mark.parametrize("method", ["ssc", "greedy"])
def test_a_component_that_does_not_beat_chance_has_a_note_whatever_the_method(method):
    result = algset.decompose(np.random.default_rng(0).normal(size=(120, 2)), 2, method=method)
    assert len(result)
    assert any("not beat chance" in note for note in result.notes)


@pytest.mark.parametrize("seed", [None, np.int8(3), np.random.default_rng(1), np.random.RandomState(1)])
def test_numpy_integers_and_every_kind_of_seed_are_taken(seed):
    assert algset.fit(CIRCLE, np.uint8(2), dimension=np.int64(1), random_state=seed).degrees == (2,)
