"""Runs a pipeline's roles: one in this process, or several in a process each."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from subprocess import Popen
from typing import IO, NamedTuple

import msgspec

from driftvote.agents.endpoints import Board, serving
from driftvote.agents.generator import GeneratorWorker
from driftvote.agents.health import Monitor, Report
from driftvote.agents.merger import MergerWorker
from driftvote.agents.topology import evaluator_role, model_role, prepare_topics
from driftvote.config.pipeline import Pipeline, load_pipeline
from driftvote.errors import DriftvoteError, suggest
from driftvote.kafka.cluster import Cluster
from driftvote.kafka.formats import json_converter
from driftvote.kafka.stateful_worker import StatefulWorker
from driftvote.kafka.workers import Worker, run_worker
from driftvote.models.model import Model
from driftvote.processes import child_process

TO_PARENT = "parent"
"""In place of an address to listen on: write reports to stdout."""

_TABLES = {"generator": "generator", "merger": "labels"}


class Job(NamedTuple):
    role: str
    model: str = ""
    copy: int = 0

    def __str__(self) -> str:
        number = f"#{self.copy + 1}" if self.copy else ""
        return " ".join(filter(None, [self.role, self.model, number]))


def jobs_of(
    pipeline: Pipeline, role: str | None = None, model: str | None = None, workers: int = 1
) -> list[Job]:
    """An evaluator keeps up with about two workers of a model."""
    if model is not None and model not in pipeline.models:
        raise DriftvoteError(
            f"The config has no model {model!r}. {suggest(model, pipeline.models)}"
        )
    jobs = [Job(sole) for sole, table in _TABLES.items() if getattr(pipeline, table)]
    jobs += [Job("model", name, copy) for name in pipeline.models for copy in range(workers)]
    jobs += [Job("evaluator", "", copy) for copy in range(workers if role else (workers + 1) // 2)]
    jobs = [job for job in jobs if role in (None, job.role) and model in (None, job.model)]
    if not jobs:
        raise DriftvoteError(
            f"--model goes with --role model, not {role}."
            if model
            else f"The config has no [{_TABLES[role or '']}] table, so there is no {role} to run."
        )
    return jobs


def run_jobs(
    config: Path,
    role: str | None,
    model: str | None,
    workers: int,
    listen: str | None,
    log_format: str,
) -> None:
    """Returns when a signal stops the workers. A worker that fails stops them all."""
    pipeline = load_pipeline(config)
    jobs, cluster = jobs_of(pipeline, role, model, workers), Cluster.of(pipeline)
    json_converter(pipeline.registry)  # so that a missing extra or secret is found now
    prepare_topics(cluster, pipeline, publishing=Job("generator") in jobs)
    if listen == TO_PARENT:
        _run_here(jobs[0], cluster, pipeline, _tell_parent)
        return
    board = Board(map(str, jobs), pipeline.stall_seconds)
    with serving(board, listen):
        if len(jobs) == 1:
            _run_here(jobs[0], cluster, pipeline, partial(board.post, str(jobs[0])))
            return
        with worker_processes(config, jobs, board=board, log_format=log_format) as children:
            while (stopped := first_stopped(children)) is None:
                time.sleep(0.1)
    raise DriftvoteError(f"The {stopped} worker stopped, so the others were stopped too.")


@contextmanager
def worker_processes(
    config: Path,
    jobs: Sequence[Job],
    log: IO[bytes] | None = None,
    board: Board | None = None,
    log_format: str = "plain",
) -> Iterator[dict[Job, Popen[bytes]]]:
    def relay(job: Job, reports: int) -> None:
        with os.fdopen(reports, "rb") as lines:
            for line in lines:
                if board and line.endswith(b"}\n"):
                    board.post(str(job), msgspec.json.decode(line, type=Report))

    def start(job: Job) -> Popen[bytes]:
        command = [sys.executable, "-P", "-m", "driftvote", "run", str(config.resolve())]
        command += ["--role", job.role, *(["--model", job.model] if job.model else [])]
        command += ["--listen", TO_PARENT, "--log-format", log_format]
        ours, theirs = os.pipe()
        threading.Thread(target=relay, args=(job, ours), daemon=True).start()
        with os.fdopen(theirs, "wb") as output:
            return stack.enter_context(child_process(command, log, output))

    with ExitStack() as stack:
        workers = {job: start(job) for job in jobs}
        try:
            yield workers
        finally:
            for worker in workers.values():  # all at once, rather than one after another
                worker.terminate()


def first_stopped(workers: dict[Job, Popen[bytes]]) -> Job | None:
    return next((job for job, worker in workers.items() if worker.poll() is not None), None)


def _tell_parent(report: Report) -> None:
    os.write(sys.stdout.fileno(), msgspec.json.encode(report) + b"\n")


def _run_here(
    job: Job, cluster: Cluster, pipeline: Pipeline, deliver: Callable[[Report], None]
) -> None:
    def build() -> Worker:
        worker: Worker
        if job.role == "generator" and pipeline.generator:
            worker = GeneratorWorker(cluster, pipeline, pipeline.generator)
        elif job.role == "merger":
            worker = MergerWorker(cluster, pipeline)
        else:
            role = model_role(pipeline, job.model) if job.model else evaluator_role(pipeline)
            worker = StatefulWorker(cluster, role)
        Monitor(worker, pipeline.stall_seconds).keep_reporting(deliver)
        return worker

    if job.model:  # before joining the group, which would otherwise wait for the compiler
        Model(pipeline.classifiers[job.model], pipeline.schema).compile()
    run_worker(build)
