"""Does a publisher's page tell the story that an agent says it does?"""

import re
from itertools import pairwise

from collect_all.base.text import fold
from collect_all.facts.news import Item

_TOKEN = re.compile(r"[\u3400-\u9fff]|\d+(?:\.\d+)?|[^\W\d_\u3400-\u9fff]+")
_DATES = re.compile(r"(?:\d{4}年)?\d{1,2}月\d{1,2}日|\d{4}-\d\d-\d\d")  # the page's own date is judged by lock 1
_SHARED = 0.5  # a data tool trims and retitles, and leaves most word pairs as they are


def disagreement(title: str, content: str, page: Item) -> str | None:
    claimed, told = _tokens(_DATES.sub(" ", f"{title}\n{content}")), _tokens(page.folded_text)
    pairs = set(pairwise(claimed))
    if not pairs or len(pairs & set(pairwise(told))) < _SHARED * len(pairs):
        return "the page tells another story"
    if figures := [token for token in claimed if token[0].isdigit() and token not in told]:
        return f"the page does not hold the figure {figures[0]}"
    return None


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(re.sub(r"(?<=\d),(?=\d{3})", "", fold(text)))
