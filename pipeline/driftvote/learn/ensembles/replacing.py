"""How bagging and boosting answer drift: an alarm replaces the weakest member."""

from driftvote.learn.compiling import inner
from driftvote.learn.drift.detectors import Detectors
from driftvote.learn.members.panel import Panel
from driftvote.learn.record import Record
from driftvote.learn.state import NONE


@inner
def count_alarms(errors: Detectors, members: Panel, record: Record) -> int:
    alarms = 0
    for member in range(members.seats):
        alarms += errors.rises(member, members.error(member, record))
    members.report.drift_alarms += alarms
    return alarms


@inner
def replace_weakest(errors: Detectors, members: Panel, record: Record, alarm: int) -> int:
    """Answer one of a record's alarms, and return the member replaced or NONE.

    After a sharp drift all alarm at once and then fall quiet, so one replacement is too few. But
    much of what the members know may still hold. So every other alarm replaces a member, and the
    rest do only if it is worse than guessing.
    """
    weakest = 0
    for member in range(members.seats):
        if errors.error_rate(member) > errors.error_rate(weakest):
            weakest = member
    if alarm % 2 == 1 and errors.error_rate(weakest) < 1 - 1 / record.seen.classes:
        return NONE
    members.reset(weakest)
    errors.reset(weakest)
    return weakest
