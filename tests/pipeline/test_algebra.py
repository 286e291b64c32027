"""Exact rows are solved exactly, and an exact form has the last word."""

from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

import algset
from algset.data.validation import open_points
from algset.fitting.families import General
from algset.fitting.spectrum import Sample, principal_frame, svd_spectrum
from algset.mixture.background import Background
from algset.mixture.density import Density
from algset.pipeline.findings import Findings, Part
from algset.pipeline.job import Job
from algset.pipeline.labelling import labelled
from algset.polynomials.system import System

x, y = sp.symbols("x0 x1")


@pytest.mark.parametrize("dtype", [int, float])
def test_integers_that_span_ten_orders_of_magnitude_are_exact(dtype):
    n = np.arange(50)
    points = np.c_[n, np.cumsum(n**5)].astype(dtype)
    (component,) = algset.decompose(points, 6)
    for found in (component, algset.fit(points, 6)):
        assert (found.count, found.degrees) == (50, (6,))
        assert found.exact().ideal == algset.Ideal([2 * x**6 + 6 * x**5 + 5 * x**4 - x**2 - 12 * y])
        assert "exact, irreducible (checked)" in repr(found)


def test_the_branches_of_a_program_are_parted_although_their_product_is_above_the_degree():
    n = np.arange(1, 60)
    result = algset.decompose(np.r_[np.c_[n, n**3], np.c_[n, -(n**2) - 7]], 3)
    assert {each.exact().generators for each in result} == {(x**3 - y,), (x**2 + y + 7,)}


def test_a_table_of_products_is_a_surface_although_one_column_dwarfs_the_others():
    a, b = np.random.default_rng(0).integers(1, 1000, (2, 300))
    assert [(each.dimension, each.degrees) for each in algset.decompose(np.c_[a, b, a * b])] == [(2, (2,))]


@pytest.mark.parametrize("radius", [4, 10, 300])
def test_rounded_points_of_a_circle_are_not_exact(radius):
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, 200)
    found = algset.fit(np.rint(radius * np.c_[np.cos(angles), np.sin(angles)]), 2)
    assert found.shape.radius == pytest.approx(radius, abs=0.2)
    assert "checked" not in repr(found)


@pytest.mark.parametrize("rare", [20, 3000])
def test_an_exact_form_of_fractions_holds_on_every_row(rare):
    rows = [(Fraction(k, 5000),) * 2 for k in range(5000)]
    rows += [(Fraction(k, rare), 1 - Fraction(k, rare)) for k in range(rare)]
    assert algset.fit(rows, 2).exact().ideal == algset.Ideal([sp.expand((x - y) * (x + y - 1))])


def test_one_row_off_the_set_leaves_no_exact_form():
    rows = [(Fraction(k, 6000),) * 2 for k in range(6000)]
    assert algset.fit([*rows, (Fraction(1, 3), Fraction(1, 3) + Fraction(1, 10**12))], 1).exact() is None


@pytest.mark.parametrize("balls", [6, 8])
def test_exact_rows_of_the_hard_family_give_its_two_curves(balls):
    member = algset.theory.HardFamily(balls).member([1, -1, -1, 1, 1, -1, 1, -1][:balls])
    points, labels = member.sample(400)
    result = algset.decompose(points, balls - 1)
    assert len(result) == 2
    assert len(set(zip(labels, result.labels, strict=True))) == 2
    assert all(each.exact() in member.curves for each in result)


def test_a_form_from_floats_is_said_to_be_inferred():
    angles = np.linspace(0, 6, 50)
    assert "exact, irreducible (inferred)" in repr(algset.fit(np.c_[np.cos(angles), np.sin(angles)]))


@pytest.mark.parametrize("noise", [0, 1e-4])
def test_a_component_whose_form_is_reducible_is_split_and_relabelled(noise):
    """Two circles are the intersection of a sphere and a cylinder."""
    angles, heights = np.random.default_rng(0).uniform(0, 2 * np.pi, 300), np.repeat([1, -1], [200, 100])
    points = np.random.default_rng(1).normal(np.c_[np.cos(angles), np.sin(angles), heights], noise)
    job = Job.of(open_points(points), 2, None, None, None, 0)
    weights = np.full(300, 1 / 300)
    frame = principal_frame(job.inside, weights)
    system = System(frame, svd_spectrum(Sample(frame, job.inside, weights), 2).coefficients[:, :2], (2, 2), 2)
    density = Density.around(system, job.inside, max(job.rules.floor, noise))
    background = Background.around(job.inside, job.rules.floor)
    whole = Part(density, 1.0, job.sample, 1000.0, 300, General(2).model(system))
    result = labelled(job, Findings([whole], background, np.full(len(background), 1e-4), job.sample[:0]), 2)
    assert [(each.degrees, each.shape.kind) for each in result] == [((1, 2), "circle")] * 2
    assert np.array_equal(result.labels, heights < 0)
