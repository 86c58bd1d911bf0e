"""Keeps credentials out of the archive, the ledger and error messages."""

import os
import re
from collections.abc import Iterable, Mapping
from urllib.parse import quote, quote_plus, unquote, urlsplit

HIDDEN = "REDACTED"
# Not `keyword` or `author`: hiding their values would blank those words in every story of the feed.
_CREDENTIAL = re.compile(
    r"(?i)(?:^|&)[\w.-]*(?:key(?![_-]?word)|token|secret|passw(?:or)?d|pwd|auth(?!or(?!i[sz]))|signature)[\w.-]*="
    r"(?!\{\w+\}(?:&|$))([^&]+)"  # nor a template's {cursor}
)
_SHORTEST = 6  # hiding every "1" would damage the evidence and protect nothing


def secrets_in(url: str) -> list[str]:
    """The password and the credential-like query values of an address."""
    parts = urlsplit(url)
    found = [*_CREDENTIAL.findall(parts.query), parts.password or ""]
    return [form for value in found if value for form in {value, unquote(value)}]


def environment_secrets(environment: Mapping[str, str]) -> list[str]:
    """The values of variables that are named like credentials."""
    return [value for name, value in environment.items() if re.search("KEY|TOKEN|SECRET|PASSW|WEBHOOK", name.upper())]


def without_keys(text: str) -> str:
    """For an agent's own words, before they go into the ledger."""
    return hide(text, environment_secrets(os.environ))


def hide(text: str, secrets: Iterable[str]) -> str:
    for form in _spellings(secrets):
        text = text.replace(form, HIDDEN)
    return text


def hide_in_bytes(data: bytes, secrets: Iterable[str]) -> bytes:
    for form in _spellings(secrets):
        data = data.replace(form.encode(), HIDDEN.encode())
    return data


def public_url(url: str, secrets: Iterable[str] = ()) -> str:
    """The address without user information or credentials."""
    parts = urlsplit(url)
    query = _CREDENTIAL.sub(lambda match: match[0].removesuffix(match[1]) + HIDDEN, parts.query)
    return hide(parts._replace(netloc=parts.netloc.rpartition("@")[2], query=query).geturl(), secrets)


def _spellings(secrets: Iterable[str]) -> list[str]:
    forms = {
        form
        for secret in secrets
        if len(secret) >= _SHORTEST
        for form in (secret, quote(secret, safe=""), quote_plus(secret), secret.replace("/", "\\/"))
    }
    return sorted(forms, key=len, reverse=True)
