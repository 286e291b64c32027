"""The schema of a set whose equations have few terms, and of a mixture of such sets."""

import numpy as np

from ..data.column_noise import ColumnNoise
from ..laws.law import Law, LawDensity
from ..laws.marginals import IndependentColumns, Marginal
from ..polynomials.sparse import SparsePolynomial, SparseSystem
from ..results.sparse_density import ExactDensity, ShiftedPolynomial, SparseDensity
from .archive import POSITIVE, Fields, Record
from .equation_records import HIGHEST_POWER


def write_sparse_density(density: SparseDensity) -> Fields:
    """Return the record of a sparse density. It has ``laws``, or ``equations`` and their ``rank``."""
    model = density.model
    fields: Fields
    if isinstance(model, LawDensity):
        fields = {"laws": [write_law(law) for law in model.laws]}
    else:
        fields = {
            "equations": list(map(write_polynomial, model.system.equations)),
            "rank": model.system.rank,
            "precision": model.precision and write_column_noise(model.precision),
        }
    return fields | {
        "marginals": write_marginals(model.background),
        "landmarks": density.landmarks,
        "metric": density.metric,
        "approximate": density.approximate,
    }


def read_sparse_density(record: Record, columns: int) -> SparseDensity:
    """Return the density that ``write_sparse_density`` recorded, in a table of so many columns."""
    background = read_marginals(record["marginals"], columns)
    model: LawDensity | ExactDensity
    if record.has("laws"):
        laws = tuple(read_law(item, columns) for item in record["laws"].items())
        record["laws"].require(1 <= len(laws) <= columns, f"1 to {columns} laws")
        model = LawDensity(laws, background)
    else:
        equations = tuple(read_polynomial(item, columns) for item in record["equations"].items())
        system = SparseSystem(equations, record["rank"].whole(1, min(len(equations), columns)))
        precision = None if record["precision"].value is None else read_column_noise(record["precision"], columns)
        model = ExactDensity(system, background, precision)
    landmarks = record["landmarks"].floats(None, columns)
    record["landmarks"].require(len(landmarks), "one or more points")
    return SparseDensity(model, landmarks, record["metric"].floats(columns, least=0), record["approximate"].flag())


def write_law(law: Law) -> Fields:
    """Return the record of one equation with its own noise."""
    return {
        "polynomial": write_polynomial(law.polynomial),
        "noise": write_column_noise(law.noise),
        "tails": law.tails,
        "output": law.output,
        "sheets": law.sheets,
        "covariance": law.covariance,
    }


def read_law(record: Record, columns: int) -> Law:
    """Return the law that ``write_law`` recorded."""
    polynomial = read_polynomial(record["polynomial"], columns)
    return Law(
        polynomial=polynomial,
        noise=read_column_noise(record["noise"], columns),
        tails=record["tails"].real(POSITIVE),
        output=record["output"].whole(0, columns - 1),
        sheets=record["sheets"].real(),
        covariance=np.asarray(record["covariance"].measurements(len(polynomial), len(polynomial))),
    )


def write_polynomial(polynomial: SparsePolynomial) -> Fields:
    """Return the record of a polynomial: its exponents, term after term, its coefficients, and any origin."""
    fields = {"exponents": polynomial.exponents.ravel(), "coefficients": polynomial.coefficients.astype(float)}
    return fields | {"origin": polynomial.origin} if isinstance(polynomial, ShiftedPolynomial) else fields


def read_polynomial(record: Record, columns: int) -> SparsePolynomial:
    """Return the polynomial that ``write_polynomial`` recorded."""
    coefficients, exponents = record["coefficients"].floats(None), record["exponents"].integers(0, HIGHEST_POWER)
    record["exponents"].require(len(exponents) == len(coefficients) * columns, "one for each term and column")
    record["exponents"].require(exponents.any(), "those of a polynomial that is not constant")
    if record.has("origin"):
        return ShiftedPolynomial(exponents.reshape(-1, columns), coefficients, record["origin"].floats(columns))
    return SparsePolynomial(exponents.reshape(-1, columns), coefficients)


def write_column_noise(noise: ColumnNoise) -> Fields:
    """Return the record of the noise of each column."""
    return {"step": noise.step, "absolute": noise.absolute, "relative": noise.relative}


def read_column_noise(record: Record, columns: int) -> ColumnNoise:
    """Return the noise that ``write_column_noise`` recorded."""
    return ColumnNoise(*(record[name].floats(columns, least=0) for name in ("step", "absolute", "relative")))


def write_marginals(background: IndependentColumns) -> list[Fields]:
    """Return a record of each column's density."""
    names = ("scale", "edges", "masses", "popular", "popular_masses", "step", "relative")
    return [{name: getattr(marginal, name) for name in names} for marginal in background.marginals]


def read_marginals(record: Record, columns: int) -> IndependentColumns:
    """Return the density that ``write_marginals`` recorded."""
    return IndependentColumns(tuple(map(_read_marginal, record.items(columns))))


def _read_marginal(record: Record) -> Marginal:
    edges, popular = record["edges"].floats(None), record["popular"].floats(None)
    record["edges"].require(len(edges) > 1 and (np.diff(edges) > 0).all(), "two or more, in ascending order")
    return Marginal(
        scale=record["scale"].real(POSITIVE),
        edges=edges,
        masses=record["masses"].floats(len(edges) + 1, least=0),
        popular=popular,
        popular_masses=record["popular_masses"].floats(len(popular), least=0),
        step=record["step"].real(0),
        relative=record["relative"].real(0),
    )
