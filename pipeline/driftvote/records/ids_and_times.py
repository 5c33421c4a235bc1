"""Tells ids and times from features. A model would only learn them by heart."""

import re
from itertools import pairwise

ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid|key|seq|index|offset)$)|[a-z](Id|ID)$")

_TIME_NAME = re.compile(r"(?i:time|date|epoch|created|updated|(^|[\W_])(ts|at)($|[\W_]))|[a-z]At$")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    r"(?i)(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d{4}|\d\d)|\d\d?:\d\d"
    rf"|([a-z]+, )?(\d\d?[- ]{_MONTH}[- ]|{_MONTH} \d\d?,? )(\d{{4}}|\d\d))($|[T :])"
)
_EPOCH = re.compile(r"[1-3]\d{9}(\d{3}){0,3}(\.\d+)?")  # seconds to nanoseconds, 2001 to 2096
_ENOUGH = 20  # values, to tell that they never repeat


def why_no_feature(name: str, values: list[str], are_words: bool) -> str | None:
    if not values:
        return None
    distinct = len(set(values)) / len(values)
    are_whole = len(values) >= _ENOUGH and all(
        text.isdecimal() and len(text) < 30 for text in values
    )
    rises = are_whole and sum(int(a) < int(b) for a, b in pairwise(values)) > 0.9 * len(values)
    is_epoch = all(map(_EPOCH.fullmatch, values)) and (rises or _TIME_NAME.search(name))
    if is_epoch or all(map(_DATE.match, values)):
        return "a time"
    never_repeats = len(values) >= _ENOUGH and distinct > 0.95 and (are_words or rises)
    return "an id" if never_repeats or (ID_NAME.search(name) and distinct > 0.5) else None
