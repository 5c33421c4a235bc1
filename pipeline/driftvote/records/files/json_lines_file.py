"""Reads JSON Lines, just as a pipeline reads messages."""

from collections.abc import Iterator
from itertools import islice

from driftvote.errors import DriftvoteError
from driftvote.records.batch import Batch
from driftvote.records.choices import ColumnChoices
from driftvote.records.files.opening import DataFile
from driftvote.records.json_objects import ANY_OBJECT, decode_each, objects_in
from driftvote.records.message_inference import infer_from_messages
from driftvote.records.messages import JsonRecords
from driftvote.records.schema import SAMPLE_ROWS, Schema

_BLOCK_BYTES = 2_000_000


class JsonLinesFile:
    def __init__(self, file: DataFile, chosen: Schema | ColumnChoices) -> None:
        self._file = file
        self.left_out: dict[str, str] = {}
        if isinstance(chosen, ColumnChoices):
            sample = dict(
                islice((pair for block in self._blocks() for pair in block.items()), SAMPLE_ROWS)
            )
            _, faults = decode_each(ANY_OBJECT, list(sample.values()))
            self._refuse(list(sample), faults)
            records = objects_in(list(sample.values()))
            last_fields = {
                next(reversed(each), "") for each in records if len(each) == max(map(len, records))
            }
            if chosen.target is None and len(last_fields) > 1:
                raise DriftvoteError(
                    f"The fields of {file.name} vary in order. Name one with --target."
                )
            chosen, self.left_out = infer_from_messages(records, [], chosen, file.name)
        self.schema = chosen

    @property
    def progress(self) -> float:
        return self._file.progress

    def batches(self) -> Iterator[Batch]:
        records = JsonRecords(self.schema)
        for block in self._blocks():
            batch, faults = records.decode(list(block.values()))
            self._refuse(list(block), faults)
            yield batch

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

    def _refuse(self, numbers: list[int], faults: dict[int, str]) -> None:
        if faults:
            first = min(faults)
            raise DriftvoteError(
                f"{self._file.name}, line {numbers[first]}: {faults[first].rstrip('.')}. "
                "Each line is one JSON object; --nominal reads a field as categories."
            )
