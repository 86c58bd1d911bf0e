"""Which items tell the same story. `same_story` is the judge, and `fold_reposts` accepts another in its place."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise

from collect_all.base.text import fold
from collect_all.facts.news import Item

SameStory = Callable[[Item, Item], bool]

_NEAR_TITLE = 0.8
_CONTAINED_TEXT = 0.7
_REWRITTEN_TEXT = 0.4
_TELLING_FIGURES = 3
_FEWEST_PAIRS = 8  # a shorter text is contained in too much to prove anything

# A Chinese character is a token, and so is a whole Latin word: any two English texts share most pairs of letters.
_TOKEN = re.compile(r"[\u3400-\u9fff]|\d+(?:\.\d+)?|[^\W\d_\u3400-\u9fff]+")
_DATE_OR_CODE = re.compile(r"\d{4}年|\d{1,2}月(?:\d{1,2}日)?|\(\d{5,6}(?:\.[a-z]{2})?\)")
_FIGURE = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_RISE = re.compile(r"涨|增持|上调|\b(?:rises?|gains?|raises?)\b")
_FALL = re.compile(r"跌|减持|下调|\b(?:falls?|drops?|cuts?)\b")
_SPEAKER = re.compile(r"([^:,]{2,20}):")

Pairs = frozenset[tuple[str, str]]


@dataclass(frozen=True)
class _Profile:
    title: Pairs
    body: Pairs
    title_figures: frozenset[Decimal]
    figures: frozenset[Decimal]
    subject: str
    direction: int  # of the title: 1 up, -1 down, 0 neither or both
    words: str


def same_story(one: Item, other: Item) -> bool:
    a, b = _profile(one), _profile(other)
    shared_text = _containment(a.body, b.body)
    # Each wire writes up one company's results in its own words, but with the same figures.
    rewritten = a.subject == b.subject and len(a.figures & b.figures) >= _TELLING_FIGURES
    alike = (
        one.folded_title == other.folded_title
        or _containment(a.title, b.title) >= _NEAR_TITLE
        or shared_text >= (_REWRITTEN_TEXT if rewritten else _CONTAINED_TEXT)
    )
    return alike and not contradict(one, other)


def contradict(one: Item, other: Item) -> bool:
    """Whether two items, however alike, state different facts."""
    a, b = _profile(one), _profile(other)
    return _figures_conflict(a, b) or _subjects_differ(a, b) or {a.direction, b.direction} == {1, -1}


def fold_reposts(items: Iterable[Item], same: SameStory = same_story) -> list[list[Item]]:
    """Groups of versions, the fullest first in each."""
    groups: list[list[Item]] = []
    for item in sorted(items, key=fullest_first):
        home, *others = [group for group in groups if any(same(item, member) for member in group)] or [[]]
        if not home:
            groups.append(home)
        # A short flash that two stories both quote makes them one only if they agree with each other.
        for group in others:
            if not any(contradict(one, other) for one in home for other in group):
                groups.remove(group)
                home.extend(group)
        home.append(item)
    return [sorted(group, key=fullest_first) for group in groups]


def fullest_first(item: Item) -> tuple[bool, int, str]:
    return not item.titled, -len(item.body), item.id


@lru_cache(maxsize=4096)
def _profile(item: Item) -> _Profile:
    return _Profile(
        title=frozenset(pairwise(_TOKEN.findall(item.folded_title))),
        body=frozenset(pairwise(_TOKEN.findall(fold(item.body)))),
        title_figures=_figures(item.folded_title),
        figures=_figures(fold(f"{item.title} {item.body}")),
        subject=_subject(item.folded_title),
        direction=bool(_RISE.search(item.folded_title)) - bool(_FALL.search(item.folded_title)),
        words="".join(_TOKEN.findall(item.folded_text)),
    )


def _containment(a: Pairs, b: Pairs) -> float:
    smaller = min(len(a), len(b))
    return len(a & b) / smaller if smaller >= _FEWEST_PAIRS else 0


def _figures(text: str) -> frozenset[Decimal]:
    return frozenset(Decimal(figure.replace(",", "")) for figure in _FIGURE.findall(_DATE_OR_CODE.sub(" ", text)))


def _figures_conflict(a: _Profile, b: _Profile) -> bool:
    """A fuller version adds figures. Only when each has its own are they different facts."""
    if _missing(a.title_figures, b.figures) and _missing(b.title_figures, a.figures):
        return True
    return all(3 * _missing(x.figures, y.figures) > len(x.figures) for x, y in ((a, b), (b, a)))


def _missing(figures: frozenset[Decimal], among: frozenset[Decimal]) -> int:
    return sum(not any(_agree(figure, other) for other in among) for figure in figures - among)


def _agree(a: Decimal, b: Decimal) -> bool:
    """Wires round the same figure to different digits."""
    exponents = int(a.as_tuple().exponent), int(b.as_tuple().exponent)
    return exponents[0] != exponents[1] and abs(a - b) < Decimal(1).scaleb(max(exponents))


def _subject(title: str) -> str:
    """Whom a title is about: the name before its colon, or else its opening."""
    speaker = _SPEAKER.match(title)
    tokens = _TOKEN.findall(speaker[1] if speaker else title)
    return "".join(tokens[: 2 if title.isascii() else 6 if speaker else 4])


def _subjects_differ(a: _Profile, b: _Profile) -> bool:
    """Companies file the same template, word for word but for the name."""
    return a.subject not in b.words and b.subject not in a.words and a.body != b.body
