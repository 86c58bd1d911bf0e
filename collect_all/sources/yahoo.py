"""Yahoo Finance daily charts. Symbols: AAPL, ^HSI, 0700.HK, GC=F, EURUSD=X. Closes are adjusted for splits only."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any
from urllib.parse import quote
from zoneinfo import ZoneInfo

from collect_all.facts.prices import Bar, Series, rounded
from collect_all.sources.contract import (
    DateSpan,
    Get,
    HttpStatus,
    PriceSource,
    Request,
    SourceError,
    address,
    load_json,
    number,
    optional_number,
    stated_decimals,
    unknown_symbol,
)

_ROUND_THE_CLOCK = ("CURRENCY", "FUTURE", "CRYPTOCURRENCY")


class Yahoo(PriceSource):
    id = "yahoo"
    symbols = r"\^?[a-z0-9][a-z0-9.=&-]{0,20}"
    example = "TSLA"

    def fetch(self, get: Get, symbol: str, span: DateSpan) -> None:
        # A day's margin on each side, because the exchange's zone is not known before the answer.
        start, end = _epoch(span.start - timedelta(days=1)), _epoch(span.end + timedelta(days=2))
        url = f"https://query1.finance.yahoo.com/v8/finance/chart/{quote(symbol.upper(), safe='=')}"
        try:
            get(Request(address(url, {"interval": "1d", "period1": start, "period2": end, "events": "div"})))
        except HttpStatus as error:
            if error.status == 404:
                raise unknown_symbol(symbol) from None
            raise

    def _parse(self, symbol: str, bodies: Sequence[bytes]) -> Series:
        chart = load_json(bodies[0])["chart"]
        if chart.get("error"):
            raise SourceError(f"it answered with error {chart['error']['code']}: {chart['error'].get('description')}")
        result = chart["result"][0]
        meta = result["meta"]
        if meta["symbol"].upper() != symbol.upper():
            raise SourceError(f"it answered about {meta['symbol']}, not {symbol}")
        zone, decimals = ZoneInfo(meta["exchangeTimezoneName"]), stated_decimals(meta.get("priceHint", 2))
        bars = _bars(result, zone, decimals)
        _apply_dividends(bars, result.get("events", {}).get("dividends", {}), zone)
        if (running := _running_day(meta, zone)) in bars:
            bars[running] = replace(bars[running], running=True)
        kind = meta.get("instrumentType")
        return Series(
            bars,
            decimals,
            unit="points" if kind == "INDEX" else meta.get("currency") or "",
            day_ends=(zone, timedelta(days=1)) if kind in _ROUND_THE_CLOCK else None,
            volume_unit="lots" if kind == "FUTURE" else "shares",
        )


def _epoch(day: date) -> int:
    return int(datetime.combine(day, time(), UTC).timestamp())


def _bars(result: dict[str, Any], zone: ZoneInfo, decimals: int) -> dict[date, Bar]:
    columns, bars = result["indicators"]["quote"][0], {}

    def price(column: str, index: int) -> Decimal | None:
        value = columns[column][index]
        return None if value is None else rounded(number(value), decimals)  # sheds single-precision noise

    for index, stamp in enumerate(result.get("timestamp", [])):
        day = datetime.fromtimestamp(stamp, zone).date()
        # A date can come twice. The first row is the session's bar; the second is a live tick.
        if (close := price("close", index)) is not None and day not in bars:
            volume = optional_number(columns["volume"][index]) if "volume" in columns else None
            bars[day] = Bar(day, close, low=price("low", index), high=price("high", index), volume=volume or None)
    return bars


def _apply_dividends(bars: dict[date, Bar], dividends: dict[str, Any], zone: ZoneInfo) -> None:
    for dividend in dividends.values():
        day = datetime.fromtimestamp(dividend["date"], zone).date()
        if day in bars:
            # No reference price is derived: Yahoo's amounts are not always in the price's currency or scale.
            bars[day] = replace(bars[day], ex_rights=True)


def _running_day(meta: dict[str, Any], zone: ZoneInfo) -> date:
    """The day whose last trade lies well before the end of the current trading period, if there is one."""
    period, traded = meta.get("currentTradingPeriod", {}).get("regular"), meta.get("regularMarketTime")
    if not period or not traded or traded < period["start"]:
        return date.min
    last_trade = datetime.fromtimestamp(traded, zone)
    # Round-the-clock periods are given as ending at midnight, though a Friday's trading stops at 17:00.
    end = min(datetime.fromtimestamp(period["end"], zone), datetime.combine(last_trade.date(), time(17), zone))
    return last_trade.date() if last_trade < end - timedelta(hours=1) else date.min
