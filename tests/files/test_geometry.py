"""Labelled points and meshes, opened again by trimesh."""

import numpy as np
import pandas as pd
import pytest
import trimesh
from numpy import cos, pi, sin

import algset
from algset.cli import main

RNG = np.random.default_rng(0)
U, V = RNG.random((2, 1500))
TURN = 2 * pi * U
# Points, and the area that they cover.
SURFACES = {
    "washer": (np.c_[np.sqrt(1 + 3 * V) * cos(TURN), np.sqrt(1 + 3 * V) * sin(TURN), 0 * U], 3 * pi),
    "pipe": (np.c_[cos(TURN), sin(TURN), 2 + 3 * V], 6 * pi),
    "half pipe": (np.c_[cos(TURN / 2), sin(TURN / 2), 3 * V], 3 * pi),
    "cone": (np.c_[(2 + V) * cos(TURN), (2 + V) * sin(TURN), V], 5 * pi * 2**0.5),
    "dome": (np.c_[np.sqrt(1 - V**2) * cos(TURN), np.sqrt(1 - V**2) * sin(TURN), V], 2 * pi),
    "torus": (np.c_[(3 + cos(2 * pi * V)) * cos(TURN), (3 + cos(2 * pi * V)) * sin(TURN), sin(2 * pi * V)], 12 * pi**2),
    "saddle": (np.c_[U, V, U * V / 10], 1),
}
PART = np.r_[SURFACES["washer"][0], SURFACES["pipe"][0][:1000]]
FAR = (512345.5, 5412345.5, 100)


@pytest.mark.parametrize("name", SURFACES)
def test_a_mesh_lies_on_its_surface_and_covers_what_the_points_do(name, tmp_path):
    points, area = SURFACES[name]
    fitted = algset.fit(points, dimension=2)
    fitted.write_mesh(tmp_path / "mesh.ply")
    mesh = trimesh.load(tmp_path / "mesh.ply")
    assert fitted.distances(mesh.vertices).max() < 1e-7
    assert mesh.area == pytest.approx(area, rel=0.12 if name == "saddle" else 0.05)
    assert mesh.is_winding_consistent
    assert mesh.is_watertight == (name == "torus")


@pytest.fixture(scope="module")
def far():
    return algset.decompose(PART + FAR, 2)


def test_labelled_points_keep_their_order_and_their_digits(far, tmp_path):
    far.write_ply(tmp_path / "points.ply", PART + FAR)
    assert np.array_equal(trimesh.load(tmp_path / "points.ply").vertices, PART + FAR)
    assert np.array_equal(algset.read_points(tmp_path / "points.ply", columns=["component"])["component"], far.labels)


@pytest.mark.parametrize("name", ["mesh.ply", "mesh.obj"])
def test_a_mesh_in_map_coordinates_keeps_its_digits(far, name, tmp_path):
    far.write_mesh(tmp_path / name)
    assert far.distances(trimesh.load_mesh(tmp_path / name).vertices).min(axis=1).max() < 1e-6
    with pytest.raises(ValueError, match="STL has too few digits"):
        far.write_mesh(tmp_path / "mesh.stl")


def test_a_scan_is_not_written_over(far, tmp_path):
    scan = tmp_path / "scan.ply"
    trimesh.PointCloud(PART).export(scan)
    before = scan.read_bytes()
    for write in (far.write_mesh, lambda path: far.write_ply(path, PART)):
        with pytest.raises(FileExistsError):
            write(scan)
    assert scan.read_bytes() == before
    far.write_mesh(scan, overwrite=True)
    far.write_mesh(scan)


def test_what_is_no_surface_in_space_is_refused(tmp_path):
    circle = np.c_[cos(TURN), sin(TURN), 0 * U]
    for points, name, message in [
        (circle[:, :2], "mesh.ply", "needs points in 3 columns"),
        (circle, "mesh.ply", "no surface"),
        (PART[:1500], "mesh.step", "PLY, OBJ or STL"),
    ]:
        with pytest.raises(ValueError, match=message):
            algset.fit(points, 2).write_mesh(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_the_command_line_writes_them_all_and_replaces_only_its_own(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    np.save("part.npy", PART)
    line = "decompose part.npy --shapes plane,cylinder --budget 100 --save part.algset"
    line += " --table faces.csv --labels points.ply --mesh faces.stl"
    assert main(line.split()) == main(line.split()) == 0
    table = pd.read_csv("faces.csv", index_col="component")
    assert table["kind"].tolist() == ["plane", "cylinder"]
    assert table.loc[1, ["radius", "length", "form_error"]].tolist() == pytest.approx([1, 3, 0], abs=0.02)
    assert trimesh.load("faces.stl").area == pytest.approx(9 * pi, rel=0.05)
    assert len(trimesh.load("points.ply").vertices) == len(PART)

    assert main(["show", "part.algset", "--table", "again.csv", "--mesh", "again.ply"]) == 0
    assert pd.read_csv("again.csv", index_col="component").equals(table)
    assert trimesh.load("again.ply").area == pytest.approx(9 * pi, rel=0.2)
    assert main(["show", "part.algset", "--mesh", "points.ply"]) == 1
    assert main(["show", "part.algset", "--table", "part.npy"]) == 1
    assert capsys.readouterr().err.count("left as it is") == 2


def test_columns_go_to_the_axes_that_they_are_named_after(tmp_path):
    points = pd.DataFrame(SURFACES["dome"][0] + [5, 0, 0], columns=list("xyz"))
    for order in ("xyz", "yxz", "zxy"):
        result = algset.decompose(points[list(order)], 2)
        result.write_ply(tmp_path / "points.ply", points)
        result.write_mesh(tmp_path / "mesh.ply")
        assert np.array_equal(trimesh.load(tmp_path / "points.ply").vertices, points)
        assert np.linalg.norm(trimesh.load(tmp_path / "mesh.ply").vertices - [5, 0, 0], axis=1) == pytest.approx(1)


@pytest.mark.parametrize("name", ["mesh.ply", "mesh.obj", "mesh.stl"])
def test_a_mesh_is_replaced_until_it_has_been_edited(tmp_path, name):
    dome, path = algset.fit(SURFACES["dome"][0], 2), tmp_path / name
    dome.write_mesh(path)
    dome.write_mesh(path)
    path.write_bytes(path.read_bytes()[:-1] + b"7")
    with pytest.raises(FileExistsError):
        dome.write_mesh(path)
