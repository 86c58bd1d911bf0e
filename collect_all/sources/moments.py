"""Publication times as sources write them. One that cannot be read is None, and lock 1 drops its item."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from collect_all.sources.contract import BEIJING

_ZONE_HOURS = {"UT": 0, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONE_HOURS |= {"BST": 1, "CET": 1, "CEST": 2, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9}
_NO_DATE = datetime(1, 1, 1, tzinfo=UTC).replace(tzinfo=None)


def from_epoch(seconds: object) -> datetime | None:
    text = str(seconds)
    return datetime.fromtimestamp(int(text), UTC) if re.fullmatch(r"\d{9,10}", text) else None


def from_beijing_time(text: object) -> datetime | None:
    try:
        moment = datetime.fromisoformat(str(text))
    except ValueError:
        return None
    if not 1970 < moment.year < 9000:  # a placeholder, which would overflow in another zone
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=BEIJING)


def from_written_date(text: str, zone: tzinfo) -> datetime | None:
    """`zone` is that of a date which names none. feedparser would take it for UTC, and misses some offsets."""
    from dateutil import parser

    def zone_named(name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return timezone(timedelta(seconds=offset))
        # CST is both Chicago's and China's: the source's own zone decides.
        if name is None or name == datetime(2020, 1, 1, tzinfo=zone).tzname() == "CST":
            return zone
        return timezone(timedelta(hours=_ZONE_HOURS[name])) if name in _ZONE_HOURS else None

    # dateutil reads GMT+8 the POSIX way, as eight hours west.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)", "", re.sub("[年月]", "-", text).replace("日", " "))
    try:
        moment = parser.parse(text, default=_NO_DATE, tzinfos=zone_named)
        if moment.day != parser.parse(text, default=_NO_DATE.replace(day=2), ignoretz=True).day:
            return None  # the text names no day
    except (ValueError, ArithmeticError):
        return None
    return moment if moment.tzinfo and 1970 < moment.year < 9000 else None
