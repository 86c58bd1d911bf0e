"""The requests of one question to one source. Each answer is archived before anything reads it."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

from collect_all.base import clock
from collect_all.facts.checkpoint import Reading
from collect_all.sources.contract import Blocked, HttpStatus, Request, SourceError
from collect_all.store.events import Responded
from collect_all.store.files import digest
from collect_all.workspace.day import Day

if TYPE_CHECKING:
    from collect_all.sources.http import Client, Exchange


Answered = dict[tuple[str, bytes | None], tuple[datetime, bytes | HttpStatus]]  # by address and body


class Asker:
    def __init__(self, day: Day, client: "Client", source: str, purpose: str, answered: Answered | None = None) -> None:
        """Askers that share `answered` make a request once: an exchange's daily file holds all its contracts."""
        self.source = source
        self.bodies: list[bytes] = []
        self._store, self._client, self._purpose = day.store, client, purpose
        self._last_url = ""
        self._answered, self._asked_at = answered, clock.now()

    def get(self, request: Request) -> bytes:
        self._last_url = request.url
        self.bodies.append(self._request(request) if self._answered is None else self._once(request, self._answered))
        return self.bodies[-1]

    def reading(self, query: str, work: Callable[[], object]) -> Reading:
        """For a question that is answered whole or not at all."""
        self._asked_at = clock.now()
        if error := self.attempt(work):
            return Reading(source=self.source, query=query, asked_at=self._asked_at, outcome="failed", error=error)
        names = [digest(body) for body in self.bodies]
        return Reading(source=self.source, query=query, asked_at=self._asked_at, outcome="ok", body_objects=names)

    def attempt(self, work: Callable[[], object]) -> str | None:
        """Why the work failed, if it did."""
        try:
            work()
        except SourceError as error:
            if isinstance(error, Blocked):
                self._client.abandon(self._last_url, str(error))
            return str(error)
        return None

    def _once(self, request: Request, answered: Answered) -> bytes:
        key = request.url, request.body
        if key not in answered:
            asked_at = clock.now()
            try:
                answered[key] = asked_at, self._request(request)
            except HttpStatus as error:  # such as the 404 of a holiday's file
                answered[key] = asked_at, error
        asked_at, answer = answered[key]
        self._asked_at = min(self._asked_at, asked_at)  # it decides whether the session had ended
        if isinstance(answer, HttpStatus):
            raise answer
        return answer

    def _request(self, request: Request) -> bytes:
        return self._read(request.url, request.read) if request.read else self._client.get(request, self._archive)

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
