"""Relations as an HTML table, which inherits its colours and needs no extra."""

from collections.abc import Mapping, Sequence
from html import escape

from ..exact.display import inert

_NUMBERS = ("", "share", "within")


def html_table(heading: str, rows: Sequence[Mapping[str, str]], notes: Sequence[str]) -> str:
    """Return a heading, a table of the columns that any row fills, and the notes. Every cell is escaped."""
    page = f"<p><b>{escape(heading)}</b></p>"
    if rows:
        titles = [title for title in rows[0] if any(row[title] for row in rows)]
        lines = ["".join(_cell("th", title, title) for title in titles)]
        lines += ["".join(_cell("td", title, row[title]) for title in titles) for row in rows]
        body = "".join(f'<tr style="background:none">{line}</tr>' for line in lines)
        page += f'<table style="border-collapse:collapse;table-layout:auto;margin:0">{body}</table>'
    return inert(page + "".join(f"<div><b>Note:</b> {escape(note)}</div>" for note in notes))


def _cell(tag: str, title: str, text: str) -> str:
    align = "right" if title in _NUMBERS else "left"
    rule = ";border-top:1px solid rgba(138,138,138,0.4)" if tag == "td" else ""
    return f'<{tag} style="text-align:{align};padding:0.3em 0.6em{rule}">{escape(text)}</{tag}>'
