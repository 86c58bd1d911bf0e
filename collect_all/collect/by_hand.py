"""`next` when no run drives the agent: it opens the batches in the desk's order. The caller holds the run lock."""

from collect_all.collect.collection import Collection, start_run, window_of
from collect_all.collect.collectors import CodeCollector
from collect_all.collect.fetcher import Fetcher
from collect_all.collect.status import due_batches, status_of
from collect_all.collect.turn import BY_HAND, Turn, current_turn, open_turn
from collect_all.desk.model import NewsBatch
from collect_all.store.progress import progress_of
from collect_all.workspace.day import Day


def next_turn(day: Day) -> Turn | None:
    """The open news batch, or the next one, after doing the price batches before it. None when all have ended."""
    if turn := current_turn(day, None):
        return turn
    window, progress = window_of(day), progress_of(day.store.ledger)
    due = [batch for batch in due_batches(day, window) if not status_of(day, batch, progress).last_run_failed]
    # A batch that was tried before, under other settings or by a run that died, starts afresh.
    if due and (progress.window is None or any(progress.tries[batch.id] for batch in due)):
        start_run(day, due, window, "next")
    with Fetcher(day, window, "collect") as fetcher:
        for batch in due:
            if isinstance(batch, NewsBatch):
                return open_turn(day, batch, window, BY_HAND)
            Collection(day, window, fetcher, CodeCollector()).collect(batch)
    return None
