"""Infers a schema from a sample of JSON messages."""

from typing import Any

import pyarrow as pa

from driftvote.errors import DriftvoteError
from driftvote.records.batch import spelling
from driftvote.records.choices import ColumnChoices
from driftvote.records.inference import infer_schema
from driftvote.records.schema import MOST_FEATURES, Schema


def infer_from_messages(
    records: list[dict[str, Any]], labels: list[dict[str, Any]], choices: ColumnChoices, source: str
) -> tuple[Schema, dict[str, str]]:
    """The schema, and why each other field was left out. Labels may supply the target."""
    fullest = max(records, key=len, default={})
    others = dict.fromkeys(name for record in records for name in record if name not in fullest)
    if len(fullest) + len(others) > 2 * MOST_FEATURES:
        raise DriftvoteError(f"{source} has more than {2 * MOST_FEATURES:,} different fields.")
    columns = {name: [record.get(name) for record in records] for name in (*others, *fullest)}
    for name in {name for label in labels for name in label}:
        if name.casefold() == (choices.target or "").casefold():
            columns[name] = [each.get(name) for each in (*records, *labels)]
    sample = {
        name: pa.array([None if cell is None else spelling(cell) for cell in cells], pa.string())
        for name, cells in columns.items()
    }
    declared = {name: kind for name, cells in columns.items() if (kind := _kind(cells))}
    return infer_schema(sample, choices, source, declared)


def _kind(cells: list[Any]) -> str | None:
    kinds = set(map(type, cells)) - {type(None)}
    if list in kinds:
        return "a list"
    if bool in kinds:
        return "nominal"
    return None if kinds else "always empty"
