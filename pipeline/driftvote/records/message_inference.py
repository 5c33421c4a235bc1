"""Infers a schema from a sample of messages, leaving out ids, times and lists."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import msgspec
import pyarrow as pa

from driftvote.errors import DriftvoteError
from driftvote.records.batch import spelling
from driftvote.records.choices import ColumnChoices
from driftvote.records.inference import find_column, infer_schema
from driftvote.records.messages import decode_each, flattened
from driftvote.records.schema import MOST_FEATURES, Schema

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid|key|seq|sequence|offset)$)|[a-z](Id|ID)$")
_TIME_NAME = re.compile(r"(?i:time|date|epoch|created|updated|(^|[\W_])(ts|at)($|[\W_]))|[a-z]At$")
_DATE = re.compile(
    r"\d{4}[-/]\d\d?[-/]\d\d?(?!\d)|\d\d?[-/.]\d\d?[-/.]\d{4}\b|\w{3}, \d\d? \w{3} \d{4}"
)
_EPOCH = re.compile(r"[1-3]\d{9}(\d{3}){0,3}(\.\d+)?")  # seconds to nanoseconds, 2001 to 2096
_ENOUGH = 20  # values, to tell that they never repeat


def objects_in(messages: Sequence[bytes | None]) -> list[dict[str, Any]]:
    found, _ = decode_each(msgspec.json.Decoder(dict[str, Any]), messages)
    return list(map(flattened, found))


def infer_from_messages(
    records: list[dict[str, Any]], labels: list[dict[str, Any]], choices: ColumnChoices, source: str
) -> tuple[Schema, dict[str, str]]:
    """The schema, and why each other field was left out. Labels may supply the target."""
    names = list(dict.fromkeys(name for record in records for name in record))
    if len(names) > 2 * MOST_FEATURES:
        raise DriftvoteError(f"{source} has {len(names):,} different fields, which is too many.")
    known = [*names, *(name for label in labels for name in label)]
    target = find_column(
        choices.target or "", [*dict.fromkeys(known)], source, "Name it with --target."
    )
    columns = {name: [record.get(name) for record in records] for name in names}
    columns[target] = [each.get(target) for each in (*records, *labels)]
    chosen = {
        name.casefold() for name in (target, choices.id or "", *choices.nominal, *choices.ignore)
    }
    left_out, nominal = {}, list(choices.nominal)
    for name, cells in columns.items():
        present = [cell for cell in cells if cell not in (None, "")]
        if name.casefold() in chosen:
            continue
        if reason := _why_left_out(name, present):
            left_out[name] = reason
        elif _ID_NAME.search(name) or any(isinstance(cell, bool) for cell in present):
            nominal.append(name)
    sample = {
        name: pa.array([None if cell is None else spelling(cell) for cell in cells], pa.string())
        for name, cells in columns.items()
        if name not in left_out
    }
    return infer_schema(sample, replace(choices, target=target, nominal=nominal), source), left_out


def _why_left_out(name: str, cells: list[Any]) -> str | None:
    if not cells:
        return "always empty"
    if any(isinstance(cell, list) for cell in cells):
        return "a list"
    texts = list(map(spelling, cells))
    distinct = len(set(texts)) / len(texts)
    rises = len(cells) >= _ENOUGH and all(text.isdigit() and len(text) < 30 for text in texts)
    rises = rises and sum(int(a) < int(b) for a, b in pairwise(texts)) > 0.9 * len(texts)
    if all(map(_DATE.match, texts)) or (
        all(map(_EPOCH.fullmatch, texts)) and (rises or _TIME_NAME.search(name))
    ):
        return "a time"
    is_text = any(isinstance(cell, str) and not _is_number(cell) for cell in cells)
    if (_ID_NAME.search(name) and distinct > 0.5) or (
        len(cells) >= _ENOUGH and distinct > 0.95 and (is_text or rises)
    ):
        return "an id"
    return None


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*", text))
