import io
import json
import os
import re
import shlex
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

import algset
from algset.cli import main

T = np.linspace(-3, 3, 200)
# A circle, and a line that passes it by.
POINTS = np.vstack([np.column_stack([np.cos(T), np.sin(T)]), np.column_stack([T, T / 2 + 3])[::2]])
TRUTH = np.repeat([0, 1], [200, 100])


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def table(self):
        return pd.read_csv(io.StringIO(self.out))


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write("points.csv")

    def run(line):
        try:
            status = main(shlex.split(line))
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def search(monkeypatch):
    """Put something else in the place of the search."""
    return lambda function: monkeypatch.setattr(import_module("algset.cli.decompose"), "decompose", function)


def write(path, names=("x", "y"), **more):
    pd.DataFrame(POINTS, columns=list(names)).assign(**more).to_csv(path, index=False)


def test_decompose_prints_what_python_shows(run):
    expected = repr(algset.decompose(algset.read_points("points.csv"), degree=2))
    assert run("decompose points.csv --degree 2") == (0, expected + "\n", "")


def test_an_example_brings_its_degree(run):
    outcome = run("decompose --example graphs --json")
    assert sorted(component["degrees"] for component in json.loads(outcome.out)["components"]) == [[2], [3]]


def test_the_json_names_the_prior(run):
    assert json.loads(run("decompose points.csv -d 2 --prior general --json").out)["prior"] == "general"


def test_options_reach_the_search(run, search):
    calls = []
    search(lambda points, **options: calls.append((list(points), options)) or algset.decompose(points, 2))
    known = "--n-components 2 --dimension 1 --noise 0,2% --prior scan"
    run(f"decompose points.csv -c y,0 -d 3 {known} --terms y^2,1 --method ssc --seed 0")
    ((columns, options),) = calls
    assert (columns, str(options.pop("terms"))) == (["y", "x"], "[y**2, 1]")
    assert options == {
        "degree": 3,
        "n_components": 2,
        "dimension": 1,
        "noise": [0, "2%"],
        "prior": "scan",
        "method": "ssc",
        "random_state": 0,
    }


def test_labels_follow_the_rows_of_the_file(run):
    Path("points.csv").write_text(Path("points.csv").read_text() + "NaN,1\n")
    outcome = run("decompose points.csv -d 2 --labels labels.csv")
    labels = pd.read_csv("labels.csv")
    assert labels["component"].tolist() == [*TRUTH, -1]
    np.testing.assert_allclose(labels[["x", "y"]][:-1], POINTS)
    assert outcome.err.startswith("algset: warning: ")
    assert outcome.err.count("\n") == 1


@pytest.mark.parametrize("form", ["", "--json", "--export latex", "--export singular", "--export macaulay2"])
def test_a_saved_result_shows_as_it_did(run, form):
    first = run(f"decompose points.csv -d 2 --save result {form}")
    assert run(f"show result {form}") == first == (0, first.out, "")
    if "export" in form:
        assert first.out.strip() == algset.load("result").export(form.split()[1]).strip()


@pytest.mark.parametrize("option", ["", "--save-points"])
def test_a_saved_result_holds_rows_only_on_request(run, option):
    noisy = np.random.default_rng(0).normal(POINTS, 0.01)
    np.save("noisy.npy", noisy)
    assert run(f"decompose noisy.npy -d 2 --save result {option}").status == 0
    assert any(x.tobytes() in Path("result").read_bytes() for x in noisy[:, 0]) == bool(option)


