"""A real Chromium renders the report and drives the widget in JupyterLab: pytest -m browser

It needs the dependency group "browser", and Chromium on the PATH or named in the variable CHROMIUM.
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
SPHERE_AND_PLANE = """
import numpy as np, pandas as pd, algset
rng = np.random.default_rng(0)
directions = rng.normal(size=(300, 3))
sphere = directions / np.linalg.norm(directions, axis=1, keepdims=True)
plane = np.c_[rng.uniform(-1.2, 1.2, (200, 2)), np.full(200, -1.25)]
names = [f"Magnetic flux density along the {axis} axis, in microtesla" for axis in "xyz"]
explorer = algset.explore(pd.DataFrame(np.r_[sphere, plane], columns=names), degree=2)
explorer
"""
# Each search shows its progress at once, and ends only when it finds a file.
SLOW_SEARCHES = """
import pathlib, time, algset.data.progress, algset.views.explorer
algset.data.progress._QUIET_SECONDS = 0
signal = pathlib.Path("finish")

def decompose_on_signal(points, degree, **options):
    with algset.data.progress.working("Searching"):
        while not signal.exists():
            time.sleep(0.05)
    signal.unlink()
    return algset.decompose(points, degree, **options)

algset.views.explorer.decompose = decompose_on_signal
"""
# anywidget's two seconds for loading a module run out at once, and the large scripts that the page loads are counted.
IMPATIENT_PAGE = """
const { timeout } = AbortSignal, { createObjectURL } = URL;
AbortSignal.timeout = (milliseconds) => timeout.call(AbortSignal, milliseconds === 2000 ? 0 : milliseconds);
window.largeScripts = 0;
URL.createObjectURL = (blob) => {
  if (blob.size > 1e5) window.largeScripts += 1;
  return createObjectURL(blob);
};
"""
BREAK_PLOTLY = """async () => {
  const key = Object.getOwnPropertySymbols(window).find((symbol) => symbol.description.startsWith("algset.plotly"));
  const Plotly = await window[key], { react } = Plotly;
  Plotly.react = () => {
    Plotly.react = react;
    throw new Error("out of memory");
  };
}"""


@pytest.fixture(scope="module")
def expect():
    from playwright.sync_api import expect

    expect.set_options(timeout=1000 * PATIENCE)
    return expect


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    executable = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert executable, "Chromium is not on the PATH. Install it, or name it in the variable CHROMIUM."
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=executable, args=FLAGS) as browser:
        yield browser


@pytest.fixture
def page(browser, tmp_path):
    with browser.new_page(viewport={"width": 1100, "height": 1300}) as page:
        page.set_default_timeout(1000 * PATIENCE)
        yield page
        page.screenshot(path=tmp_path / "at-the-end.png")


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """The folder of a JupyterLab on loopback that has no user's settings, and the pattern of its addresses."""
    folder = tmp_path_factory.mktemp("lab")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port, token = probe.getsockname()[1], secrets.token_hex()
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | {name: str(folder / f".{name}") for name in homes} | {"JUPYTER_TOKEN": token}
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--expose-app-in-browser"),
        *("--ip=127.0.0.1", f"--port={port}", "--ServerApp.port_retries=0"),
        *("--LabApp.news_url=None", "--LabApp.extension_manager=readonly"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    log = folder / "lab.log"
    with log.open("w") as errors, subprocess.Popen(command, cwd=folder, env=environment, stderr=errors) as server:
        try:
            deadline = time.monotonic() + PATIENCE
            while "is running at" not in log.read_text():
                assert server.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield folder, f"http://127.0.0.1:{port}/lab/workspaces/{{name}}/tree/{{name}}.ipynb?token={token}"
        finally:
            server.terminate()


@pytest.fixture
def open_in_lab(page, expect, lab, tmp_path):
    """The function opens a notebook of one cell, runs it unless it is given outputs, and returns its output area."""
    (folder, address), name = lab, tmp_path.name

    def open_notebook(source, outputs=()):
        cell = nbformat.v4.new_code_cell(source.strip(), outputs=list(outputs))
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=kernel), folder / f"{name}.ipynb")
        page.goto(address.format(name=name))
        if not outputs:
            expect(page.get_by_text("| Idle")).to_be_visible()
            page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        return page.locator(".jp-OutputArea").first

    return open_notebook


