"""腾讯证券 daily bars, unadjusted. Symbols: sh600519, sz399006, bj920059, hk00700, usAAPL.OQ."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any

from collect_all.facts.prices import Bar, Series
from collect_all.sources.contract import (
    DateSpan,
    Get,
    PriceSource,
    Request,
    SourceError,
    address,
    decimals_needed,
    listed,
    load_json,
    number,
    optional_number,
    require_success,
    unknown_symbol,
)
from collect_all.sources.mainland import SHARES_IN_A_LOT, WAN, is_index, usual_decimals, usual_unit
from collect_all.sources.moments import from_beijing_time

_URL = "https://proxy.finance.qq.com/ifzqgtimg/appstock/app/newfqkline/get"
_QUOTE_CODE = 2  # a US share's has its exchange's suffix, even where the symbol lacks it
_QUOTE_PREVIOUS_CLOSE, _QUOTE_TIME = 4, 30


class Tencent(PriceSource):
    id = "tencent"
    symbols = r"(sh|sz|bj)\d{6}|hk(\d{5}|[a-z]+)|us[a-z.]+"
    example = "sz300750"

    def fetch(self, get: Get, symbol: str, span: DateSpan) -> None:
        get(Request(address(_URL, {"param": f"{_spelled(symbol)},day,{span.start},{span.end},640,"})))

    def _parse(self, symbol: str, bodies: Sequence[bytes]) -> Series:
        symbol, answer = _spelled(symbol), load_json(bodies[0])
        require_success(answer["code"], 0, answer.get("msg"))
        if not answer["data"]:
            raise SourceError(f"it refused the request: {answer.get('msg')}")
        data = answer["data"][symbol]
        quotes = data.get("qt") or {}
        rows, quote = listed(data["day"] if "day" in data else data["qfqday"]), quotes.get(symbol)
        if not rows and not quote:
            raise unknown_symbol(symbol)
        bars = {bar.date: bar for bar in (_bar(row, symbol) for row in rows)}
        if quote and not is_index(symbol) and (quoted := _quote_date(quote)) in bars:
            bars[quoted] = replace(bars[quoted], reference=number(quote[_QUOTE_PREVIOUS_CLOSE]) or None)
        unit = _unit(f"us{quote[_QUOTE_CODE]}" if quote and symbol.startswith("us") else symbol)
        abroad = symbol.startswith(("hk", "us"))
        return Series(
            bars,
            decimals=decimals_needed([bar.close for bar in bars.values()], usual_decimals(symbol)),
            unit=unit,
            volume_unit="shares" if abroad else "lots",
            lot_size=None if unit == "points" else 1 if abroad else SHARES_IN_A_LOT,
            served_at=from_beijing_time(quotes.get("market", [""])[0].partition("|")[0]),
        )


def _spelled(symbol: str) -> str:
    return symbol[:2].lower() + symbol[2:].upper()


def _bar(row: list[Any], symbol: str) -> Bar:
    volume, _, _, amount = [*row[5:9], None, None, None, None][:4]
    action = row[6] if len(row) > 6 and isinstance(row[6], dict) else {}
    # Hong Kong rows also list buy-backs there, which do not move the reference price.
    buyback_only = bool(action.get("HGcontent")) and not action.get("FHcontent")
    return Bar(
        date.fromisoformat(row[0]),
        close=number(row[2]),
        high=number(row[3]),
        low=number(row[4]),
        ex_rights=any(action.values()) and not buyback_only,
        # The STAR market alone counts shares, where the rest of the mainland counts lots.
        volume=optional_number(volume, Decimal(1) / SHARES_IN_A_LOT if symbol.startswith("sh68") else 1),
        # Hong Kong's amount is in a unit that no recording shows.
        amount=None if symbol.startswith("hk") else optional_number(amount, 1 if symbol.startswith("us") else WAN),
    )


def _quote_date(quote: list[str]) -> date:
    digits = re.sub(r"\D", "", quote[_QUOTE_TIME])[:8]
    return date.fromisoformat(digits) if digits else date.min


def _unit(symbol: str) -> str:
    if symbol.startswith("hk"):
        return "points" if not symbol[2:].isdigit() else "CNY" if symbol[2] == "8" else "HKD"
    if symbol.startswith("us"):
        return "USD" if "." in symbol[3:] else "points" if symbol[2:].lstrip(".") in ("DJI", "IXIC", "INX") else ""
    return usual_unit(symbol)
