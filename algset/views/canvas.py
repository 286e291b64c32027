"""The widget's picture: one Plotly figure that is redrawn, recoloured and clicked."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ..polynomials.arrays import Floats
from . import interactive
from .scene import Scene
from .style import GREY

_DIMMED, _WIDTH = 0.12, 900


class Canvas:
    """``on_click`` gets the row of a point that is clicked, or that of a surface's point nearest to the click."""

    def __init__(self, on_click: Callable[[int], None]) -> None:
        self.figure, self._on_click = go.FigureWidget(layout={"template": "none", "width": _WIDTH}), on_click

    def draw(self, scene: Scene) -> None:
        """Replace the traces and keep the figure, whose script is megabytes long, and its camera."""
        fresh, self._scene = interactive.draw(scene), scene
        marks = interactive.scatter(
            np.empty((0, len(scene.axes))), mode="markers+text", showlegend=False, hoverinfo="skip"
        )
        self.figure.data = ()
        self.figure.update_layout(fresh.layout, uirevision=True)
        self.figure.add_traces([*fresh.data, marks])
        for trace in self.figure.select_traces(lambda trace: trace.hoverinfo != "skip"):
            trace.on_click(self._clicked)

    def mark(self, points: Floats, names: Sequence[str], colours: Sequence[str]) -> None:
        """Show the labelled points, which are in the user's coordinates."""
        seen, texts = self._scene.view(points), [interactive.literal(name) for name in names]
        marker = {
            "color": list(colours),
            "size": 26 // seen.shape[1],
            "symbol": "diamond",
            "line": {"color": "black", "width": 1},
        }
        places = dict(zip("xyz", seen.T.tolist(), strict=False))
        self.figure.data[-1].update(places, text=texts, marker=marker, textposition="top center", textfont={"size": 15})

    def restyle(self, picked: int | None, classes: Mapping[int, tuple[str, str]] | None) -> None:
        """Dim all but the ``picked`` component. With ``classes``, name and colour each component by its own."""
        with self.figure.batch_update():
            for layer in self._scene.layers:
                name, hue = layer.name, layer.colour
                if classes is not None and layer.label >= 0:
                    verdict, hue = classes.get(layer.label, ("?", GREY))
                    name = f"{name} → {interactive.literal(verdict)}"
                strength = 1 if picked in (None, layer.label) else _DIMMED
                for trace in self.figure.select_traces({"legendgroup": str(layer.label)}):
                    trace.update(interactive.look(trace, name, hue, strength))

    def _clicked(self, trace: Any, points: Any, _: Any) -> None:
        layer = next(layer for layer in self._scene.layers if str(layer.label) == trace.legendgroup)
        if points.point_inds and layer.rows is not None and len(layer.rows):
            place = [trace[letter][points.point_inds[0]] for letter in "xyz"[: len(self._scene.axes)]]
            self._on_click(int(layer.rows[np.linalg.norm(layer.points - place, axis=1).argmin()]))
