import shlex
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

import algset
from algset.cli import arguments
from algset.views.report import report

T = np.linspace(-3, 3, 200)
NAMES = ["<blink>", "</script><blink>"]
POINTS = pd.DataFrame(np.r_[np.c_[np.cos(T), np.sin(T)], np.c_[T, T / 2][::2]], columns=NAMES)


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def result():
    return algset.decompose(POINTS, degree=2)


def test_the_table_typesets_equations_and_keeps_names_as_text(result):
    page = Page(result._repr_html_())
    assert "blink" not in page.tags
    assert "'<blink>'² + '</script><blink>'² − 1 = 0" in page.text
    assert page.text.count("exact, irreducible") == 2


def test_the_report_holds_all_that_it_shows(result):
    page = Page(report(result, POINTS))
    assert "blink" not in page.tags
    assert [link.partition(";")[0] for link in page.links] == ["data:image/png"]


def test_the_report_names_its_file_and_options_and_opens_with_the_picture(result):
    markup = report(result, source="<blink>.csv", options={"--columns": NAMES, "--noise": 0.5, "--no-header": True})
    page = Page(markup)
    assert "blink" not in page.tags
    assert "Algebraic components of <blink>.csv" in page.text
    assert f"degree at most 2. Options: --columns '{','.join(NAMES)}' --noise 0.5 --no-header" in page.text
    assert markup.index('id="picture"') < markup.index("<table")


@pytest.mark.parametrize(
    "options",
    [
        {"--columns": ["mass (kg)", "a,b", 'the "c"', "it's $5"]},
        {"--terms": ["-x^2+y*y", "1"], "--noise": [0.5, 1e-9]},
        {"--delimiter": "\t", "--comments": True},
        {"--delimiter": ";", "--decimal": ","},
        {"--delimiter": " "},
    ],
)
def test_the_options_of_a_report_can_be_run_again(options):
    empty = algset.decompose(np.random.default_rng(0).random((50, 2)), degree=1)
    markup = report(empty, options=options)
    typed = Page(markup[markup.index("<code>") : markup.index("</code>")]).text
    parsed = vars(arguments.parser().parse_args(["decompose", "points.csv", *shlex.split(typed)]))
    assert {flag: parsed[flag.removeprefix("--")] for flag in options} == options


def test_a_plain_install_has_tables_and_names_the_extras_of_the_rest(result, tmp_path):
    result.save(tmp_path / "result")
    script = """
import sys
sys.modules.update(dict.fromkeys(["matplotlib", "plotly", "skimage", "anywidget", "ipywidgets"]))
import algset
result = algset.load("result")
print("²" in result._repr_html_())
for view in (result.plot, result.plot_spectrum, lambda: algset.explore([[0, 0]])):
    try:
        view()
    except ModuleNotFoundError as error:
        print(str(error).split()[-1])
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.split() == ["True", '"algset[plot]"', '"algset[plot]"', '"algset[widget]"']
