"""The demo's view of throughput, windowed accuracy and drift alarms."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from driftvote.cli.printing import note, notes
from driftvote.evaluation.metrics_reader import MetricsReader, ModelTotals

_BARS = "▁▂▃▄▅▆▇█"
_WIDTH = 56
_PLAIN_SECONDS = 2.0


class _Meter:
    """Records a second, over the last few seconds."""

    def __init__(self) -> None:
        self._readings: deque[tuple[float, int]] = deque(maxlen=20)

    def rate(self, records: int) -> float:
        now = time.monotonic()
        self._readings.append((now, records))
        then, before = self._readings[0]
        return (records - before) / (now - then) if now > then else 0.0


@contextmanager
def live_view(metrics: MetricsReader, rows: int) -> Iterator[Callable[[], None]]:
    """Gives a function that redraws. Without a terminal it prints a line now and then."""
    meter = _Meter()
    printed_at = time.monotonic()

    def show() -> None:
        nonlocal printed_at
        done = min(totals.records for totals in metrics.by_model.values())
        headline = f"{done:,} of {rows:,} records, {meter.rate(done):,.0f} a second"
        if notes.is_terminal:
            live.update(
                _picture(metrics, headline if done else "starting", done, rows), refresh=True
            )
        elif done and time.monotonic() - printed_at >= _PLAIN_SECONDS:
            printed_at = time.monotonic()
            states = (f"{name}: {_state(totals)}" for name, totals in metrics.by_model.items())
            note("; ".join([headline, *states]))

    with Live(console=notes, auto_refresh=False) as live:
        yield show


def _picture(metrics: MetricsReader, headline: str, done: int, rows: int) -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_row("Kafka", headline)
    grid.add_row("", ProgressBar(rows, done, width=_WIDTH))
    for name, totals in metrics.by_model.items():
        grid.add_row(name, _state(totals))
        grid.add_row("", _sparkline(totals.accuracies), style="cyan")
    return grid


def _state(totals: ModelTotals) -> str:
    alarms = sum(vitals.drift_alarms for vitals in totals.vitals.values())
    accuracy = f"{totals.accuracies[-1]:.1%}" if totals.accuracies else "-"
    return f"accuracy {accuracy} in the last window, {alarms:,} drift alarms"


def _sparkline(values: Sequence[float]) -> str:
    """The whole run so far. Each bar is the mean of an equal number of windows."""
    if not values:
        return ""
    means = [part.mean() for part in np.array_split(values, min(len(values), _WIDTH))]
    low, high = min(means), max(means)
    levels = np.interp(means, [low, high], [0, len(_BARS) - 1]).round().astype(int)
    return "".join(_BARS[level] for level in levels) + f"\n{low:.0%} to {high:.0%} over the run"
