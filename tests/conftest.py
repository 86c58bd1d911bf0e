import os
import sys
import tempfile

import pytest
from support import network
from support.desk import simulated_desk

# Set before any of these libraries is imported, and inherited by child processes.
os.environ.update(
    DO_NOT_TRACK="1",
    PREFECT_SERVER_ANALYTICS_ENABLED="false",
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY="false",
    PYDANTIC_AI_NO_VERSION_CHECK="1",
    PYDANTIC_AI_NO_BANNER="1",
    OTEL_SDK_DISABLED="true",
)
# A proxy on loopback would carry a request past the guard, and a developer's Prefect server would record our runs.
for name in list(os.environ):
    if name.lower() in (
        "http_proxy",
        "https_proxy",
        "all_proxy",
        "prefect_api_url",
        "prefect_api_key",
        "prefect_profile",
    ):
        del os.environ[name]
sys.addaudithook(network.refuse_other_hosts)


def pytest_configure(config):
    home = tempfile.TemporaryDirectory(prefix="prefect-", ignore_cleanup_errors=True)
    os.environ["PREFECT_HOME"] = home.name  # one per worker, so that they share no database
    config.add_cleanup(home.cleanup)


@pytest.fixture(autouse=True)
def stays_on_loopback():
    yield
    tried, network.attempts[:] = list(network.attempts), []
    assert not tried, f"This test tried to reach {tried}."


@pytest.fixture
def desk(tmp_path):
    with simulated_desk(tmp_path / "desk") as simulated:
        yield simulated
