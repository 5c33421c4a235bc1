"""Checks users' settings against typed classes, with errors that name the setting."""

import re
from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from driftvote.errors import DriftvoteError, suggest

T = TypeVar("T")


def convert(settings: Mapping[str, Any], kind: type[T], place: str) -> T:
    """Numbers may be given as text."""
    _check_names(settings, inspect.type_info(kind), place)
    try:
        return msgspec.convert(settings, kind, strict=False)
    except msgspec.ValidationError as error:
        problem, _, path = str(error).partition(" - at `$.")
        where = f"{place}: {path.rstrip('`')}" if path else place
        raise DriftvoteError(f"{where}: {problem.replace('`', '')}.") from None
    except DriftvoteError as error:
        raise DriftvoteError(f"{place}: {error}") from None


def _check_names(value: Any, kind: inspect.Type, place: str) -> None:
    """Find mistyped keys, choices and names, for which msgspec would offer nothing better."""
    match kind:
        case inspect.Metadata(inspect.StrType(pattern=str(pattern)), dict(about)):
            if not re.search(pattern, str(value)):
                raise DriftvoteError(f"{place}: Expected {about['description']}, not {value!r}.")
        case inspect.Metadata():
            _check_names(value, kind.type, place)
        case inspect.UnionType():
            for option in kind.types:
                _check_names(value, option, place)
        case inspect.LiteralType() if value not in kind.values:
            choices = map(str, kind.values)
            raise DriftvoteError(f"{place} cannot be {value!r}. {suggest(str(value), choices)}")
        case inspect.StructType() | inspect.DataclassType() if isinstance(value, Mapping):
            known = {field.encode_name: field.type for field in kind.fields}
            for key, inner in value.items():
                if key not in known:
                    raise DriftvoteError(f"{place} has no setting {key!r}. {suggest(key, known)}")
                _check_names(inner, known[key], f"{place}: {key}")
