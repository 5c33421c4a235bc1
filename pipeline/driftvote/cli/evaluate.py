from contextlib import nullcontext
from pathlib import Path

from driftvote.cli.options import ColumnOptions, ModelOptions, RowOptions


def evaluate(
    source: str,
    /,
    *,
    models: ModelOptions = ModelOptions(),
    columns: ColumnOptions = ColumnOptions(),
    selection: RowOptions = RowOptions(),
    predictions: Path | None = None,
    json: bool = False,
) -> None:
    """Test, then train, on each row of a source, with no broker.

    Parameters
    ----------
    source
        A CSV file, gzipped or not, or the name of a stream.
    predictions
        Write every prediction to this CSV file.
    json
        Print one JSON object a model instead of a table.
    """
    from driftvote.cli.printing import open_source, print_summaries, progress_bar, refuse_to_replace
    from driftvote.evaluation.evaluate import Evaluation
    from driftvote.evaluation.predictions_file import predictions_file
    from driftvote.models.catalogue import distinct_names

    classifiers = models.classifiers(selection.seed)
    names = distinct_names(classifiers)
    refuse_to_replace(source, predictions)
    rows = open_source(selection.choice(source), columns.choices())
    with predictions_file(predictions) if predictions else nullcontext() as write:
        evaluations = [Evaluation(settings, rows.schema) for settings in classifiers]
        with progress_bar(rows) as show:
            done = 0
            for batch in rows.batches():
                for name, evaluation in zip(names, evaluations, strict=True):
                    answers = evaluation.feed(batch)
                    if write:
                        write(name, done + 1, *answers.beside(batch))
                done += len(batch)
                show(done)
    print_summaries(names, [evaluation.summary() for evaluation in evaluations], json)
