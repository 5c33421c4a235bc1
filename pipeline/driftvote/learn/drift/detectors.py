"""One detector a member, of whichever kind was chosen."""

from typing import NamedTuple

from driftvote.learn.compiling import compiled_methods
from driftvote.learn.drift import ddm, eddm
from driftvote.learn.drift.adwin import Adwins, new_adwins
from driftvote.learn.drift.ddm import Ddms
from driftvote.learn.drift.eddm import Eddms
from driftvote.learn.state import Rows, rows

ADWIN, DDM, EDDM = range(3)
DETECTORS = {"adwin": ADWIN, "ddm": DDM, "eddm": EDDM}


class Run:
    """DDM and EDDM start a new run after each alarm."""

    records: float
    errors: float
    alarmed: bool


@compiled_methods
class Detectors(NamedTuple):
    kind: int
    adwins: Adwins
    runs: Rows[Run]
    ddms: Ddms
    eddms: Eddms

    def rises(self, member: int, error: float) -> bool:
        """Add a 0 or a 1. True if the member's error rate is found to have risen."""
        if self.kind == ADWIN:
            return self.adwins.rises(member, error)
        run = self.runs[member]
        if run.alarmed:
            run.records = run.errors = 0.0
        run.records += 1
        run.errors += error
        if self.kind == DDM:
            run.alarmed = self.ddms.rises(member, run.records, run.errors)
        else:
            run.alarmed = error > 0 and self.eddms.rises(member, run.records, run.errors)
        return run.alarmed

    def error_rate(self, member: int) -> float:
        if self.kind == ADWIN:
            return self.adwins.mean(member)
        return self.runs[member].errors / max(self.runs[member].records, 1.0)

    def reset(self, member: int) -> None:
        if self.kind == ADWIN:
            self.adwins.reset(member)
        else:
            self.runs[member].records = self.runs[member].errors = 0.0


def new_detectors(name: str, members: int, delta: float, warning: bool = False) -> Detectors:
    """`delta` sets ADWIN's level. DDM and EDDM have a published one for warnings and for drift."""
    kind = DETECTORS[name]
    return Detectors(
        kind,
        new_adwins(members if kind == ADWIN else 0, delta),
        rows(Run, members),
        Ddms(
            rows(ddm.Lowest, members), ddm.WARNING_DEVIATIONS if warning else ddm.DRIFT_DEVIATIONS
        ),
        Eddms(rows(eddm.Spacing, members), eddm.WARNING_SHARE if warning else eddm.DRIFT_SHARE),
    )
