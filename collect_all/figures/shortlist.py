"""A bounded choice from a long source, so that the work for one claim does not grow with the source."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar

T = TypeVar("T")
_SHORT = 150  # a source with no more than this is compared in full
_EACH_SIDE = 8


class Shortlist(Generic[T]):
    """Neighbours in sorted order have the nearest values, or the longest shared wording."""

    def __init__(self, items: Sequence[T], *keys: Callable[[T], Any]) -> None:
        self._items, self._keys = items, keys

    def near(self, *probes: T) -> Sequence[T]:
        if len(self._items) <= _SHORT:
            return self._items
        chosen: set[int] = set()
        for key, order in zip(self._keys, self._orders, strict=True):
            for probe in probes:
                place = bisect_left(order, (key(probe), 0))
                chosen.update(index for _, index in order[max(0, place - _EACH_SIDE) : place + _EACH_SIDE])
        return [self._items[index] for index in sorted(chosen)]

    @cached_property
    def _orders(self) -> list[list[tuple[Any, int]]]:
        return [sorted((key(item), index) for index, item in enumerate(self._items)) for key in self._keys]
