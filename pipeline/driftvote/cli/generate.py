from pathlib import Path

from driftvote.cli.options import ColumnOptions, RowOptions
from driftvote.errors import DriftvoteError


def generate(
    stream: str | None = None,
    /,
    *,
    out: Path | None = None,
    selection: RowOptions = RowOptions(),
    list: bool = False,
) -> None:
    """Write a named stream to a CSV file.

    Parameters
    ----------
    stream
        The name of a stream.
    out
        The CSV file to write, or - for stdout. A name that ends in .gz is gzipped.
    list
        Describe the streams.
    """
    from driftvote.cli.listing import list_streams
    from driftvote.cli.printing import note, open_source, progress_bar
    from driftvote.files import refuse_to_replace
    from driftvote.records.csv_output import csv_output

    if list:
        list_streams()
        return
    if stream is None or out is None:
        raise DriftvoteError("Name a STREAM from --list, and a file to write with --out.")
    refuse_to_replace(stream, out)
    source = open_source(selection.choice(stream), ColumnOptions().choices())
    rows = 0
    with csv_output(out, source.schema.fields) as append, progress_bar(source) as show:
        for batch in source.batches():
            append(batch.columns())
            rows += len(batch)
            show(rows)
    note(f"Wrote {rows:,} rows of CSV to {out}.")
