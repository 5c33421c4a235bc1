"""Runs a pipeline's roles: one in this process, or several in a process each."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from subprocess import Popen
from typing import IO, NamedTuple

from driftvote.agents.generator import GeneratorWorker
from driftvote.agents.topology import evaluator_role, model_role, prepare_topics
from driftvote.config.pipeline import Pipeline, load_pipeline
from driftvote.errors import DriftvoteError, suggest
from driftvote.kafka.cluster import Cluster
from driftvote.kafka.stateful_worker import StatefulWorker
from driftvote.kafka.workers import run_worker
from driftvote.models.model import Model
from driftvote.processes import child_process


class Job(NamedTuple):
    role: str
    model: str = ""

    def __str__(self) -> str:
        return f"{self.role} {self.model}".strip()


def jobs_of(pipeline: Pipeline, role: str | None = None, model: str | None = None) -> list[Job]:
    if model is not None and model not in pipeline.models:
        raise DriftvoteError(
            f"The config has no model {model!r}. {suggest(model, pipeline.models)}"
        )
    jobs = [Job("generator")] if pipeline.generator else []
    jobs += [*(Job("model", name) for name in pipeline.models), Job("evaluator")]
    jobs = [job for job in jobs if role in (None, job.role) and model in (None, job.model)]
    if not jobs:
        raise DriftvoteError(
            f"--model goes with --role model, not {role}."
            if model
            else "The config has no [generator] table, so there is no generator to run."
        )
    return jobs


def run_jobs(config: Path, role: str | None, model: str | None) -> None:
    """Returns when a signal stops the workers. A worker that fails stops them all."""
    pipeline = load_pipeline(config)
    jobs = jobs_of(pipeline, role, model)
    cluster = Cluster(pipeline.broker)
    partitions = prepare_topics(cluster, pipeline, publishing=Job("generator") in jobs)
    if len(jobs) == 1:
        _run_here(jobs[0], cluster, pipeline, partitions)
        return
    with worker_processes(config, jobs) as workers:
        while (stopped := first_stopped(workers)) is None:
            time.sleep(0.1)
    raise DriftvoteError(f"The {stopped} worker stopped, so the others were stopped too.")


@contextmanager
def worker_processes(
    config: Path, jobs: Sequence[Job], log: IO[bytes] | None = None
) -> Iterator[dict[Job, Popen[bytes]]]:
    def command(job: Job) -> list[str]:
        run = [sys.executable, "-P", "-m", "driftvote", "run", str(config.resolve())]
        return [*run, "--role", job.role, *(["--model", job.model] if job.model else [])]

    with ExitStack() as stack:
        workers = {job: stack.enter_context(child_process(command(job), log)) for job in jobs}
        try:
            yield workers
        finally:
            for worker in workers.values():  # all at once, rather than one after another
                worker.terminate()


def first_stopped(workers: dict[Job, Popen[bytes]]) -> Job | None:
    return next((job for job, worker in workers.items() if worker.poll() is not None), None)


def _run_here(job: Job, cluster: Cluster, pipeline: Pipeline, partitions: int) -> None:
    if job.role == "model":
        # Before joining the group, which would otherwise wait for the compiler.
        Model(pipeline.classifiers[job.model], pipeline.schema).compile()
        run_worker(partial(StatefulWorker, cluster, model_role(pipeline, job.model)))
    elif job.role == "evaluator":
        run_worker(partial(StatefulWorker, cluster, evaluator_role(pipeline)))
    elif pipeline.generator is not None:
        run_worker(partial(GeneratorWorker, cluster, pipeline, pipeline.generator, partitions))
