import os
import uuid
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings

from driftvote.cli import main
from driftvote.kafka.cluster import Cluster
from driftvote.kafka.local_broker import local_broker
from tests.rig import Rig

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def docker_answers():
    import docker

    try:
        with closing(docker.from_env(timeout=5)) as client:
            return client.ping()
    except (docker.errors.DockerException, OSError):
        return False


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """A real broker: in a container where a Docker engine answers, and else the local one."""
    if docker_answers():
        from testcontainers.kafka import KafkaContainer

        with KafkaContainer().with_kraft() as container:
            yield Cluster(container.get_bootstrap_server())
    else:
        with local_broker(tmp_path_factory.mktemp("kafka")) as broker:
            yield Cluster(broker.address)


@pytest.fixture
def rig(cluster, tmp_path):
    with Rig(cluster, f"test-{uuid.uuid4().hex[:8]}", tmp_path) as rig:
        yield rig


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs a command line in this process, and gives its exit code, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr("logging.root.handlers", [])

    def run(line):
        monkeypatch.setattr("sys.argv", ["driftvote", *line.split()])
        try:
            main()
        except SystemExit as stop:
            return stop.code, *capsys.readouterr()
        return 0, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("DRIFTVOTE_DATA", ""), "electricity.csv.gz").parent
    if not (folder / "electricity.csv.gz").exists():
        pytest.skip("DRIFTVOTE_DATA does not name a folder with the real data sets")
    return folder
