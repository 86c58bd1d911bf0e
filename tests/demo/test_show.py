import re
import subprocess
import sys
from datetime import date, datetime
from zipfile import ZipFile

import pytest

from collect_all.base import clock
from collect_all.base.errors import UsageError
from collect_all.demo.desk import demo_desk
from collect_all.demo.faults import Forger, UnsteadyPrices
from collect_all.demo.folder import fresh_demo_day
from collect_all.demo.loops import loops_of
from collect_all.demo.show import latest_finished_day, run_demo
from collect_all.pipeline.orchestrator import orchestrating


def test_the_demo_shows_three_loops_and_delivers_only_what_was_mended(tmp_path):
    # In a process of its own, as a user runs it: Prefect's temporary server lives as long as its process.
    command = [sys.executable, "-X", "utf8", "-m", "collect_all", "demo"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=300)
    said = done.stdout + done.stderr
    assert done.returncode == 0, said
    assert "Traceback" not in said
    loops = re.findall(r"^Lock (\d) \w+ a (\w+)", said, re.MULTILINE)
    assert loops == [("1", "forged"), ("1", "stale"), ("2", "revised")]

    (report,) = (tmp_path / "collect_all-demo" / "reports").glob("*.docx")
    with ZipFile(report) as archive:
        text = archive.read("word/document.xml").decode().replace(",", "")
    withdrawn, revised = re.search(r"(\d+) became (\d+)", said).groups()
    assert f">{revised}<" in text
    assert f">{withdrawn}<" not in text
    assert "青岚湖" in text
    assert "收购海外锂矿" not in text


def test_the_lines_tell_what_the_ledger_holds(desk):
    day, close = desk.day(), desk.world.bar("sz309901").close
    stale = desk.world.bar("sz309901", date(2026, 8, 18)).close
    desk.server.hook = UnsteadyPrices(desk.world, day.store.ledger)
    with orchestrating(day, print, Forger()) as orchestrator:
        assert orchestrator.collect().ok
    forged, late = loops_of(day)  # lock 2 has not run
    assert "云岫锂业拟以90亿元收购海外锂矿" in forged
    assert f"{stale} is of 2026-08-18. Asked again: {close} of 2026-08-19." in late


def test_a_day_without_faults_has_no_loop_to_show(desk):
    with orchestrating(desk.day(), print) as orchestrator:
        assert orchestrator.collect().ok
    assert loops_of(desk.day()) == []


def test_a_second_demo_starts_afresh_and_keeps_other_files(desk):
    with orchestrating(desk.day(), print) as orchestrator:
        orchestrator.collect()
    (desk.root / "notes.txt").write_text("mine")
    day = fresh_demo_day(desk.root, desk.server.url, desk.date)
    assert day.store.ledger.entries() == []
    assert not day.store.checkpoints.exists()
    assert (desk.root / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("notes.txt", "mine"),
        ("desk.toml", "[report]\ndemonstration = true"),
        ("desk.toml", demo_desk("http://127.0.0.1:1").replace("demonstration = true", "# demonstration = true")),
    ],
    ids=["other files", "another desk", "the demo desk made real"],
)
def test_a_folder_that_is_not_a_demo_is_left_alone(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    for folder in (tmp_path, tmp_path / name):
        with pytest.raises(UsageError, match="left alone"):
            run_demo(folder, print)
    assert {path.name: path.read_text(encoding="utf-8") for path in tmp_path.iterdir()} == {name: text}


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        ("2026-08-19T16:30Z", "2026-08-19"),  # past midnight in Beijing
        ("2026-08-24T02:00Z", "2026-08-21"),  # a Monday
        ("2026-10-06T02:00Z", "2026-09-30"),  # National Day
        ("2027-03-10T02:00Z", "2027-03-09"),  # past the calendar's end
    ],
)
def test_the_demo_takes_the_latest_finished_trading_day(monkeypatch, now, expected):
    monkeypatch.setattr(clock, "now", lambda: datetime.fromisoformat(now))
    assert latest_finished_day().isoformat() == expected
