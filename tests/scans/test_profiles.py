"""Narrow faces of parts, which are found as lines and arcs in a section."""

import numpy as np
import pytest

import algset
from algset.scans.sections import Section


def turned(rng, profile, count):
    """Points spread evenly over the surface that (radius, height) = profile(t) sweeps out, if t is its arc length."""
    radii, heights = profile(rng.random(3 * count))
    kept = np.flatnonzero(rng.random(3 * count) < radii / radii.max())[:count]
    angles = rng.uniform(0, 2 * np.pi, len(kept))
    return np.c_[radii[kept] * np.cos(angles), radii[kept] * np.sin(angles), heights[kept]]


def pin(rng):
    """A shaft with a flat end at the bottom, and a narrow fillet round to its top."""
    return [
        turned(rng, lambda t: (np.full_like(t, 10), 20 * t), 2500),
        turned(rng, lambda t: (10 * t, np.zeros_like(t)), 620),
        turned(rng, lambda t: (8.8 + 1.2 * np.cos(t * np.pi / 2), 20 + 1.2 * np.sin(t * np.pi / 2)), 230),
        turned(rng, lambda t: (8.8 * t, np.full_like(t, 21.2)), 480),
    ]


def posed(rng, parts, noise):
    return rng.normal(np.vstack(parts), noise) @ np.linalg.qr(rng.normal(size=(3, 3)))[0] + 50


@pytest.mark.parametrize("shapes", [None, ("plane", "cylinder", "torus")])
def test_a_narrow_fillet_is_a_torus_of_its_own(rng, shapes):
    result = algset.decompose(posed(rng, pin(rng), 0.005), shapes=shapes)
    assert [each.shape and each.shape.kind for each in result] == ["cylinder", "plane", "plane", "torus"]
    assert result[3].shape.radii == pytest.approx([8.8, 1.2], abs=0.02)


def test_sparse_grooves_are_found_along_their_neighbours_direction(rng):
    centres = np.arange(-12, 13, 6)
    plate = rng.uniform([-16, 0, 0], [16, 30, 0], (3000, 3))
    plate = plate[np.abs(plate[:, :1] - centres).min(axis=1) > 0.7]
    side = rng.uniform([16, 0, -10], [16, 30, 0], (900, 3))
    angles = rng.uniform(0, np.pi, (len(centres), 90))
    grooves = [
        np.c_[centre + 0.7 * np.cos(own), rng.uniform(0, 30, 90), -0.7 * np.sin(own)]
        for centre, own in zip(centres, angles, strict=True)
    ]
    result = algset.decompose(posed(rng, [plate, side, *grooves], 0.004))
    assert [each.shape and each.shape.kind for each in result] == ["plane"] * 2 + ["cylinder"] * 5
    assert [each.shape.radius for each in list(result)[2:]] == pytest.approx([0.7] * 5, abs=0.01)


def test_a_surface_of_revolution_is_its_profile_in_the_meridian(rng):
    fillet, shift = pin(rng)[2], np.array([1.0, 2, 3])
    meridian = Section(np.array([0.0, 0, 1]), shift)
    assert np.linalg.norm(meridian.project(fillet + shift) - (8.8, 20), axis=1) == pytest.approx(1.2)
    assert meridian.swept(fillet + shift, False).system.descend(fillet + shift).distances.max() < 1e-8
    assert meridian.is_like(Section(np.array([0.0, 0, -1]), np.add(shift, (0, 0, 5))), 1e-6)
    assert not meridian.is_like(Section(meridian.direction, np.add(shift, (0.1, 0, 0))), 1e-2)
    assert not meridian.is_like(Section(meridian.direction), 1e-2)
