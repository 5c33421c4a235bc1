"""The report of one run: an evaluation, or a pipeline's metrics topic."""

from pathlib import Path
from typing import Any

from matplotlib.ticker import EngFormatter

from driftvote.errors import DriftvoteError
from driftvote.evaluation.scores import Counts
from driftvote.evaluation.summary import summarise
from driftvote.evaluation.summary_text import summary_table, verdicts
from driftvote.report.history import History
from driftvote.report.page import Page, add_legend

_MOST_CLASSES, _MOST_FEATURES = 15, 8


def write_report(history: History, path: Path) -> None:
    models = {name: each for name, each in history.by_model.items() if each.counts().rows}
    if not models:
        raise DriftvoteError("There are no scored predictions to report on yet.")
    origin = history.origin
    is_late = bool(origin and origin.late_labels)
    summaries = [
        summarise(name, {}, totals.counts(), list(totals.vitals.values()), is_late)
        for name, totals in models.items()
    ]
    page = Page(f"driftvote on {origin.source}" if origin else "driftvote")
    page.table(*summary_table(list(models), summaries))
    for verdict in verdicts(list(models), summaries):
        page.text(verdict)
    charts = _Charts(page, history)
    charts.overview(list(models))
    for name, totals in models.items():
        page.heading(name)
        charts.details(name)
        _add_confusion(page, totals.counts())
    page.save(path)


class _Charts:
    def __init__(self, page: Page, history: History) -> None:
        self._page, self._history, self._series = page, history, history.series

    def overview(self, models: list[str]) -> None:
        for name in models:
            self._chart(name, f"Alerts of {name}", ["precision", "recall"])
        with self._page.chart("Accuracy in windows", height=3.6) as (axes,):
            for row, name in enumerate(models):
                line = self._plot(axes, name, "accuracy", label=name)
                if line and "alarms" in self._series[name]:
                    records, alarms = self._series[name]["alarms"].points(self._history.partitions)
                    ticks, on_axis = records[alarms > 0], axes.get_xaxis_transform()
                    heights = [0.02 + 0.03 * row] * len(ticks)
                    axes.plot(ticks, heights, "|", color=line.get_color(), transform=on_axis)
            for baseline, dashes in (("majority class", "--"), ("repeat last label", ":")):
                self._plot(axes, models[0], baseline, color="#7b8794", linestyle=dashes)
            axes.margins(y=0.15)
            self._finish(axes)
        self._page.text(
            "Ticks along the foot mark drift alarms. Red lines mark true drifts, where known."
        )

    def details(self, model: str) -> None:
        series = self._series[model]
        self._chart(model, "Trust in each part", [n for n in series if n.startswith("trust/")])
        declines = "coverage" in series and series["coverage"].points(1)[1].min() < 1
        abstaining = ["threshold", "members abstaining", *(["coverage"] if declines else [])]
        self._chart(model, "Threshold and abstention", abstaining)
        features = [name for name in series if name.startswith("importance/")]
        features.sort(key=lambda name: (-series[name].points(1)[1].sum(), name))
        self._chart(model, "Feature importance", features[:_MOST_FEATURES])
        if names := [n for n in ("members", "diversity", "µs a record", "MB") if n in series]:
            with self._page.chart("Size, diversity, time and memory", len(names), 1.9) as row:
                for axes, name in zip(row, names, strict=True):
                    self._plot(axes, model, name)
                    axes.set_title(name)
                    axes.set_ylim(0, 1.15 * axes.get_ylim()[1])
                    axes.xaxis.set_major_formatter(EngFormatter(sep=""))

    def _chart(self, model: str, title: str, names: list[str]) -> None:
        if present := [name for name in names if name in self._series[model]]:
            with self._page.chart(title) as (axes,):
                for name in present:
                    self._plot(axes, model, name)
                axes.set_ylim(-0.02, 1.02)
                self._finish(axes)

    def _plot(self, axes: Any, model: str, name: str, **style: Any) -> Any:
        if name not in self._series[model]:
            return None
        records, values = self._series[model][name].points(self._history.partitions)
        usual = {
            "label": name.split("/", 1)[-1],
            "linewidth": 1.3,
            "marker": "." * (len(values) < 20),
        }
        return axes.plot(records, values, **usual | style)[0]

    def _finish(self, axes: Any) -> None:
        for point in self._history.origin.drift_points if self._history.origin else []:
            axes.axvline(point, color="#d64545", linewidth=0.8, alpha=0.7)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.set_xlabel("records")
        add_legend(axes)


def _add_confusion(page: Page, counts: Counts) -> None:
    confusion = counts.confusion
    labels = sorted(confusion, key=lambda label: -sum(confusion[label].values()))
    shown = sorted(labels[:_MOST_CLASSES])
    page.heading("Confusion matrix", 3)
    if len(labels) > len(shown):
        page.text(f"The {len(shown)} commonest of {len(labels)} classes.")
    rows = []
    for label in shown:
        cells = [confusion[label].get(answer, 0) for answer in shown]
        rest = sum(confusion[label].values()) - sum(cells)
        rows.append([label, *(f"{count:,}" for count in (*cells, rest))])
    page.table(["label ↓ prediction →", *shown, "other or none"], rows)