def execute(page, command, **arguments):
    page.evaluate("([name, given]) => jupyterapp.commands.execute(name, given).then(() => null)", [command, arguments])


def reload(page, widget):
    """Save the notebook and load the page again, until JupyterLab has restored its widgets.

    JupyterLab loses any widget whose state arrives just as its two seconds of waiting end, before our scripts run.
    """
    execute(page, "docmanager:save")
    lost = widget.get_by_text("model not found")
    for _ in range(5):
        page.reload()
        widget.get_by_role("slider").or_(lost).first.wait_for()
        if not lost.count():
            return
    pytest.fail("JupyterLab restored no widget.")


def pixels(element):
    return np.asarray(Image.open(io.BytesIO(element.screenshot())).convert("RGB"), int)


def centre(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def rest(page, x, y):
    """Plotly knows a point only once the pointer has rested on it."""
    page.mouse.move(x, y, steps=2)
    page.locator(".hovertext").first.wait_for()


def click(page, x, y):
    rest(page, x, y)
    page.mouse.click(x, y)


def drag(page, x, y, *moves):
    rest(page, x, y)
    page.mouse.down()
    page.wait_for_timeout(200)
    for across, down in moves:
        page.mouse.move(x + across, y + down, steps=2)
    page.mouse.up()


def camera(plot):
    return plot.evaluate("plot => Object.values(plot._fullLayout.scene._scene.getCamera().eye)")


def enter(widget, name, text):
    widget.get_by_label(name, exact=True).fill(text)
    widget.get_by_label(name, exact=True).press("Enter")


def is_inside(part, whole):
    inner, outer = part.bounding_box(), whole.bounding_box()
    return all(
        outer[start] <= inner[start] and inner[start] + inner[size] <= outer[start] + outer[size]
        for start, size in (("x", "width"), ("y", "height"))
    )


def test_the_report_turns_and_changes_its_axes_without_a_network(page, expect, tmp_path):
    points = pd.DataFrame(algset.datasets.torus_and_cylinder(noise=0.001).points, columns=["<b>", "=1+1", "$x$"])
    result, path = algset.decompose(points), tmp_path / "report.html"
    path.write_text(report(result, points), encoding="utf-8")
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.goto(path.as_uri())

    expect(page.locator("#picture .legendtext")).to_have_count(2)
    expect(page.locator("table")).to_contain_text("'<b>'")
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True]
    expect(page.locator(".panels .js-plotly-plot")).to_have_count(4)
    picture = page.locator("#picture")
    assert picture.bounding_box()["y"] < 200
    expect(picture.locator(".modebar-btn").first).to_be_attached()
    expect(picture.get_by_label(re.compile("share|cloud", re.IGNORECASE))).to_have_count(0)
    before = pixels(picture)
    blueness = before[..., 2] - before[..., 0]
    assert min(np.mean(blueness > 20), np.mean(blueness < -20)) > 0.01
    page.screenshot(path=tmp_path / "report.png", full_page=True)

    rest(page, *centre(picture))
    expect(page.locator(".hovertext")).to_contain_text(re.compile("torus|cylinder"))
    drag(page, *centre(picture), (150, 60))
    assert np.mean(np.abs(pixels(picture) - before).max(axis=2) > 20) > 0.03

    page.emulate_media(color_scheme="dark")
    page.get_by_label("Third axis").select_option(label="none")
    page.get_by_label("First axis").select_option(label="$x$")
    expect(picture.locator(".xtitle, .ytitle")).to_have_text(["$x$", "=1+1"])
    drawn = picture.evaluate("plot => ['x', 'y', 'customdata'].map(key => [...plot._fullData[0][key]])")
    assert np.array_equal(np.transpose(drawn[:2]), points.iloc[drawn[2], [2, 1]])
    limits = picture.evaluate("plot => plot.layout.xaxis.range")
    assert limits == pytest.approx(result.plot(points, columns=[2, 1]).layout.xaxis.range)
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
    assert not errors


