"""What users say about a source, on the command line or in a config."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

import driftgen
from driftvote.defaults import DEFAULT_SEED

STREAM_ROWS = 100_000

Seed = Annotated[int, Meta(ge=0, description="Fixes every random draw.")]


class SourceChoice(Struct, frozen=True, forbid_unknown_fields=True):
    source: str
    rows: Annotated[int, Meta(ge=1)] | None = None  # a whole file, or STREAM_ROWS of a stream
    noise: Annotated[float, Meta(ge=0, le=1)] = 0.0
    seed: Seed = DEFAULT_SEED
    label_noise: Annotated[float, Meta(ge=0, le=1)] | None = None  # a stream's own if not given
    imbalance: Annotated[float, Meta(gt=0, lt=1)] | None = None
    no_header: bool = False
    decimal: Literal[".", ","] | None = None  # inferred if not given
    as_written: bool = False  # else spellings of one word are one category

    def drift_points(self) -> list[int]:
        """Known only for a named stream."""
        if self.is_file:
            return []
        return driftgen.named_stream(self.source, self.rows or STREAM_ROWS, self.seed).drift_points

    def stream_changes(self) -> dict[str, Any]:
        given = {"label_noise": self.label_noise, "imbalance": self.imbalance}
        return {key: value for key, value in given.items() if value is not None}

    @property
    def is_file(self) -> bool:
        return self.source not in driftgen.STREAMS


@dataclass(frozen=True)
class ColumnChoices:
    """Whatever is not said here is inferred."""

    target: str | None = None
    id: str | None = None
    nominal: Sequence[str] = ()
    ignore: Sequence[str] = ()
    numeric: Sequence[str] = ()

    def names(self) -> set[str]:
        """All that were given, in one letter case."""
        given = self.target, self.id, *self.nominal, *self.ignore, *self.numeric
        return {name.casefold() for name in given if name}
