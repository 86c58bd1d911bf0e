"""What the figures of two alike items say about them. `figures` decides whether two figures agree."""

import re
from dataclasses import dataclass
from functools import lru_cache

from collect_all.facts.news import Item
from collect_all.figures.quantities import Quantity, agree, quantities

_BODY_CHARACTERS = 300
_LABEL = re.compile(r"(?:[a-z]+ ){1,2}$|[\u3400-\u9fff]{2}$", re.IGNORECASE)
_TELLING_STEPS = 100  # three significant digits, which two stories seldom share by chance


@dataclass(frozen=True)
class _Figure:
    quantity: Quantity
    label: str  # the words just before it
    in_title: bool


def figures_conflict(one: Item, other: Item) -> bool:
    """A fuller version adds figures. They conflict when each item has its own value for one thing."""
    ours, theirs = _unmatched(one, other), _unmatched(other, one)
    rivals = [(a, b) for a in ours for b in theirs if a.quantity.unit == b.quantity.unit]
    if any(a.in_title and b.in_title for a, b in rivals):
        return not share_telling_figures(one, other) or any(
            a.in_title and b.in_title and a.label == b.label for a, b in rivals
        )
    disputed = {(a.quantity.value, b.quantity.value) for a, b in rivals if a.label and a.label == b.label}
    count = min(len({a for a, _ in disputed}), len({b for _, b in disputed}))
    return count > 0 and count >= len(_shared(one, other))


def share_telling_figures(one: Item, other: Item) -> bool:
    return len({each.value for each in _shared(one, other) if each.value >= _TELLING_STEPS * each.precision}) >= 2


def title_has_figure(item: Item) -> bool:
    return bool(quantities(item.title))


def _shared(one: Item, other: Item) -> list[Quantity]:
    """One for each value, taken from the item that has fewer, so that the order of the two does not matter."""
    sides = (
        {mine.quantity.value: mine.quantity for mine in _figures(a) if _is_among(mine, b)}
        for a, b in sorted(((one, other), (other, one)), key=lambda pair: pair[0].id)
    )
    return list(min(sides, key=len).values())


def _unmatched(item: Item, other: Item) -> list[_Figure]:
    return [figure for figure in _figures(item) if not _is_among(figure, other)]


def _is_among(figure: _Figure, item: Item) -> bool:
    return any(agree(figure.quantity, each.quantity) for each in _figures(item))


@lru_cache(maxsize=8192)
def _figures(item: Item) -> tuple[_Figure, ...]:
    found = []
    for text, in_title in ((item.title, True), (item.body[:_BODY_CHARACTERS], False)):
        for quantity in quantities(text):
            start, end = quantity.span
            label = _LABEL.search(text[max(0, start - 24) : start])
            if in_title or end < _BODY_CHARACTERS:  # the cut may have split the last figure
                found.append(_Figure(quantity, label[0].lower() if label else "", in_title))
    return tuple(found)
