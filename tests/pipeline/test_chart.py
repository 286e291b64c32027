"""Many columns of mere noise hide nothing."""

import numpy as np
import pytest

import algset


def embedded(rng, points, columns):
    return points @ np.linalg.qr(rng.normal(size=(columns, points.shape[1])))[0].T


@pytest.mark.parametrize("columns", [100, 600])
def test_a_circle_and_a_plane_in_many_columns(columns):
    rng = np.random.default_rng(0)
    angles = rng.uniform(0, 2 * np.pi, 400)
    parts = np.c_[np.cos(angles), np.sin(angles)], rng.normal(size=(300, 2))
    clean = np.vstack([embedded(rng, part, columns) for part in parts])
    result = algset.decompose(rng.normal(clean, 0.001)[::2], 2)
    assert [each.shape.kind for each in result] == ["circle", "plane"]
    assert [each.noise for each in result] == pytest.approx([0.001] * 2, rel=0.1)
    assert np.mean(result.predict(rng.normal(clean, 0.001)[1::2]) == np.repeat([0, 1], [200, 150])) > 0.98
    assert (result.predict(rng.normal(clean[:20], 0.1)) == -1).all()
