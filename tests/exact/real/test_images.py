import pickle
from dataclasses import replace

import numpy as np
import pytest
import sympy as sp
from sympy.abc import s, t, u, v, x, y, z

from algset import AlgebraicSet, Ideal
from algset.exact.certificates.evidence import Parametrisation

CIRCLE = [(1 - t**2) / (1 + t**2), 2 * t / (1 + t**2)]


def test_base_points_add_nothing_to_the_image():
    assert Ideal.from_parametrisation([s**2 / t, t**2 / s, s], (x, y, z)) == Ideal([x**2 * y - z**3])


def test_a_component_within_the_poles_has_no_image():
    assert Ideal([x * (y - 1)]).image([1 / x, y], (u, v)) == Ideal([v - 1], (u, v))


def test_the_image_of_a_real_set_is_that_of_its_real_points():
    assert AlgebraicSet([x**2 + y**2]).image([x + 1], [u]).points() == ((1,),)
    assert Ideal([x**2 + y**2]).image([x + 1], [u]).dimension == 1
    assert AlgebraicSet([x**2 + 1]).image([x], [u]).dimension == -1
    assert AlgebraicSet([x - sp.sqrt(2) * y]).image([sp.sqrt(3) * x / y], [u]).points() == ((sp.sqrt(6),),)


@pytest.mark.parametrize("field", ["rational", "complex", "real"])
def test_a_parametrisation_is_a_certificate(field):
    verdict = pickle.loads(pickle.dumps(AlgebraicSet.from_parametrisation(CIRCLE, (x, y)))).irreducibility(field)
    assert (verdict.status, verdict.certificate, verdict.verify()) == (
        "irreducible",
        Parametrisation(tuple(CIRCLE)),
        True,
    )
    for other in ((t, t**2), (sp.S.One, sp.S.Zero), (s, t), (t,)):
        assert not replace(verdict, certificate=Parametrisation(other)).verify()


def test_a_parametrisation_of_one_component_proves_nothing():
    verdict = AlgebraicSet([x * (x**2 + y**2 - 1)]).irreducibility()
    assert not replace(verdict, status="irreducible", certificate=Parametrisation(tuple(CIRCLE))).verify()


@pytest.mark.parametrize(
    "ellipse",
    [
        lambda: AlgebraicSet([x**2 + (y / 1000) ** 2 - 1]),
        lambda: AlgebraicSet.from_parametrisation([CIRCLE[0], 1000 * CIRCLE[1]], (x, y)),
    ],
)
def test_a_sample_covers_a_long_ellipse(ellipse):
    points = ellipse().sample(600) / [1, 1000]
    assert np.hypot(*points.T) == pytest.approx(1)
    assert np.histogram(points[:, 1], 6, (-1, 1))[0].min() > 20


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: Ideal.from_parametrisation([1 / ((t + 1) * t - t**2 - t), t], (x, y)), "denominator"),
        (lambda: Ideal.from_parametrisation([sp.sqrt(2) * t, t], (x, y)), "over Q"),
        (lambda: Ideal([x]).image([t], [y]), "uses t"),
        (lambda: AlgebraicSet([x]).image([x], [u, v]), "1 coordinates"),
    ],
)
def test_bad_maps_are_refused(call, words):
    with pytest.raises(ValueError, match=words):
        call()


@pytest.mark.parametrize(
    "coordinates",
    [
        (t**5 - 3 * t, t**4 + t),
        (t**2, t**4 + t**2),
        (3 * t / (1 + t**3), 3 * t**2 / (1 + t**3)),
        ((t**2 - 1) / (t - 1), (t**3 - t) / (t**2 + t) ** 2),
        (1 / t, sp.Rational(2, 3)),
        (0, t**3),
        ((2 * t**2 + 2) / (t**2 + 1), (t**2 - 1) / ((t - 1) * (t + 1))),
    ],
)
def test_a_plane_curve_has_the_ideal_that_elimination_from_space_gives(coordinates):
    """The plane curve comes from a resultant, and the curve in space from a Gröbner basis."""
    in_space = Ideal.from_parametrisation([*coordinates, t], (x, y, z))
    assert Ideal.from_parametrisation(coordinates, (x, y)).generators == in_space.eliminate([z]).generators
