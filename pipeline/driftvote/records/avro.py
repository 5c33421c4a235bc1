"""Turns Avro messages of a Schema Registry into JSON, which the rest of the pipeline reads."""

import io
from collections.abc import Sequence
from typing import Any

import fastavro
import msgspec
from confluent_kafka.schema_registry import SchemaRegistryClient, SchemaRegistryError

from driftvote.errors import DriftvoteError

_NO_SUCH_SCHEMA = 40403
_encoder = msgspec.json.Encoder(decimal_format="number")


class AvroMessages:
    """A registry that fails is an error, not a dead letter: the message may well be sound."""

    def __init__(self, client_settings: dict[str, Any]) -> None:
        self._url, self._client = client_settings["url"], SchemaRegistryClient(client_settings)
        self._schemas: dict[int, Any] = {}  # parsed, or the reason why not

    def to_json(self, values: Sequence[bytes | None]) -> tuple[list[bytes | None], dict[int, str]]:
        """Messages that do not start like Avro pass unchanged."""
        texts, faults = list(values), {}
        for position, value in enumerate(values):
            if value and value[0] == 0 and len(value) >= 5:
                schema = self._schema(int.from_bytes(value[1:5]))
                try:
                    if isinstance(schema, ValueError):
                        raise ValueError(*schema.args)
                    record = fastavro.schemaless_reader(io.BytesIO(value[5:]), schema)
                    texts[position] = _encoder.encode(record)
                except Exception as error:  # fastavro raises whatever the bytes lead it to
                    faults[position] = f"The Avro cannot be read: {error or type(error).__name__}"
        return texts, faults

    def _schema(self, number: int) -> Any:
        if number not in self._schemas:
            try:
                self._schemas[number] = self._fetch(number)
            except Exception as error:  # the client passes on its HTTP library's errors
                raise DriftvoteError(
                    f"The Schema Registry at {self._url} did not give schema {number}: {error}"
                ) from None
        return self._schemas[number]

    def _fetch(self, number: int) -> Any:
        try:
            registered = self._client.get_schema(number)
        except SchemaRegistryError as error:
            if error.error_code != _NO_SUCH_SCHEMA:
                raise
            return ValueError(f"the registry has no schema {number}")
        if registered.schema_type not in (None, "AVRO"):
            return ValueError(f"schema {number} is {registered.schema_type}")
        return self._parse(registered, {})

    def _parse(self, registered: Any, named: dict[str, Any]) -> Any:
        for reference in registered.references or []:
            if reference.name not in named:
                version = self._client.get_version(reference.subject, reference.version)
                self._parse(version.schema, named)
        return fastavro.parse_schema(msgspec.json.decode(registered.schema_str), named)
