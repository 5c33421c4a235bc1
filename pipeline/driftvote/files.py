"""Writes files that appear whole or not at all."""

import gzip
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

from driftvote.errors import DriftvoteError

STDOUT = Path("-")


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """An earlier file of that name stays until the block has ended well. `-` is stdout."""
    if path == STDOUT:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    # A pipe or a device cannot be replaced by renaming.
    in_place = path.is_symlink() or (path.exists() and not path.is_file())
    partial = path if in_place else path.with_name(f"{path.name}.partial")
    try:
        file = partial.open("wb")
    except OSError as error:
        raise DriftvoteError(f"{path} cannot be written: {error.strerror}.") from None
    try:
        with file:
            yield file
        if not in_place:
            partial.replace(path)
    finally:
        if not in_place:
            partial.unlink(missing_ok=True)


@contextmanager
def whole_text_file(path: Path) -> Iterator[IO[bytes]]:
    """The same, gzipped if the name ends in .gz."""
    with ExitStack() as stack:
        file = stack.enter_context(whole_file(path))
        if path.suffix.lower() == ".gz":
            zipped = gzip.GzipFile(path.stem, "wb", compresslevel=1, fileobj=file)
            file = cast(IO[bytes], stack.enter_context(zipped))
        yield file


def refuse_to_replace(source: str, *outputs: Path | None) -> None:
    taken = {} if Path(source) == STDOUT else {Path(source).resolve(): "the source itself"}
    for output in filter(None, outputs):
        if output.resolve() in taken:
            raise DriftvoteError(f"{output} is {taken[output.resolve()]}. Write to another file.")
        taken[output.resolve()] = "named twice"


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise DriftvoteError(f"{path} cannot be read: {error.strerror}.") from None
