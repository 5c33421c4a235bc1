from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter, validators

from driftvote.cli.logs import LogFormat, log_as


def run(
    config: Path,
    /,
    *,
    role: Literal["generator", "merger", "model", "evaluator"] | None = None,
    model: str | None = None,
    workers: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=256))] = 1,
    listen: str | None = None,
    log_format: LogFormat = "plain",
) -> None:
    """Run a pipeline's workers until Ctrl-C or SIGTERM. Start more to share the partitions.

    Parameters
    ----------
    config
        The pipeline's TOML file.
    role
        Run only this role. By default all, in a process each.
    model
        Run only this one of the config's models.
    workers
        Processes for each model, which share its partitions. Each uses one core.
    listen
        HOST:PORT for /healthz and /metrics. By default 127.0.0.1:9464, or else any port.
    log_format
        How the log is written to stderr.
    """
    log_as(log_format)
    with suppress(KeyboardInterrupt):
        from driftvote.kafka.cluster import naming_kafka_errors
        from driftvote.runs.workers import run_jobs

        with naming_kafka_errors():
            run_jobs(config, role, model, workers, listen, log_format)