def test_a_stream_in_a_code_page_gets_a_legible_table(run, monkeypatch):
    monkeypatch.setattr(sys, "stdout", stream := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert run("decompose points.csv -d 2").status == 0
    assert "x^2 + y^2 - 1 = 0" in stream.buffer.getvalue().decode("cp1252")


def test_a_report_names_its_file_and_options_but_no_folder(run, tmp_path):
    run(f"decompose {shlex.quote(str(tmp_path / 'points.csv'))} -d 2 -c y,x --seed 0 --no-transpose --report page")
    page = Path("page").read_text(encoding="utf-8")
    assert all(
        words in page for words in ("of points.csv", "--degree 2", "--columns y,x", "--seed 0", "--no-transpose")
    )
    assert tmp_path.name not in page


def test_classify_reads_the_names_that_labels_wrote_as_text(run):
    write("signed.csv", ["-dx", "+dy"])
    run("decompose signed.csv -d 2 --labels labels.csv --save result")
    table = run("classify labels.csv --result result").table
    assert list(table) == ["'-dx", "'+dy", "component", "component_"]
    assert table["component_"].tolist() == TRUTH.tolist()


def test_odd_names_stay_text(run):
    names = ["<b>", "=1+1", "a_b%"]
    write("odd.csv", names[:2], **{names[2]: POINTS.sum(axis=1)})
    table = run("decompose odd.csv -d 2 --labels labels.csv --report page.html --save result").out
    page = Path("page.html").read_text(encoding="utf-8")
    assert all(name in table for name in names)
    assert list(pd.read_csv("labels.csv")) == ["<b>", "'=1+1", "a_b%", "component"]
    assert "&lt;b&gt;" in page
    assert json.loads(run("show result --json").out)["columns"] == names
    assert r"a\_b\%" in run("show result --export latex").out


@pytest.mark.parametrize(
    ("classes", "blank", "option", "expected"),
    [
        (("ring", "=1+1"), None, "", ["ring", "'=1+1"]),
        ((-1, 1), None, "", [-1, 1]),
        ((0, 7), -1, "--unlabeled=-1", [0, 7]),
        (("a", "b"), "unknown", "--unlabeled unknown", ["a", "b"]),
    ],
)
def test_two_labels_classify_every_point(run, classes, blank, option, expected):
    write("few.csv", kind=[classes[0], *[blank] * 298, classes[1]])
    outcome = run(f"classify few.csv --label-column kind -d 2 {option}")
    assert outcome.table["kind"].tolist() == [expected[label] for label in TRUTH]
    assert (outcome.status, outcome.err) == (0, "algset: The equations decided 300 of 300 rows.\n")


def test_a_row_that_is_not_finite_or_is_far_from_all_gets_no_class(run):
    write("few.csv", kind=[3, *[None] * 298, 4])
    Path("few.csv").write_text(Path("few.csv").read_text() + "NaN,1,\n2.5,-1,\n")
    outcome = run("classify few.csv --label-column kind -d 2")
    assert [line.rpartition(",")[2] for line in outcome.out.splitlines()[-4:]] == ["4.0", "4.0", "", ""]
    assert "Left 2 rows without a class" in outcome.err


def test_a_component_without_a_label_stays_blank_and_a_line_of_it_is_asked_for(run):
    write("few.csv", kind=["a", "a", "a", "b", *[None] * 296])
    outcome = run("classify few.csv --label-column kind -d 2")
    assert outcome.table["kind"].isna().tolist() == (TRUTH == 1).tolist()
    assert int(re.search(r"Label line (\d+)", outcome.err)[1]) - 2 in range(200, 300)
    assert "suggest()" not in outcome.err


def test_a_saved_result_finds_its_columns_in_new_points(run):
    run("decompose points.csv -d 2 --save result")
    pd.read_csv("points.csv").assign(weight=0.5)[["weight", "y", "x"]].to_csv("shuffled.csv", index=False)
    np.save("nameless.npy", POINTS)
    write("renamed.csv", "ab")
    for source in ("shuffled.csv", "shuffled.csv -c y,x", "nameless.npy", "renamed.csv -c a,b"):
        assert run(f"classify {source} --result result").table["component"].tolist() == TRUTH.tolist()
    assert "with --columns" in run("classify renamed.csv --result result").err


@pytest.mark.parametrize(
    ("line", "status", "word"),
    [
        ("'y^2 = x^3 - x'", 0, "irreducible"),
        ("'x^2 = 2y^2'", 3, "reducible"),
        ("'x^2 = 2y^2' --field rational", 0, "irreducible"),
        ("--field complex -- -x^2-y^2", 3, "reducible"),
        ("'x^2 + y^2 + 1'", 4, "empty"),
        ("'x^2 + y^2 + z^2 = 1' 'x*y'", 3, "reducible"),
        ("'x^4 + y^4 = x*y' --budget 0", 5, "undecided"),
    ],
)
def test_a_verdict_is_an_exit_status(run, line, status, word):
    outcome = run(f"irreducible {line}")
    assert (outcome.status, outcome.out.split()[0]) == (status, word)
    assert json.loads(run(f"irreducible --json {line}").out)["status"] == word


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("", 2, "COMMAND"),
        ("decompose", 2, "FILE --example is required"),
        ("decompose points.csv --example graphs", 2, "not allowed"),
        ("decompose points.csv --noise much", 2, "should be a number"),
        ("decompose absent.csv", 1, "absent.csv: No such file"),
        ("decompose .", 1, "folder"),
        ("decompose points.csv -d 0", 1, "degree"),
        ("decompose points.csv --method best", 1, "method"),
        ("decompose points.csv -c x,z", 1, "no column 'z'"),
        ("decompose points.csv --terms x,z", 1, "'z' is none of the variables"),
        ("decompose points.csv --encoding runes", 1, "no text encoding"),
        ("decompose --example graphs -c 0,1", 1, "--columns has no effect"),
        ("decompose points.csv --save-points", 1, "without --save"),
        ("show points.csv", 1, "not a result saved by algset"),
        ("classify points.csv --result result --seed 1", 1, "--seed has no effect"),
        ("classify points.csv --label-column kind", 1, "no column 'kind'"),
        ("decompose https://example.invalid/points.csv", 1, "is a URL"),
        ("classify gaps.csv --label-column kind", 1, "--unlabeled=NA"),
        ("classify signs.csv --label-column sign", 1, "--unlabeled=-1"),
        ("classify signs.csv --label-column sign --unlabeled=-1", 1, "two or more classes"),
        ("classify signs.csv --label-column sign -c x,sign", 1, "both a coordinate and the label"),
        ("irreducible 'x + open(1)'", 1, "Cannot read the polynomial"),
        ("irreducible x --budget -1", 1, "budget"),
    ],
)
def test_a_mistake_gets_a_message(run, line, status, words):
    write("gaps.csv", kind=["a", *["NA"] * 298, "b"])
    write("signs.csv", sign=2 * TRUTH - 1)
    outcome = run(line)
    assert (outcome.status, outcome.out) == (status, "")
    assert words in outcome.err


