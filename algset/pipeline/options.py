"""Check the arguments of ``decompose`` and ``fit``."""

from collections.abc import Collection, Iterable
from typing import Any

from ..fitting.shapes.kinds import KINDS
from .declared_noise import DeclaredNoise

MOST_COMPONENTS = 1000
PRIORS = ("auto", "general", "scan", "part")


def check_prior(prior: Any) -> None:
    if not isinstance(prior, str) or prior not in PRIORS:
        raise ValueError(f"prior must be one of {', '.join(map(repr, PRIORS))}, not {prior!r}.")


def check_method(method: Any, known: Collection[str], default: str, terms: Any, shapes: Any = None) -> None:
    if not isinstance(method, str) or method not in known:
        raise ValueError(f"method must be one of {', '.join(map(repr, known))}, not {method!r}.")
    for name, value in (("terms", terms), ("shapes", shapes)):
        if value is not None and method != default:
            raise ValueError(f"{name} work with method={default!r} only, not with {method!r}.")


def check_loss(loss: Any, shapes: Any) -> None:
    if not isinstance(loss, str) or loss not in ("robust", "squares"):
        raise ValueError(f"loss must be 'robust' or 'squares', not {loss!r}.")
    if loss == "squares" and shapes is None:
        raise ValueError("loss='squares' needs to know what to fit. Give shapes too, as in shapes='circle'.")


def shape_kinds(
    shapes: Any, columns: int, dimension: int | None, noise: DeclaredNoise | None, terms: Any
) -> frozenset[str]:
    """The kinds that were asked for and are possible; none if ``shapes`` is None."""
    if shapes is None:
        return frozenset()
    names = list(shapes) if isinstance(shapes, Iterable) and not isinstance(shapes, str) else [shapes]
    if (unknown := [name for name in names if not isinstance(name, str) or name not in KINDS]) or not names:
        raise ValueError(f"shapes must be one or more of {', '.join(KINDS)}; not {(unknown or [shapes])[0]!r}.")
    if terms is not None:
        raise ValueError("Give shapes or terms, not both: each says what the equations may be.")
    if noise and not noise.is_one_level:
        raise ValueError("shapes need the same unit in every column, so give one noise level, as a number.")
    listed = " or ".join(names)
    names = [name for name in names if KINDS[name].dimension < columns]
    if not names:
        raise ValueError(f"The points have {columns} column{'s' * (columns > 1)}, which is too few for any {listed}.")
    if dimension is not None and not (names := [name for name in names if KINDS[name].dimension == dimension]):
        raise ValueError(f"No {listed} has dimension {dimension}. Leave out dimension or shapes.")
    return frozenset(map(str, names))
