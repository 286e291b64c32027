import numpy as np
import pandas as pd
import pytest

import algset
from algset.views import explorer as module

T = np.linspace(-3, 3, 200)
POINTS = np.r_[np.c_[np.cos(T), np.sin(T)], np.c_[T, T / 2 + 3][::2]]


def control(explorer, description):
    return next(each for row in explorer.children[:2] for each in row.children if each.description == description)


def text(explorer):
    return " ".join(getattr(child, "value", "") for child in explorer.children)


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
    assert "missing or tie" in text(explorer)
    label(explorer, 250, "straight")
    assert explorer.classifier.predict(points).tolist() == ["round"] * 200 + ["straight"] * 100
    control(explorer, "Clear labels").click()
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


def test_an_interrupt_keeps_the_last_result(explorer, monkeypatch):
    def interrupted(*arguments, **options):
        raise KeyboardInterrupt

    before = explorer.result
    monkeypatch.setattr(module, "decompose", interrupted)
    control(explorer, "Degree").value = 3
    assert "Interrupted" in text(explorer)
    assert explorer.result is before
