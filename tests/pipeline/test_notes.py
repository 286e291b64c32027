"""What is no algebraic set comes back as nothing or with a note, and what is one has none."""

import numpy as np
import pytest

import algset

ALONG = np.linspace(0, 1, 400)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def ring(rng, radius=1.0, count=150):
    angles = rng.uniform(0, 2 * np.pi, count)
    return radius * np.c_[np.cos(angles), np.sin(angles)]


def says(result, words):
    return any(words in note for note in result.notes)


def test_pieces_of_a_sine_join_end_to_end(rng):
    assert says(algset.decompose(rng.normal(np.c_[19 * ALONG, np.sin(19 * ALONG)], 0.02)), "end to end")


@pytest.mark.parametrize("shift", [(1, 0.3), (4, 0), (0, 2)], ids=["cross", "touch at the ends", "touch at the sides"])
def test_ellipses_that_cross_or_touch_do_not_join(rng, shift):
    points = np.r_[ring(rng, count=300) * (2, 1), ring(rng, count=300) * (2, 1) + shift]
    result = algset.decompose(rng.normal(points, 0.003), 2)
    assert (len(result), result.notes) == (2, ())


def test_unrelated_columns_are_a_flat_along_the_axes(rng):
    table = rng.normal([40, 5e4], [12, 1.5e4], (300, 2))
    assert says(algset.decompose(table), "x0 varies far less")
    assert not algset.decompose(rng.normal(np.c_[ALONG, ALONG], 0.01)).notes


@pytest.mark.parametrize(("radii", "bore"), [((1, 1, 1), True), ((1, 1.3, 1.6), False)])
def test_rings_on_one_cylinder(rng, radii, bore):
    points = np.vstack([np.c_[ring(rng, radius), np.full(150, height)] for height, radius in enumerate(radii)])
    result = algset.decompose(rng.normal(points, 0.002), 2)
    assert len(result) == 3
    assert says(result, "3 of the circles lie on one cylinder") == bore


def test_skewed_and_binary_tables_have_no_components(rng):
    for table in (rng.lognormal(size=(600, 3)), rng.integers(0, 2, (500, 6))):
        assert not len(algset.decompose(table))


@pytest.mark.parametrize("seed", range(4))
def test_pieces_of_a_spiral_join_though_each_has_several_turns(seed):
    spiral = ALONG[:, None] * np.c_[np.cos(19 * ALONG), np.sin(19 * ALONG)]
    assert says(algset.decompose(np.random.default_rng(seed).normal(spiral, 0.005)), "end to end")
