import dataclasses
import io
import json
import os
import pickle
import zipfile
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from scipy.spatial.distance import cdist

import algset
from algset import datasets
from algset.files import storage
from algset.results.without_rows import without_rows

X0, X1 = sp.symbols("x0 x1")
CURVES = datasets.graphs(300, noise=0.01, outliers=0.1).points
ANGLES = np.linspace(0, 6, 200)
CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
SPACE = np.random.default_rng(0).normal(size=(300, 3))
SPHERE = SPACE / np.linalg.norm(SPACE, axis=1, keepdims=True)

RESULTS = {
    "curves with outliers": lambda: algset.decompose(pd.DataFrame(CURVES, columns=["<b>", "=1+1"]), degree=3),
    "no structure": lambda: algset.decompose(SPACE, degree=2),
    "a circle in space": lambda: algset.decompose(CIRCLE @ [[1, 0, 1], [0, 1, 1]], degree=2),
    "noise for each column": lambda: algset.decompose(CIRCLE, degree=2, noise=[0.01, 0.02]),
    "circles only": lambda: algset.decompose(CIRCLE, degree=2, terms=[X0**2 + X1**2, X0, X1, 1]),
    "a sphere": lambda: algset.fit(SPHERE + 1e6, degree=2),
    "a line": lambda: algset.fit(np.outer(ANGLES, [1, 2, 3]), degree=2),
    "all of space": lambda: algset.fit(SPACE, degree=2),
    "map coordinates": lambda: algset.fit(np.pi * CIRCLE + (512345.678, 5412345.678), degree=2),
    "fractions": lambda: algset.fit([[Fraction(t, 7), Fraction(t, 7) ** 2] for t in range(-20, 20)], degree=2),
}


FORMATS = ("latex", "singular")


@cache
def made(name):
    return RESULTS[name]()


def sets_of(result):
    return list(result) if isinstance(result, algset.Decomposition) else [result]


def assert_same(first, second):
    if dataclasses.is_dataclass(first):
        assert type(first) is type(second)
        for field in dataclasses.fields(first):
            if field.name != "_loaded_with_rows":
                assert_same(getattr(first, field.name), getattr(second, field.name))
    elif isinstance(first, tuple):
        assert isinstance(second, tuple)
        for pair in zip(first, second, strict=True):
            assert_same(*pair)
    else:
        np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize("name", RESULTS)
@pytest.mark.parametrize("points", [False, True])
def test_a_loaded_result_answers_as_the_saved_one(tmp_path, name, points):
    result = made(name)
    result.save(tmp_path / "result", points)
    loaded = algset.load(tmp_path / "result")
    assert_same(loaded, result if points else without_rows(result))
    assert type(loaded.columns) is type(result.columns)
    for old, new in zip(sets_of(result), sets_of(loaded), strict=True):
        assert (new.equations, new.formulas, new.exact()) == (old.equations, old.formulas, old.exact())
        assert old.distances(new.sample(5)).max() < 1e-6
    assert [loaded.export(format) for format in FORMATS] == [result.export(format) for format in FORMATS]
    new = np.random.default_rng(1).normal(size=(200, len(result.columns)))
    for method in {"distances", "predict", "memberships", "project"} & set(dir(result)):
        np.testing.assert_array_equal(getattr(loaded, method)(new), getattr(result, method)(new))
    assert repr(loaded) == repr(result)


@pytest.fixture(scope="module")
def result():
    return made("curves with outliers")


@pytest.fixture
def path(tmp_path, result):
    result.save(tmp_path / "result.algset", points=True)
    return tmp_path / "result.algset"


