"""A result as an HTML table. It inherits its colours and writes equations as text, to suit any theme and notebook."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape

from ..exact.typeset import shown
from ..results.summary import Row, Summary
from ..results.table import _cells, _heading
from .style import colour

_MOST_ROWS, _MOST_EQUATIONS, _WIDTH = 24, 4, 160
_WORDS = ("component", "class", "shape", "equations")
# A whole table of several sets folds a set's equations away if there are more than this.
_MOST_UNFOLDED = 12
# A bar beside each equation and a hanging indent show where one that wraps ends, and the next begins.
_EQUATION = "border-left:2px solid rgba(138,138,138,0.4);margin:0.4em 0;padding-left:2em;text-indent:-1.5em"
_RULE = "border-top:1px solid rgba(138,138,138,0.4)"

# The name and the colour of each component's class.
Classes = Mapping[int, tuple[str, str]]


def table(
    summary: Summary,
    whole: bool = False,
    classes: Classes | None = None,
    advice: str = "Index the result for one of them.",
) -> str:
    """A heading, two lines for each set, and the notes. What is long is abridged, unless the ``whole`` is asked for."""
    rows = summary.rows if whole else summary.rows[:_MOST_ROWS]
    page = f"<p><b>{escape(_heading(summary))}</b></p>"
    if rows:
        page += grid(rows, summary.outliers is not None, whole, classes)
    if len(rows) < len(summary.rows):
        page += f"<p>… and {len(summary.rows) - len(rows):,} more. {advice}</p>"
    return inert(page + "".join(_notes(summary.notes)))


def grid(rows: Sequence[Row], numbered: bool, whole: bool, classes: Classes | None = None) -> str:
    """With ``classes``, each row has its class, and that colour in place of its own."""
    looks = [classes[row.component] if classes else ("", colour(row.component)) for row in rows]
    cells = [{"component": "", "class": look[0]} | _cells(row, numbered) for row, look in zip(rows, looks, strict=True)]
    titles = [title for title in cells[0] if any(own[title] for own in cells)]
    lines = ["".join(_cell("th", title, title) for title in titles)]
    for row, own, (_, hue) in zip(rows, cells, looks, strict=True):
        marks = {"component": f'<span style="color:{hue}">●</span> '}
        lines.append("".join(_cell("td", t, marks.get(t, "") + escape(own[t]), _RULE) for t in titles))
        details = "".join(_details(row, whole, may_fold=len(rows) > 1))
        lines.append(f'<td colspan="{len(titles)}" style="text-align:left;padding:0 0.6em 0.6em 2em">{details}</td>')
    body = "".join(f'<tr style="background:none">{line}</tr>' for line in lines)
    return f'<table style="border-collapse:collapse;table-layout:auto;max-width:62em;margin:0">{body}</table>'


def inert(markup: str) -> str:
    """Keep a notebook's MathJax from taking dollars for TeX. ``exact.display`` does so too, but it imports sympy."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{markup}</div>'


def _cell(tag: str, title: str, markup: str, style: str = "") -> str:
    align = "left" if title in _WORDS else "right"
    return f'<{tag} data-title="{title}" style="text-align:{align};padding:0.3em 0.6em;{style}">{markup}</{tag}>'


def _details(row: Row, whole: bool, may_fold: bool) -> Iterator[str]:
    equations = row.statements
    some, width = (equations, None) if whole else (shown(equations, _MOST_EQUATIONS), _WIDTH)
    lines = [f'<div style="{_EQUATION}">{escape(each.text(width))}</div>' for each in some]
    if may_fold and len(lines) > _MOST_UNFOLDED:
        lines = [f"<details><summary>{len(lines):,} equations</summary>", *lines, "</details>"]
    elif len(lines) < len(equations):
        lines.append(f"<div>… ({len(equations):,} equations)</div>")
    yield f'<div style="font-size:1.15em;line-height:1.4">{"".join(lines)}</div>'
    if row.measures and row.measures != row.shape:
        yield f'<div style="opacity:0.75">{escape(row.measures)}</div>'
    yield from _notes(row.notes)


def _notes(notes: Sequence[str]) -> Iterator[str]:
    return (f"<div><b>Note:</b> {escape(note)}</div>" for note in notes)
