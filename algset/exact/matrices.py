"""Linear algebra over Q."""

import math
from collections.abc import Iterator
from itertools import count

from flint import fmpq, fmpq_mat, fmpq_poly, fmpz, nmod_mat

from .budget import BudgetExceeded, checkpoint
from .long_calls import call

MOST_ENTRIES = 4_000_000


def require_room(rows: int, columns: int) -> None:
    if rows * columns > MOST_ENTRIES:
        raise BudgetExceeded(
            f"The exact computation needs a matrix of {rows:,} by {columns:,}, above the limit of "
            f"{MOST_ENTRIES:,} entries."
        )


def pivots(echelon: fmpq_mat | nmod_mat, rank: int) -> list[int]:
    return [next(column for column in count(row) if echelon[row, column]) for row in range(rank)]


def echelon_rows(matrix: fmpq_mat) -> list[list[fmpq]]:
    """The nonzero rows of the reduced echelon form."""
    bits = sum(entry.height_bits() for entry in matrix.entries())
    (echelon,) = call("echelon", [matrix], bits * min(matrix.nrows(), matrix.ncols()) // 64)
    return [row for row in echelon.tolist() if any(row)]


def kernel(matrix: fmpq_mat) -> list[list[fmpq]]:
    """For each column that depends on earlier ones, the vector that says so, with a 1 in that column."""
    columns = range(matrix.ncols())
    rows = {next(column for column in columns if row[column]): row for row in echelon_rows(matrix)}
    return [
        [-rows[column][free] if column in rows else fmpq(column == free) for column in columns]
        for free in columns
        if free not in rows
    ]


def annihilator(multiplication: fmpq_mat, one: fmpq_mat) -> fmpq_poly:
    """The minimal polynomial of an element of an algebra, from its matrix and the row that stands for 1.

    The element's powers are far larger than the answer, so that is found modulo primes and then checked over Q. A
    prime can only lower the degree, so a polynomial that passes the check is the least one.
    """
    numerators, denominator = multiplication.numer_denom()
    residues, modulus, wanted = [0], 1, 1
    primes = (prime for prime in primes_from(2**62) if denominator % prime)
    while True:
        prime = next(primes)
        image = list(map(int, (nmod_mat(numerators, prime) * pow(int(denominator), -1, prime)).minpoly().coeffs()))
        if len(image) > len(residues):
            residues, modulus = [0] * len(image), 1
        if len(image) < len(residues):
            continue
        inverse = pow(modulus, -1, prime)
        residues = [old + modulus * ((new - old) * inverse % prime) for old, new in zip(residues, image, strict=True)]
        modulus *= prime
        if modulus.bit_length() >= wanted:
            wanted = modulus.bit_length() * 5 // 4
            if (candidate := _reconstructed(residues, modulus)) and _annihilates(candidate, multiplication, one):
                return candidate


def primes_from(start: int) -> Iterator[int]:
    for number in count(start | 1, 2):
        if fmpz(number).is_prime():
            checkpoint()
            yield number


def _reconstructed(residues: list[int], modulus: int) -> fmpq_poly | None:
    """Rationals with these residues and a common denominator, if there are small ones (Wang 1981)."""
    bound, denominator, coefficients = math.isqrt(modulus >> 16), 1, []
    for residue in residues:
        checkpoint()
        a, b, last, scale = modulus, residue * denominator % modulus, 0, 1
        while b > bound:
            a, b, last, scale = b, a % b, scale, last - a // b * scale
        if abs(denominator := denominator * scale) > bound:
            return None
        coefficients.append(fmpq(b, denominator))
    return fmpq_poly(coefficients)


def _annihilates(f: fmpq_poly, multiplication: fmpq_mat, one: fmpq_mat) -> bool:
    (numerators, denominator), start = multiplication.numer_denom(), one.numer_denom()[0]
    value = start * 0
    for power, coefficient in enumerate(reversed(f.numer().coeffs())):
        checkpoint()
        value = value * numerators + start * (coefficient * denominator**power)
    return bool(value.is_zero())
