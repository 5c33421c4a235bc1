"""A model as bytes: named arrays and a JSON header in a safetensors container."""

import hashlib
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import msgspec
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from driftvote.errors import DriftvoteError
from driftvote.learn.sizing import without_spare_room
from driftvote.learn.soundness import is_sound
from driftvote.learn.state import Shape, copy_state, named_arrays
from driftvote.models.model import Model
from driftvote.models.settings import Settings
from driftvote.models.vocabulary import Category, Vocabulary
from driftvote.records.batch import Value
from driftvote.records.schema import Schema

FORMAT_VERSION = 1

Configure = Callable[[str, dict[str, Any]], Settings]
"""Makes settings from a model's name and their values."""


class _Versioned(msgspec.Struct):
    format_version: int


class _Header(_Versioned):
    model: str
    settings: dict[str, Any]
    schema: Schema
    classes: list[Value]
    expected_classes: list[Value]
    categories: list[Category]
    records: int
    seconds: float
    shape: dict[str, int]


def dump_model(model: Model) -> bytes:
    shape = without_spare_room(model.learner, model.shape)
    trimmed = model.settings.build(shape)
    copy_state(model.learner, trimmed)
    header = _Header(
        format_version=FORMAT_VERSION,
        model=model.settings.name,
        settings=asdict(model.settings),
        schema=model.schema,
        classes=model.vocabulary.classes,
        expected_classes=model.expected_classes,
        categories=model.vocabulary.categories,
        records=model.records,
        seconds=model.seconds,
        shape={axis: getattr(shape, axis) for axis in Shape._field_defaults},
    )
    arrays = {name: np.ascontiguousarray(array) for name, array in named_arrays(trimmed)}
    arrays["header"] = np.frombuffer(msgspec.json.encode(header), np.uint8)
    return safetensors.numpy.save(arrays | {"checksum": _checksum(arrays)})


def load_model(data: bytes, configure: Configure) -> Model:
    try:
        return _load(data, configure)
    except (safetensors.SafetensorError, KeyError, IndexError, ValueError) as error:
        raise DriftvoteError(f"This is not a whole driftvote model: {error}.") from None


def _load(data: bytes, configure: Configure) -> Model:
    arrays = safetensors.numpy.load(data)
    if not np.array_equal(arrays.pop("checksum"), _checksum(arrays)):
        raise ValueError("its checksum does not match")
    encoded = arrays["header"].tobytes()
    version = msgspec.json.decode(encoded, type=_Versioned).format_version
    if version != FORMAT_VERSION:
        raise DriftvoteError(
            f"The model has format version {version}, and this driftvote reads version "
            f"{FORMAT_VERSION}. Upgrade driftvote."
        )
    header = msgspec.json.decode(encoded, type=_Header)
    model = Model(configure(header.model, header.settings), header.schema)
    model.records, model.seconds = header.records, header.seconds
    model.expected_classes = header.expected_classes
    model.vocabulary = Vocabulary(model.shape.nominal, header.classes, header.categories)
    model.shape = model.shape._replace(**header.shape)
    model.learner = model.settings.build(model.shape)
    for name, array in named_arrays(model.learner):
        if (arrays[name].shape, arrays[name].dtype) != (array.shape, array.dtype):
            raise ValueError(f"the array {name} has the wrong shape")
        array[...] = arrays[name]
    counts = len(header.classes), len(header.categories)
    if counts != (model.shape.classes, model.shape.categories):
        raise ValueError("its vocabulary does not match its arrays")
    if not is_sound(model.learner, model.shape):
        raise ValueError("its arrays contradict each other")
    return model


def _checksum(arrays: dict[str, NDArray[Any]]) -> NDArray[np.uint8]:
    digest = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        digest.update(f"{name}{array.dtype}{array.shape}".encode())
        digest.update(array.data)
    return np.frombuffer(digest.digest(), np.uint8)
