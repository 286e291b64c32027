"""The calls of ``calls.py`` that take a point cloud: in Python, as estimators, in the widget and on Dask."""

import io
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import combinations
from operator import attrgetter, methodcaller
from typing import Any

import dask.array as da
import ipywidgets
import numpy as np
import pandas as pd
import plotly.graph_objects as go
from call_timing import Call, Work
from matplotlib.figure import Figure
from sklearn.base import clone
from sklearn.cluster import SpectralClustering
from sklearn.linear_model import RidgeClassifier

import algset

Calls = Iterator[tuple[str, Call]]


@dataclass
class Cloud:
    """Points with their true components, the results of searching them, and the references that calls share."""

    name: str
    points: pd.DataFrame
    truth: np.ndarray
    degree: int

    def __post_init__(self) -> None:
        self.search = Work("the search", partial(algset.decompose, self.points, self.degree))
        self.fit = Work("the fit", partial(algset.fit, self.first, self.degree))
        self.projection = Work("projecting the rows", self._project, self.result)
        self.chart = chart(self.points)
        self.plotly = Work("a Plotly chart of the rows", lambda: go.Figure(self._plain_trace()).to_json())

    @cached_property
    def first(self) -> pd.DataFrame:
        """The rows of the first component."""
        return self.points[self.truth == 0]

    @cached_property
    def few_labels(self) -> np.ndarray:
        """Two classes, given for five rows of each component, and -1 for the other rows."""
        ranks = pd.Series(self.truth).groupby(self.truth).cumcount().to_numpy()
        return np.where((ranks < 5) & (self.truth >= 0), self.truth % 2, -1)

    @cached_property
    def _found(self) -> algset.Decomposition:
        return self.search.run()

    @cached_property
    def _fitted(self) -> algset.FittedSet:
        return self.fit.run()

    def result(self) -> tuple[algset.Decomposition]:
        """A copy of the decomposition, on which nothing has been called."""
        return (deepcopy(self._found),)

    def fitted(self) -> tuple[algset.FittedSet]:
        """A copy of the fit to the first component, on which nothing has been called."""
        return (deepcopy(self._fitted),)

    def _project(self, result: algset.Decomposition) -> None:
        for component in result:
            component.project(self.points)

    def _plain_trace(self) -> go.Scattergl:
        return go.Scattergl(x=self.points.iloc[:, 0], y=self.points.iloc[:, 1])


def ellipses(scale: int, rng: np.random.Generator) -> Cloud:
    """Two or twenty ellipses, some of which cross."""
    truth = np.repeat(np.arange(2 * scale), 250)
    angles, maps = rng.uniform(0, 2 * np.pi, len(truth)), rng.normal(0.6 * np.eye(2), 0.12, (2 * scale, 2, 2))
    points = np.einsum("pij,jp->pi", maps[truth], [np.cos(angles), np.sin(angles)]) + 1.2 * np.c_[divmod(truth, 5)]
    return Cloud("ellipses", pd.DataFrame(rng.normal(points, 0.004), columns=list("xy")), truth, 2)


def spheres(scale: int, rng: np.random.Generator) -> Cloud:
    """Two or twenty spheres, some of which cross."""
    truth = np.repeat(np.arange(2 * scale), 400)
    directions, radii = rng.normal(size=(len(truth), 3)), rng.uniform(0.5, 0.9, 2 * scale)
    points = directions * (radii[truth] / np.linalg.norm(directions, axis=1))[:, None]
    points += 1.5 * np.column_stack(np.unravel_index(truth, (3, 3, 3)))
    return Cloud("spheres", pd.DataFrame(rng.normal(points, 0.004), columns=list("xyz")), truth, 2)


def surfaces(scale: int, rng: np.random.Generator) -> Cloud:
    """The graphs of a random quadratic and a random cubic in 2,000 or 20,000 rows, with 5% of outliers."""
    truth = np.arange(2000 * scale) % 2
    x, y = rng.uniform(-1, 1, (2, len(truth)))
    quadratic, cubic = rng.normal(size=(2, 4))
    z = np.where(truth, cubic @ [x**3, x * y**2, y**3, y], quadratic @ [x**2, x * y, y**2, x])
    points = rng.normal(np.c_[x, y, z], 0.004)
    truth[rng.random(len(truth)) < 0.05] = -1
    points[truth < 0] = rng.uniform(-1, 1, ((truth < 0).sum(), 3))
    return Cloud("surfaces", pd.DataFrame(points, columns=list("xyz")), truth, 4)


