"""Which of today's stories an earlier report has told."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass

from collect_all.facts.edition import Nearest
from collect_all.facts.news import Item


@dataclass(frozen=True)
class Reported:
    date: dt.date
    versions: tuple[Item, ...]  # the printed one first


def nearest_reported(
    stories: Sequence[Sequence[Item]], reported: Sequence[Reported], threshold: float
) -> list[Nearest | None]:
    """One answer for each story, which is given as its versions."""
    return [None for _ in stories]
