"""A picture of the residuals of each relation of a table."""

import textwrap
from math import ceil
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..tables import Relation, Relations
from ..tables.frames import gathered, numbers_of
from ..tables.relation import percentage
from .static import LITERAL, Picture
from .style import GREY, colour, shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_PANELS, _PANELS_IN_A_ROW = 30, 3
# So many rows are drawn from each partition, and so many of its violations besides.
_MOST_ROWS = 3000
_OBEYS, _BREAKS = colour(0), colour(5)


def plot_residuals(found: Relations, frame: Any) -> Picture:
    """Return a figure with a panel for each relation, from a frame that has their columns and levels."""
    shown = found[:_MOST_PANELS]
    if not shown:
        figure = Picture(figsize=(5, 1))
        figure.text(0.5, 0.5, "No relation was found.", ha="center", va="center")
        return figure
    rows = gathered(frame, lambda part: _thinned(found, part))
    across = 2 if len(shown) == 4 else min(len(shown), _PANELS_IN_A_ROW)
    down = ceil(len(shown) / across)
    figure = Picture(figsize=(4.2 * across, 3.1 * down + 0.4), layout="constrained")
    for number, relation in enumerate(shown):
        _panel(figure.add_subplot(down, across, number + 1), number, relation, found, rows)
    legend = {
        label: handle for axes in figure.axes for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(
        legend.values(), legend, loc="outside lower center", ncols=2 if across == 1 else 4, frameon=False, markerscale=2
    )
    if len(shown) < len(found):
        figure.suptitle(f"The first {len(shown)} of {len(found)} relations")
    return figure


def _thinned(found: Relations, frame: pd.DataFrame) -> pd.DataFrame:
    """Return evenly spaced rows, and the violations, which those would miss."""
    frame = frame[list(dict.fromkeys(name for relation in found for name in relation._variables))].reset_index(
        drop=True
    )
    if len(frame) <= _MOST_ROWS:
        return frame
    spaced = np.linspace(0, len(frame) - 1, _MOST_ROWS).astype(int)
    return frame.iloc[np.union1d(spaced, found._violations(frame).index[:_MOST_ROWS])]


def _panel(axes: "Axes", number: int, relation: Relation, found: Relations, rows: pd.DataFrame) -> None:
    cells, place = numbers_of(rows, relation._variables), relation._place(None)
    expected = relation._equation.nearest_root(cells, place)
    residuals, obeys = cells[:, place] - expected, relation._equation.holds(cells)
    regimes = [each for each in found if each.rule == relation.rule]
    covered = np.any([each._equation.holds(numbers_of(rows, each._variables)) for each in regimes], axis=0)
    breaks = ~covered & (relation.rule in found._complete)
    kinds = [("other rows", ~obeys & ~breaks, GREY, 4), ("obeys", obeys, _OBEYS, 4), ("violation", breaks, _BREAKS, 18)]
    for label, own, hue, size in kinds:
        own = own & np.isfinite(residuals)
        if own.any():
            axes.scatter(
                expected[own], residuals[own], size, hue, alpha=0.7, linewidths=0, label=label, rasterized=True
            )
    tolerance = relation.tolerance or 1e-12
    axes.axhspan(-tolerance, tolerance, color=_OBEYS, alpha=0.12, linewidth=0, label="typical tolerance")
    # The scale is linear within the tolerance, so that both the noise and a gross error can be seen.
    largest = np.abs(residuals[np.isfinite(residuals)]).max(initial=tolerance)
    if largest > 4 * tolerance:
        linear = 10 ** np.ceil(np.log10(tolerance))
        axes.set_yscale("symlog", linthresh=linear, linscale=max(np.log10(largest / linear) / 2, 1))
        axes.locator_params("y", numticks=7)
        axes.set_ylim(-2.5 * largest, 2.5 * largest)
    title = textwrap.fill(shortened(f"{number}: {relation.text()}", 130), 46)
    where = f", where {shortened(relation.where, 32)}" if relation.where else ""
    axes.set_title(f"{title}\n{percentage(relation.share)} of rows{where}", fontsize=9, **LITERAL)
    name = shortened(relation.column, 24)
    axes.set_xlabel(f"expected {name}", fontsize=9, **LITERAL)
    axes.set_ylabel(f"{name} − expected", fontsize=9, **LITERAL)
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)
