"""The package installs outside its checkout and works there. Run with ``pytest -m install``; it needs an index."""

import json
import os
import subprocess
import sys
import venv
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[1]

pytestmark = pytest.mark.install


def wheel(folder):
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, ROOT], check=True)
    (built,) = folder.glob("*.whl")
    return built


def git_url(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_a_plain_install_decomposes_a_file(tmp_path, source):
    venv.create(tmp_path / "environment", with_pip=True)
    programs = tmp_path / "environment" / ("Scripts" if os.name == "nt" else "bin")

    def run(program, *arguments):
        return subprocess.run([programs / program, *arguments], cwd=tmp_path, capture_output=True, encoding="utf-8")

    installed = run("python", "-m", "pip", "install", "--no-compile", source(tmp_path))
    assert installed.returncode == 0, installed.stderr
    assert str(tmp_path) in run("python", "-c", "import algset; print(algset.__file__)").stdout

    t = np.linspace(-3, 3, 200)
    circle, line = np.column_stack([np.cos(t), np.sin(t)]), np.column_stack([t, t / 2])[::2]
    np.savetxt(tmp_path / "points.csv", np.vstack([circle, line]), delimiter=",", header="x,y", comments="")
    found = run("algset", "decompose", "points.csv", "--degree", "2", "--json", "--save", "result.algset")
    assert found.returncode == 0, found.stderr
    assert [component["degrees"] for component in json.loads(found.stdout)["components"]] == [[2], [1]]
    assert run("algset", "show", "result.algset", "--json").stdout == found.stdout

    (tmp_path / "scan.las").write_bytes(b"LASF")
    assert 'extra "las"' in run("algset", "decompose", "scan.las").stderr
