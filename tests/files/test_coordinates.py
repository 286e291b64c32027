import numpy as np
import pandas as pd
import pytest

from algset import read_points

RNG = np.random.default_rng(0)
POINTS = RNG.normal(size=(20, 3))
NORMALS = POINTS / np.linalg.norm(POINTS, axis=1, keepdims=True)
COLOURS, INTENSITY = RNG.integers(256, size=(20, 3)), RNG.integers(-2048, 2048, 20)

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def text(*blocks, delimiter=" ", names=None):
    return pd.DataFrame(np.column_stack(blocks)).to_csv(sep=delimiter, index=False, header=names or False)


SCANS = {
    "leica.pts": "20\n" + text(POINTS, INTENSITY, COLOURS),
    "two scans.pts": "".join(f"{len(p)}\n" + text(p, np.ones(len(p))) for p in np.split(POINTS, [1, 2, 9])),
    "normals.xyz": text(POINTS, NORMALS),
    "scalar.asc": text(POINTS, RNG.random(20), delimiter=","),
    "named.asc": "//X Y Z Nx Ny Nz\n20\n" + text(POINTS, NORMALS),
    "other names.xyz": text(POINTS, RNG.random(20), names=["X", "Y", "Z", "roughness"]),
    "normals.csv": text(NORMALS, POINTS, delimiter=",", names=["normal_x", "normal_y", "normal_z", *"uvw"]),
    "colours.csv": text(POINTS, COLOURS, delimiter=";", names=["X (m)", "Y (m)", "Z (m)", "Red", "Green", "Blue"]),
    "intensity.csv": text(POINTS, INTENSITY, RNG.random(20), delimiter=",", names=[*"xyz", "Intensity", "gps_time"]),
}


@pytest.mark.parametrize("name", SCANS)
def test_only_the_position_in_a_scan_is_taken(tmp_path, name):
    (tmp_path / name).write_text(SCANS[name])
    with pytest.warns(UserWarning, match="left out"):
        assert np.array_equal(read_points(tmp_path / name), POINTS)


@pytest.mark.parametrize(
    "content",
    [
        text(POINTS, POINTS**2),
        text(POINTS, NORMALS),
        text(POINTS, POINTS**2, names=[*"xyz", "vx", "vy", "vz"]),
        text(POINTS, POINTS**2, names=["angle", "wavelength", "intensity", *"rgb"]),
    ],
    ids=["nameless", "directions", "velocities", "optics"],
)
def test_other_tables_keep_all_their_columns(tmp_path, content):
    (tmp_path / "table.txt").write_text(content)
    assert read_points(tmp_path / "table.txt").shape == (20, 6)


def test_the_user_says_whether_a_scans_first_column_numbers_its_points(tmp_path):
    (tmp_path / "scan.xyz").write_text(text(np.arange(20), POINTS))
    with pytest.raises(ValueError, match="may number the points or be x"):
        read_points(tmp_path / "scan.xyz")
    assert np.array_equal(read_points(tmp_path / "scan.xyz", [1, 2, 3]), POINTS)


def test_a_scan_with_fewer_points_than_it_announces_is_pointed_out(tmp_path):
    (tmp_path / "scan.pts").write_text("30\n" + text(POINTS))
    with pytest.warns(UserWarning, match="announces 30 points, and holds 20"):
        read_points(tmp_path / "scan.pts")


def test_a_grid_of_heights_is_no_list_of_points(tmp_path):
    (tmp_path / "heights.asc").write_text("ncols 3\nnrows 20\ncellsize 1\n" + text(POINTS))
    with pytest.raises(ValueError, match="Esri grid"):
        read_points(tmp_path / "heights.asc")
