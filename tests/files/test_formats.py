import gzip
import io
import struct
import sys
from contextlib import nullcontext

import h5py
import laspy
import lzf
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from algset import read_points

# Eighths are exact in every format here.
POINTS = np.random.default_rng(0).integers(-800, 800, (40, 3)) / 8
FRAME = pd.DataFrame(POINTS, columns=list("xyz"))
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


def write_pcd(path, encoding, header="FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nPOINTS 40", more=()):
    fields = [*POINTS.T.astype("<f4")[:, :, None], *more]
    if encoding == "ascii":
        body = "".join("\t".join(map(str, row)) + "\n" for row in np.hstack(fields)).encode()
    elif encoding == "binary":
        body = np.hstack([field.view("u1") for field in fields]).tobytes()
    else:
        packed = lzf.compress(plain := b"".join(field.tobytes() for field in fields), 2 * len(plain))
        body = struct.pack("<II", len(packed), len(plain)) + packed
    path.write_bytes(f"# .PCD\nVERSION .5\n{header}\nDATA {encoding}\n".encode() + body)


def write_stl(path, binary):
    triangles = POINTS[np.arange(38)[:, None] + np.arange(3)]
    if binary:
        body = b"".join(bytes(12) + corners.astype("<f4").tobytes() + bytes(2) for corners in triangles)
        path.write_bytes(bytes(80) + struct.pack("<I", 38) + body)
    else:
        facets = (f"facet normal 0 0 1\nouter loop\n{lines('vertex ', part)}endloop\nendfacet\n" for part in triangles)
        path.write_text(f"solid part\n{''.join(facets)}endsolid part\n")


def lines(start="", points=POINTS):
    return "".join(f"{start}{x} {y} {z}\n" for x, y, z in points)


def write_hdf5(path):
    with h5py.File(path, "w") as file:
        file["run/points"] = POINTS


def write_matlab_73(path, **variables):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, (array, kind) in (variables or {"X": (POINTS, "double")}).items():
            file[name] = np.atleast_2d(array).T
            file[name].attrs["MATLAB_class"] = np.bytes_(kind)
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
    "group.h5": write_hdf5,
    "book.xlsx": lambda path: FRAME.to_excel(path, index=False, startrow=2, startcol=1),
    "binary.stl": lambda path: write_stl(path, binary=True),
    "ascii.stl": lambda path: write_stl(path, binary=False),
    "ascii.off": lambda path: path.write_text(f"OFF\n40 1 0\n{lines()}5 0 1 2 3 4\n"),
    **{f"table.csv.{kind}": lambda path: FRAME.to_csv(path, index=False) for kind in ("gz", "bz2", "xz", "zip")},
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
        ("binary.stl", "trimesh.exchange.stl", "mesh"),
        ("compressed.pcd", "lzf", "pcd"),
        ("book.xlsx", "openpyxl", "xlsx"),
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
    (tmp_path / "book.doc").write_bytes(b"PK")
    np.save(tmp_path / "a.npy", POINTS)
    with pytest.raises(ValueError, match=r"must end in one of \.csv"):
        read_points(tmp_path / "book.doc")
    with pytest.raises(ValueError, match="'decimal' does not apply"):
        read_points(tmp_path / "a.npy", decimal=",")
    with pytest.raises(FileNotFoundError):
        read_points(tmp_path / "absent.csv")


@pytest.mark.parametrize("url", ["https://example.invalid/a.csv", "s3://bucket/a.parquet"])
def test_a_url_is_refused(url):
    with pytest.raises(ValueError, match="is a URL"):
        read_points(url)


def test_open_files_are_read_and_stay_open(tmp_path):
    text = io.StringIO(FRAME.to_csv(index=False))
    write_ply(tmp_path / "a.ply")
    FRAME.to_csv(tmp_path / "a.csv.gz", index=False)
    with (tmp_path / "a.ply").open("rb") as scan, gzip.open(tmp_path / "a.csv.gz") as unpacked:
        assert all(np.array_equal(read_points(file), POINTS) and not file.closed for file in (text, scan, unpacked))
    assert np.array_equal(read_points(io.BytesIO((tmp_path / "a.ply").read_bytes()), format="ply"), POINTS)


