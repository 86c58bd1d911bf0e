"""What the ledger says of each channel's messages."""

from dataclasses import dataclass, field
from typing import Literal

from collect_all.store.events import Queued, SendEnded, SendOutcome, SendStarted
from collect_all.store.ledger import Ledger

State = SendOutcome | Literal["queued"]
_CUT_OFF = "the run ended before the channel answered"


@dataclass
class Posting:
    """One message in one channel's outbox."""

    queued: Queued
    states: dict[int, State]  # by part, from 1
    detail: str = ""
    reached: list[str] = field(default_factory=list)

    @property
    def state(self) -> State:
        """Parts go in order, so the first that was not sent speaks for the message."""
        return next((state for state in self.states.values() if state != "sent"), "sent")


def postings(ledger: Ledger) -> dict[tuple[str, str], Posting]:
    """By channel and message. A message that was queued anew starts afresh."""
    found: dict[tuple[str, str], Posting] = {}
    kinds = (Queued.event, SendStarted.event, SendEnded.event)
    for event in (entry.parsed for entry in ledger.entries() if entry.event in kinds):
        if isinstance(event, Queued):
            found[event.channel, event.message] = Posting(event, dict.fromkeys(range(1, event.parts + 1), "queued"))
        elif isinstance(event, SendStarted):
            posting = found[event.channel, event.message]
            posting.states[event.part], posting.detail = "unknown", _CUT_OFF
        elif isinstance(event, SendEnded):
            posting = found[event.channel, event.message]
            posting.states[event.part], posting.detail = event.outcome, event.detail
            posting.reached += event.reached
    return found
