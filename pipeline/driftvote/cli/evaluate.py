from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter, validators

from driftvote.cli.options import ColumnOptions, ModelOptions, RowOptions
from driftvote.errors import DriftvoteError

if TYPE_CHECKING:
    from driftvote.evaluation.metrics import WriteMetrics
    from driftvote.evaluation.predictions_file import WritePredictions


@dataclass
class _Outputs:
    predictions: Path | None
    probabilities: bool
    metrics: Path | None
    json: bool

    @contextmanager
    def opened(
        self, further: Sequence[str]
    ) -> "Iterator[tuple[WritePredictions | None, WriteMetrics | None]]":
        from driftvote.evaluation.metrics import metrics_file
        from driftvote.evaluation.predictions_file import predictions_file

        with (
            predictions_file(self.predictions, further)
            if self.predictions
            else nullcontext() as write,
            metrics_file(self.metrics) if self.metrics else nullcontext() as report,
        ):
            yield write, report


def evaluate(
    source: str | None = None,
    /,
    *,
    models: ModelOptions = ModelOptions(),
    columns: ColumnOptions = ColumnOptions(),
    selection: RowOptions = RowOptions(),
    seeds: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=1000))] = 1,
    delay: Annotated[int, Parameter(validator=validators.Number(gte=0))] = 0,
    config: Path | None = None,
    predictions: Path | None = None,
    probabilities: bool = False,
    metrics: Path | None = None,
    json: bool = False,
    list: bool = False,
) -> None:
    """Test, then train, on each row of a source, with no broker.

    Parameters
    ----------
    source
        A CSV, ARFF, Parquet or JSON Lines file, - for stdin, a recording, or the name of a stream.
    seeds
        Run this many seeds in turn, and give the mean and the spread.
    delay
        Learn each row only after this many later rows have been predicted.
    config
        For a recording: a pipeline's TOML file, whose schema, models and label rules to use.
    predictions
        Write every prediction to this CSV file.
    probabilities
        Add every class's probability to that file.
    metrics
        Write what a pipeline's metrics topic would hold to this file, for `driftvote report`.
    json
        Print one JSON object a model instead of a table.
    list
        Describe the models and their settings.
    """
    from driftvote.cli.listing import list_models
    from driftvote.files import refuse_to_replace
    from driftvote.records.recording import is_recording

    if list:
        list_models()
        return
    if source is None:
        raise DriftvoteError("Name a SOURCE: a file, or a stream from `driftvote generate --list`.")
    if seeds > 1 and (predictions or metrics):
        raise DriftvoteError("--predictions and --metrics cover one run. Leave out --seeds.")
    refuse_to_replace(source, predictions, metrics)
    outputs = _Outputs(predictions, probabilities, metrics, json)
    if is_recording(Path(source)):
        if (selection, seeds, delay) != (RowOptions(seed=selection.seed), 1, 0):
            raise DriftvoteError(
                "A recording is run as it was recorded, without --rows, --seeds, --delay or noise."
            )
        _on_recording(Path(source), config, models, columns, selection.seed, outputs)
    elif config:
        raise DriftvoteError(f"--config goes with a recording, which {source} is not.")
    else:
        _on_rows(source, models, columns, selection, seeds, delay, outputs)


def _on_rows(
    source: str,
    models: ModelOptions,
    columns: ColumnOptions,
    selection: RowOptions,
    seeds: int,
    delay: int,
    outputs: _Outputs,
) -> None:
    from driftvote.cli.printing import count_along, open_source, print_summaries
    from driftvote.evaluation.evaluate import Contest
    from driftvote.evaluation.predictions_file import further_columns
    from driftvote.evaluation.summary import over_seeds
    from driftvote.models.catalogue import distinct_names

    chosen, runs = models.parsed(selection.seed), []
    further = further_columns(chosen, outputs.probabilities)
    with outputs.opened(further) as (write, report):
        for turn in range(seeds):
            choice = replace(selection, seed=selection.seed + turn).choice(source)
            rows = open_source(choice, columns.choices(), quietly=turn > 0)
            contest = Contest([replace(m, seed=m.seed + turn) for m in chosen], rows, report, delay)
            count_along(contest.run(write, further), rows)
            runs.append(contest.finish())
    summaries = [over_seeds(each) for each in zip(*runs, strict=True)]
    print_summaries(distinct_names([model.name for model in chosen]), summaries, outputs.json)


def _on_recording(
    path: Path,
    config: Path | None,
    models: ModelOptions,
    columns: ColumnOptions,
    seed: int,
    outputs: _Outputs,
) -> None:
    from driftvote.cli.printing import count_along, note, print_summaries
    from driftvote.evaluation.predictions_file import further_columns
    from driftvote.records.recording import Recording
    from driftvote.runs.recorded import PLACE_COLUMNS, Rerun, pipeline_for

    recording, are_chosen = Recording(path), (models, seed) != (ModelOptions(), RowOptions.seed)
    pipeline = pipeline_for(
        recording, config, columns.choices(), models.classifiers(seed), are_chosen
    )
    note(f"{path}: {pipeline.schema.describe()}")
    pipeline.probabilities = outputs.probabilities
    further = further_columns(pipeline.classifiers.values(), outputs.probabilities)
    with outputs.opened([*PLACE_COLUMNS, *further]) as (write, report):
        rerun = Rerun(pipeline, write, report)
        count_along(rerun.run(recording), recording.messages)
        summaries = rerun.finish()
    print_summaries([*pipeline.models], summaries, outputs.json)
    if letter := rerun.first_dead_letter:
        place = f"{letter.topic}[{letter.partition}] at offset {letter.offset}"
        note(f"{rerun.dead_letters:,} dead letters. The first is of {place}: {letter.reason}")