@pytest.mark.parametrize(
    ("outputs", "words"),
    [
        ("--labels ./points.csv", "is an input"),
        ("--save link.csv", "is an input"),
        ("--labels out --report ./out", "Two outputs"),
        ("--save absent/result", "folder does not exist"),
        ("--labels .", "is a folder"),
        ("--labels other.csv", "--force"),
        ("--table other.csv", "--force"),
    ],
)
def test_outputs_are_checked_before_the_search(run, search, outputs, words):
    search(lambda *_, **__: pytest.fail("The search ran."))
    os.link("points.csv", "link.csv")
    write("other.csv")
    assert words in run(f"decompose points.csv {outputs}").err


@pytest.mark.parametrize(
    "line",
    [
        *(f"decompose few.csv -d 2 -c x,y {flag}" for flag in ("--save", "--labels", "--report")),
        "show result --report",
        "classify few.csv --result result -o",
        "classify few.csv --label-column kind -d 2 -o",
    ],
)
def test_an_output_replaces_its_own_kind_and_other_files_only_by_force(run, line):
    write("few.csv", kind=["a", *[None] * 298, "b"])
    write("sibling.csv", kind=["b", *[None] * 298, "a"])
    pd.DataFrame(2 * POINTS, columns=["x", "y"]).assign(kind="a").to_csv("labelled.csv", index=False)
    run("decompose points.csv -d 2 --save result")
    for name in ("sibling.csv", "labelled.csv"):
        before, outcome = Path(name).read_bytes(), run(f"{line} {name}")
        assert (outcome.status, "--force" in outcome.err, Path(name).read_bytes()) == (1, True, before)
    assert [run(f"{line} {name} {force}").status for force in ("--force", "")] == [0, 0]
    assert Path(name).read_bytes() != before


