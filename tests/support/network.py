"""Keeps this process on loopback. Child processes are not watched."""

import ipaddress

attempts = []  # kept as well as raised, because the code under test may swallow the error


class LeftLoopback(RuntimeError):
    pass


def is_loopback(host):
    host = host.decode() if isinstance(host, bytes) else host
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host in (None, "", "localhost")


def refuse_other_hosts(event, arguments):
    """An audit hook: it runs before the look-up or the connection does."""
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if not is_loopback(host):
        attempts.append(host)
        raise LeftLoopback(f"Tests stay on loopback, and this one tried to reach {host}.")
