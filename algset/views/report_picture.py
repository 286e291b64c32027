"""The report's picture, whose axes the reader chooses without Python."""

from dataclasses import replace
from html import escape
from importlib.resources import files
from typing import Any

from ..extras import needs
from ..polynomials.arrays import Floats
from . import interactive
from .projection import AXIS_TITLES, View, default_places, offered_axes
from .scene import THINNEST, Layer, Scene, compose_along, recentred
from .style import Result

with needs("plot", "Plotting"):
    from plotly.offline import get_plotlyjs

# Each column that is offered adds about 64 kB to a page of 6,000 points.
MOST_COLUMNS = 64


def picture(result: Result, points: Any) -> str:
    """The markup of the picture and its menus, with Plotly itself.

    It holds one figure for the plane and one for space, and the coordinates along every axis that the menus offer.
    A script puts the chosen coordinates into the figure.
    """
    names, count = offered_axes(result.columns), len(result.columns)
    places = [*range(min(count, MOST_COLUMNS)), *range(count, len(names))]
    scene, first = recentred(compose_along(result, points, places)), default_places(result.columns)
    contents = {
        "figures": {width: _blank(scene, width) for width in range(2, len(first) + 1)},
        "limits": scene.limits.T.tolist(),
        "coordinates": {
            f"{layer.label} {kind}": list(array.T) for layer in scene.layers for kind, array in _arrays(layer).items()
        },
        "oneUnit": scene.one_unit,
        "thinnest": THINNEST,
        "remark": scene.remark,
        "config": interactive.CONFIG | {"responsive": True},
    }
    offered = [names[place] for place in places]
    menus = "".join(_menu(position, offered, places.index(place)) for position, place in enumerate(first))
    if count > MOST_COLUMNS:
        menus += f"<small>The first {MOST_COLUMNS} of {count:,} columns.</small>"
    script = files(__package__).joinpath("report_picture.js").read_text(encoding="utf-8")
    return (
        f'<div id="axes"{" hidden" if count < 3 else ""}>{menus}</div>'
        '<div id="picture">Loading the picture, which needs JavaScript…</div>'
        f'<script type="application/json" id="contents">{interactive.as_json(contents)}</script>'
        f"<script>{get_plotlyjs()}</script><script>{script}</script>"
    )


def _menu(position: int, names: list[str], chosen: int) -> str:
    options = [
        f'<option value="{i}"{" selected" if i == chosen else ""}>{escape(name)}</option>'
        for i, name in enumerate(names)
    ]
    if position == 2:
        options.append('<option value="">none</option>')
    return f"<label>{AXIS_TITLES[position]} <select>{''.join(options)}</select></label>"


def _blank(scene: Scene, width: int) -> dict[str, Any]:
    """A figure of this many dimensions without its coordinates, and the title of every axis in each position."""
    view = View(scene.axes[:width], scene.view.directions[:, :width], scene.view.offsets[:width])
    layers = [layer.mapped(lambda points: points[:, :width]) for layer in scene.layers]
    figure = interactive.figure(replace(scene, view=view, layers=layers, limits=scene.limits[:, :width]))
    return {
        "data": [
            {key: value for key, value in trace.items() if key not in ("x", "y", "z")} for trace in figure["data"]
        ],
        "layout": figure["layout"],
        "titles": [[interactive.title(name, position, width) for name in scene.axes] for position in range(width)],
    }


def _arrays(layer: Layer) -> dict[str, Floats]:
    """The coordinates of each of a layer's traces, by the trace's mode or else its type."""
    arrays = {"markers": layer.points}
    if len(layer.points):
        arrays["markers+text"] = layer.middle[None]
    if layer.paths:
        arrays["lines"] = layer.curve
    if layer.mesh:
        arrays["mesh3d"] = layer.mesh.vertices
    return arrays
