"""Verdicts on irreducibility. The search and the check draw their conclusion from the evidence by the same rules."""

import dataclasses
import html
from collections.abc import Sequence
from functools import cache, cached_property, partial
from typing import Any, Literal

import sympy as sp

from .. import display
from ..arithmetic import Polynomial
from ..budget import BudgetExceeded, limit
from ..primes import graphs
from ..primes.absolute import split
from ..primes.minimal import minimal_primes
from ..primes.projection import BirationalModel
from ..real.branches import Branch, maximal_branches
from ..real.equations import Equations
from ..real.fibres import independent_bases
from ..real.radicals import to_number
from ..real.strata import Stratum, stratify
from ..symbolic import to_sympy
from . import evidence
from .evidence import Components, Graph, Parametrisation

Field = Literal["real", "complex", "rational"]
Status = Literal["irreducible", "reducible", "empty", "undecided"]
Certificate = Graph | Parametrisation | Components
Conclusion = tuple[Status, str]


@dataclasses.dataclass(frozen=True)
class Verdict:
    """The answer of :meth:`AlgebraicSet.irreducibility`, with its proof.

    A verdict has four outcomes, and so no truth value: test its ``status``.

    Attributes
    ----------
    status : {"irreducible", "reducible", "empty", "undecided"}
        The outcome. "undecided" means that the budget ran out.
    field : {"real", "complex", "rational"}
        The field that was asked about.
    reason : str
        One sentence that explains the status.
    certificate : Graph, Parametrisation, Components or None
        The proof as sympy data, and None if the verdict is undecided.

    Examples
    --------
    >>> from sympy.abc import x, y
    >>> from algset import AlgebraicSet
    >>> verdict = AlgebraicSet([y - x**2]).irreducibility()
    >>> verdict.status, verdict.certificate, verdict.verify()
    ('irreducible', Graph(coordinates=(x, x**2)), True)
    """

    status: Status
    field: Field
    reason: str
    certificate: Certificate | None = dataclasses.field(repr=False)
    _equations: Equations = dataclasses.field(repr=False, compare=False)

    def __str__(self) -> str:
        over = {"real": "R", "complex": "C", "rational": "Q"}[self.field]
        return f"{self.status} over {over}: {self.reason}"

    def _repr_html_(self) -> str:
        equations, certificate = self._equations, self.certificate
        generators = [equations.expression(f) for f in equations.ideal.generators] or [sp.S.Zero]
        page = display.heading("Verdict", equations.variables) + display.bullets(
            generators, equations.variables, after=" = 0"
        )
        page += f"<p>{html.escape(str(self))}</p>"
        if isinstance(certificate, Graph) and not equations.constants:
            page += "Parametrisation:" + display.bullets(certificate.coordinates, equations.variables, solved=True)
        return display.inert(page)

    def __bool__(self) -> bool:
        raise TypeError('A verdict has four outcomes, and no truth value. Test verdict.status == "irreducible".')

    def verify(self, budget: float | None = None) -> bool:
        """Check in exact arithmetic that the certificate proves the status.

        Parameters
        ----------
        budget : float, optional
            Seconds of CPU time, by default 60. Past them it raises :class:`BudgetExceeded`.

        Returns
        -------
        bool
            True if it does. An undecided verdict gives False.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> from algset import AlgebraicSet
        >>> AlgebraicSet([x**2 - y**2]).irreducibility().verify()
        True
        """
        with limit(budget):
            try:
                return self._check()[0] == self.status
            except (TypeError, ValueError):
                return False

    def _check(self) -> Conclusion:
        equations, certificate = self._equations, self.certificate
        check_field(self.field, equations)
        if isinstance(certificate, Graph):
            return _of_graph(evidence.check_graph(certificate, equations), equations)
        if isinstance(certificate, Parametrisation):
            evidence.check_parametrisation(certificate, equations)
            return _of_parametrisation(equations)
        if not isinstance(certificate, Components):
            raise evidence.Refuted
        primes, symbols = certificate.primes, equations.symbols
        if self.field == "real":
            strata = evidence.check_strata(primes, equations.lifted, symbols)
            return _of_branches(maximal_branches(strata, equations))
        models = evidence.check_primes(primes, equations.lifted, symbols)
        if self.field == "complex" and len(models) == 1:
            return _of_conjugates(evidence.count_conjugates(primes[0], models[0], symbols), equations)
        return _of_primes(models)


