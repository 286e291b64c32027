"""Scenes drawn by Matplotlib, for print. Nothing here touches pyplot or its global state."""

import io
from typing import Any

import numpy as np

from ..extras import needs
from .scene import Layer, Scene
from .style import GREY

with needs("plot", "Plotting"):
    from matplotlib.colors import to_rgb
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
    from mpl_toolkits.mplot3d.art3d import Poly3DCollection

# A column's name is text, never mathtext or TeX.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
_LIGHT = np.array([1, -2, 3]) / 14**0.5
_WIDTH, _AZIMUTH, _ELEVATION = 6.4, -58, 28
_MOST_IN_LEGEND, _MOST_NUMBERED = 11, 30


class Picture(Figure):
    """A figure that a notebook shows although pyplot does not know it."""

    def _repr_png_(self) -> bytes:
        return png(self, dpi=100)


def png(figure: Figure, dpi: int) -> bytes:
    figure.savefig(buffer := io.BytesIO(), format="png", dpi=dpi)
    return buffer.getvalue()


def draw(scene: Scene) -> Figure:
    figure, axes = _space(scene) if len(scene.axes) == 3 else _plane(scene)
    for name, limits, letter in zip(scene.axes, scene.limits.T, "xyz", strict=False):
        getattr(axes, f"set_{letter}label")(name, **LITERAL)
        getattr(axes, f"set_{letter}lim")(*limits)
    size = float(np.clip(160 / np.sqrt(sum(len(layer.points) for layer in scene.layers)), 1.5, 8))
    dots = {"markersize": size * 3 / len(scene.axes), "markeredgewidth": 0, "alpha": 0.55, "zorder": 2}
    for layer in scene.layers:
        axes.plot(*layer.points.T, ".", color=layer.colour, **dots)
        for path in layer.paths:
            axes.plot(*path.T, color=0.6 * np.array(to_rgb(layer.colour)), linewidth=0.9, zorder=3)
    _identify(figure, axes, scene.layers)
    if scene.remark:
        figure.supxlabel(scene.remark, fontsize="small", color=GREY)
    return figure


def _identify(figure: Figure, axes: Any, layers: list[Layer]) -> None:
    """A legend or, once the colours repeat, the numbers of the largest components above them."""
    if len(layers) <= _MOST_IN_LEGEND:
        keys = [Line2D([], [], color=layer.colour, marker="o", linestyle="", label=layer.name) for layer in layers]
        figure.legend(
            handles=keys,
            loc="outside upper center",
            ncols=3 if max(len(layer.name) for layer in layers) > 12 else 4,
            frameon=False,
            handletextpad=0,
        )
        return
    for layer in layers:
        if 0 <= layer.label < _MOST_NUMBERED and len(layer.points):
            axes.text(*layer.points[layer.points[:, -1].argmax()], layer.label, ha="center", va="bottom", size=8)


def _plane(scene: Scene) -> tuple[Figure, Any]:
    width, height = scene.shape
    figure = Picture(figsize=(_WIDTH, min(1.2 + 5.6 * height / width, 4.8)), layout="constrained")
    return figure, figure.add_subplot(box_aspect=height / width if scene.to_scale else None)


def _space(scene: Scene) -> tuple[Figure, Any]:
    """Matplotlib's 3-D axes are a square as wide as the box's diagonal. The figure is cut to what the box fills."""
    shape, turn, tilt = scene.shape, np.radians(-_AZIMUTH), np.radians(_ELEVATION)
    across = shape @ [np.sin(turn), np.cos(turn), 0]
    up = shape @ [np.cos(turn) * np.sin(tilt), np.sin(turn) * np.sin(tilt), np.cos(tilt)]
    side = min(4.6 / across, 3.7 / up)
    size = np.array([_WIDTH, side * up + 1.3])
    figure, square = Picture(figsize=tuple(size)), (*((0.47, 0.52) - side / size / 2), *(side / size))
    axes: Any = figure.add_axes(square, projection="3d", elev=_ELEVATION, azim=_AZIMUTH, computed_zorder=False)
    axes.set_box_aspect(shape)
    axes.tick_params(labelsize="small", pad=0)
    axes.grid(False)
    for axis, length in zip((axes.xaxis, axes.yaxis, axes.zaxis), shape, strict=True):
        axis.set_pane_color("0.95", alpha=0.6)
        axis.get_major_locator().set_params(nbins=max(round(7 * length), 2))
    _add_surfaces(axes, scene)
    return figure, axes


def _add_surfaces(axes: Any, scene: Scene) -> None:
    """They are one collection, since Matplotlib sorts by depth only within one, and are lit alike on both sides."""
    triangles, colours = [], []
    for layer in scene.layers:
        if layer.mesh is not None:
            triangles.append(layer.mesh.vertices[layer.mesh.faces])
            edges = np.diff(triangles[-1], axis=1) / np.ptp(scene.limits, axis=0) * scene.shape
            normals = np.cross(edges[:, 0], edges[:, 1])
            lit = np.abs(normals @ _LIGHT)[:, None] / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-300)
            colours.append((0.55 + 0.2 * lit) * to_rgb(layer.colour) + 0.24 * lit**2)
    if triangles:
        surfaces = Poly3DCollection(np.vstack(triangles), facecolors=np.vstack(colours), alpha=0.3, linewidths=0)
        surfaces.set(rasterized=True, zorder=1)
        axes.add_collection3d(surfaces, autolim=False)
