"""The `driftvote` command. Each command imports what it needs only when it runs."""

import gc
import io
import logging
import signal
import sys

from cyclopts import App, CycloptsError, Parameter

from driftvote.cli import (
    broker,
    demo,
    evaluate,
    export,
    generate,
    init,
    publish,
    record,
    replay,
    report,
    run,
    status,
    study,
)
from driftvote.errors import DriftvoteError

# A batch's objects are freed with it. At Python's usual 700, collections keep walking over them.
YOUNG_OBJECTS = 50_000

app = App(
    name="driftvote",
    help="Classifiers that keep learning from Kafka topics while the data drifts.",
    default_parameter=Parameter(negative=()),
    result_action="return_none",
)
for command in (
    demo.demo,
    evaluate.evaluate,
    generate.generate,
    broker.broker,
    init.init,
    publish.publish,
    run.run,
    status.status,
    record.record,
    replay.replay,
    export.export,
    report.report,
    study.study,
):
    app.command(command)


def main() -> None:
    gc.set_threshold(YOUNG_OBJECTS)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal may lack characters
    logging.basicConfig(format="%(message)s", level=logging.ERROR, force=True)
    logging.getLogger("driftvote").setLevel(logging.INFO)
    for stop_signal in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if stop_signal == signal.SIGINT or signal.getsignal(stop_signal) != signal.SIG_IGN:
            signal.signal(stop_signal, signal.default_int_handler)
    try:
        app(exit_on_error=False, print_error=False)
    except (CycloptsError, DriftvoteError, OSError) as error:
        logging.getLogger("driftvote").error("driftvote: %s", " ".join(str(error).splitlines()))
        sys.exit(2 if isinstance(error, CycloptsError) else 1)
