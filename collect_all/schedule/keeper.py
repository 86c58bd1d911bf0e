"""Keeps one slot: the same for `run --scheduled`, `serve` and a worker."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from time import sleep

from collect_all.base import clock
from collect_all.base.errors import CollectAllError, Finding
from collect_all.collect.status import statuses
from collect_all.facts.news import Window
from collect_all.pipeline.deliveries import has_reached_readers
from collect_all.pipeline.flow import run_flow
from collect_all.pipeline.outcome import Outcome, Say, command
from collect_all.pipeline.sending import alert
from collect_all.schedule.slots import reason_to_skip, report_date, schedule_of
from collect_all.store.day import DayBusy
from collect_all.store.events import Published, Scheduled
from collect_all.store.progress import progress_of
from collect_all.workspace.day import Day, open_day
from collect_all.workspace.folder import load_workspace

_STILL_TO_COME = {"not_yet_published", "session_open", "calendar_unknown"}


@dataclass(frozen=True)
class Kept:
    day: Day
    outcome: Outcome | None = None  # None when the slot was skipped
    skipped: str | None = None
    reason: str = ""


def keep_slot(root: Path, slot: datetime, say: Say) -> Kept:
    workspace = load_workspace(root)
    workspace.require_known_markets()
    schedule, day = schedule_of(workspace.desk), open_day(workspace, report_date(workspace.desk, slot))
    if skip := reason_to_skip(workspace.desk, slot):
        return Kept(day, None, skip.rule, skip.reason)
    sleep(max(0.0, (slot - clock.now()).total_seconds()))
    late = max(0, int((clock.now() - slot).total_seconds()))
    day.store.ledger.append(Scheduled(slot=slot, late_seconds=late))
    say(f"The report of {day.date}: slot {slot.astimezone(day.desk.zone):%Y-%m-%d %H:%M}, begun {late // 60} min late")
    deadline, pause = slot + timedelta(minutes=schedule.wait_minutes), timedelta(minutes=schedule.retry_minutes)
    try:
        while True:
            outcome = _try(day, slot, say)
            left = deadline - clock.now()
            if left <= timedelta() or not _worth_waiting(day, outcome):
                break
            say(f"Waiting, until {deadline.astimezone(day.desk.zone):%H:%M} at most: {outcome.findings[0].message}")
            sleep(min(pause, left).total_seconds())  # without the run lock, so that an analyst can step in
            day = open_day(load_workspace(root), day.date)
    except Exception as error:
        findings = error.findings if isinstance(error, CollectAllError) else [Finding("error", repr(error))]
        alert(day, Outcome(None, findings, [command(day, "run")]), say)
        raise
    alert(day, outcome, say)
    return Kept(day, outcome)


def _try(day: Day, slot: datetime, say: Say) -> Outcome:
    try:
        return run_flow(day, say, window=_window(day, slot), alerting=False)
    except DayBusy as busy:
        return Outcome(None, busy.findings, [command(day, "run")])


def _window(day: Day, slot: datetime) -> Window | None:
    """News ends at the slot. A trial run earlier in the day must not cost the readers the news since then."""
    window, fixed = day.window_from_now(), progress_of(day.store.ledger).window
    window = window.model_copy(update={"cutoff": min(window.cutoff, slot.astimezone(day.desk.zone))})
    if fixed and (fixed.cutoff >= window.cutoff or _is_made(day)):
        return None
    return window


def _is_made(day: Day) -> bool:
    """Whether a slot has published the day's report, or readers have it."""
    kinds = [entry.event for entry in day.store.ledger.entries()]
    return Published.event in kinds[kinds.index(Scheduled.event) :] or has_reached_readers(day)


def _worth_waiting(day: Day, outcome: Outcome) -> bool:
    if outcome.ok:
        return False
    progress = progress_of(day.store.ledger)
    tries = [progress.last_try(status.id) for status in statuses(day) if status.last_run_failed]
    rules = {finding.rule for each in tries if each for last in each.submissions[-1:] for finding in last.findings}
    return bool(rules & _STILL_TO_COME) or outcome.findings[0].rule == DayBusy.rule
