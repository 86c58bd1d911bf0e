"""Whose address is this?"""

import re
from collections.abc import Collection
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

if TYPE_CHECKING:
    from tldextract import TLDExtract


def is_trusted(url: str, trusted: Collection[str]) -> bool:
    """A list entry is a registered domain, a closed suffix such as gov.cn, or one host with the hosts under it."""
    host = plain_host(url)
    if host is None:
        return False
    suffix = domain_and_suffix(host)[1]
    names = (host.split(".", depth)[-1] for depth in range(host.count(".") + 1))
    return any(name in trusted for name in names if len(name) >= len(suffix))


def plain_host(url: str) -> str | None:
    """The host of an ordinary web address; None for any form in which a browser might see another host than we do."""
    if re.search(r"[\\\s\x00-\x1f]", url):
        return None
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or "@" in parts.netloc or parts.port == 0:
            return None
        host = (parts.hostname or "").rstrip(".").encode("idna").decode()
    except ValueError:
        return None
    return host if re.fullmatch(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*", host) else None


@lru_cache(maxsize=4096)
def domain_and_suffix(host: str) -> tuple[str, str]:
    parts = _extractor()(host)
    return parts.top_domain_under_public_suffix, parts.suffix


@cache
def _extractor() -> "TLDExtract":
    from tldextract import TLDExtract

    # The bundled suffix list, never a download. The extra suffixes serve feeds inside a company.
    private = ("example", "test", "internal", "local", "lan", "corp")
    return TLDExtract(suffix_list_urls=(), cache_dir=None, extra_suffixes=private)
