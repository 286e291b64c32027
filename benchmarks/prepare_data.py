"""Turn the published benchmarks' own files into the folders that dirty.py reads.

    python benchmarks/prepare_data.py DOWNLOADS FOLDER

Download any of these into DOWNLOADS, in any subfolders. Copies are in the GitHub repositories on the right.

    JLinkageExamples.mat    Toldo's lines and circles   SpanoChristian/IACVProject-MultiDendroCut, Dataset/
    ticktoe.mat             MultiLink's example         magrilu/multilink, data/
    F/*.mat and H/*.mat     AdelaideRMF                 guobaoxiao/LSC, data/AdelaideRMF/
    johnsson?_pts.txt       two more of its planes      danini/magsac, data/fundamental_matrix/
    *_truth.mat             Hopkins 155                 VictorSanh/Unsupervised_Learning_HMWK, HMWK2/data/Hopkins155/
    SPH*.xyz                NIST's scans of a sphere    usnistgov/DMG_SphereFitting, DATA/

docs/reference/measurements.md credits their authors. Check their terms before you pass the data on.
"""

import argparse
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from scipy.io import loadmat
from scipy.io.matlab import MatReadError

Arrays = dict[str, np.ndarray]
# A reader gives each data set in a file, with its place in FOLDER.
Found = Iterator[tuple[str, Arrays]]

TOLDO_BLOCK, TOLDO_STAIRS = 50, 4


def labelled(points: np.ndarray, labels: np.ndarray) -> Arrays:
    """The publishers count structures from 1, and give outliers 0."""
    if points.ndim != 2 or len(points) != labels.size:
        raise ValueError(f"it has {labels.size} labels for points of shape {points.shape}")
    return {"points": points, "labels": labels.ravel().astype(np.int32) - 1}


def toldo(path: Path) -> Found:
    """The file has no labels. Each structure is a block of rows, their count is in the name, and outliers come last."""
    for name, columns in loadmat(path).items():
        if match := re.match(r"(?:Star|Circles)(\d+)_|Stairs", name):
            blocks = np.arange(columns.shape[1]) // TOLDO_BLOCK + 1
            structures = int(match[1] or TOLDO_STAIRS)
            yield f"toldo/{name.lower()}", labelled(columns.T, np.where(blocks <= structures, blocks, 0))


def multilink(path: Path) -> Found:
    variables = loadmat(path)
    yield "toldo/multilink_ticktoe", labelled(variables["X"].T, variables["G"])


def adelaide(path: Path) -> Found:
    """Each column of ``data`` is a match (x, y, 1, u, v, 1)."""
    variables = loadmat(path, variable_names=["data", "label"])
    place = f"adelaide_{path.parent.name.lower()}/{path.stem}"
    yield place, labelled(variables["data"][[0, 1, 3, 4]].T, variables["label"])


def adelaide_text(path: Path) -> Found:
    """Each line is a match (x, y, 1, u, v, 1) and its label."""
    rows = np.loadtxt(path, ndmin=2)
    name = path.stem.removesuffix("_pts").replace("johnsson", "johnson")
    yield f"adelaide_h/{name}", labelled(rows[:, [0, 1, 3, 4]], rows[:, 6])


def hopkins(path: Path) -> Found:
    """``y`` is (3, tracks, frames) homogeneous pixels. A track becomes one row: x and y of each frame in turn."""
    name = path.stem.removesuffix("_truth")
    # This sequence of five motions comes with the download, but is not one of the 155.
    if name != "dancing":
        variables = loadmat(path, variable_names=["y", "s"])
        tracks = variables["y"][:2].transpose(1, 2, 0).astype(np.float32)
        yield f"hopkins/{name}", labelled(tracks.reshape(len(tracks), -1), variables["s"])


def nist(path: Path) -> Found:
    yield f"scans/nist_sphere{path.stem.removeprefix('SPH')}", {"points": np.loadtxt(path, usecols=(0, 1, 2))}


# Where two files hold the same data set, the earlier pattern wins.
READERS: dict[str, Callable[[Path], Found]] = {
    "JLinkageExamples.mat": toldo,
    "ticktoe.mat": multilink,
    "[FH]/*.mat": adelaide,
    "johnsson[ab]_pts.txt": adelaide_text,
    "*_truth.mat": hopkins,
    "SPH*.xyz": nist,
}


def read_all(downloads: Path) -> dict[str, Arrays]:
    found: dict[str, Arrays] = {}
    for pattern, read in READERS.items():
        for path in sorted(downloads.rglob(pattern)):
            try:
                found = dict(read(path)) | found
            except (IndexError, KeyError, MatReadError, OSError, ValueError) as error:
                raise SystemExit(f"{path} does not have the published layout: {error!r}") from None
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("downloads", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    if not (found := read_all(arguments.downloads)):
        raise SystemExit(f"{arguments.downloads} holds none of {', '.join(READERS)}. See --help.")
    for place, arrays in found.items():
        target = arguments.folder / f"{place}.npz"
        target.parent.mkdir(parents=True, exist_ok=True)
        np.savez_compressed(target, **arrays)
    for subfolder, count in sorted(Counter(place.partition("/")[0] for place in found).items()):
        print(f"{subfolder}: {count}")


if __name__ == "__main__":
    main()
