from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from driftvote.cli.options import ColumnOptions, ModelOptions, Partitions, Rate, RowOptions

STREAM, ROWS, NOISE = "rbf-gradual", 1_000_000, 0.1


def demo(
    *,
    source: str | None = None,
    models: ModelOptions = ModelOptions(),
    columns: ColumnOptions = ColumnOptions(),
    selection: RowOptions = RowOptions(),
    partitions: Partitions = 2,
    rate: Rate = None,
    predictions: Path | None = None,
    report: Path = Path("report.html"),
    json: bool = False,
) -> None:
    """Run the whole pipeline on a local Kafka, with a live view. It needs Java 17 or later.

    Parameters
    ----------
    source
        A file or the name of a stream. By default a million rows of rbf-gradual, with noise.
    partitions
        How many partitions the rows are dealt to. Each has its own copy of each model.
    rate
        Records a second. By default, flat out.
    predictions
        Write every committed prediction to this CSV file.
    report
        The HTML page to write at the end.
    json
        Print one JSON object a model instead of a table.
    """
    from driftvote.cli.live_view import live_view
    from driftvote.cli.printing import note, open_source, print_summaries
    from driftvote.evaluation.predictions_file import further_columns, predictions_file
    from driftvote.files import refuse_to_replace
    from driftvote.report.run_report import write_report
    from driftvote.runs.demo import demo_pipeline, start_demo

    if source is None:
        source = STREAM
        selection = replace(selection, rows=selection.rows or ROWS, noise=selection.noise or NOISE)
    classifiers = models.classifiers(selection.seed)
    refuse_to_replace(source, predictions, report)
    rows = open_source(selection.choice(source), columns.choices())
    pipeline = demo_pipeline(rows, classifiers, partitions, rate)
    expected = rows.check()
    further = further_columns(classifiers, probabilities=False)
    with predictions_file(predictions, further) if predictions else nullcontext() as write:
        note("Starting Kafka on loopback.")
        with start_demo(pipeline) as running:
            with live_view(running.metrics, expected.rows) as show:
                summaries = running.run(expected, show)
            if write:
                running.write_predictions(write)
    print_summaries(list(pipeline.models), summaries, json)
    if expected.labelled:
        write_report(running.metrics, report)
        note(f"Wrote {report}.")
