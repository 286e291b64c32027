"""The schema of a saved result: for each kind of record, a writer and a reader that name every field.

The compiled kernels trust the shapes of arrays, so the readers check each one.
"""

from typing import Any

import numpy as np

from ..data.arguments import HIGHEST_DEGREE
from ..data.columns import Unnamed, default_names
from ..data.validation import MOST_COLUMNS
from ..fitting.shapes import Shape
from ..mixture.background import Background
from ..mixture.density import Density
from ..mixture.posterior import Posterior
from ..mixture.skew import Skewed
from ..polynomials.monomials import monomial_count
from ..polynomials.system import Frame, System
from ..results import Decomposition, FittedSet
from ..results.interface import has_rows
from ..results.sparse_density import SparseDensity, SparsePosterior
from .archive import POSITIVE, Fields, Record
from .equation_records import read_derived, read_generators, write_derived, write_generators
from .sparse_records import (
    read_column_noise,
    read_marginals,
    read_sparse_density,
    write_column_noise,
    write_marginals,
    write_sparse_density,
)

# No fit has an equation with more monomials, so a file that does is damaged.
MONOMIAL_LIMIT = 50_000


def write_result(result: Decomposition | FittedSet) -> Fields:
    """Return the ``kind`` and the ``result`` of the document that stores a result."""
    if isinstance(result, Decomposition):
        return {"kind": "decomposition", "result": _write_decomposition(result)}
    return {"kind": "set", "result": _write_fitted_set(result)}


def read_result(document: Record) -> Decomposition | FittedSet:
    """Return the result that a document stores, or raise ``ValueError`` if it is inconsistent."""
    kind = document["kind"]
    kind.require(kind.text() in ("decomposition", "set"), "'decomposition' or 'set'")
    return (_read_fitted_set if kind.text() == "set" else _read_decomposition)(document["result"])


def _write_decomposition(result: Decomposition) -> Fields:
    return {
        "labels": np.asarray(result.labels) if has_rows(result) else None,
        "columns": result.columns,
        "named": not isinstance(result.columns, Unnamed),
        "degree": result.degree,
        "outliers": result.outliers,
        "notes": result.notes,
        "prior": result.prior,
        "sets": [_write_fitted_set(fitted) for fitted in result],
        "posterior": _write_posterior(result._posterior),
        "strays": result._strays,
    }


def _read_decomposition(record: Record) -> Decomposition:
    columns = _read_columns(record)
    sets = tuple(_read_fitted_set(item) for item in record["sets"].items())
    record["sets"].require(all(fitted.columns == columns for fitted in sets), "in the columns of the whole")
    labels, prior = record["labels"], record.since(3, "prior")
    labels.require(all(has_rows(fitted) == (labels.value is not None) for fitted in sets), "stored with the points")
    return Decomposition(
        _labels=None if labels.value is None else labels.integers(-1, len(sets) - 1),
        columns=columns,
        degree=record["degree"].whole(1, HIGHEST_DEGREE),
        outliers=record["outliers"].whole(),
        notes=record["notes"].texts(),
        _sets=sets,
        _posterior=_read_posterior(record["posterior"], len(columns), sets),
        _strays=record["strays"].floats(None, len(columns)),
        _loaded_with_rows=labels.value is not None,
        prior=None if prior.value is None else prior.text(),
    )


def _write_fitted_set(fitted: FittedSet) -> Fields:
    fractions = fitted._fractions
    write_density: Any = write_sparse_density if isinstance(fitted._density, SparseDensity) else _write_density
    return {
        "columns": fitted.columns,
        "named": not isinstance(fitted.columns, Unnamed),
        "count": fitted.count,
        "evidence": fitted.evidence,
        "shape": fitted.shape and _write_shape(fitted.shape, len(fitted.columns)),
        "notes": fitted.notes,
        "units": fitted._units,
        "density": write_density(fitted._density),
        "noise": fitted._noise,
        "points": fitted._points,
        "fractions": None if fractions is None else [list(map(str, row)) for row in fractions],
        "landmarks_moved": fitted._landmarks_moved,
        "standardised": fitted._standardised,
        "checked": fitted._checked,
        "complete_up_to": fitted.complete_up_to,
        "column_noise": fitted._column_noise and write_column_noise(fitted._column_noise),
        "generators": fitted._generators and write_generators(fitted._generators),
        "derived": fitted._derived and write_derived(fitted._derived),
    }


