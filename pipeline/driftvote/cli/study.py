from pathlib import Path
from typing import Literal

from driftvote.errors import needing_extra


def study(
    name: Literal["abstaining", "noise", "ddcw"],
    /,
    *,
    data: Path | None = None,
    quick: bool = False,
    out: Path = Path("studies"),
) -> None:
    """Run a paper's experiments on all cores, to a CSV and a report. Run it again to go on.

    Parameters
    ----------
    name
        The first paper's abstaining or noise experiments, or the second's.
    data
        A folder with the real sets, such as electricity.csv.gz.
    quick
        A few minutes on short streams, in place of hours.
    out
        The folder to write to.
    """
    from driftvote.cli.printing import count_along, note
    from driftvote.runs.studies.plans import plan_of
    from driftvote.runs.studies.running import Study

    with needing_extra("study"):
        from driftvote.runs.studies.pages import describe_lacking, write_study

    stem = out / (f"{name}-quick" if quick else name)
    table, page = stem.with_suffix(".csv"), stem.with_suffix(".html")
    runs = Study(plan_of(name, quick), data, table)
    if runs.lacking:
        note(describe_lacking(runs.lacking))
    out.mkdir(parents=True, exist_ok=True)
    note(f"{runs.size:,} runs, of which {len(runs.results()):,} are done.")
    count_along(runs.run(), runs.size, "runs")
    write_study(name, runs.results(), runs.lacking, page)
    note(f"Wrote {table} and {page}.")
