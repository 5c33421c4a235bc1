"""Opens a file or a pipe, gzipped or not, and tells its format by its first bytes."""

import atexit
import io
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa

from driftvote.errors import DriftvoteError

LONGEST_ROW = 2**20  # bytes
STDIN = "-"

Format = Literal["csv", "arff", "parquet", "json-lines"]

_GZIP = b"\x1f\x8b"
_JSON = re.compile(rb'\{|(?:[^\n]*+\n){1,3}\{\s*"')  # also below a title, which is then refused
_ARFF = re.compile(rb"(?i)(\s*+%[^\n]*+\n)*+\s*@relation\b")
_UNREAD = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "is a zip or Excel file. Unpack it, or save it as CSV",
    rb"BZh\d1AY|\xfd7zXZ|\(\xb5/\xfd": "is packed with bzip2, xz or zstd. Unpack it, or use gzip",
    rb"ARROW1\0|Obj\x01|\x93NUMPY": "is an Arrow, Avro or NumPy file. Save it as Parquet or CSV",
    rb"\[\s*[\[{]": "is one JSON array. Write one object a line",
    rb"(\[[^\]\n]*+\]\s*+){2}": "has a JSON array on each line. Write one object a line",
}


class DataFile:
    """It can be read more than once, because a pipe is first copied to disk."""

    def __init__(self, source: str) -> None:
        self.name = "standard input" if source == STDIN else source
        self.path = Path(source) if source != STDIN and Path(source).is_file() else _spooled(source)
        self.progress = 0.0
        self._readings: list[pa.OSFile] = []

    def format(self) -> Format:
        with self.bytes() as stream:
            start = stream.read(LONGEST_ROW).removeprefix(b"\xef\xbb\xbf").lstrip()
        if start.startswith(b"PAR1"):
            return "parquet"
        for pattern, what in _UNREAD.items():
            if re.match(pattern, start):
                raise DriftvoteError(f"{self.name} {what}.")
        return "arff" if _ARFF.match(start) else "json-lines" if _JSON.match(start) else "csv"

    @contextmanager
    def bytes(self) -> Iterator[Any]:
        try:
            with pa.OSFile(str(self.path)) as file:
                self._readings = [*(each for each in self._readings if not each.closed), file]
                is_gzipped = file.read_at(2, 0) == _GZIP
                file.seek(0)
                yield pa.input_stream(file, "gzip" if is_gzipped else None)
        except UnicodeDecodeError:
            raise DriftvoteError(f"{self.name} is not UTF-8 text. Save it as UTF-8.") from None
        except OSError as error:
            raise DriftvoteError(f"{self.name} cannot be read: {error}") from None

    @contextmanager
    def lines(self) -> Iterator[Iterator[str]]:
        def checked(text: io.TextIOWrapper) -> Iterator[str]:
            for number, line in enumerate(iter(lambda: text.readline(LONGEST_ROW), ""), 1):
                if len(line) == LONGEST_ROW:
                    raise DriftvoteError(f"{self.name}, line {number} is longer than 1 MB.")
                yield line

        with self.bytes() as stream, io.TextIOWrapper(stream, "utf-8-sig", newline="") as text:
            yield checked(text)

    def note_progress(self) -> None:
        """Of the latest reading that is still open."""
        file = next(each for each in reversed(self._readings) if not each.closed)
        self.progress = file.tell() / max(file.size(), 1)

    def unzipped(self) -> Path:
        """For a format that is not read from start to end."""
        with self.bytes() as stream:
            return self.path if stream.seekable() else _copy(stream)


@cache
def _spooled(source: str) -> Path:
    with ExitStack() as stack:
        return _copy(
            sys.stdin.buffer if source == STDIN else stack.enter_context(Path(source).open("rb"))
        )


def _copy(stream: Any) -> Path:
    with tempfile.NamedTemporaryFile(prefix="driftvote-", delete=False) as copy:
        atexit.register(Path(copy.name).unlink, missing_ok=True)
        shutil.copyfileobj(stream, copy)
    return Path(copy.name)
