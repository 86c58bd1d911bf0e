"""An RSS or Atom feed that the desk declares: a wire of one page."""

import io
import re
from collections.abc import Iterator
from datetime import tzinfo
from typing import Any

from collect_all.base.limits import require_small_markup
from collect_all.desk.sources import DeclaredSource
from collect_all.facts.news import Item, Window
from collect_all.sources.contract import Get, Page, SourceError, Wire
from collect_all.sources.items import html_to_text, made_id, make_item
from collect_all.sources.moments import from_written_date
from collect_all.sources.request_template import filled_request

_CLOSING_TAG = re.compile(rb"</(?:\w+:)?(?:rss|feed|RDF)\s*>")


class Feed(Wire):
    never_silent = False

    def __init__(self, source_id: str, declared: DeclaredSource, zone: tzinfo) -> None:
        """`zone` is that of dates which name none."""
        self.id, self._declared, self._zone = source_id, declared, zone
        self.key_variables = sorted(declared.variables)

    def pages(self, get: Get, window: Window) -> Iterator[Page]:
        yield self.parse(get(filled_request(self._declared, {}, self._zone)))

    def _parse(self, body: bytes) -> Page:
        import feedparser

        require_small_markup(body)
        # As a stream, because feedparser would try bare bytes as a file name.
        feed = feedparser.parse(io.BytesIO(body))
        if not feed.get("version") or (feed.bozo and not feed.entries):
            raise SourceError("the answer is not an RSS or Atom feed")
        if feed.bozo and not _CLOSING_TAG.search(body):  # feedparser forgives this, and keeps half a story
            raise SourceError("the feed is cut off")
        publisher = self._declared.name or _text(feed.feed.get("title_detail")) or self.id
        return Page([self._item(dict(entry), publisher) for entry in feed.entries])

    def _item(self, entry: dict[str, Any], publisher: str) -> Item:
        identity = entry.get("id") or entry.get("link") or entry.get("title") or ""
        written = entry.get("published") or entry.get("updated") or ""
        return make_item(
            self.id,
            made_id(identity),
            title=_text(entry.get("title_detail")),
            content=_text(entry.get("content", [None])[0]) or _text(entry.get("summary_detail")),
            published=from_written_date(written, self._zone),
            url=entry.get("link"),
            publisher=publisher,
            timed=":" in written,
        )


def _text(detail: dict[str, str] | None) -> str:
    if not detail:
        return ""
    return html_to_text(detail["value"]) if "html" in detail["type"] else detail["value"]
