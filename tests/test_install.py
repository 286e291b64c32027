"""The package installs outside its checkout and works there. Run with ``pytest -m install``; it needs an index."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import venv
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
from packaging.requirements import Requirement
from packaging.version import Version

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("install")


@pytest.fixture(scope="module")
def run(folder):
    """The function runs a program of a new environment, in which pip has installed the wheel without extras."""
    pip = [sys.executable, "-m", "pip", "-q"]
    subprocess.run([*pip, "wheel", "--no-deps", "-w", folder, ROOT], check=True)
    venv.create(folder / "environment")
    programs = folder / "environment" / ("Scripts" if os.name == "nt" else "bin")
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(program, *arguments):
        command = [*pip, "--python", programs.parent] if program == "pip" else [programs / program]
        return subprocess.run([*command, *arguments], cwd=folder, env=variables, capture_output=True, encoding="utf-8")

    installed = run("pip", "install", "--no-compile", *folder.glob("*.whl"))
    assert installed.returncode == 0, installed.stderr
    return run


def package_files(package):
    return {
        file.relative_to(package) for file in package.rglob("*.*") if file.is_file() and "__pycache__" not in file.parts
    }


@pytest.mark.install
def test_a_plain_install_is_whole_and_decomposes_a_file(folder, run):
    package = Path(run("python", "-c", "import algset; print(algset.__file__)").stdout).parent
    assert folder in package.parents
    assert package_files(package) == package_files(ROOT / "algset")

    t = np.linspace(-3, 3, 200)
    circle, line = np.column_stack([np.cos(t), np.sin(t)]), np.column_stack([t, t / 2])[::2]
    np.savetxt(folder / "points.csv", np.vstack([circle, line]), delimiter=",", header="x,y", comments="")
    found = run("algset", "decompose", "points.csv", "--degree", "2", "--json", "--save", "result.algset")
    assert found.returncode == 0, found.stderr
    assert [component["degrees"] for component in json.loads(found.stdout)["components"]] == [[2], [1]]
    assert run("algset", "show", "result.algset", "--json").stdout == found.stdout

    (folder / "scan.las").write_bytes(b"LASF")
    assert 'extra "las"' in run("algset", "decompose", "scan.las").stderr


@pytest.mark.install
@pytest.mark.skipif(not (shutil.which("git") and (ROOT / ".git").exists()), reason="needs a git checkout")
def test_it_installs_from_a_git_url(run):
    assert run("pip", "uninstall", "-y", "algset").returncode == 0
    installed = run("pip", "install", "--no-compile", f"git+{ROOT.as_uri()}")
    assert installed.returncode == 0, installed.stderr
    assert run("algset", "irreducible", "y^2 = x^3 - x").returncode == 0


@pytest.mark.lowest
def test_each_dependency_is_at_its_floor():
    """A floor that cannot be installed beside the others would never be tested."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    needs = [Requirement(line) for group in groups for line in group if not line.startswith("algset")]
    floors = {
        need.name: [Version(bound.version) for bound in need.specifier if bound.operator == ">="] for need in needs
    }
    assert {name: [Version(version(name))] for name in floors} == floors
