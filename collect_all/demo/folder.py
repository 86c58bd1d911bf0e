"""The demo's workspace."""

import shutil
from datetime import date
from pathlib import Path

from collect_all.base.errors import UsageError
from collect_all.demo.desk import demo_desk
from collect_all.pipeline.reports import report_path
from collect_all.workspace.day import Day, open_day
from collect_all.workspace.folder import DESK_FILE, load_workspace

# Both, because a desk that began as the demo's and was then made real keeps the comment.
_DEMO_MARKS = (b"# The desk of `collect_all demo`.", b"demonstration = true")


def fresh_demo_day(folder: Path, gateway: str, on: date) -> Day:
    """Writes the demo desk, and removes what an earlier demo left of this date, so that every loop runs again."""
    if folder.exists() and not _is_empty_or_demo(folder):
        raise UsageError(
            f"{folder} is not a demo's folder, so it was left alone. Name a new one: collect_all demo FOLDER"
        )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / DESK_FILE).write_text(demo_desk(gateway), encoding="utf-8")
    day = open_day(load_workspace(folder), on)
    for earlier in (day.store.audit, day.store.checkpoints):
        if earlier.exists():
            shutil.rmtree(earlier)
    report_path(day).unlink(missing_ok=True)
    return open_day(day.workspace, on)  # anew, since the first has read the ledger that is now gone


def _is_empty_or_demo(folder: Path) -> bool:
    desk = folder / DESK_FILE
    if desk.is_file():
        lines = desk.read_bytes().splitlines()
        return all(any(line.startswith(mark) for line in lines) for mark in _DEMO_MARKS)
    return folder.is_dir() and not any(folder.iterdir())
