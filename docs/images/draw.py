"""Draw the pictures of the README and of docs/views.md: python docs/images/draw.py"""

import io
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from PIL import Image

import algset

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


def main() -> None:
    surfaces = found(algset.datasets.torus_and_cylinder(noise=0.01, outliers=0.05))
    five = found(algset.datasets.five_surfaces())
    save("overview.png", surfaces.plot(interactive=False), five.plot(interactive=False))
    save("diagnostics.png", surfaces.plot_spectrum(), surfaces.plot_residuals())


if __name__ == "__main__":
    main()
