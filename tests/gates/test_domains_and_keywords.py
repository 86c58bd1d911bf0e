import pytest

from collect_all.base.text import fold
from collect_all.facts.topic import Topic
from collect_all.gates.urls import is_trusted

TRUSTED = ["spruce-wire.com", "heron.com.cn", "gov.cn", "desk.egret.net", "intranet"]


@pytest.mark.parametrize(
    "url",
    [
        "https://spruce-wire.com/a",
        "http://m.news.spruce-wire.com:8080/a?b=c#d",
        "HTTPS://WWW.Spruce-Wire.COM./a",
        "https://finance.heron.com.cn/新闻",
        "https://www.bureau.gov.cn/a",
        "https://desk.egret.net/a",
        "https://www.desk.egret.net/a",
        "http://intranet/a",
    ],
)
def test_a_listed_domain_is_trusted(url):
    assert is_trusted(url, TRUSTED)


@pytest.mark.parametrize(
    "url",
    [
        "https://spruce-wire.com.other.example/a",
        "https://notspruce-wire.com/a",
        "https://spruce-wire.co/a",
        "https://spruce-wire.com@other.example/a",
        "https://other.example\\@spruce-wire.com/a",
        "https://other.example\\.spruce-wire.com/a",
        "https://other.example/spruce-wire.com",
        "https://other.example?u=https://spruce-wire.com",
        "https://other.example#.spruce-wire.com",
        "https://spruc\u0435-wire.com/a",
        "https://other.com.cn/a",
        "https://notgov.cn/a",
        "https://blogs.egret.net/a",
        "https://mydesk.egret.net/a",
        "https://spruce-wire.com:port/a",
        "ftp://spruce-wire.com/a",
        "spruce-wire.com/a",
        "https://[broken/a",
        "外媒",
        "",
    ],
)
def test_a_look_alike_is_not(url):
    assert not is_trusted(url, TRUSTED)


@pytest.mark.parametrize(
    ("text", "hits"),
    [
        ("QLB发布新电池", ["青岚电池"]),
        ("据悉ＱＬＢ将扩产", ["青岚电池"]),
        ("qlb's plant (QLB)", ["青岚电池", "青岚电池"]),
        ("QLBX与AQLB、QLB2合作", []),
        ("ＱＬＢＸ上市", []),
        ("every level of revenue", []),
        ("纯电EV销量", ["EV"]),
        ("Solid\u3000 State cells", ["solid state"]),
        ("工业级碳酸锂99.2%", ["碳酸锂"]),
        ("LFP碳酸锂A级", ["碳酸锂"]),
        ("*ST云杉停牌", ["*ST云杉"]),
    ],
)
def test_latin_keywords_match_whole_words(text, hits):
    topic = Topic({"青岚电池": ["QLB"], "EV": [], "solid state": [], "碳酸锂": [], "*ST云杉": []})
    assert topic.hits(fold(text)) == hits


def test_excluded_terms_match_the_same_way():
    topic = Topic({"锂": []}, exclude=["ETF"])
    assert topic.excluded_term(fold("锂电ＥＴＦ上涨")) == "etf"
    assert topic.excluded_term(fold("Netflow锂电")) is None
