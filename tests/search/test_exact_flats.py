"""A noisy set in an exact flat is that set, and a narrow face of a part is still a face."""

import numpy as np
import pytest

import algset


@pytest.fixture(params=range(2))
def rng(request):
    return np.random.default_rng(request.param)


def sphere(rng, columns, noise):
    points = rng.normal(size=(400, columns))
    return rng.normal(points / np.linalg.norm(points, axis=1, keepdims=True), noise)


def kinds(result):
    return sorted(each.shape.kind for each in result)


@pytest.mark.parametrize("noise", [0.002, 0.03])
@pytest.mark.parametrize(("columns", "kind"), [(2, "circle"), (3, "sphere")])
def test_a_column_for_the_group_does_not_hide_the_set_of_each(rng, columns, kind, noise):
    groups = [np.c_[sphere(rng, columns, noise) * (1 + group), np.full(400, group)] for group in range(2)]
    result = algset.decompose(np.vstack(groups))
    assert kinds(result) == [kind] * 2
    assert sorted(each.shape.radius for each in result) == pytest.approx([1, 2], abs=0.01)
    assert result.outliers < 8


def test_drawings_in_planes_that_cross_are_curves(rng):
    points = np.r_[np.c_[sphere(rng, 2, 0.01), np.zeros(400)], np.c_[np.zeros(400), sphere(rng, 2, 0.01)] + 0.3]
    assert kinds(algset.decompose(points)) == ["circle"] * 2


def test_a_narrow_face_beside_a_filled_one_is_a_plane(rng):
    rim, plate = np.c_[sphere(rng, 2, 0.02), np.ones(400)], np.c_[rng.uniform(-1, 1, (900, 2)), np.zeros(900)]
    assert kinds(algset.decompose(np.r_[rim, plate])) == ["plane"] * 2


def test_slices_at_set_values_have_a_note_whose_hint_gives_the_whole(rng):
    doses = np.repeat(np.linspace(-1, 1, 7), 50)
    points = np.c_[doses, rng.normal(doses**2, 0.02)]
    assert "one value of x0" in algset.decompose(points).notes[0]
    assert [each.degrees for each in algset.decompose(points, dimension=1, noise=0.02)] == [(2,)]
