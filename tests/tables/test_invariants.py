import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import sympy as sp

import algset


def oscillators(noise=0.0, runs=30):
    """Springs of different stiffness k, each followed for less than a period. The energy is k x² + v²."""
    rng = np.random.default_rng(0)
    stiffness, amplitude, phase = (np.repeat(rng.uniform(0.5, 3, runs), 15) for _ in range(3))
    angle = 2 * phase + np.tile(np.linspace(0, 3, 15), runs)
    x, v = rng.normal([amplitude * np.cos(angle), amplitude * np.sqrt(stiffness) * np.sin(angle)], noise)
    names = np.repeat([f"run {run:02}" for run in range(runs)], 15)
    return pd.DataFrame({"run": names, "k": stiffness, "x": x, "v": v, "other": rng.normal(size=len(x))})


@pytest.mark.parametrize("noise", [0, 1e-3])
def test_the_energy_is_found_once_with_its_level_in_each_run(noise):
    frame = oscillators(noise)
    (energy,) = algset.relations(frame, groups="run")
    assert energy.equation.as_expr() == sp.sympify("k*x**2 + v**2")
    assert np.allclose(energy.levels, (frame.k * frame.x**2 + frame.v**2).groupby(frame.run).mean(), rtol=2e-3)
    assert energy.exact().generators == (sp.sympify("k*x**2 + v**2 - level"),)


def test_a_wrong_row_is_named_and_does_not_hide_the_invariant(tmp_path):
    frame = oscillators(1e-4)
    frame.loc[[20, 200], "v"] += 1
    algset.relations(frame, groups="run").save(tmp_path / "energy")
    loaded = algset.load(tmp_path / "energy")
    assert list(loaded.violations(frame).index) == [20, 200]
    assert list(loaded[0].levels.index) == sorted(set(frame.run))
    assert loaded[0].holds(oscillators(runs=4).assign(run=lambda frame: "new " + frame.run)).all()


def test_two_invariants_are_found_and_no_function_of_them():
    rng = np.random.default_rng(0)
    radius, height = np.repeat(rng.uniform(1, 3, (2, 12)), 40, axis=1)
    angle = rng.uniform(0, 7, 480)
    x, y = radius * np.cos(angle), radius * np.sin(angle)
    frame = pd.DataFrame({"x": x, "y": y, "z": height + 2 * x, "run": np.repeat(range(12), 40)})
    found = algset.relations(dd.from_pandas(frame, 3), groups="run")
    assert [each.equation.as_expr() for each in found] == sp.sympify(["2*x - z", "x**2 + y**2"])


def test_random_groups_have_no_invariant():
    frame = oscillators()
    assert len(algset.relations(frame.assign(run=np.random.default_rng(0).permutation(frame.run)), groups="run")) == 0


def test_groups_of_one_row_get_a_note():
    assert "Too few rows" in algset.relations(oscillators().assign(run=range(450)), groups="run").notes[0]


def test_a_parameter_that_is_measured_with_noise_is_no_invariant():
    frame = oscillators(1e-3, 120)
    frame["k"] *= np.random.default_rng(1).normal(1, 1e-3, len(frame))
    assert [each.equation.as_expr() for each in algset.relations(frame, groups="run")] == [sp.sympify("k*x**2 + v**2")]