def laws(scale: int, rng: np.random.Generator) -> Cloud:
    """Two regimes of a law with few terms, in 600 or 6,000 rounded rows of five columns."""
    truth = np.arange(600 * scale) % 2
    table = pd.DataFrame(rng.lognormal(1, 0.5, (len(truth), 4)), columns=["mass", "speed", "height", "age"]).round(3)
    energy = table.mass * (table.speed**2 / 2 + np.where(truth, 1.62, 9.81) * table.height)
    return Cloud("laws", table.assign(energy=energy.round(2)), truth, 3)


def minors(scale: int, rng: np.random.Generator) -> Cloud:
    """Clean Plücker coordinates of lines, which satisfy one quadric or fifteen."""
    size = 4 if scale == 1 else 6
    first, second = rng.normal(size=(2, size, 800))
    columns = {f"p{i}{j}": first[i] * second[j] - first[j] * second[i] for i, j in combinations(range(size), 2)}
    return Cloud("minors", pd.DataFrame(columns), np.zeros(800, int), 2)


def png(figure: Figure) -> None:
    figure.savefig(io.BytesIO(), format="png")


def chart(table: pd.DataFrame) -> Work:
    """Matplotlib's own plain chart of a table's first two columns, as a PNG image."""

    def draw() -> None:
        figure = Figure(layout="constrained")
        figure.add_subplot().plot(table.iloc[:, 0], table.iloc[:, 1], ".")
        png(figure)

    return Work("a Matplotlib chart of the rows", draw)


def _searches(cloud: Cloud) -> Iterator[Call]:
    """The options of the search, each beside the search without it. ``speed.py`` sets that one beside its peers."""
    search, fit = cloud.search.run, cloud.fit.run
    options = {"n_components": int(cloud.truth.max()) + 1, "noise": 0.004, "prior": "general"}
    for name, value in options.items():
        yield Call(f"decompose {name}=", partial(search, **{name: value}), [cloud.search])
    yield Call("decompose degree=6", partial(algset.decompose, cloud.points, 6), [cloud.search])
    yield Call("fit", fit, [Work("the search of its rows", partial(algset.decompose, cloud.first, cloud.degree))])
    yield Call("fit method=vca", partial(fit, method="vca"), [cloud.fit])
    if cloud.name == "ellipses":
        yield Call("decompose shapes=", partial(search, shapes="ellipse"), [cloud.search])
        yield Call("fit shapes= loss=squares", partial(fit, shapes="ellipse", loss="squares"), [cloud.fit])


def _shown(owner: str, cloud: Cloud, subject: Callable[[], tuple[Any]], found: Work) -> Iterator[Call]:
    """What a decomposition and a fitted set both do to show and store themselves, beside the work that found them."""
    described = {
        "__repr__": repr,
        "_repr_html_": methodcaller("_repr_html_"),
        "exact": methodcaller("exact"),
        "exact algebraic=True": methodcaller("exact", algebraic=True),
        "export": methodcaller("export", "latex"),
        "save": methodcaller("save", "result.algset"),
        "save points=True": methodcaller("save", "result.algset", points=True),
    }
    if cloud.points.shape[1] == 3:
        described["write_mesh"] = methodcaller("write_mesh", "mesh.ply")
    for name, run in described.items():
        yield Call(f"{owner}.{name}", run, [found], subject)
    yield Call(f"{owner}.plot", lambda result: result.plot().to_json(), [found, cloud.plotly], subject)
    pictures = {"plot interactive=False": methodcaller("plot", interactive=False)}
    pictures |= {name: methodcaller(name) for name in ("plot_spectrum", "plot_residuals")}
    for name, draw in pictures.items():
        yield Call(f"{owner}.{name}", lambda result, draw=draw: png(draw(result)), [found, cloud.chart], subject)