def _read_fitted_set(record: Record) -> FittedSet:
    columns = _read_columns(record)
    evidence, shape, fractions = record["evidence"], record["shape"], record["fractions"]
    derived, points = record.since(2, "derived"), record["points"].floats(None, len(columns))
    complete, noise, generators = (record.since(3, key) for key in ("complete_up_to", "column_noise", "generators"))
    record["points"].require(bool(len(points)) == (derived.value is None), "empty only if there is a derived record")
    read_density = read_sparse_density if record["density"].has("marginals") else _read_density
    return FittedSet(
        columns=columns,
        count=record["count"].whole(),
        evidence=None if evidence.value is None else evidence.real(),
        shape=None if shape.value is None else _read_shape(shape, len(columns)),
        notes=record["notes"].texts(),
        _units=record["units"].floats(len(columns), least=POSITIVE),
        _density=read_density(record["density"], len(columns)),
        _noise=record["noise"].real(0),
        _points=points,
        _fractions=None if fractions.value is None else _read_fractions(fractions, len(columns)),
        _landmarks_moved=record.since(2, "landmarks_moved", False).flag(),
        _standardised=record.since(2, "standardised", False).flag(),
        _checked=record.since(2, "checked", False).flag(),
        _loaded_with_rows=derived.value is None,
        _derived=None if derived.value is None else read_derived(derived, len(columns)),
        complete_up_to=None if complete.value is None else complete.whole(),
        _column_noise=None if noise.value is None else read_column_noise(noise, len(columns)),
        _generators=None if generators.value is None else read_generators(generators, len(columns)),
    )


def _read_fractions(record: Record, columns: int) -> np.ndarray:
    rows = [[entry.fraction() for entry in row.items(columns)] for row in record.items()]
    return np.array(rows, dtype=object).reshape(-1, columns)


def _measurements(columns: int) -> dict[str, tuple[int | None, ...]]:
    """Return the array shape of each stored measurement of a named shape. Each has its ``…_error`` too."""
    return {
        "centre": (columns,),
        "axis": (columns,),
        "axes": (None, columns),
        "radius": (),
        "radii": (None,),
        "angle": (),
    }


def _extent(columns: int) -> dict[str, tuple[int, ...]]:
    """Return the array shape of each field of a shape's extent, and of its form error. These have no errors."""
    return {
        "form_error": (),
        "ends": (2, columns),
        "corners": (4, columns),
        "length": (),
        "width": (),
        "angles": (2,),
        "tube_angles": (2,),
        "reference": (columns,),
    }


def _write_shape(shape: Shape, columns: int) -> Fields:
    names = [name + suffix for suffix in ("", "_error") for name in _measurements(columns)]
    return {"kind": shape.kind} | {name: getattr(shape, name) for name in [*names, *_extent(columns)]}


def _read_shape(record: Record, columns: int) -> Shape:
    fields: Fields = {}
    for name, shape in _measurements(columns).items():
        value, error = record[name], record[f"{name}_error"]
        if value.value is not None:
            fields[name] = value.measurements(*shape)
            fields[f"{name}_error"] = error.measurements(*np.shape(fields[name]))
    for name, shape in _extent(columns).items():
        value = record.since(2, name)
        if value.value is not None:
            fields[name] = value.measurements(*shape)
    return Shape(record["kind"].text(), **fields)


def _read_columns(record: Record) -> tuple[str, ...]:
    names = record["columns"].texts()
    record["columns"].require(
        1 <= len(set(names)) == len(names) <= MOST_COLUMNS, f"1 to {MOST_COLUMNS:,} distinct names"
    )
    unnamed = default_names(len(names))
    return unnamed if not record.since(2, "named", False).flag() and names == unnamed else names


def _write_posterior(posterior: Posterior | SparsePosterior) -> Fields:
    if isinstance(posterior, SparsePosterior):
        # Its densities are those of the sets.
        return {"marginals": write_marginals(posterior.background), "shares": posterior.shares}
    background = posterior.background
    return {
        "densities": [_write_density(density) for density in posterior.densities],
        "background": {
            "log_uniform": background.log_uniform,
            "frame": _write_frame(background.frame),
            "centres": background.centres,
            "widths": background.widths,
            **({"skewed": _write_skewed(background.skewed)} if background.skewed else {}),
        },
        "shares": posterior.shares,
        "units": posterior.units,
    }


