"""The driftvote command, but it kills itself half way through its first large snapshot."""

import os
import signal

from driftvote.cli import main
from driftvote.kafka.snapshot_table import SnapshotTable

put = SnapshotTable._put


async def put_half_and_die(table, entries):
    if len(entries) >= 10:
        await put(table, dict(list(entries.items())[: len(entries) // 2]))
        os.kill(os.getpid(), signal.SIGKILL)
    await put(table, entries)


if __name__ == "__main__":  # the search for doctests imports this file too
    SnapshotTable._put = put_half_and_die
    main()
