"""Infers a schema from the first rows of a table."""

import logging
import re
from collections.abc import Collection, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from driftvote.errors import DriftvoteError, suggest
from driftvote.records.cells import not_numbers, tidy, to_numbers
from driftvote.records.choices import ColumnChoices
from driftvote.records.ids_and_times import ID_NAME, why_no_feature
from driftvote.records.schema import Schema

log = logging.getLogger(__name__)

_MOST_FRACTIONAL_CLASSES = 20
_GROUPED = re.compile(r"[-+]?\d{1,3}([\s'\u2019.,])\d{3}(\1\d{3})*([.,]\d+)?")


def find_column(wanted: str, names: Collection[str], source: str, way_out: str) -> str:
    """The column of that name, in another letter case if need be."""
    if wanted in names:
        return wanted
    matches = [name for name in names if name.casefold() == wanted.casefold()]
    if len(matches) == 1:
        return matches[0]
    raise DriftvoteError(f"{source} has no column {wanted!r}. {suggest(wanted, names)} {way_out}")


def decimal_mark(cells: pa.Array) -> str:
    """The mark under which more of these cells are numbers."""
    if not pc.any(pc.match_substring(cells, ",")).as_py():
        return "."
    return "," if not_numbers(cells, ",").sum() < not_numbers(cells, ".").sum() else "."


def infer_schema(
    sample: Mapping[str, pa.Array], choices: ColumnChoices, source: str, declared: Mapping[str, str]
) -> tuple[Schema, dict[str, str]]:
    """The schema, and why each column was left out that the user did not name.

    A column is numeric if it holds only numbers. The target defaults to the last that is kept.
    `declared` has what the format itself says: numeric, nominal, or a reason to leave it out.
    """

    def find(flag: str, *wanted: str | None) -> list[str]:
        return [find_column(n, sample, source, f"Choose one with {flag}.") for n in wanted if n]

    identity, target = find("--id", choices.id), find("--target", choices.target)
    nominal, numeric = find("--nominal", *choices.nominal), find("--numeric", *choices.numeric)
    ignored = {*identity, *find("--ignore", *choices.ignore)}
    left_out = {
        name: reason
        for name in sample
        if name not in (*ignored, *target, *nominal, *numeric)
        and (reason := _why_left_out(name, sample[name], declared.get(name)))
    }
    kept = [name for name in sample if name not in ignored and name not in left_out]
    if len(kept) < 2:
        gone = "".join(f" {name!r} is {why}." for name, why in left_out.items())
        raise DriftvoteError(f"{source} needs a target and at least one feature.{gone}")
    (label,) = target or kept[-1:]
    if not target:
        _check_last_column(sample[label], label, source)
    if label not in nominal and declared.get(label) != "nominal":
        _check_target(sample[label], label, source)
    features = [name for name in kept if name != label]

    def is_nominal(name: str) -> bool:
        if name in (*nominal, *numeric):
            return name in nominal
        if name in declared:
            return declared[name] == "nominal"
        return bool(ID_NAME.search(name)) or _is_text(sample[name], name, source)

    kinds = {name: is_nominal(name) for name in features}
    schema = Schema(
        target=label,
        id=identity[0] if identity else None,
        numeric=tuple(name for name in features if not kinds[name]),
        nominal=tuple(name for name in features if kinds[name]),
    )
    return schema, left_out


def _why_left_out(name: str, cells: pa.Array, declared: str | None) -> str | None:
    if declared not in (None, "numeric", "nominal"):
        return declared
    present = tidy(cells).drop_null()
    has_words = not_numbers(present, decimal_mark(present)).sum() > len(present) / 2
    texts = present.to_pylist()
    return why_no_feature(name, texts, has_words and not all(map(_is_figure, texts)))


def _is_figure(text: str) -> bool:
    """A number with a unit, quotes or separators is a mistake to point out, and no id."""
    return bool(re.fullmatch(r"('?)[-+(]?[$€£¥]?\s?\d[\d\s'\u2019.,]*\s?[%$€£¥]?\)?\1", text))


def _is_text(cells: pa.Array, name: str, source: str) -> bool:
    """A few words among many numbers are more likely mistakes than categories."""
    present = (tidied := tidy(cells)).drop_null()
    is_word = not_numbers(present, decimal_mark(present))
    if not is_word.any():
        return False
    words, numbers = present.filter(is_word).to_pylist(), present.filter(~is_word)
    found = f"{words[0]!r} in row {pc.index(tidied, words[0]).as_py() + 1}"
    way_out = f"read the column as categories with --nominal {name}."
    if all(map(_GROUPED.fullmatch, words)):
        raise DriftvoteError(
            f"{source}: the column {name!r} holds {found}, which looks like a number with "
            f"thousands separators. Name the decimal mark with --decimal, or {way_out}"
        )
    if len(words) <= len(numbers) or all(map(_is_figure, words)):
        raise DriftvoteError(
            f"{source}: the column {name!r} holds mostly numbers, but also {found}. "
            f"Mend the value, or {way_out}"
        )
    return True


def _check_last_column(cells: pa.Array, name: str, source: str) -> None:
    """One that is nearly empty, or always the same, more likely holds remarks than classes."""
    filled = tidy(cells).drop_null()
    place, rows = f"{source}: the last column, {name!r},", f"the first {len(cells):,} rows"
    way_out = "Name the one to predict with --target."
    if 0 < 10 * len(filled) < len(cells):
        raise DriftvoteError(f"{place} is filled in only {len(filled)} of {rows}. {way_out}")
    if len(filled.unique()) < min(len(cells), 2):  # no error, since a file may be sorted by class
        log.warning("%s does not vary in %s, and may not be the target. %s", place, rows, way_out)


def _check_target(cells: pa.Array, name: str, source: str) -> None:
    distinct = tidy(cells).drop_null().unique()
    mark = decimal_mark(distinct)
    if not_numbers(distinct, mark).any():
        return
    numbers = to_numbers(distinct, mark)
    has_fractions = (numbers != np.round(numbers)).any()
    is_many = len(distinct) > min(_MOST_FRACTIONAL_CLASSES, max(len(cells) / 2, 4))
    if (has_fractions and is_many) or 2 * len(distinct) > max(len(cells), 400):
        raise DriftvoteError(
            f"{source}: the target {name!r} looks continuous, with {len(distinct)} different "
            f"numbers in {len(cells)} rows. Choose a column of classes with --target."
        )