def test_an_isolated_component_keeps_only_its_own_number_and_the_report_fits_a_phone(page, expect, tmp_path):
    rng = np.random.default_rng(0)
    frames = np.linalg.qr(rng.normal(size=(8, 3, 2)))[0]
    planes = [
        rng.uniform(-1, 1, (100, 2)) @ frame.T + 2.5 * np.array(np.unravel_index(i, (2, 2, 2)))
        for i, frame in enumerate(frames)
    ]
    result, path = algset.decompose(rng.normal(np.vstack(planes), 0.002), degree=1), tmp_path / "report.html"
    path.write_text(report(result, options={"--columns": ["a long name" * 5]}), encoding="utf-8")
    page.goto(path.as_uri())
    picture = page.locator("#picture")
    numbers = "plot => plot._fullData.filter(trace => trace.visible === true).flatMap(trace => trace.text || [])"
    expect(picture.locator(".legendtext")).to_have_count(8)
    assert picture.evaluate(numbers) == list("01234567")
    picture.screenshot(path=tmp_path / "all.png")

    # A busy machine may part the two clicks by more than Plotly allows.
    picture.evaluate("plot => { plot._context.doubleClickDelay = 60_000 }")
    picture.locator(".legendtoggle").nth(3).dblclick()
    page.wait_for_function(f"() => ({numbers})(document.getElementById('picture')).join() === '3'")
    picture.screenshot(path=tmp_path / "isolated.png")

    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 390")
    page.screenshot(path=tmp_path / "phone.png", full_page=True)


def test_the_widget_draws_on_a_slow_page_and_never_shows_an_old_picture(page, expect, open_in_lab, tmp_path):
    page.add_init_script(IMPATIENT_PAGE)
    widget = open_in_lab(CIRCLE_AND_LINE)
    legend, plot = widget.locator(".legendtext"), widget.locator(".js-plotly-plot")
    expect(legend).to_have_count(2)
    processor = page.context.new_cdp_session(page)
    processor.send("Emulation.setCPUThrottlingRate", {"rate": 4})
    for count in (2, 3):
        execute(page, "notebook:run-all-cells")
        expect(widget.locator(".jp-OutputPrompt").last).to_have_text(f"[{count}]:")
        expect(legend).to_have_text(["0: circle", "1: line"])
    assert page.evaluate("largeScripts") == 1
    processor.send("Emulation.setCPUThrottlingRate", {"rate": 1})

    reload(page, widget)
    expect(legend).to_have_text(["0: circle", "1: line"])
    assert page.evaluate("largeScripts") == 1
    page.evaluate(BREAK_PLOTLY)
    widget.get_by_role("button", name="Label row", exact=True).click()
    expect(widget.get_by_role("alert")).to_contain_text("The picture could not be drawn: out of memory")
    expect(plot).to_have_css("opacity", "0")
    page.screenshot(path=tmp_path / "failed.png")
    widget.get_by_label("Component").select_option(label="0: circle")
    expect(legend).to_have_text(["0: circle → A", "1: line → ?"])
    expect(plot).to_have_css("opacity", "1")


def test_the_widget_is_driven_in_jupyterlab(page, expect, open_in_lab, tmp_path):
    widget = open_in_lab(CIRCLE_AND_LINE)
    legend, alert = widget.locator(".legendtext"), widget.get_by_role("alert")
    dots = widget.locator(".scatterlayer .point")
    expect(legend).to_have_text(["0: circle", "1: line"])
    expect(dots).to_have_count(320)
    expect(widget.locator(".xtitle, .ytitle")).to_have_text(["$x$", "<b>"])
    expect(widget).to_contain_text("'$x$', '<b>': 2 components")

    click(page, *centre(dots.first))
    expect(legend).to_have_text(["0: circle → A", "1: line → ?"])
    enter(widget, "Class", "<i>$B$")
    enter(widget, "Row", "200")
    widget.get_by_role("button", name="Label row", exact=True).click()
    expect(legend).to_have_text(["0: circle → A", "1: line → <i>$B$"])
    expect(widget.get_by_role("cell", name="<i>$B$", exact=True)).to_be_visible()

    expect(dots).to_have_count(322)
    page.screenshot(path=tmp_path / "widget.png")
    click(page, *centre(dots.last))
    expect(legend).to_have_text(["0: circle → A", "1: line → ?"])
    widget.get_by_role("button", name="Clear labels").click()
    expect(legend).to_have_text(["0: circle", "1: line"])

    enter(widget, "Noise", "abc")
    expect(alert).to_contain_text("Noise must be a number")
    widget.get_by_role("slider").press("ArrowLeft")
    widget.get_by_label("Component").select_option(label="0: circle")
    expect(widget).to_contain_text("Verdict: irreducible over R")
    expect(alert).to_contain_text("Noise must be a number")
    expect(widget).to_contain_text("still those of Degree 2")
    page.screenshot(path=tmp_path / "error.png")
    enter(widget, "Noise", "0.001")
    expect(legend.first).to_have_text("0: line")
    expect(alert).to_have_count(0)