def rewrite(path, place, value, compression=zipfile.ZIP_STORED):
    """Put a value, an array or the bytes of one at a dotted place in the document."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    if isinstance(value, np.ndarray):
        np.save(buffer := io.BytesIO(), value)
        value = buffer.getvalue()
    if isinstance(value, bytes):
        members["new.npy"], value = value, "new.npy"
    node = document = json.loads(members["algset.json"])
    *parents, last = (int(key) if key.isdigit() else key for key in place.split("."))
    for key in parents:
        node = node[key]
    node[last] = value
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in (members | {"algset.json": json.dumps(document)}).items():
            archive.writestr(name, content)


def header_of_a_huge_array():
    np.lib.format.write_array_header_1_0(
        buffer := io.BytesIO(), {"descr": "<f8", "fortran_order": False, "shape": (10**12, 2)}
    )
    return buffer.getvalue()


SYSTEM = "result.sets.0.density.system"


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("version", 4, "format version 4.*Upgrade"),
        ("kind", "model", "kind should be 'decomposition' or 'set'"),
        ("result.posterior", None, "posterior should be an object"),
        ("result.columns", ["a", "a"], "distinct names"),
        ("result.columns", ["a", "b"], "in the columns of the whole"),
        ("result.labels", np.array([0, 7]), "labels should be from -1"),
        ("result.labels", np.array([0.5]), "labels should be integers"),
        ("result.posterior.densities", [], "densities should be a list of"),
        ("result.posterior.shares", np.ones(1), "shares should be of shape"),
        ("result.strays", header_of_a_huge_array(), "strays should be the name of a whole array"),
        ("result.strays", np.array([[None, None]]), "strays should be the name of a whole array"),
        ("result.strays", "absent.npy", "strays should be the name of a whole array"),
        ("result.sets.0.fractions", [["1e999999999", "1"]], "a fraction"),
        ("result.labels", None, "labels should be stored with the points"),
        ("result.named", 1, "true or false"),
        ("result.sets.0.points", np.ones((0, 2)), "points should be empty only if"),
        ("result.sets.0.density.scale", 0, "scale should be a number of at least"),
        ("result.sets.0.density.landmarks", np.ones((5, 3)), r"landmarks should be of shape \(any, 2\)"),
        ("result.sets.0.density.landmarks", np.ones((0, 2)), "one or more points"),
        (f"{SYSTEM}.coefficients", np.ones((2, 1)), "coefficients should be of shape"),
        (f"{SYSTEM}.degrees", [10**9], r"degrees\[0\] should be an integer from 1"),
        (f"{SYSTEM}.rank", 2, "rank should be an integer from 1 to 1"),
        (f"{SYSTEM}.frame.axes", np.ones((2, 2)), "orthonormal"),
        (f"{SYSTEM}.frame.terms", np.eye(2), "terms up to the highest degree"),
        (f"{SYSTEM}.frame.origin", np.full(2, np.nan), "origin should be finite"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_inconsistent_or_newer_file_is_refused(path, place, value, message):
    rewrite(path, place, value)
    with pytest.raises(ValueError, match=f"Cannot load .*{message}"):
        algset.load(path)


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("exact", [[["__import__('os')", 0]]], "a fraction"),
        ("exact", [[["1", 2]]], "an integer from 0 to 1"),
        ("exact", [[["1", *[0] * 10**4]]], "the columns of a monomial"),
        ("algebraic", [[[{"polynomial": ["1/2", "1"], "place": 0}]]], "an integer"),
        ("algebraic", [[[{"polynomial": ["1"] * 10**4, "place": 0}]]], "of degree 1 to 20"),
        ("exact", [[]], "one or more terms"),
        ("decimals.origin", [[0, "1E+999999999"]], "a decimal number"),
        ("decimals.equations.0.digits", 10**9, "an integer from 15"),
        ("decimals.equations.0.significant", [["NaN"]], "a decimal number"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_stored_equations_are_checked_too(path, result, place, value, message):
    result.save(path)
    rewrite(path, f"result.sets.0.derived.{place}", value)
    with pytest.raises(ValueError, match=f"Cannot load .*{message}"):
        algset.load(path)


def test_only_a_saved_result_is_replaced_unless_asked(path, result):
    result.save(path)
    path.write_text("x,y\n1,2\n")
    with pytest.raises(FileExistsError, match=r"not a saved result.*overwrite=True"):
        result.save(path)
    assert path.read_text() == "x,y\n1,2\n"
    result.save(path, overwrite=True)
    assert len(algset.load(path)) == len(result)


def test_a_file_may_not_expand_when_it_is_read(path):
    rewrite(path, "version", 1, zipfile.ZIP_DEFLATED)
    with pytest.raises(ValueError, match="compressed"):
        algset.load(path)


def test_a_truncated_file_is_refused(path):
    content = path.read_bytes()
    for length in (2, 100, len(content) // 2, len(content) - 1):
        path.write_bytes(content[:length])
        with pytest.raises(ValueError, match="truncated or damaged"):
            algset.load(path)


def test_a_changed_byte_is_noticed_or_harmless(path, result):
    content = path.read_bytes()
    for position in [*range(0, len(content), 397), *range(len(content) - 90, len(content))]:
        path.write_bytes(content[:position] + bytes([content[position] ^ 0x55]) + content[position + 1 :])
        try:
            loaded = algset.load(path)
        except ValueError:
            continue
        assert_same(loaded, result)


def test_a_foreign_file_is_refused(path):
    np.savez(archive := io.BytesIO(), points=CIRCLE)
    for content in (b"", b"x,y\n1,2\n", pickle.dumps({"version": 1}), archive.getvalue()):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="not a result saved by algset"):
            algset.load(path)


def test_an_interrupted_save_leaves_the_old_file_and_nothing_else(path, result, monkeypatch):
    def write_half(file, document):
        file.write(b"PK")
        raise KeyboardInterrupt

    before = path.read_bytes()
    monkeypatch.setattr(storage, "write_archive", write_half)
    with pytest.raises(KeyboardInterrupt):
        result.save(path)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


@pytest.mark.skipif(os.name != "posix", reason="links and modes")
def test_saving_keeps_links_and_permissions(path, result):
    content, link = path.read_bytes(), path.with_name("link")
    path.write_bytes(content[:100])
    path.chmod(0o600)
    link.symlink_to(path)
    result.save(link, points=True)
    assert (link.is_symlink(), path.read_bytes(), path.stat().st_mode & 0o777) == (True, content, 0o600)


def test_a_missing_folder_is_named(tmp_path, result):
    with pytest.raises(FileNotFoundError, match=r"folder does not exist.*result"):
        result.save(tmp_path / "absent" / "result")


@pytest.mark.parametrize("version", range(1, storage.VERSION + 1))
def test_a_file_of_each_version_still_opens(version):
    """It holds the unit circle and the line y = x/2 + 3, found in points with noise 0.01. It is never written again."""
    loaded = algset.load(Path(__file__).with_name(f"version-{version}.algset"))
    assert (loaded.columns, [each.shape.kind for each in loaded]) == (("x", "y"), ["circle", "line"])
    assert loaded[0].shape.radius == pytest.approx(1, abs=0.005)
    assert [each.count for each in loaded] == [60, 40]
    assert loaded.predict([[0, 1], [2, 4], [0, 0]]).tolist() == [0, 1, -1]
    np.testing.assert_allclose(loaded.distances([[0, 2]]), [[1, 1.25**-0.5]], atol=0.01)


SPARSE = Path(__file__).with_name("version-3-sparse.algset")


def test_a_file_of_sparse_sets_still_opens():
    """It holds the law of the body mass index, from rounded rows, and an exact parabola. It is never written again."""
    loaded, (ht, wt, bmi) = algset.load(SPARSE), sp.symbols("ht wt bmi")
    assert [exact.generators for exact in loaded.exact()] == [(bmi * ht**2 - 10000 * wt,), (bmi - 7, ht**2 - wt)]
    assert loaded.predict([[180, 81, 25.02], [40, 1600, 7], [180, 81, 20]]).tolist() == [0, 1, -1]
    assert loaded.memberships([[180, 81, 25.02]])[0, -1] == pytest.approx(3.2194e-5, rel=1e-4)
    assert loaded[0].column_noise.step.tolist() == [0.1, 0.1, 0.01]


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("0.density.laws", [], "1 to 3 laws"),
        ("0.density.laws.0.output", 3, "an integer from 0 to 2"),
        ("0.density.laws.0.polynomial.exponents", np.array([1, 0, 0]), "one for each term and column"),
        ("0.density.laws.0.polynomial.exponents", np.array([10**9, 0, 0, 0, 1, 0]), "from 0 to 1000"),
        ("0.density.marginals.1.edges", np.array([2.0, 1.0]), "in ascending order"),
        ("0.density.marginals.1.masses", np.ones(1), "masses should be of shape"),
        ("0.column_noise.step", -np.ones(3), "at least 0"),
        ("1.density.rank", 3, "an integer from 1 to 2"),
        ("1.generators", [[["1", 3]]], "an integer from 0 to 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_stored_sparse_sets_are_checked_too(tmp_path, place, value, message):
    path = tmp_path / "result.algset"
    path.write_bytes(SPARSE.read_bytes())
    rewrite(path, f"result.sets.{place}", value)
    with pytest.raises(ValueError, match=f"Cannot load .*{message}"):
        algset.load(path)


def test_a_result_that_was_loaded_with_rows_keeps_them_unless_told_not_to(tmp_path):
    old = algset.load(Path(__file__).with_name("version-1.algset"))
    old.save(tmp_path / "again")
    again = algset.load(tmp_path / "again")
    assert_same(again, old)
    assert again.labels.tolist() == [0] * 60 + [1] * 40

    with pytest.warns(UserWarning, match="format version 1"):
        again.save(tmp_path / "model", points=False)
    model = algset.load(tmp_path / "model")
    assert not hasattr(model, "labels")
    queries = np.random.default_rng(0).uniform(-4, 6, (20_000, 2))
    np.testing.assert_array_equal(model.memberships(queries), old.memberships(queries))
    for before, after in zip(old, model, strict=True):
        assert cdist(after._density.landmarks, before._points).min() > 1e-6


def test_the_prior_and_the_complete_degree_are_stored_and_old_files_have_none(tmp_path, result):
    sets = tuple(dataclasses.replace(fitted, complete_up_to=3) for fitted in result)
    dataclasses.replace(result, prior="scan", _sets=sets).save(tmp_path / "result")
    loaded = algset.load(tmp_path / "result")
    assert (loaded.prior, loaded[0].complete_up_to) == ("scan", 3)
    assert "prior 'scan'" in repr(loaded)
    assert "prior" not in repr(result)
    old = algset.load(Path(__file__).with_name("version-2.algset"))
    assert (old.prior, old[0].complete_up_to, old[0].generator_counts) == (None, None, {2: 1})
