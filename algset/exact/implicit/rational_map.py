"""A rational map: its values and its grading modulo primes, and the exact test of an equation on its image."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np
import sympy as sp
from flint import fmpq, nmod_mat, nmod_mpoly, nmod_mpoly_ctx

from ..arithmetic import Polynomial
from ..budget import checkpoint
from ..matrices import primes_from, require_room
from ..symbolic import symbols_of, to_flint, without_assumptions

# A monomial as the positions of its factors in rising order: x₀x₂² is (0, 2, 2).
Word = tuple[int, ...]
Form = dict[Word, fmpq]


class RationalMap:
    """The map given by rational functions over Q, with a constant 1 put before them as coordinate 0.

    A polynomial of degree at most d in the given coordinates is then a form of degree exactly d.
    """

    def __init__(self, coordinates: Sequence[sp.Expr]) -> None:
        coordinates = [sp.S.One, *without_assumptions(coordinates)]
        require_room(len(coordinates), len(coordinates))
        parameters = symbols_of(coordinates) or (sp.Dummy(),)
        numerators, denominators = zip(*map(_as_fraction, coordinates), strict=True)
        places = {denominator: place for place, denominator in enumerate(dict.fromkeys(denominators))}
        self.size = len(coordinates)
        self.numerators = to_flint(numerators, parameters)
        # Coordinates often share a denominator, so each is kept once, and ``places`` says which is whose.
        self.denominators = to_flint(places, parameters)
        self.places = [places[denominator] for denominator in denominators]
        if not all(self.denominators):
            raise ValueError("A denominator of the map is zero.")
        # The primes and points are random but follow from the map, so no fixed choice can be bad for a common input.
        self._rng = random.Random(str([*self.numerators, *self.denominators]))
        self._primes = primes_from(self._rng.randrange(2**61, 2**61 + 2**60))
        self._reductions: list[ModularMap] = []

    def reductions(self) -> Iterator["ModularMap"]:
        """Yield the map modulo one prime after another. Every call gives the same ones, with the points they keep."""
        for index in count():
            if index == len(self._reductions):
                self._reductions.append(ModularMap(self, next(self._primes), self._rng))
            yield self._reductions[index]

    def satisfies(self, form: Form) -> bool:
        """Test in exact arithmetic whether the form vanishes on the image."""
        powers = [np.bincount([self.places[v] for v in word], minlength=len(self.denominators)) for word in form]
        # Multiplying by the common denominator gives each term the denominators that it lacks as further factors.
        lacking = np.max(powers, axis=0) - powers
        cleared = {
            (*word, *np.repeat(self.size + np.arange(len(row)), row).tolist()): coefficient
            for (word, coefficient), row in zip(form.items(), lacking, strict=True)
        }
        return _substituted(cleared, [*self.numerators, *self.denominators]).is_zero()


class ModularMap:
    """A rational map modulo a prime of 62 bits, which is so large that no denominator vanishes by chance."""

    def __init__(self, exact: RationalMap, prime: int, rng: random.Random) -> None:
        self.prime, self._places, self._rng = prime, exact.places, rng
        self._parameters = exact.numerators[0].context().nvars()
        self._numerators = [_reduced(f, prime) for f in exact.numerators]
        self._denominators = [_reduced(f, prime) for f in exact.denominators]
        self._values = np.empty((exact.size, 0), object)

    def values(self, count: int) -> np.ndarray:
        """Return the (coordinates, count) values at random parameters, as Python integers."""
        missing = count - self._values.shape[1]
        if missing > 0:
            columns = [self._value(self._random_vector(self._parameters)) for _ in range(missing)]
            self._values = np.hstack([self._values, np.array(columns, object).T])
        return self._values[:, :count]

    def weights(self) -> list[int]:
        """Return a weight for each coordinate, such that each equation of the image is a sum of some of one weight.

        Weights w grade the ideal if the scaling of each xᵢ by t^wᵢ keeps the image. That is so if the vector of the
        wᵢ·xᵢ is tangent to the image at every point, which is a linear condition on w. A random solution tells apart
        the same monomials as all the solutions together do.
        """
        size = len(self._numerators)
        solutions = nmod_mat(size, size, np.eye(size, dtype=int).ravel().tolist(), self.prime)
        while True:
            fewer = solutions * _kernel(self._tangency_conditions() * solutions)
            if fewer.ncols() == solutions.ncols():
                mixture = nmod_mat(fewer.ncols(), 1, self._random_vector(fewer.ncols()), self.prime)
                return list(map(int, (fewer * mixture).entries()))
            solutions = fewer

    def _tangency_conditions(self) -> nmod_mat:
        """Return the conditions on the weights at a random point of the cone over the image, one in each row."""
        point = self._random_vector(self._parameters)
        jets = [_value_and_gradient(f, point) for f in self._denominators]
        tangents, scalings = [], []
        for f, place in zip(self._numerators, self._places, strict=True):
            (above, *slopes_above), (below, *slopes_below) = _value_and_gradient(f, point), jets[place]
            # The whole row is multiplied by the square of the denominator.
            slopes = [a * below - above * b for a, b in zip(slopes_above, slopes_below, strict=True)]
            tangents.append([above * below, *slopes])
            scalings.append(above * below)
        normals = _kernel(nmod_mat(tangents, self.prime).transpose()).transpose()
        return normals * nmod_mat(np.diag(np.array(scalings, object)).tolist(), self.prime)

    def _value(self, point: list[int]) -> list[int]:
        checkpoint(1 + len(self._numerators) // 16)
        inverses = [pow(int(f(*point)), -1, self.prime) for f in self._denominators]
        pairs = zip(self._numerators, self._places, strict=True)
        return [int(f(*point)) * inverses[place] % self.prime for f, place in pairs]

    def _random_vector(self, length: int) -> list[int]:
        return [self._rng.randrange(self.prime) for _ in range(length)]


def _as_fraction(f: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """Return a numerator and a denominator. A polynomial is left as it is, since sympy is slow to find that out."""
    if any(power.exp.is_negative for power in f.atoms(sp.Pow)):
        return f.as_numer_denom()
    return f, sp.S.One


def _reduced(f: Polynomial, prime: int) -> nmod_mpoly:
    checkpoint()
    context = nmod_mpoly_ctx.get(("x", f.context().nvars()), ordering="degrevlex", modulus=prime)
    return context.from_dict({monomial: int(c.p) * pow(int(c.q), -1, prime) % prime for monomial, c in f.terms()})


def _value_and_gradient(f: nmod_mpoly, point: list[int]) -> list[int]:
    checkpoint()
    slopes = (int(f.derivative(v)(*point)) if degree > 0 else 0 for v, degree in enumerate(f.degrees()))
    return [int(f(*point)), *slopes]


def _kernel(matrix: nmod_mat) -> nmod_mat:
    """Return a matrix whose columns are a basis of the kernel."""
    padded, nullity = matrix.nullspace()
    entries = [padded[row, column] for row in range(padded.nrows()) for column in range(nullity)]
    return nmod_mat(padded.nrows(), nullity, entries, matrix.modulus())


def _substituted(form: Form, values: Sequence[Polynomial]) -> Polynomial:
    """Return the form at the values, by Horner's rule: words that begin alike share the products by that beginning."""
    sums = {word: values[0] * coefficient for word, coefficient in form.items()}
    for length in range(max(map(len, form)), 0, -1):
        shorter: dict[Word, Polynomial] = defaultdict(lambda: values[0] * 0)
        for word, partial in sums.items():
            checkpoint(1 + len(partial) // 1000)
            shorter[word[: length - 1]] += partial * values[word[-1]] if len(word) == length else partial
        sums = shorter
    return sums[()]
