"""Which report a slot of the cron line stands for, and whether it is still wanted."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Literal

from cronsim import CronSim

from collect_all.base import clock
from collect_all.base.errors import UsageError
from collect_all.desk.model import Desk
from collect_all.desk.schedule import Schedule
from collect_all.sources.calendars import calendar_around

# A scheduler that fires a moment early means the coming slot, not yesterday's.
_EARLY = timedelta(seconds=30)


@dataclass(frozen=True)
class Skip:
    rule: Literal["markets_closed", "too_late", "superseded"]
    reason: str


def schedule_of(desk: Desk) -> Schedule:
    if desk.schedule is None:
        raise UsageError('desk.toml has no [schedule]. Add one, with a line such as cron = "30 18 * * 1-5".')
    return desk.schedule


def latest_slot(desk: Desk) -> datetime:
    return next(CronSim(schedule_of(desk).cron, (clock.now() + _EARLY).astimezone(desk.zone), reverse=True))


def next_slot(desk: Desk) -> datetime:
    return next(CronSim(schedule_of(desk).cron, clock.now().astimezone(desk.zone)))


def report_date(desk: Desk, slot: datetime) -> date:
    day = slot.astimezone(desk.zone).date()
    if schedule_of(desk).covers == "previous-trading-day":
        day -= timedelta(days=1)
        while _all_closed(desk, day):
            day -= timedelta(days=1)
    return day


def reason_to_skip(desk: Desk, slot: datetime) -> Skip | None:
    schedule, slot = schedule_of(desk), slot.astimezone(desk.zone)
    if _is_day_off(desk, slot):
        return Skip("markets_closed", f"all the desk's markets are closed on {slot:%Y-%m-%d}.")
    if clock.now() - slot > timedelta(hours=schedule.catch_up_hours):
        return Skip("too_late", f"the slot of {slot:%Y-%m-%d %H:%M} is over {schedule.catch_up_hours:g} hours old.")
    later = latest_slot(desk)
    while later.date() > slot.date() and _is_day_off(desk, later):
        later = next(CronSim(schedule.cron, later.replace(hour=0, minute=0), reverse=True))
    if report_date(desk, later) > report_date(desk, slot):
        return Skip("superseded", f"the slot of {later:%Y-%m-%d %H:%M} has come, with a newer report.")
    return None


def _is_day_off(desk: Desk, slot: datetime) -> bool:
    return not schedule_of(desk).on_closed_days and _all_closed(desk, slot.date())


def _all_closed(desk: Desk, day: date) -> bool:
    """A calendar that cannot tell closes nothing, and a desk of news alone is never closed."""
    markets = {each.market for batch in desk.prices for each in batch.instruments}
    return bool(markets) and all(
        calendar_around(market, day, desk.closed_days).is_open(day) is False for market in markets
    )
