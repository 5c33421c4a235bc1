"""Kernel state: NamedTuples of arrays, and rows whose fields have names."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Annotated, Any, NamedTuple, Protocol, TypeVar, get_type_hints

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

NONE = -1
"""No index: the end of a list, a missing category, a missing label."""

T = TypeVar("T")
Row_co = TypeVar("Row_co", covariant=True)

Scratch = Annotated[T, "scratch"]
"""Marks a field that carries nothing from one record to the next. It is not copied or saved."""

ByKind = Annotated[T, "by kind"]
"""Marks a field that may hold several kinds of state. It is saved under the name of the kind."""


class Rows(Protocol[Row_co]):
    """A NumPy structured array whose fields are those of a class."""

    def __getitem__(self, index: Any) -> Row_co: ...

    def __setitem__(self, index: Any, row: Any) -> None: ...

    def __len__(self) -> int: ...


class Shape(NamedTuple):
    """What a state is built for."""

    numeric: int
    nominal: int
    budget: int  # bytes for all the members together

    # The lengths of the axes that grow. They never change a result.
    classes: int = 0
    categories: int = 0
    nodes: int = 0
    tallies: int = 0
    profiles: int = 0
    watches: int = 0


def _layout(kind: Any) -> np.dtype[np.void]:
    """The structured dtype for a class of `int`, `float` and `bool` fields."""
    return np.dtype((np.record, np.dtype(list(get_type_hints(kind).items()), align=True)))


layout: Callable[[Any], np.dtype[np.void]] = cache(_layout)


def rows(kind: type[T], count: int) -> Rows[T]:
    """An array of zeroed rows."""
    return np.zeros(count, layout(kind))


def grid(kind: type[T], count: int, each: int) -> Rows[Rows[T]]:
    return np.zeros((count, each), layout(kind))


def row(kind: type[T]) -> T:
    """One zeroed row that kernels can change in place."""
    return rows(kind, 1)[0]


def columns(table: Any) -> Any:
    """A view of rows in which each field is an array."""
    array: Any = table.base if isinstance(table, np.void) else table
    return np.recarray(array.shape, array.dtype, buf=array)


def named_arrays(state: Any, path: str = "") -> Iterator[tuple[str, NDArray[Any]]]:
    """Writable views of all that a state remembers, each under its dotted path."""
    if isinstance(state, tuple):
        for name, is_by_kind in _remembered_fields(type(state)).items():
            part = getattr(state, name)
            saved_as = type(part).__name__.lower() if is_by_kind else name
            yield from named_arrays(part, f"{path}{saved_as}.")
    elif isinstance(state, np.ndarray | np.void):
        if state.dtype.names is None:
            yield path.removesuffix("."), np.asarray(state)
        else:
            table = columns(state)
            yield from ((path + name, table[name]) for name in state.dtype.names)


def copy_state(source: Any, target: Any) -> None:
    """Copy between two states that differ only in capacity, as much as both can hold."""
    for (_, old), (_, new) in zip(named_arrays(source), named_arrays(target), strict=True):
        shared = tuple(map(slice, map(min, old.shape, new.shape)))
        new[shared] = old[shared]


@cache
def _remembered_fields(kind: type) -> dict[str, bool]:
    hints = get_type_hints(kind, include_extras=True)
    marks = {name: getattr(hint, "__metadata__", ()) for name, hint in hints.items()}
    return {name: "by kind" in own for name, own in marks.items() if "scratch" not in own}
