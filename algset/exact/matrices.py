"""Linear dependencies over Q."""

from collections.abc import Sequence
from itertools import count

from flint import fmpq, fmpq_mat, fmpq_poly, nmod_mat

from .budget import checkpoint


def pivots(echelon: fmpq_mat | nmod_mat, rank: int) -> list[int]:
    return [next(column for column in count(row) if echelon[row, column]) for row in range(rank)]


def kernel(matrix: fmpq_mat) -> list[list[fmpq]]:
    """For each column that depends on earlier ones, the vector that says so, with a 1 in that column."""
    checkpoint()
    echelon, rank = matrix.rref()
    rows = {pivot: row for row, pivot in enumerate(pivots(echelon, rank))}
    columns = range(matrix.ncols())
    return [
        [-echelon[rows[column], free] if column in rows else fmpq(column == free) for column in columns]
        for free in columns
        if free not in rows
    ]


def first_dependency(powers: Sequence[Sequence[fmpq]]) -> fmpq_poly:
    """The minimal polynomial of an element, from the coordinates of enough of its powers 0, 1, 2, …"""
    return fmpq_poly(kernel(fmpq_mat(powers).transpose())[0])
