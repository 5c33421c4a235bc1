"""Fetches Apache Kafka from Maven Central, once, into the user's cache."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs
from filelock import FileLock
from rich.console import Console
from rich.progress import DownloadColumn, Progress, SpinnerColumn, TextColumn

from driftvote.errors import DriftvoteError

KAFKA_VERSION = "4.2.2"
_ARTIFACTS = f"org.apache.kafka:kafka_2.13:{KAFKA_VERSION}+org.slf4j:slf4j-simple:1.7.36"


def kafka_classpath() -> str:
    folder = (
        platformdirs.user_cache_path("driftvote", ensure_exists=True) / f"kafka-{KAFKA_VERSION}"
    )
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            _fetch(folder)
    return str(folder / "*")


def _fetch(folder: Path) -> None:
    """Works in a scratch folder, because jgo would trust a jar that an interruption cut short."""
    from jgo import EnvironmentBuilder, MavenContext
    from jgo.maven import PythonResolver

    columns = SpinnerColumn(), TextColumn("{task.description}"), DownloadColumn()
    with (
        Progress(*columns, console=Console(stderr=True)) as progress,
        tempfile.TemporaryDirectory(dir=folder.parent) as scratch,
    ):
        task = progress.add_task(f"Fetching Apache Kafka {KAFKA_VERSION}, once", total=None)

        @contextmanager
        def track(name: str, size: int) -> Iterator[Callable[[int], None]]:
            yield lambda count: progress.advance(task, count)

        resolver = PythonResolver(progress_callback=track)
        context = MavenContext(resolver=resolver, repo_cache=Path(scratch, "repository"))
        try:
            built = EnvironmentBuilder(context, Path(scratch)).from_endpoint(_ARTIFACTS)
        except (OSError, RuntimeError) as error:
            raise DriftvoteError(f"Apache Kafka could not be fetched: {error}") from None
        jars = Path(scratch, "jars")
        jars.mkdir()
        for jar in built.all_jars:
            jar.resolve().rename(jars / jar.name)
        jars.rename(folder)
