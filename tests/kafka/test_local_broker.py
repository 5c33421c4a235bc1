import os
import signal
import socket
import subprocess

import psutil
import pytest

from benchmarks.rig import DRIFTVOTE
from driftvote.errors import DriftvoteError
from driftvote.kafka.cluster import Cluster
from driftvote.kafka.local_broker import local_broker
from tests.rig import all_gone


def test_missing_java_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    with pytest.raises(DriftvoteError, match="needs Java"), local_broker(tmp_path):
        pass


def test_an_old_java_is_named(monkeypatch, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/java").write_text("#!/bin/sh\necho 'openjdk version \"1.8.0_392\"' >&2\n")
    (tmp_path / "bin/java").chmod(0o755)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(DriftvoteError, match=r"is version 1\.8.*Java 17"), local_broker(tmp_path):
        pass


def test_a_taken_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with (
            pytest.raises(DriftvoteError, match=f"Port {port}.*in use"),
            local_broker(tmp_path, port),
        ):
            pass


def test_the_command_listens_only_on_loopback_and_ctrl_c_leaves_nothing(tmp_path):
    command = [*DRIFTVOTE, "broker", "--port", "0", "--dir", str(tmp_path / "dätå dir")]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as broker:
        try:
            address = broker.stdout.readline().split()[4].rstrip(",")
            Cluster(address).create_topic("kept", 1, {})
            family = psutil.Process(broker.pid).children(recursive=True)
            sockets = [each for child in family for each in child.net_connections()]
        finally:
            os.killpg(broker.pid, signal.SIGINT)
    hosts = {each.laddr.ip.removeprefix("::ffff:") for each in sockets if each.status == "LISTEN"}
    assert (hosts, broker.returncode) == ({"127.0.0.1"}, 0)
    assert all_gone(family)
    assert (tmp_path / "dätå dir/data/kept-0").is_dir()
