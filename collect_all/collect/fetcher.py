"""Asks sources, archives what they send, and says how each question went."""

import threading
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import timedelta
from functools import cached_property, partial
from typing import TYPE_CHECKING, Literal, Self

from collect_all.base import clock
from collect_all.collect.archive import Archive
from collect_all.collect.asker import Answered, Asker
from collect_all.collect.paging import read_news
from collect_all.facts.checkpoint import Question, Reading
from collect_all.facts.news import Window
from collect_all.gates.sessions import HISTORY
from collect_all.gates.urls import is_trusted
from collect_all.sources.article import ARTICLE, read_article
from collect_all.sources.contract import DateSpan, NewsSource, Request
from collect_all.store.events import NewsRead
from collect_all.workspace.day import Day

if TYPE_CHECKING:
    from collect_all.sources.http import Client

_LOOK_AHEAD = timedelta(days=7)  # later rows tell "not traded" from "not yet published"


class Fetcher:
    """Answers each question once. Each source has its own thread, so a slow one holds up no other."""

    def __init__(self, day: Day, window: Window, purpose: Literal["collect", "verify"]) -> None:
        self.archive = Archive(day)
        self._day, self._window, self._purpose = day, window, purpose
        self._threads: dict[str, ThreadPoolExecutor] = {}
        self._asked: dict[Question, Future[Reading]] = {}
        self._answered: dict[str, Answered] = defaultdict(dict)  # by price source
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._threads:
            self._client.close()
        for thread in self._threads.values():
            thread.shutdown(cancel_futures=True)

    @cached_property
    def _client(self) -> "Client":
        from collect_all.sources.http import Client

        return Client(self._day.desk.http)

    def start(self, questions: Iterable[Question]) -> list[Future[Reading]]:
        """Asks in the background."""
        answers = []
        with self._lock:
            for source, query in questions:
                if (source, query) not in self._asked:
                    answered = self._answered[source] if source in self._day.sources.prices else None
                    asker = Asker(self._day, self._client, source, self._purpose, answered)
                    thread = self._threads.setdefault(source, ThreadPoolExecutor(1))
                    self._asked[source, query] = thread.submit(self._read, asker, query)
                answers.append(self._asked[source, query])
        return answers

    def ask(self, questions: Iterable[Question]) -> list[Reading]:
        return [answer.result() for answer in self.start(questions)]

    def forget(self, questions: Iterable[Question]) -> None:
        """The next `ask` reaches the source again."""
        with self._lock:
            for question in questions:
                self._asked.pop(question, None)
                self._answered.pop(question[0], None)

    def _read(self, asker: Asker, query: str | None) -> Reading:
        if source := self._day.sources.news.get(asker.source):
            return self._news(asker, source, query)
        return self._article(asker, query or "") if asker.source == ARTICLE else self._prices(asker, query or "")

    def _prices(self, asker: Asker, symbol: str) -> Reading:
        source = self._day.sources.prices[asker.source]
        today = clock.now().astimezone(self._day.desk.zone).date()
        day = self._day.date
        end = max(day, min(today, day + _LOOK_AHEAD))
        span = DateSpan(day - HISTORY, end, today, day, history=self._day.desk.prints_history_of(source.id))

        def fetch() -> None:
            source.fetch(asker.get, symbol, span)
            source.parse(symbol, asker.bodies)

        return asker.reading(symbol, fetch)

    def _news(self, asker: Asker, source: NewsSource, query: str | None) -> Reading:
        reading, pages = read_news(asker, source, query, self._window)
        for name, page in pages.items():
            self.archive.remember(source.id, name, page)
        items = {item.id for page in pages.values() for item in page.items}
        teasers = {item.id for page in pages.values() for item in page.teasers}
        self._day.store.ledger.append(NewsRead(reading=reading, items=len(items), teasers=len(teasers)))
        return reading

    def _article(self, asker: Asker, url: str) -> Reading:
        request = Request(url, only_if=partial(is_trusted, trusted=self._day.rules.news.trusted_domains))
        return asker.reading(url, lambda: read_article(url, asker.get(request), self._day.desk.zone))
