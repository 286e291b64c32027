import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
import sympy
from scipy import stats
from scipy.spatial import KDTree

from algset import datasets
from algset.datasets import catalogue, unions

GENERATORS = [datasets.torus_and_cylinder, datasets.five_surfaces, datasets.graphs, datasets.random_union]
PIECES = [piece for families in unions.FAMILIES.values() for family in families for piece in family]


def values(equation, points):
    return sympy.lambdify(equation.gens, (equation.as_expr() / equation.max_norm()).n())(*points.T)


@pytest.mark.parametrize("generate", GENERATORS)
def test_points_satisfy_the_equations_of_their_own_label_only(generate):
    data = generate(outliers=0.1)
    for label, equations in enumerate(data.equations):
        residuals = np.max([abs(values(f, data.points)) for f in equations], axis=0)
        assert np.array_equal(residuals < 1e-12, data.labels == label)
        assert tuple(f.total_degree() for f in equations) == data.degrees[label]


@pytest.mark.parametrize("standard", PIECES, ids=lambda piece: piece.name)
def test_a_moved_piece_has_its_stated_dimension_and_degrees(standard):
    piece = standard.moved(scale=Fraction(3, 4), turn=(3, 1, 2, 5) if standard.columns == 3 else (3, 0, 0, 5), shift=1)
    points, equations = piece.sample(50, np.random.default_rng(0)), piece.equations()
    assert max(abs(values(f, points)).max() for f in equations) < 1e-12
    assert tuple(f.total_degree() for f in equations) == piece.degrees
    assert all(f.domain == sympy.QQ and f.is_irreducible for f in equations)
    jacobian = [[float(f.diff(x)(*points[0]) / f.max_norm()) for x in f.gens] for f in equations]
    assert np.linalg.matrix_rank(jacobian, tol=1e-9) == piece.columns - piece.dimension


@pytest.mark.parametrize("generate", GENERATORS)
def test_a_seed_gives_one_shuffled_sample_of_the_size_asked(generate):
    first, again, other = (generate(501, noise=0.01, outliers=0.2, random_state=seed) for seed in (1, 1, 2))
    assert np.array_equal(first.points, again.points)
    assert not np.array_equal(first.points, other.points)
    assert (len(first.points), np.sum(first.labels == -1)) == (501, 100)
    assert np.mean(np.diff(first.labels) != 0) > 0.4


def test_points_are_uniform_in_area():
    heights = catalogue.ELLIPSOID.sample(3000, np.random.default_rng(0))[:, 2]
    assert stats.kstest(heights, stats.uniform(-1, 2).cdf).pvalue > 0.01  # Archimedes' hat-box theorem


def test_noise_is_the_deviation_of_each_coordinate():
    data = datasets.torus_and_cylinder(4000, noise=0.02)
    assert np.hypot(*data.points[data.labels == 1, 1:].T).std() == pytest.approx(0.02, rel=0.05)


@pytest.mark.parametrize("data", [datasets.five_surfaces(), *(datasets.random_union(random_state=s) for s in range(8))])
def test_each_piece_meets_another_and_has_enough_points(data):
    for label, dimension in enumerate(data.dimensions):
        own = data.labels == label
        assert own.sum() >= (200 if dimension == 1 else 600)
        assert KDTree(data.points[~own]).query(data.points[own])[0].min() < 0.1


def test_the_sets_of_a_random_union_do_not_depend_on_how_they_are_sampled():
    clean, dirty = datasets.random_union(pieces=4), datasets.random_union(300, pieces=4, noise=0.1, outliers=0.3)
    assert clean.equations == dirty.equations
    assert len(clean.equations) == 4


@pytest.mark.parametrize(
    "options",
    [{"count": 1}, {"count": 99.5}, {"noise": -1}, {"noise": np.nan}, {"outliers": 1}, {"pieces": 0}, {"columns": 11}],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} must"):
        datasets.random_union(**options)


@pytest.mark.parametrize("coefficients", [[], [[]], [[1, 0]], [[1, 2], [1, 2]]])
def test_graphs_are_distinct_and_of_their_stated_degree(coefficients):
    with pytest.raises(ValueError, match="coefficients must"):
        datasets.graphs(coefficients=coefficients)


def test_sampling_does_not_import_sympy():
    code = "import sys, algset.datasets as d; d.torus_and_cylinder().degree; print('sympy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize("columns", [4, 7, 10])
@pytest.mark.parametrize("options", [{}, {"shared": True}, {"mixed_units": True}])
def test_wide_pieces_satisfy_their_equations_with_the_rank_of_their_codimension(columns, options):
    data = datasets.random_union(100, pieces=4, columns=columns, random_state=columns, **options)
    spreads = data.points.std(axis=0)
    for label, equations in enumerate(data.equations):
        point = data.points[data.labels == label][0]
        assert tuple(f.total_degree() for f in equations) == data.degrees[label]
        jacobian = np.array([[float(f.diff(x)(*point)) for x in f.gens] for f in equations]) * spreads
        slopes = np.linalg.norm(jacobian, axis=1)
        assert np.abs([float(f(*point)) for f in equations] / slopes).max() < 1e-9
        assert np.linalg.matrix_rank(jacobian / slopes[:, None], tol=1e-9) == columns - data.dimensions[label]