def test_a_search_shows_its_running_time_can_be_interrupted_and_leaves_nothing_behind(
    page, expect, open_in_lab, lab, tmp_path
):
    output, (folder, _) = open_in_lab(SLOW_SEARCHES + CIRCLE_AND_LINE), lab
    expect(output).to_contain_text("Searching")
    (folder / "finish").touch()
    expect(output.locator(".legendtext")).to_have_count(2)
    expect(output).not_to_contain_text("Searching")
    height = output.bounding_box()["height"]

    enter(output, "Count", "2")
    expect(output).to_contain_text(re.compile(r"Decomposing… \d\d:(?!00)\d\d"))
    page.screenshot(path=tmp_path / "searching.png")
    execute(page, "kernelmenu:interrupt")
    expect(output.get_by_role("alert")).to_have_text("Interrupted.")
    enter(output, "Count", "")
    expect(output).to_contain_text("Decomposing…")
    (folder / "finish").touch()
    expect(output.get_by_role("status")).to_have_count(0)
    assert output.bounding_box()["height"] == height
    assert output.locator(".widget-vbox").bounding_box()["y"] - output.bounding_box()["y"] < 10

    execute(page, "logconsole:open")
    expect(page.locator(".jp-LogConsolePanel")).to_contain_text("No log messages")

    execute(page, "docmanager:save")
    *others, _ = nbformat.read(folder / f"{tmp_path.name}.ipynb", 4).cells[0].outputs
    assert not any(each.get("text") or each.get("data") for each in others)


def test_an_untrusted_notebook_shows_true_equations(expect, open_in_lab):
    angles, lengths = np.random.default_rng(0).uniform(-3, 3, (2, 200))
    points = pd.DataFrame({"x": lengths, "y": 1.5 * np.cos(angles), "z": 1.5 * np.sin(angles)})
    fitted = algset.fit(points, 2)
    # Only the sanitiser of an untrusted notebook removes the last element.
    pages = [f"{each._repr_html_()}<math></math>" for each in (fitted, fitted.exact(), fitted.exact().ideal)]
    bundles = [*({"text/html": each} for each in pages), algset.explore(points, 2)._repr_mimebundle_()]
    output = open_in_lab("", [nbformat.v4.new_output("display_data", bundle) for bundle in bundles])
    expect(output.locator(".jp-RenderedHTML")).to_contain_text([re.compile(r"y² \+ z² − (9/4|2\.25)")] * 4)
    expect(output.locator("math")).to_have_count(0)


def test_a_drag_turns_the_picture_and_only_a_click_labels(page, expect, open_in_lab, tmp_path):
    widget = open_in_lab(SPHERE_AND_PLANE)
    legend, plot = widget.locator(".legendtext"), widget.locator(".js-plotly-plot")
    expect(legend).to_have_text(["0: sphere", "1: plane"])
    expect(widget.locator(".gtitle")).to_contain_text("(3) Magnetic flux density along the z axis, in microtesla")
    assert is_inside(widget.locator(".legend"), widget)
    assert is_inside(widget.locator(".gtitle"), plot)

    start, (x, y) = camera(plot), centre(widget.locator("canvas").first)
    drag(page, x, y - 40, (60, 10))
    drag(page, x, y - 40, (-40, 0), (0, 0))
    # Messages keep their order, so a label from a drag would come before this one.
    enter(widget, "Class", "B")
    click(page, x, y - 40)
    expect(widget).to_contain_text(re.compile(r"Labels: B on row \d+\."))
    expect(legend).to_have_text(["0: sphere → B", "1: plane → ?"])
    page.screenshot(path=tmp_path / "labelled.png")
    assert camera(plot) != pytest.approx(start, abs=0.1)
    widget.get_by_role("button", name="Unlabel row").click()
    expect(legend).to_have_text(["0: sphere", "1: plane"])

    widget.get_by_label("Third axis").select_option(label="none")
    expect(widget.locator(".ytitle")).to_contain_text("microtesla")
    assert all(is_inside(widget.locator(title), plot) for title in (".xtitle", ".ytitle"))
