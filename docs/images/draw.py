"""Draw the pictures of the README, the tutorial and the guides: python docs/images/draw.py"""

import doctest
import io
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image
from sklearn.neighbors import KNeighborsClassifier

import algset
from algset.views.style import GREY, colour

FOLDER = Path(__file__).parent
DPI = 110


def save(name: str, *figures: Figure) -> None:
    """The figures side by side, in a palette that keeps the file small."""
    images = []
    for figure in figures:
        figure.savefig(buffer := io.BytesIO(), format="png", dpi=DPI)
        images.append(Image.open(buffer))
    height, left = max(image.height for image in images), 0
    sheet = Image.new("RGB", (sum(image.width for image in images), height), "white")
    for image in images:
        sheet.paste(image, (left, (height - image.height) // 2))
        left += image.width
    sheet.quantize(256, kmeans=2).save(FOLDER / name, optimize=True)


def found(data: algset.datasets.Dataset) -> algset.Decomposition:
    result = algset.decompose(pd.DataFrame(data.points, columns=["x", "y", "z"]), data.degree)
    if sorted(component.degrees for component in result) != sorted(data.degrees):
        raise SystemExit(f"The pictures would not show {data}:\n{result}")
    return result


def tutorial_variables() -> dict[str, Any]:
    """Run the tutorial's examples and return their variables, so that its pictures show its own data."""
    text = (FOLDER.parent / "tutorial" / "index.md").read_text(encoding="utf-8")
    examples = doctest.DocTestParser().get_doctest(text, {}, "tutorial", None, None)
    if doctest.DocTestRunner().run(examples, clear_globs=False).failed:
        raise SystemExit("The tutorial's examples fail.")
    return examples.globs


def two_panels(*titles: str) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(9, 4.4), layout="constrained")
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, title in zip(panels, titles, strict=True):
        axes.set(title=title, xlabel="x", aspect="equal")
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("y")
    return figure, panels


def curves_picture(points: pd.DataFrame, result: algset.Decomposition) -> Figure:
    figure, (before, after) = two_panels("The points", "The components")
    before.scatter(points.x, points.y, s=6, color=GREY)
    names = {label: component.shape.kind for label, component in enumerate(result)} | {-1: "outliers"}
    for label, name in names.items():
        members = points[result.labels == label]
        after.scatter(members.x, members.y, s=6, color=colour(label), label=name)
    figure.legend(loc="outside right center", frameon=False, markerscale=2.5)
    return figure


def labels_picture(points: pd.DataFrame, labels: np.ndarray, classifier: algset.UnionClassifier) -> Figure:
    known = pd.notna(labels)
    nearest = KNeighborsClassifier(1).fit(points[known], labels[known])
    colours = {name: colour(place) for place, name in enumerate(classifier.classes_)}
    on_a_curve = points[classifier.decomposition_.labels >= 0]
    figure, panels = two_panels("The class of the nearest label", "UnionClassifier")
    for axes, model in zip(panels, (nearest, classifier), strict=True):
        axes.scatter(on_a_curve.x, on_a_curve.y, s=6, c=[colours[name] for name in model.predict(on_a_curve)])
        for (x, y), name in zip(points[known].to_numpy(), labels[known], strict=True):
            axes.scatter(x, y, s=260, marker="*", color=colours[name], edgecolor="black")
            axes.annotate(name, (x, y), xytext=(10, 8), textcoords="offset points")
    return figure


def main() -> None:
    surfaces = found(algset.datasets.torus_and_cylinder(noise=0.01, outliers=0.05))
    five = found(algset.datasets.five_surfaces())
    save("overview.png", surfaces.plot(interactive=False), five.plot(interactive=False))
    save("diagnostics.png", surfaces.plot_spectrum(), surfaces.plot_residuals())
    tutorial = tutorial_variables()
    save("tutorial_curves.png", curves_picture(tutorial["points"], tutorial["result"]))
    save("tutorial_residuals.png", tutorial["result"].plot_residuals())
    save("tutorial_labels.png", labels_picture(tutorial["points"], tutorial["labels"], tutorial["classifier"]))


if __name__ == "__main__":
    main()
