import sys
from contextlib import nullcontext

import h5py
import laspy
import numpy as np
import pandas as pd
import pypcd4
import pytest
from scipy.io import savemat

from algset import read_points

# Eighths are exact in every format here.
POINTS = np.random.default_rng(0).integers(-800, 800, (40, 3)) / 8
LABELS = np.arange(40) % 2

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def write_ply(path, layout="binary_little_endian", extra=False):
    names = ["x", "y", "z", "intensity"][: 3 + extra]
    values = np.column_stack([POINTS, LABELS])[:, : len(names)]
    header = ["ply", f"format {layout} 1.0", "element vertex 40", *(f"property float {name}" for name in names)]
    with path.open("wb") as file:
        file.write("\n".join([*header, "end_header\n"]).encode())
        if layout == "ascii":
            np.savetxt(file, values)
        else:
            file.write(values.astype(">f4" if "big" in layout else "<f4").tobytes())


def write_las(path):
    header = laspy.LasHeader()
    header.scales, header.offsets = np.full(3, 1 / 8), np.full(3, 1000.0)
    scan = laspy.LasData(header)
    scan.x, scan.y, scan.z = POINTS.T
    scan.write(path)


def write_pcd(path, encoding):
    pypcd4.PointCloud.from_xyz_points(POINTS).save(path, pypcd4.Encoding(encoding))


def write_matlab_73(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["X"] = POINTS.T
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


WRITERS = {
    "plain.npy": lambda path: np.save(path, POINTS),
    "big-endian.npy": lambda path: np.save(path, POINTS.astype(">f4")),
    "records.npy": lambda path: np.save(path, np.rec.fromarrays(POINTS.T, names="x,y,z")),
    "matrix.npz": lambda path: np.savez(path, POINTS),
    "vectors.npz": lambda path: np.savez(path, **dict(zip("xyz", POINTS.T, strict=True))),
    "matrix.mat": lambda path: savemat(path, {"X": POINTS}),
    "vectors.mat": lambda path: savemat(path, dict(zip("xyz", POINTS.T, strict=True))),
    "structure.mat": lambda path: savemat(path, {"scan": {"points": POINTS}}),
    "hdf5.mat": write_matlab_73,
    "table.parquet": lambda path: pd.DataFrame(POINTS, columns=list("xyz")).to_parquet(path),
    "nameless.parquet": lambda path: pd.DataFrame(POINTS).to_parquet(path),
    "little.PLY": write_ply,
    "big.ply": lambda path: write_ply(path, "binary_big_endian"),
    "ascii.ply": lambda path: write_ply(path, "ascii"),
    "ascii.pcd": lambda path: write_pcd(path, "ascii"),
    "binary.pcd": lambda path: write_pcd(path, "binary"),
    "compressed.pcd": lambda path: write_pcd(path, "binary_compressed"),
    "scan.las": write_las,
    "scan.laz": write_las,
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_points(tmp_path, name):
    WRITERS[name](tmp_path / name)
    with pytest.warns(UserWarning, match="left out 'intensity'") if "scan" in name else nullcontext():
        frame = read_points(tmp_path / name)
    assert np.array_equal(frame, POINTS)
    assert list(frame) in (["x", "y", "z"], ["x0", "x1", "x2"])


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("damage", ["truncated", "foreign"])
def test_a_damaged_file_is_refused(tmp_path, name, damage):
    WRITERS[name](path := tmp_path / name)
    content = path.read_bytes()
    kept = content.rindex(b"\n", 0, -200) + 1 if "ascii" in name else len(content) - 200
    path.write_bytes(content[:kept] if damage == "truncated" else b"<html>Not found</html>\n" * 20)
    with pytest.raises(ValueError, match=f"Cannot read .*{name}"):
        read_points(path)


def test_further_fields_of_a_scan_are_named_and_can_be_chosen(tmp_path):
    write_ply(path := tmp_path / "scan.ply", extra=True)
    with pytest.warns(UserWarning, match="left out 'intensity'"):
        assert np.array_equal(read_points(path), POINTS)
    assert np.array_equal(read_points(path, ["intensity", "x"]), np.column_stack([LABELS, POINTS[:, 0]]))


def test_points_in_columns_are_turned_and_their_labels_offered(tmp_path):
    savemat(path := tmp_path / "star.mat", {"X": POINTS.T, "G": LABELS[:, None], "note": "made up"})
    with pytest.warns(UserWarning, match="3 × 40 table|left out 'G'|variables 'note'") as caught:
        assert np.array_equal(read_points(path), POINTS)
    assert len(caught) == 3
    assert np.array_equal(read_points(path, "G", variable="X", transpose=True)["G"], LABELS)
    assert read_points(path, range(40), variable="X", transpose=False).shape == (3, 40)


def test_two_matrices_need_a_choice(tmp_path):
    np.savez(path := tmp_path / "two.npz", before=POINTS, after=2 * POINTS)
    with pytest.raises(ValueError, match=r"option 'variable'.*'before' \(40, 3\), 'after' \(40, 3\)"):
        read_points(path)
    assert np.array_equal(read_points(path, variable="after"), 2 * POINTS)


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (POINTS * 1j, "complex128"),
        (POINTS.reshape(4, 10, 3), r"shape \(4, 10, 3\)"),
        (POINTS[:0], "no points"),
        (POINTS.astype(object), "Object arrays"),
        (np.array([["a", "b"]]), "none of its columns holds numbers"),
    ],
)
def test_an_array_that_is_no_table_of_reals_is_refused(tmp_path, array, message):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(ValueError, match=message):
        read_points(tmp_path / "a.npy")


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [
        ("big.ply", "trimesh.exchange.ply", "ply"),
        ("binary.pcd", "pypcd4", "pcd"),
        ("scan.las", "laspy", "las"),
        ("table.parquet", "pyarrow.parquet", "parquet"),
        ("hdf5.mat", "h5py", "hdf5"),
    ],
)
def test_a_missing_library_names_its_extra(tmp_path, monkeypatch, name, module, extra):
    WRITERS[name](tmp_path / name)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=f'extra "{extra}"'):
        read_points(tmp_path / name)


def test_the_wrong_kind_of_file_or_option_is_named(tmp_path):
    (tmp_path / "book.xlsx").write_bytes(b"PK")
    np.save(tmp_path / "a.npy", POINTS)
    with pytest.raises(ValueError, match=r"must end in one of \.csv"):
        read_points(tmp_path / "book.xlsx")
    with pytest.raises(ValueError, match="'decimal' does not apply"):
        read_points(tmp_path / "a.npy", decimal=",")
    with pytest.raises(FileNotFoundError):
        read_points(tmp_path / "absent.csv")
