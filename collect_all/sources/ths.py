"""同花顺 flashes. Numbered pages of 20 go back from now."""

from collections.abc import Iterator
from itertools import count

from collect_all.facts.news import Window
from collect_all.sources.contract import Get, Page, Request, Wire, address, listed, load_json, require_success
from collect_all.sources.items import make_item
from collect_all.sources.moments import from_epoch

_URL = "https://news.10jqka.com.cn/tapp/news/push/stock"
_HIGHLIGHTED = "2"


class Ths(Wire):
    id = "ths"

    def pages(self, get: Get, window: Window) -> Iterator[Page]:
        for number in count(1):
            url = address(_URL, {"page": number, "tag": "", "track": "website"})
            page = self.parse(get(Request(url, {"Referer": "https://news.10jqka.com.cn/"})))
            yield page
            if not page.items:
                return

    def _parse(self, body: bytes) -> Page:
        answer = load_json(body)
        require_success(answer["code"], 200, answer.get("msg"))
        return Page(
            [
                make_item(
                    self.id,
                    row["id"],
                    title=row.get("title"),
                    content=row.get("digest"),
                    published=from_epoch(row.get("ctime")),
                    url=row.get("url"),
                    publisher="同花顺",
                    important=str(row.get("color")) == _HIGHLIGHTED,
                )
                for row in listed(answer["data"]["list"])
            ]
        )
