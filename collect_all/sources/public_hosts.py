"""Keeps a request for an agent's address off private networks."""

import ipaddress
import socket

from collect_all.sources.contract import SourceError

_PRIVATE_NAMES = ("localhost", "local", "internal", "lan", "corp", "home", "arpa")


def require_public_name(host: str, port: int | None) -> None:
    """All that can be checked when a gateway resolves the name. No top-level domain begins with a digit."""
    top = host.rstrip(".").rpartition(".")[2]
    if "." not in host or top in _PRIVATE_NAMES or not top[:1].isalpha() or ":" in host or port not in (None, 80, 443):
        raise SourceError("it is not the address of a public web site")


def public_address(host: str) -> str:
    """The request must go to this very address: a second look-up could give another."""
    try:
        found = [ipaddress.ip_address(each[4][0]) for each in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    except OSError:
        raise SourceError("its name could not be resolved") from None
    if not all((getattr(each, "ipv4_mapped", None) or each).is_global for each in found):
        raise SourceError("its name leads to a private address")
    return str(found[0])
