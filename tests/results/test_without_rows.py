import io
import zipfile
from fractions import Fraction

import numpy as np
import pytest
from scipy.spatial import KDTree
from sympy import symbols

import algset
from algset.results import without_rows

X, Y = symbols("x0 x1")
RNG = np.random.default_rng(0)
STEPS, ANGLES = RNG.uniform(-1, 1, 201), RNG.uniform(0, 2 * np.pi, 301)
CIRCLE, PARABOLA = np.c_[np.cos(ANGLES), np.sin(ANGLES)], np.c_[STEPS + 2, (STEPS + 2) ** 2]
SCENE = np.r_[CIRCLE, PARABOLA, RNG.uniform(-2, 4, (31, 2))]
CASES = {
    "clean": (algset.decompose, SCENE, {}),
    "noisy": (algset.decompose, RNG.normal(SCENE, 0.01), {}),
    "a plane": (algset.decompose, RNG.normal(size=(101, 2)) @ [[1, 2, 3], [0, 1, 5]], {}),
    "few points": (algset.fit, CIRCLE[:9], {}),
    "terms": (algset.fit, PARABOLA, {"terms": [X**2, X, Y, 1]}),
    "no structure": (algset.fit, RNG.normal(size=(201, 2)), {}),
    "fractions": (algset.fit, [[Fraction(t), Fraction(t) ** 2] for t in STEPS[:40]], {}),
}


def reopened(result, folder, **options):
    result.save(folder / "result", **options)
    return algset.load(folder / "result")


@pytest.mark.parametrize("name", CASES)
def test_a_saved_result_reveals_no_row(name, tmp_path):
    verb, given, options = CASES[name]
    result, points = verb(given, 2, **options), np.array(given, float)
    result.save(tmp_path / "result")
    with zipfile.ZipFile(tmp_path / "result") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    stored = b"".join(members.values())
    assert not any(x.tobytes() in stored or repr(float(x)).encode() in stored for x in points.flat)
    assert not any(str(x).encode() in stored for x in np.ravel(given))

    # No stored point may be a row, or its foot, up to rounding.
    sets = result if verb is algset.decompose else [result]
    tree = KDTree(np.vstack([points, *(fitted.project(points) for fitted in sets)]))
    for array in (np.load(io.BytesIO(content)) for name, content in members.items() if name.endswith(".npy")):
        assert len(array) != len(points) or array.ndim == 2
        if array.shape[-1] == points.shape[1] and array.size:
            assert np.min(tree.query(array)[0]) > 1e-8


def test_landmarks_keep_the_density_along_the_set():
    fitted = algset.fit(np.outer(np.random.default_rng(0).normal(size=5000), [1, 0]), 1)
    assert np.quantile(fitted.sample(5000)[:, 0], [0.16, 0.5, 0.84]) == pytest.approx([-1, 0, 1], abs=0.2)


def test_what_needs_the_rows_says_so(tmp_path):
    loaded = reopened(algset.decompose(CIRCLE, 2), tmp_path)
    with pytest.raises(AttributeError, match=r"predict\(points\)"):
        _ = loaded.labels
    with pytest.raises(ValueError, match="none to save"):
        loaded.save(tmp_path / "again", points=True)
    with pytest.raises(TypeError, match="True or False, not a ndarray"):
        loaded.save(tmp_path / "again", points=CIRCLE)
    for plot in (loaded.plot_residuals, loaded.plot_spectrum):
        with pytest.raises(ValueError, match="saved without them"):
            plot()


def test_without_rows_a_result_draws_its_sets_serves_an_estimator_and_is_saved_again(tmp_path):
    points = np.r_[CIRCLE, CIRCLE + np.array([1, 0])]
    loaded = reopened(algset.decompose(points, 2), tmp_path)
    first = (tmp_path / "result").read_bytes()
    assert sum(len(line.get_xydata()) > 50 for line in loaded.plot(interactive=False).axes[0].lines) >= 2
    assert list(loaded.intersections().edges(data="exact")) == [(0, 1, True)]
    classes = np.repeat(["a", "b"], len(CIRCLE))
    assert algset.UnionClassifier(decomposition=loaded, exact=True).fit(points, classes).score(points, classes) > 0.99
    loaded.save(tmp_path / "result")
    assert (tmp_path / "result").read_bytes() == first


def test_what_takes_too_long_is_left_open_and_never_denied(tmp_path, monkeypatch):
    monkeypatch.setattr(without_rows, "_MOST_WORK", 0)
    monkeypatch.setattr(without_rows, "_MOST_SECONDS", 0)
    with pytest.warns(UserWarning, match="saved without its outcome") as caught:
        loaded = reopened(algset.fit(np.random.default_rng(0).normal(CIRCLE, 1e-3), 2), tmp_path)
    assert caught[0].filename == __file__
    with pytest.raises(algset.BudgetExceeded, match="saved without its points"):
        loaded.exact()
    assert {m: float(c) for m, c in loaded.equations[0].terms()} == pytest.approx(
        {(2, 0): 1, (0, 2): 1, (0, 0): -1}, abs=1e-3
    )


def test_a_result_with_neither_rows_nor_sets_draws_an_empty_picture(tmp_path):
    loaded = reopened(algset.decompose(CIRCLE[:3]), tmp_path)
    assert not loaded.plot(interactive=False).axes[0].lines


@pytest.mark.parametrize("slope", [3**0.5, 1 - 2**0.5, 2 * np.cos(np.pi / 7), np.pi])
def test_algebraic_forms_are_kept_too(slope, tmp_path):
    fitted = algset.fit(np.c_[STEPS, slope * STEPS + 1], 1)
    loaded = reopened(fitted, tmp_path)
    assert (loaded.exact(), loaded.exact(algebraic=True)) == (None, fitted.exact(algebraic=True))
    assert (loaded.exact(algebraic=True) is None) == (slope == np.pi)
