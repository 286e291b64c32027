import numpy as np
import pandas as pd
import pytest

import algset

RNG = np.random.default_rng(0)
ANGLES, STEPS = RNG.uniform(0, 2 * np.pi, 300), RNG.uniform(-2, 2, 200)
CIRCLE = np.c_[np.cos(ANGLES), np.sin(ANGLES)]
POINTS = RNG.normal(np.r_[CIRCLE + np.array([1, 5]), CIRCLE[:250] * [3, 1], np.c_[STEPS + 8, STEPS**3 / 3]], 0.003)


def test_each_component_has_a_row_with_its_measurements_and_errors():
    result = algset.decompose(pd.DataFrame(POINTS, columns=["u", "v"]), 3)
    frame = result.to_frame()
    assert (frame.index.name, frame["points"].tolist()) == ("component", [each.count for each in result])
    assert frame["kind"].fillna("").tolist() == ["circle", "ellipse", ""]
    assert frame["degree"].tolist() == [2, 2, 3]
    assert frame.loc[0, ["radius", "centre_u", "centre_v"]].tolist() == pytest.approx([1, 1, 5], abs=0.002)
    assert frame.loc[1, ["radii_0", "radii_1"]].tolist() == pytest.approx([3, 1], abs=0.002)
    assert frame.loc[0, "centre_v_error"] == result[0].shape.centre_error[1]
    assert frame["radius"].isna().tolist() == [False, True, True]


def test_noise_for_each_column_and_names_that_would_clash():
    assert algset.decompose(CIRCLE, 2, noise=[0.01, 0.02]).to_frame().loc[0, "noise_x1"] == 0.02
    frame = algset.decompose(pd.DataFrame(POINTS[:300], columns=["x", "x_error"]), 2).to_frame()
    assert frame.loc[0, ["centre_0", "centre_1"]].tolist() == pytest.approx([1, 5], abs=0.002)


def test_no_structure_is_an_empty_frame_with_the_same_first_columns():
    frame = algset.decompose(CIRCLE[:3], 2).to_frame()
    assert (len(frame), list(frame)[:4]) == (0, ["points", "dimension", "degree", "kind"])
