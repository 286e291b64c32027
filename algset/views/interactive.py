"""Scenes drawn by Plotly, to turn and zoom. The page shows through, so one figure suits light and dark themes.

Figures are built as plain dictionaries, since Plotly's own classes take longer to check one than it takes to make.
"""

import json
import re
from base64 import b64encode
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..extras import needs
from ..polynomials.arrays import Floats
from .scene import Layer, Scene, recentred
from .style import GREY, axis_title, shortened

with needs("plot", "Plotting"):
    import plotly.graph_objects as go

CONFIG = {"displaylogo": False}
FAINT = "rgba(138,138,138,0.3)"
TRANSPARENT = {"paper_bgcolor": "rgba(0,0,0,0)", "plot_bgcolor": "rgba(0,0,0,0)", "font": {"color": GREY}}
_LONGEST_MARK = 24
# In space, Plotly paints translucent traces in their order, whatever their depth. So the numbers, which come last, are
# never hidden, as long as no trace is quite opaque.
_NEARLY_OPAQUE = 0.99


class Mark(NamedTuple):
    """A labelled row, with its ``point`` in the user's coordinates."""

    row: int
    point: Floats
    name: str
    colour: str


def draw(scene: Scene) -> go.Figure:
    """The scene as a figure of Plotly's Python interface."""
    parts = figure(recentred(scene))
    return go.Figure(parts["data"], parts["layout"] | {"template": "none"})


def figure(scene: Scene) -> dict[str, Any]:
    """The ``data`` and the ``layout`` of a scene that is already ``recentred``."""
    count = sum(len(layer.points) for layer in scene.layers)
    size = float(np.clip(220 / np.sqrt(max(count, 1)), 3, 7))
    traces = [trace for layer in scene.layers for trace in _traces(layer, size)]
    return {"data": [*traces, *map(_number, scene.numbered)], "layout": _layout(scene)}


def as_json(contents: Any) -> str:
    """JSON in which arrays have Plotly's binary form. It has no "<", so it cannot end a script element.

    >>> print(as_json({"name": "<b>", "x": np.array([1])}))
    {"name": "\\u003cb>", "x": {"dtype": "i4", "bdata": "AQAAAA=="}}
    """
    return json.dumps(contents, default=_typed_array).replace("<", r"\u003c")


def _typed_array(values: np.ndarray) -> dict[str, str] | list[float]:
    if not len(values):
        # Plotly cannot decode an empty array.
        return []
    dtype = "i4" if values.dtype.kind == "i" else "f8"
    return {"dtype": dtype, "bdata": b64encode(values.astype(f"<{dtype}").tobytes()).decode()}


def marked(scene: Scene, marks: Sequence[Mark]) -> dict[str, Any]:
    """The trace of the labelled points."""
    seen = scene.view(np.reshape([mark.point for mark in marks], (len(marks), len(scene.view.directions))))
    marker = {
        "color": [mark.colour for mark in marks],
        "size": 26 // seen.shape[1],
        "symbol": "diamond",
        "line": {"color": "black", "width": 1},
    }
    return _scatter(
        seen,
        mode="markers+text",
        marker=marker,
        text=[_inert(shortened(mark.name, _LONGEST_MARK), seen.shape[1]) for mark in marks],
        textposition="top center",
        textfont={"size": 15},
        customdata=[mark.row for mark in marks],
        hovertemplate="row %{customdata}: click to remove its label<extra></extra>",
        showlegend=False,
    )


def literal(text: str) -> str:
    """Text that Plotly takes neither for its own markup nor for TeX.

    >>> literal("<b>$x$")
    '&#60;b&#62;&#36;x&#36;'
    """
    return re.sub(r"[<>&$]", lambda match: f"&#{ord(match[0])};", text)


def title(name: str, position: int, width: int) -> tuple[str, list[str]]:
    """``axis_title`` in Plotly's markup."""
    lines, key = axis_title(name, position, width)
    return "<br>".join(_inert(line, width) for line in lines), [literal(line) for line in key]


def _inert(text: str, width: int) -> str:
    """WebGL text decodes no entities and knows no TeX, so there a tag is broken invisibly instead."""
    return literal(text) if width == 2 else text.replace("<", "<\N{ZERO WIDTH SPACE}")


