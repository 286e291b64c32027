"""Linear algebra over Q."""

import math
import random
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import count

from flint import fmpq, fmpq_mat, fmpq_poly, fmpz, nmod_mat, nmod_poly

from .budget import BudgetExceeded, checkpoint
from .long_calls import call

MOST_ENTRIES = 4_000_000
# Up to this size, FLINT finds a minimal polynomial modulo a prime too soon for a budget to notice.
_QUICK_ROWS = 400


def require_room(rows: int, columns: int) -> None:
    if rows * columns > MOST_ENTRIES:
        raise BudgetExceeded(
            f"The exact computation needs a matrix of {rows:,} by {columns:,}, above the limit of "
            f"{MOST_ENTRIES:,} entries."
        )


def pivots(echelon: fmpq_mat | nmod_mat, rank: int) -> list[int]:
    return [next(column for column in count(row) if echelon[row, column]) for row in range(rank)]


def echelon_rows(matrix: fmpq_mat) -> list[list[fmpq]]:
    """Return the nonzero rows of the reduced echelon form."""
    bits = sum(entry.height_bits() for entry in matrix.entries())
    echelon = call("echelon", matrix, bits=bits * min(matrix.nrows(), matrix.ncols()) // 64)
    return [row for row in echelon.tolist() if any(row)]


def kernel(matrix: fmpq_mat) -> list[list[fmpq]]:
    """Return a basis of the kernel: for each column that depends on earlier ones, a vector with a 1 there."""
    columns = range(matrix.ncols())
    rows = {next(column for column in columns if row[column]): row for row in echelon_rows(matrix)}
    return [
        [-rows[column][free] if column in rows else fmpq(column == free) for column in columns]
        for free in columns
        if free not in rows
    ]


class LinearMap:
    """A square matrix that acts on rows. It keeps one denominator, so that each step is a product of integers."""

    def __init__(self, matrix: fmpq_mat) -> None:
        checkpoint()
        self._matrix = matrix
        self._numerators, self._denominator = matrix.numer_denom()

    def transposed(self) -> "LinearMap":
        return LinearMap(self._matrix.transpose())

    def orbit(self, row: Sequence[fmpq], length: int) -> list[list[fmpq]]:
        """Return the row, its image, the image of that, and so on."""
        rows = [fmpq_mat([row])]
        while len(rows) < length:
            rows.append(self._image(rows[-1]))
        return [row.entries() for row in rows]

    def polynomial(self, f: fmpq_poly, row: Sequence[fmpq]) -> list[fmpq]:
        """Return the image of the row under f(map), by Horner's rule."""
        start = fmpq_mat([row])
        value = start * 0
        for coefficient in reversed(f.coeffs()):
            value = self._image(value) + start * coefficient
        return value.entries()

    def is_cyclic(self) -> bool:
        """Whether the minimal polynomial has full degree. A prime can only lower that, so True is a proof."""
        return len(next(self._modular_images())[1]) > self._matrix.nrows()

    def minimal_polynomial(self, one: Sequence[fmpq]) -> fmpq_poly:
        """Return the minimal polynomial of multiplication by an element of an algebra, whose unit is the row ``one``.

        The element's powers are far larger than the answer, so that is found modulo primes and then checked over Q. A
        prime can only lower the degree, so a polynomial that passes the check is the least one.
        """
        candidates = map(fmpq_poly, lifted(self._minimal_polynomials()))
        return next(f for f in candidates if not any(self.polynomial(f, one)))

    def _minimal_polynomials(self) -> Iterator[tuple[int, list[int]]]:
        """Yield the modular images, without those of lower degree than an earlier one."""
        length = 0
        for prime, image in self._modular_images():
            length = max(length, len(image))
            if len(image) == length:
                yield prime, image

    def _image(self, row: fmpq_mat) -> fmpq_mat:
        checkpoint()
        numerators, denominator = row.numer_denom()
        return fmpq_mat(numerators * self._numerators) / (denominator * self._denominator)

    def _modular_images(self) -> Iterator[tuple[int, list[int]]]:
        """Yield primes, each with the coefficients of the minimal polynomial modulo it."""
        for prime in primes_from(2**62):
            if self._denominator % prime:
                image = nmod_mat(self._numerators, prime) * pow(int(self._denominator), -1, prime)
                least = image.minpoly() if image.nrows() <= _QUICK_ROWS else _projected_minimal_polynomial(image)
                yield prime, list(map(int, least.coeffs()))


def _projected_minimal_polynomial(matrix: nmod_mat) -> nmod_poly:
    """A divisor of the minimal polynomial, and nearly always all of it, in short steps (Wiedemann 1986).

    It is the least recurrence of a random projection of the matrix's powers, which Euclid's algorithm finds.
    """
    size, prime = matrix.nrows(), matrix.modulus()
    rng = random.Random(prime)
    row, column = (
        nmod_mat(*shape, [rng.randrange(prime) for _ in range(size)], prime) for shape in ((1, size), (size, 1))
    )
    sequence = []
    for _ in range(2 * size):
        checkpoint()
        sequence.append((row * column)[0, 0])
        row *= matrix
    one = nmod_poly([1], prime)
    a, b, last, recurrence = one.left_shift(2 * size), nmod_poly(sequence[::-1], prime), one * 0, one
    while b.degree() >= size:
        a, b, last, recurrence = b, a % b, recurrence, last - a // b * recurrence
    return recurrence / recurrence.leading_coefficient()


def primes_from(start: int) -> Iterator[int]:
    while True:
        checkpoint()
        start = _next_prime(start)
        yield start


@lru_cache(maxsize=1000)
def _next_prime(start: int) -> int:
    return next(number for number in count(start + 1 | 1, 2) if fmpz(number).is_prime())


def lifted(images: Iterable[tuple[int, list[int]]]) -> Iterator[list[fmpq]]:
    """Yield guesses at a rational vector from pairs of a prime and the vector modulo it. The caller must check each.

    An image of another length than the last starts the Chinese remaindering again.
    """
    residues: list[int] = []
    modulus, wanted = 1, 1
    for prime, image in images:
        if len(image) != len(residues):
            residues, modulus = [0] * len(image), 1
        inverse = pow(modulus, -1, prime)
        residues = [a + modulus * ((b - a) * inverse % prime) for a, b in zip(residues, image, strict=True)]
        modulus *= prime
        if modulus.bit_length() >= wanted:
            wanted = modulus.bit_length() * 5 // 4
            guess = _reconstructed(residues, modulus)
            if guess is not None:
                yield guess


def _reconstructed(residues: list[int], modulus: int) -> list[fmpq] | None:
    """Return rationals with these residues and a common denominator, if there are small ones (Wang 1981)."""
    bound, denominator, coefficients = math.isqrt(modulus >> 16), 1, []
    for residue in residues:
        checkpoint()
        a, b, last, scale = modulus, residue * denominator % modulus, 0, 1
        while b > bound:
            a, b, last, scale = b, a % b, scale, last - a // b * scale
        denominator *= scale
        if abs(denominator) > bound:
            return None
        coefficients.append(fmpq(b, denominator))
    return coefficients
