"""The descriptions of the models and the streams."""

import inspect
import textwrap
from dataclasses import fields
from typing import Literal, get_args, get_origin, get_type_hints

import driftgen
from driftvote.records.choices import STREAM_ROWS


def list_models() -> None:
    """Each model with its defaults, and then what each setting means."""
    from driftvote.models.catalogue import MODELS

    meanings: dict[tuple[str, str], list[str]] = {}
    for name, model in MODELS.items():
        defaults = " ".join(f"{field.name}={field.default}" for field in fields(model))
        _entry(name, _first_line(model), defaults)
        hints = get_type_hints(model, include_extras=True)
        for field in fields(model):
            kind, about = get_args(hints[field.name])
            choices = f" One of {', '.join(get_args(kind))}." if get_origin(kind) is Literal else ""
            meanings.setdefault((field.name, about.description + choices), []).append(name)
    print("\nSettings")
    names = [setting for setting, _ in meanings]
    for (setting, meaning), models in sorted(meanings.items()):
        _entry(setting, f"In {', '.join(models)}: " * (names.count(setting) > 1) + meaning)


def list_streams() -> None:
    for name, recipe in sorted(driftgen.STREAMS.items()):
        stream = recipe(STREAM_ROWS, 0)
        layout, points = stream.layout, stream.drift_points
        shape = (
            f"{len(layout.features)} features ({len(layout.categories)} nominal), "
            f"{layout.classes} classes"
        )
        places = ", ".join(f"{100 * point / STREAM_ROWS:g}%" for point in points)
        _entry(name, _first_line(recipe), f"{shape}; changes at {places}" if points else shape)


def _first_line(described: object) -> str:
    return (inspect.getdoc(described) or "").partition("\n")[0]


def _entry(name: str, *paragraphs: str) -> None:
    lines = [
        line for text in paragraphs for line in textwrap.wrap(text, 76, break_on_hyphens=False)
    ]
    for index, line in enumerate(lines):
        print(f"{'' if index else name:23} {line}")