@pytest.mark.parametrize(
    "line",
    [
        *(f"decompose points.csv -d 2 {flag}" for flag in ("--labels out", "--labels out.ply", "--table out")),
        "show result --report out",
        "classify points.csv --result result -o out",
        "classify few.csv --label-column kind -d 2 -o out",
    ],
)
def test_an_output_that_the_user_has_corrected_is_kept(run, line):
    write("few.csv", kind=["a", *[None] * 298, "b"])
    run("decompose points.csv -d 2 --save result")
    assert run(line).status == 0
    path = Path(line.split()[-1])
    corrected = path.read_bytes()[:-2] + b"7\n"
    path.write_bytes(corrected)
    outcome = run(line)
    assert (outcome.status, "--force" in outcome.err, path.read_bytes()) == (1, True, corrected)


@pytest.mark.parametrize("classes", [("1.1", "1.10"), ("007", "7"), ("None", "NA"), ("+", "-")], ids="/".join)
def test_classes_are_text_and_the_users_cells_are_kept(run, classes):
    first, second = classes
    table = pd.DataFrame(POINTS, columns=["x", "y"]).map("{:.9f}".format)
    table.insert(0, "id", [f"{row:04d}" for row in range(300)])
    table["kind"], table["note"] = [first] * 4 + [second] + [""] * 294 + [second], ["NA", "-1.50", "a,\nb", "c"] * 75
    table.to_csv("few.csv", index=False)
    outcome = run("classify few.csv --label-column kind -d 2")
    table["kind"] = [first] * 4 + [second] + [first] * 195 + [second] * 100
    assert outcome.out == table.to_csv(index=False, lineterminator="\n")
    assert "doubts 1 of the 6 given labels, which were kept as they are: line 7." in outcome.err


def test_decimal_commas_and_binary_files_are_written_as_plain_csv(run):
    table = pd.DataFrame(POINTS, columns=["x", "y"]).assign(weight=1.125, kind=[3, *[None] * 298, 4])
    table.to_csv("few.csv", index=False, sep=";", decimal=",", float_format="%.17g")
    table.to_parquet("few.parquet")
    for name in ("few.csv", "few.parquet"):
        outcome = run(f"classify {name} --label-column kind -d 2 -c x,y")
        pd.testing.assert_frame_equal(outcome.table, table.assign(kind=TRUTH + 3))


@pytest.mark.skipif(os.name != "posix", reason="/dev/stdout")
@pytest.mark.parametrize("output", [[], ["--output", "/dev/stdout"]])
def test_redirected_csv_is_appended_in_utf_8_whatever_the_console(run, output):
    write("greek.csv", ["α", "é"])
    run("decompose greek.csv -d 2 --save result")
    Path("log").write_text("# earlier\n")
    with open("log", "ab") as log:
        line = [sys.executable, "-m", "algset", "classify", "-", "--result", "result", *output]
        environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
        subprocess.run(line, input=Path("greek.csv").read_bytes(), stdout=log, env=environment, check=True)
    assert Path("log").read_text(encoding="utf-8").startswith("# earlier\nα,é,component\n")
    assert np.array_equal(algset.read_points("log", ["α", "é"], format="csv"), POINTS)


def test_without_standard_error_no_message_joins_the_results(run, monkeypatch):
    monkeypatch.setattr(sys, "stderr", None)
    assert run("decompose absent.csv") == (1, "", "")


def test_ctrl_c_ends_quietly_and_writes_nothing(run, search):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    search(interrupt)
    assert run("decompose points.csv --labels labels.csv") == (130, "", "algset: interrupted\n")
    assert os.listdir() == ["points.csv"]


@pytest.mark.skipif(os.name != "posix", reason="pipes")
def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    ended = subprocess.run([sys.executable, "-m", "algset", "irreducible", "x"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (ended.returncode, ended.stderr) == (141, b"")


def test_help_loads_no_library():
    shown = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "algset", "--help"], capture_output=True, text=True
    )
    assert "algset decompose --example" in shown.stdout
    assert "algset.cli" in shown.stderr
    assert "numpy" not in shown.stderr
