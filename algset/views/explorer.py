"""The widget behind ``explore``."""

import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from html import escape
from inspect import signature
from typing import Any

import numpy as np
from sklearn.utils import _safe_indexing

from ..data.arguments import HIGHEST_DEGREE, whole_number
from ..data.validation import open_points
from ..exact import BudgetExceeded
from ..extras import needs
from ..learn import UnionClassifier
from ..pipeline import decompose
from ..pipeline.options import PRIORS, check_prior
from ..results import Decomposition
from ..results.summary import summarise
from . import tables
from .style import GREY, caption, class_colour, shortened

with needs("widget", "algset.explore"):
    import ipywidgets as widgets

    from .canvas import Canvas
    from .interactive import Mark
    from .messages import INTERRUPTED, Message, about_labels, collected, on_screen, running_time, with_notes_on_screen
    from .projection import AXIS_TITLES, default_places, offered_axes
    from .scene import Layer, as_array, compose_along

_ALL = _NO_AXIS = -1
_VERDICT_SECONDS = 2.0
_DIMMED = 0.12
_LONGEST_CLASS = 24
# A menu is as wide as its longest entry.
_NARROW, _WIDE = {"width": "13em"}, {"width": "max-content", "max_width": "98%"}


class Explorer(widgets.VBox):
    """Controls, a picture and a table. Whatever goes wrong in a step becomes a message, and the last result stays."""

    def __init__(self, points: Any, degree: int, prior: str, options: dict[str, Any]) -> None:
        signature(decompose).bind(points, degree, **options)
        whole_number("degree", degree, 1, HIGHEST_DEGREE)
        check_prior(prior)
        self._points, self._options = points, options
        self._array = as_array(points)
        self.result: Decomposition | None = None
        self.classifier: UnionClassifier | None = None
        self.labels: dict[int, str] = {}
        # A class keeps its colour for the life of the widget, whatever happens to other classes.
        self._class_colours: dict[str, str] = {}
        # What the last search said stays until the next search; what another step said, until the next step.
        self._search_messages: list[Message] = []
        self._step_messages: list[Message] = []

        self._degree = widgets.IntSlider(degree, 1, max(degree, 8), description="Degree", continuous_update=False)
        self._noise, self._count = _field("Noise", options.get("noise")), _field("Count", options.get("n_components"))
        self._prior = widgets.Dropdown(options=PRIORS, value=prior, description="Prior", layout=_NARROW)
        self._search_controls = (self._degree, self._noise, self._count, self._prior)
        self._component = widgets.Dropdown(options=[("all", _ALL)], description="Component", layout=_WIDE)
        self._class = widgets.Text("A", description="Class", layout=_NARROW)
        self._row = widgets.IntText(description="Row", layout=_NARROW)
        self._axes = _axis_menus(open_points(points).columns)
        buttons = [
            self._button("Label row", lambda: self._label(self._row.value)),
            self._button("Unlabel row", lambda: self._unlabel(self._row.value)),
            self._button("Clear labels", lambda: self._relabel({})),
        ]
        rows = (
            self._search_controls,
            [self._component, *(self._axes if self._array.shape[1] > 2 else ())],
            [self._class, self._row, *buttons],
        )
        controls = [widgets.HBox(row, layout={"flex_flow": "row wrap"}) for row in rows]
        self._messages, self._label_messages, self._table = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self._canvas = Canvas(on_click=lambda row: self._step(lambda: self._toggle(row)))
        # What is said about labels comes after the picture, which must not move between two clicks.
        super().__init__([*controls, self._messages, self._canvas, self._label_messages, self._table])

        for control in self._search_controls:
            control.observe(lambda _: self._search(running_time(self._say_busy)), "value")
        for menu in self._axes:
            menu.observe(lambda _: self._step(self._project), "value")
        self._component.observe(lambda _: self._step(self._show), "value")
        # The first search runs in the user's cell, where it shows its own progress.
        self._search(nullcontext())
        if INTERRUPTED in self._search_messages:
            # An interrupt must stop that cell, and those queued after it.
            raise KeyboardInterrupt

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """The widget, and the result's table for a reader that runs no widgets, such as an untrusted notebook."""
        messages, table = self._search_messages, ""
        if self.result is not None:
            advice = Message("news", f"This is the result of {self._settings}. Run the cell for the widget.")
            messages, table = [advice, *messages], tables.table(self._summary)
        page = "".join(each.html() for each in messages) + table
        return super()._repr_mimebundle_(**options) | {"text/html": page, "text/plain": repr(self)}

    def __repr__(self) -> str:
        return "Explorer without a result" if self.result is None else repr(self.result)

    def _button(self, name: str, action: Callable[[], None]) -> Any:
        button = widgets.Button(description=name, layout={"width": "auto"})
        button.on_click(lambda _: self._step(action))
        return button

    def _step(self, action: Callable[[], None]) -> None:
        with collected() as messages:
            action()
        self._step_messages = messages
        self._say()

    def _search(self, clock: AbstractContextManager[None]) -> None:
        self._say_busy("00:00")
        before = self.result
        # The clock stops before the outcome is said, so that a last tick cannot replace it.
        with collected() as messages, clock:
            self._decompose()
        if before is not None and self.result is before:
            messages.append(Message("warning", f"The picture and the table are still those of {self._settings}."))
        self._search_messages = messages
        self._say()

    def _say_busy(self, elapsed: str) -> None:
        self._search_messages = [Message("news", f"Decomposing… {elapsed}. Interrupt the kernel to stop.")]
        self._step_messages = []
        self._say()

    def _say(self) -> None:
        self._messages.value = "".join(each.html() for each in (*self._search_messages, *self._step_messages))

    def _decompose(self) -> None:
        noise = _read("Noise", self._noise.value, _levels, "a number, or one for each column")
        count = _read("Count", self._count.value, int, "a whole number")
        options = self._options | {"noise": noise, "n_components": count, "prior": self._prior.value}
        result = decompose(self._points, self._degree.value, **options)
        summary = with_notes_on_screen(summarise(result))
        scene = compose_along(result, self._array, self._places())
        classifier = self._trained(result, self.labels)
        # Nothing is replaced until all the slow work is done, so that an interrupt leaves one result throughout.
        self.result, self.classifier, self._summary, self._scene = result, classifier, summary, scene
        self._settings = ", ".join(
            f"{each.description} {str(each.value).strip() or 'auto'}" for each in self._search_controls
        )
        with self._component.hold_trait_notifications():
            self._component.options = [("all", _ALL), *((caption(i, s), i) for i, s in enumerate(result))]
            self._component.value = _ALL
        self._show()

    def _places(self) -> list[int]:
        return [menu.value for menu in self._axes if menu.value != _NO_AXIS]

    def _project(self) -> None:
        if self.result is not None:
            self._scene = compose_along(self.result, self._array, self._places())
            self._show()

    def _toggle(self, row: int) -> None:
        self._row.value = row
        (self._unlabel if row in self.labels else self._label)(row)

    def _label(self, row: int) -> None:
        whole_number("Row", row, 0, len(self._array) - 1)
        if not np.isfinite(self._array[row]).all():
            raise ValueError(f"Row {row} is not finite, so it cannot be labelled.")
        name = self._class.value.strip()
        if not name:
            raise ValueError("Type a name in Class first.")
        self._relabel(self.labels | {row: name})

    def _unlabel(self, row: int) -> None:
        if row not in self.labels:
            raise ValueError(f"Row {row} has no label.")
        self._relabel({other: name for other, name in self.labels.items() if other != row})

    def _relabel(self, labels: dict[int, str]) -> None:
        self.classifier = self._trained(self.result, labels)
        self.labels = labels
        self._show()

    def _trained(self, result: Decomposition | None, labels: dict[int, str]) -> UnionClassifier | None:
        if result is None or not labels:
            return None
        classifier = UnionClassifier(decomposition=result, unlabeled=None)
        # Its warnings advise on its own arguments and methods. ``about_labels`` says the same of the controls.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return classifier.fit(_safe_indexing(self._points, list(labels)), list(labels.values()))

    def _classes(self) -> dict[int, str | None]:
        """Each component's class, or None where it is undecided. There are none before the first label."""
        model = self.classifier
        if model is None:
            return {}
        winners = enumerate(model.classes_[model.votes_.argmax(axis=1)].tolist())
        return {index: None if index in model.undecided_ else name for index, name in winners}

    def _show(self) -> None:
        """Colour by component until a point has a label, and by class from then on."""
        if self.result is None:
            return
        picked, classes = self._component.value, self._classes()
        hues = self._class_colours
        for name in self.labels.values():
            hues.setdefault(name, class_colour(len(hues)))
        looks = {index: ("?", GREY) if name is None else (name, hues[name]) for index, name in classes.items()}

        def restyled(layer: Layer) -> Layer:
            if layer.label in looks:
                name, hue = looks[layer.label]
                layer = replace(layer, name=f"{layer.name} → {shortened(name, _LONGEST_CLASS)}", colour=hue)
            return layer if picked in (_ALL, layer.label) else replace(layer, strength=_DIMMED)

        marks = [Mark(row, self._array[row], name, hues[name]) for row, name in self.labels.items()]
        if picked == _ALL:
            table = tables.table(self._summary, classes=looks, advice="Pick one under Component.")
        else:
            grid = tables.grid([self._summary.rows[picked]], numbered=True, whole=True, classes=looks)
            table = tables.inert(f"{grid}<p><b>Verdict:</b> {escape(_verdict(self.result, picked))}</p>")
        # The figure is sent first: the browser hides the old picture on its arrival, before the new table comes.
        self._canvas.draw(replace(self._scene, layers=list(map(restyled, self._scene.layers))), marks)
        self._table.value = table
        self._label_messages.value = "".join(each.html() for each in about_labels(self.labels, classes, self.result))


