"""Pictures that answer "why this result?"."""

from collections.abc import Callable
from math import ceil
from typing import TYPE_CHECKING

import networkx as nx
import numpy as np
from scipy.stats import chi

from ..fitting.noise import gate
from ..results import Decomposition, FittedSet
from ..results.interface import Model
from ..results.intersections import intersections
from . import evidence
from .static import Picture
from .style import GREY, Result, caption, colour, sets_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_PANELS, _PANELS_IN_A_ROW = 12, 3
_MOST_VALUES, _MOST_NODES = 40, 24
_PROOF_SECONDS = 10
# A fit loses some digits, so noise within this factor of the resolution is the fit's own.
_ROUNDING = 1e4
_NOTHING = "No structure was found."


def plot_spectrum(result: Result) -> Picture:
    return _panels(result, _spectrum, "degree", "singular value (a distance)")


def plot_residuals(result: Result) -> Picture:
    for fitted in sets_of(result):
        Model(fitted).require_points("A plot of residuals")
    if (sets := sets_of(result)) and all(map(_is_noiseless, sets)):
        return _notice("The points lie on their sets, up to rounding.")
    return _panels(result, _residuals, "distance from the set, in noise levels", "points")


def plot_intersections(result: Decomposition) -> Picture:
    """A solid edge is proved from exact equations, a dashed one is seen in the fits, and a dotted pair is undecided."""
    if not len(result):
        return _notice(_NOTHING)
    sets = result[:_MOST_NODES]
    graph, few = intersections(sets, _PROOF_SECONDS), len(sets) <= _MOST_PANELS
    height = 1.5 if len(sets) < 3 else float(np.clip(1.8 * len(sets) ** 0.5, 3, 7))
    figure = Picture(figsize=(max(1.4 * height, 5.5), height), layout="constrained")
    axes, places = figure.add_subplot(), nx.circular_layout(graph, scale=-1)
    for first, second, edge in graph.edges(data=True):
        ends = np.array([places[first], places[second]])
        axes.plot(*ends.T, "k-" if edge["exact"] else "k--", linewidth=1, label="proved" if edge["exact"] else "seen")
        # Diameters all cross at the centre, so their labels stand off it.
        x, y = np.average(ends, axis=0, weights=(1, 1 if len(result) < 4 else 1.6))
        words = f"dimension {edge['dimension']}" if len(result) < 6 else edge["dimension"]
        if len(graph.edges) <= _MOST_NODES:
            axes.text(x, y, words, ha="center", va="center", size=9, backgroundcolor="white")
    for pair in graph.graph["unknown"] if few else ():
        axes.plot(*np.transpose([places[node] for node in pair]), ":", color=GREY, linewidth=0.8, label="undecided")
    for label, fitted in enumerate(sets):
        box = {"boxstyle": "round,pad=0.4", "facecolor": "white", "edgecolor": colour(label), "linewidth": 2}
        x, y = places[label]
        axes.text(x, y, caption(label, fitted) if few else str(label), ha="center", va="center", bbox=box)
    if kinds := {line.get_label(): line for line in axes.lines}:
        figure.legend(handles=list(kinds.values()), loc="outside lower center", ncols=3, frameon=False)
    axes.set(xlim=(-1.4, 1.4), ylim=(-1.15, 1.15))
    undecided = f" ({count} undecided)" if (count := len(graph.graph["unknown"])) else ""
    axes.set_title(f"Pairs of components that meet: {len(graph.edges)}{undecided}", fontsize="medium")
    axes.set_axis_off()
    if len(sets) < len(result):
        figure.suptitle(f"The {len(sets)} largest of {len(result)} components")
    return figure


