"""Values of real responses. The text belongs to its publishers, so only its length is asserted."""

import json
from datetime import datetime
from urllib.parse import urlsplit

import pytest
from support.recordings import RECORDINGS, needs_recordings

from collect_all.sources.contract import SourceError
from sources.helpers import SOURCES, recorded

pytestmark = needs_recordings

CLS, THS = "cls_telegraph/roll_2026-11-09.json", "ths_flash/push_stock_2026-06-23.json"
NO_ADAPTER = {"wallstreetcn_lives", "eastmoney_kline", "sge", "shfe", "tencent_quote"}


def facts(item):
    return item.published, len(item.title), len(item.content)


def expected(moment, title_length, content_length):
    return datetime.fromisoformat(moment), title_length, content_length


def test_every_recording_of_an_adapter_is_named_in_a_test(request):
    tests = "".join(path.read_text(encoding="utf-8") for path in request.path.parent.glob("test_recorded_*.py"))
    paths = [*RECORDINGS.glob("news/*/*"), *RECORDINGS.glob("prices/*/*")]
    names = [f"{path.parent.name}/{path.name}" for path in paths if path.parent.name not in NO_ADAPTER]
    assert names
    assert [name for name in names if f'"{name}"' not in tests] == []


def test_cls_lists_news_and_sets_paid_teasers_apart():
    page = SOURCES["cls"].parse(recorded(CLS))
    first, last = page.items[0], page.items[-1]
    assert len(page.items) == 6
    assert [item.id for item in page.teasers] == ["cls:2528607", "cls:2528599"]
    assert (first.id, first.url, first.publisher) == ("cls:2528622", "https://www.cls.cn/detail/2528622", "财联社")
    assert facts(first) == expected("2026-11-09 10:54:46+08:00", 18, 186)
    assert facts(last) == expected("2026-11-09 10:43:11+08:00", 17, 269)
    assert not any(item.important for item in page.items)


def test_cls_makes_a_title_from_the_words_of_an_untitled_flash():
    (item,) = [item for item in SOURCES["cls"].parse(recorded(CLS)).items if not item.titled]
    assert (item.id, len(item.title)) == ("cls:2528617", 25)
    assert item.body.startswith(item.title)


@pytest.mark.parametrize(
    ("name", "count", "cursor", "code", "first"),
    [
        ("eastmoney_flash/col103_2026-08-30.json", 3, "1788087725058464", "3859470347", ("20:08:44", 24, 149)),
        ("eastmoney_flash/col104_2026-08-30.json", 3, "1788086586054016", "3859470448", ("20:07:18", 20, 73)),
        ("eastmoney_flash/express_2026-08-30.json", 5, "1788091724070347", "3859492774", ("21:50:25", 30, 185)),
    ],
)
def test_eastmoney_flash(name, count, cursor, code, first):
    page = SOURCES["eastmoney-flash"].parse(recorded(name))
    item = page.items[0]
    assert (len(page.items), page.cursor, item.id) == (count, cursor, f"eastmoney-flash:20260830{code}")
    assert item.url == f"https://finance.eastmoney.com/a/20260830{code}.html"
    assert facts(item) == expected(f"2026-08-30 {first[0]}+08:00", *first[1:])
    assert page.items[-1].published.timestamp() == int(cursor[:10])  # the cursor's epoch confirms the zone


def test_ths():
    items = SOURCES["ths"].parse(recorded(THS)).items
    assert (len(items), items[0].id) == (20, "ths:4573005")
    assert items[0].url == "https://news.10jqka.com.cn/20260623/c677638820.shtml"
    assert facts(items[0]) == expected("2026-06-23 10:35:16+08:00", 25, 166)
    assert facts(items[-1]) == expected("2026-06-23 10:05:45+08:00", 14, 19)
    assert [item.id[4:] for item in items if item.important] == ["4572961", "4572927", "4572919", "4572855"]


@pytest.mark.parametrize(
    ("name", "count", "host", "first"),
    [
        ("rss/36kr_2016-10-26.xml", 6, "36kr.com", ("2016-10-26 16:53:42+08:00", 32, 5591)),
        ("rss/acnnewswire_gb2312_2005-12-31.xml", 8, "www.acnnewswire.net", ("2005-12-27 13:08:54+09:00", 64, 549)),
        ("rss/atom_google_top_2022-07-28.xml", 38, "news.google.com", ("2022-07-28 02:43:00Z", 102, 404)),
        ("rss/cnbc_world_2026-03-08.xml", 30, "www.cnbc.com", ("2026-03-08 23:58:37Z", 82, 134)),
        ("rss/seekingalpha_aapl_2026-03-08.xml", 20, "seekingalpha.com", ("2026-03-08 07:23:46-04:00", 22, 0)),
    ],
)
def test_feeds(name, count, host, first):
    items = SOURCES["feed"].parse(recorded(name)).items
    assert len(items) == len({item.id for item in items}) == count
    assert (urlsplit(items[0].url).hostname, facts(items[0])) == (host, expected(*first))
    assert all(item.published for item in items)
    assert not [item.id for item in items if any(mark in item.content for mark in ("<", "&nbsp", "\ufffd"))]


def test_a_sitemap_is_not_an_empty_feed():
    with pytest.raises(SourceError, match="not an RSS or Atom feed"):
        SOURCES["feed"].parse(recorded("rss/not_a_feed_bloomberg_sitemap_2026-03-15.xml"))


def test_eastmoney_search_mends_a_figure_that_a_highlight_splits():
    page = SOURCES["eastmoney-search"].parse(recorded("eastmoney_search/NOT_A_RECORDING_603777_2026-06.jsonp"))
    first = page.items[0]
    assert (len(page.items), first.id, first.publisher) == (2, "eastmoney-search:202606093765150130", "证券时报网")
    assert "1.10%" in first.title and first.published == datetime.fromisoformat("2026-06-09 16:36+08:00")


@pytest.mark.parametrize("name", ["tavily/general_basic.json", "tavily/general_domains.json"])
def test_tavily_results_outside_the_news_topic_have_no_date(name):
    items, results = SOURCES["tavily"].parse(recorded(name)).items, json.loads(recorded(name))["results"]
    assert [(item.url, item.published) for item in items] == [(result["url"], None) for result in results] != []
