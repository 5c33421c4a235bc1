"""Which runs each study makes, with its paper's settings."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

BAGGINGS = {"online-bagging": "poisson=1", "leveraging-bagging": "poisson=2"}
BASES = {
    "adaptive-tree": "split_confidence=0.01,leaves=naive-bayes",
    "naive-bayes": "leaves=naive-bayes",
    "mlp": "hidden=10",
}
VOTES = "majority", "static", "dynamic"
RIVALS = {
    "dwm (naive Bayes)": "dwm",
    "dwm (trees)": "dwm:base=hoeffding-tree",
    "awe (naive Bayes)": "awe:base=naive-bayes",
    "awe (trees)": "awe",
    "online-boosting": "online-boosting",
    "online-bagging": "online-bagging",
    "arf": "arf",
    "kue": "kue",
}

_FIRST_STREAMS = """rbf-gradual rbf-blips hyperplane-slow hyperplane-fast sea-sudden led-fast
    led-stable random-tree-recurring waveform-drift"""
_SECOND_STREAMS = """agrawal-abrupt agrawal-gradual sea-sudden sea-gradual stagger led-fast
    mixed-balanced mixed-imbalanced rbf rbf-drift waveform waveform-drift"""
_MOA, _UCI, _OPENML = "MOA's data sets page", "the UCI repository", "OpenML"
_FIRST_SETS = {"covertype": _UCI, "electricity": _MOA, "poker": _MOA}
_SECOND_SETS = {
    **dict.fromkeys(["electricity", "airlines"], _MOA),
    **dict.fromkeys(["kdd99", "covertype", "shuttle", "connect4"], _UCI),
    "powersupply": "X. Zhu's Stream Data Mining Repository",
    **{f"bng-{name}": _OPENML for name in ("bridges", "hepatitis", "lymph", "zoo")},
}


class Entry(NamedTuple):
    """One model of a study, on each of its sets."""

    group: str  # entries of one group and level are compared with each other
    name: str
    level: float  # what the study varies: a size, a share of noise or a chunk's length
    spec: str
    noise: float = 0.0


class Plan(NamedTuple):
    streams: list[str]
    real_sets: dict[str, str]  # with where to get each
    entries: list[Entry]
    rows: int


def plan_of(study: str, quick: bool) -> Plan:
    if study == "ddcw":
        entries = list(_ddcw_entries())
        return Plan(_SECOND_STREAMS.split(), _SECOND_SETS, entries, 50_000 if quick else 1_000_000)
    if study == "noise":
        entries = [each for step in range(11) for each in _abstaining_entries(10, step / 20, True)]
    else:
        sizes = (5, 10, 25, 50) if quick else range(5, 51, 5)
        entries = [each for size in sizes for each in _abstaining_entries(size, 0.0, False)]
    return Plan(_FIRST_STREAMS.split(), _FIRST_SETS, entries, 6000 if quick else 1_000_000)


def _abstaining_entries(size: int, noise: float, by_noise: bool) -> Iterator[Entry]:
    for bagging, base, vote in product(BAGGINGS, BASES, VOTES):
        spec = f"{bagging}:{BAGGINGS[bagging]},base={base},{BASES[base]},vote={vote},size={size}"
        yield Entry(f"{bagging} of {base}", vote, noise if by_noise else size, spec, noise)


def _ddcw_entries() -> Iterator[Entry]:
    for period in (100, 200, 300, 400, 500, 1000):
        for name, diversity in (("with diversity", True), ("without", False)):
            yield Entry("chunks", name, period, f"ddcw:period={period},diversity={diversity}")
    own = {"ddcw": "ddcw", "ddcw (trees)": "ddcw:base=hoeffding-tree"}
    for name, spec in (own | RIVALS).items():
        yield Entry("rivals", name, 1000, spec)
