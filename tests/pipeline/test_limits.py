"""``decompose`` on clouds at the edge of what is valid, and under a budget."""

import io
import sys
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import algset
from algset.data import progress


@st.composite
def degenerate_clouds(draw):
    """Parts that are flat, repeated, rounded, tiny or far away, with few rows or many."""
    rng, columns = np.random.default_rng(draw(st.integers(0, 2**32))), draw(st.integers(2, 5))
    parts = []
    for _ in range(draw(st.integers(1, 3))):
        count, span = draw(st.sampled_from([1, 2, 3, 5, 9, 14, 40, 120])), draw(st.integers(0, columns))
        inside = rng.normal(size=(count, span))
        if span > 1 and draw(st.booleans()):
            inside /= np.linalg.norm(inside, axis=1, keepdims=True)
        axes = np.eye(span, columns) if draw(st.booleans()) else rng.normal(size=(span, columns))
        size, noise = draw(st.sampled_from([1, 1, 1e-7, 1e5])), draw(st.sampled_from([0, 0, 1e-13, 1e-3]))
        part = size * rng.normal(inside @ axes, noise) + draw(st.sampled_from([0, 1])) * rng.normal(size=columns)
        parts.append(np.repeat(part, draw(st.sampled_from([1, 1, 6])), axis=0))
    points = np.vstack(parts) + draw(st.sampled_from([0, 0, 4e6]))
    return draw(st.sampled_from([points, points, np.round(3 * points), points.astype(np.float32)]))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(degenerate_clouds(), st.sampled_from([1, 2, 4]))
def test_no_valid_cloud_raises(points, degree):
    result = algset.decompose(points, degree)
    assert np.bincount(result.labels + 1, minlength=len(result) + 1).tolist() == [
        result.outliers,
        *(component.count for component in result),
    ]


def test_a_clean_scene_far_from_the_origin_is_found():
    points = np.add(algset.datasets.torus_and_cylinder().points, (5e5, 4e6, 100))
    assert sorted(component.shape.kind for component in algset.decompose(points)) == ["cylinder", "torus"]


def test_a_spent_budget_has_a_note_and_an_ample_one_changes_nothing():
    points = algset.datasets.graphs(noise=0.01).points
    spent, ample = (algset.decompose(points, budget=budget) for budget in (1e-9, 1e6))
    assert "budget" in spent.notes[0]
    assert len(spent.labels) == len(points)
    assert not ample.notes
    assert np.array_equal(ample.labels, algset.decompose(points).labels)


@pytest.mark.parametrize("budget", [0, -1, float("nan"), "1", True])
def test_a_budget_is_a_positive_number_of_seconds(budget):
    with pytest.raises((TypeError, ValueError), match="budget"):
        algset.decompose(np.eye(3), budget=budget)


def test_work_that_reports_nothing_still_shows_its_time(monkeypatch):
    screen = io.StringIO()
    screen.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0.01)
    with progress.working("Decomposing"):
        for _ in range(600):
            if "Decomposing: " not in screen.getvalue():
                time.sleep(0.05)
    assert "Decomposing: 00:" in screen.getvalue()
