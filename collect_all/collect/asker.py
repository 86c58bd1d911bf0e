"""The requests of one question to one source. Each answer is archived before anything reads it."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from collect_all.base import clock
from collect_all.facts.checkpoint import Reading
from collect_all.sources.contract import Blocked, Request, SourceError
from collect_all.store.events import Responded
from collect_all.store.files import digest
from collect_all.workspace.day import Day

if TYPE_CHECKING:
    from collect_all.sources.http import Client, Exchange


class Asker:
    def __init__(self, day: Day, client: "Client", source: str, purpose: str) -> None:
        self.source = source
        self.bodies: list[bytes] = []
        self._store, self._client, self._purpose = day.store, client, purpose
        self._last_url = ""

    def get(self, request: Request) -> bytes:
        self._last_url = request.url
        self.bodies.append(
            self._read(request.url, request.read) if request.read else self._client.get(request, self._archive)
        )
        return self.bodies[-1]

    def reading(self, query: str, work: Callable[[], object]) -> Reading:
        """For a question that is answered whole or not at all."""
        asked_at = clock.now()
        if error := self.attempt(work):
            return Reading(source=self.source, query=query, asked_at=asked_at, outcome="failed", error=error)
        names = [digest(body) for body in self.bodies]
        return Reading(source=self.source, query=query, asked_at=asked_at, outcome="ok", body_objects=names)

    def attempt(self, work: Callable[[], object]) -> str | None:
        """Why the work failed, if it did."""
        try:
            work()
        except SourceError as error:
            if isinstance(error, Blocked):
                self._client.abandon(self._last_url, str(error))
            return str(error)
        return None

    def _read(self, name: str, read: Callable[[], bytes]) -> bytes:
        from collect_all.sources.http import Exchange

        exchange = Exchange("READ", name, None, clock.now())
        try:
            body = read()
        except SourceError as error:
            self._archive(replace(exchange, error=str(error)))
            raise
        self._archive(replace(exchange, body=body))
        return body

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
