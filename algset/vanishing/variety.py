"""A set with rational equations, as the search among exact rows holds it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..equations.integer_rows import common_zeros
from ..exact.arithmetic import Polynomial, primitive, ring
from ..exact.groebner.flint_ideal import FlintIdeal
from ..exact.groebner.monomials import divides
from ..exact.primes.minimal import minimal_primes
from ..polynomials.arrays import Integers, Mask
from .staircase import standard_monomials


@dataclass(frozen=True, eq=False)
class Variety:
    """The zeros of an ``ideal``, which has every equation that its rows satisfy up to the degree ``complete_up_to``."""

    ideal: FlintIdeal
    complete_up_to: int = 0

    @classmethod
    def of_row(cls, row: np.ndarray) -> "Variety":
        """The single point that has these homogeneous coordinates."""
        *numerators, denominator = row.tolist()
        variables = ring(len(numerators)).gens()
        equations = [denominator * x - numerator for x, numerator in zip(variables, numerators, strict=True)]
        return cls(FlintIdeal(equations, len(numerators)))

    @property
    def dimension(self) -> int:
        return self.ideal.dimension

    @property
    def is_flat(self) -> bool:
        return not self.ideal.nonlinear

    @property
    def curved(self) -> list[Polynomial]:
        """The generators above degree one."""
        return [f for f in self.generators if f.total_degree() > 1]

    @property
    def span(self) -> int:
        """The dimension of its affine hull."""
        return self.ideal.count - len(self.generators) + len(self.curved)

    @cached_property
    def constants(self) -> int:
        """How many columns are constant on it."""
        return sum(sum(f.degrees()) == 1 for f in self.ideal.polynomials)

    @cached_property
    def generators(self) -> list[Polynomial]:
        """Minimal generators: in each degree, the elements of the Gröbner basis that lower degrees do not give."""
        basis, kept = self.ideal.polynomials, list[Polynomial]()
        for degree in sorted({f.total_degree() for f in basis}):
            leads = FlintIdeal(kept, self.ideal.count).basis.leads
            layer = [f for f in basis if f.total_degree() == degree]
            kept += [primitive(f) for f in layer if not any(divides(lead, f.monomial(0)) for lead in leads)]
        return kept

    def holds(self, rows: np.ndarray) -> Mask:
        """Whether each homogeneous row lies on it."""
        return common_zeros(self.ideal.generators, rows)

    def is_slice_of(self, other: "Variety") -> bool:
        """Whether it is smaller than a set around it only because more of its columns are constant."""
        return other.dimension - self.dimension <= self.constants - other.constants

    def cut(self, equations: Sequence[Polynomial]) -> list["Variety"]:
        """The components over Q of its points that satisfy some further equations."""
        return [Variety(model.prime) for model in minimal_primes(self.ideal.plus(*equations))]

    def standard_monomials(self, degree: int, most: int) -> Integers | None:
        """The exponents of a basis of the polynomials on it up to a degree; None if there are more than ``most``."""
        leads = np.array(self.ideal.basis.leads, np.intp).reshape(-1, self.ideal.count)
        return standard_monomials(leads, degree, most)
