from math import log

import numpy as np
import pytest
from sympy.abc import x, y

from algset import AlgebraicSet, union_erm
from algset.theory import error_bound, label_count, lower_bound


@pytest.mark.parametrize("bound", ["realisable", "finite", "agnostic"])
@pytest.mark.parametrize("components", [1, 7, 200])
def test_the_label_count_is_the_least_that_meets_the_error_bound(bound, components):
    count = label_count(components, 0.1, 0.01, bound)
    assert error_bound(components, count, 0.01, bound) <= 0.1 < error_bound(components, count - 1, 0.01, bound)


def test_the_counts_are_those_of_the_union_bound_and_of_hoeffding():
    k, epsilon, delta = 5, 0.02, 0.01
    assert label_count(k, epsilon, delta) == pytest.approx(k / epsilon * log(2 / delta), abs=1)
    finite, agnostic = (label_count(k, epsilon, delta, bound) for bound in ("finite", "agnostic"))
    assert 2**k * np.exp(-epsilon * finite) == pytest.approx(delta, rel=0.02)
    assert 2**k * 2 * np.exp(-2 * agnostic * (epsilon / 2) ** 2) == pytest.approx(delta, rel=0.02)


@pytest.mark.parametrize(("bound", "flips"), [("finite", 0), ("agnostic", 0.3)])
def test_the_union_erm_meets_theorem_9(bound, flips):
    rng, lines = np.random.default_rng(0), [AlgebraicSet([x - i], (x, y)) for i in range(6)]
    shares, truth = np.array([0.3, 0.2, 0.15, 0.15, 0.1, 0.1]), np.array([1, 1, -1, 1, -1, 1])

    def failure_rate(count):
        excess = []
        for _ in range(30):
            which = rng.choice(6, count, p=shares)
            union = union_erm(lines, np.c_[which, which], truth[which] * np.where(rng.random(count) < flips, -1, 1))
            excess.append((1 - 2 * flips) * shares @ (union.predict(np.c_[range(6), range(6)]) != truth))
        return np.mean(np.array(excess) > 0.15)

    assert failure_rate(label_count(6, 0.15, 0.1, bound)) <= 0.1 < failure_rate(2)


def test_the_lower_bound_is_at_most_a_quarter_of_the_chance_of_no_collision():
    for labels in range(20):
        distinct = np.prod(1 - np.arange(labels + 1) / 64)
        assert lower_bound(64, labels) <= distinct / 4
    assert (lower_bound(64, 0), lower_bound(64, 1), lower_bound(64, 11)) == (1 / 4, 63 / 256, 0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [((0, 0.1, 0.1), "components"), ((2, 0, 0.1), "epsilon"), ((2, 0.1, 5), "delta"), ((2, 0.1, 0.1, "pac"), "bound")],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        label_count(*arguments)
