"""Tangent spaces and singular points. Both rest on all the polynomials that vanish on a set, not on its generators."""

from collections.abc import Sequence
from itertools import combinations

import sympy as sp

from ..arithmetic import Point, coefficients, ring, substituted
from ..groebner.monomials import unit
from .equations import Equations, common_ideal
from .jacobians import singular_minors


def passes_through(equations: Equations, point: Point) -> bool:
    return all(substituted(f, enumerate(point)) in equations.field for f in equations.ideal.generators)


def tangent_basis(components: Sequence[Equations], point: Point) -> sp.Matrix:
    """Columns that span the kernel of the Jacobian, at a point of the union of the components."""
    local = common_ideal([component for component in components if passes_through(component, point)])
    size = len(point)
    directions = ring(local.ideal.count).gens()[:size]
    differentials = local.having(
        sum((substituted(f.derivative(v), enumerate(point)) * x for v, x in enumerate(directions)), f * 0)
        for f in local.ideal.generators
    )
    # A reduced basis of linear forms is an echelon form: it writes each coordinate in terms of the free ones.
    rows = [coefficients(differentials.basis.normal_form(x), range(size)) for x in directions]
    free = [m for variable, row in enumerate(rows) if (m := unit(variable, size)) in row]
    return sp.Matrix(size, len(free), [local.expression(row[m]) if m in row else 0 for row in rows for m in free])


def singular_parts(components: Sequence[Equations]) -> list[Equations]:
    """The singular locus of each component, and the intersection of each two, where they have complex zeros."""
    parts = [*map(singular_locus, components), *(first & second for first, second in combinations(components, 2))]
    return [part.reduced() for part in parts if part.lifted.dimension >= 0]


def singular_locus(component: Equations) -> Equations:
    return component & component.having(singular_minors(component.basis, len(component.variables)))
