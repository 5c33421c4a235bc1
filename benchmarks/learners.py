"""Times models beside MOA and River in one run, and prints Markdown tables."""

import math
import os
from collections import defaultdict
from statistics import fmean, geometric_mean

import cyclopts

from benchmarks.contestants import Result, Rows, run_driftvote, run_moa, run_river
from benchmarks.tables import print_header, print_row
from driftvote.models.catalogue import MODELS


def main(sources: list[str], /, *, model: list[str] | None = None, rows: int = 100_000) -> None:
    """Each contestant gets the same rows in memory and the same one core.

    Parameters
    ----------
    sources
        CSV files with no missing values, or the names of streams.
    model
        A model to time. By default all.
    rows
        How many rows to take from each source.
    """
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    speed_ups, leads, member_costs = defaultdict(list), defaultdict(list), defaultdict(list)
    print_header("data", "model", "µs a record", "MOA", "River", "speed-up", "accuracy", "MOA")
    for source in sources:
        data = Rows.read(source, rows)
        for name in model or MODELS:
            ours, moa = run_driftvote(name, data), run_moa(name, data)
            member_costs[name].append(ours.microseconds / ours.members)
            cells = ["-"] * 3 + [f"{ours.accuracy:.4f}", "-"]
            if moa:
                river = run_river(name, data, to_beat=moa.microseconds)
                speed_up = (
                    min(peer.microseconds for peer in (moa, river) if peer) / ours.microseconds
                )
                speed_ups[name].append(speed_up)
                leads[name].append(100 * (ours.accuracy - moa.accuracy))
                cells = [
                    _time(moa),
                    _time(river),
                    f"{speed_up:.1f}",
                    cells[3],
                    f"{moa.accuracy:.4f}",
                ]
            print_row(data.name, name, _time(ours), *cells)
    print_header("model", "µs a member", "speed-up", "least", "points over MOA", "least")
    for name, costs in member_costs.items():
        times, points = speed_ups[name], leads[name]
        cells = ["-"] * 4
        if times:
            cells = [f"{geometric_mean(times):.1f}", f"{min(times):.1f}"]
            cells += [f"{fmean(points):+.2f}", f"{min(points):+.2f}"]
        print_row(name, f"{geometric_mean(costs):.2f}", *cells)


def _time(result: Result | None) -> str:
    if result is None:
        return "-"
    return "slower" if math.isnan(result.accuracy) else f"{result.microseconds:.2f}"


if __name__ == "__main__":
    cyclopts.run(main)
