from contextlib import suppress
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators


def broker(
    *,
    port: Annotated[int, Parameter(validator=validators.Number(gte=0, lte=65535))] = 9092,
    dir: Path | None = None,
) -> None:
    """Run a single-node Apache Kafka on loopback, until Ctrl-C. It needs Java 17 or later.

    Parameters
    ----------
    port
        The port for clients. 0 takes any free one.
    dir
        Where topics are kept between runs. By default, in your user data folder.
    """
    import platformdirs

    from driftvote.kafka.local_broker import local_broker

    folder = dir or platformdirs.user_data_path("driftvote") / f"broker-{port}"
    with suppress(KeyboardInterrupt), local_broker(folder, port) as kafka:
        print(f"Kafka is ready at {kafka.address}, with its data in {folder}.", flush=True)
        kafka.process.wait()
        kafka.check_running()
