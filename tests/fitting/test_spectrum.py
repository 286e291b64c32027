"""The vanishing polynomials of a sample, by the singular value decomposition and by vanishing component analysis."""

import numpy as np
import pytest
from scipy.linalg import subspace_angles
from scipy.stats import special_ortho_group, uniform_direction

from algset import fit
from algset.fitting.spectrum import Sample, ideal_basis, joined, principal_frame, svd_spectrum
from algset.fitting.vca import vca_spectrum

SOLVERS = pytest.mark.parametrize("solver", [svd_spectrum, vca_spectrum])
U, V = np.random.default_rng(0).uniform(-np.pi, np.pi, (2, 400))
# Each set's points, its dimension, and the degrees of the minimal generators of its ideal.
SETS = {
    "line": (np.c_[U, 2 * U + 1, -U], 1, (1, 1)),
    "circle in space": (np.c_[np.cos(U), np.sin(U), np.cos(U) + 2], 1, (1, 2)),
    "node": (np.c_[U**2 / 4 - 1, U**3 / 8 - U / 2], 1, (3,)),
    "twisted cubic": (np.c_[U / 2, U**2 / 4, U**3 / 8], 1, (2, 2, 2)),
    "Viviani's curve": (np.c_[1 + np.cos(2 * U), np.sin(2 * U), 2 * np.sin(U)], 1, (2, 2)),
    "sphere": (uniform_direction(3).rvs(400, random_state=0), 2, (2,)),
    "torus": (np.c_[(3 + np.cos(V)) * np.cos(U), (3 + np.cos(V)) * np.sin(U), np.sin(V)], 2, (4,)),
    "flat torus": (np.c_[np.cos(U), np.sin(U), np.cos(V), np.sin(V)], 2, (2, 2)),
    "SO(3)": (special_ortho_group.rvs(3, 400, random_state=0).reshape(-1, 9), 3, (2,) * 20),
}


def sample(name, noise=0.0):
    points, weights = SETS[name][0], np.full(400, 1 / 400)
    points = points + np.random.default_rng(1).normal(0, noise, points.shape)
    return Sample(principal_frame(points, weights), points, weights)


@SOLVERS
@pytest.mark.parametrize("name", ["node", "twisted cubic", "torus", "SO(3)"])
def test_exactly_the_generators_vanish(solver, name):
    degrees = SETS[name][2]
    distances = solver(sample(name), degrees[0], None).distances
    assert distances[len(degrees) - 1] < 1e-12
    assert distances[len(degrees)] > 1e-2


@SOLVERS
@pytest.mark.parametrize("name", ["node", "sphere", "torus"])
@pytest.mark.parametrize("noise", [1e-9, 0.01])
def test_a_singular_value_is_the_noise_in_the_points_own_units(solver, name, noise):
    assert solver(sample(name, noise), SETS[name][2][0], None).distances[0] == pytest.approx(noise, rel=0.15)


@SOLVERS
@pytest.mark.parametrize("name", ["sphere", "twisted cubic"])
def test_multiples_of_known_equations_are_left_out(solver, name):
    given, count = sample(name), len(SETS[name][2])
    known = joined(None, given.frame, solver(given, 2, None).coefficients[:, :count], 2, 3 - SETS[name][1])
    assert solver(given, 4, known).distances[0] > 1e-3


def test_the_ideal_of_the_twisted_cubic_has_its_hilbert_function():
    given = sample("twisted cubic", 1e-4)
    known = joined(None, given.frame, svd_spectrum(given, 2).coefficients[:, :3], 2, 2)
    for degree in (2, 3, 4):
        monomials, multiples = ideal_basis(known, degree).shape
        assert monomials - multiples == 3 * degree + 1


@pytest.mark.parametrize("name", ["twisted cubic", "torus", "SO(3)"])
def test_both_solvers_span_the_same_equations(name):
    given, degrees = sample(name), SETS[name][2]
    spans = (solver(given, degrees[0]).coefficients[:, : len(degrees)] for solver in (svd_spectrum, vca_spectrum))
    assert subspace_angles(*spans).max() < 1e-10


@pytest.mark.parametrize("name", SETS)
@pytest.mark.parametrize("noise", [0, 0.01])
def test_fit_finds_the_same_set_by_either_method(name, noise):
    truth, dimension, degrees = SETS[name]
    points = sample(name, noise).points
    svd, vca = (fit(points, 2 if name == "SO(3)" else 4, method=method) for method in ("svd", "vca"))
    for found in (svd, vca):
        assert (found.dimension, found.degrees) == (dimension, degrees)
        assert found.noise == pytest.approx(noise, rel=0.15, abs=1e-10)
        assert found.distances(truth).mean() < 0.4 * noise * np.sqrt(truth.shape[1] - dimension) + 1e-9
    assert vca.distances(svd.sample(100)).mean() < noise / 10 + 1e-9
