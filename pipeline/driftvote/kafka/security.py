"""One config's security, in the terms of each client library."""

import ssl
from pathlib import Path
from typing import Any

from driftvote.config.connection import Registry, Security, Trust
from driftvote.errors import DriftvoteError
from driftvote.files import read_file


def for_librdkafka(security: Security | None) -> dict[str, Any]:
    if security is None:
        return {}
    protocol = "SSL" if security.tls else "PLAINTEXT"
    settings = _certificates(security) | {
        "security.protocol": f"SASL_{protocol}" if security.sasl else protocol,
        "sasl.mechanism": security.sasl,
        "sasl.username": security.username,
        "sasl.password": security.password and security.password.reveal(),
    }
    return {key: value for key, value in settings.items() if value is not None}


def for_faust(security: Security | None) -> Any:
    """Faust's SASL goes in the clear unless its credentials hold the TLS context."""
    import faust

    if security is None:
        return None
    context = None
    if security.tls:
        context = ssl.create_default_context(cafile=security.ca_file)
        if security.certificate_file:
            password = security.key_password.reveal() if security.key_password else ""
            context.load_cert_chain(security.certificate_file, security.key_file, password)
    if security.password is None:
        return context and faust.SSLCredentials(context)
    return faust.SASLCredentials(
        username=security.username,
        password=security.password.reveal(),
        mechanism=security.sasl,
        ssl_context=context,
    )


def for_registry(registry: Registry) -> dict[str, Any]:
    settings = _certificates(registry) | {"url": registry.url, "timeout": 10, "max.retries": 3}
    if registry.password is not None:
        settings["basic.auth.user.info"] = f"{registry.username}:{registry.password.reveal()}"
    return {key: value for key, value in settings.items() if value is not None}


def _certificates(trust: Trust) -> dict[str, Any]:
    for path in filter(None, (trust.ca_file, trust.certificate_file, trust.key_file)):
        if b"-----BEGIN" not in read_file(Path(path)):
            raise DriftvoteError(f"{path} is not a PEM file. Convert a Java key store to PEM.")
    return {
        "ssl.ca.location": trust.ca_file,
        "ssl.certificate.location": trust.certificate_file,
        "ssl.key.location": trust.key_file,
        "ssl.key.password": trust.key_password and trust.key_password.reveal(),
    }
