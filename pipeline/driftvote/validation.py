"""Checks users' settings against typed classes, with errors that name the setting."""

import re
from collections.abc import Mapping
from dataclasses import fields
from functools import cache
from typing import Any, TypeVar, get_type_hints

import msgspec
import numpy as np
from msgspec import inspect

from driftvote.errors import DriftvoteError, suggest

T = TypeVar("T")


def convert(settings: Mapping[str, Any], kind: type[T], place: str) -> T:
    """Numbers may be given as text."""
    check_names(settings, kind, place)
    try:
        return msgspec.convert(settings, kind, strict=False)
    except msgspec.ValidationError as error:
        problem, _, path = str(error).partition(" - at `$.")
        where = f"{place}: {path.rstrip('`')}" if path else place
        raise DriftvoteError(f"{where}: {problem.replace('`', '')}.") from None
    except DriftvoteError as error:
        raise DriftvoteError(f"{place}: {error}") from None


def check_names(settings: Mapping[str, Any], kind: type, place: str) -> None:
    _check_names(settings, _type_info(kind), place)


def check_fields(settings: Any, place: str) -> None:
    """Check a frozen dataclass against its annotations, and give each field its exact type."""
    given = {field.name: getattr(settings, field.name) for field in fields(settings)}
    plain = {key: v.item() if isinstance(v, np.generic) else v for key, v in given.items()}
    checked = convert(plain, _twin(settings.__class__), place)
    vars(settings).update(msgspec.structs.asdict(checked))


@cache
def _twin(kind: Any) -> type[msgspec.Struct]:
    """A struct with a dataclass's fields. Converting to the class itself would call this again."""
    hints = get_type_hints(kind, include_extras=True)
    return msgspec.defstruct("Twin", [(field.name, hints[field.name]) for field in fields(kind)])


_type_info = cache(inspect.type_info)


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
        case inspect.LiteralType() if value is not None and value not in kind.values:
            choices = map(str, kind.values)
            raise DriftvoteError(f"{place} cannot be {value!r}. {suggest(str(value), choices)}")
        case inspect.StructType() | inspect.DataclassType() if isinstance(value, Mapping):
            known = {field.encode_name: field.type for field in kind.fields}
            for key, inner in value.items():
                if key not in known:
                    raise DriftvoteError(f"{place} has no setting {key!r}. {suggest(key, known)}")
                _check_names(inner, known[key], f"{place}: {key}")
