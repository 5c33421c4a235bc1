"""What commands show: notes and progress on stderr, results on stdout."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import msgspec
from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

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
        note_schema(choice.source, source.schema, source.left_out)
    return source


def note_schema(source: str, schema: Schema, left_out: dict[str, str]) -> None:
    note(f"{source}: {schema.describe()}")
    if left_out:
        columns = ", ".join(f"{name!r} ({why})" for name, why in left_out.items())
        note(f"Left out: {columns}. --nominal or --numeric keeps one.")


@contextmanager
def progress_bar(whole: Source | int, unit: str = "rows") -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the rows done so far, of a source or of so many."""
    columns = "{task.description}", BarColumn(), TaskProgressColumn(), TimeRemainingColumn()

    def show(rows: int) -> None:
        share = whole.progress if isinstance(whole, Source) else rows / max(whole, 1)
        bar.update(task, completed=share, description=f"{rows:,} {unit}")

    with Progress(*columns, console=notes, transient=True, disable=not notes.is_terminal) as bar:
        task = bar.add_task("", total=1.0)
        yield show


def count_along(counts: Iterable[int], whole: Source | int, unit: str = "rows") -> int:
    """Follow a job that yields its rows so far with a progress bar, and return the last count."""
    count = 0
    with progress_bar(whole, unit) as show:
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


def print_summaries(names: Sequence[str], summaries: "Sequence[Summary]", as_json: bool) -> None:
    from driftvote.evaluation.summary_text import summary_table, verdicts

    if as_json:
        print_json(summaries)
    else:
        print_table(*summary_table(names, summaries))
    for verdict in verdicts(names, summaries):
        note(verdict)
    first = summaries[0]
    if unlabelled := first.rows - first.labelled_rows:
        note(f"{unlabelled:,} rows had no label. They were predicted, but not learned or scored.")
