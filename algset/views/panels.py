"""What the small charts of singular values and of residuals hold, whichever library draws them."""

from math import lgamma, log
from typing import Literal, NamedTuple

import numpy as np

from ..fitting.noise import gate
from ..polynomials.arrays import Floats
from ..results import FittedSet
from ..results.interface import Model
from . import evidence
from .style import GREY, Result, caption, colour, sets_of

MOST_PANELS = 12
_MOST_VALUES, _BARS = 40, 30
# A fit loses some digits, so noise within this factor of the resolution is the fit's own.
_ROUNDING = 1e4


class Series(NamedTuple):
    """Values that are drawn in one style. Dashes take the colour of the text, and a ``name`` goes in the legend."""

    style: Literal["large dots", "small dots", "bars", "dashes"]
    x: Floats
    y: Floats
    colour: str = GREY
    name: str = ""


class Panel(NamedTuple):
    """The chart of one component, with a ``remark`` in its corner.

    If it has ``degrees``, they are the ticks across it, and its values are on a logarithmic scale.
    """

    title: str
    series: list[Series]
    remark: str = ""
    degrees: tuple[int, ...] = ()


class Panels(NamedTuple):
    """The charts of the largest components, the titles of their common axes, and a ``remark`` on what is left out."""

    panels: list[Panel]
    across: str
    up: str
    remark: str


def spectra(result: Result) -> Panels:
    """For each of the largest components, the singular values of each degree beside the noise level."""
    panels = [_spectrum(label, fitted) for label, fitted in enumerate(sets_of(result)[:MOST_PANELS])]
    return Panels(panels, "degree", "singular value (a distance)", _left_out(result))


def residuals(result: Result) -> Panels:
    """For each of the largest components, a histogram of its points' distances. Exact points need no panels."""
    sets = sets_of(result)
    for fitted in sets:
        Model(fitted).require_points("A plot of residuals")
    if sets and all(map(_is_noiseless, sets)):
        return Panels([], "", "", "The points lie on their sets, up to rounding.")
    panels = [_histogram(label, fitted) for label, fitted in enumerate(sets[:MOST_PANELS])]
    return Panels(panels, "distance from the set, in noise levels", "points", _left_out(result))


def _left_out(result: Result) -> str:
    count = len(sets_of(result))
    if not count:
        return "No structure was found."
    return f"The {MOST_PANELS} largest of {count} components." if count > MOST_PANELS else ""


def _spectrum(label: int, fitted: FittedSet) -> Panel:
    """Each degree's smallest values, fanned out in ascending order. Those that became equations are coloured."""
    by_degree, least = evidence.spectra(fitted), _resolution(fitted)
    equations, others = [np.empty((2, 0))], [np.empty((2, 0))]
    for degree, spectrum in by_degree.items():
        taken = fitted.degrees.count(degree)
        values = np.maximum(spectrum[: max(_MOST_VALUES, 2 * taken)], least)
        gap = min(0.08, 0.7 / max(len(values), 1))
        dots = np.array([degree + gap * (np.arange(len(values)) - (len(values) - 1) / 2), values])
        equations.append(dots[:, :taken])
        others.append(dots[:, taken:])
    highest = max(by_degree, default=0)
    other_dots, equation_dots = np.hstack(others), np.hstack(equations)
    level = np.full(2, max(Model(fitted).noise, least))
    series = [
        Series("small dots", other_dots[0], other_dots[1]),
        Series("large dots", equation_dots[0], equation_dots[1], colour(label), "equations"),
        Series("dashes", np.array([0.5, max(highest, 1) + 0.5]), level, name="noise"),
    ]
    remark = f"degree {max(fitted.degrees)} is too large to show" if max(fitted.degrees, default=0) > highest else ""
    return Panel(caption(label, fitted), series, remark, tuple(by_degree) or (1,))


def _histogram(label: int, fitted: FittedSet) -> Panel:
    """A histogram whose last bar holds the whole tail, under the χ distribution that Gaussian noise would give."""
    noise = Model(fitted).noise
    if _is_noiseless(fitted):
        return Panel(caption(label, fitted), [], f"noise {noise:.2g}\nexact, up to rounding")
    (distances, pattern), freedom = evidence.residuals(fitted), evidence.codimension(fitted)
    end = 1.6 * gate(freedom)
    counts, edges = np.histogram(np.minimum(distances / noise, end), _BARS, (0, end))
    width = end / _BARS
    grid = np.linspace(end / 1000, end, 100)
    series = [
        Series("bars", edges[:-1] + width / 2, counts, colour(label)),
        Series("dashes", grid, len(distances) * width * _chi_density(grid, freedom), name="Gaussian"),
    ]
    finding = "no pattern is left" if pattern.white else f"neighbours share {pattern.correlation:.0%} of the variance"
    return Panel(caption(label, fitted), series, f"noise {noise:.2g}\n{finding}")


def _chi_density(lengths: Floats, freedom: int) -> Floats:
    """The density of the length of a standard normal vector. Importing scipy.stats would take longer than the chart.

    >>> from scipy.stats import chi
    >>> np.allclose(_chi_density(np.array([0.5, 2]), 3), chi.pdf([0.5, 2], 3))
    True
    """
    constant = (freedom / 2 - 1) * log(2) + lgamma(freedom / 2)
    return np.exp((freedom - 1) * np.log(lengths) - lengths**2 / 2 - constant)


def _is_noiseless(fitted: FittedSet) -> bool:
    return Model(fitted).noise < _ROUNDING * _resolution(fitted)


def _resolution(fitted: FittedSet) -> float:
    """The least distance that floating point can tell from zero at these coordinates."""
    return float(np.spacing(np.abs(Model(fitted).points).max(initial=1e-100)))
