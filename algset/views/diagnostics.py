"""Pictures that answer "why this result?"."""

from math import ceil
from typing import TYPE_CHECKING

import networkx as nx
import numpy as np

from ..results import Decomposition
from ..results.intersections import intersections
from . import panels
from .panels import MOST_PANELS, Panel, Panels
from .static import Picture
from .style import GREY, Result, caption, colour

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PANELS_IN_A_ROW = 3
# In inches, across and up: a panel with its ticks and title, and of that the axes alone. These are fixed because
# Matplotlib's automatic layout measures every tick, which takes as long as drawing them.
_PANEL, _AXES = np.array([3.35, 2.55]), np.array([2.7, 1.9])
# In inches: from the figure's lower left corner to the first axes, and the room for a remark at its top.
_CORNER, _REMARK = np.array([0.95, 0.6]), 0.35
_MOST_NODES = 24
_PROOF_SECONDS = 10


def plot_spectrum(result: Result) -> Picture:
    return _figure(panels.spectra(result))


def plot_residuals(result: Result) -> Picture:
    return _figure(panels.residuals(result))


def plot_intersections(result: Decomposition) -> Picture:
    """The graph of the largest components, with an edge where two of them meet.

    A solid edge is proved from exact equations, a dashed one is seen in the fits, and a dotted pair is undecided.
    """
    if not len(result):
        return _notice("No structure was found.")
    sets = result[:_MOST_NODES]
    graph, few = intersections(sets, _PROOF_SECONDS), len(sets) <= MOST_PANELS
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
    kinds = {line.get_label(): line for line in axes.lines}
    if kinds:
        figure.legend(handles=list(kinds.values()), loc="outside lower center", ncols=3, frameon=False)
    axes.set(xlim=(-1.4, 1.4), ylim=(-1.15, 1.15))
    undecided = f" ({len(graph.graph['unknown'])} undecided)" if graph.graph["unknown"] else ""
    axes.set_title(f"Pairs of components that meet: {len(graph.edges)}{undecided}", fontsize="medium")
    axes.set_axis_off()
    if len(sets) < len(result):
        figure.suptitle(f"The {len(sets)} largest of {len(result)} components")
    return figure


def _figure(charts: Panels) -> Picture:
    if not charts.panels:
        return _notice(charts.remark)
    width = min(len(charts.panels), _PANELS_IN_A_ROW)
    height = ceil(len(charts.panels) / width)
    size = _PANEL * (width, height) + (0.5, 0.35 + (_REMARK if charts.remark else 0))
    figure = Picture(figsize=tuple(size))
    figure.set_layout_engine("none")
    for place, panel in enumerate(charts.panels):
        row, column = divmod(place, width)
        corner = _CORNER + _PANEL * (column, height - 1 - row)
        _draw_panel(figure.add_axes((*(corner / size), *(_AXES / size))), panel)
    figure.supxlabel(charts.across, y=0.06 / size[1], fontsize="medium")
    figure.supylabel(charts.up, x=0.06 / size[0], fontsize="medium")
    if charts.remark:
        figure.suptitle(f"{charts.remark} Index the result for another.", y=1 - 0.1 / size[1])
    return figure


def _draw_panel(axes: "Axes", panel: Panel) -> None:
    # A given height spares Matplotlib from measuring the ticks to place the title.
    axes.set_title(panel.title, fontsize="medium", loc="left", y=1)
    axes.spines[["top", "right"]].set_visible(False)
    axes.text(1, 0.98, panel.remark, transform=axes.transAxes, ha="right", va="top", size=8)
    for style, x, y, hue, name in panel.series:
        if style == "bars":
            half = (x[1] - x[0]) / 2
            axes.stairs(y, [*(x - half), x[-1] + half], fill=True, color=hue, alpha=0.7)
        elif style == "dashes":
            axes.plot(x, y, "k--", linewidth=0.8, label=name)
        else:
            axes.plot(x, y, "o", color=hue, markersize=6 if style == "large dots" else 2, label=name)
    if panel.degrees:
        _scale_by_degree(axes, panel.degrees)
        axes.legend(loc="lower left", ncols=2, fontsize="small", borderpad=0.2)
    elif panel.series:
        axes.set_ylim(0, 1.3 * axes.get_ylim()[1])
        axes.legend(loc="center right", frameon=False, fontsize="small")
    else:
        axes.set(xticks=[], yticks=[])


def _scale_by_degree(axes: "Axes", degrees: tuple[int, ...]) -> None:
    """Give each degree a band, and the values a logarithmic scale that leaves room below them for the legend."""
    for degree in degrees:
        axes.axvspan(degree - 0.44, degree + 0.44, color="0.96", zorder=0)
    axes.set(yscale="log", xticks=degrees, xlim=(0.5, max(degrees) + 0.5))
    bottom, top = axes.get_ylim()
    axes.set_ylim(bottom / (top / bottom) ** 0.2, top)
    if top > 100 * bottom:
        # Minor ticks take most of the time to draw, and several decades are legible without them.
        axes.minorticks_off()


def _notice(text: str) -> Picture:
    figure = Picture(figsize=(4, 0.6))
    figure.text(0.5, 0.5, text, ha="center", va="center")
    return figure
