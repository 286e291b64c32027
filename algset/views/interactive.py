"""Scenes drawn by Plotly, to turn and zoom. The page shows through, so one figure suits light and dark themes."""

import re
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
_CLEAR, _FAINT = "rgba(0,0,0,0)", "rgba(138,138,138,0.3)"
_LONGEST_MARK = 24


class Mark(NamedTuple):
    """A labelled row, with its ``point`` in the user's coordinates."""

    row: int
    point: Floats
    name: str
    colour: str


def draw(scene: Scene) -> go.Figure:
    scene = recentred(scene)
    size = float(np.clip(220 / np.sqrt(max(sum(len(layer.points) for layer in scene.layers), 1)), 3, 7))
    return go.Figure([trace for layer in scene.layers for trace in _traces(layer, size)], _layout(scene))


def marked(scene: Scene, marks: Sequence[Mark]) -> go.Scatter | go.Scatter3d:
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


def _scatter(points: Floats, **style: Any) -> go.Scatter | go.Scatter3d:
    return (go.Scatter if points.shape[1] == 2 else go.Scatter3d)(**dict(zip("xyz", points.T, strict=False)), **style)


def _traces(layer: Layer, size: float) -> list[Any]:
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
        outlines.append(_scatter(layer.curve, mode="lines", line=line, opacity=layer.strength, hoverinfo="skip"))
    if layer.mesh is not None:
        arrays = dict(zip("xyzijk", (*layer.mesh.vertices.T, *layer.mesh.faces.T), strict=True))
        look = {"color": layer.colour, "opacity": 0.35 * layer.strength, "lighting": {"ambient": 0.6}}
        outlines.append(go.Mesh3d(**arrays, **look, hovertemplate="%{fullData.name}<extra></extra>"))
    # Plotly leaves an empty trace out of the legend.
    listed = not len(layer.points)
    return [dots.update(shared), *(outline.update(shared, showlegend=listed) for outline in outlines)]


def _numbers(scene: Scene) -> list[dict[str, Any]]:
    look = {"showarrow": False, "font": {"color": "white", "size": 11}}
    return [
        dict(zip("xyz", layer.middle.tolist(), strict=False))
        | {"text": str(layer.label), "bgcolor": layer.colour, "opacity": layer.strength, **look}
        for layer in scene.numbered
    ]


def _layout(scene: Scene) -> dict[str, Any]:
    named = [title(name, position, len(scene.axes)) for position, name in enumerate(scene.axes)]
    axes: dict[str, Any] = {
        f"{letter}axis": {
            "title": {"text": text},
            "range": list(limits),
            # WebGL loses a translucent line on a white page.
            "gridcolor": _FAINT if len(scene.axes) == 2 else "#aaaaaa",
            "zeroline": False,
        }
        for letter, (text, _), limits in zip("xyz", named, scene.limits.T, strict=False)
    }
    remarks = [*filter(None, [scene.remark]), *(line for _, key in named for line in key)]
    layout = {
        "template": "none",
        "height": 540,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "paper_bgcolor": _CLEAR,
        "plot_bgcolor": _CLEAR,
        "font": {"color": GREY},
        "showlegend": True,
        "legend": {"itemsizing": "constant", "y": 0.5, "tracegroupgap": 0},
        "modebar": {"remove": ["sendChartToCloud"]},
        "title": {"text": "<br>".join(remarks), "x": 0.01, "y": 0.97, "font": {"size": 12}},
    }
    if len(axes) == 3:
        shape = dict(zip("xyz", 1.9 * scene.shape, strict=True))
        camera = {"eye": {"x": 1.05, "y": -1.7, "z": 1.1}, "center": {"z": -0.15}}
        space = {"aspectmode": "manual", "aspectratio": shape, "camera": camera, "annotations": _numbers(scene)}
        return layout | {"scene": axes | space}
    for axis in axes.values():
        axis |= {"automargin": True, "constrain": "domain"}
    if scene.to_scale:
        axes["yaxis"]["scaleanchor"] = "x"
    return layout | axes | {"annotations": _numbers(scene)}
