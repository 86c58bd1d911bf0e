"""A publisher's own page, fetched to corroborate an agent's lead. Every field comes from the page."""

import hashlib
from datetime import datetime, time, tzinfo
from urllib.parse import urlsplit

from collect_all.facts.news import Item
from collect_all.sources.contract import SourceError, expected_shape
from collect_all.sources.items import make_item

ARTICLE = "article"  # stands in a reading where a source's id would


def read_article(url: str, body: bytes, zone: tzinfo) -> Item:
    """`zone` is that of a date which names none."""
    from trafilatura import bare_extraction
    from trafilatura.settings import Document

    # Without the address and the extensive search, it cannot take a date from the URL or guess one from the text.
    dates = {"original_date": True, "extensive_search": False, "outputformat": "%Y-%m-%dT%H:%M:%S%z"}
    with expected_shape():
        page = bare_extraction(
            body,
            with_metadata=True,
            include_comments=False,
            date_extraction_params=dates | {"max_date": "2200-01-01"},
        )
        if not isinstance(page, Document) or not page.text:
            raise SourceError("the page holds no article")
        published = datetime.fromisoformat(page.date) if page.date else None
    title = page.title or ""  # a short page keeps its menu and its headline above the text
    return make_item(
        ARTICLE,
        hashlib.sha256(url.encode(errors="replace")).hexdigest()[:12],
        title=title,
        content=page.text.partition(f"{title}\n")[2] or page.text,
        published=published and published.replace(tzinfo=published.tzinfo or zone),
        url=url,
        publisher=(urlsplit(url).hostname or "").removeprefix("www."),
        timed=published is not None and published.time() != time(),
    )
