"""A study's results as a page."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from driftvote.report.page import Page, add_legend
from driftvote.runs.studies.running import Result
from driftvote.runs.studies.statistics import rank

_LEVELS = {"abstaining": "members", "noise": "noise", "ddcw": "chunk size"}
_USUAL_SIZE = 10


def write_study(study: str, results: list[Result], lacking: dict[str, str], path: Path) -> None:
    page = Page(f"The {study} study")
    page.text(f"{len(results):,} runs of up to {results[0].most_rows:,} rows, with one seed each.")
    if lacking:
        page.text(describe_lacking(lacking))
    results = sorted(
        results, key=lambda result: (result.group, result.data, result.level, result.name)
    )
    for group in _distinct(result.group for result in results):
        own = [result for result in results if result.group == group]
        page.heading(group)
        if len(_distinct(result.level for result in own)) > 1:
            _add_curves(page, own, "Mean accuracy", _LEVELS[study], lambda r: r.accuracy)
        if study == "noise":
            _add_ela(page, own)
        chosen = [r for r in own if r.level == _USUAL_SIZE] if study == "abstaining" else own
        _add_comparison(
            page, chosen, f"{_USUAL_SIZE} members" if study == "abstaining" else "all levels"
        )
    page.save(path)


def describe_lacking(lacking: dict[str, str]) -> str:
    places = ", ".join(f"{name} ({where})" for name, where in lacking.items())
    return f"Left out, for want of NAME.csv.gz under --data with the class last: {places}."


def _distinct(values: Iterable[object]) -> list[str]:
    return list(dict.fromkeys(map(str, values)))


def _add_curves(
    page: Page, results: Sequence[Result], title: str, axis: str, value: Callable[[Result], float]
) -> None:
    levels = sorted({result.level for result in results})
    with page.chart(title) as (axes,):
        for name in _distinct(result.name for result in results):
            means = [
                fmean(value(r) for r in results if (r.name, r.level) == (name, level))
                for level in levels
            ]
            axes.plot(levels, means, marker=".", label=name)
        axes.set_xlabel(axis)
        add_legend(axes)


def _add_ela(page: Page, results: Sequence[Result]) -> None:
    clean = {(r.data, r.name): r.accuracy for r in results if r.level == 0}

    def ela(result: Result) -> float:
        return (1 - result.accuracy) / clean[result.data, result.name]

    _add_curves(page, results, "Equalised loss of accuracy (ELA); lower is better", "noise", ela)


def _add_comparison(page: Page, results: Sequence[Result], scope: str) -> None:
    sets, names = _distinct(r.data for r in results), _distinct(r.name for r in results)

    def table(field: str) -> np.ndarray:
        return np.array(
            [
                [
                    fmean(getattr(r, field) for r in results if (r.data, r.name) == (data, name))
                    for name in names
                ]
                for data in sets
            ]
        )

    accuracies = table("accuracy")
    ranking = rank(accuracies)
    rows = [
        [data, *(f"{100 * a:.2f}" for a in row)] for data, row in zip(sets, accuracies, strict=True)
    ]
    rows.append(["mean", *(f"{100 * mean:.2f}" for mean in accuracies.mean(axis=0))])
    rows.append(["mean rank", *(f"{each:.2f}" for each in ranking.mean_ranks)])
    for field in ("macro_f1", "ram_hours", "train_seconds", "test_seconds"):
        rows.append(
            [f"mean {field.replace('_', ' ')}", *(f"{m:.3g}" for m in table(field).mean(axis=0))]
        )
    page.heading(f"Accuracy in %, over {scope}", 3)
    page.table(["data", *names], rows)
    page.text(f"Friedman's test over {len(sets)} sets: p = {ranking.friedman_p:.3g}.")
    pairs = []
    for pair, p in ranking.pair_p.items():
        better, worse = sorted(pair, key=lambda index: ranking.mean_ranks[index])
        if p < 0.05 or len(names) <= 3:
            pairs.append([f"{names[better]} {'>' if p < 0.05 else '≈'} {names[worse]}", f"{p:.3g}"])
    page.table(["Shaffer's test", "adjusted p"], pairs)