def _results(cloud: Cloud) -> Iterator[Call]:
    points, result, search = cloud.points, cloud.result, cloud.search
    yield from _shown("Decomposition", cloud, result, search)
    for name in ("predict", "memberships", "distances", "pieces"):
        yield Call(f"Decomposition.{name}", methodcaller(name, points), [cloud.projection], result)
    yield Call("Decomposition.labels", attrgetter("labels"), [search], result)
    for name in ("to_frame", "intersections"):
        yield Call(f"Decomposition.{name}", methodcaller(name), [search], result)
    yield Call("Decomposition.plot_intersections", lambda d: png(d.plot_intersections()), [search, cloud.chart], result)
    if points.shape[1] <= 3:
        text = Work("NumPy's writing of the rows", partial(np.save, "rows.npy", points))
        write = methodcaller("write_ply", "labelled.ply", points)
        yield Call("Decomposition.write_ply", write, [cloud.projection, text], result)

    def saved() -> tuple[str]:
        result()[0].save("result.algset")
        return ("result.algset",)

    yield Call("load", algset.load, [search], saved)

    yield from _shown("FittedSet", cloud, cloud.fitted, cloud.fit)
    properties = "coefficients column_noise degrees dimension equations formulas generator_counts noise variables"
    for name in properties.split():
        yield Call(f"FittedSet.{name}", attrgetter(name), [cloud.fit], cloud.fitted)
    for name in ("distances", "project", "pieces"):
        yield Call(f"FittedSet.{name}", methodcaller(name, cloud.first), [cloud.fit], cloud.fitted)
    yield Call("FittedSet.sample", methodcaller("sample", len(cloud.first)), [cloud.fit], cloud.fitted)


def _estimator(estimator: Any, cloud: Cloud, fitting: list[Work], using: list[Work], *methods: str) -> Iterator[Call]:
    """An estimator's ``fit``, and its ``methods`` on the same rows."""
    owner, points, labels = type(estimator).__name__, cloud.points, cloud.few_labels

    @cache
    def trained() -> Any:
        given = {"decomposition": cloud.result()[0]} if hasattr(estimator, "decomposition") else {}
        return clone(estimator).set_params(**given).fit(points, labels)

    yield Call(f"{owner}.fit", lambda: clone(estimator).fit(points, labels), fitting)
    if cloud.name != "surfaces":
        # A contrast is defined for two components only.
        methods = tuple(name for name in methods if name != "contrast")
    arguments = {"score": (points, labels), "suggest": (10,), "get_feature_names_out": ()}
    for name in methods:
        run = attrgetter(name) if name.endswith("_") else methodcaller(name, *arguments.get(name, (points,)))
        yield Call(f"{owner}.{name}", run, using, lambda: (deepcopy(trained()),))


def _learners(cloud: Cloud) -> Iterator[Call]:
    points, degree, search, projection = cloud.points, cloud.degree, [cloud.search], [cloud.projection]
    classes = cloud.truth % 2
    union = algset.UnionClassifier(degree)
    # These calls may be the first to need the fallback, and they then fit it.
    methods = ("predict", "predict_proba", "score", "suggest", "contrast", "fallback_weights_")
    yield from _estimator(union, cloud, search, search + projection, *methods)
    yield from _estimator(algset.ComponentClustering(degree), cloud, search, projection, "predict", "contrast")
    methods = ("transform", "contrast", "get_feature_names_out")
    yield from _estimator(algset.ComponentFeatures(degree), cloud, search, projection, *methods)
    methods = ("transform", "get_feature_names_out")
    yield from _estimator(algset.VanishingFeatures(degree), cloud, search, projection, *methods)
    ridge = [Work("scikit-learn's ridge classifier", lambda: RidgeClassifier().fit(points, classes).predict(points))]
    methods = ("predict", "decision_function", "score")
    yield from _estimator(algset.SafeLeastSquaresClassifier(), cloud, ridge, ridge, *methods)
    if cloud.name == "ellipses":
        # There is a search for each of two folds, and one of all rows.
        yield Call(
            "cross_val_predict", partial(algset.cross_val_predict, union, points, cloud.few_labels, cv=2), 3 * search
        )
    folds = algset.LabelledKFold()
    yield Call("LabelledKFold.split", lambda: list(folds.split(points, cloud.few_labels)), ridge)
    yield Call("LabelledKFold.get_n_splits", folds.get_n_splits, ridge)

    def erm(result: algset.Decomposition) -> Any:
        return algset.union_erm(list(result), points, 2 * classes - 1)

    def curve(result: algset.Decomposition) -> None:
        png(result.plot_learning_curve(points, classes))

    yield Call("union_erm", erm, projection, cloud.result)
    yield Call("Union.predict", methodcaller("predict", points), projection, lambda: (erm(*cloud.result()),))
    yield Call("Decomposition.plot_learning_curve", curve, [*search, *projection, cloud.chart], cloud.result)


