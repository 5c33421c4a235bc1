"""How to reach a cluster and its Schema Registry. Secrets are only ever named here."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from driftvote.errors import DriftvoteError
from driftvote.files import read_file
from driftvote.validation import convert

Address = Annotated[
    str, Meta(pattern=r"^[^\s,/@]+:\d+(,[^\s,/@]+:\d+)*\Z", description="HOST:PORT")
]
DEFAULT_BROKER = "127.0.0.1:9092"

_FILE_KEYS = {"file", "ca_file", "certificate_file", "key_file", "start_from"}


class Secret(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    env: str | None = None
    file: str | None = None

    def __post_init__(self) -> None:
        if (self.env is None) == (self.file is None):
            raise DriftvoteError('Give a secret as { env = "NAME" } or { file = "PATH" }.')

    def reveal(self) -> str:
        if self.file is not None:
            return read_file(Path(self.file)).decode(errors="replace").rstrip("\r\n")
        if not (value := os.environ.get(self.env or "")):
            raise DriftvoteError(f"The environment variable {self.env} is not set.")
        return value


class Trust(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, kw_only=True):
    """Certificates and keys are PEM files."""

    ca_file: str | None = None  # the system's authorities if not given
    certificate_file: str | None = None
    key_file: str | None = None
    key_password: Secret | None = None
    username: str | None = None
    password: Secret | None = None

    def __post_init__(self) -> None:
        for pair in (("certificate_file", "key_file"), ("username", "password")):
            if len({getattr(self, key) is None for key in pair}) > 1:
                raise DriftvoteError(f"Give both {' and '.join(pair)}, or neither.")


class Security(Trust, frozen=True, kw_only=True):
    tls: bool = True
    sasl: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.sasl is None) != (self.username is None):
            raise DriftvoteError("security: sasl goes with username and password.")
        if not self.tls and (self.ca_file or self.certificate_file):
            raise DriftvoteError("security: certificates need tls = true.")


class Registry(Trust, frozen=True, kw_only=True):
    url: str

    def __post_init__(self) -> None:
        super().__post_init__()
        if "@" in self.url or not self.url.startswith(("http://", "https://")):
            raise DriftvoteError(
                "registry: url starts with http:// or https://, and holds no password."
            )


class Connection(Struct, kw_only=True):
    broker: Address
    security: Security | None = None
    registry: Registry | None = None


def load_connection(path: Path | None, broker: str | None) -> Connection:
    """From any TOML file with those keys, such as a pipeline's. An address given here wins."""
    settings = read_config(path) if path else {}
    own = {key: settings[key] for key in Connection.__struct_fields__ if key in settings}
    own["broker"] = broker or own.get("broker", DEFAULT_BROKER)
    return convert(own, Connection, str(path or "The flags"))


def read_config(path: Path) -> dict[str, Any]:
    """The files that it names are found beside it."""

    def resolve(table: dict[str, Any]) -> dict[str, Any]:
        for key, value in table.items():
            if isinstance(value, dict):
                resolve(value)
            elif key in _FILE_KEYS and isinstance(value, str):
                table[key] = str((path.parent / Path(value).expanduser()).absolute())
            elif key in ("password", "key_password"):
                raise DriftvoteError(
                    f'{path}: keep secrets out of it. Write {key} = {{ env = "NAME" }} or '
                    f'{{ file = "PATH" }}.'
                )
        return table

    try:
        return resolve(tomllib.loads(read_file(path).decode("utf-8-sig")))
    except (ValueError, RecursionError) as error:
        raise DriftvoteError(f"{path} is not valid TOML: {error}.") from None
