"""Labelled points and meshes, for other tools. Each file has a checksum, so that no edited one is written over."""

from collections.abc import Mapping, Sequence
from colorsys import hsv_to_rgb
from pathlib import Path

import numpy as np

from ..extras import needs
from ..polynomials.arrays import Floats, Integers
from .atomic import replacing, signed, signed_kind
from .coordinates import axis_order

_POINTS_MARK, _MESH_MARK = "labelled points by algset", "trimmed surfaces by algset"
LABELLED_POINTS = signed_kind("a file of labelled points", _POINTS_MARK)
MESH = signed_kind("a mesh", _MESH_MARK)

_LABEL = [("red", "u1"), ("green", "u1"), ("blue", "u1"), ("component", "<i4")]
_LABEL_PROPERTIES = ["uchar red", "uchar green", "uchar blue", "int component"]
# An STL header has 80 bytes, of which the checksum takes nine.
_STL_HEADER, _STL_UNSIGNED = 80, 71
# Single precision must resolve this share of a mesh's size.
_STL_RESOLUTION = 1e-5


def check_mesh_path(path: Path) -> None:
    """Raise now what writing a mesh under this name would."""
    if path.suffix.lower() not in (".ply", ".obj", ".stl"):
        raise ValueError(f"A mesh is written as PLY, OBJ or STL, so its name must end in one of them, unlike {path}.")
    if path.suffix.lower() != ".ply":
        with needs("mesh", "Writing OBJ and STL"):
            import trimesh  # noqa: F401


def check_ply_columns(count: int) -> None:
    if count not in (2, 3):
        raise ValueError(f"PLY holds points in 2 or 3 columns, and these have {count}. Write them as CSV.")


def write_points(path: Path, points: Floats, labels: Integers, overwrite: bool, columns: Sequence[str] = ()) -> None:
    """Write a PLY file with each point's component and a colour for it.

    ``columns`` that are named after axes go to those axes. The axis that points of a plane lack is zero.
    """
    check_ply_columns(points.shape[1])
    places = np.pad(points, ((0, 0), (0, 3 - points.shape[1])))[:, axis_order(columns)]
    vertices = _labelled(("place", "<f8", 3), places, labels)
    with replacing(path, LABELLED_POINTS, overwrite=overwrite) as file:
        file.write(signed(_ply(_POINTS_MARK, vertices, _LABEL_PROPERTIES), _POINTS_MARK))


def write_mesh(
    path: Path, meshes: Mapping[int, tuple[Floats, Integers]], overwrite: bool, columns: Sequence[str] = ()
) -> None:
    """Write the vertices and triangles of some components as one file, in the format that its suffix names."""
    check_mesh_path(path)
    if not meshes:
        raise ValueError("There is no surface to write as a mesh.")
    order = axis_order(columns)
    # Exchanging two axes is a reflection, which would turn every triangle inside out.
    corners = [0, 1, 2] if np.linalg.det(np.eye(3)[order]) > 0 else [0, 2, 1]
    placed = {label: (vertices[:, order], faces[:, corners]) for label, (vertices, faces) in meshes.items()}
    suffix = path.suffix.lower()
    with replacing(path, MESH, overwrite=overwrite) as file:
        file.write(signed(_ply_mesh(placed) if suffix == ".ply" else _exported(placed, suffix), _MESH_MARK))


def _ply_mesh(meshes: Mapping[int, tuple[Floats, Integers]]) -> bytes:
    starts = np.cumsum([0, *(len(vertices) for vertices, _ in meshes.values())])
    triangles = np.vstack([faces + start for (_, faces), start in zip(meshes.values(), starts, strict=False)])
    labels = np.repeat(list(meshes), [len(faces) for _, faces in meshes.values()])
    faces = _labelled(("corners", [("count", "u1"), ("indices", "<i4", 3)]), 3, labels)
    faces["corners"]["indices"] = triangles
    return _ply(_MESH_MARK, np.vstack([vertices for vertices, _ in meshes.values()]).astype("<f8"), [], faces)


def _labelled(field: tuple, values: Floats | int, labels: Integers) -> np.ndarray:
    """Records of one field, a colour and a label. Hues step by the golden ratio, and outliers are grey."""
    hues = [hsv_to_rgb(0.6 + 0.618 * label, 0.65, 230) for label in range(labels.max(initial=0) + 1)]
    records = np.empty(len(labels), [field, *_LABEL])
    records[field[0]], records["component"] = values, labels
    records["red"], records["green"], records["blue"] = np.array([*hues, (150, 150, 150)], "u1")[labels].T
    return records


def _ply(mark: str, vertices: np.ndarray, more: list[str], faces: np.ndarray | None = None) -> bytes:
    """trimesh's own writer rounds to single precision, which is half a metre in map coordinates."""
    lines = ["ply", "format binary_little_endian 1.0", f"comment {mark}", f"element vertex {len(vertices)}"]
    lines += [f"property {field}" for field in ("double x", "double y", "double z", *more)]
    if faces is not None:
        lines += [f"element face {len(faces)}"]
        lines += [f"property {field}" for field in ("list uchar int vertex_indices", *_LABEL_PROPERTIES)]
    header = "\n".join([*lines, "end_header", ""]).encode()
    return b"".join([header, *(records.tobytes() for records in (vertices, faces) if records is not None)])


def _exported(meshes: Mapping[int, tuple[Floats, Integers]], suffix: str) -> bytes:
    import trimesh

    parts: dict[str, trimesh.Geometry] = {
        f"component_{label}": trimesh.Trimesh(*mesh, process=False) for label, mesh in meshes.items()
    }
    scene = trimesh.Scene(parts)
    if suffix == ".obj":
        digits = 15 - int(np.log10(np.abs(scene.bounds).max()))
        return scene.export(file_type="obj", header=_MESH_MARK, digits=max(digits, 0)).encode()
    if np.finfo(np.float32).eps * np.abs(scene.bounds).max() > _STL_RESOLUTION * scene.extents.max():
        raise ValueError("STL has too few digits for points so far from the origin. Write the mesh as PLY or OBJ.")
    return _MESH_MARK.encode().ljust(_STL_UNSIGNED) + scene.export(file_type="stl")[_STL_HEADER:]
