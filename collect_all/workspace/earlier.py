"""Where the last report's news ended."""

from datetime import date, datetime, timedelta
from pathlib import Path

from collect_all.facts.calendar import LONGEST_BREAK
from collect_all.facts.checkpoint import Checkpoint
from collect_all.facts.edition import Edition
from collect_all.store.day import DayStore
from collect_all.store.events import Published


def last_cutoff(root: Path, today: date) -> datetime | None:
    for back in range(1, LONGEST_BREAK.days + 1):
        store = DayStore(root, today - timedelta(days=back))
        if published := store.ledger.last(Published):
            names = Edition.from_bytes(store.objects.get(published.edition_object)).checkpoint_objects.values()
            # The earliest, because a failed refresh can leave one section behind the others.
            return min(Checkpoint.from_bytes(store.objects.get(name)).window.cutoff for name in names)
    return None
