"""Results as data frames, for the next tool."""

from collections.abc import Sequence
from dataclasses import fields
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ..data.column_noise import ColumnNoise
from ..equations.decimals import Decimals
from ..equations.terms import monomial_text
from .fitted_set import FittedSet

# Measurements whose entries are not coordinates.
_NUMBERED = ("radii", "angles", "tube_angles")
_ALWAYS = ("points", "dimension", "degree", "kind", "evidence")


def noise_frame(noise: ColumnNoise, columns: Sequence[str]) -> pd.DataFrame:
    """Return the three parts of the noise, with a row for each column."""
    parts = {"step": noise.step, "absolute": noise.absolute, "relative": noise.relative}
    return pd.DataFrame(parts, index=pd.Index(list(columns), name="column"))


def coefficient_frame(decimals: Decimals, columns: Sequence[str]) -> pd.DataFrame:
    """Return each coefficient and its standard error, indexed by the equation's position and the term."""
    rows = [
        (index, monomial_text(powers, columns), float(value), equation.errors[powers] if equation.errors else np.nan)
        for index, equation in enumerate(decimals.equations)
        for powers, value in equation.expanded.items()
    ]
    frame = pd.DataFrame(rows, columns=["equation", "term", "coefficient", "standard_error"])
    return frame.set_index(["equation", "term"])


def to_frame(sets: Sequence[FittedSet], columns: Sequence[str]) -> pd.DataFrame:
    """Return a row for each set, as ``Decomposition.to_frame`` describes."""
    # Beside a column x, one named x_error would give two things one title.
    clash = any(f"{name}_error" in columns for name in columns)
    suffixes = [str(place) for place in range(len(columns))] if clash else columns
    rows = [_row(fitted, suffixes) for fitted in sets]
    titles = list(dict.fromkeys([*_ALWAYS, *(title for row in rows for title in row)]))
    frame = pd.DataFrame(rows, columns=titles).assign(notes=[" ".join(fitted.notes) for fitted in sets])
    return frame.rename_axis("component")


def _row(fitted: FittedSet, columns: Sequence[str]) -> dict[str, Any]:
    shape = fitted.shape
    row = {
        "points": fitted.count,
        "dimension": fitted.dimension,
        "degree": max(fitted.degrees, default=0),
        "kind": shape and shape.kind,
        "evidence": fitted.evidence,
    }
    row |= zip(_titles("noise", fitted.noise, columns), np.ravel(fitted.noise), strict=True)
    for name in (field.name for field in fields(shape)) if shape else ():
        values = getattr(shape, name)
        if name == "kind" or (name.endswith("_error") and name != "form_error") or values is None:
            continue
        errors = getattr(shape, f"{name}_error", None)
        for place, title in enumerate(_titles(name, values, columns)):
            row[title] = np.ravel(values)[place]
            if errors is not None:
                row[f"{title}_error"] = np.ravel(errors)[place]
    return row


def _titles(name: str, values: Any, columns: Sequence[str]) -> list[str]:
    """Return a title for each entry of a measurement: ``radius``, ``centre_x``, ``radii_0`` or ``axes_0_x``."""
    places: list[Sequence[Any]] = [range(length) for length in np.shape(values)]
    if places and name not in _NUMBERED and len(places[-1]) == len(columns):
        places[-1] = columns
    return ["_".join(map(str, (name, *place))) for place in product(*places)]
