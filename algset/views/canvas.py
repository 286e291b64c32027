"""The widget's picture: a Plotly figure that reports clicks.

anywidget gives a widget's module two seconds to load, and drops every later message to a widget that took longer, as
any may on a busy machine. So the module is small, and nothing is ever sent to it: Plotly and the figure are the state
of two plain widgets, which have no such limit. A view that opens late reads the same state, and draws the same.
"""

import gzip
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from anywidget import AnyWidget
from ipywidgets import Widget, widget_serialization
from plotly.offline import get_plotlyjs, get_plotlyjs_version
from traitlets import Bytes, Instance, Unicode

from . import interactive
from .scene import Scene, recentred


class _Library(Widget):
    """Plotly's JavaScript, compressed by gzip, on its way to the browser."""

    bundle = Bytes().tag(sync=True)


class _Channel(Widget):
    """The figure as JSON on its way to the browser. Clicks come back as messages."""

    figure = Unicode().tag(sync=True)


@cache
def _library() -> _Library:
    """Plotly's 5 MB of JavaScript, which a kernel sends once for all its pictures."""
    return _Library(bundle=gzip.compress(get_plotlyjs().encode(), compresslevel=3))


class Canvas(AnyWidget):
    """A picture whose ``on_click`` gets the row of a clicked point, or of a clicked surface's nearest point."""

    _esm = files(__package__).joinpath("canvas.js").read_text(encoding="utf-8")
    channel = Instance(_Channel).tag(sync=True, **widget_serialization)
    plotly = Instance(_Library).tag(sync=True, **widget_serialization)
    plotly_version = Unicode(get_plotlyjs_version()).tag(sync=True)

    def __init__(self, on_click: Callable[[int], None]) -> None:
        if _library().comm is None:
            # Widget.close_all() has closed it.
            _library.cache_clear()
        layout = {"width": "100%", "max_width": "70em", "margin": "0"}
        super().__init__(channel=_Channel(), plotly=_library(), layout=layout)
        self._on_click = on_click
        self.channel.on_msg(self._clicked)

    def draw(self, scene: Scene, marks: list[interactive.Mark]) -> None:
        """Show a scene with its labelled points.

        The camera stays for as long as the axes do, and what was hidden in the legend for as long as the layers do.
        """
        scene = recentred(scene)
        figure = interactive.figure(scene)
        figure["data"].append(interactive.marked(scene, marks))
        figure["layout"]["uirevision"] = repr(scene.axes)
        figure["layout"]["legend"]["uirevision"] = len(scene.layers)
        self.channel.figure = interactive.as_json(figure | {"config": interactive.CONFIG})
        self._scene = scene

    def _clicked(self, _: Any, click: dict[str, Any], buffers: Any) -> None:
        if click["row"] is not None:
            self._on_click(int(click["row"]))
            return
        for layer in self._scene.layers:
            if str(layer.label) == click["component"] and layer.rows is not None and len(layer.rows):
                distances = np.linalg.norm(layer.points - click["place"][: len(self._scene.axes)], axis=1)
                self._on_click(int(layer.rows[distances.argmin()]))
