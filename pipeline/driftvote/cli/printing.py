"""What commands show: notes and progress on stderr, results on stdout."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from rich import box
from rich.console import Console
from rich.filesize import decimal
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from driftvote.errors import DriftvoteError
from driftvote.records.choices import ColumnChoices, SourceChoice
from driftvote.records.schema import Schema
from driftvote.records.sources import Source

if TYPE_CHECKING:
    from driftvote.evaluation.summary import Summary

notes = Console(stderr=True, markup=False, highlight=False, emoji=False)


def note(text: str) -> None:
    notes.print(text, soft_wrap=True)


def open_source(
    choice: SourceChoice, columns: Schema | ColumnChoices, quietly: bool = False
) -> Source:
    source = Source(choice, columns)
    if not quietly:
        note(f"{choice.source}: {source.schema.describe()}")
    return source


def refuse_to_replace(source: str, *outputs: Path | None) -> None:
    taken = {Path(source).resolve(): "the source itself"}
    for output in filter(None, outputs):
        if output.resolve() in taken:
            raise DriftvoteError(f"{output} is {taken[output.resolve()]}. Write to another file.")
        taken[output.resolve()] = "named twice"


@contextmanager
def progress_bar(whole: Source | int) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the rows done so far, of a source or of so many."""
    columns = "{task.description}", BarColumn(), TaskProgressColumn(), TimeRemainingColumn()

    def show(rows: int) -> None:
        share = whole.progress if isinstance(whole, Source) else rows / max(whole, 1)
        bar.update(task, completed=share, description=f"{rows:,} rows")

    with Progress(*columns, console=notes, transient=True, disable=not notes.is_terminal) as bar:
        task = bar.add_task("", total=1.0)
        yield show


def count_along(counts: Iterable[int], whole: Source | int) -> int:
    """Follow a job that yields its rows so far with a progress bar, and return the last count."""
    count = 0
    with progress_bar(whole) as show:
        for count in counts:
            show(count)
    return count


def print_json(objects: Sequence[object]) -> None:
    sys.stdout.buffer.write(msgspec.json.Encoder().encode_lines(objects))


def print_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Nothing, if there are no rows."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, heading in enumerate(headings):
        has_figures = index > 0 and any(row[index][:1].isdigit() for row in rows if row[index:])
        table.add_column(heading, justify="right" if has_figures else "left", no_wrap=True)
    for row in rows:
        table.add_row(*map(Text, row))
    if rows:
        Console(width=1000).print(table, "")


def _rate(summary: "Summary", field: str) -> str:
    spread = f" ±{summary.spread[field]:.4f}" if summary.spread else ""
    return f"{getattr(summary, field):.4f}{spread}"


def print_summaries(names: Sequence[str], summaries: "Sequence[Summary]", as_json: bool) -> None:
    if as_json:
        print_json(summaries)
        return
    rows = [
        [
            name,
            f"{summary.rows:,}",
            *(_rate(summary, field) for field in ("accuracy", "kappa", "macro_f1")),
            f"{summary.drift_alarms:,}",
            f"{1e6 * summary.model_seconds / summary.rows:.2f}",
            decimal(summary.model_bytes) if summary.model_bytes else "-",
        ]
        for name, summary in zip(names, summaries, strict=True)
    ]
    first = summaries[0]
    rows.append(["(majority class)", "", _rate(first, "majority_accuracy")])
    rows.append(["(repeat last label)", "", _rate(first, "repeat_last_accuracy")])
    print_table(
        ["model", "rows", "accuracy", "kappa", "macro F1", "alarms", "µs/row", "size"], rows
    )
    if unlabelled := first.rows - first.labelled_rows:
        note(f"{unlabelled:,} rows had no label. They were predicted, but not learned or scored.")
