import io
from operator import add

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

from algset.data import progress
from algset.data.validation import open_points

POINTS = np.zeros((100_001, 3))


@pytest.mark.parametrize("terminal", [True, False])
def test_a_long_pass_shows_progress_in_a_terminal_only(monkeypatch, terminal):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr("sys.stderr", screen)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    open_points(POINTS).fold(len, add)
    assert ("Reading" in screen.getvalue()) == terminal


def test_long_work_needs_no_stderr(monkeypatch):
    monkeypatch.setattr("sys.stderr", None)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    assert open_points(POINTS).fold(len, add) == len(POINTS)


def test_a_notebook_shows_progress_and_keeps_nothing_of_it():
    start = "from algset.data import progress; progress._QUIET_SECONDS = 0; bar = progress.progress('Working', 'steps')"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code) for code in (start, "bar.close()")])
    during = []
    NotebookClient(notebook, on_cell_executed=lambda **_: during.append(str(notebook.cells[0].outputs))).execute()
    assert "Working" in during[0]
    assert [(output.output_type, output.data) for cell in notebook.cells for output in cell.outputs] == [
        ("display_data", {})
    ]
