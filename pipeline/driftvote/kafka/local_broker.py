"""A real single-node Apache Kafka, in KRaft mode, on loopback."""

import os
import re
import shutil
import socket
import subprocess
import time
import uuid
from base64 import urlsafe_b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from driftvote.errors import DriftvoteError
from driftvote.kafka.jars import kafka_classpath
from driftvote.processes import child_process

HOST = "127.0.0.1"
OLDEST_JAVA = 17
_START_SECONDS = 120
_JAVA_OPTIONS = ("-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")


@dataclass(frozen=True)
class LocalBroker:
    address: str
    log: Path
    process: subprocess.Popen[bytes]

    def check_running(self) -> None:
        if self.process.poll() is not None:
            lines = self.log.read_text(errors="replace").splitlines()
            causes = [line for line in lines if re.search("ERROR|Exception", line)] or lines[-1:]
            raise DriftvoteError(f"Kafka stopped: {' '.join(causes[:2])}")


@contextmanager
def local_broker(folder: Path, port: int = 0, more: str = "") -> Iterator[LocalBroker]:
    """Runs Kafka with its data in the folder, which is kept. Port 0 takes any free one.

    `more` holds further lines of properties, in which LISTENERS stands for the usual ones.
    """
    java = _find_java()
    port, controller_port = _claim_ports(port)
    command = [java, *_JAVA_OPTIONS, "-cp", kafka_classpath()]
    properties, log = folder / "server.properties", folder / "kafka.log"
    with _only_user_of(folder), log.open("wb") as output:
        properties.write_text(_properties(folder.resolve() / "data", port, controller_port, more))
        if not (folder / "data" / "meta.properties").exists():
            _format_storage(command, properties)
        with child_process([*command, "kafka.Kafka", str(properties)], output) as process:
            broker = LocalBroker(f"{HOST}:{port}", log, process)
            deadline = time.monotonic() + _START_SECONDS
            while b"Kafka Server started" not in log.read_bytes():
                broker.check_running()
                if time.monotonic() > deadline:
                    raise DriftvoteError(f"Kafka did not start in {_START_SECONDS} s. See {log}.")
                time.sleep(0.05)
            yield broker


def _find_java() -> str:
    home = os.environ.get("JAVA_HOME")
    java = (home and shutil.which("java", path=f"{home}/bin")) or shutil.which("java")
    way_out = f"Install Java {OLDEST_JAVA} or later, and put it on PATH or set JAVA_HOME."
    if java is None:
        raise DriftvoteError(f"The local broker needs Java, and none was found. {way_out}")
    answer = subprocess.run([java, "-version"], capture_output=True, text=True, check=False)
    version = re.search(r'version "((\d+)[^"]*)"', answer.stderr)
    if version is None or int(version[2]) < OLDEST_JAVA:
        found = f"is version {version[1]}" if version else "does not run"
        raise DriftvoteError(f"The Java at {java} {found}. {way_out}")
    return java


def _claim_ports(port: int) -> tuple[int, int]:
    """The clients' port, checked to be free, and another for the controller."""
    try:
        with socket.create_server((HOST, port)) as clients, socket.create_server((HOST, 0)) as own:
            return clients.getsockname()[1], own.getsockname()[1]
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
        raise DriftvoteError(
            f"Port {port} cannot be used: {reason}. Choose another with --port."
        ) from None


@contextmanager
def _only_user_of(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        held = FileLock(folder / "lock").acquire(blocking=False)
    except Timeout:
        raise DriftvoteError(
            f"Another broker is using {folder}. Choose another with --dir."
        ) from None
    except OSError as error:
        raise DriftvoteError(f"{folder} cannot be written: {error.strerror}.") from None
    with held:
        yield


def _format_storage(java: list[str], properties: Path) -> None:
    cluster_id = urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
    arguments = ["format", f"--cluster-id={cluster_id}", f"--config={properties}"]
    done = subprocess.run(
        [*java, "kafka.tools.StorageTool", *arguments], capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise DriftvoteError(f"Kafka could not prepare its folder: {done.stderr.strip()}")


def _properties(data: Path, port: int, controller_port: int, more: str) -> str:
    # Kafka reads this file as Latin-1 with backslash escapes, and splits log.dirs at commas.
    if "," in str(data):
        raise DriftvoteError(f"Kafka cannot keep data in {data}, because the path has a comma.")
    units = str(data).encode("utf-16-be").hex(" ", 2).split()
    listeners = f"PLAINTEXT://{HOST}:{port},CONTROLLER://{HOST}:{controller_port}"
    return f"""\
process.roles=broker,controller
node.id=1
listeners={listeners}
controller.listener.names=CONTROLLER
controller.quorum.voters=1@{HOST}:{controller_port}
log.dirs={"".join(chr(92) + "u" + unit for unit in units)}
auto.create.topics.enable=false
group.initial.rebalance.delay.ms=0
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
transaction.state.log.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
share.coordinator.state.topic.replication.factor=1
share.coordinator.state.topic.min.isr=1
log.cleaner.backoff.ms=1000
{more.replace("LISTENERS", listeners)}
"""
