"""Prefect reads its settings on import, so they are made here first."""

import logging
import os
from pathlib import Path
from urllib.request import getproxies

NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
}
_DEFAULTS = {
    "PREFECT_LOGGING_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL",
    "PREFECT_SERVER_LOGGING_LEVEL": "CRITICAL",
    "PREFECT_SERVER_ALLOW_EPHEMERAL_MODE": "true",
    "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "180",  # the first start builds a database
}


def configure_prefect(workspace: Path) -> None:
    os.environ.update(NO_TELEMETRY)
    # A home of its own keeps a desk away from whichever server the user's Prefect profile names.
    for name, value in (_DEFAULTS | {"PREFECT_HOME": str(workspace / ".prefect")}).items():
        os.environ.setdefault(name, value)
    for worker in ("EventsWorker", "APILogWorker"):  # outside Prefect's own loggers, and they count down at exit
        logging.getLogger(worker).setLevel(logging.ERROR)
    # Once any such variable is set, Python no longer looks at the system's proxy on Windows and macOS.
    for scheme, address in getproxies().items():
        os.environ.setdefault(f"{scheme}_proxy", address)
    direct = [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1", "localhost"]
    os.environ["no_proxy"] = ",".join(filter(None, direct))
