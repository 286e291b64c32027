"""Scenes drawn by Plotly, to turn and zoom. The page shows through, so one figure suits light and dark themes."""

import re
from typing import Any

import numpy as np

from ..extras import needs
from ..polynomials.arrays import Floats
from .scene import Layer, Scene
from .style import GREY

with needs("plot", "Plotting"):
    import plotly.graph_objects as go

_CLEAR, _FAINT = "rgba(0,0,0,0)", "rgba(138,138,138,0.3)"


def draw(scene: Scene) -> go.Figure:
    size = float(np.clip(220 / np.sqrt(sum(len(layer.points) for layer in scene.layers)), 3, 7))
    return go.Figure([trace for layer in scene.layers for trace in _traces(layer, size)], _layout(scene))


def scatter(points: Floats, **style: Any) -> go.Scatter | go.Scatter3d:
    """A trace in two or three dimensions."""
    return (go.Scatter if points.shape[1] == 2 else go.Scatter3d)(**dict(zip("xyz", points.T, strict=False)), **style)


def literal(text: str) -> str:
    """Text that Plotly takes neither for its own markup nor for TeX.

    >>> literal("<b>$x$")
    '&#60;b&#62;&#36;x&#36;'
    """
    return re.sub(r"[<>&$]", lambda match: f"&#{ord(match[0])};", text)


def _title(text: str, width: int) -> str:
    """An axis's name. WebGL text decodes no entities and knows no TeX, so there a tag is broken invisibly instead."""
    return literal(text) if width == 2 else text.replace("<", "<\N{ZERO WIDTH SPACE}")


def look(trace: Any, name: str, hue: str, strength: float = 1) -> dict[str, Any]:
    """The properties that name and colour a trace of any kind. ``strength`` scales its opacity."""
    if trace.type == "mesh3d":
        return {"name": name, "color": hue, "opacity": 0.35 * strength}
    part, opacity = ("line", 1) if trace.mode == "lines" else ("marker", 0.65)
    return {"name": name, part: {"color": hue}, "opacity": opacity * strength}


def _traces(layer: Layer, size: float) -> list[Any]:
    """The points, and the curve or surface. One click in the legend hides both."""
    width = layer.points.shape[1]
    hover = ", ".join(f"%{{{letter}:.5g}}" for letter in "xyz"[:width])
    hover = hover if layer.rows is None else f"row %{{customdata}}: {hover}"
    marker = {"size": size if width == 2 else size / 2.5}
    traces = [scatter(layer.points, mode="markers", marker=marker, customdata=layer.rows, hovertemplate=hover)]
    if layer.paths:
        joined = np.vstack([part for path in layer.paths for part in (path, np.full(width, np.nan))])
        traces.append(
            scatter(joined, mode="lines", line={"width": 2 if width == 2 else 4}, showlegend=False, hoverinfo="skip")
        )
    if layer.mesh is not None:
        arrays = dict(zip("xyzijk", (*layer.mesh.vertices.T, *layer.mesh.faces.T), strict=True))
        # It hides the points behind it from the pointer, so it takes clicks itself, which "skip" would forbid.
        traces.append(go.Mesh3d(**arrays, lighting={"ambient": 0.6}, showlegend=False, hoverinfo="none"))
    return [trace.update(look(trace, layer.name, layer.colour), legendgroup=str(layer.label)) for trace in traces]


def _layout(scene: Scene) -> dict[str, Any]:
    axes: dict[str, Any] = {
        f"{letter}axis": {
            "title": {"text": _title(name, len(scene.axes))},
            "range": list(limits),
            # WebGL loses a translucent line on a white page.
            "gridcolor": _FAINT if len(scene.axes) == 2 else "#aaaaaa",
            "zeroline": False,
        }
        for letter, name, limits in zip("xyz", scene.axes, scene.limits.T, strict=False)
    }
    layout = {
        "template": "none",
        "height": 480,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "paper_bgcolor": _CLEAR,
        "plot_bgcolor": _CLEAR,
        "font": {"color": GREY},
        "showlegend": True,
        "legend": {"itemsizing": "constant", "y": 0.5},
        "modebar": {"remove": ["sendChartToCloud"]},
        "title": {"text": scene.remark, "x": 0.01, "font": {"size": 12}},
    }
    if len(axes) == 3:
        shape = dict(zip("xyz", 1.9 * scene.shape, strict=True))
        camera = {"eye": {"x": 1.0, "y": -1.6, "z": 1.05}, "center": {"z": -0.15}}
        return layout | {"scene": axes | {"aspectmode": "manual", "aspectratio": shape, "camera": camera}}
    for axis in axes.values():
        axis |= {"automargin": True, "constrain": "domain"}
    if scene.to_scale:
        axes["yaxis"]["scaleanchor"] = "x"
    return layout | axes
