"""Asks sources, archives what they send, and says how each question went."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import timedelta
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Literal, Self

from collect_all.base import clock
from collect_all.collect.archive import Archive
from collect_all.facts.checkpoint import Reading
from collect_all.facts.news import Window
from collect_all.gates.sessions import HISTORY
from collect_all.sources.contract import Blocked, DateSpan, Page, Request, SourceError, Wire
from collect_all.store.events import Responded, WireRead
from collect_all.store.files import digest
from collect_all.workspace.day import Day

if TYPE_CHECKING:
    from collect_all.sources.http import Client, Exchange

MAX_WIRE_PAGES = 1500
_LOOK_AHEAD = timedelta(days=7)  # later rows tell "not traded" from "not yet published"

Question = tuple[str, str | None]  # a source, and a symbol or search words unless it is a wire


class Fetcher:
    """Answers each question once. Each source has its own thread, so a slow one holds up no other."""

    def __init__(self, day: Day, window: Window, purpose: Literal["collect", "verify"]) -> None:
        self.archive = Archive(day)
        self._day, self._window, self._purpose = day, window, purpose
        self._threads: dict[str, ThreadPoolExecutor] = {}
        self._asked: dict[Question, Future[Reading]] = {}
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
                    asker = _Asker(self._day, self._client, source, self._purpose)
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

    def _read(self, asker: "_Asker", query: str | None) -> Reading:
        source = self._day.sources.news.get(asker.source)
        return self._wire(asker, source) if isinstance(source, Wire) else self._prices(asker, query or "")

    def _prices(self, asker: "_Asker", symbol: str) -> Reading:
        source, asked_at = self._day.sources.prices[asker.source], clock.now()
        today = asked_at.astimezone(self._day.desk.zone).date()
        span = DateSpan(self._day.date - HISTORY, max(self._day.date, min(today, self._day.date + _LOOK_AHEAD)), today)

        def fetch() -> None:
            source.fetch(asker.get, symbol, span)
            source.parse(symbol, asker.bodies)

        error = asker.attempt(fetch)
        return Reading(
            source=source.id,
            query=symbol,
            asked_at=asked_at,
            outcome="failed" if error else "ok",
            body_objects=[] if error else [digest(body) for body in asker.bodies],
            error=error,
        )

    def _wire(self, asker: "_Asker", wire: Wire) -> Reading:
        asked_at, window = clock.now(), self._window
        pages: dict[str, Page] = {}

        def page_back() -> None:
            seen: set[str] = set()
            stalls = 0  # one page of nothing new can be a burst of flashes that pushed the pages back
            for page in islice(wire.pages(asker.get, window), MAX_WIRE_PAGES):
                pages[name := digest(asker.bodies[-1])] = page
                self.archive.remember(wire.id, name, page)
                ids = {item.id for item in page.listed}
                # By the last item, because a wire may pin an old one to the top of a page.
                last = next((item.published for item in reversed(page.listed) if item.published), None)
                stalls = stalls + 1 if ids <= seen else 0
                if stalls > 1 or (last and last < window.start):
                    return
                seen |= ids

        error = asker.attempt(page_back)
        times = [item.published for page in pages.values() for item in page.listed if item.published]
        reached = min(times, default=None)
        outcome: Literal["ok", "partial", "failed"] = "partial"
        if not pages or (reached is None and wire.never_silent):
            outcome, error = "failed", error or "it listed nothing at all, which a working wire never does"
        elif reached and reached > window.cutoff:
            outcome, error = "failed", error or f"it no longer reaches back to {self._day.date}"
        elif not error and (reached is None or reached < window.start):
            outcome = "ok"
        reading = Reading(
            source=wire.id,
            asked_at=asked_at,
            outcome=outcome,
            body_objects=[] if outcome == "failed" else list(pages),
            error=error,
            reached=reached if outcome == "partial" else None,
        )
        items = {item.id for page in pages.values() for item in page.items}
        teasers = {item.id for page in pages.values() for item in page.teasers}
        self._day.store.ledger.append(WireRead(reading=reading, items=len(items), teasers=len(teasers)))
        return reading


class _Asker:
    """The requests of one question."""

    def __init__(self, day: Day, client: "Client", source: str, purpose: str) -> None:
        self.source = source
        self.bodies: list[bytes] = []
        self._store, self._client, self._purpose = day.store, client, purpose
        self._last_url = ""

    def get(self, request: Request) -> bytes:
        self._last_url = request.url
        self.bodies.append(self._client.get(request, self._archive))
        return self.bodies[-1]

    def attempt(self, work: Callable[[], None]) -> str | None:
        """Why the work failed, if it did."""
        try:
            work()
        except SourceError as error:
            if isinstance(error, Blocked):
                self._client.abandon(self._last_url, str(error))
            return str(error)
        return None

    def _archive(self, exchange: "Exchange") -> None:
        self._store.ledger.append(
            Responded(
                source=self.source,
                purpose=self._purpose,
                method=exchange.method,
                url=exchange.url,
                request_body=exchange.request_body,
                asked_at=exchange.asked_at,
                status=exchange.status,
                error=exchange.error,
                body_object=None if exchange.body is None else self._store.objects.put(exchange.body),
            )
        )
