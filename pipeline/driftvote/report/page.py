"""A page with no scripts and nothing to fetch. All text that it is given is escaped."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from driftvote.files import whole_file

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2733; max-width: 62rem; margin: 2rem auto;
  padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #d5dbe1 }
h3 { margin-bottom: 0 } p { color: #4a5866 } svg { max-width: 100%; height: auto }
div { overflow-x: auto } table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .7rem; text-align: right; border-bottom: 1px solid #e6eaee }
th:first-child, td:first-child { text-align: left }
"""
_CHART_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "text.parse_math": False,  # a $ in a user's name stays a $
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#edf0f3",
    "legend.frameon": False,
}


class Page:
    def __init__(self, title: str) -> None:
        self._title, self._parts = escape(title), [f"<h1>{escape(title)}</h1>"]

    def heading(self, text: str, level: int = 2) -> None:
        self._parts.append(f"<h{level}>{escape(text)}</h{level}>")

    def text(self, text: str) -> None:
        self._parts.append(f"<p>{escape(text)}</p>")

    def table(self, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        def line(cells: Sequence[str], tag: str) -> str:
            return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

        body = "".join(line(row, "td") for row in rows)
        self._parts.append(f"<div><table>{line(headings, 'th')}{body}</table></div>")

    @contextmanager
    def chart(self, title: str, columns: int = 1, height: float = 2.4) -> Iterator[Any]:
        """Gives a list of axes, side by side."""
        self.heading(title, 3)
        with mpl.rc_context(_CHART_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")  # the browser's fonts draw the text
            figure = Figure(figsize=(10, height), layout="constrained")
            yield figure.subplots(1, columns, squeeze=False)[0]
            figure.savefig(drawing := io.StringIO(), format="svg", metadata={"Date": None})
        self._parts.append(drawing.getvalue()[drawing.getvalue().index("<svg") :])

    def save(self, path: Path) -> None:
        policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
        head = (
            f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{policy}">'
            '<meta name="viewport" content="width=device-width">'
            f"<title>{self._title}</title><style>{_STYLE}</style>"
        )
        with whole_file(path) as file:
            file.write(
                f'<!doctype html><html lang="en">{head}{"".join(self._parts)}</html>\n'.encode()
            )


def add_legend(axes: Any) -> None:
    """Beside the chart. Labels are passed by hand, or one that starts with _ would be hidden."""
    lines = [line for line in axes.lines if not line.get_label().startswith("_child")]
    labels = [line.get_label()[:40] for line in lines]
    axes.legend(lines, labels, loc="upper left", bbox_to_anchor=(1, 1))
