from pathlib import Path

from driftvote.errors import DriftvoteError


def export(config: Path, /, *, out: Path, model: str | None = None, partition: int = 0) -> None:
    """Write a partition's running model to a file, for `driftvote.load` or a config's start_from.

    Parameters
    ----------
    config
        The pipeline's TOML file.
    out
        The file to write.
    model
        Which of the config's models, if it has several.
    partition
        Whose copy of the model.
    """
    from driftvote.cli.printing import note
    from driftvote.config.pipeline import load_pipeline
    from driftvote.files import refuse_to_replace, whole_file
    from driftvote.kafka.cluster import naming_kafka_errors
    from driftvote.runs.export import export_model

    refuse_to_replace(str(config), out)
    pipeline = load_pipeline(config)
    names = [name for name in pipeline.models if model in (None, name)]
    if len(names) != 1:
        raise DriftvoteError(f"Choose one with --model: {', '.join(pipeline.models)}.")
    with naming_kafka_errors(), whole_file(out) as file:
        data, offset = export_model(pipeline, names[0], partition)
        file.write(data)
    note(f"Wrote {names[0]} to {out}, as of offset {offset:,} of partition {partition}.")
