"""Which fields of a record are features, and which is the target."""

from collections import Counter

import msgspec

from driftvote.errors import DriftvoteError

MOST_FEATURES = 10_000
LONGEST_PATH = 32
SAMPLE_ROWS = 1000  # from which every interface infers a schema


class Schema(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    target: str
    id: str | None = None
    numeric: tuple[str, ...] = ()
    nominal: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not 0 < len(self.features) <= MOST_FEATURES:
            raise DriftvoteError(
                f"A schema needs 1 to {MOST_FEATURES:,} features, not {len(self.features):,}."
            )
        if deep := [name for name in self.fields if name.count(".") >= LONGEST_PATH]:
            raise DriftvoteError(f"The field {deep[0]!r} has more than {LONGEST_PATH} parts.")
        name, count = Counter(self.fields).most_common(1)[0]
        if count > 1:
            raise DriftvoteError(f"The schema uses the field {name!r} twice.")

    @property
    def features(self) -> tuple[str, ...]:
        return self.numeric + self.nominal

    @property
    def fields(self) -> tuple[str, ...]:
        """In the order in which they are written: the id, the features, the target."""
        return (*([] if self.id is None else [self.id]), *self.features, self.target)

    def describe(self) -> str:
        kinds = {"numeric": self.numeric, "nominal": self.nominal}
        parts = [f"{len(names)} {kind} ({_some(names)})" for kind, names in kinds.items() if names]
        identity = "" if self.id is None else f"; id {self.id!r}"
        return f"target {self.target!r}{identity}; features: {' and '.join(parts)}"


def _some(names: tuple[str, ...]) -> str:
    shown = [name if name.isprintable() else repr(name) for name in names[:8]]
    return ", ".join(shown + ["..."] * (len(names) > 8))
