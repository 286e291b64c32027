import json

import numpy as np
import pandas as pd
import pytest

import algset
from algset.views import explorer as module
from algset.views.canvas import Canvas

T = np.linspace(-3, 3, 200)
POINTS = np.r_[np.c_[np.cos(T), np.sin(T)], np.c_[T, T / 2 + 3][::2]]


def control(explorer, description):
    return next(each for row in explorer.children[:3] for each in row.children if each.description == description)


def text(explorer):
    return " ".join(getattr(child, "value", "") for child in explorer.children)


def canvas(explorer):
    return next(child for child in explorer.children if isinstance(child, Canvas))


def figure(explorer):
    """What a view that opens now would draw."""
    return json.loads(canvas(explorer).channel.get_state()["figure"])


def label(explorer, row, name):
    control(explorer, "Class").value, control(explorer, "Row").value = name, row
    control(explorer, "Label row").click()


@pytest.fixture
def explorer():
    return algset.explore(POINTS, degree=2)


def test_the_controls_decompose_again(explorer):
    assert [each.degrees for each in explorer.result] == [(2,), (1,)]
    control(explorer, "Noise").value = "0.01 0.02"
    assert explorer.result[0].noise.tolist() == pytest.approx([0.01, 0.02])
    control(explorer, "Degree").value = 1
    assert {each.degrees for each in explorer.result} == {(1,)}


def test_a_picked_component_shows_its_verdict(explorer):
    control(explorer, "Component").value = 0
    assert "irreducible over R" in text(explorer)


@pytest.mark.parametrize("points", [POINTS, POINTS.tolist(), pd.DataFrame(POINTS, np.arange(300)[::-1], ["u", "v"])])
def test_one_label_on_each_component_classifies_all(points):
    explorer = algset.explore(points, degree=2)
    label(explorer, 5, "round")
    assert "No class yet for component 1" in text(explorer)
    assert "The components that have a class hold 200 of 300 rows." in text(explorer)
    label(explorer, 250, "straight")
    assert explorer.classifier.predict(points).tolist() == ["round"] * 200 + ["straight"] * 100
    assert all(f">{cell}</t" in text(explorer) for cell in ("class", "round", "straight"))
    control(explorer, "Clear labels").click()
    assert ">class<" not in text(explorer)
    assert (explorer.labels, explorer.classifier) == ({}, None)


def test_a_mistake_is_a_message_and_nothing_is_lost(explorer):
    before = explorer.result
    control(explorer, "Noise").value = "0,5<b>"
    assert "Noise must be a number" in text(explorer)
    assert "0,5<b>" not in text(explorer)
    label(explorer, 300, "A")
    assert "Row must be from 0 to 299" in text(explorer)
    assert explorer.result is before
    assert not explorer.labels


def test_one_label_is_removed_by_its_button_or_by_a_second_click(explorer):
    for row in (5, 6, 250):
        label(explorer, row, "A")
    control(explorer, "Unlabel row").click()
    canvas(explorer)._clicked(None, {"row": 5}, [])
    assert explorer.labels == {6: "A"}
    assert figure(explorer)["data"][-1]["customdata"] == [6]
    control(explorer, "Unlabel row").click()
    assert "Row 5 has no label" in text(explorer)


def test_an_error_in_the_settings_stays_until_they_are_mended(explorer):
    control(explorer, "Noise").value = "abc"
    control(explorer, "Degree").value = 1
    control(explorer, "Component").value = 0
    label(explorer, 5, "A")
    assert "Noise must be a number" in text(explorer)
    assert "still those of Degree 2, Noise auto, Count auto, Prior auto" in text(explorer)
    control(explorer, "Noise").value = ""
    assert "Noise must" not in text(explorer)
    assert "still those" not in text(explorer)


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("Count", "0", "Count must be from 1"),
        ("Noise", "-1", "Noise must be finite"),
        ("Noise", "1 2 3", "Noise has 3"),
    ],
)
def test_messages_name_the_controls(explorer, name, value, words):
    control(explorer, name).value = value
    assert words in text(explorer)


def test_the_columns_drawn_are_chosen_and_outlast_a_search():
    explorer = algset.explore(pd.DataFrame(np.c_[POINTS, POINTS + 1], columns=list("abcd")), degree=2)
    assert figure(explorer)["layout"]["scene"]["xaxis"]["title"]["text"].startswith("PC 1")
    for name, choice in (("First axis", "d"), ("Second axis", "a"), ("Third axis", "none")):
        control(explorer, name).label = choice
    control(explorer, "Noise").value = "0.001"
    layout = figure(explorer)["layout"]
    assert [layout[axis]["title"]["text"] for axis in ("xaxis", "yaxis")] == ["d", "a"]
    assert layout["yaxis"]["range"] == pytest.approx([-3, 3], abs=0.3)


def interrupted(*arguments, **options):
    raise KeyboardInterrupt


@pytest.mark.parametrize("step", ["decompose", "summarise", "compose_along", "UnionClassifier"])
def test_an_interrupt_keeps_the_last_result_with_its_picture(explorer, monkeypatch, step):
    label(explorer, 5, "A")
    before = explorer.result, explorer.classifier, figure(explorer)
    monkeypatch.setattr(module, step, interrupted)
    control(explorer, "Degree").value = 1
    assert "Interrupted" in text(explorer)
    assert (explorer.result, explorer.classifier, figure(explorer)) == before


def test_an_interrupt_of_the_first_search_stops_the_cell(monkeypatch):
    monkeypatch.setattr(module, "decompose", interrupted)
    with pytest.raises(KeyboardInterrupt):
        algset.explore(POINTS)


def test_the_prior_reaches_the_search(monkeypatch):
    priors = []

    def decompose(points, degree, prior="auto", **options):
        priors.append(prior)
        return algset.decompose(points, degree, **options)

    monkeypatch.setattr(module, "decompose", decompose)
    control(algset.explore(POINTS, 2, prior="general"), "Prior").value = "scan"
    assert priors == ["general", "scan"]
    with pytest.raises(ValueError, match="prior must be one of"):
        algset.explore(POINTS, prior="laser")


def test_a_class_keeps_its_colour_when_another_goes(explorer):
    def colours():
        marks = figure(explorer)["data"][-1]
        return dict(zip(marks["text"], marks["marker"]["color"], strict=True))

    label(explorer, 5, "A")
    label(explorer, 250, "B")
    before = colours()
    canvas(explorer)._clicked(None, {"row": 5}, [])
    assert colours() == {"B": before["B"]}
    label(explorer, 6, "C")
    assert colours()["C"] != before["B"]


def test_the_equations_of_a_picked_component_are_never_folded():
    explorer = algset.explore(np.outer(T, np.arange(1, 16)), degree=1)
    control(explorer, "Component").value = 0
    assert text(explorer).count("text-indent") == 14
    assert "<details" not in text(explorer)


def test_a_reader_without_widgets_gets_the_table(explorer):
    bundle = explorer._repr_mimebundle_()
    assert "application/vnd.jupyter.widget-view+json" in bundle
    assert explorer.result._repr_html_() in bundle["text/html"]
    assert bundle["text/plain"] == repr(explorer.result)


def test_plotly_is_sent_once_and_outside_the_module(explorer):
    first, second = canvas(explorer), canvas(algset.explore(POINTS, degree=1))
    assert len(json.dumps(first.get_state())) < 20_000
    assert first.plotly is second.plotly
    first.plotly.close()
    assert canvas(algset.explore(POINTS, degree=1)).plotly.comm is not None
