import numpy as np
import pytest

from algset.classification.votes import count_votes


def test_a_set_without_rows_spoils_no_vote():
    counts = count_votes(np.eye(4)[:2], np.array([100, 50, 0]), np.array([0, 1]))
    assert counts == pytest.approx(np.eye(4)[:, :2])
