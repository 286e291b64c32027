"""A Sphinx extension that gives the notebooks, which are kept without outputs, their outputs on the site.

``tests/test_notebooks.py`` leaves a copy of each notebook that it runs in ``build/notebooks``. A notebook is run here
only if there is no copy with the same code. Delete that folder to see the effect of a change to the package.
"""

import json
import tempfile
from importlib.resources import files
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.config import Config

PLOTLY = "application/vnd.plotly.v1+json"
WIDGET = "application/vnd.jupyter.widget-view+json"
# The theme loads scripts at the end of the page, so a figure waits for that.
FIGURE = """<div class="plotly-figure"></div><script>{
  const element = document.currentScript.previousElementSibling;
  addEventListener("DOMContentLoaded", () => Plotly.newPlot(element, CONTENTS));
}</script>"""


def fill_outputs(app: Sphinx, name: str, source: list[str]) -> None:
    """Replace the source of a notebook by the same notebook with its outputs."""
    path = Path(app.env.doc2path(name))
    if path.suffix != ".ipynb":
        return
    notebook = nbformat.reads(source[0], as_version=4)
    copy = Path(app.srcdir, "build", "notebooks", path.name)
    app.env.note_dependency(copy)
    if not has_same_code(copy, notebook):
        if not app.config.run_notebooks:
            return
        run(notebook, copy)
    for cell, executed in zip(code_cells(notebook), code_cells(nbformat.read(copy, as_version=4)), strict=True):
        cell.outputs = executed.outputs
        for output in cell.outputs:
            make_static(output.get("data", {}))
        # A progress line that was wiped leaves an output with nothing in it.
        cell.outputs = [output for output in cell.outputs if output.get("data") or output.get("text")]
    source[0] = nbformat.writes(notebook)


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def has_same_code(copy: Path, notebook: NotebookNode) -> bool:
    if not copy.exists():
        return False
    executed = nbformat.read(copy, as_version=4)
    return [cell.source for cell in code_cells(executed)] == [cell.source for cell in code_cells(notebook)]


def run(notebook: NotebookNode, copy: Path) -> None:
    """Run a notebook in an empty folder, and save it with its outputs as ``copy``."""
    with tempfile.TemporaryDirectory() as folder:
        NotebookClient(notebook, resources={"metadata": {"path": folder}}, store_widget_state=False).execute()
    copy.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, copy)


def make_static(data: dict[str, Any]) -> None:
    """Change an output so that it needs no kernel: a widget leaves its table, and a Plotly figure becomes a script."""
    data.pop(WIDGET, None)
    if PLOTLY in data:
        figure = data.pop(PLOTLY) | {"config": {"responsive": True, "displaylogo": False}}
        literal = json.dumps(figure).replace("<", r"\u003c")
        data["text/html"] = FIGURE.replace("CONTENTS", literal)


def copy_plotly(app: Sphinx, config: Config) -> None:
    config.html_static_path.append(str(files("plotly") / "package_data" / "plotly.min.js"))


def load_plotly(app: Sphinx, name: str, template: str, context: dict[str, Any], doctree: Any) -> None:
    """Load Plotly on the pages that draw with it, and on no others."""
    if 'class="plotly-figure"' in context.get("body", ""):
        app.add_js_file("plotly.min.js")


def setup(app: Sphinx) -> None:
    app.add_config_value("run_notebooks", True, "env")
    app.connect("config-inited", copy_plotly)
    app.connect("source-read", fill_outputs)
    app.connect("html-page-context", load_plotly)
