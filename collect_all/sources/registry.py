"""Source ids. A new built-in source is one module and one line here."""

from collections.abc import Sequence
from pathlib import Path

from collect_all.desk.model import Desk
from collect_all.sources import (
    cfets,
    cls,
    eastmoney,
    eastmoney_flash,
    eastmoney_search,
    gfex,
    sge,
    shfe,
    sina,
    sina_futures,
    tavily,
    tencent,
    ths,
    wallstreetcn,
    yahoo,
)
from collect_all.sources.contract import NewsSource, PriceSource, Source
from collect_all.sources.declared import declared_sources

BUILT_IN: list[Source] = [
    cls.Cls(),
    eastmoney_flash.EastmoneyFlash(),
    eastmoney_search.EastmoneySearch(),
    ths.Ths(),
    wallstreetcn.Wallstreetcn(),
    tavily.Tavily(),
    tencent.Tencent(),
    sina.Sina(),
    sina_futures.SinaFutures(),
    eastmoney.Eastmoney(),
    gfex.Gfex(),
    shfe.Shfe(),
    sge.Sge(),
    cfets.Cfets(),
    yahoo.Yahoo(),
]


class Sources:
    """The built-in sources, those that the desk in `root` declares, and the files vouched for on one day."""

    def __init__(self, desk: Desk, root: Path, vouched: Sequence[Source] = ()) -> None:
        every = [*BUILT_IN, *declared_sources(desk, root), *vouched]
        self.news = {source.id: source for source in every if isinstance(source, NewsSource)}
        self.prices = {source.id: source for source in every if isinstance(source, PriceSource)}
