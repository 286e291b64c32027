"""A component whose exact form is a union is split."""

import numpy as np
import pytest

import algset
from algset.data.validation import open_points
from algset.fitting.families import General
from algset.fitting.spectrum import Sample, principal_frame, svd_spectrum
from algset.mixture.background import Background
from algset.mixture.density import Density
from algset.pipeline.findings import Findings, FoundSet
from algset.pipeline.job import Job
from algset.pipeline.labelling import labelled
from algset.polynomials.system import System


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
    whole = FoundSet(density, 1.0, job.sample, 1000.0, 300, General(2).model(system))
    result = labelled(job, Findings([whole], background, np.full(len(background), 1e-4), job.sample[:0]), 2)
    assert [(each.degrees, each.shape.kind) for each in result] == [((1, 2), "circle")] * 2
    assert np.array_equal(result.labels, heights < 0)