def _control(widget: Any, description: str) -> Any:
    """The widget's control that has this description."""
    rows = (row for row in widget.children if isinstance(row, ipywidgets.HBox))
    return next(control for row in rows for control in row.children if control.description == description)


def _widget(cloud: Cloud) -> Iterator[Call]:
    """The Python side of the widget. A step that searches may cost the search, and any other step one picture."""
    explore = partial(algset.explore, cloud.points, cloud.degree)
    widget = cache(lambda: (explore(),))

    def pick(explorer: Any) -> None:
        menu = _control(explorer, "Component")
        menu.index = (menu.index + 1) % len(menu.options)

    def search_again(explorer: Any) -> None:
        menu = _control(explorer, "Prior")
        menu.value = "general" if menu.value == "auto" else "auto"

    picture = Work("Decomposition.plot", lambda result: result.plot().to_json(), cloud.result)
    yield Call("explore", explore, [cloud.search, picture])
    yield Call("explore (pick a component)", pick, [picture], widget)
    yield Call("explore (label a row)", lambda explorer: _control(explorer, "Label row").click(), [picture], widget)
    yield Call("explore (search again)", search_again, [cloud.search, picture], widget)


def _dask(cloud: Cloud) -> Iterator[Call]:
    """Dask arrays of ten chunks under the local scheduler. ``cluster.py`` measures workers in other processes."""
    points = cloud.points.to_numpy()
    chunked = da.from_array(points, chunks=(len(points) // 10, -1))
    first = da.from_array(cloud.first.to_numpy(), chunks=(len(cloud.first) // 10, -1))
    yield Call("decompose on Dask", lambda: np.asarray(algset.decompose(chunked, cloud.degree).labels), [cloud.search])
    yield Call("fit on Dask", partial(algset.fit, first, cloud.degree), [cloud.fit])
    for name in ("predict", "memberships", "distances"):
        in_memory = Work("the same in memory", methodcaller(name, points), cloud.result)
        run = methodcaller(name, chunked)
        yield Call(f"Decomposition.{name} on Dask", lambda d, run=run: np.asarray(run(d)), [in_memory], cloud.result)


def clouds(scale: int, rng: np.random.Generator) -> Calls:
    interfaces = {
        ellipses: (_searches, _results, _learners, _widget),
        spheres: (_results, _widget),
        surfaces: (_searches, _results, _learners, _dask),
        laws: (_results,),
        minors: (_results,),
    }
    for make, groups in interfaces.items():
        cloud = make(scale, rng)
        for group in groups:
            yield from ((cloud.name, call) for call in group(cloud))


def flats(scale: int, rng: np.random.Generator) -> Calls:
    """The methods of the literature, which compare every pair of points, on three planes in five columns."""
    planes = [rng.normal(size=(100 * scale, 2)) @ rng.normal(size=(2, 5)) for _ in range(3)]
    points = rng.normal(np.vstack(planes), 0.005)
    search = partial(algset.decompose, points, 1, n_components=3)
    spectral = Work("scikit-learn's spectral clustering", partial(SpectralClustering(3, random_state=0).fit, points))
    work = [Work("the search", search), spectral]
    for method in ("ssc", "greedy", "gpca"):
        yield "flats", Call(f"decompose method={method}", partial(search, method=method), work)


GROUPS = (clouds, flats)