def _read_posterior(record: Record, columns: int, sets: tuple[FittedSet, ...]) -> Posterior | SparsePosterior:
    if record.has("marginals"):
        shares = record["shares"].floats(len(sets) + 1, least=0)
        densities = tuple(fitted._density for fitted in sets)
        return SparsePosterior(densities, read_marginals(record["marginals"], columns), shares)
    background = _read_background(record["background"], columns)
    return Posterior(
        densities=tuple(_read_density(item, columns) for item in record["densities"].items(len(sets))),
        background=background,
        shares=record["shares"].floats(len(sets) + len(background), least=0),
        units=record["units"].floats(columns, least=POSITIVE),
    )


def _read_background(record: Record, columns: int) -> Background:
    frame = _read_frame(record["frame"], columns)
    centres = widths = np.empty((0, frame.span))
    cells = record.since(2, "centres")
    if cells.value is not None:
        centres = cells.floats(None, frame.span)
        widths = record["widths"].floats(len(centres), frame.span, least=POSITIVE)
    skewed = _read_skewed(record["skewed"], columns) if record.has("skewed") else None
    return Background(record["log_uniform"].real(), frame, centres, widths, skewed)


def _write_skewed(skewed: Skewed) -> Fields:
    return {"frame": _write_frame(skewed.frame), "powers": skewed.powers, "gaussian": _write_frame(skewed.gaussian)}


def _read_skewed(record: Record, columns: int) -> Skewed:
    frame = _read_frame(record["frame"], columns)
    powers = record["powers"].floats(frame.span, least=POSITIVE)
    record["powers"].require((powers <= 1).all(), "at most 1")
    return Skewed(frame, powers, _read_frame(record["gaussian"], frame.span))


def _write_density(density: Density) -> Fields:
    return {
        "system": _write_system(density.system),
        "scale": density.scale,
        "tails": density.tails,
        "landmarks": density.landmarks,
        "codimension": density.codimension,
        "normalised": density.normalised,
    }


def _read_density(record: Record, columns: int) -> Density:
    landmarks = record["landmarks"].floats(None, columns)
    record["landmarks"].require(len(landmarks), "one or more points")
    return Density(
        system=_read_system(record["system"], columns),
        scale=record["scale"].real(POSITIVE),
        tails=record["tails"].real(POSITIVE),
        landmarks=landmarks,
        codimension=record["codimension"].whole(0, columns),
        normalised=record.since(2, "normalised", False).flag(),
    )


def _write_system(system: System) -> Fields:
    return {
        "frame": _write_frame(system.frame),
        "coefficients": system.coefficients,
        "degrees": system.degrees,
        "rank": system.rank,
    }


def _read_system(record: Record, columns: int) -> System:
    frame = _read_frame(record["frame"], columns)
    degrees = tuple(item.whole(1, HIGHEST_DEGREE) for item in record["degrees"].items())
    monomials = monomial_count(frame.span, max(degrees, default=1))
    record["degrees"].require(list(degrees) == sorted(degrees), "ascending")
    record["degrees"].require(monomials <= MONOMIAL_LIMIT, f"low enough for {MONOMIAL_LIMIT:,} monomials")
    record["frame"].require(frame.terms is None or len(frame.terms) >= monomials, "of terms up to the highest degree")
    rank = record["rank"].whole(min(len(degrees), 1), min(len(degrees), frame.span))
    return System(frame, record["coefficients"].floats(monomials, len(degrees)), degrees, rank)


def _write_frame(frame: Frame) -> Fields:
    return {"origin": frame.origin, "axes": frame.axes, "scales": frame.scales, "terms": frame.terms}


def _read_frame(record: Record, columns: int) -> Frame:
    axes = record["axes"].floats(columns, None)
    span = axes.shape[1]
    record["axes"].require(span <= columns and np.allclose(axes.T @ axes, np.eye(span), atol=1e-6), "orthonormal")
    terms = None if record["terms"].value is None else record["terms"].floats(None, None)
    return Frame(record["origin"].floats(columns), axes, record["scales"].floats(span, least=POSITIVE), terms)