def _panels(result: Result, fill: Callable[["Axes", FittedSet, str], None], across: str, up: str) -> Picture:
    """A panel for each of the largest components."""
    sets = sets_of(result)
    if not sets:
        return _notice(_NOTHING)
    count = min(len(sets), _MOST_PANELS)
    width = min(count, _PANELS_IN_A_ROW)
    height = ceil(count / width)
    figure = Picture(figsize=(3.2 * width + 0.8, 2.5 * height + 0.5), layout="constrained")
    for label, fitted in enumerate(sets[:count]):
        axes = figure.add_subplot(height, width, label + 1)
        axes.set_title(caption(label, fitted), fontsize="medium", loc="left")
        axes.spines[["top", "right"]].set_visible(False)
        fill(axes, fitted, colour(label))
    figure.supxlabel(across, fontsize="medium")
    figure.supylabel(up, fontsize="medium")
    if count < len(sets):
        figure.suptitle(f"The {count} largest of {len(sets)} components. Index the result for another.")
    return figure


def _spectrum(axes: "Axes", fitted: FittedSet, hue: str) -> None:
    """Each degree's smallest values, fanned out in ascending order. Those that became equations are coloured."""
    spectra, least = evidence.spectra(fitted), _resolution(fitted)
    dots = axes.plot([], [], "o", color=hue, markersize=6, label="equations")
    for degree, spectrum in spectra.items():
        taken = fitted.degrees.count(degree)
        values = np.maximum(spectrum[: max(_MOST_VALUES, 2 * taken)], least)
        places = degree + (np.arange(len(values)) - (len(values) - 1) / 2) * min(0.08, 0.7 / max(len(values), 1))
        axes.axvspan(degree - 0.44, degree + 0.44, color="0.96", zorder=0)
        axes.plot(places[taken:], values[taken:], ".", color=GREY, markersize=4)
        axes.plot(places[:taken], values[:taken], "o", color=hue, markersize=6, zorder=3)
    level = axes.axhline(max(Model(fitted).noise, least), color="black", linestyle="--", linewidth=0.8, label="noise")
    highest = max(spectra, default=0)
    axes.set(yscale="log", xticks=list(spectra), xlim=(0.5, max(highest, 1) + 0.5))
    bottom, top = axes.get_ylim()
    axes.set_ylim(bottom / (top / bottom) ** 0.2, top)
    axes.legend(handles=[*dots, level], loc="lower left", ncols=2, fontsize="small", borderpad=0.2)
    if max(fitted.degrees, default=1) > highest:
        axes.set_title(f"degree {highest + 1} is too large to show", fontsize="small", loc="right")


def _residuals(axes: "Axes", fitted: FittedSet, hue: str) -> None:
    """A histogram whose last bar holds the whole tail, under the χ distribution that Gaussian noise would give."""
    noise = Model(fitted).noise
    if _is_noiseless(fitted):
        axes.text(0.5, 0.5, f"noise {noise:.2g}\nexact, up to rounding", ha="center", va="center")
        axes.set(xticks=[], yticks=[])
        return
    (distances, pattern), freedom = evidence.residuals(fitted), evidence.codimension(fitted)
    end = 1.6 * gate(freedom)
    edges, grid = np.linspace(0, end, 31), np.linspace(0, end, 200)
    axes.hist(np.minimum(distances / noise, end), list(edges), color=hue, alpha=0.7)
    axes.plot(grid, len(distances) * edges[1] * chi.pdf(grid, freedom), "k--", linewidth=0.8, label="Gaussian")
    axes.set_ylim(0, 1.3 * axes.get_ylim()[1])
    axes.legend(loc="center right", frameon=False, fontsize="small")
    finding = "no pattern is left" if pattern.white else f"neighbours share {pattern.correlation:.0%} of the variance"
    axes.text(1, 0.98, f"noise {noise:.2g}\n{finding}", transform=axes.transAxes, ha="right", va="top", size=8)


def _is_noiseless(fitted: FittedSet) -> bool:
    return Model(fitted).noise < _ROUNDING * _resolution(fitted)


def _resolution(fitted: FittedSet) -> float:
    """The least distance that floating point can tell from zero at these coordinates."""
    return float(np.spacing(np.abs(Model(fitted).points).max(initial=1e-100)))


def _notice(text: str) -> Picture:
    figure = Picture(figsize=(4, 0.6))
    figure.text(0.5, 0.5, text, ha="center", va="center")
    return figure
