import numpy as np
import pytest

from algset.safe import responsibilities, risk

LOSSES = ["logistic", "exponential", "hinge", "quadratic", "absolute"]


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("score", [-1, -0.7, 0, 0.2, 1, -2.5, 3])
def test_responsibilities_leave_the_score_where_it_is(loss, score):
    def expected_loss(s, q):
        return risk([s], [[0]], [1], [[1]], [q], loss=loss, alpha=0)

    def is_minimum(q):
        return all(expected_loss(score + step, q) >= expected_loss(score, q) - 1e-12 for step in (-1e-4, 1e-4))

    (q,) = responsibilities([score], loss=loss)
    if np.isnan(q):
        assert not any(map(is_minimum, np.linspace(0, 1, 21)))
    else:
        assert is_minimum(q)


@pytest.mark.parametrize("loss", LOSSES[:3])
def test_a_decreasing_loss_has_responsibilities_at_any_score(loss):
    assert responsibilities([-1e6, 1e6], loss=loss).tolist() == [0, 1]


def test_an_unknown_loss_is_answered_with_the_known_ones():
    with pytest.raises(ValueError, match="'hinge'"):
        responsibilities([0], loss="huber")
