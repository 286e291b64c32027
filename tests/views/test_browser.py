"""A real Chromium renders the report and drives the widget in JupyterLab: pytest -m browser

The screenshots are left in the tests' temporary folders; --basetemp chooses where those are.
"""

import io
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time

import nbformat
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import algset
from algset.views.report import report

pytestmark = pytest.mark.browser

FLAGS = [
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # WebGL without a graphics card.
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
]
PATIENCE = 120

CIRCLE_AND_LINE = """
import numpy as np, pandas as pd, algset
t = np.random.default_rng(0).uniform(-1, 1, 200)
points = np.r_[np.c_[np.cos(4 * t), np.sin(4 * t)], np.c_[2 * t, t + 0.5][:120]]
points = pd.DataFrame(points, columns=["$x$", "<b>"])
explorer = algset.explore(points, degree=2)
explorer
"""
SURFACES = "import algset\nalgset.explore(algset.datasets.torus_and_cylinder(noise=0.001).points)"


@pytest.fixture(scope="module")
def expect():
    from playwright.sync_api import expect

    expect.set_options(timeout=1000 * PATIENCE)
    return expect


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    executable = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert executable, "Chromium is not on the PATH. Install it, or name it in the variable CHROMIUM."
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=executable, args=FLAGS) as browser:
        page = browser.new_page(viewport={"width": 1200, "height": 1300})
        page.set_default_timeout(1000 * PATIENCE)
        yield page


@pytest.fixture
def run_in_lab(page, expect, tmp_path):
    """Start a JupyterLab on loopback with no user's settings; the function opens a notebook of one cell and runs it."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port, token = probe.getsockname()[1], secrets.token_hex()
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | {name: str(tmp_path / f".{name}") for name in homes} | {"JUPYTER_TOKEN": token}
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--expose-app-in-browser"),
        *("--ip=127.0.0.1", f"--port={port}", "--ServerApp.port_retries=0"),
        *("--LabApp.news_url=None", "--LabApp.extension_manager=readonly"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]

    def run(source):
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source.strip())], metadata=kernel)
        nbformat.write(notebook, tmp_path / "explore.ipynb")
        page.goto(f"http://127.0.0.1:{port}/doc/tree/explore.ipynb?token={token}")
        expect(page.get_by_text("| Idle")).to_be_visible()
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")
        return page.locator(".jp-OutputArea").first

    log = tmp_path / "lab.log"
    with log.open("w") as errors, subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=errors) as server:
        try:
            deadline = time.monotonic() + PATIENCE
            while "is running at" not in log.read_text():
                assert server.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield run
            page.screenshot(path=tmp_path / "widget-at-the-end.png")
        finally:
            server.terminate()


def pixels(element):
    return np.asarray(Image.open(io.BytesIO(element.screenshot())).convert("RGB"), int)


def centre(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def click(page, x, y):
    """Plotly takes a click only on a point that it has seen the pointer rest on."""
    page.mouse.move(x, y, steps=3)
    page.wait_for_timeout(500)
    page.mouse.click(x, y, delay=300)


def enter(widget, name, text):
    widget.get_by_label(name, exact=True).fill(text)
    widget.get_by_label(name, exact=True).press("Enter")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_report_renders_and_turns_without_a_network(page, expect, tmp_path, theme):
    points = pd.DataFrame(algset.datasets.torus_and_cylinder(noise=0.01).points, columns=["<b>", "=1+1", "$x$"])
    path = tmp_path / "report.html"
    path.write_text(report(algset.decompose(points), points), encoding="utf-8")
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.emulate_media(color_scheme=theme)
    page.goto(path.as_uri())

    expect(page.locator(".legendtext")).to_have_count(2)
    expect(page.locator("mtext", has_text="<b>").first).to_be_visible()
    power = page.locator("msup").first
    assert centre(power.locator("mn"))[1] < centre(power.locator("mtext"))[1]
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3
    picture = page.locator("#picture")
    expect(picture.locator(".modebar-btn").first).to_be_attached()
    expect(picture.get_by_label(re.compile("share|cloud", re.IGNORECASE))).to_have_count(0)
    before = pixels(picture)
    blueness = before[..., 2] - before[..., 0]
    assert min(np.mean(blueness > 20), np.mean(blueness < -20)) > 0.01
    page.screenshot(path=tmp_path / f"report-{theme}.png", full_page=True)

    x, y = centre(picture)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 150, y + 60, steps=5)
    page.mouse.up()
    assert np.mean(np.abs(pixels(picture) - before).max(axis=2) > 20) > 0.03
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
    assert not errors


def test_the_widget_is_driven_in_jupyterlab(page, expect, run_in_lab, tmp_path):
    widget = run_in_lab(CIRCLE_AND_LINE)
    legend, alert = widget.locator(".legendtext"), widget.get_by_role("alert")
    expect(legend).to_have_text(["0: circle", "1: line"])
    expect(widget.locator(".xtitle, .ytitle")).to_have_text(["$x$", "<b>"])
    expect(widget).to_contain_text("'$x$', '<b>': 2 components")

    widget.get_by_label("Component").select_option(label="0: circle")
    expect(widget).to_contain_text("Verdict: irreducible over R")

    click(page, *centre(widget.locator(".scatterlayer .trace").first.locator(".point").first))
    expect(legend).to_have_text(["0: circle → A", "1: line → ?"])
    enter(widget, "Class", "<i>$B$")
    enter(widget, "Row", "200")
    widget.get_by_role("button", name="Label row").click()
    expect(legend).to_have_text(["0: circle → A", "1: line → <i>$B$"])
    widget.get_by_label("Component").select_option(label="all")
    expect(widget).not_to_contain_text("Verdict")
    page.screenshot(path=tmp_path / "widget.png")
    widget.get_by_role("button", name="Clear labels").click()
    expect(legend).to_have_text(["0: circle", "1: line"])

    enter(widget, "Noise", "much")
    expect(alert).to_contain_text("Noise must be a number")
    enter(widget, "Noise", "0.001")
    expect(alert).to_have_count(0)
    widget.get_by_role("slider").press("ArrowLeft")
    expect(legend.first).to_have_text("0: line")
    widget.get_by_role("slider").press("ArrowRight")
    expect(legend).to_have_text(["0: circle", "1: line"])
    enter(widget, "Count", "1")
    expect(widget).to_contain_text(re.compile("1 component,|not the 1 that"))


def test_a_point_in_space_is_labelled_by_a_click_in_the_dark_theme(page, expect, run_in_lab, tmp_path):
    widget = run_in_lab(SURFACES)
    expect(widget.locator(".legendtext").nth(1)).to_be_visible()
    page.evaluate("jupyterapp.commands.execute('apputils:change-theme', {theme: 'JupyterLab Dark'}).then(() => null)")
    expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
    expect(page.locator("#jupyterlab-splash")).to_have_count(0)
    click(page, *centre(widget.locator("canvas").first))
    expect(widget.locator(".legendtext", has_text="→ A")).to_have_count(1)
