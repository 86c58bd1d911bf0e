"""An RSS or Atom feed that the desk declares: a wire of one page."""

import hashlib
import io
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Any

from collect_all.facts.news import Item, Window
from collect_all.sources.contract import Get, Page, Request, SourceError, Wire
from collect_all.sources.items import html_to_text, make_item

_ZONE_HOURS = {"UT": 0, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONE_HOURS |= {"BST": 1, "CET": 1, "CEST": 2, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9}
_NO_DATE = datetime(1, 1, 1, tzinfo=UTC).replace(tzinfo=None)
_CLOSING_TAG = re.compile(rb"</(?:\w+:)?(?:rss|feed|RDF)\s*>")


class Feed(Wire):
    never_silent = False

    def __init__(self, source_id: str, url: str, zone: tzinfo, name: str | None = None) -> None:
        """`zone` is that of dates which name none."""
        self.id = source_id
        self._url, self._zone, self._name = url, zone, name

    def pages(self, get: Get, window: Window) -> Iterator[Page]:
        yield self.parse(get(Request(self._url)))

    def _parse(self, body: bytes) -> Page:
        import feedparser

        # As a stream, because feedparser would try bare bytes as a file name.
        feed = feedparser.parse(io.BytesIO(body))
        if not feed.get("version") or (feed.bozo and not feed.entries):
            raise SourceError("the answer is not an RSS or Atom feed")
        if feed.bozo and not _CLOSING_TAG.search(body):  # feedparser forgives this, and keeps half a story
            raise SourceError("the feed is cut off")
        publisher = self._name or _text(feed.feed.get("title_detail")) or self.id
        return Page([self._item(dict(entry), publisher) for entry in feed.entries])

    def _item(self, entry: dict[str, Any], publisher: str) -> Item:
        identity = entry.get("id") or entry.get("link") or entry.get("title") or ""
        return make_item(
            self.id,
            hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:12],
            title=_text(entry.get("title_detail")),
            content=_text(entry.get("content", [None])[0]) or _text(entry.get("summary_detail")),
            published=self._moment(entry.get("published") or entry.get("updated") or ""),
            url=entry.get("link"),
            publisher=publisher,
        )

    def _moment(self, text: str) -> datetime | None:
        """feedparser's own dates miss an offset without a space, and take a date without a zone for UTC."""
        from dateutil import parser

        # dateutil reads GMT+8 the POSIX way, as eight hours west.
        text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)", "", re.sub("[年月]", "-", text).replace("日", " "))
        try:
            moment = parser.parse(text, default=_NO_DATE, tzinfos=self._zone_named)
            if moment.day != parser.parse(text, default=_NO_DATE.replace(day=2), ignoretz=True).day:
                return None  # the text names no day
        except (ValueError, OverflowError):
            return None
        return moment if moment.tzinfo and 1970 < moment.year < 9000 else None

    def _zone_named(self, name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return timezone(timedelta(seconds=offset))
        # CST is both Chicago's and China's: the feed's own zone decides.
        if name is None or name == datetime(2020, 1, 1, tzinfo=self._zone).tzname() == "CST":
            return self._zone
        return timezone(timedelta(hours=_ZONE_HOURS[name])) if name in _ZONE_HOURS else None


def _text(detail: dict[str, str] | None) -> str:
    if not detail:
        return ""
    return html_to_text(detail["value"]) if "html" in detail["type"] else detail["value"]
