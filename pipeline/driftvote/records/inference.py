"""Infers a schema from the first rows of a table."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from driftvote.errors import DriftvoteError, suggest
from driftvote.records.cells import not_numbers, tidy, to_numbers
from driftvote.records.choices import ColumnChoices
from driftvote.records.schema import Schema

_MOST_FRACTIONAL_CLASSES = 20
_GROUPED = re.compile(r"[-+]?\d{1,3}([\s'\u2019.,])\d{3}(\1\d{3})*([.,]\d+)?")


def find_column(wanted: str, names: Sequence[str], source: str, way_out: str) -> str:
    """The column of that name, in another letter case if need be."""
    matches = [name for name in names if name.casefold() == wanted.casefold()]
    if wanted in matches or len(matches) == 1:
        return wanted if wanted in matches else matches[0]
    raise DriftvoteError(f"{source} has no column {wanted!r}. {suggest(wanted, names)} {way_out}")


def decimal_mark(cells: pa.Array) -> str:
    """The mark under which more of these cells are numbers."""
    return "," if not_numbers(cells, ",").sum() < not_numbers(cells, ".").sum() else "."


def infer_schema(sample: Mapping[str, pa.Array], choices: ColumnChoices, source: str) -> Schema:
    """A column is numeric if it holds only numbers. The target defaults to the last column."""
    names = list(sample)

    def find(name: str, flag: str) -> str:
        return find_column(name, names, source, f"Choose one with {flag}.")

    identity = None if choices.id is None else find(choices.id, "--id")
    nominal = {find(name, "--nominal") for name in choices.nominal}
    ignored = {identity, *(find(name, "--ignore") for name in choices.ignore)}
    kept = [name for name in names if name not in ignored]
    if len(kept) < 2:
        raise DriftvoteError(f"{source} needs a target and at least one feature.")
    target = kept[-1] if choices.target is None else find(choices.target, "--target")
    if target not in nominal:
        _check_target(sample[target], target, source)
    features = [name for name in kept if name != target]
    nominal |= {
        name for name in features if name not in nominal and _is_text(sample[name], name, source)
    }
    return Schema(
        target=target,
        id=identity,
        numeric=tuple(name for name in features if name not in nominal),
        nominal=tuple(name for name in features if name in nominal),
    )


def _is_text(cells: pa.Array, name: str, source: str) -> bool:
    """A few words among many numbers are more likely mistakes than categories."""
    present = tidy(cells).drop_null()
    is_word = not_numbers(present, decimal_mark(present))
    words, numbers = present.filter(is_word), present.filter(~is_word)
    if len(words) and all(map(_GROUPED.fullmatch, words.to_pylist())):
        raise DriftvoteError(
            f"{source}: the column {name!r} holds {words[0].as_py()!r}, which looks like a number "
            "with thousands separators. Save the file without them, or read the column as "
            f"categories with --nominal {name}."
        )
    if 0 < len(words) <= len(numbers):
        raise DriftvoteError(
            f"{source}: the column {name!r} holds mostly numbers, but also {words[0].as_py()!r}. "
            f"Mend the value, or read the column as categories with --nominal {name}."
        )
    return len(words) > 0


def _check_target(cells: pa.Array, name: str, source: str) -> None:
    distinct = tidy(cells).drop_null().unique()
    mark = decimal_mark(distinct)
    if len(distinct) > _MOST_FRACTIONAL_CLASSES and not not_numbers(distinct, mark).any():
        numbers = to_numbers(distinct, mark)
        if (numbers != np.round(numbers)).any() or 2 * len(distinct) > max(len(cells), 400):
            raise DriftvoteError(
                f"{source}: the target {name!r} looks continuous, with {len(distinct)} different "
                f"numbers in {len(cells)} rows. Choose a column of classes with --target."
            )
