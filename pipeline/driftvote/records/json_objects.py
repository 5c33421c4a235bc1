"""Reads JSON objects, one a message, within limits. One that is bad spoils no other."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import msgspec
import numpy as np

LONGEST_MESSAGE = 900_000  # bytes; with its key, a copy still fits Kafka's default 1 MB
DEEPEST_NESTING = 250

any_object = msgspec.json.Decoder(dict[str, Any]).decode

_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_NON_FINITE = re.compile(_STRING.pattern + rb"|(?P<word>NaN|-?Infinity)", re.DOTALL)
_UNREADABLE = msgspec.DecodeError, UnicodeDecodeError, RecursionError, TypeError


def decode_each(
    decode: Callable[[bytes], Any], messages: Sequence[bytes | None]
) -> tuple[list[Any], dict[int, str]]:
    """The messages that can be read, and by position the reason why each other one cannot."""
    refused = {
        position: reason
        for position, message in enumerate(messages)
        if message and len(message) > 2 * DEEPEST_NESTING and (reason := _past_a_limit(message))
    }
    decoded: list[Any] = []
    faults: dict[int, str] = {}
    remaining = iter(
        [b"" if n in refused else m for n, m in enumerate(messages)] if refused else messages
    )
    while True:
        try:
            decoded.extend(map(decode, remaining))  # type: ignore[arg-type]
        except _UNREADABLE as error:
            position = len(decoded) + len(faults)
            try:
                decoded.append(decode(_with_nulls(messages[position], error)))
            except _UNREADABLE as last:
                faults[position] = str(last) if messages[position] else "The message has no value."
        else:
            return decoded, faults | refused


def _with_nulls(message: bytes | None, error: Exception) -> bytes:
    """JSON has no NaN or Infinity, but Python and others write them."""
    if not message or "invalid character" not in str(error):
        raise error
    return _NON_FINITE.sub(lambda found: b"null" if found["word"] else found[0], message)


def _past_a_limit(message: bytes) -> str | None:
    if len(message) > LONGEST_MESSAGE:
        return f"The message is over {LONGEST_MESSAGE:,} bytes."
    is_flat = message.find(b"[") == message.find(b"{", 1)  # finding is faster than counting
    if not is_flat and message.count(b"{") + message.count(b"[") > DEEPEST_NESTING:
        marks = np.frombuffer(_STRING.sub(b"", message), np.uint8)
        steps = np.isin(marks, list(b"{[")).astype(int) - np.isin(marks, list(b"}]"))
        if steps.cumsum().max(initial=0) > DEEPEST_NESTING:
            return f"The message is nested more than {DEEPEST_NESTING} deep."
    return None


def flattened(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """By dotted path."""
    if not prefix and dict not in map(type, record.values()):
        return record
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= flattened(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat


def objects_in(messages: Sequence[bytes | None]) -> list[dict[str, Any]]:
    """Those that can be read, flattened."""
    return list(map(flattened, decode_each(any_object, messages)[0]))
