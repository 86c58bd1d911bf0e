"""A zip for a bug report: every check, and the answers that failed."""

import json
import os
import platform
from collections.abc import Sequence
from importlib.metadata import version
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from collect_all.base.secrets import environment_secrets, hide_in_bytes
from collect_all.doctor.check import Check


def bundle_of(checks: Sequence[Check]) -> bytes:
    """The client has removed each request's own secrets. Any other in the environment goes here."""
    parts: dict[str, bytes] = {}
    requests = []
    for check in checks:
        for number, exchange in enumerate(check.exchanges, 1):
            name = None if exchange.body is None else f"responses/{check.subject.replace(' ', '-')}-{number}.txt"
            requests.append(vars(exchange) | {"body": name})
            parts |= {name: exchange.body or b""} if name else {}
    summary = {
        "collect_all": version("collect_all"),
        "python": platform.python_version(),
        "system": platform.platform(),
        "checks": [check.line for check in checks],
        "requests": requests,
    }
    parts["doctor.json"] = json.dumps(summary, ensure_ascii=False, indent=1, default=str).encode()
    with ZipFile(packed := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, hide_in_bytes(data, environment_secrets(os.environ)))
    return packed.getvalue()
