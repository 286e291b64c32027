"""The widget's picture: a Plotly figure that reports clicks."""

from collections.abc import Callable
from importlib.resources import files
from typing import Any

import numpy as np
from anywidget import AnyWidget
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs
from traitlets import Unicode

from . import interactive
from .scene import Scene, recentred

# Plotly's bundle exports itself to ``module``, and must not find the ``define`` of a page's own loader.
_PLOTLY = (
    f"const Plotly = ((module, define) => {{\n{get_plotlyjs()}\nreturn module.exports; }})({{ exports: {{}} }});\n"
)


class Canvas(AnyWidget):
    """``on_click`` gets the row of a point that is clicked, or that of a surface's point nearest to the click.

    The whole figure is the widget's state, so a view that opens late or again draws the same. Plotly's ``FigureWidget``
    sends changes as messages, which such a view has missed.
    """

    _esm = _PLOTLY + files(__package__).joinpath("canvas.js").read_text(encoding="utf-8")
    figure = Unicode().tag(sync=True)

    def __init__(self, on_click: Callable[[int], None]) -> None:
        super().__init__(layout={"width": "100%", "max_width": "70em", "margin": "0"})
        self._on_click = on_click
        self.on_msg(self._clicked)

    def draw(self, scene: Scene, marks: list[interactive.Mark]) -> None:
        """The camera stays while the axes do, and a layer that was hidden in the legend while the layers do."""
        self._scene = scene = recentred(scene)
        figure = interactive.draw(scene)
        figure.add_trace(interactive.marked(scene, marks))
        figure.update_layout(uirevision=repr(scene.axes), legend_uirevision=len(scene.layers))
        self.figure = to_json_plotly(figure.to_dict() | {"config": interactive.CONFIG})

    def _clicked(self, _: Any, click: dict[str, Any], buffers: Any) -> None:
        if click["row"] is not None:
            self._on_click(int(click["row"]))
            return
        for layer in self._scene.layers:
            if str(layer.label) == click["component"] and layer.rows is not None and len(layer.rows):
                distances = np.linalg.norm(layer.points - click["place"][: len(self._scene.axes)], axis=1)
                self._on_click(int(layer.rows[distances.argmin()]))
