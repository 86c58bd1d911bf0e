"""新浪财经 daily bars for mainland shares and indices, unadjusted. Symbols: sh600000, sz399006.

The bars say nothing of dividends. The live quote gives the exchange's reference price, for the latest session only.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import pairwise

from collect_all.facts.prices import Bar, Series, rounded
from collect_all.sources.contract import (
    DateSpan,
    Get,
    PriceSource,
    Request,
    SourceError,
    address,
    listed,
    load_json,
    number,
    optional_number,
    unknown_symbol,
)
from collect_all.sources.mainland import SHARES_IN_A_LOT, daily_limit, is_index, usual_decimals, usual_unit

REFERER = {"Referer": "https://finance.sina.com.cn"}
_URL = "https://money.finance.sina.com.cn/quotes_service/api/json_v2.php/CN_MarketData.getKLineData"
_MOST_ROWS = 1023
_QUOTE_PREVIOUS_CLOSE, _QUOTE_DATE = 2, 30


class Sina(PriceSource):
    id = "sina"
    symbols = r"(sh|sz|bj)\d{6}"
    example = "sh601012"

    def fetch(self, get: Get, symbol: str, span: DateSpan) -> None:
        symbol = symbol.lower()
        # There is no date parameter, so ask for enough of the latest rows to reach back.
        rows = min(_MOST_ROWS, (span.today - span.start).days * 5 // 7 + 5)
        body = get(Request(address(_URL, {"symbol": symbol, "scale": 240, "ma": "no", "datalen": rows}), REFERER))
        self.parse(symbol, [body])  # a bot check must end the fetch here, or the quote's host would take the blame
        if not is_index(symbol):
            with suppress(SourceError):  # the report then says that dividends could not be checked
                get(Request(f"https://hq.sinajs.cn/list={symbol}", REFERER))

    def _parse(self, symbol: str, bodies: Sequence[bytes]) -> Series:
        symbol, rows = symbol.lower(), load_json(bodies[0])
        if rows is None:
            raise unknown_symbol(symbol)
        bars = {bar.date: bar for bar in map(_bar, listed(rows))}
        decimals = usual_decimals(symbol)
        if not is_index(symbol):
            for before, day in pairwise(sorted(bars)):
                if bars[day].close < rounded(bars[before].close * (1 - daily_limit(symbol)), decimals):
                    bars[day] = replace(bars[day], ex_rights=True)  # trading alone cannot fall so far
        for day, reference in _references(symbol, bodies[1:]).items():
            if day in bars:
                bars[day] = replace(bars[day], reference=reference)
        return Series(bars, decimals, usual_unit(symbol), shows_ex_rights=is_index(symbol), volume_unit="lots")


def _bar(row: dict[str, str]) -> Bar:
    return Bar(
        date.fromisoformat(row["day"]),
        number(row["close"]),
        low=number(row["low"]),
        high=number(row["high"]),
        volume=optional_number(row.get("volume"), Decimal(1) / SHARES_IN_A_LOT),
    )


def _references(symbol: str, quotes: Sequence[bytes]) -> dict[date, Decimal]:
    for body in quotes:
        if match := re.search(rf'hq_str_{symbol}="([^"]+)"', body.decode("gb18030", errors="replace")):
            fields = match[1].split(",")
            with suppress(LookupError, ValueError, ArithmeticError):
                if reference := number(fields[_QUOTE_PREVIOUS_CLOSE]):
                    return {date.fromisoformat(fields[_QUOTE_DATE]): reference}
    return {}