class Analysis:
    """What has been found out about some equations. Each step runs once, and only when it is needed."""

    def __init__(self, equations: Equations, parametrisation: Parametrisation | None = None) -> None:
        self.equations, self.parametrisation = equations, parametrisation

    def __reduce__(self) -> tuple[Any, ...]:
        return Analysis, (self.equations, self.parametrisation)

    @cached_property
    def graph(self) -> list[Polynomial] | None:
        return graphs.solve(self.equations.ideal, self.equations.positions)

    @cached_property
    def models(self) -> list[BirationalModel]:
        return minimal_primes(self.equations.lifted)

    @cached_property
    def strata(self) -> tuple[Stratum, ...]:
        return stratify(self.models)

    @cached_property
    def branches(self) -> list[Branch]:
        return maximal_branches(self.strata, self.equations)

    @cached_property
    def dimensions(self) -> list[int]:
        """Those of the real components, falling."""
        if self.parametrisation:
            return [self.equations.lifted.dimension]
        if self.graph is None:
            return [branch.dimension for branch in self.branches]
        return [_graph_dimension(self.graph, self.equations)]

    @cached_property
    def components(self) -> list[Equations]:
        """For each real component, generators of all the polynomials that vanish on it."""
        if self.parametrisation:
            return [self.equations]
        if self.graph is None:
            parts = (branch.without_constants(len(self.equations.variables)) for branch in self.branches)
            radicals = {root: number for root, number in self.equations.given.items() if not number.has(sp.CRootOf)}
            return [dataclasses.replace(part, given=radicals) for part in parts]
        return [self.equations.having(f.context().gen(variable) - f for variable, f in enumerate(self.graph))]

    @cached_property
    def points(self) -> list[tuple[sp.Expr, ...]]:
        """Those of a finite real set, in lexicographic order."""
        if self.graph is not None:
            return [tuple(map(self.equations.expression, self.graph[: len(self.equations.variables)]))]
        number = cache(partial(to_number, given=self.equations.given))
        points = sorted(branch.point[: len(self.equations.variables)] for branch in self.branches)
        return [tuple(map(number, point)) for point in points]

    def has_solved(self) -> bool:
        """Whether the set is already known to be a list of points."""
        return "branches" in vars(self) and not any(branch.dimension for branch in self.branches)

    def verdict(self, field: Field) -> Verdict:
        check_field(field, self.equations)
        try:
            (status, reason), certificate = self._prove(field)
        except BudgetExceeded as spent:
            return Verdict("undecided", field, str(spent), None, self.equations)
        return Verdict(status, field, reason, certificate, self.equations)

    def _prove(self, field: Field) -> tuple[Conclusion, Certificate]:
        equations, symbols = self.equations, self.equations.symbols
        if self.parametrisation:
            return _of_parametrisation(equations), self.parametrisation
        if self.graph is not None:
            return _of_graph(self.graph, equations), Graph(tuple(to_sympy(f, symbols) for f in self.graph))
        if field == "real":
            primes = tuple(evidence.write_stratum(stratum, symbols) for stratum in self.strata)
            return _of_branches(self.branches), Components(primes)
        if field == "complex" and len(self.models) == 1:
            bases = independent_bases(self.models[0])
            splitting = None if bases else split(self.models[0].equation)
            prime = evidence.write_model(self.models[0], symbols, splitting, bases or ())
            return _of_conjugates(splitting.count if splitting else 1, equations), Components((prime,))
        return _of_primes(self.models), Components(tuple(evidence.write_model(m, symbols) for m in self.models))


def check_field(field: str, equations: Equations) -> None:
    if field not in ("real", "complex", "rational"):
        raise ValueError(f'field must be "real", "complex" or "rational", not {field!r}.')
    if field == "rational" and equations.constants:
        raise ValueError('The generators have irrational coefficients, so ask about field="real" or "complex".')


def _graph_dimension(coordinates: Sequence[Polynomial], equations: Equations) -> int:
    return len(graphs.parameters(coordinates)) - len(equations.constants)


def _of_graph(coordinates: Sequence[Polynomial], equations: Equations) -> Conclusion:
    dimension = _graph_dimension(coordinates, equations)
    if dimension == 0:
        return "irreducible", "It is a single point."
    return "irreducible", f"It is the graph of a polynomial map on a space of dimension {dimension}."


def _of_parametrisation(equations: Equations) -> Conclusion:
    return (
        "irreducible",
        f"It is the closure of the image of a rational map, of dimension {equations.lifted.dimension}.",
    )


def _of_primes(models: Sequence[BirationalModel]) -> Conclusion:
    if not models:
        return "empty", "The generators have no common complex zero."
    if len(models) > 1:
        return "reducible", f"The ideal has {len(models)} minimal primes."
    return "irreducible", "The ideal has one minimal prime: its zeros are birational to an irreducible hypersurface."


def _of_conjugates(conjugates: int, equations: Equations) -> Conclusion:
    # The factors are shared evenly among the conjugates of the constants.
    count = conjugates // equations.field.series.degree
    if count > 1:
        return "reducible", f"Its one prime splits into {count} conjugate components."
    return "irreducible", "It is birational to an absolutely irreducible hypersurface."


def _of_branches(branches: Sequence[Branch]) -> Conclusion:
    if not branches:
        return "empty", "Neither a complex component nor any of their singular loci has a smooth real point."
    if len(branches) > 1:
        dimensions = ", ".join(str(branch.dimension) for branch in branches)
        return "reducible", f"It has {len(branches)} real components, of dimensions {dimensions}."
    return "irreducible", (
        f"Its real points are those of one absolutely irreducible set of dimension {branches[0].dimension} "
        "with a smooth real point."
    )
