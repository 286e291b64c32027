from dataclasses import replace

import numpy as np
import pytest

import algset


def sphere(size, centre=0.0, radius=1.0, noise=0.0):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(300, size))
    return rng.normal(radius * points / np.linalg.norm(points, axis=1, keepdims=True) + centre, noise)


def graph_of(*clouds, **options):
    """The intersections of sets that are fitted one by one, so that their order is known."""
    sets = tuple(algset.fit(points, degree=2) for points in clouds)
    return replace(algset.decompose(clouds[0], degree=2), _sets=sets).intersections(**options)


def edges(graph):
    return {(i, j): (edge["dimension"], edge["exact"]) for i, j, edge in graph.edges(data=True)}


def test_exact_spheres_cross_touch_or_miss():
    graph = graph_of(sphere(3), sphere(3, [1, 0, 0]), sphere(3, [3, 0, 0]), budget=600)
    assert edges(graph) == {(0, 1): (1, True), (1, 2): (0, True)}
    assert graph.graph["unknown"] == []
    assert dict(graph.nodes(data="dimension")) == {0: 2, 1: 2, 2: 2}


@pytest.mark.parametrize("size", [2, 3])
def test_fitted_sets_that_cross_get_an_edge_that_is_not_exact(size):
    graph = graph_of(sphere(size, 0.123, np.e / 2, 0.003), sphere(size, np.pi / 4, np.sqrt(1.37), 0.003))
    assert edges(graph) == {(0, 1): (size - 2, False)}


@pytest.mark.parametrize("gap", [0, 1])
def test_fitted_sets_that_touch_or_lie_apart_are_unknown(gap):
    graph = graph_of(sphere(2, 0, np.e, 0.003), sphere(2, [np.e + np.pi + gap, 0], np.pi, 0.003))
    assert (edges(graph), graph.graph["unknown"]) == ({}, [(0, 1)])


def test_without_time_for_proofs_nothing_is_called_exact():
    assert edges(graph_of(sphere(2), sphere(2, [1, 0]), budget=0)) == {(0, 1): (0, False)}
