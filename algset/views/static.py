"""Scenes drawn by Matplotlib, for print. Nothing here touches pyplot or its global state."""

import io
from typing import Any

import numpy as np

from ..extras import needs
from .scene import Scene
from .style import GREY

with needs("plot", "Plotting"):
    from matplotlib.colors import to_rgb
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
    from mpl_toolkits.mplot3d.art3d import Poly3DCollection

# A column's name is text, never mathtext or TeX.
_LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
_LIGHT = np.array([1, -2, 3]) / 14**0.5
_MOST_IN_LEGEND = 12


class Picture(Figure):
    """A figure that a notebook shows although pyplot does not know it."""

    def _repr_png_(self) -> bytes:
        self.savefig(buffer := io.BytesIO(), format="png")
        return buffer.getvalue()


def draw(scene: Scene) -> Figure:
    figure, solid = Picture(figsize=(6.4, 4.8), layout="compressed"), len(scene.axes) == 3
    axes = figure.add_subplot(projection="3d", computed_zorder=False) if solid else figure.add_subplot()
    for name, limits, letter in zip(scene.axes, scene.limits.T, "xyz", strict=False):
        getattr(axes, f"set_{letter}label")(name, **_LITERAL)
        getattr(axes, f"set_{letter}lim")(*limits)
    size = float(np.clip(160 / np.sqrt(sum(len(layer.points) for layer in scene.layers)), 1.5, 8))
    for layer in scene.layers:
        dots = {"markersize": size * (1 if solid else 1.3), "markeredgewidth": 0, "alpha": 0.6}
        axes.plot(*layer.points.T, ".", color=layer.colour, zorder=2, **dots)
        for path in layer.paths:
            axes.plot(*path.T, color=layer.colour, linewidth=1.2, zorder=3)
    if solid:
        _furnish_space(axes, scene)
    elif scene.to_scale:
        axes.set_aspect("equal")
    keys = [Line2D([], [], color=layer.colour, marker="o", linestyle="", label=layer.name) for layer in scene.layers]
    figure.legend(handles=keys[:_MOST_IN_LEGEND], loc="outside upper center", ncols=4, frameon=False, handletextpad=0)
    if scene.remark:
        figure.supxlabel(scene.remark, fontsize="small", color=GREY)
    return figure


def _furnish_space(axes: Any, scene: Scene) -> None:
    """Add the surfaces as one collection, since Matplotlib sorts by depth only within one."""
    sides = scene.limits[1] - scene.limits[0]
    shape = sides / sides.max() if scene.to_scale else np.ones(3)
    axes.set_box_aspect(shape, zoom=0.95)
    axes.view_init(elev=28, azim=-58)
    axes.tick_params(labelsize="small", pad=0)
    axes.grid(False)
    for axis, side in zip((axes.xaxis, axes.yaxis, axes.zaxis), shape, strict=True):
        axis.set_pane_color("0.96", alpha=0.6)
        axis.get_major_locator().set_params(nbins=max(round(5 * side), 2))
    triangles, colours = [], []
    for layer in scene.layers:
        if layer.mesh is not None:
            triangles.append(layer.mesh.vertices[layer.mesh.faces])
            edges = np.diff(triangles[-1] / sides * shape, axis=1)
            normals = np.cross(edges[:, 0], edges[:, 1])
            lit = np.abs(normals @ _LIGHT)[:, None] / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-300)
            colours.append((0.55 + 0.2 * lit) * to_rgb(layer.colour) + 0.25 * lit**2)
    if triangles:
        style = {"alpha": 0.28, "linewidths": 0, "rasterized": True, "zorder": 1}
        axes.add_collection3d(
            Poly3DCollection(np.vstack(triangles), facecolors=np.vstack(colours), **style), autolim=False
        )
