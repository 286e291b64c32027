import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "prepare_data.py"
MATCHES = np.array([[10, 11, 1, 12, 13, 1], [20, 21, 1, 22, 23, 1]], float)


@pytest.fixture
def prepare(tmp_path, monkeypatch):
    def run():
        monkeypatch.setattr(sys, "argv", [str(SCRIPT), str(tmp_path), str(tmp_path / "out")])
        runpy.run_path(SCRIPT, run_name="__main__")
        return {f"{file.parent.name}/{file.stem}": dict(np.load(file)) for file in tmp_path.glob("out/*/*.npz")}

    return run


def test_each_published_layout_becomes_rows_with_labels_from_zero(tmp_path, prepare):
    for folder in ("AdelaideRMF/F", "AdelaideRMF/H", "Hopkins155/cars1"):
        (tmp_path / folder).mkdir(parents=True)
    plane = np.arange(1200.0).reshape(600, 2)
    examples = {"Star11_S00075_O50": plane.T, "Stairs_S0015_060": plane.T, "Castelvecchio": np.ones((3, 9))}
    savemat(tmp_path / "JLinkageExamples.mat", examples)
    savemat(tmp_path / "ticktoe.mat", {"X": plane[:3].T, "G": [[1], [0], [2]]})
    for name in ("F/cube", "H/neem"):
        savemat(tmp_path / f"AdelaideRMF/{name}.mat", {"data": MATCHES.T, "label": np.array([[0, 1]], np.uint8)})
    np.savetxt(tmp_path / "johnssona_pts.txt", np.c_[MATCHES, [0, 1]])
    pixels = [[[1, 3, 5], [7, 9, 11]], [[2, 4, 6], [8, 10, 12]], np.ones((2, 3))]
    for name in ("cars1/cars1", "dancing"):
        savemat(tmp_path / f"Hopkins155/{name}_truth.mat", {"y": np.array(pixels), "s": [[2], [1]]})
    np.savetxt(tmp_path / "SPH102.xyz", np.eye(3), delimiter="\t")

    matches = {"points": [[10, 11, 12, 13], [20, 21, 22, 23]], "labels": [-1, 0]}
    expected = {
        "toldo/star11_s00075_o50": {"points": plane, "labels": np.repeat([*range(11), -1], 50)},
        "toldo/stairs_s0015_060": {"points": plane, "labels": np.repeat([0, 1, 2, 3, -1], [50] * 4 + [400])},
        "toldo/multilink_ticktoe": {"points": plane[:3], "labels": [0, -1, 1]},
        **dict.fromkeys(["adelaide_f/cube", "adelaide_h/neem", "adelaide_h/johnsona"], matches),
        "hopkins/cars1": {"points": np.arange(1, 13).reshape(2, 6), "labels": [1, 0]},
        "scans/nist_sphere102": {"points": np.eye(3)},
    }
    np.testing.assert_equal(prepare(), expected)


def test_a_folder_without_the_files_or_with_another_layout_is_named(tmp_path, prepare):
    with pytest.raises(SystemExit, match="holds none of JLinkage"):
        prepare()
    savemat(tmp_path / "ticktoe.mat", {"X": np.ones((5, 2)), "G": np.ones(5)})
    with pytest.raises(SystemExit, match=r"ticktoe.mat does not have the published layout.*5 labels"):
        prepare()
    assert not (tmp_path / "out").exists()