def _scatter(points: Floats, **style: Any) -> dict[str, Any]:
    kind = "scatter" if points.shape[1] == 2 else "scatter3d"
    return {"type": kind, **dict(zip("xyz", points.T, strict=False)), **style}


def _traces(layer: Layer, size: float) -> list[dict[str, Any]]:
    """The points, and the curve or surface. One click in the legend hides both."""
    width = layer.points.shape[1]
    shared = {"name": literal(layer.name), "legendgroup": str(layer.label)}
    place = ", ".join(f"%{{{letter}:.5g}}" for letter in "xyz"[:width])
    place = place if layer.rows is None else f"row %{{customdata}}: {place}"
    dots = _scatter(
        layer.points,
        mode="markers",
        marker={"size": size if width == 2 else size / 2.5, "color": layer.colour},
        opacity=0.65 * layer.strength,
        customdata=layer.rows,
        hovertemplate=f"%{{fullData.name}}<br>{place}<extra></extra>",
    )
    outlines = []
    if layer.paths:
        line = {"width": 2 if width == 2 else 4, "color": layer.colour}
        outlines.append(
            _scatter(layer.curve, mode="lines", line=line, opacity=_NEARLY_OPAQUE * layer.strength, hoverinfo="skip")
        )
    if layer.mesh is not None:
        arrays = dict(zip("xyzijk", (*layer.mesh.vertices.T, *layer.mesh.faces.T), strict=True))
        look = {"color": layer.colour, "opacity": 0.35 * layer.strength, "lighting": {"ambient": 0.6}}
        outlines.append({"type": "mesh3d", **arrays, **look, "hovertemplate": "%{fullData.name}<extra></extra>"})
    # Plotly leaves an empty trace out of the legend.
    listed = not len(layer.points)
    return [dots | shared, *(outline | shared | {"showlegend": listed} for outline in outlines)]


def _number(layer: Layer) -> dict[str, Any]:
    """A component's number. It is a trace in the component's legend group, so it is shown and hidden with the rest."""
    in_plane = len(layer.middle) == 2
    return _scatter(
        layer.middle[None],
        mode="markers+text",
        marker={"symbol": "square", "size": 18 if in_plane else 8, "color": layer.colour},
        text=[str(layer.label)],
        textposition="middle center",
        textfont={"color": "white", "size": 12 if in_plane else 14},
        opacity=_NEARLY_OPAQUE * layer.strength,
        name=literal(layer.name),
        legendgroup=str(layer.label),
        showlegend=False,
        hoverinfo="skip",
    )


def _layout(scene: Scene) -> dict[str, Any]:
    named = [title(name, position, len(scene.axes)) for position, name in enumerate(scene.axes)]
    axes: dict[str, Any] = {
        f"{letter}axis": {
            "title": {"text": text},
            "range": limits.tolist(),
            # WebGL loses a translucent line on a white page.
            "gridcolor": FAINT if len(scene.axes) == 2 else "#aaaaaa",
            "zeroline": False,
        }
        for letter, (text, _), limits in zip("xyz", named, scene.limits.T, strict=False)
    }
    remarks = [*filter(None, [scene.remark]), *(line for _, key in named for line in key)]
    layout = {
        "height": 540,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        **TRANSPARENT,
        "showlegend": True,
        "legend": {"itemsizing": "constant", "y": 0.5, "tracegroupgap": 0},
        "modebar": {"remove": ["sendChartToCloud"]},
        "title": {"text": "<br>".join(remarks), "x": 0.01, "y": 0.97, "font": {"size": 12}},
    }
    if len(axes) == 3:
        shape = dict(zip("xyz", 1.9 * scene.shape, strict=True))
        camera = {"eye": {"x": 1.05, "y": -1.7, "z": 1.1}, "center": {"z": -0.15}}
        space = {"aspectmode": "manual", "aspectratio": shape, "camera": camera}
        return layout | {"scene": axes | space}
    for axis in axes.values():
        axis |= {"automargin": True, "constrain": "domain"}
    if scene.to_scale:
        axes["yaxis"]["scaleanchor"] = "x"
    return layout | axes
