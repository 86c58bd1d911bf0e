"""The world's bars in each price source's format. Fields that no adapter reads are zeros or left out."""

import json
from datetime import date, datetime, time
from decimal import Decimal
from math import ceil
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from collect_all.base import clock
from collect_all.demo.replies import Asked, Reply, json_reply
from collect_all.demo.world import World
from collect_all.facts.prices import Bar
from collect_all.sources.contract import BEIJING

_NEW_YORK = ZoneInfo("America/New_York")
_QUOTE_FIELDS = 33


def symbol_in(source: str, path: str, query: dict[str, str]) -> str | None:
    if source == "yahoo" or path.startswith("list="):
        return unquote(path.rpartition("/")[2]).removeprefix("list=")
    return query.get("symbol") or query.get("currency") or query.get("param", "").partition(",")[0] or None


def tencent(world: World, asked: Asked) -> Reply:
    symbol, _, start, end, *_ = asked.query["param"].split(",")
    rows = [
        [
            *map(str, (bar.date, bar.close, bar.close, bar.high, bar.low, 0)),
            {"FHcontent": "派息"} if bar.ex_rights else {},
        ]
        for bar in world.history(asked.source, symbol, date.fromisoformat(start), date.fromisoformat(end))
    ]
    quote = []
    if bars := world.history(asked.source, symbol):
        quote = _quote({3: bars[-1].close, 4: _reference(bars), 30: f"{bars[-1].date:%Y%m%d}161500"})
    served_at = world.cached_at.get(symbol) or clock.now()
    quotes = {symbol: quote, "market": [f"{served_at.astimezone(BEIJING):%Y-%m-%d %H:%M:%S}|SH_close"]}
    return json_reply({"code": 0, "msg": "", "data": {symbol: {"day": rows, "qt": quotes}}})


def sina_bars(world: World, asked: Asked) -> Reply:
    rows = [
        {"day": str(bar.date), "high": f"{bar.high:.3f}", "low": f"{bar.low:.3f}", "close": f"{bar.close:.3f}"}
        for bar in world.history(asked.source, asked.query["symbol"])
    ]
    return json_reply(rows[-int(asked.query["datalen"]) :] or None)


def sina_quote(world: World, asked: Asked) -> Reply:
    fields = []
    if bars := world.history(asked.source, asked.symbol or ""):
        fields = _quote({0: "示例", 2: _reference(bars), 3: bars[-1].close, 30: bars[-1].date, 31: "15:00:00"})
    line = f'var hq_str_{asked.symbol}="{",".join(fields)}";\n'
    return Reply(line.encode("gb18030"), content_type="application/javascript")


def sina_futures(world: World, asked: Asked) -> Reply:
    rows = [
        {"d": str(bar.date), "v": str(bar.volume or 0), "p": str(bar.open_interest or 0)}
        | {
            key: f"{price or 0:.3f}"
            for key, price in zip("hlcs", (bar.high, bar.low, bar.close, bar.settlement), strict=True)
        }
        for bar in world.history(asked.source, asked.query["symbol"])
    ]
    script = f"/* simulated */\nvar _=({json.dumps(rows or None)});"
    return Reply(script.encode(), content_type="application/javascript")


def cfets(world: World, asked: Asked) -> Reply:
    pair, size, page = asked.query["currency"], int(asked.query["pageSize"]), int(asked.query["pageNum"])
    start, end = (date.fromisoformat(asked.query[key]) for key in ("startDate", "endDate"))
    bars = world.history(asked.source, pair, start, end)[::-1]
    return json_reply(
        {
            "head": {"rep_code": "200", "rep_message": ""},
            "data": {"searchlist": [pair] * (pair in world.bars[asked.source]), "pageTotal": ceil(len(bars) / size)},
            "records": [
                {"date": str(bar.date), "values": [str(bar.close)]} for bar in bars[(page - 1) * size :][:size]
            ],
        }
    )


def yahoo(world: World, asked: Asked) -> Reply:
    if asked.symbol not in world.bars[asked.source]:
        return json_reply({"chart": {"result": None, "error": {"code": "Not Found", "description": "unknown"}}}, 404)
    span = range(int(asked.query["period1"]), int(asked.query["period2"]))
    bars = [bar for bar in world.history(asked.source, asked.symbol or "") if _opening(bar) in span]
    meta = {"symbol": asked.symbol, "currency": "USD", "instrumentType": "EQUITY", "priceHint": 2}
    result = {
        "meta": meta | {"exchangeTimezoneName": _NEW_YORK.key},
        "timestamp": [_opening(bar) for bar in bars],
        "events": {"dividends": {_opening(bar): {"date": _opening(bar)} for bar in bars if bar.ex_rights}},
        "indicators": {
            "quote": [{key: [float(getattr(bar, key)) for bar in bars] for key in ("close", "low", "high")}]
        },
    }
    return json_reply({"chart": {"result": [result], "error": None}})


def _opening(bar: Bar) -> int:
    return int(datetime.combine(bar.date, time(9, 30), _NEW_YORK).timestamp())


def _reference(bars: list[Bar]) -> Decimal:
    """The price that the latest session's change is measured from."""
    return bars[-1].reference or bars[-2:][0].close


def _quote(known: dict[int, object]) -> list[str]:
    return [str(known.get(position, 0)) for position in range(_QUOTE_FIELDS)]
