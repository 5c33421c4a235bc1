"""Reads JSON Lines, just as a pipeline reads messages."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from driftvote.errors import DriftvoteError
from driftvote.records.batch import Batch
from driftvote.records.choices import ColumnChoices
from driftvote.records.files.json_keys import OtherKeys
from driftvote.records.files.opening import DataFile
from driftvote.records.json_objects import any_object, decode_each, flattened, objects_in
from driftvote.records.message_inference import infer_from_messages
from driftvote.records.messages import JsonRecords
from driftvote.records.schema import SAMPLE_ROWS, Schema

_BLOCK_BYTES = 2_000_000


class JsonLinesFile:
    def __init__(self, file: DataFile, chosen: Schema | ColumnChoices, as_written: bool) -> None:
        self._file = file
        self.left_out: dict[str, str] = {}
        if isinstance(chosen, Schema):
            self.schema, self._keys = chosen, OtherKeys(file.name, chosen, None, as_written)
            return
        lines = chain.from_iterable(block.items() for block in self._blocks())
        sample = dict(islice(lines, SAMPLE_ROWS))
        records = self._records_in(sample, chosen)
        self.schema, self.left_out = infer_from_messages(records, [], chosen, file.name)
        self._keys = OtherKeys(file.name, self.schema, set().union(*records), as_written)
        self._keys.check(sample)  # in which two spellings of a key would each be a feature

    @property
    def progress(self) -> float:
        return self._file.progress

    def batches(self) -> Iterator[Batch]:
        """A line with a key not met before fails the first reading, so the rest cost no check."""
        usual, lenient = JsonRecords(self.schema, self._keys.harmless), JsonRecords(self.schema)
        for block in self._blocks():
            numbers, lines = list(block), list(block.values())
            batch, unusual = usual.decode(lines)
            if unusual:
                batch, faults = lenient.decode(lines)
                self._refuse(numbers, faults)
                self._keys.check({numbers[n]: lines[n] for n in sorted(unusual)})
                usual = JsonRecords(self.schema, self._keys.harmless)
            yield batch

    def _records_in(self, sample: dict[int, bytes], choices: ColumnChoices) -> list[dict[str, Any]]:
        """With an empty field for each that a flag names and that only later lines have."""
        objects, faults = decode_each(any_object, list(sample.values()))
        self._refuse(list(sample), faults)
        records = list(map(flattened, objects))
        most = max(map(len, records))
        last_fields = {next(reversed(each), "") for each in records if len(each) == most}
        if choices.target is None and len(last_fields) > 1:
            raise DriftvoteError(
                f"The fields of {self._file.name} vary in order. Name one with --target."
            )
        absent = choices.names() - {key.casefold() for key in set().union(*records)}
        return records + [{name: None} for name in self._further_down(absent)]

    def _further_down(self, wanted: set[str]) -> list[str]:
        """The file's spelling of each of these names that it has at all."""
        found: dict[str, str] = {}
        for block in self._blocks() if wanted else ():
            keys = sorted(set().union(*objects_in(list(block.values()))))
            found = {key.casefold(): key for key in keys if key.casefold() in wanted} | found
            if found.keys() == wanted:
                break
        return sorted(found.values())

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
