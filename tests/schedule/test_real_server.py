"""Real Prefect servers, workers and schedules. The desks are of news alone, so that any hour of any day will do."""

import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import httpx
import pytest
from support.channels import bot_channel, free_port

from collect_all.demo.server import SimulatedSources
from collect_all.demo.world import World
from collect_all.schedule.server import own_server
from collect_all.store.day import DayStore
from collect_all.store.events import Scheduled

BIN = Path(sys.executable).parent
DEPLOY = Path(__file__).parents[2] / "flows/deploy.py"
ZONE = ZoneInfo("Asia/Shanghai")
pytestmark = pytest.mark.skipif(os.name != "posix", reason="the tests stop whole process groups")


@pytest.fixture
def write_desk(tmp_path):
    with SimulatedSources(World(datetime.now(ZONE).date())) as sources:

        def write(name, cron):
            (root := tmp_path / name).mkdir()
            desk = f"""
[report]
name = "{name}"
title = "日报"
timezone = "{ZONE}"
[http]
gateway = "{sources.url}"
min_interval_s = 0
[schedule]
cron = "{cron}"
[[news]]
id = "lithium"
title = "锂资源"
keywords = ["碳酸锂"]
sources = ["cls"]
{bot_channel("wecom")}"""
            (root / "desk.toml").write_text(desk, encoding="utf-8")
            return root

        yield write


@contextmanager
def process(*command, cwd):
    with (cwd / "output.log").open("ab") as log:
        child = subprocess.Popen(command, cwd=cwd, stdout=log, stderr=log, start_new_session=True)
    try:
        yield child
    finally:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()


def has_fired(port):
    """A run that the server's scheduler made, as against one that catches up."""
    runs = httpx.post(f"http://127.0.0.1:{port}/api/flow_runs/filter", json={}).json()
    return any(run["auto_scheduled"] and run["state_type"] == "COMPLETED" for run in runs)


def wait_for(condition, folder):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline, (folder / "output.log").read_text(encoding="utf-8")
        time.sleep(0.3)


def test_serve_fires_at_its_slot_shows_its_ui_and_takes_its_server_with_it(write_desk, bots, monkeypatch):
    monkeypatch.delenv("PREFECT_HOME")
    slot = (datetime.now(UTC) + timedelta(seconds=95)).astimezone(ZONE).replace(second=0, microsecond=0)
    root, port = write_desk("evening", f"{slot.minute} {slot.hour} * * *"), free_port()
    with process(BIN / "collect_all", "serve", "--port", str(port), cwd=root) as server:
        wait_for(lambda: bots.files or server.poll() is not None, root)
        assert [name for name, _ in bots.files] == [f"evening-{slot.date()}.docx"]
        assert "<title>Prefect" in httpx.get(f"http://127.0.0.1:{port}/", follow_redirects=True).text
        second = subprocess.run([BIN / "collect_all", "serve", "--port", "0"], cwd=root, capture_output=True)
        assert second.returncode == 2 and b"Another" in second.stderr
        wait_for(lambda: has_fired(port), root)
        server.terminate()
        assert (server.wait(60), len(bots.files)) == (0, 1)
    assert {each.slot for each in DayStore(root, slot.date()).ledger.events(Scheduled)} == {slot}
    with pytest.raises(httpx.ConnectError):
        httpx.get(f"http://127.0.0.1:{port}/api/health")


@pytest.mark.thorough
def test_three_desks_share_one_server_and_two_workers(write_desk, bots, tmp_path, monkeypatch):
    names = ["metals", "power", "autos"]
    roots = [write_desk(name, "* * * * *") for name in names]
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path / "prefect"))
    monkeypatch.setenv("PREFECT_WORKER_QUERY_SECONDS", "1")
    monkeypatch.setenv("PREFECT_WORKER_PREFETCH_SECONDS", "60")
    with own_server(0) as address, ExitStack() as workers:
        monkeypatch.setenv("PREFECT_API_URL", f"{address}/api")
        subprocess.run([sys.executable, DEPLOY, "desks", *roots], check=True, env=os.environ)
        for name in ("first", "second"):
            start = [BIN / "prefect", "worker", "start", "--pool", "desks", "--name", name, "--limit", "2"]
            workers.enter_context(process(*start, cwd=tmp_path))
        wait_for(lambda: len(bots.files) >= 3, tmp_path)
        assert len(httpx.post(f"{address}/api/work_pools/desks/workers/filter", json={}).json()) == 2
    assert sorted(name.partition("-")[0] for name, _ in bots.files) == sorted(names)
