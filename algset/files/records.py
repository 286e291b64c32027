"""Results from their records in format version 1. The compiled kernels trust shapes, so each is checked here."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..components.cloud import Background
from ..components.component import Density
from ..decomposition import Decomposition, FittedSet
from ..decomposition.door import MOST_COLUMNS
from ..decomposition.options import HIGHEST_DEGREE, MONOMIAL_LIMIT
from ..decomposition.posterior import Posterior
from ..fitting.shapes import Shape
from ..polynomials.monomials import monomial_count
from ..polynomials.system import Frame, System
from .archive import Record

POSITIVE = float(np.finfo(float).smallest_subnormal)


def _decomposition(record: Record) -> Decomposition:
    columns = _columns(record["columns"])
    sets = tuple(_fitted_set(item) for item in record["sets"].items())
    record["sets"].require(all(fitted.columns == columns for fitted in sets), "in the columns of the whole")
    return Decomposition(
        labels=record["labels"].integers(-1, len(sets) - 1),
        columns=columns,
        degree=record["degree"].whole(1, HIGHEST_DEGREE),
        outliers=record["outliers"].whole(),
        notes=record["notes"].texts(),
        _sets=sets,
        _posterior=_posterior(record["posterior"], len(columns), len(sets)),
        _strays=record["strays"].floats(None, len(columns)),
    )


def _fitted_set(record: Record) -> FittedSet:
    columns = _columns(record["columns"])
    evidence, shape, fractions = record["evidence"], record["shape"], record["fractions"]
    return FittedSet(
        columns=columns,
        count=record["count"].whole(),
        evidence=None if evidence.value is None else evidence.real(),
        shape=None if shape.value is None else _shape(shape, len(columns)),
        notes=record["notes"].texts(),
        _units=record["units"].floats(len(columns), least=POSITIVE),
        _density=_density(record["density"], len(columns)),
        _noise=record["noise"].real(0),
        _points=record["points"].floats(None, len(columns)),
        _fractions=None if fractions.value is None else fractions.fractions(len(columns)),
    )


def _shape(record: Record, columns: int) -> Shape:
    shapes = {
        "centre": (columns,),
        "axis": (columns,),
        "axes": (None, columns),
        "radii": (None,),
        "radius": (),
        "angle": (),
    }
    fields: dict[str, Any] = {}
    for name, shape in shapes.items():
        value, error = record[name], record[f"{name}_error"]
        if value.value is not None:
            fields[name] = value.measurements(*shape)
            fields[f"{name}_error"] = error.measurements(*np.shape(fields[name]))
    return Shape(record["kind"].text(), **fields)


def _columns(record: Record) -> tuple[str, ...]:
    names = record.texts()
    record.require(1 <= len(set(names)) == len(names) <= MOST_COLUMNS, f"1 to {MOST_COLUMNS:,} distinct names")
    return names


def _posterior(record: Record, columns: int, components: int) -> Posterior:
    background = record["background"]
    return Posterior(
        densities=tuple(_density(item, columns) for item in record["densities"].items(components)),
        background=Background(background["log_uniform"].real(), _frame(background["frame"], columns)),
        shares=record["shares"].floats(components + 2, least=0),
        units=record["units"].floats(columns, least=POSITIVE),
    )


def _density(record: Record, columns: int) -> Density:
    landmarks = record["landmarks"].floats(None, columns)
    record["landmarks"].require(len(landmarks), "one or more points")
    return Density(
        system=_system(record["system"], columns),
        scale=record["scale"].real(POSITIVE),
        tails=record["tails"].real(POSITIVE),
        landmarks=landmarks,
        codimension=record["codimension"].whole(0, columns),
    )


def _system(record: Record, columns: int) -> System:
    frame = _frame(record["frame"], columns)
    degrees = tuple(item.whole(1, HIGHEST_DEGREE) for item in record["degrees"].items())
    monomials = monomial_count(frame.span, max(degrees, default=1))
    record["degrees"].require(list(degrees) == sorted(degrees), "ascending")
    record["degrees"].require(monomials <= MONOMIAL_LIMIT, f"low enough for {MONOMIAL_LIMIT:,} monomials")
    record["frame"].require(frame.terms is None or len(frame.terms) >= monomials, "of terms up to the highest degree")
    rank = record["rank"].whole(min(len(degrees), 1), min(len(degrees), frame.span))
    return System(frame, record["coefficients"].floats(monomials, len(degrees)), degrees, rank)


def _frame(record: Record, columns: int) -> Frame:
    axes = record["axes"].floats(columns, None)
    span = axes.shape[1]
    record["axes"].require(span <= columns and np.allclose(axes.T @ axes, np.eye(span), atol=1e-6), "orthonormal")
    terms = None if record["terms"].value is None else record["terms"].floats(None, None)
    return Frame(record["origin"].floats(columns), axes, record["scales"].floats(span, least=POSITIVE), terms)


READERS: dict[str, Callable[[Record], Decomposition | FittedSet]] = {
    "decomposition": _decomposition,
    "set": _fitted_set,
}
