"""The demo desk, pointed at a running server."""

from collect_all.base.resources import packaged

_GATEWAY_TO_FILL = "http://127.0.0.1:0"


def demo_desk(gateway: str) -> str:
    return packaged("templates/starters/demo.toml").read_text(encoding="utf-8").replace(_GATEWAY_TO_FILL, gateway)
