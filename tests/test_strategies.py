import pandas as pd
import pytest
import sympy as sp
from hypothesis import HealthCheck, find, given, settings
from sympy.abc import x, y, z

import algset
from algset import AlgebraicSet
from algset.strategies import (
    SampledUnion,
    affine_changes,
    graphs,
    ideals,
    irreducible_sets,
    polynomials,
    rational_sets,
    sampled_unions,
)

SPACE = (x, y, z)
SEEDED = settings(
    derandomize=True, database=None, deadline=None, max_examples=30, suppress_health_check=list(HealthCheck)
)


@SEEDED
@given(polynomials(SPACE, max_degree=2))
def test_polynomials_keep_their_degree_bound(f):
    assert 1 <= sp.Poly(f, *SPACE, domain="QQ").total_degree() <= 2


@SEEDED
@given(affine_changes(SPACE))
def test_affine_changes_are_invertible(change):
    determinant = sp.Matrix([change[variable] for variable in SPACE]).jacobian(SPACE).det()
    assert determinant.is_Integer
    assert determinant != 0


@SEEDED
@given(graphs(SPACE, dimension=2))
def test_graphs_have_the_dimension_asked_for(surface):
    assert surface.ideal.dimension == surface.dimension == 2


@SEEDED
@given(irreducible_sets(SPACE))
def test_irreducible_sets_are_their_own_one_component(zeros):
    assert [component.ideal for component in zeros.components()] == [zeros.ideal]
    assert zeros.irreducibility("complex").status == "irreducible"


def test_some_ideals_are_not_radical():
    search = settings(SEEDED, max_examples=500, phases=["generate"])
    ideal = find(ideals((x, y)), lambda ideal: ideal.radical() != ideal, settings=search)
    assert any(f not in ideal for f in ideal.radical().generators)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: polynomials(SPACE, max_degree=0), "max_degree"),
        (lambda: graphs(SPACE, dimension=3), "below the number of variables"),
        (lambda: irreducible_sets([x]), "at least two variables"),
        (lambda: ideals([]), "no variables"),
    ],
)
def test_bad_arguments_are_refused_at_once(call, words):
    with pytest.raises(ValueError, match=words):
        call()


@SEEDED
@given(rational_sets(SPACE, dimension=2))
def test_rational_sets_are_irreducible_without_their_parametrisation(surface):
    assert AlgebraicSet(surface.generators, SPACE).components() == (surface,)
    assert surface.dimension == 2


@settings(SEEDED, max_examples=10)
@given(sampled_unions(rational_sets(SPACE), max_components=2))
def test_sampled_unions_have_their_points_on_their_components(case):
    assert set(case.union.components()) == set(case.components)
    for label, component in enumerate(case.components):
        points = pd.DataFrame(case.points[case.labels == label], columns=["x", "y", "z"])
        assert algset.fit(points, degree=2).exact() == component


def test_a_failing_example_can_be_pasted_back():
    seen = []

    @settings(SEEDED, phases=["generate"])
    @given(sampled_unions(irreducible_sets(SPACE), size=1))
    def fails(case):
        seen.append(case)
        assert len(case.components) < 2

    with pytest.raises(AssertionError) as failure:
        fails()
    call = next(note for note in failure.value.__notes__ if "fails(" in note).partition(": ")[2]
    names = vars(sp) | {"AlgebraicSet": AlgebraicSet, "SampledUnion": SampledUnion, "x": x, "y": y, "z": z}
    assert eval(call, names | {"fails": lambda case: case}) == seen[-1]
