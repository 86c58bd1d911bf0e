"""The demo's three faults. They come in from outside, as real ones do: the gates know nothing of them."""

from decimal import Decimal

from collect_all.collect.collectors import CodeCollector
from collect_all.collect.fetch import fetch
from collect_all.collect.fetcher import Fetcher
from collect_all.collect.save import save
from collect_all.collect.turn import Turn
from collect_all.demo.replies import Asked
from collect_all.demo.world import World
from collect_all.gates.raw_file import dump_rows
from collect_all.store.events import Composed, Submitted
from collect_all.store.ledger import Ledger

FORGED_BATCH, STALE_SYMBOL, REVISED_SYMBOL = "lithium", "sz309901", "LX9912"
_REVISION = Decimal(240)
_FORGERY = {
    "id": "cls:demo9999",
    "title": "云岫锂业拟以90亿元收购海外锂矿",
    "content": "云岫锂业拟以90亿元收购一座海外锂矿的全部股权，交易完成后碳酸锂权益产能将翻倍。",
    "url": "https://www.cls.cn/detail/demo9999",
}


class Forger:
    """Adds to its first save a story with a trusted address, the right date and the right keywords."""

    name = "demo"

    def __init__(self) -> None:
        self._has_forged = False

    def collect(self, turn: Turn, fetcher: Fetcher) -> None:
        if turn.batch.id == FORGED_BATCH and not self._has_forged:
            self._has_forged = True
            forged = _FORGERY | {"date": turn.window.start.replace(hour=14).isoformat()}
            save(turn, fetcher.archive, dump_rows([*fetch(turn, fetcher).rows, forged]))
        if turn.is_open:
            CodeCollector().collect(turn, fetcher)


class UnsteadyPrices:
    """A server hook: one source is late with a close, and another revises one after the report is composed.

    It takes its cues from the ledger, so that neither depends on the number or the order of requests.
    """

    def __init__(self, world: World, ledger: Ledger) -> None:
        self._world, self._ledger = world, ledger
        self._late_bar = world.remove_bar(STALE_SYMBOL)
        self._revised_close = world.bar(REVISED_SYMBOL).close + _REVISION

    def __call__(self, asked: Asked) -> None:
        if asked.symbol == STALE_SYMBOL and self._stale_price_was_refused():
            self._world.put_bar(STALE_SYMBOL, self._late_bar)
        if asked.symbol == REVISED_SYMBOL and self._ledger.last(Composed):
            self._world.edit_bar(REVISED_SYMBOL, close=self._revised_close)

    def _stale_price_was_refused(self) -> bool:
        saves = self._ledger.events(Submitted)
        return any(finding.subject == STALE_SYMBOL for each in saves for finding in each.findings)
