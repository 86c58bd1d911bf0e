"""The stories that this workspace's recent reports printed."""

import datetime as dt
from dataclasses import dataclass
from pathlib import Path

from collect_all.base.errors import CollectAllError
from collect_all.facts.checkpoint import Checkpoint
from collect_all.facts.edition import Entry
from collect_all.facts.news import Item
from collect_all.facts.record import Record
from collect_all.similarity.repeats import Reported
from collect_all.store.day import DayStore
from collect_all.store.events import Published

DAYS = 14


@dataclass(frozen=True)
class History:
    stories: tuple[Reported, ...] = ()
    failed: bool = False  # a day could not be read, so a story without a mark may still be a repeat


class _Contents(Record):
    """An edition without its printed blocks, which take most of the time to read."""

    entries: list[Entry]
    checkpoint_objects: dict[str, str]
    added: list[Item] = []


def read_history(root: Path, today: dt.date) -> History:
    """Only days before `today`, so that a rerun finds neither its own report nor a later one."""
    stories: list[Reported] = []
    failed = False
    for back in range(1, DAYS + 1):
        try:
            stories += _printed(DayStore(root, today - dt.timedelta(days=back)))
        except (CollectAllError, OSError, ValueError, KeyError, TypeError):
            failed = True
    return History(tuple(stories), failed)


def _printed(store: DayStore) -> list[Reported]:
    published = store.ledger.last(Published)
    if published is None:
        return []
    edition = _Contents.from_bytes(store.objects.get(published.edition_object))
    # The archived checkpoints, because a later rerun may have replaced the files.
    checkpoints = {
        batch: Checkpoint.from_bytes(store.objects.get(name)) for batch, name in edition.checkpoint_objects.items()
    }
    saved = {batch: {item.id: item for item in checkpoint.items} for batch, checkpoint in checkpoints.items()}
    anywhere = {name: item for items in saved.values() for name, item in items.items()}
    anywhere |= {item.id: item for item in edition.added}
    return [
        Reported(
            store.day,
            (saved[entry.batch].get(entry.item) or anywhere[entry.item], *(anywhere[name] for name in entry.folded)),
        )
        for entry in edition.entries
    ]
