"""Reads JSON Lines, just as a pipeline reads messages."""

from collections.abc import Iterator
from itertools import chain, compress, islice

from driftvote.errors import DriftvoteError
from driftvote.records.batch import MISSING, Batch
from driftvote.records.choices import ColumnChoices
from driftvote.records.files.opening import DataFile
from driftvote.records.json_objects import ANY_OBJECT, decode_each, flattened
from driftvote.records.message_inference import infer_from_messages
from driftvote.records.messages import JsonRecords
from driftvote.records.schema import SAMPLE_ROWS, Schema

_BLOCK_BYTES = 2_000_000


class JsonLinesFile:
    def __init__(self, file: DataFile, chosen: Schema | ColumnChoices, as_written: bool) -> None:
        self._file, self._as_written = file, as_written
        self.left_out: dict[str, str] = {}
        if isinstance(chosen, ColumnChoices):
            chosen, self.left_out = self._infer(chosen)
        self.schema = chosen

    @property
    def progress(self) -> float:
        return self._file.progress

    def batches(self) -> Iterator[Batch]:
        records = JsonRecords(self.schema)
        for block in self._blocks():
            batch, faults = records.decode(list(block.values()))
            self._refuse(list(block), faults)
            if not self._as_written:
                self._check_keys(block, batch)
            yield batch

    def _infer(self, choices: ColumnChoices) -> tuple[Schema, dict[str, str]]:
        lines = chain.from_iterable(block.items() for block in self._blocks())
        sample = dict(islice(lines, SAMPLE_ROWS))
        objects, faults = decode_each(ANY_OBJECT, list(sample.values()))
        self._refuse(list(sample), faults)
        records = list(map(flattened, objects))
        most = max(map(len, records))
        last_fields = {next(reversed(each), "") for each in records if len(each) == most}
        if choices.target is None and len(last_fields) > 1:
            raise DriftvoteError(
                f"The fields of {self._file.name} vary in order. Name one with --target."
            )
        return infer_from_messages(records, [], choices, self._file.name)

    def _blocks(self) -> Iterator[dict[int, bytes]]:
        """The lines that are not blank, by their numbers."""
        with self._file.lines() as lines:
            block, size = {}, 0
            for number, line in enumerate(lines, 1):
                if not line.isspace():
                    block[number], size = line.encode(), size + len(line)
                if size > _BLOCK_BYTES:
                    self._file.note_progress()
                    yield block
                    block, size = {}, 0
            if block:
                yield block

    def _check_keys(self, block: dict[int, bytes], batch: Batch) -> None:
        """A field under another spelling of its key would pass for a missing value."""
        has_gaps = batch.present_features() < len(self.schema.features)
        suspects = list(compress(block, has_gaps | (batch.labels.codes == MISSING)))
        records, _ = decode_each(ANY_OBJECT, [block[number] for number in suspects])
        fields = {_folded(field): field for field in self.schema.fields}
        for key in set().union(*records):
            if (field := fields.get(_folded(key), key)) != key:
                for number, record in zip(suspects, records, strict=True):
                    if key in record and field not in record:
                        raise DriftvoteError(
                            f"{self._file.name}, line {number} has the key {key!r} in place of "
                            f"{field!r}. Mend it, or tell them apart with --as-written."
                        )

    def _refuse(self, numbers: list[int], faults: dict[int, str]) -> None:
        if faults:
            first = min(faults)
            raise DriftvoteError(
                f"{self._file.name}, line {numbers[first]}: {faults[first].rstrip('.')}. "
                "Each line is one JSON object; --nominal reads a field as categories."
            )


def _folded(key: str) -> str:
    return key.strip().casefold()