def test_the_parts_of_a_parquet_folder_keep_their_order_and_its_keys_are_no_coordinates(tmp_path):
    (tmp_path / "year=2020").mkdir()
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / "README.md").write_text("Scans")
    for part in range(20):
        FRAME[2 * part : 2 * part + 2].to_parquet(tmp_path / f"year=2020/part.{part}.parquet")
    with pytest.warns(UserWarning, match="left out 'year'"):
        assert np.array_equal(read_points(tmp_path), POINTS)


def test_a_parquet_index_may_also_be_a_column(tmp_path):
    FRAME.set_index("x", drop=False).to_parquet(path := tmp_path / "a.parquet")
    assert np.array_equal(read_points(path), POINTS)


def test_long_integers_do_not_merge(tmp_path):
    pd.DataFrame({"t": pd.array([2**53, 2**53 + 1, None]), "x": 0.5}).to_parquet(tmp_path / "a.parquet")
    np.save(tmp_path / "a.npy", 2**60 + np.arange(6).reshape(3, 2))
    for name in ("a.parquet", "a.npy"):
        with pytest.raises(ValueError, match="would become the same float"):
            read_points(tmp_path / name)


def test_a_sheet_is_laid_out_as_text_is_and_can_be_chosen(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as book:
        pd.DataFrame([["Read me"]]).to_excel(book, sheet_name="notes", index=False, header=False)
        pd.concat([FRAME, FRAME.sum().to_frame("Total").T]).to_excel(book, sheet_name="first")
        (2 * FRAME).to_excel(book, sheet_name="second", index=False)
    with pytest.warns(UserWarning, match="sheet 'first', and left out 'second'|'Total'|'index'") as caught:
        assert np.array_equal(read_points(path), POINTS)
    assert len(caught) == 3
    assert np.array_equal(read_points(path, variable="second"), 2 * POINTS)
    with pytest.raises(ValueError, match="third"):
        read_points(path, variable="third")


def test_the_vertices_of_an_obj_file_come_once_and_in_order(tmp_path):
    faces = "vt 0 0\nvt 1 1\nvn 0 0 1\nusemtl a\nf 3/1 2/1 1/1\nusemtl b\nf 1/2 2/2 3/2 9/2\n"
    (path := tmp_path / "a.obj").write_text(lines("v ") + "mtllib absent.mtl\n" + faces, encoding="utf-8-sig")
    assert np.array_equal(read_points(path), POINTS)


@pytest.mark.parametrize("binary", [False, True])
def test_ply_vertices_are_found_among_other_elements_and_lists(tmp_path, binary):
    header = (
        f"ply\nformat {'binary_big_endian' if binary else 'ascii'} 1.0\ncomment Größe\nelement edge 0\n"
        "element face 2\nproperty list uchar int corners\nelement vertex 40\nproperty float32 x\n"
        "property list uint8 short views\nproperty double y\nproperty float z\nelement face 0\nend_header\n"
    )
    records = [("B3i", 3, 0, 1, 2), ("B4i", 4, 0, 1, 2, 3)]
    records += [(f"fB{j % 3}hdf", x, j % 3, *range(j % 3), y, z) for j, (x, y, z) in enumerate(POINTS)]
    body = (
        struct.pack(">" + form, *row) if binary else f"{' '.join(map(str, row))}\n".encode() for form, *row in records
    )
    (path := tmp_path / "a.ply").write_bytes(header.replace("\n", "\r\n").encode("latin-1") + b"".join(body) + b"\n")
    assert np.array_equal(read_points(path), POINTS)


@pytest.mark.parametrize("encoding", ["ascii", "binary", "binary_compressed"])
def test_pcd_fields_may_be_padding_or_hold_several_values_and_the_header_be_short(tmp_path, encoding):
    histograms = np.arange(120, dtype="<u2").reshape(40, 3)
    header = "FIELDS x y z _ _ h\nSIZE 4 4 4 1 1 2\nTYPE F F F U U U\nCOUNT 1 1 1 4 0 3\nWIDTH 10\nHEIGHT 4"
    write_pcd(path := tmp_path / "a.pcd", encoding, header, [np.zeros((40, 4), "u1"), histograms])
    assert np.array_equal(read_points(path, range(6)), np.c_[POINTS, histograms])
    write_pcd(path, encoding, "COLUMNS\tx y z\nPOINTS 40")
    assert np.array_equal(read_points(path), POINTS)


def test_withheld_points_and_no_data_values_are_missing(tmp_path):
    write_las(path := tmp_path / "a.las")
    scan = laspy.read(path)
    scan.add_extra_dim(laspy.ExtraBytesParams("depth", "i2", scales=np.array([0.5]), offsets=np.zeros(1), no_data=[-9]))
    scan.depth, scan.withheld = np.where(np.arange(40) == 2, -4.5, -9), LABELS
    scan.write(path)
    expected = np.where(LABELS[:, None], np.nan, np.c_[POINTS[:, 0], np.where(np.arange(40) == 2, np.nan, -9)])
    with pytest.warns(UserWarning, match="20 points as withheld"):
        np.testing.assert_array_equal(read_points(path, ["x", "depth"]), expected)


def test_matlabs_classes_say_what_is_a_number(tmp_path):
    others = {"unit": (np.full(40, 109, "u2"), "char"), "kept": (LABELS.astype("u1"), "logical")}
    write_matlab_73(path := tmp_path / "a.mat", x=(POINTS[:, 0], "double"), y=(POINTS[:, 1], "double"), **others)
    with pytest.warns(UserWarning, match="'unit'|'kept'"):
        assert np.array_equal(read_points(path), POINTS[:, :2])
    savemat(path, {"x": POINTS[:, 0], "y": POINTS[:, 1], "kept": LABELS > 0})
    with pytest.warns(UserWarning, match="left out 'kept'"):
        assert np.array_equal(read_points(path), POINTS[:, :2])
    write_matlab_73(path, z=(np.rec.fromarrays(POINTS.T[:2], names="real,imag"), "double"))
    with pytest.raises(ValueError, match="complex128"):
        read_points(path)


def test_an_hdf5_dataset_is_chosen_by_its_path_and_its_fill_value_is_missing(tmp_path):
    write_hdf5(path := tmp_path / "a.h5")
    with h5py.File(path, "a") as file:
        file["other"] = [[1.5, -999], [2.5, 3.5]]
        file["other"].attrs["_FillValue"] = -999
    assert np.array_equal(read_points(path, variable="/run/points"), POINTS)
    np.testing.assert_array_equal(read_points(path, variable="other"), [[1.5, np.nan], [2.5, 3.5]])


@pytest.mark.parametrize(
    ("stored", "attributes", "expected"),
    [
        (np.int16([150, -1]), {"scale_factor": 0.5, "add_offset": 9.0, "_FillValue": np.int16(-1)}, [84, np.nan]),
        (
            np.int16([1, 3]),
            {"scale_factor": np.float32([0.125]), "add_offset": np.float32([2**23])},
            2**23 + np.r_[1, 3] / 8,
        ),
        ([1.5, -8, -9], {"missing_value": [-8.0, -9.0]}, [1.5, np.nan, np.nan]),
        (np.int16([2, 200]), {"valid_range": [0, 100], "scale_factor": 100.0}, [200, np.nan]),
        (np.float32([1.5, 1e20]), {"missing_value": 1e20}, [1.5, np.nan]),
        (np.int8([-1, 1]), {"_Unsigned": "true"}, [255, 1]),
    ],
)
def test_an_hdf5_dataset_is_unpacked_as_its_attributes_say(tmp_path, stored, attributes, expected):
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        file["points"] = np.c_[stored, stored]
        file["points"].attrs.update(attributes)
    np.testing.assert_array_equal(read_points(path), np.c_[expected, expected])


def write_group(path, fields):
    with h5py.File(path, "w") as file:
        file.update({f"site/scan/{name}": values for name, values in fields.items()})


SCAN = {**{name: FRAME[name].to_numpy() for name in FRAME}, "intensity": LABELS / 2}
RECORDS = np.rec.fromarrays([POINTS, POINTS[::-1], LABELS], [("position", "f8", 3), ("normal", "f4", 3), ("id", "i4")])
NESTED = {
    "group.h5": lambda path: write_group(path, SCAN),
    "normals.h5": lambda path: write_group(path, {**FRAME, **{f"normals/{name}": LABELS / 2 for name in "xyz"}}),
    "records.h5": lambda path: write_group(path, {"points": RECORDS}),
    "records.npy": lambda path: np.save(path, RECORDS),
    "structure.mat": lambda path: savemat(path, {"scan": SCAN}),
    "logical.mat": lambda path: savemat(path, {"scan": {**{name: SCAN[name] for name in "xyz"}, "kept": LABELS > 0}}),
    "structure.parquet": lambda path: pd.DataFrame({"scan": pd.DataFrame(SCAN).to_dict("records")}).to_parquet(path),
    "lists.parquet": lambda path: pd.DataFrame({"position": list(POINTS), "intensity": 0.5}).to_parquet(path),
    "logical.parquet": lambda path: FRAME.assign(kept=[True, None] * 20).to_parquet(path),
    "logical.csv": lambda path: FRAME.assign(kept=[True, None] * 20).to_csv(path, index=False),
    "logical.xlsx": lambda path: FRAME.assign(kept=[True, None] * 20).to_excel(path, index=False),
}


@pytest.mark.parametrize("name", NESTED)
def test_groups_vector_fields_and_logical_columns_leave_the_position(tmp_path, name):
    NESTED[name](tmp_path / name)
    with pytest.warns(UserWarning, match="left out"):
        assert np.array_equal(read_points(tmp_path / name), POINTS)


def test_a_group_can_be_chosen(tmp_path):
    write_group(path := tmp_path / "a.h5", {f"{k}/{name}": k * FRAME[name] for k in (1, 2) for name in FRAME})
    assert np.array_equal(read_points(path, variable="site/scan/2"), 2 * POINTS)


@pytest.mark.parametrize("kind", ["f4", "i8", "i1"])
def test_each_part_of_a_parquet_folder_has_its_own_types_and_columns(tmp_path, kind):
    pd.DataFrame(columns=["x", "y"]).to_parquet(tmp_path / "part.0.parquet")
    pd.DataFrame({"x": [1], "y": [2]}, dtype=kind).to_parquet(tmp_path / "part.1.parquet")
    pd.DataFrame({"z": [0.5], "y": [5412345.678], "x": [0.1]}).to_parquet(tmp_path / "part.2.parquet")
    with pytest.warns(UserWarning, match="Some parts lack the columns 'z'"):
        np.testing.assert_array_equal(read_points(tmp_path), [[1, 2, np.nan], [0.1, 5412345.678, 0.5]])


@pytest.mark.parametrize("kind", ["4u1", "5u1", "7u1", "3f8"])
def test_a_las_file_may_have_undocumented_bytes_and_vectors(tmp_path, kind):
    write_las(path := tmp_path / "a.las")
    scan = laspy.read(path)
    scan.add_extra_dim(laspy.ExtraBytesParams("more", kind))
    scan.more = np.full((40, int(kind[0])), 7)
    scan.write(path)
    assert np.array_equal(read_points(path, ["x", "more__0002"]), np.c_[POINTS[:, 0], np.full(40, 7)])


def test_the_numbers_of_a_sheet_are_not_read_again_as_text(tmp_path):
    pd.DataFrame({"x": [636.688, 1.125, 2.125], "y": [1.125, "2,7", "3,5"]}).to_excel(tmp_path / "a.xlsx", index=False)
    assert read_points(tmp_path / "a.xlsx").to_numpy().tolist() == [[636.688, 1.125], [1.125, 2.7], [2.125, 3.5]]
