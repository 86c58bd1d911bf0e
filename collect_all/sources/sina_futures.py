"""新浪期货 daily bars. Symbols carry a four-digit month, also for Zhengzhou: LC2701, TA2701."""

import re
from collections.abc import Sequence
from datetime import date

from collect_all.facts.prices import Bar, Series
from collect_all.sources.contract import (
    DateSpan,
    Get,
    PriceSource,
    Request,
    SourceError,
    decimals_needed,
    listed,
    load_json,
    number,
)
from collect_all.sources.sina import REFERER

_URL = "https://stock2.finance.sina.com.cn/futures/api/jsonp.php/var%20_=/InnerFuturesNewService.getDailyKLine"


class SinaFutures(PriceSource):
    id = "sina-futures"
    # Not the continuous series (LC0): it splices contracts, and shows a false jump on the day it rolls.
    symbols = r"[a-z]{1,2}\d{4}"
    example = "LC2701"

    def fetch(self, get: Get, symbol: str, span: DateSpan) -> None:
        get(Request(f"{_URL}?symbol={symbol.upper()}", REFERER))

    def _parse(self, symbol: str, bodies: Sequence[bytes]) -> Series:
        wrapped = re.search(rb"var _=\((.*)\)", bodies[0], re.DOTALL)
        rows = load_json(wrapped[1] if wrapped else bodies[0])
        if rows is None:
            raise SourceError(f"it does not know the contract {symbol}")
        bars = [
            Bar(
                date.fromisoformat(row["d"]),
                close=number(row["c"]),
                low=number(row["l"]),
                high=number(row["h"]),
                settlement=number(row.get("s") or 0) or None,  # zero stands for "none"
            )
            for row in listed(rows)
        ]
        prices = [price for bar in bars for price in (bar.close, bar.settlement) if price]
        return Series({bar.date: bar for bar in bars}, decimals_needed(prices, 0), basis="settlement")
