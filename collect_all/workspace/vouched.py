"""A file that a person vouches for, as a source for one day. So it meets every rule that an answer meets."""

import hashlib
from collections.abc import Iterator, Sequence
from datetime import tzinfo
from functools import partial
from urllib.parse import urlsplit

from collect_all.base.text import fold
from collect_all.desk.fields import parse_date
from collect_all.desk.model import Desk
from collect_all.facts.approval import Approval
from collect_all.facts.news import Item, Window
from collect_all.facts.prices import Bar, Basis, Series
from collect_all.gates.raw_file import Row, Unreadable, field, parse_rows
from collect_all.sources.contract import (
    DateSpan,
    Get,
    Page,
    PriceSource,
    Request,
    Source,
    SourceError,
    Wire,
    decimals_needed,
    number,
)
from collect_all.sources.items import make_item
from collect_all.sources.moments import from_written_date
from collect_all.sources.registry import BUILT_IN
from collect_all.store.objects import Objects


def vouched_source(approval: Approval, objects: Objects, desk: Desk) -> Source:
    request = Request(f"object:{approval.file_object}", read=partial(objects.get, approval.file_object or ""))
    if approval.subjects[0].symbol is None:
        return VouchedNews(approval.vouched_source, request, desk.zone)
    bases = {source.id: source.basis for source in BUILT_IN if isinstance(source, PriceSource)}
    by_symbol = {each.symbol or "": bases.get(each.source or "", "close") for each in approval.subjects}
    return VouchedPrices(approval.vouched_source, request, by_symbol)


def vouched_rows(body: bytes) -> list[Row]:
    try:
        return parse_rows(body)
    except Unreadable as error:
        raise SourceError(str(error)) from None


class VouchedPrices(PriceSource):
    symbols, example = ".+", "any"

    def __init__(self, source_id: str, request: Request, bases: dict[str, Basis]) -> None:
        """`bases` is by symbol: a future's change is against the settlement, whoever supplies the rows."""
        self.id, self._request, self._bases = source_id, request, bases

    def fetch(self, get: Get, symbol: str, span: DateSpan) -> None:
        get(self._request)

    def _parse(self, symbol: str, bodies: Sequence[bytes]) -> Series:
        bars = [_bar(row) for row in vouched_rows(bodies[0]) if fold(field(row, "symbol")) == fold(symbol)]
        decimals = decimals_needed([bar.close for bar in bars], 2)
        basis = self._bases.get(symbol, "close")
        return Series({bar.date: bar for bar in bars}, decimals, basis=basis, shows_ex_rights=basis != "close")


class VouchedNews(Wire):
    never_silent, whole = False, True

    def __init__(self, source_id: str, request: Request, zone: tzinfo) -> None:
        self.id, self._request, self._zone = source_id, request, zone

    def pages(self, get: Get, window: Window) -> Iterator[Page]:
        yield self.parse(get(self._request))

    def _parse(self, body: bytes) -> Page:
        return Page([self._item(row) for row in vouched_rows(body)])

    def _item(self, row: Row) -> Item:
        url, written = field(row, "url"), field(row, "date")
        return make_item(
            self.id,
            hashlib.sha256(f"{url} {field(row, 'title')}".encode(errors="replace")).hexdigest()[:12],
            title=field(row, "title"),
            content=field(row, "content"),
            published=from_written_date(written, self._zone),
            url=url,
            publisher=field(row, "publisher") or urlsplit(url).hostname or "",
            timed=":" in written,
        )


def _bar(row: Row) -> Bar:
    others = {key: number(row[key]) for key in ("low", "high", "settlement") if field(row, key)}
    return Bar(
        parse_date(field(row, "date")),
        number(row["close"]),
        others.get("low"),
        others.get("high"),
        others.get("settlement"),
    )
