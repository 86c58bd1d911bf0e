"""Where a day's collection stands, worked out from its ledger alone."""

from collections import defaultdict
from dataclasses import dataclass, field

from collect_all.facts.checkpoint import Reading
from collect_all.facts.news import Window
from collect_all.store.events import (
    Checkpointed,
    Corroborated,
    Fetched,
    NewsRead,
    Responded,
    RunStarted,
    Submitted,
    TryEnded,
    TryOpened,
)
from collect_all.store.ledger import Ledger


@dataclass
class Try:
    opened: TryOpened
    seq: int  # of the ledger record that opened it
    fetches: list[Fetched] = field(default_factory=list)
    submissions: list[Submitted] = field(default_factory=list)
    articles: list[Reading] = field(default_factory=list)
    ended: TryEnded | None = None

    @property
    def readings(self) -> list[Reading]:
        """What witnesses this try. A question asked again counts by its last answer."""
        asked = {(each.source, each.query): each for fetch in self.fetches for each in fetch.readings}
        return [*asked.values(), *self.articles]


@dataclass
class Progress:
    window: Window | None = None
    tries: dict[str, list[Try]] = field(default_factory=lambda: defaultdict(list))  # since each batch's last run
    open_try: Try | None = None
    news_read: dict[tuple[str, str | None], Reading] = field(default_factory=dict)  # in the current run

    def last_try(self, batch: str) -> Try | None:
        return self.tries[batch][-1] if self.tries[batch] else None


def progress_of(ledger: Ledger) -> Progress:
    progress = Progress()
    for entry in ledger.entries():
        if entry.event == Responded.event:  # the bulk of a ledger, and no change of state
            continue
        match event := entry.parsed:
            case RunStarted():
                progress.window, progress.open_try, progress.news_read = event.window, None, {}
                for batch in event.batches:
                    progress.tries[batch] = []
            case NewsRead():
                progress.news_read[event.reading.source, event.reading.query] = event.reading
            case TryOpened():
                progress.open_try = Try(event, entry.seq)
                progress.tries[event.batch].append(progress.open_try)
            case Fetched() if progress.open_try:
                progress.open_try.fetches.append(event)
            case Corroborated() if progress.open_try:
                progress.open_try.articles.append(event.reading)
            case Submitted() if progress.open_try:
                progress.open_try.submissions.append(event)
            case TryEnded() if progress.open_try:
                progress.open_try.ended, progress.open_try = event, None
            case Checkpointed():
                progress.open_try = None
    return progress