def _verdict(result: Decomposition, index: int) -> str:
    """A component's verdict with its reason, or the reason why it has no exact form."""
    try:
        return str(result[index].exact(strict=True, budget=_VERDICT_SECONDS).irreducibility(budget=_VERDICT_SECONDS))
    except (ValueError, BudgetExceeded) as reason:
        return on_screen(str(reason))


def _axis_menus(columns: tuple[str, ...]) -> list[Any]:
    choices = [(name, place) for place, name in enumerate(offered_axes(columns))]
    menus = zip(AXIS_TITLES, (choices, choices, [*choices, ("none", _NO_AXIS)]), default_places(columns), strict=False)
    return [widgets.Dropdown(options=own, value=place, description=title, layout=_WIDE) for title, own, place in menus]


def _field(name: str, value: Any) -> Any:
    text = "" if value is None else " ".join(map(str, np.ravel(value)))
    return widgets.Text(text, description=name, placeholder="auto", continuous_update=False, layout=_NARROW)


def _read(name: str, text: str, convert: Callable[[str], Any], wanted: str) -> Any:
    try:
        return None if text.strip() in ("", "auto") else convert(text)
    except ValueError:
        raise ValueError(f"{name} must be {wanted}, not {text!r}. Leave it empty to have it estimated.") from None


def _levels(text: str) -> float | str | list[float | str]:
    """The noise levels in a box, of which a percentage stays text, as ``decompose`` takes it.

    Spaces separate the levels, so a decimal comma is refused and not read as two numbers.

    >>> _levels("0.5, 2%")
    [0.5, '2%']
    """
    words = [word.removesuffix(",") for word in text.split()]
    levels: list[float | str] = [word if word.endswith("%") else float(word) for word in words]
    return levels[0] if len(levels) == 1 else levels
