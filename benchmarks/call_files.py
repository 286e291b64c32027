"""The calls of ``calls.py`` that read files, and the commands."""

import subprocess
import sys
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import h5py
import laspy
import numpy as np
import pandas as pd
import scipy.io
import trimesh
from call_clouds import Calls, spheres
from call_timing import Call, Work

import algset


def python(*arguments: str) -> None:
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def command(*words: str) -> Callable[[], None]:
    return partial(python, "-m", "algset", *words)


@cache
def importing(*modules: str) -> Work:
    listed = ", ".join(modules)
    return Work(f"importing {listed}", partial(python, "-c", f"import {listed}"))


def _write_hdf5(table: pd.DataFrame, path: str) -> None:
    with h5py.File(path, "w") as file:
        file["points"] = table.to_numpy()


def _read_hdf5(path: str) -> np.ndarray:
    with h5py.File(path) as file:
        return file["points"][:]


def _write_las(table: pd.DataFrame, path: str) -> None:
    scan = laspy.create()
    scan.x, scan.y, scan.z = table.to_numpy().T
    scan.write(path)


def _write_with_trimesh(table: pd.DataFrame, path: str) -> None:
    trimesh.PointCloud(table.to_numpy()).export(path)


def reading(scale: int, rng: np.random.Generator) -> Calls:
    """``read_points`` of 30,000 or 300,000 rows, beside a library that is told the format and the dialect."""
    table = pd.DataFrame(rng.normal(0, 50, (30_000 * scale, 3)).round(4), columns=list("xyz"))
    semicolons = {"sep": ";", "decimal": ","}
    to_csv = partial(pd.DataFrame.to_csv, index=False)
    formats: dict[str, tuple[Callable[[pd.DataFrame, str], Any], Callable[[str], Any]]] = {
        "commas.csv": (to_csv, pd.read_csv),
        "semicolons.csv": (partial(to_csv, **semicolons), partial(pd.read_csv, **semicolons)),
        "named_rows.csv": (
            lambda rows, path: to_csv(rows.assign(name="p" + rows.index.astype(str)), path),
            pd.read_csv,
        ),
        "spaces.xyz": (partial(to_csv, sep=" ", header=False), np.loadtxt),
        "sheet.xlsx": (lambda rows, path: rows[: len(rows) // 60].to_excel(path, index=False), pd.read_excel),
        "table.parquet": (pd.DataFrame.to_parquet, pd.read_parquet),
        "array.npy": (lambda rows, path: np.save(path, rows), np.load),
        "array.mat": (lambda rows, path: scipy.io.savemat(path, {"points": rows.to_numpy()}), scipy.io.loadmat),
        "array.h5": (_write_hdf5, _read_hdf5),
        "scan.las": (_write_las, lambda path: laspy.read(path).xyz),
        "scan.ply": (_write_with_trimesh, trimesh.load),
        "scan.obj": (_write_with_trimesh, trimesh.load),
    }
    for name, (write, read) in formats.items():
        path = f"{scale}_{name}"
        written = cache(partial(_written, write, table, path))
        yield name, Call("read_points", algset.read_points, [Work("the library's own read", read, written)], written)


def _written(write: Callable[[pd.DataFrame, str], Any], table: pd.DataFrame, path: str) -> tuple[str]:
    write(table, path)
    return (path,)


def commands(scale: int, rng: np.random.Generator) -> Calls:
    """Each command in a new process, beside the search and the import of the libraries that it needs."""
    cloud = spheres(scale, rng)
    points, labelled, saved = f"{scale}_points.csv", f"{scale}_labelled.csv", f"{scale}_saved.algset"

    @cache
    def files() -> tuple[()]:
        cloud.points.to_csv(points, index=False)
        cloud.points.assign(kind=cloud.few_labels).to_csv(labelled, index=False)
        cloud.result()[0].save(saved)
        return ()

    numerics = ("numpy", "scipy.spatial", "numba")
    search = [importing(*numerics), cloud.search]
    decompose = ("decompose", points, "--degree", "2", "--force")
    outputs = ("--labels", "labels.csv", "--table", "table.csv", "--save", "new.algset", "--mesh", "faces.ply")
    runs = {
        "algset-decompose": (decompose, search),
        "algset-decompose --labels --table --save --mesh": ((*decompose, *outputs), search),
        "algset-decompose --report": (
            (*decompose, "--report", "report.html"),
            [importing(*numerics, "matplotlib.figure"), cloud.search],
        ),
        "algset-show --json": (("show", saved, "--json"), [importing(*numerics)]),
        "algset-classify --result": (("classify", points, "--result", saved), [importing(*numerics), cloud.projection]),
        "algset-classify --label-column": (
            ("classify", labelled, "--label-column", "kind", "--unlabeled", "-1", "--degree", "2"),
            [importing(*numerics, "sklearn.base"), cloud.search],
        ),
    }
    for name, (words, work) in runs.items():
        yield cloud.name, Call(name, command(*words), work, files)


GROUPS = (reading, commands)
