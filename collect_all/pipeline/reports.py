"""The reports/ folder, which holds only bytes that passed lock 2."""

import json
from pathlib import Path

from collect_all.store.events import Published, Verified
from collect_all.store.files import digest, write_atomically
from collect_all.workspace.day import Day


def report_path(day: Day) -> Path:
    return day.workspace.root / "reports" / f"{day.desk.report.name}-{day.date}.docx"


def inputs_of(day: Day) -> str:
    """A hash of all that the report is made from."""
    checkpoints = [standing and standing.object for standing in map(day.standing, day.desk.batches)]
    overrides = day.workspace.overrides("validators/*.toml") | day.workspace.overrides("templates/wording/*.toml")
    inputs = [checkpoints, day.public_desk(), overrides, day.desk.writer and day.desk.writer.model]
    return digest(json.dumps(inputs, sort_keys=True, default=str).encode())


def published_report(day: Day) -> Path | None:
    """The last published file, if it is still as it was verified."""
    last = day.store.ledger.last(Published)
    path = day.workspace.root / last.path if last else None
    return path if last and path and path.is_file() and digest(path.read_bytes()) == last.report_object else None


def current_report(day: Day) -> Path | None:
    """The published file, if nothing that it was made from has changed since."""
    last = day.store.ledger.last(Published)
    return published_report(day) if last and last.inputs == inputs_of(day) else None


def place_report(day: Day, data: bytes) -> Path:
    """Someone's edits to the earlier file are archived, and kept in reports/edited/, before it is replaced."""
    path = report_path(day)
    if path.exists():
        old = path.read_bytes()
        if digest(old) not in {
            event.report_object for event in day.store.ledger.events(Verified) if not event.findings
        }:
            day.store.keep_file(path, "this report was edited after it was published")
            write_atomically(path.parent / "edited" / f"{path.stem}-{digest(old)[:8]}.docx", old)
    write_atomically(path, data)
    return path
