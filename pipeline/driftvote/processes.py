"""Child processes that never outlive their parent."""

import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO

_GRACE_SECONDS = 20


@contextmanager
def child_process(
    command: Sequence[str], log: IO[bytes] | None = None, output: IO[bytes] | None = None
) -> Iterator[subprocess.Popen[bytes]]:
    """Runs a command until the block ends, then asks it to stop, and at last kills it.

    The child has a session of its own, so Ctrl-C reaches only the parent, which stops its children
    in order. If the parent is killed, a watchdog sees its pipe close and kills the child.
    """
    child = subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=output or log, stderr=log, start_new_session=True
    )
    watchdog = subprocess.Popen(
        ["/bin/sh", "-c", 'read _; kill -KILL "$0"', str(child.pid)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    with watchdog:
        try:
            yield child
        finally:
            try:
                child.send_signal(signal.SIGTERM)
                child.wait(_GRACE_SECONDS)
            except subprocess.TimeoutExpired:
                pass
            finally:
                watchdog.kill()
                child.kill()
                child.wait()
