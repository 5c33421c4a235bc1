"""What commands show: notes and progress on stderr, results on stdout."""

import sys
from collections.abc import Callable, Iterator, Sequence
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
def progress_bar(source: Source) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the rows done so far."""
    columns = "{task.description}", BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(*columns, console=notes, transient=True, disable=not notes.is_terminal) as bar:
        task = bar.add_task("", total=1.0)
        yield lambda rows: bar.update(task, completed=source.progress, description=f"{rows:,} rows")


def _rate(summary: "Summary", field: str) -> str:
    spread = f" ±{summary.spread[field]:.4f}" if summary.spread else ""
    return f"{getattr(summary, field):.4f}{spread}"


def print_summaries(names: Sequence[str], summaries: "Sequence[Summary]", as_json: bool) -> None:
    if as_json:
        sys.stdout.buffer.write(msgspec.json.Encoder().encode_lines(summaries))
        return
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("model", no_wrap=True)
    for heading in ("rows", "accuracy", "kappa", "macro F1", "alarms", "µs/row", "size"):
        table.add_column(heading, justify="right", no_wrap=True)
    for name, summary in zip(names, summaries, strict=True):
        table.add_row(
            Text(name),
            f"{summary.rows:,}",
            *(_rate(summary, field) for field in ("accuracy", "kappa", "macro_f1")),
            f"{summary.drift_alarms:,}",
            f"{1e6 * summary.model_seconds / summary.rows:.2f}",
            decimal(summary.model_bytes) if summary.model_bytes else "-",
        )
    first = summaries[0]
    table.add_section()
    table.add_row("majority class", "", f"{first.majority_accuracy:.4f}", style="dim")
    table.add_row("repeat last label", "", f"{first.repeat_last_accuracy:.4f}", style="dim")
    Console(width=200).print(table)
    if unlabelled := first.rows - first.labelled_rows:
        note(f"{unlabelled:,} rows had no label. They were predicted, but not learned or scored.")
