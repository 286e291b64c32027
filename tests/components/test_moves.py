"""Single moves of the search, from the wrong mixtures that they must mend."""

import numpy as np
import pytest
from scipy.stats import ortho_group

from algset.components.cloud import Background, Cloud
from algset.components.cyclides import rejoined
from algset.components.interaction import _clearest
from algset.components.irreducible import split
from algset.components.partition import from_partition
from algset.components.polish import reconsidered
from algset.components.precedence import nestings
from algset.components.search import _Climber
from algset.components.tidying import tidied
from algset.fitting.rules import Rules


def mixture_of(groups, degree):
    """Each group's best set, in a cloud of them all."""
    labels = np.repeat(range(len(groups)), [len(group) for group in groups])
    order = np.random.default_rng(0).permutation(len(labels))
    points = np.vstack(groups)[order]
    return from_partition(Cloud(points, Rules(degree, 1e-9), Background.around(points, 1e-9)), labels[order])


def test_a_product_of_four_lines_is_split_to_the_end():
    rng = np.random.default_rng(0)
    t = rng.uniform(-2, 2, 400)
    lines = np.c_[t, t * np.tile([1, -1, 0.3, -0.2], 100) + np.tile([0, 0.5, -1, 1], 100)]
    mixture = mixture_of([rng.normal(lines, 1e-4)], 4)
    assert [piece.system.degree for piece in split(mixture.cloud, mixture.components[0], [], rng)] == [1] * 4


def test_an_equation_that_one_outlier_broke_comes_back():
    rng = np.random.default_rng(0)
    turns = ortho_group.rvs(3, 300, random_state=rng)
    rotations = (turns * np.linalg.det(turns)[:, None, None]).reshape(-1, 9)
    mixture = mixture_of([np.r_[rotations, rng.uniform(-1, 1, (1, 9))]], 2)
    assert len(mixture.components[0].system.degrees) == 19
    assert len(reconsidered(mixture, 0).system.degrees) == 20


def test_the_halves_of_a_noisy_torus_are_one_cyclide():
    rng = np.random.default_rng(0)
    around, across = rng.uniform(0, 2 * np.pi, (2, 1000))
    ring = 2 + 0.7 * np.cos(across)
    torus = rng.normal(np.c_[ring * np.cos(around), ring * np.sin(around), 0.7 * np.sin(across)], 0.1)
    halves = mixture_of([torus[np.sin(across) > 0], torus[np.sin(across) <= 0]], 4)
    assert len(halves.components) == 2
    assert [component.system.degree for component in rejoined(halves, rng).components] == [4]


def test_a_plane_that_crosses_a_surface_in_heavy_noise_is_not_nested_in_it():
    rng = np.random.default_rng(0)
    angles, places = rng.uniform(0, 2 * np.pi, (900, 2)), rng.uniform(-1.1, 1.1, (400, 2))
    torus = np.c_[np.cos(angles), np.sin(angles)][:, [0, 2, 1, 3]]
    mixture = mixture_of([rng.normal(torus, 0.1), rng.normal(np.c_[places, places], 0.1)], 2)
    assert [component.system.degrees for component in mixture.components] == [(2, 2), ()]
    assert not list(nestings([component.density for component in mixture.components]))


def test_a_far_flat_does_not_hide_the_cut_between_two_near_ones():
    rng = np.random.default_rng(0)
    first, far, turn = rng.normal(size=(3, 4, 60))
    tracks = [np.c_[rng.normal(size=(60, 3)), np.ones(60)] @ flat for flat in (first, first + 0.01 * turn, far)]
    labels, _ = _clearest(rng.normal(np.vstack(tracks), 0.01), [2, 3, 4], 3, rng)
    assert sorted(np.unique(part).tolist() for part in np.split(labels, 3)) == [[0], [1], [2]]


def test_a_blob_is_no_component_though_it_outnumbers_the_true_one():
    rng = np.random.default_rng(0)
    line, blob = np.outer(rng.uniform(-1, 1, 80), (1, 1)), rng.normal(0, (0.7, 0.15), (120, 2))
    mixture = mixture_of([rng.normal(line, 0.002), blob], 1)
    assert len(mixture.components) == 2
    assert tidied(mixture).components == mixture.components[:1]


@pytest.mark.parametrize(("width", "seed"), [(2.8, 5), (2.5, 13)])
def test_tangent_conics_are_not_given_up_for_a_quartic_that_layers_their_noise(width, seed):
    rng = np.random.default_rng(seed)
    (a, b), t = rng.uniform(0, 2 * np.pi, (2, 200)), rng.uniform(-1.6, 1.6, 200)
    curves = np.c_[1.5 * np.cos(a), 1 + np.sin(a)], np.c_[t, t**2 / width], 0.7 * np.c_[np.cos(b), 1 + np.sin(b)]
    ellipse, parabola, circle = (rng.normal(curve, 0.025) for curve in curves)
    conics, layered = mixture_of([ellipse, parabola, circle], 4), mixture_of([np.r_[ellipse, parabola], circle], 4)
    assert layered.only_layers(conics)
    assert not conics.only_layers(layered)
    climber = _Climber(rng, lambda: None)
    for result in (climber.audited(conics), climber.crossed(conics, layered)):
        assert [component.system.degree for component in result.components] == [2, 2, 2]
