"""The widget behind ``explore``."""

import warnings
from collections.abc import Callable
from html import escape
from inspect import signature
from typing import Any

import numpy as np
from sklearn.utils import _safe_indexing

from ..data.arguments import whole_number
from ..exact import BudgetExceeded
from ..extras import needs
from ..learn import UnionClassifier
from ..pipeline import decompose
from ..pipeline.options import HIGHEST_DEGREE
from ..results import Decomposition
from ..results.summary import Summary, summarise
from . import tables
from .style import caption, class_colour

with needs("widget", "algset.explore"):
    import anywidget  # noqa: F401  (Plotly's widget is built on it, and its own error does not name the extra.)
    import ipywidgets as widgets

    from .canvas import Canvas
    from .scene import as_array, compose

_ALL = -1
_VERDICT_SECONDS = 2.0
_COLOURS = {"error": "#d55e00", "warning": "#e69f00", "busy": "#56b4e9"}


class Explorer(widgets.VBox):
    """Controls, a picture and a table. Whatever goes wrong in a step becomes a message, and the last result stays."""

    def __init__(self, points: Any, degree: int, options: dict[str, Any]) -> None:
        signature(decompose).bind(points, degree, **options)
        whole_number("degree", degree, 1, HIGHEST_DEGREE)
        self._points, self._options = points, options
        self._array = as_array(points)
        self.result: Decomposition | None = None
        self.classifier: UnionClassifier | None = None
        self.labels: dict[int, str] = {}
        self._summary = Summary((), (), 0, ())

        self._degree = widgets.IntSlider(degree, 1, max(degree, 8), description="Degree", continuous_update=False)
        self._noise, self._count = _field("Noise", options.get("noise")), _field("Count", options.get("n_components"))
        self._component = widgets.Dropdown(options=[("all", _ALL)], description="Component", layout={"width": "20em"})
        self._class = widgets.Text("A", description="Class", layout={"width": "13em"})
        self._row = widgets.IntText(description="Row", layout={"width": "13em"})
        self._label, self._clear = widgets.Button(description="Label row"), widgets.Button(description="Clear labels")
        self._messages, self._table, self._progress = widgets.HTML(), widgets.HTML(), widgets.Output()
        self._canvas = Canvas(on_click=self._step(self._label_row))
        rows = (
            [self._degree, self._noise, self._count],
            [self._component, self._class, self._row, self._label, self._clear],
        )
        controls = [widgets.HBox(row, layout={"flex_flow": "row wrap"}) for row in rows]
        super().__init__([*controls, self._messages, self._progress, self._canvas.figure, self._table])

        for control in (self._degree, self._noise, self._count):
            control.observe(self._step(lambda _: self._decompose()), "value")
        self._component.observe(self._step(lambda _: self._show()), "value")
        self._label.on_click(self._step(lambda _: self._label_row(self._row.value)))
        self._clear.on_click(self._step(lambda _: self._relabel({})))
        self._step(lambda _: self._decompose())(None)

    def _step(self, action: Callable[[Any], None]) -> Callable[[Any], None]:
        """A handler that reports in the widget. Jupyter would send its errors to a log that nobody has open."""

        def handler(event: Any) -> None:
            failures = []
            with self._progress, warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
                try:
                    action(event)
                except KeyboardInterrupt:
                    failures.append("Interrupted.")
                except Exception as error:
                    failures.append(str(error) if isinstance(error, ValueError | TypeError) else repr(error))
            doubts = dict.fromkeys(str(warning.message) for warning in caught or ())
            self._messages.value = "".join(
                [*(_message("error", text) for text in failures), *(_message("warning", text) for text in doubts)]
            )
            self._progress.outputs = ()

        return handler

    def _decompose(self) -> None:
        noise = _read("Noise", self._noise.value, _levels, "a number, or one for each column")
        count = _read("Count", self._count.value, int, "a whole number")
        self._messages.value = _message("busy", "Decomposing… Interrupt the kernel to stop.")
        result = decompose(self._points, self._degree.value, **self._options | {"noise": noise, "n_components": count})
        summary, scene = summarise(result), compose(result, self._array)
        self._canvas.draw(scene)
        self.result, self._summary = result, summary
        with self._component.hold_trait_notifications():
            self._component.options = [("all", _ALL), *((caption(i, s), i) for i, s in enumerate(result))]
            self._component.value = _ALL
        self._relabel(self.labels)

    def _label_row(self, row: int) -> None:
        whole_number("Row", row, 0, len(self._array) - 1)
        if not np.isfinite(self._array[row]).all():
            raise ValueError(f"Row {row} is not finite, so it cannot be labelled.")
        if not (name := self._class.value.strip()):
            raise ValueError("Type the name of a class first.")
        self._row.value = row
        self._relabel(self.labels | {row: name})

    def _relabel(self, labels: dict[int, str]) -> None:
        self.labels, self.classifier = labels, None
        if labels and self.result is not None:
            classifier = UnionClassifier(decomposition=self.result, unlabeled=None)
            self.classifier = classifier.fit(_safe_indexing(self._points, list(labels)), list(labels.values()))
        self._show()

    def _show(self) -> None:
        """Colour by component until a point has a label, and by class from then on."""
        if self.result is None:
            return
        names = list(self.labels.values())
        hues = {name: class_colour(place) for place, name in enumerate(dict.fromkeys(names))}
        self._canvas.mark(self._array[list(self.labels)], names, [hues[name] for name in names])
        classes = None
        if (model := self.classifier) is not None:
            winners = enumerate(model.classes_[model.votes_.argmax(axis=1)].tolist())
            classes = {i: (name, hues[name]) for i, name in winners if i not in model.undecided_}
        picked = self._component.value
        self._canvas.restyle(None if picked == _ALL else picked, classes)
        self._table.value = tables.table(self._summary) if picked == _ALL else self._describe(self.result, picked)

    def _describe(self, result: Decomposition, index: int) -> str:
        """One component in full, with the reason for its verdict or for having no exact form."""
        row = self._summary.rows[index]
        try:
            finding = str(
                result[index].exact(strict=True, budget=_VERDICT_SECONDS).irreducibility(budget=_VERDICT_SECONDS)
            )
        except (ValueError, BudgetExceeded) as reason:
            finding = str(reason)
        return tables.inert(f"{tables.grid([row], numbered=True, whole=True)}<p><b>Verdict:</b> {escape(finding)}</p>")


def _field(name: str, value: Any) -> Any:
    text = "" if value is None else " ".join(map(str, np.ravel(value)))
    return widgets.Text(text, description=name, placeholder="auto", continuous_update=False, layout={"width": "13em"})


def _read(name: str, text: str, convert: Callable[[str], Any], wanted: str) -> Any:
    try:
        return None if text.strip() in ("", "auto") else convert(text)
    except ValueError:
        raise ValueError(f"{name} must be {wanted}, not {text!r}. Leave it empty to have it estimated.") from None


def _levels(text: str) -> float | list[float]:
    """Spaces separate them, so a decimal comma is refused and not read as two numbers."""
    levels = [float(word.removesuffix(",")) for word in text.split()]
    return levels[0] if len(levels) == 1 else levels


def _message(kind: str, text: str) -> str:
    style = f"border-left:4px solid {_COLOURS[kind]};padding:0.2em 0.6em;line-height:1.4"
    return tables.inert(f'<div role="{"alert" if kind == "error" else "status"}" style="{style}">{escape(text)}</div>')
