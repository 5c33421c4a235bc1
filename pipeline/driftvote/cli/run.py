import logging
from contextlib import suppress
from pathlib import Path
from typing import Literal


def run(
    config: Path,
    /,
    *,
    role: Literal["generator", "model", "evaluator"] | None = None,
    model: str | None = None,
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
    """
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", force=True)
    logging.getLogger("librdkafka").setLevel(logging.ERROR)  # its warnings are routine retries
    with suppress(KeyboardInterrupt):
        from driftvote.runs.workers import run_jobs

        run_jobs(config, role, model)
