import numpy as np
import pytest

import algset
from algset.results.pieces import pieces


@pytest.mark.parametrize("dimension", [1, 2, 3])
@pytest.mark.parametrize("count", [1, 3, 40, 500, 30_000])
def test_chance_gaps_make_no_pieces(dimension, count):
    assert not pieces(np.random.default_rng(0).random((count, dimension))).any()


def test_neither_a_stray_nor_a_difference_in_density_matters():
    rng = np.random.default_rng(0)
    dense, sparse = rng.random((3000, 2)), rng.random((200, 2)) + np.array([1.3, 0])
    labels = pieces(np.r_[sparse, dense, [[1.15, 0.5], [np.nan, 0]]])
    assert labels[:3200].tolist() == [1] * 200 + [0] * 3000
    assert labels[-2] >= 0 > labels[-1]


def test_two_coplanar_faces_are_one_component_in_two_pieces():
    rng = np.random.default_rng(0)
    faces = rng.random((900, 3)) * [1, 1, 0] + np.repeat([[0, 0, 0], [1.5, 0, 0]], [500, 400], axis=0)
    points = np.r_[rng.normal(faces, 0.002), [[0, 0, 5]]]
    result = algset.decompose(points, 2)
    assert len(result) == 1
    assert np.array_equal(result.pieces(points), np.where(result.labels < 0, -1, np.arange(901) >= 500))
