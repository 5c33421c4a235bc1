from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from driftvote.cli.options import ColumnOptions, ModelOptions, RowOptions
from driftvote.errors import DriftvoteError


def evaluate(
    source: str | None = None,
    /,
    *,
    models: ModelOptions = ModelOptions(),
    columns: ColumnOptions = ColumnOptions(),
    selection: RowOptions = RowOptions(),
    seeds: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=1000))] = 1,
    predictions: Path | None = None,
    metrics: Path | None = None,
    json: bool = False,
    list: bool = False,
) -> None:
    """Test, then train, on each row of a source, with no broker.

    Parameters
    ----------
    source
        A CSV file, gzipped or not, or the name of a stream.
    seeds
        Run this many seeds in turn, and give the mean and the spread.
    predictions
        Write every prediction to this CSV file.
    metrics
        Write what a pipeline's metrics topic would hold to this JSON Lines file.
    json
        Print one JSON object a model instead of a table.
    list
        Describe the models and their settings.
    """
    from driftvote.cli.listing import list_models
    from driftvote.cli.printing import open_source, print_summaries, progress_bar, refuse_to_replace
    from driftvote.evaluation.evaluate import Contest
    from driftvote.evaluation.metrics import metrics_file
    from driftvote.evaluation.predictions_file import predictions_file
    from driftvote.evaluation.summary import over_seeds
    from driftvote.models.catalogue import distinct_names

    if list:
        list_models()
        return
    if source is None:
        raise DriftvoteError("Name a SOURCE: a file, or a stream from `driftvote generate --list`.")
    if seeds > 1 and (predictions or metrics):
        raise DriftvoteError("--predictions and --metrics cover one run. Leave out --seeds.")
    chosen, runs = models.parsed(selection.seed), []
    refuse_to_replace(source, predictions, metrics)
    with ExitStack() as files:
        write = files.enter_context(predictions_file(predictions)) if predictions else None
        report = files.enter_context(metrics_file(metrics)) if metrics else None
        for turn in range(seeds):
            choice = replace(selection, seed=selection.seed + turn).choice(source)
            rows = open_source(choice, columns.choices(), quietly=turn > 0)
            contest = Contest([replace(m, seed=m.seed + turn) for m in chosen], rows, report)
            with progress_bar(rows) as show:
                for done in contest.run(write):
                    show(done)
            runs.append(contest.finish())
    summaries = [over_seeds(each) for each in zip(*runs, strict=True)]
    print_summaries(distinct_names([model.name for model in chosen]), summaries, json)
