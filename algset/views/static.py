"""Scenes drawn by Matplotlib, for print. Nothing here touches pyplot or its global state."""

import io
from typing import Any

import numpy as np

from ..extras import needs
from .scene import Scene
from .style import GREY, axis_title

with needs("plot", "Plotting"):
    from matplotlib.colors import to_rgb
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
    from mpl_toolkits.mplot3d.art3d import Poly3DCollection

# A column's name is text, never mathtext or TeX.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
_LIGHT = np.array([1, -2, 3]) / 14**0.5
_WIDTH, _AZIMUTH, _ELEVATION = 6.4, -58, 28
_MOST_IN_LEGEND = 11
_REMARK_INCHES = 0.16


class Picture(Figure):
    """A figure that a notebook shows although pyplot does not know it."""

    def _repr_png_(self) -> bytes:
        return png(self, dpi=100)


def png(figure: Figure, dpi: int) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=dpi)
    return buffer.getvalue()


def draw(scene: Scene) -> Figure:
    titles = [axis_title(name, position, len(scene.axes)) for position, name in enumerate(scene.axes)]
    remarks = [*filter(None, [scene.remark]), *(line for _, key in titles for line in key)]
    figure, axes = _space(scene, _REMARK_INCHES * len(remarks)) if len(scene.axes) == 3 else _plane(scene)
    for (lines, _), limits, letter in zip(titles, scene.limits.T, "xyz", strict=False):
        getattr(axes, f"set_{letter}label")("\n".join(lines), **LITERAL)
        getattr(axes, f"set_{letter}lim")(*limits)
    size = float(np.clip(160 / np.sqrt(max(sum(len(layer.points) for layer in scene.layers), 1)), 1.5, 8))
    dots = {"markersize": size * 3 / len(scene.axes), "markeredgewidth": 0, "alpha": 0.55, "zorder": 2}
    for layer in scene.layers:
        axes.plot(*layer.points.T, ".", color=layer.colour, **dots)
        for path in layer.paths:
            axes.plot(*path.T, color=0.6 * np.array(to_rgb(layer.colour)), linewidth=0.9, zorder=3)
    _identify(figure, axes, scene)
    if remarks:
        figure.supxlabel("\n".join(remarks), fontsize="small", color=GREY, **LITERAL)
    return figure


def _identify(figure: Figure, axes: Any, scene: Scene) -> None:
    """A legend where it fits, and the numbers of the components where their colours are many."""
    layers = scene.layers
    if 0 < len(layers) <= _MOST_IN_LEGEND:
        keys = [Line2D([], [], color=layer.colour, marker="o", linestyle="", label=layer.name) for layer in layers]
        figure.legend(
            handles=keys,
            loc="outside upper center",
            ncols=3 if max(len(layer.name) for layer in layers) > 12 else 4,
            frameon=False,
            handletextpad=0,
        )
    for layer in scene.numbered:
        box = {"facecolor": layer.colour, "linewidth": 0, "pad": 1}
        axes.text(*layer.middle, layer.label, ha="center", va="center", size=7, color="white", bbox=box, zorder=4)


def _plane(scene: Scene) -> tuple[Figure, Any]:
    width, height = scene.shape
    figure = Picture(figsize=(_WIDTH, min(1.2 + 5.6 * height / width, 4.8)), layout="constrained")
    return figure, figure.add_subplot(box_aspect=height / width if scene.to_scale else None)


def _space(scene: Scene, below: float) -> tuple[Figure, Any]:
    """Matplotlib's 3-D axes are a square as wide as the box's diagonal. The figure is cut to what the box fills,
    and has ``below`` inches more at its foot.
    """
    shape, turn, tilt = scene.shape, np.radians(-_AZIMUTH), np.radians(_ELEVATION)
    across = shape @ [np.sin(turn), np.cos(turn), 0]
    up = shape @ [np.cos(turn) * np.sin(tilt), np.sin(turn) * np.sin(tilt), np.cos(tilt)]
    side = min(4.6 / across, 3.7 / up)
    size = np.array([_WIDTH, side * up + 1.3 + below])
    centre = np.array([0.47, 0.52 + 0.48 * below / size[1]])
    figure, square = Picture(figsize=tuple(size)), (*(centre - side / size / 2), *(side / size))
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
